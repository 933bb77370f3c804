//! The words of a statement, and splitting a file into statements.

use std::borrow::Cow;

use base::{Diagnostic, Result, Source, Span};
use target::Dialect;

pub(super) enum Fault {
    /// At an offset in the text that is being read.
    At(usize, String),
    Reported(Diagnostic),
}

impl From<Diagnostic> for Fault {
    fn from(error: Diagnostic) -> Self {
        Self::Reported(error)
    }
}

pub(super) type Parsed<T> = std::result::Result<T, Fault>;

/// The text with blanks for its comments and newlines for its separators, so that every offset stays.
pub(super) fn statements_of(source: &Source, dialect: &Dialect) -> Result<Vec<u8>> {
    statements_in(&source.bytes, dialect).map_err(|at| source.error(Span::new(at, at + 2), "this comment has no end"))
}

/// The same. It fails with the start of a comment that has no end.
pub(super) fn statements_in(bytes: &[u8], dialect: &Dialect) -> std::result::Result<Vec<u8>, usize> {
    let (mut text, mut at, mut starts_line) = (bytes.to_vec(), 0, true);
    let starts = |rest: &[u8], mark: &str| !mark.is_empty() && rest.starts_with(mark.as_bytes());
    while let Some(rest @ &[first, ..]) = bytes.get(at..) {
        let (len, filler) = match rest {
            [b'"', ..] => (quoted_len(rest), None),
            [b'\'', b'\\', _, b'\'', ..] => (4, None),
            [b'\'', _, b'\'', ..] => (3, None),
            [b'\r', ..] => (1, Some(b'\n')),
            // A no-break space, as web pages indent with.
            [0xc2, 0xa0, ..] => (2, Some(b' ')),
            [b'/', b'*', inside @ ..] => (memchr::memmem::find(inside, b"*/").ok_or(at)? + 4, Some(b' ')),
            _ if starts(rest, &dialect.comment) || starts(rest, "//") || starts_line && first == b'#' => {
                (memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()), Some(b' '))
            }
            _ if starts(rest, &dialect.separator) => (dialect.separator.len(), Some(b'\n')),
            _ => (1, None),
        };
        if let Some(filler) = filler {
            text[at..at + len].fill(filler);
        }
        starts_line = matches!(first, b'\n' | b'\r') || starts_line && first.is_ascii_whitespace();
        at += len;
    }
    Ok(text)
}

/// The length of the string that `text` starts with, up to its closing quote or the end of its line.
pub(super) fn quoted_len(text: &[u8]) -> usize {
    let mut len = 1;
    loop {
        match text[len..] {
            [] | [b'\n', ..] => return len,
            [b'"', ..] => return len + 1,
            [b'\\', b'"' | b'\\', ..] => len += 2,
            _ => len += 1,
        }
    }
}

pub(super) fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

/// A place in one statement. Every method passes over blanks first.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    /// It ends with the statement.
    pub text: &'t [u8],
    pub start: usize,
    pub at: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t [u8], start: usize) -> Self {
        Self { text, start, at: start }
    }

    pub fn whole(&self) -> Cow<'t, str> {
        String::from_utf8_lossy(self.text[self.start..].trim_ascii())
    }

    pub fn rest(&mut self) -> &'t [u8] {
        let rest = self.text[self.at..].trim_ascii_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    /// Where the next word starts.
    pub fn mark(&mut self) -> usize {
        self.rest();
        self.at
    }

    pub fn take_rest(&mut self) -> &'t [u8] {
        self.take_while(|_| true).trim_ascii_end()
    }

    pub fn is_done(&mut self) -> bool {
        self.rest().is_empty()
    }

    pub fn sees(&mut self, token: &[u8]) -> bool {
        self.rest().get(..token.len()).is_some_and(|start| start.eq_ignore_ascii_case(token))
    }

    pub fn eat(&mut self, token: &[u8]) -> bool {
        let is_there = self.sees(token);
        self.at += if is_there { token.len() } else { 0 };
        is_there
    }

    pub fn fault(&mut self, message: impl Into<String>) -> Fault {
        Fault::At(self.mark(), message.into())
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token.as_bytes()) { Ok(()) } else { Err(self.fault(format!("expected `{token}`"))) }
    }

    pub fn finish(&mut self) -> Parsed<()> {
        if self.is_done() { Ok(()) } else { Err(self.fault("expected the end of the statement")) }
    }

    pub fn take_while(&mut self, mut wanted: impl FnMut(u8) -> bool) -> &'t [u8] {
        let rest = self.rest();
        let len = rest.iter().position(|&byte| !wanted(byte)).unwrap_or(rest.len());
        self.at += len;
        &rest[..len]
    }

    /// A word, or anything in quotes.
    pub fn name(&mut self) -> Parsed<Cow<'t, [u8]>> {
        match self.rest() {
            [b'"', ..] => self.string().map(Cow::Owned),
            [first, ..] if is_in_name(*first) && *first != b'$' => Ok(self.take_while(is_in_name).into()),
            _ => Err(self.fault("expected a name")),
        }
    }

    pub fn string(&mut self) -> Parsed<Vec<u8>> {
        let (start, mut bytes) = (self.mark(), Vec::new());
        self.expect("\"")?;
        loop {
            match self.text.get(self.at) {
                None => return Err(Fault::At(start, "this string does not end on its line".into())),
                Some(b'"') => break,
                Some(_) => bytes.push(self.character()?),
            }
        }
        self.at += 1;
        Ok(bytes)
    }

    /// One byte of a string, or an escape. Blanks count here.
    pub fn character(&mut self) -> Parsed<u8> {
        let rest = &self.text[self.at..];
        let digits = |skip: usize, most, radix| {
            let values = rest[skip..].iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
            values.fold((skip, 0u8), |(len, sum), digit| (len + 1, (u32::from(sum) * radix + digit) as u8))
        };
        let (len, byte) = match *rest {
            [b'\\', b'0'..=b'7', ..] => digits(1, 3, 8),
            [b'\\', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => digits(2, usize::MAX, 16),
            [b'\\', letter, ..] if let Some(at) = memchr::memchr(letter, b"abfnrtv\\\"'") => {
                (2, b"\x07\x08\x0c\n\r\t\x0b\\\"'"[at])
            }
            [b'\\', ..] | [] => return Err(Fault::At(self.at, "unknown escape".into())),
            [byte, ..] => (1, byte),
        };
        self.at += len;
        Ok(byte)
    }
}
