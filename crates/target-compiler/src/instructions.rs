//! Instructions, apart from their text, their bits and their patterns.

use std::ops::Range;

use base::{Result, Slice};
use rustc_hash::FxHashMap;
use tablegen::{Record, Value};
use target::{Heading, InstFlags, Instruction, MAX_OPERANDS, Opcode, OperandKind, Shape, Slot};

use crate::{Compiler, Numbered, bounded};

/// An entry of `outs` or `ins`.
#[derive(Clone, Debug)]
pub struct NamedOperand<'r> {
    pub name: &'r str,
    pub kind: OperandKind,
    /// The positions of the flat operands that it becomes.
    pub flat: Range<usize>,
    pub is_def: bool,
}

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    compiler.opcodes = Numbered::of_class(compiler.records, "Instruction", "an instruction", 60_000)?;
    let mut shared_slots = FxHashMap::default();
    let facts = facts(compiler)?;
    for record in compiler.records.derived_from("Instruction") {
        let named = named_operands(compiler, record)?;
        let mut slots = slots(compiler, &named);
        constrain(record.field("Constraints")?, &named, &mut slots)?;
        let mut instruction = instruction(compiler, record, facts.get(record.name()).map_or(&[], Vec::as_slice))?;
        instruction.def_count = slots.iter().filter(|slot| slot.is_def).count() as u8;
        if slots.iter().any(|slot| slot.follows.is_some()) {
            instruction.flags = instruction.flags | InstFlags::HAS_LIST;
        }
        let pool = &mut compiler.target.instructions.slot_pool;
        instruction.slots = *shared_slots.entry(slots).or_insert_with_key(|slots| Slice::append(pool, slots.clone()));
        compiler.target.instructions.list.push(instruction);
        let heading = Heading { text: compiler.target.strings.add(record.name()), origin: compiler.origin(record) };
        compiler.target.instructions.headings.push(heading);
        compiler.named_operands.push(named);
    }
    compiler.opcodes.records.ids().try_for_each(|opcode| link_successor(compiler, opcode))
}

/// The `InstructionFacts` that each instruction has.
fn facts<'r>(compiler: &Compiler<'r>) -> Result<FxHashMap<&'r str, Vec<Record<'r>>>> {
    let mut facts: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for record in compiler.records.derived_from("InstructionFacts") {
        for instruction in record.field("Instructions")?.list()?.iter() {
            facts.entry(instruction.def()?.name()).or_default().push(record);
        }
    }
    Ok(facts)
}

fn instruction<'r>(compiler: &mut Compiler<'r>, record: Record<'r>, facts: &[Record<'r>]) -> Result<Instruction> {
    let (mut flags, mut defs, mut uses) = (InstFlags::default(), Vec::new(), Vec::new());
    for source in [record].iter().chain(facts) {
        for &(field, flag) in InstFlags::FIELDS {
            if source.get(field).map_or(Ok(false), Value::bool)? {
                flags = flags | flag;
            }
        }
        defs.extend(compiler.regs.list(source.field("Defs")?)?);
        uses.extend(compiler.regs.list(source.field("Uses")?)?);
    }
    Ok(Instruction {
        flags,
        requires: compiler.requirement(record)?,
        cost: bounded(record.field("Cost")?, 0, u16::MAX)?,
        implicit_defs: Slice::append(&mut compiler.target.instructions.reg_pool, defs),
        implicit_uses: Slice::append(&mut compiler.target.instructions.reg_pool, uses),
        ..Instruction::default()
    })
}

fn named_operands<'r>(compiler: &Compiler<'r>, record: Record<'r>) -> Result<Vec<NamedOperand<'r>>> {
    let mut named: Vec<NamedOperand<'r>> = Vec::new();
    for (field, is_def) in [("OutOperandList", true), ("InOperandList", false)] {
        for arg in record.field(field)?.dag()?.args() {
            let kind = compiler.operands.get(arg.value)?;
            let name = arg.name.ok_or_else(|| arg.value.error(format!("name this operand: `{}:$name`", arg.value)))?;
            if named.iter().any(|other| other.name == name) {
                let error = arg.value.error(format!("`{record}` has two operands called `${name}`"));
                return Err(error.note("to make two operands one register, use `let Constraints = \"$dst = $src\"`"));
            }
            let start = named.last().map_or(0, |last| last.flat.end);
            let flat = start..start + compiler.flat_kinds(kind).len();
            if flat.end > MAX_OPERANDS {
                return Err(record.error(format!("an instruction can have at most {MAX_OPERANDS} flat operands")));
            }
            named.push(NamedOperand { name, kind, flat, is_def });
        }
    }
    Ok(named)
}

