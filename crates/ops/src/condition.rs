//! Condition codes.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

/// LLVM's condition codes, with its numbers. From the lowest, the bits say: true if equal, if greater, if less, and
/// if unordered; the fifth marks the codes for signed integers. `Ugt` to `Ule` also serve unsigned integers.
#[derive(Clone, Copy, Debug, PartialEq, std::cmp::Eq, Hash, Serialize, Deserialize)]
pub enum CondCode {
    Oeq = 1,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    Eq = 17,
    Gt,
    Ge,
    Lt,
    Le,
    Ne,
}

use CondCode::{Eq, Ge, Gt, Le, Lt, Ne, Oeq, Oge, Ogt, Ole, Olt, One, Ord, Ueq, Uge, Ugt, Ule, Ult, Une, Uno};

impl CondCode {
    pub const ALL: [Self; 20] =
        [Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, Eq, Gt, Ge, Lt, Le, Ne];
    pub const INTEGER: [Self; 10] = [Eq, Ne, Lt, Le, Gt, Ge, Ult, Ule, Ugt, Uge];

    #[inline]
    pub fn from_number(number: u32) -> Option<Self> {
        match number {
            1..=14 => Some(Self::ALL[number as usize - 1]),
            17..=22 => Some(Self::ALL[number as usize - 3]),
            _ => None,
        }
    }

    fn flipped(self, bits: u32) -> Self {
        Self::from_number(self as u32 ^ bits).unwrap_or(self)
    }

    /// Its name after `ISD::`.
    pub fn name(self) -> &'static str {
        const NAMES: [&str; 22] = [
            "SETOEQ", "SETOGT", "SETOGE", "SETOLT", "SETOLE", "SETONE", "SETO", "SETUO", "SETUEQ", "SETUGT", "SETUGE",
            "SETULT", "SETULE", "SETUNE", "", "", "SETEQ", "SETGT", "SETGE", "SETLT", "SETLE", "SETNE",
        ];
        NAMES[self as usize - 1]
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|code| code.name() == name)
    }

    /// The code that gives the same answer with the operands exchanged.
    #[must_use]
    pub fn swapped(self) -> Self {
        if matches!(self as u32 & 6, 2 | 4) { self.flipped(6) } else { self }
    }

    /// The code that gives the opposite answer.
    #[must_use]
    pub fn inverted(self, is_float: bool) -> Self {
        self.flipped(if is_float { 15 } else { 7 })
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Eq | Ne)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Gt | Ge | Lt | Le)
    }

    /// The same relation, between unsigned integers.
    #[must_use]
    pub fn unsigned(self) -> Self {
        if self.is_signed() { self.flipped(24) } else { self }
    }

    /// The same relation, between signed integers.
    #[must_use]
    pub fn signed(self) -> Self {
        if matches!(self, Ugt | Uge | Ult | Ule) { self.flipped(24) } else { self }
    }

    /// For `<` and the like: the same relation, with equality counted in or out.
    #[must_use]
    pub fn with_equal(self, equal: bool) -> Self {
        self.flipped((self as u32 & 1) ^ u32::from(equal))
    }

    /// The answer for operands that compare as `order`, which is `None` if they are unordered.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        let bit = match order {
            Some(Ordering::Equal) => 1,
            Some(Ordering::Greater) => 2,
            Some(Ordering::Less) => 4,
            None => 8,
        };
        self as u32 & bit != 0
    }

    /// Compares integers that are sign-extended from one width.
    #[inline]
    pub fn compare(self, left: i64, right: i64) -> bool {
        self.holds(Some(if self.is_signed() { left.cmp(&right) } else { (left as u64).cmp(&(right as u64)) }))
    }
}
