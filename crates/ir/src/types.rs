//! Types. Scalars and vectors are packed into the handle, so only aggregates and signatures need a table.

use smallvec::SmallVec;

/// What a type is, or what the elements of a vector are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Void,
    Label,
    Metadata,
    Token,
    Int,
    /// IEEE 754 at 16, 32, 64 or 128 bits, or the extended format of 80.
    Float,
    BFloat,
    /// Typed pointers lose their pointee when they are read.
    Pointer,
    /// See [`Compound`].
    Compound,
}

/// Equal types have equal handles. From the lowest bit: the kind, then either an index of a [`Compound`], or the
/// width less one (the address space, for a pointer) and the lane count.
///
/// A *scalable* vector has its stated lanes `vscale` times over, and only the running CPU knows that number. So it has
/// no [`lanes`](Self::lanes) and no size: asking for them is an internal error, never a guess.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type(u32);

const KIND_BITS: u32 = 4;
const LANE_SHIFT: u32 = 19;
/// Added to the kind of a vector's elements. Only `Compound` has that bit too.
const SCALABLE: u32 = 8;

impl Type {
    pub const MAX_BITS: u32 = 1 << (LANE_SHIFT - KIND_BITS);
    pub const MAX_LANES: u32 = u32::MAX >> LANE_SHIFT;

    pub const VOID: Self = Self(Kind::Void as u32);
    pub const LABEL: Self = Self(Kind::Label as u32);
    pub const METADATA: Self = Self(Kind::Metadata as u32);
    pub const TOKEN: Self = Self(Kind::Token as u32);
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const BFLOAT: Self = Self::packed(Kind::BFloat, 15);
    pub const PTR: Self = Self::pointer(0);

    const fn packed(kind: Kind, payload: u32) -> Self {
        Self(kind as u32 | payload << KIND_BITS)
    }

    pub const fn int(bits: u32) -> Self {
        Self::packed(Kind::Int, bits - 1)
    }

    pub const fn float(bits: u32) -> Self {
        Self::packed(Kind::Float, bits - 1)
    }

    pub const fn pointer(address_space: u32) -> Self {
        Self::packed(Kind::Pointer, address_space)
    }

    pub fn compound(index: usize) -> Self {
        Self::packed(Kind::Compound, index as u32)
    }

    #[inline]
    pub fn compound_index(self) -> Option<usize> {
        self.is_compound().then_some((self.0 >> KIND_BITS) as usize)
    }

    #[inline]
    pub fn kind(self) -> Kind {
        use Kind::{BFloat, Compound, Float, Int, Label, Metadata, Pointer, Token, Void};
        [
            Void, Label, Metadata, Token, Int, Float, BFloat, Pointer, Compound, Void, Void, Void, Int, Float, BFloat,
            Pointer,
        ][(self.0 % (1 << KIND_BITS)) as usize]
    }

    /// For the kinds that a vector can hold.
    #[inline]
    fn is(self, kind: Kind) -> bool {
        self.0 % SCALABLE == kind as u32
    }

    /// The lane count of a vector of fixed length, and 0 for what is no vector.
    #[inline]
    pub fn lanes(self) -> u32 {
        assert!(!self.is_scalable(), "a scalable vector has no fixed number of lanes");
        self.min_lanes()
    }

    /// The same for any vector, where `vscale` is 1.
    #[inline]
    pub fn min_lanes(self) -> u32 {
        if self.is_compound() { 0 } else { self.0 >> LANE_SHIFT }
    }

    /// Whether it is a scalable vector. For aggregates of them, see [`Scope::is_scalable`](crate::Scope::is_scalable).
    #[inline]
    pub fn is_scalable(self) -> bool {
        self.0 % (1 << KIND_BITS) > Kind::Compound as u32
    }

    /// Whether the handle alone tells the size.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.0 & SCALABLE == 0
    }

    /// Whether neither is a vector, or both have as many lanes on any CPU.
    #[inline]
    pub fn has_lanes_of(self, other: Self) -> bool {
        self.with_element(Self::I1) == other.with_element(Self::I1)
    }

    /// The element of a vector, else the type itself.
    #[inline]
    #[must_use]
    pub fn element(self) -> Self {
        if self.is_compound() { self } else { Self(self.0 & !(u32::MAX << LANE_SHIFT | SCALABLE)) }
    }

    /// A vector of this type's element, or with no lanes the element itself.
    #[inline]
    #[must_use]
    pub fn with_lanes(self, lanes: u32) -> Self {
        Self(self.element().0 | lanes << LANE_SHIFT)
    }

    /// A vector of this type's element, with `lanes` for each unit of `vscale`.
    #[must_use]
    pub fn scalable(self, lanes: u32) -> Self {
        Self(self.with_lanes(lanes).0 | SCALABLE)
    }

    /// A vector with other [`min_lanes`](Self::min_lanes), which is scalable if this is.
    #[inline]
    #[must_use]
    pub fn with_min_lanes(self, lanes: u32) -> Self {
        if self.is_scalable() { self.scalable(lanes) } else { self.with_lanes(lanes) }
    }

    /// The element of `other`, in as many lanes as this type has.
    #[inline]
    #[must_use]
    pub fn with_element(self, other: Self) -> Self {
        if self.is_scalable() { other.scalable(self.min_lanes()) } else { other.with_lanes(self.min_lanes()) }
    }

    /// The type that it is on a CPU with this `vscale`.
    #[inline]
    #[must_use]
    pub fn at_scale(self, vscale: u32) -> Self {
        if self.is_scalable() { self.with_lanes(self.min_lanes() * vscale) } else { self }
    }

    /// The width of an integer or floating-point element.
    #[inline]
    pub fn bits(self) -> u32 {
        self.address_space() + 1
    }

    /// The address space of a pointer element.
    #[inline]
    pub fn address_space(self) -> u32 {
        (self.0 >> KIND_BITS) % Self::MAX_BITS
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        self.min_lanes() != 0
    }

    #[inline]
    pub fn is_compound(self) -> bool {
        self.0 % (1 << KIND_BITS) == Kind::Compound as u32
    }

    /// Like the next two, it holds for vectors of such elements too.
    #[inline]
    pub fn is_int(self) -> bool {
        self.is(Kind::Int)
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self.is(Kind::Float) || self.is(Kind::BFloat)
    }

    #[inline]
    pub fn is_pointer(self) -> bool {
        self.is(Kind::Pointer)
    }

    #[inline]
    pub fn is_scalar_int(self) -> bool {
        self.is_int() && !self.is_vector()
    }

    #[inline]
    pub fn is_scalar_pointer(self) -> bool {
        self.is_pointer() && !self.is_vector()
    }

    /// Whether it is a number, a pointer or a vector of them.
    #[inline]
    pub fn is_primitive(self) -> bool {
        self.is_int() || self.is_pointer() || self.is_float()
    }
}

pub type Types = SmallVec<[Type; 8]>;

/// A type that is made of others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Compound {
    Array {
        element: Type,
        len: u64,
    },
    Struct {
        fields: Types,
        packed: bool,
    },
    Function {
        result: Type,
        parameters: Types,
        variadic: bool,
    },
    /// A named structure without a body.
    Opaque,
}
