//! The constraints and modifiers of inline assembly.

use base::Result;
use tablegen::{Record, Value};
use target::inline_asm::{AsmImmediate, InlineAsm, IntelSize, IntelSyntax, TextModifier};

use crate::{Compiler, bounded, strings};

fn text(record: Record<'_>, field: &str) -> Result<String> {
    record.field(field)?.str().map(str::to_owned)
}

fn intel_syntax(compiler: &Compiler<'_>, record: Record<'_>) -> Result<IntelSyntax> {
    let size = |value: Value<'_>| {
        let (size, class) = (value.def()?, compiler.classes.get(value.def()?.field("RegClass")?)?);
        Ok(IntelSize { keyword: text(size, "Keyword")?, suffix: text(size, "Suffix")?, class })
    };
    let pair =
        |value| <[String; 2]>::try_from(strings(value)?).map(Into::into).map_err(|_| value.mismatch("two mnemonics"));
    let triple = |value| strings(value)?.try_into().map_err(|_| value.mismatch("a mnemonic, a keyword and a suffix"));
    Ok(IntelSyntax {
        suffixes: record.field("Suffixes")?.list()?.iter().map(triple).collect::<Result<_>>()?,
        default_segment: text(record, "DefaultSegment")?,
        broadcasts: strings(record.field("Broadcasts")?)?,
        sizes: record.field("Sizes")?.list()?.iter().map(size).collect::<Result<_>>()?,
        indirect_prefix: text(record, "IndirectPrefix")?,
        mnemonics: record.field("Mnemonics")?.list()?.iter().map(pair).collect::<Result<_>>()?,
        prefixes: strings(record.field("Prefixes")?)?,
        excluded: strings(record.field("Excluded")?)?,
        other_registers: strings(record.field("OtherRegisters")?)?,
    })
}

fn text_modifier(record: Record<'_>) -> Result<TextModifier> {
    Ok(TextModifier {
        letter: text(record, "Letter")?,
        text: text(record, "Text")?,
        if_constant: text(record, "IfConstant")?,
        if_zero: text(record, "IfZero")?,
        by_size: strings(record.field("BySize")?)?,
    })
}

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let (records, classes) = (compiler.records, &compiler.classes);
    let mut tables = InlineAsm { memory_syntax: "$offset($base)".into(), ..InlineAsm::default() };
    if let Some(syntax) = compiler.only("InlineAsmSyntax")? {
        tables.immediate_prefix = text(syntax, "ImmediatePrefix")?;
        tables.memory_syntax = text(syntax, "MemorySyntax")?;
        tables.offset_bits = bounded(syntax.field("OffsetBits")?, 0, 62)?;
        tables.symbol_syntax = text(syntax, "SymbolSyntax")?;
        tables.jump_syntax = text(syntax, "JumpSyntax")?;
    }
    for record in records.derived_from("AsmRegisters") {
        tables.registers.push((text(record, "Letter")?, classes.list(record.field("Classes")?)?));
    }
    for record in records.derived_from("AsmFixedRegisters") {
        tables.fixed_registers.push((text(record, "Letter")?, compiler.regs.list(record.field("Registers")?)?));
    }
    let letters = |class| records.derived_from(class).map(|record| text(record, "Letter")).collect::<Result<_>>();
    (tables.memory_letters, tables.symbol_letters) = (letters("AsmMemoryLetter")?, letters("AsmSymbolLetter")?);
    for record in records.derived_from("AsmPartModifier") {
        tables.part_modifiers.push((text(record, "Letter")?, compiler.sub_indices.get(record.field("Part")?)?));
    }
    tables.text_modifiers = records.derived_from("AsmTextModifier").map(text_modifier).collect::<Result<_>>()?;
    for record in records.derived_from("AsmImmediate") {
        let (min, max) = (record.field("Min")?.int()?, record.field("Max")?.int()?);
        tables.immediates.push(AsmImmediate { letter: text(record, "Letter")?, min, max });
    }
    for record in records.derived_from("AsmModifier") {
        tables.modifiers.push((
            text(record, "Letter")?,
            classes.get(record.field("RegClass")?)?,
            text(record, "IfZero")?,
        ));
    }
    for record in records.derived_from("AsmDefaultModifier") {
        tables.default_modifiers.push((text(record, "Letter")?, classes.list(record.field("Classes")?)?));
    }
    for record in records.derived_from("AsmOperandLetter") {
        tables.operand_letters.push((text(record, "Letter")?, compiler.operands.get(record.field("Operand")?)?));
    }
    for record in records.derived_from("AsmFlagOutput") {
        tables.flag_outputs.push((text(record, "Name")?, text(record, "Text")?));
    }
    if let Some(stack) = compiler.only("AsmRegisterStack")? {
        tables.register_stack = compiler.regs.list(stack.field("Registers")?)?;
        tables.stack_letter = text(stack, "Letter")?;
        tables.stack_type = compiler.vt(stack.field("Type")?)?;
    }
    tables.intel = compiler.only("IntelSyntax")?.map(|record| intel_syntax(compiler, record)).transpose()?;
    if let Some(masking) = compiler.only("InterruptMasking")? {
        tables.interrupt_masking = Some([text(masking, "Mask")?, text(masking, "Restore")?]);
    }
    compiler.target.inline_asm = tables;
    Ok(())
}
