//! A CPU on its board, and the loop over its blocks.

use std::io::Write;
use std::ops::RangeInclusive;

use base::{Diagnostic, Result};
use mc::{Decoder, Disassembler, Object};
use rustc_hash::{FxHashMap, FxHashSet};
use target::board::Exception;
use target::semantics::Space;
use target::semantics::cells::Layout;
use target::semantics::concrete::{Bus, Processor};
use target::system::Memory;
use target::{FeatureSet, Target};

use crate::block::{Block, Character};
use crate::bus::{Access, Board, Journal};
use crate::calls::{Calls, Jump, Transfer};
use crate::console::{Console, Input};
use crate::decode::Code;
use crate::devices::Devices;
use crate::memory::{Memories, Watch};
use crate::schedule::Constants;
use crate::stack::{Departure, FLOOR};
use crate::state::State;
use crate::translate::Translator;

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
    /// Without it, the console's input is empty.
    pub input: Option<&'a mut dyn Input>,
    /// Whether it follows other hardware. It then never sleeps, and takes an interrupt only when it is told to.
    pub is_led: bool,
}

/// After any of these, and after a fault, the registers are exactly those before the instruction at the program
/// counter, and running again goes on from there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Exit(u64),
    /// Before the instruction.
    Breakpoint,
    /// After an instruction that accessed this address.
    Watched {
        address: u64,
    },
    /// After an instruction that moved the stack pointer to outside [its bounds](Machine::set_stack).
    LeftStack(Departure),
    /// It has run for as long as it was asked to.
    Paused,
}

pub struct Machine<'a> {
    pub(crate) target: &'a Target,
    pub(crate) layout: &'a Layout,
    pub(crate) features: FeatureSet,
    pub(crate) listing: Disassembler<'a>,
    pub(crate) options: Options<'a>,
    pub(crate) state: State<'a>,
    pub(crate) board: Board<'a>,
    pub(crate) devices: Devices<'a>,
    pub(crate) pc: u64,
    /// The breakpoint that has been reported, and whose instruction has not yet run.
    reported: Option<u64>,
    /// Where the last single step started.
    last_step: Option<u64>,
    pub(crate) calls: Calls,
    pub(crate) stack: RangeInclusive<u64>,
    /// The count of instructions up to which each change of the stack pointer is checked.
    pub(crate) settled: u64,
    /// What the last fault would have been to the CPU.
    pub(crate) exception: Option<Exception>,

    pub(crate) code: Code<'a>,
    pub(crate) blocks: Vec<Block>,
    constants: Constants,
    by_address: FxHashMap<u64, u32>,
    recent: Box<[u32; RECENT]>,
    /// The instructions at which a block has given up.
    pub(crate) careful: FxHashSet<u64>,
    pub(crate) stores_bytes: Option<bool>,
    pub(crate) read_for_store: FxHashMap<u64, bool>,

    /// Whether an interrupt may be due, or the CPU asleep.
    pub(crate) needs_attention: bool,
    pub(crate) is_waiting: bool,
    /// The address that was interrupted and the line, until the handler's first instruction has run.
    pub(crate) entered: Option<(u64, u64)>,
    /// What that entry has run into.
    pub(crate) stop_at_entry: Option<Stop>,
    /// Its address, and the instructions before it.
    pub(crate) last_exception: Option<(u64, u64)>,

    pub(crate) executed: u64,
    /// How often it has slept or taken an exception. Each counts as a step, so that a limit ends every run.
    pub(crate) naps: u64,
    pub(crate) asleep: u64,
    /// For each address, the instructions and cycles that no block counts.
    pub(crate) retired: FxHashMap<u64, (u64, u64)>,
    /// What the last instruction that was interpreted did.
    pub(crate) journal: Journal,
}

