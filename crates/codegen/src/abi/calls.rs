//! The caller's side.

use base::{Diagnostic, Slice};
use ops::{Access, Extension, Op, Vt};
use smallvec::SmallVec;
use target::calling::{Assignment, Content, ConventionId, Passed, Passing, Place};

use super::exits::moving_top;
use super::plan::{self, Plan};
use super::values::{self, InRegisters, boundary_node, deliver, stack_slot};
use super::{Lowering, pieces};
use crate::dag::Value;
use crate::dag::Values;
use crate::dag::memcpy::{Block, Mover};
use crate::function::frame::Preserves;
use crate::function::{Boundary, FrameObject, Placement};
use crate::function::{Continuation, Signature, SignatureId};

const MUST_TAIL_NEEDS: &str = "that needs a pattern for `tailcall`, the same preserved registers with no new argument in them, and no more arguments on the stack";

/// Lowers an `AbstractCall`, whose operands are already legalized.
pub fn call<'t>(l: &mut impl Lowering<'t>, node: Value, results: &[Value]) {
    let id = l.dag()[node].signature();
    let operands = SmallVec::<[Value; 8]>::from_slice(l.dag().operands(node));
    let mut signature = l.dag().info.abi.signatures[id];
    let values = lower(l, &mut signature, operands[0], &operands[1..]);
    l.dag_mut().info.abi.signatures[id] = signature;
    deliver(l, results, &values);
}

/// Calls the routine that libgcc or the C library calls `name`. Without a result, the value means nothing.
pub fn runtime_call<'t>(l: &mut impl Lowering<'t>, name: &str, arguments: &[(Value, Extension)], result: Vt) -> Value {
    let target = l.target();
    let results = match super::runtime_routine(l.dag_mut(), target, name, arguments, result) {
        Ok((callee, arguments, mut signature)) => lower(l, &mut signature, callee, &arguments),
        Err(error) => failed(l, error),
    };
    results.first().copied().unwrap_or_else(|| {
        assert!(result == Vt::NONE || l.has_failed(), "a routine gives the result that its signature has");
        l.undef(result)
    })
}

fn failed<'t>(l: &mut impl Lowering<'t>, error: Diagnostic) -> Values {
    l.fail(error);
    Values::new()
}

