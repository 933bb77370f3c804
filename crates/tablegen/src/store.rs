//! Where names, values and records are kept.
//!
//! A [`Term`] is a value or an expression that awaits one. Terms never change, so records share them freely, and
//! each knows where it was written, so that a value keeps its place through any number of template arguments.

use std::sync::Arc;

use base::{IdxVec, Slice, Span};
use rustc_hash::FxHashMap;

use crate::files::Files;

base::index!(
    /// An interned name or string.
    pub(crate) struct Sym(u32);
);
base::index!(
    pub(crate) struct Term(u32);
);
base::index!(
    /// A class or a def. Indices are below [`Records::id_limit`](crate::Records::id_limit).
    pub struct RecordId(u32);
);

#[derive(Clone, Copy)]
pub(crate) enum Node {
    Unset,
    Bit(bool),
    Int(i64),
    Str { text: Sym, is_code: bool },
    Bits(Slice),
    List(Slice),
    Dag(Slice),
    Def(RecordId),
    Var(Sym),
    BitOf(Term, u32),
}

pub(crate) struct Entry {
    pub node: Node,
    pub span: Span,
}

pub(crate) struct Field {
    pub name: Sym,
    pub value: Term,
    pub span: Span,
}

pub(crate) struct Body {
    pub name: Sym,
    pub is_anonymous: bool,
    pub spans: Vec<Span>,
    pub superclasses: Vec<RecordId>,
    pub fields: Vec<Field>,
}

#[derive(Default)]
pub(crate) struct Store {
    pub files: Files,
    pub texts: IdxVec<Sym, Arc<str>>,
    pub symbols: FxHashMap<Arc<str>, Sym>,
    pub terms: IdxVec<Term, Entry>,
    pub pool: Vec<Term>,
    pub records: IdxVec<RecordId, Body>,
    pub classes: FxHashMap<Sym, RecordId>,
    pub defs: FxHashMap<Sym, RecordId>,
    pub order: Vec<RecordId>,
}

impl Store {
    pub fn text(&self, sym: Sym) -> &str {
        &self.texts[sym]
    }
    pub fn lookup(&self, text: &str) -> Option<Sym> {
        self.symbols.get(text).copied()
    }
    pub fn node(&self, term: Term) -> Node {
        self.terms[term].node
    }
    pub fn items(&self, slice: Slice) -> &[Term] {
        slice.of(&self.pool)
    }
    pub fn name(&self, id: RecordId) -> &str {
        self.text(self.records[id].name)
    }
    pub fn as_int(&self, term: Term) -> Option<i64> {
        if let Node::Int(n) = self.node(term) { Some(n) } else { None }
    }
    pub fn as_str(&self, term: Term) -> Option<&str> {
        if let Node::Str { text, .. } = self.node(term) { Some(self.text(text)) } else { None }
    }
    pub fn text_span(&self, term: Term, _: std::ops::Range<usize>) -> Span {
        self.terms[term].span
    }
    pub fn show(&self, term: Term) -> String {
        format!("{term:?}")
    }
}
