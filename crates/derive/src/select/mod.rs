//! The patterns: what one instruction does, short sequences, conditions, constants and transfers of control.

pub mod carries;
pub mod chains;
mod comparisons;
pub mod conditions;
pub mod constants;
pub mod control;
mod flow;
pub mod forms;
pub mod goals;
mod long_comparisons;
pub mod modes;
pub mod modifiers;
pub mod print;
pub mod rules;
pub mod search;
