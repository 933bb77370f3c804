//! Breakpoints and watchpoints.

use base::{Diagnostic, Result};
use sim::Watch;

use super::{Prompt, count};
use crate::values::{Home, Value, View};

pub(super) struct Stopper {
    number: usize,
    /// As the user gave it.
    text: String,
    kind: Kind,
}

enum Kind {
    Breakpoint {
        addresses: Vec<u64>,
        condition: Option<String>,
    },
    /// `owner` is the depth and the stack pointer of the call whose frame the value is in.
    Watchpoint {
        watch: Watch,
        value: Value,
        shown: String,
        owner: Option<(usize, u64)>,
    },
}

impl Prompt<'_, '_, '_> {
    /// The addresses of a function, a `[FILE:]LINE` or an `*ADDRESS`, of which there is at least one.
    pub(super) fn addresses(&self, place: &str) -> Result<Vec<u64>> {
        let (info, symbols) = (self.session.info(), &self.session.symbols);
        if let Some(address) = place.strip_prefix('*') {
            let view = self.view();
            return Ok(vec![view.integer(&view.value(address)?)? as u64]);
        }
        let mut found = match self.source_line(place)? {
            _ if place.is_empty() => vec![self.frame().activation.pc],
            Some((files, line)) => info.starts_of_line(&files, line),
            None => info.entrances(place),
        };
        found.extend(symbols.address(place).filter(|&address| found.is_empty() && symbols.is_code(address)));
        if found.is_empty() {
            return Err(
                Diagnostic::error(format!("the program has no code for `{place}`")).suggest(place, symbols.names())
            );
        }
        Ok(found)
    }

    /// The files and the line of a `[FILE:]LINE`. The file is that of the frame, or else that of `main`.
    pub(super) fn source_line(&self, place: &str) -> Result<Option<(Vec<usize>, u32)>> {
        let (lines, (name, line)) = (&self.session.info().lines, place.rsplit_once(':').unwrap_or(("", place)));
        let Ok(line) = line.parse() else { return Ok(None) };
        let files =
            if name.is_empty() { Vec::from_iter(self.current_line().map(|it| it.0)) } else { lines.files_named(name) };
        if files.is_empty() {
            return Err(
                Diagnostic::error(format!("the program has no lines for `{place}`")).note("compile it with `-g`")
            );
        }
        Ok(Some((files, line)))
    }

    pub(super) fn current_line(&self) -> Option<(usize, u32)> {
        let main = || self.session.info().lines.place_at(self.session.symbols.address("main")?);
        self.frame().place.or_else(main).map(|place| (place.file, place.line))
    }

    fn add(&mut self, text: &str, kind: Kind) -> Result<()> {
        self.last_number += 1;
        let stopper = Stopper { number: self.last_number, text: text.into(), kind };
        self.say(self.describe(&stopper)).map(|()| self.stoppers.push(stopper))
    }

    pub(super) fn add_breakpoint(&mut self, text: &str) -> Result<()> {
        let padded = format!(" {text}");
        let (place, condition) = padded.split_once(" if ").map_or((text, None), |it| (it.0.trim(), Some(it.1.into())));
        self.add(text, Kind::Breakpoint { addresses: self.addresses(place)?, condition })
    }

    pub(super) fn add_watchpoint(&mut self, text: &str, reads: bool, writes: bool) -> Result<()> {
        let (view, machine) = (self.view(), &self.session.machine);
        let value = view.value(text)?;
        let (address, size) = match value.home {
            Home::Memory(address) => (address, view.size(&value.ty).unwrap_or(1)),
            Home::Field(address, size, ..) => (address, size),
            Home::Elsewhere(..) => return Err(Diagnostic::error("only a value in memory can be watched")),
        };
        // A symbol without a type has the CPU's own address, and a variable of C a byte pointer.
        let shift =
            if matches!(value.ty, crate::info::Type::Void) { 0 } else { self.session.target.byte_pointer_shift() };
        let (address, end) = (address >> shift, address.saturating_add(size).div_ceil(1 << shift));
        let owner = machine
            .calls()
            .iter()
            .rposition(|call| address < call.stack)
            .filter(|_| address >= machine.stack_pointer());
        let owner = owner.map(|depth| (depth, machine.calls()[depth].stack));
        let (watch, shown) = (Watch { range: address..end, reads, writes }, view.show(&value, false));
        self.add(text, Kind::Watchpoint { watch, value, shown, owner })
    }

    pub(super) fn delete(&mut self, numbers: &str) -> Result<()> {
        let numbers = numbers.split_whitespace().map(|word| count(word, 0)).collect::<Result<Vec<_>>>()?;
        if let Some(number) = numbers.iter().find(|&&number| self.stoppers.iter().all(|it| it.number != number)) {
            return Err(Diagnostic::error(format!("there is no breakpoint {number}")));
        }
        self.stoppers.retain(|it| !numbers.is_empty() && !numbers.contains(&it.number));
        Ok(())
    }

    fn describe(&self, Stopper { number, text, kind }: &Stopper) -> String {
        let Kind::Breakpoint { addresses, .. } = kind else { return format!("Watchpoint {number}: {text}") };
        let lines = &self.session.info().lines;
        let place = lines.place_at(addresses[0]).map(|it| format!(", {}:{}", lines.name(it.file), it.line));
        let others = (addresses.len() > 1).then(|| format!(" and {} more", addresses.len() - 1));
        format!(
            "Breakpoint {number}: {text}, at {:#x}{}{}",
            addresses[0],
            place.unwrap_or_default(),
            others.unwrap_or_default()
        )
    }

    pub(super) fn stoppers(&self) -> Vec<String> {
        self.stoppers.iter().map(|stopper| self.describe(stopper)).collect()
    }

    /// Tells the machine of them all.
    pub(super) fn arm(&mut self) {
        let (mut all, mut watches) = (Vec::new(), Vec::new());
        let view = View { session: self.session, frame: self.session.innermost_frame() };
        for stopper in &mut self.stoppers {
            match &mut stopper.kind {
                Kind::Breakpoint { addresses, .. } => all.extend_from_slice(addresses),
                Kind::Watchpoint { watch, value, shown, .. } => {
                    watches.push(watch.clone());
                    *shown = view.show(value, false);
                }
            }
        }
        self.session.machine.set_breakpoints(&all);
        self.session.set_watchpoints(watches);
    }

    /// What to say, if one stops the program here. A condition that cannot be computed does.
    pub(super) fn breakpoint_here(&self) -> Option<String> {
        self.stoppers.iter().find_map(|Stopper { number, kind, .. }| {
            let Kind::Breakpoint { addresses, condition } = kind else { return None };
            addresses.contains(&self.session.machine.pc()).then_some(())?;
            let view = View { session: self.session, frame: self.session.innermost_frame() };
            match condition.as_ref().map_or(Ok(true), |condition| view.is_true(&view.value(condition)?)) {
                Ok(holds) => holds.then(|| format!("Breakpoint {number}")),
                Err(why) => Some(format!("Breakpoint {number}, whose condition fails: {}", why.message())),
            }
        })
    }

    /// The same after an access. One whose frame has gone is deleted.
    pub(super) fn watchpoint_at(&mut self, address: u64) -> Option<String> {
        let view = View { session: self.session, frame: self.session.innermost_frame() };
        let (calls, mut told) = (self.session.machine.calls(), Vec::new());
        self.stoppers.retain_mut(|Stopper { number, text, kind }| {
            let Kind::Watchpoint { watch, value, shown, owner } = kind else { return true };
            if owner.is_some_and(|(depth, stack)| calls.get(depth).is_none_or(|call| call.stack != stack)) {
                told.push(format!("Watchpoint {number} is deleted, since the frame of {text} has gone"));
                return false;
            }
            let old = std::mem::replace(shown, view.show(value, false));
            if old != *shown && watch.writes {
                told.push(format!("Watchpoint {number}: {text}\nOld value = {old}\nNew value = {shown}"));
            } else if watch.reads && watch.range.contains(&address) {
                told.push(format!("Watchpoint {number}: {text}\nValue = {shown}"));
            }
            true
        });
        (!told.is_empty()).then(|| told.join("\n"))
    }
}
