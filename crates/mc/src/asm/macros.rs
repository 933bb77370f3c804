//! Macros, repetition, conditions and includes.

use std::borrow::Cow;
use std::sync::Arc;

use base::Source;

use super::cursor::{Cursor, Fault, Parsed};
use super::substitution::{is_in_parameter, plain_argument};
use super::{Assembler, Lines};
use crate::origin::Origin;

pub(super) struct Macro {
    name: Vec<u8>,
    parameters: Vec<Parameter>,
    body: Vec<u8>,
}

struct Parameter {
    name: Vec<u8>,
    default: Vec<u8>,
    is_required: bool,
    takes_rest: bool,
}

/// An `.if` that is open.
pub(super) struct Condition {
    pub origin: Origin,
    holds: bool,
    /// Whether no later arm may be taken.
    is_decided: bool,
}

impl Condition {
    pub fn holds(&self) -> bool {
        self.holds
    }
}

/// One of the two texts of `.ifc`, without its quotes.
fn compared<'t>(line: &mut Cursor<'t>, is_last: bool) -> &'t [u8] {
    if line.sees(b"\"") {
        return plain_argument(line);
    }
    let text = line.take_while(|byte| is_last || byte != b',').trim_ascii();
    line.eat(b",");
    text
}

impl Assembler<'_, '_> {
    /// Returns whether `word` is `.if` or one of its kin.
    pub(super) fn conditional(
        &mut self,
        word: &[u8],
        line: &mut Cursor<'_>,
        open: &mut Vec<Condition>,
    ) -> Parsed<bool> {
        if word.starts_with(b".if") {
            let is_decided = !open.iter().all(Condition::holds);
            open.push(Condition { origin: self.stream.origin, holds: false, is_decided });
        } else if !matches!(word, b".else" | b".elseif" | b".endif") {
            return Ok(false);
        }
        let last = open.last_mut().ok_or_else(|| self.error("no `.if` is open"))?;
        if word == b".endif" {
            open.pop();
        } else if last.is_decided {
            last.holds = false;
            line.take_rest();
        } else {
            last.holds = self.test(word, line)?;
            last.is_decided = last.holds;
        }
        Ok(true)
    }

    fn test(&mut self, word: &[u8], line: &mut Cursor<'_>) -> Parsed<bool> {
        Ok(match word {
            b".else" => true,
            b".if" | b".ifne" | b".elseif" => self.number(line)? != 0,
            b".ifeq" => self.number(line)? == 0,
            b".ifgt" => self.number(line)? > 0,
            b".ifge" => self.number(line)? >= 0,
            b".iflt" => self.number(line)? < 0,
            b".ifle" => self.number(line)? <= 0,
            b".ifdef" | b".ifndef" | b".ifnotdef" => {
                let symbol = self.symbol(line)?;
                self.memory.defined.contains(&symbol) == (word == b".ifdef")
            }
            b".ifb" | b".ifnb" => line.take_rest().is_empty() == (word == b".ifb"),
            b".ifc" | b".ifnc" => (compared(line, false) == compared(line, true)) == (word == b".ifc"),
            b".ifeqs" | b".ifnes" => {
                let first = line.string()?;
                line.expect(",")?;
                (first == line.string()?) == (word == b".ifeqs")
            }
            _ => return Err(self.error(format!("unknown directive `{}`", word.escape_ascii())).into()),
        })
    }

