//! From IR to machine code: DAG, legalization, selection, frames and layout.
//!
//! Internal to dagsmith: nothing here is stable.

pub mod abi;
pub mod analysis;
pub mod assembly;
pub mod build;
pub mod dag;
pub mod explain;
pub mod finish;
pub mod frame_policy;
mod induction;
pub mod legalize;
pub mod mir;
pub mod module;
pub mod rules;
pub mod select;
pub mod tables;
pub mod transfer;
mod versions;
