//! The constraints and modifiers of inline assembly.

use base::Result;
use tablegen::Record;
use target::inline_asm::{AsmImmediate, InlineAsm};

use crate::Compiler;

fn text(record: Record<'_>, field: &str) -> Result<String> {
    record.field(field)?.str().map(str::to_owned)
}

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let (records, classes) = (compiler.records, &compiler.classes);
    let mut tables = InlineAsm { memory_syntax: "$offset($base)".into(), ..InlineAsm::default() };
    if let Some(syntax) = compiler.only("InlineAsmSyntax")? {
        tables.immediate_prefix = text(syntax, "ImmediatePrefix")?;
        tables.memory_syntax = text(syntax, "MemorySyntax")?;
    }
    for record in records.derived_from("AsmRegisters") {
        tables.registers.push((text(record, "Letter")?, classes.list(record.field("Classes")?)?));
    }
    for record in records.derived_from("AsmImmediate") {
        let (min, max) = (record.field("Min")?.int()?, record.field("Max")?.int()?);
        tables.immediates.push(AsmImmediate { letter: text(record, "Letter")?, min, max });
    }
    for record in records.derived_from("AsmModifier") {
        tables.modifiers.push((text(record, "Letter")?, classes.get(record.field("RegClass")?)?));
    }
    for record in records.derived_from("AsmFlagOutput") {
        tables.flag_outputs.push((text(record, "Name")?, text(record, "Text")?));
    }
    if let Some(stack) = compiler.only("AsmRegisterStack")? {
        tables.register_stack = compiler.regs.list(stack.field("Registers")?)?;
        tables.stack_type = compiler.vt(stack.field("Type")?)?;
    }
    compiler.target.inline_asm = tables;
    Ok(())
}
