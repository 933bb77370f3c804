//! Drops the instructions that set a mode of the CPU which is already in force.
//!
//! Every instruction that depends on the mode comes with a setter of its own, spills and copies included, so the code
//! is right before this pass and the pass only has to be sure of what it drops. A setter may take a part of the mode
//! from a register, or leave it in one. That register stands for it only until it is written again.

use std::ops::Range;

use base::{IdxVec, Slice};
use smallvec::SmallVec;
use target::frame::{Mode, Setter};
use target::hooks::NoNodes;
use target::{FeatureSet, InstFlags, Opcode, Reg, Target};

use crate::function::Outcome;
use crate::function::{Block, Failure, Origin};
use crate::lir::{Inst, Item, Listing, Operand};

/// What the hook sees for a register that no longer holds what it did.
const LOST: i64 = -1;

/// What a setter asks for, as the hook sees it: a number for each of the mode's fields.
type Setting = SmallVec<[i64; 8]>;

/// The setting that is in force, if that is known, and the setter that made it.
type State = Option<(Opcode, Setting)>;

struct Pass<'a> {
    target: &'a Target,
    features: FeatureSet,
    mode: &'a Mode,
    listing: &'a mut Listing,
}

pub fn run(target: &Target, features: FeatureSet, listing: &mut Listing) -> Outcome {
    let Some(mode) = &target.frame.mode else { return Ok(()) };
    if !listing.items.iter().filter_map(Item::inst).any(|inst| mode.setter(inst.opcode).is_some()) {
        return Ok(());
    }
    let order = listing.order.clone();
    let mut pass = Pass { target, features, mode, listing };
    order.iter().try_for_each(|&block| pass.anticipate(block))?;
    let entries = pass.find_entries(order[0])?;
    order.iter().try_for_each(|&block| pass.walk(block, entries[block].clone().flatten(), true).map(drop))
}

impl<'a> Pass<'a> {
    fn setter_at(&self, index: usize) -> Option<(Inst, &'a Setter)> {
        let inst = self.listing.items[index].inst()?;
        Some((inst, self.mode.setter(inst.opcode)?))
    }

    fn number(&self, operand: Operand) -> i64 {
        match operand {
            Operand::Imm(value) => value,
            Operand::Reg(reg) if reg == Reg::NONE || self.target.registers[reg].is_constant => 0,
            Operand::Reg(reg) => i64::from(reg.0) + 1,
            _ => unreachable!("a setter takes numbers and registers"),
        }
    }

    fn wanted(&self, inst: Inst, setter: &Setter) -> Setting {
        let mut setting = Setting::from_elem(0, self.mode.field_count.into());
        for (&field, &operand) in setter.fields.iter().zip(inst.operands.of(&self.listing.operands)) {
            setting[usize::from(field)] = self.number(operand);
        }
        setting
    }

    /// What is in force once the setter has run. Only a setter that is never dropped has results to rely on.
    fn given(&self, inst: Inst, setter: &Setter) -> State {
        let mut state = Some((inst.opcode, self.wanted(inst, setter)));
        self.forget_written(inst, &mut state);
        let results = usize::from(self.target.instructions[inst.opcode].def_count);
        let operands = setter.fields.iter().zip(inst.operands.of(&self.listing.operands)).take(results);
        for (&field, &result) in operands.filter(|_| setter.is_kept) {
            state.as_mut()?.1[usize::from(field)] = self.number(result);
        }
        state
    }

    /// Takes note of the registers that an instruction writes.
    fn forget_written(&self, inst: Inst, state: &mut State) {
        let Some((opcode, setting)) = state else { return };
        let instructions = &self.target.instructions;
        let results = &inst.operands.of(&self.listing.operands)[..instructions[inst.opcode].def_count.into()];
        let results =
            results.iter().filter_map(|result| if let Operand::Reg(reg) = result { reg.some() } else { None });
        let fields = self.mode.setter(*opcode).map_or(&[][..], |setter| &setter.fields);
        for (slot, &field) in instructions.slots(*opcode).iter().zip(fields) {
            let number = &mut setting[usize::from(field)];
            let mut written = results.clone().chain(instructions.implicit_defs(inst.opcode).iter().copied());
            if slot.class.some().is_some()
                && *number > 0
                && written.any(|reg| self.target.registers.overlap(reg, Reg(*number as u16 - 1)))
            {
                *number = LOST;
            }
        }
    }

