//! Objects as ELF files.

mod read;
mod variadic_floats;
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

fn code_of<T: PartialEq>(table: &[(T, u8)], wanted: T) -> u8 {
    table.iter().find(|(known, _)| *known == wanted).map_or(0, |&(_, code)| code)
}

fn meaning_of<T: Copy>(table: &[(T, u8)], code: u8) -> Option<T> {
    table.iter().find(|&&(_, known)| known == code).map(|&(meaning, _)| meaning)
}
