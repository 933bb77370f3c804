//! Combines of logic, shifts and changes of width.

use ops::{Op, Vt, low_mask};

use super::address::{combine_extended_index, combine_scaled_field, is_address_term, is_movable_sum};
use super::with_constant;
use crate::dag::{Emit, Payload, Value};
use crate::legalize::Legalizer;

/// A funnel shift of one value with itself is a rotation.
pub fn combine_funnel_shift(
    out: &mut Legalizer<'_, '_>,
    op: Op,
    high: Value,
    low: Value,
    amount: Value,
) -> Option<Value> {
    (high == low).then(|| out.binary(if op == Op::Fshl { Op::Rotl } else { Op::Rotr }, high, amount))
}

pub fn combine_sign_extend_in_reg(out: &Legalizer<'_, '_>, value: Value, input: Value) -> Option<Value> {
    out.dag.fits_signed(input, out.dag[value].width()).then_some(input)
}

pub fn combine_and(out: &mut Legalizer<'_, '_>, left: Value, right: Value) -> Option<Value> {
    let bits = out.dag.vt(left).bits();
    let mask = out.dag.unsigned(right)?;
    if bits > 64 {
        return None;
    }
    if out.dag.known_zeros(left) | mask == low_mask(bits) {
        return Some(left);
    }
    if let Some((inner, first)) = with_constant(out, left, Op::And) {
        return Some(out.with(Op::And, inner, first & mask as i64));
    }
    let [inner] = out.dag.as_op(left, Op::SignExtendInReg).filter(|_| mask >> out.dag[left].width() == 0)?;
    Some(out.binary(Op::And, inner, right))
}

pub fn combine_xor(out: &mut Legalizer<'_, '_>, left: Value, right: Value) -> Option<Value> {
    let vt = out.dag.vt(left);
    let bits = out.dag.signed(right)?;
    if let Some((inner, first)) = with_constant(out, left, Op::Xor) {
        return Some(out.with(Op::Xor, inner, first ^ bits));
    }
    // An unsigned comparison of a range flips the sign, which is the same as adding it.
    if vt.is_vector()
        && vt.bits() <= 64
        && bits == i64::MIN >> (64 - vt.bits())
        && let Some((inner, first)) = with_constant(out, left, Op::Add)
    {
        return Some(out.with(Op::Add, inner, first ^ bits));
    }
    let comparison = out.dag.comparison(left).filter(|_| vt == Vt::I1)?;
    let code = comparison.code.inverted(out.dag.vt(comparison.left).is_float());
    Some(out.compare(code, comparison.left, comparison.right))
}

pub fn combine_shift(out: &mut Legalizer<'_, '_>, value: Value, left: Value, right: Value) -> Option<Value> {
    let op = out.dag[value].op;
    let vt = out.dag.vt(value);
    let amount = out.dag.unsigned(right)?;
    if amount >= vt.bits().into() {
        return Some(out.int(vt, 0));
    }
    if let Some(field) = (op == Op::Shl && !vt.is_vector()).then(|| combine_scaled_field(out, left, amount)).flatten() {
        return Some(field);
    }
    if op == Op::Shl && is_address_term(out, value) && is_movable_sum(out, left) {
        let reach = out.dag.tuning.scaled_offset_reach.into();
        let (inner, offset) = with_constant(out, left, Op::Add).filter(|(_, offset)| offset.unsigned_abs() < reach)?;
        let scaled = out.binary(Op::Shl, inner, right);
        return Some(out.with(Op::Add, scaled, offset << amount));
    }
    let (inner, first) = with_constant(out, left, Op::Shl).filter(|_| op == Op::Sra)?;
    let kept = vt.bits() - amount as u32;
    (first as u64 == amount && out.would_cover(Op::SignExtendInReg, vt, &[inner], Payload::width(kept)))
        .then(|| out.sign_extend_in_reg(inner, kept))
}

pub fn combine_resize(out: &mut Legalizer<'_, '_>, value: Value, input: Value) -> Option<Value> {
    let node = out.dag[value];
    let inner = out.dag[input].op;
    if matches!(inner, Op::Add | Op::Shl) {
        return combine_extended_index(out, value, input);
    }
    if !matches!(inner, Op::Truncate | Op::ZeroExtend | Op::SignExtend | Op::AnyExtend) || node.vt.is_vector() {
        return None;
    }
    let source = out.dag.operand(input, 0);
    let middle = out.dag.vt(input);
    let is_back = out.dag.vt(source) == node.vt;
    match (node.op, inner) {
        (Op::Truncate | Op::AnyExtend, _) if is_back => Some(source),
        (Op::ZeroExtend, Op::Truncate) if is_back && out.dag.fits_unsigned(source, middle.bits()) => Some(source),
        (Op::SignExtend, Op::Truncate) if is_back && out.dag.fits_signed(source, middle.bits()) => Some(source),
        _ => None,
    }
}
