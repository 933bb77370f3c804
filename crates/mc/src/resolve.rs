//! What can be known of a value without linking. A stream asks first, and the module asks again about what is left.

use target::object::{ObjectFormat, Referent};
use target::{FixupKind, Modifier, Opcode};

use crate::origin::Origin;
use crate::{Symbol, SymbolInfo, Value};

/// Symbols that are defined by way of more than this many others must be in a cycle.
const LONGEST_CHAIN: u32 = 16;

/// An offset in a section, or in a stream's part of one. It counts addresses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spot {
    pub section: u32,
    pub offset: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Definition {
    #[default]
    Unknown,
    At(Spot),
    Equals(Value),
}

/// A field that awaits its value. If it is relative, the addend counts from the field itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    /// In bytes.
    pub offset: u64,
    pub kind: FixupKind,
    /// `NONE` in data.
    pub opcode: Opcode,
    pub value: Value,
    pub origin: Origin,
}

pub(crate) trait Addresses {
    fn format(&self) -> &ObjectFormat;
    fn definition(&self, symbol: Symbol) -> Definition;
    fn info(&self, symbol: Symbol) -> SymbolInfo;

    fn spot(&self, symbol: Symbol) -> Option<Spot> {
        if let Definition::At(spot) = self.definition(symbol.some()?) { Some(spot) } else { None }
    }

    /// The same value, with aliases replaced and the distance between two labels of one section worked out.
    #[inline]
    fn reduce(&self, value: Value) -> Value {
        let is_alias = |symbol| matches!(self.definition(symbol), Definition::Equals(_));
        if value.minus == Symbol::NONE && !value.symbol.some().is_some_and(is_alias) {
            return value;
        }
        self.reduce_within(value, LONGEST_CHAIN)
    }

    fn reduce_within(&self, mut value: Value, depth: u32) -> Value {
        let meaning = |symbol: Symbol| match self.definition(symbol.some()?) {
            Definition::Equals(meaning) if depth > 0 => Some(self.reduce_within(meaning, depth - 1)),
            _ => None,
        };
        if let Some(inner) = meaning(value.symbol).filter(|inner| inner.modifier == Modifier::NONE)
            && (inner.symbol == Symbol::NONE || !self.info(value.symbol).is_global())
            && (inner.minus == Symbol::NONE || value.minus == Symbol::NONE)
        {
            let minus = inner.minus.some().unwrap_or(value.minus);
            value = Value { symbol: inner.symbol, minus, ..value.plus(inner.addend) };
        }
        if let Some(inner) = meaning(value.minus).filter(|it| it.modifier == Modifier::NONE && it.minus == Symbol::NONE)
        {
            value = Value { minus: inner.symbol, ..value.plus(inner.addend.wrapping_neg()) };
        }
        if let Some(from) = self.spot(value.minus)
            && let Some(to) = self.spot(value.symbol).filter(|to| to.section == from.section)
            && self.format().referent(value.modifier) == Referent::Address
        {
            let distance = to.offset.wrapping_sub(from.offset) as i64;
            value = Value { symbol: Symbol::NONE, minus: Symbol::NONE, ..value.plus(distance) };
        }
        value
    }

    /// The number for a field at `here`, before its modifier takes a part of it, unless only the linker can know it.
    fn settle(&self, kind: FixupKind, value: Value, here: Spot) -> Option<i64> {
        let (format, value) = (self.format(), self.reduce(value));
        // A relative modifier stays, since the linker may have to find it again for its partner.
        let is_plain = |info: &target::object::ModifierInfo| {
            !info.is_relative && matches!(info.referent, Referent::Address | Referent::Callee)
        };
        if value.minus != Symbol::NONE || !format.modifiers.get(value.modifier).is_none_or(is_plain) {
            return None;
        }
        if !format.fixups[kind].is_relative {
            return (value.symbol == Symbol::NONE).then_some(value.addend);
        }
        // Where the pages start depends on where the section does.
        let is_near = |there: &Spot| there.section == here.section && format.fixups[kind].page_bits == 0;
        let there = self.spot(value.symbol).filter(is_near)?;
        let distance = there.offset.wrapping_sub(here.offset) as i64;
        (!self.info(value.symbol).is_replaceable(format.is_hosted)).then_some(distance.wrapping_add(value.addend))
    }
}

/// Appends `count` bytes of padding that can be executed.
pub(crate) fn pad_with_nops(format: &ObjectFormat, features: target::FeatureSet, count: usize, out: &mut Vec<u8>) {
    let usable = || format.nops.iter().filter(|nop| features.has_all(nop.needs));
    let (end, shortest) = (out.len() + count, usable().next_back().map_or(usize::MAX, |nop| nop.bytes.len()));
    out.resize(out.len() + count % shortest, 0);
    while let Some(nop) = usable().find(|nop| nop.bytes.len() <= end - out.len()) {
        out.extend(&nop.bytes);
    }
    out.resize(end, 0);
}
