//! The computer around a CPU, for linking and simulating.

use serde::{Deserialize, Serialize};

use crate::Reg;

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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct System {
    pub memories: Vec<Memory>,
    /// Sections with their addresses.
    pub placements: Vec<(String, u64)>,
    pub clang_flags: Vec<String>,
    pub startup: String,
    /// The texts of the `RuntimeAssembly` records.
    pub routines: String,
    pub reset_vector: Option<u64>,
    pub console_port: Option<u64>,
    pub exit_port: Option<u64>,
    pub program_counter: Reg,
    pub needs_alignment: bool,
    pub board: crate::board::Board,
    /// A description without a `Memory` or a `System` cannot be simulated.
    pub can_run: bool,
    pub startup_copies_data: bool,
}

impl System {
    pub fn code_origin(&self) -> u64 {
        self.memories.iter().find(|memory| memory.has_code).map_or(0, |memory| memory.origin)
    }
}
