//! Operations that round in the current mode, and raise exactly the exceptions that IEEE 754 gives them.
//!
//! Each becomes ordinary nodes between pins, which keep those from being moved, shared or dropped. The ordinary
//! expansions compute what they then throw away, so this module steers round them. It assumes of a description only
//! that an instruction raises what its operation does, and that tests for equality and for NaN are quiet: whether `<`
//! signals may differ from one instruction to the next.

use ops::{CondCode, Constraint, Extension, Flags, Op, Vt};

use super::float::{numbers_for_nans, ordered_extreme};
use super::format::Format;
use super::libcall::by_call;
use crate::dag::lanes::map_lanes;
use crate::dag::{Emit, Payload, Value};
use crate::legalize::{Legalizer, Values};

pub fn lower_constrained(out: &mut Legalizer<'_, '_>, value: Value) -> Value {
    let node = out.dag[value];
    let operands = Values::from_slice(out.dag.operands(value));
    let operands: Values = operands.iter().map(|&operand| out.pinned(operand)).collect();
    let result = lower_strict(out, node.constraint(), node.vt, &operands);
    out.pinned(result)
}

fn lower_strict(out: &mut Legalizer<'_, '_>, constraint: Constraint, vt: Vt, operands: &[Value]) -> Value {
    let input = out.dag.vt(operands[0]);
    if vt.is_vector() && !fills_instructions(out, constraint, vt, operands) {
        if vt.is_scalable() {
            return map_lanes(out, vt, operands, |out, scalars| lower_strict(out, constraint, vt.element(), scalars));
        }
        let lane = |lane| {
            let scalars: Values = operands.iter().map(|&operand| out.extract(operand, lane)).collect();
            lower_strict(out, constraint, vt.element(), &scalars)
        };
        let lanes: Values = (0..vt.lanes()).map(lane).collect();
        return out.op(Op::BuildVector, vt, &lanes);
    }
    match constraint {
        _ if input.is_float() && input.bits() == 16 && !out.is_legal(input) => {
            strictly_in_single(out, constraint, vt, operands)
        }
        Constraint::Compare { code, signals } => strict_comparison(out, code, signals, operands[0], operands[1]),
        Constraint::Compute(op) if vt.is_vector() => out.op(op, vt, operands),
        Constraint::Compute(op) => strict_scalar(out, op, vt, operands),
    }
}

/// Whether instructions do a vector operation with no lane to spare.
fn fills_instructions(out: &mut Legalizer<'_, '_>, constraint: Constraint, vt: Vt, operands: &[Value]) -> bool {
    let source = out.piece_type(out.dag.vt(operands[0]));
    let is_whole = out.is_legal(source) && source.is_vector() && vt.min_lanes().is_multiple_of(source.min_lanes());
    let Constraint::Compute(op) = constraint else { return is_whole };
    let (op, count) = if op == Op::FMulAdd { (Op::FMul, 2) } else { (op, operands.len()) };
    let result = out.piece_type(vt);
    is_whole && result.has_lanes_of(source) && out.has(op, result, &[source; 3][..count])
}

fn strictly_in_single(out: &mut Legalizer<'_, '_>, constraint: Constraint, vt: Vt, operands: &[Value]) -> Value {
    if let Constraint::Compute(op @ (Op::Fma | Op::FMulAdd)) = constraint {
        return out.op(op, vt, operands);
    }
    let operands: Values = operands.iter().map(|&operand| out.op(Op::FpExtend, Vt::F32, &[operand])).collect();
    if vt == Vt::F32 {
        // The extension may only have moved the bits of a signalling NaN.
        let one = out.float_constant(vt, Format::of(vt).power_of_two(0));
        return out.binary(Op::FMul, operands[0], one);
    }
    if vt.is_int() || vt.bits() > 32 {
        return lower_strict(out, constraint, vt, &operands);
    }
    let single = lower_strict(out, constraint, Vt::F32, &operands);
    out.op(Op::FpRound, vt, &[single])
}

