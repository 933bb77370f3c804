//! Division: by constants, through floating point, and bit by bit.

use ops::{CondCode, Extension, Flags, Op, Vt, low_mask};

use super::arithmetic::sign_of;
use super::parts;
use crate::dag::{Emit, Jump, Payload, Value};
use crate::legalize::Legalizer;
use crate::legalize::forms::Action;

/// A multiplier `m` and a shift `s` with `x / divisor == x * m >> (width + s)` for every `x` below `2^significant`.
/// `m` may be one bit wider than `width`.
fn reciprocal(divisor: u64, width: u32, significant: u32) -> (u128, u32) {
    let (divisor, one) = (u128::from(divisor), 1u128 << width);
    let (mut quotient, mut remainder, mut shift) = (one / divisor, one % divisor, 0);
    while (divisor - remainder) >> (width + shift - significant) != 0 {
        (quotient, remainder, shift) = (2 * quotient + 2 * remainder / divisor, 2 * remainder % divisor, shift + 1);
    }
    (quotient + 1, shift)
}

impl Legalizer<'_, '_> {
    pub(in crate::legalize) fn divide_by_constant(&mut self, value: Value, left: Value, right: Value) -> Option<Value> {
        let node = self.dag[value];
        let is_signed = matches!(node.op, Op::SDiv | Op::SRem);
        let divisor = self.dag.signed(right).filter(|&divisor| divisor != 0 && node.vt.bits() > 1)?;
        let magnitude = if is_signed { divisor.unsigned_abs() } else { self.dag.unsigned(right)? };
        if node.op == Op::URem && magnitude.is_power_of_two() {
            return Some(self.low_bits(left, magnitude.ilog2()));
        }
        let quotient = match () {
            () if magnitude.is_power_of_two() => self.divide_by_power(left, magnitude.ilog2(), is_signed, node.flags),
            () if !self.multiplies_quickly(node.vt) => return None,
            () if node.flags.has(Flags::EXACT) => self.divide_exactly(left, magnitude, is_signed),
            () if is_signed => self.divide_signed(left, magnitude),
            () => self.divide_unsigned(left, magnitude),
        };
        if matches!(node.op, Op::SRem | Op::URem) {
            let multiple = match magnitude.is_power_of_two() {
                true => self.with(Op::Shl, quotient, magnitude.ilog2().into()),
                false => self.with(Op::Mul, quotient, magnitude as i64),
            };
            return Some(self.binary(Op::Sub, left, multiple));
        }
        Some(if is_signed && divisor < 0 { self.negate(quotient) } else { quotient })
    }

    fn multiplies_quickly(&mut self, vt: Vt) -> bool {
        let is_held_whole = matches!(self.action(vt), Action::Legal)
            || matches!(self.action(vt), Action::Pieces(piece) if piece.is_vector());
        is_held_whole && vt.bits() <= 64 && !self.optimizes_size() && self.has(Op::Mul, self.word, &[self.word; 2])
    }

    fn divide_by_power(&mut self, left: Value, power: u32, is_signed: bool, flags: Flags) -> Value {
        let bits = self.dag.vt(left).bits();
        if !is_signed || flags.has(Flags::EXACT) || power == 0 {
            return self.with(if is_signed { Op::Sra } else { Op::Srl }, left, power.into());
        }
        let sign = if power == 1 { left } else { sign_of(self, left) };
        let bias = self.with(Op::Srl, sign, (bits - power).into());
        let biased = self.binary(Op::Add, left, bias);
        self.with(Op::Sra, biased, power.into())
    }

