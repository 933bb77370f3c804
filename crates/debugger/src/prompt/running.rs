//! The commands that run the program.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::Ordering;

use base::{Diagnostic, Result};

use super::{Prompt, count};
use crate::info::Entry;
use crate::session::{Halt, SLICE};

#[derive(Clone, Copy)]
pub(super) enum Pace {
    Freely,
    Line { enters: bool },
    Instruction { enters: bool },
    Out,
}

/// Why the program has not got as far as it was to.
pub(super) enum Cause {
    /// What a breakpoint, a watchpoint or the user's interrupt says.
    Told(String),
    Ended(Halt),
}

type Progress = ControlFlow<Cause>;

impl Prompt<'_, '_, '_> {
    pub(super) fn go(&mut self, pace: Pace, rest: &str) -> Result<()> {
        if let Some(Halt::Exit(_)) = self.end {
            return Err(Diagnostic::error("the program has ended"));
        }
        if matches!(pace, Pace::Line { .. }) && self.session.info().lines.is_empty() {
            return Err(Diagnostic::error("the program has no lines").note("compile it with `-g`, or use `stepi`"));
        }
        if matches!(pace, Pace::Out) && self.selected + 1 == self.session.frames().len() {
            return Err(Diagnostic::error("the outermost frame has no caller"));
        }
        let (times, before) = (count(rest, 1)?, self.whereabouts());
        self.arm();
        self.terminal.interrupt.store(false, Ordering::Relaxed);
        let progress = (0..times).try_for_each(|_| match pace {
            Pace::Freely => self.run_out_of(0),
            Pace::Line { enters } => self.step_line(enters),
            Pace::Instruction { enters } => self.step_instruction(enters),
            Pace::Out => self.finish(),
        });
        (self.selected, self.listed, self.end) = (self.unentered, None, None);
        match progress {
            Continue(()) if matches!(pace, Pace::Instruction { .. }) => self.show_instruction(),
            Continue(()) => self.show_position(self.whereabouts() != before),
            Break(Cause::Told(text)) => self.say(text).and_then(|()| self.show_position(true)),
            Break(Cause::Ended(halt)) => match self.end.insert(halt) {
                &mut Halt::Exit(status) => self.say(format!("The program has ended with the status {}.", status as u8)),
                Halt::Fault(fault, _) => Err(fault.clone()),
                _ => Ok(()),
            },
        }
    }

    fn depth(&self) -> usize {
        self.session.machine.calls().len()
    }

    /// How many inlined calls the program is in, within the innermost real one.
    fn inlining(&self) -> usize {
        self.session.innermost_frames().len() - 1
    }

    fn whereabouts(&self) -> (usize, Option<Entry>) {
        (self.depth(), self.session.innermost_frames().get(self.unentered).and_then(|it| it.scopes.last().copied()))
    }

    /// That of the frame which lies so many inlined calls out.
    fn line(&self, frame: usize) -> Option<(usize, u32)> {
        self.session.innermost_frames().get(frame)?.place.map(|place| (place.file, place.line))
    }

    /// Runs some instructions, but not past anything that the user wants to stop at.
    fn advance(&mut self, steps: u64) -> Progress {
        let moment = |this: &Self| (this.session.machine.executed(), this.session.machine.pc());
        let before = moment(self);
        self.unentered = 0;
        let mut halt = self.session.resume(steps);
        if matches!(halt, Halt::Breakpoint) && moment(self) == before {
            halt = self.session.resume(steps);
        }
        let told = match halt {
            Halt::Exit(_) | Halt::Fault(..) => return Break(Cause::Ended(halt)),
            Halt::Watched(address) => self.watchpoint_at(address),
            Halt::Breakpoint | Halt::Paused => None,
        };
        let interrupted = || self.terminal.interrupt.load(Ordering::Relaxed).then(|| "Interrupted.".into());
        let told = told.or_else(|| self.breakpoint_here().filter(|_| moment(self) != before)).or_else(interrupted);
        told.map_or(Continue(()), |text| Break(Cause::Told(text)))
    }

    /// Until fewer calls than `depth` are open.
    fn run_out_of(&mut self, depth: usize) -> Progress {
        self.session.machine.pause_below(depth);
        let mut progress = Continue(());
        while self.depth() >= depth && progress.is_continue() {
            progress = self.advance(SLICE);
        }
        self.session.machine.pause_below(0);
        progress
    }

    fn step_instruction(&mut self, enters: bool) -> Progress {
        let depth = self.depth();
        self.advance(1)?;
        if enters { Continue(()) } else { self.run_out_of(depth + 1) }
    }

    /// Interrupts are not stepped into, nor are functions without lines.
    fn step_line(&mut self, enters: bool) -> Progress {
        if enters && self.unentered > 0 {
            self.unentered -= 1;
            return Continue(());
        }
        let is_lost = !self.session.info().lines.covers(self.session.machine.pc());
        let (mut depth, mut inlining, mut line) =
            (self.depth(), self.inlining().saturating_sub(self.unentered), self.line(self.unentered));
        loop {
            self.advance(1)?;
            if let Some(call) = self.session.machine.calls().get(depth) {
                let (info, pc) = (self.session.info(), self.session.machine.pc());
                match (info.lines.covers(pc), call.is_interrupt) {
                    (true, false) if enters || is_lost => return self.run_prologue(info.after_prologue(pc)),
                    (false, false) if is_lost => depth += 1,
                    _ => self.run_out_of(depth + 1)?,
                }
            }
            let (lines, pc) = (&self.session.info().lines, self.session.machine.pc());
            if self.depth() < depth {
                if !lines.covers(pc) && !is_lost {
                    return Continue(());
                }
                (depth, inlining, line) = (self.depth(), self.inlining(), None);
            }
            let Some(deeper) = lines.starts_statement(pc).then(|| self.inlining().saturating_sub(inlining)) else {
                continue;
            };
            let is_new = self.line(deeper) != line;
            if is_new || enters && deeper > 0 {
                self.unentered = deeper - usize::from(!is_new);
                return Continue(());
            }
        }
    }

    /// A path may lead past the prologue's end without meeting it.
    fn run_prologue(&mut self, body: u64) -> Progress {
        let (depth, start) = (self.depth(), self.session.machine.pc());
        while self.depth() == depth && (start..body).contains(&self.session.machine.pc()) {
            self.step_instruction(false)?;
        }
        Continue(())
    }

    fn finish(&mut self) -> Progress {
        let frames = self.session.frames();
        let returns = frames[..=self.selected].iter().filter(|frame| !frame.is_inlined()).count();
        let inlining = frames[self.selected + 1..].iter().take_while(|frame| frame.is_inlined()).count();
        let (depth, is_inlined) = (self.depth().saturating_sub(returns), frames[self.selected].is_inlined());
        self.selected = 0;
        self.run_out_of(depth + 1)?;
        while is_inlined && self.depth() == depth && self.inlining() > inlining {
            self.step_instruction(false)?;
        }
        Continue(())
    }
}
