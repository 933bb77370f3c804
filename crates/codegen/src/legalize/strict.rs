//! Operations that round in the current mode, and raise exactly the exceptions that IEEE 754 gives them.
//!
//! Each becomes ordinary nodes between pins, which keep those from being moved, shared or dropped. The ordinary
//! expansions compute what they then throw away, so this module steers round them. It assumes of a description only
//! that an instruction raises what its operation does, and that tests for equality and for NaN are quiet: whether `<`
//! signals may differ from one instruction to the next.

use ops::{CondCode, Constraint, Extension, Flags, Op, Vt};

use super::expand::{self, Format};
use super::types::by_call;
use super::{Legalizer, Values};
use crate::dag::{Emit, Payload, Value};

impl Legalizer<'_, '_> {
    pub(super) fn lower_constrained(&mut self, value: Value) -> Value {
        let (node, operands) = (self.dag[value], Values::from_slice(self.dag.operands(value)));
        let operands: Values = operands.iter().map(|&operand| self.pinned(operand)).collect();
        let result = self.strictly(node.constraint(), node.vt, &operands);
        self.pinned(result)
    }

    fn strictly(&mut self, constraint: Constraint, vt: Vt, operands: &[Value]) -> Value {
        let input = self.dag.vt(operands[0]);
        if vt.is_vector() && !self.fills_instructions(constraint, vt, operands) {
            let lane = |lane| {
                let scalars: Values = operands.iter().map(|&operand| self.extract(operand, lane)).collect();
                self.strictly(constraint, vt.element(), &scalars)
            };
            let lanes: Values = (0..vt.lanes()).map(lane).collect();
            return self.op(Op::BuildVector, vt, &lanes);
        }
        match constraint {
            _ if input.is_float() && input.bits() == 16 && !self.is_legal(input) => {
                self.strictly_in_single(constraint, vt, operands)
            }
            Constraint::Compare { code, signals } => self.strict_comparison(code, signals, operands[0], operands[1]),
            Constraint::Compute(op) if vt.is_vector() => self.op(op, vt, operands),
            Constraint::Compute(op) => self.strict_scalar(op, vt, operands),
        }
    }

    /// Whether instructions do a vector operation with no lane to spare.
    fn fills_instructions(&mut self, constraint: Constraint, vt: Vt, operands: &[Value]) -> bool {
        let source = self.piece_type(self.dag.vt(operands[0]));
        let is_whole = source.is_vector() && vt.lanes().is_multiple_of(source.lanes());
        let Constraint::Compute(op) = constraint else { return is_whole };
        let (op, count) = if op == Op::FMulAdd { (Op::FMul, 2) } else { (op, operands.len()) };
        let result = self.piece_type(vt);
        is_whole && result.lanes() == source.lanes() && self.has(op, result, &[source; 3][..count])
    }

    fn strictly_in_single(&mut self, constraint: Constraint, vt: Vt, operands: &[Value]) -> Value {
        if let Constraint::Compute(op @ (Op::Fma | Op::FMulAdd)) = constraint {
            return self.op(op, vt, operands);
        }
        let operands: Values = operands.iter().map(|&operand| self.op(Op::FpExtend, Vt::F32, &[operand])).collect();
        if vt == Vt::F32 {
            // The extension may only have moved the bits of a signalling NaN.
            let one = self.number(vt, Format::of(vt).power_of_two(0));
            return self.binary(Op::FMul, operands[0], one);
        }
        if vt.is_int() || vt.bits() > 32 {
            return self.strictly(constraint, vt, &operands);
        }
        let single = self.strictly(constraint, Vt::F32, &operands);
        self.op(Op::FpRound, vt, &[single])
    }

    fn strict_scalar(&mut self, op: Op, vt: Vt, operands: &[Value]) -> Value {
        let input = self.dag.vt(operands[0]);
        let is_native = self.is_legal(vt) && self.has(op, vt, &[input; 3][..operands.len()]);
        match (op, operands) {
            // An instruction for the extended format may convert to a wider integer than was asked for.
            (Op::FpToSint | Op::FpToUint, &[real]) if !is_native || input == Vt::F80 => {
                self.strict_integer(op, vt, real)
            }
            (Op::UintToFp, _) => {
                // Zero may be made as a difference, which is negative when rounding down.
                let converted = self.op(op, vt, operands);
                self.unary(Op::FAbs, converted)
            }
            _ if is_native => self.op(op, vt, operands),
            (Op::FMinimum | Op::FMaximum, &[left, right]) => self.strict_extreme(op == Op::FMinimum, left, right),
            (Op::FMinimumNum | Op::FMaximumNum, &[left, right]) => {
                let [left, right] = expand::numbers_for_nans(self, left, right);
                self.strict_extreme(op == Op::FMinimumNum, left, right)
            }
            (Op::FMinNum | Op::FMaxNum | Op::FRound, _) => {
                let node = self.dag.make(op, vt, operands, Payload::NONE, Flags::NONE);
                by_call(self, node).unwrap_or_else(|| self.unsupported(node))
            }
            _ => self.op(op, vt, operands),
        }
    }

    /// Whether either is a NaN. Only a signalling one raises an exception.
    fn either_is_nan(&mut self, left: Value, right: Value) -> Value {
        if !self.dag.vt(left).is_vector() {
            return self.compare(CondCode::Uno, left, right);
        }
        // A vector unit may lack the test, and have it derived from two that signal.
        let [left, right] = [left, right].map(|operand| self.compare(CondCode::Une, operand, operand));
        self.binary(Op::Or, left, right)
    }