impl<'a> Machine<'a> {
    pub fn new(
        target: &'a Target,
        features: FeatureSet,
        memories: &[Memory],
        image: &'a Object,
        console: &'a mut dyn Write,
        mut options: Options<'a>,
    ) -> Result<Self> {
        let entry = image.entry.ok_or_else(|| Diagnostic::error("an object cannot run before it is linked"))?;
        let refusal = |why| Err(Diagnostic::error(format!("cannot simulate {}: {why}", target.name)));
        let (layout, decodes) = (target.layout(), options.decodes.unwrap_or(features));
        if !target.system.can_run {
            return refusal("its description has no `Memory` and no `System`");
        } else if layout.cells.len() > FLOOR.into() {
            return refusal(&format!("it has more than {FLOOR} registers and states"));
        }
        let console = Console::new(console, options.input.take(), target.system.console_port);
        // Memories that are given in place of the description's take the place of devices too.
        let devices =
            target.system.board.devices.iter().filter(|device| device.hidden_by(memories).is_none()).collect();
        let memories = Memories::new(target, memories, image)?;
        let mut board = Board { target, memories, console, watches: Vec::new(), watched: None, now: 0, lines: 0 };
        let word = target.addressing.data_word;
        let bits = word.stored_bit(target.pointer_words() * word.bits);
        let vector = target.system.reset_vector.map(|at| Access::new(&mut board, None).load(Space::Data, at, bits));
        let vector = vector.transpose().map_err(|_| Diagnostic::error("there is no memory at the reset vector"))?;
        let processor = Processor::new(target, layout, features);
        let mut machine = Self {
            target,
            layout,
            features,
            listing: Disassembler::new(target, decodes, image),
            options,
            devices: Devices::new(devices, word, processor.clone()),
            state: State::new(processor),
            board,
            pc: vector.map_or(entry, |it| {
                word.load(&it.bytes().collect::<Vec<_>>(), false) & ops::low_mask(target.pointer_bits)
            }),
            reported: None,
            last_step: None,
            calls: Calls { pushes: target.frame.layout.pushed_by_call > 0, ..Calls::default() },
            stack: 0..=0,
            settled: 0,
            exception: None,
            code: Code::new(target, features, Decoder::new(target, decodes)),
            blocks: Vec::new(),
            constants: Constants::default(),
            by_address: FxHashMap::default(),
            recent: vec![0; RECENT].try_into().expect("it has the size of the array"),
            careful: FxHashSet::default(),
            stores_bytes: None,
            read_for_store: FxHashMap::default(),
            needs_attention: true,
            is_waiting: false,
            entered: None,
            stop_at_entry: None,
            last_exception: None,
            executed: 0,
            naps: 0,
            asleep: 0,
            retired: FxHashMap::default(),
            journal: Journal::default(),
        };
        machine.forget_code();
        machine.set_stack(0..=u64::MAX);
        Ok(machine)
    }

    /// Runs until the program ends or meets a breakpoint or a watchpoint. A fault is an error.
    pub fn run(&mut self) -> Result<Stop> {
        self.run_for(u64::MAX)
    }

    /// The same, for at most so many instructions. One in a delay slot goes with its branch, even beyond that.
    /// After a single one, [`Self::journal`] tells what it did.
    pub fn run_for(&mut self, steps: u64) -> Result<Stop> {
        self.exception = None;
        let outcome = self.run_until(self.steps().saturating_add(steps));
        self.board.console.flush();
        self.flush_trace().and(outcome)
    }

    fn steps(&self) -> u64 {
        self.executed + self.naps
    }

    fn run_until(&mut self, end: u64) -> Result<Stop> {
        let is_stepping = end == self.steps() + 1 || self.options.trace.is_some();
        loop {
            if self.steps() >= end || self.calls.open.len() < self.calls.fewest {
                return Ok(Stop::Paused);
            }
            let limit = self.options.step_limit.unwrap_or(u64::MAX);
            if self.steps() >= limit {
                return Err(self.fault(&format!("the program did not end in {limit} steps"), self.pc));
            }
            let is_due = self.needs_attention || self.board.now >= self.devices.deadline;
            if is_due && self.entered.is_none() && !self.options.is_led {
                if let Some(stop) = self.attend()? {
                    return Ok(stop);
                } else if self.needs_attention {
                    continue;
                }
            }
            if self.options.breakpoints.contains(&self.pc) && self.reported.replace(self.pc) != Some(self.pc) {
                return Ok(Stop::Breakpoint);
            }
            if self.board.memories.is_code_stale {
                self.forget_code();
            }
            self.reported = None;
            // Another interrupt may follow the handler's first instruction.
            let is_entering = self.entered.take().is_some() || self.executed < self.settled;
            if let Some(stop) = self.advance(end.min(limit) - self.naps, is_stepping || is_entering)? {
                return Ok(stop);
            }
        }
    }

