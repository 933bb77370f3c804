//! Objects as ELF files. No other module knows ELF's numbers.

mod compress;
mod properties;
mod read;
mod sections;
mod write;

use object::elf;

use crate::{Binding, SymbolType, Visibility};

const BINDINGS: [(Binding, u8); 3] =
    [(Binding::Local, elf::STB_LOCAL), (Binding::Global, elf::STB_GLOBAL), (Binding::Weak, elf::STB_WEAK)];

const TYPES: [(SymbolType, u8); 5] = [
    (SymbolType::None, elf::STT_NOTYPE),
    (SymbolType::Function, elf::STT_FUNC),
    (SymbolType::Object, elf::STT_OBJECT),
    (SymbolType::ThreadLocal, elf::STT_TLS),
    (SymbolType::Indirect, elf::STT_GNU_IFUNC),
];

const VISIBILITIES: [(Visibility, u8); 4] = [
    (Visibility::Default, elf::STV_DEFAULT),
    (Visibility::Internal, elf::STV_INTERNAL),
    (Visibility::Hidden, elf::STV_HIDDEN),
    (Visibility::Protected, elf::STV_PROTECTED),
];

fn code_of<T: PartialEq, Code: Copy + Default>(table: &[(T, Code)], wanted: T) -> Code {
    table.iter().find(|(known, _)| *known == wanted).map(|&(_, code)| code).unwrap_or_default()
}

fn meaning_of<T: Copy, Code: Copy + PartialEq>(table: &[(T, Code)], code: Code) -> Option<T> {
    table.iter().find(|&&(_, known)| known == code).map(|&(meaning, _)| meaning)
}
