//! Instructions within patterns that make a constant, and that a loop needs only once.
//!
//! Such an instruction is `isHoisted`. No node stands for its value, so it is known by its opcode and its immediates.

use smallvec::SmallVec;
use target::InstFlags;

use super::Selector;
use crate::function::Block;
use crate::mir::{Inst, InstKind, Operand, VReg};

/// An instruction that waits for the selection of the block before its loop.
pub struct Guest {
    home: Block,
    immediates: SmallVec<[i64; 2]>,
    vreg: VReg,
    inst: Inst,
}

impl Selector<'_, '_> {
    /// Takes them out of the group, if its block is in a loop.
    pub(super) fn hoist_instructions(&mut self) {
        let (home, instructions) = (self.scratch.homes.of(self.block), &self.rules.target.instructions);
        if home == self.block {
            return;
        }
        // The last instruction gives the node's own value.
        for position in (0..self.scratch.group.len() - 1).rev() {
            let inst = self.scratch.group[position];
            if inst.kind == InstKind::Target
                && instructions.is(inst.opcode, InstFlags::HOISTED)
                && self.send(inst, home)
            {
                self.scratch.group.remove(position);
            }
        }
    }

    fn send(&mut self, inst: Inst, home: Block) -> bool {
        let [Operand::Virtual(output), inputs @ ..] = inst.operands.of(&self.out.operands) else { return false };
        let number = |input: &Operand| if let &Operand::Imm(number) = input { Some(number) } else { None };
        let (vreg, Some(immediates)) = (output.vreg, inputs.iter().map(number).collect()) else { return false };
        let guest = Guest { home, immediates, vreg, inst: Inst { is_constant: true, ..inst } };
        let is_same = |known: &&Guest| {
            (known.home, known.inst.opcode, &known.immediates) == (home, inst.opcode, &guest.immediates)
        };
        match self.scratch.guests.iter().find(is_same) {
            Some(known) => self.identify(vreg, known.vreg),
            None => self.scratch.guests.push(guest),
        }
        true
    }

    /// Emits those that the loops after this block have sent.
    pub(super) fn receive_instructions(&mut self) {
        let block = self.block;
        self.out.insts.extend(self.scratch.guests.extract_if(.., |guest| guest.home == block).map(|guest| guest.inst));
    }
}
