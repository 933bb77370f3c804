//! What the constraints and modifiers of inline assembly mean, as `prelude/inline_asm.td` declares it.

use ops::Vt;
use serde::{Deserialize, Serialize};

use crate::{OperandKind, Reg, RegClass, SubRegIndex};

/// The numbers that a letter allows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AsmImmediate {
    pub letter: String,
    pub min: i64,
    pub max: i64,
}

/// An `AsmTextModifier`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextModifier {
    pub letter: String,
    pub text: String,
    pub if_constant: String,
    pub if_zero: String,
    pub by_size: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IntelSize {
    pub keyword: String,
    pub suffix: String,
    pub class: RegClass,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IntelSyntax {
    pub sizes: Vec<IntelSize>,
    pub indirect_prefix: String,
    pub mnemonics: Vec<(String, String)>,
    pub prefixes: Vec<String>,
    pub excluded: Vec<String>,
    pub other_registers: Vec<String>,
    /// The start of some mnemonics, a keyword, and its suffix for them.
    pub suffixes: Vec<[String; 3]>,
    pub broadcasts: Vec<String>,
    pub default_segment: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InlineAsm {
    pub immediate_prefix: String,
    /// With `$base` and `$offset` in it.
    pub memory_syntax: String,
    pub offset_bits: u32,
    /// With `$symbol` in it, or empty.
    pub symbol_syntax: String,
    pub jump_syntax: String,
    pub registers: Vec<(String, Vec<RegClass>)>,
    pub fixed_registers: Vec<(String, Vec<Reg>)>,
    /// The letters for memory without an offset, and those for symbols.
    pub memory_letters: Vec<String>,
    pub symbol_letters: Vec<String>,
    pub immediates: Vec<AsmImmediate>,
    pub operand_letters: Vec<(String, OperandKind)>,
    /// The class by whose names each modifier prints a register, and what it prints for zero if that is not empty.
    pub modifiers: Vec<(String, RegClass, String)>,
    pub default_modifiers: Vec<(String, Vec<RegClass>)>,
    pub part_modifiers: Vec<(String, SubRegIndex)>,
    pub text_modifiers: Vec<TextModifier>,
    /// The name of each condition, and the text that puts it into `$0`.
    pub flag_outputs: Vec<(String, String)>,
    /// From the top down.
    pub register_stack: Vec<Reg>,
    pub stack_type: Vt,
    pub stack_letter: String,
    pub intel: Option<IntelSyntax>,
    /// The texts that forbid interrupts, and that undo this.
    pub interrupt_masking: Option<[String; 2]>,
}