/// Returns the results, unless they arrive elsewhere or never.
fn lower<'t>(l: &mut impl Lowering<'t>, signature: &mut Signature, callee: Value, arguments: &[Value]) -> Values {
    let plan = match plan::plan(l, *signature) {
        Ok(plan) => plan,
        Err(error) => return failed(l, error),
    };
    if l.target().calling.conventions[signature.convention].cpu_pushes_arguments {
        return failed(l, Diagnostic::error("an interrupt handler of this convention cannot be called"));
    }
    l.dag_mut().info.abi.passes_in_scratch |= plan.takes_scratch;
    let is_tail = is_tail_call(l, *signature, &plan) && survive_epilogue(l, &plan, arguments);
    if signature.continuation == Continuation::MustReturn && !is_tail {
        return failed(l, Diagnostic::error("this `musttail` call cannot be a jump").note(MUST_TAIL_NEEDS));
    }
    let mut arguments = SmallVec::<[Value; 8]>::from_slice(arguments);
    if plan.results.is_none() {
        arguments.insert(0, result_address(l, signature, &plan, is_tail));
    }
    let stack_bytes = if is_tail { 0 } else { plan.popped.unwrap_or(plan.arguments.stack_bytes) };
    // A callee that pops may have left by tail calls, so the frame is not found from the stack pointer.
    l.dag_mut().info.has_dynamic_stack |= !is_tail && plan.popped.is_some();
    if stack_bytes != 0 && l.dag().info.has_dynamic_stack {
        // What `alloca` has taken starts right at the stack pointer.
        let target = l.target();
        let bytes = l.index(stack_bytes.into());
        signature.old_stack = super::grow_stack(l, target, bytes, plan.arguments.stack_align.into())[0];
    }
    let rise = plan.popped.filter(|_| is_tail).map_or(0, |popped| l.dag().info.abi.popped as i32 - popped as i32);
    let mut in_registers = moving_top(l, rise, |l| place_arguments(l, &plan, &arguments, is_tail.then_some(rise)));
    if signature.continuation == Continuation::MustReturn && signature.is_variadic {
        in_registers.extend_from_slice(&l.progress().forwarded);
    } else {
        count_vector_registers(l, *signature, &plan.arguments, &mut in_registers);
    }
    let Signature { may_unwind, returns_twice, .. } = *signature;
    let [preserved, preserved_parts] =
        if signature.preserves_nothing { Default::default() } else { preserved(l, signature.convention, &plan) };
    let boundary =
        Boundary { preserved, preserved_parts, stack_bytes, rise, may_unwind, returns_twice, ..Boundary::default() };
    if is_tail || signature.continuation == Continuation::Edges {
        l.progress().has_left = is_tail;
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
    take_results(l, *signature, &plan, &received)
}

fn is_tail_call<'t>(l: &mut impl Lowering<'t>, signature: Signature, plan: &Plan) -> bool {
    if !matches!(signature.continuation, Continuation::Return | Continuation::MustReturn) {
        return false;
    }
    let own_plan = &l.progress().plan.clone().expect("the entry is lowered before any call");
    let has_result_address = l.progress().result_address != Value::NONE;
    let state = &l.dag().info.abi;
    let features = l.features();
    let own = state.signatures[SignatureId::OWN];
    let conventions = &l.target().calling.conventions;
    let saves_as_much = own.convention == signature.convention
        || conventions[own.convention].callee_saved(features)
            == conventions[signature.convention].callee_saved(features);
    let preserves = l.dag().info.frame.preserves;
    let breaks_promise =
        preserves == Preserves::All || (signature.preserves_nothing && preserves != Preserves::Nothing);
    if !saves_as_much
        || breaks_promise
        || l.target().selection.roots.binary_search_by_key(&Op::TailCall, |root| root.op).is_err()
    {
        return false;
    }
    if !plan.exempt.iter().all(|reg| own_plan.exempt.contains(reg)) || conventions[own.convention].cpu_pushes_arguments
    {
        return false;
    }
    if plan.popped.is_some() || own_plan.popped.is_some() {
        return may_replace_arguments(l, signature, plan, own_plan, has_result_address);
    }
    if signature.continuation == Continuation::MustReturn {
        let copies = |plan: &Plan| plan.passed.iter().map(|it| (it.vt, it.by_value)).collect::<Vec<_>>();
        let is_alike = copies(plan) == copies(own_plan) && plan.arguments.pieces == own_plan.arguments.pieces;
        let needs_copies = plan.arguments.has_addresses() || plan.passed.iter().any(|it| it.by_value.is_some());
        return is_alike || (!needs_copies && plan.arguments.stack_bytes <= own_plan.arguments.stack_bytes);
    }
    let Some(results) = plan.results.as_ref().filter(|_| !has_result_address) else { return false };
    let needs_no_frame = plan.arguments.stack_bytes == conventions[signature.convention].reserved_stack
        && !plan.arguments.has_addresses()
        && plan.passed.iter().all(|value| value.by_value.is_none());
    let leaves_nothing = own.results.is_empty() && results.pieces.iter().all(|it| it.place != Place::RegisterStack);
    needs_no_frame && (leaves_nothing || own_plan.results.as_ref().is_some_and(|own| own.pieces == results.pieces))
}

/// The epilogue restores the preserved registers, so a tail call can pass in them only what came in them.
fn survive_epilogue<'t>(l: &mut impl Lowering<'t>, plan: &Plan, arguments: &[Value]) -> bool {
    if plan.in_preserved.is_empty() {
        return true;
    }
    let state = l.progress();
    let has_same_places = state.plan.as_ref().is_some_and(|own| own.arguments.pieces == plan.arguments.pieces);
    let hidden = plan.results.is_none().then_some(state.result_address);
    let passed: Values = hidden.into_iter().chain(arguments.iter().copied()).collect();
    let received = state.in_preserved.clone();
    has_same_places
        && received.len() == plan.in_preserved.len()
        && plan
            .in_preserved
            .iter()
            .zip(received)
            .all(|(&at, old)| passed[at] == old || l.parts(passed[at]) == l.parts(old))
}

