//! Reading records.

use std::fmt;
use std::hash::{Hash, Hasher};

use base::{Diagnostic, IdxVec, Location, Result, Source};

use crate::store::{Body, Field, RecordId, Store};
use crate::{Place, Value};

/// Everything that a file defines.
pub struct Records {
    pub(crate) store: Store,
    /// For each class, the defs that derive from it, in the order of their definition.
    instances: IdxVec<RecordId, Vec<RecordId>>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Records {
    pub(crate) fn new(store: Store, warnings: Vec<Diagnostic>) -> Self {
        let mut instances: IdxVec<RecordId, Vec<RecordId>> = vec![Vec::new(); store.records.len()].into();
        for &def in &store.order {
            for &class in &store.records[def].superclasses {
                instances[class].push(def);
            }
        }
        Self { store, instances, warnings }
    }

    pub fn def(&self, name: &str) -> Option<Record<'_>> {
        let name = self.store.lookup(name)?;
        self.store.displaced_defs.get(&name).or(self.store.defs.get(&name)).map(|&id| self.get(id))
    }

    /// A class, to see where it was declared.
    pub fn class(&self, name: &str) -> Option<Record<'_>> {
        let name = self.store.lookup(name)?;
        self.store.displaced_classes.get(&name).or(self.store.classes.get(&name)).map(|&id| self.get(id))
    }

    pub fn get(&self, id: RecordId) -> Record<'_> {
        Record { store: &self.store, id }
    }

    /// Every def, in the order of definition.
    pub fn defs(&self) -> impl ExactSizeIterator<Item = Record<'_>> + Clone {
        self.store.order.iter().map(|&id| self.get(id))
    }

    /// The defs that derive from `class`, in the order of definition: none, if there is no such class.
    pub fn derived_from<'r>(&'r self, class: &str) -> impl ExactSizeIterator<Item = Record<'r>> + Clone + use<'r> {
        self.class(class).map_or(&[][..], |class| &self.instances[class.id]).iter().map(|&id| self.get(id))
    }

    /// The files that were read, in that order.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.store.files.sources()
    }

    /// What `dump` statements printed, and the like.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

/// A def or a class.
#[derive(Clone, Copy)]
pub struct Record<'r> {
    pub(crate) store: &'r Store,
    pub(crate) id: RecordId,
}

impl<'r> Record<'r> {
    pub(crate) fn body(self) -> &'r Body {
        &self.store.records[self.id]
    }

    pub fn id(self) -> RecordId {
        self.id
    }

    /// A def without a name of its own is called `anonymous_N`.
    pub fn name(self) -> &'r str {
        self.store.name(self.id)
    }

    /// Its name, or else its class with the arguments.
    pub fn name_as_written(self) -> String {
        self.store.name_as_written(self.id)
    }

    pub fn is_anonymous(self) -> bool {
        self.body().is_anonymous
    }

    /// Where the `def` stands, then each `defm` that led to it, from the inside out. There is at least one.
    pub fn places(self) -> impl DoubleEndedIterator<Item = Place<'r>> {
        self.body().spans.iter().map(|&span| self.store.files.place(span))
    }

    /// Where the `def` stands.
    pub fn place(self) -> Place<'r> {
        self.store.files.place(self.body().spans[0])
    }

    pub fn location(self) -> Location {
        self.place().location()
    }

    /// An error at the `def`, with the chain of instantiations that led to it.
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        self.blame(self.place().error(message))
    }

    /// Adds to an error inside this record the chain of instantiations that led to it.
    pub fn blame(self, mut error: Diagnostic) -> Diagnostic {
        let own = self.location();
        error = error.at(own.clone());
        if error.location().is_some_and(|at| (&at.file, at.line) != (&own.file, own.line)) {
            let what = if self.is_anonymous() { "this def".into() } else { format!("`{self}`") };
            error = error.note_at(own, format!("in {what}"));
        }
        self.places().skip(1).fold(error, |error, place| error.note_at(place.location(), "instantiated from here"))
    }

    /// All the classes that it derives from, each after its own superclasses.
    pub fn superclasses(self) -> impl DoubleEndedIterator<Item = Record<'r>> {
        self.body().superclasses.iter().map(move |&id| Record { id, ..self })
    }

    pub fn is_a(self, class: &str) -> bool {
        let is_meant = |it: Self| self.store.displaced_classes.get(&it.body().name).is_none_or(|&own| own == it.id);
        self.superclasses().any(|superclass| superclass.name() == class && is_meant(superclass))
    }

    /// The value of a field, if there is such a field. It may be [unset](Value::is_unset).
    pub fn get(self, field: &str) -> Option<Value<'r>> {
        let name = self.store.lookup(field)?;
        self.body().fields.iter().find(|field| field.name == name).map(|field| self.value_of(field))
    }

    /// The value of a field that must exist.
    pub fn field(self, field: &str) -> Result<Value<'r>> {
        self.get(field).ok_or_else(|| {
            self.error(format!("`{self}` has no field `{field}`")).suggest(field, self.fields().map(|(name, _)| name))
        })
    }

    /// The fields, in the order of their declaration.
    pub fn fields(self) -> impl Iterator<Item = (&'r str, Value<'r>)> {
        self.body().fields.iter().map(move |field| (self.store.text(field.name), self.value_of(field)))
    }

    /// Its name, classes and fields, on several lines.
    pub fn listing(self) -> String {
        self.store.show_record(self.id)
    }

    fn value_of(self, field: &'r Field) -> Value<'r> {
        Value { record: self, field, term: field.value }
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Record<'_> {}

impl Hash for Record<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