    /// Executes at least one group. `end` is the most instructions that may then have run.
    fn advance(&mut self, end: u64, is_stepping: bool) -> Result<Option<Stop>> {
        let index = if is_stepping && !self.jumps_to_itself() { return self.step() } else { self.block_at_pc() };
        let Block { character, instructions, cycles, .. } = self.blocks[index];
        if character == Character::Idle {
            let until = self.next_wake_up("the program is in a loop that does nothing, forever")?;
            let turns = ((until - self.board.now) / cycles.max(1)).min((end - self.executed) / instructions);
            if turns > 0 && !is_stepping && !self.options.breakpoints.contains(&self.pc) {
                self.blocks[index].runs += turns;
                (self.executed, self.board.now) =
                    (self.executed + turns * instructions, self.board.now + turns * cycles);
                return Ok(None);
            }
        }
        let fits = self.executed + instructions <= end && self.board.now + cycles <= self.devices.deadline;
        if !fits || matches!(character, Character::Idle | Character::Careful) || is_stepping {
            return self.step();
        }
        self.needs_attention = character == Character::Opening;
        self.run_blocks(index, if self.needs_attention { 0 } else { end })
            .map_or(Ok(None), |(index, step)| self.recover(index, step))
    }

    /// Whether the last step came back to where it started.
    fn jumps_to_itself(&mut self) -> bool {
        !self.options.is_led && self.last_step.replace(self.pc) == Some(self.pc)
    }

    /// Runs a block, and those after it for as long as they are quick and fit. Gives the block and the step that gave up.
    #[inline(never)]
    fn run_blocks(&mut self, mut index: usize, end: u64) -> Option<(usize, usize)> {
        let (slots, Board { memories, console, now, .. }) = (self.state.slots(), &mut self.board);
        let (mut block, deadline) = (&mut self.blocks[index], self.devices.deadline);
        loop {
            if let Err(step) = block.run(slots, memories, console) {
                return Some((index, step));
            }
            let delay = u64::from(slots[usize::from(block.delay)] as u32);
            (block.runs, block.delays) = (block.runs + 1, block.delays + delay);
            (self.executed, *now) = (self.executed + block.instructions, *now + block.cycles + delay);
            self.pc = slots[usize::from(block.next)];
            if block.transfer != Transfer::None {
                let ((start, end), stack) = (block.last, slots[usize::from(block.stack)]);
                self.calls.follow(block.transfer, Jump { start, end, next: self.pc, stack }, slots).then_some(())?;
            }
            index = self.recent[self.pc as usize % RECENT] as usize;
            block = self.blocks.get_mut(index).filter(|it| it.start == self.pc && it.is_quick)?;
            if self.executed + block.instructions > end || *now + block.cycles > deadline {
                return None;
            }
        }
    }

    fn block_at_pc(&mut self) -> usize {
        if !self.by_address.contains_key(&self.pc) {
            let (careful, breakpoints) = (std::mem::take(&mut self.careful), self.options.breakpoints.clone());
            let mut block = self
                .translate(self.pc, |at, count| !careful.contains(&at) && (count == 0 || !breakpoints.contains(&at)));
            block.is_quick &= !breakpoints.contains(&self.pc);
            self.careful = careful;
            self.by_address.insert(self.pc, self.blocks.len() as u32);
            self.blocks.push(block);
        }
        let index = self.by_address[&self.pc];
        self.recent[self.pc as usize % RECENT] = index;
        index as usize
    }

    /// `takes` is asked about each group, with its address and the number of those before it.
    pub(crate) fn translate(&mut self, start: u64, takes: impl Fn(u64, usize) -> bool) -> Block {
        if self.constants.is_full() {
            self.retire();
        }
        let mut most = usize::MAX;
        loop {
            let group_at = |at, count| {
                (count < most && takes(at, count)).then(|| self.code.group(at, &mut self.board.memories).ok())?
            };
            let translator = Translator::new(self.target, self.layout, self.features);
            match translator.block(start, group_at, &mut self.constants, self.state.slots()) {
                Ok(block) => return block,
                Err(translated) => most = translated,
            }
        }
    }

    /// The block at this address is translated again when it is next reached.
    pub(crate) fn drop_block(&mut self, start: u64) {
        if let Some(index) = self.by_address.remove(&start) {
            self.blocks[index as usize].is_quick = false;
        }
    }

    /// Forgets the blocks, and keeps their counts.
    pub(crate) fn retire(&mut self) {
        std::mem::take(&mut self.blocks).iter().for_each(|block| self.count_block(block));
        self.by_address.clear();
        self.constants = Constants::default();
    }

    pub(crate) fn forget_code(&mut self) {
        self.retire();
        self.code.forget();
        self.careful.clear();
        self.read_for_store.clear();
        let system = &self.target.system;
        let ports = [system.console_port, system.exit_port].into_iter().flatten().map(|port| port..port + 1);
        let special = ports.map(|range| Watch { range, reads: true, writes: true });
        self.board.memories.reserve(special.chain(self.board.watches.iter().cloned()).collect());
    }
}
