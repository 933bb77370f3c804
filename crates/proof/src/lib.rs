//! Proves a description's patterns and sequences against what it says that its instructions do.
//!
//! One side of a proof is what a pattern matches (`source`), and the other is its instructions, run on a CPU whose state
//! is terms (`program`, `machine`). All numbers are variables: inputs, constants, addresses, and whatever was left in
//! registers and flags. All else is enumerated (`attempt`, `explore`). `patterns`, `sequences` and `relations` say what
//! must hold, and `report` who is to blame if it does not.
//!
//! Internal to dagsmith: nothing here is stable.

mod attempt;
mod blame;
mod explore;
mod facts;
mod floats;
pub mod graphs;
mod machine;
mod masks;
mod memory;
mod patterns;
mod program;
mod relations;
mod report;
mod schedule;
mod sequences;
mod source;
pub mod symbolic;

pub use explore::Fault;
pub use report::{Entry, Group, Report, Standing};

/// The same description always gives the same report, with any number of threads.
pub fn prove(target: &target::Target, threads: std::num::NonZeroUsize) -> Report {
    let facts = facts::Facts::new(target);
    report::compile(&facts, &schedule::run_all(&facts, threads))
}