fn strict_scalar(out: &mut Legalizer<'_, '_>, op: Op, vt: Vt, operands: &[Value]) -> Value {
    let input = out.dag.vt(operands[0]);
    let is_native = out.is_legal(vt) && out.has(op, vt, &[input; 3][..operands.len()]);
    match (op, operands) {
        // An instruction for the extended format may convert to a wider integer than was asked for.
        (Op::FpToSint | Op::FpToUint, &[float]) if !is_native || input == Vt::F80 => strict_integer(out, op, vt, float),
        (Op::UintToFp, _) => {
            // Zero may be made as a difference, which is negative when rounding down.
            let converted = out.op(op, vt, operands);
            out.unary(Op::FAbs, converted)
        }
        _ if is_native => out.op(op, vt, operands),
        (Op::FMinimum | Op::FMaximum, &[left, right]) => strict_extreme(out, op == Op::FMinimum, left, right),
        (Op::FMinimumNum | Op::FMaximumNum, &[left, right]) => {
            let [left, right] = numbers_for_nans(out, left, right);
            strict_extreme(out, op == Op::FMinimumNum, left, right)
        }
        (Op::FMinNum | Op::FMaxNum | Op::FRound, _) => {
            let node = out.dag.make(op, vt, operands, Payload::NONE, Flags::NONE);
            by_call(out, node).unwrap_or_else(|| out.unsupported(node))
        }
        _ => out.op(op, vt, operands),
    }
}

/// Whether either is a NaN. Only a signalling one raises an exception.
fn either_is_nan(out: &mut Legalizer<'_, '_>, left: Value, right: Value) -> Value {
    if !out.dag.vt(left).is_vector() {
        return out.compare(CondCode::Uno, left, right);
    }
    // A vector unit may lack the test, and have it derived from two that signal.
    let [left, right] = [left, right].map(|operand| out.compare(CondCode::Une, operand, operand));
    out.binary(Op::Or, left, right)
}

/// The values, or zeros where `condition` is `when`.
fn zeroed(out: &mut Legalizer<'_, '_>, condition: Value, when: bool, values: [Value; 2]) -> [Value; 2] {
    let zero = out.int(out.dag.vt(values[0]), 0);
    values.map(|value| if when { out.select(condition, zero, value) } else { out.select(condition, value, zero) })
}

fn strict_comparison(out: &mut Legalizer<'_, '_>, code: CondCode, signals: bool, left: Value, right: Value) -> Value {
    if !signals && matches!(code, CondCode::Oeq | CondCode::Une) {
        return out.compare(code, left, right);
    }
    let vt = out.dag.vt(left);
    let is_unordered = either_is_nan(out, left, right);
    if signals {
        let infinity = out.float_constant(vt, Format::of(vt).infinity());
        let zero = out.int(vt, 0);
        let trigger = out.select(is_unordered, infinity, zero);
        let invalid = out.binary(Op::FSub, trigger, trigger);
        out.pinned(invalid);
        return out.compare(code, left, right);
    }
    let holds = match code {
        CondCode::Uno => return is_unordered,
        CondCode::Ord => return out.not(is_unordered),
        _ => {
            let [left, right] = zeroed(out, is_unordered, true, [left, right]);
            out.compare(code, left, right)
        }
    };
    if code.holds(None) {
        return out.binary(Op::Or, holds, is_unordered);
    }
    let is_ordered = out.not(is_unordered);
    out.binary(Op::And, holds, is_ordered)
}

fn strict_extreme(out: &mut Legalizer<'_, '_>, is_least: bool, left: Value, right: Value) -> Value {
    let is_unordered = either_is_nan(out, left, right);
    let [numbers, others] = [true, false].map(|when| zeroed(out, is_unordered, when, [left, right]));
    let extreme = ordered_extreme(out, is_least, numbers[0], numbers[1]);
    let not_a_number = out.binary(Op::FAdd, others[0], others[1]);
    out.select(is_unordered, not_a_number, extreme)
}

