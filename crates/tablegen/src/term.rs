//! Values, and expressions that await one.
//!
//! Terms never change, so records share them freely, and each knows where it was written, so that a value keeps its
//! place through any number of template arguments.

use std::hash::Hasher;
use std::ops::Range;

use base::{Slice, Span};
use rustc_hash::FxHasher;

use crate::files::NOWHERE;
use crate::operator::Op;
use crate::store::{RecordId, Store, Sym};
use crate::types::{Shape, Type};

base::index!(
    pub(crate) struct Term(u32);
);
base::index!(
    /// A template argument or the variable of a loop. Each declaration has its own, so none can capture another.
    pub(crate) struct Local(u32);
);

impl Term {
    pub const UNSET: Self = Self(0);
    /// In the place of a template argument that was not given.
    pub const OMITTED: Self = Self(1);

    pub fn bit(bit: bool) -> Self {
        Self(2 + u32::from(bit))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Node {
    Unset,
    Bit(bool),
    Int(i64),
    /// `halves` are the two strings that it was pasted from, or `NONE`.
    Str {
        text: Sym,
        is_code: bool,
        halves: [Term; 2],
    },
    /// From the least significant up.
    Bits(Slice),
    List(Slice),
    /// Pairs of a value and its name; the first is the operator.
    Dag(Slice),
    Def(RecordId),
    /// A field of the record that the term ends up in.
    Var(Sym),
    Local(Local),
    BitOf(Term, u32),
    Op(Op, Slice),
}

/// What a term still waits for: a set of the constants below. A value waits for nothing.
pub(crate) type Waits = u8;
pub(crate) const LOCALS: Waits = 1;
/// The rest of its record, or defs that are still to come.
pub(crate) const COMPLETION: Waits = 2;

pub(crate) struct Entry {
    pub node: Node,
    pub ty: Type,
    pub span: Span,
    pub waits: Waits,
    /// The height of its tree, which bounds every recursion over it.
    pub height: u16,
}

impl Store {
    pub fn add_shared_terms(&mut self) {
        self.add(Node::Unset, Type::ANY, NOWHERE);
        self.add(Node::Unset, Type::ANY, NOWHERE);
        self.add(Node::Bit(false), Type::BIT, NOWHERE);
        self.add(Node::Bit(true), Type::BIT, NOWHERE);
    }

    pub fn add(&mut self, node: Node, ty: Type, span: Span) -> Term {
        let own = match node {
            Node::Local(_) => LOCALS,
            Node::Var(_) | Node::BitOf(..) | Node::Op(..) => COMPLETION,
            _ => 0,
        };
        let (waits, height) = self.parts(&node).iter().fold((own, 0), |(waits, height), &part| {
            (waits | self.terms[part].waits, self.terms[part].height.saturating_add(1).max(height))
        });
        self.terms.push(Entry { node, ty, span, waits, height })
    }

    pub fn parts<'a>(&'a self, node: &'a Node) -> &'a [Term] {
        match node {
            Node::Bits(parts) | Node::List(parts) | Node::Dag(parts) | Node::Op(_, parts) => self.items(*parts),
            Node::BitOf(whole, _) => std::slice::from_ref(whole),
            _ => &[],
        }
    }

    pub fn slice(&mut self, items: &[Term]) -> Slice {
        Slice::append(&mut self.pool, items.iter().copied())
    }

    pub fn int(&mut self, number: i64, span: Span) -> Term {
        self.add(Node::Int(number), Type::INT, span)
    }

    pub fn word(&mut self, text: Sym, is_code: bool, span: Span) -> Term {
        self.add(Node::Str { text, is_code, halves: [Term::NONE; 2] }, Type::STRING, span)
    }

    pub fn string(&mut self, text: &str, span: Span) -> Term {
        let text = self.intern(text);
        self.word(text, false, span)
    }

    pub fn bits(&mut self, bits: &[Term], span: Span) -> Term {
        let (ty, bits) = (self.types.intern(Shape::Bits(bits.len() as u32)), self.slice(bits));
        self.add(Node::Bits(bits), ty, span)
    }

    /// `ty` is that of the whole list.
    pub fn list(&mut self, items: &[Term], ty: Type, span: Span) -> Term {
        let items = self.slice(items);
        self.add(Node::List(items), ty, span)
    }

    pub fn dag(&mut self, parts: &[Term], span: Span) -> Term {
        let parts = self.slice(parts);
        self.add(Node::Dag(parts), Type::DAG, span)
    }

    pub fn def(&mut self, id: RecordId, span: Span) -> Term {
        self.add(Node::Def(id), self.records[id].ty, span)
    }

    pub fn op(&mut self, op: Op, operands: &[Term], ty: Type, span: Span) -> Term {
        let operands = self.slice(operands);
        self.add(Node::Op(op, operands), ty, span)
    }

    pub fn bit_of(&mut self, whole: Term, index: u32) -> Term {
        match self.node(whole) {
            Node::Bits(bits) => self.items(bits).get(index as usize).copied().unwrap_or(Term::bit(false)),
            Node::Int(number) => Term::bit(number >> index.min(63) & 1 != 0),
            Node::Bit(bit) => Term::bit(bit && index == 0),
            Node::Unset => Term::UNSET,
            _ if self.type_of(whole) == Type::BIT && index == 0 => whole,
            _ => self.add(Node::BitOf(whole, index), Type::BIT, self.span(whole)),
        }
    }

    pub fn type_of(&self, term: Term) -> Type {
        self.terms[term].ty
    }

    pub fn span(&self, term: Term) -> Span {
        self.terms[term].span
    }

    pub fn is_value(&self, term: Term) -> bool {
        self.terms[term].waits == 0
    }

    pub fn is_unset(&self, term: Term) -> bool {
        matches!(self.node(term), Node::Unset)
    }

    /// An `int`, a `bit`, or `bits` that are all known and fit.
    pub fn as_int(&self, term: Term) -> Option<i64> {
        match self.node(term) {
            Node::Int(number) => Some(number),
            Node::Bit(bit) => Some(bit.into()),
            Node::Bits(bits) => self.items(bits).iter().rev().try_fold(0i64, |high, &bit| match self.node(bit) {
                Node::Bit(bit) if high >= 0 => Some(high << 1 | i64::from(bit)),
                _ => None,
            }),
            _ => None,
        }
    }

    pub fn as_sym(&self, term: Term) -> Option<Sym> {
        if let Node::Str { text, .. } = self.node(term) { Some(text) } else { None }
    }

    pub fn as_str(&self, term: Term) -> Option<&str> {
        self.as_sym(term).map(|text| self.text(text))
    }

    pub fn is_code(&self, term: Term) -> bool {
        matches!(self.node(term), Node::Str { is_code: true, .. })
    }

    pub fn as_list(&self, term: Term) -> Option<&[Term]> {
        if let Node::List(items) = self.node(term) { Some(self.items(items)) } else { None }
    }

    pub fn as_dag(&self, term: Term) -> Option<&[Term]> {
        if let Node::Dag(parts) = self.node(term) { Some(self.items(parts)) } else { None }
    }

    pub fn mentions(&self, term: Term, local: Local) -> bool {
        let Entry { node, waits, .. } = &self.terms[term];
        matches!(node, Node::Local(found) if *found == local)
            || waits & LOCALS != 0 && self.parts(node).iter().any(|&part| self.mentions(part, local))
    }

    /// Whether two values are equal, wherever they were written.
    pub fn same(&self, a: Term, b: Term) -> bool {
        a == b
            || match (self.node(a), self.node(b)) {
                (Node::Unset, Node::Unset) => a != Term::OMITTED && b != Term::OMITTED,
                (Node::Bit(a), Node::Bit(b)) => a == b,
                (Node::Int(a), Node::Int(b)) => a == b,
                (Node::Str { text: a, .. }, Node::Str { text: b, .. }) => a == b,
                (Node::Def(a), Node::Def(b)) => a == b,
                (Node::Bits(a), Node::Bits(b)) | (Node::List(a), Node::List(b)) | (Node::Dag(a), Node::Dag(b)) => {
                    self.all_same(self.items(a), self.items(b))
                }
                _ => false,
            }
    }

    pub fn all_same(&self, a: &[Term], b: &[Term]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| self.same(a, b))
    }

    /// Agrees with [`Self::all_same`].
    pub fn hash(&self, values: &[Term]) -> u64 {
        let mut hasher = FxHasher::default();
        for &value in values {
            hasher.write_u64(match &self.terms[value].node {
                Node::Bit(bit) => u64::from(*bit) + 1,
                Node::Int(number) => *number as u64 ^ 3,
                Node::Str { text, .. } => text.0.into(),
                Node::Def(id) => id.0.into(),
                other => self.hash(self.parts(other)),
            });
        }
        hasher.finish()
    }

    /// Where some bytes of a string were written: exactly, if they are in a literal without escapes.
    pub fn text_span(&self, mut term: Term, mut bytes: Range<usize>) -> Span {
        let len = |term| self.as_str(term).map_or(0, str::len);
        while let Node::Str { halves: [left, right], .. } = self.node(term)
            && left != Term::NONE
        {
            let skipped = if bytes.start < len(left) || len(right) == 0 { 0 } else { len(left) };
            term = if skipped == 0 && len(left) > 0 { left } else { right };
            bytes = bytes.start - skipped..bytes.end.saturating_sub(skipped);
        }
        let (span, quote) = (self.span(term), if self.is_code(term) { 2 } else { 1 });
        if (span.end - span.start) as usize != len(term) + 2 * quote {
            return span;
        }
        let start = span.start as usize + quote;
        Span::new(start + bytes.start.min(len(term)), start + bytes.end.min(len(term)))
    }
}
