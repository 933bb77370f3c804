//! The types of variables and of expressions.

use std::rc::Rc;

use gimli::AttributeValue;
use gimli::constants as dw;

use super::{DEEPEST, Entry, Info};

#[derive(Clone)]
pub(crate) enum Type {
    Void,
    Described(Entry),
    /// What is left of an array without so many of its dimensions.
    Row(Entry, usize),
    /// The types that expressions make. This one has so many bytes.
    Number(u64, Style),
    PointerTo(Rc<Self>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Signed,
    Unsigned,
    /// With whether it is signed.
    Character(bool),
    Truth,
    Float,
}

/// A type without its aliases and qualifiers.
pub(crate) enum Shape {
    Opaque,
    Function,
    Number(u64, Style),
    Enumeration(Entry, u64, Style),
    Pointer(Type),
    Reference(Type),
    /// With the entry of its dimension.
    Array(Type, Entry),
    Record(Entry, u64),
}

pub(crate) struct Member {
    /// Nothing for a base class and an anonymous member.
    pub name: Option<String>,
    pub ty: Type,
    /// In bits.
    pub offset: u64,
    /// For a bit field.
    pub bits: Option<u64>,
}

impl Info<'_> {
    pub(crate) fn type_of(&self, entry: Entry) -> Type {
        self.link(entry, dw::DW_AT_type).map_or(Type::Void, Type::Described)
    }

    pub(crate) fn shape(&self, ty: &Type) -> Shape {
        let (entry, skipped) = match ty {
            Type::Void => return Shape::Opaque,
            &Type::Number(size, style) => return Shape::Number(size, style),
            Type::PointerTo(other) => return Shape::Pointer(Type::clone(other)),
            &Type::Described(entry) => (entry, 0),
            &Type::Row(entry, skipped) => (entry, skipped),
        };
        let Some(entry) = self.unwrapped(entry) else { return Shape::Opaque };
        let size = self.number(entry, dw::DW_AT_byte_size);
        match (self.tag(entry), size) {
            (dw::DW_TAG_base_type, Some(size)) => self.style(entry).map_or(Shape::Opaque, |it| Shape::Number(size, it)),
            (dw::DW_TAG_enumeration_type, Some(size)) => {
                let base = self.link(entry, dw::DW_AT_type).and_then(|base| self.style(self.unwrapped(base)?));
                Shape::Enumeration(entry, size, base.unwrap_or(Style::Signed))
            }
            (dw::DW_TAG_pointer_type, _) => Shape::Pointer(self.type_of(entry)),
            (dw::DW_TAG_reference_type | dw::DW_TAG_rvalue_reference_type, _) => Shape::Reference(self.type_of(entry)),
            (dw::DW_TAG_subroutine_type | dw::DW_TAG_subprogram, _) => Shape::Function,
            (dw::DW_TAG_structure_type | dw::DW_TAG_class_type | dw::DW_TAG_union_type, Some(size)) => {
                Shape::Record(entry, size)
            }
            (dw::DW_TAG_array_type, _) => match self.members(entry, dw::DW_TAG_subrange_type).get(skipped..) {
                Some(&[last]) => Shape::Array(self.type_of(entry), last),
                Some(&[first, ..]) => Shape::Array(Type::Row(entry, skipped + 1), first),
                _ => Shape::Opaque,
            },
            _ => Shape::Opaque,
        }
    }

    fn unwrapped(&self, ty: Entry) -> Option<Entry> {
        let wrappers = [
            dw::DW_TAG_typedef,
            dw::DW_TAG_const_type,
            dw::DW_TAG_volatile_type,
            dw::DW_TAG_restrict_type,
            dw::DW_TAG_atomic_type,
        ];
        let mut chain = std::iter::successors(Some(ty), |&it| self.link(it, dw::DW_AT_type)).take(DEEPEST);
        chain.find(|&it| !wrappers.contains(&self.tag(it)))
    }

    fn style(&self, base: Entry) -> Option<Style> {
        let AttributeValue::Encoding(encoding) = self.own(base, dw::DW_AT_encoding)? else { return None };
        Some(match encoding {
            dw::DW_ATE_signed => Style::Signed,
            dw::DW_ATE_unsigned | dw::DW_ATE_UTF | dw::DW_ATE_address => Style::Unsigned,
            dw::DW_ATE_signed_char | dw::DW_ATE_unsigned_char => Style::Character(encoding == dw::DW_ATE_signed_char),
            dw::DW_ATE_boolean => Style::Truth,
            dw::DW_ATE_float => Style::Float,
            _ => return None,
        })
    }

    /// Nothing for a static member or a virtual base, which has no fixed place in its record.
    pub(crate) fn member(&self, entry: Entry, is_big_endian: bool) -> Option<Member> {
        matches!(self.tag(entry), dw::DW_TAG_member | dw::DW_TAG_inheritance).then_some(())?;
        let number = |name| self.number(entry, name);
        let start = match self.own(entry, dw::DW_AT_data_member_location) {
            _ if self.own(entry, dw::DW_AT_declaration).is_some() => return None,
            Some(location) => location.udata_value()?.checked_mul(8)?,
            None => number(dw::DW_AT_data_bit_offset).unwrap_or(0),
        };
        // The older form counts from the most significant bit of a word.
        let bits = number(dw::DW_AT_bit_size);
        let within = match number(dw::DW_AT_bit_offset) {
            Some(high) if !is_big_endian => {
                number(dw::DW_AT_byte_size)?.wrapping_mul(8).wrapping_sub(high).wrapping_sub(bits?)
            }
            high => high.unwrap_or(0),
        };
        Some(Member { name: self.name(entry), ty: self.type_of(entry), offset: start.wrapping_add(within), bits })
    }
}
