//! Integers that are held in two halves.

use ops::{Access, CondCode, Extension, Op, Vt};

use super::by_call;
use crate::dag::{Emit, Value};
use crate::legalize::{Legalizer, Values, expand};

impl Legalizer<'_, '_> {
    pub(super) fn halve(&mut self, value: Value) -> Option<Value> {
        let (node, operands) = (self.dag[value], Values::from_slice(self.dag.operands(value)));
        let half = Vt::int(node.vt.bits() / 2);
        let (low, high) = match (node.op, &operands[..]) {
            (Op::And | Op::Or | Op::Xor, &[left, right]) => {
                let (left, right) = (self.halves(left), self.halves(right));
                (self.binary(node.op, left.0, right.0), self.binary(node.op, left.1, right.1))
            }
            (Op::Select, &[condition, chosen, otherwise]) => {
                if !self.has(Op::Select, self.word, &[self.truth, self.word, self.word]) {
                    return Some(self.choose(condition, chosen, otherwise));
                }
                let (chosen, otherwise) = (self.halves(chosen), self.halves(otherwise));
                (self.select(condition, chosen.0, otherwise.0), self.select(condition, chosen.1, otherwise.1))
            }
            (Op::Add | Op::Sub, &[left, right]) => self.add_halves(node.op, left, right),
            (Op::Mul, &[left, right]) if node.vt.bits() > 128 || self.multiplies() => self.multiply_halves(left, right),
            (Op::Shl | Op::Srl | Op::Sra, &[shifted, amount]) => return self.shift_halves(value, shifted, amount),
            (Op::AssertZext | Op::AssertSext, &[input]) => return Some(input),
            (Op::Freeze, &[input]) => {
                let (low, high) = self.halves(input);
                (self.unary(Op::Freeze, low), self.unary(Op::Freeze, high))
            }
            (Op::Bswap | Op::BitReverse, &[input]) => {
                let (low, high) = self.halves(input);
                (self.unary(node.op, high), self.unary(node.op, low))
            }
            (Op::Ctpop | Op::Ctlz | Op::Cttz | Op::CtlzZeroUndef | Op::CttzZeroUndef, &[input]) => {
                (self.count_halves(node.op, input), self.int(half, 0))
            }
            (Op::ZeroExtend, &[input]) => self.extend_to_halves(input, half, Extension::Zero),
            (Op::SignExtend, &[input]) => self.extend_to_halves(input, half, Extension::Sign),
            (Op::AnyExtend, &[input]) => self.extend_to_halves(input, half, Extension::Any),
            (Op::SignExtendInReg, &[input]) => self.sign_extend_halves(input, node.width()),
            (Op::Truncate, &[input]) if self.promoted_type(node.vt) == self.dag.vt(input) => {
                return Some(self.held(node.vt, input));
            }
            (Op::Truncate, &[input]) => {
                let low = self.halves(input).0;
                return Some(self.resize(low, node.vt, Extension::Any));
            }
            (Op::SetCc, &[left, right]) => {
                let truth = self.compare_halves(node.condition(), left, right);
                return Some(self.resize(truth, node.vt, Extension::Zero));
            }
            (Op::Load, &[address]) => self.load_halves(half, address, self.dag.access(value)),
            (Op::Store, &[stored, address]) => return Some(self.store_halves(stored, address, self.dag.access(value))),
            (Op::Bitcast, &[input]) => return Some(expand::through_memory(self, input, node.vt)),
            (Op::SintToFp | Op::UintToFp | Op::FpToSint | Op::FpToUint, _) => {
                return by_call(self, value).or_else(|| expand::wide_conversion(self, value));
            }
            _ => return expand::for_any_type(self, value),
        };
        Some(self.pair(low, high))
    }

    /// Whether multiplying words in line beats one call.
    fn multiplies(&mut self) -> bool {
        self.has(Op::Mul, self.word, &[self.word; 2])
    }

