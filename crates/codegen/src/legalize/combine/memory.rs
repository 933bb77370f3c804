//! Combines of memory accesses.

use ops::{Extension, Op, Vt};

use crate::dag::{Emit, Value};
use crate::legalize::Legalizer;

/// A load that some users want extended does that itself, and the others take its low part.
#[inline]
pub fn combine_load(out: &mut Legalizer<'_, '_>, value: Value, address: Value) -> Option<Value> {
    let (usage, vt, wide) = (out.uses(value), out.dag.vt(value), out.dag.pointer);
    if usage.widening == Extension::Any || !out.is_legal(vt) || out.paired != Vt::NONE {
        return None;
    }
    let access = Some(out.dag.access(value)).filter(|it| it.memory == vt && it.is_simple())?.extended(usage.widening);
    let payload = out.dag.add_access(access);
    out.would_cover(Op::Load, wide, &[address], payload).then_some(())?;
    let loaded = out.load(wide, address, access);
    Some(out.op(Op::Truncate, vt, &[loaded]))
}

/// A constant is stored as the integer with its bits, and a store does not care what lies above its width.
pub fn combine_store(out: &mut Legalizer<'_, '_>, value: Value, stored: Value, address: Value) -> Option<Value> {
    let node = out.dag[stored];
    let access = out.dag.access(value);
    let memory = access.memory;
    if node.op == Op::ConstantFp && node.vt.as_int() <= out.word {
        let bits = out.bitcast(stored, node.vt.as_int());
        return Some(out.store(bits, address, ops::Access { memory: memory.as_int(), ..access }));
    }
    if node.op == Op::Undef && access.is_simple() {
        return Some(out.undef(Vt::NONE));
    }
    if memory == node.vt || !memory.is_scalar_int() || !memory.bits().is_multiple_of(8) || !out.is_legal(node.vt) {
        return None;
    }
    let kept = match node.op {
        Op::And => out.dag.unsigned(out.dag.operand(stored, 1))?.trailing_ones(),
        Op::SignExtendInReg => node.width(),
        _ => return None,
    };
    (kept >= memory.bits()).then(|| out.store(out.dag.operand(stored, 0), address, access))
}
