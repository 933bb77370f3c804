//! The stack's layout, and the relations between instructions that the last stages of the compiler use.

mod accesses;
mod hardening;
pub(crate) mod sequences;

use base::Result;
use tablegen::{Record, Value};
use target::frame::{ExtraState, Guard, ImpliedTest, Layout, MemoryForm, Mode, Setter};
use target::{Opcode, Reg, RegClass, Shape, Slot};

use crate::{Compiler, Variable, bounded};

const MOST_BYTES: u32 = 1 << 24;

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    if let Some(record) = compiler.only("FrameLayout")? {
        compiler.target.frame.layout = layout(compiler, record)?;
    }
    if let Some(record) = compiler.only("ModeSetter")? {
        compiler.target.frame.mode = Some(mode(compiler, record)?);
    }
    hardening::compile(compiler)?;
    compiler.target.frame.accesses = accesses::compile(compiler)?;
    for record in compiler.records.derived_from("ReservingFeature") {
        let feature = compiler.features.find(record).ok_or_else(|| record.error("this must be a feature"))?;
        let reg = compiler.regs.get(record.field("Reserved")?)?;
        compiler.target.frame.reserving_features.push((feature, reg));
    }
    for record in compiler.records.derived_from("ExtraState") {
        let state = ExtraState {
            what: record.field("What")?.str()?.to_owned(),
            classes: compiler.classes.list(record.field("RegClasses")?)?,
            requires: compiler.requirement(record)?,
        };
        compiler.target.frame.extra_states.push(state);
    }
    guards(compiler)?;
    if let Some(record) = compiler.only("SaveStates")? {
        compiler.target.frame.saved_states = saved_states(record, 8 * compiler.target.frame.layout.word)?;
    }
    sequences::compile(compiler)?;
    opposites(compiler)?;
    implied_tests(compiler)?;
    let forms = compiler.records.derived_from("MemoryForm").map(|record| memory_form(compiler, record));
    compiler.target.frame.memory_forms = forms.collect::<Result<_>>()?;
    compiler.target.frame.memory_forms.sort_by_key(|form| form.register);
    Ok(())
}

fn layout(compiler: &Compiler<'_>, record: Record<'_>) -> Result<Layout> {
    let optional = |name| record.field(name)?.if_set().map_or(Ok(Reg::NONE), |value| compiler.regs.get(value));
    let alignment = |name| power_of_two(record.field(name)?);
    let word = 1 << compiler.target.byte_pointer_shift();
    for name in ["StackAlignment", "StackBias", "PushedByCall", "RedZone"] {
        if record.field(name)?.int()? % word != 0 {
            return Err(record
                .field(name)?
                .error(format!("`{name}` counts bytes, and must be whole words of {word} bytes")));
        }
    }
    Ok(Layout {
        stack_pointer: compiler.regs.get(record.field("StackPointer")?)?,
        stack_alignment: alignment("StackAlignment")?,
        word: compiler.target.pointer_bits.div_ceil(8).next_power_of_two(),
        frame_pointer: optional("FramePointer")?,
        frame_pointer_is_at_top: record.field("FramePointerIsAtTop")?.bool()?,
        base_pointer: optional("BasePointer")?,
        stack_bias: bounded(record.field("StackBias")?, 0, MOST_BYTES)?,
        link_register: optional("LinkRegister")?,
        pushed_by_call: bounded(record.field("PushedByCall")?, 0, MOST_BYTES)?,
        scratch_register: optional("ScratchRegister")?,
        red_zone: bounded(record.field("RedZone")?, 0, MOST_BYTES)?,
        probe_interval: alignment("ProbeInterval")?,
        min_function_alignment: alignment("MinFunctionAlignment")?,
        function_alignment: alignment("FunctionAlignment")?,
        loop_alignment: alignment("LoopAlignment")?,
        fetch_block: alignment("FetchBlock")?,
    })
}

fn guards(compiler: &mut Compiler<'_>) -> Result<()> {
    let space = |record: Record<'_>| bounded(record.field("AddressSpace")?, 0, u16::MAX);
    for record in compiler.records.derived_from("StackGuard") {
        let systems = record.field("Systems")?.list()?.iter().map(|system| Ok(system.str()?.to_owned()));
        let guard = Guard {
            address_space: space(record)?,
            address: record.field("Address")?.int()?,
            systems: systems.collect::<Result<_>>()?,
            requires: compiler.requirement(record)?,
        };
        compiler.target.frame.guards.push(guard);
    }
    for record in compiler.records.derived_from("StackGuardSegment") {
        compiler.target.frame.guard_segments.push((record.field("Name")?.str()?.to_owned(), space(record)?));
    }
    Ok(())
}

fn saved_states(record: Record<'_>, word_bits: u32) -> Result<Vec<(String, u16)>> {
    let (states, positions) = (record.field("States")?.list()?, record.field("Positions")?);
    if positions.list()?.len() != states.len() {
        return Err(positions.mismatch("one number for each of the `States`"));
    }
    let saved = states.iter().zip(positions.list()?.iter()).map(|(state, position)| {
        let (state, bit) = (state.def()?, bounded(position, 0, u16::MAX)?);
        match i64::from(u32::from(bit) % word_bits) + state.field("Width")?.int()? <= word_bits.into() {
            true => Ok((state.name().to_owned(), bit)),
            false => Err(position.mismatch("a position at which the state lies within one word")),
        }
    });
    saved.collect()
}

fn power_of_two(value: Value<'_>) -> Result<u32> {
    Some(bounded(value, 1, MOST_BYTES)?)
        .filter(|bytes| bytes.is_power_of_two())
        .ok_or_else(|| value.mismatch("a power of two"))
}

