//! What the constraints and modifiers of inline assembly mean, as `prelude/inline_asm.td` declares it.

use ops::Vt;
use serde::{Deserialize, Serialize};

use crate::{Reg, RegClass};

/// The numbers that a letter allows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AsmImmediate {
    pub letter: String,
    pub min: i64,
    pub max: i64,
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
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InlineAsm {
    pub immediate_prefix: String,
    /// With `$base` and `$offset` in it.
    pub memory_syntax: String,
    pub registers: Vec<(String, Vec<RegClass>)>,
    pub immediates: Vec<AsmImmediate>,
    /// The class by whose names each modifier prints a register.
    pub modifiers: Vec<(String, RegClass)>,
    /// The name of each condition, and the text that puts it into `$0`.
    pub flag_outputs: Vec<(String, String)>,
    /// From the top down.
    pub register_stack: Vec<Reg>,
    pub stack_type: Vt,
    pub intel: Option<IntelSyntax>,
}
