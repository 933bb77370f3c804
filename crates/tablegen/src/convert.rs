//! Implicit conversions.

use base::{Result, Span};

use crate::operator::Op;
use crate::store::Store;
use crate::term::{Node, Term};
use crate::types::{Shape, Type};

impl Store {
    /// `term` as a `wanted`, unless it cannot be one. An expression is converted when it gets its value.
    pub fn convert(&mut self, term: Term, wanted: Type) -> Option<Term> {
        let (ty, span) = (self.type_of(term), self.span(term));
        if self.is_a(ty, wanted) {
            return Some(term);
        }
        match (self.node(term), self.types.shape(wanted)) {
            (Node::List(items), &Shape::List(item)) => {
                let items: Option<Vec<_>> = items.range().map(|at| self.convert(self.pool[at], item)).collect();
                Some(self.list(&items?, wanted, span))
            }
            _ if !self.converts(ty, wanted) => None,
            (Node::Int(number @ (0 | 1)), Shape::Bit) => Some(self.add(Node::Bit(number == 1), wanted, span)),
            (Node::Int(number), &Shape::Bits(width)) => fits(number, width).then(|| self.spread(term, width)),
            (Node::Int(_), _) => None,
            (Node::Bits(_), Shape::Bit) => Some(self.bit_of(term, 0)),
            (_, Shape::Bits(1)) if ty == Type::BIT => Some(self.spread(term, 1)),
            _ if self.is_value(term) => self.as_int(term).map(|number| self.int(number, span)),
            _ => Some(self.op(Op::Convert, &[term], wanted, span)),
        }
    }

    /// Like [`Self::convert`], and `bits` are spelled out, so that they can be set one by one.
    pub fn convert_for_field(&mut self, term: Term, wanted: Type) -> Option<Term> {
        let term = self.convert(term, wanted)?;
        Some(match self.types.width(wanted) {
            Some(width) if !matches!(self.node(term), Node::Bits(_)) => self.spread(term, width),
            _ => term,
        })
    }

    /// The low bits of `term`.
    fn spread(&mut self, term: Term, width: u32) -> Term {
        let bits: Vec<_> = (0..width).map(|index| self.bit_of(term, index)).collect();
        self.bits(&bits, self.span(term))
    }

    /// Converts a term that was written at `span`, or says why it cannot be.
    pub fn require(&mut self, term: Term, wanted: Type, span: Span) -> Result<Term> {
        self.convert(term, wanted).ok_or_else(|| self.error(span, self.mismatch(term, wanted)))
    }

    pub fn mismatch(&self, term: Term, wanted: Type) -> String {
        let (wanted, found) = (self.show_type(wanted), self.show_type(self.type_of(term)));
        format!("expected a value of type `{wanted}`, found `{}` of type `{found}`", self.show_briefly(term))
    }
}

/// Whether `width` bits hold the number, signed or unsigned.
fn fits(number: i64, width: u32) -> bool {
    width >= 64 || number >> width == 0 || width > 0 && number >> (width - 1) == -1
}
