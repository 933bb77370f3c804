//! Reads a field `Inst`, checks that it holds its operands whole, and finds their fixups.

use base::{Diagnostic, Idx, Result};
use rustc_hash::FxHashMap;
use tablegen::{Bit, Record};
use target::encoding::{Run, Step, StepId};
use target::object::{self, BitRun, FixupInfo};
use target::{FixupKind, Immediate, InstFlags, Opcode, OperandKind, Range, RegClass, Shape};

use super::builder::{Builder, Source, runs, storable, stored};
use crate::{Compiler, NamedOperand, bounded};

/// The bits of one instruction, from the least significant up.
pub type Layout = Vec<Source>;

pub fn read(compiler: &Compiler<'_>, opcode: Opcode) -> Result<Option<Layout>> {
    let record = compiler.opcodes.records[opcode];
    let Some(inst) = record.get("Inst") else { return Ok(None) };
    if compiler.target.instructions.is(opcode, InstFlags::PSEUDO) {
        return Ok(None);
    }
    let bits = inst.bits()?;
    let word = compiler.target.addressing.code_word;
    let len = match bounded(record.field("Size")?, 0, 8u8)? {
        0 => bits.len(),
        size => word.bits as usize * usize::from(size),
    };
    let source = |bit| match bit {
        Bit::Known(bit) => Ok(Source::Fixed(bit)),
        Bit::Unset | Bit::Of { field: "Inst", .. } => Ok(Source::Ignored(false)),
        Bit::Of { field, index } => operand_bit(compiler, opcode, field, index),
    };
    let layout: Layout = bits.iter().take(len).map(source).collect::<Result<_>>()?;
    stored(&layout, word).filter(|_| len <= bits.len()).map(Some).ok_or_else(|| {
        let (count, sizes) = (bits.len(), storable(word));
        let error = inst.error(format!("`Inst` has {count} bits, but needs {sizes}, and no fewer than `Size`"));
        match () {
            () if word.is_byte() && count % 8 != 0 => {
                error.note("if addresses count words, say so with `WordAddressing`")
            }
            () if len > word.bits as usize * (8 / word.bytes() as usize) => {
                error.note("give a longer instruction an `Encoding`, as in `(seq (word ...), (word ...))`")
            }
            () => error,
        }
    })
}

fn bit_of(operand: usize, bit: u32) -> Source {
    Source::Operand { operand: operand as u8, bit: bit.min(63) as u8, is_inverted: false }
}

/// What a bit of the field with this name is: the name is that of an operand or of a sub-operand.
fn operand_bit(compiler: &Compiler<'_>, opcode: Opcode, name: &str, bit: u32) -> Result<Source> {
    let (record, named) = (compiler.opcodes.records[opcode], &compiler.named_operands[opcode]);
    if let Some(operand) = named.iter().find(|operand| operand.name == name) {
        return laid_out_bit(compiler, operand, bit);
    }
    for operand in named {
        if let Some(&(_, offset)) = compiler.part_names(operand.kind)?.iter().find(|&&(part, _)| part == name) {
            return Ok(bit_of(operand.flat.start + offset, bit));
        }
    }
    Err(record
        .error(format!("`Inst` of `{record}` holds the field `{name}`, which has no value and is not an operand"))
        .suggest(name, named.iter().map(|operand| operand.name))
        .note(format!("call an operand `${name}`, or give the field a value with `let`")))
}

fn laid_out_bit(compiler: &Compiler<'_>, operand: &NamedOperand<'_>, bit: u32) -> Result<Source> {
    let kind = compiler.operands.records[operand.kind];
    let Some(layout) = compiler.coding_method(kind, "OperandLayout")? else {
        let unsaid =
            || kind.error(format!("`{kind}` has sub-operands, so its `EncoderMethod` must name an `OperandLayout`"));
        return if operand.flat.len() == 1 { Ok(bit_of(operand.flat.start, bit)) } else { Err(unsaid()) };
    };
    let parts: Vec<&str> = layout.fields().map(|(name, _)| name).filter(|&name| name != "Value").collect();
    if parts.len() != operand.flat.len() {
        return Err(layout.error(format!(
            "`{layout}` needs {} fields besides `Value`, one for each part of `{kind}`",
            operand.flat.len()
        )));
    }
    Ok(match layout.field("Value")?.bits()?.iter().nth(bit as usize) {
        Some(Bit::Known(bit)) => Source::Fixed(bit),
        Some(Bit::Of { field, index }) if let Some(part) = parts.iter().position(|&part| part == field) => {
            bit_of(operand.flat.start + part, index)
        }
        _ => Source::Fixed(false),
    })
}

