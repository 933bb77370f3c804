//! The callee's side: the entry, landing pads and returns.

use std::sync::Arc;

use base::{Diagnostic, Slice};
use ops::{Access, CondCode, Op, Vt};
use smallvec::SmallVec;
use target::Reg;
use target::calling::{Assignment, Bank, Content, Passed, Piece, Place, VaField, VarArgs};

use super::exits::{incoming, moving_top};
use super::plan::{self, Plan};
use super::values::{self, InRegisters, boundary_node, deliver, stack_slot};
use super::{Lowering, calls, pieces};
use crate::dag::Values;
use crate::dag::{Jump, Value};
use crate::function::{Arrival, Signature, SignatureId};
use crate::function::{Boundary, Placement};

/// Lowers an `Arguments` node, which is the first of its block.
pub fn arguments<'t>(l: &mut impl Lowering<'t>, node: Value, results: &[Value]) {
    let signatures = &l.dag().info.abi.signatures;
    let own = signatures[SignatureId::OWN];
    let values = match l.dag()[node].arrival() {
        Arrival::Results(call) => Ok(calls::arriving_results(l, signatures[call])),
        Arrival::Exception => exception(l, own),
        Arrival::Entry if l.target().calling.conventions[own.convention].cpu_pushes_arguments => pushed_by_cpu(l, own),
        Arrival::Entry => plan::plan(l, own).map(|plan| entry(l, own, plan)),
    };
    let values = values.map_err(|error| l.fail(error)).unwrap_or_default();
    deliver(l, results, &values);
}

fn exception<'t>(l: &mut impl Lowering<'t>, own: Signature) -> Result<Values, Diagnostic> {
    let [exception, selector] = l.target().calling.conventions[own.convention].exception_registers[..] else {
        return Err(Diagnostic::error(
            "the target cannot catch exceptions: its convention has no `ExceptionRegisters`",
        ));
    };
    let registers = [(exception, l.dag().pointer), (selector, l.dag().pointer)];
    Ok(boundary_node(l, Op::LiveIn, &[], &[], &registers, Boundary::default()))
}

/// The entry of an interrupt handler whose last argument lies at the stack pointer.
fn pushed_by_cpu<'t>(l: &mut impl Lowering<'t>, own: Signature) -> Result<Values, Diagnostic> {
    let passed = plan::PassedList::from_slice(own.arguments.of(&l.dag().info.abi.passed));
    let word = l.dag().pointer;
    let (record, words) = passed.split_at(passed.len().min(1));
    let is_word = |it: &Passed| it.by_value.is_none() && it.vt.is_scalar_int() && it.vt <= word;
    if record.iter().any(|it| it.by_value.is_none()) || !words.iter().all(is_word) || !own.results.is_empty() {
        return Err(Diagnostic::error("this handler must take a `byval` record and then words, and return nothing"));
    }
    let bare = Signature { arguments: Slice::default(), is_variadic: false, ..own };
    let plan = plan::plan(l, bare)?;
    entry(l, bare, plan);
    let size = u64::from(word.bytes());
    let popped = word.bytes() * words.len() as u32;
    let info = &mut l.dag_mut().info;
    (info.abi.popped, info.abi.moves_top, info.frame.red_zone) = (popped, popped != 0, 0);
    if !u64::from(popped).is_multiple_of(info.frame.entry_align) {
        info.frame.entry_align = size;
    }
    let first = i64::from(popped) - i64::from(l.target().frame.layout.pushed_by_call);
    let receive = |(passed, position): (&Passed, i64)| {
        let address = incoming(l, first - position * size as i64, size, size);
        if passed.by_value.is_some() {
            return address;
        }
        let value = l.load(word, address, Access::new(word, size));
        l.resize(value, passed.vt, ops::Extension::Any)
    };
    Ok(passed.iter().zip(0..).map(receive).collect())
}

