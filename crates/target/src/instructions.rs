//! Instructions: their operands, and what they do to the machine.
//!
//! Operands are flat: the outputs, then the inputs, with each compound replaced by its parts. An input that is tied to
//! an output is an operand of its own.

use std::ops::{BitOr, Index};

use base::{IdxVec, Slice};
use serde::{Deserialize, Serialize};

use crate::{Heading, Lazy, Opcode, OperandKind, Reg, RegClass, Registers, Requirement};

/// The most flat operands that an instruction can have.
pub const MAX_OPERANDS: usize = 16;

/// A set of the `bit` fields of an `Instruction` record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InstFlags(u32);

macro_rules! flags {
    ($($name:ident = $bit:literal, $field:literal;)*) => {
        impl InstFlags {
            $(pub const $name: Self = Self(1 << $bit);)*

            /// Each flag with the name of its field.
            pub const FIELDS: &[(&str, Self)] = &[$(($field, Self::$name)),*];
        }
    };
}

flags! {
    MAY_LOAD = 0, "mayLoad";
    MAY_STORE = 1, "mayStore";
    SIDE_EFFECTS = 2, "hasSideEffects";
    COMMUTABLE = 3, "isCommutable";
    REMATERIALIZABLE = 4, "isReMaterializable";
    MOVE = 5, "isMoveReg";
    HOISTED = 24, "isHoisted";
    BRANCH = 6, "isBranch";
    INDIRECT_BRANCH = 7, "isIndirectBranch";
    CALL = 8, "isCall";
    RETURN = 9, "isReturn";
    TERMINATOR = 10, "isTerminator";
    BARRIER = 11, "isBarrier";
    DELAY_SLOT = 12, "hasDelaySlot";
    PSEUDO = 13, "isPseudo";
    CODEGEN_ONLY = 14, "isCodeGenOnly";
    ASM_PARSER_ONLY = 15, "isAsmParserOnly";
    PREFIX = 16, "isPrefix";
    SKIP = 17, "maySkipNext";
    NOT_IN_SLOT = 18, "isBarredFromDelaySlot";
    SAVES_CARRY = 19, "savesCarry";
    RESTORES_CARRY = 20, "restoresCarry";
    SHORTER_IN_PLACE = 21, "isShorterInPlace";
}

impl InstFlags {
    /// Some operand [follows](Slot::follows) another.
    pub const HAS_LIST: Self = Self(1 << 22);

    /// Whether any of `flags` is set.
    #[inline]
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }
}

impl BitOr for InstFlags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// One flat operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    /// A register or an immediate, never a compound.
    pub kind: OperandKind,
    /// The class of `kind`, or `NONE` for an immediate.
    pub class: RegClass,
    /// The compound whose first part this is, or `NONE`.
    pub starts: OperandKind,
    /// The operand that must be the same register. The output and the input each name the other.
    pub tied_to: Option<u8>,
    /// In a list of registers, the earlier operand whose register this one comes after.
    pub follows: Option<u8>,
    pub is_def: bool,
    pub is_early_clobber: bool,
}

impl Slot {
    /// The register that the operand must be, if that follows from those of the `others` that are known.
    pub fn implied(&self, registers: &Registers, others: impl Fn(usize) -> Option<Reg>) -> Option<Reg> {
        let view = |position: Option<u8>| registers.view(others(position?.into())?.some()?, self.class);
        view(self.tied_to).or_else(|| registers.after(view(self.follows)?, self.class))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Instruction {
    pub flags: InstFlags,
    pub requires: Requirement,
    pub cost: u16,
    /// The instruction that supersedes this one, or `NONE`. See [`Target::preferred`](crate::Target::preferred).
    pub successor: Opcode,
    /// How many of the flat operands are outputs.
    pub def_count: u8,
    pub slots: Slice,
    pub implicit_defs: Slice,
    pub implicit_uses: Slice,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Instructions {
    pub list: IdxVec<Opcode, Instruction>,
    /// The name of each record.
    pub headings: Lazy<IdxVec<Opcode, Heading>>,
    pub slot_pool: Vec<Slot>,
    pub reg_pool: Vec<Reg>,
}

impl Instructions {
    #[inline]
    pub fn slots(&self, opcode: Opcode) -> &[Slot] {
        self[opcode].slots.of(&self.slot_pool)
    }

    #[inline]
    pub fn implicit_defs(&self, opcode: Opcode) -> &[Reg] {
        self[opcode].implicit_defs.of(&self.reg_pool)
    }

    #[inline]
    pub fn implicit_uses(&self, opcode: Opcode) -> &[Reg] {
        self[opcode].implicit_uses.of(&self.reg_pool)
    }

    /// Whether the instruction has any of `flags`.
    #[inline]
    pub fn is(&self, opcode: Opcode, flags: InstFlags) -> bool {
        self[opcode].flags.has(flags)
    }
}

impl Index<Opcode> for Instructions {
    type Output = Instruction;

    #[inline]
    fn index(&self, opcode: Opcode) -> &Instruction {
        &self.list[opcode]
    }
}
