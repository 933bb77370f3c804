//! The passes over the DAG that improve loops. Only `induction` runs before legalization.

pub mod increments;
pub mod induction;
pub mod invariants;
pub mod schedule;
pub mod stepping;
