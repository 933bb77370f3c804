//! Types.

use super::Builder;

/// The type of a value. An array or a structure belongs to the builder that made it, and any other type to none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub(super) ir::Type);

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
    pub fn vector(self, lanes: u32) -> Self {
        let exists = self.0.is_primitive() && (1..=ir::Type::MAX_LANES).contains(&lanes);
        if exists { Self(self.0.with_lanes(lanes)) } else { Self::INVALID }
    }

    /// Those of a vector, and 0 for any other type.
    pub fn lanes(self) -> u32 {
        self.0.lanes()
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

    /// C's `sizeof`.
    pub fn size_of(&self, ty: Type) -> u64 {
        self.module.scope().size(ty.0)
    }
}
