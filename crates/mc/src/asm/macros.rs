//! Macros, repetition, conditions and includes.

use std::sync::Arc;

use base::Source;

use super::cursor::{Cursor, Fault, Parsed, quoted_len};
use super::{Assembler, Lines};
use crate::origin::Origin;

/// A file that expands more often, or to a longer text, is taken to have no end.
const MOST_EXPANSIONS: u64 = 1 << 22;
const LONGEST_EXPANSION: usize = 1 << 24;

pub(super) struct Macro {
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

fn is_in_parameter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// One argument, without its quotes. It ends at a comma, or at a blank that is next to no operator.
fn argument<'t>(line: &mut Cursor<'t>) -> &'t [u8] {
    let (text, mut len, mut depth) = (line.rest(), 0, 0);
    let is_operator = |byte: Option<&u8>| byte.is_some_and(|byte| b"+-*/&|^<>=".contains(byte));
    let is_joined =
        |len| is_operator(text[..len].trim_ascii_end().last()) || is_operator(text[len..].trim_ascii().first());
    while let Some(&byte) = text.get(len) {
        match byte {
            b'"' => len += quoted_len(&text[len..]) - 1,
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth -= 1,
            b',' if depth <= 0 => break,
            b' ' | b'\t' if depth <= 0 && !is_joined(len) => break,
            _ => {}
        }
        len += 1;
    }
    line.at += len;
    line.eat(b",");
    if let [b'"', inside @ .., b'"'] = &text[..len] { inside } else { text[..len].trim_ascii() }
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
            b".ifdef" | b".ifndef" => {
                let symbol = self.symbol(line)?;
                self.memory.defined.contains(&symbol) == (word == b".ifdef")
            }
            b".ifb" | b".ifnb" => line.take_rest().is_empty() == (word == b".ifb"),
            b".ifc" | b".ifnc" => (argument(line) == argument(line)) == (word == b".ifc"),
            _ => return Err(self.error(format!("unknown directive `{}`", word.escape_ascii())).into()),
        })
    }

    /// Returns whether `name` is one of these directives.
    pub(super) fn macro_directive(&mut self, name: &str, line: &mut Cursor<'_>, lines: &mut Lines<'_>) -> Parsed<bool> {
        match name {
            ".macro" => self.define_macro(line, lines)?,
            ".purgem" => {
                drop(self.memory.definitions.macros.remove(&*line.name()?).ok_or_else(|| self.error("unknown macro"))?)
            }
            ".exitm" | ".end" => lines.abandon(),
            ".rept" => {
                let (count, body) = (self.bounded::<u32>(line)?, self.body(lines, &REPETITIONS, ".endr")?);
                (0..count).try_for_each(|_| self.expand(body, &[]))?;
            }
            ".irp" | ".irpc" => {
                let (parameter, body) = (argument(line), self.body(lines, &REPETITIONS, ".endr")?);
                let mut values: Vec<_> = std::iter::from_fn(|| (!line.is_done()).then(|| argument(line))).collect();
                if name == ".irpc" {
                    values = values.into_iter().flat_map(|value| value.chunks(1)).collect();
                }
                values.into_iter().try_for_each(|value| self.expand(body, &[(parameter, value)]))?;
            }
            ".include" => {
                let path = self.find_file(line)?;
                self.file(Source::read(&path).map_err(|why| self.error(why.message()))?)?;
            }
            ".error" => return Err(self.error(String::from_utf8_lossy(&line.string()?)).into()),
            ".endm" | ".endr" => return Err(self.error(format!("nothing is open for this `{name}`")).into()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The lines up to the `end` that matches.
    fn body<'t>(&self, lines: &mut Lines<'t>, openers: &[&str], end: &str) -> Parsed<&'t [u8]> {
        let (start, mut depth) = (lines.at, 1);
        while let Some(mut line) = lines.next() {
            let word = line.name().unwrap_or_default();
            let is = |name: &str| word.eq_ignore_ascii_case(name.as_bytes());
            depth += i32::from(openers.iter().copied().any(is)) - i32::from(is(end));
            if depth == 0 {
                return Ok(&lines.text[start..line.start]);
            }
        }
        Err(self.error(format!("this has no `{end}`")).into())
    }

    fn define_macro(&mut self, line: &mut Cursor<'_>, lines: &mut Lines<'_>) -> Parsed<()> {
        let (name, mut parameters) = (line.name()?, Vec::new());
        line.eat(b",");
        while !line.is_done() {
            let name = line.take_while(is_in_parameter).to_vec();
            if name.is_empty() {
                return Err(line.fault("expected the name of a parameter"));
            }
            let (is_required, takes_rest) = (line.eat(b":req"), line.eat(b":vararg"));
            let default = if line.eat(b"=") { argument(line).to_vec() } else { Vec::new() };
            line.eat(b",");
            parameters.push(Parameter { name, default, is_required, takes_rest });
        }
        let body = self.body(lines, &[".macro"], ".endm")?.to_vec();
        match self.memory.definitions.macros.insert(name.into(), Arc::new(Macro { parameters, body })) {
            Some(_) => Err(self.error("this macro is already defined").into()),
            None => Ok(()),
        }
    }

    pub(super) fn invoke(&mut self, definition: &Macro, line: &mut Cursor<'_>) -> Parsed<()> {
        let parameters = &definition.parameters;
        let mut bindings: Vec<_> = parameters.iter().map(|it| (&it.name[..], &it.default[..])).collect();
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
            let value = if parameter.takes_rest { line.take_rest() } else { argument(line) };
            if !value.is_empty() {
                bindings[next].1 = value;
            }
            next += 1;
        }
        if let Some((_, (name, _))) =
            parameters.iter().zip(&bindings).find(|(it, given)| it.is_required && given.1.is_empty())
        {
            return Err(Fault::At(line.start, format!("the macro needs its argument `{}`", name.escape_ascii())));
        }
        self.expand(&definition.body, &bindings)
    }

    /// Assembles a body. `\name` is an argument, `\@` counts the expansions, and `\()` only separates.
    fn expand(&mut self, mut body: &[u8], bindings: &[(&[u8], &[u8])]) -> Parsed<()> {
        let mut text = Vec::with_capacity(body.len());
        while let Some(at) = memchr::memchr(b'\\', body).filter(|_| text.len() <= LONGEST_EXPANSION) {
            text.extend(&body[..at]);
            let rest = &body[at + 1..];
            let name = rest.split(|&byte| !is_in_parameter(byte)).next().unwrap_or_default();
            let count = self.memory.expansions.to_string();
            let (len, replacement) = match (bindings.iter().find(|binding| binding.0 == name), rest) {
                (Some(&(_, value)), _) => (name.len(), value),
                (_, [b'@', ..]) => (1, count.as_bytes()),
                (_, [b'(', b')', ..]) => (2, &b""[..]),
                (_, [b'\\', ..]) => (1, &b"\\\\"[..]),
                _ => (0, &b"\\"[..]),
            };
            text.extend(replacement);
            body = &rest[len..];
        }
        text.extend(body);
        self.memory.expansions += 1;
        if self.memory.expansions > MOST_EXPANSIONS || text.len() > LONGEST_EXPANSION {
            return Err(self.error("this expands to too much").into());
        }
        Ok(self.lines(&mut Lines { text: &text, at: 0, start: None })?)
    }
}

const REPETITIONS: [&str; 3] = [".rept", ".irp", ".irpc"];
