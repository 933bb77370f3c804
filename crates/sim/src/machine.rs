//! A CPU with its memories, and the loop over its blocks.

use std::collections::BTreeMap;
use std::io::{self, Write};

use base::{Diagnostic, Result};
use mc::{Decoder, Disassembler, Object};
use rustc_hash::FxHashMap;
use target::system::Memory;
use target::{FeatureSet, Target};

use crate::block::{Block, Event};
use crate::memory::Bus;
use crate::registers::Registers;
use crate::translate::Translator;
use crate::values::Slots;

const LONGEST_BLOCK: usize = 64;
/// The size of the table that finds a block by the low bits of its address.
const RECENT: usize = 1 << 16;

#[derive(Default)]
pub struct Options<'a> {
    /// The most instructions to execute.
    pub step_limit: Option<u64>,
    pub breakpoints: Vec<u64>,
    /// The features whose instructions are decoded, if they are not just those of the CPU.
    pub decodes: Option<FeatureSet>,
    /// Gets a line for each instruction, with what it wrote.
    pub trace: Option<&'a mut dyn Write>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Exit(u64),
    /// Before the instruction. Running again goes on from there.
    Breakpoint,
}

pub struct Machine<'a> {
    target: &'a Target,
    features: FeatureSet,
    decoder: Decoder<'a>,
    listing: Disassembler<'a>,
    options: Options<'a>,
    registers: Registers,
    slots: Slots,
    bus: Bus<'a>,
    pc: u64,
    is_at_breakpoint: bool,
    blocks: Vec<Block>,
    by_address: FxHashMap<u64, u32>,
    recent: Vec<u32>,
    /// Whether each block is one instruction: for a trace, and close to the step limit.
    single_steps: bool,
    executed: u64,
    /// For each address, the instructions and cycles that the blocks no longer count.
    retired: BTreeMap<u64, (u64, u64)>,
}

impl<'a> Machine<'a> {
    pub fn new(
        target: &'a Target,
        features: FeatureSet,
        memories: &[Memory],
        image: &'a Object,
        console: &'a mut dyn Write,
        options: Options<'a>,
    ) -> Result<Self> {
        let entry = image.entry.ok_or_else(|| Diagnostic::error("an object cannot run before it is linked"))?;
        if target.system.behaviours.is_empty() {
            return Err(Diagnostic::error(format!(
                "cannot simulate {}: its description has no `Memory` and no `System`",
                target.name
            )));
        }
        let (mut bus, registers) = (Bus::new(target, memories, image, console)?, Registers::new(target));
        bus.stores = options.trace.is_some().then(Vec::new);
        let vector = target.system.reset_vector.map(|vector| bus.load(vector, (target.pointer_bits / 8) as u8));
        let decodes = options.decodes.unwrap_or(features);
        Ok(Self {
            target,
            features,
            decoder: Decoder::new(target, decodes),
            listing: Disassembler::new(target, decodes, image),
            single_steps: options.trace.is_some(),
            options,
            slots: Slots::new(registers.slots.len()),
            registers,
            bus,
            pc: vector.unwrap_or(Ok(entry)).map_err(|_| Diagnostic::error("there is no memory at the reset vector"))?,
            is_at_breakpoint: false,
            blocks: Vec::new(),
            by_address: FxHashMap::default(),
            recent: vec![u32::MAX; RECENT],
            executed: 0,
            retired: BTreeMap::new(),
        })
    }

    /// Runs until the program ends or meets a breakpoint. A fault is an error.
    pub fn run(&mut self) -> Result<Stop> {
        let outcome = self.run_blocks();
        // Whoever closed the console has seen enough.
        self.bus.console.flush().ok();
        self.options.trace.as_mut().map_or(Ok(()), |out| out.flush()).map_err(trace_failure)?;
        outcome
    }

    fn run_blocks(&mut self) -> Result<Stop> {
        let is_watched = self.single_steps || !self.options.breakpoints.is_empty();
        let near_limit =
            self.options.step_limit.map_or(u64::MAX, |limit| limit.saturating_sub(LONGEST_BLOCK as u64 + 1));
        loop {
            if (is_watched || self.executed >= near_limit || self.bus.is_code_stale) && self.pauses(near_limit)? {
                return Ok(Stop::Breakpoint);
            }
            let index = self.block_at_pc()?;
            let block = &mut self.blocks[index];
            let outcome = block.run(&mut self.slots.values, &mut self.bus);
            if let Ok(next) = outcome {
                (self.pc, block.runs, self.executed) =
                    (next, block.runs + 1, self.executed + block.instructions.len() as u64);
            }
            if self.options.trace.is_some() {
                self.trace(index).map_err(trace_failure)?;
            }
            if let Err((event, instruction)) = outcome {
                return self.stop(event, index, instruction);
            }
        }
    }

    #[cold]
    fn pauses(&mut self, near_limit: u64) -> Result<bool> {
        if let Some(limit) = self.options.step_limit.filter(|&limit| self.executed >= limit) {
            return Err(self.fault(&format!("the program did not end in {limit} steps")));
        }
        let slows_down = self.executed >= near_limit && !std::mem::replace(&mut self.single_steps, true);
        if std::mem::take(&mut self.bus.is_code_stale) || slows_down {
            self.retire();
        }
        self.is_at_breakpoint = !self.is_at_breakpoint && self.options.breakpoints.contains(&self.pc);
        Ok(self.is_at_breakpoint)
    }

    #[inline]
    fn block_at_pc(&mut self) -> Result<usize> {
        let index = self.recent[self.pc as usize % RECENT] as usize;
        if self.blocks.get(index).is_some_and(|block| block.instructions[0].0 == self.pc) {
            Ok(index)
        } else {
            self.find_block()
        }
    }