    fn divide_exactly(&mut self, left: Value, divisor: u64, is_signed: bool) -> Value {
        let odd = divisor >> divisor.trailing_zeros();
        // Newton's method doubles the number of right bits each time.
        let inverse = (0..5).fold(odd, |inverse, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse))));
        let shifted = self.with(if is_signed { Op::Sra } else { Op::Srl }, left, divisor.trailing_zeros().into());
        self.with(Op::Mul, shifted, inverse as i64)
    }

    /// `left * multiplier >> (width + shift)`, for a multiplier that is positive and as wide as `left`.
    fn scaled(&mut self, left: Value, multiplier: u64, shift: u32, extension: Extension) -> Value {
        let vt = self.dag.vt(left);
        let (wide, down) = (vt.with_bits(2 * vt.bits()), if extension == Extension::Sign { Op::Sra } else { Op::Srl });
        if !vt.is_vector() && self.is_legal(wide) {
            let widened = self.resize(left, wide, extension);
            let product = self.with(Op::Mul, widened, multiplier as i64);
            let shifted = self.with(down, product, (vt.bits() + shift).into());
            return self.resize(shifted, vt, extension);
        }
        let mut high =
            self.with(if extension == Extension::Sign { Op::MulHs } else { Op::MulHu }, left, multiplier as i64);
        if extension == Extension::Sign && multiplier >> (vt.bits() - 1) != 0 {
            high = self.binary(Op::Add, high, left);
        }
        self.with(down, high, shift.into())
    }

    fn divide_signed(&mut self, left: Value, divisor: u64) -> Value {
        let bits = self.dag.vt(left).bits();
        let (multiplier, shift) = reciprocal(divisor, bits, bits - 1);
        let (floor, sign) = (self.scaled(left, multiplier as u64, shift, Extension::Sign), sign_of(self, left));
        self.binary(Op::Sub, floor, sign)
    }

    fn divide_unsigned(&mut self, left: Value, divisor: u64) -> Value {
        let bits = self.dag.vt(left).bits();
        let significant = (!self.dag.known_zeros(left) & low_mask(bits)).checked_ilog2().map_or(1, |top| top + 1);
        let (multiplier, shift) = reciprocal(divisor, bits, significant);
        if multiplier >> bits == 0 {
            return self.scaled(left, multiplier as u64, shift, Extension::Zero);
        }
        if divisor.is_multiple_of(2) {
            let (multiplier, shift) =
                reciprocal(divisor >> divisor.trailing_zeros(), bits, bits - divisor.trailing_zeros());
            let reduced = self.with(Op::Srl, left, divisor.trailing_zeros().into());
            return self.scaled(reduced, multiplier as u64, shift, Extension::Zero);
        }
        // The multiplier's extra bit adds `left` once more; halving first keeps the sum from overflowing.
        let high = self.scaled(left, multiplier as u64 & low_mask(bits), 0, Extension::Zero);
        let excess = self.binary(Op::Sub, left, high);
        let halved = self.with(Op::Srl, excess, 1);
        let sum = self.binary(Op::Add, halved, high);
        self.with(Op::Srl, sum, i64::from(shift) - 1)
    }
}

pub fn remainder_by_division(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, _, [left, right]) = parts(out, value)?;
    let quotient = out.binary(if op == Op::SRem { Op::SDiv } else { Op::UDiv }, left, right);
    let multiple = out.binary(Op::Mul, quotient, right);
    Some(out.binary(Op::Sub, left, multiple))
}

/// Exact as long as the significand has room for the integers: the quotient cannot then round up to a whole number.
/// It raises no exception but the inexact one, since no divisor is zero and every quotient fits its conversion.
pub fn by_floating_point(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [left, right]) = parts(out, value).filter(|(_, vt, _)| vt.is_vector() && vt.bits() <= 32)?;
    let real = vt.with_element(if vt.bits() <= 16 { Vt::F32 } else { Vt::F64 });
    let (there, back) = if op == Op::SDiv { (Op::SintToFp, Op::FpToSint) } else { (Op::UintToFp, Op::FpToUint) };
    let (piece, route) = (out.piece_type(real), Route { real, there, back, bits: vt.bits(), meets_zeros: false });
    let converts_to = |out: &mut Legalizer<'_, '_>, bits: u32| {
        out.is_legal(piece.with_bits(bits)) && out.has(back, piece.with_bits(bits), &[piece])
    };
    if op == Op::UDiv && vt.bits() == 32 && !converts_to(out, 32) {
        // Only a division by one can give more than a signed conversion takes. Those lanes divide by two, for nothing.
        let is_one = out.compare_with(CondCode::Eq, right, 1);
        let minus_one = out.resize(is_one, vt, Extension::Sign);
        let divisor = out.binary(Op::Sub, right, minus_one);
        let quotient = divide_by(out, Route { back: Op::FpToSint, ..route }, left, divisor);
        return Some(out.select(is_one, left, quotient));
    }
    // Without its guard, an inactive lane may divide the least number by minus one.
    let bits = if op == Op::SDiv && vt.bits() == 32 { 64 } else { vt.bits() };
    Some(match unguarded(out, right) {
        Some(own) if out.has(Op::UMax, vt, &[vt, vt]) && (bits < 64 || converts_to(out, bits)) => {
            divide_by(out, Route { bits, meets_zeros: true, ..route }, left, own)
        }
        _ => divide_by(out, route, left, right),
    })
}

