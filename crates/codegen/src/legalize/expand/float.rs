//! Floating-point operations from simpler ones.

use ops::{CondCode, Extension, Flags, Op, Vt};

use super::arithmetic::{greatest, sign_bit};
use super::format::Format;
use super::parts;
use crate::dag::{Emit, Value};
use crate::legalize::Legalizer;

/// Infinity, if the format cannot hold it.
fn power_of_two(out: &mut Legalizer<'_, '_>, vt: Vt, power: u32, is_negative: bool) -> Value {
    let format = Format::of(vt);
    out.float_constant(vt, format.power_of_two(power) | if is_negative { format.sign() } else { 0 })
}

pub fn by_bits(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input]) = parts(out, value)?;
    let bits = out.bitcast(input, vt.as_int());
    let sign = sign_bit(out, vt.as_int());
    let rest = greatest(out, vt.as_int());
    let mut result = if op == Op::FNeg { out.binary(Op::Xor, bits, sign) } else { out.binary(Op::And, bits, rest) };
    if op == Op::FCopySign {
        let donor = out.bitcast(out.dag.operand(value, 1), vt.as_int());
        let donated = out.binary(Op::And, donor, sign);
        result = out.binary(Op::Or, result, donated);
    }
    Some(out.bitcast(result, vt))
}

pub fn unfused(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, _, [left, right, addend]) = parts(out, value)?;
    let product = out.binary(Op::FMul, left, right);
    Some(out.binary(Op::FAdd, product, addend))
}

pub fn fused(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, operands) = parts::<3>(out, value)?;
    out.has(Op::Fma, vt, &[vt; 3]).then(|| out.op(Op::Fma, vt, &operands))
}

/// Adds just under a half, away from zero. A whole half would carry the number below it up to 1.
pub fn round_by_truncation(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [input]) = parts(out, value)?;
    let half = match vt.element() {
        Vt::F32 => 0.5f32.to_bits().into(),
        Vt::F64 => 0.5f64.to_bits(),
        _ => return None,
    };
    out.has(Op::FTrunc, vt, &[vt]).then_some(())?;
    let almost = out.int(vt, half as i64 - 1);
    let away = out.binary(Op::FCopySign, almost, input);
    let moved = out.binary(Op::FAdd, input, away);
    Some(out.unary(Op::FTrunc, moved))
}

/// `right` if it is further out than `left`, else `left`.
pub fn outermost(out: &mut Legalizer<'_, '_>, is_least: bool, left: Value, right: Value) -> Value {
    let wins = out.compare(if is_least { CondCode::Olt } else { CondCode::Ogt }, right, left);
    out.select(wins, right, left)
}

pub fn numeric_extreme(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, _, [left, right]) = parts(out, value)?;
    let extreme = outermost(out, matches!(op, Op::FMinNum | Op::FMinimumNum), left, right);
    if out.dag[value].flags.has(Flags::NO_NANS) {
        return Some(extreme);
    }
    let is_missing = out.compare(CondCode::Uno, left, left);
    Some(out.select(is_missing, right, extreme))
}

/// The operands, with a NaN among them replaced by the other.
pub fn numbers_for_nans(out: &mut Legalizer<'_, '_>, left: Value, right: Value) -> [Value; 2] {
    [(left, right), (right, left)].map(|(own, other)| {
        let is_missing = out.compare(CondCode::Uno, own, own);
        out.select(is_missing, other, own)
    })
}

pub fn extreme_number(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, _, [left, right]) = parts(out, value)?;
    let flags = out.dag[value].flags;
    if flags.has(Flags::NO_SIGNED_ZEROS) {
        return numeric_extreme(out, value);
    }
    let [left, right] = if flags.has(Flags::NO_NANS) { [left, right] } else { numbers_for_nans(out, left, right) };
    Some(out.binary(if op == Op::FMinimumNum { Op::FMinimum } else { Op::FMaximum }, left, right))
}

/// The extreme of two numbers, of which minus zero is less than zero.
pub fn ordered_extreme(out: &mut Legalizer<'_, '_>, is_least: bool, left: Value, right: Value) -> Value {
    let vt = out.type_of(left);
    let extreme = outermost(out, is_least, left, right);
    // Equal numbers differ at most in the sign of a zero.
    let [left_bits, right_bits] = [left, right].map(|operand| out.bitcast(operand, vt.as_int()));
    let merged = out.binary(if is_least { Op::Or } else { Op::And }, left_bits, right_bits);
    let merged = out.bitcast(merged, vt);
    let is_tie = out.compare(CondCode::Oeq, left, right);
    out.select(is_tie, merged, extreme)
}

