//! A machine under supervision: its stack is guarded, and its faults come with a backtrace.

use std::cell::OnceCell;

use base::Diagnostic;
use mc::Object;
use sim::{Machine, Stop, Watch};
use target::Target;
use target::board::Exception;
use target::system::Memory;

use crate::guard::{Guard, Overflow};
use crate::info::{Info, Place};
use crate::symbols::Symbols;

/// So many instructions run before anybody looks whether the user wants to stop them.
pub(crate) const SLICE: u64 = 1 << 18;
/// Of a longer backtrace, a fault shows so many frames from either end.
const FRAMES_SHOWN: [usize; 2] = [12, 6];

/// Why a program does not go on.
pub enum Halt {
    Exit(u64),
    Breakpoint,
    /// With the address that was accessed.
    Watched(u64),
    Paused,
    /// With the exception that a CPU would have taken.
    Fault(Diagnostic, Option<Exception>),
}

pub struct Session<'a> {
    pub machine: Machine<'a>,
    /// Whether a stack that runs into other data is a fault.
    pub checks_stack: bool,
    pub(crate) target: &'a Target,
    pub(crate) symbols: Symbols<'a>,
    info: OnceCell<Info<'a>>,
    guard: Guard<'a>,
    watches: Vec<Watch>,
}

impl<'a> Session<'a> {
    pub fn new(target: &'a Target, memories: &[Memory], image: &'a Object, mut machine: Machine<'a>) -> Self {
        let symbols = Symbols::new(image);
        let guard = Guard::new(target, memories, &symbols, &mut machine);
        Self { machine, checks_stack: true, target, symbols, info: OnceCell::new(), guard, watches: Vec::new() }
    }

    /// It is read when it is first needed.
    pub fn info(&self) -> &Info<'a> {
        self.info.get_or_init(|| Info::read(self.target, &self.symbols))
    }

    pub(crate) fn set_watchpoints(&mut self, watches: Vec<Watch>) {
        self.watches = watches;
    }

    /// Runs at most so many instructions.
    pub fn resume(&mut self, steps: u64) -> Halt {
        let end = self.machine.executed().saturating_add(steps);
        loop {
            let watches: Vec<_> = self.watches.iter().chain(&self.guard.heap_watch).cloned().collect();
            self.machine.set_watchpoints(&watches);
            let (overflow, site, watched) = match self.machine.run_for(end.saturating_sub(self.machine.executed())) {
                Ok(Stop::Exit(status)) => return Halt::Exit(status),
                Ok(Stop::Breakpoint) => return Halt::Breakpoint,
                Ok(Stop::Paused) => return Halt::Paused,
                Err(fault) => {
                    return Halt::Fault(self.with_backtrace(fault, self.machine.pc()), self.machine.exception());
                }
                Ok(Stop::LeftStack(departure)) => {
                    (self.guard.follow(departure, &mut self.machine, &self.symbols), departure.site, departure.watched)
                }
                Ok(Stop::Watched { address }) => {
                    let has_heap_moved = self.guard.heap_watch.as_ref().is_some_and(|it| it.range.contains(&address));
                    let overflow = has_heap_moved.then(|| self.guard.follow_heap(&mut self.machine)).flatten();
                    (overflow, self.machine.pc(), Some(address))
                }
            };
            if let Some(overflow) = overflow.filter(|_| self.checks_stack) {
                return Halt::Fault(self.overflow(overflow, site), Some(Exception::BadStore));
            }
            if let Some(address) = watched.filter(|it| self.watches.iter().any(|watch| watch.range.contains(it))) {
                return Halt::Watched(address);
            }
        }
    }

    fn overflow(&self, Overflow(what, floor): Overflow, site: u64) -> Diagnostic {
        let pointer = self.machine.stack_pointer();
        let fault = Diagnostic::error(format!("a stack overflow: the stack has run {what}"))
            .note(self.machine.describe(site))
            .note(format!("the stack pointer is {pointer:#x}, and must not go below {floor:#x}"));
        // A call that overflows has already been entered.
        let is_call =
            self.machine.calls().last().is_some_and(|call| call.site == site && call.callee == self.machine.pc());
        self.with_backtrace(fault, if is_call { self.machine.pc() } else { site })
    }

    /// The innermost source line becomes the fault's place.
    fn with_backtrace(&self, fault: Diagnostic, pc: u64) -> Diagnostic {
        let (frames, [inner, outer]) = (self.frames_from(pc), FRAMES_SHOWN);
        let mut text = String::from("the backtrace is:");
        for (number, frame) in frames.iter().enumerate() {
            if number < inner || number + outer >= frames.len() {
                text += &format!("\n#{number:<2} {}", frame.describe(self, ""));
                let is_repeated = |&place: &Place| {
                    number > 0
                        && frames[number - 1].place.is_some_and(|it| (it.file, it.line) == (place.file, place.line))
                };
                let line = frame
                    .place
                    .filter(|it| !is_repeated(it))
                    .and_then(|place| self.info().lines.text(place.file, place.line));
                text.extend(line.map(|line| format!("\n      {}", line.trim())));
            } else if number == inner {
                text += &format!("\n    ... {} more", frames.len() - inner - outer);
            }
        }
        let mut fault = fault.note(text);
        if let Some(why) = self.info().damage {
            fault = fault.note(format!("some debug information cannot be read: {why}"));
        }
        let place = frames.iter().find_map(|frame| frame.place);
        place.into_iter().fold(fault, |fault, place| fault.at(self.info().lines.locate(place)))
    }
}

impl Session<'_> {
    /// The address of the word that a byte pointer points into, and the number of the byte.
    fn split(&self, pointer: u64) -> (u64, usize) {
        let shift = self.target.byte_pointer_shift();
        (pointer >> shift, (pointer & ops::low_mask(shift)) as usize)
    }

    pub(crate) fn peek_bytes(&self, pointer: u64, size: usize) -> Option<&[u8]> {
        let (address, byte) = self.split(pointer);
        self.machine.peek(address, byte.checked_add(size)?).map(|bytes| &bytes[byte..])
    }

    /// Says whether there is memory.
    pub(crate) fn poke_bytes(&mut self, pointer: u64, bytes: &[u8]) -> bool {
        let (address, byte) = self.split(pointer);
        let Some(before) = self.machine.peek(address, byte) else { return false };
        self.machine.poke(address, &[before, bytes].concat())
    }
}
