//! A retargetable compiler back end for LLVM IR, whose targets are TableGen files.

mod bare;
mod bundle;
mod check;
#[doc(hidden)]
pub mod cli;
mod host;
mod runtime;
mod targets;
