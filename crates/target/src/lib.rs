//! A compiled description: flat tables, and the interpreter of hooks.
//!
//! Internal to dagsmith: nothing here is stable.

pub mod accesses;
pub mod addressing;
pub mod assembler;
pub mod board;
pub mod calling;
pub mod encoding;
mod features;
pub mod frame;
pub mod front_end;
pub mod hardening;
pub mod hooks;
mod ids;
pub mod inline_asm;
mod instructions;
mod lazy;
pub mod object;
mod operands;
mod paged;
mod registers;
pub mod selection;
pub mod semantics;
pub mod syntax;
pub mod system;
mod target;
mod text;
mod tuning;
mod words;

pub use features::{AttributeRule, Changes, Condition, FeatureGroup, FeatureInfo, Features, Processor, Requirement};
pub use hooks::{Hooks, Nodes};
pub use ids::{
    Feature, FeatureSet, HookId, Modifier, Opcode, OperandKind, PatternId, Reg, RegClass, RegUnit, SubRegIndex,
};
pub use instructions::{InstFlags, Instruction, Instructions, MAX_OPERANDS, Slot};
pub use lazy::Lazy;
pub use object::FixupKind;
pub use operands::{Immediate, OperandInfo, Range, Shape};
pub use paged::Paged;
pub use registers::{Class, Part, Register, Registers, SubRegIndexInfo, scalable_bytes};
pub use target::{Dialect, Target};
pub use text::{DERIVED_FILE, Heading, Origin, Strings, Text};
pub use tuning::Tuning;
pub use words::Word;
