//! Between a value and the pieces that a convention has placed.

use std::rc::Rc;

use base::{Diagnostic, Slice};
use ops::{Access, Extension, Flags, Op, Vt};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use target::Reg;
use target::calling::{Assignment, ConventionId, Passed, Passing, Piece, Place};

use super::{Lowering, Signature, Values};
use crate::dag::{Emit, Value};
use crate::tables::{Boundary, Placement, StackObject};

pub(super) type PassedList = SmallVec<[Passed; 8]>;
/// Values, each with the register that it is in.
pub(super) type InRegisters = SmallVec<[(Reg, Value); 8]>;

/// The places of a signature's arguments and results.
pub(super) struct Plan {
    /// With the hidden argument first, if there is one.
    pub passed: PassedList,
    pub arguments: Assignment,
    pub returned: PassedList,
    /// `None` if they are returned in memory, through a hidden argument.
    pub results: Option<Assignment>,
}

pub(super) fn assign<'t>(
    l: &mut impl Lowering<'t>,
    signature: Signature,
    are_results: bool,
    values: &[Passed],
) -> Result<Assignment, Vt> {
    let (target, convention) = (l.target(), &l.target().calling.conventions[signature.convention]);
    let (actions, reserved) =
        if are_results { (convention.results, 0) } else { (convention.arguments, convention.reserved_stack) };
    let mut assignment = Assignment::new(reserved);
    for &value in values {
        if !assignment.add(target, l, actions, signature.is_variadic, value)
            || (are_results && assignment.stack_bytes != 0)
        {
            return Err(value.vt);
        }
    }
    Ok(assignment)
}

/// The results of a signature, and their places unless they go through memory.
pub(super) fn plan_results<'t>(l: &mut impl Lowering<'t>, signature: Signature) -> (PassedList, Option<Assignment>) {
    let returned = PassedList::from_slice(signature.results.of(&l.dag().tables.abi.passed));
    let results = assign(l, signature, true, &returned).ok();
    (returned, results.filter(|results| results.values.iter().all(|value| !value.is_indirect)))
}

pub(super) fn result_pointer(vt: Vt) -> Passed {
    Passed { vt, is_pointer: true, is_sret: true, ..Passed::default() }
}

/// The plans that have been made for one set of features. A module has few different signatures.
#[derive(Default)]
pub struct KnownPlans(FxHashMap<(ConventionId, bool, usize, PassedList), Rc<Plan>>);

pub(super) fn plan<'t>(l: &mut impl Lowering<'t>, signature: Signature) -> Result<Rc<Plan>, Diagnostic> {
    let pool = &l.dag().tables.abi.passed;
    let mut all = PassedList::from_slice(signature.arguments.of(pool));
    all.extend_from_slice(signature.results.of(pool));
    let key = (signature.convention, signature.is_variadic, signature.results.len as usize, all);
    if let Some(known) = l.known_plans().0.get(&key) {
        return Ok(Rc::clone(known));
    }
    let made = Rc::new(make_plan(l, signature)?);
    l.known_plans().0.insert(key, Rc::clone(&made));
    Ok(made)
}

fn make_plan<'t>(l: &mut impl Lowering<'t>, signature: Signature) -> Result<Plan, Diagnostic> {
    const MOST_STACK_BYTES: u32 = 1 << 30;
    let (returned, results) = plan_results(l, signature);
    let mut passed = PassedList::from_slice(signature.arguments.of(&l.dag().tables.abi.passed));
    if results.is_none() {
        passed.insert(0, result_pointer(l.dag().pointer));
    }
    let arguments = assign(l, signature, false, &passed).map_err(|vt| {
        Diagnostic::error(format!("the calling convention has no place for an argument of type {vt}"))
            .note("its actions can end with `CCAssignToStack<0, 0>`, which takes anything")
    })?;
    if arguments.stack_bytes > MOST_STACK_BYTES {
        return Err(Diagnostic::error("these arguments take more than 1 GiB of the stack"));
    }
    Ok(Plan { passed, arguments, returned, results })
}

