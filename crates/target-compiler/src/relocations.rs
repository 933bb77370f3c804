//! Relocations and relaxations, once every fixup and instruction is known.

use base::Result;
use tablegen::{Argument, Dag, Kind, Record};
use target::object::{BitRun, FixupInfo, ObjectFormat, Relaxation, RelaxedOperand, Relocation, UnwindFormat};
use target::{FixupKind, Modifier, Opcode, Word};

use crate::{Compiler, bounded};

/// A 32-bit ELF file has one byte for the type of a relocation.
const LAST_TYPE_IN_32_BITS: u32 = 255;

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let declared = compiler.records.derived_from("Relocation").map(|record| relocation(compiler, record));
    let relocations = declared.collect::<Result<_>>()?;
    let rules = compiler.records.derived_from("Relaxation").map(|record| relaxation(compiler, record));
    let relaxations = rules.collect::<Result<_>>()?;

    let words = [compiler.target.addressing.data_word, compiler.target.addressing.code_word];
    let (is_big_endian, object) = (compiler.target.is_big_endian, &mut compiler.target.object);
    (object.relocations, object.relaxations) = (relocations, relaxations);
    add_data_fixups(object, is_big_endian);
    object.word_fixups = words.map(|word| word_fixup(object, word, is_big_endian));
    if !object.is_hosted {
        add_private_relocations(object);
    }
    add_empty_relocation(object);
    object.relocations.sort_by_key(|relocation| (relocation.fixup, relocation.only_in.is_empty()));
    object.relaxations.sort_by_key(|rule| rule.opcode);
    Ok(())
}

/// A target has unwind tables if its stack pointer and its return address have DWARF numbers.
pub(crate) fn derive_unwind_format(compiler: &mut Compiler<'_>) -> Result<()> {
    let target = &mut compiler.target;
    let (layout, registers) = (&target.frame.layout, &target.registers.list);
    let number = |reg| registers.get(reg).and_then(|register| register.dwarf);
    let declared =
        compiler.records.derived_from("ObjectFormat").next().map(|it| it.field("ReturnColumn")).transpose()?;
    let declared = declared.and_then(|it| it.if_set()).map(|it| bounded(it, 0, u8::MAX.into())).transpose()?;
    let columns = number(layout.stack_pointer).zip(declared.or_else(|| number(layout.link_register)));
    let pushed = target.addressing.data_word.count(layout.pushed_by_call.into()) as u8;
    let word = target.pointer_words() as u8;
    target.object.unwind = columns.map(|(stack_pointer, return_column)| UnwindFormat {
        stack_pointer,
        return_column,
        pushed,
        slot_size: if pushed > 0 && pushed.is_multiple_of(word) { word } else { 1 },
    });
    Ok(())
}

fn relocation(compiler: &Compiler<'_>, record: Record<'_>) -> Result<Relocation> {
    let last_type = if compiler.target.pointer_bits > 32 { u32::MAX } else { LAST_TYPE_IN_32_BITS };
    Ok(Relocation {
        name: if record.is_anonymous() { String::new() } else { record.name().into() },
        elf_type: bounded(record.field("Type")?, 1, last_type)?,
        fixup: compiler.fixups.get(record.field("Fixup")?)?,
        modifier: record.field("Modifier")?.if_set().map_or(Ok(Modifier::NONE), |it| compiler.modifiers.get(it))?,
        only_in: compiler.opcodes.list(record.field("OnlyIn")?)?,
        accumulates: bounded(record.field("Accumulates")?, -1, 1)?,
    })
}

/// Gives each size of data a fixup, if the description does not.
fn add_data_fixups(object: &mut ObjectFormat, is_big_endian: bool) {
    for (size, kinds) in [1, 2, 4, 8].into_iter().zip(&mut object.data_fixups) {
        for (is_relative, kind) in [false, true].into_iter().zip(kinds).filter(|(_, kind)| **kind == FixupKind::NONE) {
            let runs = vec![BitRun { value_bit: 0, word_bit: 0, len: 8 * size }];
            *kind = object.fixups.push(FixupInfo { size, is_big_endian, runs, is_relative, ..FixupInfo::default() });
        }
    }
}

/// The fixup of `.word`, where that is what one address holds.
fn word_fixup(object: &mut ObjectFormat, word: Word, is_big_endian: bool) -> FixupKind {
    let size = word.bytes() as u8;
    object.data_fixup(size, false).filter(|_| word.is_whole_bytes()).unwrap_or_else(|| {
        let runs = vec![BitRun { value_bit: 0, word_bit: 0, len: word.bits as u8 }];
        object.fixups.push(FixupInfo { size, is_big_endian, runs, ..FixupInfo::default() })
    })
}

