//! Division through floating point, in narrower lanes, and bit by bit.

use ops::{CondCode, Extension, Flags, Op, Vt};

use super::parts;
use crate::dag::{Emit, Jump, Payload, Value};
use crate::legalize::Legalizer;
use crate::legalize::vector::lanewise::lane_by_lane;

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
    let float = vt.with_element(if vt.bits() <= 16 { Vt::F32 } else { Vt::F64 });
    let (there, back) = if op == Op::SDiv { (Op::SintToFp, Op::FpToSint) } else { (Op::UintToFp, Op::FpToUint) };
    let piece = out.piece_type(float);
    let route = Route { float, there, back, bits: vt.bits(), meets_zeros: false };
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
    float: Vt,
    there: Op,
    back: Op,
    /// Of the integers that `back` gives.
    bits: u32,
    /// Whether the divisor of a lane that does not matter may be zero.
    meets_zeros: bool,
}

fn divide_by(out: &mut Legalizer<'_, '_>, route: Route, left: Value, right: Value) -> Value {
    let vt = out.type_of(left);
    let (float, piece) = (route.float, out.piece_type(route.float));
    let refines = vt.bits() == 32
        && out.has(Op::FRecipEstimate, piece, &[piece])
        && out.has(Op::Fma, piece, &[piece; 3])
        && !out.optimizes_size();
    let right = if route.meets_zeros { out.with(Op::UMax, right, 1) } else { right };
    let operands = [left, right].map(|operand| out.op(route.there, float, &[operand]));
    let quotient = if refines { by_estimate(out, operands) } else { out.op(Op::FDiv, float, &operands) };
    let whole = out.op(route.back, vt.with_bits(route.bits), &[quotient]);
    out.resize(whole, vt, Extension::Any)
}

/// A divisor without the select that keeps it from being zero. That makes the division wait for the mask.
fn unguarded(out: &Legalizer<'_, '_>, divisor: Value) -> Option<Value> {
    let is_guard = out.dag[divisor].flags.has(Flags::GUARD);
    out.dag.as_op(divisor, Op::VSelect).filter(|_| is_guard).map(|[_, own, _]| own)
}

/// A little more than the quotient of two doubles that hold integers of 32 bits.
///
/// With `y` right to 14 bits and `e = 1 + 2^-36 - b y`, the product `a y (1 + e + e^2)` is `a / b` times `1 + 2^-36`,
/// give or take `2^-41`. So it reaches a whole quotient, and never the next whole number, which is further away by a
/// factor of at least `1 + 2^-32`.
fn by_estimate(out: &mut Legalizer<'_, '_>, [left, right]: [Value; 2]) -> Value {
    const BIASED_ONE: f64 = 1.0 + 1.0 / (1u64 << 36) as f64;
    let vt = out.dag.vt(left);
    let estimate = out.unary(Op::FRecipEstimate, right);
    let negated = out.unary(Op::FNeg, right);
    let one = out.int(vt, BIASED_ONE.to_bits() as i64);
    let rough = out.binary(Op::FMul, left, estimate);
    let error = out.op(Op::Fma, vt, &[negated, estimate, one]);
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
    let (quick, []) = out.block([]);
    let (slow, []) = out.block([]);
    let (done, [quotient]) = out.block([vt]);
    out.branch(are_small, Jump::to(quick, &[]), Jump::to(slow, &[]).weighing(4));
    out.enter(quick);
    let [left, right] = operands.map(|operand| out.resize(operand, vt.with_bits(32), Extension::Any));
    let narrow = out.binary(Op::SDiv, left, right);
    let widened = out.resize(narrow, vt, Extension::Sign);
    out.jump(done, &[widened]);
    out.enter(slow);
    // The slow way is rare, so it does not count towards the cost.
    let each = out.free_of_charge(|out| lane_by_lane(out, value))?;
    out.jump(done, &[each]);
    out.enter(done);
    Some(quotient)
}

/// For a width that the runtime has no routine for.
pub fn divide_loop(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [left, right]) = parts(out, value).filter(|(_, vt, _)| !vt.is_vector())?;
    if op == Op::SDiv {
        let [dividend, divisor] = [left, right].map(|operand| out.unary(Op::Abs, operand));
        let quotient = out.binary(Op::UDiv, dividend, divisor);
        let signs = out.binary(Op::Xor, left, right);
        let is_negative = out.compare_with(CondCode::Lt, signs, 0);
        let negated = out.negate(quotient);
        return Some(out.select(is_negative, negated, quotient));
    }
    let counter = if vt.bits() >> out.alu.bits().min(31) == 0 { out.alu } else { out.word };
    let (body, [quotient, remainder, steps]) = out.block([vt, vt, counter]);
    let (done, [result]) = out.block([vt]);
    let start = [left, out.int(vt, 0), out.int(counter, vt.bits().into())];
    out.jump(body, &start);
    out.enter(body);
    let one = out.int(vt, 1);
    let overflows = out.compare_with(CondCode::Lt, remainder, 0);
    let grown = out.op(Op::Fshl, vt, &[remainder, quotient, one]);
    let reaches = out.compare(CondCode::Uge, grown, right);
    let reduced = out.binary(Op::Sub, grown, right);
    let fits = out.binary(Op::Or, overflows, reaches);
    let doubled = out.with(Op::Shl, quotient, 1);
    let digit = out.resize(fits, vt, Extension::Zero);
    let next = [out.binary(Op::Or, doubled, digit), out.select(fits, reduced, grown), out.with(Op::Add, steps, -1)];
    let goes_on = out.compare_with(CondCode::Ne, next[2], 0);
    out.branch(goes_on, Jump::to(body, &next), Jump::to(done, &next[..1]));
    out.enter(done);
    out.charge(200);
    Some(result)
}