/// The bits of an operand's field that a layout holds.
fn stored_bits(layout: &[Source], operand: usize) -> u64 {
    let own = runs(layout).into_iter().filter(|run| usize::from(run.operand) == operand);
    own.fold(0, |all, run| all | run.ones() << run.field_bit)
}

/// The values that some stored bits can stand for.
fn range_of(stored: u64, like: Range) -> Range {
    Range { bits: 64 - stored.leading_zeros() as u8, shift: stored.trailing_zeros() as u8, ..like }
}

/// Gives each immediate that states no range that of the widest field that holds it.
pub fn infer_ranges(compiler: &mut Compiler<'_>, layouts: &[Option<Layout>]) -> Result<()> {
    let mut stored: FxHashMap<OperandKind, u64> = FxHashMap::default();
    for (opcode, layout) in compiler.opcodes.records.ids().zip(layouts) {
        for (position, slot) in compiler.target.instructions.slots(opcode).iter().enumerate() {
            *stored.entry(slot.kind).or_default() |= layout.as_ref().map_or(0, |layout| stored_bits(layout, position));
        }
    }
    for (kind, bits) in stored.into_iter().filter(|&(_, bits)| bits != 0) {
        let record = compiler.operands.records[kind];
        if record.is_a("Operand")
            && !record.is_a("TabulatedImm")
            && compiler.range_record(record)?.is_none()
            && let Shape::Immediate(immediate) = &mut compiler.target.operands[kind].shape
            && range_of(bits, immediate.range).bits <= immediate.range.bits
        {
            let range = range_of(bits, immediate.range);
            immediate.is_wrapping &= range.bits == immediate.range.bits;
            let is_signed = immediate.is_wrapping || immediate.is_pc_relative || record.field("isSigned")?.bool()?;
            immediate.range = Range { is_signed, ..range };
        }
    }
    Ok(())
}

impl Builder<'_, '_> {
    pub fn layout(&mut self, opcode: Opcode, layout: &Layout) -> Result<StepId> {
        let mut steps = Vec::new();
        let slots = self.compiler.target.instructions.slots(opcode).to_vec();
        let follows = |position: u8| slots[usize::from(position)].follows.is_some();
        for (position, slot) in slots.iter().enumerate() {
            if follows(position as u8) || slot.tied_to.is_some_and(follows) {
                continue;
            }
            let stored =
                stored_bits(layout, position) | slot.tied_to.map_or(0, |tied| stored_bits(layout, tied.into()));
            match self.compiler.target.operands[slot.kind].shape.clone() {
                Shape::Register { class, .. } => self.check_register(opcode, position, class, stored)?,
                Shape::Immediate(immediate) => {
                    let guard = self.check_immediate(opcode, position, &immediate, stored)?;
                    if guard.is_none() && stored != 0 && immediate.values.is_empty() && immediate.names.is_empty() {
                        steps.push(self.immediate_fixup(slot.kind, &immediate, position, layout)?);
                    }
                    steps.extend(guard);
                }
                Shape::Compound { .. } => {}
            }
        }
        steps.push(self.word(layout));
        Ok(self.sequence(steps))
    }

    fn lost_bits(&self, opcode: Opcode, position: usize, why: String) -> Diagnostic {
        let named = self.compiler.named_operands[opcode].iter().find(|named| named.flat.contains(&position));
        let (record, name) = (self.compiler.opcodes.records[opcode], named.map_or("", |named| named.name));
        record.error(format!("`Inst` of `{record}` does not hold all of `${name}`: {why}")).note(format!(
            "declare a field `bits<N> {name};` that is wide enough, and put it in `Inst` where no later `let` overwrites it"
        ))
    }

