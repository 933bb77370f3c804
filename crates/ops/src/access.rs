//! What a node that touches memory says about the access.

use serde::{Deserialize, Serialize};

use crate::Vt;

/// What fills the bits above a narrower value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Extension {
    /// There are no such bits, or they may be anything.
    #[default]
    Any,
    Zero,
    Sign,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Ordering {
    #[default]
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

impl Ordering {
    /// A `memory_order` of C that is strong enough, and valid for any routine: relaxed, or sequentially consistent.
    pub fn in_library(self) -> i64 {
        if self <= Self::Monotonic { 0 } else { 5 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// The type in memory. If it is narrower than the value, a load extends and a store truncates.
    pub memory: Vt,
    pub extension: Extension,
    pub align_log2: u8,
    pub ordering: Ordering,
    pub volatile: bool,
    /// The memory can always be read and never changes, so the load may move anywhere.
    pub invariant: bool,
    /// For a gather or scatter, the bytes that one step of the index stands for. For segments, their number of fields.
    pub scale: u8,
    pub address_space: u16,
    /// The address space is a memory of its own, which only the patterns that name it can reach.
    pub is_separate: bool,
    pub owner: Owner,
    /// Its mask is hardly ever full, so that is not worth a test.
    pub is_partial: bool,
}

/// Whose memory an access reaches, as far as `noalias` parameters tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Owner(u8);

impl Owner {
    pub const UNKNOWN: Self = Self(0);
    /// Any parameter that may have aliases, any global and any object in the frame.
    pub const SHARED: Self = Self(1);

    /// The `noalias` parameter at this position.
    pub fn parameter(position: usize) -> Self {
        u8::try_from(position + 2).map_or(Self::UNKNOWN, Self)
    }

    /// Whether two accesses may change places, whatever their addresses.
    pub fn is_apart_from(self, other: Self) -> bool {
        self != other && self != Self::UNKNOWN && other != Self::UNKNOWN
    }
}

impl Access {
    /// A plain access, aligned to `align` bytes.
    pub fn new(memory: Vt, align: u64) -> Self {
        Self { memory, align_log2: align.max(1).trailing_zeros() as u8, ..Self::default() }
    }

    pub fn align(self) -> u64 {
        1 << self.align_log2
    }

    /// Neither volatile nor atomic: it may be split, narrowed or dropped.
    pub fn is_simple(self) -> bool {
        !self.volatile && self.ordering == Ordering::NotAtomic
    }

    /// The access of a piece of this one, `offset` bytes in.
    #[must_use]
    pub fn piece(self, memory: Vt, offset: u64) -> Self {
        Self { memory, align_log2: self.align_log2.min(offset.trailing_zeros() as u8), ..self }
    }

    #[must_use]
    pub fn extended(self, extension: Extension) -> Self {
        Self { extension, ..self }
    }
}