fn slots(compiler: &Compiler<'_>, named: &[NamedOperand<'_>]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for operand in named {
        let is_compound = matches!(compiler.target.operands[operand.kind].shape, Shape::Compound { .. });
        slots.extend(compiler.flat_kinds(operand.kind).into_iter().enumerate().map(|(index, kind)| Slot {
            kind,
            class: compiler.target.operands[kind].class().unwrap_or_default(),
            starts: if is_compound && index == 0 { operand.kind } else { OperandKind::NONE },
            tied_to: None,
            follows: None,
            is_def: operand.is_def,
            is_early_clobber: false,
        }));
    }
    slots
}

/// The operand that `$name` in the string `text` means.
pub(crate) fn find_operand<'a, 'r>(
    named: &'a [NamedOperand<'r>],
    name: &str,
    text: Value<'_>,
) -> Result<&'a NamedOperand<'r>> {
    named.iter().find(|operand| operand.name == name).ok_or_else(|| {
        let error = text.error(format!("`{}` has no operand `${name}`", text.owner()));
        error.suggest(name, named.iter().map(|operand| operand.name))
    })
}

fn constrain(constraints: Value<'_>, named: &[NamedOperand<'_>], slots: &mut [Slot]) -> Result<()> {
    let position = |name: &str| Ok(find_operand(named, name.trim().trim_start_matches('$'), constraints)?.flat.start);
    for constraint in constraints.str()?.split(',').map(str::trim).filter(|text| !text.is_empty()) {
        if let Some(name) = constraint.strip_prefix("@earlyclobber") {
            let position: Result<usize> = position(name);
            slots[position?].is_early_clobber = true;
            continue;
        }
        if let Some((later, earlier)) = constraint.split_once(" follows ") {
            let (later, earlier) = (position(later)?, position(earlier)?);
            if !may_follow(slots, later, earlier) {
                let why = "must name two registers, both outputs or both inputs, of which the first is listed later";
                let error = constraints.error(format!("`{constraint}` {why}"));
                return Err(error.note("each register of a list has one before it and one after it, at most"));
            }
            slots[later].follows = Some(earlier as u8);
            continue;
        }
        let Some((left, right)) = constraint.split_once('=') else {
            return Err(constraints.mismatch("`$dst = $src`, `$second follows $first` or `@earlyclobber $dst`"));
        };
        let (left, right) = (position(left)?, position(right)?);
        let is_free_register = |slot: Slot| slot.class.some().is_some() && slot.tied_to.is_none();
        if slots[left].is_def == slots[right].is_def
            || !is_free_register(slots[left])
            || !is_free_register(slots[right])
        {
            return Err(constraints.error(format!("`{constraint}` must tie one output register to one input register")));
        }
        (slots[left].tied_to, slots[right].tied_to) = (Some(right as u8), Some(left as u8));
    }
    Ok(())
}

fn may_follow(slots: &[Slot], later: usize, earlier: usize) -> bool {
    earlier < later
        && slots[earlier].is_def == slots[later].is_def
        && [earlier, later].iter().all(|&position| slots[position].class.some().is_some())
        && slots[later].follows.is_none()
        && slots.iter().all(|slot| slot.follows != Some(earlier as u8))
}

fn link_successor(compiler: &mut Compiler<'_>, opcode: Opcode) -> Result<()> {
    let Some(value) = compiler.opcodes.records[opcode].field("Supersedes")?.if_set() else { return Ok(()) };
    let old = compiler.opcodes.get(value)?;
    let instructions = &mut compiler.target.instructions;
    let shape = |opcode| instructions.slots(opcode).iter().map(|slot| (slot.is_def, slot.class.some().is_some()));
    if old >= opcode || !shape(old).eq(shape(opcode)) {
        return Err(value.error("an instruction can only supersede an earlier one that has the same operands"));
    }
    if instructions[old].successor.some().is_some() {
        return Err(value.error(format!("`{value}` is already superseded by another instruction")));
    }
    instructions.list[old].successor = opcode;
    Ok(())
}
