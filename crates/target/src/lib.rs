//! A compiled description: flat tables, and the interpreter of hooks.
//!
//! Internal to dagsmith: nothing here is stable.

mod ids;
pub mod object;

pub use ids::{
    Feature, FeatureSet, HookId, Modifier, Opcode, OperandKind, PatternId, Reg, RegClass, RegUnit, SubRegIndex,
};
pub use object::FixupKind;
