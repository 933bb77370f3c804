//! Types.

use super::Builder;

/// The type of a value. An array or a structure belongs to the builder that made it, and any other type to none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub(super) ir::Type);

/// How many lanes a vector has. A plain number converts to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lanes {
    pub(super) least: u32,
    is_scalable: bool,
}

impl Lanes {
    /// `least` times `vscale`, which only the running CPU knows. [`Builder::count`] computes the product.
    pub const fn scalable(least: u32) -> Self {
        Self { least, is_scalable: true }
    }

    /// Those of a vector, and 0 for any other type.
    pub fn of(ty: Type) -> Self {
        Self { least: ty.lanes(), is_scalable: ty.is_scalable() }
    }
}

impl From<u32> for Lanes {
    fn from(count: u32) -> Self {
        Self { least: count, is_scalable: false }
    }
}

impl Type {
    /// The result of a function that has none.
    pub const VOID: Self = Self(ir::Type::VOID);
    /// A truth value. A vector of them is a mask.
    pub const I1: Self = Self::int(1);
    /// An integer of 8 bits. Integers have no sign: the operations do.
    pub const I8: Self = Self::int(8);
    /// An integer of 16 bits.
    pub const I16: Self = Self::int(16);
    /// An integer of 32 bits.
    pub const I32: Self = Self::int(32);
    /// An integer of 64 bits.
    pub const I64: Self = Self::int(64);
    /// C's `float`.
    pub const F32: Self = Self(ir::Type::float(32));
    /// C's `double`.
    pub const F64: Self = Self(ir::Type::float(64));
    /// A pointer to anything.
    pub const PTR: Self = Self(ir::Type::PTR);
    /// No builder takes it.
    const INVALID: Self = Self(ir::Type::float(1));

    /// An integer of 1 to 32,768 bits.
    pub const fn int(bits: u32) -> Self {
        if bits == 0 || bits > ir::Type::MAX_BITS { Self::INVALID } else { Self(ir::Type::int(bits)) }
    }

    /// A vector of 1 to 8,191 lanes, each with the number or the pointer that this type has.
    #[must_use]
    pub fn vector(self, lanes: impl Into<Lanes>) -> Self {
        let Lanes { least, is_scalable } = lanes.into();
        match self.0.is_primitive() && (1..=ir::Type::MAX_LANES).contains(&least) {
            true => Self(if is_scalable { self.0.scalable(least) } else { self.0.with_lanes(least) }),
            false => Self::INVALID,
        }
    }

    /// Those of a vector, and 0 for any other type. A scalable vector has them `vscale` times.
    pub fn lanes(self) -> u32 {
        self.0.min_lanes()
    }

    /// Whether it is a vector whose number of lanes only the running CPU knows.
    pub fn is_scalable(self) -> bool {
        self.0.is_scalable()
    }

    /// The type of a vector's lanes, or else the type itself.
    #[must_use]
    pub fn element(self) -> Self {
        Self(self.0.element())
    }

    /// Whether it is a floating-point number, or a vector of them.
    pub fn is_float(self) -> bool {
        self.0.is_float()
    }
}

impl Builder {
    /// The type of an array.
    pub fn array(&mut self, element: Type, len: u64) -> Type {
        Type(self.module.array_type(element.0, len))
    }

    /// The type of a structure, laid out as in C.
    pub fn structure(&mut self, fields: &[Type]) -> Type {
        Type(self.module.struct_type(&fields.iter().map(|field| field.0).collect::<Vec<_>>(), false))
    }

    /// C's `sizeof`. A scalable type has so many bytes `vscale` times.
    pub fn size_of(&self, ty: Type) -> u64 {
        self.module.scope().min_size(ty.0)
    }
}
