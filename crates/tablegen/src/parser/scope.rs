//! What a name stands for.

use base::{Result, Span};

use super::Parser;
use crate::operator::Op;
use crate::store::{RecordId, Sym};
use crate::term::{Local, Node, Term};
use crate::types::Type;

#[derive(Default)]
pub(super) struct Scope {
    variables: Vec<(Sym, Term)>,
    /// The record whose fields are in scope. They hide its template arguments.
    record: Option<RecordId>,
    /// The name of that record, if it is a def that may refer to itself.
    own_name: Option<Sym>,
}

impl Scope {
    pub fn of_record(record: RecordId, own_name: Option<Sym>) -> Self {
        Self { variables: Vec::new(), record: Some(record), own_name }
    }
}

impl Parser<'_> {
    pub(super) fn within<T>(&mut self, scope: Scope, action: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(scope);
        let outcome = action(self);
        self.scopes.pop();
        outcome
    }

    pub(super) fn is_in_record(&self) -> bool {
        self.scopes.iter().any(|scope| scope.record.is_some())
    }

    /// Adds a variable to the innermost scope, or else to the globals.
    pub(super) fn define_variable(&mut self, name: Sym, value: Term, span: Span) -> Result<()> {
        let Some(scope) = self.scopes.last_mut() else { return self.define_global(name, value, span) };
        let is_field = scope.record.is_some_and(|id| self.eval.store.records[id].field(name).is_some());
        if is_field || scope.variables.iter().any(|&(known, _)| known == name) {
            return Err(self.duplicate(span, "the name", name));
        }
        scope.variables.push((name, value));
        Ok(())
    }

    pub(super) fn define_global(&mut self, name: Sym, value: Term, span: Span) -> Result<()> {
        self.eval.store.displace_def(name, span);
        if self.eval.store.defs.contains_key(&name) || self.eval.globals.insert(name, value).is_some() {
            return Err(self.duplicate(span, "the name", name));
        }
        Ok(())
    }

    /// Declares a template argument or the variable of a loop.
    pub(super) fn define_local(&mut self, name: Sym, ty: Type, span: Span) -> Result<(Local, Term)> {
        let local = self.eval.declare_local(name);
        let term = self.store().add(Node::Local(local), ty, span);
        self.define_variable(name, term, span)?;
        Ok((local, term))
    }

    /// A variable or a field, but not a global.
    pub(super) fn look_up_local(&mut self, name: Sym, span: Span) -> Option<Term> {
        let store = &mut self.eval.store;
        for scope in self.scopes.iter().rev() {
            if let Some(&(_, value)) = scope.variables.iter().find(|&&(known, _)| known == name) {
                return Some(value);
            }
            if let Some(field) = scope.record.and_then(|id| store.records[id].field(name)) {
                return Some(store.add(Node::Var(name), field.ty, span));
            }
        }
        None
    }

    pub(super) fn look_up(&mut self, name: Sym, span: Span) -> Result<Term> {
        if let Some(value) = self.look_up_local(name, span).or_else(|| self.eval.globals.get(&name).copied()) {
            return Ok(value);
        }
        let store = &mut self.eval.store;
        if let Some(&def) = store.defs.get(&name) {
            return Ok(store.def(def, span));
        }
        if self.scopes.iter().any(|scope| scope.own_name == Some(name)) {
            let classes = store.records[self.workbench].superclasses.clone();
            let (ty, name) = (store.record_type(&classes), store.word(name, false, span));
            return Ok(store.op(Op::Cast, &[name], ty, span));
        }
        if store.classes.contains_key(&name) {
            let name = store.text(name);
            return Err(store.error(span, format!("`{name}` is a class, not a value: an instance is `{name}<...>`")));
        }
        let variables = self.scopes.iter().flat_map(|scope| &scope.variables).map(|&(name, _)| name);
        let records = self.scopes.iter().filter_map(|scope| scope.record);
        let fields = records.flat_map(|id| &store.records[id].fields).map(|field| field.name);
        let globals = store.defs.keys().chain(self.eval.globals.keys()).copied();
        Err(store.unknown(span, "name", name, variables.chain(fields).chain(globals)))
    }

    pub(super) fn class_named(&self, name: Sym, span: Span) -> Result<RecordId> {
        let store = &self.eval.store;
        store.classes.get(&name).copied().ok_or_else(|| {
            if self.multiclasses.contains_key(&name) {
                return store.error(span, format!("`{}` is a multiclass, which only `defm` takes", store.text(name)));
            }
            store.unknown(span, "class", name, store.classes.keys().copied())
        })
    }
}
