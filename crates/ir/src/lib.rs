//! The model of LLVM IR, with its builder, its verifier, the rules of masks and a printer.
//!
//! A [`Module`] holds globals, types and constants. The bodies of its functions and its metadata come on demand from
//! its [`Bodies`], which a reader or a [`ModuleBuilder`] supplies. [`Body::read`] fetches and verifies one function
//! into arenas that are reused, so that threads can share a module and memory follows the largest function.
//!
//! Internal to dagsmith: nothing here is stable.

mod attributes;
mod bodies;
mod body;
mod builder;
mod cfg;
mod flags;
mod instruction;
mod interner;
mod intrinsic;
pub mod keywords;
mod layout;
mod masked;
mod metadata;
mod module;
pub mod pool;
mod print;
mod records;
mod types;
pub mod typing;
mod value;
mod verify;
pub mod vocabulary;

pub use attributes::{Attributes, FunctionAttributes, Marks, Strings, Traits};
pub use bodies::{Bodies, ListingLine, Position};
pub use body::{BasicBlock, Block, Body, Inst, WrittenAddress};
pub use builder::{CallExit, FunctionBuilder, ModuleBuilder, Unfinished};
pub use cfg::Cfg;
pub use instruction::{Asm, Call, CallId, Callee, Cast, Instruction, Memory, Opcode, Tail, Update};
pub use interner::{Interner, MAX_DEPTH, float_from_double};
pub use intrinsic::{CONSTRAINED_PREFIX, Intrinsic, Limited};
pub use layout::DataLayout;
pub use masked::specialize_masked_calls;
pub use metadata::{Item, Metadata, Node, SourceLocation};
pub use module::{
    CodeModel, Comdat, ComdatId, Definition, Function, Global, GlobalId, Header, Linkage, Module, Parameter, Text,
    TlsModel, Variable, Visibility,
};
pub use pool::Scope;
pub use print::{Printer, identifier, mangled, print};
pub use records::{Record, RecordKind};
pub use types::{Compound, Kind, Type, Types};
pub use value::{Constant, ConstantId, Operand, Value};
pub use verify::verify;
