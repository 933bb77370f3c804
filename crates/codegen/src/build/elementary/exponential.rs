//! Exponentials, hyperbolic functions, logarithms and powers.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LN_10, LOG2_10, LOG2_E, LOG10_2, LOG10_E};

use ops::CondCode;

use super::terms::{Long, Term, power_of_two};

/// `e^rest * 2^n`
#[derive(Clone, Copy)]
struct Power<'s> {
    /// Its low bits are `n` plus twice the bias.
    count: Term<'s>,
    rest: Term<'s>,
}

impl<'s> Power<'s> {
    /// Takes the nearest multiple of `unit` out of `x`. Its parts follow it.
    fn split(x: Term<'s>, unit: f64, parts: &[f64]) -> Self {
        let rounder = x.format().rounder() + f64::from(2 * x.format().bias);
        let count = x.mul_add(1.0 / unit, rounder);
        let multiple = count - rounder;
        Self { count, rest: parts.iter().fold(x, |rest, &part| multiple.mul_add(-part, rest)) }
    }

    fn natural(x: Term<'s>) -> Self {
        Self::split(x, LN_2, &x.format().ln_2)
    }

    fn times(self, factor: f64) -> Self {
        Self { rest: self.rest * factor, ..self }
    }

    fn significand(self) -> Term<'s> {
        let Self { rest, .. } = self;
        rest.mul_add(rest.mul_add(rest.polynomial(rest.format().exp), 1.0), 1.0)
    }

    fn scale(exponent: Term<'s>) -> Term<'s> {
        (exponent << i64::from(exponent.format().fraction_bits())).as_float()
    }

    /// It scales in two steps, so that the result overflows or underflows as it should.
    fn value(self) -> Term<'s> {
        let half = self.count.bits() >> 1;
        self.significand() * Self::scale(half) * Self::scale(self.count.bits() - half)
    }

    /// For a result that is known to be a normal number.
    fn normal_value(self) -> Term<'s> {
        self.significand() * Self::scale(self.count.bits() - i64::from(self.count.format().bias))
    }
}

