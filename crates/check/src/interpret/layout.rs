//! Sizes, offsets and addresses, from the definitions of the types.
//!
//! Only the facts that a data layout states are taken from the IR's model: the width and the alignment of each scalar
//! and vector. The offsets that the model keeps for the compiler are not used.

use base::Wide;
use ir::{Compound, Scope, Type};

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub scope: Scope<'a>,
    pub vscale: u32,
}

impl Layout<'_> {
    pub fn is_big_endian(self) -> bool {
        self.scope.layout.big_endian
    }

    /// The width of one lane of a scalar or a vector.
    pub fn lane_bits(self, ty: Type) -> u32 {
        self.scope.layout.element_bits(ty)
    }

    /// How many times over a type has its lanes.
    pub fn scale(self, ty: Type) -> usize {
        if ty.is_scalable() { self.vscale as usize } else { 1 }
    }

    /// A scalar has one.
    pub fn lanes(self, ty: Type) -> u32 {
        ty.min_lanes().max(1) * self.scale(ty) as u32
    }

    pub fn bits(self, ty: Type) -> u32 {
        self.lane_bits(ty) * self.lanes(ty)
    }

    /// How many bytes a store of a scalar or a vector writes.
    pub fn stored_bytes(self, ty: Type) -> u64 {
        self.bits(ty).div_ceil(8).into()
    }

    fn alignment(self, ty: Type) -> u64 {
        match self.scope.compound(ty) {
            Some(&Compound::Array { element, .. }) => self.alignment(element),
            Some(Compound::Struct { fields, packed: false }) => {
                fields.iter().map(|&field| self.alignment(field)).fold(self.scope.layout.aggregate_align, u64::max)
            }
            Some(_) => 1,
            None => self.scope.layout.align(ty),
        }
    }

    /// The distance between neighbours in an array.
    pub fn stride(self, ty: Type) -> u64 {
        let filled = match self.scope.compound(ty) {
            Some(&Compound::Array { element, len }) => len * self.stride(element),
            Some(_) => self.members(ty).last().map_or(0, |&(field, offset)| offset + self.stride(field)),
            None => self.stored_bytes(ty),
        };
        filled.next_multiple_of(self.alignment(ty))
    }

    /// The type and the offset of each member of an array or a structure.
    pub fn members(self, ty: Type) -> Vec<(Type, u64)> {
        match self.scope.compound(ty) {
            Some(&Compound::Array { element, len }) => {
                let stride = self.stride(element);
                (0..len).map(|index| (element, index * stride)).collect()
            }
            Some(Compound::Struct { fields, packed }) => {
                let mut end: u64 = 0;
                let place = |&field: &Type| {
                    let offset = if *packed { end } else { end.next_multiple_of(self.alignment(field)) };
                    end = offset + self.stride(field);
                    (field, offset)
                };
                fields.iter().map(place).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The scalars and vectors that a value at `address` is made of, each with its address.
    pub fn leaves(self, ty: Type, address: u64) -> Vec<(Type, u64)> {
        if ty.is_primitive() {
            return vec![(ty, address)];
        }
        self.members(ty).into_iter().flat_map(|(member, offset)| self.leaves(member, address + offset)).collect()
    }

    /// The width of each lane of a value.
    pub fn widths(self, ty: Type) -> Vec<u32> {
        let lanes = |(leaf, _): (Type, u64)| vec![self.lane_bits(leaf); self.lanes(leaf) as usize];
        self.leaves(ty, 0).into_iter().flat_map(lanes).collect()
    }

    /// One lane of a `getelementptr`. The first index counts whole values of `source`, and each other goes one level in.
    pub fn element_address(self, source: Type, base: &Wide, indices: &[Wide]) -> Option<Wide> {
        let bytes = |count: u64| Wide::from_u128(base.bits(), count.into());
        let elements =
            |index: &Wide, element| index.sign_extended(base.bits()).wrapping_mul(&bytes(self.stride(element)));
        let Some((first, others)) = indices.split_first() else { return Some(base.clone()) };
        let mut address = base.wrapping_add(&elements(first, source));
        let mut ty = source;
        for index in others {
            let (inner, offset) = match self.scope.compound(ty) {
                Some(&Compound::Array { element, .. }) => (element, elements(index, element)),
                Some(_) => self.members(ty).get(index.low_u128() as usize).map(|&(field, at)| (field, bytes(at)))?,
                None => (ty.element(), elements(index, ty.element())),
            };
            address = address.wrapping_add(&offset);
            ty = inner;
        }
        Some(address)
    }
}
