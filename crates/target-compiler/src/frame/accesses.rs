//! `OffsetAccess` and `AddressStep`.

use base::{Idx, Result};
use tablegen::{Record, Value};
use target::accesses::{AccessId, Accesses, OffsetAccess};
use target::{InstFlags, Opcode, RegClass, Slot};

use crate::{Compiler, Numbered, bounded};

pub(super) fn compile(compiler: &Compiler<'_>) -> Result<Accesses> {
    let mut accesses = Accesses::default();
    let records = Numbered::<AccessId>::of_class(compiler.records, "OffsetAccess", "an `OffsetAccess`", 255)?;
    for (id, &record) in records.records.entries() {
        let access = access(compiler, record)?;
        for &form in &access.forms {
            let length = accesses.of_opcode.len().max(form.index() + 1);
            accesses.of_opcode.resize(length, AccessId::NONE);
            accesses.of_opcode[form] = id;
        }
        accesses.has_pairs |= access.paired != Opcode::NONE;
        accesses.list.push(access);
    }
    for record in compiler.records.derived_from("AddressStep") {
        let value = record.field("Step")?;
        let step = compiler.opcodes.get(value)?;
        let slots = compiler.target.instructions.slots(step);
        let sets_flags = !compiler.target.instructions.implicit_defs(step).is_empty();
        if slots.len() < 3 || registers_in(slots) != 2 || !slots[0].is_def || slots[1].is_def || sets_flags {
            return Err(value.mismatch("an instruction with a result, a register and then constants, and no `Defs`"));
        }
        accesses.steps.push((step, if record.field("Subtracts")?.bool()? { -1 } else { 1 }));
    }
    Ok(accesses)
}

/// How many registers the operands start with.
fn registers_in(slots: &[Slot]) -> usize {
    slots.iter().take_while(|slot| slot.class != RegClass::NONE).count()
}

fn access(compiler: &Compiler<'_>, record: Record<'_>) -> Result<OffsetAccess> {
    let (instructions, list) = (&compiler.target.instructions, record.field("Forms")?);
    let first = compiler.opcodes.get(list.list()?.get(0).ok_or_else(|| list.mismatch("at least one instruction"))?)?;
    let registers = registers_in(instructions.slots(first)).saturating_sub(1).max(1);
    let memory = |opcode| [InstFlags::MAY_LOAD, InstFlags::MAY_STORE].map(|flag| instructions.is(opcode, flag));
    let offsets = usize::from(instructions.slots(first).len() > registers + 1);
    let checked = |value: Value<'_>, moved: usize, steps: bool| {
        let opcode = compiler.opcodes.get(value)?;
        let slots = instructions.slots(opcode);
        let base = moved + usize::from(steps);
        let has_operands = slots.len() == base + 1 + offsets && registers_in(slots) == base + 1;
        if !has_operands || slots[base].tied_to.is_some() != steps {
            let tied = if steps { " that is tied to an output" } else { "" };
            let offset = ["no offset", "an offset"][offsets];
            return Err(value.mismatch(&format!("an instruction with {moved} registers, a base{tied}, and {offset}")));
        }
        match memory(opcode) {
            own @ [loads, stores] if own == memory(first) && loads != stores => Ok(opcode),
            _ => Err(value.error("the instructions of this record must all have `mayLoad`, or all `mayStore`")),
        }
    };
    let optional =
        |name, moved, steps| record.field(name)?.if_set().map_or(Ok(Opcode::NONE), |it| checked(it, moved, steps));
    if registers > 1 && record.field("Paired")?.if_set().is_some() {
        return Err(record.error("only an instruction that moves one register can be `Paired`"));
    }
    if offsets == 0 && record.field("Paired")?.if_set().or(record.field("PreIndexed")?.if_set()).is_some() {
        return Err(record.error("an instruction without an offset can only be `PostIndexed`"));
    }
    Ok(OffsetAccess {
        forms: list.list()?.iter().map(|form| checked(form, registers, false)).collect::<Result<_>>()?,
        registers: registers as u8,
        bytes: registers as u32 * bounded(record.field("Bytes")?, 1, 1 << 16)?,
        paired: optional("Paired", 2, false)?,
        pre_indexed: optional("PreIndexed", registers, true)?,
        post_indexed: optional("PostIndexed", registers, true)?,
    })
}
