//! Fills delay slots with useful work.
//!
//! An instruction for a slot stays just *before* its branch, as an [`Item::Delayed`], and emission writes it after. It
//! runs whichever way the branch goes, so the branch can still be inverted, or be lengthened by the assembler. The
//! jump that ends a block is not in the listing, so the instruction for its slot is the block's last.
//!
//! The first choice is an earlier instruction of the block that nothing after it depends on. The second is the first
//! instruction of a successor. After a conditional branch, that must be harmless on the other edge: it cannot trap, and
//! what it writes is dead there.

use base::{IdxVec, Slice};
use target::frame::Purpose;
use target::{InstFlags, Reg, Target};

use super::layout::{Layout, Placed, last_branch};
use super::liveness::{Effects, Liveness, Units};
use crate::allocate::Allocated;
use crate::allocate::places::Places;
use crate::function::Block;
use crate::lir::{BlockData, Cause, Edge, Inst, Item, Link, Listing, Operand};
use crate::mir::Input;

/// How many items back an instruction is looked for.
const FARTHEST: usize = 16;

struct Filler<'a> {
    input: Input<'a>,
    target: &'a Target,
    listing: &'a mut Listing,
    layout: &'a mut Layout,
    liveness: Liveness,
    /// The block after each in the final order.
    next: IdxVec<Block, Block>,
    /// How many ways lead into each block, or `None` if it must stay in one piece.
    entries: IdxVec<Block, Option<u32>>,
    /// The branches whose slots write a register that only one of their edges wants written.
    guesses: Vec<(Inst, Reg)>,
}

pub fn fill(input: Input, places: &Places, allocated: &mut Allocated, layout: &mut Layout, listing: &mut Listing) {
    let target = input.target;
    if target.frame.sequences(Purpose::NoOperation).is_empty() {
        return;
    }
    let (liveness, next, entries, guesses) = Default::default();
    let mut filler = Filler { input, target, listing, layout, liveness, next, entries, guesses };
    filler.survey();
    let mut order = std::mem::take(&mut filler.layout.order);
    filler.each_block(Filler::separate_jump);
    order.clear();
    filler.each_block(|_, block| order.push(block));
    filler.liveness.compute(input, filler.listing, &order);
    filler.each_block(Filler::fill_from_before);
    filler.each_block(Filler::fill_from_successor);
    filler.each_block(|filler, block| filler.layout.order.push(block));
    for (branch, reg) in filler.guesses.into_iter().filter(|guess| guess.0.point.some().is_some()) {
        allocated.function.spoil(branch.point.step(), places.touched(reg));
    }
}

