//! Attributes and calling conventions.

use std::borrow::Cow;

use base::{Result, Span};

use super::{Parser, Tok, Token};
use ir::vocabulary::{Entry, Place, Treatment};
use ir::{Attributes, FunctionAttributes, Marks, Strings, Traits};

impl<'s> Parser<'_, 's> {
    /// Fails at `span` unless the vocabulary lets `name` have this value.
    #[inline]
    pub(super) fn admit(&self, entry: &Entry, span: Span, name: &[u8], value: &[u8]) -> Result<()> {
        entry.admit(name, value).map_err(|message| self.source.error(span, message))
    }

    /// Takes the next word if the vocabulary has it for this place, and fails if it is refused.
    #[inline]
    pub(super) fn known_word(&mut self, place: Place) -> Result<Option<(&'s [u8], Treatment)>> {
        let word = self.word();
        let Some(entry) = self.at(Tok::Word).then(|| place.find(word)).flatten() else { return Ok(None) };
        self.admit(entry, self.lexer.token.span(), word, b"")?;
        self.lexer.advance();
        Ok(Some((word, entry.treatment)))
    }

    /// The attributes of an argument or of a result.
    #[inline]
    pub(super) fn value_attributes(&mut self) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        let mut on_stack = None;
        // Clang gives this hint to nearly every value.
        self.eat_word("noundef");
        loop {
            match self.known_word(Place::Value)? {
                Some((_, Treatment::Mark(mark))) => attributes.marks |= mark,
                Some((b"alignstack", _)) => on_stack = Some(self.parenthesized(Self::alignment)?),
                Some((word, _)) => self.attribute_argument(word, &mut attributes)?,
                None if self.at(Tok::String) => self.string_attribute(&mut Strings::default())?,
                None => return Ok(attributes.aligned_on_stack(on_stack)),
            }
        }
    }

    /// What follows the attribute `word`, if anything does.
    #[inline]
    fn attribute_argument(&mut self, word: &[u8], attributes: &mut Attributes) -> Result<()> {
        match word {
            b"align" => {
                let in_parentheses = self.at(Tok::Punct(b'('));
                let log2 = if in_parentheses { self.parenthesized(Self::alignment) } else { self.alignment() };
                attributes.align_log2 = Some(log2?);
            }
            b"noalias" => attributes.is_noalias = true,
            b"dereferenceable" | b"dereferenceable_or_null" => drop(self.parenthesized(Self::count)?),
            b"byval" | b"sret" | b"elementtype" | b"byref" => {
                attributes.pointee =
                    self.parenthesized(if word == b"byval" { Self::sized_type } else { Self::any_type })?;
                attributes.marks |= match word {
                    b"byval" => Marks::BY_VAL,
                    b"sret" => Marks::SRET,
                    _ => Marks::NONE,
                };
            }
            b"captures" | b"nofpclass" | b"initializes" | b"range" => self.hint_arguments()?,
            b"dead_on_return" if self.at(Tok::Punct(b'(')) => self.hint_arguments()?,
            _ => {}
        }
        Ok(())
    }

    /// What a hint has in parentheses means nothing here, but must be made of words, numbers and lists of them.
    fn hint_arguments(&mut self) -> Result<()> {
        self.expect(b'(')?;
        self.list(b')', |parser| {
            if parser.at(Tok::Punct(b'(')) {
                return parser.nested(Self::hint_arguments);
            }
            let start = parser.here();
            while matches!(
                parser.lexer.token.kind,
                Tok::Word | Tok::Label | Tok::Integer | Tok::String | Tok::Punct(b'|')
            ) {
                parser.lexer.advance();
            }
            if parser.here() == start { Err(parser.unexpected("the argument of an attribute")) } else { Ok(()) }
        })
    }

    fn string_attribute(&mut self, strings: &mut Strings<'s>) -> Result<()> {
        let start = self.here();
        let key = self.string()?;
        let value = if self.eat(b'=') { self.string()? } else { Cow::Borrowed(&[][..]) };
        self.check(strings.admit(key, value), start)
    }

    /// Reads attributes into `attributes`, up to a reference to a group, which it takes and returns, or to their end.
    pub(super) fn function_attributes(&mut self, attributes: &mut FunctionAttributes<'s>) -> Result<Option<Token>> {
        loop {
            match self.known_word(Place::Function)? {
                Some((b"alignstack", _)) => {
                    let log2 = if self.eat(b'=') { self.alignment() } else { self.parenthesized(Self::alignment) };
                    attributes.stack_align = Some(1 << log2?);
                }
                Some((b"memory", _)) => {
                    let start = self.here() as usize;
                    self.hint_arguments()?;
                    let effects = &self.lexer.bytes[start..self.lexer.previous_end as usize];
                    let [reads, writes] = ["read", "write"].map(|word| memchr::memmem::find(effects, word.as_bytes()));
                    attributes.traits |= Traits::of_memory(reads.is_some(), writes.is_some());
                }
                Some((_, treatment)) => {
                    if let Treatment::Trait(traits) = treatment {
                        attributes.traits |= traits;
                    }
                    if self.at(Tok::Punct(b'(')) {
                        self.hint_arguments()?;
                    }
                }
                None if self.at(Tok::String) => self.string_attribute(&mut attributes.strings)?,
                None => return Ok(self.at(Tok::Group).then(|| self.lexer.take())),
            }
        }
    }

    pub(super) fn group(&self, token: Token) -> Option<&FunctionAttributes<'s>> {
        self.names().groups.get(&token.number())
    }

    /// The keyword of a calling convention other than the default, if there is one. `cc 10` is spelt as in the source.
    #[inline]
    pub(super) fn convention(&mut self) -> Result<Option<&'s str>> {
        let word = self.word();
        let start = self.here() as usize;
        let is_numbered = word.strip_prefix(b"cc").is_some_and(|digits| digits.iter().all(u8::is_ascii_digit));
        if !word.ends_with(b"cc") && !word.ends_with(b"_pcs") && !is_numbered {
            return Ok(None);
        }
        self.lexer.advance();
        if word == b"cc" {
            self.count()?;
        }
        let keyword = std::str::from_utf8(&self.lexer.bytes[start..self.lexer.previous_end as usize]).ok();
        Ok(keyword.filter(|keyword| !matches!(*keyword, "ccc" | "cc0" | "cc 0")))
    }
}
