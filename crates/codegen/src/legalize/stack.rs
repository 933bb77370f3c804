//! Stack objects for values that must pass through memory.

use ops::{Access, Vt};

use super::Legalizer;
use crate::dag::{Emit, Value};

/// More would make a frame realign itself for a mere temporary.
const MOST_ALIGNMENT: u32 = 16;

/// The address of a new stack object for a value of this type.
pub fn stack_slot(out: &mut Legalizer<'_, '_>, vt: Vt) -> Value {
    let object = out.dag.info.local_object(vt.bytes().next_power_of_two().into(), slot_access(out, vt).align());
    out.dag.frame_address(object)
}

/// The access of a whole value in its `stack_slot`.
pub fn slot_access(out: &Legalizer<'_, '_>, vt: Vt) -> Access {
    let most = if out.word.bits() < 64 {
        out.alu.bytes().max(vt.element().bytes().min(8) * u32::from(out.is_legal(vt)))
    } else {
        MOST_ALIGNMENT
    };
    Access::new(vt, vt.bytes().next_power_of_two().min(most).into())
}

/// Stores the value in a new stack object, and returns its address.
pub fn spill(out: &mut Legalizer<'_, '_>, value: Value) -> Value {
    let vt = out.dag.vt(value);
    let slot = stack_slot(out, vt);
    out.store(value, slot, slot_access(out, vt));
    slot
}
