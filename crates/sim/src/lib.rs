//! Runs a described CPU, from the bits of its instructions.
//!
//! Instructions are decoded once, a run of them at a time, into a [`block::Block`]: straight-line steps over an array of
//! slots, with the operands filled in, constants folded, and results that nothing reads (mostly flags) left out.
//!
//! Internal to dagsmith: nothing here is stable.

mod block;
mod machine;
mod memory;
mod registers;
mod translate;
mod values;

pub use machine::{Machine, Options, Stop};
