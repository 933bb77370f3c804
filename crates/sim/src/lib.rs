//! Runs a described CPU, from the bits of its instructions.
//!
//! There are two ways to execute, and both read the behaviours through `target::semantics`.
//!
//! - The quick way decodes a run of instructions once, into a [`block::Block`]: straight-line steps over an array of
//!   slots, with the operands filled in, constants folded, and results that nothing reads (mostly flags) left out. A
//!   block does only what is ordinary. It writes no register before its last access, so it can give up at any of them.
//! - The careful way [interprets](interpret) one instruction on numbers. It does all the rest: faults, devices,
//!   watchpoints, traces, wide values, and the last few instructions before an interrupt or a limit.
//!
//! Internal to dagsmith: nothing here is stable.

mod block;
mod bus;
mod calls;
mod console;
mod decode;
mod devices;
mod failure;
mod follow;
mod graph;
mod inspect;
mod interpret;
mod interrupts;
mod machine;
mod memory;
mod report;
mod schedule;
mod stack;
mod state;
mod translate;

pub use bus::Journal;
pub use calls::Call;
pub use console::{Input, Received, Stream};
pub use follow::{Difference, Ending};
pub use machine::{Machine, Options, Stop};
pub use memory::Watch;
pub use stack::Departure;
