//! What a debugger may see and change of a machine that has stopped.

use base::Wide;
use target::Reg;

use crate::bus::Journal;
use crate::machine::Machine;
use crate::memory::Watch;

impl Machine<'_> {
    pub fn set_breakpoints(&mut self, addresses: &[u64]) {
        if self.options.breakpoints != addresses {
            self.options.breakpoints = addresses.to_vec();
            self.retire();
        }
    }

    pub fn set_watchpoints(&mut self, watches: &[Watch]) {
        if self.board.watches != watches {
            self.board.watches = watches.to_vec();
            self.forget_code();
        }
    }

    pub fn pc(&self) -> u64 {
        self.pc
    }

    pub fn set_pc(&mut self, address: u64) {
        self.pc = address & ops::low_mask(self.target.pointer_bits);
    }

    pub fn executed(&self) -> u64 {
        self.executed
    }

    pub fn cycles(&self) -> u64 {
        self.board.now
    }

    /// What a CPU with a handler would have made of the fault that it has stopped at.
    pub fn exception(&self) -> Option<target::board::Exception> {
        self.exception
    }

    /// The address after the instruction at an address.
    pub fn after_instruction(&self, address: u64) -> Option<u64> {
        Some(self.code.instruction(address, &self.board.memories).ok()?.end)
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// One of the cells of the target's layout.
    pub fn cell(&self, index: usize) -> Wide {
        self.state.cell(index)
    }

    pub fn register(&mut self, reg: Reg) -> Wide {
        match reg == self.target.system.program_counter {
            true => Wide::from_words(self.target.pointer_bits, [self.pc]),
            false => self.state.processor().register(reg),
        }
    }

    pub fn set_register(&mut self, reg: Reg, value: &Wide) {
        self.needs_attention = true;
        match reg == self.target.system.program_counter {
            true => self.set_pc(value.low_u128() as u64),
            false => self.state.processor().set_register(reg, &value.zero_extended(self.target.register_bits(reg))),
        }
    }

    /// Reads memory without touching a device. Data comes before code that has the same address.
    pub fn peek(&self, address: u64, size: usize) -> Option<&[u8]> {
        self.board.memories.read(address, size as u64).or_else(|| self.board.memories.fetch(address)?.get(..size))
    }

    /// Writes to the same memory, even if it is a ROM. Says whether there is one.
    pub fn poke(&mut self, address: u64, bytes: &[u8]) -> bool {
        let memories = &mut self.board.memories;
        memories.write(address, bytes, |memory| memory.has_data) || memories.write(address, bytes, |_| true)
    }
}
