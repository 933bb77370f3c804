//! The bits of instructions, as one grammar that is run forwards to encode and backwards to decode.
//!
//! Every operand is reduced to a *field*: an immediate's value or a register's number. A step either stores bits of
//! fields or says what they must be. The encoder tests such a claim and the decoder learns from it, so an alternative
//! that stores fewer bits says what the others are. Equal steps are shared between instructions.

mod decode;
mod encode;

use base::{IdxVec, Slice, index};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{FixupKind, Opcode, Paged, Range, Requirement};
pub use decode::{Decoded, Decoder};
pub use encode::Fields;

index!(
    pub struct StepId(u32);
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    Sequence(Slice),
    /// With no alternatives it always fails.
    Choice(Slice),
    Byte(u8),
    Word(Word),
    /// The bits of a field under `mask` are `value`, or are not.
    Test {
        operand: u8,
        mask: u64,
        value: u64,
        is_equal: bool,
    },
    Equal(u8, u8),
    Fits {
        operand: u8,
        range: Range,
    },
    Requires(Requirement),
    /// The operand may be a symbol. The word that holds it starts `offset` bytes on.
    Fixup {
        operand: u8,
        kind: FixupKind,
        offset: u8,
    },
}

/// Up to eight bytes, in the target's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Word {
    pub size: u8,
    /// The word when all fields are zero. A one within a run means that the bit is stored inverted.
    pub base: u64,
    /// The bits that must be as in `base`.
    pub fixed: u64,
    pub runs: Slice,
}

/// Consecutive bits of a field, and where they are in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Run {
    pub operand: u8,
    pub field_bit: u8,
    pub word_bit: u8,
    pub len: u8,
}

impl Run {
    #[inline]
    pub fn ones(self) -> u64 {
        u64::MAX >> (64 - self.len)
    }
}

/// Where an instruction holds an operand that may be a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub operand: u8,
    pub kind: FixupKind,
    /// From the start of the instruction.
    pub offset: u32,
}

pub type Sites = SmallVec<[Site; 2]>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Encodings {
    /// `NONE` for an instruction without bits.
    pub roots: IdxVec<Opcode, StepId>,
    pub steps: Paged<Step>,
    pub step_pool: Paged<StepId>,
    pub run_pool: Vec<Run>,
}

impl Encodings {
    /// The fewest and the most bytes that a step can take.
    pub fn size_range(&self, step: StepId) -> (usize, usize) {
        let sizes = |list: Slice| self.step_pool.run(list).iter().map(|&step| self.size_range(step));
        match self.steps[step] {
            Step::Sequence(list) => sizes(list).fold((0, 0), |sum, size| (sum.0 + size.0, sum.1 + size.1)),
            Step::Choice(list) => sizes(list).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default(),
            Step::Byte(_) => (1, 1),
            Step::Word(word) => (word.size.into(), word.size.into()),
            _ => (0, 0),
        }
    }
}