    /// The values, or zeros where `condition` is `when`.
    fn zeroed(&mut self, condition: Value, when: bool, values: [Value; 2]) -> [Value; 2] {
        let zero = self.int(self.dag.vt(values[0]), 0);
        values.map(|value| if when { self.select(condition, zero, value) } else { self.select(condition, value, zero) })
    }

    fn strict_comparison(&mut self, code: CondCode, signals: bool, left: Value, right: Value) -> Value {
        if !signals && matches!(code, CondCode::Oeq | CondCode::Une) {
            return self.compare(code, left, right);
        }
        let (vt, is_unordered) = (self.dag.vt(left), self.either_is_nan(left, right));
        if signals {
            let (infinity, zero) = (self.number(vt, Format::of(vt).infinity()), self.int(vt, 0));
            let trigger = self.select(is_unordered, infinity, zero);
            let invalid = self.binary(Op::FSub, trigger, trigger);
            self.pinned(invalid);
            return self.compare(code, left, right);
        }
        let holds = match code {
            CondCode::Uno => return is_unordered,
            CondCode::Ord => return self.not(is_unordered),
            _ => {
                let [left, right] = self.zeroed(is_unordered, true, [left, right]);
                self.compare(code, left, right)
            }
        };
        if code.holds(None) {
            return self.binary(Op::Or, holds, is_unordered);
        }
        let is_ordered = self.not(is_unordered);
        self.binary(Op::And, holds, is_ordered)
    }

    fn strict_extreme(&mut self, is_least: bool, left: Value, right: Value) -> Value {
        let is_unordered = self.either_is_nan(left, right);
        let [numbers, others] = [true, false].map(|when| self.zeroed(is_unordered, when, [left, right]));
        let extreme = expand::ordered_extreme(self, is_least, numbers[0], numbers[1]);
        let not_a_number = self.binary(Op::FAdd, others[0], others[1]);
        self.select(is_unordered, not_a_number, extreme)
    }

    fn strict_integer(&mut self, op: Op, vt: Vt, real: Value) -> Value {
        let (input, real) = (self.dag.vt(real), self.nan_unless_it_fits(real, op == Op::FpToSint, vt.bits()));
        if vt.bits() > 64 && self.is_legal(Vt::I64) && input.bits() <= 80 && self.has(Op::FpToSint, Vt::I64, &[input]) {
            return self.wide_integer(vt, real);
        }
        if op == Op::FpToSint || !self.is_legal(vt) || !self.has(Op::FpToSint, vt, &[input]) {
            return self.op(op, vt, &[real]);
        }
        // The upper half of the range is moved down, which is exact.
        let (half, zero) = (self.number(input, Format::of(input).power_of_two(vt.bits() - 1)), self.int(input, 0));
        let is_large = self.compare(CondCode::Oge, real, half);
        let offset = self.select(is_large, half, zero);
        let reduced = self.binary(Op::FSub, real, offset);
        let (low, top) = (self.op(Op::FpToSint, vt, &[reduced]), self.resize(is_large, vt, Extension::Zero));
        let top = self.with(Op::Shl, top, (vt.bits() - 1).into());
        self.binary(Op::Xor, low, top)
    }

    /// The runtime's routines raise the inexact exception for whole numbers too. So an instruction converts a small
    /// number, and a large one, which is whole, is its significand shifted up.
    fn wide_integer(&mut self, vt: Vt, real: Value) -> Value {
        let (input, size) = (self.dag.vt(real), self.unary(Op::FAbs, real));
        let format = Format::of(input);
        let (limit, zero) = (self.number(input, format.power_of_two(63)), self.int(input, 0));
        let (is_large, is_negative) =
            (self.compare(CondCode::Oge, size, limit), self.compare(CondCode::Olt, real, zero));
        let small = self.select(is_large, zero, real);
        let small = self.op(Op::FpToSint, Vt::I64, &[small]);
        let bits = self.bitcast(size, input.as_int());
        let (field, stored) =
            (self.with(Op::Srl, bits, format.significand.into()), self.low_bits(bits, format.fraction()));
        let [field, stored] = [field, stored].map(|part| self.resize(part, Vt::I64, Extension::Zero));
        let significand = self.with(Op::Or, stored, 1 << format.fraction());
        let shift = self.with(Op::Sub, field, (format.top_exponent() / 2 + format.fraction()).into());
        let [significand, shift] = [significand, shift].map(|part| self.resize(part, vt, Extension::Zero));
        let magnitude = self.binary(Op::Shl, significand, shift);
        let (negated, small) = (self.negate(magnitude), self.resize(small, vt, Extension::Sign));
        let large = self.select(is_negative, negated, magnitude);
        self.select(is_large, large, small)
    }

    /// Converting a NaN is invalid at any width, as converting a number that the integer cannot hold must be.
    fn nan_unless_it_fits(&mut self, real: Value, is_signed: bool, bits: u32) -> Value {
        let vt = self.dag.vt(real);
        let (format, power) = (Format::of(vt), bits - u32::from(is_signed));
        let (code, depth) = match format.power_of_two_plus_one(power) {
            _ if !is_signed => (CondCode::Ogt, format.power_of_two(0)),
            Some(beyond) => (CondCode::Ogt, beyond),
            None => (CondCode::Oge, format.power_of_two(power)),
        };
        let [floor, ceiling, not_a_number] =
            [depth | format.sign(), format.power_of_two(power), format.quiet_nan()].map(|bits| self.number(vt, bits));
        let (is_above, is_below) = (self.compare(code, real, floor), self.compare(CondCode::Olt, real, ceiling));
        let fits = self.binary(Op::And, is_above, is_below);
        self.select(fits, real, not_a_number)
    }
}
