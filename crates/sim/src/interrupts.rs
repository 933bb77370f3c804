//! What happens between instructions: interrupts, exceptions and sleep.
//!
//! Whether the CPU takes an interrupt depends on the lines and on its own state. The lines change only at a device's
//! deadline or by an interpreted instruction, and a block ends with any instruction that changes that state. So it is
//! enough to look at those moments, and every interrupt is taken after exactly the right instruction.

use base::Result;
use target::Opcode;
use target::semantics::BehaviourId;
use target::semantics::cells::{Argument, Decoded};

use crate::bus::{Access, Journal};
use crate::failure::Failure;
use crate::machine::{Machine, Stop};

type Attempt<T> = std::result::Result<T, Failure>;

impl Machine<'_> {
    /// Runs a hook on the CPU, which goes on where the hook says. Gives its answer, or `None` if it is empty.
    fn run_hook(&mut self, hook: BehaviourId, numbers: [u64; 2]) -> Attempt<Option<i64>> {
        let Some(hook) = hook.some() else { return Ok(None) };
        let arguments = numbers.map(|number| Argument::Number(number as i64));
        let decoded = Decoded { opcode: Opcode::NONE, arguments: &arguments, address: self.pc, end: self.pc };
        let (processor, mut access) = (self.state.processor(), Access::new(&mut self.board, Some(&mut self.devices)));
        self.pc = processor.execute(&self.target.semantics.behaviours[hook], decoded, self.pc, &mut access)?;
        if !processor.written.is_empty() || !access.stores.is_empty() {
            self.journal =
                Journal { cells: processor.written.clone(), stores: access.stores, is_volatile: access.is_volatile };
        }
        Ok(Some(access.answer as i64))
    }

    fn selected(&mut self) -> Attempt<Option<u64>> {
        let line = self.run_hook(self.target.system.board.interrupts.select, [0; 2])?;
        Ok(line.map(|line| line as u64).filter(|&line| line < 64))
    }

    fn wakes(&mut self) -> Attempt<bool> {
        let answer = self.run_hook(self.target.system.board.interrupts.wakes, [0; 2])?;
        Ok(answer.map_or(self.board.lines != 0, |answer| answer != 0))
    }

    /// Brings the devices up to date, and takes an interrupt if one is due. Says whether the CPU can execute.
    fn serve(&mut self) -> Attempt<bool> {
        let interrupts = self.target.system.board.interrupts;
        if self.board.now >= self.devices.deadline {
            self.devices.update(&mut self.board)?;
        }
        if let Some(line) = self.selected()? {
            return self.enter(line).map(|()| true);
        }
        self.is_waiting = self.is_waiting && !self.wakes()?;
        Ok(!self.is_waiting && self.run_hook(interrupts.sleeps, [0; 2])?.unwrap_or(0) == 0)
    }

    fn enter(&mut self, line: u64) -> Attempt<()> {
        let (interrupts, interrupted) = (self.target.system.board.interrupts, self.pc);
        self.journal = Journal::default();
        let call = self.interruption();
        self.run_hook(interrupts.enter, [line, 0])?;
        self.stop_at_entry = self.follow_entry(call);
        self.devices.acknowledge(line, &mut self.board)?;
        self.count(self.pc, 0, interrupts.cycles.into());
        self.board.now += u64::from(interrupts.cycles);
        (self.is_waiting, self.entered) = (false, Some((interrupted, line)));
        Ok(())
    }

    /// Takes an interrupt on a line from 0 to 63 now, as if only that line were raised. Says whether the CPU would.
    pub fn interrupt(&mut self, line: u8) -> Result<bool> {
        self.board.lines = 1 << line;
        let entered = self.selected().and_then(|line| line.map(|line| self.enter(line)).transpose());
        entered.map(|entered| entered.is_some()).map_err(|failure| self.fault(&failure.message(self.target), self.pc))
    }

    /// Leaves `needs_attention` set if the CPU is asleep.
    #[cold]
    pub(crate) fn attend(&mut self) -> Result<Option<Stop>> {
        match self.serve() {
            Ok(is_awake) => self.needs_attention = !is_awake,
            Err(failure) => return self.stop(failure, self.pc),
        }
        if let Some((interrupted, line)) = self.entered {
            self.trace_entry(interrupted, &format!("interrupt {line}"))?;
        }
        if self.needs_attention {
            let until = self.next_wake_up("the CPU sleeps, and no interrupt can come")?;
            (self.asleep, self.naps) = (self.asleep + until - self.board.now, self.naps + 1);
            self.board.now = until;
        }
        Ok(self.stop_at_entry.take().or_else(|| Some(Stop::Watched { address: self.board.watched.take()? })))
    }

    /// The cycle before which nothing happens to a CPU that does nothing itself. It is a fault if nothing ever will.
    pub(crate) fn next_wake_up(&mut self, complaint: &str) -> Result<u64> {
        let lines = std::mem::replace(&mut self.board.lines, self.devices.possible_lines());
        let listens = self.selected().is_ok_and(|line| line.is_some()) || self.is_waiting && self.wakes() == Ok(true);
        self.board.lines = lines;
        match self.devices.alarm() {
            Some(_) if listens => Ok(self.devices.deadline.max(self.board.now)),
            None if listens && self.devices.is_starved() => {
                self.board.console.peek(true);
                self.devices.deadline = self.board.now;
                Ok(self.board.now)
            }
            _ => Err(self.fault(complaint, self.pc)),
        }
    }

    /// Enters the CPU's handler for the failure of the instruction at `address`, or else stops.
    pub(crate) fn fail(&mut self, failure: Failure, address: u64) -> Result<Option<Stop>> {
        let (start, entries) = (self.pc, &self.target.system.board.exceptions);
        let entry =
            failure.exception().and_then(|(kind, value)| Some((entries.iter().find(|it| it.0 == kind)?.1, value)));
        self.board.watched = None;
        // A handler that cannot even start would be entered for ever.
        let is_double = self
            .last_exception
            .replace((start, self.executed))
            .is_some_and(|(at, executed)| at == start && self.executed <= executed + 1);
        let Some((hook, value)) = entry.filter(|_| !is_double) else { return self.stop(failure, address) };
        self.journal = Journal::default();
        let call = self.interruption();
        match self.run_hook(hook, [value, (address != start).into()]) {
            Ok(Some(_)) => {
                (self.needs_attention, self.naps) = (true, self.naps + 1);
                self.trace_entry(start, &format!("exception: {}", failure.message(self.target)))?;
                Ok(self.follow_entry(call))
            }
            Err(exit @ Failure::Exit(_)) => self.stop(exit, address),
            _ => self.stop(failure, address),
        }
    }

    fn stop(&mut self, failure: Failure, address: u64) -> Result<Option<Stop>> {
        self.exception = failure.exception().map(|(kind, _)| kind);
        match failure {
            Failure::Exit(status) => Ok(Some(Stop::Exit(status))),
            _ => Err(self.fault(&failure.message(self.target), address)),
        }
    }
}