fn entry<'t>(l: &mut impl Lowering<'t>, own: Signature, plan: Arc<Plan>) -> Values {
    let assignment = &plan.arguments;
    let state = &mut l.dag_mut().info.abi;
    state.popped = plan.popped.unwrap_or(0);
    state.reuses_incoming |= plan.popped.is_some();
    state.passes_in_scratch |= plan.takes_scratch;
    let starts_va_list = state.starts_va_list;
    let forwards = own.is_variadic && state.reuses_incoming;
    let variadic = l.target().calling.conventions[own.convention].variadic.as_ref();
    let mut registers = values::registers(assignment);
    let named = registers.len();
    match variadic {
        Some(variadic) if starts_va_list || forwards => registers.extend(unnamed_registers(l, variadic, assignment)),
        None if forwards => l.fail(Diagnostic::error("this convention cannot pass on variable arguments")),
        _ => {}
    }
    let received = boundary_node(l, Op::LiveIn, &[], &[], &registers, Boundary::default());
    let unnamed: InRegisters = registers.iter().map(|it| it.0).zip(received.iter().copied()).skip(named).collect();
    let mut in_registers = received.into_iter();
    let mut values = Values::new();
    let mut homes = Values::new();
    let va_list = variadic.filter(|_| starts_va_list).map(|variadic| save_unnamed(l, variadic, assignment, &unnamed));
    for (&passed, &passing) in plan.passed.iter().zip(&assignment.values) {
        let pieces = assignment.pieces_of(passing);
        let placed: Values = pieces.iter().map(|&piece| receive(l, piece, passed, &mut in_registers)).collect();
        let value = pieces::join(l, &placed, passed, (passing, pieces), &mut homes);
        if passed.by_value.is_some() && !assignment.is_copied(passing) {
            homes.push(value);
        }
        values.push(value);
    }
    let result_address = plan.passed.iter().position(|passed| passed.is_sret).map(|position| values[position]);
    note_callee_saved(l, own, &plan);
    l.progress().in_preserved = plan.in_preserved.iter().map(|&position| values[position]).collect();
    if plan.results.is_none() {
        values.remove(0);
    }
    values.extend(va_list.unwrap_or_default());
    let state = l.progress();
    state.result_address = result_address.unwrap_or(Value::NONE);
    state.homes = homes;
    state.forwarded = unnamed;
    state.plan = Some(plan);
    values
}

fn receive<'t>(
    l: &mut impl Lowering<'t>,
    piece: Piece,
    passed: Passed,
    in_registers: &mut impl Iterator<Item = Value>,
) -> Value {
    match piece.place {
        Place::Stack(_) if piece.content == Content::Nothing => l.undef(piece.placed),
        Place::Stack(offset) => {
            let (address, align) = stack_slot(l, Placement::Incoming, offset, piece.placed.bytes(), 1);
            let invariant = !l.dag().info.abi.reuses_incoming;
            l.load(piece.placed, address, Access { invariant, ..Access::new(piece.placed, align) })
        }
        Place::Copy(offset, _) => {
            let block = passed.by_value.expect("only a `byval` argument is copied to the stack");
            stack_slot(l, Placement::Incoming, offset, block.size, 1).0
        }
        Place::Register(_) => in_registers.next().expect("the entry receives a value for each register of its plan"),
        Place::RegisterStack => {
            l.fail(super::argument_on_register_stack());
            l.undef(piece.carrier)
        }
    }
}

fn note_callee_saved<'t>(l: &mut impl Lowering<'t>, own: Signature, plan: &Plan) {
    let target = l.target();
    let saved = target.calling.conventions[own.convention].callee_saved(l.features()).iter().copied();
    let saved = saved.filter(|reg| !plan.exempt.contains(reg));
    let info = &mut l.dag_mut().info;
    info.abi.callee_saved = Slice::append(&mut info.registers, saved);
}

/// Those of `registers` that come after the last one that holds a named argument.
fn remaining<'r>(target: &target::Target, assignment: &Assignment, registers: &'r [Reg]) -> &'r [Reg] {
    &registers[registers.iter().rposition(|&reg| !assignment.is_free(target, reg)).map_or(0, |last| last + 1)..]
}

/// The registers that may hold variable arguments: the integer ones, the vector ones, and the count of those.
fn unnamed_registers<'t>(
    l: &mut impl Lowering<'t>,
    variadic: &VarArgs,
    assignment: &Assignment,
) -> SmallVec<[(Reg, Vt); 8]> {
    let target = l.target();
    let slot = Vt::int(variadic.slot_size * 8);
    let mut registers: SmallVec<_> =
        remaining(target, assignment, &variadic.registers).iter().map(|&reg| (reg, slot)).collect();
    let Some(area) = &variadic.save_area else { return registers };
    if let Some(vt) = area.vector_registers.first().and_then(|&reg| l.carrier(area.vector_type, reg)) {
        registers.extend(remaining(target, assignment, &area.vector_registers).iter().map(|&reg| (reg, vt)));
    }
    let state = &l.dag().info.abi;
    registers.extend(area.count.filter(|_| state.reuses_incoming || state.avoids_vectors));
    registers
}

