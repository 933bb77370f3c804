//! Instruction selection: from the legal DAG to machine code on virtual registers.
//!
//! It runs backwards, over the blocks and within each, so every user of a node is selected before the node. A node
//! gets instructions only if it has an effect, or if some user has asked for it in a register: one that every user took
//! into its own pattern simply disappears. A constant is selected anew where it is needed, once for neighbours, or
//! before the loop that needs it. The instructions are collected last to first, and turned round at the end.

mod assembly;
mod boundaries;
mod carries;
pub mod clusters;
mod folding;
mod hoisting;
mod homes;
mod program;
mod registers;

use base::{IdxVec, Slice};
use ops::Op;
use rustc_hash::FxHashMap;
use target::PatternId;

use self::folding::Folding;
use self::homes::Homes;
use self::program::Item;
use crate::analysis::Flow;
use crate::dag::{Dag, PayloadKind, Printer, UseCounts, Value};
use crate::function::{Block, Failure, FrameObject, JumpTable, Origin};
use crate::mir::{self, Inst, InstKind, Operand, VReg};
use crate::patterns::{Matcher, Rules, Trace, View, cannot_select, cite};

/// How a node was selected, in words.
pub struct Match {
    pub node: String,
    pub origin: Origin,
    pub notes: Vec<String>,
    /// The patterns that came close.
    pub misses: Vec<String>,
}

#[derive(Default)]
pub struct Scratch {
    /// While someone listens, each match, last to first, and the names to tell it with.
    pub(crate) story: Option<(Vec<Match>, mc::Symbols)>,
    /// While someone listens, each pattern and case that is used.
    pub(crate) used: Option<Vec<PatternId>>,
    matcher: Matcher,
    homes: Homes,
    /// The register of each node that someone has asked for.
    vregs: IdxVec<Value, VReg>,
    /// The register that each turned out to be, or `NONE`.
    aliases: IdxVec<VReg, VReg>,
    numbers: IdxVec<VReg, VReg>,
    /// The instructions of the node that is being selected, first to last.
    group: Vec<Inst>,
    stack: Vec<Item>,
    /// The floating nodes that the group needs.
    pending: Vec<(Value, VReg)>,
    /// Those that the nodes just before it may use too.
    shared: Vec<(Value, VReg)>,
    hoisted: FxHashMap<(Block, Value), VReg>,
    guests: Vec<hoisting::Guest>,
    /// The `Result`s of the node that comes next.
    results: Vec<(u32, VReg)>,
    /// The constants of the current block that must be made where they stand.
    firm: Vec<VReg>,
    /// The links that the last chain has brought along, and that are therefore done.
    chain: smallvec::SmallVec<[Value; 8]>,
    /// The `scratch_slot` of patterns. It takes room only if an instruction mentions it.
    slot: FrameObject,
}

struct Selector<'s, 't> {
    dag: &'s Dag,
    rules: &'s Rules<'t>,
    flow: &'s Flow,
    uses: &'s UseCounts,
    scratch: &'s mut Scratch,
    out: &'s mut mir::Function,
    block: Block,
    origin: Origin,
    pattern: PatternId,
    /// Whether what that pattern covers neither touches memory nor traps.
    is_pure: bool,
    may_load: bool,
}

/// Fills `out`, which takes over the DAG's [`FunctionInfo`](crate::function::FunctionInfo).
pub fn run(
    dag: &mut Dag,
    rules: &Rules<'_>,
    flow: &Flow,
    uses: &UseCounts,
    scratch: &mut Scratch,
    out: &mut mir::Function,
) -> Result<(), Failure> {
    scratch.homes.find(dag, flow);
    scratch.vregs.reset(dag.nodes.len(), VReg::NONE);
    scratch.slot = dag.info.local_object(16, 16);
    scratch.aliases.clear();
    scratch.hoisted.clear();
    scratch.guests.clear();
    scratch.pending.clear();
    scratch.shared.clear();
    scratch.results.clear();
    scratch.group.clear();
    scratch.chain.clear();
    out.clear();
    out.make_room(dag.blocks.iter().map(|block| block.nodes.len as usize).sum());
    out.blocks.resize(dag.blocks.len(), mir::BlockData::default());
    let mut selector = Selector {
        dag,
        rules,
        flow,
        uses,
        scratch,
        out,
        block: Block(0),
        origin: Origin::NONE,
        pattern: PatternId::NONE,
        is_pure: false,
        may_load: true,
    };
    for &block in flow.loops.order().iter().rev() {
        selector.select_block(Block(block)).map_err(|diagnostic| Failure { origin: selector.origin, diagnostic })?;
    }
    selector.turn_round();
    selector.renumber();
    std::mem::swap(&mut dag.info, &mut out.info);
    Ok(())
}