    #[cold]
    fn find_block(&mut self) -> Result<usize> {
        if !self.by_address.contains_key(&self.pc) {
            let goes_on =
                |next, count| !self.single_steps && count < LONGEST_BLOCK && !self.options.breakpoints.contains(&next);
            let translator = Translator::new(self.target, self.features, &self.decoder, &self.registers);
            let block =
                translator.block(self.pc, &mut self.bus, &mut self.slots, goes_on).map_err(|why| self.fault(&why))?;
            if block.steps.is_empty() && self.slots.values[block.next as usize] == self.pc {
                return Err(self.fault("the program is in a loop that does nothing, forever"));
            }
            self.by_address.insert(self.pc, self.blocks.len() as u32);
            self.blocks.push(block);
        }
        let index = self.by_address[&self.pc];
        self.recent[self.pc as usize % RECENT] = index;
        Ok(index as usize)
    }

    fn count(&mut self, instructions: &[(u64, u16)], runs: u64) {
        for &(address, cost) in instructions {
            let (count, cycles) = self.retired.entry(address).or_default();
            (*count, *cycles) = (*count + runs, *cycles + runs * u64::from(cost));
        }
    }

    /// Forgets the blocks, and keeps their counts.
    fn retire(&mut self) {
        std::mem::take(&mut self.blocks).into_iter().for_each(|block| self.count(&block.instructions, block.runs));
        self.by_address.clear();
    }

    fn stop(&mut self, event: Event, block: usize, instruction: usize) -> Result<Stop> {
        let done = self.blocks[block].instructions[..=instruction].to_vec();
        self.count(&done, 1);
        self.pc = done[instruction].0;
        Err(self.fault(&match event {
            Event::Exit(status) => return Ok(Stop::Exit(status)),
            Event::Trap => "the program trapped".into(),
            Event::EndlessLoop => "a loop in the instruction's `Semantics` does not end".into(),
            Event::DivisionByZero => "a division by zero".into(),
            Event::BadLoad(address) => format!("a load from {address:#x}, where there is no memory"),
            Event::BadStore(address) => format!("a store to {address:#x}, where there is no writable memory"),
            Event::Misaligned { address, size } => format!("a misaligned access to {size} bytes at {address:#x}"),
            Event::ConsoleClosed => "cannot write to the console".into(),
        }))
    }

    fn fault(&self, message: &str) -> Diagnostic {
        Diagnostic::error(message).note(self.position())
    }

    fn text_at(&self, address: u64) -> Option<String> {
        self.listing.text_at(address, self.bus.fetch(address)?)
    }

    fn function_at(&self, address: u64) -> Option<String> {
        self.listing.landmarks.of_code(address).map(|(name, _)| base::legible(name).into_owned())
    }

    /// The address, the instruction and the function that the CPU is at.
    pub fn position(&self) -> String {
        let text = self.text_at(self.pc).map(|text| format!(", `{text}`")).unwrap_or_default();
        format!(
            "at {:#x}{text}{}",
            self.pc,
            self.function_at(self.pc).map(|name| format!(", in `{name}`")).unwrap_or_default()
        )
    }

    fn assignment(&self, slot: usize) -> String {
        let (name, bits) = &self.registers.slots[slot];
        format!("{name}={:0digits$x}", self.slots.values[slot], digits = bits.min(&64).div_ceil(4) as usize)
    }

    /// Every register and state, as `r0=002a r1=0000`. Only at a breakpoint are they sure to be up to date.
    pub fn registers(&self) -> String {
        let counter = self.registers.fields.get(self.target.system.program_counter).and_then(|fields| fields.first());
        let slots = (0..self.registers.slots.len()).filter(|&slot| counter.is_none_or(|it| it.slot as usize != slot));
        slots.map(|slot| self.assignment(slot)).collect::<Vec<_>>().join(" ")
    }

    fn trace(&mut self, index: usize) -> io::Result<()> {
        let (stores, block) = (self.bus.stores.replace(Vec::new()).unwrap_or_default(), &self.blocks[index]);
        let digits = self.target.pointer_bits as usize / 4;
        let registers = block.written.iter().map(|&slot| self.assignment(slot as usize));
        let stores = stores.into_iter().map(|(address, size, value)| {
            format!("[{address:0digits$x}]={value:0size$x}", size = 2 * usize::from(size))
        });
        let texts: Vec<_> = block.instructions.iter().filter_map(|&(address, _)| self.text_at(address)).collect();
        let writes: Vec<_> = registers.chain(stores).collect();
        let line = format!("{:0digits$x}  {:31} {}", block.instructions[0].0, texts.join("; "), writes.join(" "));
        self.options.trace.as_mut().map_or(Ok(()), |out| writeln!(out, "{}", line.trim_end()))
    }

    /// For each function its name, and the instructions and cycles spent in it so far, the most cycles first.
    pub fn profile(&mut self) -> Vec<(String, u64, u64)> {
        self.retire();
        let mut functions: BTreeMap<String, (u64, u64)> = BTreeMap::new();
        for (&address, &(count, cycles)) in self.retired.iter().filter(|(_, spent)| spent.0 > 0) {
            let total = functions.entry(self.function_at(address).unwrap_or_else(|| "?".into())).or_default();
            *total = (total.0 + count, total.1 + cycles);
        }
        let mut rows: Vec<_> = functions.into_iter().map(|(name, (count, cycles))| (name, count, cycles)).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.2));
        rows
    }
}

fn trace_failure(why: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write the trace: {why}"))
}
