//! Holds a trace from other hardware against the simulator, one instruction at a time.
//!
//! A line of the trace is an address and what the instruction there wrote, as in `0104 r1=002a [fefa]=0008`. A digit
//! may be `x`, which matches any. What the simulator cannot know, it takes from the trace: when an interrupt comes, and
//! what a device or a counter gives.

use std::io::BufRead;

use base::{Diagnostic, Location, Result, Span, Wide};
use rustc_hash::FxHashMap;
use target::{Reg, Target};

use crate::machine::{Machine, Stop};
use crate::report::hexadecimal;

const LONGEST_LINE: u64 = 1 << 16;

/// How a trace that agrees has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With the program, which has this status.
    Exit(u64),
    /// Before the program.
    Early,
}

/// The first difference, or what is wrong with the trace.
pub struct Difference {
    pub error: Diagnostic,
    /// The address of the instruction to blame.
    pub address: Option<u64>,
}

impl From<Diagnostic> for Difference {
    fn from(error: Diagnostic) -> Self {
        Self { error, address: None }
    }
}

/// Hexadecimal digits, most significant first. `None` is one that is not known.
struct Digits(Vec<Option<u8>>);

impl Digits {
    fn parse(text: &str) -> Option<Self> {
        let digit = |it: char| if "xXzZ".contains(it) { Some(None) } else { it.to_digit(16).map(|it| Some(it as u8)) };
        let text = text
            .strip_prefix("0x")
            .filter(|rest| rest.bytes().all(|it| it.is_ascii_hexdigit()) && !rest.is_empty())
            .unwrap_or(text);
        text.chars().map(digit).collect::<Option<Vec<_>>>().filter(|digits| !digits.is_empty()).map(Self)
    }

    /// Counted from the least significant.
    fn at(&self, index: usize) -> Option<u8> {
        self.0.iter().rev().nth(index).copied().unwrap_or(Some(0))
    }

    fn number(&self, bits: u32) -> Wide {
        let word =
            |start: usize| (0..16).fold(0, |word, at| word | u64::from(self.at(start + at).unwrap_or(0)) << (4 * at));
        Wide::from_words(bits, (0..).step_by(16).map(word))
    }

    fn address(&self) -> Option<u64> {
        (self.0.len() <= 16 && self.0.iter().all(Option::is_some)).then(|| self.number(64).low_u128() as u64)
    }

    fn matches(&self, value: &Wide) -> bool {
        let count = self.0.len().max(value.bits().div_ceil(4) as usize);
        (0..count).all(|at| self.at(at).is_none_or(|digit| value.extract(4 * at as u32, 4).low_u128() == digit.into()))
    }
}

#[derive(Default)]
struct Record {
    at: Option<Location>,
    address: Option<u64>,
    interrupt: Option<u8>,
    /// Each with its name and its value as they are written.
    registers: Vec<(Holder, Digits, String)>,
    stores: Vec<(u64, Digits)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    Register(Reg),
    State(usize),
}

struct Reader<'r> {
    name: &'r str,
    text: &'r mut dyn BufRead,
    line: u32,
    holders: FxHashMap<String, Holder>,
    next: Option<Record>,
}

fn holders(target: &Target) -> FxHashMap<String, Holder> {
    let states = target.semantics.states.iter().enumerate().map(|(index, it)| (&it.name, Holder::State(index)));
    let mut registers: Vec<_> = target.registers.list.entries().collect();
    // Of several registers with one name, the widest counts.
    registers.sort_by_key(|&(reg, _)| target.register_bits(reg));
    let names = registers
        .into_iter()
        .flat_map(|(reg, it)| it.alt_names.iter().chain([&it.asm_name]).map(move |name| (name, Holder::Register(reg))));
    states.chain(names).filter(|(name, _)| !name.is_empty()).map(|(name, it)| (name.to_ascii_lowercase(), it)).collect()
}

