//! What may follow a value: bits, slices, fields and `#`; and the ranges that they take.

use base::{Result, Span};

use super::Parser;
use super::value::{Mode, WIDEST};
use crate::lexer::Tok;
use crate::operator::{ListOp, Op, TextOp};
use crate::term::{Node, Term};
use crate::types::Type;

impl Parser<'_> {
    pub(super) fn suffixes(&mut self, mut value: Term, start: Span, mode: Mode) -> Result<Term> {
        loop {
            value = if mode == Mode::Value && self.eat(b'{') {
                self.pick_bits(value, start)?
            } else if self.eat(b'[') {
                self.slice(value, start)?
            } else if self.eat(b'.') {
                self.field_of(value, start)?
            } else if self.eat(b'#') {
                self.paste(value, start)?
            } else {
                return Ok(value);
            };
        }
    }

    fn pick_bits(&mut self, value: Term, start: Span) -> Result<Term> {
        let (indices, span) = (self.bit_indices(b'}')?, self.since(start));
        let (ty, store) = (self.type_of(value), self.store());
        let width = if ty == Type::INT { Some(64) } else { store.types.width(ty) };
        let width = width.ok_or_else(|| store.error(span, format!("a `{}` has no bits", store.show_type(ty))))?;
        if let Some(index) = indices.iter().find(|&&index| index >= width) {
            return Err(store.error(span, format!("the value has {width} bits, so no bit {index}")));
        }
        let bits: Vec<_> = indices.into_iter().map(|index| store.bit_of(value, index)).collect();
        Ok(store.bits(&bits, span))
    }

    /// `list[index]` is an item; anything else in the brackets, even a comma, makes it a list.
    fn slice(&mut self, list: Term, start: Span) -> Result<Term> {
        let ty = self.type_of(list);
        let item_type = self.eval.store.types.item(ty);
        let item_type = item_type.ok_or_else(|| self.error(start, self.eval.store.mismatch(list, Type::LIST)))?;
        let (first, span) = self.spanned_value()?;
        if self.eval.store.converts(self.type_of(first), Type::INT) && self.eat(b']') {
            return self.eval.apply(Op::List(ListOp::Item), &[list, first], item_type, self.since(start));
        }
        let mut indices = self.range_from(first, span)?;
        if self.eat(b',') {
            let rest = self.indices(b']')?;
            indices = self.eval.apply(Op::List(ListOp::Concat), &[indices, rest], Type::INTS, span)?;
        } else {
            self.expect(b']')?;
        }
        self.eval.apply(Op::List(ListOp::Slice), &[list, indices], ty, self.since(start))
    }

    fn field_of(&mut self, record: Term, start: Span) -> Result<Term> {
        let (name, span) = self.name("the name of a field")?;
        let (store, record_type) = (&self.eval.store, self.type_of(record));
        let own = if let Node::Def(id) = store.node(record) { &store.records[id].fields[..] } else { &[] };
        let ty = own.iter().find(|field| field.name == name).map(|field| field.ty);
        let ty = ty.or_else(|| store.field_type(record_type, name)).ok_or_else(|| {
            let known = own.iter().chain(store.fields_of(record_type)).map(|field| field.name);
            let about = format!("`{}` is of type `{}`", store.show_briefly(record), store.show_type(record_type));
            store.unknown(span, "field", name, known).note(about)
        })?;
        self.eval.apply(Op::Field(name), &[record], ty, self.since(start))
    }

    fn paste(&mut self, left: Term, start: Span) -> Result<Term> {
        let is_list = self.eval.store.types.item(self.type_of(left)).is_some();
        if self.is_at_object_body() {
            return if is_list { Ok(left) } else { self.stringify(left, start) };
        }
        let right_start = self.span();
        let right = self.value_in(if is_list { Mode::Value } else { Mode::Name })?;
        let (right_span, span) = (self.since(right_start), self.since(start));
        if is_list {
            let ty = self.common_type(&[(left, start), (right, right_span)])?;
            return self.eval.apply(Op::List(ListOp::Concat), &[left, right], ty, span);
        }
        let halves = [self.stringify(left, start)?, self.stringify(right, right_span)?];
        self.eval.apply(Op::Text(TextOp::Concat), &halves, Type::STRING, span)
    }

    fn stringify(&mut self, value: Term, span: Span) -> Result<Term> {
        match self.type_of(value) {
            Type::STRING => Ok(value),
            _ => self.eval.apply(Op::Cast, &[value], Type::STRING, span),
        }
    }

    /// A list, or a number or a range as a list.
    pub(super) fn list_or_range(&mut self) -> Result<Term> {
        let (first, span) = self.spanned_value()?;
        if self.eval.store.types.item(self.type_of(first)).is_some() { Ok(first) } else { self.range_from(first, span) }
    }

    /// The numbers of `first`, `first...last` or `first-last`, where `first` has been read.
    fn range_from(&mut self, first: Term, span: Span) -> Result<Term> {
        if self.eval.store.types.item(self.type_of(first)).is_some() {
            return self.store().require(first, Type::INTS, span);
        }
        let first = self.store().require(first, Type::INT, span)?;
        let last = match self.peek() {
            Tok::Ellipsis | Tok::Punct(b'-') => {
                self.advance();
                self.value_of_type(Type::INT)?
            }
            // The hyphen of `7-0` was read as a sign.
            Tok::Int(negated @ ..=0) => {
                let span = self.advance();
                self.store().int(negated.wrapping_neg(), span)
            }
            _ => return Ok(self.store().list(&[first], Type::INTS, span)),
        };
        self.eval.apply(Op::List(ListOp::Through), &[first, last], Type::INTS, self.since(span))
    }

    /// Numbers and ranges up to `close`, as one list.
    pub(super) fn indices(&mut self, close: u8) -> Result<Term> {
        let start = self.span();
        let ranges = self.separated(close, |this| {
            let (first, span) = this.spanned_value()?;
            this.range_from(first, span)
        })?;
        let (ty, span) = (self.store().types.list_of(Type::INTS), self.since(start));
        let ranges = self.store().list(&ranges, ty, span);
        self.eval.apply(Op::List(ListOp::Flatten), &[ranges], Type::INTS, span)
    }

    /// Positions of bits, the last that was written first.
    pub(super) fn bit_indices(&mut self, close: u8) -> Result<Vec<u32>> {
        let (start, list) = (self.span(), self.indices(close)?);
        let store = &self.eval.store;
        let position =
            |&index| store.as_int(index).filter(|index| (0..WIDEST).contains(index)).map(|index| index as u32);
        let indices = store.as_list(list).filter(|indices| (1..=WIDEST as usize).contains(&indices.len()));
        indices.and_then(|indices| indices.iter().rev().map(position).collect()).ok_or_else(|| {
            self.error(self.since(start), "expected positions of bits: numbers from 0 up that are known here")
        })
    }
}
