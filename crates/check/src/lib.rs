//! The checkers of a target description, and the reference interpreter that they trust.
//!
//! [`description`] is `dagsmith target check`, and [`differential`] is `dagsmith target test`. Both compile small
//! programs, have the caller's [`Runner`] run them, and compare what they print with what [`interpret()`] says.
//!
//! Internal to dagsmith: nothing here is stable.

mod building;
pub mod conformance;
pub mod description;
pub mod differential;
mod interpret;
pub mod language;
mod random;
pub mod selftest;
mod subject;

pub use interpret::{interpret, interpret_at_scale};
pub use subject::{Printed, Runner, Subject};
