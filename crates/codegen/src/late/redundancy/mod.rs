//! Drops loads, copies and comparisons whose result is already there, and what nothing reads.
//!
//! It runs the `Semantics` of each instruction on named values, forwards through the blocks, and forgets everything
//! where a loop starts and at a call. An instruction is needless if each thing that it writes holds that value already,
//! or is dead. The only memory that it follows is the spill slots, since any other access may be volatile.
//!
//! A second round sees what the first has left, and also makes the instructions that stay [`simpler`].

mod hoisting;
mod machine;
mod simpler;
mod terms;

use base::{Idx, IdxVec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use target::{InstFlags, Opcode, Reg, Target};

use self::machine::{Knowledge, Run};
use self::terms::{Term, Terms};
use super::liveness::{Effects, Liveness, Units, inner_label};
use crate::allocate::Allocated;
use crate::allocate::places::Places;
use crate::function::{Block, Outcome};
use crate::lir::writer::Writer;
use crate::lir::{Cause, Inst, Item, Listing, Operand};
use crate::mir::Input;
use crate::patterns::Rules;

/// The cells that an instruction changes, each with its new value or `NONE`.
type Writes = SmallVec<[(usize, Term); 8]>;

struct Pass<'a> {
    input: Input<'a>,
    listing: &'a mut Listing,
    liveness: Liveness,
    terms: Terms,
    /// The registers that each cell counts as. A state that no register holds is always live.
    owners: Vec<Option<Units>>,
    /// What is live after each item of the current block.
    live: Vec<Units>,
    /// The instructions that were dropped although they would have changed a register.
    unwritten: Vec<Inst>,
    simplifies: bool,
    /// The cell that has held each value the longest.
    homes: FxHashMap<Term, usize>,
    /// The instructions that may stand in for longer ones, each with what it writes.
    bare: Vec<(Opcode, Units)>,
}

pub fn run(
    input: Input,
    rules: &Rules<'_>,
    places: &Places,
    allocated: &mut Allocated,
    listing: &mut Listing,
) -> Outcome {
    let target = input.target;
    if !target.tuning.follows_values && rules.paired == ops::Vt::NONE {
        return Ok(());
    }
    // The semantics know only one length of a scalable vector.
    let is_passed_over = |class: &target::Class| class.is_scalable;
    if input.function.classes.iter().filter_map(|class| class.some()).any(|it| is_passed_over(&target.registers[it])) {
        return Ok(());
    }
    let holder = |(index, cell): (usize, &target::semantics::cells::Cell)| {
        let reg = target.semantics.states.get(index).map_or(cell.reg, |state| state.held_by);
        reg.some().map(|reg| Units::of(target, reg))
    };
    let owners = target.layout().cells.iter().enumerate().map(holder).collect();
    let (liveness, terms, live, unwritten, homes) = Default::default();
    let bare = simpler::bare_instructions(target, input.info.features);
    let mut pass = Pass { input, listing, liveness, terms, owners, live, unwritten, simplifies: false, homes, bare };
    pass.narrow_branches();
    pass.round();
    pass.liveness.compute(input, pass.listing, &pass.listing.order);
    pass.hoist_setters();
    pass.simplifies = true;
    pass.round();
    let order = pass.listing.order.clone();
    // A debugger must not look for a value in a register that never got it.
    for inst in pass.unwritten.iter().filter(|inst| inst.point.some().is_some()) {
        let outputs = &inst.operands.of(&listing.operands)[..target.instructions[inst.opcode].def_count.into()];
        if let (&[Operand::Reg(reg), ..], true) = (outputs, inst.point.step() + 1 < allocated.bundles.len()) {
            allocated.function.spoil(inst.point.step() + 1, places.touched(reg));
        }
    }
    order.iter().try_for_each(|&block| join_copies(input, listing, block))
}