    fn check_register(&self, opcode: Opcode, position: usize, class: RegClass, stored: u64) -> Result<()> {
        let (registers, mut seen) = (&self.compiler.target.registers, FxHashMap::default());
        for register in registers[class].members.iter().map(|&reg| &registers[reg]) {
            if let Some(other) = seen.insert(u64::from(register.encoding) & stored, &register.name) {
                return Err(self.lost_bits(
                    opcode,
                    position,
                    format!("`{other}` and `{}` get the same bits", register.name),
                ));
            }
        }
        Ok(())
    }

    /// The guard that this instruction needs if it has fewer bits than others for an immediate of unstated range.
    fn check_immediate(
        &mut self,
        opcode: Opcode,
        position: usize,
        immediate: &Immediate,
        stored: u64,
    ) -> Result<Option<StepId>> {
        let span = |range: Range| u64::MAX >> (64 - range.bits) >> range.shift << range.shift;
        let needed = match immediate.values.len().max(immediate.names.len()) {
            0 => span(immediate.range),
            _ if !immediate.fields.is_empty() => immediate.fields.iter().fold(0, |all, &field| all | u64::from(field)),
            count => count.next_power_of_two() as u64 - 1,
        };
        if needed & !stored == 0 {
            return Ok(None);
        }
        let record = self.compiler.operands.records[self.compiler.target.instructions.slots(opcode)[position].kind];
        let range = range_of(stored, immediate.range);
        if stored == 0 || span(range) != stored || self.compiler.range_record(record)?.is_some() {
            return Err(self.lost_bits(
                opcode,
                position,
                format!("its bit {} is missing", (needed & !stored).trailing_zeros()),
            ));
        }
        Ok(Some(self.step(Step::Fits { operand: position as u8, range })))
    }

    pub fn fixup_kind(&self, record: Record<'_>) -> Option<FixupKind> {
        self.compiler.records.derived_from("Fixup").position(|known| known == record).map(FixupKind::new)
    }

    /// The step for the `Fixup` that an operand names, or else for one that is made from its place in the layout.
    fn immediate_fixup(
        &mut self,
        kind: OperandKind,
        immediate: &Immediate,
        position: usize,
        layout: &Layout,
    ) -> Result<StepId> {
        let (operand, size, record) = (position as u8, (layout.len() / 8) as u8, self.compiler.operands.records[kind]);
        let own: Vec<Run> = runs(layout).into_iter().filter(|run| run.operand == operand).collect();
        if let Some(named) = record.get("Fixup").and_then(|value| value.if_set()) {
            let kind = self.fixup_kind(named.def()?).ok_or_else(|| named.mismatch("a `Fixup`"))?;
            let info = &self.compiler.target.object.fixups[kind];
            let lowest = info.runs.iter().map(|run| run.word_bit).min().unwrap_or(0);
            let below = own[0].word_bit.saturating_sub(lowest) / 8;
            let offset =
                if self.compiler.target.is_big_endian { size.saturating_sub(info.size + below) } else { below };
            return Ok(self.step(Step::Fixup { operand, kind, offset }));
        }
        let info = FixupInfo {
            size,
            is_big_endian: self.compiler.target.is_big_endian,
            runs: own
                .iter()
                .map(|run| BitRun { value_bit: run.field_bit, word_bit: run.word_bit, len: run.len })
                .collect(),
            range: match (immediate.is_wrapping, immediate.range.is_signed) {
                (true, _) => object::Range::Either,
                (_, true) => object::Range::Signed,
                _ => object::Range::Unsigned,
            },
            is_relative: immediate.is_pc_relative,
            bias: -bounded(record.field("PCOffset")?, -256, 256)?,
            ..FixupInfo::default()
        };
        let fixups = &mut self.compiler.target.object.fixups;
        let kind = fixups.iter().position(|known| *known == info).map_or_else(|| fixups.push(info), FixupKind::new);
        Ok(self.step(Step::Fixup { operand, kind, offset: 0 }))
    }
}
