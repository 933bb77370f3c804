//! The caller's side.

use base::{Diagnostic, Slice};
use ops::{Access, Extension, Op, Vt};
use smallvec::SmallVec;
use target::calling::{Assignment, ConventionId, Passed, Place};

use super::values::{self, InRegisters, Plan, boundary_node, deliver, stack_slot};
use super::{Continuation, Lowering, Signature, SignatureId, Values};
use crate::dag::Value;
use crate::frame_policy::Preserves;
use crate::tables::{Boundary, FrameObject, Placement};
use crate::transfer::{Block, Mover};

const MUST_TAIL_NEEDS: &str =
    "that needs a pattern for `tailcall`, the same preserved registers, and no more arguments on the stack";

/// Lowers an `AbstractCall`, whose operands are already legalized.
pub fn call<'t>(l: &mut impl Lowering<'t>, node: Value, results: &[Value]) {
    let id = SignatureId(l.dag()[node].data);
    let operands = SmallVec::<[Value; 8]>::from_slice(l.dag().operands(node));
    let mut signature = l.dag().tables.abi.signatures[id];
    let values = lower(l, &mut signature, operands[0], &operands[1..]);
    l.dag_mut().tables.abi.signatures[id] = signature;
    deliver(l, results, &values);
}

/// Calls the routine that libgcc or the C library calls `name`. Without a result, the value means nothing.
pub fn runtime_call<'t>(l: &mut impl Lowering<'t>, name: &str, arguments: &[(Value, Extension)], result: Vt) -> Value {
    let target = l.target();
    let results = match super::runtime_routine(l.dag_mut(), target, name, arguments, result) {
        Ok((callee, mut signature)) => {
            let arguments: Values = arguments.iter().map(|argument| argument.0).collect();
            lower(l, &mut signature, callee, &arguments)
        }
        Err(error) => failed(l, error),
    };
    results.first().copied().unwrap_or_else(|| l.undef(result))
}

fn failed<'t>(l: &mut impl Lowering<'t>, error: Diagnostic) -> Values {
    l.fail(error);
    Values::new()
}

/// Returns the results, unless they arrive elsewhere or never.
fn lower<'t>(l: &mut impl Lowering<'t>, signature: &mut Signature, callee: Value, arguments: &[Value]) -> Values {
    let plan = match values::plan(l, *signature) {
        Ok(plan) => plan,
        Err(error) => return failed(l, error),
    };
    let is_tail = is_tail_call(l, *signature, &plan);
    if signature.continuation == Continuation::MustReturn && !is_tail {
        return failed(l, Diagnostic::error("this `musttail` call cannot be a jump").note(MUST_TAIL_NEEDS));
    }
    let mut arguments = SmallVec::<[Value; 8]>::from_slice(arguments);
    if plan.results.is_none() {
        arguments.insert(0, result_address(l, signature, &plan, is_tail));
    }
    let stack_bytes = if is_tail { 0 } else { plan.arguments.stack_bytes };
    if stack_bytes != 0 && l.dag().tables.has_dynamic_stack {
        // What `alloca` has taken starts right at the stack pointer.
        let (target, bytes) = (l.target(), l.index(stack_bytes.into()));
        signature.old_stack = super::grow_stack(l, target, bytes, plan.arguments.stack_align.into())[0];
    }
    let mut in_registers = place_arguments(l, &plan, &arguments, is_tail);
    count_vector_registers(l, *signature, &plan.arguments, &mut in_registers);
    let Signature { may_unwind, returns_twice, .. } = *signature;
    let preserved = if signature.preserves_nothing { Slice::default() } else { preserved(l, signature.convention) };
    let boundary = Boundary { preserved, stack_bytes, may_unwind, returns_twice, ..Boundary::default() };
    if is_tail || signature.continuation == Continuation::Edges {
        l.dag_mut().tables.abi.has_left = is_tail;
        return boundary_node(
            l,
            if is_tail { Op::TailCall } else { Op::Call },
            &[callee],
            &in_registers,
            &[],
            boundary,
        );
    }
    let result_registers = plan.results.as_ref().map(values::registers).unwrap_or_default();
    let received = boundary_node(l, Op::Call, &[callee], &in_registers, &result_registers, boundary);
    take_results(l, *signature, &plan.returned, plan.results.as_ref(), &received)
}

