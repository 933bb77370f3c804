//! Classes, defs, multiclasses and `defm`.

use base::{Result, Span};

use super::value::Mode;
use super::{Multiclass, Parser, Scope};
use crate::eval::{Draft, Evaluator, Item};
use crate::lexer::{Keyword, Tok};
use crate::operator::{Op, TextOp};
use crate::store::{Body, Field, Parameter, RecordId, Sym, Template};
use crate::term::{Node, Term};
use crate::types::{Shape, Type};

impl Parser<'_> {
    pub(super) fn class(&mut self) -> Result<()> {
        self.advance();
        let (name, span) = self.name("the name of a class")?;
        let id = self.declare_class(name, span)?;
        self.within(Scope::default(), |this| {
            let (template, own_name) = this.template(span)?;
            this.eval.templates.insert(id, template);
            this.within(Scope::of_record(id, None), |this| this.record(id, own_name))
        })
    }

    /// A class that has nothing in it was only declared, and may be defined later.
    fn declare_class(&mut self, name: Sym, span: Span) -> Result<RecordId> {
        if self.type_names.contains_key(&name) {
            return Err(self.duplicate(span, "the type", name));
        }
        let store = &mut self.eval.store;
        store.displace_class(name, span);
        if let Some(&id) = store.classes.get(&name) {
            let body = &mut store.records[id];
            let first = std::mem::replace(&mut body.spans[0], span);
            if body.fields.is_empty() && body.superclasses.is_empty() && self.eval.templates[&id].parameters.is_empty()
            {
                return Ok(id);
            }
            let first = store.files.place(first).location();
            return Err(self.duplicate(span, "the class", name).note_at(first, "its first definition is here"));
        }
        let ty = store.types.intern(Shape::Record(vec![store.records.next_id()]));
        let id = store.records.push(Body { name, ty, spans: vec![span], ..Body::default() });
        store.classes.insert(name, id);
        let own_name = self.eval.declare_local(Sym::NAME);
        self.eval.templates.insert(id, Template { own_name, parameters: Vec::new() });
        Ok(id)
    }

    /// Declares `NAME` and the parameters, if there are any. Returns the term for `NAME` too.
    fn template(&mut self, span: Span) -> Result<(Template, Term)> {
        let (own_name, term) = self.define_local(Sym::NAME, Type::STRING, span)?;
        let parameters = if self.eat(b'<') { self.separated(b'>', Self::parameter)? } else { Vec::new() };
        Ok((Template { own_name, parameters }, term))
    }

    fn parameter(&mut self) -> Result<Parameter> {
        self.eat_token(Tok::Keyword(Keyword::Field));
        let ty = self.ty()?;
        let (name, span) = self.name("the name of a template argument")?;
        let default = self.eat(b'=').then(|| self.value_of_type(ty)).transpose()?;
        Ok(Parameter { name, local: self.define_local(name, ty, span)?.0, ty, default })
    }

    /// The arguments, if any, that follow the name at `span`: one term for each parameter.
    pub(super) fn arguments(&mut self, parameters: &[Parameter], span: Span) -> Result<Vec<Term>> {
        let mut arguments = vec![Term::OMITTED; parameters.len()];
        let mut next = Some(0);
        if self.eat(b'<') {
            self.separated(b'>', |this| {
                let (start, index) = (this.span(), this.argument_index(parameters, &mut next)?);
                let value = this.value_of_type(parameters[index].ty)?;
                if std::mem::replace(&mut arguments[index], value) != Term::OMITTED {
                    return Err(this.error(start, "this template argument is given twice"));
                }
                Ok(())
            })?;
        }
        let is_missing =
            |&(parameter, &given): &(&Parameter, &Term)| given == Term::OMITTED && parameter.default.is_none();
        if let Some((missing, _)) = parameters.iter().zip(&arguments).find(is_missing) {
            let name = self.eval.store.text(missing.name);
            return Err(self.error(self.since(span), format!("the template argument `{name}` is missing")));
        }
        Ok(arguments)
    }

    /// Which parameter the next argument is for. `next` counts the positional ones, until one is named.
    fn argument_index(&mut self, parameters: &[Parameter], next: &mut Option<usize>) -> Result<usize> {
        if let (Tok::Name(name), Tok::Punct(b'=')) = (self.peek(), self.peek_second()) {
            let (span, mut names) = (self.advance(), parameters.iter().map(|parameter| parameter.name));
            self.advance();
            *next = None;
            let known = names.clone();
            let index = names.position(|known| known == name);
            return index.ok_or_else(|| self.eval.store.unknown(span, "template argument", name, known));
        }
        let index = next.ok_or_else(|| self.error(self.span(), "a positional argument cannot follow a named one"))?;
        if index == parameters.len() {
            return Err(self.error(self.span(), format!("too many template arguments: the most is {index}")));
        }
        *next = Some(index + 1);
        Ok(index)
    }

    /// `Class<arguments>`
    pub(super) fn class_use(&mut self) -> Result<(RecordId, Vec<Term>, Span)> {
        let (name, span) = self.name("the name of a class")?;
        let class = self.class_named(name, span)?;
        let parameters = self.eval.templates[&class].parameters.clone();
        Ok((class, self.arguments(&parameters, span)?, self.since(span)))
    }

    fn edit(&mut self, id: RecordId, action: impl FnOnce(&mut Evaluator, &mut Body) -> Result<()>) -> Result<()> {
        // The name and the type stay behind, since a record's own values may mention it.
        let Body { name, ty, ref superclasses, .. } = self.eval.store.records[id];
        let stand_in = Body { name, ty, superclasses: superclasses.clone(), ..Body::default() };
        let mut body = std::mem::replace(&mut self.eval.store.records[id], stand_in);
        let outcome = action(&mut self.eval, &mut body);
        self.eval.store.records[id] = body;
        outcome
    }

    /// The superclasses and the body of a class or a def, with the open `let`s applied in between.
    fn record(&mut self, id: RecordId, own_name: Term) -> Result<()> {
        let mut has_more = self.eat(b':');
        while has_more {
            let (class, arguments, span) = self.class_use()?;
            if class == id || self.eval.store.records[class].superclasses.contains(&id) {
                return Err(self.error(span, "a class cannot derive from itself"));
            }
            self.edit(id, |eval, body| eval.inherit(body, own_name, class, &arguments, span))?;
            has_more = self.eat(b',');
        }
        let lets = std::mem::take(&mut self.lets);
        self.edit(id, |eval, body| {
            lets.iter()
                .try_for_each(|assignment| eval.assign(body, assignment))
                .map_err(|error| eval.blame(error, body))
        })?;
        self.lets = lets;
        if self.eat(b';') {
            return Ok(());
        }
        if !self.eat(b'{') {
            return Err(self.expected("`{` or `;`"));
        }
        while !self.eat(b'}') {
            self.body_item(id)?;
        }
        self.refuse_semicolon()
    }

    fn refuse_semicolon(&self) -> Result<()> {
        if self.is_at(b';') { Err(self.error(self.span(), "no `;` follows a body in braces")) } else { Ok(()) }
    }

    fn body_item(&mut self, id: RecordId) -> Result<()> {
        match self.peek() {
            Tok::Keyword(Keyword::Defvar) => return self.defvar(),
            Tok::Keyword(Keyword::Assert | Keyword::Dump) => {
                let check = self.check()?;
                self.store().records[id].checks.push(check);
                return Ok(());
            }
            Tok::Keyword(Keyword::Let) => {
                self.advance();
                let assignment = self.assignment()?;
                self.edit(id, |eval, body| eval.assign(body, &assignment))?;
            }
            _ => self.field(id)?,
        }
        self.expect(b';')
    }

    fn field(&mut self, id: RecordId) -> Result<()> {
        let is_lenient = self.eat_token(Tok::Keyword(Keyword::Field));
        let ty = self.ty()?;
        let (name, span) = self.name("the name of a field")?;
        if name == Sym::NAME {
            return Err(self.error(span, "`NAME` is reserved"));
        }
        self.edit(id, |eval, body| eval.declare(body, Field { name, ty, value: Term::UNSET, span, is_lenient }, span))?;
        if self.eat(b'=') {
            let assignment = crate::eval::Assignment { name, bits: None, value: self.value()?, span: self.since(span) };
            self.edit(id, |eval, body| eval.assign(body, &assignment))?;
        }
        Ok(())
    }

    /// The name of a def or a `defm`, if it has one.
    fn object_name(&mut self) -> Result<Option<Term>> {
        if self.is_at_object_body() {
            return Ok(None);
        }
        let (start, name) = (self.span(), self.value_in(Mode::Name)?);
        let span = self.since(start);
        let name = self.store().require(name, Type::STRING, span)?;
        self.qualify(name, span).map(Some)
    }

    pub(super) fn is_at_object_body(&self) -> bool {
        matches!(self.peek(), Tok::Punct(b':' | b';' | b'{'))
    }

    /// In a multiclass, a name that does not use `NAME` starts with it.
    fn qualify(&mut self, name: Term, span: Span) -> Result<Term> {
        let store = &self.eval.store;
        match self.multiclass_name {
            Some(prefix) if !matches!(store.node(prefix), Node::Local(local) if store.mentions(name, local)) => {
                self.eval.apply(Op::Text(TextOp::Concat), &[prefix, name], Type::STRING, span)
            }
            _ => Ok(name),
        }
    }

    pub(super) fn def(&mut self) -> Result<()> {
        let keyword = self.advance();
        let (start, given) = (self.span(), self.object_name()?);
        let span = if given.is_some() { self.since(start) } else { keyword };
        let known_name = given.and_then(|name| self.eval.store.as_sym(name));
        // An anonymous def in a loop gets its name only when it is complete.
        let name = given.unwrap_or_else(|| self.eval.store.add(Node::Var(Sym::NAME), Type::STRING, span));
        let provisional = if given.is_none() { self.eval.anonymous_name() } else { known_name.unwrap_or_default() };
        let id = self.workbench;
        self.store().records[id] =
            Body { name: provisional, is_anonymous: given.is_none(), spans: vec![span], ..Body::default() };
        self.within(Scope::of_record(id, known_name), |this| {
            if this.multiclass_name.is_none() {
                this.define_variable(Sym::NAME, name, span)?;
            }
            this.record(id, name)
        })?;
        let body = std::mem::take(&mut self.store().records[id]);
        self.add(Item::Def(Draft { name, body }))
    }

    pub(super) fn multiclass(&mut self) -> Result<()> {
        self.advance();
        let (name, span) = self.name("the name of a multiclass")?;
        if self.multiclasses.contains_key(&name) {
            return Err(self.duplicate(span, "the multiclass", name));
        }
        let multiclass = self.within(Scope::default(), |this| {
            let (template, own_name) = this.template(span)?;
            this.multiclass_name = Some(own_name);
            let mut items = Vec::new();
            let inherits = this.eat(b':');
            let mut has_more = inherits;
            while has_more {
                items.extend(this.multiclass_use(own_name)?);
                has_more = this.eat(b',');
            }
            if !(inherits && this.eat(b';')) {
                items.extend(this.deferred(|this| this.within(Scope::default(), Self::braced))?);
                this.refuse_semicolon()?;
            }
            Ok(Multiclass { template, items })
        })?;
        self.multiclass_name = None;
        self.multiclasses.insert(name, multiclass);
        Ok(())
    }

    /// The statements that `Multiclass<arguments>` stands for.
    fn multiclass_use(&mut self, own_name: Term) -> Result<Vec<Item>> {
        let (name, start) = self.name("the name of a multiclass")?;
        let store = &self.eval.store;
        let Some(multiclass) = self.multiclasses.get(&name) else {
            return Err(if store.classes.contains_key(&name) {
                store.error(start, format!("`{}` is a class: a multiclass must come first", store.text(name)))
            } else {
                store.unknown(start, "multiclass", name, self.multiclasses.keys().copied())
            });
        };
        let arguments = self.arguments(&multiclass.template.parameters.clone(), start)?;
        let (Multiclass { template, items }, span) = (&self.multiclasses[&name], self.since(start));
        let items = self.eval.expand(template, items, own_name, &arguments);
        let mut items = items.map_err(|error| self.eval.note(error, span, "instantiated from here".into()))?;
        Item::each_draft(&mut items, &mut |draft| {
            draft.body.spans.push(span);
            Ok(())
        })?;
        Ok(items)
    }

    pub(super) fn defm(&mut self) -> Result<()> {
        let keyword = self.advance();
        let own_name = match self.object_name()? {
            Some(name) => name,
            None => {
                let name = self.eval.anonymous_name();
                let name = self.store().word(name, false, keyword);
                self.qualify(name, keyword)?
            }
        };
        self.expect(b':')?;
        let mut items = self.multiclass_use(own_name)?;
        let mut has_classes = false;
        while self.eat(b',') {
            has_classes |= matches!(self.peek(), Tok::Name(name) if self.eval.store.classes.contains_key(&name));
            if has_classes {
                let (class, arguments, span) = self.class_use()?;
                let eval = &mut self.eval;
                Item::each_draft(&mut items, &mut |it| eval.inherit(&mut it.body, it.name, class, &arguments, span))?;
            } else {
                items.extend(self.multiclass_use(own_name)?);
            }
        }
        self.expect(b';')?;
        let (eval, lets) = (&mut self.eval, &self.lets);
        Item::each_draft(&mut items, &mut |Draft { body, .. }| {
            lets.iter()
                .try_for_each(|assignment| eval.assign(body, assignment))
                .map_err(|error| eval.blame(error, body))
        })?;
        items.into_iter().try_for_each(|item| {
            self.add(item).map_err(|error| self.eval.note(error, keyword, "instantiated from here".into()))
        })
    }
}