/// Whether a call can be a jump where the callee pops the arguments, and so may have any number of them.
fn may_replace_arguments<'t>(
    l: &impl Lowering<'t>,
    signature: Signature,
    plan: &Plan,
    own_plan: &Plan,
    has_result_address: bool,
) -> bool {
    let info = &l.dag().info;
    let returns_for_us = match (&plan.results, &own_plan.results) {
        _ if signature.continuation == Continuation::MustReturn => true,
        (Some(results), Some(own)) if !has_result_address => {
            own.pieces == results.pieces
                || own.pieces.is_empty() && results.pieces.iter().all(|it| it.place != Place::RegisterStack)
        }
        (results, own) => results.is_none() && own.is_none(),
    };
    signature.convention == info.abi.signatures[SignatureId::OWN].convention
        && plan.popped.is_some() == own_plan.popped.is_some()
        && returns_for_us
        && !plan.arguments.has_addresses()
        && u64::from(plan.arguments.stack_align) <= info.frame.call_align
}

/// The hidden argument of a call whose results fit no registers.
fn result_address<'t>(l: &mut impl Lowering<'t>, signature: &mut Signature, plan: &Plan, is_tail: bool) -> Value {
    if let Some(own) = l.progress().result_address.some().filter(|_| is_tail) {
        return own;
    }
    let ends = plan.returned.iter().map(|it| u64::from(it.offset) + u64::from(it.vt.bytes().next_power_of_two()));
    // The callee may store vectors with instructions that insist on the alignment of the type.
    let passed_types = l.target().calling.passed_types.iter().filter(|list| list.condition.holds(l.features()));
    let widest = passed_types.flat_map(|list| &list.types).map(|vt| vt.min_bytes().next_power_of_two()).max();
    let wanted = plan.returned.iter().map(|it| 1 << it.align_log2).max().min(widest).unwrap_or(1);
    let align = u64::from(wanted.max(l.target().frame.layout.stack_alignment));
    signature.result_slot = l.dag_mut().info.local_object(ends.max().unwrap_or(0).next_multiple_of(align), align);
    l.dag_mut().frame_address(signature.result_slot)
}

fn copy<'t>(l: &mut impl Lowering<'t>, to: Value, from: Value, size: u32, align: u64) {
    let mover = Mover::new(l.target(), l.features(), l.dag().info.abi.avoids_vectors);
    mover.copy(l, to, from, Block { size: size.into(), align, is_volatile: false });
}

/// A copy of a `byval` argument in this function's frame.
fn local_copy<'t>(l: &mut impl Lowering<'t>, value: Value, passed: Passed) -> Value {
    let Some(block) = passed.by_value else { return value };
    let target = l.target();
    let (_, address) = super::aligned_object(l, target, block.size.into(), block.align.into());
    copy(l, address, value, block.size, block.align.into());
    address
}

