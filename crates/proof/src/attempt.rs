//! One way through a pattern or a sequence, with what it assumes and what it must show.
//!
//! Whatever is not a number is *picked*: a case of a selector, a condition code, the side of a branch, which operands
//! share a register. [`explore`](crate::explore) repeats the attempt until every combination has been picked.

use std::cell::{Cell, RefCell};
use std::ops::Deref;

use logic::{Prover, Term, Terms};
use target::selection::SelectorId;
use target::{Condition, FeatureSet, Opcode, OperandKind, PatternId, Requirement, Target};

use crate::Standing;
use crate::facts::Facts;

/// Why an attempt ends early.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    /// The compiler never goes this way.
    Impossible,
    /// It has gone round a loop as often as is followed.
    Loops,
    /// Its claims so far are all that there is to judge.
    Enough,
    Open(Standing),
    /// It is wrong for any input. This ends a sentence about it.
    Mistake(String),
}

pub(crate) type Step<T = ()> = Result<T, Stop>;

/// An attempt that cannot be judged, for a reason that follows "it".
pub(crate) fn beyond<T>(reason: &'static str) -> Step<T> {
    Err(Stop::Open(Standing::Beyond(reason)))
}

pub(crate) struct Claim {
    pub holds: Term,
    /// If there are any, it holds when all of these do, which is quicker to show.
    pub parts: Vec<Term>,
    /// What is wrong if it does not hold, with a `{}` for each of `shown`.
    pub complaint: String,
    pub shown: Vec<Term>,
    /// The pattern for whose sake it must hold, if that is another.
    pub promise: Option<PatternId>,
}

/// Each pick so far, with the number of its alternatives.
#[derive(Default)]
pub(crate) struct Picks {
    made: Vec<(usize, usize)>,
    position: usize,
}

impl Picks {
    /// Moves on to the next combination, if there is one.
    pub fn advance(&mut self) -> bool {
        self.made.truncate(std::mem::take(&mut self.position));
        while let Some((index, count)) = self.made.pop() {
            if index + 1 < count {
                self.made.push((index + 1, count));
                return true;
            }
        }
        false
    }
}

/// A selector whose results are one compound operand, of which instructions know only the meaning as a whole.
pub(crate) type Usage = (SelectorId, OperandKind);

#[derive(Default)]
pub(crate) struct Notes {
    pub given: Vec<Term>,
    pub claims: Vec<Claim>,
    /// What a counterexample shows: a name, and a term for each lane.
    pub inputs: Vec<(String, Vec<Term>)>,
    /// The same for what it shows only if the claim depends on it.
    pub hidden_inputs: Vec<(String, Term)>,
    /// The cases of selectors that it has gone through, and any other pattern that it has needed.
    pub helpers: Vec<PatternId>,
    pub instructions: Vec<Opcode>,
    /// Where the `Expansion`s are that it has gone through.
    pub expansions: Vec<target::Origin>,
    /// An instruction whose behaviour is only taken from a pattern.
    pub borrowed: Option<Opcode>,
    /// What would have the compiler use other forms of its instructions.
    pub upgrades: Vec<FeatureSet>,
    /// The picks of the most general among many cases. If that cannot be judged, the others are not tried.
    pub general_picks: Vec<usize>,
    /// The usages for which one case has stood for all.
    pub deferred: Vec<Usage>,
    /// A hook has asked about something that is not modelled, so a counterexample may be one that it keeps out.
    pub is_approximate: bool,
    /// It has had to decide what is in bits that may be anything.
    pub has_filled: bool,
}

pub(crate) struct Attempt<'a> {
    pub target: &'a Target,
    pub facts: &'a Facts<'a>,
    terms: Terms,
    pub prover: &'a RefCell<Prover>,
    picks: &'a RefCell<Picks>,
    condition: Cell<Condition>,
    pub notes: RefCell<Notes>,
}

impl Deref for Attempt<'_> {
    type Target = Terms;

    fn deref(&self) -> &Terms {
        &self.terms
    }
}

impl<'a> Attempt<'a> {
    pub fn new(facts: &'a Facts<'a>, prover: &'a RefCell<Prover>, picks: &'a RefCell<Picks>, on: FeatureSet) -> Self {
        let condition = Cell::new(Condition { on, ..Condition::default() });
        Self { target: facts.target, facts, terms: Terms::new(), prover, picks, condition, notes: RefCell::default() }
    }

    /// The next pick's place among all, for [`Self::settle_pick`].
    pub fn next_pick(&self) -> usize {
        self.picks.borrow().position
    }

    /// One of `count` alternatives.
    pub fn pick(&self, count: usize) -> Step<usize> {
        let Picks { made, position } = &mut *self.picks.borrow_mut();
        if count == 0 {
            return Err(Stop::Impossible);
        }
        if *position == made.len() {
            made.push((0, count));
        }
        *position += 1;
        Ok(made[*position - 1].0)
    }

    pub fn pick_from<T: Clone>(&self, alternatives: &[T]) -> Step<T> {
        Ok(alternatives[self.pick(alternatives.len())?].clone())
    }