/// How results lie in memory: an access and an offset for each. The last number is the size of all.
pub(super) fn in_memory(results: &[Passed], most_align: u32) -> (SmallVec<[(Access, i64); 8]>, u64) {
    let mut size = 0u64;
    let slot = |result: &Passed| {
        let align = u64::from(result.vt.bytes().next_power_of_two().min(most_align));
        let offset = size.next_multiple_of(align);
        size = offset + u64::from(result.vt.bytes());
        (Access::new(result.vt, align), offset as i64)
    };
    (results.iter().map(slot).collect(), size)
}

/// Widens, narrows or reinterprets a part.
fn convert(out: &mut impl Emit, value: Value, to: Vt, extension: Extension) -> Value {
    let from = out.type_of(value);
    if from.total_bits() == to.total_bits() {
        return out.bitcast(value, to);
    }
    if from.is_float() && to.is_float() {
        return out.op(if from.bits() < to.bits() { Op::FpExtend } else { Op::FpRound }, to, &[value]);
    }
    let bits = out.bitcast(value, from.as_int());
    let resized = out.resize(bits, to.as_int(), if to.is_vector() { Extension::Sign } else { extension });
    out.bitcast(resized, to)
}

/// Whether a value of type `vt` travels as it is.
#[inline]
fn is_untouched(vt: Vt, passing: Passing, pieces: &[Piece]) -> bool {
    matches!(*pieces, [Piece { part, placed, .. }] if [part, placed, passing.whole] == [vt; 3]) && !passing.is_indirect
}

/// The pieces of a value, each in the type that it has in its place.
pub(super) fn split<'t>(
    l: &mut impl Lowering<'t>,
    value: Value,
    passed: Passed,
    passing: Passing,
    pieces: &[Piece],
) -> Values {
    if is_untouched(l.type_of(value), passing, pieces) {
        return Values::from_buf_and_len([value; 4], 1);
    }
    let mut whole = if passing.is_indirect { spill(l, value) } else { l.bitcast(value, passing.whole) };
    if passed.extension != Extension::Any && passing.whole.is_scalar_int() {
        let bits = pieces.iter().map(|piece| piece.part.bits()).sum();
        whole = l.resize(whole, Vt::int(bits), passed.extension);
    }
    let mut parts = l.parts(whole);
    if let [Piece { part, placed, .. }] = *pieces
        && (passing.whole.is_float() && part.is_scalar_int() && placed.is_float())
        && passing.whole.total_bits() < placed.bits().min(part.bits())
    {
        // A narrow float in the register of a wider one is boxed as a NaN, which some CPUs insist on.
        parts[0] = l.with(Op::Or, parts[0], -1 << passing.whole.total_bits());
    }
    if l.dag().is_big_endian && !passing.whole.is_vector() {
        parts.reverse();
    }
    parts.into_iter().zip(pieces).map(|(part, piece)| convert(l, part, piece.placed, passed.extension)).collect()
}

fn indirect_access<'t>(l: &impl Lowering<'t>, vt: Vt) -> Access {
    Access::new(vt, vt.bytes().next_power_of_two().min(l.target().frame.layout.stack_alignment).into())
}

fn spill<'t>(l: &mut impl Lowering<'t>, value: Value) -> Value {
    let access = indirect_access(l, l.type_of(value));
    let object = l.dag_mut().tables.local_object(access.memory.bytes().next_power_of_two().into(), access.align());
    let address = l.dag_mut().frame_address(object);
    l.store(value, address, access);
    address
}

