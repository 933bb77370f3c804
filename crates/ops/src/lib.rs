//! The generic operations and value types, and what each computes.
//!
//! Internal to dagsmith: nothing here is stable.

mod access;
mod condition;
mod constraint;
mod evaluate;
mod op;
mod vt;

pub use access::{Access, Extension, Ordering, Owner};
pub use condition::CondCode;
pub use constraint::Constraint;
pub use evaluate::{evaluate, low_mask, sign_extend};
pub use op::{Flags, Op};
pub use vt::{Kind, Vt};
