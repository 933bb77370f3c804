//! Value types.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What the bits of an element mean. Pointers are integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The node has no value.
    None,
    Int,
    /// IEEE 754 at 16, 32, 64 or 128 bits, or the extended format of 80.
    Float,
    BFloat,
}

/// A scalar or a vector, packed as kind, element width and lane count.
///
/// A *scalable* vector has its stated lanes `vscale` times over, and only the running CPU knows that number. So it has
/// no [`lanes`](Self::lanes) and no size: asking for them is an internal error, never a guess. Scalable types sort last.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Vt(pub u32);

impl Vt {
    /// The widest element, and the most lanes. Both are powers of two, so that rounding up stays within them.
    pub const MAX_BITS: u32 = 1 << 15;
    pub const MAX_LANES: u32 = 1 << 13;

    pub const NONE: Self = Self(0);
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const I128: Self = Self::int(128);
    pub const F16: Self = Self::float(16);
    pub const F32: Self = Self::float(32);
    pub const F64: Self = Self::float(64);
    pub const F80: Self = Self::float(80);
    pub const F128: Self = Self::float(128);
    pub const BF16: Self = Self::scalar(Kind::BFloat, 16);

    pub const fn scalar(kind: Kind, bits: u32) -> Self {
        debug_assert!(bits < 1 << 16);
        Self(kind as u32 | bits << 2)
    }

    pub const fn int(bits: u32) -> Self {
        Self::scalar(Kind::Int, bits)
    }

    pub const fn float(bits: u32) -> Self {
        Self::scalar(Kind::Float, bits)
    }

    /// A vector of this type's element, of fixed length.
    #[must_use]
    pub const fn with_lanes(self, lanes: u32) -> Self {
        debug_assert!(lanes <= Self::MAX_LANES);
        Self(self.element().0 | lanes << 18)
    }

    /// A vector of this type's element, with `lanes` for each unit of `vscale`.
    #[must_use]
    pub const fn scalable(self, lanes: u32) -> Self {
        debug_assert!(0 < lanes && lanes < Self::MAX_LANES);
        Self(self.element().0 | (Self::MAX_LANES + lanes) << 18)
    }

    /// A vector with other [`min_lanes`](Self::min_lanes), which is scalable if this is.
    #[must_use]
    pub const fn with_min_lanes(self, lanes: u32) -> Self {
        if self.is_scalable() { self.scalable(lanes) } else { self.with_lanes(lanes) }
    }

    /// The type that it is on a CPU with this `vscale`.
    #[must_use]
    pub const fn at_scale(self, vscale: u32) -> Self {
        if self.is_scalable() { self.with_lanes(self.min_lanes() * vscale) } else { self }
    }

    /// The same shape, scalar or vector, with the element of `other`.
    #[must_use]
    pub const fn with_element(self, other: Self) -> Self {
        Self(self.0 >> 18 << 18 | other.element().0)
    }

    /// The same shape, with integer elements of `bits`.
    #[must_use]
    pub const fn with_bits(self, bits: u32) -> Self {
        self.with_element(Self::int(bits))
    }

    /// The same shape and width, with integer elements.
    #[must_use]
    pub const fn as_int(self) -> Self {
        self.with_bits(self.bits())
    }

    #[inline]
    pub const fn kind(self) -> Kind {
        [Kind::None, Kind::Int, Kind::Float, Kind::BFloat][self.0 as usize & 3]
    }

    #[inline]
    #[must_use]
    pub const fn element(self) -> Self {
        Self(self.0 & ((1 << 18) - 1))
    }

    /// The width of one element.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.0 >> 2 & 0xffff
    }

    /// 1 for a scalar.
    #[inline]
    pub const fn lanes(self) -> u32 {
        if !self.is_vector() {
            return 1;
        }
        assert!(!self.is_scalable(), "a scalable vector has no fixed number of lanes");
        self.0 >> 18
    }

    /// The lanes where `vscale` is 1.
    #[inline]
    pub const fn min_lanes(self) -> u32 {
        if self.is_scalable() { (self.0 >> 18) - Self::MAX_LANES } else { self.lanes() }
    }

    /// The bytes where `vscale` is 1.
    #[inline]
    pub const fn min_bytes(self) -> u32 {
        self.at_scale(1).bytes()
    }

    #[inline]
    pub const fn is_scalable(self) -> bool {
        self.0 >> 18 > Self::MAX_LANES
    }

    /// Whether both are scalars, or vectors with as many lanes on any CPU.
    #[inline]
    pub const fn has_lanes_of(self, other: Self) -> bool {
        self.0 >> 18 == other.0 >> 18
    }

    /// Whether both have as many bits on any CPU.
    pub const fn has_size_of(self, other: Self) -> bool {
        self.is_scalable() == other.is_scalable() && self.at_scale(1).total_bits() == other.at_scale(1).total_bits()
    }

    #[inline]
    pub const fn total_bits(self) -> u32 {
        self.bits() * self.lanes()
    }

    /// How many bytes a store of it writes.
    #[inline]
    pub const fn bytes(self) -> u32 {
        self.total_bits().div_ceil(8)
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        self.0 >> 18 != 0
    }

    /// Whether its elements are integers.
    #[inline]
    pub const fn is_int(self) -> bool {
        self.0 & 3 == Kind::Int as u32
    }

    #[inline]
    pub const fn is_scalar_int(self) -> bool {
        self.is_int() && !self.is_vector()
    }

    /// Whether its elements are floating-point numbers of any format.
    #[inline]
    pub const fn is_float(self) -> bool {
        self.0 & 2 != 0
    }
}

impl fmt::Display for Vt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            write!(f, "{}v{}", if self.is_scalable() { "nx" } else { "" }, self.min_lanes())?;
        }
        match self.kind() {
            Kind::None => f.write_str("ch"),
            Kind::Int => write!(f, "i{}", self.bits()),
            Kind::Float => write!(f, "f{}", self.bits()),
            Kind::BFloat => f.write_str("bf16"),
        }
    }
}

impl fmt::Debug for Vt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
