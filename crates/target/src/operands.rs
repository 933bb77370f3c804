//! The kinds of operand that instructions take.

use std::fmt;

use ops::Vt;
use serde::{Deserialize, Serialize};

use crate::{OperandKind, RegClass};

/// An `Operand`, a `RegisterOperand`, or a register class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OperandInfo {
    pub name: String,
    pub shape: Shape,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Shape {
    /// If it may be [`Reg::NONE`](crate::Reg::NONE), `absent` is the number that encodes that.
    Register { class: RegClass, absent: Option<u16> },
    /// A number, or a symbol that stands for one.
    Immediate(Immediate),
    /// Several flat operands. None of them is a compound.
    Compound { vt: Vt, parts: Vec<OperandKind> },
}

impl OperandInfo {
    #[inline]
    pub fn class(&self) -> Option<RegClass> {
        match self.shape {
            Shape::Register { class, .. } => Some(class),
            _ => None,
        }
    }

    #[inline]
    pub fn immediate(&self) -> Option<&Immediate> {
        match &self.shape {
            Shape::Immediate(immediate) => Some(immediate),
            _ => None,
        }
    }

    /// Whether this is an immediate that can hold `value`.
    #[inline]
    pub fn fits(&self, value: i64) -> bool {
        self.immediate().is_some_and(|immediate| immediate.fits(value))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Immediate {
    pub vt: Vt,
    pub range: Range,
    /// Whether a value may also be given as the number of the other signedness that has the same bits.
    pub is_wrapping: bool,
    /// Whether it is the distance from the instruction to a label.
    pub is_pc_relative: bool,
    /// The value when assembly leaves it out.
    pub default: i64,
    pub is_hex: bool,
    /// If there are any, the only values. The position in this list is what is encoded, unless there are `fields`.
    pub values: Vec<i64>,
    /// For a `TabulatedImm`, what is encoded for each of the `values`, which are then sorted.
    pub fields: Vec<u16>,
    /// If there are any, the spellings of 0, 1, 2 and so on. A value without a spelling does not exist.
    pub names: Vec<Vec<String>>,
}

impl Immediate {
    #[inline]
    pub fn fits(&self, value: i64) -> bool {
        self.field(value).is_some()
    }

    /// The number whose bits are encoded for `value`, if it fits.
    #[inline]
    pub fn field(&self, value: i64) -> Option<i64> {
        if !self.values.is_empty() {
            if !self.fields.is_empty() {
                return self.tabulated_field(value);
            }
            return self.values.iter().position(|&known| known == value).map(|position| position as i64);
        }
        if !self.names.is_empty() {
            return self.names.get(value as usize).filter(|spellings| !spellings.is_empty()).map(|_| value);
        }
        let value = self.canonical(value);
        self.range.contains(value).then_some(value)
    }

    fn tabulated_field(&self, value: i64) -> Option<i64> {
        self.values.binary_search(&self.canonical(value)).ok().map(|position| self.fields[position].into())
    }

    /// Whether its values are the bits of floating-point numbers.
    pub fn is_float(&self) -> bool {
        self.vt.is_float() && !self.fields.is_empty()
    }

    /// How many of those bits follow the binary point.
    pub fn fraction_bits(&self) -> u32 {
        match (self.vt.kind(), self.vt.bits()) {
            (ops::Kind::BFloat, _) => 7,
            (_, 16) => 10,
            (_, 32) => 23,
            _ => 52,
        }
    }

    /// The value that the decoder would give for `value`.
    #[inline]
    pub fn canonical(&self, value: i64) -> i64 {
        if self.is_wrapping && matches!(value >> (self.range.bits - 1), -1..=1) {
            self.range.extend(value)
        } else {
            value
        }
    }

    /// The value for the low bits of `field`, if there is one.
    pub fn value(&self, field: i64) -> Option<i64> {
        let value = match self.values.is_empty() {
            true => self.range.extend(field),
            false if self.fields.is_empty() => *self.values.get(field as usize)?,
            false => self.values[self.fields.iter().position(|&known| i64::from(known) == field)?],
        };
        self.fits(value).then_some(value)
    }
}

/// The integers of 1 to 64 `bits` whose low `shift` bits are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Range {
    pub bits: u8,
    pub shift: u8,
    pub is_signed: bool,
    pub is_nonzero: bool,
}

impl Range {
    #[inline]
    pub fn contains(self, value: i64) -> bool {
        self.extend(value) == value && value.trailing_zeros() >= self.shift.into() && (value != 0 || !self.is_nonzero)
    }

    /// The low `bits` of `value`, extended.
    #[inline]
    pub fn extend(self, value: i64) -> i64 {
        let unused = 64 - self.bits;
        if self.is_signed { value << unused >> unused } else { ((value as u64) << unused >> unused) as i64 }
    }

    pub fn min(self) -> i64 {
        if self.is_signed || self.bits == 64 { i64::MIN >> (64 - self.bits) } else { 0 }
    }

    pub fn max(self) -> i64 {
        let all = if self.is_signed || self.bits == 64 { !self.min() } else { self.extend(-1) };
        all >> self.shift << self.shift
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_nonzero { "a non-zero " } else { "a " })?;
        match self.shift {
            0 => f.write_str("number")?,
            shift => write!(f, "multiple of {}", 1u64 << shift)?,
        }
        write!(f, " from {} to {}", self.min(), self.max())
    }
}
