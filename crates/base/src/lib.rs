//! Typed indices, bit sets, wide integers and diagnostics.
//!
//! Internal to dagsmith: nothing here is stable.

mod bitset;
mod diagnostic;
mod index;
pub mod inputs;
mod names;
mod source;
mod wide;

pub use bitset::BitSet;
pub use diagnostic::{Diagnostic, Label, Result, Severity, nearest};
pub use index::{Idx, IdxVec, Slice};
pub use names::{legible, quoted};
#[doc(hidden)]
pub use serde;
pub use source::{Location, Source, Span, line_ends};
pub use wide::Wide;
