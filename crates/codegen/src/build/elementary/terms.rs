//! Nodes that can be written as formulas, and the exact sums and products that the functions are made of.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use ops::{CondCode, Flags, Op, Vt};

use crate::build::branches::{CERTAIN, RARE};
use crate::dag::{Dag, Emit, Jump, Payload, Value};

/// What depends on the floating-point format. A polynomial lists its constant term first. That of an odd function is the
/// `P` of `x + x^3 P(x^2)`.
pub struct Format {
    /// The bits of the significand, with the one that is not stored.
    pub precision: u32,
    pub bias: u32,
    /// A number of this many bits times any but the last part of `short_pi` is exact.
    pub turn_bits: u32,
    pub short_pi: [f64; 4],
    /// In parts of full precision, for a CPU that fuses.
    pub long_pi: [f64; 3],
    /// Any exponent times the first part is exact.
    pub ln_2: [f64; 2],
    pub log10_2: [f64; 2],
    pub two_thirds: [f64; 2],
    /// Up to π/2.
    pub sin: &'static [f64],
    /// Up to π/4.
    pub tan: &'static [f64],
    /// Up to 1/2.
    pub asin: &'static [f64],
    /// Up to 1.
    pub atan: &'static [f64],
    pub sinh: &'static [f64],
    /// Up to 5/8.
    pub tanh: &'static [f64],
    /// The `P` of `1 + x + x^2 P(x)`, up to ln(2)/2 on either side.
    pub exp: &'static [f64],
    /// The `P` of `ln((1 + s) / (1 - s)) = 2s + s^3 P(s^2)`, for a quotient between √½ and √2.
    pub log: &'static [f64],
    /// The same for `2s + 2/3 s^3 + s^5 P(s^2)`.
    pub long_log: &'static [f64],
}

impl Format {
    pub fn fraction_bits(&self) -> u32 {
        self.precision - 1
    }

    /// Adding this rounds a number of less than a third of its size to an integer, which the low bits then hold.
    pub fn rounder(&self) -> f64 {
        1.5 * power_of_two(self.fraction_bits() as i32)
    }
}

pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// Where formulas on vectors of one type go.
pub struct Sheet<'d> {
    pub dag: RefCell<&'d mut Dag>,
    pub vt: Vt,
    pub format: &'static Format,
    /// Whether the CPU has a fused multiply-add. The functions keep their bound without one.
    pub fuses: bool,
}

/// A vector of the sheet's floating-point numbers, of their bits, or of truth values.
#[derive(Clone, Copy)]
pub struct Term<'s> {
    pub sheet: &'s Sheet<'s>,
    pub value: Value,
}

/// A number as the sum of a rounded part and a small rest.
pub type Long<'s> = (Term<'s>, Term<'s>);

/// A term, or a constant beside one.
pub trait Operand<'s>: Copy {
    fn beside(self, other: Term<'s>) -> Term<'s>;
}

impl<'s> Operand<'s> for Term<'s> {
    fn beside(self, _: Term<'s>) -> Term<'s> {
        self
    }
}

impl<'s> Operand<'s> for f64 {
    fn beside(self, other: Term<'s>) -> Term<'s> {
        let vt = other.sheet.vt;
        other.make(|dag| dag.int(vt, other.bits_of(self)))
    }
}

impl<'s> Operand<'s> for i64 {
    fn beside(self, other: Term<'s>) -> Term<'s> {
        other.make(|dag| dag.int(other.sheet.vt.as_int(), self))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $float:ident $integer:ident;)*) => {$(
        impl<'s, O: Operand<'s>> $name<O> for Term<'s> {
            type Output = Self;

            fn $method(self, other: O) -> Self {
                let (op, other) = (if self.vt().is_float() { Op::$float } else { Op::$integer }, other.beside(self));
                self.make(|dag| dag.binary(op, self.value, other.value))
            }
        }
    )*};
}

operators! {
    Add add FAdd Add;
    Sub sub FSub Sub;
    Mul mul FMul Mul;
    Div div FDiv UDiv;
    BitAnd bitand And And;
    BitOr bitor Or Or;
    BitXor bitxor Xor Xor;
    Shl shl Shl Shl;
    Shr shr Srl Srl;
}

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Op::FNeg)
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.make(|dag| dag.not(self.value))
    }
}

impl<'s> Term<'s> {
    pub fn make(self, make: impl FnOnce(&mut Dag) -> Value) -> Self {
        self.of(make(&mut self.sheet.dag.borrow_mut()))
    }

    /// Another node on the same sheet.
    pub fn of(self, value: Value) -> Self {
        Self { value, ..self }
    }

    pub fn vt(self) -> Vt {
        self.sheet.dag.borrow().vt(self.value)
    }

