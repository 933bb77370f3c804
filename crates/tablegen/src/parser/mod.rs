//! Tokens to records. Each statement is typed and evaluated as it is read, so a name must be defined before its use.

mod bang;
mod record;
mod scope;
mod statement;
mod suffix;
mod value;

use base::{Diagnostic, Result, Span};
use rustc_hash::FxHashMap;

use crate::eval::{Assignment, Evaluator, Item};
use crate::lexer::{Keyword, Tok, Token};
use crate::store::{Body, RecordId, Store, Sym, Template};
use crate::term::Term;
use crate::types::Type;
use crate::{DEEPEST, Records};
use scope::Scope;

pub(crate) fn parse(mut store: Store, tokens: &[Token]) -> Result<Records> {
    let workbench = store.records.push(Body::default());
    let mut parser = Parser { tokens, eval: Evaluator::new(store), workbench, ..Parser::default() };
    while parser.peek() != Tok::End {
        parser.statement()?;
    }
    Ok(Records::new(parser.eval.store, parser.eval.warnings))
}

struct Multiclass {
    template: Template,
    items: Vec<Item>,
}

#[derive(Default)]
struct Parser<'t> {
    tokens: &'t [Token],
    at: usize,
    depth: u32,
    eval: Evaluator,
    /// Where a def lies while it is being read.
    workbench: RecordId,
    multiclasses: FxHashMap<Sym, Multiclass>,
    type_names: FxHashMap<Sym, Type>,
    /// From the outermost in. The globals are not among them.
    scopes: Vec<Scope>,
    /// The `let ... in` statements that are open.
    lets: Vec<Assignment>,
    /// What each open multiclass, loop and `if` holds so far.
    pending: Vec<Vec<Item>>,
    /// The `NAME` of the multiclass that is being read.
    multiclass_name: Option<Term>,
}

impl Parser<'_> {
    fn store(&mut self) -> &mut Store {
        &mut self.eval.store
    }

    fn type_of(&self, term: Term) -> Type {
        self.eval.store.type_of(term)
    }

    fn peek(&self) -> Tok {
        self.tokens[self.at].tok
    }

    fn peek_second(&self) -> Tok {
        self.tokens.get(self.at + 1).map_or(Tok::End, |token| token.tok)
    }

    /// Of the next token.
    fn span(&self) -> Span {
        self.tokens[self.at].span
    }

    /// From `start` to the last token that was taken.
    fn since(&self, start: Span) -> Span {
        Span { start: start.start, end: self.tokens[self.at.saturating_sub(1)].span.end.max(start.end) }
    }

    fn advance(&mut self) -> Span {
        let span = self.span();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        span
    }

    fn is_at(&self, punct: u8) -> bool {
        self.peek() == Tok::Punct(punct)
    }

    fn eat_token(&mut self, tok: Tok) -> bool {
        let is_there = self.peek() == tok;
        self.at += usize::from(is_there);
        is_there
    }

    fn eat(&mut self, punct: u8) -> bool {
        self.eat_token(Tok::Punct(punct))
    }

    fn expect(&mut self, punct: u8) -> Result<()> {
        if self.eat(punct) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(punct)))) }
    }

    fn expect_keyword(&mut self, keyword: Keyword, spelling: &str) -> Result<()> {
        if self.eat_token(Tok::Keyword(keyword)) { Ok(()) } else { Err(self.expected(spelling)) }
    }

    fn name(&mut self, what: &str) -> Result<(Sym, Span)> {
        let Tok::Name(name) = self.peek() else { return Err(self.expected(what)) };
        Ok((name, self.advance()))
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.eval.store.error(span, message)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.peek() {
            Tok::End => ", found the end of the file",
            Tok::Keyword(_) => ", found a reserved word",
            _ => "",
        };
        self.error(self.span(), format!("expected {what}{found}"))
    }

    fn duplicate(&self, span: Span, what: &str, name: Sym) -> Diagnostic {
        self.error(span, format!("{what} `{}` is already defined", self.eval.store.text(name)))
    }

    /// Items between commas, up to and including `close`. A comma may follow the last.
    fn separated<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(b',') && !self.is_at(close) {
                return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
            }
        }
        Ok(items)
    }

    fn nested<T>(&mut self, action: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= DEEPEST / 4 {
            return Err(self.error(self.span(), "this nests too deeply"));
        }
        self.depth += 1;
        let outcome = action(self);
        self.depth -= 1;
        outcome
    }
}
