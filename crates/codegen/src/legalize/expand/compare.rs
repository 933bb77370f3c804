//! Comparisons from other comparisons, and selects.

use ops::{CondCode, Extension, Op, Vt};

use super::bits::flip_sign;
use super::libcall::compare_by_call;
use super::parts;
use super::shift::top_bit;
use crate::dag::{Comparison, Emit, Payload, Value};
use crate::legalize::Legalizer;
use crate::legalize::branches::{branching_select, comparison_variants, defer_comparison, unlisted_comparison};

/// A comparison as a value, through one that a pattern covers.
pub fn by_variant(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let own = out.dag.comparison(value)?;
    let vt = out.dag.vt(value);
    let covered = |out: &mut Legalizer<'_, '_>, comparison| {
        let variants = comparison_variants(out, comparison);
        variants
            .into_iter()
            .find(|(it, _)| out.would_cover(Op::SetCc, vt, &[it.left, it.right], Payload::condition(it.code)))
    };
    if let Some((Comparison { code, left, right }, is_inverted)) = covered(out, own) {
        let truth = compare_exactly(out, vt, Comparison { code, left, right });
        return Some(out.with(
            Op::Xor,
            truth,
            if !is_inverted {
                0
            } else if vt.is_vector() {
                -1
            } else {
                1
            },
        ));
    }
    let truth = derive_comparison(out, own, &|out, comparison| covered(out, comparison).is_some())?;
    Some(truth_as(out, truth, vt))
}

pub fn by_branch(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let comparison = out.dag.comparison(value)?;
    let vt = Some(out.dag.vt(value)).filter(|vt| !vt.is_vector())?;
    let truth = defer_comparison(out, comparison);
    let one = out.int(vt, 1);
    let zero = out.int(vt, 0);
    Some(branching_select(out, truth, one, zero))
}

pub fn select_by_branch(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, _, [condition, chosen, otherwise]) = parts(out, value).filter(|(op, ..)| *op == Op::Select)?;
    Some(branching_select(out, condition, chosen, otherwise))
}

pub fn select_by_masks(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [condition, chosen, otherwise]) = parts(out, value)?;
    let bits = vt.as_int();
    let mask = match op {
        Op::VSelect if out.type_of(condition) == bits => condition,
        Op::Select if vt.is_scalar_int() => {
            let truth = out.resize(condition, vt, Extension::Zero);
            // A branch that is predicted costs less than this chain, and most are.
            out.charge(3);
            out.negate(truth)
        }
        _ => return None,
    };
    let chosen = out.bitcast(chosen, bits);
    let otherwise = out.bitcast(otherwise, bits);
    let opposite = out.not(mask);
    let first = out.binary(Op::And, chosen, mask);
    let second = out.binary(Op::And, otherwise, opposite);
    let merged = out.binary(Op::Or, first, second);
    Some(out.bitcast(merged, vt))
}

pub fn select_each_lane(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [condition, chosen, otherwise]) =
        parts(out, value).filter(|(op, vt, _)| *op == Op::Select && vt.is_vector())?;
    let truth = out.held(Vt::I1, condition);
    let mask = out.splat(truth, vt.lanes());
    Some(out.select(mask, chosen, otherwise))
}

type IsCovered<'f> = &'f dyn Fn(&mut Legalizer<'_, '_>, Comparison) -> bool;

/// A truth value of `i1`s as one of type `vt`.
pub fn truth_as(out: &mut Legalizer<'_, '_>, truth: Value, vt: Vt) -> Value {
    out.resize(truth, vt, if vt.is_vector() { Extension::Sign } else { Extension::Zero })
}

/// Makes the comparison with its operands in this order, even if the first is a constant.
fn compare_exactly(out: &mut Legalizer<'_, '_>, vt: Vt, comparison: Comparison) -> Value {
    let truth = unlisted_comparison(out, comparison, vt);
    out.lower_operation(truth)
}

