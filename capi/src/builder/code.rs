//! Arithmetic, lanes, memory and calls.

use std::ffi::c_char;

use super::{Builder, Function, Type, Value, operations, step};
use crate::boundary::{items, text};

/// The operation is a `DagsmithBinary`.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_binary(builder: Option<&mut Builder>, operation: u32, left: Value, right: Value) -> Value {
    step(builder, |it| Ok(it.b.binary(operations::binary(operation)?, it.values.get(left)?, it.values.get(right)?)))
}

/// The operation is a `DagsmithUnary`.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_unary(builder: Option<&mut Builder>, operation: u32, value: Value) -> Value {
    step(builder, |it| Ok(it.b.unary(operations::unary(operation)?, it.values.get(value)?)))
}

/// The comparison is a `DagsmithCompare`.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_compare(builder: Option<&mut Builder>, comparison: u32, left: Value, right: Value) -> Value {
    step(builder, |it| Ok(it.b.compare(operations::compare(comparison)?, it.values.get(left)?, it.values.get(right)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_select(
    builder: Option<&mut Builder>,
    condition: Value,
    chosen: Value,
    otherwise: Value,
) -> Value {
    step(builder, |it| Ok(it.b.select(it.values.get(condition)?, it.values.get(chosen)?, it.values.get(otherwise)?)))
}

/// A cast, as in C.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_convert(builder: Option<&mut Builder>, value: Value, to: Type, is_signed: bool) -> Value {
    step(builder, |it| Ok(it.b.convert(it.values.get(value)?, it.types.get(to)?, is_signed)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_bitcast(builder: Option<&mut Builder>, value: Value, to: Type) -> Value {
    step(builder, |it| Ok(it.b.bitcast(it.values.get(value)?, it.types.get(to)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_splat(builder: Option<&mut Builder>, scalar: Value, lanes: u32) -> Value {
    step(builder, |it| Ok(it.b.splat(it.values.get(scalar)?, lanes)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_extract(builder: Option<&mut Builder>, vector: Value, lane: Value) -> Value {
    step(builder, |it| Ok(it.b.extract(it.values.get(vector)?, it.values.get(lane)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_insert(builder: Option<&mut Builder>, vector: Value, lane: Value, scalar: Value) -> Value {
    step(builder, |it| Ok(it.b.insert(it.values.get(vector)?, it.values.get(lane)?, it.values.get(scalar)?)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_shuffle(
    builder: Option<&mut Builder>,
    first: Value,
    second: Value,
    lanes: *const u32,
    count: usize,
) -> Value {
    step(builder, |it| Ok(it.b.shuffle(it.values.get(first)?, it.values.get(second)?, unsafe { items(lanes, count) }?)))
}

/// Joins the active lanes by a `DagsmithBinary`.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_reduce(builder: Option<&mut Builder>, operation: u32, vector: Value) -> Value {
    step(builder, |it| Ok(it.b.reduce(operations::binary(operation)?, it.values.get(vector)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_member(builder: Option<&mut Builder>, aggregate: Value, index: u64) -> Value {
    step(builder, |it| Ok(it.b.member(it.values.get(aggregate)?, index)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_with_member(
    builder: Option<&mut Builder>,
    aggregate: Value,
    index: u64,
    member: Value,
) -> Value {
    step(builder, |it| Ok(it.b.with_member(it.values.get(aggregate)?, index, it.values.get(member)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_active_lanes(builder: Option<&mut Builder>, lanes: u32) -> Value {
    step(builder, |it| Ok(it.b.active_lanes(lanes)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_apply_mask(builder: Option<&mut Builder>, value: Value, mask: Value) -> Value {
    step(builder, |it| Ok(it.b.apply_mask(it.values.get(value)?, it.values.get(mask)?)))
}

/// The fill may be 0, for none.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_unmask(builder: Option<&mut Builder>, value: Value, fill: Value) -> Value {
    step(builder, |it| Ok(it.b.unmask(it.values.get(value)?, it.values.optional(fill)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_stack_slot(builder: Option<&mut Builder>, ty: Type) -> Value {
    step(builder, |it| Ok(it.b.stack_slot(it.types.get(ty)?)))
}

/// `&base[index]`. If either is a vector, it gives a vector of addresses.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_element_address(
    builder: Option<&mut Builder>,
    element: Type,
    base: Value,
    index: Value,
) -> Value {
    step(builder, |it| Ok(it.b.element_address(it.types.get(element)?, it.values.get(base)?, it.values.get(index)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_field_address(
    builder: Option<&mut Builder>,
    structure: Type,
    base: Value,
    field: u32,
) -> Value {
    step(builder, |it| Ok(it.b.field_address(it.types.get(structure)?, it.values.get(base)?, field)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_load(builder: Option<&mut Builder>, ty: Type, address: Value) -> Value {
    step(builder, |it| Ok(it.b.load(it.types.get(ty)?, it.values.get(address)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_store(builder: Option<&mut Builder>, value: Value, address: Value) {
    step(builder, |it| Ok(it.b.store(it.values.get(value)?, it.values.get(address)?)));
}

/// The operation is a `DagsmithAtomic`. It gives the old value.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_atomic(
    builder: Option<&mut Builder>,
    operation: u32,
    address: Value,
    value: Value,
) -> Value {
    step(builder, |it| Ok(it.b.atomic(operations::atomic(operation)?, it.values.get(address)?, it.values.get(value)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_compare_exchange(
    builder: Option<&mut Builder>,
    address: Value,
    expected: Value,
    replacement: Value,
) -> Value {
    step(builder, |it| {
        Ok(it.b.compare_exchange(it.values.get(address)?, it.values.get(expected)?, it.values.get(replacement)?))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_call(
    builder: Option<&mut Builder>,
    function: Function,
    arguments: *const Value,
    count: usize,
) -> Value {
    step(builder, |it| Ok(it.b.call(it.functions.get(function)?, &unsafe { it.values.all(arguments, count) }?)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_call_pointer(
    builder: Option<&mut Builder>,
    pointer: Value,
    result: Type,
    arguments: *const Value,
    count: usize,
) -> Value {
    step(builder, |it| {
        Ok(it
            .b
            .call_pointer(it.values.get(pointer)?, it.types.get(result)?, &unsafe { it.values.all(arguments, count) }?))
    })
}

/// Calls one of LLVM's intrinsics by its full name, such as `llvm.sin.v8f32`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_intrinsic(
    builder: Option<&mut Builder>,
    name: *const c_char,
    result: Type,
    arguments: *const Value,
    count: usize,
) -> Value {
    step(builder, |it| {
        Ok(it.b.intrinsic(unsafe { text(name) }?, it.types.get(result)?, &unsafe { it.values.all(arguments, count) }?))
    })
}
