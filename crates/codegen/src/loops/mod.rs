//! The passes over the DAG that improve loops. The pipeline says which run before legalization.

pub mod counters;
pub mod exchanges;
pub mod increments;
pub mod induction;
pub mod invariants;
pub mod lanes;
pub mod lengths;
mod narrowing;
pub mod records;
pub mod schedule;
pub mod selects;
pub mod sinking;
pub mod stepping;
pub mod variables;
