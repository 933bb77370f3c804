//! What the pass `idioms` makes, where no instruction does it: means, distances and saturating truncations.

use ops::{Extension, Op, low_mask};

use super::arithmetic::sign_bit;
use super::parts;
use crate::dag::{Emit, Value};
use crate::legalize::Legalizer;

/// The bits that two numbers share count in full, and the others by half.
pub fn average_by_bits(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [left, right]) = parts(out, value)?;
    let differing = out.binary(Op::Xor, left, right);
    let half = match op {
        Op::SAverageUp | Op::SAverageDown => out.with(Op::Sra, differing, (vt.bits() > 1).into()),
        _ => out.with(Op::Srl, differing, 1),
    };
    let (join, mend) =
        if matches!(op, Op::AverageUp | Op::SAverageUp) { (Op::Or, Op::Sub) } else { (Op::And, Op::Add) };
    let joined = out.binary(join, left, right);
    Some(out.binary(mend, joined, half))
}

/// Each mean is the unsigned one that rounds up, with some bits turned over on the way in and out.
pub fn average_by_other(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, operands) = parts::<2>(out, value)?;
    let turned = match op {
        Op::AverageDown => out.int(vt, -1),
        Op::SAverageUp => sign_bit(out, vt),
        Op::SAverageDown => out.ones(vt, vt.bits() - 1),
        _ => return None,
    };
    let [left, right] = operands.map(|operand| out.binary(Op::Xor, operand, turned));
    let mean = out.binary(Op::AverageUp, left, right);
    Some(out.binary(Op::Xor, mean, turned))
}

pub fn distance_by_extremes(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, _, [left, right]) = parts(out, value)?;
    let extremes = if op == Op::SDistance { [Op::SMax, Op::SMin] } else { [Op::UMax, Op::UMin] };
    let [greater, lesser] = extremes.map(|extreme| out.binary(extreme, left, right));
    Some(out.binary(Op::Sub, greater, lesser))
}

pub fn distance_by_saturation(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, _, [left, right]) = parts(out, value).filter(|(op, ..)| *op == Op::UDistance)?;
    let [above, below] = [[left, right], [right, left]].map(|[from, less]| out.binary(Op::USubSat, from, less));
    Some(out.binary(Op::Or, above, below))
}

pub fn round_by_widening(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, operands) = parts::<2>(out, value)?;
    let [left, right] = operands.map(|operand| out.resize(operand, vt.with_bits(2 * vt.bits()), Extension::Sign));
    let product = out.binary(Op::Mul, left, right);
    let rounded = out.with(Op::Add, product, 1 << (vt.bits() - 2));
    let fraction = out.with(Op::Srl, rounded, (vt.bits() - 1).into());
    Some(out.resize(fraction, vt, Extension::Any))
}

/// The input of a saturating truncation, within the bounds of its result.
pub fn bounded_input(out: &mut Legalizer<'_, '_>, value: Value) -> Value {
    let (op, bits, input) = (out.dag[value].op, out.dag.vt(value).bits(), out.dag.operand(value, 0));
    let most = low_mask(bits - u32::from(op == Op::TruncateSSat)) as i64;
    if op == Op::TruncateUSat {
        return out.with(Op::UMin, input, most);
    }
    let raised = out.with(Op::SMax, input, if op == Op::TruncateSSat { !most } else { 0 });
    out.with(Op::SMin, raised, most)
}

pub fn saturate_by_bounds(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let bounded = bounded_input(out, value);
    Some(out.resize(bounded, out.dag.vt(value), Extension::Any))
}

pub fn saturate_in_steps(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input]) = parts(out, value)?;
    let halfway = Some(vt.with_bits(out.dag.vt(input).bits() / 2)).filter(|halfway| halfway.bits() > vt.bits())?;
    let halved = out.op(if op == Op::TruncateUSat { op } else { Op::TruncateSSat }, halfway, &[input]);
    Some(out.op(op, vt, &[halved]))
}
