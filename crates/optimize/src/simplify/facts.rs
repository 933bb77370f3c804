//! What the branches that lead to a block say about values.

use base::{IdxVec, index};
use ops::{CondCode, Op, low_mask};

use super::Simplifier;
use crate::graph::{Block, EdgeId, Function, Kind, Value};

/// How many facts about one value are looked at, and how many levels of `&&` are taken apart.
const MOST_FACTS: usize = 8;
const DEEPEST: u32 = 4;

index!(
    pub struct FactId(u32);
);

/// Wherever `block` dominates, a value stands in this relation to `other`.
#[derive(Clone, Copy)]
pub struct Fact {
    block: Block,
    code: CondCode,
    other: Value,
    previous: FactId,
}

pub type Facts = IdxVec<FactId, Fact>;

/// The numbers from `first` to `first + span`, which may wrap around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub first: u64,
    pub span: u64,
    mask: u64,
}

impl Interval {
    /// The integers of `bits` that stand in a relation to a number. `None` if there are none.
    pub fn of(code: CondCode, number: i64, bits: u32) -> Option<Self> {
        let mask = low_mask(bits);
        let least = if code.is_signed() { mask / 2 + 1 } else { 0 };
        let (number, below) = (number as u64, (number as u64).wrapping_sub(least) & mask);
        let (first, span) = match code.unsigned() {
            CondCode::Eq => (number, 0),
            CondCode::Ne => (number.wrapping_add(1), mask - 1),
            CondCode::Ult => (least, below.checked_sub(1)?),
            CondCode::Ule => (least, below),
            CondCode::Ugt => (number.wrapping_add(1), (mask - below).checked_sub(1)?),
            _ => (number, mask - below),
        };
        Some(Self { first: first & mask, span, mask })
    }

    /// How far after its own start the other starts, if that is within it.
    fn position_of(self, other: Self) -> Option<u64> {
        Some(other.first.wrapping_sub(self.first) & self.mask).filter(|&position| position <= self.span)
    }

    fn contains(self, inner: Self) -> bool {
        self.span == self.mask || self.position_of(inner).is_some_and(|position| inner.span <= self.span - position)
    }

    /// `None` unless the common numbers are one interval.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let overlap = |outer: Self, inner: Self| {
            Some(Self { span: inner.span.min(outer.span - outer.position_of(inner)?), ..inner })
        };
        match (overlap(self, other), overlap(other, self)) {
            _ if self.span == self.mask => Some(other),
            (Some(one), Some(_)) if self.first == other.first => Some(one),
            (one, other) => one.xor(other),
        }
    }

    /// Whether all of its numbers stand in the relation, or none.
    fn decides(self, code: CondCode, number: i64, bits: u32) -> Option<bool> {
        let within = |code| Self::of(code, number, bits).is_some_and(|outer| outer.contains(self));
        [(code, true), (code.inverted(false), false)].into_iter().find(|it| within(it.0)).map(|it| it.1)
    }
}

/// Whether an integer or a pointer stands in the `asked` relation to one value, given its `known` one to another.
pub fn implies(function: &Function<'_>, known: (CondCode, Value), asked: (CondCode, Value)) -> Option<bool> {
    if let Some((number, other)) = function.int(known.1).zip(function.int(asked.1)) {
        let bits = Some(function.bits(function[known.1].ty)).filter(|&bits| bits <= 64)?;
        return Interval::of(known.0, number, bits)?.decides(asked.0, other, bits);
    }
    let share_order = known.0.is_equality() || asked.0.is_equality() || known.0.is_signed() == asked.0.is_signed();
    let [possible, wanted] = [known.0, asked.0].map(|code| code as u32 & 7);
    (known.1 == asked.1 && share_order && [0, possible].contains(&(possible & wanted)))
        .then_some(possible & wanted != 0)
}

