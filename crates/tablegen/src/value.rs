//! Reading values.

use std::fmt;
use std::ops::Range;

use base::{Diagnostic, Location, Result};

use crate::files::NOWHERE;
use crate::store::{Field, Store};
use crate::term::{Node, Term};
use crate::{Place, Record};

/// The value of a field, or a part of it. It knows its record and its field, so its errors are complete.
#[derive(Clone, Copy)]
pub struct Value<'r> {
    pub(crate) record: Record<'r>,
    pub(crate) field: &'r Field,
    pub(crate) term: Term,
}

/// What a [`Value`] is.
#[derive(Clone, Copy)]
pub enum Kind<'r> {
    /// `?`
    Unset,
    Bit(bool),
    Bits(Bits<'r>),
    Int(i64),
    String(&'r str),
    /// A string that was written as `[{ }]`.
    Code(&'r str),
    List(List<'r>),
    Dag(Dag<'r>),
    Def(Record<'r>),
    /// An expression that never got a value. Only classes and fields declared with `field` hold one.
    Unresolved,
}

/// Declares a reader that fails with a located error, on top of one that gives `None`.
macro_rules! required {
    ($($name:ident from $optional:ident: $result:ty, $wanted:literal;)*) => {$(
        #[doc = concat!("The value, which must be ", $wanted, ".")]
        pub fn $name(self) -> Result<$result> {
            self.$optional().ok_or_else(|| self.mismatch($wanted))
        }
    )*};
}

impl<'r> Value<'r> {
    fn store(self) -> &'r Store {
        self.record.store
    }

    fn part(self, term: Term) -> Self {
        Self { term, ..self }
    }

    /// The record that holds the value.
    pub fn owner(self) -> Record<'r> {
        self.record
    }

    pub fn kind(self) -> Kind<'r> {
        let store = self.store();
        match store.node(self.term) {
            Node::Unset => Kind::Unset,
            Node::Bit(bit) => Kind::Bit(bit),
            Node::Int(number) => Kind::Int(number),
            Node::Str { text, is_code: true, .. } => Kind::Code(store.text(text)),
            Node::Str { text, .. } => Kind::String(store.text(text)),
            Node::Bits(bits) => Kind::Bits(Bits { store, bits: store.items(bits) }),
            Node::List(items) => Kind::List(List { whole: self, items: store.items(items) }),
            Node::Dag(parts) => Kind::Dag(Dag { whole: self, parts: store.items(parts) }),
            Node::Def(id) => Kind::Def(Record { store, id }),
            _ => Kind::Unresolved,
        }
    }

    pub fn is_unset(self) -> bool {
        matches!(self.kind(), Kind::Unset)
    }

    /// `None` for `?`.
    pub fn if_set(self) -> Option<Self> {
        (!self.is_unset()).then_some(self)
    }

    /// An `int`, a `bit`, or `bits` that are all known.
    pub fn as_int(self) -> Option<i64> {
        self.store().as_int(self.term)
    }

    pub fn as_bool(self) -> Option<bool> {
        self.as_int().filter(|number| matches!(number, 0 | 1)).map(|number| number == 1)
    }

    /// A string or a code block.
    pub fn as_str(self) -> Option<&'r str> {
        self.store().as_str(self.term)
    }

    pub fn as_bits(self) -> Option<Bits<'r>> {
        if let Kind::Bits(bits) = self.kind() { Some(bits) } else { None }
    }

    pub fn as_list(self) -> Option<List<'r>> {
        if let Kind::List(list) = self.kind() { Some(list) } else { None }
    }

    pub fn as_dag(self) -> Option<Dag<'r>> {
        if let Kind::Dag(dag) = self.kind() { Some(dag) } else { None }
    }

    pub fn as_def(self) -> Option<Record<'r>> {
        if let Kind::Def(def) = self.kind() { Some(def) } else { None }
    }

    required! {
        int from as_int: i64, "a number";
        bool from as_bool: bool, "true or false";
        str from as_str: &'r str, "a string";
        bits from as_bits: Bits<'r>, "bits";
        list from as_list: List<'r>, "a list";
        dag from as_dag: Dag<'r>, "a dag";
        def from as_def: Record<'r>, "a def";
    }

    /// The error for a value that is not `wanted`, such as "a register class".
    pub fn mismatch(self, wanted: &str) -> Diagnostic {
        let (field, record) = (self.store().text(self.field.name), self.record);
        if self.is_unset() && self.term == self.field.value {
            return record.error(format!("`{field}` of `{record}` is not set: it must be {wanted}"));
        }
        self.error(format!("expected {wanted} in `{field}` of `{record}`, found `{self}`"))
    }

    /// Where the value was written, even if it came through template arguments; else where the field was set.
    pub fn place(self) -> Place<'r> {
        let own = self.store().terms[self.term].span;
        self.store().files.place(if own == NOWHERE { self.field.span } else { own })
    }

    pub fn location(self) -> Location {
        self.place().location()
    }

    /// Where these bytes of a string or a code block were written, even if it was pasted together from several.
    pub fn text_place(self, bytes: Range<usize>) -> Place<'r> {
        let span = self.store().text_span(self.term, bytes);
        if span == NOWHERE { self.place() } else { self.store().files.place(span) }
    }

    /// An error at the value, with its record and the chain of instantiations that led to it.
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        self.record.blame(self.place().error(message))
    }

    /// Like [`Self::error`], at some bytes of a string or a code block.
    pub fn text_error(self, bytes: Range<usize>, message: impl Into<String>) -> Diagnostic {
        self.record.blame(self.text_place(bytes).error(message))
    }

    /// Values with the same identity are the same, so what is derived from one can be cached. Values that records
    /// inherit from one class share it; equal values that were written or computed twice do not.
    pub fn identity(self) -> u32 {
        self.term.0
    }
}