/// `x` within the bounds beyond which `2^(x / unit)` is zero or infinite anyway.
fn bounded(x: Term<'_>, unit: f64) -> Term<'_> {
    let most = f64::from(x.format().bias + x.format().precision + 2) * unit;
    x.clamp(-most, most)
}

pub fn exp(x: Term<'_>) -> Term<'_> {
    Power::natural(bounded(x, LN_2)).value()
}

pub fn exp2(x: Term<'_>) -> Term<'_> {
    Power::split(bounded(x, 1.0), 1.0, &[1.0]).times(LN_2).value()
}

pub fn exp10(x: Term<'_>) -> Term<'_> {
    Power::split(bounded(x, LOG10_2), 1.0 / LOG2_10, &x.format().log10_2).times(LN_10).value()
}

/// Halves of `e^|x|` and of `e^-|x|`. The first is finite for a little longer than the whole.
fn half_exponentials(x: Term<'_>) -> (Term<'_>, Term<'_>) {
    let whole = Power::natural(bounded(x.abs(), LN_2));
    let half = Power { count: whole.count - 1.0, ..whole }.value();
    (half, x.number(0.25) / half)
}

pub fn cosh(x: Term<'_>) -> Term<'_> {
    let (rising, falling) = half_exponentials(x);
    rising + falling
}

pub fn sinh(x: Term<'_>) -> Term<'_> {
    let (rising, falling) = half_exponentials(x);
    let near_zero = x.abs().odd_polynomial(x.format().sinh);
    x.abs().is(CondCode::Olt, 1.0).choose(near_zero, rising - falling).flipped_by(x.sign())
}

pub fn tanh(x: Term<'_>) -> Term<'_> {
    const ROUNDS_TO_ONE: f64 = 20.0;
    let size = x.abs().is(CondCode::Ogt, ROUNDS_TO_ONE).choose(ROUNDS_TO_ONE, x.abs());
    let far = x.number(1.0) - x.number(2.0) / (Power::natural(size + size).normal_value() + 1.0);
    size.is(CondCode::Olt, 0.625).choose(size.odd_polynomial(x.format().tanh), far).flipped_by(x.sign())
}

/// A positive number as `2^exponent * (1 + excess)`, with a significand between √½ and √2.
#[derive(Clone, Copy)]
struct Parts<'s> {
    exponent: Term<'s>,
    excess: Term<'s>,
}

impl<'s> Parts<'s> {
    fn of_normal(x: Term<'s>) -> Self {
        let (format, least) = (x.format(), x.bits_of(FRAC_1_SQRT_2));
        let fraction = i64::from(format.fraction_bits());
        let moved = x.bits() + (x.bits_of(1.0) - least);
        let whole = power_of_two(fraction as i32);
        let exponent = (moved >> fraction | x.bits_of(whole)).as_float() - (whole + f64::from(format.bias));
        Self { exponent, excess: ((moved & ((1i64 << fraction) - 1)) + least).as_float() - 1.0 }
    }

    /// The same for a number that may be subnormal.
    fn of_any(x: Term<'s>) -> Self {
        let (precision, bias) = (x.format().precision as i32, x.format().bias as i32);
        let is_tiny = x.is(CondCode::Olt, power_of_two(1 - bias));
        let parts = Self::of_normal(is_tiny.choose(x * power_of_two(precision), x));
        Self { exponent: parts.exponent - is_tiny.choose(f64::from(precision), 0.0), ..parts }
    }

    /// The natural logarithm of the significand. `2s` is `excess - s * excess`, of which the larger term is exact.
    fn log(self) -> Term<'s> {
        let Self { excess, .. } = self;
        let s = excess / (excess + 2.0);
        let square = s * s;
        s.mul_add(square.mul_add(square.polynomial(s.format().log), -excess), excess)
    }

    /// The natural logarithm of the whole, with as many more bits as a finite power of it can make visible.
    fn long_log(self) -> Long<'s> {
        let Self { exponent, excess } = self;
        let format = excess.format();
        let divisor = excess + 2.0;
        let inverse = excess.number(1.0) / divisor;
        let s = excess * inverse;
        let s_tail = s.mul_add(divisor - 2.0 - excess, (-s).residue(divisor, excess)) * inverse;
        let (square, square_tail) = s.long_product(s);
        let (cube, cube_tail) = square.long_product(s);
        let series = square.polynomial(format.long_log);
        let (factor, factor_tail) = square.long_mul_add(series, s.number(format.two_thirds[0]));
        let (term, term_tail) = cube.long_product(factor);
        let term_tail = square_tail.mul_add(s, cube_tail).mul_add(factor, term_tail);
        let term_tail = cube.mul_add(factor_tail + format.two_thirds[1], term_tail);
        let (first, first_tail) = s.long_mul_add(2.0, exponent * format.ln_2[0]);
        let sum = first + term;
        let slope = square.mul_add(square.mul_add(2.0, 2.0), 2.0);
        let tail = s_tail.mul_add(slope, term_tail) + (first - sum + term + first_tail);
        (sum, exponent.mul_add(format.ln_2[1], tail))
    }
}

/// Whether `x` is anything but a positive normal number.
fn is_unusual(x: Term<'_>) -> Term<'_> {
    let least = 1i64 << x.format().fraction_bits();
    (x.bits() + least).is(CondCode::Lt, 2 * least)
}

/// `usual`, or the logarithm of a zero, a negative number, an infinity or a NaN.
fn with_limits<'s>(x: Term<'s>, usual: Term<'s>) -> Term<'s> {
    let positive = x.is(CondCode::Olt, f64::INFINITY).choose(usual, x);
    x.is(CondCode::Oeq, 0.0).choose(f64::NEG_INFINITY, x.is(CondCode::Olt, 0.0).choose(f64::NAN, positive))
}

fn logarithm<'s>(x: Term<'s>, of: impl Fn(Parts<'s>) -> Term<'s>) -> Term<'s> {
    is_unusual(x).if_any([of(Parts::of_normal(x))], || [with_limits(x, of(Parts::of_any(x)))])[0]
}

pub fn log(x: Term<'_>) -> Term<'_> {
    let [unit, tail] = x.format().ln_2;
    logarithm(x, |parts| parts.exponent.mul_add(unit, parts.exponent.mul_add(tail, parts.log())))
}

pub fn log2(x: Term<'_>) -> Term<'_> {
    logarithm(x, |parts| parts.log().mul_add(LOG2_E, parts.exponent))
}

pub fn log10(x: Term<'_>) -> Term<'_> {
    let [unit, tail] = x.format().log10_2;
    logarithm(x, |parts| parts.exponent.mul_add(unit, parts.log().mul_add(LOG10_E, parts.exponent * tail)))
}

fn long_times<'s>((number, tail): Long<'s>, factor: Term<'s>) -> Long<'s> {
    let (product, error) = number.long_product(factor);
    (product, tail.mul_add(factor, error))
}

fn long_exp<'s>((x, tail): Long<'s>) -> Power<'s> {
    let power = Power::natural(x);
    Power { rest: power.rest + tail, ..power }
}

pub fn pow<'s>(x: Term<'s>, y: Term<'s>) -> Term<'s> {
    let exponent = long_times(Parts::of_normal(x).long_log(), y);
    let is_extreme = exponent.0.abs().is(CondCode::Ugt, f64::from(x.format().bias - 3) * LN_2);
    (is_unusual(x) | is_extreme).if_any([long_exp(exponent).normal_value()], || [any_pow(x, y)])[0]
}

/// With all the cases of the C standard.
fn any_pow<'s>(x: Term<'s>, y: Term<'s>) -> Term<'s> {
    let (log, log_tail) = Parts::of_any(x.abs()).long_log();
    let (exponent, tail) = long_times((with_limits(x.abs(), log), log_tail), y);
    let kept = bounded(exponent, LN_2);
    let size = long_exp((kept, kept.is(CondCode::Oeq, exponent).choose(tail, 0.0))).value();
    let size = (x.abs().is(CondCode::Oeq, 1.0) & y.is(CondCode::Ord, y)).choose(1.0, size);
    let is_odd = is_whole(y.abs()) & !is_whole(y.abs() * 0.5);
    let signed = size.flipped_by(is_odd.choose(x.sign(), 0));
    let is_complex = x.is(CondCode::Olt, 0.0) & x.is(CondCode::Ogt, f64::NEG_INFINITY) & !is_whole(y.abs());
    (x.is(CondCode::Oeq, 1.0) | y.is(CondCode::Oeq, 0.0)).choose(1.0, is_complex.choose(f64::NAN, signed))
}

/// For a number that is not negative.
fn is_whole(x: Term<'_>) -> Term<'_> {
    let all_whole = power_of_two(x.format().fraction_bits() as i32);
    x.is(CondCode::Oge, all_whole) | (x + all_whole - all_whole).is(CondCode::Oeq, x)
}
