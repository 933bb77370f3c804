//! The kinds of operand.

use base::Result;
use ops::Vt;
use tablegen::Record;
use target::hooks::NoNodes;
use target::{Immediate, OperandInfo, OperandKind, Range, Shape};

use crate::{Compiler, Numbered, Variable, bounded};

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    compiler.operands = Numbered::of_class(compiler.records, "DAGOperand", "a register class or an `Operand`", 60_000)?;
    for record in compiler.records.derived_from("DAGOperand") {
        let mut shape = shape(compiler, record)?;
        if let (Shape::Immediate(immediate), true) = (&mut shape, record.is_a("TabulatedImm")) {
            tabulate(compiler, record, immediate)?;
        }
        compiler.target.operands.push(OperandInfo { name: record.name_as_written(), shape });
    }
    Ok(())
}

fn tabulate<'r>(compiler: &mut Compiler<'r>, record: Record<'r>, immediate: &mut Immediate) -> Result<()> {
    let variables = [("Field", Variable::Int)];
    let meaning = compiler.hook(record.field("Meaning")?, &variables)?;
    let valid = compiler.hook(record.field("Valid")?, &variables)?;
    let run = |hook, field: u16| compiler.target.hooks.run(hook, &[field.into()], &NoNodes(Default::default()));
    let mut table = Vec::new();
    for field in 0..=u16::MAX >> (16 - bounded(record.field("FieldBits")?, 1, 16u8)?) {
        if run(valid, field)? != 0 {
            table.push((immediate.range.extend(run(meaning, field)?), field));
        }
    }
    if table.is_empty() {
        return Err(record.field("Valid")?.error("this holds of no field"));
    }
    table.sort_unstable();
    table.dedup_by_key(|entry| entry.0);
    (immediate.values, immediate.fields) = table.into_iter().unzip();
    Ok(())
}

impl<'r> Compiler<'r> {
    /// The flat operands that an operand of this kind becomes.
    pub fn flat_kinds(&self, kind: OperandKind) -> Vec<OperandKind> {
        match self.target.operands.get(kind).map(|info| &info.shape) {
            Some(Shape::Compound { parts, .. }) => parts.clone(),
            _ => vec![kind],
        }
    }

    /// The sub-operands that have names, each with its flat position in the operand.
    pub fn part_names(&self, kind: OperandKind) -> Result<Vec<(&'r str, usize)>> {
        let Some(parts) = self.operands.records[kind].get("MIOperandInfo") else { return Ok(Vec::new()) };
        let (mut names, mut position) = (Vec::new(), 0);
        for part in parts.dag()?.args() {
            names.extend(part.name.map(|name| (name, position)));
            position += self.flat_kinds(self.operands.get(part.value)?).len();
        }
        Ok(names)
    }

    /// The def that an `Operand` names as its `DecoderMethod` or `EncoderMethod` and that is of `class`.
    pub(crate) fn coding_method(&self, operand: Record<'r>, class: &str) -> Result<Option<Record<'r>>> {
        let mut found = None;
        for name in ["EncoderMethod", "DecoderMethod"].into_iter().filter_map(|field| operand.get(field)) {
            found = self.method(name, &["OperandLayout", "ImmediateRange"])?.filter(|def| def.is_a(class)).or(found);
        }
        Ok(found)
    }

    /// The record that states the range of an immediate, if any does.
    pub(crate) fn range_record(&self, operand: Record<'r>) -> Result<Option<Record<'r>>> {
        let method = self.coding_method(operand, "ImmediateRange")?;
        let has_width = |record: &Record<'_>| record.get("Width").and_then(|width| width.as_int()) != Some(0);
        Ok([operand].into_iter().chain(method).find(has_width))
    }
}

fn shape<'r>(compiler: &Compiler<'r>, record: Record<'r>) -> Result<Shape> {
    if let Some(class) = compiler.classes.find(record) {
        return Ok(Shape::Register { class, absent: None });
    }
    if record.is_a("RegisterOperand") {
        let absent = record.field("AbsentEncoding")?.if_set().map(|number| bounded(number, 0, u16::MAX)).transpose()?;
        return Ok(Shape::Register { class: compiler.classes.get(record.field("RegClass")?)?, absent });
    }
    let vt = compiler.vt(record.field("Type")?)?;
    let mut parts = Vec::new();
    for part in record.field("MIOperandInfo")?.dag()?.args() {
        let kind = compiler.operands.get(part.value)?;
        if kind >= compiler.target.operands.next_id() {
            return Err(part.value.error("an operand cannot be a part of itself"));
        }
        parts.extend(compiler.flat_kinds(kind));
    }
    if parts.len() > target::MAX_OPERANDS {
        return Err(record.error(format!("an operand can have at most {} parts", target::MAX_OPERANDS)));
    }
    if parts.is_empty() {
        immediate(compiler, record, vt).map(Shape::Immediate)
    } else {
        Ok(Shape::Compound { vt, parts })
    }
}

fn immediate<'r>(compiler: &Compiler<'r>, record: Record<'r>, vt: Vt) -> Result<Immediate> {
    let is_pc_relative = record.field("OperandType")?.str()? == "OPERAND_PCREL";
    let stated = compiler.range_record(record)?;
    let source = stated.unwrap_or(record);
    let bits = match stated {
        Some(stated) => bounded(stated.field("Width")?, 1, 64)?,
        None => (if vt == Vt::NONE { compiler.target.pointer_bits } else { vt.bits().min(64) }) as u8,
    };
    let range = Range {
        bits,
        shift: bounded(source.field("Shift")?, 0, bits - 1)?,
        is_signed: source.field("isSigned")?.bool()? || stated.is_none(),
        is_nonzero: source.field("isNonZero")?.bool()?,
    };
    let spellings = |name: &str| name.split('|').filter(|&name| name != "?").map(str::to_owned).collect();
    Ok(Immediate {
        vt,
        range,
        is_wrapping: source.field("isWrapping")?.bool()? || stated.is_none() && !is_pc_relative,
        is_pc_relative,
        default: record.field("Default")?.int()?,
        is_hex: record.field("isHex")?.bool()?,
        fields: Vec::new(),
        values: record.field("Values")?.list()?.iter().map(|value| value.int()).collect::<Result<_>>()?,
        names: record.field("Names")?.list()?.iter().map(|name| name.str().map(spellings)).collect::<Result<_>>()?,
    })
}
