//! The values that code and goals are evaluated on. Each is written once, and serves both the search and the proof.

use ops::{CondCode, Op};
use target::semantics::Operation;

/// An input of a claim. The same name and width always give the same value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unknown {
    /// What a pattern binds.
    Variable(u8),
    /// What a cell holds before a step of some code.
    Cell(u8, usize),
    /// Whatever else a step reads, by a number of its own.
    Junk(u8, usize),
    Counter,
    Label,
}

pub trait Domain {
    type Value: Clone;

    fn constant(&self, bits: u32, number: u128) -> Self::Value;

    fn unknown(&self, name: Unknown, bits: u32) -> Self::Value;

    fn bits(&self, value: &Self::Value) -> u32;

    fn apply(&self, operation: Operation, bits: u32, operands: &[&Self::Value]) -> Self::Value;

    fn number(&self, bits: u32, number: i64) -> Self::Value {
        self.constant(bits, i128::from(number) as u128)
    }

    fn int(&self, op: Op, left: &Self::Value, right: &Self::Value) -> Self::Value {
        self.apply(Operation::Int(op), self.bits(left), &[left, right])
    }

    fn with(&self, op: Op, left: &Self::Value, right: i64) -> Self::Value {
        self.int(op, left, &self.number(self.bits(left), right))
    }

    fn compare(&self, code: CondCode, left: &Self::Value, right: &Self::Value) -> Self::Value {
        self.apply(Operation::Compare(code), 1, &[left, right])
    }

    fn compare_with(&self, code: CondCode, left: &Self::Value, right: i64) -> Self::Value {
        self.compare(code, left, &self.number(self.bits(left), right))
    }

    fn select(&self, truth: &Self::Value, yes: &Self::Value, no: &Self::Value) -> Self::Value {
        self.apply(Operation::Select, self.bits(yes), &[truth, yes, no])
    }

    /// Cut or extended to `bits`.
    fn resize(&self, value: &Self::Value, bits: u32, is_signed: bool) -> Self::Value {
        match self.bits(value) {
            own if own == bits => value.clone(),
            own if own > bits => self.apply(Operation::Extract(0), bits, &[value]),
            _ if is_signed => self.apply(Operation::SignExtend, bits, &[value]),
            _ => self.apply(Operation::ZeroExtend, bits, &[value]),
        }
    }

    /// The `low` bits of a value, extended to `bits`.
    fn extend(&self, value: &Self::Value, low: u32, bits: u32, is_signed: bool) -> Self::Value {
        self.resize(&self.resize(value, low, false), bits, is_signed)
    }
}