pub fn propagating_extreme(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, _, [left, right]) = parts(out, value)?;
    let ordered = ordered_extreme(out, op == Op::FMinimum, left, right);
    let not_a_number = out.binary(Op::FAdd, left, right);
    let is_unordered = out.compare(CondCode::Uno, left, right);
    Some(out.select(is_unordered, not_a_number, ordered))
}

pub fn saturating_conversion(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input]) = parts(out, value)?;
    let float = out.type_of(input);
    let zero = out.int(vt, 0);
    let is_signed = op == Op::FpToSintSat;
    let power = vt.bits() - u32::from(is_signed);
    let mut limits = vec![(CondCode::Oge, power_of_two(out, float, power, false), out.ones(vt, power))];
    if is_signed {
        limits.extend([
            (CondCode::Ole, power_of_two(out, float, power, true), sign_bit(out, vt)),
            (CondCode::Uno, input, zero),
        ]);
    } else {
        limits.push((CondCode::Ult, out.int(float, 0), zero));
    }
    let converted = out.op(if is_signed { Op::FpToSint } else { Op::FpToUint }, vt, &[input]);
    Some(limits.into_iter().fold(converted, |result, (code, bound, limit)| {
        let is_beyond = out.compare(code, input, bound);
        out.select(is_beyond, limit, result)
    }))
}

pub fn by_wider_integer(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input]) = parts(out, value)?;
    let narrow = if vt.is_int() { vt } else { out.type_of(input) };
    let wide =
        Some(narrow.with_bits(2 * narrow.bits())).filter(|wide| wide.bits() <= out.word.bits() && narrow.bits() > 1)?;
    if vt.is_int() {
        let converted = out.op(Op::FpToSint, wide, &[input]);
        return Some(out.resize(converted, vt, Extension::Any));
    }
    let widened = out.resize(input, wide, if op == Op::SintToFp { Extension::Sign } else { Extension::Zero });
    Some(out.op(Op::SintToFp, vt, &[widened]))
}

pub fn unsigned_by_signed(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input]) = parts(out, value)?;
    match op {
        Op::UintToFp => Some(from_unsigned(out, vt, input)),
        Op::FpToUint => {
            let half = power_of_two(out, out.type_of(input), vt.bits() - 1, false);
            let sign = sign_bit(out, vt);
            let is_small = out.compare(CondCode::Olt, input, half);
            let reduced = out.binary(Op::FSub, input, half);
            let [small, large] = [input, reduced].map(|float| out.op(Op::FpToSint, vt, &[float]));
            let large = out.binary(Op::Xor, large, sign);
            Some(out.select(is_small, small, large))
        }
        _ => None,
    }
}

fn from_unsigned(out: &mut Legalizer<'_, '_>, vt: Vt, input: Value) -> Value {
    let integer = out.type_of(input);
    if integer.bits() <= Format::of(vt).significand {
        let sign = sign_bit(out, integer);
        let half = power_of_two(out, vt, integer.bits() - 1, false);
        let centred = out.binary(Op::Xor, input, sign);
        let converted = out.op(Op::SintToFp, vt, &[centred]);
        return out.binary(Op::FAdd, converted, half);
    }
    if integer.is_vector() && integer.bits() / 2 <= Format::of(vt).significand {
        // Both halves convert exactly, so only their sum rounds.
        let half = integer.bits() / 2;
        let halves = [out.with(Op::Srl, input, half.into()), out.low_bits(input, half)];
        let [high, low] = halves.map(|half| out.op(Op::SintToFp, vt, &[half]));
        let scale = power_of_two(out, vt, half, false);
        return out.op(Op::FMulAdd, vt, &[high, scale, low]);
    }
    // A large number is halved, with its last bit kept for the rounding.
    let is_large = out.compare_with(CondCode::Lt, input, 0);
    let halved = out.with(Op::Srl, input, 1);
    let odd = out.with(Op::And, input, 1);
    let sticky = out.binary(Op::Or, halved, odd);
    let positive = out.select(is_large, sticky, input);
    let converted = out.op(Op::SintToFp, vt, &[positive]);
    let doubled = out.binary(Op::FAdd, converted, converted);
    out.select(is_large, doubled, converted)
}