/// Stores the values of [`unnamed_registers`], and returns the fields of a `va_list`.
fn save_unnamed<'t>(
    l: &mut impl Lowering<'t>,
    variadic: &VarArgs,
    assignment: &Assignment,
    received: &[(Reg, Value)],
) -> Values {
    let target = l.target();
    let slot = i64::from(variadic.slot_size);
    let integers = remaining(target, assignment, &variadic.registers).len();
    let on_stack = i64::from(assignment.stack_bytes.next_multiple_of(variadic.slot_size));
    let Some(area) = &variadic.save_area else {
        let convention = l.dag().info.abi.signatures[crate::function::SignatureId::OWN].convention;
        if integers > 0 && on_stack != target.calling.conventions[convention].reserved_stack.into() {
            let why = "this convention cannot find variable arguments in registers after a named one on the stack";
            l.fail(base::Diagnostic::error(why));
        }
        let start = on_stack - slot * integers as i64;
        let first = incoming(l, start, integers as u64 * slot as u64, slot as u64);
        store_all(l, first, 0, received);
        return Values::from_slice(&[first]);
    };
    let vector = i64::from(area.vector_type.bytes());
    let size = variadic.end_of(Bank::Vectors);
    let next_integer = (variadic.registers.len() - integers) as i64 * slot;
    let next_vector = size - remaining(target, assignment, &area.vector_registers).len() as i64 * vector;
    let object = l.dag_mut().info.local_object(size as u64, vector as u64);
    let saved = l.dag_mut().frame_address(object);
    store_all(l, saved, next_integer, &received[..integers]);
    match &received[integers..] {
        [vectors @ .., (reg, count)] if area.count.is_some_and(|it| it.0 == *reg) => {
            store_vectors_if_any(l, *count, saved, next_vector, vectors);
        }
        vectors => store_all(l, saved, next_vector, vectors),
    }
    let first = |field: &VaField| match *field {
        VaField::NextOnStack => incoming(l, on_stack, 0, slot as u64),
        VaField::Next(bank) => {
            let next = if bank == Bank::Integers { next_integer } else { next_vector };
            l.int(Vt::I32, next - variadic.origin_of(bank).1)
        }
        VaField::Area => saved,
        VaField::End(bank) => l.offset(saved, variadic.end_of(bank)),
    };
    area.fields.iter().map(first).collect()
}

/// For a function that must leave the vector registers alone unless its caller has used them.
fn store_vectors_if_any<'t>(
    l: &mut impl Lowering<'t>,
    count: Value,
    base: Value,
    offset: i64,
    vectors: &[(Reg, Value)],
) {
    if vectors.is_empty() {
        return;
    }
    // Callers set only the low byte.
    let count = l.resize(count, Vt::I8, ops::Extension::Any);
    let are_used = l.compare_with(CondCode::Ne, count, 0);
    let (store, []) = l.block([]);
    let (done, []) = l.block([]);
    l.branch(are_used, Jump::to(store, &[]), Jump::to(done, &[]));
    l.enter(store);
    store_all(l, base, offset, vectors);
    l.jump(done, &[]);
    l.enter(done);
}

fn store_all<'t>(l: &mut impl Lowering<'t>, base: Value, mut offset: i64, values: &[(Reg, Value)]) {
    for &(_, value) in values {
        let vt = l.type_of(value);
        let address = l.offset(base, offset);
        l.store(value, address, Access::new(vt, vt.bytes().into()));
        offset += i64::from(vt.bytes());
    }
}

/// Lowers an `AbstractReturn`, whose operands are already legalized.
pub fn ret<'t>(l: &mut impl Lowering<'t>, node: Value) {
    let state = l.progress();
    if std::mem::take(&mut state.has_left) {
        return;
    }
    let plan = state.plan.clone().expect("the entry is lowered before any return");
    let address = state.result_address;
    let rise = l.dag().info.abi.popped as i32;
    // What the CPU pushed for a handler has no return address below it.
    let moved = if plan.popped.is_some() { rise } else { 0 };
    let in_registers = moving_top(l, moved, |l| place_results(l, node, &plan, address));
    boundary_node(l, Op::Return, &[], &in_registers, &[], Boundary { rise, ..Boundary::default() });
}

fn place_results<'t>(l: &mut impl Lowering<'t>, node: Value, plan: &Plan, address: Value) -> InRegisters {
    let results = Values::from_slice(l.dag().operands(node));
    if plan.results.is_none() {
        let slots = plan::in_memory(&plan.returned, l.target().frame.layout.stack_alignment);
        for ((access, offset), &result) in slots.zip(&results) {
            let slot = l.offset(address, offset);
            l.store(result, slot, access);
        }
    }
    let (results, passed, places) = match (&plan.returned_address, &plan.results) {
        (Some(places), _) => (&[address][..], &[plan::result_pointer(l.dag().pointer)][..], places),
        (None, Some(places)) => (&results[..], &plan.returned[..], places),
        (None, None) => return InRegisters::new(),
    };
    let mut placed = Values::new();
    for ((&result, &passed), &passing) in results.iter().zip(passed).zip(&places.values) {
        placed.extend(pieces::split(l, result, passed, (passing, places.pieces_of(passing)), &mut std::iter::empty()));
    }
    let mut in_registers = InRegisters::new();
    for (&value, piece) in placed.iter().zip(&places.pieces).rev() {
        match piece.place {
            Place::Register(reg) => in_registers.push((reg, value)),
            _ => drop(values::register_stack(l, "regstack_push", Vt::NONE, &[value])),
        }
    }
    l.dag_mut().info.abi.results_on_register_stack = (placed.len() - in_registers.len()) as u8;
    in_registers
}