/// Stores what goes on the stack, and returns what goes in registers. A tail call has a `rise`, which says how much
/// higher its arguments start than the function's own.
fn place_arguments<'t>(l: &mut impl Lowering<'t>, plan: &Plan, arguments: &[Value], rise: Option<i32>) -> InRegisters {
    let assignment = &plan.arguments;
    let is_tail = rise.is_some();
    // Splitting may call the runtime, and a tail call overwrites what it copies from, so nothing is stored until all is read.
    let mut arguments = SmallVec::<[Value; 8]>::from_slice(arguments);
    for ((argument, &passed), &passing) in arguments.iter_mut().zip(&plan.passed).zip(&assignment.values) {
        if passed.by_value.is_some() && (is_tail || !assignment.is_copied(passing)) {
            *argument = local_copy(l, *argument, passed);
        }
    }
    let mut homes = if is_tail { l.progress().homes.clone() } else { Values::new() }.into_iter();
    let mut placed = SmallVec::<[(Value, Passed); 8]>::new();
    for ((mut value, &passed), &passing) in arguments.into_iter().zip(&plan.passed).zip(&assignment.values) {
        if let Some(block) = passed.by_value.filter(|_| !assignment.is_copied(passing))
            && let Some(home) = homes.next()
        {
            copy(l, home, value, block.size, block.align.into());
            value = home;
        }
        let pieces = pieces::split(l, value, passed, (passing, assignment.pieces_of(passing)), &mut homes);
        placed.extend(pieces.into_iter().map(|piece| (piece, passed)));
    }
    let area = |offset| rise.map_or(Placement::Outgoing(offset), |rise| Placement::Incoming(offset + i64::from(rise)));
    let mut in_registers = InRegisters::new();
    for ((value, passed), piece) in placed.into_iter().zip(&assignment.pieces) {
        match (piece.place, passed.by_value) {
            _ if piece.content == Content::Nothing => {}
            (Place::Register(reg), _) => in_registers.push((reg, value)),
            (Place::Stack(offset), _) => {
                let (address, align) = stack_slot(l, area, offset, piece.placed.bytes(), assignment.stack_align);
                l.store(value, address, Access::new(piece.placed, align));
            }
            (Place::Copy(offset, _), Some(block)) => {
                let (address, align) = stack_slot(l, area, offset, block.size, assignment.stack_align);
                copy(l, address, value, block.size, align.min(block.align.into()));
            }
            (Place::Copy(..), None) => unreachable!("only a `byval` argument is copied to the stack"),
            (Place::RegisterStack, _) => l.fail(super::argument_on_register_stack()),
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

/// The whole registers that a call preserves, and the parts of others.
fn preserved<'t>(l: &mut impl Lowering<'t>, convention: ConventionId, plan: &Plan) -> [Slice; 2] {
    let target = l.target();
    let features = l.features();
    let registers = &target.registers;
    let saved = target.calling.conventions[convention].callee_saved(features);
    let is_whole = |&reg: &target::Reg| {
        let mut wholes = registers.wholes(reg).iter().filter(|&&it| registers.units(it) == registers.units(reg));
        !wholes.any(|&it| target.features.meets(features, registers[it].requires))
    };
    if let Some(known) = l.progress().preserved.iter().find(|known| known.0 == convention && plan.exempt.is_empty()) {
        return known.1;
    }
    let (wholes, parts): (SmallVec<[_; 32]>, SmallVec<[_; 32]>) =
        saved.iter().copied().filter(|reg| !plan.exempt.contains(reg)).partition(is_whole);
    let lists = [wholes, parts].map(|list| Slice::append(&mut l.dag_mut().info.registers, list));
    l.progress().preserved.extend(plan.exempt.is_empty().then_some((convention, lists)));
    lists
}

/// The results of a call that ended the previous block.
pub(super) fn arriving_results<'t>(l: &mut impl Lowering<'t>, signature: Signature) -> Values {
    // If there is no plan, the call has failed already.
    let Ok(plan) = plan::plan(l, signature) else { return Values::new() };
    let registers = plan.results.as_ref().map(values::registers).unwrap_or_default();
    let mut received = Values::new();
    if !registers.is_empty() {
        received = boundary_node(l, Op::LiveIn, &[], &[], &registers, Boundary::default());
    }
    take_results(l, signature, &plan, &received)
}

fn take_results<'t>(l: &mut impl Lowering<'t>, signature: Signature, plan: &Plan, received: &[Value]) -> Values {
    let returned = &plan.returned;
    let results = plan.results.as_ref();
    let mut received = received.iter().copied();
    let pieces = results.map_or(&[][..], |results| &results.pieces);
    let placed: Values = pieces
        .iter()
        .filter_map(|piece| match piece.place {
            Place::RegisterStack => Some(values::register_stack(l, "regstack_pop", piece.placed, &[])),
            Place::Register(_) => Some(received.next().expect("a call gives a value for each register of its results")),
            _ => None,
        })
        .collect();
    if let Some(old) = signature.old_stack.some() {
        let target = l.target();
        super::set_stack_pointer(l, target, old);
    }
    let Some(results) = results else { return load_results(l, signature.result_slot, returned) };
    let is_trusted = l.target().calling.conventions[signature.convention].trusts_extended_results;
    let join = |(&passed, &passing): (&Passed, &Passing)| {
        let passed = if is_trusted { passed } else { Passed { extension: Extension::Any, ..passed } };
        pieces::join(l, passing.pieces.of(&placed), passed, (passing, results.pieces_of(passing)), &mut Values::new())
    };
    returned.iter().zip(&results.values).map(join).collect()
}

fn load_results<'t>(l: &mut impl Lowering<'t>, slot: FrameObject, returned: &[Passed]) -> Values {
    let base = l.dag_mut().frame_address(slot);
    let slots = plan::in_memory(returned, l.target().frame.layout.stack_alignment);
    let load = |(access, offset): (Access, i64)| {
        let address = l.offset(base, offset);
        l.load(access.memory, address, access)
    };
    slots.map(load).collect()
}
