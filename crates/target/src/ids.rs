//! The indices into a target's tables.

use base::index;
use serde::{Deserialize, Serialize};

index!(
    /// A physical register.
    pub struct Reg(u16);
);
index!(
    /// The smallest separately writable part of a register. Registers overlap if they share one.
    pub struct RegUnit(u16);
);
index!(
    pub struct RegClass(u16);
);
index!(
    /// The way from a register to one of its parts.
    pub struct SubRegIndex(u16);
);
index!(
    /// An `Instruction` record.
    pub struct Opcode(u16);
);
index!(
    /// An `Operand` record, or a register class that is used as one.
    pub struct OperandKind(u16);
);
index!(
    /// What to take of a symbol: its high part, its slot in the global offset table, and so on.
    pub struct Modifier(u8);
);
index!(
    /// A compiled `[{ ... }]` block.
    pub struct HookId(u32);
);
index!(
    pub struct PatternId(u32);
);
index!(
    /// A `SubtargetFeature` record.
    pub struct Feature(u8);
);

/// The features that a function is compiled with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FeatureSet(u128);

impl FeatureSet {
    /// How many features a description may have.
    pub const CAPACITY: usize = 128;

    #[must_use]
    pub fn with(self, feature: Feature) -> Self {
        Self(self.0 | 1 << feature.0)
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[must_use]
    pub fn minus(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline]
    pub fn has(self, feature: Feature) -> bool {
        self.0 >> feature.0 & 1 != 0
    }

    #[inline]
    pub fn has_all(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    #[inline]
    pub fn has_any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