/// Puts each half of an unsigned integer into the significand of a power of two. Only their sum rounds.
pub fn by_significands(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [input]) = parts(out, value).filter(|&(op, vt, _)| op == Op::UintToFp && vt.element() == Vt::F64)?;
    let integer = Some(out.type_of(input)).filter(|&integer| vt.is_vector() && integer == vt.as_int())?;
    let [low_base, high_base] = [1u128 << 52, 1 << 84].map(|power| power as f64);
    let low = out.low_bits(input, 32);
    let high = out.with(Op::Srl, input, 32);
    let [low, high] = [(low, low_base), (high, high_base)].map(|(half, base)| {
        let base = out.int(integer, base.to_bits() as i64);
        let bits = out.binary(Op::Or, half, base);
        out.bitcast(bits, vt)
    });
    let bases = out.int(vt, (high_base + low_base).to_bits() as i64);
    let upper = out.binary(Op::FSub, high, bases);
    Some(out.binary(Op::FAdd, upper, low))
}

/// How many bits of a very wide integer are converted: more than any significand has, with room for a sign.
const SIGNIFICANT: i64 = 120;

/// A conversion to or from an integer that is wider than the runtime's. Its top bits are converted, and scaled.
pub fn wide_conversion(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input]) = parts(out, value)?;
    let from = out.type_of(input);
    let float = if vt.is_float() { vt } else { out.type_of(input) };
    if vt.bits().max(from.bits()) <= 128 {
        return None;
    }
    let format = Format::of(float);
    let raw = float.as_int();
    let low = i64::from(format.significand);
    let most = i64::from(format.top_exponent());
    let excess = |out: &mut Legalizer<'_, '_>, length: Value| {
        let beyond = out.with(Op::Sub, length, SIGNIFICANT);
        out.with(Op::SMax, beyond, 0)
    };
    let scaled = |out: &mut Legalizer<'_, '_>, number: Value, power: Value| {
        let biased = out.with(Op::Add, power, most / 2);
        // The greatest finite factor makes the product overflow as it should, in any rounding mode.
        let field = out.with(Op::SMin, biased, most - 1);
        let field = out.resize(field, raw, Extension::Zero);
        let placed = out.with(Op::Shl, field, low);
        let leading_one = out.float_constant(raw, format.leading_one());
        let bits = out.binary(Op::Or, placed, leading_one);
        let factor = out.bitcast(bits, float);
        out.binary(Op::FMul, number, factor)
    };
    if matches!(op, Op::FpToSint | Op::FpToUint) {
        let bits = out.bitcast(input, raw);
        let top = out.with(Op::Srl, bits, low);
        let top = out.resize(top, Vt::I32, Extension::Zero);
        let field = out.with(Op::And, top, most);
        let exponent = out.with(Op::Sub, field, most / 2);
        let shift = excess(out, exponent);
        let down = out.negate(shift);
        let reduced = scaled(out, input, down);
        let whole = out.op(Op::FpToSint, Vt::I128, &[reduced]);
        let whole = out.resize(whole, vt, Extension::Sign);
        let shift = out.resize(shift, vt, Extension::Zero);
        return Some(out.binary(Op::Shl, whole, shift));
    }
    let magnitude =
        if op == Op::SintToFp { out.unary(Op::Abs, input) } else { (op == Op::UintToFp).then_some(input)? };
    let zeros = out.unary(Op::Ctlz, magnitude);
    let width = out.int(Vt::I32, from.bits().into());
    let zeros = out.resize(zeros, Vt::I32, Extension::Zero);
    let length = out.binary(Op::Sub, width, zeros);
    let shift = excess(out, length);
    let top = sticky_shift(out, magnitude, shift);
    let is_negative = out.compare_with(CondCode::Lt, input, 0);
    let negated = out.negate(top);
    let signed = if op == Op::SintToFp { out.select(is_negative, negated, top) } else { top };
    let converted = out.op(Op::SintToFp, vt, &[signed]);
    Some(scaled(out, converted, shift))
}

/// An `i128` of the number shifted down, which is odd if that lost any bit, so that it rounds as the number does.
fn sticky_shift(out: &mut Legalizer<'_, '_>, number: Value, shift: Value) -> Value {
    let shift = out.resize(shift, out.type_of(number), Extension::Zero);
    let top = out.binary(Op::Srl, number, shift);
    let restored = out.binary(Op::Shl, top, shift);
    let is_inexact = out.compare(CondCode::Ne, restored, number);
    let [top, odd] = [top, is_inexact].map(|part| out.resize(part, Vt::I128, Extension::Zero));
    out.binary(Op::Or, top, odd)
}
