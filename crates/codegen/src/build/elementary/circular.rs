//! The circular functions and their inverses.
//!
//! An argument is reduced by a multiple of π in a few steps, with π in parts. That is right only while the multiple is
//! small, so a vector with a larger lane goes through [`reduce_large`] too.

use std::f64::consts::FRAC_1_PI;

use ops::{Access, CondCode, Op, Vt};

use super::tables::INVERSE_PI;
use super::terms::{Long, Term, power_of_two};
use crate::dag::{Emit, Jump};

/// `x` is `(count - phase) * step * π + rest`, with the nearest whole count.
#[derive(Clone, Copy)]
struct Reduction {
    step: f64,
    phase: f64,
}

impl Reduction {
    /// The count as the low bits of a number, the multiple of the step, and the parts of the step.
    fn start(self, x: Term<'_>) -> (Term<'_>, Term<'_>, Vec<f64>) {
        let (format, inverse) = (x.format(), FRAC_1_PI / self.step);
        let rounder = format.rounder();
        let count =
            if self.phase == 0.0 { x.mul_add(inverse, rounder) } else { x.mul_add(inverse, self.phase) + rounder };
        let multiple = if self.phase == 0.0 { count - rounder } else { count - rounder - self.phase };
        let parts = if x.sheet.fuses { &format.long_pi[..] } else { &format.short_pi };
        (count, multiple, parts.iter().map(|part| -part * self.step).collect())
    }

    /// Whether `x` is beyond the reach of the parts of π.
    fn is_large(x: Term<'_>) -> Term<'_> {
        let bits = x.format().turn_bits + if x.sheet.fuses { 3 } else { 0 };
        x.abs().is(CondCode::Ogt, power_of_two(bits as i32))
    }
}

/// The count and the rest of a positive number of any size. Other lanes must be zero.
///
/// It multiplies the halves of the number by one short digit of 1/π after another. Each product is exact, and only its
/// remainder by two is added, to a sum of two words from which whole numbers go to the count. No sum is rounded before
/// the terms are too small to cancel it. The loop ends when they are too small to matter, so it needs no index by lane.
fn reduce_large<'s>(x: Term<'s>, Reduction { step, phase }: Reduction) -> (Term<'s>, Long<'s>) {
    let (sheet, format) = (x.sheet, x.format());
    let (vt, element, rounder) = (sheet.vt, sheet.vt.element(), format.rounder());
    let dag = || sheet.dag.borrow_mut();
    let (upper, lower) = x.halves();
    let start = [digit_table(x, step), upper, lower, x.number(phase), x.number(0.0), x.number(rounder)];
    let pointer = dag().pointer;
    let (again, [at, upper, lower, sum, tail, count]) = dag().block([pointer, vt, vt, vt, vt, vt]);
    let (done, []) = dag().block([]);
    dag().jump(again, &start.map(|term| term.value));
    dag().enter(again);
    let [upper, lower, mut sum, mut tail, mut count] = [upper, lower, sum, tail, count].map(|value| x.of(value));
    let digit = x.make(|dag| {
        let digit = dag.load(element, at, Access { invariant: true, ..Access::new(element, element.bytes().into()) });
        dag.op(Op::Splat, vt, &[digit])
    });
    for half in [upper, lower] {
        let product = half * digit;
        let is_even = product.is(CondCode::Oge, power_of_two(format.precision as i32));
        let remainder = is_even.choose(0.0, product - (product + 2.0 * rounder - 2.0 * rounder));
        let (rough, error) = sum.long_sum(remainder);
        (sum, tail) = rough.long_sum(error + tail);
        let whole = sum + rounder - rounder;
        (sum, count) = (sum - whole, count + whole);
    }
    let [upper, lower] = [upper, lower].map(|half| half * power_of_two(-(format.turn_bits as i32)));
    let goes_on = upper.is(CondCode::Ogt, power_of_two(-2 * format.precision as i32 - 14)).any();
    let next = dag().offset(at, element.bytes().into());
    let next = [next, upper.value, lower.value, sum.value, tail.value, count.value];
    dag().branch(goes_on, Jump::to(again, &next), Jump::to(done, &[]));
    dag().enter(done);
    let [pi, pi_tail, _] = format.long_pi.map(|part| part * step);
    let (rest, error) = sum.long_product(x.number(pi));
    (count, rest.long_sum(tail.mul_add(pi, sum.mul_add(pi_tail, error))))
}

