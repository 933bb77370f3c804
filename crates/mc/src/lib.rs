//! Machine code as text and as bits: fixups, relaxation, ELF, unwind and line tables.
//!
//! Internal to dagsmith: nothing here is stable.

mod asm;
mod attributes;
mod directive;
mod disassemble;
mod draft;
mod edit;
mod elf;
mod inst;
mod join;
mod long_jumps;
mod origin;
mod relocatable;
mod resolve;
mod section;
mod short_jumps;
mod stream;
mod symbol;
mod text;

pub use asm::{Definitions, LineRequest, assemble, assemble_all};
pub use directive::{Cfi, Directive, Line, Rename};
pub use disassemble::{Disassembler, Landmarks, destination};
pub use inst::{
    Decoder, EncodeError, Inst, InstParser, Operand, ParseError, Sample, Statement, check_instructions, encode,
    features_for, hex, print, samples,
};
pub use relocatable::{Contents, Object, Place, Reloc, SymbolInfo};
pub use section::{
    SAVE_FRAMES, SHARED_FRAMES_END, SHARED_FRAMES_START, Section, SectionFlags, SectionGroup, SectionKind, StackFact,
};
pub use stream::{Format, Module, Output, Part, Stream};
pub use symbol::{Attribute, Binding, Fixup, Symbol, SymbolType, Symbols, Value, Visibility};

/// Appends the low `size` bytes of a number.
pub fn push_word(number: u64, size: usize, is_big_endian: bool, out: &mut Vec<u8>) {
    let start = out.len();
    out.extend(&number.to_le_bytes()[..size]);
    if is_big_endian {
        out[start..].reverse();
    }
}

/// The number that up to eight bytes hold.
pub fn read_word(bytes: &[u8], is_big_endian: bool) -> u64 {
    let append = |high: u64, &byte: &u8| high << 8 | u64::from(byte);
    if is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
}
