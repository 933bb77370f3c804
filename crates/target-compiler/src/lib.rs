//! Compiles the records of a description into a target.
//!
//! Internal to dagsmith: nothing here is stable.

mod addressing;
mod assembler;
mod calling;
mod compiler;
mod encoding;
mod features;
mod fixups;
mod frame;
mod front_end;
mod hooks;
mod inline_asm;
mod instructions;
mod machine;
mod operands;
mod patterns;
mod register_sets;
mod registers;
mod relocations;
mod semantics;
mod syntax;
mod system;
mod tuning;

use base::Result;
use tablegen::Records;
use target::Target;

pub use compiler::{Compiler, Numbered, bounded, strings};
pub use hooks::Variable;
pub use instructions::NamedOperand;
pub use register_sets::argument;

/// Each fills one part of the target, and may read those before it.
const PARTS: &[fn(&mut Compiler<'_>) -> Result<()>] = &[
    machine::compile,
    features::compile,
    addressing::compile,
    registers::compile,
    operands::compile,
    instructions::compile,
    calling::compile,
    inline_asm::compile,
    fixups::compile,
    syntax::compile,
    encoding::compile,
    relocations::compile,
    frame::compile,
    front_end::compile,
    assembler::compile,
    relocations::derive_unwind_format,
    semantics::compile,
    system::compile,
    patterns::compile,
    semantics::implied::compile,
    tuning::compile,
];

/// Checks a description and turns it into tables.
pub fn compile(records: &Records) -> Result<Target> {
    let mut compiler = Compiler::new(records);
    PARTS.iter().try_for_each(|part| part(&mut compiler))?;
    Ok(compiler.target)
}
