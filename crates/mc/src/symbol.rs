//! Symbols, and the values that are made of them.

use std::hash::BuildHasher;

use base::{Slice, index};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use target::Modifier;

index!(
    /// A name for an address. It comes from the module's [`Symbols`], and is then valid in every stream,
    /// or from [`Stream::label`](crate::Stream::label) or [`Stream::named`](crate::Stream::named), and is then
    /// valid in that stream only.
    pub struct Symbol(u32);
);

/// Where a [`Symbol`] comes from, and its index there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Module(usize),
    Named(usize),
    Label(usize),
}

impl Symbol {
    const NAMED: u32 = 1 << 30;
    const LABEL: u32 = 2 << 30;
    /// In the replacement of an instruction, the address after it.
    pub(crate) const FRAGMENT_END: Self = Self(u32::MAX - 1);

    pub(crate) fn named(index: usize) -> Self {
        Self(Self::NAMED | index as u32)
    }

    pub(crate) fn label(index: usize) -> Self {
        Self(Self::LABEL | index as u32)
    }

    #[inline]
    pub(crate) fn scope(self) -> Scope {
        let index = (self.0 % Self::NAMED) as usize;
        match self.0 / Self::NAMED {
            0 => Scope::Module(index),
            1 => Scope::Named(index),
            _ => Scope::Label(index),
        }
    }

    /// The `n`th of the labels that [`Stream::labels`](crate::Stream::labels) made, given the first.
    #[inline]
    #[must_use]
    pub fn nth(self, n: usize) -> Self {
        Self(self.0 + n as u32)
    }
}

/// The names of a module, numbered from 0 in the order of their first mention.
///
/// It is filled before any stream starts, and then only read, so threads share it freely. A name that starts with
/// [`Symbols::PRIVATE_PREFIX`] stays out of the object's symbol table.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    text: Vec<u8>,
    names: Vec<Slice>,
    by_name: HashTable<Symbol>,
}

impl Symbols {
    pub const PRIVATE_PREFIX: &str = ".L";

    /// The symbol of that name, which is added if it is new.
    pub fn intern(&mut self, name: &[u8]) -> Symbol {
        self.find(name).unwrap_or_else(|| {
            let symbol = self.unlisted(name);
            let rehash = |known: &Symbol| FxBuildHasher.hash_one(self.names[known.0 as usize].of(&self.text));
            self.by_name.insert_unique(FxBuildHasher.hash_one(name), symbol, rehash);
            symbol
        })
    }

    /// A new symbol that no name finds. Its name is for display, and may be empty or that of another.
    pub fn unlisted(&mut self, name: &[u8]) -> Symbol {
        self.names.push(Slice::append(&mut self.text, name.iter().copied()));
        Symbol(self.names.len() as u32 - 1)
    }

    /// Whether it stays out of the symbol table, unless a relocation needs it.
    pub fn is_private(&self, symbol: Symbol) -> bool {
        self.name(symbol).is_empty() || self.name(symbol).starts_with(Self::PRIVATE_PREFIX.as_bytes())
    }

    pub fn find(&self, name: &[u8]) -> Option<Symbol> {
        self.by_name.find(FxBuildHasher.hash_one(name), |&known| self.name(known) == name).copied()
    }

    pub fn name(&self, symbol: Symbol) -> &[u8] {
        self.names[symbol.0 as usize].of(&self.text)
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }
}

/// One fact about a symbol. A symbol that is defined and has no binding is local.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Binding(Binding),
    Visibility(Visibility),
    Type(SymbolType),
    /// The bits of one of the description's `SymbolMark`s.
    Mark(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Local,
    Global,
    Weak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Internal,
    Hidden,
    Protected,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SymbolType {
    #[default]
    None,
    Function,
    /// Becomes `ThreadLocal` by itself in a thread-local section.
    Object,
    ThreadLocal,
    /// A function whose address is what its resolver returns.
    Indirect,
}

/// `modifier(symbol - minus + addend)`, where any of the three ids may be `NONE`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Value {
    pub symbol: Symbol,
    pub minus: Symbol,
    pub addend: i64,
    pub modifier: Modifier,
}

impl Value {
    #[inline]
    pub fn constant(addend: i64) -> Self {
        Self { addend, ..Self::default() }
    }

    #[inline]
    pub fn difference(symbol: Symbol, minus: Symbol) -> Self {
        Self { symbol, minus, ..Self::default() }
    }

    #[inline]
    #[must_use]
    pub fn plus(self, addend: i64) -> Self {
        Self { addend: self.addend.wrapping_add(addend), ..self }
    }

    #[inline]
    #[must_use]
    pub fn modified(self, modifier: Modifier) -> Self {
        Self { modifier, ..self }
    }

    #[inline]
    pub fn as_constant(&self) -> Option<i64> {
        (*self == Self::constant(self.addend)).then_some(self.addend)
    }
}

impl From<Symbol> for Value {
    #[inline]
    fn from(symbol: Symbol) -> Self {
        Self { symbol, ..Self::default() }
    }
}

/// A field of an encoded instruction that awaits a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixup {
    /// Where the word that holds the field starts.
    pub offset: u32,
    pub kind: target::FixupKind,
    pub value: Value,
}
