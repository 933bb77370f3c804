//! Tokens. The lexer never fails: what it cannot read becomes a token that no rule of the parser accepts.

use std::borrow::Cow;
use std::ops::Range;

use base::Span;

use ir::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tok {
    End,
    Word,
    /// A word, a number or a string, with the colon after it.
    Label,
    Integer,
    /// A decimal fraction, or any form that starts with `0x`.
    Float,
    String,
    /// `%name`, `@name` and `$name`, quoted, numbered or neither.
    Local,
    Global,
    Comdat,
    MetaName,
    MetaNumber,
    /// `#7`.
    Group,
    /// `#dbg_value` and the like.
    Record,
    Ellipsis,
    Punct(u8),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Tok,
    pub start: u32,
    pub end: u32,
    /// The value of its digits, if it has nothing else but a sigil, a sign or a colon, and they are few.
    digits: u32,
}

const NOT_A_NUMBER: u32 = u32::MAX;

impl Token {
    #[inline]
    pub fn new(kind: Tok, text: Range<usize>, number: Option<u32>) -> Self {
        Self { kind, start: text.start as u32, end: text.end as u32, digits: number.unwrap_or(NOT_A_NUMBER) }
    }

    /// Its text in `bytes`, without a sigil, quotes or a colon.
    #[inline]
    pub fn name(self, bytes: &[u8]) -> &[u8] {
        let raw = &bytes[self.start as usize..self.end as usize];
        let name = match self.kind {
            Tok::Label => &raw[..raw.len() - 1],
            Tok::Local | Tok::Global | Tok::Comdat | Tok::MetaName => &raw[1..],
            _ => raw,
        };
        if let [b'"', inner @ .., b'"'] = name { inner } else { name }
    }

    pub fn span(self) -> Span {
        Span { start: self.start, end: self.end }
    }

    pub fn is_numbered(self) -> bool {
        self.digits != NOT_A_NUMBER
    }

    pub fn number(self) -> u32 {
        self.digits
    }
}

const IN_NAME: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

/// How many bytes at the start could be part of a name.
#[inline]
pub(super) fn name_length(text: &[u8]) -> usize {
    text.iter().position(|&byte| !IN_NAME[usize::from(byte)]).unwrap_or(text.len())
}

/// The count and the value of one to four digits at the start, found without a branch for each.
#[inline(always)]
fn short_number(text: &[u8]) -> Option<(usize, u32)> {
    const EACH: u64 = u64::MAX / 0xff;
    let values = u64::from_le_bytes(*text.first_chunk()?) ^ (EACH * u64::from(b'0'));
    // A carry can only spoil the bytes after the first that is no digit.
    let others = (values.wrapping_add(EACH * (0x80 - 10)) | values) & (EACH * 0x80);
    let count = others.trailing_zeros() / 8;
    (1..=4).contains(&count).then(|| {
        let digits = (values as u32) << (32 - 8 * count);
        let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff;
        (count as usize, (pairs & 0xff) * 100 + (pairs >> 16))
    })
}

/// Takes a text and the digits after it off `rest`, if both are there.
#[inline(always)]
pub(super) fn number_after<const N: usize>(rest: &mut &[u8], text: &[u8; N]) -> Option<u32> {
    let after = rest.strip_prefix(text)?;
    if let Some((count, number)) = short_number(after) {
        *rest = &after[count..];
        return Some(number);
    }
    let (mut count, mut number) = (0, 0u32);
    while let digit @ b'0'..=b'9' = *after.get(count)? {
        (count, number) = (count + 1, number.wrapping_mul(10).wrapping_add(u32::from(digit - b'0')));
    }
    (1..=9).contains(&count).then(|| {
        *rest = &after[count..];
        number
    })
}

#[derive(Clone)]
pub(crate) struct Lexer<'s> {
    pub bytes: &'s [u8],
    /// The next token.
    pub token: Token,
    /// Where the token before it ended.
    pub previous_end: u32,
}

impl<'s> Lexer<'s> {
    pub fn new(bytes: &'s [u8], at: usize) -> Self {
        let token = Token { kind: Tok::End, start: 0, end: 0, digits: NOT_A_NUMBER };
        let mut lexer = Self { bytes, token, previous_end: 0 };
        lexer.seek(at);
        lexer
    }

    /// Goes on at an offset.
    pub fn seek(&mut self, at: usize) {
        self.token.end = at.min(self.bytes.len()) as u32;
        self.advance();
    }

    #[inline]
    pub fn take(&mut self) -> Token {
        let token = self.token;
        self.advance();
        token
    }

