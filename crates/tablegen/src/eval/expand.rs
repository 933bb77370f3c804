//! The statements of multiclasses and loops, which wait to be instantiated.

use base::{Result, Span};

use super::record::Demand;
use super::{Evaluator, Pass};
use crate::store::{Body, Check, Template};
use crate::term::{Local, Term};

/// A def that is not yet complete.
#[derive(Clone)]
pub(crate) struct Draft {
    pub name: Term,
    pub body: Body,
}

#[derive(Clone)]
pub(crate) enum Item {
    Def(Draft),
    Check(Check),
    /// A `foreach`. Each arm of an `if` is one too, over a list of one item or none.
    Loop {
        variable: Local,
        list: Term,
        items: Vec<Item>,
        span: Span,
    },
}

impl Item {
    /// Calls `action` on each def, also in loops.
    pub fn each_draft(items: &mut [Self], action: &mut impl FnMut(&mut Draft) -> Result<()>) -> Result<()> {
        items.iter_mut().try_for_each(|item| match item {
            Self::Def(draft) => action(draft),
            Self::Check(_) => Ok(()),
            Self::Loop { items, .. } => Self::each_draft(items, action),
        })
    }
}

impl Evaluator {
    /// The statements of a multiclass, for these arguments.
    pub fn expand(&mut self, template: &Template, items: &[Item], name: Term, arguments: &[Term]) -> Result<Vec<Item>> {
        let mut expanded = Vec::with_capacity(items.len());
        self.scoped(|this| {
            this.bind_arguments(template, name, arguments)?;
            this.substitute_items(items, &mut expanded)
        })?;
        Ok(expanded)
    }

    /// Unrolls the loops whose lists are known.
    fn substitute_items(&mut self, items: &[Item], out: &mut Vec<Item>) -> Result<()> {
        for item in items {
            let &Item::Loop { variable, list, ref items, span } = item else {
                out.push(self.substitute_statement(item.clone())?);
                continue;
            };
            let list = self.resolve(list)?;
            if self.store.as_list(list).is_some() {
                self.iterate(variable, list, span, |this| this.substitute_items(items, out))?;
            } else {
                let mut inner = Vec::new();
                self.substitute_items(items, &mut inner)?;
                out.push(Item::Loop { variable, list, items: inner, span });
            }
        }
        Ok(())
    }

    fn substitute_statement(&mut self, mut item: Item) -> Result<Item> {
        match &mut item {
            Item::Def(Draft { name, body }) => {
                *name = self.resolve(*name)?;
                self.substitute_in(body).map_err(|error| self.blame(error, body))?;
            }
            Item::Check(check) => self.substitute_in_check(check)?,
            Item::Loop { .. } => {}
        }
        Ok(item)
    }

    fn iterate(
        &mut self,
        variable: Local,
        list: Term,
        span: Span,
        mut action: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let values = self.store.as_list(list).map(<[Term]>::to_vec);
        let values = values.ok_or_else(|| self.unresolved(list, span, "this statement"))?;
        values.into_iter().try_for_each(|value| {
            self.rounds += 1;
            self.check_limits(value, span)?;
            self.scoped(|this| {
                this.bind(variable, value);
                action(this)
            })
        })
    }

    /// Carries out a statement at the top level.
    pub fn execute(&mut self, item: Item) -> Result<()> {
        match item {
            Item::Def(draft) => self.define(draft),
            Item::Check(check) => self.in_pass(Pass::Completion(None, Vec::new()), |this| this.run_check(check)),
            Item::Loop { variable, list, items, span } => self.run_loop(variable, list, &items, span),
        }
    }

    fn run_loop(&mut self, variable: Local, list: Term, items: &[Item], span: Span) -> Result<()> {
        // The items of a list may name defs that the loop itself makes, so they are not settled early.
        let list = self.resolve(list)?;
        let list = if self.store.as_list(list).is_some() { list } else { self.settle(list)? };
        self.iterate(variable, list, span, |this| {
            items.iter().try_for_each(|item| match item {
                Item::Loop { variable, list, items, span } => this.run_loop(*variable, *list, items, *span),
                _ => this.substitute_statement(item.clone()).and_then(|item| this.execute(item)),
            })
        })
    }

    fn define(&mut self, Draft { name, mut body }: Draft) -> Result<()> {
        let span = body.spans[0];
        if !body.is_anonymous {
            let name = self.settle(name).and_then(|name| {
                self.store.as_sym(name).ok_or_else(|| self.unresolved(name, span, "the name of this def"))
            });
            body.name = name.map_err(|error| self.blame(error, &body))?;
        } else if self.store.defs.contains_key(&body.name) {
            body.name = self.anonymous_name();
        }
        body.ty = self.store.record_type(&body.superclasses);
        let id = self.complete(body, Demand::Strict)?;
        for index in 0..self.collectors.len() {
            let def = self.store.def(id, span);
            let def = self.store.require(def, self.collectors[index].item_type, span);
            self.collectors[index].defs.push(def.map_err(|error| error.note("a `defset` collects it"))?);
        }
        Ok(())
    }
}
