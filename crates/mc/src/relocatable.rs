//! An object or an executable in memory: what the ELF writer, the linker and the loader take.

use target::object::RelocationKind;

use crate::{Binding, Section, Symbol, SymbolType, Symbols, Visibility};

#[derive(Clone, Debug, Default)]
pub struct Object {
    /// Only an executable has one. Its sections have addresses, and no relocations.
    pub entry: Option<u64>,
    /// The bits of `e_flags` that depend on the features of its code.
    pub elf_flags: u32,
    pub source_name: Vec<u8>,
    pub names: Symbols,
    /// One for each of `names`.
    pub symbols: Vec<SymbolInfo>,
    pub sections: Vec<Contents>,
    /// The sections of an executable that take no memory, such as debug information. No symbol is in them.
    pub unloaded: Vec<Contents>,
    /// Why the debug information of the file could not be read.
    pub lost_debug: Option<String>,
}

impl Object {
    pub fn symbol(&self, symbol: Symbol) -> &SymbolInfo {
        &self.symbols[symbol.0 as usize]
    }

    /// Each symbol with its name.
    pub fn entries(&self) -> impl Iterator<Item = (Symbol, &[u8], &SymbolInfo)> {
        (0..).map(Symbol).zip(&self.symbols).map(|(symbol, info)| (symbol, self.names.name(symbol), info))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Undefined,
    /// In one of the object's sections.
    At {
        section: u32,
        offset: u64,
    },
    Absolute(i64),
    /// Zeros, for which the linker finds room.
    Common {
        alignment: u64,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SymbolInfo {
    pub place: Place,
    pub size: u64,
    /// As it was declared.
    pub binding: Option<Binding>,
    pub visibility: Visibility,
    pub kind: SymbolType,
    /// The bits of the description's `SymbolMark`s.
    pub marks: u8,
}

impl SymbolInfo {
    /// Whether other objects share it.
    pub fn is_global(&self) -> bool {
        let is_open = matches!(self.place, Place::Undefined | Place::Common { .. });
        self.binding.map_or(is_open, |binding| binding != Binding::Local)
    }

    /// Whether a linker may send references somewhere other than to this definition.
    pub(crate) fn is_replaceable(&self, is_hosted: bool) -> bool {
        let is_exported = self.binding == Some(Binding::Global) && self.visibility == Visibility::Default;
        self.binding == Some(Binding::Weak) || self.kind == SymbolType::Indirect || is_hosted && is_exported
    }

    pub(crate) fn apply(&mut self, attribute: crate::Attribute) {
        match attribute {
            crate::Attribute::Binding(Binding::Global) if self.binding == Some(Binding::Weak) => {}
            crate::Attribute::Binding(binding) => self.binding = Some(binding),
            crate::Attribute::Visibility(visibility) => self.visibility = visibility,
            crate::Attribute::Type(kind) => self.kind = kind,
            crate::Attribute::Mark(bits) => self.marks |= bits,
        }
    }
}

/// A section with what is in it. Its size and alignment count addresses, and so do the offsets and sizes of symbols.
#[derive(Clone, Debug)]
pub struct Contents {
    pub section: Section,
    pub alignment: u64,
    pub size: u64,
    pub address: u64,
    /// Where its bytes are before the program starts.
    pub load_address: u64,
    /// Empty if the section is zeroed.
    pub bytes: Vec<u8>,
    pub relocations: Vec<Reloc>,
}

impl Contents {
    pub fn new(section: Section) -> Self {
        Self { section, alignment: 1, size: 0, address: 0, load_address: 0, bytes: Vec::new(), relocations: Vec::new() }
    }
}

/// A field that is left to the linker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reloc {
    /// In the section's bytes.
    pub offset: u64,
    /// Its fixup and its modifier.
    pub kind: RelocationKind,
    /// `NONE` stands for address 0.
    pub symbol: Symbol,
    pub addend: i64,
}
