//! Writes the listing to a stream in its final order, with the jumps that this order needs, and then the constants,
//! jump tables and exception table that the code refers to.

mod entry;
mod exceptions;
mod following;
mod tables;
mod thunk;
mod unwind;

use std::ops::Range;

use base::{BitSet, Diagnostic, Idx, IdxVec};
use mc::{Cfi, Directive, Section, Stream, Symbol, Value};
use smallvec::SmallVec;
use target::frame::Purpose;
use target::{InstFlags, Target};

use self::exceptions::CallSite;
pub use self::thunk::thunk;
use self::unwind::{Described, on_entry};
use crate::debug::Follower;
use crate::frame::Frame;
use crate::function::FunctionInfo;
use crate::function::Outcome;
use crate::function::hardening::EntryData;
use crate::function::{Block, Failure, JumpTable, Origin, PoolEntry, Referent};
use crate::late::layout::{Layout, last_branch};
use crate::lir::writer::Writer;
use crate::lir::{Cause, Inst, Item, Link, Operand, Point};
use crate::mir::Function;

type Operands = SmallVec<[mc::Operand; target::MAX_OPERANDS]>;

/// What only the module around a function can tell or write.
pub trait Surroundings {
    /// The name of the function's symbol.
    fn name(&self) -> &[u8];
    /// Writes the function's data of one kind, if it has any.
    fn entry_data(&self, which: EntryData, stream: &mut Stream) -> base::Result<()>;
}

