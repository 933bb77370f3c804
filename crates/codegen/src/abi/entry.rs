//! The callee's side: the entry, landing pads and returns.

use base::{Diagnostic, Slice};
use ops::{Access, Op, Vt};
use smallvec::SmallVec;
use target::Reg;
use target::calling::{Assignment, Passed, Piece, Place, VarArgs};

use super::values::{self, InRegisters, PassedList, Plan, boundary_node, deliver, stack_slot};
use super::{Arrival, Lowering, Signature, SignatureId, Values, calls};
use crate::dag::Value;
use crate::tables::{Boundary, Placement, StackObject};

/// Lowers an `Arguments` node, which is the first of its block.
pub fn arguments<'t>(l: &mut impl Lowering<'t>, node: Value, results: &[Value]) {
    let signatures = &l.dag().tables.abi.signatures;
    let own = signatures[SignatureId::OWN];
    let values = match Arrival::from_data(l.dag()[node].data) {
        Arrival::Results(call) => Ok(calls::arriving_results(l, signatures[call])),
        Arrival::Exception => exception(l, own),
        Arrival::Entry => values::plan(l, own).map(|plan| entry(l, own, &plan)),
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

fn entry<'t>(l: &mut impl Lowering<'t>, own: Signature, plan: &Plan) -> Values {
    let assignment = &plan.arguments;
    let variadic =
        l.target().calling.conventions[own.convention].variadic.as_ref().filter(|_| l.dag().tables.abi.starts_va_list);
    let mut registers = values::registers(assignment);
    let named = registers.len();
    registers.extend(variadic.map(|variadic| unnamed_registers(l, variadic, assignment)).unwrap_or_default());
    let received = boundary_node(l, Op::LiveIn, &[], &[], &registers, Boundary::default());
    let va_list = variadic.map(|variadic| save_unnamed(l, variadic, assignment, &received[named..]));
    let mut in_registers = received.into_iter();
    let mut values = Values::new();
    for (&passed, &passing) in plan.passed.iter().zip(&assignment.values) {
        let pieces = assignment.pieces_of(passing);
        let placed: Values = pieces.iter().map(|&piece| receive(l, piece, passed, &mut in_registers)).collect();
        values.push(values::join(l, &placed, passed, passing, pieces));
    }
    let result_address = plan.passed.iter().position(|passed| passed.is_sret).map(|position| values[position]);
    let state = &mut l.dag_mut().tables.abi;
    (state.result_address, state.incoming_bytes) = (result_address.unwrap_or_default(), assignment.stack_bytes);
    note_callee_saved(l, own);
    if plan.results.is_none() {
        values.remove(0);
    }
    values.extend(va_list.unwrap_or_default());
    values
}

fn receive<'t>(
    l: &mut impl Lowering<'t>,
    piece: Piece,
    passed: Passed,
    in_registers: &mut impl Iterator<Item = Value>,
) -> Value {
    match piece.place {
        Place::Stack(offset) => {
            let (address, align) = stack_slot(l, Placement::Incoming, offset, piece.placed.bytes(), 1);
            let invariant = !l.dag().tables.abi.reuses_incoming;
            l.load(piece.placed, address, Access { invariant, ..Access::new(piece.placed, align) })
        }
        Place::Copy(offset, _) => {
            stack_slot(l, Placement::Incoming, offset, passed.by_value.map_or(0, |it| it.size), 1).0
        }
        Place::Register(_) | Place::RegisterStack => in_registers.next().unwrap_or_else(|| l.undef(piece.placed)),
    }
}

fn note_callee_saved<'t>(l: &mut impl Lowering<'t>, own: Signature) {
    let (target, results) = (l.target(), returned(l, own).1);
    let saved = target.calling.conventions[own.convention].callee_saved.iter().copied();
    let tables = &mut l.dag_mut().tables;
    tables.abi.callee_saved = Slice::append(&mut tables.registers, saved.filter(|&reg| results.is_free(target, reg)));
}

/// Those of `registers` that come after the last one that holds a named argument.
fn remaining<'r>(target: &target::Target, assignment: &Assignment, registers: &'r [Reg]) -> &'r [Reg] {
    &registers[registers.iter().rposition(|&reg| !assignment.is_free(target, reg)).map_or(0, |last| last + 1)..]
}

/// The registers that may hold variable arguments: the integer ones, then the vector ones.
fn unnamed_registers<'t>(
    l: &mut impl Lowering<'t>,
    variadic: &VarArgs,
    assignment: &Assignment,
) -> SmallVec<[(Reg, Vt); 8]> {
    let (target, slot) = (l.target(), Vt::int(variadic.slot_size * 8));
    let mut registers: SmallVec<_> =
        remaining(target, assignment, &variadic.registers).iter().map(|&reg| (reg, slot)).collect();
    if let Some(area) = &variadic.save_area
        && !l.dag().tables.abi.avoids_vectors
        && *l.part_types(area.vector_type) == [area.vector_type]
    {
        registers
            .extend(remaining(target, assignment, &area.vector_registers).iter().map(|&reg| (reg, area.vector_type)));
    }
    registers
}

