//! Terms over bit vectors, and proofs about them.
//!
//! [`Terms`] makes terms, in normal form, and gives the [`Meaning`] of the generic operations. An [`Evaluator`] runs
//! terms on numbers. A [`Prover`] settles a claim for all inputs, or says that it could only test it.
//!
//! Internal to dagsmith: nothing here is stable.

mod evaluate;
mod long;
mod meaning;
mod normal;
mod prove;
mod sample;
mod solve;
mod term;

pub use evaluate::{Evaluator, Model};
pub use long::Long;
pub use meaning::Meaning;
pub use prove::{Prover, Verdict};
pub use sample::Sampler;
pub use term::{Kind, MAX_BITS, Node, Term, Terms, mask, signed};
