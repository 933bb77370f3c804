//! What can be computed or simplified while a node is being made.
//!
//! A rule here looks only at the operands' own nodes, and never makes more than it saves. It leaves constants on the
//! right of an operation that commutes, which patterns rely on.

use ops::{Flags, Op, Vt, evaluate, low_mask, sign_extend};
use smallvec::SmallVec;

use super::{Dag, Emit, Payload, Value};

/// A value that equals the node, if there is a simpler one.
#[inline]
pub(crate) fn fold(
    out: &mut impl Emit,
    op: Op,
    vt: Vt,
    operands: &[Value],
    payload: Payload,
    flags: Flags,
) -> Option<Value> {
    if op.accesses_memory() || op.has_effect() {
        return None;
    }
    match *operands {
        _ if op == Op::BuildVector => build_vector(out.dag_mut(), vt, operands),
        [value] => unary(out, op, vt, value, payload),
        [left, right] if op.is_lanewise() => {
            let dag = out.dag();
            match (dag.is_constant(left), dag.is_constant(right)) {
                (false, false) => None,
                (true, false) => swapped(out, op, vt, [right, left], payload, flags),
                (true, true) => both_constant(out.dag_mut(), op, vt, [left, right], payload),
                (false, true) => with_constant(out, op, left, out.dag().signed(right)?, flags),
            }
        }
        [vector, lane] if op == Op::ExtractElement => extract(out, vt, vector, out.dag().unsigned(lane)?),
        [condition, chosen, otherwise] if matches!(op, Op::Select | Op::VSelect) => {
            let known = out.dag().signed(condition).map(|truth| if truth == 0 { otherwise } else { chosen });
            known.or((chosen == otherwise).then_some(chosen))
        }
        _ => None,
    }
}

fn swapped(out: &mut impl Emit, op: Op, vt: Vt, operands: [Value; 2], payload: Payload, flags: Flags) -> Option<Value> {
    let payload = match op {
        Op::SetCc => Payload::condition(payload.as_condition().swapped()),
        _ if op.commutes() => payload,
        _ => return None,
    };
    Some(out.node(op, vt, &operands, payload, flags))
}

fn both_constant(dag: &mut Dag, op: Op, vt: Vt, [left, right]: [Value; 2], payload: Payload) -> Option<Value> {
    let input = dag.vt(left);
    if !input.is_int() || input.bits() > 64 {
        return None;
    }
    let compute = |left: i64, right: i64| {
        let result = match op {
            Op::SetCc => payload.as_condition().compare(left, right).into(),
            _ => evaluate(op, input.bits(), &[left, right])?,
        };
        Some(if op.is_test() && vt.is_vector() { -result } else { result })
    };
    if let (Some(left), Some(right)) = (dag.signed(left), dag.signed(right)) {
        return Some(dag.constant(vt, compute(left, right)?));
    }
    let lane = |lane| compute(dag.constant_lane(left, lane)?, dag.constant_lane(right, lane)?);
    let lanes: SmallVec<[i64; 16]> = (0..vt.lanes() as usize).map(lane).collect::<Option<_>>()?;
    Some(dag.vector_constant(vt, &lanes))
}

fn with_constant(out: &mut impl Emit, op: Op, left: Value, right: i64, flags: Flags) -> Option<Value> {
    let node = out.dag()[left];
    match (op, right) {
        (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Srl | Op::Sra | Op::Rotl | Op::Rotr, 0)
        | (Op::Mul | Op::UDiv | Op::SDiv, 1)
        | (Op::And, -1) => Some(left),
        (Op::And | Op::Mul, 0) | (Op::Or, -1) => Some(out.int(node.vt, right)),
        (Op::Sub, _) if right != i64::MIN => Some(out.with(Op::Add, left, -right)),
        (Op::Mul | Op::Shl, ..) if node.op == Op::VScale => {
            let factor = out.dag().operand(left, 0);
            let product = out.with(op, factor, right);
            out.dag().signed(product).map(|product| super::lanes::times_vscale(out, product))
        }
        (Op::Mul, 2..) if right.count_ones() == 1 => {
            // Indices that are known not to wrap can be followed.
            let (amount, flags) = (
                out.int(node.vt, right.trailing_zeros().into()),
                if node.vt.is_vector() { flags } else { Flags::NONE },
            );
            Some(out.op_with_flags(Op::Shl, node.vt, &[left, amount], flags))
        }
        (Op::Add, _) if node.op == Op::GlobalAddress => {
            let reach = out.dag().tuning.symbol_offset_reach.into();
            let offset = node.number().checked_add(right).filter(|offset| offset.unsigned_abs() < reach)?;
            let address = node.address();
            out.dag().info.addresses[address].is_local.then(|| out.dag_mut().with_symbol_offset(left, offset))
        }
        _ => None,
    }
}

