//! Drops the instructions that set a mode of the CPU which is already in force.
//!
//! Every instruction that depends on the mode comes with a setter of its own, spills and copies included, so the code
//! is right before this pass and the pass only has to be sure of what it drops.

use base::{IdxVec, Slice};
use target::frame::Mode;
use target::hooks::NoNodes;
use target::{FeatureSet, InstFlags, Target};

use crate::function::Outcome;
use crate::function::{Block, Failure, Origin};
use crate::lir::{Item, Listing, Operand};

/// The operands of the setter that is in force, if that is known.
type State = Option<Slice>;

struct Pass<'a> {
    target: &'a Target,
    features: FeatureSet,
    mode: Mode,
    listing: &'a mut Listing,
}

pub fn run(target: &Target, features: FeatureSet, listing: &mut Listing) -> Outcome {
    let Some(mode) = target.frame.mode else { return Ok(()) };
    if !listing.items.iter().any(|item| matches!(item, Item::Inst(inst) if inst.opcode == mode.setter)) {
        return Ok(());
    }
    let order = listing.order.clone();
    let mut pass = Pass { target, features, mode, listing };
    order.iter().try_for_each(|&block| pass.anticipate(block))?;
    let entries = pass.find_entries(order[0])?;
    order.iter().try_for_each(|&block| pass.walk(block, entries[block].flatten(), true).map(drop))
}

impl Pass<'_> {
    /// The operands of the item if it is a setter; `None` if it leaves the mode unknown; else nothing.
    fn effect(&self, index: usize) -> Option<State> {
        let instructions = &self.target.instructions;
        match self.listing.items[index] {
            Item::Inst(inst) if inst.opcode == self.mode.setter => Some(Some(inst.operands)),
            Item::Inst(inst) => {
                let holders = instructions.implicit_defs(self.mode.setter);
                let overwrites = instructions.implicit_defs(inst.opcode).iter().any(|reg| holders.contains(reg));
                (overwrites || instructions.is(inst.opcode, InstFlags::CALL)).then_some(None)
            }
            Item::Asm(_) | Item::Label(_) => Some(None),
            _ => None,
        }
    }

    fn suffices(&self, given: Slice, wanted: Slice) -> Outcome<bool> {
        let number = |operand: &Operand| if let Operand::Imm(value) = operand { Some(*value) } else { None };
        let operands = [wanted, given].into_iter().flat_map(|operands| operands.of(&self.listing.operands));
        let Some(arguments) = operands.map(number).collect::<Option<smallvec::SmallVec<[i64; 8]>>>() else {
            return Ok(false);
        };
        let answer = self.target.hooks.holds(self.mode.suffices, &arguments, &NoNodes(self.features));
        answer.map_err(|diagnostic| Failure { origin: Origin::NONE, diagnostic })
    }

    /// Lets a setter that is easy to satisfy ask for what the next one needs, so that one of the two can go.
    fn anticipate(&mut self, block: Block) -> Outcome {
        let mut next = None;
        for index in self.listing.blocks[block].items.range().rev() {
            match (self.effect(index), next) {
                (Some(Some(own)), Some(later)) if self.suffices(later, own)? && !self.suffices(own, later)? => {
                    if let Item::Inst(inst) = &mut self.listing.items[index] {
                        inst.operands = later;
                    }
                }
                (Some(state), _) => next = state,
                (None, _) => {}
            }
        }
        Ok(())
    }

    /// The state on entry to each block that is reached.
    fn find_entries(&mut self, entry: Block) -> Outcome<IdxVec<Block, Option<State>>> {
        let mut entries: IdxVec<Block, Option<State>> = vec![None; self.listing.blocks.len()].into();
        entries[entry] = Some(None);
        let mut pending = vec![entry];
        while let Some(block) = pending.pop() {
            let state = self.walk(block, entries[block].flatten(), false)?;
            let operands = |state: State| state.map(|operands| operands.of(&self.listing.operands));
            for edge in self.listing.edges_of(block) {
                match entries[edge.to] {
                    None => entries[edge.to] = Some(state),
                    Some(known @ Some(_)) if operands(known) != operands(state) => entries[edge.to] = Some(None),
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
            match (self.effect(index), state) {
                (Some(Some(wanted)), Some(given)) if self.suffices(given, wanted)? => {
                    if drops {
                        self.listing.items[index] = Item::Nothing;
                    }
                }
                (Some(new), _) => state = new,
                (None, _) => {}
            }
        }
        Ok(state)
    }
}
