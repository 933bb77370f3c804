//! Division by a constant, as shifts and a multiplication.

use ops::{Extension, Flags, Op, Vt, low_mask};

use crate::dag::{Emit, Value};
use crate::legalize::expand::arithmetic::sign_of;
use crate::legalize::{Action, Legalizer};

/// A multiplier `m` and a shift `s` with `x / divisor == x * m >> (width + s)` for every `x` below `2^significant`.
/// `m` may be one bit wider than `width`.
fn reciprocal(divisor: u64, width: u32, significant: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let one = 1u128 << width;
    let mut quotient = one / divisor;
    let mut remainder = one % divisor;
    let mut shift = 0;
    while (divisor - remainder) >> (width + shift - significant) != 0 {
        (quotient, remainder, shift) = (2 * quotient + 2 * remainder / divisor, 2 * remainder % divisor, shift + 1);
    }
    (quotient + 1, shift)
}

pub fn divide_by_constant(out: &mut Legalizer<'_, '_>, value: Value, left: Value, right: Value) -> Option<Value> {
    let node = out.dag[value];
    let is_signed = matches!(node.op, Op::SDiv | Op::SRem);
    let divisor = out.dag.signed(right).filter(|&divisor| divisor != 0 && node.vt.bits() > 1)?;
    let magnitude = if is_signed { divisor.unsigned_abs() } else { out.dag.unsigned(right)? };
    if node.op == Op::URem && magnitude.is_power_of_two() {
        return Some(out.low_bits(left, magnitude.ilog2()));
    }
    let quotient = match () {
        () if magnitude.is_power_of_two() => divide_by_power(out, left, magnitude.ilog2(), is_signed, node.flags),
        () if !multiplies_quickly(out, node.vt) => return None,
        () if node.flags.has(Flags::EXACT) => divide_exactly(out, left, magnitude, is_signed),
        () if is_signed => divide_signed(out, left, magnitude),
        () => divide_unsigned(out, left, magnitude),
    };
    if matches!(node.op, Op::SRem | Op::URem) {
        let multiple = match magnitude.is_power_of_two() {
            true => out.with(Op::Shl, quotient, magnitude.ilog2().into()),
            false => out.with(Op::Mul, quotient, magnitude as i64),
        };
        return Some(out.binary(Op::Sub, left, multiple));
    }
    Some(if is_signed && divisor < 0 { out.negate(quotient) } else { quotient })
}

fn multiplies_quickly(out: &mut Legalizer<'_, '_>, vt: Vt) -> bool {
    let is_held_whole =
        matches!(out.action(vt), Action::Legal) || matches!(out.action(vt), Action::Pieces(piece) if piece.is_vector());
    is_held_whole && vt.bits() <= 64 && !out.optimizes_size() && out.has(Op::Mul, out.word, &[out.word; 2])
}

fn divide_by_power(out: &mut Legalizer<'_, '_>, left: Value, power: u32, is_signed: bool, flags: Flags) -> Value {
    let bits = out.dag.vt(left).bits();
    if !is_signed || flags.has(Flags::EXACT) || power == 0 {
        return out.with(if is_signed { Op::Sra } else { Op::Srl }, left, power.into());
    }
    let sign = if power == 1 { left } else { sign_of(out, left) };
    let bias = out.with(Op::Srl, sign, (bits - power).into());
    let biased = out.binary(Op::Add, left, bias);
    out.with(Op::Sra, biased, power.into())
}

fn divide_exactly(out: &mut Legalizer<'_, '_>, left: Value, divisor: u64, is_signed: bool) -> Value {
    let odd = divisor >> divisor.trailing_zeros();
    // Newton's method doubles the number of right bits each time.
    let inverse = (0..5).fold(odd, |inverse, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse))));
    let shifted = out.with(if is_signed { Op::Sra } else { Op::Srl }, left, divisor.trailing_zeros().into());
    out.with(Op::Mul, shifted, inverse as i64)
}

/// `left * multiplier >> (width + shift)`, for a multiplier that is positive and as wide as `left`.
fn multiply_high(out: &mut Legalizer<'_, '_>, left: Value, multiplier: u64, shift: u32, extension: Extension) -> Value {
    let vt = out.dag.vt(left);
    let wide = vt.with_bits(2 * vt.bits());
    let down = if extension == Extension::Sign { Op::Sra } else { Op::Srl };
    if !vt.is_vector() && out.is_legal(wide) {
        let widened = out.resize(left, wide, extension);
        let product = out.with(Op::Mul, widened, multiplier as i64);
        let shifted = out.with(down, product, (vt.bits() + shift).into());
        return out.resize(shifted, vt, extension);
    }
    let mut high = out.with(if extension == Extension::Sign { Op::MulHs } else { Op::MulHu }, left, multiplier as i64);
    if extension == Extension::Sign && multiplier >> (vt.bits() - 1) != 0 {
        high = out.binary(Op::Add, high, left);
    }
    out.with(down, high, shift.into())
}

fn divide_signed(out: &mut Legalizer<'_, '_>, left: Value, divisor: u64) -> Value {
    let bits = out.dag.vt(left).bits();
    let (multiplier, shift) = reciprocal(divisor, bits, bits - 1);
    let floor = multiply_high(out, left, multiplier as u64, shift, Extension::Sign);
    let sign = sign_of(out, left);
    out.binary(Op::Sub, floor, sign)
}

fn divide_unsigned(out: &mut Legalizer<'_, '_>, left: Value, divisor: u64) -> Value {
    let bits = out.dag.vt(left).bits();
    let significant = (!out.dag.known_zeros(left) & low_mask(bits)).checked_ilog2().map_or(1, |top| top + 1);
    let (multiplier, shift) = reciprocal(divisor, bits, significant);
    if multiplier >> bits == 0 {
        return multiply_high(out, left, multiplier as u64, shift, Extension::Zero);
    }
    if divisor.is_multiple_of(2) {
        let (multiplier, shift) =
            reciprocal(divisor >> divisor.trailing_zeros(), bits, bits - divisor.trailing_zeros());
        let reduced = out.with(Op::Srl, left, divisor.trailing_zeros().into());
        return multiply_high(out, reduced, multiplier as u64, shift, Extension::Zero);
    }
    // The multiplier's extra bit adds `left` once more; halving first keeps the sum from overflowing.
    let high = multiply_high(out, left, multiplier as u64 & low_mask(bits), 0, Extension::Zero);
    let excess = out.binary(Op::Sub, left, high);
    let halved = out.with(Op::Srl, excess, 1);
    let sum = out.binary(Op::Add, halved, high);
    out.with(Op::Srl, sum, i64::from(shift) - 1)
}
