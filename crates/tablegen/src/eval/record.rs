//! Building one record: inheritance, `let`, and its completion as a def.

use base::{Diagnostic, Result, Span};

use super::{Evaluator, Pass, Progress};
use crate::Record;
use crate::store::{Body, Check, Field, RecordId, Sym};
use crate::term::{Node, Term};
use crate::types::Shape;

/// An error in a recursion does not list every level.
const MOST_NOTES: usize = 12;

/// `let name{bits} = value`
#[derive(Clone)]
pub(crate) struct Assignment {
    pub name: Sym,
    /// From the least significant bit of the value up.
    pub bits: Option<Vec<u32>>,
    pub value: Term,
    pub span: Span,
}

/// Whether every field of a def must get a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Demand {
    Strict,
    /// `Class<arguments>` serves as a function, so a field without a value is an error only where it is read.
    Lazy,
}

impl Evaluator {
    /// Gives `body`, whose `NAME` is `name`, all that `class` has.
    pub fn inherit(
        &mut self,
        body: &mut Body,
        name: Term,
        class: RecordId,
        arguments: &[Term],
        span: Span,
    ) -> Result<()> {
        if body.superclasses.contains(&class) {
            return Err(self
                .store
                .error(span, format!("the record already derives from `{}`", self.store.name(class))));
        }
        let (mut inherited, template) = (self.store.records[class].clone(), self.templates[&class].clone());
        self.scoped(|this| {
            this.bind_arguments(&template, name, arguments)?;
            this.substitute_in(&mut inherited)
        })
        .map_err(|error| self.note(error, span, format!("in this use of `{}`", self.store.name(class))))?;
        if body.fields.is_empty() {
            body.fields = inherited.fields;
        } else {
            inherited.fields.into_iter().try_for_each(|field| self.declare(body, field, span))?;
        }
        body.checks.extend(inherited.checks);
        body.superclasses.extend(inherited.superclasses.into_iter().chain([class]));
        Ok(())
    }

    /// Adds to an error a place that led to it.
    pub fn note(&self, error: Diagnostic, span: Span, message: String) -> Diagnostic {
        if error.notes().len() >= MOST_NOTES {
            return error;
        }
        let location = self.store.files.place(span).location();
        let shown = error.notes().iter().map(|note| note.location.as_ref()).chain([error.location()]);
        let is_shown = shown.flatten().any(|at| (&at.file, at.line) == (&location.file, location.line));
        if is_shown { error } else { error.note_at(location, message) }
    }

    pub(super) fn substitute_in(&mut self, body: &mut Body) -> Result<()> {
        for field in &mut body.fields {
            field.value = self.resolve_value_of(field)?;
        }
        body.checks.iter_mut().try_for_each(|check| self.substitute_in_check(check))
    }

    pub(super) fn substitute_in_check(&mut self, check: &mut Check) -> Result<()> {
        check.condition = check.condition.map(|condition| self.resolve(condition)).transpose()?;
        if check.condition.and_then(|condition| self.store.as_int(condition)).is_some_and(|holds| holds != 0) {
            check.message = Term::UNSET;
        }
        check.message = self.resolve(check.message)?;
        Ok(())
    }

    #[inline]
    pub(super) fn resolve_value_of(&mut self, field: &Field) -> Result<Term> {
        let value = self.resolve(field.value)?;
        if value == field.value { Ok(value) } else { self.fit(field, value, field.span) }
    }

    fn fit(&mut self, field: &Field, value: Term, span: Span) -> Result<Term> {
        self.store.convert_for_field(value, field.ty).ok_or_else(|| {
            let (name, why) = (self.store.text(field.name), self.store.mismatch(value, field.ty));
            self.store.error(span, format!("cannot set `{name}`: {why}"))
        })
    }

    /// Adds a field. One that is already there keeps its type and takes the new value.
    pub fn declare(&mut self, body: &mut Body, field: Field, span: Span) -> Result<()> {
        let index = body.position(field.name).unwrap_or_else(|| {
            body.fields.push(field);
            body.fields.len() - 1
        });
        let value = self.fit(&body.fields[index], field.value, span)?;
        body.fields[index] = Field { value, span: field.span, ..body.fields[index] };
        Ok(())
    }

    pub fn assign(&mut self, body: &mut Body, assignment: &Assignment) -> Result<()> {
        let &Assignment { name, value, span, .. } = assignment;
        let known = body.fields.iter().map(|field| field.name);
        let index = body.position(name).ok_or_else(|| self.store.unknown(span, "field", name, known))?;
        let field = &mut body.fields[index];
        field.value = match &assignment.bits {
            Some(bits) => self.assign_bits(field, bits, value, span)?,
            None if matches!(self.store.node(value), Node::Var(source) if source == name) => {
                return Err(self.store.error(span, format!("`{}` cannot be set to itself", self.store.text(name))));
            }
            None => self.fit(field, value, span)?,
        };
        field.span = span;
        Ok(())
    }

