//! The computer around a CPU, and what its instructions do: for linking and simulating.

use base::IdxVec;
use serde::{Deserialize, Serialize};

use crate::hooks::ExprId;
use crate::{Opcode, Reg};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Memory {
    pub name: String,
    pub origin: u64,
    pub size: u64,
    pub has_code: bool,
    /// If not, it is in an address space of its own.
    pub has_data: bool,
    pub is_writable: bool,
}

impl Memory {
    pub fn end(&self) -> u64 {
        self.origin.saturating_add(self.size)
    }

    pub fn holds(&self, address: u64) -> bool {
        (self.origin..self.end()).contains(&address)
    }
}

/// What a variable of a [`Behaviour`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Binding {
    /// A flat operand. A distance to a label is the label's address.
    Operand(u8),
    /// The sum of some flat operands: the first, and how many.
    Sum(u8, u8),
    Register(Reg),
    /// An index in [`System::states`].
    State(u16),
    ThisPc,
    NextPc,
}

/// What an instruction does. Its variables are read before the body runs, and those that it sets are written after.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Behaviour {
    pub body: ExprId,
    pub variables: Vec<Binding>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct System {
    pub memories: Vec<Memory>,
    /// Sections with their addresses.
    pub placements: Vec<(String, u64)>,
    pub clang_flags: Vec<String>,
    pub startup: String,
    pub reset_vector: Option<u64>,
    pub console_port: Option<u64>,
    pub exit_port: Option<u64>,
    pub program_counter: Reg,
    pub needs_alignment: bool,
    /// Names and widths.
    pub states: Vec<(String, u8)>,
    /// Empty for a description without a `Memory` or a `System`, which cannot be simulated.
    pub behaviours: IdxVec<Opcode, Option<Behaviour>>,
}

impl System {
    pub fn code_origin(&self) -> u64 {
        self.memories.iter().find(|memory| memory.has_code).map_or(0, |memory| memory.origin)
    }
}
