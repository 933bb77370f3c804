//! A light optimizer, from a front end's raw IR to what a code generator wants.
//!
//! [`optimize`] gives a new module whose bodies are the optimized ones. It knows no target. `program` has the stages and
//! the inliner, `passes` the order of the passes over one function, and `graph` the form that they work on.
//!
//! Each pass takes time near to linear in the size of its function: a search gives up after a fixed number of steps.
//! The exception is the dominance frontiers, which grow with the square of the depth to which loops nest.
//!
//! Internal to dagsmith: nothing here is stable.

mod control;
mod graph;
mod loops;
mod memory;
mod passes;
mod program;
pub mod rules;
mod simplify;
mod sweep;
mod transfer;

use std::num::NonZeroUsize;

use base::{Diagnostic, Result};
use ir::Module;

/// Whether the CPU of this name has these `target-features` even if they are not listed.
pub type ImpliesFeatures<'a> = &'a (dyn Fn(&str, &str) -> bool + Sync);

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The result does not depend on it.
    pub jobs: NonZeroUsize,
    /// Whether `unmask` is an error in the input.
    pub strict_masks: bool,
    pub implies_features: ImpliesFeatures<'a>,
}

/// Reads and verifies every body. Also returns the warnings about them, which the new module does not give again.
pub fn optimize<'m>(module: &'m Module<'m>, options: Options<'_>) -> Result<(Module<'m>, Vec<Diagnostic>)> {
    program::optimize(module, options)
}