impl Filler<'_> {
    fn survey(&mut self) {
        let (listing, layout) = (&*self.listing, &*self.layout);
        self.next.reset(listing.blocks.len(), Block::NONE);
        layout.order.windows(2).for_each(|pair| self.next[pair[0]] = pair[1]);
        self.entries.reset(listing.blocks.len(), Some(0));
        let named = self.input.function.blocks.entries().filter(|(_, data)| data.is_address_taken);
        let named = named.map(|(block, _)| layout.blocks[listing.blocks[block].entrance].forward);
        let reached = layout.order.iter().flat_map(|&block| listing.edges_of(block)).map(|edge| edge.to);
        for block in reached.chain(named) {
            self.entries[block] = self.entries[block].map(|count| count + 1);
        }
        for tail in layout.order.iter().filter_map(|&block| layout.blocks[block].tail.some()) {
            self.entries[tail] = None;
        }
    }

    fn each_block(&mut self, mut visit: impl FnMut(&mut Self, Block)) {
        let mut block = Block(0);
        while block != Block::NONE {
            visit(self, block);
            block = self.next[block];
        }
    }

    fn insert_after(&mut self, before: Block, data: BlockData) -> Block {
        let block = self.listing.blocks.next_id();
        self.listing.blocks.push(BlockData { entrance: block, ..data });
        self.layout.blocks.push(Placed::apart(block));
        let after = std::mem::replace(&mut self.next[before], block);
        self.next.push(after);
        self.entries.push(Some(1));
        block
    }

    /// The edge for which emission will add a jump.
    fn jump_of(&self, block: Block) -> Option<usize> {
        let edge = self.listing.default_edge(block)? as usize;
        let goes_next = |edge: &Edge| edge.to == self.next[block];
        let may_invert = last_branch(self.listing, block).is_some_and(|(_, taken)| {
            goes_next(&self.listing.edges[taken as usize]) && self.listing.can_invert(self.target, block)
        });
        let needs_none = may_invert || goes_next(&self.listing.edges[edge]);
        (!needs_none && self.layout.blocks[block].tail == Block::NONE).then_some(edge)
    }

    /// Gives the jump after a branch a block of its own, for the rarer edge if it can.
    fn separate_jump(&mut self, block: Block) {
        let (Some(default), Some((_, taken))) = (self.jump_of(block), last_branch(self.listing, block)) else { return };
        let edges = &self.listing.edges;
        let is_rarer = edges[taken as usize].frequency < edges[default].frequency;
        let index = if is_rarer && self.listing.can_invert(self.target, block) { taken as usize } else { default };
        let edge = edges[index];
        let edges = Slice::append(&mut self.listing.edges, [edge]);
        let data =
            BlockData { items: Slice::default(), edges, frequency: edge.frequency, ..self.listing.blocks[edge.to] };
        self.listing.edges[index].to = self.insert_after(block, BlockData { goes_on: true, ..data });
    }

    fn has_slot(&self, inst: Inst) -> bool {
        self.target.instructions.is(inst.opcode, InstFlags::DELAY_SLOT)
            && !inst.is_glued
            && !matches!(inst.cause, Cause::Protected | Cause::Protection)
    }

    /// The instruction of the description's `Jump`, if that is one with a slot.
    fn jump_opcode(&self) -> Option<target::Opcode> {
        let [jump] = self.target.frame.sequences(Purpose::Jump) else { return None };
        let &[target::frame::Step::Inst { opcode, .. }] = jump.steps.of(&self.target.frame.steps) else { return None };
        self.target.instructions.is(opcode, InstFlags::DELAY_SLOT).then_some(opcode)
    }

    /// What a branch does before its slot runs, in its longest form.
    fn effects_of_branch(&self, opcode: target::Opcode, mut own: Effects) -> Effects {
        let relaxations = &self.target.object.relaxations;
        if !self.target.object.relaxations_of(opcode).is_empty() && relaxations.iter().any(|rule| rule.uses_scratch) {
            own.writes |= Units::of(self.target, self.target.frame.layout.scratch_register);
        }
        own
    }

    /// Whether it neither touches memory nor traps.
    fn is_pure(&self, inst: Inst) -> bool {
        let impure = InstFlags::MAY_LOAD | InstFlags::MAY_STORE | InstFlags::SIDE_EFFECTS;
        let is_pure_origin = match inst.cause {
            Cause::Selected => self.input.function.insts.get(inst.selected.0 as usize).is_some_and(|it| it.is_pure),
            cause => cause == Cause::Copy,
        };
        is_pure_origin && !self.target.instructions.is(inst.opcode, impure)
    }

    /// The instruction at `index` of `block`, if it can stand in a slot.
    fn candidate(&self, block: Block, index: usize) -> Option<Inst> {
        use InstFlags as Is;
        let (target, listing) = (self.target, &*self.listing);
        let inst = listing.items[index].inst()?;
        let control = Is::BRANCH | Is::INDIRECT_BRANCH | Is::CALL | Is::RETURN | Is::TERMINATOR | Is::SKIP;
        let barred = control | Is::DELAY_SLOT | Is::NOT_IN_SLOT | Is::SIDE_EFFECTS | Is::PSEUDO | Is::PREFIX;
        let is_relative = |(position, operand): (usize, &Operand)| match *operand {
            Operand::Symbolic { link: Link::Address(_) | Link::Named(_), modifier, .. } => {
                target.object.modifiers.get(modifier).is_some_and(|it| it.is_relative)
                    || target.operand(inst.opcode, position).immediate().is_some_and(|it| it.is_pc_relative)
            }
            Operand::Reg(reg) => reg != Reg::NONE && reg == target.system.program_counter,
            operand => !matches!(operand, Operand::Imm(_)),
        };
        // An instruction that changes nothing is there to keep its neighbours apart.
        let is_idle = |inst: Inst| {
            Effects::of(target, listing, inst).writes == Units::default() && self.is_pure(inst)
                || target.instructions[inst.opcode].slots.len == 0
        };
        let is_plain = |inst: Inst| !target.instructions.is(inst.opcode, control);
        let following = listing.items[index + 1..listing.blocks[block].items.range().end].iter().find_map(Item::inst);
        let is_held = following.is_some_and(|next| next.is_glued || is_plain(next) && is_idle(next));
        let must_stay = target.instructions.is(inst.opcode, barred)
            || matches!(inst.cause, Cause::Protected | Cause::Protection | Cause::Cleanup)
            || (inst.is_glued || is_held || is_idle(inst) || self.may_share_state(inst))
            || !target.object.relaxations_of(inst.opcode).is_empty()
            || inst.operands.of(&listing.operands).iter().enumerate().any(is_relative);
        (!must_stay).then_some(inst)
    }

    /// A `State` is in no list of registers, so the instructions of one pattern may pass a value in it unseen.
    fn may_share_state(&self, inst: Inst) -> bool {
        let insts = &self.input.function.insts;
        let at = inst.selected.0 as usize;
        let is_sibling = |other: usize| {
            insts.get(other).is_some_and(|it| (it.origin, it.pattern) == (insts[at].origin, insts[at].pattern))
        };
        self.target.semantics.states.iter().any(|state| !state.name.is_empty())
            && (inst.cause != Cause::Selected || is_sibling(at + 1) || is_sibling(at.wrapping_sub(1)))
    }

    fn fill_from_before(&mut self, block: Block) {
        let items = self.listing.blocks[block].items.range();
        for index in items.clone() {
            if let Some(branch) = self.listing.items[index].inst().filter(|&inst| self.has_slot(inst)) {
                let effects = self.effects_of_branch(branch.opcode, Effects::of(self.target, self.listing, branch));
                let is_return = self.target.instructions.is(branch.opcode, InstFlags::RETURN);
                self.delay_earlier(block, index, effects, Some((branch, is_return)));
            }
        }
        if let (Some(_), Some(jump)) = (self.jump_of(block), self.jump_opcode()) {
            self.delay_earlier(block, items.end, self.effects_of_branch(jump, Effects::default()), None);
        }
    }

    /// Moves an instruction to just before `end`, where a branch with these effects is.
    fn delay_earlier(&mut self, block: Block, end: usize, mut passed: Effects, branch: Option<(Inst, bool)>) {
        let start = (self.listing.blocks[block].items.start as usize).max(end.saturating_sub(FARTHEST));
        let mut passes_memory = branch.is_some_and(|(branch, _)| !self.is_pure(branch));
        // The rules for unwinding that follow an instruction move with it, if nothing but a return comes after them.
        let mut rules = 0;
        for index in (start..end).rev() {
            let inst = match self.listing.items[index] {
                Item::Inst(inst) => inst,
                Item::Unwind(_) if index + rules + 1 == end && branch.is_some_and(|it| it.1) => {
                    rules += 1;
                    continue;
                }
                Item::Nothing | Item::CallStart(_) => continue,
                _ => return,
            };
            let own = Effects::of(self.target, self.listing, inst);
            let is_free = !own.conflicts_with(passed) && (self.is_pure(inst) || !passes_memory);
            if is_free && self.candidate(block, index).is_some() {
                self.note_passing(inst, index + 1..end, branch.map(|it| it.0));
                self.listing.items[index] = Item::Delayed(inst);
                return self.listing.move_to_end(index..end - rules);
            }
            let stops = InstFlags::BRANCH | InstFlags::CALL | InstFlags::DELAY_SLOT | InstFlags::SIDE_EFFECTS;
            if rules > 0 || self.target.instructions.is(inst.opcode, stops | InstFlags::PSEUDO) {
                return;
            }
            passed = Effects { reads: passed.reads | own.reads, writes: passed.writes | own.writes };
            passes_memory |= !self.is_pure(inst);
        }
    }

    /// Between its old place and its new, a variable is only where it is both before the instruction and after.
    fn note_passing(&mut self, moved: Inst, passed: std::ops::Range<usize>, branch: Option<Inst>) {
        let Listing { items, passings, .. } = &mut *self.listing;
        for other in items[passed].iter().filter_map(Item::inst).chain(branch) {
            if let (Some(moved), Some(other)) = (moved.point.some(), other.point.some()) {
                passings.extend([(other, moved), (moved, other.during())]);
            }
        }
    }

    fn fill_from_successor(&mut self, block: Block) {
        let items = self.listing.items_of(block);
        let is_filled = |items: &[Item]| matches!(items.last(), Some(Item::Delayed(_)));
        if let (Some(edge), Some(jump)) = (self.jump_of(block), self.jump_opcode()) {
            let has_branch = items
                .iter()
                .filter_map(Item::inst)
                .next_back()
                .is_some_and(|last| self.target.instructions.is(last.opcode, InstFlags::BRANCH));
            if !is_filled(items) && !has_branch {
                self.take_first(block, edge, self.effects_of_branch(jump, Effects::default()).writes, None);
            }
            return;
        }
        let (Some((_, taken)), Some(default), [before @ .., Item::Inst(branch)]) =
            (last_branch(self.listing, block), self.listing.default_edge(block), items)
        else {
            return;
        };
        let branch = *branch;
        if is_filled(before) || !self.has_slot(branch) {
            return;
        }
        let written = self.effects_of_branch(branch.opcode, Effects::of(self.target, self.listing, branch)).writes;
        let mut edges = [default as usize, taken as usize];
        edges.sort_by(|&a, &b| self.listing.edges[b].frequency.total_cmp(&self.listing.edges[a].frequency));
        for [edge, other] in [edges, [edges[1], edges[0]]] {
            if self.take_first(block, edge, written, Some((branch, self.listing.edges[other].to))) {
                return;
            }
        }
    }

    /// Moves or copies the first instruction on `edge` to the end of `block`, unless it touches what is `written`.
    /// A conditional branch comes with its other successor.
    fn take_first(&mut self, block: Block, edge: usize, written: Units, branch: Option<(Inst, Block)>) -> bool {
        let to = self.listing.edges[edge].to;
        let mut items = self.listing.blocks[to].items.range();
        let Some(first) = items.find(|&index| !matches!(self.listing.items[index], Item::Nothing)) else {
            return false;
        };
        let (Some(inst), Some(entries)) = (self.candidate(to, first), self.entries[to]) else { return false };
        let Effects { reads, writes } = Effects::of(self.target, self.listing, inst);
        let is_harmless = |other: Block| {
            let unsafe_to_write = self.liveness.at_start[other] | (Units::ALL - self.liveness.allocatable);
            self.is_pure(inst) && !writes.meets(unsafe_to_write)
        };
        let is_only_way = entries == 1 && to != block;
        if matches!(inst.cause, Cause::Prologue | Cause::Epilogue)
            || written.meets(reads | writes)
            || !is_only_way && to == self.next[block]
            || branch.is_some_and(|(_, other)| !is_harmless(other))
        {
            return false;
        }
        let mut owner = block;
        if is_only_way {
            self.listing.items[first] = Item::Nothing;
        } else {
            let rest = self.rest_of(to, first + 1);
            self.entries[to] = Some(entries - 1);
            self.entries[rest] = self.entries[rest].map(|count| count + 1);
            self.listing.edges[edge].to = rest;
            owner = if to == block { rest } else { block };
        }
        self.liveness.at_start[self.listing.edges[edge].to] |= writes;
        if let Some((branch, _)) = branch {
            let operands = inst.operands.of(&self.listing.operands);
            let defined = operands[..self.target.instructions[inst.opcode].def_count.into()].iter();
            let named = defined.filter_map(|operand| if let Operand::Reg(reg) = *operand { Some(reg) } else { None });
            let implicit = self.target.instructions.implicit_defs(inst.opcode).iter().copied();
            self.guesses.extend(named.chain(implicit).map(|reg| (branch, reg)));
        }
        self.append_delayed(owner, inst, branch.map(|it| it.0));
        true
    }

    /// The block that goes on where the items of `block` from `start` on would, made if need be.
    fn rest_of(&mut self, block: Block, start: usize) -> Block {
        let data = self.listing.blocks[block];
        if let (true, &[edge]) = (start == data.items.range().end && data.goes_on, self.listing.edges_of(block)) {
            return edge.to;
        }
        let kept = start as u32 - data.items.start;
        let items = Slice { start: start as u32, len: data.items.len - kept };
        let rest = self.insert_after(block, BlockData { items, ..data });
        self.liveness.at_start.push(self.liveness.at_start[block]);
        self.layout.blocks[rest].tail = std::mem::take(&mut self.layout.blocks[block].tail);
        self.layout.blocks[rest].is_aligned = std::mem::take(&mut self.layout.blocks[block].is_aligned);
        let edges = Slice::append(&mut self.listing.edges, [Edge { to: rest, frequency: data.frequency }]);
        self.listing.blocks[block] =
            BlockData { items: Slice { len: kept, ..data.items }, edges, goes_on: true, ..data };
        rest
    }

    /// For a debugger, the instruction is a part of the branch: it runs on paths that its own line is not on.
    fn append_delayed(&mut self, block: Block, inst: Inst, branch: Option<Inst>) {
        let listing = &mut *self.listing;
        let start = listing.items.len();
        listing.items.extend_from_within(listing.blocks[block].items.range());
        let delayed = branch.map_or(inst, |branch| Inst { origin: branch.origin, point: branch.point, ..inst });
        listing.items.insert(listing.items.len() - usize::from(branch.is_some()), Item::Delayed(delayed));
        listing.blocks[block].items = Slice::since(start, &listing.items);
    }
}