    /// Takes a label. LLVM pads that to the column of a comment.
    pub fn take_label(&mut self) -> Token {
        let label = self.token;
        let padding = self.bytes[label.end as usize..].as_chunks::<8>().0.iter().take_while(|&it| it == b"        ");
        self.seek(label.end as usize + 8 * padding.count());
        self.previous_end = label.end;
        label
    }

    /// The text from the next token on.
    #[inline]
    pub fn rest(&self) -> &'s [u8] {
        &self.bytes[self.token.start as usize..]
    }

    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    /// The common tokens come first, in a function small enough to need no frame.
    pub fn advance(&mut self) {
        self.previous_end = self.token.end;
        let mut start = self.token.end as usize;
        self.token.digits = NOT_A_NUMBER;
        if self.bytes[start..].starts_with(b"\n  ") {
            start += 3;
        }
        while matches!(self.byte(start), b' ' | b'\n') {
            start += 1;
        }
        let (kind, end) = match self.byte(start) {
            b'a'..=b'z' => self.or_label(Tok::Word, self.name_end(start + 1)),
            b'%' if self.byte(start + 1).is_ascii_digit() => (Tok::Local, self.digits(start + 1)),
            first @ (b',' | b'=' | b'(' | b')' | b'[' | b']') => (Tok::Punct(first), start + 1),
            b'0'..=b'9' if matches!(self.byte(start + 1), b',' | b'\n' | b' ') => (Tok::Integer, self.digits(start)),
            _ => return self.advance_from(start),
        };
        self.token = Token { kind, start: start as u32, end: end as u32, digits: self.token.digits };
    }

    #[inline(never)]
    fn advance_from(&mut self, mut start: usize) {
        let (kind, end) = loop {
            break match self.byte(start) {
                b' ' | b'\n' | b'\t' | b'\r' => {
                    start += 1;
                    continue;
                }
                b';' => {
                    start = self.line_end(start);
                    continue;
                }
                // A no-break space, as in text that was copied from a web page.
                0xc2 if self.byte(start + 1) == 0xa0 => {
                    start += 2;
                    continue;
                }
                b'/' if self.byte(start + 1) == b'*'
                    && let Some(length) = memchr::memmem::find(&self.bytes[start + 2..], b"*/") =>
                {
                    start += length + 4;
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.or_label(Tok::Word, self.name_end(start + 1)),
                b'%' => self.sigil(Tok::Local, start),
                b'0'..=b'9' | b'-' | b'+' => self.numeral(start),
                b'@' => self.sigil(Tok::Global, start),
                b'!' => self.number_or_name(Tok::MetaNumber, Tok::MetaName, start),
                b'#' => self.number_or_name(Tok::Group, Tok::Record, start),
                first => self.rare(first, start),
            };
        };
        self.token = Token { kind, start: start as u32, end: end as u32, digits: self.token.digits };
    }

    #[inline(always)]
    fn rare(&mut self, first: u8, start: usize) -> (Tok, usize) {
        match first {
            b'"' if let Some(end) = self.after(b'"', start + 1) => self.or_label(Tok::String, end),
            b'$' | b'.' if self.byte(self.name_end(start)) == b':' => (Tok::Label, self.name_end(start) + 1),
            b'$' => self.sigil(Tok::Comdat, start),
            b'.' if self.bytes[start..].starts_with(b"...") => (Tok::Ellipsis, start + 3),
            0 if start == self.bytes.len() => (Tok::End, start),
            _ => (Tok::Punct(first), start + 1),
        }
    }

    fn line_end(&self, from: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.bytes[from..]).map_or(self.bytes.len(), |length| from + length)
    }

    /// The offset after the next `byte`.
    fn after(&self, byte: u8, from: usize) -> Option<usize> {
        memchr::memchr(byte, &self.bytes[from..]).map(|length| from + length + 1)
    }

    #[inline]
    fn name_end(&self, mut at: usize) -> usize {
        while IN_NAME[usize::from(self.byte(at))] {
            at += 1;
        }
        at
    }

    #[inline]
    fn or_label(&self, kind: Tok, end: usize) -> (Tok, usize) {
        if self.byte(end) == b':' { (Tok::Label, end + 1) } else { (kind, end) }
    }

    /// Notes the value of the digits at `start`, and returns their end.
    #[inline(always)]
    fn digits(&mut self, start: usize) -> usize {
        if let Some((count, value)) = self.bytes.get(start..).and_then(short_number) {
            self.token.digits = value;
            return start + count;
        }
        let mut at = start;
        let mut value = 0u32;
        while let digit @ b'0'..=b'9' = self.byte(at) {
            value = value.wrapping_mul(10).wrapping_add(u32::from(digit - b'0'));
            at += 1;
        }
        self.token.digits = if (1..=9).contains(&(at - start)) { value } else { NOT_A_NUMBER };
        at
    }

    #[inline(always)]
    fn sigil(&mut self, kind: Tok, start: usize) -> (Tok, usize) {
        match self.byte(start + 1) {
            b'"' if let Some(end) = self.after(b'"', start + 2) => (kind, end),
            _ => self.number_or_name(kind, kind, start),
        }
    }

    #[inline(always)]
    fn number_or_name(&mut self, number: Tok, name: Tok, start: usize) -> (Tok, usize) {
        match self.byte(start + 1) {
            b'0'..=b'9' => (number, self.digits(start + 1)),
            next if IN_NAME[usize::from(next)] => (name, self.name_end(start + 2)),
            _ => (Tok::Punct(self.byte(start)), start + 1),
        }
    }

    #[inline(always)]
    fn numeral(&mut self, start: usize) -> (Tok, usize) {
        let first_digit = start + usize::from(!self.byte(start).is_ascii_digit());
        let digits_end = self.digits(first_digit);
        let mut end = self.name_end(digits_end);
        if end == digits_end && end > first_digit {
            return self.or_label(Tok::Integer, end);
        }
        self.token.digits = NOT_A_NUMBER;
        if self.byte(end) == b'+' && self.byte(end - 1).eq_ignore_ascii_case(&b'e') {
            end = self.name_end(end + 1);
        }
        let is_float = digits_end > first_digit && matches!(self.byte(digits_end), b'.' | b'x');
        self.or_label(if is_float { Tok::Float } else { Tok::Word }, end)
    }

    /// All of a token's text.
    #[inline]
    pub fn raw(&self, token: Token) -> &'s [u8] {
        &self.bytes[token.start as usize..token.end as usize]
    }

    /// Its text without a sigil, quotes or a colon.
    #[inline]
    pub fn name(&self, token: Token) -> &'s [u8] {
        token.name(self.bytes)
    }

    /// The same, with `\\` and `\41` undone.
    pub fn text(&self, token: Token) -> Text<'s> {
        let name = self.name(token);
        if !name.contains(&b'\\') {
            return Cow::Borrowed(name);
        }
        let mut text = Vec::with_capacity(name.len());
        unescape(name, &mut text);
        Cow::Owned(text)
    }

    /// The name of a global, which `@7` has too.
    pub fn global_name(&self, token: Token) -> Text<'s> {
        if token.is_numbered() { format!("__unnamed_{}", token.number()).into_bytes().into() } else { self.text(token) }
    }

    /// The value of an integer token, if it fits.
    #[inline]
    pub fn small_integer(&self, token: Token) -> Option<i64> {
        if token.is_numbered() {
            let magnitude = i64::from(token.digits);
            return Some(if self.byte(token.start as usize) == b'-' { -magnitude } else { magnitude });
        }
        std::str::from_utf8(self.raw(token)).ok()?.parse().ok()
    }

    /// Skips from the next token, an opening parenthesis or brace, past its partner. Returns whether there is one.
    pub fn skip_group(&mut self) -> bool {
        let (open, close) = if self.token.kind == Tok::Punct(b'(') { (b'(', b')') } else { (b'{', b'}') };
        let mut at = self.token.end as usize;
        let mut depth = 1usize;
        while let Some(length) = memchr::memchr3(open, close, b'"', &self.bytes[at..]) {
            let passed = &self.bytes[at..at + length];
            let found = self.bytes[at + length];
            at += length + 1;
            if memchr::memrchr3(b'\n', b'\r', b';', passed).is_some_and(|last| passed[last] == b';') {
                at = self.line_end(at);
            } else if found == b'"' {
                at = self.after(b'"', at).unwrap_or(self.bytes.len());
            } else if found == open {
                depth += 1;
            } else if depth == 1 {
                self.seek(at);
                return true;
            } else {
                depth -= 1;
            }
        }
        self.seek(self.bytes.len());
        false
    }
}

pub(crate) fn unescape(mut rest: &[u8], out: &mut Vec<u8>) {
    let hex = |digit: u8| char::from(digit).to_digit(16);
    while let [first, after @ ..] = rest {
        let (byte, length) = match (first, after) {
            (b'\\', [b'\\', ..]) => (b'\\', 2),
            (b'\\', [high, low, ..]) if let (Some(high), Some(low)) = (hex(*high), hex(*low)) => {
                ((high * 16 + low) as u8, 3)
            }
            _ => (*first, 1),
        };
        out.push(byte);
        rest = &rest[length..];
    }
}