    /// Drops the other alternatives of a pick.
    pub fn settle_pick(&self, position: usize) {
        self.picks.borrow_mut().made[position].1 = 0;
    }

    /// Goes one way or the other, and assumes that the truth value says so.
    pub fn fork(&self, condition: Term) -> Step<bool> {
        let holds = match self.value(condition) {
            Some(known) => known != 0,
            None => self.pick(2)? == 0,
        };
        self.assume(if holds { condition } else { self.not(condition) });
        Ok(holds)
    }

    pub fn condition(&self) -> Condition {
        self.condition.get()
    }

    /// The fewest features with which it comes this way.
    pub fn features(&self) -> FeatureSet {
        self.condition().on
    }

    pub fn require(&self, requirement: Requirement) -> Step {
        self.narrow(self.target.features.conditions[requirement])
    }

    /// Goes on with a feature, or without it.
    pub fn pick_feature(&self, feature: target::Feature) -> Step<bool> {
        let (is_on, only, none) = (self.pick(2)? == 1, FeatureSet::default().with(feature), FeatureSet::default());
        self.narrow(if is_on { Condition { on: only, off: none } } else { Condition { on: none, off: only } })?;
        Ok(is_on)
    }

    fn narrow(&self, condition: Condition) -> Step {
        let features = &self.target.features;
        let Condition { on, off } = self.condition().and(condition);
        let listed = features.list.ids().filter(|&feature| on.has(feature));
        let on = listed.fold(on.union(features.baseline.minus(off)), |all, feature| features.enable(all, feature));
        self.condition.set(Condition { on, off });
        if on.has_any(off) { Err(Stop::Impossible) } else { Ok(()) }
    }

    pub fn assume(&self, truth: Term) {
        if self.value(truth) != Some(1) {
            self.notes.borrow_mut().given.push(truth);
        }
    }

    pub fn given(&self) -> Term {
        self.all(self.notes.borrow().given.clone())
    }

    /// Whether a truth value can be shown to follow from what has been assumed so far.
    pub fn follows(&self, truth: Term) -> bool {
        self.prover.borrow_mut().prove(self, self.given(), truth).is_proved()
    }

    pub fn claim(&self, holds: Term, shown: &[Term], complaint: impl FnOnce() -> String) {
        self.claim_by_parts(holds, Vec::new(), shown, complaint);
    }

    pub fn claim_by_parts(&self, holds: Term, parts: Vec<Term>, shown: &[Term], complaint: impl FnOnce() -> String) {
        if self.value(holds) != Some(1) {
            let claim = Claim { holds, parts, complaint: complaint(), shown: shown.to_vec(), promise: None };
            self.notes.borrow_mut().claims.push(claim);
        }
    }

    pub fn claim_equal(&self, found: &logic::Long, wanted: &logic::Long) {
        for (&found, &wanted) in found.chunks().iter().zip(wanted.chunks()) {
            self.claim(self.eq(found, wanted), &[found, wanted], || "gives {} in place of {}".into());
        }
    }

    /// A claim that must hold because another pattern relies on it.
    pub fn claim_for(&self, pattern: PatternId, holds: Term, shown: &[Term], complaint: &str) {
        let (complaint, shown) = (complaint.into(), shown.to_vec());
        self.notes.borrow_mut().claims.push(Claim {
            holds,
            parts: Vec::new(),
            complaint,
            shown,
            promise: Some(pattern),
        });
    }

    /// A new input, which a counterexample shows.
    pub fn input(&self, name: &str, bits: u32) -> Term {
        let variable = self.variable(bits);
        self.notes.borrow_mut().inputs.push((name.to_owned(), vec![variable]));
        variable
    }

    /// A new input, which a counterexample shows if it matters.
    pub fn hidden_input(&self, name: impl Into<String>, bits: u32) -> Term {
        let variable = self.variable(bits);
        self.notes.borrow_mut().hidden_inputs.push((name.into(), variable));
        variable
    }

    pub fn assume_aligned(&self, address: Term, bytes: u64) {
        if bytes > 1 {
            self.assume(self.is_zero(self.low(address, bytes.trailing_zeros().min(self.bits(address)))));
        }
    }

    /// The address that a pointer to code stands for. It is assumed to have one.
    pub fn code_at(&self, pointer: Term) -> Term {
        let shift = self.constant(8, self.facts.code_shift.into());
        let address = self.shl(pointer, shift);
        self.assume(self.eq(self.srl(address, shift), pointer));
        address
    }

    /// Assumes that an instruction can lie at an address.
    pub fn assume_code(&self, address: Term) {
        self.assume_aligned(address, self.facts.code_alignment);
        let wide = self.zext(address, 64);
        let holds = |memory: &target::system::Memory| {
            let [origin, end] = [memory.origin, memory.end()].map(|limit| self.constant(64, limit.into()));
            self.and(self.ule(origin, wide), self.ult(wide, end))
        };
        let memories: Vec<_> = self.target.system.memories.iter().filter(|it| it.has_code).map(holds).collect();
        if !memories.is_empty() {
            self.assume(self.any(memories));
        }
    }
}