/// An `i1` that equals a comparison of legal values, from those that `is_covered` accepts.
pub fn derive_comparison(out: &mut Legalizer<'_, '_>, own: Comparison, is_covered: IsCovered<'_>) -> Option<Value> {
    let Comparison { code, left, right } = own;
    let vt = out.dag.vt(own.left);
    if vt.is_float() {
        let derived = derive_float_comparison(out, own, is_covered);
        return derived.or_else(|| (!vt.is_vector()).then(|| compare_by_call(out, code, left, right)));
    }
    let zero = out.int(vt, 0);
    let one = out.int(vt, 1);
    let has = |out: &mut Legalizer<'_, '_>, code, right| is_covered(out, Comparison { code, left, right });
    if code.is_equality() {
        let test = [(code, zero), (if code == CondCode::Eq { CondCode::Ult } else { CondCode::Uge }, one)];
        let (code, bound) = test.into_iter().find(|&(code, bound)| has(out, code, bound))?;
        let op = if out.dag.is_constant(right) || !out.has(Op::Xor, vt, &[vt, vt]) { Op::Sub } else { Op::Xor };
        let difference = out.binary(op, left, right);
        return Some(out.compare(code, difference, bound));
    }
    let is_less = matches!(code.signed(), CondCode::Lt | CondCode::Le);
    if vt.is_vector()
        && matches!(code, CondCode::Ule | CondCode::Uge)
        && out.has(Op::UMin, vt, &[vt, vt])
        && has(out, CondCode::Eq, left)
    {
        let extreme = out.binary(if is_less { Op::UMin } else { Op::UMax }, left, right);
        return Some(out.compare(CondCode::Eq, extreme, left));
    }
    let other = if code.is_signed() { code.unsigned() } else { code.signed() };
    if has(out, other, left) {
        let left = flip_sign(out, left);
        let right = flip_sign(out, right);
        return Some(out.compare(other, left, right));
    }
    let has_sign_test = has(out, CondCode::Lt, zero);
    (!vt.is_vector() && (has_sign_test || has(out, CondCode::Ne, zero)))
        .then(|| compare_by_sign(out, own, has_sign_test))
}

/// An order from the sign of a difference.
fn compare_by_sign(
    out: &mut Legalizer<'_, '_>,
    Comparison { code, left, right }: Comparison,
    has_sign_test: bool,
) -> Value {
    let is_swapped = matches!(code.signed(), CondCode::Gt | CondCode::Le);
    let (left, right) = if is_swapped { (right, left) } else { (left, right) };
    let sign = if code.is_signed() && out.dag.signed(right) == Some(0) {
        left
    } else {
        // `left < right` is the majority of the signs of `left`, `~right` and the difference; unsigned, of `~left`
        // and `right`.
        let difference = out.binary(Op::Sub, left, right);
        let (first, second) = if code.is_signed() { (left, out.not(right)) } else { (out.not(left), right) };
        let both = out.binary(Op::And, first, second);
        let either = out.binary(Op::Or, first, second);
        let tipped = out.binary(Op::And, either, difference);
        out.binary(Op::Or, both, tipped)
    };
    let is_less = if has_sign_test { out.compare_with(CondCode::Lt, sign, 0) } else { top_bit(out, sign) };
    if code.with_equal(false) == code { is_less } else { out.not(is_less) }
}

/// As two comparisons whose outcomes, taken together, are the code's.
fn derive_float_comparison(out: &mut Legalizer<'_, '_>, own: Comparison, is_covered: IsCovered<'_>) -> Option<Value> {
    let Comparison { code, left, right } = own;
    let has = |out: &mut Legalizer<'_, '_>, code| is_covered(out, Comparison { code, ..own });
    let outcomes = code as u32 & 15;
    let covered: Vec<CondCode> = (1..15).filter_map(CondCode::from_number).filter(|&code| has(out, code)).collect();
    for (&first, &second) in covered.iter().flat_map(|first| covered.iter().map(move |second| (first, second))) {
        let joins = [(Op::And, first as u32 & second as u32), (Op::Or, first as u32 | second as u32)];
        if let Some((op, _)) = joins.into_iter().find(|&(_, joined)| joined == outcomes) {
            let first = out.compare(first, left, right);
            let second = out.compare(second, left, right);
            return Some(out.binary(op, first, second));
        }
    }
    None
}