/// The address of enough digits of `1 / (step * π)` for the largest number, each as a fraction of one.
fn digit_table(x: Term<'_>, step: f64) -> Term<'_> {
    let (format, element) = (x.format(), x.sheet.vt.element());
    let width = format.turn_bits;
    let bit = |at: u32| INVERSE_PI[at as usize / 24] >> (23 - at % 24) & 1;
    let digit = |first: u32| (first..first + width).fold(0, |digit, at| digit << 1 | bit(at));
    let firsts = (0..format.bias + 1 + 2 * format.precision + 14).step_by(width as usize);
    let digits: Vec<i64> =
        firsts.map(|first| x.bits_of(f64::from(digit(first)) / step / f64::from(1 << width))).collect();
    x.make(|dag| {
        let table = dag.vector_constant(Vt::int(element.bits()).with_lanes(digits.len() as u32), &digits);
        let bytes = dag.constant_bytes(table);
        let address = dag.info.pooled(&bytes, element.bytes());
        dag.global_address(address, 0)
    })
}

/// The lanes for [`reduce_large`], and which they are.
fn large_lanes(x: Term<'_>) -> (Term<'_>, Term<'_>) {
    let is_large = Reduction::is_large(x) & x.abs().is(CondCode::Olt, f64::INFINITY);
    (is_large.choose(x.abs(), 0.0), is_large)
}

/// The top bit where a count is odd.
fn parity(count: Term<'_>) -> Term<'_> {
    count.bits() << i64::from(count.sheet.vt.bits() - 1)
}

/// The sine of `x + phase * π`, for a phase of 0 or ½.
fn shifted_sine(x: Term<'_>, phase: f64) -> Term<'_> {
    let reduction = Reduction { step: 1.0, phase };
    let (count, multiple, parts) = reduction.start(x);
    let rest = parts.into_iter().fold(x, |rest, part| multiple.mul_add(part, rest)).flipped_by(parity(count));
    let [rest] = Reduction::is_large(x).if_any([rest], || {
        let (large, is_large) = large_lanes(x);
        let (count, (exact, _)) = reduce_large(large, reduction);
        let sign = if phase == 0.0 { parity(count) ^ x.sign() } else { parity(count) };
        [is_large.choose(exact.flipped_by(sign), rest)]
    });
    // This form keeps the sign of a zero.
    let square = rest * rest;
    (rest * square.mul_add(square.polynomial(x.format().sin), 1.0)).clamp(-1.0, 1.0)
}

pub fn sin(x: Term<'_>) -> Term<'_> {
    shifted_sine(x, 0.0)
}

pub fn cos(x: Term<'_>) -> Term<'_> {
    shifted_sine(x, 0.5)
}

/// The tangent is steep, so the rest needs its second word.
pub fn tan(x: Term<'_>) -> Term<'_> {
    let reduction = Reduction { step: 0.5, phase: 0.0 };
    let (count, multiple, parts) = reduction.start(x.abs());
    let (exact_parts, last) = parts.split_at(parts.len() - 2);
    let rough = exact_parts.iter().fold(x.abs(), |rest, &part| multiple.mul_add(part, rest));
    let rest = multiple * last[0] + rough;
    let tail = multiple.mul_add(last[1], multiple.mul_add(last[0], rough - rest));
    let [count, rest, tail] = Reduction::is_large(x).if_any([count, rest, tail], || {
        let (large, is_large) = large_lanes(x);
        let (exact_count, (exact, exact_tail)) = reduce_large(large, reduction);
        [(exact_count, count), (exact, rest), (exact_tail, tail)].map(|(own, usual)| is_large.choose(own, usual))
    });
    let square = rest * rest;
    let tangent = rest + (rest * square).mul_add(square.polynomial(x.format().tan), tail.mul_add(square, tail));
    let is_odd = parity(count).is(CondCode::Lt, 0);
    is_odd.choose(x.number(-1.0) / tangent, tangent).flipped_by(x.sign())
}

/// `share * π - angle`
fn from_pi(share: f64, angle: Term<'_>) -> Term<'_> {
    let [pi, tail, _] = angle.format().long_pi;
    angle.number(share * pi) - angle + share * tail
}

/// Whether `|x|` is at most ½. If so, its arcsine, and else half its arccosine.
fn arc(x: Term<'_>) -> (Term<'_>, Term<'_>) {
    let is_small = x.abs().is(CondCode::Ole, 0.5);
    let square = is_small.choose(x * x, x.abs().mul_add(-0.5, 0.5));
    let sine = is_small.choose(x.abs(), square.apply(Op::FSqrt));
    (is_small, (sine * square).mul_add(square.polynomial(x.format().asin), sine))
}

pub fn asin(x: Term<'_>) -> Term<'_> {
    let (is_small, angle) = arc(x);
    is_small.choose(angle, from_pi(0.5, angle + angle)).flipped_by(x.sign())
}

pub fn acos(x: Term<'_>) -> Term<'_> {
    let (is_small, angle) = arc(x);
    let steep = x.is(CondCode::Olt, 0.0).choose(from_pi(1.0, angle + angle), angle + angle);
    is_small.choose(from_pi(0.5, angle.flipped_by(x.sign())), steep)
}

pub fn atan(x: Term<'_>) -> Term<'_> {
    let is_steep = x.abs().is(CondCode::Ogt, 1.0);
    let angle = is_steep.choose(x.number(1.0) / x.abs(), x.abs()).odd_polynomial(x.format().atan);
    is_steep.choose(from_pi(0.5, angle), angle).flipped_by(x.sign())
}

pub fn atan2<'s>(y: Term<'s>, x: Term<'s>) -> Term<'s> {
    let is_steep = y.abs().is(CondCode::Ogt, x.abs());
    let (less, more) = (is_steep.choose(x.abs(), y.abs()), is_steep.choose(y.abs(), x.abs()));
    // Two zeros, or two infinities, have no quotient.
    let slope = less.is(CondCode::Oeq, more).choose(more.is(CondCode::Oeq, 0.0).choose(0.0, 1.0), less / more);
    let angle = slope.odd_polynomial(x.format().atan);
    let angle = is_steep.choose(from_pi(0.5, angle), angle);
    x.bits().is(CondCode::Lt, 0).choose(from_pi(1.0, angle), angle).flipped_by(y.sign())
}