impl Reader<'_> {
    fn peek(&mut self) -> Result<Option<&Record>> {
        while self.next.is_none() {
            let mut bytes = Vec::new();
            let read = std::io::Read::take(&mut *self.text, LONGEST_LINE).read_until(b'\n', &mut bytes);
            if read.map_err(|why| Diagnostic::error(format!("cannot read {}: {why}", self.name)))? == 0 {
                break;
            }
            self.line += 1;
            let text = String::from_utf8_lossy(&bytes);
            let excerpt = text.trim_start_matches('\u{feff}').trim_end().to_owned();
            let at = Location {
                file: self.name.into(),
                line: self.line,
                column: 1,
                marked: Span::new(0, excerpt.len()),
                excerpt,
            };
            if bytes.len() as u64 == LONGEST_LINE {
                return Err(Diagnostic::error("this line is too long for a trace")
                    .at(Location { excerpt: String::new(), ..at }));
            }
            self.next = self.parse(&at.excerpt).map_err(|why| Diagnostic::error(why).at(at.clone()))?;
            self.next.iter_mut().for_each(|record| record.at = Some(at.clone()));
        }
        Ok(self.next.as_ref())
    }

    /// Nothing for a line that a test bench has printed for another purpose.
    fn parse(&self, line: &str) -> std::result::Result<Option<Record>, String> {
        let words: Vec<_> = line.split_whitespace().map(|word| word.trim_matches(['(', ')', ':', ','])).collect();
        let mut record = Record::default();
        match words[..] {
            ["interrupt", line, ..] | [_, "interrupt", line, ..] if let Ok(line @ 0..64) = line.parse() => {
                record.interrupt = Some(line)
            }
            [_, "exception", ..] => return Ok(None),
            [first, ..] if let Some(address) = Digits::parse(first) => record.address = address.address(),
            _ => return Ok(None),
        }
        for (word, (name, value)) in words.iter().filter_map(|word| Some((word, word.split_once('=')?))) {
            let value = Digits::parse(value).ok_or_else(|| format!("`{word}` has no hexadecimal value"))?;
            match name.strip_prefix('[').and_then(|name| name.strip_suffix(']')) {
                Some(address) => {
                    let address = Digits::parse(address).and_then(|it| it.address());
                    record.stores.push((address.ok_or_else(|| format!("`{word}` has no known address"))?, value));
                }
                None => {
                    let holder = self.holders.get(&name.to_ascii_lowercase());
                    let &holder = holder.ok_or_else(|| format!("the CPU has no register `{name}`"))?;
                    record.registers.push((holder, value, (*word).into()));
                }
            }
        }
        Ok(Some(record))
    }

    fn take(&mut self) -> Result<Option<Record>> {
        self.peek().map(drop).map(|()| self.next.take())
    }
}

/// What the trace has listed so far. A test bench need not list stores or registers, but then it lists none.
#[derive(Default)]
struct Listed {
    registers: bool,
    stores: bool,
}

