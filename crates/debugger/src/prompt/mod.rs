//! A debugger at a prompt, whose commands are spelled like gdb's.

mod looking;
mod running;
mod stops;

use std::io::Write;
use std::sync::atomic::AtomicBool;

use base::{Diagnostic, Result};

use self::running::Pace;
use self::stops::Stopper;
use crate::frames::Frame;
use crate::session::{Halt, Session};
use crate::values::View;

const PROMPT: &str = "(sim) ";

/// The user's side.
pub struct Terminal<'t> {
    /// Gives the next command, or nothing at the end.
    pub read: &'t mut dyn FnMut() -> Option<String>,
    pub out: &'t mut dyn Write,
    pub report: &'t dyn Fn(&Diagnostic),
    /// Whether somebody types the commands. If not, they are echoed, and an empty line repeats nothing.
    pub is_interactive: bool,
    /// Set to stop a program that runs.
    pub interrupt: &'t AtomicBool,
}

struct Prompt<'p, 'a, 't> {
    session: &'p mut Session<'a>,
    terminal: Terminal<'t>,
    /// The number of the frame that commands look at.
    selected: usize,
    /// How many inlined calls start at this instruction, and count as not yet entered.
    unentered: usize,
    stoppers: Vec<Stopper>,
    last_number: usize,
    /// The file and the line with which `list` goes on.
    listed: Option<(usize, u32)>,
    /// The exit or the fault at which the program stands.
    end: Option<Halt>,
}

/// The names, with the one that may be cut short first; what follows them; what it does; and whether it is repeated.
type Command = (&'static str, &'static str, &'static str, bool, fn(&mut Prompt<'_, '_, '_>, &str) -> Result<()>);

#[rustfmt::skip]
const COMMANDS: &[Command] = &[
    ("continue c run r", "", "runs until something stops the program", true, |it, rest| it.go(Pace::Freely, rest)),
    ("step s", "[N]", "runs to the next line, into calls", true, |it, rest| it.go(Pace::Line { enters: true }, rest)),
    ("next n", "[N]", "runs to the next line, over calls", true, |it, rest| it.go(Pace::Line { enters: false }, rest)),
    ("stepi si", "[N]", "runs one instruction", true, |it, rest| it.go(Pace::Instruction { enters: true }, rest)),
    ("nexti ni", "[N]", "runs one instruction, or one call", true, |it, rest| it.go(Pace::Instruction { enters: false }, rest)),
    ("finish", "", "runs until the selected frame returns", true, |it, rest| it.go(Pace::Out, rest)),
    ("break b", "[PLACE] [if CONDITION]", "stops at a function, a [FILE:]LINE or an *ADDRESS", false, |it, rest| it.add_breakpoint(rest)),
    ("watch", "EXPRESSION", "stops when a value in memory changes", false, |it, rest| it.add_watchpoint(rest, false, true)),
    ("rwatch", "EXPRESSION", "stops when it is read", false, |it, rest| it.add_watchpoint(rest, true, false)),
    ("awatch", "EXPRESSION", "stops when it is read or written", false, |it, rest| it.add_watchpoint(rest, true, true)),
    ("delete d", "[NUMBER...]", "removes some breakpoints and watchpoints, or all", false, |it, rest| it.delete(rest)),
    ("backtrace bt where", "[N]", "lists the frames, or the innermost N", false, |it, rest| it.backtrace(rest)),
    ("frame f", "[NUMBER]", "selects a frame", false, |it, rest| it.select(count(rest, it.selected)?)),
    ("up", "[N]", "selects the caller", true, |it, rest| it.select(it.selected.saturating_add(count(rest, 1)?))),
    ("down", "[N]", "selects the callee", true, |it, rest| it.select(it.selected.saturating_sub(count(rest, 1)?))),
    ("print p", "[/x] EXPRESSION", "shows a value, as in `p->next`, `table[0]@4` or `$sp`", false, |it, rest| it.print(rest)),
    ("set", "PLACE = EXPRESSION", "changes a variable, memory or a register", false, |it, rest| it.set(rest)),
    ("x", "[/N(b|h|w|g|i)] ADDRESS", "shows N items of 1, 2, 4 or 8 bytes, or N instructions", false, |it, rest| it.examine(rest)),
    ("info i", "TOPIC", "lists the locals, args, registers or breakpoints", false, |it, rest| it.info(rest)),
    ("list l", "[PLACE]", "shows ten lines of the source", true, |it, rest| it.list(rest)),
    ("disassemble", "[PLACE]", "shows the instructions of a function", false, |it, rest| it.disassemble(rest)),
    ("help h", "", "lists the commands", false, |it, _| it.help()),
    ("quit q exit", "", "ends the session", false, |_, _| Ok(())),
];

