//! Turning a conditional branch into its opposite.

use target::{InstFlags, Opcode, Target};

use super::{Inst, Item, Listing, Operand};
use crate::function::Block;

impl Listing {
    /// Whether the item at `index` follows an instruction that may skip it.
    #[inline]
    pub fn may_be_skipped(&self, target: &Target, index: usize) -> bool {
        let is_skip =
            |before: &Item| before.inst().is_some_and(|it| target.instructions.is(it.opcode, InstFlags::SKIP));
        self.items[index].inst().is_some_and(|inst| inst.is_glued) && is_skip(&self.items[index - 1])
    }

    /// The index of the item that decides the branch at the end of `block`: that branch, or the skip before it.
    fn decider(&self, target: &Target, block: Block) -> usize {
        let last = self.blocks[block].items.range().end - 1;
        last - usize::from(self.may_be_skipped(target, last))
    }

    /// The opposite instruction, and the condition operand that changes if there is one.
    pub fn opposite(&self, target: &Target, inst: Inst) -> Option<(Opcode, Option<(usize, i64)>)> {
        target.frame.opposite_branch(inst.opcode).map(|opcode| (opcode, None)).or_else(|| {
            target.instructions.slots(inst.opcode).iter().zip(inst.operands.range()).find_map(|(slot, index)| {
                let Operand::Imm(condition) = self.operands[index] else { return None };
                Some((inst.opcode, Some((index, target.frame.opposite_condition(slot.kind, condition)?))))
            })
        })
    }

    /// `block` must end in a branch.
    pub fn can_invert(&self, target: &Target, block: Block) -> bool {
        self.items[self.decider(target, block)].inst().is_some_and(|inst| self.opposite(target, inst).is_some())
    }

    /// Makes the branch that ends `block` be taken where it was not, if it can. Its target stays as it is.
    pub fn invert(&mut self, target: &Target, block: Block) -> bool {
        let index = self.decider(target, block);
        let Some(inst) = self.items[index].inst() else { return false };
        let Some((opcode, condition)) = self.opposite(target, inst) else { return false };
        self.items[index] = Item::Inst(Inst { opcode, ..inst });
        condition.into_iter().for_each(|(index, value)| self.operands[index] = Operand::Imm(value));
        true
    }
}
