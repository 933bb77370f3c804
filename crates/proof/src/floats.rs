//! Floating-point operations, on terms.
//!
//! Signs and comparisons are worked out on the bits. All else is opaque to the solver, so it is proved only where both
//! sides do the same, and otherwise tested.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash};

use logic::{Term, Terms, mask};
use ops::{CondCode, Kind, Op, Vt};
use target::semantics::{FloatOp, NEAREST_EVEN, ROUNDING_BITS, STATUS_BITS};

pub(crate) const TO_ZERO: i64 = 0;

/// The last operand is the mode of rounding.
pub(crate) fn value(terms: &Terms, op: FloatOp, operands: &[Term]) -> Term {
    let (first, bits) = (operands[0], op.to.bits());
    let with_sign = |sign| terms.concat(&[magnitude(terms, first), sign]);
    let rounded =
        |mode| value(terms, FloatOp { op: Op::FNearbyInt, ..op }, &[first, terms.number(ROUNDING_BITS, mode)]);
    match (op.op, op.condition) {
        (_, Some(code)) if op.from != Vt::F80 => terms.zext(compare(terms, op.from, code, first, operands[1]), bits),
        (Op::FNeg, _) => with_sign(terms.not(terms.sign(first))),
        (Op::FAbs, _) => with_sign(terms.truth(false)),
        (Op::FCopySign, _) => with_sign(terms.sign(operands[1])),
        (Op::FTrunc, _) => rounded(TO_ZERO),
        (Op::FRoundEven, _) => rounded(NEAREST_EVEN),
        (Op::FCeil, _) => rounded(2),
        (Op::FFloor, _) => rounded(3),
        (Op::FRint, _) => value(terms, FloatOp { op: Op::FNearbyInt, ..op }, operands),
        (Op::FpToSintSat, _) => value(terms, FloatOp { op: Op::FpToSint, ..op }, operands),
        (Op::FpToUintSat, _) => value(terms, FloatOp { op: Op::FpToUint, ..op }, operands),
        // The order decides only which NaN comes out, and nothing is promised about that.
        (Op::FAdd | Op::FMul | Op::Fma, _) if operands[1] < first => {
            value(terms, op, &[&[operands[1], first], &operands[2..]].concat())
        }
        _ => terms.opaque(key((op, false)), bits, operands, move |numbers| op.evaluate(numbers).0),
    }
}

/// The exceptions that the same operation raises.
pub(crate) fn status(terms: &Terms, op: FloatOp, operands: &[Term]) -> Term {
    terms.opaque(key((op, true)), STATUS_BITS, operands, move |numbers| op.evaluate(numbers).1.into())
}

fn key(function: impl Hash) -> u64 {
    std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new().hash_one(function)
}

fn magnitude(terms: &Terms, number: Term) -> Term {
    terms.low(number, terms.bits(number) - 1)
}

fn fraction_bits(vt: Vt) -> u32 {
    match (vt.kind(), vt.bits()) {
        (Kind::BFloat, _) => 7,
        (_, 16) => 10,
        (_, 32) => 23,
        (_, 64) => 52,
        (_, 80) => 63,
        _ => 112,
    }
}

pub(crate) fn is_nan(terms: &Terms, vt: Vt, number: Term) -> Term {
    let infinity = terms.constant(vt.bits() - 1, !mask(fraction_bits(vt)));
    terms.ult(infinity, magnitude(terms, number))
}

pub(crate) fn is_signaling(terms: &Terms, vt: Vt, number: Term) -> Term {
    terms.and(is_nan(terms, vt, number), terms.not(terms.bit(number, fraction_bits(vt) - 1)))
}

pub(crate) fn are_zeros(terms: &Terms, left: Term, right: Term) -> Term {
    terms.all([left, right].map(|number| terms.is_zero(magnitude(terms, number))))
}

fn compare(terms: &Terms, vt: Vt, code: CondCode, left: Term, right: Term) -> Term {
    // Flipping the bits of a negative number makes the order that of unsigned integers.
    let rank = |number| {
        let flips = terms.concat(&[terms.fill(terms.sign(number), vt.bits() - 1), terms.truth(true)]);
        terms.xor(number, flips)
    };
    let answer = |order| terms.truth(code.holds(order));
    let is_unordered = terms.or(is_nan(terms, vt, left), is_nan(terms, vt, right));
    let is_equal = terms.or(terms.eq(left, right), are_zeros(terms, left, right));
    let unequal =
        terms.choose(terms.ult(rank(left), rank(right)), answer(Some(Ordering::Less)), answer(Some(Ordering::Greater)));
    terms.choose(is_unordered, answer(None), terms.choose(is_equal, answer(Some(Ordering::Equal)), unequal))
}