fn unary(out: &mut impl Emit, op: Op, vt: Vt, value: Value, payload: Payload) -> Option<Value> {
    let node = out.dag()[value];
    match (op, node.op) {
        (Op::Bitcast | Op::Truncate | Op::AnyExtend | Op::ZeroExtend | Op::SignExtend, _) if node.vt == vt => {
            Some(value)
        }
        (Op::Bitcast | Op::Truncate | Op::AnyExtend | Op::Splat, Op::Undef) => Some(out.undef(vt)),
        (Op::Freeze | Op::ZeroExtend | Op::SignExtend, Op::Undef) => Some(out.int(vt, 0)),
        (Op::Freeze | Op::AssertZext | Op::AssertSext, inner) if inner.floats() => Some(value),
        (Op::Bitcast, Op::Bitcast) => Some(out.bitcast(out.dag().operand(value, 0), vt)),
        _ if out.dag().is_constant(value) => of_constant(out.dag_mut(), op, vt, value, payload),
        _ => None,
    }
}

fn of_constant(dag: &mut Dag, op: Op, vt: Vt, value: Value, payload: Payload) -> Option<Value> {
    let node = dag[value];
    let bits = node.vt.bits();
    match op {
        Op::Bitcast => return bitcast(dag, vt, value),
        Op::Splat if vt.bits() <= 64 => return Some(dag.constant(vt, dag.constant_bits(value, 0))),
        Op::Truncate | Op::SignExtend if !vt.is_vector() => return Some(dag.constant_part(value, 0, vt)),
        _ if !node.vt.is_int() || !vt.is_int() || bits > 64 || !vt.has_lanes_of(node.vt) => return None,
        Op::ZeroExtend if vt.bits() > 64 && !vt.is_vector() => {
            return Some(dag.wide_constant(vt, &[node.number() & low_mask(bits) as i64]));
        }
        _ if vt.bits() > 64 => return None,
        _ => {}
    }
    let compute = |number: i64| match op {
        Op::Truncate | Op::SignExtend => Some(number),
        Op::AnyExtend if bits > 1 => Some(number),
        Op::ZeroExtend | Op::AnyExtend => Some(number & low_mask(bits) as i64),
        Op::SignExtendInReg => Some(sign_extend(number, payload.as_width())),
        _ => evaluate(op, bits, &[number]),
    };
    if node.op != Op::ConstantVector {
        return Some(dag.constant(vt, compute(node.number())?));
    }
    let lanes: SmallVec<[i64; 16]> = dag.words(value).iter().map(|&lane| compute(lane)).collect::<Option<_>>()?;
    Some(dag.vector_constant(vt, &lanes))
}

fn bitcast(dag: &mut Dag, vt: Vt, value: Value) -> Option<Value> {
    let from = dag.vt(value);
    if !from.is_vector() && !vt.is_vector() {
        return Some(dag.constant_part(value, 0, vt));
    }
    if let Some(bits @ (0 | -1)) = dag.signed(value) {
        return Some(dag.constant(vt, bits));
    }
    if from.is_scalable() {
        return (from.bits() == vt.bits()).then(|| dag.constant(vt, dag[value].number()));
    }
    if !from.bits().is_multiple_of(8) || !vt.bits().is_multiple_of(8) || vt.bits() > 64 {
        return None;
    }
    let join = |lane: i64, &byte: &u8| lane << 8 | i64::from(byte);
    let lane = |bytes: &[u8]| if dag.is_big_endian { bytes.iter().fold(0, join) } else { bytes.iter().rfold(0, join) };
    let lanes: SmallVec<[i64; 16]> = dag.constant_bytes(value).chunks(vt.bits() as usize / 8).map(lane).collect();
    Some(dag.vector_constant(vt, &lanes))
}

fn build_vector(dag: &mut Dag, vt: Vt, operands: &[Value]) -> Option<Value> {
    let Some(&defined) = operands.iter().find(|&&operand| dag[operand].op != Op::Undef) else {
        return Some(dag.undefined(vt));
    };
    let bits = |&operand: &Value| {
        let operand = if dag[operand].op == Op::Undef { defined } else { operand };
        (dag.is_constant(operand) && vt.bits() <= 64).then(|| dag.constant_bits(operand, 0))
    };
    let lanes: SmallVec<[i64; 16]> = operands.iter().map(bits).collect::<Option<_>>()?;
    Some(dag.vector_constant(vt, &lanes))
}

fn extract(out: &mut impl Emit, vt: Vt, vector: Value, lane: u64) -> Option<Value> {
    let dag = out.dag();
    let node = dag[vector];
    if node.op == Op::Undef || !node.vt.is_scalable() && lane >= node.vt.lanes().into() {
        return Some(out.undef(vt));
    }
    if let Some(bits) = dag.constant_lane(vector, lane as usize) {
        return Some(out.int(vt, bits));
    }
    let scalar = match node.op {
        Op::BuildVector => dag.operand(vector, lane as usize),
        Op::Splat => dag.operand(vector, 0),
        Op::InsertElement if dag.unsigned(dag.operand(vector, 2)) == Some(lane) => dag.operand(vector, 1),
        _ => return None,
    };
    (dag.vt(scalar) == vt).then_some(scalar)
}
