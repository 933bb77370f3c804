//! Types, and values without their suffixes.

use base::{Result, Span};

use super::Parser;
use crate::lexer::{Keyword, Tok};
use crate::operator::Op;
use crate::term::{Node, Term};
use crate::types::{Shape, Type};

/// The most bits in a `bits` type.
pub(super) const WIDEST: i64 = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Value,
    /// In the name of a def and after `#`, a word that is not a local variable stands for itself.
    Name,
}

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Result<Type> {
        let ty = match self.peek() {
            Tok::Keyword(Keyword::Bit) => Type::BIT,
            Tok::Keyword(Keyword::Int) => Type::INT,
            Tok::Keyword(Keyword::String | Keyword::Code) => Type::STRING,
            Tok::Keyword(Keyword::Dag) => Type::DAG,
            Tok::Keyword(Keyword::Bits) => return self.bits_type(),
            Tok::Keyword(Keyword::List) => {
                self.advance();
                let item = self.nested(Self::type_argument)?;
                return Ok(self.store().types.list_of(item));
            }
            Tok::Name(name) => match self.type_names.get(&name) {
                Some(&ty) => ty,
                None => self.eval.store.records[self.class_named(name, self.span())?].ty,
            },
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        Ok(ty)
    }

    fn bits_type(&mut self) -> Result<Type> {
        self.advance();
        self.expect(b'<')?;
        let Tok::Int(width @ 0..=WIDEST) = self.peek() else {
            return Err(self.expected(&format!("a number of bits, up to {WIDEST}")));
        };
        self.advance();
        self.expect(b'>')?;
        Ok(self.store().types.intern(Shape::Bits(width as u32)))
    }

    /// `<type>`
    pub(super) fn type_argument(&mut self) -> Result<Type> {
        self.expect(b'<')?;
        let ty = self.ty()?;
        self.expect(b'>').map(|()| ty)
    }

    pub(super) fn value(&mut self) -> Result<Term> {
        self.value_in(Mode::Value)
    }

    pub(super) fn spanned_value(&mut self) -> Result<(Term, Span)> {
        let start = self.span();
        Ok((self.value()?, self.since(start)))
    }

    pub(super) fn value_of_type(&mut self, ty: Type) -> Result<Term> {
        let (value, span) = self.spanned_value()?;
        self.store().require(value, ty, span)
    }

    pub(super) fn value_in(&mut self, mode: Mode) -> Result<Term> {
        self.nested(|this| {
            let (start, value) = (this.span(), this.simple_value(mode)?);
            this.eval.check_limits(value, start)?;
            this.suffixes(value, start, mode)
        })
    }

    fn simple_value(&mut self, mode: Mode) -> Result<Term> {
        let (tok, span) = (self.peek(), self.span());
        if matches!(tok, Tok::Name(_)) && self.peek_second() == Tok::Punct(b'<') {
            let (class, arguments, span) = self.class_use()?;
            return self.eval.apply(Op::Instance(class), &arguments, self.eval.store.records[class].ty, span);
        }
        let before = self.at;
        self.advance();
        match tok {
            Tok::Int(number) => Ok(self.store().int(number, span)),
            Tok::Binary(number, width) => {
                let bits: Vec<_> = (0..width).map(|index| Term::bit(index < 64 && number >> index & 1 != 0)).collect();
                Ok(self.store().bits(&bits, span))
            }
            Tok::Str(mut text) => {
                while let Tok::Str(more) = self.peek() {
                    let store = self.store();
                    text = store.intern(&[store.text(text), store.text(more)].concat());
                    self.advance();
                }
                Ok(self.eval.store.word(text, false, self.since(span)))
            }
            Tok::Code(text) => Ok(self.store().word(text, true, span)),
            Tok::Punct(b'?') => Ok(self.store().add(Node::Unset, Type::ANY, span)),
            Tok::Punct(b'{') => self.bits(span),
            Tok::Punct(b'[') => self.list(span),
            Tok::Punct(b'(') => self.dag(span),
            Tok::Bang(op) => self.bang(op, span),
            Tok::Name(name) if mode == Mode::Value => self.look_up(name, span),
            Tok::Name(name) => {
                Ok(self.look_up_local(name, span).unwrap_or_else(|| self.store().word(name, false, span)))
            }
            _ => {
                self.at = before;
                Err(self.expected("a value"))
            }
        }
    }

    /// `{ a, b }`, where the most significant comes first and `bits` are spliced in.
    fn bits(&mut self, start: Span) -> Result<Term> {
        let mut bits = Vec::new();
        for (part, span) in self.separated(b'}', Self::spanned_value)?.into_iter().rev() {
            let store = self.store();
            let (part, width) = match store.types.width(store.type_of(part)) {
                Some(width) => (part, width),
                None => (store.require(part, Type::BIT, span)?, 1),
            };
            bits.extend((0..width).map(|index| store.bit_of(part, index)));
            if bits.len() > WIDEST as usize {
                return Err(self.error(span, format!("the limit for `bits` is {WIDEST}")));
            }
        }
        Ok(self.eval.store.bits(&bits, self.since(start)))
    }

    fn list(&mut self, start: Span) -> Result<Term> {
        let items = self.separated(b']', Self::spanned_value)?;
        let (item_type, items) = if self.is_at(b'<') {
            let ty = self.type_argument()?;
            (ty, items.into_iter().map(|(item, span)| self.store().require(item, ty, span)).collect::<Result<_>>()?)
        } else {
            (self.common_type(&items)?, items.into_iter().map(|(item, _)| item).collect::<Vec<_>>())
        };
        let (ty, span) = (self.store().types.list_of(item_type), self.since(start));
        Ok(self.store().list(&items, ty, span))
    }

    /// The type that takes all of `values`.
    pub(super) fn common_type(&mut self, values: &[(Term, Span)]) -> Result<Type> {
        let store = self.store();
        values.iter().try_fold(Type::ANY, |so_far, &(value, span)| {
            store.join(so_far, store.type_of(value)).ok_or_else(|| store.error(span, store.mismatch(value, so_far)))
        })
    }

    fn dag(&mut self, start: Span) -> Result<Term> {
        if !matches!(self.peek(), Tok::Name(_) | Tok::Bang(_) | Tok::Punct(b'?' | b'(')) {
            return Err(self.expected("the operator of a dag"));
        }
        let mut parts = self.dag_part()?.to_vec();
        parts.extend(self.separated(b')', Self::dag_part)?.into_iter().flatten());
        Ok(self.eval.store.dag(&parts, self.since(start)))
    }

    /// `value`, `value:$name` or `$name`.
    fn dag_part(&mut self) -> Result<[Term; 2]> {
        let start = self.span();
        let value = if matches!(self.peek(), Tok::Label(_)) {
            self.store().add(Node::Unset, Type::ANY, start)
        } else {
            let value = self.value()?;
            if !self.eat(b':') {
                return Ok([value, Term::UNSET]);
            }
            value
        };
        let Tok::Label(name) = self.peek() else { return Err(self.expected("a name that starts with `$`")) };
        let span = self.advance();
        Ok([value, self.store().word(name, false, span)])
    }
}