    /// Takes the state past an item that is no setter.
    fn pass(&self, index: usize, state: &mut State) {
        let instructions = &self.target.instructions;
        match self.listing.items[index] {
            Item::Inst(inst) if state.is_some() => {
                let holders = instructions.implicit_defs(self.mode.setters[0].opcode);
                let overwrites = instructions.implicit_defs(inst.opcode).iter().any(|reg| holders.contains(reg));
                if overwrites || instructions.is(inst.opcode, InstFlags::CALL) {
                    *state = None;
                }
                self.forget_written(inst, state);
            }
            Item::Asm(_) | Item::Label(_) => *state = None,
            _ => {}
        }
    }

    fn suffices(&self, given: &State, wanted: &Setting) -> Outcome<bool> {
        let Some((_, given)) = given else { return Ok(false) };
        let arguments: SmallVec<[i64; 16]> = wanted.iter().chain(given).copied().collect();
        let answer = self.target.hooks.holds(self.mode.suffices, &arguments, &NoNodes(self.features));
        answer.map_err(|diagnostic| Failure { origin: Origin::NONE, diagnostic })
    }

    /// Lets a setter that is easy to satisfy ask for what later ones need, so that those can go.
    fn anticipate(&mut self, block: Block) -> Outcome {
        let items = self.listing.blocks[block].items.range();
        let mut index = items.start;
        while index < items.end {
            let Some((own, setter)) = self.setter_at(index) else {
                index += 1;
                continue;
            };
            let Some((later, wanted)) = self.first_unserved(own, setter, index..items.end)? else { break };
            let stricter = self.with_immediates(own, setter, &wanted);
            let serves_own =
                self.suffices(&Some((own.opcode, self.wanted(stricter, setter))), &self.wanted(own, setter))?;
            if serves_own && self.first_unserved(stricter, setter, index..later + 1)?.is_none() {
                self.listing.items[index] = Item::Inst(stricter);
            } else {
                index = later;
            }
        }
        Ok(())
    }

    /// The first other setter among `items` that would have to stay if this one were at their start, and its setting.
    fn first_unserved(&self, inst: Inst, setter: &Setter, items: Range<usize>) -> Outcome<Option<(usize, Setting)>> {
        let mut state = self.given(inst, setter);
        for index in items.skip(1) {
            let Some((inst, setter)) = self.setter_at(index) else {
                self.pass(index, &mut state);
                continue;
            };
            let wanted = self.wanted(inst, setter);
            if setter.is_kept || !self.suffices(&state, &wanted)? {
                return Ok(Some((index, wanted)));
            }
        }
        Ok(None)
    }

    /// The instruction with its own registers, and the other fields of `setting` that it can hold.
    fn with_immediates(&mut self, inst: Inst, setter: &Setter, setting: &Setting) -> Inst {
        let start = self.listing.operands.len();
        for ((position, index), &field) in inst.operands.range().enumerate().zip(&setter.fields) {
            let (own, other) = (self.listing.operands[index], setting[usize::from(field)]);
            let is_replaced = matches!(own, Operand::Imm(_)) && self.target.operand(inst.opcode, position).fits(other);
            self.listing.operands.push(if is_replaced { Operand::Imm(other) } else { own });
        }
        Inst { operands: Slice::since(start, &self.listing.operands), ..inst }
    }

    /// The state on entry to each block that is reached.
    fn find_entries(&mut self, entry: Block) -> Outcome<IdxVec<Block, Option<State>>> {
        let mut entries: IdxVec<Block, Option<State>> = vec![None; self.listing.blocks.len()].into();
        entries[entry] = Some(None);
        let mut pending = vec![entry];
        while let Some(block) = pending.pop() {
            let state = self.walk(block, entries[block].clone().flatten(), false)?;
            for edge in self.listing.edges_of(block) {
                match &entries[edge.to] {
                    None => entries[edge.to] = Some(state.clone()),
                    Some(known @ Some(_)) if *known != state => entries[edge.to] = Some(None),
                    Some(_) => continue,
                }
                pending.push(edge.to);
            }
        }
        Ok(entries)
    }

    /// Returns the state at the end of `block`.
    fn walk(&mut self, block: Block, mut state: State, drops: bool) -> Outcome<State> {
        for index in self.listing.blocks[block].items.range() {
            match self.setter_at(index) {
                Some((inst, setter)) if setter.is_kept || !self.suffices(&state, &self.wanted(inst, setter))? => {
                    state = self.given(inst, setter);
                }
                Some(_) if drops => self.listing.items[index] = Item::Nothing,
                Some(_) => {}
                None => self.pass(index, &mut state),
            }
        }
        Ok(state)
    }
}