fn mode(compiler: &mut Compiler<'_>, record: Record<'_>) -> Result<Mode> {
    let first = (record.field("Setter")?, false);
    let others = record.field("MoreSetters")?.list()?.iter().map(|setter| (setter, false));
    let kept = record.field("KeptSetters")?.list()?.iter().map(|setter| (setter, true));
    let (mut fields, mut setters) = (Vec::new(), Vec::new());
    for (written, is_kept) in [first].into_iter().chain(others).chain(kept) {
        let opcode = compiler.opcodes.get(written)?;
        let operands = &compiler.named_operands[opcode];
        if operands.len() != compiler.target.instructions.slots(opcode).len() {
            return Err(written.mismatch("an instruction whose operands are immediates and registers"));
        }
        let field = |operand: &crate::NamedOperand<'_>| {
            let known = fields.iter().position(|name| name == operand.name);
            fields.extend(known.is_none().then(|| operand.name.to_owned()));
            known.unwrap_or(fields.len() - 1) as u8
        };
        setters.push(Setter { opcode, fields: operands.iter().map(field).collect(), is_kept });
    }
    let field_count = u8::try_from(fields.len()).map_err(|_| record.error("a mode can have at most 255 fields"))?;
    let names: Vec<String> = fields.iter().cloned().chain(fields.iter().map(|name| format!("old_{name}"))).collect();
    let variables: Vec<_> = names.iter().map(|name| (name.as_str(), Variable::Int)).collect();
    Ok(Mode { setters, field_count, suffices: compiler.hook(record.field("Suffices")?, &variables)? })
}

fn opposites(compiler: &mut Compiler<'_>) -> Result<()> {
    for record in compiler.records.derived_from("OppositeBranches") {
        let first = compiler.opcodes.get(record.field("First")?)?;
        let second = compiler.opcodes.get(record.field("Second")?)?;
        if !are_alike(compiler.target.instructions.slots(first), compiler.target.instructions.slots(second)) {
            return Err(record.error("opposite branches must have the same operands"));
        }
        compiler.target.frame.opposite_branches.extend([[first, second], [second, first]]);
    }
    for record in compiler.records.derived_from("OppositeConditions") {
        let kind = compiler.operands.get(record.field("Condition")?)?;
        for pair in record.field("Pairs")?.list()?.iter() {
            let values = pair.list()?.iter().map(Value::int).collect::<Result<Vec<_>>>()?;
            let &[first, second] = values.as_slice() else { return Err(pair.mismatch("two numbers")) };
            compiler.target.frame.opposite_conditions.extend([(kind, [first, second]), (kind, [second, first])]);
        }
    }
    Ok(())
}

fn implied_tests(compiler: &mut Compiler<'_>) -> Result<()> {
    for record in compiler.records.derived_from("ImpliedTest") {
        let test = compiler.opcodes.get(record.field("Test")?)?;
        let condition = compiler.operands.get(record.field("Condition")?)?;
        let mut values = record.field("Allowed")?.list()?.iter();
        let allowed = values.try_fold(0, |set, value| bounded(value, 0_u8, 63).map(|bit| set | 1_u64 << bit))?;
        let setters = compiler.opcodes.list(record.field("Setters")?)?;
        if setters.iter().any(|&setter| compiler.target.instructions[setter].def_count == 0) {
            return Err(record.field("Setters")?.mismatch("instructions that have a result"));
        }
        let rules = setters.into_iter().map(|setter| ImpliedTest { test, setter, condition, allowed });
        compiler.target.frame.implied_tests.extend(rules);
    }
    compiler.target.frame.implied_tests.sort_by_key(|rule| (rule.test, rule.setter));
    Ok(())
}

fn are_alike(a: &[Slot], b: &[Slot]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.class == b.class && a.is_def == b.is_def)
}

fn memory_form(compiler: &Compiler<'_>, record: Record<'_>) -> Result<MemoryForm> {
    let register = compiler.opcodes.get(record.field("RegisterForm")?)?;
    let memory = compiler.opcodes.get(record.field("InMemory")?)?;
    let found = (0..compiler.target.instructions.slots(register).len()).find_map(|position| {
        let length = address_length(compiler, register, memory, position)?;
        Some(MemoryForm { register, memory, position: position as u8, length: length as u8 })
    });
    found.ok_or_else(|| {
        let [register, memory] = [register, memory].map(|opcode| compiler.target.opcode_name(opcode));
        record.error(format!("`{memory}` must have the operands of `{register}`, with an address for one register"))
    })
}

/// The number of flat operands of the address that `memory` has for the operand of `register` at `position`.
fn address_length(compiler: &Compiler<'_>, register: Opcode, memory: Opcode, position: usize) -> Option<usize> {
    let [mut with_register, mut with_address] =
        [register, memory].map(|opcode| compiler.target.instructions.slots(opcode).to_vec());
    let replaced = with_register[position];
    let Shape::Compound { parts, .. } = &compiler.target.operands[with_address.get(position)?.starts.some()?].shape
    else {
        return None;
    };
    let address: Vec<Slot> = with_address.drain(position..position + parts.len()).collect();
    if let Some(tied) = replaced.tied_to.map(usize::from) {
        (tied > position).then(|| with_register.remove(tied))?;
    }
    with_register.remove(position);
    let is_address =
        matches!(address[..], [base, offset, ..] if base.class != RegClass::NONE && offset.class == RegClass::NONE);
    (replaced.class != RegClass::NONE && is_address && are_alike(&with_register, &with_address))
        .then_some(address.len())
}