fn is_tail_call<'t>(l: &mut impl Lowering<'t>, signature: Signature, plan: &Plan) -> bool {
    let state = &l.dag().tables.abi;
    let (own, has_result_address, room) =
        (state.signatures[SignatureId::OWN], state.result_address.some().is_some(), state.incoming_bytes);
    let conventions = &l.target().calling.conventions;
    let saves_as_much = own.convention == signature.convention
        || conventions[own.convention].callee_saved == conventions[signature.convention].callee_saved;
    let policy = &l.dag().tables.frame;
    let has_pattern = l.target().selection.roots.binary_search_by_key(&Op::TailCall, |root| root.op).is_ok();
    match signature.continuation {
        _ if !has_pattern => false,
        _ if policy.preserves == Preserves::All => false,
        _ if signature.preserves_nothing && policy.preserves != Preserves::Nothing => false,
        Continuation::MustReturn => saves_as_much && plan.arguments.stack_bytes <= room,
        Continuation::Return if saves_as_much && !has_result_address => {
            let Some(results) = &plan.results else { return false };
            let needs_no_frame = plan.arguments.stack_bytes == conventions[signature.convention].reserved_stack
                && plan.arguments.values.iter().all(|value| !value.is_indirect)
                && plan.passed.iter().all(|value| value.by_value.is_none());
            let leaves_nothing =
                own.results.is_empty() && results.pieces.iter().all(|it| it.place != Place::RegisterStack);
            needs_no_frame
                && (leaves_nothing || values::plan_results(l, own).1.is_some_and(|own| own.pieces == results.pieces))
        }
        _ => false,
    }
}

/// The hidden argument of a call whose results fit no registers.
fn result_address<'t>(l: &mut impl Lowering<'t>, signature: &mut Signature, plan: &Plan, is_tail: bool) -> Value {
    if let Some(own) = l.dag().tables.abi.result_address.some().filter(|_| is_tail) {
        return own;
    }
    let align = l.target().frame.layout.stack_alignment;
    let (_, size) = values::in_memory(&plan.returned, align);
    signature.result_slot = l.dag_mut().tables.local_object(size, align.into());
    l.dag_mut().frame_address(signature.result_slot)
}

fn copy<'t>(l: &mut impl Lowering<'t>, to: Value, from: Value, size: u32, align: u64) {
    let mover = Mover::new(l.target(), l.features(), l.dag().tables.abi.avoids_vectors);
    mover.copy(l, to, from, Block { size: size.into(), align, is_volatile: false });
}

/// A copy of a `byval` argument in this function's frame.
fn local_copy<'t>(l: &mut impl Lowering<'t>, value: Value, passed: Passed) -> Value {
    let Some(block) = passed.by_value else { return value };
    let object = l.dag_mut().tables.local_object(block.size.into(), block.align.into());
    let address = l.dag_mut().frame_address(object);
    copy(l, address, value, block.size, block.align.into());
    address
}

/// Stores what goes on the stack, and returns what goes in registers.
fn place_arguments<'t>(l: &mut impl Lowering<'t>, plan: &Plan, arguments: &[Value], is_tail: bool) -> InRegisters {
    let assignment = &plan.arguments;
    // Splitting may call the runtime, and a tail call overwrites what it copies from, so nothing is stored until all is read.
    let mut placed = SmallVec::<[(Value, Passed); 8]>::new();
    for ((&argument, &passed), &passing) in arguments.iter().zip(&plan.passed).zip(&assignment.values) {
        let pieces = assignment.pieces_of(passing);
        let is_copied_in_place = matches!(pieces[0].place, Place::Copy(..)) && !is_tail;
        let value = if is_copied_in_place { argument } else { local_copy(l, argument, passed) };
        placed.extend(values::split(l, value, passed, passing, pieces).into_iter().map(|piece| (piece, passed)));
    }
    let (area, mut in_registers) =
        (if is_tail { Placement::Incoming } else { Placement::Outgoing }, InRegisters::new());
    for ((value, passed), piece) in placed.into_iter().zip(&assignment.pieces) {
        match (piece.place, passed.by_value) {
            (Place::Register(reg), _) => in_registers.push((reg, value)),
            (Place::Stack(offset), _) => {
                let (address, align) = stack_slot(l, area, offset, piece.placed.bytes(), assignment.stack_align);
                l.store(value, address, Access::new(piece.placed, align));
            }
            (Place::Copy(offset, _), Some(block)) => {
                let (address, align) = stack_slot(l, area, offset, block.size, assignment.stack_align);
                copy(l, address, value, block.size, align.min(block.align.into()));
            }
            _ => l.fail(Diagnostic::error("only results can be on a register stack")),
        }
    }
    in_registers
}

