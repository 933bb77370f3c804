//! Lets an instruction that is needed do its work more cheaply, with what is known of the registers.

use base::Slice;
use smallvec::SmallVec;
use target::{InstFlags, Opcode, Reg, Target};

use super::machine::Knowledge;
use super::terms::Term;
use super::{Pass, Writes};
use crate::late::liveness::Units;
use crate::lir::{Inst, Item, Operand};

/// The instructions without operands that only compute, each with the registers that it writes.
pub(super) fn bare_instructions(target: &Target, features: target::FeatureSet) -> Vec<(Opcode, Units)> {
    let instructions = &target.instructions;
    let is_plain = |&opcode: &Opcode| {
        let flags = instructions[opcode].flags;
        instructions.slots(opcode).is_empty()
            && InstFlags::FIELDS.iter().all(|&(_, flag)| !flags.has(flag) || flag == InstFlags::CODEGEN_ONLY)
            && target.features.meets(features, instructions[opcode].requires)
            && target.semantics.of(opcode).is_some_and(|behaviour| behaviour.is_stated())
    };
    let writes = |opcode| (opcode, Units::of_all(target, instructions.implicit_defs(opcode).iter().copied()));
    instructions.list.ids().filter(is_plain).map(writes).collect()
}

impl Pass<'_> {
    /// Reads each value in the register that has had it first, so that a copy of it may become dead.
    pub(super) fn read_originals(&mut self, index: usize, inst: Inst, known: &Knowledge) -> Inst {
        let slots = self.input.target.instructions.slots(inst.opcode);
        let old = inst.operands.of(&self.listing.operands);
        if slots.iter().any(|slot| slot.is_early_clobber || slot.follows.is_some()) {
            return inst;
        }
        let registers = &self.input.target.registers;
        let is_result = |reg: Reg| {
            let mut results = slots.iter().zip(old).filter(|(slot, _)| slot.is_def);
            let mut implicit = self.input.target.instructions.implicit_defs(inst.opcode).iter();
            results.any(|(_, result)| matches!(*result, Operand::Reg(result) if registers.overlap(reg, result)))
                || implicit.any(|&result| registers.overlap(reg, result))
        };
        let better = |(slot, &operand): (&target::Slot, &Operand)| match operand {
            Operand::Reg(reg) if reg != Reg::NONE && !slot.is_def && slot.tied_to.is_none() => {
                let original = self.original(reg, &registers[slot.class].order, known);
                original.filter(|&other| !is_result(other)).map_or(operand, Operand::Reg)
            }
            _ => operand,
        };
        let new: SmallVec<[Operand; 4]> = slots.iter().zip(old).map(better).collect();
        if new[..] == *old {
            return inst;
        }
        let changed = Inst { operands: Slice::append(&mut self.listing.operands, new), ..inst };
        self.listing.items[index] = Item::Inst(changed);
        changed
    }

    fn original(&self, reg: Reg, candidates: &[Reg], known: &Knowledge) -> Option<Reg> {
        let pieces = &self.input.target.layout().pieces;
        let held = |cell: usize| known.cells.get(cell).copied().and_then(Term::some);
        let &home = self.homes.get(&held(pieces[reg].first()?.cell)?)?;
        let is_alike = |&other: &Reg| {
            let mut both = pieces[reg].iter().zip(&pieces[other]);
            pieces[other].first().is_some_and(|first| first.cell == home)
                && pieces[other].len() == pieces[reg].len()
                && both.all(|(own, other)| {
                    (own.cell_offset, own.offset, own.bits) == (other.cell_offset, other.offset, other.bits)
                        && held(own.cell).is_some_and(|value| held(other.cell) == Some(value))
                })
        };
        candidates.iter().copied().find(is_alike)
    }

    /// Notes where values are, unless the register that had them first still does.
    pub(super) fn note_homes(&mut self, cells: impl Iterator<Item = usize>, known: &Knowledge) {
        for cell in cells {
            if let Some(value) = known.cells[cell].some().filter(|_| self.is_allocatable(cell)) {
                let home = self.homes.entry(value).or_insert(cell);
                *home = if known.cells[*home] == value { *home } else { cell };
            }
        }
    }

    /// An instruction without operands that is no slower, and that leaves the same in all that is `live`.
    pub(super) fn shorter(
        &mut self,
        inst: Inst,
        wanted: &Writes,
        known: &mut Knowledge,
        live: Units,
    ) -> Option<(Inst, Writes)> {
        let instructions = &self.input.target.instructions;
        let needed = wanted.iter().filter_map(|write| self.owners[write.0]).filter(|units| units.meets(live));
        let needed = needed.fold(Units::default(), |all, units| all | units);
        for position in 0..self.bare.len() {
            let (opcode, writes) = self.bare[position];
            if inst.operands.len == 0
                || instructions[opcode].cost > instructions[inst.opcode].cost
                || needed - writes != Units::default()
            {
                continue;
            }
            let other = Inst { opcode, operands: Slice::default(), ..inst };
            let Some((found, false)) = self.execute(other, known) else { continue };
            let matters = |write: &&(usize, Term)| !self.is_dead(write.0, live);
            let is_within = |some: &Writes, all: &Writes| {
                some.iter().filter(matters).all(|it| it.1 != Term::NONE && all.contains(it))
            };
            if is_within(wanted, &found) && is_within(&found, wanted) {
                return Some((other, found));
            }
        }
        None
    }
}