/// How integers get to floating point, and their quotient back.
#[derive(Clone, Copy)]
struct Route {
    real: Vt,
    there: Op,
    back: Op,
    /// Of the integers that `back` gives.
    bits: u32,
    /// Whether the divisor of a lane that does not matter may be zero.
    meets_zeros: bool,
}

fn divide_by(out: &mut Legalizer<'_, '_>, route: Route, left: Value, right: Value) -> Value {
    let (vt, half) = (out.type_of(left), route.real.with_lanes(route.real.lanes() / 2));
    let has_two_ways = vt.bits() == 32
        && out.is_legal(half.with_element(vt))
        && out.has(Op::FRecipEstimate, half, &[half])
        && out.has(Op::Fma, half, &[half; 3])
        && !out.optimizes_size();
    let divide =
        |out: &mut Legalizer<'_, '_>, first: u32, real: Vt, by: fn(&mut Legalizer<'_, '_>, [Value; 2]) -> Value| {
            let operands = [(left, false), (right, route.meets_zeros)].map(|(operand, avoids_zero)| {
                let part = out.reread(operand, first, real.lanes());
                let part = if avoids_zero { out.with(Op::UMax, part, 1) } else { part };
                out.op(route.there, real, &[part])
            });
            by(out, operands)
        };
    let back = |out: &mut Legalizer<'_, '_>, quotient: Value| {
        let narrow = out.type_of(quotient).with_element(vt);
        let whole = out.op(route.back, narrow.with_bits(route.bits), &[quotient]);
        out.resize(whole, narrow, Extension::Any)
    };
    if !has_two_ways {
        let quotient = divide(out, 0, route.real, by_divider);
        return back(out, quotient);
    }
    // The divider and the multipliers work side by side.
    let halves = [divide(out, 0, half, by_divider), divide(out, half.lanes(), half, by_estimate)];
    if route.bits > vt.bits() && out.is_legal(route.real) {
        let quotient = out.op(Op::ConcatVectors, route.real, &halves);
        return back(out, quotient);
    }
    let halves = halves.map(|quotient| back(out, quotient));
    out.op(Op::ConcatVectors, vt, &halves)
}

/// A divisor without the select that keeps it from being zero. That makes the division wait for the mask.
fn unguarded(out: &Legalizer<'_, '_>, divisor: Value) -> Option<Value> {
    let is_guard = out.dag[divisor].flags.has(Flags::GUARD);
    out.dag.as_op(divisor, Op::VSelect).filter(|_| is_guard).map(|[_, own, _]| own)
}

fn by_divider(out: &mut Legalizer<'_, '_>, [left, right]: [Value; 2]) -> Value {
    out.binary(Op::FDiv, left, right)
}