impl Machine<'_> {
    /// Runs for as long as the trace does. The machine must be [led](crate::Options::is_led).
    pub fn follow(&mut self, name: &str, text: &mut dyn BufRead) -> std::result::Result<Ending, Difference> {
        let mut reader = Reader { name, text, line: 0, holders: holders(self.target), next: None };
        let (mut listed, mut previous) = (Listed::default(), None);
        while let Some(mut record) = reader.take()? {
            let (start, executed) = (self.pc, self.executed);
            let differs = |message: String, address| {
                let error = Diagnostic::error(format!("after {executed} instructions, {message}"));
                Difference { error: record.at.clone().into_iter().fold(error, Diagnostic::at), address }
            };
            if let Some(line) = record.interrupt {
                if !self.interrupt(line)? {
                    return Err(differs(
                        format!("the hardware takes interrupt {line}, which is not allowed"),
                        Some(start),
                    ));
                }
                continue;
            }
            if record.address != Some(start) {
                let theirs = record.address.map_or("an unknown address".into(), |it| format!("{it:#x}"));
                return Err(differs(
                    format!("the hardware goes to {theirs}, and the simulator to {start:#x}"),
                    previous,
                ));
            }
            let before: Vec<_> = (0..self.layout.cells.len()).map(|cell| self.cell(cell)).collect();
            let stop = self
                .run_for(1)
                .map_err(|fault| Difference { error: fault.note("the hardware goes on"), address: Some(start) })?;
            let at = record.at.take();
            // An instruction in a delay slot may have a line of its own.
            if self.executed > executed + 1
                && reader.peek()?.is_some_and(|it| it.address.is_some_and(|it| it != self.pc))
            {
                let slot = reader.take()?.unwrap_or_default();
                record.registers.retain(|earlier| slot.registers.iter().all(|later| later.0 != earlier.0));
                record.registers.extend(slot.registers);
                record.stores.extend(slot.stores);
            }
            (listed.registers, listed.stores) =
                (listed.registers || !record.registers.is_empty(), listed.stores || !record.stores.is_empty());
            if let Some(message) =
                self.other_registers(&record, &before, &listed).or_else(|| self.other_stores(&record, &listed))
            {
                let error = Diagnostic::error(format!("after {executed} instructions, {message}"));
                return Err(Difference { error: at.into_iter().fold(error, Diagnostic::at), address: Some(start) });
            }
            if let Stop::Exit(status) = stop {
                return Ok(Ending::Exit(status));
            }
            previous = Some(start);
        }
        // A test bench mostly ends on the store to the port, before that instruction retires.
        let (pc, executed) = (self.pc, self.executed);
        if let Ok(Stop::Exit(status)) = self.run_for(1) {
            return Ok(Ending::Exit(status));
        }
        (self.pc, self.executed) = (pc, executed);
        Ok(Ending::Early)
    }

    fn other_registers(&mut self, record: &Record, before: &[Wide], listed: &Listed) -> Option<String> {
        let (target, mut named) = (self.target, Vec::new());
        for (holder, value, word) in &record.registers {
            let ours = match *holder {
                Holder::Register(reg) if target.registers[reg].is_constant || reg == target.system.program_counter => {
                    continue;
                }
                Holder::Register(reg) => {
                    if self.journal.is_volatile {
                        self.set_register(reg, &value.number(target.register_bits(reg)));
                    }
                    named.extend(self.layout.pieces[reg].iter().map(|piece| piece.cell));
                    self.register(reg)
                }
                Holder::State(cell) => self.cell(cell),
            };
            if !value.matches(&ours) {
                return Some(format!("the hardware has `{word}`, and the simulator {}", hexadecimal(&ours)));
            }
        }
        // Flags and control registers are compared only where the trace has them.
        let is_general = |reg: Reg| {
            target.registers.classes.iter().any(|it| it.order.iter().any(|&it| target.registers.overlap(it, reg)))
        };
        let is_missing = |&&cell: &&usize| {
            !named.contains(&cell)
                && self.cell(cell) != before[cell]
                && self.layout.cells[cell].reg.some().is_some_and(is_general)
        };
        let &cell = self.journal.cells.iter().find(is_missing).filter(|_| listed.registers)?;
        let name = &self.layout.cells[cell].name;
        Some(format!("the simulator writes `{name}={}`, and the hardware does not", hexadecimal(&self.cell(cell))))
    }

    fn other_stores(&self, record: &Record, listed: &Listed) -> Option<String> {
        // A place counts the bytes that store the words.
        let word = self.target.addressing.data_word;
        let place = |address: u64, index: usize, size: usize| {
            address.wrapping_mul(word.bytes()).wrapping_add(if self.target.is_big_endian {
                size - 1 - index
            } else {
                index
            } as u64)
        };
        let bytes = self.journal.stores.iter().flat_map(|(at, value)| {
            value.bytes().enumerate().map(|(index, byte)| (place(*at, index, value.bytes().len()), byte))
        });
        let mut ours: std::collections::BTreeMap<_, _> =
            bytes.map(|(address, byte)| (address, (byte, false))).collect();
        for (start, value) in &record.stores {
            let size = value.0.len().div_ceil(2).next_multiple_of(word.bytes() as usize);
            for index in 0..size {
                let address = word.address_of(place(*start, index, size));
                let (at, theirs) =
                    (place(*start, index, size), Digits(vec![value.at(2 * index + 1), value.at(2 * index)]));
                let shown = || hexadecimal(&theirs.number(8));
                match ours.get_mut(&at) {
                    None if theirs.0 == [None, None] => {}
                    None => {
                        return Some(format!(
                            "the hardware stores {} at {address:#x}, and the simulator nothing",
                            shown()
                        ));
                    }
                    Some((byte, _)) if !theirs.matches(&Wide::from_u128(8, (*byte).into())) => {
                        return Some(format!(
                            "the hardware stores {} at {address:#x}, and the simulator {byte:02x}",
                            shown()
                        ));
                    }
                    Some((_, is_matched)) => *is_matched = true,
                }
            }
        }
        let (at, (byte, _)) = ours.into_iter().find(|(_, (_, is_matched))| listed.stores && !is_matched)?;
        let address = word.address_of(at);
        Some(format!("the simulator stores {byte:02x} at {address:#x}, and the hardware nothing"))
    }
}
