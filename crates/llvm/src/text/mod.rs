//! The parser: one token of lookahead, and no tree. This file has what all its parts share.
//!
//! Operands collect on a stack and move to the pool when their instruction or constant is complete, since constants
//! nest. Whatever can be checked from one instruction's types alone is checked here, by `ir::typing`;
//! the rest is the verifier's.

mod attributes;
mod bodies;
mod body;
mod calls;
mod constants;
mod globals;
mod instructions;
mod lexer;
mod memory;
mod metadata;
mod module;
mod nodes;
mod numbers;
mod records;
mod types;
mod usual;

use base::{Diagnostic, IdxVec, Result, Slice, Source, Span};

use ir::pool::Pool;
use ir::{DataLayout, FunctionAttributes, Global, GlobalId, Interner, MAX_DEPTH, Module, Operand, Scope, Text, Type};
use rustc_hash::FxHashMap;

pub use self::bodies::locate;
pub(crate) use self::bodies::span_of;
pub(crate) use self::body::BodyText;
use self::body::Locals;
pub(crate) use self::lexer::{Lexer, Tok, Token};
use self::module::Tables;
pub use self::module::{parse, parse_header};

/// What the text refers to by a name or a number that the model does not keep.
#[derive(Default)]
struct Names<'s> {
    labels: FxHashMap<(GlobalId, &'s [u8]), GlobalId>,
    types: FxHashMap<&'s [u8], Type>,
    groups: FxHashMap<u32, FunctionAttributes<'s>>,
    metadata: nodes::Numbered,
    /// Where a node that has been read names one that is not defined.
    undefined_node: crate::earliest::Earliest,
}

/// At the top level a name may be used before it is defined. In a body, all of the module's are known.
enum Context<'p, 's> {
    Module(&'p mut Tables<'s>),
    Body(&'p Module<'s>, &'p Names<'s>, &'p mut Locals<'s>),
}

struct Parser<'p, 's> {
    source: &'s Source,
    lexer: Lexer<'s>,
    layout: &'p DataLayout,
    shared: &'p Pool,
    pool: &'p mut Pool,
    context: Context<'p, 's>,
    stack: Vec<Operand>,
    depth: u32,
    /// The source type and the indices of each `getelementptr` instruction, if they are wanted.
    written_addresses: Option<Vec<(Type, Slice)>>,
}

