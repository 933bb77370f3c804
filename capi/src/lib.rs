//! The C interface: the `dagsmith` crate behind `include/dagsmith.h`.
//!
//! No panic leaves a function, and a null pointer or a wrong handle is an error. What cannot be checked is left to the
//! caller: that any other pointer is to a live object of its type, to a string that ends in a zero, or to as many items
//! as its count says. That is the one condition of every `unsafe` function here.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod boundary;
mod builder;
mod jit;
mod module;
mod target;