impl<'s> Selector<'s, '_> {
    fn select_block(&mut self, block: Block) -> base::Result<()> {
        let dag = self.dag;
        let start = self.out.insts.len();
        self.block = block;
        let edges = self.edges();
        let mut holds_constants = dag.leaves_early(block);
        let mut hoisted = self.scratch.homes.take(block);
        for (position, &value) in dag.listed(block).iter().enumerate().rev() {
            if (self.scratch.vregs[value] == VReg::NONE) & !dag.has_effect(value) {
                continue;
            }
            self.origin = dag[value].origin;
            self.select_node(value)?;
            self.flush();
            if !hoisted.is_empty() {
                self.scratch.pending.append(&mut hoisted);
            }
            // What the other edges need must be ready before the call that may take them.
            holds_constants &= !matches!(dag[value].op, Op::Call | Op::InlineAsm);
            if !holds_constants {
                self.select_constants(&dag.listed(block)[..position])?;
            }
        }
        self.select_constants(&[])?;
        let first = self.out.vregs.len();
        for &parameter in dag.parameters(block) {
            let vreg = self.vreg_of(parameter);
            self.out.vregs.push(vreg);
        }
        let data = &dag.blocks[block];
        let terminator = dag.listed(block).last().map(|&last| &dag[last]);
        let jump = terminator.filter(|last| last.payload.kind() == PayloadKind::JumpTable);
        self.out.blocks[block] = mir::BlockData {
            parameters: Slice::since(first, &self.out.vregs),
            insts: Slice::since(start, &self.out.insts),
            edges,
            jump_table: jump.map_or(JumpTable::NONE, |jump| jump.jump_table()),
            is_landing_pad: data.is_landing_pad,
            is_address_taken: data.is_address_taken,
        };
        Ok(())
    }

    fn edges(&mut self) -> Slice {
        let dag = self.dag;
        let start = self.out.edges.len();
        self.scratch.firm.clear();
        // Where both edges of a branch would have to load a constant, the first has it loaded before the branch.
        let loads = |edge: &crate::dag::Edge| dag.arguments(edge).iter().any(|&argument| dag[argument].op.floats());
        let mut is_firm = self.rules.paired != ops::Vt::NONE
            && matches!(dag.edges(self.block), [first, second] if first.to == second.to && loads(first) && loads(second));
        for edge in dag.edges(self.block) {
            let first = self.out.vregs.len();
            for &argument in dag.arguments(edge) {
                let vreg = if dag[argument].op == Op::Undef { VReg::NONE } else { self.fresh_use(argument) };
                self.scratch.firm.extend((is_firm && dag[argument].op.floats()).then_some(vreg));
                self.out.vregs.push(vreg);
            }
            self.out.edges.push(mir::Edge {
                to: edge.to,
                weight: edge.weight,
                arguments: Slice::since(first, &self.out.vregs),
            });
            is_firm = false;
        }
        Slice::since(start, &self.out.edges)
    }

    /// Makes the constants that have been asked for, but for those that the last nodes of `before` have use for.
    #[inline]
    fn select_constants(&mut self, before: &[Value]) -> base::Result<()> {
        let Scratch { guests, pending, shared, .. } = &*self.scratch;
        if guests.len() | pending.len() | shared.len() == 0 { Ok(()) } else { self.select_waiting(before) }
    }

    fn select_waiting(&mut self, before: &[Value]) -> base::Result<()> {
        if !self.scratch.guests.is_empty() {
            self.receive_instructions();
        }
        while let Some((value, vreg)) = self.scratch.pending.pop().or_else(|| self.unshared(before)) {
            if self.dag[value].op == Op::Undef {
                self.push(InstKind::Undef, [self.definition(vreg)]);
            } else {
                self.select_by_pattern(self.alternative(value), vreg)?;
                let is_input = |operand: &Operand| matches!(operand, Operand::Virtual(it) if it.role == mir::Role::Use);
                if let [only] = &mut self.scratch.group[..] {
                    only.is_constant = !self.scratch.firm.contains(&vreg)
                        && !only.operands.of(&self.out.operands).iter().any(is_input);
                }
            }
            self.flush();
        }
        Ok(())
    }

    fn alternative(&self, value: Value) -> Value {
        self.dag.alternatives.get(&value).copied().unwrap_or(value)
    }

    fn select_node(&mut self, value: Value) -> base::Result<()> {
        let node = &self.dag[value];
        let vreg = self.scratch.vregs[value];
        self.pattern = PatternId::NONE;
        match node.op {
            Op::Br | Op::Unreachable => {}
            Op::Freeze if self.rules.starts(self.dag, value)[0].some().is_some() => {
                self.select_by_pattern(value, vreg)?;
            }
            Op::AssertZext | Op::AssertSext | Op::Freeze | Op::Pin => {
                let source = self.register_use(self.dag.operand(value, 0));
                self.identify(vreg, source);
            }
            Op::Result => self.scratch.results.push((node.position(), vreg)),
            Op::InlineAsm => self.assembly(value),
            Op::LiveIn => self.live_in(value),
            Op::Call | Op::TailCall | Op::Return => self.boundary(value)?,
            Op::LifetimeStart => self.push(InstKind::LifetimeStart, [Operand::Frame(node.frame_object())]),
            Op::LifetimeEnd => self.push(InstKind::LifetimeEnd, [Operand::Frame(node.frame_object())]),
            Op::ReadRegister if vreg == VReg::NONE => {}
            Op::ReadRegister => {
                self.push(InstKind::Copy, [self.definition(vreg), Operand::Reg(node.register())]);
                self.scratch.group[0].is_constant = node.flags.has(ops::Flags::UNCHANGING);
            }
            Op::WriteRegister => {
                let source = mir::Virtual::new(self.fresh_use(self.dag.operand(value, 0)), mir::Role::Use);
                self.push(InstKind::Copy, [Operand::Reg(node.register()), Operand::Virtual(source)]);
            }
            Op::BrCond | Op::Select if self.dag[self.dag.operand(value, 0)].op == Op::SetCcE => {
                self.select_with_carries(value, vreg)?;
            }
            Op::TargetEffect | Op::SegmentLoad => self.select_with_results(value, vreg)?,
            op if op.is_link() => self.select_with_carries(value, vreg)?,
            op if op.steps() => self.select_stepping(value, vreg)?,
            _ => self.select_by_pattern(value, vreg)?,
        }
        Ok(())
    }

    /// Adds to the group the instructions that leave `value` in `vreg`, which is `NONE` if nobody needs it.
    fn select_by_pattern(&mut self, value: Value, vreg: VReg) -> base::Result<()> {
        let uses = self.uses;
        let Scratch { matcher, homes, story, .. } = &mut *self.scratch;
        let dag = self.dag;
        let target = self.rules.target;
        let view = View { dag, features: self.rules.features, uses: Some(uses) };
        let start = self.rules.starts(dag, value)[0];
        let hoists = homes.of(self.block) != self.block;
        let has_loaded = &std::cell::Cell::new(false);
        let found = [false, true].into_iter().find_map(|insists| {
            let policy = Folding {
                uses,
                flow: self.flow,
                root: value,
                block: self.block,
                hoists,
                insists,
                may_load: self.may_load,
                has_loaded,
            };
            let found = matcher.run(target, &view, &policy, start, value)?;
            if let Some((lines, symbols)) = story {
                let printer = Printer { dag, target, symbols: Some(symbols) };
                lines.push(describe_match(
                    printer,
                    &Trace::take(printer, &view, &policy, start, value),
                    value,
                    found,
                    self.origin,
                ));
            }
            Some(found)
        });
        if let Some(failure) = matcher.failure.take() {
            return Err(failure);
        }
        if found.is_none() && self.select_halves(value, vreg) {
            return Ok(());
        }
        self.pattern = found.ok_or_else(|| cannot_select(dag, self.rules, value))?;
        let op = dag[value].op;
        self.is_pure = (op.is_pure() || op.ends_block() || op == Op::Call) && !has_loaded.get() && !dag.is_strict;
        self.run_pattern(vreg)?;
        if op.accesses_memory() {
            let access = dag.access(value);
            match &mut self.scratch.group[..] {
                [only] if access.is_simple() && !has_loaded.get() => only.owner = access.owner,
                all => all.iter_mut().for_each(|inst| inst.is_volatile |= !access.is_simple()),
            }
        }
        Ok(())
    }

    fn push(&mut self, kind: InstKind, operands: impl IntoIterator<Item = Operand>) {
        let operands = Slice::append(&mut self.out.operands, operands);
        let inst = Inst::new(kind, target::Opcode::NONE, operands, self.origin);
        self.scratch.group.push(Inst { pattern: self.pattern, is_pure: kind == InstKind::Copy, ..inst });
    }

    fn flush(&mut self) {
        if self.scratch.group.len() > 1 {
            self.hoist_instructions();
            self.glue();
        }
        self.out.insts.extend(self.scratch.group.iter().rev());
        self.scratch.group.clear();
    }

    fn turn_round(&mut self) {
        self.out.insts.reverse();
        let count = self.out.insts.len() as u32;
        for block in self.out.blocks.iter_mut() {
            block.insts.start = count - block.insts.start - block.insts.len;
        }
    }
}

#[cold]
fn describe_match(printer: Printer<'_>, trace: &Trace<'_>, value: Value, pattern: PatternId, origin: Origin) -> Match {
    let text = if printer.dag[value].op.floats() {
        printer.operand(value).to_string()
    } else {
        printer.node(value, None).to_string()
    };
    let notes = [format!("matches {}", cite(printer.target, pattern))].into_iter().chain(trace.workings()).collect();
    Match { node: text, origin, notes, misses: trace.near_misses() }
}