/// Obeys commands until they end. Gives the exit or the fault at which the program then stands.
pub fn converse(session: &mut Session<'_>, terminal: Terminal<'_>) -> Result<Option<Halt>> {
    session.machine.keep_registers();
    let mut prompt = Prompt {
        session,
        terminal,
        selected: 0,
        unentered: 0,
        stoppers: Vec::new(),
        last_number: 0,
        listed: None,
        end: None,
    };
    if let Some(why) = prompt.session.info().damage {
        (prompt.terminal.report)(&Diagnostic::warning(format!("some debug information cannot be read: {why}")));
    }
    prompt.show_position(true)?;
    let mut repeated = String::new();
    while let Some(line) = prompt.ask()? {
        let line = if line.is_empty() && prompt.terminal.is_interactive { repeated.clone() } else { line };
        let (word, rest) = line.split_at(line.find(|it: char| it.is_whitespace() || it == '/').unwrap_or(line.len()));
        let outcome = match find(word) {
            _ if line.is_empty() || line.starts_with('#') => Ok(()),
            Ok((names, ..)) if names.starts_with("quit") => break,
            Ok(&(.., is_repeated, obey)) => {
                repeated = if is_repeated { word.into() } else { String::new() };
                obey(&mut prompt, rest.trim())
            }
            Err(unknown) => Err(unknown),
        };
        outcome.unwrap_or_else(|error| (prompt.terminal.report)(&error));
    }
    Ok(prompt.end)
}

fn find(word: &str) -> Result<&'static Command> {
    let named = COMMANDS.iter().find(|command| command.0.split(' ').any(|name| name == word));
    let mut begun = COMMANDS.iter().filter(|command| command.0.starts_with(word));
    named.or_else(|| begun.next().filter(|_| begun.next().is_none())).ok_or_else(|| {
        let names = COMMANDS.iter().filter_map(|command| command.0.split(' ').next());
        Diagnostic::error(format!("there is no command `{}`: try `help`", word.escape_debug())).suggest(word, names)
    })
}

fn count(text: &str, default: usize) -> Result<usize> {
    if text.is_empty() {
        Ok(default)
    } else {
        text.parse().map_err(|_| Diagnostic::error(format!("`{text}` is not a number")))
    }
}

impl<'a> Prompt<'_, 'a, '_> {
    fn write(&mut self, text: &str) -> Result<()> {
        let out = &mut self.terminal.out;
        out.write_all(text.as_bytes())
            .and_then(|()| out.flush())
            .map_err(|why| Diagnostic::error(format!("cannot write: {why}")))
    }

    fn say(&mut self, text: impl Into<String>) -> Result<()> {
        self.write(&(text.into() + "\n"))
    }

    fn ask(&mut self) -> Result<Option<String>> {
        if self.terminal.is_interactive {
            self.write(PROMPT)?;
        }
        let line = (self.terminal.read)().map(|line| line.trim_start_matches('\u{feff}').trim().to_owned());
        match (&line, self.terminal.is_interactive) {
            (None, true) => self.say("")?,
            (Some(line), false) if !line.is_empty() => self.say(format!("{PROMPT}{line}"))?,
            _ => {}
        }
        Ok(line)
    }

    fn frame(&self) -> Frame<'_> {
        if self.selected == 0 {
            self.session.innermost_frame()
        } else {
            self.session.frames().swap_remove(self.selected)
        }
    }

    fn view(&self) -> View<'_, 'a> {
        View { session: self.session, frame: self.frame() }
    }

    fn help(&mut self) -> Result<()> {
        COMMANDS.iter().try_for_each(|(names, rest, about, ..)| {
            let usage = format!("{} {rest}", names.split(' ').take(2).collect::<Vec<_>>().join(", "));
            self.say(format!("{usage:34} {about}"))
        })
    }
}