/// A piece of the code. An instruction comes with its index among the listing's items, and its final operands.
#[derive(Clone, Copy)]
pub enum Sight<'a> {
    /// With its label, or `NONE`.
    Block(Block, Symbol),
    Label(Symbol),
    Inst(usize, Inst, &'a [mc::Operand]),
    Asm(usize, Inst, &'a [mc::Operand]),
    /// The setter of a mode, whose expansion follows.
    Setter(usize),
}

/// Sees the code just before the stream does.
pub trait Observer {
    fn see(&self, sight: Sight<'_>, stream: &Stream);
}

/// Where a function goes.
pub struct Output<'a, 's> {
    pub stream: &'a mut Stream<'s>,
    pub surroundings: &'a mut dyn Surroundings,
    pub observer: Option<&'a dyn Observer>,
    /// For a function with debug information.
    pub follower: Option<Follower<'a>>,
}

#[derive(Default)]
pub struct Scratch {
    /// The labels of the constants and jump tables that are mentioned.
    pool: IdxVec<PoolEntry, Symbol>,
    jump_tables: IdxVec<JumpTable, Symbol>,
    call_sites: Vec<CallSite>,
    /// The blocks that something other than the block before leads to.
    labelled: BitSet,
    /// Those where a tracked indirect branch may arrive.
    marked: BitSet,
}

pub struct Emitter<'a, 's> {
    target: &'a Target,
    function: &'a Function,
    info: &'a FunctionInfo,
    frame: &'a Frame,
    layout: &'a Layout,
    writer: Writer<'a>,
    scratch: &'a mut Scratch,
    stream: &'a mut Stream<'s>,
    surroundings: &'a mut dyn Surroundings,
    observer: Option<&'a dyn Observer>,
    follower: Option<Follower<'a>>,
    /// The first label of the blocks', and of the sequences'.
    blocks: Symbol,
    labels: Range<u32>,
    first_label: Symbol,
    has_unwind_table: bool,
    described: Described,
    listed: entry::Listed,
    origin: Origin,
    point: Point,
    /// The items that wait for a delay slot: an instruction, and its rules for unwinding.
    delayed: Option<Range<usize>>,
}

impl<'a, 's> Emitter<'a, 's> {
    pub fn new(
        function: &'a Function,
        frame: &'a Frame,
        layout: &'a Layout,
        writer: Writer<'a>,
        scratch: &'a mut Scratch,
        Output { stream, surroundings, observer, follower }: Output<'a, 's>,
    ) -> Self {
        let info = &function.info;
        let target = writer.target;
        scratch.pool.reset(function.info.pool.len(), Symbol::NONE);
        scratch.jump_tables.reset(function.info.jump_tables.len(), Symbol::NONE);
        scratch.call_sites.clear();
        let blocks = stream.labels(writer.listing.blocks.len());
        let labels = 0..writer.listing.label_count;
        let first_label = stream.labels(labels.len());
        let has_unwind_table = info.has_unwind_table && target.object.unwind.is_some();
        Self {
            target,
            function,
            info,
            frame,
            layout,
            writer,
            scratch,
            stream,
            surroundings,
            observer,
            follower,
            blocks,
            labels,
            first_label,
            has_unwind_table,
            listed: entry::Listed::default(),
            described: on_entry(target),
            origin: Origin::NONE,
            point: Point::NONE,
            delayed: None,
        }
    }

    pub fn run(&mut self) -> Outcome {
        let symbol = self.info.symbol;
        let exceptions = Some(&self.info.exceptions).filter(|exceptions| exceptions.personality != Symbol::NONE);
        let start = self.stream.label();
        let has_pads = self.function.blocks.iter().any(|block| block.is_landing_pad);
        let table = exceptions.filter(|_| has_pads).map(|exceptions| (exceptions, self.stream.label()));
        self.begin()?;
        if let Some((exceptions, label)) = table {
            self.directive(Directive::Label(start))?;
            self.cfi(Cfi::Personality(exceptions.encoding, exceptions.personality))?;
            self.cfi(Cfi::Lsda(exceptions.table_encoding(), label))?;
        }
        self.info.hardening.entry.iter().try_for_each(|entry| self.after_symbol(entry))?;
        self.find_labelled();
        self.find_marked();
        let order = &self.layout.order;
        for (index, &block) in order.iter().enumerate() {
            self.block(block, order.get(index + 1).copied().unwrap_or(Block::NONE))?;
        }
        self.end(symbol)?;
        self.list_places()?;
        self.constants()?;
        self.jump_tables()?;
        let Some((exceptions, label)) = table else { return Ok(()) };
        self.enter(Section::EXCEPTION_TABLE, 4, label)?;
        let written = exceptions.write(self.stream, start, &self.scratch.call_sites, self.target);
        written.map_err(|diagnostic| self.failure(diagnostic))
    }

    fn begin(&mut self) -> Outcome {
        let layout = &self.target.frame.layout;
        let is_small = self.info.features.has(self.target.features.opt_size);
        let usual = if is_small { layout.min_function_alignment } else { layout.function_alignment };
        let align =
            self.info.align.map_or(1, |align| align * self.target.addressing.code_word.bytes()).max(usual.into());
        match &self.info.hardening.entry {
            Some(entry) => self.before_symbol(entry, align)?,
            None => self.align(align)?,
        }
        self.directive(Directive::Label(self.info.symbol))?;
        self.follow(|follower, listing, stream| follower.begin(listing, stream))?;
        self.cfi(Cfi::StartProc)
    }

    fn end(&mut self, symbol: Symbol) -> Outcome {
        // An address of a block that is never entered only has to exist.
        for block in self.function.blocks.ids() {
            let is_missing =
                self.scratch.labelled.contains(block.index()) && self.writer.listing.blocks[block].frequency == 0.0;
            if is_missing {
                self.label_block(block)?;
            }
        }
        self.follow(|follower, _, stream| follower.end(stream))?;
        let end = self.stream.label();
        self.directive(Directive::Label(end))?;
        self.directive(Directive::Size(symbol, Value::difference(end, symbol)))?;
        self.check_byte_pointers(symbol)?;
        self.cfi(Cfi::EndProc)
    }

    /// Where the address of a block of the machine function leads.
    fn entrance(&self, block: Block) -> Block {
        self.layout.blocks[self.writer.listing.blocks[block].entrance].forward
    }

    fn find_labelled(&mut self) {
        let listing = &*self.writer.listing;
        self.scratch.labelled.clear();
        for (index, &block) in self.layout.order.iter().enumerate() {
            let is_next = |&edge: &u32| self.layout.order.get(index + 1) == Some(&listing.edges[edge as usize].to);
            let falling = listing.default_edge(block).filter(is_next);
            for edge in listing.blocks[block].edges.range().filter(|&edge| Some(edge as u32) != falling) {
                self.scratch.labelled.insert(listing.edges[edge].to.index());
            }
        }
        let mentioned = self.function.info.addresses.iter().filter_map(|address| match address.referent {
            Referent::Block(block) => Some(block),
            _ => None,
        });
        for block in mentioned.chain(self.info.block_symbols.iter().map(|&(block, _)| block)) {
            let entrance = self.entrance(block);
            self.scratch.labelled.insert(entrance.index());
        }
    }

    /// The labels of `asm goto` are left out: its assembly may only jump there directly.
    fn find_marked(&mut self) {
        self.scratch.marked.clear();
        if self.info.hardening.tracks_branches {
            let edges = self.function.edges.iter().zip(&self.writer.listing.edges);
            let pads = edges.filter(|(edge, _)| self.function.blocks[edge.to].is_landing_pad).map(|(_, edge)| edge.to);
            let named = self.info.block_symbols.iter().map(|&(block, _)| self.entrance(block));
            let marks_tables = self.target.frame.mark_for_jumps() == target::hardening::Measure::JumpTarget;
            let switches =
                self.function.blocks.iter().filter(|block| marks_tables && block.jump_table.some().is_some());
            let cases = switches.flat_map(|block| block.edges.of(&self.writer.listing.edges)).map(|edge| edge.to);
            self.scratch.marked = pads.chain(named).chain(cases).map(Block::index).collect();
        }
    }

    fn label_block(&mut self, block: Block) -> Outcome {
        self.directive(Directive::Label(self.blocks.nth(block.index())))?;
        for &(named, symbol) in &self.info.block_symbols {
            if self.entrance(named) == block {
                self.directive(Directive::Label(symbol))?;
            }
        }
        Ok(())
    }

    fn block(&mut self, block: Block, next: Block) -> Outcome {
        let data = self.writer.listing.blocks[block];
        let placed = self.layout.blocks[block];
        if placed.is_aligned {
            self.align_loop(block)?;
        }
        let is_labelled = self.scratch.labelled.contains(block.index());
        self.show(Sight::Block(block, if is_labelled { self.blocks.nth(block.index()) } else { Symbol::NONE }));
        if is_labelled {
            self.label_block(block)?;
        }
        self.describe(data.has_frame)?;
        if self.info.has_lines {
            self.start_following(block);
        }
        if self.scratch.marked.contains(block.index()) {
            self.mark_target(self.target.frame.mark_for_jumps())?;
        }
        if let Some(tail) = placed.tail.some() {
            self.items(data.items.range())?;
            return self.items(self.writer.listing.blocks[tail].items.range());
        }
        let onward = self.writer.listing.default_edge(block).map(|default| self.choose_branch(block, default, next));
        self.items(data.items.range())?;
        if self.info.has_lines && onward.is_some_and(|edge| (edge as usize) < self.function.edges.len()) {
            self.origin = self.exit_of(block);
        }
        match onward.filter(|&edge| self.writer.listing.edges[edge as usize].to != next) {
            Some(edge) if !self.sequence(Purpose::Jump, &[Link::Edge(edge).into()])? => {
                Err(self.writer.lacks("`Jump`"))
            }
            // The jump that an instruction was waiting for has turned out to be needless.
            _ if self.delayed.is_some() => self.fill_slot(),
            _ => Ok(()),
        }
    }

    /// Inverts the branch that ends `block` if that saves a jump, or makes the rarer edge the one to need it. Returns
    /// the edge that is taken when the branch is not.
    fn choose_branch(&mut self, block: Block, default: u32, next: Block) -> u32 {
        let listing = &mut *self.writer.listing;
        let Some((position, taken)) = last_branch(listing, block) else { return default };
        let [taken_edge, default_edge] = [taken, default].map(|edge| listing.edges[edge as usize]);
        let is_better =
            default_edge.to != next && (taken_edge.to == next || default_edge.frequency > taken_edge.frequency);
        let last = listing.blocks[block].items.range().end - 1;
        if is_better
            && let Item::Inst(inst) = listing.items[last]
            && listing.invert(self.target, block)
        {
            inst.operands.of_mut(&mut listing.operands)[position] = Link::Edge(default).into();
            return taken;
        }
        default
    }

    /// Emits a sequence of the description, if it has one.
    fn sequence(&mut self, purpose: Purpose, parameters: &[Operand]) -> Outcome<bool> {
        let start = self.writer.listing.items.len();
        let first = self.writer.listing.label_count;
        self.writer.origin = self.origin;
        self.writer.point = self.point.during();
        self.writer.cause = match purpose {
            Purpose::Jump => Cause::Jump,
            Purpose::NoOperation => Cause::DelaySlot,
            Purpose::Expansion(_) => Cause::Mode,
            _ => Cause::Protection,
        };
        let exists = self.writer.attempt(purpose, parameters)?;
        let labels = first..self.writer.listing.label_count;
        let first_label = self.stream.labels(labels.len());
        let outer =
            (std::mem::replace(&mut self.labels, labels), std::mem::replace(&mut self.first_label, first_label));
        self.items(start..self.writer.listing.items.len())?;
        (self.labels, self.first_label) = outer;
        Ok(exists)
    }

    fn items(&mut self, range: Range<usize>) -> Outcome {
        for index in range {
            match self.writer.listing.items[index] {
                Item::Inst(inst) if self.target.instructions.is(inst.opcode, InstFlags::PSEUDO) => {
                    self.show(Sight::Setter(index));
                    self.set_mode(inst)?
                }
                Item::Inst(inst) => self.inst(index, inst)?,
                Item::Delayed(_) => self.delayed = Some(index..index + 1),
                Item::Unwind(_) if let Some(delayed) = &mut self.delayed => delayed.end += 1,
                Item::Nothing => {}
                Item::Asm(inst) => self.inline_asm(index, inst)?,
                Item::Label(label) => {
                    self.show(Sight::Label(self.local_label(label)));
                    self.directive(Directive::Label(self.local_label(label)))?
                }
                Item::Unwind(rule) => self.unwind(rule)?,
                Item::PrologueEnd => self.follower.iter_mut().for_each(Follower::end_prologue),
                Item::CallStart(edge) => self.start_call_site(edge)?,
                Item::FailedCheck => {
                    let trap = self.label_here()?;
                    self.listed.failed_checks.push(trap);
                }
                Item::CallEnd => {
                    let end = self.label_here()?;
                    self.scratch.call_sites.last_mut().into_iter().for_each(|site| site.end = end);
                }
            }
        }
        Ok(())
    }

    fn set_mode(&mut self, inst: Inst) -> Outcome {
        let operands = inst.operands.of(&self.writer.listing.operands).to_vec();
        if self.sequence(Purpose::Expansion(inst.opcode), &operands)? {
            Ok(())
        } else {
            Err(self.writer.lacks_expansion(inst.opcode))
        }
    }

    fn local_label(&self, label: u32) -> Symbol {
        self.first_label.nth((label - self.labels.start) as usize)
    }

    /// A call with the same landing pad as the one before extends its entry.
    fn start_call_site(&mut self, edge: Option<u32>) -> Outcome {
        let pad = edge.map_or(Block::NONE, |edge| self.function.edges[edge as usize].to);
        let label = edge.map_or(Symbol::NONE, |edge| self.symbol(Link::Edge(edge)));
        if self.scratch.call_sites.last().is_some_and(|site| (site.pad, site.label) == (pad, label)) {
            return Ok(());
        }
        let start = self.stream.label();
        self.scratch.call_sites.push(CallSite { start, end: start, label, pad });
        self.directive(Directive::Label(start))
    }

    /// Notes the line of `inst`, and gives its operands their symbols.
    #[inline]
    fn resolve(&mut self, inst: Inst, operands: &mut Operands) -> Outcome {
        self.origin = inst.origin.some().unwrap_or(self.origin);
        if self.info.has_lines {
            self.point = inst.point;
            let origin = self.origin;
            self.follow(|follower, _, stream| follower.step(origin, inst.point, stream))?;
        }
        for index in inst.operands.range() {
            // Each arm pushes for itself, which spares it the fields of the others.
            match self.writer.listing.operands[index] {
                Operand::Reg(reg) => operands.push(mc::Operand::Reg(reg)),
                Operand::Imm(number) => operands.push(mc::Operand::Imm(number)),
                other => operands.push(other.resolved(|link| self.symbol(link))),
            }
        }
        Ok(())
    }

    fn inline_asm(&mut self, index: usize, inst: Inst) -> Outcome {
        let mut operands = Operands::new();
        self.resolve(inst, &mut operands)?;
        self.show(Sight::Asm(index, inst, &operands[1..]));
        let number = operands[0].as_constant().expect("the first operand of assembly is its number");
        self.info.assembly[number as usize]
            .write(self.target, &operands[1..], self.stream)
            .map_err(|diagnostic| self.failure(diagnostic))
    }

    #[inline]
    fn inst(&mut self, index: usize, inst: Inst) -> Outcome {
        let mut operands = Operands::new();
        self.resolve(inst, &mut operands)?;
        self.show(Sight::Inst(index, inst, &operands));
        self.stream.inst(inst.opcode, &operands).map_err(|diagnostic| self.failure(diagnostic))?;
        if self.target.instructions.is(inst.opcode, InstFlags::DELAY_SLOT) {
            self.fill_slot()?;
        }
        if self.info.has_lines && self.target.instructions.is(inst.opcode, InstFlags::CALL) {
            self.follow(|follower, _, stream| follower.after_call(inst.point, stream))?;
        }
        Ok(())
    }

    fn fill_slot(&mut self) -> Outcome {
        let Some(delayed) = self.delayed.take() else {
            let exists = self.sequence(Purpose::NoOperation, &[])?;
            return if exists { Ok(()) } else { Err(self.writer.lacks("`NoOperation` to fill a delay slot with")) };
        };
        let Item::Delayed(inst) = self.writer.listing.items[delayed.start] else {
            unreachable!("only a delayed instruction waits for a slot")
        };
        self.inst(delayed.start, inst)?;
        self.items(delayed.start + 1..delayed.end)
    }

    #[inline]
    fn show(&self, sight: Sight<'_>) {
        if let Some(observer) = self.observer {
            observer.see(sight, self.stream);
        }
    }

    fn symbol(&mut self, link: Link) -> Symbol {
        let referent = match link {
            Link::Address(address) => self.function.info.addresses[address].referent,
            Link::Edge(edge) => return self.blocks.nth(self.writer.listing.edges[edge as usize].to.index()),
            Link::Label(label) => return self.local_label(label),
            Link::Named(name) => return self.stream.named(self.target.strings[name].as_bytes()),
        };
        let label = match referent {
            Referent::Symbol(symbol) => return symbol,
            Referent::Named(index) => return self.stream.named(self.function.info.names[index as usize].as_bytes()),
            Referent::Block(block) => return self.blocks.nth(self.entrance(block).index()),
            Referent::Pool(entry) => &mut self.scratch.pool[entry],
            Referent::JumpTable(table) => &mut self.scratch.jump_tables[table],
        };
        *label = label.some().unwrap_or_else(|| self.stream.label());
        *label
    }

    /// A loop of one block also moves to the next fetch block, if it seems short enough to fit there and not here.
    fn align_loop(&mut self, block: Block) -> Outcome {
        let layout = &self.target.frame.layout;
        let listing = &*self.writer.listing;
        let size = self.target.tuning.average_instruction_bytes
            * listing.items_of(block).iter().filter_map(Item::inst).count() as u32;
        let is_whole = listing.edges_of(block).iter().any(|edge| edge.to == block);
        self.align(layout.loop_alignment.into())?;
        if !is_whole || size <= layout.loop_alignment || size > layout.fetch_block {
            return Ok(());
        }
        self.directive(Directive::Align {
            log2: layout.fetch_block.ilog2() as u8,
            fill: None,
            max_skip: Some(size - 1),
        })
    }

    fn align(&mut self, bytes: u64) -> Outcome {
        match self.stream.word().count(bytes) {
            ..=1 => Ok(()),
            count => self.directive(Directive::Align { log2: count.ilog2() as u8, fill: None, max_skip: None }),
        }
    }

    #[inline]
    fn directive(&mut self, directive: Directive) -> Outcome {
        self.stream.directive(directive).map_err(|diagnostic| self.failure(diagnostic))
    }

    fn failure(&self, diagnostic: Diagnostic) -> Failure {
        Failure { origin: self.origin, diagnostic }
    }
}
