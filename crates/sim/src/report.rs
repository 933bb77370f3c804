//! What a machine tells about itself: where it is, its registers, a trace and a profile.

use std::collections::BTreeMap;
use std::io;

use base::{Diagnostic, Result, Wide};

use crate::block::Block;
use crate::decode::Group;
use crate::machine::Machine;

pub(crate) fn hexadecimal(value: &Wide) -> String {
    let digits: String = value.bytes().rev().map(|byte| format!("{byte:02x}")).collect();
    digits[digits.len() - value.bits().div_ceil(4) as usize..].to_owned()
}

fn trace_failure(why: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write the trace: {why}"))
}

impl Machine<'_> {
    pub(crate) fn fault(&self, message: &str, address: u64) -> Diagnostic {
        Diagnostic::error(message).note(self.describe(address))
    }

    /// The instruction at an address, as assembly.
    pub fn text_at(&self, address: u64) -> Option<String> {
        self.listing.text_at(address, self.board.memories.fetch(address)?)
    }

    fn function_at(&self, address: u64) -> Option<String> {
        self.listing.landmarks.of_code(address).map(|(name, _)| base::legible(name).into_owned())
    }

    /// An address, with its instruction and its function.
    pub fn describe(&self, address: u64) -> String {
        let text = self.text_at(address).map(|text| format!(", `{text}`")).unwrap_or_default();
        let function = self.function_at(address).map(|name| format!(", in `{name}`")).unwrap_or_default();
        format!("at {address:#x}{text}{function}")
    }

    /// The same for where the CPU is.
    pub fn position(&self) -> String {
        self.describe(self.pc)
    }

    /// Those that have a name, as `r0=002a`.
    fn assignments(&self, cells: impl Iterator<Item = usize>) -> impl Iterator<Item = String> {
        let named = cells.filter(|&cell| !self.layout.cells[cell].name.is_empty());
        named.map(|cell| format!("{}={}", self.layout.cells[cell].name, hexadecimal(&self.cell(cell))))
    }

    /// Every register and state, as `r0=002a r1=0000`.
    pub fn registers(&self) -> String {
        let counter = self.target.system.program_counter.some();
        let cells = (0..self.layout.cells.len()).filter(|&cell| Some(self.layout.cells[cell].reg) != counter);
        self.assignments(cells).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn trace_group(&mut self, group: &Group) -> Result<()> {
        if self.options.trace.is_none() {
            return Ok(());
        }
        let texts: Vec<_> = group.0.iter().filter_map(|instruction| self.text_at(instruction.address)).collect();
        self.trace(group.start(), &texts.join("; "))
    }

    pub(crate) fn trace_entry(&mut self, address: u64, what: &str) -> Result<()> {
        if self.options.trace.is_some() { self.trace(address, &format!("({what})")) } else { Ok(()) }
    }

    fn trace(&mut self, address: u64, text: &str) -> Result<()> {
        let digits = self.target.pointer_bits.div_ceil(4) as usize;
        let stores = self.journal.stores.iter().map(|(at, value)| format!("[{at:0digits$x}]={}", hexadecimal(value)));
        let writes: Vec<_> = self.assignments(self.journal.cells.iter().copied()).chain(stores).collect();
        let line = format!("{address:0digits$x}  {text:31} {}", writes.join(" "));
        self.options.trace.as_mut().map_or(Ok(()), |out| writeln!(out, "{}", line.trim_end())).map_err(trace_failure)
    }

    pub(crate) fn flush_trace(&mut self) -> Result<()> {
        self.options.trace.as_mut().map_or(Ok(()), |out| out.flush()).map_err(trace_failure)
    }

    pub(crate) fn count(&mut self, address: u64, instructions: u64, cycles: u64) {
        let spent = self.retired.entry(address).or_default();
        *spent = (spent.0 + instructions, spent.1 + cycles);
    }

    pub(crate) fn count_block(&mut self, block: &Block) {
        for (index, (group, cycles)) in block.groups.iter().enumerate() {
            let delays = if index + 1 == block.groups.len() { block.delays } else { 0 };
            self.count(group.start(), block.runs * group.0.len() as u64, block.runs * cycles + delays);
        }
    }

    /// For each function its name, and the instructions and cycles spent in it so far, the most cycles first.
    pub fn profile(&mut self) -> Vec<(String, u64, u64)> {
        self.retire();
        let mut functions: BTreeMap<String, (u64, u64)> = BTreeMap::new();
        for (&address, &(count, cycles)) in self.retired.iter().filter(|(_, spent)| **spent != (0, 0)) {
            let total = functions.entry(self.function_at(address).unwrap_or_else(|| "?".into())).or_default();
            *total = (total.0 + count, total.1 + cycles);
        }
        functions.extend((self.asleep > 0).then(|| ("(asleep)".into(), (0, self.asleep))));
        let mut rows: Vec<_> = functions.into_iter().map(|(name, (count, cycles))| (name, count, cycles)).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.2));
        rows
    }
}