    fn assign_bits(&mut self, field: &Field, places: &[u32], value: Term, span: Span) -> Result<Term> {
        let store = &mut self.store;
        let Node::Bits(old) = store.node(field.value) else {
            return Err(store.error(span, format!("`{}` is not of a `bits` type", store.text(field.name))));
        };
        let ty = store.types.intern(Shape::Bits(places.len() as u32));
        let (value, mut bits) = (store.require(value, ty, span)?, store.items(old).to_vec());
        let mut is_set = vec![false; bits.len()];
        for (index, &place) in places.iter().enumerate() {
            let complaint = match is_set.get_mut(place as usize).map(|is_set| std::mem::replace(is_set, true)) {
                None => format!("`{}` has {} bits, so no bit {place}", store.text(field.name), bits.len()),
                Some(true) => format!("bit {place} is set twice"),
                Some(false) => {
                    bits[place as usize] = store.bit_of(value, index as u32);
                    continue;
                }
            };
            return Err(store.error(span, complaint));
        }
        Ok(store.bits(&bits, span))
    }

    /// The def that `Class<arguments>` stands for. Equal arguments give the same def.
    pub(super) fn instantiate(&mut self, class: RecordId, arguments: &[Term], span: Span) -> Result<Term> {
        let key = (class, self.store.hash(arguments));
        let mut known = self.instances.get(&key).into_iter().flatten();
        if let Some(&(_, id)) = known.find(|(other, _)| self.store.all_same(self.store.items(*other), arguments)) {
            return Ok(self.store.def(id, span));
        }
        let mut body = Body { name: self.anonymous_name(), is_anonymous: true, spans: vec![span], ..Body::default() };
        let name = self.store.word(body.name, false, span);
        self.in_pass(Pass::Substitution, |this| this.inherit(&mut body, name, class, arguments, span))?;
        body.ty = self.store.records[class].ty;
        let arguments = self.store.slice(arguments);
        body.instance_of = Some((class, arguments));
        let id = self.complete(body, Demand::Lazy)?;
        self.instances.entry(key).or_default().push((arguments, id));
        Ok(self.store.def(id, span))
    }

    /// Makes a def of a body that has its name and its type.
    pub(super) fn complete(&mut self, mut body: Body, demand: Demand) -> Result<RecordId> {
        self.store.displace_def(body.name, body.spans[body.spans.len() - 1]);
        if let Some(&first) = self.store.defs.get(&body.name) {
            let first = Record { store: &self.store, id: first };
            let error = self.store.error(body.spans[0], format!("`{first}` is already defined"));
            let first_place = first.places().next_back().unwrap_or(first.place());
            return Err(self.blame(error, &body).note_at(first_place.location(), "its first definition is here"));
        }
        if self.globals.contains_key(&body.name) {
            let complaint = format!("`{}` is already the name of a variable", self.store.text(body.name));
            return Err(self.blame(self.store.error(body.spans[0], complaint), &body));
        }
        self.check_limits(Term::UNSET, body.spans[0])?;
        let (name, checks, count) = (body.name, std::mem::take(&mut body.checks), body.fields.len());
        let id = self.store.records.push(body);
        self.store.defs.insert(name, id);
        self.in_pass(Pass::Completion(Some(id), vec![Progress::Waiting; count]), |this| {
            (0..count).try_for_each(|index| this.complete_field(id, index, demand))?;
            checks.into_iter().try_for_each(|check| this.run_check(check))
        })
        .map_err(|error| self.blame(error, &self.store.records[id]))?;
        self.store.order.push(id);
        Ok(id)
    }

    /// Adds to an error the def that it is in, and each `defm` that led there.
    pub fn blame(&self, error: Diagnostic, body: &Body) -> Diagnostic {
        let what = match body.name.some() {
            Some(name) if !body.is_anonymous => format!("in `{}`", self.store.text(name)),
            _ => "in this def".into(),
        };
        let error = self.note(error, body.spans[0], what);
        body.spans[1..].iter().fold(error, |error, &span| self.note(error, span, "instantiated from here".into()))
    }

    fn complete_field(&mut self, id: RecordId, index: usize, demand: Demand) -> Result<()> {
        if self.store.is_value(self.store.records[id].fields[index].value) {
            return Ok(());
        }
        self.resolve_field(index)?;
        let (store, field) = (&self.store, self.store.records[id].fields[index]);
        let is_reference = |term| matches!(store.node(term), Node::Var(_));
        let is_settled_bit = |&bit: &Term| match store.node(bit) {
            Node::BitOf(whole, _) => is_reference(whole),
            _ => store.is_value(bit) || is_reference(bit),
        };
        let unsettled = match store.node(field.value) {
            Node::Bits(bits) => store.items(bits).iter().copied().find(|bit| !is_settled_bit(bit)),
            _ => (!store.is_value(field.value)).then_some(field.value),
        };
        match unsettled {
            Some(term) if !field.is_lenient && demand == Demand::Strict => {
                let what = format!("`{}` of `{}`", store.text(field.name), store.name(id));
                Err(self.unresolved(term, field.span, &what))
            }
            _ => Ok(()),
        }
    }

    /// Carries out an `assert` or a `dump`, during completion.
    pub(super) fn run_check(&mut self, check: Check) -> Result<()> {
        if let Some(condition) = check.condition {
            let condition = self.resolve(condition)?;
            if self.store.as_int(condition).ok_or_else(|| self.unresolved(condition, check.span, "the condition"))? != 0
            {
                return Ok(());
            }
        }
        let message = self.resolve(check.message)?;
        let message = self.store.as_str(message).map_or_else(|| self.store.show(message), String::from);
        if check.condition.is_some() {
            return Err(self.store.error(check.span, format!("assertion failed: {message}")));
        }
        self.warnings.push(Diagnostic::warning(message).at(self.store.files.place(check.span).location()));
        Ok(())
    }
}
