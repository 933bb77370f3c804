//! Shifts, rotations and funnel shifts.

use ops::{CondCode, Extension, Op, Vt};

use super::arithmetic::{sign_bit, sign_of};
use super::lanes::rotate_by_shuffle;
use super::parts;
use crate::dag::{Emit, Jump, Payload, Value};
use crate::legalize::Legalizer;

/// Single steps, where the CPU has no barrel shifter.
pub fn by_constant(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input, amount]) = parts(out, value)?;
    let amount = out.dag.signed(amount)?;
    if op == Op::Sra && amount == i64::from(vt.bits()) - 1 && (vt.is_vector() || !out.has(Op::Srl, vt, &[vt, vt])) {
        let is_negative = out.compare_with(CondCode::Lt, input, 0);
        return Some(out.resize(is_negative, vt, Extension::Sign));
    }
    if vt.is_vector() {
        return by_wider_lanes(out, op, input, amount);
    }
    if op == Op::Srl && amount == i64::from(vt.bits()) - 1 && out.defers_comparisons() {
        let is_negative = out.compare_with(CondCode::Lt, input, 0);
        return Some(out.resize(is_negative, vt, Extension::Zero));
    }
    if vt == Vt::I16 && amount >= 8 && out.has(Op::Bswap, vt, &[vt]) {
        let swapped = out.unary(Op::Bswap, input);
        let byte = match op {
            Op::Sra => out.sign_extend_in_reg(swapped, 8),
            _ => out.with(Op::And, swapped, if op == Op::Shl { 0xff00 } else { 0xff }),
        };
        return Some(out.with(op, byte, amount - 8));
    }
    let one = out.int(vt, 1);
    let has_step = |out: &mut Legalizer<'_, '_>, op| out.would_cover(op, vt, &[input, one], Payload::NONE);
    match op {
        _ if amount > 16 => None,
        Op::Shl | Op::Srl if vt == Vt::I8 && amount > 4 && has_nibble_step(out, op, input) => {
            let halfway = out.with(op, input, 4);
            Some(out.with(op, halfway, amount - 4))
        }
        Op::Srl if amount > 1 && has_step(out, Op::Sra) && has_step(out, op) => {
            let positive = out.binary(op, input, one);
            Some(out.with(Op::Sra, positive, amount - 1))
        }
        _ if has_step(out, op) => Some((0..amount).fold(input, |shifted, _| out.binary(op, shifted, one))),
        Op::Shl => Some((0..amount).fold(input, |shifted, _| out.binary(Op::Add, shifted, shifted))),
        Op::Srl if has_step(out, Op::Sra) => {
            let shifted = out.with(Op::Sra, input, amount);
            Some(out.low_bits(shifted, vt.bits() - amount as u32))
        }
        _ => None,
    }
}

fn has_nibble_step(out: &mut Legalizer<'_, '_>, op: Op, input: Value) -> bool {
    let four = out.int(Vt::I8, 4);
    out.would_cover(op, Vt::I8, &[input, four], Payload::NONE)
}

/// Shifts pairs of lanes together, and clears what crossed over.
fn by_wider_lanes(out: &mut Legalizer<'_, '_>, op: Op, input: Value, amount: i64) -> Option<Value> {
    let vt = out.type_of(input);
    if op == Op::Shl && amount == 1 {
        return Some(out.binary(Op::Add, input, input));
    }
    if op == Op::Sra {
        let shifted = out.with(Op::Srl, input, amount);
        let sign = out.int(vt, 1 << (i64::from(vt.bits()) - 1 - amount));
        let flipped = out.binary(Op::Xor, shifted, sign);
        return Some(out.binary(Op::Sub, flipped, sign));
    }
    let wide = Vt::int(2 * vt.bits()).with_lanes(vt.lanes() / 2);
    if !out.is_legal(wide) {
        return None;
    }
    let pairs = out.bitcast(input, wide);
    let shifted = out.with(op, pairs, amount);
    let lanes = out.bitcast(shifted, vt);
    Some(out.with(
        Op::And,
        lanes,
        if op == Op::Shl { -1 << amount } else { (ops::low_mask(vt.bits()) >> amount) as i64 },
    ))
}

pub fn by_other_sign(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [input, amount]) = parts(out, value).filter(|(op, ..)| *op == Op::Sra)?;
    let sign = if vt.is_vector() || out.defers_comparisons() {
        sign_of(out, input)
    } else {
        let is_negative = out.compare_with(CondCode::Lt, input, 0);
        out.resize(is_negative, vt, Extension::Sign)
    };
    let positive = out.binary(Op::Xor, input, sign);
    let shifted = out.binary(Op::Srl, positive, amount);
    Some(out.binary(Op::Xor, shifted, sign))
}

/// One step at a time.
pub fn shift_loop(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input, amount]) = parts(out, value).filter(|(_, vt, _)| !vt.is_vector())?;
    let counter = vt.min(out.alu);
    let amount = out.resize(amount, counter, Extension::Any);
    // An amount beyond the width gives anything, but should not take for ever.
    let steps = out.with(Op::And, amount, (vt.bits().next_power_of_two() - 1).into());
    let (body, [shifted, left]) = out.block([vt, counter]);
    let (done, [result]) = out.block([vt]);
    let has_steps = out.compare_with(CondCode::Ne, steps, 0);
    out.branch(has_steps, Jump::to(body, &[input, steps]), Jump::to(done, &[input]));
    out.enter(body);
    let next = [out.with(op, shifted, 1), out.with(Op::Add, left, -1)];
    let goes_on = out.compare_with(CondCode::Ne, next[1], 0);
    out.branch(goes_on, Jump::to(body, &next), Jump::to(done, &next[..1]));
    out.enter(done);
    out.charge(vt.bits());
    Some(result)
}

