//! Combines of floating-point arithmetic.

use ops::{CondCode, Flags, Op, Vt};

use crate::dag::{Emit, Value};
use crate::legalize::Legalizer;
use crate::legalize::expand::float::outermost;

/// Whether the value is a negation, or a product with one that nothing else needs.
fn is_negated(out: &Legalizer<'_, '_>, value: Value) -> bool {
    let is_negation = |&factor: &Value| out.dag[factor].op == Op::FNeg;
    let is_private = || out.uses(value).count == 1 && out.dag[value].block == out.dag.current;
    is_negation(&value)
        || out
            .dag
            .as_op(value, Op::FMul)
            .is_some_and(|factors: [Value; 2]| factors.iter().any(is_negation) && is_private())
}

/// The value with the opposite sign, if [`is_negated`]; else itself.
fn without_negation(out: &mut Legalizer<'_, '_>, value: Value) -> Value {
    let node = out.dag[value];
    match *out.dag.operands(value) {
        _ if !is_negated(out, value) => value,
        [left, right] => {
            let (negation, other) = if out.dag[left].op == Op::FNeg { (left, right) } else { (right, left) };
            out.op_with_flags(Op::FMul, node.vt, &[out.dag.operand(negation, 0), other], node.flags)
        }
        _ => out.dag.operand(value, 0),
    }
}

/// Brings the negations of a multiply-add to where a subtraction, or a fused instruction, does them for nothing.
pub fn combine_negation(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let operands = out.dag.as_op::<3>(value, Op::FMulAdd)?;
    let is_negated = operands.map(|operand| is_negated(out, operand));
    let is_subtracted = is_negated[0] != is_negated[1];
    if !is_negated.contains(&true) {
        return None;
    }
    if out.has(Op::Fma, node.vt, &[node.vt; 3]) {
        let [mut left, right, mut addend] = operands.map(|operand| without_negation(out, operand));
        left = if is_subtracted { out.unary(Op::FNeg, left) } else { left };
        addend = if is_negated[2] { out.unary(Op::FNeg, addend) } else { addend };
        return Some(out.op_with_flags(Op::Fma, node.vt, &[left, right, addend], node.flags));
    }
    if is_subtracted == is_negated[2] {
        return None;
    }
    let [left, right, addend] = operands.map(|operand| without_negation(out, operand));
    let product = out.binary(Op::FMul, left, right);
    let [minuend, subtrahend] = if is_subtracted { [addend, product] } else { [product, addend] };
    Some(out.binary(Op::FSub, minuend, subtrahend))
}

/// Whether the value is certainly no NaN.
fn is_number(out: &Legalizer<'_, '_>, value: Value, depth: u32) -> bool {
    let node = &out.dag[value];
    match (node.op, node.vt.element()) {
        (Op::ConstantFp | Op::ConstantSplat, Vt::F32) => !f32::from_bits(node.number() as u32).is_nan(),
        (Op::ConstantFp | Op::ConstantSplat, Vt::F64) => !f64::from_bits(node.number() as u64).is_nan(),
        (Op::SintToFp | Op::UintToFp, _) => true,
        (Op::FMinNum | Op::FMaxNum | Op::FMinimumNum | Op::FMaximumNum, _) => {
            depth > 0 && out.dag.operands(value).iter().any(|&operand| is_number(out, operand, depth - 1))
        }
        _ => false,
    }
}

/// An extreme needs no test for NaN if it can fall back on an operand that is none.
pub fn combine_extreme(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let [left, right] = *out.dag.operands(value).first_chunk()?;
    let orders_zeros = matches!(node.op, Op::FMinimumNum | Op::FMaximumNum);
    if orders_zeros && !node.flags.has(Flags::NO_SIGNED_ZEROS) {
        return None;
    }
    let (number, other) = [(right, left), (left, right)].into_iter().find(|&(number, _)| is_number(out, number, 2))?;
    let piece = if node.vt.is_vector() { out.piece_type(node.vt) } else { node.vt };
    (out.is_legal(piece) && !out.has(node.op, piece, &[piece; 2]))
        .then(|| outermost(out, matches!(node.op, Op::FMinNum | Op::FMinimumNum), number, other))
}

/// A test for NaN needs no constant.
pub fn combine_nan_test(out: &mut Legalizer<'_, '_>, value: Value, left: Value, right: Value) -> Option<Value> {
    let code = Some(out.dag[value].condition()).filter(|code| matches!(code, CondCode::Ord | CondCode::Uno))?;
    (left != right && is_number(out, right, 0)).then(|| out.compare_as(out.dag.vt(value), code, left, left))
}

/// Adding zero changes only the sign of a zero.
pub fn combine_float_add(out: &Legalizer<'_, '_>, value: Value, left: Value, right: Value) -> Option<Value> {
    (out.dag[value].flags.has(Flags::NO_SIGNED_ZEROS) && is_float_zero(out, right)).then_some(left)
}

fn is_float_zero(out: &Legalizer<'_, '_>, value: Value) -> bool {
    let node = &out.dag[value];
    matches!(node.op, Op::ConstantFp | Op::ConstantSplat) && node.vt.bits() <= 64 && node.number() == 0
}
