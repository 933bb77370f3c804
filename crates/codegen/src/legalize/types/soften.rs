//! Floating point that no register holds: the bits are in integers, and the arithmetic is in the runtime.

use ops::{Access, Op};

use crate::dag::{Emit, Value};
use crate::legalize::expand::float::wide_conversion;
use crate::legalize::expand::for_any_type;
use crate::legalize::expand::libcall::by_call;
use crate::legalize::{Legalizer, Values};

/// A node with a floating-point type that no register holds.
pub fn soften(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    match node.op {
        Op::Bitcast
        | Op::Freeze
        | Op::Select
        | Op::Load
        | Op::Store
        | Op::AtomicLoad
        | Op::AtomicStore
        | Op::AtomicSwap => {}
        _ => {
            return by_call(out, value).or_else(|| for_any_type(out, value)).or_else(|| wide_conversion(out, value));
        }
    }
    let mut operands = Values::from_slice(out.dag.operands(value));
    for operand in operands.iter_mut().filter(|operand| out.dag.vt(**operand).is_float()).collect::<Vec<_>>() {
        *operand = out.carrier(*operand);
    }
    let vt = if node.vt.is_float() && !out.is_legal(node.vt) { node.vt.as_int() } else { node.vt };
    let bits = if node.op.accesses_memory() {
        let access = out.dag.access(value);
        out.memory(node.op, vt, &operands, Access { memory: access.memory.as_int(), ..access })
    } else {
        out.remake(value, vt, Some(&operands))
    };
    Some(out.held(node.vt, bits))
}
