//! Evaluation: substituting into terms, and folding what then has a value.
//!
//! A term is resolved in two kinds of pass. *Substitution* replaces the locals that are bound, each time that a
//! class, a multiclass or a loop is instantiated. *Completion* happens once, when a def is added: it replaces
//! references to fields, which every `let` has reached by then, and settles what waited for other defs.
//!
//! - What a local is bound to is never resolved again under the same bindings.
//! - An operator that fails stays as it is, since a condition that is still unknown may yet discard it. Its error
//!   is reported when a value is demanded of it.

mod dag;
mod expand;
mod fold;
mod list;
mod record;
mod resolve;
mod text;

use base::{Diagnostic, IdxVec, Result, Slice, Span};
use rustc_hash::FxHashMap;

use crate::DEEPEST;
use crate::store::{RecordId, Store, Sym, Template};
use crate::term::{Local, Term};
use crate::types::Type;
pub(crate) use expand::{Draft, Item};
pub(crate) use record::Assignment;

/// The most items in a list, and bytes in a string.
const LONGEST: usize = 1 << 24;
/// The most terms, and parts of terms, in one evaluation: a few gigabytes.
const MOST_TERMS: usize = 1 << 26;
const MOST_RECORDS: usize = 1 << 19;
const MOST_ROUNDS: u32 = 1 << 22;
const MOST_STEPS: u32 = 1 << 28;

/// The outcome of an operator: `None` if its operands are not known well enough, or a complaint.
type Folded = std::result::Result<Option<Term>, String>;

/// A `defset` that is open.
pub(crate) struct Collector {
    pub item_type: Type,
    pub defs: Vec<Term>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    Resolving,
    Done,
}

#[derive(Default)]
enum Pass {
    #[default]
    Substitution,
    /// Of a def, with the progress of each field, or of a term outside any def.
    Completion(Option<RecordId>, Vec<Progress>),
}

#[derive(Default)]
pub(crate) struct Evaluator {
    pub store: Store,
    pub templates: FxHashMap<RecordId, Template>,
    pub collectors: Vec<Collector>,
    /// Top-level `defvar`s and `defset`s, which share a name space with the defs.
    pub globals: FxHashMap<Sym, Term>,
    pub warnings: Vec<Diagnostic>,
    bindings: IdxVec<Local, Term>,
    /// The bindings that the current ones hide.
    hidden: Vec<(Local, Term)>,
    pass: Pass,
    /// Whether an unset bit of a field stands for itself, as an operand does in an encoding.
    keeps_unset_bits: bool,
    /// The defs that `Class<arguments>` made, by the class and a hash of the arguments.
    instances: FxHashMap<(RecordId, u64), Vec<(Slice, RecordId)>>,
    anonymous_count: u32,
    /// Of all `foreach` and `if` statements so far.
    rounds: u32,
    steps: u32,
    depth: u32,
    /// The resolved parts of the terms that are being resolved.
    stack: Vec<Term>,
}

impl Evaluator {
    pub fn new(store: Store) -> Self {
        Self { store, ..Self::default() }
    }

    pub fn declare_local(&mut self, name: Sym) -> Local {
        self.bindings.push(Term::NONE);
        self.store.local_names.push(name)
    }

    pub fn anonymous_name(&mut self) -> Sym {
        self.anonymous_count += 1;
        self.store.intern(&format!("anonymous_{}", self.anonymous_count - 1))
    }

    /// Lasts until the end of the innermost [`Self::scoped`].
    fn bind(&mut self, local: Local, value: Term) {
        self.hidden.push((local, std::mem::replace(&mut self.bindings[local], value)));
    }

    fn scoped<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.hidden.len();
        let outcome = action(self);
        for (local, value) in self.hidden.drain(mark..).rev() {
            self.bindings[local] = value;
        }
        outcome
    }

    /// Binds `NAME` and the parameters. A default may use the arguments before it.
    fn bind_arguments(&mut self, template: &Template, name: Term, arguments: &[Term]) -> Result<()> {
        self.bind(template.own_name, name);
        for (index, parameter) in template.parameters.iter().enumerate() {
            let value = match arguments.get(index) {
                Some(&given) if given != Term::OMITTED => given,
                _ => self.resolve(parameter.default.unwrap_or(Term::UNSET))?,
            };
            self.bind(parameter.local, value);
        }
        Ok(())
    }

    fn in_pass<T>(&mut self, pass: Pass, action: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.pass, pass), std::mem::take(&mut self.keeps_unset_bits));
        let outcome = action(self);
        (self.pass, self.keeps_unset_bits) = outer;
        outcome
    }

    fn is_completing(&self) -> bool {
        matches!(self.pass, Pass::Completion(..))
    }

    /// Resolves a term that belongs to no def, as far as it ever will be.
    pub fn settle(&mut self, term: Term) -> Result<Term> {
        self.in_pass(Pass::Completion(None, Vec::new()), |this| this.resolve(term))
    }

    /// Stops a runaway description before it exhausts the stack, the memory or its user's patience.
    pub fn check_limits(&mut self, term: Term, span: Span) -> Result<()> {
        if self.depth > DEEPEST || u32::from(self.store.terms[term].height) > DEEPEST {
            return Err(self.store.error(span, "this nests too deeply: is there a recursion without an end?"));
        }
        if self.store.terms.len() > MOST_TERMS || self.store.pool.len() > 4 * MOST_TERMS {
            return Err(self.store.error(span, "the description makes too many values"));
        }
        self.steps += 1;
        let (limit, what) = match () {
            () if self.store.records.len() > MOST_RECORDS => (MOST_RECORDS, "records"),
            () if self.rounds > MOST_ROUNDS => (MOST_ROUNDS as usize, "rounds of loops"),
            () if self.steps > MOST_STEPS => (MOST_STEPS as usize, "steps of evaluation"),
            () => return Ok(()),
        };
        Err(self.store.error(span, format!("the limit for a description is {limit} {what}")))
    }
}
