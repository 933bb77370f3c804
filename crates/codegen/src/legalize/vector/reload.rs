//! Reading part of a vector again from the memory that it has just been loaded from.

use ops::{Access, Extension, Op};

use super::regroup::slice;
use crate::dag::{Emit, Value};
use crate::legalize::Legalizer;

/// Memory that still holds the lanes of a vector.
#[derive(Clone, Copy)]
pub struct Source {
    pub address: Value,
    /// Its lanes may be narrower than the vector's, and are then extended as it says.
    pub access: Access,
    /// Only the lanes that are on in this mask are there.
    pub mask: Option<Value>,
}

/// Where an operand of the node that is being visited can be read again. It must be as the builder left it.
pub fn source_of(out: &Legalizer<'_, '_>, vector: Value) -> Option<Source> {
    let (loaded, extension) = match out.dag[vector].op {
        Op::ZeroExtend => (out.dag.operand(vector, 0), Extension::Zero),
        _ => (vector, Extension::Sign),
    };
    let (address, mask) = match (out.dag[loaded].op, out.dag.operands(loaded)) {
        (Op::Load, &[address]) => (address, None),
        (Op::MaskedLoad, &[address, mask, _]) => (address, Some(mask)),
        _ => return None,
    };
    let access = out.dag.access(loaded);
    let is_unchanged = out.is_in_same_epoch(loaded) && access.is_simple();
    let is_addressable = access.memory.bits() >= 8 && access.memory.bits().is_power_of_two();
    (is_unchanged && is_addressable && out.allows_unaligned()).then(|| Source {
        address,
        access: access.extended(extension),
        mask,
    })
}

/// Some lanes of an operand of the node that is being visited, which must store nothing.
pub fn reread(out: &mut Legalizer<'_, '_>, vector: Value, first: u32, count: u32) -> Value {
    let vt = out.dag.vt(vector);
    match source_of(out, vector) {
        Some(Source { address, access, mask: None }) if access.memory == vt && count < vt.lanes() => {
            let part = vt.with_lanes(count);
            let offset = first * vt.element().bytes();
            let address = out.offset(address, offset.into());
            out.load(part, address, access.piece(part, offset.into()).extended(Extension::Any))
        }
        _ => slice(out, vector, first, count),
    }
}
