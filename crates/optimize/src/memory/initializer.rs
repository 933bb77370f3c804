//! Loads from memory that never changes.

use base::Wide;
use ir::{Operand, Scope, Type};

use crate::graph::{Function, Value};

/// What a load of a scalar or a vector gives, at an offset in a constant of the module.
pub fn read_initializer(function: &mut Function<'_>, initializer: Operand, offset: i64, ty: Type) -> Option<Value> {
    let scope = function.module.scope();
    let size = ty.is_primitive().then(|| scope.layout.store_size(ty))?;
    let offset = u64::try_from(offset).ok().filter(|offset| offset + size <= scope.size(initializer.ty))?;
    if let Some((leaf, 0)) = leaf_at(scope, initializer, offset).filter(|(leaf, _)| leaf.ty == ty) {
        return Some(function.own_constant(leaf));
    }
    if ty.is_vector() || size > 8 || u64::from(function.bits(ty)) != 8 * size {
        return None;
    }
    let mut bits = 0;
    for position in 0..size {
        let significance = if scope.layout.big_endian { size - 1 - position } else { position };
        bits |= u128::from(byte_at(scope, initializer, offset + position)?) << (8 * significance);
    }
    Some(function.with_bits(ty, &Wide::from_u128(function.bits(ty), bits)))
}

/// The primitive member that starts last before an offset, and the offset within it.
fn leaf_at(scope: Scope<'_>, mut constant: Operand, mut offset: u64) -> Option<(Operand, u64)> {
    while !constant.ty.is_primitive() {
        let index = match scope.compound(constant.ty)? {
            &ir::Compound::Array { element, .. } => offset.checked_div(scope.size(element))?,
            _ => scope.shape(constant.ty)?.offsets.partition_point(|&start| start <= offset).checked_sub(1)? as u64,
        };
        offset -= scope.member(constant.ty, index)?.1;
        constant = scope.element(constant, index)?;
    }
    Some((constant, offset))
}

/// Padding, and what is undefined, is written as zeros.
fn byte_at(scope: Scope<'_>, constant: Operand, offset: u64) -> Option<u8> {
    let (leaf, offset) = leaf_at(scope, constant, offset)?;
    let size = scope.layout.store_size(leaf.ty);
    if offset >= size || leaf.value == ir::Value::Undef {
        return Some(0);
    }
    scope.bits(leaf)?.bytes().nth(if scope.layout.big_endian { size - 1 - offset } else { offset } as usize)
}