impl<'p, 's> Parser<'p, 's> {
    fn scope(&self) -> Scope<'_> {
        Scope { layout: self.layout, shared: self.shared, own: self.pool }
    }

    fn names(&self) -> &Names<'s> {
        match &self.context {
            Context::Module(tables) => &tables.names,
            Context::Body(_, names, _) => names,
        }
    }

    fn globals(&self) -> &IdxVec<GlobalId, Global<'s>> {
        match &self.context {
            Context::Module(tables) => &tables.globals,
            Context::Body(module, ..) => &module.globals,
        }
    }

    fn global_named(&self, name: &[u8]) -> Option<GlobalId> {
        match &self.context {
            Context::Module(tables) => tables.symbols.get(name).copied(),
            Context::Body(module, ..) => module.global_named(name),
        }
    }

    #[inline]
    fn interner(&mut self) -> Interner<'_> {
        Interner { layout: self.layout, shared: self.shared, own: self.pool }
    }

    /// Places the error of one of the model's rules at the text from `start` on.
    #[inline]
    fn check<T>(&self, outcome: Result<T>, start: u32) -> Result<T> {
        outcome.map_err(|error| self.place(error, self.since(start)))
    }

    #[cold]
    fn place(&self, error: Diagnostic, span: Span) -> Diagnostic {
        error.at(self.source.locate(span))
    }

    fn spell(&self, ty: Type) -> String {
        self.scope().spell(ty)
    }

    fn shown(&self, token: Token) -> String {
        const LONGEST: usize = 60;
        let raw = self.lexer.raw(token);
        String::from_utf8_lossy(&raw[..raw.len().min(LONGEST)]).replace(char::is_control, "?")
    }

    #[cold]
    fn error<T>(&self, span: Span, message: impl Into<String>) -> Result<T> {
        Err(self.source.error(span, message))
    }

    /// The text from `start` to the end of the last token that was taken.
    fn since(&self, start: u32) -> Span {
        Span { start, end: self.lexer.previous_end.max(start) }
    }

    #[cold]
    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let token = self.lexer.token;
        let found =
            if token.kind == Tok::End { "the end of the file".into() } else { format!("`{}`", self.shown(token)) };
        self.source.error(token.span(), format!("expected {wanted}, found {found}"))
    }

    #[cold]
    fn unsupported<T>(&self, what: &str) -> Result<T> {
        self.error(self.lexer.token.span(), format!("dagsmith does not support {what}"))
    }

    /// Where the next token starts.
    #[inline]
    fn here(&self) -> u32 {
        self.lexer.token.start
    }

    #[inline]
    fn at(&self, kind: Tok) -> bool {
        self.lexer.token.kind == kind
    }

    #[inline]
    fn eat(&mut self, punct: u8) -> bool {
        let found = self.at(Tok::Punct(punct));
        if found {
            self.lexer.advance();
        }
        found
    }

    #[inline]
    fn expect(&mut self, punct: u8) -> Result<()> {
        if self.eat(punct) { Ok(()) } else { Err(self.unexpected(&format!("`{}`", char::from(punct)))) }
    }

    #[inline]
    fn token(&mut self, kind: Tok, wanted: &str) -> Result<Token> {
        if self.at(kind) { Ok(self.lexer.take()) } else { Err(self.unexpected(wanted)) }
    }

    /// The next token if it is a word, else nothing.
    #[inline]
    fn word(&self) -> &'s [u8] {
        if self.at(Tok::Word) { self.lexer.raw(self.lexer.token) } else { b"" }
    }

    #[inline]
    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.word() == word.as_bytes();
        if found {
            self.lexer.advance();
        }
        found
    }

    fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.unexpected(&format!("`{word}`"))) }
    }

    /// Takes the next word if `meaning` knows it.
    #[inline]
    fn keyword<T>(&mut self, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let found = meaning(self.word())?;
        self.lexer.advance();
        Some(found)
    }

    fn string(&mut self) -> Result<Text<'s>> {
        let token = self.token(Tok::String, "a string")?;
        Ok(self.lexer.text(token))
    }

    /// A number that is not negative.
    fn count(&mut self) -> Result<u64> {
        let token = self.lexer.token;
        let huge = || std::str::from_utf8(self.lexer.raw(token)).ok()?.parse().ok();
        let value = self.lexer.small_integer(token).and_then(|small| u64::try_from(small).ok()).or_else(huge);
        let value = value.filter(|_| token.kind == Tok::Integer).ok_or_else(|| self.unexpected("a count"))?;
        self.lexer.advance();
        Ok(value)
    }

    /// The number after `align`, as its logarithm.
    fn alignment(&mut self) -> Result<u8> {
        let span = self.lexer.token.span();
        match self.count()? {
            bytes if bytes.is_power_of_two() && bytes <= 1 << 32 => Ok(bytes.trailing_zeros() as u8),
            _ => self.error(span, "an alignment must be a power of two, up to 2^32"),
        }
    }

    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let value = inner(self)?;
        self.expect(b')')?;
        Ok(value)
    }

    /// Items with commas between them, and the closing bracket.
    #[inline]
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(b',') {
                return self.expect(close);
            }
        }
    }

    /// Takes a comma, unless it starts the attachments of an instruction.
    #[inline]
    fn eat_operand_comma(&mut self) -> bool {
        if !self.at(Tok::Punct(b',')) {
            return false;
        }
        if matches!(self.lexer.rest(), [b',', b' ', b'!', b'a'..=b'z', ..]) {
            return false;
        }
        let comma = (self.lexer.token, self.lexer.previous_end);
        self.lexer.advance();
        let is_attachment = self.at(Tok::MetaName);
        if is_attachment {
            (self.lexer.token, self.lexer.previous_end) = comma;
        }
        !is_attachment
    }

    fn skip_parentheses(&mut self) -> Result<()> {
        let open = self.lexer.token;
        if open.kind != Tok::Punct(b'(') {
            return Err(self.unexpected("`(`"));
        }
        if self.lexer.skip_group() { Ok(()) } else { self.error(open.span(), "this parenthesis is never closed") }
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return self.error(self.lexer.token.span(), format!("this is nested more than {MAX_DEPTH} levels deep"));
        }
        self.depth += 1;
        let value = inner(self);
        self.depth -= 1;
        value
    }

    /// Moves the operands above `mark` from the stack to the pool.
    #[inline]
    fn commit(&mut self, mark: usize) -> Slice {
        Slice::append(&mut self.pool.operands, self.stack.drain(mark..))
    }
}