impl Simplifier<'_, '_> {
    /// For the only edge into the current block.
    pub(super) fn learn_from(&mut self, edge: EdgeId) {
        let last = self.function.terminator(edge.from);
        match self.function[last].kind {
            Kind::Branch => self.assume(self.function.operand(last, 0), edge.position == 0, 0),
            Kind::Switch if edge.position != 0 => {
                self.add_fact(
                    self.function.operand(last, 0),
                    CondCode::Eq,
                    self.function.operand(last, edge.position as usize),
                );
            }
            _ => {}
        }
    }

    fn assume(&mut self, condition: Value, holds: bool, depth: u32) {
        let truth = self.function.truth(holds);
        self.add_fact(condition, CondCode::Eq, truth);
        let operand = |position| self.function.operand(condition, position);
        let both = match self.function[condition].kind {
            Kind::Compare(code) if !self.function[operand(0)].ty.is_float() => {
                let (code, left, right) = (if holds { code } else { code.inverted(false) }, operand(0), operand(1));
                self.add_fact(left, code, right);
                return self.add_fact(right, code.swapped(), left);
            }
            Kind::Apply(op) if op == if holds { Op::And } else { Op::Or } => [operand(0), operand(1)],
            Kind::Select if self.function.int(operand(1 + usize::from(holds))) == Some(-i64::from(!holds)) => {
                [operand(0), operand(2 - usize::from(holds))]
            }
            _ => return,
        };
        both.into_iter().filter(|_| depth < DEEPEST).for_each(|part| self.assume(part, holds, depth + 1));
    }

    fn add_fact(&mut self, value: Value, code: CondCode, other: Value) {
        if !self.function[value].kind.is_constant() {
            let fact = Fact { block: self.block, code, other, previous: self.latest_fact(value) };
            self.known_mut(value).fact = self.facts.push(fact);
        }
    }

    /// The walk never comes back below a block that does not dominate the current one, so its facts are dropped.
    #[inline]
    fn latest_fact(&mut self, value: Value) -> FactId {
        let mut latest = self.known(value).fact;
        while let Some(fact) = self.facts.get(latest).filter(|fact| !self.flow.dominates(fact.block, self.block)) {
            latest = fact.previous;
            self.knowledge[value].fact = latest;
        }
        latest
    }

    fn facts_from(&self, latest: FactId) -> impl Iterator<Item = &Fact> {
        std::iter::successors(self.facts.get(latest), |fact| self.facts.get(fact.previous)).take(MOST_FACTS)
    }

    /// The value without aliases, or the number that it is known to be here.
    #[inline]
    pub(super) fn best(&mut self, value: Value) -> Value {
        let value = self.function.resolve(value);
        let Some(latest) = self.latest_fact(value).some() else { return value };
        // A pointer that equals another need not point to the same object.
        let is_number = |other| self.function.int(other).is_some_and(|it| it == 0 || self.function[other].ty.is_int());
        self.facts_from(latest)
            .find(|fact| fact.code == CondCode::Eq && is_number(fact.other))
            .map_or(value, |fact| fact.other)
    }

    /// The outcome of a comparison of scalar integers or pointers.
    pub(super) fn decide(&mut self, code: CondCode, left: Value, right: Value) -> Option<bool> {
        let latest = self.latest_fact(left);
        let implied =
            self.facts_from(latest).find_map(|fact| implies(self.function, (fact.code, fact.other), (code, right)));
        implied.or_else(|| {
            let bits = Some(self.function.bits(self.function[left].ty)).filter(|&bits| bits <= 64)?;
            let (number, mask) = (self.function.int(right)?, low_mask(bits));
            let mut possible = Interval { first: 0, span: !self.zeros(left) & mask, mask };
            for fact in self.facts_from(latest) {
                let bound = self.function.int(fact.other).and_then(|number| Interval::of(fact.code, number, bits));
                possible = bound.and_then(|bound| possible.intersection(bound)).unwrap_or(possible);
            }
            let is_excluded = code.is_equality() && number as u64 & self.zeros(left) != 0;
            if is_excluded { Some(code == CondCode::Ne) } else { possible.decides(code, number, bits) }
        })
    }
}
