//! Where names, values and records are kept.

use std::sync::Arc;

use base::{Diagnostic, IdxVec, Slice, Span};
use rustc_hash::FxHashMap;

use crate::files::Files;
use crate::term::{Entry, Local, Node, Term};
use crate::types::{Type, Types};

base::index!(
    /// An interned name or string.
    pub(crate) struct Sym(u32);
);
base::index!(
    /// A class or a def.
    pub struct RecordId(u32);
);

impl Sym {
    pub const NAME: Self = Self(0);
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub name: Sym,
    pub ty: Type,
    pub value: Term,
    /// Where it was last set.
    pub span: Span,
    /// Whether it was declared with `field`, and so may stay unresolved.
    pub is_lenient: bool,
}

/// An `assert`, or a `dump` if it has no condition.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub condition: Option<Term>,
    pub message: Term,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub name: Sym,
    pub local: Local,
    pub ty: Type,
    pub default: Option<Term>,
}

/// What a class or a multiclass takes.
#[derive(Clone, Default)]
pub(crate) struct Template {
    /// Stands for `NAME`.
    pub own_name: Local,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Default)]
pub(crate) struct Body {
    pub name: Sym,
    pub is_anonymous: bool,
    /// If it was written `Class<arguments>`.
    pub instance_of: Option<(RecordId, Slice)>,
    /// The type of a def, or of the instances of a class.
    pub ty: Type,
    pub spans: Vec<Span>,
    pub superclasses: Vec<RecordId>,
    pub fields: Vec<Field>,
    pub checks: Vec<Check>,
}

impl Body {
    pub fn position(&self, name: Sym) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    pub fn field(&self, name: Sym) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

#[derive(Default)]
pub(crate) struct Store {
    pub files: Files,
    texts: IdxVec<Sym, Arc<str>>,
    symbols: FxHashMap<Arc<str>, Sym>,
    pub types: Types,
    pub terms: IdxVec<Term, Entry>,
    pub pool: Vec<Term>,
    pub local_names: IdxVec<Local, Sym>,
    pub records: IdxVec<RecordId, Body>,
    pub classes: FxHashMap<Sym, RecordId>,
    pub defs: FxHashMap<Sym, RecordId>,
    /// The prelude's classes and defs whose names have gone to others. Whoever reads the records still means these.
    pub displaced_classes: FxHashMap<Sym, RecordId>,
    pub displaced_defs: FxHashMap<Sym, RecordId>,
    /// The defs that are complete.
    pub order: Vec<RecordId>,
}

impl Store {
    pub fn new() -> Self {
        let mut store = Self::default();
        store.intern("NAME");
        store.add_shared_terms();
        store
    }

    /// Frees a name that the prelude has given to a class, if the text at `span` is no part of the prelude.
    pub fn displace_class(&mut self, name: Sym, span: Span) {
        if self.classes.get(&name).is_some_and(|&id| self.yields(id, span)) {
            self.displaced_classes.extend(self.classes.remove_entry(&name));
        }
    }

    /// The same for a def.
    pub fn displace_def(&mut self, name: Sym, span: Span) {
        if self.defs.get(&name).is_some_and(|&id| self.yields(id, span)) {
            self.displaced_defs.extend(self.defs.remove_entry(&name));
        }
    }

    fn yields(&self, id: RecordId, span: Span) -> bool {
        self.records[id].spans.iter().all(|&own| self.files.is_in_prelude(own)) && !self.files.is_in_prelude(span)
    }

    pub fn intern(&mut self, text: &str) -> Sym {
        self.lookup(text).unwrap_or_else(|| {
            let text: Arc<str> = text.into();
            let sym = self.texts.push(text.clone());
            self.symbols.insert(text, sym);
            sym
        })
    }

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

    pub fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.files.place(span).error(message)
    }

    /// The error for a `name` that is none of `known`.
    pub fn unknown(&self, span: Span, what: &str, name: Sym, known: impl IntoIterator<Item = Sym>) -> Diagnostic {
        let name = self.text(name);
        self.error(span, format!("unknown {what} `{name}`")).suggest(name, known.into_iter().map(|sym| self.text(sym)))
    }
}
