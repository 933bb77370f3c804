//! Values while a behaviour is executed: numbers where they are known, and else those of an [`Algebra`].

use base::Wide;
use ops::Op;
use smallvec::SmallVec;

use super::{Algebra, Operation};

#[derive(Clone, PartialEq)]
pub(super) enum Value<T> {
    Known(Wide),
    /// With its width.
    Term(T, u32),
}

impl<T> Value<T> {
    pub fn number(bits: u32, number: i64) -> Self {
        Self::Known(Wide::from_i64(bits, number))
    }

    pub fn bits(&self) -> u32 {
        match self {
            Self::Known(number) => number.bits(),
            &Self::Term(_, bits) => bits,
        }
    }

    pub fn truth(&self) -> Option<bool> {
        if let Self::Known(number) = self { Some(!number.is_zero()) } else { None }
    }

    /// A known offset or width. All that are beyond any value count alike.
    pub fn count(&self) -> Option<u32> {
        if let Self::Known(number) = self { Some(number.low_u128().min(1 << 20) as u32) } else { None }
    }
}

/// Operations that fold what is known, so that an algebra sees only the rest.
pub(super) trait Folding: Algebra {
    fn value(&self, term: Self::Value, bits: u32) -> Value<Self::Value> {
        self.known(&term).map_or(Value::Term(term, bits), Value::Known)
    }

    fn term(&mut self, value: &Value<Self::Value>) -> Self::Value {
        match value {
            Value::Known(number) => self.constant(number),
            Value::Term(term, _) => term.clone(),
        }
    }

    fn compute(&mut self, operation: Operation, bits: u32, operands: &[Value<Self::Value>]) -> Value<Self::Value> {
        let known = |value: &Value<_>| if let Value::Known(number) = value { Some(number.clone()) } else { None };
        if let Some(numbers) = operands.iter().map(known).collect::<Option<SmallVec<[Wide; 4]>>>() {
            return Value::Known(operation.evaluate(bits, &numbers));
        }
        let terms: SmallVec<[_; 4]> = operands.iter().map(|value| (self.term(value), value.bits())).collect();
        let term = self.apply(operation, bits, &terms);
        self.value(term, bits)
    }

    fn int(&mut self, op: Op, left: Value<Self::Value>, right: Value<Self::Value>) -> Value<Self::Value> {
        self.compute(Operation::Int(op), left.bits(), &[left, right])
    }

    fn not(&mut self, value: Value<Self::Value>) -> Value<Self::Value> {
        let ones = Value::number(value.bits(), -1);
        self.int(Op::Xor, value, ones)
    }

    /// Whether two truth values hold.
    fn both(&mut self, first: Value<Self::Value>, second: Value<Self::Value>) -> Value<Self::Value> {
        if first.truth() == Some(true) { second } else { self.int(Op::And, first, second) }
    }

    fn choose(
        &mut self,
        condition: &Value<Self::Value>,
        yes: Value<Self::Value>,
        no: Value<Self::Value>,
    ) -> Value<Self::Value> {
        match (condition.truth(), yes.bits(), yes.truth(), no.truth()) {
            (Some(false), ..) => no,
            (holds, ..) if holds.is_some() || yes == no => yes,
            (_, 1, Some(true), Some(false)) => condition.clone(),
            (_, 1, Some(true), _) => self.int(Op::Or, condition.clone(), no),
            (_, 1, _, Some(false)) => self.int(Op::And, condition.clone(), yes),
            (_, bits, ..) => self.compute(Operation::Select, bits, &[condition.clone(), yes, no]),
        }
    }

    /// The bits from `offset` up, with zeros beyond the end.
    fn slice(&mut self, value: Value<Self::Value>, offset: u32, bits: u32) -> Value<Self::Value> {
        let within = bits.min(value.bits().saturating_sub(offset));
        let part = match within {
            0 => return Value::number(bits, 0),
            _ if within == value.bits() => value,
            _ => self.compute(Operation::Extract(offset), within, &[value]),
        };
        if within == bits { part } else { self.compute(Operation::ZeroExtend, bits, &[part]) }
    }

    /// `whole` with `part` from `offset` up, as far as it fits.
    fn splice(&mut self, whole: Value<Self::Value>, offset: u32, part: Value<Self::Value>) -> Value<Self::Value> {
        let end = (offset + part.bits()).min(whole.bits());
        if offset >= end {
            return whole;
        }
        let mut joined = self.slice(part, 0, end - offset);
        if offset > 0 {
            let below = self.slice(whole.clone(), 0, offset);
            joined = self.compute(Operation::Concat, end, &[below, joined]);
        }
        let bits = whole.bits();
        if end < bits {
            let above = self.slice(whole, end, bits - end);
            joined = self.compute(Operation::Concat, bits, &[joined, above]);
        }
        joined
    }

    /// A shift by an amount of 64 bits.
    fn shift(&mut self, op: Op, value: Value<Self::Value>, amount: Value<Self::Value>) -> Value<Self::Value> {
        let (bits, room) = (value.bits(), value.bits().max(64));
        let (value, amount) = (self.slice(value, 0, room), self.slice(amount, 0, room));
        let shifted = self.int(op, value, amount);
        self.slice(shifted, 0, bits)
    }

    /// A value of `bits` whose lowest `width` are set.
    fn ones(&mut self, bits: u32, width: Value<Self::Value>) -> Value<Self::Value> {
        let above = self.shift(Op::Shl, Value::number(bits, -1), width);
        self.not(above)
    }

    /// See [`Expr::Field`](super::Expr::Field). `field` is the whole, the offset and the width.
    fn read_field(&mut self, field: [Value<Self::Value>; 3], bits: u32, is_signed: bool) -> Value<Self::Value> {
        let [whole, offset, width] = field;
        let (whole, start) = match offset.count() {
            Some(start) => (whole, start),
            None => (self.shift(Op::Srl, whole, offset), 0),
        };
        if let Some(width) = width.count() {
            let part = self.slice(whole, start, width.min(bits));
            let extends_sign = is_signed && (1..bits).contains(&width);
            return if extends_sign {
                self.compute(Operation::SignExtend, bits, &[part])
            } else {
                self.slice(part, 0, bits)
            };
        }
        let (part, mask) = (self.slice(whole, start, bits), self.ones(bits, width));
        let part = self.int(Op::And, part, mask.clone());
        if !is_signed {
            return part;
        }
        let lower = self.int(Op::Srl, mask.clone(), Value::number(bits, 1));
        let sign = self.int(Op::Xor, mask, lower);
        let flipped = self.int(Op::Xor, part, sign.clone());
        self.int(Op::Sub, flipped, sign)
    }

    /// See [`Expr::Insert`](super::Expr::Insert).
    fn write_field(&mut self, field: [Value<Self::Value>; 3], part: Value<Self::Value>) -> Value<Self::Value> {
        let [whole, offset, width] = field;
        let bits = whole.bits();
        if let (Some(offset), Some(width)) = (offset.count(), width.count()) {
            let part = self.slice(part, 0, width.min(bits));
            return self.splice(whole, offset, part);
        }
        let (part, mask) = (self.slice(part, 0, bits), self.ones(bits, width));
        let (part, mask) = (self.shift(Op::Shl, part, offset.clone()), self.shift(Op::Shl, mask, offset));
        let others = self.not(mask.clone());
        let (new, kept) = (self.int(Op::And, part, mask), self.int(Op::And, whole, others));
        self.int(Op::Or, kept, new)
    }
}

impl<A: Algebra> Folding for A {}
