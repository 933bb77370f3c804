//! The commands that show or change what the program has.

use base::{Diagnostic, Result};
use gimli::constants as dw;

use super::{Prompt, count};
use crate::frames::Frame;
use crate::info::Entry;
use crate::values::{Outcome, Value, View};

const LINES_LISTED: u32 = 10;
/// The most items or instructions that one command shows.
const MOST_ITEMS: usize = 1 << 12;

/// Splits off a format such as `/4w`.
fn format_of(text: &str) -> (&str, &str) {
    let Some(rest) = text.strip_prefix('/') else { return ("", text) };
    rest.split_once(char::is_whitespace).unwrap_or((rest, ""))
}

fn assignments(view: &View<'_, '_>, variables: Vec<Entry>, show: impl Fn(&Value) -> String) -> Vec<String> {
    let named = variables.into_iter().filter_map(|it| Some((view.session.info().name(it)?, it)));
    let written = named.filter(|(name, _)| !name.starts_with("__vla_expr"));
    written.map(|(name, variable)| format!("{name} = {}", show(&view.variable(variable)))).collect()
}

impl Prompt<'_, '_, '_> {
    fn say_all(&mut self, lines: Vec<String>) -> Result<()> {
        lines.into_iter().try_for_each(|line| self.say(line))
    }

    fn heading(&self, frame: Frame<'_>) -> String {
        let view = View { session: self.session, frame };
        let arguments = assignments(&view, view.variables(dw::DW_TAG_formal_parameter), |it| view.show_briefly(it));
        let list = if view.frame.scopes.is_empty() { String::new() } else { format!("({})", arguments.join(", ")) };
        view.frame.describe(self.session, &list)
    }

    fn source(&self, file: usize, line: u32) -> Option<String> {
        self.session.info().lines.text(file, line).map(|text| format!("{line:<5} {text}"))
    }

    fn instruction(&self, address: u64) -> String {
        let text = self.session.machine.text_at(address).unwrap_or_else(|| "(no instruction)".into());
        let mark = if address == self.session.machine.pc() { "=>" } else { "  " };
        format!("{mark} {address:#x}{}: {text}", self.session.symbols.remark(address, true))
    }

    /// The line of the selected frame, or its instruction.
    pub(super) fn show_position(&mut self, with_heading: bool) -> Result<()> {
        let frame = self.frame();
        let source = frame.place.and_then(|place| self.source(place.file, place.line));
        let heading = (with_heading || source.is_none())
            .then(|| format!("#{:<2} {}", self.selected, self.heading(frame.clone())));
        let line = source.unwrap_or_else(|| self.instruction(frame.activation.pc));
        self.say_all(heading.into_iter().chain([line]).collect())
    }

    pub(super) fn show_instruction(&mut self) -> Result<()> {
        self.say(self.instruction(self.session.machine.pc()))
    }

    pub(super) fn select(&mut self, number: usize) -> Result<()> {
        if number >= self.session.frames().len() {
            return Err(Diagnostic::error(format!("there is no frame {number}")));
        }
        (self.selected, self.listed) = (number, None);
        self.show_position(true)
    }

    pub(super) fn backtrace(&mut self, rest: &str) -> Result<()> {
        let frames = self.session.frames().into_iter().take(count(rest, usize::MAX)?).enumerate();
        self.say_all(frames.map(|(number, frame)| format!("#{number:<2} {}", self.heading(frame))).collect())
    }

    pub(super) fn print(&mut self, rest: &str) -> Result<()> {
        let (view, (format @ ("" | "x" | "d"), text)) = (self.view(), format_of(rest)) else {
            return Err(Diagnostic::error("the only formats are `/x` and `/d`"));
        };
        let show = |value: &Value| view.show(value, format == "x");
        let shown = match view.evaluate(text)? {
            Outcome::Value(value) => show(&value),
            Outcome::Run(values) => format!("{{{}}}", values.iter().map(show).collect::<Vec<_>>().join(", ")),
            _ => return self.set(text),
        };
        self.say(format!("{} = {shown}", text.trim()))
    }

    pub(super) fn set(&mut self, rest: &str) -> Result<()> {
        let text = ["var ", "variable "].into_iter().find_map(|word| rest.strip_prefix(word)).unwrap_or(rest);
        match self.view().evaluate(text)? {
            Outcome::Store(address, bytes) if self.session.poke_bytes(address, &bytes) => {}
            Outcome::Store(address, _) => return Err(Diagnostic::error(format!("there is no memory at {address:#x}"))),
            Outcome::SetRegister(reg, number) => self.session.machine.set_register(reg, &number),
            Outcome::Jump(address) => self.session.machine.set_pc(address),
            _ => return Err(Diagnostic::error("`set` needs an assignment, such as `count = 3`")),
        }
        // A change of the program counter may have taken frames away.
        self.selected = self.selected.min(self.session.frames().len() - 1);
        self.unentered = self.unentered.min(self.session.innermost_frames().len() - 1);
        Ok(())
    }

    fn instructions(&self, start: u64) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(start), |&address| self.session.machine.after_instruction(address)).take(MOST_ITEMS)
    }

    pub(super) fn examine(&mut self, rest: &str) -> Result<()> {
        let (view, (format, text)) = (self.view(), format_of(rest));
        let (digits, letters) = format.split_at(format.find(|it: char| !it.is_ascii_digit()).unwrap_or(format.len()));
        let (value, number) = (view.value(text)?, count(digits, 1)?.min(MOST_ITEMS));
        let address = view.cpu_address(&value, view.integer(&value)? as u64);
        let size = match letters.trim_matches('x') {
            "i" => {
                return self.say_all(self.instructions(address).take(number).map(|it| self.instruction(it)).collect());
            }
            "" if !self.session.target.addressing.data_word.is_byte() => return self.examine_words(address, number),
            _ if !self.session.target.addressing.data_word.is_byte() => {
                return Err(Diagnostic::error("memory counts words, so the only format is `i`"));
            }
            "" => self.session.info().pointer_bytes as usize,
            letter => {
                1 << ["b", "h", "w", "g"].iter().position(|&it| it == letter).ok_or_else(|| {
                    Diagnostic::error(format!("`{letter}` is no format: there are `b`, `h`, `w`, `g` and `i`"))
                })?
            }
        };
        let row = |(index, bytes): (usize, &[u8])| {
            let start = address.wrapping_add((index * (16 / size * size)) as u64);
            let words = bytes.chunks(size).map(|word| mc::read_word(word, self.session.target.is_big_endian));
            let heading = format!("{start:#x}{}:", self.session.symbols.remark(start, false));
            words.fold(heading, |row, word| format!("{row} {word:0digits$x}", digits = 2 * size))
        };
        self.say_all(
            view.memory(address, (number * size) as u64)?.chunks(16 / size * size).enumerate().map(row).collect(),
        )
    }

    fn examine_words(&mut self, address: u64, count: usize) -> Result<()> {
        const IN_A_ROW: usize = 8;
        let (target, word) = (self.session.target, self.session.target.addressing.data_word);
        let missing = || Diagnostic::error(format!("there is no memory for {count} words at {address:#x}"));
        let bytes = self.session.machine.peek(address, count * word.bytes() as usize).ok_or_else(missing)?;
        let row = |(start, bytes): (u64, &[u8])| {
            let (remark, words) =
                (self.session.symbols.remark(start, false), word.hexadecimal(bytes, target.is_big_endian));
            format!("{start:#x}{remark}: {}", words.trim_end())
        };
        self.say_all(
            (address..).step_by(IN_A_ROW).zip(bytes.chunks(IN_A_ROW * word.bytes() as usize)).map(row).collect(),
        )
    }

    pub(super) fn info(&mut self, topic: &str) -> Result<()> {
        let (view, machine) = (self.view(), &self.session.machine);
        let variables = |tag| assignments(&view, view.variables(tag), |it| view.show(it, false));
        let lines = match ["locals", "args", "registers", "breakpoints"].into_iter().find(|it| it.starts_with(topic)) {
            Some("locals") => variables(dw::DW_TAG_variable),
            Some("args") => variables(dw::DW_TAG_formal_parameter),
            Some("registers") => {
                let all = format!("pc={:x} {}", machine.pc(), machine.registers());
                all.split(' ').collect::<Vec<_>>().chunks(6).map(|row| row.join(" ")).collect()
            }
            Some(_) => self.stoppers(),
            None => return Err(Diagnostic::error("the topics are `locals`, `args`, `registers` and `breakpoints`")),
        };
        if lines.is_empty() { self.say("There are none.") } else { self.say_all(lines) }
    }

    pub(super) fn list(&mut self, place: &str) -> Result<()> {
        let around = |(file, line): (usize, u32)| (file, line.saturating_sub(LINES_LISTED / 2).max(1));
        let start = match self.source_line(place)? {
            _ if place.is_empty() => self.listed.or_else(|| self.current_line().map(around)),
            Some((files, line)) => Some(around((files[0], line))),
            None => self.session.info().lines.place_at(self.addresses(place)?[0]).map(|it| around((it.file, it.line))),
        };
        let (file, first) =
            start.ok_or_else(|| Diagnostic::error("this code has no lines").note("compile it with `-g`"))?;
        let end = first.saturating_add(LINES_LISTED);
        let lines: Vec<_> = (first..end).map_while(|line| self.source(file, line)).collect();
        if lines.is_empty() {
            return Err(Diagnostic::error(format!(
                "cannot read line {first} of {}",
                self.session.info().lines.name(file)
            )));
        }
        self.listed = Some((file, end));
        self.say_all(lines)
    }

    /// Each line of the source stands before its instructions.
    pub(super) fn disassemble(&mut self, place: &str) -> Result<()> {
        let (symbols, address) = (&self.session.symbols, self.addresses(place)?[0]);
        let start_of = |address: u64| symbols.of_code(address).map(|(_, distance)| address - distance);
        let start = start_of(address)
            .ok_or_else(|| Diagnostic::error(format!("no function is at {address:#x}: try `x/10i`")))?;
        let (mut lines, mut last) = (Vec::new(), None);
        for address in self.instructions(start).take_while(|&it| start_of(it) == Some(start)) {
            let line = self.session.info().lines.place_at(address).map(|place| (place.file, place.line));
            lines.extend(
                line.filter(|_| std::mem::replace(&mut last, line) != line).and_then(|it| self.source(it.0, it.1)),
            );
            lines.push(self.instruction(address));
        }
        self.say_all(lines)
    }
}
