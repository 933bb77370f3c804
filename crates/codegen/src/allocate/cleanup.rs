//! Finds the calls and exits before which the description wants some registers cleaned.

use base::{BitSet, Idx};
use target::frame::Purpose;

use super::places::Places;
use crate::function::Block;
use crate::function::frame::Preserves;
use crate::mir::Input;
use crate::mir::{Inst, Operand, Role};

/// Fills `points` with the indices of the instructions that may be reached with those registers in use.
pub fn find(input: Input, places: &mut Places, points: &mut BitSet) {
    let Input { target, function, flow, .. } = input;
    points.clear();
    if function.info.frame.preserves == Preserves::All {
        // It restores the registers that it uses, and must not clean the others.
        return;
    }
    let cleaned = || target.frame.sequences(Purpose::Cleanup).iter().map(|sequence| sequence.classes[0]);
    let Some(class) = cleaned().find(|class| function.classes.contains(class)) else { return };
    if function.info.preserved.iter().any(|&reg| cleaned().any(|class| target.registers[class].contains(reg))) {
        return;
    }
    let members = places.machine.class(regalloc::Class(class.0)).members;
    let mentions = |inst: &Inst, is_wanted: fn(Role) -> bool| {
        function.operands_of(inst).iter().any(|operand| {
            matches!(operand, Operand::Virtual(mention) if is_wanted(mention.role) && cleaned().any(|class| class == function.classes[mention.vreg]))
        })
    };
    let mut entered_dirty = BitSet::default();
    let mut pending: Vec<u32> = flow.loops.order().iter().rev().copied().collect();
    while let Some(block) = pending.pop().map(Block) {
        let mut is_dirty = entered_dirty.contains(block.index());
        for (index, inst) in function.blocks[block].insts.range().zip(function.insts_of(block)) {
            let destroys_all = |operand: &Operand| match *operand {
                Operand::Clobbers(boundary) => {
                    let preserved = function.info.boundaries[boundary].preserved.of(&function.info.registers);
                    (members - places.destroyed_by_call(target, preserved)).is_empty()
                }
                _ => false,
            };
            let leaves = inst.is_exit || function.operands_of(inst).iter().any(destroys_all);
            if leaves && is_dirty && !mentions(inst, |role| role == Role::Use) {
                points.insert(index);
            }
            is_dirty = is_dirty && !leaves || mentions(inst, |_| true);
        }
        let successors = function.edges_of(block).iter().map(|edge| edge.to.0);
        pending.extend(successors.filter(|&to| is_dirty && entered_dirty.insert(to as usize)));
    }
}
