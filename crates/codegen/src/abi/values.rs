//! The registers and stack slots at the boundary of a function.

use base::{Diagnostic, Slice};
use ops::{Flags, Op, Vt};
use smallvec::SmallVec;
use target::Reg;
use target::calling::{Assignment, Piece, Place};

use super::Lowering;
use crate::dag::{Emit, Value};
use crate::dag::{Payload, Values};
use crate::function::{Boundary, Placement, StackObject};

/// Values, each with the register that it is in.
pub(super) type InRegisters = SmallVec<[(Reg, Value); 8]>;

/// The registers among the pieces, with their types.
pub(super) fn registers(assignment: &Assignment) -> SmallVec<[(Reg, Vt); 8]> {
    let register =
        |piece: &Piece| if let Place::Register(reg) = piece.place { Some((reg, piece.carrier)) } else { None };
    assignment.pieces.iter().filter_map(register).collect()
}

/// The address of something among the arguments on the stack, and the alignment that follows from its offset.
pub(super) fn stack_slot<'t>(
    l: &mut impl Lowering<'t>,
    place: impl Fn(i64) -> Placement,
    offset: u32,
    size: u32,
    most_align: u32,
) -> (Value, u64) {
    let policy = &l.dag().info.frame;
    let granted = if matches!(place(0), Placement::Incoming(_)) { policy.entry_align } else { policy.call_align };
    let align = 1 << (u64::from(offset) | granted.max(most_align.into())).trailing_zeros();
    let target = l.target();
    let has_no_base = l.dag().info.has_dynamic_stack && target.frame.layout.base_pointer != Reg::NONE;
    if let (Placement::Outgoing(offset), true) = (place(offset.into()), has_no_base) {
        let bottom = super::stack_pointer(l, target);
        return (l.offset(bottom, offset), align);
    }
    let object =
        l.dag_mut().info.objects.push(StackObject { size: size.into(), align, placement: place(offset.into()) });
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
    let info = &mut out.dag_mut().info;
    let boundary = Boundary {
        arguments: Slice::append(&mut info.registers, arguments.iter().map(|argument| argument.0)),
        results: Slice::append(&mut info.registers, results.iter().map(|result| result.0)),
        ..boundary
    };
    let payload = Payload::boundary(info.boundaries.push(boundary));
    let operands: SmallVec<[Value; 8]> = leading.iter().copied().chain(arguments.iter().map(|it| it.1)).collect();
    if op.ends_block() {
        out.end(op, &operands, payload, &[]);
        return Values::new();
    }
    let node = out.node(op, Vt::NONE, &operands, payload, Flags::NONE);
    results.iter().enumerate().map(|(position, result)| out.result(node, position, result.1)).collect()
}

/// Runs `regstack_push` or `regstack_pop`.
pub(super) fn register_stack<'t>(l: &mut impl Lowering<'t>, name: &str, vt: Vt, operands: &[Value]) -> Value {
    if let Some((op, payload)) = Payload::declared_node(l.target(), name) {
        return l.node(op, vt, operands, payload, Flags::NONE);
    }
    l.fail(Diagnostic::error(format!("`CCAssignToRegStack` needs a pattern for `{name}`")));
    l.undef(vt)
}

/// Gives the users of each `Result` the value at its position.
pub(super) fn deliver<'t>(l: &mut impl Lowering<'t>, results: &[Value], values: &[Value]) {
    for &result in results {
        let position = l.dag()[result].position() as usize;
        let vt = l.type_of(result);
        let value = values.get(position).copied().unwrap_or_else(|| {
            assert!(l.progress().has_left || l.has_failed(), "only a tail call leaves its results out");
            l.undef(vt)
        });
        l.replace(result, value);
    }
}