    fn add_halves(&mut self, op: Op, left: Value, right: Value) -> (Value, Value) {
        let (left, right) = (self.halves(left), self.halves(right));
        let (low, high) = (self.binary(op, left.0, right.0), self.binary(op, left.1, right.1));
        let carry = match op {
            _ if self.dag.signed(right.0) == Some(0) => return (low, high),
            Op::Add if self.dag.signed(right.0) == Some(1) => self.compare_with(CondCode::Eq, low, 0),
            Op::Add => self.compare(CondCode::Ult, low, right.0),
            _ => self.compare(CondCode::Ult, left.0, right.0),
        };
        if self.defers(carry) {
            let carried = self.with(op, high, 1);
            return (low, self.select(carry, carried, high));
        }
        let carry = self.resize(carry, self.dag.vt(high), Extension::Zero);
        (low, self.binary(op, high, carry))
    }

    fn multiply_halves(&mut self, left: Value, right: Value) -> (Value, Value) {
        let bits = self.dag.vt(left).bits() / 2;
        let are_signed = [left, right].iter().all(|&operand| self.dag.fits_signed(operand, bits));
        let (left, right) = (self.halves(left), self.halves(right));
        let low = self.binary(Op::Mul, left.0, right.0);
        if are_signed {
            return (low, self.binary(Op::MulHs, left.0, right.0));
        }
        let terms = [(Op::MulHu, left.0, right.0), (Op::Mul, left.0, right.1), (Op::Mul, left.1, right.0)];
        let [carried, first, second] = terms.map(|(op, left, right)| self.binary(op, left, right));
        let crossed = self.binary(Op::Add, first, second);
        (low, self.binary(Op::Add, carried, crossed))
    }

    fn shift_halves(&mut self, value: Value, shifted: Value, amount: Value) -> Option<Value> {
        let (op, (low, high)) = (self.dag[value].op, self.halves(shifted));
        let half = self.dag.vt(low);
        let bits = i64::from(half.bits());
        // `from` is the half that bits leave, and `into` the one that they enter.
        let from = if op == Op::Shl { low } else { high };
        let fill = |this: &mut Self| if op == Op::Sra { this.with(Op::Sra, high, bits - 1) } else { this.int(half, 0) };
        let funnel = if op == Op::Shl { Op::Fshl } else { Op::Fshr };
        // Only the low half of the amount counts, and it may be a constant where the whole is not.
        let amount = self.halves(amount).0;
        let (from, into) = match self.dag.signed(amount).filter(|&amount| amount >= 0) {
            Some(amount) if amount >= bits => (fill(self), self.with(op, from, amount - bits)),
            Some(amount) => {
                let by = self.int(half, amount);
                (self.binary(op, from, by), self.op(funnel, half, &[high, low, by]))
            }
            None if !self.has(op, self.word, &[self.word; 2]) => return expand::shift_loop(self, value),
            None => {
                let (within, beyond) = (self.with(Op::And, amount, bits - 1), self.with(Op::And, amount, bits));
                let is_far = self.compare_with(CondCode::Ne, beyond, 0);
                let (moved, mixed, fill) =
                    (self.binary(op, from, within), self.op(funnel, half, &[high, low, amount]), fill(self));
                (self.select(is_far, fill, moved), self.select(is_far, moved, mixed))
            }
        };
        Some(if op == Op::Shl { self.pair(from, into) } else { self.pair(into, from) })
    }

    fn count_halves(&mut self, op: Op, input: Value) -> Value {
        let (low, high) = self.halves(input);
        let (first, second, sure) = match op {
            Op::Ctpop => {
                let (low, high) = (self.unary(op, low), self.unary(op, high));
                return self.binary(Op::Add, low, high);
            }
            Op::Ctlz | Op::CtlzZeroUndef => (high, low, Op::CtlzZeroUndef),
            _ => (low, high, Op::CttzZeroUndef),
        };
        let (is_empty, near, far) =
            (self.compare_with(CondCode::Eq, first, 0), self.unary(sure, first), self.unary(op, second));
        let far = self.with(Op::Add, far, self.dag.vt(low).bits().into());
        self.select(is_empty, far, near)
    }

