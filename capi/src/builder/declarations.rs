//! Types, constants, globals and functions.

use std::ffi::c_char;

use engine::builder as rust;

use super::{Builder, Function, Type, Value, step};
use crate::boundary::{items, text};

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_type_void(builder: Option<&mut Builder>) -> Type {
    step(builder, |_| Ok(rust::Type::VOID))
}

/// An integer of 1 bit is a truth value.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_type_int(builder: Option<&mut Builder>, bits: u32) -> Type {
    step(builder, |_| Ok(rust::Type::int(bits)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_type_float(builder: Option<&mut Builder>) -> Type {
    step(builder, |_| Ok(rust::Type::F32))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_type_double(builder: Option<&mut Builder>) -> Type {
    step(builder, |_| Ok(rust::Type::F64))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_type_pointer(builder: Option<&mut Builder>) -> Type {
    step(builder, |_| Ok(rust::Type::PTR))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_type_vector(builder: Option<&mut Builder>, element: Type, lanes: u32) -> Type {
    step(builder, |it| Ok(it.types.get(element)?.vector(lanes)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_type_array(builder: Option<&mut Builder>, element: Type, len: u64) -> Type {
    step(builder, |it| Ok(it.b.array(it.types.get(element)?, len)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_type_structure(
    builder: Option<&mut Builder>,
    fields: *const Type,
    count: usize,
) -> Type {
    step(builder, |it| Ok(it.b.structure(&unsafe { it.types.all(fields, count) }?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_type_of(builder: Option<&mut Builder>, value: Value) -> Type {
    step(builder, |it| Ok(it.values.get(value)?.ty()))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_size_of(builder: Option<&Builder>, ty: Type) -> u64 {
    crate::boundary::attempt(|| crate::boundary::given(builder).and_then(|it| Ok(it.b.size_of(it.types.get(ty)?))))
        .unwrap_or(0)
}

/// A vector has the number in every lane.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_int(builder: Option<&mut Builder>, ty: Type, value: i64) -> Value {
    step(builder, |it| Ok(it.b.int(it.types.get(ty)?, value)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_float(builder: Option<&mut Builder>, ty: Type, value: f64) -> Value {
    step(builder, |it| Ok(it.b.float(it.types.get(ty)?, value)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_zero(builder: Option<&mut Builder>, ty: Type) -> Value {
    step(builder, |it| Ok(it.b.zero(it.types.get(ty)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_undefined(builder: Option<&mut Builder>, ty: Type) -> Value {
    step(builder, |it| Ok(it.b.undefined(it.types.get(ty)?)))
}

/// A vector, an array or a structure of constants.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_aggregate(
    builder: Option<&mut Builder>,
    ty: Type,
    elements: *const Value,
    count: usize,
) -> Value {
    step(builder, |it| Ok(it.b.aggregate(it.types.get(ty)?, &unsafe { it.values.all(elements, count) }?)))
}

/// A vector of integers that count from 0.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_lane_numbers(builder: Option<&mut Builder>, ty: Type) -> Value {
    step(builder, |it| Ok(it.b.lane_numbers(it.types.get(ty)?)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_byte_array(builder: Option<&mut Builder>, bytes: *const u8, count: usize) -> Value {
    step(builder, |it| Ok(it.b.bytes(unsafe { items(bytes, count) }?)))
}

/// The address of a new variable. If the name is empty, it is the module's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_global(
    builder: Option<&mut Builder>,
    name: *const c_char,
    initial: Value,
    is_constant: bool,
) -> Value {
    step(builder, |it| Ok(it.b.global(unsafe { text(name) }?, it.values.get(initial)?, is_constant)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_external_global(
    builder: Option<&mut Builder>,
    name: *const c_char,
    ty: Type,
) -> Value {
    step(builder, |it| Ok(it.b.external_global(unsafe { text(name) }?, it.types.get(ty)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_address_of(builder: Option<&mut Builder>, function: Function) -> Value {
    step(builder, |it| Ok(it.b.address_of(it.functions.get(function)?)))
}

/// Unless it gets a body by `dagsmith_begin`, it is defined elsewhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_declare(
    builder: Option<&mut Builder>,
    name: *const c_char,
    result: Type,
    parameters: *const Type,
    count: usize,
) -> Function {
    step(builder, |it| {
        Ok(it.b.declare(unsafe { text(name) }?, it.types.get(result)?, &unsafe { it.types.all(parameters, count) }?))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_declare_variadic(
    builder: Option<&mut Builder>,
    name: *const c_char,
    result: Type,
    parameters: *const Type,
    count: usize,
) -> Function {
    step(builder, |it| {
        Ok(it.b.declare_variadic(unsafe { text(name) }?, it.types.get(result)?, &unsafe {
            it.types.all(parameters, count)
        }?))
    })
}

/// A function that runs for its caller's active lanes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_declare_divergent(
    builder: Option<&mut Builder>,
    name: *const c_char,
    result: Type,
    parameters: *const Type,
    count: usize,
    lanes: u32,
) -> Function {
    step(builder, |it| {
        Ok(it.b.declare_divergent(
            unsafe { text(name) }?,
            it.types.get(result)?,
            &unsafe { it.types.all(parameters, count) }?,
            lanes,
        ))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_make_internal(builder: Option<&mut Builder>, function: Function) {
    step(builder, |it| Ok(it.b.make_internal(it.functions.get(function)?)));
}

/// Starts the body of a function.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_begin(builder: Option<&mut Builder>, function: Function) {
    step(builder, |it| Ok(it.b.begin(it.functions.get(function)?)));
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_parameter(builder: Option<&mut Builder>, index: usize) -> Value {
    step(builder, |it| Ok(it.b.parameter(index)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_end(builder: Option<&mut Builder>) {
    step(builder, |it| Ok(it.b.end()));
}
