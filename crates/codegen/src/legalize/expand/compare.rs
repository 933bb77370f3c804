//! Comparisons from other comparisons, and selects.

use ops::{CondCode, Extension, Op, Vt};

use super::bits::flip_sign;
use super::{parts, shift};
use crate::dag::{Emit, Payload, Value};
use crate::legalize::Legalizer;
use crate::legalize::branches::Comparison;

/// A comparison as a value, through one that a pattern covers.
pub fn by_variant(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (own, vt) = (out.comparison(value)?, out.dag.vt(value));
    let covered = |out: &mut Legalizer<'_, '_>, comparison| {
        let variants = out.variants(comparison);
        variants
            .into_iter()
            .find(|(it, _)| out.would_cover(Op::SetCc, vt, &[it.left, it.right], Payload::condition(it.code)))
    };
    if let Some((Comparison { code, left, right }, is_inverted)) = covered(out, own) {
        let truth = out.compare_exactly(vt, Comparison { code, left, right });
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
    let truth = out.derive_comparison(own, &|out, comparison| covered(out, comparison).is_some())?;
    Some(out.truth_as(truth, vt))
}

pub fn by_branch(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (comparison, vt) = (out.comparison(value)?, Some(out.dag.vt(value)).filter(|vt| !vt.is_vector())?);
    let (truth, one, zero) = (out.deferred(comparison), out.int(vt, 1), out.int(vt, 0));
    Some(out.choose(truth, one, zero))
}

pub fn select_by_branch(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, _, [condition, chosen, otherwise]) = parts(out, value).filter(|(op, ..)| *op == Op::Select)?;
    Some(out.choose(condition, chosen, otherwise))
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
    let (chosen, otherwise, opposite) = (out.bitcast(chosen, bits), out.bitcast(otherwise, bits), out.not(mask));
    let (first, second) = (out.binary(Op::And, chosen, mask), out.binary(Op::And, otherwise, opposite));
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

impl Legalizer<'_, '_> {
    /// A truth value of `i1`s as one of type `vt`.
    pub(in crate::legalize) fn truth_as(&mut self, truth: Value, vt: Vt) -> Value {
        self.resize(truth, vt, if vt.is_vector() { Extension::Sign } else { Extension::Zero })
    }

    /// Makes the comparison with its operands in this order, even if the first is a constant.
    fn compare_exactly(&mut self, vt: Vt, comparison: Comparison) -> Value {
        let truth = self.unlisted(comparison, vt);
        self.lower_operation(truth)
    }

    /// An `i1` that equals a comparison of legal values, from those that `is_covered` accepts.
    pub(in crate::legalize) fn derive_comparison(
        &mut self,
        own: Comparison,
        is_covered: IsCovered<'_>,
    ) -> Option<Value> {
        let (Comparison { code, left, right }, vt) = (own, self.dag.vt(own.left));
        if vt.is_float() {
            let derived = self.derive_float_comparison(own, is_covered);
            return derived.or_else(|| (!vt.is_vector()).then(|| self.compare_by_call(code, left, right)));
        }
        let (zero, one) = (self.int(vt, 0), self.int(vt, 1));
        let has = |this: &mut Self, code, right| is_covered(this, Comparison { code, left, right });
        if code.is_equality() {
            let test = [(code, zero), (if code == CondCode::Eq { CondCode::Ult } else { CondCode::Uge }, one)];
            let (code, bound) = test.into_iter().find(|&(code, bound)| has(self, code, bound))?;
            let op = if self.dag.is_constant(right) || !self.has(Op::Xor, vt, &[vt, vt]) { Op::Sub } else { Op::Xor };
            let difference = self.binary(op, left, right);
            return Some(self.compare(code, difference, bound));
        }
        let is_less = matches!(code.signed(), CondCode::Lt | CondCode::Le);
        if vt.is_vector()
            && matches!(code, CondCode::Ule | CondCode::Uge)
            && self.has(Op::UMin, vt, &[vt, vt])
            && has(self, CondCode::Eq, left)
        {
            let extreme = self.binary(if is_less { Op::UMin } else { Op::UMax }, left, right);
            return Some(self.compare(CondCode::Eq, extreme, left));
        }
        let other = if code.is_signed() { code.unsigned() } else { code.signed() };
        if has(self, other, left) {
            let (left, right) = (flip_sign(self, left), flip_sign(self, right));
            return Some(self.compare(other, left, right));
        }
        let has_sign_test = has(self, CondCode::Lt, zero);
        (!vt.is_vector() && (has_sign_test || has(self, CondCode::Ne, zero)))
            .then(|| self.compare_by_sign(own, has_sign_test))
    }

    /// An order from the sign of a difference.
    fn compare_by_sign(&mut self, Comparison { code, left, right }: Comparison, has_sign_test: bool) -> Value {
        let is_swapped = matches!(code.signed(), CondCode::Gt | CondCode::Le);
        let (left, right) = if is_swapped { (right, left) } else { (left, right) };
        let sign = if code.is_signed() && self.dag.signed(right) == Some(0) {
            left
        } else {
            // `left < right` is the majority of the signs of `left`, `~right` and the difference; unsigned, of `~left`
            // and `right`.
            let difference = self.binary(Op::Sub, left, right);
            let (first, second) = if code.is_signed() { (left, self.not(right)) } else { (self.not(left), right) };
            let (both, either) = (self.binary(Op::And, first, second), self.binary(Op::Or, first, second));
            let tipped = self.binary(Op::And, either, difference);
            self.binary(Op::Or, both, tipped)
        };
        let is_less = if has_sign_test { self.compare_with(CondCode::Lt, sign, 0) } else { shift::top_bit(self, sign) };
        if code.with_equal(false) == code { is_less } else { self.not(is_less) }
    }

    /// As two comparisons whose outcomes, taken together, are the code's.
    fn derive_float_comparison(&mut self, own: Comparison, is_covered: IsCovered<'_>) -> Option<Value> {
        let Comparison { code, left, right } = own;
        let has = |this: &mut Self, code| is_covered(this, Comparison { code, ..own });
        let outcomes = code as u32 & 15;
        let covered: Vec<CondCode> =
            (1..15).filter_map(CondCode::from_number).filter(|&code| has(self, code)).collect();
        for (&first, &second) in covered.iter().flat_map(|first| covered.iter().map(move |second| (first, second))) {
            let joins = [(Op::And, first as u32 & second as u32), (Op::Or, first as u32 | second as u32)];
            if let Some((op, _)) = joins.into_iter().find(|&(_, joined)| joined == outcomes) {
                let (first, second) = (self.compare(first, left, right), self.compare(second, left, right));
                return Some(self.binary(op, first, second));
            }
        }
        None
    }
}
