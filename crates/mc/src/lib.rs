//! Machine code as text and as bits: fixups, relaxation, ELF, unwind and line tables.
//!
//! Internal to dagsmith: nothing here is stable.

mod directive;
mod inst;
mod section;
mod symbol;

pub use directive::{Cfi, Directive, Line};
pub use inst::{
    Decoder, EncodeError, Inst, InstParser, Operand, ParseError, Sample, check_instructions, encode, features_for, hex,
    print, print_operand, samples,
};
pub use section::Section;
pub use symbol::{Attribute, Binding, Fixup, Symbol, SymbolType, Symbols, Value, Visibility};