/// A little more than the quotient of two doubles that hold integers of 32 bits.
///
/// With `y` right to 14 bits and `e = 1 + 2^-36 - b y`, the product `a y (1 + e + e^2)` is `a / b` times `1 + 2^-36`,
/// give or take `2^-41`. So it reaches a whole quotient, and never the next whole number, which is further away by a
/// factor of at least `1 + 2^-32`.
fn by_estimate(out: &mut Legalizer<'_, '_>, [left, right]: [Value; 2]) -> Value {
    const BIASED_ONE: f64 = 1.0 + 1.0 / (1u64 << 36) as f64;
    let vt = out.dag.vt(left);
    let (estimate, negated) = (out.unary(Op::FRecipEstimate, right), out.unary(Op::FNeg, right));
    let one = out.int(vt, BIASED_ONE.to_bits() as i64);
    let (rough, error) = (out.binary(Op::FMul, left, estimate), out.op(Op::Fma, vt, &[negated, estimate, one]));
    let correction = out.op(Op::Fma, vt, &[error, error, error]);
    out.op(Op::Fma, vt, &[rough, correction, rough])
}

/// Lanes of 64 bits mostly hold small numbers, and then one division of 32-bit lanes serves them all.
pub fn narrow_if_small(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, operands) =
        parts::<2>(out, value).filter(|(_, vt, _)| vt.lanes() >= 4 && vt.bits() == 64 && !out.optimizes_size())?;
    // Within 31 bits, and for a signed division a sign, no quotient overflows 32.
    let bias = if op == Op::SDiv { 1 << 30 } else { 0 };
    let [left, right] = operands.map(|operand| out.with(Op::Add, operand, bias));
    let either = out.binary(Op::Or, left, right);
    let above = out.with(Op::Srl, either, 31);
    let is_small = out.compare_with(CondCode::Eq, above, 0);
    let are_small = out.node(Op::Reduce, Vt::I1, &[is_small], Payload::reduction(Op::And), Flags::NONE);
    let ((quick, []), (slow, []), (done, [quotient])) = (out.block([]), out.block([]), out.block([vt]));
    out.branch(are_small, Jump::to(quick, &[]), Jump::to(slow, &[]).weighing(4));
    out.enter(quick);
    let [left, right] = operands.map(|operand| out.resize(operand, vt.with_bits(32), Extension::Any));
    let narrow = out.binary(Op::SDiv, left, right);
    let widened = out.resize(narrow, vt, Extension::Sign);
    out.jump(done, &[widened]);
    out.enter(slow);
    // The slow way is rare, so it does not count towards the cost.
    let cost = out.trial;
    let each = crate::legalize::vector::lane_by_lane(out, value)?;
    out.trial = cost;
    out.jump(done, &[each]);
    out.enter(done);
    Some(quotient)
}

/// For a width that the runtime has no routine for.
pub fn divide_loop(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [left, right]) = parts(out, value).filter(|(_, vt, _)| !vt.is_vector())?;
    if op == Op::SDiv {
        let [dividend, divisor] = [left, right].map(|operand| out.unary(Op::Abs, operand));
        let (quotient, signs) = (out.binary(Op::UDiv, dividend, divisor), out.binary(Op::Xor, left, right));
        let (is_negative, negated) = (out.compare_with(CondCode::Lt, signs, 0), out.negate(quotient));
        return Some(out.select(is_negative, negated, quotient));
    }
    let counter = out.word;
    let ((body, [quotient, remainder, steps]), (done, [result])) = (out.block([vt, vt, counter]), out.block([vt]));
    let start = [left, out.int(vt, 0), out.int(counter, vt.bits().into())];
    out.jump(body, &start);
    out.enter(body);
    let one = out.int(vt, 1);
    let (overflows, grown) =
        (out.compare_with(CondCode::Lt, remainder, 0), out.op(Op::Fshl, vt, &[remainder, quotient, one]));
    let (reaches, reduced) = (out.compare(CondCode::Uge, grown, right), out.binary(Op::Sub, grown, right));
    let (fits, doubled) = (out.binary(Op::Or, overflows, reaches), out.with(Op::Shl, quotient, 1));
    let digit = out.resize(fits, vt, Extension::Zero);
    let next = [out.binary(Op::Or, doubled, digit), out.select(fits, reduced, grown), out.with(Op::Add, steps, -1)];
    let goes_on = out.compare_with(CondCode::Ne, next[2], 0);
    out.branch(goes_on, Jump::to(body, &next), Jump::to(done, &next[..1]));
    out.enter(done);
    out.charge(200);
    Some(result)
}