    pub fn format(self) -> &'static Format {
        self.sheet.format
    }

    pub fn number(self, number: f64) -> Self {
        number.beside(self)
    }

    /// The bits of a number in the sheet's format.
    pub fn bits_of(self, number: f64) -> i64 {
        if self.sheet.vt.bits() == 32 { (number as f32).to_bits().into() } else { number.to_bits() as i64 }
    }

    pub fn apply(self, op: Op) -> Self {
        self.make(|dag| dag.unary(op, self.value))
    }

    pub fn abs(self) -> Self {
        self.apply(Op::FAbs)
    }

    pub fn bits(self) -> Self {
        self.make(|dag| dag.bitcast(self.value, self.sheet.vt.as_int()))
    }

    pub fn as_float(self) -> Self {
        self.make(|dag| dag.bitcast(self.value, self.sheet.vt))
    }

    /// The bits with all but the sign cleared.
    pub fn sign(self) -> Self {
        self.bits() & self.bits_of(-0.0)
    }

    /// The number, negated where `sign` has the top bit. It must have no other.
    pub fn flipped_by(self, sign: Self) -> Self {
        (self.bits() ^ sign).as_float()
    }

    pub fn is(self, code: CondCode, other: impl Operand<'s>) -> Self {
        let other = other.beside(self);
        self.make(|dag| dag.compare(code, self.value, other.value))
    }

    /// For truth values: `chosen` where they hold.
    pub fn choose(self, chosen: impl Operand<'s>, otherwise: impl Operand<'s>) -> Self {
        let (chosen, otherwise) = (chosen.beside(self), otherwise.beside(self));
        self.make(|dag| dag.select(self.value, chosen.value, otherwise.value))
    }

    /// A NaN stays.
    pub fn clamp(self, least: f64, most: f64) -> Self {
        let raised = self.is(CondCode::Olt, least).choose(least, self);
        raised.is(CondCode::Ogt, most).choose(most, raised)
    }

    /// `self * factor + addend`, rounded once or twice.
    pub fn mul_add(self, factor: impl Operand<'s>, addend: impl Operand<'s>) -> Self {
        let (factor, addend) = (factor.beside(self), addend.beside(self));
        match self.sheet.fuses {
            true => self.make(|dag| dag.op(Op::Fma, self.sheet.vt, &[self.value, factor.value, addend.value])),
            false => self * factor + addend,
        }
    }

    /// A long polynomial is taken in its even and its odd terms, which halves the chain that each waits for.
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        let horner = |x: Self, from: usize, step: usize| {
            let terms = coefficients[from..].iter().step_by(step).rev().map(|&coefficient| x.number(coefficient));
            terms.reduce(|sum, coefficient| sum.mul_add(x, coefficient)).expect("a polynomial has a term")
        };
        if coefficients.len() < 9 {
            return horner(self, 0, 1);
        }
        let square = self * self;
        // The largest terms are not taken apart, since the two sums would cancel.
        let rest = horner(square, 5, 2).mul_add(self, horner(square, 4, 2));
        coefficients[..4].iter().rfold(rest, |sum, &coefficient| sum.mul_add(self, coefficient))
    }

    /// `x + x^3 P(x^2)`. A zero may lose its sign.
    pub fn odd_polynomial(self, coefficients: &[f64]) -> Self {
        let square = self * self;
        (self * square).mul_add(square.polynomial(coefficients), self)
    }

    /// The upper half of the significand, and the rest.
    pub fn halves(self) -> Long<'s> {
        let upper = (self.bits() & -1i64 << self.format().precision.div_ceil(2)).as_float();
        (upper, self - upper)
    }

    /// `self * factor + addend`, where the addend cancels the leading half of the product or more.
    pub fn residue(self, factor: Self, addend: Self) -> Self {
        if self.sheet.fuses {
            return self.mul_add(factor, addend);
        }
        let ((upper, lower), (other_upper, other_lower)) = (self.halves(), factor.halves());
        upper * other_upper + addend + upper * other_lower + lower * other_upper + lower * other_lower
    }

    pub fn long_product(self, factor: Self) -> Long<'s> {
        let product = self * factor;
        (product, self.residue(factor, -product))
    }

    pub fn long_sum(self, other: Self) -> Long<'s> {
        let sum = self + other;
        let taken = sum - self;
        (sum, (self - (sum - taken)) + (other - taken))
    }

    /// `self * factor + addend`, for an addend that is zero or larger than twice the product.
    pub fn long_mul_add(self, factor: impl Operand<'s>, addend: Self) -> Long<'s> {
        let factor = factor.beside(self);
        let sum = self.mul_add(factor, addend);
        (sum, self.mul_add(factor, addend - sum))
    }

    /// For truth values: whether any holds, as a scalar.
    pub fn any(self) -> Value {
        let any = Payload::reduction(Op::Or);
        self.sheet.dag.borrow_mut().node(Op::Reduce, Vt::I1, &[self.value], any, Flags::NONE)
    }

    /// For truth values that seldom hold: what `mend` gives if any does, and otherwise `usual`.
    pub fn if_any<const N: usize>(self, usual: [Self; N], mend: impl FnOnce() -> [Self; N]) -> [Self; N] {
        let (is_needed, types) = (self.any(), usual.map(Self::vt));
        let dag = || self.sheet.dag.borrow_mut();
        let (rare, []) = dag().block([]);
        let (done, results) = dag().block(types);
        let usual = usual.map(|term| term.value);
        dag().branch(is_needed, Jump::to(rare, &[]).weighing(RARE), Jump::to(done, &usual).weighing(CERTAIN));
        dag().enter(rare);
        let mended = mend().map(|term| term.value);
        dag().jump(done, &mended);
        dag().enter(done);
        results.map(|value| self.of(value))
    }
}