    fn fill_above(&mut self, low: Value, extension: Extension) -> Value {
        let half = self.dag.vt(low);
        match extension {
            Extension::Any => self.undef(half),
            Extension::Zero => self.int(half, 0),
            Extension::Sign => self.with(Op::Sra, low, i64::from(half.bits()) - 1),
        }
    }

    fn extend_to_halves(&mut self, input: Value, half: Vt, extension: Extension) -> (Value, Value) {
        if self.dag.vt(input) > half {
            let whole = self.extended(input, extension);
            return self.halves(whole);
        }
        let low = self.resize(input, half, extension);
        (low, self.fill_above(low, extension))
    }

    fn sign_extend_halves(&mut self, input: Value, bits: u32) -> (Value, Value) {
        let (low, high) = self.halves(input);
        let half = self.dag.vt(low);
        if bits > half.bits() {
            return (low, self.sign_extend_in_reg(high, bits - half.bits()));
        }
        let low = self.sign_extend_in_reg(low, bits);
        (low, self.fill_above(low, Extension::Sign))
    }

    /// The comparison as one of a single half's width, if it can be.
    pub(in crate::legalize) fn compare_by_one_half(
        &mut self,
        code: CondCode,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        let (left, right) = (self.halves(left), self.halves(right));
        if code.is_equality() {
            let (low, high) = (self.binary(Op::Xor, left.0, right.0), self.binary(Op::Xor, left.1, right.1));
            let any = self.binary(Op::Or, low, high);
            return Some(self.compare_with(code, any, 0));
        }
        let least = if matches!(code.signed(), CondCode::Lt | CondCode::Ge) { 0 } else { -1 };
        (self.dag.signed(right.0) == Some(least)).then(|| self.compare(code, left.1, right.1))
    }

    fn compare_halves(&mut self, code: CondCode, left: Value, right: Value) -> Value {
        self.compare_by_one_half(code, left, right).unwrap_or_else(|| {
            let (left, right) = (self.halves(left), self.halves(right));
            let (by_low, by_high) =
                (self.compare(code.unsigned(), left.0, right.0), self.compare(code, left.1, right.1));
            let is_tied = self.compare(CondCode::Eq, left.1, right.1);
            self.select(is_tied, by_low, by_high)
        })
    }

    /// Where the low `low_bytes` of an integer in memory are, and the rest, with their accesses.
    pub(in crate::legalize) fn split_access(
        &mut self,
        address: Value,
        access: Access,
        low_bytes: u32,
    ) -> [(Value, Access); 2] {
        let high_bytes = access.memory.bytes() - low_bytes;
        let (low_at, high_at) = if self.dag.is_big_endian { (high_bytes, 0) } else { (0, low_bytes) };
        [(low_at, low_bytes), (high_at, high_bytes)]
            .map(|(at, bytes)| (self.offset(address, at.into()), access.piece(Vt::int(bytes * 8), at.into())))
    }

    fn load_halves(&mut self, half: Vt, address: Value, access: Access) -> (Value, Value) {
        if access.memory <= half {
            let low = self.load(half, address, access);
            return (low, self.fill_above(low, access.extension));
        }
        let [low, high] = self.split_access(address, access, half.bytes());
        (self.load(half, low.0, low.1.extended(Extension::Any)), self.load(half, high.0, high.1))
    }

    fn store_halves(&mut self, stored: Value, address: Value, access: Access) -> Value {
        let (low, high) = self.halves(stored);
        if access.memory <= self.dag.vt(low) {
            return self.store(low, address, access);
        }
        let places = self.split_access(address, access, self.dag.vt(low).bytes());
        self.store(low, places[0].0, places[0].1);
        self.store(high, places[1].0, places[1].1)
    }
}