/// As it would be written.
/// On one line, and with `Class<arguments>` for a def that has no name.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.store().show_as_written(self.term))
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// One of [`Bits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bit<'r> {
    Known(bool),
    Unset,
    /// A bit of another field of the record, which is itself unset: `let Inst{7-4} = rd`.
    Of {
        field: &'r str,
        index: u32,
    },
}

#[derive(Clone, Copy)]
pub struct Bits<'r> {
    store: &'r Store,
    bits: &'r [Term],
}

impl<'r> Bits<'r> {
    pub fn len(self) -> usize {
        self.bits.len()
    }

    pub fn is_empty(self) -> bool {
        self.bits.is_empty()
    }

    /// From the least significant bit up.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Bit<'r>> + ExactSizeIterator + Clone {
        self.bits.iter().map(move |&bit| {
            let (whole, index) =
                if let Node::BitOf(whole, index) = self.store.node(bit) { (whole, index) } else { (bit, 0) };
            match self.store.node(whole) {
                Node::Bit(known) => Bit::Known(known),
                Node::Var(name) => Bit::Of { field: self.store.text(name), index },
                _ => Bit::Unset,
            }
        })
    }
}

#[derive(Clone, Copy)]
pub struct List<'r> {
    whole: Value<'r>,
    items: &'r [Term],
}

impl<'r> List<'r> {
    pub fn len(self) -> usize {
        self.items.len()
    }

    pub fn is_empty(self) -> bool {
        self.items.is_empty()
    }

    pub fn get(self, index: usize) -> Option<Value<'r>> {
        self.items.get(index).map(|&item| self.whole.part(item))
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value<'r>> + ExactSizeIterator + Clone {
        self.items.iter().map(move |&item| self.whole.part(item))
    }
}

/// `(operator:$name argument:$name, ...)`
#[derive(Clone, Copy)]
pub struct Dag<'r> {
    whole: Value<'r>,
    /// Pairs of a value and its name; the first is the operator.
    parts: &'r [Term],
}

/// An argument of a [`Dag`]. A bare `$name` has an unset value.
#[derive(Clone, Copy)]
pub struct Argument<'r> {
    pub value: Value<'r>,
    /// Without the `$`.
    pub name: Option<&'r str>,
}

impl<'r> Dag<'r> {
    /// The dag as a whole, for its place and its errors.
    pub fn value(self) -> Value<'r> {
        self.whole
    }

    pub fn operator(self) -> Value<'r> {
        self.whole.part(self.parts[0])
    }

    /// The name on the operator.
    pub fn name(self) -> Option<&'r str> {
        self.whole.store().as_str(self.parts[1])
    }

    /// The number of arguments.
    pub fn len(self) -> usize {
        self.parts.len() / 2 - 1
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn arg(self, index: usize) -> Option<Argument<'r>> {
        self.args().nth(index)
    }

    pub fn args(self) -> impl DoubleEndedIterator<Item = Argument<'r>> + ExactSizeIterator + Clone {
        let whole = self.whole;
        let pairs = self.parts[2..].chunks_exact(2);
        pairs.map(move |pair| Argument { value: whole.part(pair[0]), name: whole.store().as_str(pair[1]) })
    }
}
