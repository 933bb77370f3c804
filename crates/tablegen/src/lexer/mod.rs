//! Text to tokens, with `include` and the preprocessor carried out.

mod scanner;
mod token;

use base::{Result, Source, Span};
use rustc_hash::FxHashSet;

use crate::Includes;
use crate::store::{Store, Sym};
use scanner::{Directive, Lexeme, Scanner};
pub(crate) use token::{Keyword, Tok, Token};

/// Deeper than this, a file must be including itself.
const DEEPEST_INCLUDE: usize = 100;

/// The tokens of `sources`, one after another. The last is [`Tok::End`].
pub(crate) fn tokenize(
    store: &mut Store,
    sources: Vec<Source>,
    includes: &dyn Includes,
    macros: &[String],
) -> Result<Vec<Token>> {
    let macros = macros.iter().map(|name| store.intern(name)).collect();
    let mut lexer = Lexer { store, includes, macros, tokens: Vec::new() };
    let span = sources.into_iter().try_fold(Span::at(0), |_, source| lexer.file(source, 0))?;
    lexer.tokens.push(Token { tok: Tok::End, span });
    Ok(lexer.tokens)
}

struct Lexer<'a> {
    store: &'a mut Store,
    includes: &'a dyn Includes,
    macros: FxHashSet<Sym>,
    tokens: Vec<Token>,
}

/// An `#ifdef` or `#ifndef` that is still open.
struct Conditional {
    span: Span,
    holds: bool,
    has_else: bool,
}

impl Lexer<'_> {
    /// Returns the place of the file's end.
    fn file(&mut self, source: Source, depth: usize) -> Result<Span> {
        let base = self.store.files.end();
        if base + source.bytes.len() >= u32::MAX as usize {
            return Err(source.error(Span::at(0), "the limit for a file and all that it includes is 4 GiB"));
        }
        self.store.files.add(source.clone(), self.includes.is_prelude(&source));
        let mut scanner = Scanner::new(&source.bytes, base);
        let mut open: Vec<Conditional> = Vec::new();
        loop {
            if !open.iter().all(|conditional| conditional.holds) {
                scanner.skip_to_directive(self.store)?;
            }
            match scanner.next(self.store)? {
                (Lexeme::Directive(directive), span) => self.directive(directive, span, &mut open)?,
                (Lexeme::Token(Tok::Keyword(Keyword::Include)), _) => self.include(&mut scanner, &source, depth)?,
                (Lexeme::Token(Tok::End), span) => {
                    return open
                        .last()
                        .map_or(Ok(span), |last| Err(self.store.error(last.span, "this has no `#endif`")));
                }
                (Lexeme::Token(tok), span) => self.tokens.push(Token { tok, span }),
            }
        }
    }

    fn directive(&mut self, directive: Directive, span: Span, open: &mut Vec<Conditional>) -> Result<()> {
        match (directive, open.last_mut()) {
            (Directive::Define(name), _) => {
                self.macros.extend(open.iter().all(|conditional| conditional.holds).then_some(name));
            }
            (Directive::If { name, is_defined }, _) => {
                open.push(Conditional { span, holds: self.macros.contains(&name) == is_defined, has_else: false });
            }
            (_, None) => return Err(self.store.error(span, "no `#ifdef` or `#ifndef` is open")),
            (Directive::Else, Some(last)) if last.has_else => return Err(self.store.error(span, "a second `#else`")),
            (Directive::Else, Some(last)) => (last.holds, last.has_else) = (!last.holds, true),
            (Directive::EndIf, Some(_)) => drop(open.pop()),
        }
        Ok(())
    }

    fn include(&mut self, scanner: &mut Scanner<'_>, from: &Source, depth: usize) -> Result<()> {
        let (lexeme, span) = scanner.next(self.store)?;
        let Lexeme::Token(Tok::Str(name)) = lexeme else {
            return Err(self.store.error(span, "expected the name of a file, in quotes"));
        };
        let (name, place) = (self.store.text(name), self.store.files.place(span));
        if depth == DEEPEST_INCLUDE {
            return Err(place.error(format!("`{name}` includes itself")));
        }
        let found = self.includes.find(name, from.path()).map_err(|error| error.at(place.location()))?;
        let source = found.ok_or_else(|| place.error(format!("cannot find the file `{name}`")))?;
        self.file(source, depth + 1).map(drop)
    }
}