/// A shift to the right on a CPU that can only go left: each bit is tested, and set in its new place.
pub fn bit_by_bit(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [input, amount]) = parts(out, value).filter(|(op, vt, _)| *op == Op::Srl && !vt.is_vector())?;
    let zero = out.int(vt, 0);
    let one = out.int(vt, 1);
    let first = out.binary(Op::Shl, one, amount);
    let (body, [sum, from, to]) = out.block([vt; 3]);
    let (done, [result]) = out.block([vt]);
    out.jump(body, &[zero, first, one]);
    out.enter(body);
    let tested = out.binary(Op::And, input, from);
    let added = out.binary(Op::Add, sum, to);
    let is_set = out.compare_with(CondCode::Ne, tested, 0);
    let next = [out.select(is_set, added, sum), out.binary(Op::Add, from, from), out.binary(Op::Add, to, to)];
    let goes_on = out.compare_with(CondCode::Ne, next[1], 0);
    out.branch(goes_on, Jump::to(body, &next), Jump::to(done, &next[..1]));
    out.enter(done);
    out.charge(4 * vt.bits());
    Some(result)
}

/// The high input, the low input and the amount of a rotation or a funnel shift, and whether it goes left.
fn funnel_parts(out: &Legalizer<'_, '_>, value: Value) -> Option<([Value; 3], bool)> {
    let operands = match *out.dag.operands(value) {
        [input, amount] => [input, input, amount],
        [high, low, amount] => [high, low, amount],
        _ => return None,
    };
    Some((operands, matches!(out.dag[value].op, Op::Rotl | Op::Fshl)))
}

pub fn funnel_by_constant(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let ([high, low, amount], goes_left) = funnel_parts(out, value)?;
    let vt = out.dag.vt(value);
    let bits = i64::from(vt.bits());
    let amount = (out.dag.unsigned(amount)? % bits as u64) as i64;
    if amount == 0 {
        return Some(if goes_left { high } else { low });
    }
    let up = if goes_left { amount } else { bits - amount };
    for (op, amount) in [(Op::Rotl, up), (Op::Rotr, bits - up)] {
        let amount = out.int(vt, amount);
        if high == low && out.would_cover(op, vt, &[high, amount], Payload::NONE) {
            return Some(out.binary(op, high, amount));
        }
    }
    if high == low
        && let Some(moved) = rotate_by_shuffle(out, high, up as u32)
    {
        return Some(moved);
    }
    let raised = out.with(Op::Shl, high, up);
    let lowered = out.with(Op::Srl, low, bits - up);
    Some(out.binary(Op::Or, raised, lowered))
}

pub fn rotate_other_way(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, _, [input, amount]) = parts(out, value)?;
    let back = out.negate(amount);
    Some(out.binary(if op == Op::Rotl { Op::Rotr } else { Op::Rotl }, input, back))
}

pub fn rotate_by_shifts(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input, amount]) = parts(out, value)?;
    if !vt.bits().is_power_of_two() || out.dag.signed(amount).is_some() {
        return funnel_by_shifts(out, value);
    }
    let (forth, back) = if op == Op::Rotl { (Op::Shl, Op::Srl) } else { (Op::Srl, Op::Shl) };
    let opposite = out.negate(amount);
    let [first, second] = [(forth, amount), (back, opposite)].map(|(op, amount)| {
        let amount = out.with(Op::And, amount, i64::from(vt.bits()) - 1);
        out.binary(op, input, amount)
    });
    Some(out.binary(Op::Or, first, second))
}

pub fn funnel_by_shifts(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let ([high, low, amount], goes_left) = funnel_parts(out, value)?;
    let vt = out.dag.vt(value);
    if vt.bits() == 1 {
        return Some(if goes_left { high } else { low });
    }
    funnel_by_constant(out, value).or_else(|| {
        let amount = out.with(Op::URem, amount, vt.bits().into());
        let last = out.int(vt, i64::from(vt.bits()) - 1);
        let rest = out.binary(if vt.bits().is_power_of_two() { Op::Xor } else { Op::Sub }, last, amount);
        let ((forth, near), (back, far)) =
            if goes_left { ((Op::Shl, high), (Op::Srl, low)) } else { ((Op::Srl, low), (Op::Shl, high)) };
        // In two steps, since one by the whole width would be undefined.
        let moved = out.binary(forth, near, amount);
        let nudged = out.with(back, far, 1);
        let entering = out.binary(back, nudged, rest);
        Some(out.binary(Op::Or, moved, entering))
    })
}

/// Whether the top bit is set, for a CPU that can only test for zero.
pub fn top_bit(out: &mut Legalizer<'_, '_>, value: Value) -> Value {
    let sign = sign_bit(out, out.type_of(value));
    let top = out.binary(Op::And, value, sign);
    out.compare_with(CondCode::Ne, top, 0)
}
