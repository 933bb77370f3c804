//! The arguments of macros, and putting them into a body.
//!
//! After `.altmacro`, an argument may be `<text>` or `%expression`, and a body may name a parameter without a backslash.

use std::borrow::Cow;

use super::Assembler;
use super::cursor::{Cursor, Parsed, is_in_name, quoted_len, statements_in};

/// A file that expands more often, or to a longer text, is taken to have no end.
const MOST_EXPANSIONS: u64 = 1 << 22;
const LONGEST_EXPANSION: usize = 1 << 24;

pub(super) fn is_in_parameter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// One argument, without its quotes. It ends at a comma, or at a blank that is next to no operator.
pub(super) fn plain_argument<'t>(line: &mut Cursor<'t>) -> &'t [u8] {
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

/// What is between `<` and its `>`, where `!` takes the next character as it is.
fn bracketed(line: &mut Cursor<'_>) -> Parsed<Vec<u8>> {
    let (mut bytes, mut text, mut depth) = (line.rest().iter().skip(1), Vec::new(), 1);
    while let Some(&byte) = bytes.next() {
        depth += i32::from(byte == b'<') - i32::from(byte == b'>');
        match byte {
            b'!' => text.extend(bytes.next()),
            _ if depth > 0 => text.push(byte),
            _ => {
                line.at = line.text.len() - bytes.len();
                return Ok(text);
            }
        }
    }
    Err(line.fault("this `<` has no `>`"))
}

impl Assembler<'_, '_> {
    pub(super) fn macro_argument<'t>(&mut self, line: &mut Cursor<'t>) -> Parsed<Cow<'t, [u8]>> {
        let text = match line.rest() {
            [b'<', ..] if self.memory.has_alternate_macros => bracketed(line)?,
            [b'%', ..] if self.memory.has_alternate_macros => {
                line.at += 1;
                self.number(line)?.to_string().into()
            }
            _ => return Ok(plain_argument(line).into()),
        };
        line.eat(b",");
        Ok(text.into())
    }

    /// The statements of a body. `\name` is an argument, `\@` counts all expansions, `\+` is `round`, and `\()` only
    /// separates.
    pub(super) fn substitute(&mut self, mut body: &[u8], bindings: &[(&[u8], &[u8])], round: u64) -> Parsed<Vec<u8>> {
        let (mut text, is_alternate) = (Vec::with_capacity(body.len()), self.memory.has_alternate_macros);
        let (count, round) = (self.memory.expansions.to_string(), round.to_string());
        let bound = |text: &[u8], is_inside: fn(u8) -> bool| {
            let name = text.split(|&byte| !is_inside(byte)).next().unwrap_or_default();
            (name.len(), bindings.iter().find(|binding| binding.0 == name).map(|binding| binding.1))
        };
        let mut locals: Vec<(&[u8], Vec<u8>)> = Vec::new();
        while !body.is_empty() && text.len() <= LONGEST_EXPANSION {
            let (len, replacement) = match body {
                [b'\\', rest @ ..] => match (bound(rest, is_in_parameter), rest) {
                    ((len, Some(value)), _) => (1 + len, value),
                    (_, [b'@', ..]) => (2, count.as_bytes()),
                    (_, [b'+', ..]) => (2, round.as_bytes()),
                    (_, [b'(', b')', ..]) => (3, &[][..]),
                    (_, [b'\\', ..]) => (2, &body[..2]),
                    _ => (1, &body[..1]),
                },
                _ if !is_alternate => {
                    let len = memchr::memchr(b'\\', body).unwrap_or(body.len());
                    (len, &body[..len])
                }
                [b'&', rest @ ..] if bound(rest, is_in_name).1.is_some() => (1, &[][..]),
                _ => match bound(body, is_in_name) {
                    (0, _) => (1, &body[..1]),
                    (len, Some(value)) => (len + usize::from(body.get(len) == Some(&b'&')), value),
                    (len, None) if body[..len].eq_ignore_ascii_case(b"local") && starts_statement(&text) => {
                        let end = memchr::memchr(b'\n', body).unwrap_or(body.len());
                        for name in body[len..end].split(|&byte| byte == b',').map(<[u8]>::trim_ascii) {
                            locals.push((name, [b".LL", count.as_bytes(), b"_", name].concat()));
                        }
                        (end, &[][..])
                    }
                    (len, None) => {
                        (len, locals.iter().find(|it| *it.0 == body[..len]).map_or(&body[..len], |it| &it.1))
                    }
                },
            };
            text.extend(replacement);
            body = &body[len..];
        }
        self.memory.expansions += 1;
        if self.memory.expansions > MOST_EXPANSIONS || text.len() > LONGEST_EXPANSION {
            return Err(self.error("this expands to too much").into());
        }
        // An argument that was in quotes may hold several statements.
        Ok(statements_in(&text, &self.stream.target.dialect).map_err(|_| self.error("a comment has no end"))?)
    }
}

fn starts_statement(before: &[u8]) -> bool {
    before.iter().rfind(|byte| !matches!(byte, b' ' | b'\t')).is_none_or(|&byte| byte == b'\n')
}