/// Undoes [`split`]. The extension of `passed` is taken on trust.
pub(super) fn join<'t>(
    l: &mut impl Lowering<'t>,
    placed: &[Value],
    passed: Passed,
    passing: Passing,
    pieces: &[Piece],
) -> Value {
    if is_untouched(passed.vt, passing, pieces) {
        return placed[0];
    }
    let is_widened = placed.len() == 1 && passed.vt.is_scalar_int() && passed.vt.bits() < pieces[0].placed.bits();
    let mut part = |(&value, piece): (&Value, &Piece)| {
        let known = match passed.extension {
            Extension::Zero if is_widened => {
                l.node(Op::AssertZext, piece.placed, &[value], passed.vt.bits(), Flags::NONE)
            }
            Extension::Sign if is_widened => {
                l.node(Op::AssertSext, piece.placed, &[value], passed.vt.bits(), Flags::NONE)
            }
            _ => value,
        };
        convert(l, known, piece.part, Extension::Any)
    };
    let mut parts: Values = placed.iter().zip(pieces).map(&mut part).collect();
    if l.dag().is_big_endian && !passing.whole.is_vector() {
        parts.reverse();
    }
    let whole = l.assemble(passing.whole, &parts);
    if passing.is_indirect {
        l.load(passed.vt, whole, indirect_access(l, passed.vt))
    } else {
        l.bitcast(whole, passed.vt)
    }
}

/// The registers among the pieces, with their types.
pub(super) fn registers(assignment: &Assignment) -> SmallVec<[(Reg, Vt); 8]> {
    let register =
        |piece: &Piece| if let Place::Register(reg) = piece.place { Some((reg, piece.placed)) } else { None };
    assignment.pieces.iter().filter_map(register).collect()
}

/// The address of something among the arguments on the stack, and the alignment that follows from its offset.
pub(super) fn stack_slot<'t>(
    l: &mut impl Lowering<'t>,
    place: fn(i64) -> Placement,
    offset: u32,
    size: u32,
    most_align: u32,
) -> (Value, u64) {
    let policy = &l.dag().tables.frame;
    let granted = if matches!(place(0), Placement::Incoming(_)) { policy.entry_align } else { policy.call_align };
    let align = 1 << (u64::from(offset) | granted.max(most_align.into())).trailing_zeros();
    let object =
        l.dag_mut().tables.objects.push(StackObject { size: size.into(), align, placement: place(offset.into()) });
    (l.dag_mut().frame_address(object), align)
}

/// Makes a node that takes `leading` and then values in registers, and whose `Result`s are in `results`.
pub(super) fn boundary_node(
    out: &mut impl Emit,
    op: Op,
    leading: &[Value],
    arguments: &[(Reg, Value)],
    results: &[(Reg, Vt)],
    boundary: Boundary,
) -> Values {
    let tables = &mut out.dag_mut().tables;
    let boundary = Boundary {
        arguments: Slice::append(&mut tables.registers, arguments.iter().map(|argument| argument.0)),
        results: Slice::append(&mut tables.registers, results.iter().map(|result| result.0)),
        ..boundary
    };
    let data = tables.boundaries.push(boundary).0;
    let operands: SmallVec<[Value; 8]> = leading.iter().copied().chain(arguments.iter().map(|it| it.1)).collect();
    if op.ends_block() {
        out.end(op, &operands, data, &[]);
        return Values::new();
    }
    let node = out.node(op, Vt::NONE, &operands, data, Flags::NONE);
    results.iter().enumerate().map(|(position, result)| out.result(node, position, result.1)).collect()
}

/// Runs `regstack_push` or `regstack_pop`.
pub(super) fn register_stack<'t>(l: &mut impl Lowering<'t>, name: &str, vt: Vt, operands: &[Value]) -> Value {
    if let Some((op, data)) = l.target().node_named(name) {
        return l.node(op, vt, operands, data, Flags::NONE);
    }
    l.fail(Diagnostic::error(format!("`CCAssignToRegStack` needs a pattern for `{name}`")));
    l.undef(vt)
}

/// Gives the users of each `Result` the value at its position.
pub(super) fn deliver<'t>(l: &mut impl Lowering<'t>, results: &[Value], values: &[Value]) {
    for &result in results {
        let (position, vt) = (l.dag()[result].data as usize, l.type_of(result));
        let value = values.get(position).copied().unwrap_or_else(|| l.undef(vt));
        l.replace(result, value);
    }
}
