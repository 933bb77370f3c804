//! What assembly can say besides instructions, as `prelude/assembler.td` declares it.

use serde::{Deserialize, Serialize};

use crate::frame::Sequence;
use crate::{Changes, HookId, OperandKind, Text};

/// An `AsmPseudoExpansion`. The purpose of its sequence names the instruction, whose flat operands the hooks take.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PseudoExpansion {
    pub sequence: Sequence,
    pub when: Option<HookId>,
    /// The parameters that follow the operands.
    pub computed: Vec<HookId>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct OperandName {
    pub kind: OperandKind,
    pub name: Text,
    pub value: i64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Assembler {
    pub expansions: Vec<PseudoExpansion>,
    pub operand_names: Vec<OperandName>,
    /// Empty if there is none.
    pub option_directive: String,
    pub options: Vec<(String, Changes)>,
    /// Each with whether it names a processor.
    pub feature_directives: Vec<(String, bool)>,
    /// Each with its size.
    pub data_directives: Vec<(String, u8)>,
}
