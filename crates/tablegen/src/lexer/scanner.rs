//! The tokens and preprocessor lines of one file.

use base::{Diagnostic, Result, Span};

use super::Tok;
use crate::operator::{Op, SPELLINGS};
use crate::store::{Store, Sym};

pub(super) enum Lexeme {
    Token(Tok),
    Directive(Directive),
}

#[derive(Clone, Copy)]
pub(super) enum Directive {
    Define(Sym),
    If { name: Sym, is_defined: bool },
    Else,
    EndIf,
}

pub(super) struct Scanner<'a> {
    text: &'a [u8],
    base: usize,
    /// Where the current lexeme starts.
    start: usize,
    at: usize,
    /// Whether only blanks and comments precede `at` on its line.
    starts_line: bool,
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn intern(store: &mut Store, text: &[u8]) -> Sym {
    store.intern(&String::from_utf8_lossy(text))
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8], base: usize) -> Self {
        Self { text, base, start: 0, at: 0, starts_line: true }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    fn span(&self) -> Span {
        Span::new(self.base + self.start, self.base + self.at)
    }

    fn error(&self, store: &Store, message: impl Into<String>) -> Diagnostic {
        store.error(self.span(), message)
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let len = rest.iter().position(|&byte| !wanted(byte)).unwrap_or(rest.len());
        self.at += len;
        &rest[..len]
    }

    pub fn next(&mut self, store: &mut Store) -> Result<(Lexeme, Span)> {
        self.skip_blanks(store)?;
        self.start = self.at;
        let is_directive = self.at_directive();
        self.starts_line = false;
        let lexeme =
            if is_directive { Lexeme::Directive(self.directive(store)?) } else { Lexeme::Token(self.token(store)?) };
        Ok((lexeme, self.span()))
    }

    /// Passes over lines that a conditional leaves out.
    pub fn skip_to_directive(&mut self, store: &Store) -> Result<()> {
        loop {
            self.skip_blanks(store)?;
            if self.rest().is_empty() || self.at_directive() {
                return Ok(());
            }
            self.take_while(|byte| !matches!(byte, b'\n' | b'\r'));
        }
    }

    fn skip_blanks(&mut self, store: &Store) -> Result<()> {
        loop {
            match self.rest() {
                [b'\n' | b'\r', ..] => (self.at, self.starts_line) = (self.at + 1, true),
                [b' ' | b'\t', ..] => self.at += 1,
                // A no-break space, as web pages indent with.
                [0xc2, 0xa0, ..] => self.at += 2,
                [b'/', b'/', ..] => drop(self.take_while(|byte| !matches!(byte, b'\n' | b'\r'))),
                [b'/', b'*', ..] => self.skip_comment(store)?,
                _ => return Ok(()),
            }
        }
    }

    /// Comments nest.
    fn skip_comment(&mut self, store: &Store) -> Result<()> {
        let (start, mut depth) = (self.base + self.at, 0);
        loop {
            match self.rest() {
                [b'/', b'*', ..] => (self.at, depth) = (self.at + 2, depth + 1),
                [b'*', b'/', ..] => (self.at, depth) = (self.at + 2, depth - 1),
                [] => return Err(store.error(Span::new(start, start + 2), "this comment has no end")),
                _ => self.at += 1,
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    fn at_directive(&self) -> bool {
        let [b'#', rest @ ..] = self.rest() else { return false };
        let word = rest.split(|&byte| !is_word(byte)).next().unwrap_or_default();
        self.starts_line && matches!(word, b"define" | b"ifdef" | b"ifndef" | b"else" | b"endif")
    }

    fn directive(&mut self, store: &mut Store) -> Result<Directive> {
        self.at += 1;
        let directive = match self.take_while(is_word) {
            b"else" => Directive::Else,
            b"endif" => Directive::EndIf,
            b"define" => Directive::Define(self.macro_name(store)?),
            word => Directive::If { name: self.macro_name(store)?, is_defined: word == b"ifdef" },
        };
        let end = self.at;
        self.skip_blanks(store)?;
        if !self.starts_line && !self.rest().is_empty() {
            return Err(store.error(Span::at((self.base + self.at) as u32), "only a comment may follow a directive"));
        }
        (self.at, self.starts_line) = (end, false);
        Ok(directive)
    }

    fn macro_name(&mut self, store: &mut Store) -> Result<Sym> {
        self.take_while(|byte| matches!(byte, b' ' | b'\t'));
        self.name(store, "expected the name of a macro")
    }

    fn name(&mut self, store: &mut Store, complaint: &str) -> Result<Sym> {
        match self.take_while(is_word) {
            [] | [b'0'..=b'9', ..] => Err(self.error(store, complaint)),
            name => Ok(intern(store, name)),
        }
    }

    fn token(&mut self, store: &mut Store) -> Result<Tok> {
        let (len, tok) = match *self.rest() {
            [] => (0, Tok::End),
            [b'-' | b'+', b'0'..=b'9', ..] => return self.number(store, 1, 10),
            [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => return self.number(store, 2, 16),
            [b'0', b'b', b'0' | b'1', ..] => return self.number(store, 2, 2),
            [first, ..] if is_word(first) => return self.word(store),
            [b'"', ..] => return self.string(store),
            [b'[', b'{', ..] => return self.code(store),
            [b'!', ..] => return self.operator(store),
            [b'$', ..] => {
                self.at += 1;
                return self.name(store, "expected a name after `$`").map(Tok::Label);
            }
            [b'.', b'.', b'.', ..] => (3, Tok::Ellipsis),
            [byte, ..] if b"-+[]{}()<>:;,.=?#".contains(&byte) => (1, Tok::Punct(byte)),
            _ => return Err(self.error(store, "unexpected character")),
        };
        self.at += len;
        Ok(tok)
    }

    /// A name may start with digits.
    fn word(&mut self, store: &mut Store) -> Result<Tok> {
        let word = self.take_while(is_word);
        if word.iter().all(u8::is_ascii_digit) {
            self.at = self.start;
            return self.number(store, 0, 10);
        }
        Ok(Tok::reserved(word).unwrap_or_else(|| Tok::Name(intern(store, word))))
    }

    fn number(&mut self, store: &Store, prefix: usize, radix: u32) -> Result<Tok> {
        let is_negative = self.rest()[0] == b'-';
        self.at += prefix;
        let digits = self.take_while(|byte| char::from(byte).is_digit(radix));
        let size = u64::from_str_radix(&String::from_utf8_lossy(digits), radix).ok();
        let number =
            size.and_then(|size| if is_negative { 0i64.checked_sub_unsigned(size) } else { Some(size as i64) });
        let number = number.ok_or_else(|| self.error(store, "this number does not fit in 64 bits"))?;
        Ok(if radix == 2 { Tok::Binary(number, digits.len() as u32) } else { Tok::Int(number) })
    }

    fn string(&mut self, store: &mut Store) -> Result<Tok> {
        let mut text = Vec::new();
        self.at += 1;
        loop {
            text.extend(self.take_while(|byte| !matches!(byte, b'"' | b'\\' | b'\n' | b'\r')));
            text.push(match *self.rest() {
                [b'"', ..] => break,
                [b'\\', escaped @ (b'\\' | b'\'' | b'"'), ..] => escaped,
                [b'\\', b't', ..] => b'\t',
                [b'\\', b'n', ..] => b'\n',
                [b'\\', ..] => {
                    let span = Span::at((self.base + self.at) as u32);
                    return Err(store.error(span, r#"unknown escape: there are \\, \', \", \t and \n"#));
                }
                _ => return Err(self.error(store, "this string does not end on its line")),
            });
            self.at += 2;
        }
        self.at += 1;
        Ok(Tok::Str(intern(store, &text)))
    }

    fn code(&mut self, store: &mut Store) -> Result<Tok> {
        self.at += 2;
        let rest = self.rest();
        let len = memchr::memmem::find(rest, b"}]").ok_or_else(|| self.error(store, "this code block has no `}]`"))?;
        self.at += len + 2;
        Ok(Tok::Code(intern(store, &rest[..len])))
    }

    fn operator(&mut self, store: &Store) -> Result<Tok> {
        self.at += 1;
        let name = String::from_utf8_lossy(self.take_while(|byte| byte.is_ascii_alphabetic()));
        Op::named(&name).map(Tok::Bang).ok_or_else(|| {
            self.error(store, format!("unknown operator `!{name}`")).suggest(&name, SPELLINGS.iter().map(|it| it.0))
        })
    }
}
