//! LLVM IR: types, parser, verifier and mask rules.
//!
//! [`Module::parse`] reads everything but the bodies of functions and the contents of metadata, of which it only
//! finds the extents. [`Body::read`] then parses and verifies one function into arenas that are reused, so that
//! threads can share a module and memory follows the largest function.
//!
//! Internal to dagsmith: nothing here is stable.

mod attributes;
mod body;
mod cfg;
mod flags;
mod instruction;
mod intrinsic;
mod layout;
mod lower;
mod mentions;
mod metadata;
mod module;
mod parse;
mod pool;
mod types;
mod value;
mod verify;
pub mod vocabulary;

pub use attributes::{Attributes, FunctionAttributes, Marks, Strings, Traits};
pub use body::{BasicBlock, Block, Body, Inst};
pub use cfg::Cfg;
pub use instruction::{Asm, Call, CallId, Callee, Cast, Instruction, Memory, Opcode, Tail, Update};
pub use intrinsic::Intrinsic;
pub use layout::DataLayout;
pub use lower::Lowering;
pub use metadata::{Item, Metadata, Node};
pub use module::{
    CodeModel, Comdat, ComdatId, Definition, Function, Global, GlobalId, Header, Linkage, Module, Parameter, Text,
    TlsModel, Variable, Visibility,
};
pub use pool::Scope;
pub use types::{Compound, Kind, Type};
pub use value::{Constant, ConstantId, Operand, Value};