    /// Returns whether `name` is one of these directives.
    pub(super) fn macro_directive(&mut self, name: &str, line: &mut Cursor<'_>, lines: &mut Lines<'_>) -> Parsed<bool> {
        match name {
            ".macro" => self.define_macro(line, lines)?,
            ".purgem" => drop(
                self.memory
                    .definitions
                    .macros
                    .remove(&line.name()?.to_ascii_lowercase())
                    .ok_or_else(|| self.error("unknown macro"))?,
            ),
            ".exitm" | ".end" => lines.abandon(),
            ".altmacro" | ".noaltmacro" => self.memory.has_alternate_macros = name == ".altmacro",
            ".rept" | ".rep" => {
                let (count, body) = (self.bounded::<u32>(line)?, self.body(lines, &REPETITIONS, ".endr")?);
                (0..count).try_for_each(|round| self.expand(body, &[], round.into()))?;
            }
            ".irp" | ".irpc" => self.iterate(name == ".irpc", line, lines)?,
            ".include" => {
                let path = self.find_file(line)?;
                self.file(Source::read(&path).map_err(|why| self.error(why.message()))?)?;
            }
            ".err" | ".abort" => return Err(self.error(format!("this `{name}` was reached")).into()),
            ".error" => return Err(self.error(String::from_utf8_lossy(&line.string()?)).into()),
            ".warning" | ".print" => {
                let text = if line.is_done() { b"this `.warning` was reached".to_vec() } else { line.string()? };
                let warning = self.error(String::from_utf8_lossy(&text)).into_warning();
                self.memory.warnings.push(warning);
            }
            ".endm" | ".endr" => return Err(self.error(format!("nothing is open for this `{name}`")).into()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The lines up to the `end` that matches.
    fn body<'t>(&self, lines: &mut Lines<'t>, openers: &[&str], end: &str) -> Parsed<&'t [u8]> {
        let (start, mut depth) = (lines.at, 1);
        while let Some(mut line) = lines.next() {
            let (mut labels_end, mut word) = (line.start, line.name().unwrap_or_default());
            while line.eat(b":") {
                (labels_end, word) = (line.at, line.name().unwrap_or_default());
            }
            let is = |name: &str| word.eq_ignore_ascii_case(name.as_bytes());
            depth += i32::from(openers.iter().copied().any(is)) - i32::from(is(end));
            if depth == 0 {
                return Ok(&lines.text[start..labels_end]);
            }
        }
        Err(self.error(format!("this has no `{end}`")).into())
    }

    fn define_macro(&mut self, line: &mut Cursor<'_>, lines: &mut Lines<'_>) -> Parsed<()> {
        let (name, mut parameters) = (line.name()?.to_ascii_lowercase(), Vec::new());
        line.eat(b",");
        while !line.is_done() {
            let name = line.take_while(is_in_parameter).to_vec();
            if name.is_empty() {
                return Err(line.fault("expected the name of a parameter"));
            }
            let (is_required, takes_rest) = (line.eat(b":req"), line.eat(b":vararg"));
            let default = if line.eat(b"=") { plain_argument(line).to_vec() } else { Vec::new() };
            line.eat(b",");
            parameters.push(Parameter { name, default, is_required, takes_rest });
        }
        let body = self.body(lines, &[".macro"], ".endm")?.to_vec();
        match self.memory.definitions.macros.insert(name.clone(), Arc::new(Macro { name, parameters, body })) {
            Some(_) => Err(self.error("this macro is already defined").into()),
            None => Ok(()),
        }
    }

    pub(super) fn macro_named(&self, name: &[u8]) -> Option<Arc<Macro>> {
        let macros = Some(&self.memory.definitions.macros).filter(|macros| !macros.is_empty())?;
        macros.get(&name.to_ascii_lowercase()).cloned()
    }

    pub(super) fn invoke(&mut self, definition: &Macro, line: &mut Cursor<'_>) -> Parsed<()> {
        let parameters = &definition.parameters;
        let mut values: Vec<Cow<'_, [u8]>> = parameters.iter().map(|it| Cow::from(&it.default)).collect();
        let mut next = 0;
        while !line.is_done() {
            let mut ahead = *line;
            let word = ahead.take_while(is_in_parameter);
            if let Some(named) =
                parameters.iter().position(|it| it.name == word).filter(|_| !ahead.sees(b"==") && ahead.eat(b"="))
            {
                (next, *line) = (named, ahead);
            }
            let parameter = parameters.get(next).ok_or_else(|| line.fault("the macro has no more parameters"))?;
            let value = if parameter.takes_rest { line.take_rest().into() } else { self.macro_argument(line)? };
            if !value.is_empty() {
                values[next] = value;
            }
            next += 1;
        }
        if let Some((it, _)) = parameters.iter().zip(&values).find(|(it, value)| it.is_required && value.is_empty()) {
            return Err(Fault::At(line.start, format!("the macro needs its argument `{}`", it.name.escape_ascii())));
        }
        let bindings: Vec<_> = parameters.iter().zip(&values).map(|(it, value)| (&it.name[..], &value[..])).collect();
        let uses = self.memory.macro_uses.entry(definition.name.clone()).or_default();
        let round = std::mem::replace(uses, *uses + 1);
        self.expand(&definition.body, &bindings, round)
    }

    /// `.irp`, or `.irpc` for each character. Without values, the body is assembled once.
    fn iterate(&mut self, by_characters: bool, line: &mut Cursor<'_>, lines: &mut Lines<'_>) -> Parsed<()> {
        let (parameter, mut values) = (line.take_while(is_in_parameter), Vec::new());
        line.eat(b",");
        while !line.is_done() || values.is_empty() {
            values.push(self.macro_argument(line)?);
        }
        let body = self.body(lines, &REPETITIONS, ".endr")?;
        let mut values: Vec<&[u8]> = values.iter().map(|value| &value[..]).collect();
        if by_characters && !values[0].is_empty() {
            values = values.into_iter().flat_map(|value| value.chunks(1)).collect();
        }
        (0..).zip(values).try_for_each(|(round, value)| self.expand(body, &[(parameter, value)], round))
    }

    fn expand(&mut self, body: &[u8], bindings: &[(&[u8], &[u8])], round: u64) -> Parsed<()> {
        let text = self.substitute(body, bindings, round)?;
        Ok(self.lines(&mut Lines { text: &text, at: 0, start: None })?)
    }
}

const REPETITIONS: [&str; 4] = [".rept", ".rep", ".irp", ".irpc"];