/// Type 0 changes no bits, and only keeps its symbol's section alive.
fn add_empty_relocation(object: &mut ObjectFormat) {
    let (name, fixup) = ("BFD_RELOC_NONE".into(), object.fixups.push(FixupInfo::default()));
    object.relocations.push(Relocation {
        name,
        elf_type: 0,
        fixup,
        modifier: Modifier::NONE,
        only_in: Vec::new(),
        accumulates: 0,
    });
    let is_unused = |&number: &u32| object.relocations.iter().all(|it| it.elf_type != number);
    if let Some((modifier, elf_type)) = object.byte_pointer.some().zip((1..).find(is_unused)) {
        let name = ObjectFormat::BYTE_POINTER_CHECK.into();
        object.relocations.push(Relocation { name, elf_type, fixup, modifier, only_in: Vec::new(), accumulates: 0 });
    }
}

/// Numbers the fixups that have no relocation, plain first and then under each modifier, while numbers last.
fn add_private_relocations(object: &mut ObjectFormat) {
    let declared = object.relocations.clone();
    let mut unused: Vec<_> =
        (1..=LAST_TYPE_IN_32_BITS).rev().filter(|&number| declared.iter().all(|it| it.elf_type != number)).collect();
    // One is left for the check of byte pointers.
    unused.truncate(unused.len().saturating_sub(object.byte_pointer.some().iter().len()));
    let bare: Vec<_> = object.fixups.ids().filter(|&fixup| declared.iter().all(|it| it.fixup != fixup)).collect();
    let under = |modifier| bare.iter().map(move |&fixup| (fixup, modifier));
    let (fixups, byte_pointer) = (object.fixups.ids(), object.byte_pointer);
    let of_bytes = fixups.filter_map(|fixup| Some((fixup, byte_pointer.some()?)));
    let of_bytes = of_bytes.filter(|it| !object.fixups[it.0].is_relative);
    let declared_modifiers = object.modifiers.ids().filter(|&it| it != byte_pointer);
    let wanted: Vec<_> = under(Modifier::NONE).chain(of_bytes).chain(declared_modifiers.flat_map(under)).collect();
    object.relocations.extend(wanted.into_iter().zip(unused).map(|((fixup, modifier), elf_type)| Relocation {
        name: String::new(),
        elf_type,
        fixup,
        modifier,
        only_in: Vec::new(),
        accumulates: 0,
    }));
}

fn relaxation(compiler: &Compiler<'_>, record: Record<'_>) -> Result<Relaxation> {
    let (from, to) = (record.field("From")?.dag()?, record.field("To")?);
    let (opcode, operands) = instruction(compiler, from, from)?;
    let replacement = to.list()?.iter().map(|item| instruction(compiler, item.dag()?, from));
    let replacement: Vec<_> = replacement.collect::<Result<_>>()?;
    if replacement.is_empty() {
        return Err(to.mismatch("at least one instruction"));
    }
    let (when_unknown, uses_scratch) =
        (record.field("WhenUnknown")?.bool()?, record.field("UsesScratchRegister")?.bool()?);
    let is_written_out = record.field("IsWrittenOut")?.bool()?;
    Ok(Relaxation { opcode, operands, replacement, when_unknown, uses_scratch, is_written_out })
}

/// An instruction whose named operands are those of `original`.
fn instruction(compiler: &Compiler<'_>, dag: Dag<'_>, original: Dag<'_>) -> Result<(Opcode, Vec<RelaxedOperand>)> {
    let opcode = compiler.opcodes.get(dag.operator())?;
    let count = compiler.target.instructions.slots(opcode).len();
    if dag.len() != count {
        return Err(dag.value().error(format!("`{}` has {count} operands, not {}", dag.operator(), dag.len())));
    }
    Ok((opcode, dag.args().map(|it| operand(compiler, it, original, Modifier::NONE)).collect::<Result<_>>()?))
}

fn operand(
    compiler: &Compiler<'_>,
    given: Argument<'_>,
    original: Dag<'_>,
    modifier: Modifier,
) -> Result<RelaxedOperand> {
    if let Some(name) = given.name {
        let position = original.args().position(|known| known.name == Some(name));
        let position = position.ok_or_else(|| given.value.error(format!("`From` has no operand `${name}`")))?;
        return Ok(RelaxedOperand::Original(position as u8, modifier));
    }
    match given.value.kind() {
        Kind::Dag(inner) => match inner.arg(0).filter(|only| inner.len() == 1 && only.name.is_some()) {
            Some(only) => operand(compiler, only, original, compiler.modifiers.get(inner.operator())?),
            None => Err(given.value.mismatch("`(MODIFIER $name)`")),
        },
        Kind::Def(def) if def.name() == "past_end" => Ok(RelaxedOperand::End),
        Kind::Def(_) => compiler.optional_reg(given.value).map(RelaxedOperand::Reg),
        _ => given.value.int().map(RelaxedOperand::Imm),
    }
}
