//! The text of a script. What makes a word depends on the place, so the parser asks for each kind by name.

use base::{Diagnostic, Result, Source, Span};

use super::{Name, Site};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'s> {
    pub source: &'s Source,
    file: usize,
    at: usize,
    /// How many `INCLUDE`s lead here.
    pub depth: usize,
}

pub(super) fn is_in_symbol(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_.$".contains(&byte)
}

/// The names of regions and segments.
pub(super) fn is_in_label(byte: u8) -> bool {
    is_in_symbol(byte) || byte == b'-'
}

/// The names of output sections.
pub(super) fn is_in_section(byte: u8) -> bool {
    is_in_label(byte) || byte == b'/'
}

/// Patterns and paths.
pub(super) fn is_in_pattern(byte: u8) -> bool {
    is_in_section(byte) || b"\\~+*?[]!^:@".contains(&byte)
}

impl<'s> Cursor<'s> {
    pub fn new(source: &'s Source, file: usize, depth: usize) -> Self {
        Self { source, file, at: 0, depth }
    }

    /// What is left after blanks and comments. A comment without an end stays.
    pub fn rest(&mut self) -> &'s [u8] {
        loop {
            let rest = &self.source.bytes[self.at..];
            self.at += match rest {
                [blank, ..] if blank.is_ascii_whitespace() => 1,
                [b'#', ..] => rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len()),
                [b'/', b'*', inside @ ..] if let Some(end) = inside.windows(2).position(|it| it == b"*/") => end + 4,
                _ => return rest,
            };
        }
    }

    pub fn is_at_end(&mut self) -> bool {
        self.rest().is_empty()
    }

    pub fn sees(&mut self, text: &str) -> bool {
        self.rest().starts_with(text.as_bytes())
    }

    pub fn takes(&mut self, text: &str) -> bool {
        let is_there = self.sees(text);
        self.at += if is_there { text.len() } else { 0 };
        is_there
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.takes(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// The next word, if it is one of these.
    pub fn keyword<'k>(&mut self, keywords: &[&'k str]) -> Option<&'k str> {
        let rest = self.rest();
        let word = &rest[..rest.iter().take_while(|&&byte| is_in_symbol(byte)).count()];
        keywords.iter().copied().find(|keyword| keyword.as_bytes() == word).inspect(|_| self.at += word.len())
    }

    /// A run of such bytes, or any text between quotes.
    pub fn word(&mut self, is_part: fn(u8) -> bool) -> Option<Name> {
        let (rest, start) = (self.rest(), self.at);
        let (text, quotes) = match rest {
            [b'"', inside @ ..] => (&inside[..inside.iter().position(|&byte| byte == b'"')?], 2),
            [b'/', b'*', ..] => return None,
            _ => (
                Some(&rest[..rest.iter().take_while(|&&byte| is_part(byte)).count()]).filter(|it| !it.is_empty())?,
                0,
            ),
        };
        self.at += text.len() + quotes;
        Some(Name { text: String::from_utf8_lossy(text).into(), site: self.since(start) })
    }

    pub fn name(&mut self, is_part: fn(u8) -> bool, what: &str) -> Result<Name> {
        self.word(is_part).ok_or_else(|| self.expected(what))
    }

    pub fn in_parentheses<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let inside = read(self)?;
        self.expect(")").map(|()| inside)
    }

    /// Words in parentheses, with or without commas.
    pub fn list(&mut self, what: &str) -> Result<Vec<Name>> {
        self.expect("(")?;
        let mut names = Vec::new();
        while !self.takes(")") {
            names.push(self.name(is_in_pattern, what)?);
            self.takes(",");
        }
        Ok(names)
    }

    /// Where the next word starts.
    pub fn position(&mut self) -> usize {
        self.rest();
        self.at
    }

    pub fn since(&self, start: usize) -> Site {
        Site(Some((self.file, Span::new(start, start + self.source.bytes[start..self.at].trim_ascii_end().len()))))
    }

    pub fn error(&self, site: Site, message: impl Into<String>) -> Diagnostic {
        self.source.error(site.0.map_or(Span::at(self.at as u32), |(_, span)| span), message)
    }

    pub fn expected(&mut self, what: &str) -> Diagnostic {
        let message = match self.rest() {
            [b'/', b'*', ..] => "this comment has no end".into(),
            [b'/', b'/', ..] => "a comment in a linker script is written `/* like this */`".into(),
            _ => format!("expected {what}"),
        };
        self.error(Site::default(), message)
    }

    pub fn unsupported(&self, name: &Name) -> Diagnostic {
        self.error(name.site, format!("`{}` is not supported in a linker script", name.text))
    }
}