fn strict_integer(out: &mut Legalizer<'_, '_>, op: Op, vt: Vt, float: Value) -> Value {
    let input = out.dag.vt(float);
    let float = nan_unless_it_fits(out, float, op == Op::FpToSint, vt.bits());
    if vt.bits() > 64 && out.is_legal(Vt::I64) && input.bits() <= 80 && out.has(Op::FpToSint, Vt::I64, &[input]) {
        return wide_integer(out, vt, float);
    }
    if op == Op::FpToSint || !out.is_legal(vt) || !out.has(Op::FpToSint, vt, &[input]) {
        return out.op(op, vt, &[float]);
    }
    // The upper half of the range is moved down, which is exact.
    let half = out.float_constant(input, Format::of(input).power_of_two(vt.bits() - 1));
    let zero = out.int(input, 0);
    let is_large = out.compare(CondCode::Oge, float, half);
    let offset = out.select(is_large, half, zero);
    let reduced = out.binary(Op::FSub, float, offset);
    let low = out.op(Op::FpToSint, vt, &[reduced]);
    let top = out.resize(is_large, vt, Extension::Zero);
    let top = out.with(Op::Shl, top, (vt.bits() - 1).into());
    out.binary(Op::Xor, low, top)
}

/// The runtime's routines raise the inexact exception for whole numbers too. So an instruction converts a small
/// number, and a large one, which is whole, is its significand shifted up.
fn wide_integer(out: &mut Legalizer<'_, '_>, vt: Vt, float: Value) -> Value {
    let input = out.dag.vt(float);
    let size = out.unary(Op::FAbs, float);
    let format = Format::of(input);
    let limit = out.float_constant(input, format.power_of_two(63));
    let zero = out.int(input, 0);
    let is_large = out.compare(CondCode::Oge, size, limit);
    let is_negative = out.compare(CondCode::Olt, float, zero);
    let small = out.select(is_large, zero, float);
    let small = out.op(Op::FpToSint, Vt::I64, &[small]);
    let bits = out.bitcast(size, input.as_int());
    let field = out.with(Op::Srl, bits, format.significand.into());
    let stored = out.low_bits(bits, format.fraction());
    let [field, stored] = [field, stored].map(|part| out.resize(part, Vt::I64, Extension::Zero));
    let significand = out.with(Op::Or, stored, 1 << format.fraction());
    let shift = out.with(Op::Sub, field, (format.top_exponent() / 2 + format.fraction()).into());
    let [significand, shift] = [significand, shift].map(|part| out.resize(part, vt, Extension::Zero));
    let magnitude = out.binary(Op::Shl, significand, shift);
    let negated = out.negate(magnitude);
    let small = out.resize(small, vt, Extension::Sign);
    let large = out.select(is_negative, negated, magnitude);
    out.select(is_large, large, small)
}

/// Converting a NaN is invalid at any width, as converting a number that the integer cannot hold must be.
fn nan_unless_it_fits(out: &mut Legalizer<'_, '_>, float: Value, is_signed: bool, bits: u32) -> Value {
    let vt = out.dag.vt(float);
    let format = Format::of(vt);
    let power = bits - u32::from(is_signed);
    let (code, depth) = match format.power_of_two_plus_one(power) {
        _ if !is_signed => (CondCode::Ogt, format.power_of_two(0)),
        Some(beyond) => (CondCode::Ogt, beyond),
        None => (CondCode::Oge, format.power_of_two(power)),
    };
    let [floor, ceiling, not_a_number] = [depth | format.sign(), format.power_of_two(power), format.quiet_nan()]
        .map(|bits| out.float_constant(vt, bits));
    let is_above = out.compare(code, float, floor);
    let is_below = out.compare(CondCode::Olt, float, ceiling);
    let fits = out.binary(Op::And, is_above, is_below);
    out.select(fits, float, not_a_number)
}
