//! A position among the tokens of a hook, and the mistakes that are found there.

use std::ops::Range;

use base::Diagnostic;
use tablegen::Value;

use super::lexer::{Kind, Token, tokens};

/// An error at some bytes of the hook.
pub struct Mistake {
    pub at: Range<usize>,
    pub message: String,
    pub notes: Vec<String>,
}

pub type Parsed<T> = Result<T, Mistake>;

impl Mistake {
    /// `code` is the hook.
    pub fn locate(self, code: Value<'_>) -> Diagnostic {
        self.notes.into_iter().fold(code.text_error(self.at, self.message), Diagnostic::note)
    }
}

pub struct Cursor<'a> {
    tokens: Vec<Token<'a>>,
    pub position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { tokens: tokens(text), position: 0 }
    }

    pub fn peek(&self) -> &Token<'a> {
        &self.tokens[self.position]
    }

    /// The text of the token after the next.
    pub fn second(&self) -> &'a str {
        self.tokens.get(self.position + 1).map_or("", |token| token.text)
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek().clone();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    pub fn name(&mut self) -> Parsed<Token<'a>> {
        if self.peek().kind == Kind::Name { Ok(self.advance()) } else { Err(self.unexpected("a name")) }
    }

    pub fn unexpected(&self, wanted: &str) -> Mistake {
        let token = self.peek();
        let found = if token.kind == Kind::End { "the end of the hook".into() } else { format!("`{}`", token.text) };
        Mistake { at: token.at.clone(), message: format!("expected {wanted}, found {found}"), notes: Vec::new() }
    }

    /// An error at what was just read.
    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake {
            at: self.tokens[self.position.saturating_sub(1)].at.clone(),
            message: message.into(),
            notes: Vec::new(),
        }
    }

    /// Reads the comma before the next item of a list, or else the token that ends the list.
    pub fn has_item(&mut self, end: &str, is_first: bool) -> Parsed<bool> {
        match self.eat(end) {
            false if !is_first && !self.eat(",") => Err(self.unexpected(&format!("`,` or `{end}`"))),
            has_ended => Ok(!has_ended),
        }
    }
}
