//! A program that exercises each instruction of a CPU and checks itself, for a new core's first day.
//!
//! A [`Case`] is inline assembly around one instruction, with numbers for its registers. The compiled code around it
//! folds what it leaves in those registers and in a scratch area into one word, and compares that with a table. The
//! caller fills in the table by running the very same program in the simulator. So a result may depend on an address.

mod plan;
mod program;
mod trial;

use base::Wide;
use mc::Inst;
use target::{Opcode, Reg};

pub use plan::Planner;
pub use program::{COMPARE, EXPECTED, FOUND, program};

/// The size of the scratch area, in words as wide as a pointer.
pub const SCRATCH_WORDS: u64 = 8;

/// What a register or the scratch area starts with.
#[derive(Clone)]
enum Start {
    Number(Wide),
    /// The address of the case's label, plus this.
    Label(i64),
}

#[derive(Clone)]
struct Line {
    inst: Inst,
    /// The flat operand that is the label.
    label: Option<usize>,
}

#[derive(Clone)]
pub struct Case {
    /// The instruction that it is about.
    pub opcode: Opcode,
    /// The label is after the first part and the second, which a jump passes over.
    parts: [Vec<Line>; 3],
    registers: Vec<(Reg, Start)>,
    /// The first word of the scratch area, and what each adds to the one before.
    scratch: (Start, u64),
    uses_memory: bool,
}
