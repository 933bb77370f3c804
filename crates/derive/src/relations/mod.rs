//! What one instruction is to another. The passes after selection make shorter code with that.

pub mod branches;
pub mod implied_tests;
pub mod memory_forms;

use target::OperandKind;

use crate::model::machine::{InstId, Machine};

/// The operands of an instruction that take one of a few numbers, as a condition does, each with those numbers.
fn conditions(machine: &Machine<'_>, id: InstId) -> Vec<(usize, OperandKind, Vec<i64>)> {
    const MOST: i64 = 32;
    let numbers = |at| {
        let immediate = machine.immediate(id, at).filter(|it| !it.is_pc_relative && it.values.is_empty())?;
        let is_few = !immediate.names.is_empty() || !immediate.range.is_signed && immediate.range.bits <= 4;
        is_few.then(|| (0..MOST).filter(|&number| immediate.fits(number)).collect())
    };
    machine.slots(id).iter().enumerate().filter_map(|(at, slot)| Some((at, slot.kind, numbers(at)?))).collect()
}

/// The instructions of those that `is_wanted` accepts which have an operand of this kind, and where. It is `None` if the
/// semantics of one are not known, since what is said of a kind holds for all.
fn readers(
    machine: &Machine<'_>,
    kind: OperandKind,
    is_wanted: impl Fn(target::Opcode) -> bool,
) -> Option<Vec<(InstId, usize)>> {
    let all = &machine.target.instructions;
    let position = |opcode| all.slots(opcode).iter().position(|slot| slot.kind == kind);
    let known =
        |opcode| machine.instructions.entries().find(|(_, it)| it.opcode == opcode && !it.is_opaque).map(|it| it.0);
    all.list.ids().filter(|&it| is_wanted(it)).filter_map(|it| position(it).map(|at| Some((known(it)?, at)))).collect()
}