/// Stores the values of [`unnamed_registers`], and returns the fields of a `va_list`.
fn save_unnamed<'t>(
    l: &mut impl Lowering<'t>,
    variadic: &VarArgs,
    assignment: &Assignment,
    received: &[Value],
) -> Values {
    let (target, slot) = (l.target(), i64::from(variadic.slot_size));
    let integers = remaining(target, assignment, &variadic.registers).len();
    let on_stack = i64::from(assignment.stack_bytes.next_multiple_of(variadic.slot_size));
    let Some(area) = &variadic.save_area else {
        let convention = l.dag().tables.abi.signatures[super::SignatureId::OWN].convention;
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
    let vectors_start = (variadic.registers.len() as u64 * slot as u64).next_multiple_of(vector as u64) as i64;
    let size = vectors_start + area.vector_registers.len() as i64 * vector;
    let next_integer = (variadic.registers.len() - integers) as i64 * slot;
    let next_vector = size - remaining(target, assignment, &area.vector_registers).len() as i64 * vector;
    let object = l.dag_mut().tables.local_object(size as u64, vector as u64);
    let saved = l.dag_mut().frame_address(object);
    store_all(l, saved, next_integer, &received[..integers]);
    store_all(l, saved, next_vector, &received[integers..]);
    [l.int(Vt::I32, next_integer), l.int(Vt::I32, next_vector), incoming(l, on_stack, 0, slot as u64), saved].into()
}

fn incoming<'t>(l: &mut impl Lowering<'t>, offset: i64, size: u64, align: u64) -> Value {
    let object = l.dag_mut().tables.objects.push(StackObject { size, align, placement: Placement::Incoming(offset) });
    l.dag_mut().frame_address(object)
}

fn store_all<'t>(l: &mut impl Lowering<'t>, base: Value, mut offset: i64, values: &[Value]) {
    for &value in values {
        let (vt, address) = (l.type_of(value), l.offset(base, offset));
        l.store(value, address, Access::new(vt, vt.bytes().into()));
        offset += i64::from(vt.bytes());
    }
}

/// What the function returns in registers, and whether that is its results rather than their address or nothing.
fn returned<'t>(l: &mut impl Lowering<'t>, own: Signature) -> (PassedList, Assignment, bool) {
    let (results, places) = values::plan_results(l, own);
    let returns_address = l.target().calling.conventions[own.convention].returns_sret
        && l.dag().tables.abi.result_address != Value::NONE
        && (results.is_empty() || places.is_none());
    match places {
        Some(places) if !returns_address => (results, places, true),
        _ => {
            let address: PassedList =
                returns_address.then(|| values::result_pointer(l.dag().pointer)).into_iter().collect();
            let places = values::assign(l, own, true, &address).unwrap_or_default();
            (address, places, false)
        }
    }
}

/// Lowers an `AbstractReturn`, whose operands are already legalized.
pub fn ret<'t>(l: &mut impl Lowering<'t>, node: Value) {
    let state = &mut l.dag_mut().tables.abi;
    if std::mem::take(&mut state.has_left) {
        return;
    }
    let (own, address) = (state.signatures[SignatureId::OWN], state.result_address);
    let mut results = Values::from_slice(l.dag().operands(node));
    let (passed, places, is_direct) = returned(l, own);
    if !is_direct && address != Value::NONE {
        let (slots, _) =
            values::in_memory(own.results.of(&l.dag().tables.abi.passed), l.target().frame.layout.stack_alignment);
        for ((access, offset), &result) in slots.into_iter().zip(&results) {
            let slot = l.offset(address, offset);
            l.store(result, slot, access);
        }
        results = Values::from_slice(&[address]);
    }
    let mut placed = Values::new();
    for ((&result, &passed), &passing) in results.iter().zip(&passed).zip(&places.values) {
        placed.extend(values::split(l, result, passed, passing, places.pieces_of(passing)));
    }
    let mut in_registers = InRegisters::new();
    for (&value, piece) in placed.iter().zip(&places.pieces).rev() {
        match piece.place {
            Place::Register(reg) => in_registers.push((reg, value)),
            _ => drop(values::register_stack(l, "regstack_push", Vt::NONE, &[value])),
        }
    }
    l.dag_mut().tables.abi.results_on_register_stack = (placed.len() - in_registers.len()) as u8;
    boundary_node(l, Op::Return, &[], &in_registers, &[], Boundary::default());
}