impl Pass<'_> {
    fn round(&mut self) {
        let order = self.listing.order.clone();
        self.liveness.compute(self.input, self.listing, &order);
        self.follow_values(&order);
        self.liveness.compute(self.input, self.listing, &order);
        order.iter().for_each(|&block| self.drop_dead(block));
    }

    /// Finds the flag that each branch tests, where its record lists all that any condition does.
    fn narrow_branches(&mut self) {
        let target = self.input.target;
        let is_branch = |inst: &Inst| {
            target.instructions.is(inst.opcode, InstFlags::BRANCH)
                && target.instructions.implicit_uses(inst.opcode).len() > 1
                && target.semantics.of(inst.opcode).is_some_and(|it| it.is_stated())
        };
        for block in self.listing.order.clone() {
            for index in self.listing.blocks[block].items.range() {
                let known = &mut Knowledge::default();
                if let Some(inst) = self.listing.items[index].inst().filter(is_branch)
                    && self.execute(inst, known).is_some()
                {
                    let read = known.cells.iter().zip(&self.owners).filter(|cell| *cell.0 != Term::NONE);
                    let reads = read.filter_map(|cell| *cell.1).fold(Units::default(), |all, units| all | units);
                    self.liveness.exact_reads.insert(index, reads);
                }
            }
        }
    }

    fn follow_values(&mut self, order: &[Block]) {
        let mut waiting: IdxVec<Block, (u32, Option<Knowledge>)> = vec![(0, None); self.listing.blocks.len()].into();
        order.iter().flat_map(|&block| self.listing.edges_of(block)).for_each(|edge| waiting[edge.to].0 += 1);
        for &block in order {
            let (missing, arrived) = std::mem::take(&mut waiting[block]);
            let is_entered_unseen =
                self.input.function.blocks.get(block).is_some_and(|it| it.is_landing_pad || it.is_address_taken);
            let mut known = arrived.filter(|_| missing == 0 && !is_entered_unseen).unwrap_or_default();
            if !self.follow_block(block, &mut known) || self.input.target.long_jumps_change_flags() {
                known = Knowledge::default();
            }
            for edge in self.listing.edges_of(block) {
                let (missing, arrived) = &mut waiting[edge.to];
                *missing = missing.wrapping_sub(1);
                arrived.get_or_insert_with(|| known.clone()).meet(&known, &mut self.terms);
            }
        }
    }

    /// Says whether what is known at the end holds on every edge.
    fn follow_block(&mut self, block: Block, known: &mut Knowledge) -> bool {
        let instructions = &self.input.target.instructions;
        let items = self.listing.blocks[block].items.range();
        let onward = self.liveness.at_end(self.listing, block);
        self.live.clear();
        items.clone().rev().fold(onward, |live, index| {
            self.live.push(live);
            self.liveness.before(self.input, self.listing, index, live, onward)
        });
        let (mut has_branched, mut is_uniform) = (false, true);
        let insts = self.listing.items[items.clone()].iter().filter_map(Item::inst);
        let named: Vec<u32> = insts.filter_map(|inst| inner_label(self.listing, inst)).collect();
        // The last branch within a sequence, and what was known there.
        let mut detour: Option<(u32, Knowledge)> = None;
        for index in items {
            let live = self.live.pop().unwrap_or(Units::ALL);
            match self.listing.items[index] {
                Item::Inst(inst) if !instructions.is(inst.opcode, InstFlags::CALL | InstFlags::PSEUDO) => {
                    let is_branch = instructions.is(inst.opcode, InstFlags::BRANCH | InstFlags::INDIRECT_BRANCH);
                    let has_changed = self.follow(index, inst, known, live);
                    is_uniform &= !(has_branched && has_changed);
                    match inner_label(self.listing, inst) {
                        Some(label) if is_branch => detour = Some((label, known.clone())),
                        _ => has_branched |= is_branch,
                    }
                }
                Item::Label(label)
                    if named.iter().filter(|&&other| other == label).count() == 1
                        && let Some((_, earlier)) = detour.take_if(|it| it.0 == label) =>
                {
                    known.meet(&earlier, &mut self.terms);
                }
                Item::Inst(_) | Item::Asm(_) | Item::Label(_) => {
                    *known = Knowledge::default();
                    is_uniform &= !has_branched;
                }
                _ => {}
            }
        }
        is_uniform
    }

    /// What an instruction changes, and whether it does anything else. Nothing if its semantics do not tell.
    fn execute(&mut self, inst: Inst, known: &mut Knowledge) -> Option<(Writes, bool)> {
        let target = self.input.target;
        let behaviour = target.semantics.of(inst.opcode)?;
        known.cells.resize(self.owners.len(), Term::NONE);
        let mut run = Run {
            target,
            features: self.input.info.features,
            terms: &mut self.terms,
            known,
            operands: inst.operands.of(&self.listing.operands),
            is_in_slot: matches!(inst.cause, Cause::Spill | Cause::Reload),
            writes: Default::default(),
            has_effect: false,
        };
        target::semantics::execute(target, behaviour, inst.opcode, &mut run).ok()?;
        let Run { mut writes, has_effect, .. } = run;
        if !behaviour.is_stated() {
            // A pattern says nothing of the flags.
            let unsaid: Writes =
                self.unknown_writes(inst).filter(|it| writes.iter().all(|own| own.0 != it.0)).collect();
            writes.extend(unsaid);
        }
        writes.retain(|&mut (cell, value)| value == Term::NONE || known.cells[cell] != value);
        Some((writes, has_effect))
    }

    /// All that an instruction may write, by its record.
    fn unknown_writes(&self, inst: Inst) -> impl Iterator<Item = (usize, Term)> {
        let declared = Effects::of(self.input.target, self.listing, inst).writes;
        let cells = (0..self.owners.len()).filter(move |&cell| self.owners[cell].is_none_or(|it| it.meets(declared)));
        cells.map(|cell| (cell, Term::NONE))
    }

    fn is_dead(&self, cell: usize, live: Units) -> bool {
        self.owners[cell].is_some_and(|units| !units.meets(live))
    }

    /// Drops the instruction, or notes what it does. Says whether that changes what is known.
    fn follow(&mut self, index: usize, mut inst: Inst, known: &mut Knowledge, live: Units) -> bool {
        let target = self.input.target;
        let is_in_slot = matches!(inst.cause, Cause::Spill | Cause::Reload);
        known.cells.resize(self.owners.len(), Term::NONE);
        if self.simplifies && is_work(inst) && !target.instructions.is(inst.opcode, InstFlags::RETURN) {
            inst = self.read_originals(index, inst, known);
        }
        let outcome = self.execute(inst, known);
        let is_certain = outcome.is_some() && !self.listing.may_be_skipped(target, index);
        let (mut writes, has_effect) = outcome.unwrap_or_else(|| (self.unknown_writes(inst).collect(), true));
        if !has_effect && self.may_drop(index, inst) {
            let is_dead = writes.iter().all(|write| self.is_dead(write.0, live));
            let is_seen = writes.iter().any(|write| self.is_allocatable(write.0));
            if is_dead {
                self.listing.items[index] = Item::Nothing;
                self.unwritten.extend(is_seen.then_some(inst));
                return false;
            }
            if self.simplifies
                && !is_seen
                && let Some((shorter, found)) = self.shorter(inst, &writes, known, live)
            {
                (self.listing.items[index], writes) = (Item::Inst(shorter), found);
            }
        }
        if self.simplifies {
            let pieces = &target.layout().pieces;
            let named = inst.operands.of(&self.listing.operands).iter().filter_map(|operand| match *operand {
                Operand::Reg(reg) => pieces.get(reg),
                _ => None,
            });
            let cells: SmallVec<[usize; 8]> = named.flatten().map(|piece| piece.cell).collect();
            self.note_homes(cells.into_iter(), known);
        }
        for &(cell, value) in &writes {
            known.cells[cell] = if is_certain { value } else { Term::NONE };
        }
        if self.simplifies {
            self.note_homes(writes.iter().map(|write| write.0), known);
        }
        if is_in_slot && !is_certain || matches!(inst.cause, Cause::Prologue | Cause::Epilogue) {
            known.slots.clear();
        }
        is_in_slot || !writes.is_empty()
    }

    fn is_allocatable(&self, cell: usize) -> bool {
        self.owners[cell].is_some_and(|units| units.meets(self.liveness.allocatable))
    }

    fn may_drop(&self, index: usize, inst: Inst) -> bool {
        use InstFlags as Is;
        let target = self.input.target;
        let control = Is::BRANCH | Is::INDIRECT_BRANCH | Is::CALL | Is::RETURN | Is::TERMINATOR | Is::SKIP;

        // One that changes nothing anyway is there to take time.
        is_work(inst)
            && !target.instructions.is(inst.opcode, control | Is::SIDE_EFFECTS | Is::PSEUDO | Is::PREFIX)
            && !self.listing.may_be_skipped(target, index)
            && (inst.cause == Cause::Spill || Effects::of(target, self.listing, inst).writes != Units::default())
    }

    fn drop_dead(&mut self, block: Block) {
        let target = self.input.target;
        let onward = self.liveness.at_end(self.listing, block);
        let mut live = onward;
        for index in self.listing.blocks[block].items.range().rev() {
            if let Item::Inst(inst) = self.listing.items[index]
                && !Effects::of(target, self.listing, inst).writes.meets(live)
                && self.only_writes_registers(inst, live)
                && self.may_drop(index, inst)
            {
                self.listing.items[index] = Item::Nothing;
                self.unwritten.push(inst);
            }
            live = self.liveness.before(self.input, self.listing, index, live, onward);
        }
    }

    /// Whether all that an instruction does is write cells that are not `live`.
    fn only_writes_registers(&mut self, inst: Inst, live: Units) -> bool {
        let outcome = self.execute(inst, &mut Knowledge::default()).filter(|_| inst.cause != Cause::Spill);
        matches!(outcome, Some((writes, false)) if writes.iter().all(|write| self.is_dead(write.0, live)))
    }
}