fn count_vector_registers<'t>(
    l: &mut impl Lowering<'t>,
    signature: Signature,
    assignment: &Assignment,
    in_registers: &mut InRegisters,
) {
    let target = l.target();
    let variadic = target.calling.conventions[signature.convention].variadic.as_ref().filter(|_| signature.is_variadic);
    if let Some(area) = variadic.and_then(|variadic| variadic.save_area.as_ref())
        && let Some((reg, vt)) = area.count
    {
        let used = area.vector_registers.iter().filter(|&&reg| !assignment.is_free(target, reg)).count();
        in_registers.push((reg, l.int(vt, used as i64)));
    }
}

fn preserved<'t>(l: &mut impl Lowering<'t>, convention: ConventionId) -> Slice {
    let (registers, saved) = (&l.target().registers, &l.target().calling.conventions[convention].callee_saved);
    // The allocator cannot tell a register from its only part, so a part that is preserved is of no use to it.
    let is_whole =
        |&reg: &target::Reg| registers.wholes(reg).iter().all(|&it| registers.units(it) != registers.units(reg));
    let tables = &mut l.dag_mut().tables;
    if let Some(known) = tables.abi.preserved.iter().find(|known| known.0 == convention) {
        return known.1;
    }
    let list = Slice::append(&mut tables.registers, saved.iter().copied().filter(is_whole));
    tables.abi.preserved.push((convention, list));
    list
}

/// The results of a call that ended the previous block.
pub(super) fn arriving_results<'t>(l: &mut impl Lowering<'t>, signature: Signature) -> Values {
    let (returned, results) = values::plan_results(l, signature);
    let registers = results.as_ref().map(values::registers).unwrap_or_default();
    let mut received = Values::new();
    if !registers.is_empty() {
        received = boundary_node(l, Op::LiveIn, &[], &[], &registers, Boundary::default());
    }
    take_results(l, signature, &returned, results.as_ref(), &received)
}

fn take_results<'t>(
    l: &mut impl Lowering<'t>,
    signature: Signature,
    returned: &[Passed],
    results: Option<&Assignment>,
    received: &[Value],
) -> Values {
    let mut received = received.iter().copied();
    let pieces = results.map_or(&[][..], |results| &results.pieces);
    let placed: Values = pieces
        .iter()
        .filter_map(|piece| match piece.place {
            Place::RegisterStack => Some(values::register_stack(l, "regstack_pop", piece.placed, &[])),
            _ => received.next(),
        })
        .collect();
    if let Some(old) = signature.old_stack.some() {
        let target = l.target();
        super::set_stack_pointer(l, target, old);
    }
    let Some(results) = results else { return load_results(l, signature.result_slot, returned) };
    let is_trusted = l.target().calling.conventions[signature.convention].trusts_extended_results;
    let join = |(&passed, &passing): (&Passed, &target::calling::Passing)| {
        let passed = if is_trusted { passed } else { Passed { extension: Extension::Any, ..passed } };
        values::join(l, passing.pieces.of(&placed), passed, passing, results.pieces_of(passing))
    };
    returned.iter().zip(&results.values).map(join).collect()
}

fn load_results<'t>(l: &mut impl Lowering<'t>, slot: FrameObject, returned: &[Passed]) -> Values {
    let base = l.dag_mut().frame_address(slot);
    let (slots, _) = values::in_memory(returned, l.target().frame.layout.stack_alignment);
    let load = |(access, offset): (Access, i64)| {
        let address = l.offset(base, offset);
        l.load(access.memory, address, access)
    };
    slots.into_iter().map(load).collect()
}
