//! Combines of comparisons and selects.

use ops::{CondCode, Extension, Op, Vt};

use super::float::combine_nan_test;
use crate::dag::{Comparison, Emit, Payload, Value};
use crate::legalize::Legalizer;

/// The complement of a comparison in a mask register is the opposite comparison, if a pattern has that.
pub fn combine_mask_not(out: &mut Legalizer<'_, '_>, mask: Value, ones: Value) -> Option<Value> {
    let vt = out.dag.vt(mask);
    if vt.bits() != 1 || !out.is_legal(vt) || out.dag.signed(ones) != Some(-1) {
        return None;
    }
    let Comparison { code, left, right } = out.dag.comparison(mask)?;
    let code = code.inverted(out.dag.vt(left).is_float());
    out.would_cover(Op::SetCc, vt, &[left, right], Payload::condition(code)).then(|| out.compare(code, left, right))
}

pub fn combine_comparison(out: &mut Legalizer<'_, '_>, value: Value, left: Value, right: Value) -> Option<Value> {
    let code = out.dag[value].condition();
    let vt = out.dag.vt(value);
    if out.dag.vt(left).is_float() {
        return combine_nan_test(out, value, left, right);
    }
    if out.dag.signed(right) != Some(0) {
        return None;
    }
    let truth = match (code, out.dag[left].op) {
        (CondCode::Ult | CondCode::Uge, _) => return Some(out.int(vt, (code == CondCode::Uge).into())),
        (CondCode::Eq | CondCode::Ne, Op::ZeroExtend) if vt == Vt::I1 => out.dag.operand(left, 0),
        (CondCode::Eq | CondCode::Ne, op) if op.is_test() && out.dag.vt(left) == vt => left,
        _ => return None,
    };
    (out.dag.vt(truth) == vt).then(|| if code == CondCode::Ne { truth } else { out.with(Op::Xor, truth, 1) })
}

pub fn combine_select(out: &mut Legalizer<'_, '_>, condition: Value, chosen: Value, otherwise: Value) -> Option<Value> {
    let vt = Some(out.dag.vt(chosen)).filter(|vt| vt.is_scalar_int() && out.dag.vt(condition) == Vt::I1)?;
    let first = out.dag.signed(chosen);
    let second = out.dag.signed(otherwise);
    if vt == Vt::I1 {
        let (op, is_inverted, other) = match (first, second) {
            (_, Some(0)) => (Op::And, false, chosen),
            (Some(0), _) => (Op::And, true, otherwise),
            (Some(_), _) => (Op::Or, false, otherwise),
            (_, Some(_)) => (Op::Or, true, chosen),
            _ => return None,
        };
        let condition = if is_inverted { out.not(condition) } else { condition };
        return Some(out.binary(op, condition, other));
    }
    if out.defers(condition) || vt.bits() > 64 {
        return None;
    }
    let first = first?;
    let second = second?;
    let (condition, step, base) = match first.checked_sub(second)? {
        step if step > 0 && step.count_ones() == 1 => (condition, step, second),
        -1 if second == 0 => return Some(out.resize(condition, vt, Extension::Sign)),
        step @ ..0 if step.unsigned_abs().is_power_of_two() && out.dag.comparison(condition).is_some() => {
            (out.not(condition), step.checked_neg()?, first)
        }
        _ => return None,
    };
    let number = out.resize(condition, vt, Extension::Zero);
    let scaled = out.with(Op::Shl, number, step.trailing_zeros().into());
    Some(out.with(Op::Add, scaled, base))
}

/// Two blends that keep the same old value become one, under both masks.
pub fn combine_blend(out: &mut Legalizer<'_, '_>, mask: Value, chosen: Value, otherwise: Value) -> Option<Value> {
    if let Some([inner, ones]) = out.dag.as_op(mask, Op::Xor)
        && out.dag.signed(ones) == Some(-1)
    {
        return Some(out.select(inner, otherwise, chosen));
    }
    let [inner, first, second] = out.dag.as_op(chosen, Op::VSelect).filter(|_| out.uses(chosen).count <= 1)?;
    if out.dag.vt(inner) != out.dag.vt(mask) || first != otherwise && second != otherwise {
        return None;
    }
    let (inner, changed) = if second == otherwise { (inner, first) } else { (out.not(inner), second) };
    let both = out.binary(Op::And, mask, inner);
    Some(out.select(both, changed, otherwise))
}