/// Whether an instruction is there only for what it computes.
fn is_work(inst: Inst) -> bool {
    matches!(inst.cause, Cause::Selected | Cause::Copy | Cause::Spill | Cause::Reload | Cause::FrameAddress)
}

/// Closes the gaps that dropped instructions have left, and makes one copy of two that move the halves of a pair.
fn join_copies(input: Input, listing: &mut Listing, block: Block) -> Outcome {
    let target = input.target;
    let items = listing.blocks[block].items.range();
    let mut kept = items.start;
    for index in items.clone() {
        let item = listing.items[index];
        let earlier = listing.items[items.start..kept].last().and_then(Item::inst).filter(|inst| !inst.is_glued);
        let both = earlier
            .zip(item.inst())
            .and_then(|(first, second)| Some((first, pair_copy(target, listing, [first, second])?)));
        if let Some((first, [to, from])) = both {
            let start = listing.items.len();
            Writer::new(target, input.info.features, listing).copy(to, from, target.register_bits(to) / 8)?;
            let made = if let [Item::Inst(only)] = listing.items[start..] { Some(only) } else { None };
            listing.items.truncate(start);
            if let Some(Inst { opcode, operands, .. }) =
                made.filter(|it| target.instructions.implicit_defs(it.opcode).is_empty())
            {
                listing.items[kept - 1] = Item::Inst(Inst { opcode, operands, ..first });
                continue;
            }
        }
        if !matches!(item, Item::Nothing) {
            listing.items[kept] = item;
            kept += 1;
        }
    }
    listing.items[kept..items.end].fill(Item::Nothing);
    listing.blocks[block].items.len = (kept - items.start) as u32;
    Ok(())
}

/// The destination and the source, if two moves copy the halves of one pair to those of another.
fn pair_copy(target: &Target, listing: &Listing, moves: [Inst; 2]) -> Option<[Reg; 2]> {
    let registers = &target.registers;
    let [first, second] = moves.map(|inst| match *inst.operands.of(&listing.operands) {
        [Operand::Reg(to), Operand::Reg(from)] if target.instructions.is(inst.opcode, InstFlags::MOVE) => {
            Some([to, from])
        }
        _ => None,
    });
    let (first, second) = (first?, second?);
    [[first, second], [second, first]].into_iter().find_map(|[low, high]| {
        let pair = |side: usize| {
            registers
                .wholes(low[side])
                .iter()
                .copied()
                .find(|&pair| registers.halves(pair) == Some([low[side], high[side]]))
        };
        Some([pair(0)?, pair(1)?]).filter(|&[to, from]| to.index() != from.index() && !registers.overlap(to, from))
    })
}
