//! The steps that a search has thought of, and what they cost.
//!
//! Equal steps are one, so results share what they have in common. Once a result is *settled*, its steps are free for
//! the later ones. So is a lookup whose table fits into the unused lanes of a settled one.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::repertoire::{CONSTANT, INSTRUCTION, Lookup, Repertoire};

pub type StepId = u32;

/// What a lane of a vector must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Any,
    Number(i64),
    Of(StepId, u8),
}

pub type Goal = Vec<Lane>;

/// In a lookup's table, beside lane numbers.
pub const ANY: i8 = -1;
pub const ZERO: i8 = -2;

/// Where the lanes of a source are in memory: in which of the loaded vectors, and from which lane on.
pub type Place = (u32, u32);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    /// The source with this number, and what it costs to have it.
    Source(u32, u32),
    Undefined,
    Constant(Box<[i64]>),
    /// Each segment, read from memory anew.
    Reload(Box<[Option<Place>]>),
    /// The row of the repertoire with this number.
    Row(usize, [StepId; 2]),
    Lookup(Lookup, Box<[i8]>, [StepId; 2]),
    /// The lanes that have a bit come from the second.
    Blend(u64, [StepId; 2]),
    /// The lanes that have no bit become zero.
    Keep(u64, StepId),
    Or([StepId; 2]),
    /// A permutation that is left to the slow and sure way.
    Permutation(Box<[i8]>, StepId),
    /// A lookup whose table has gone into another's.
    Same(StepId),
}

impl Step {
    pub fn operands(&self) -> &[StepId] {
        match self {
            Self::Source(..) | Self::Undefined | Self::Constant(_) | Self::Reload(_) => &[],
            Self::Row(_, both) | Self::Lookup(_, _, both) | Self::Blend(_, both) | Self::Or(both) => both,
            Self::Keep(_, only) | Self::Permutation(_, only) | Self::Same(only) => std::slice::from_ref(only),
        }
    }
}

/// Whether the segments follow each other in memory, so that one load reads them all.
pub fn is_one_load(places: &[Option<Place>], segment: usize) -> bool {
    let follows = |(at, &place): (usize, &Option<Place>)| {
        places[0].is_some_and(|(vector, first)| place == Some((vector, first + (at * segment) as u32)))
    };
    places.iter().enumerate().all(follows)
}

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    pub results: Vec<StepId>,
    /// Of all the results.
    pub cost: u32,
    is_settled: Vec<bool>,
    known: FxHashMap<Step, StepId>,
    /// The settled lookups, by their operands.
    lookups: FxHashMap<[StepId; 2], SmallVec<[StepId; 2]>>,
}

impl Plan {
    pub fn add(&mut self, step: Step) -> StepId {
        *self.known.entry(step).or_insert_with_key(|step| {
            self.steps.push(step.clone());
            self.is_settled.push(false);
            self.steps.len() as StepId - 1
        })
    }

    /// The steps that `root` needs and that are not settled, down to but without `given`.
    fn unsettled(&self, root: StepId, given: &[StepId]) -> SmallVec<[StepId; 16]> {
        let (mut found, mut waiting) = (SmallVec::new(), SmallVec::<[StepId; 16]>::from_slice(&[root]));
        while let Some(id) = waiting.pop() {
            if !self.is_settled[id as usize] && !given.contains(&id) && !found.contains(&id) {
                found.push(id);
                waiting.extend_from_slice(self.steps[id as usize].operands());
            }
        }
        found
    }

    /// What it adds to the cost to have `root`, once `given` are there.
    pub fn cost_of(&self, repertoire: &Repertoire, root: StepId, given: &[StepId]) -> u32 {
        self.unsettled(root, given).into_iter().map(|id| self.own_cost(repertoire, id)).sum()
    }

    fn own_cost(&self, repertoire: &Repertoire, id: StepId) -> u32 {
        match &self.steps[id as usize] {
            Step::Source(_, cost) => *cost,
            Step::Undefined | Step::Same(_) => 0,
            Step::Constant(_) => CONSTANT,
            Step::Reload(places) if is_one_load(places, repertoire.segment) => INSTRUCTION / 2,
            Step::Reload(places) => places.iter().flatten().count() as u32 * INSTRUCTION - INSTRUCTION / 2,
            Step::Row(number, _) => repertoire.rows[*number].cost,
            Step::Lookup(..) if self.twin(id).is_some() => 0,
            Step::Lookup(lookup, ..) => lookup.cost,
            Step::Blend(..) => repertoire.blend.unwrap_or(0) + CONSTANT,
            Step::Keep(..) => repertoire.logic.unwrap_or(0) + CONSTANT,
            Step::Or(_) => repertoire.logic.unwrap_or(0),
            Step::Permutation(lanes, _) => (lanes.len() * lanes.len() / 16).clamp(3, 32) as u32 * INSTRUCTION,
        }
    }

    /// A settled lookup that has room for this one.
    fn twin(&self, id: StepId) -> Option<StepId> {
        let Step::Lookup(lookup, table, operands) = &self.steps[id as usize] else { return None };
        let agree = |(&own, &other): (&i8, &i8)| own == other || own == ANY || other == ANY;
        self.lookups.get(operands)?.iter().copied().find(|&other| {
            matches!(&self.steps[other as usize], Step::Lookup(kind, known, _) if kind == lookup && table.iter().zip(known).all(agree))
        })
    }

    pub fn settle(&mut self, repertoire: &Repertoire, result: StepId) {
        let mut steps = self.unsettled(result, &[]);
        steps.sort_unstable();
        for id in steps {
            self.cost += self.own_cost(repertoire, id);
            self.is_settled[id as usize] = true;
            let Step::Lookup(_, table, operands) = self.steps[id as usize].clone() else { continue };
            let Some(twin) = self.twin(id) else {
                self.lookups.entry(operands).or_default().push(id);
                continue;
            };
            if let Step::Lookup(_, known, _) = &mut self.steps[twin as usize] {
                known.iter_mut().zip(table).filter(|(known, _)| **known == ANY).for_each(|(known, own)| *known = own);
            }
            self.steps[id as usize] = Step::Same(twin);
        }
        self.results.push(result);
    }

    /// Drops what only the search needed.
    pub fn finished(self) -> Self {
        let kept = |(step, is_settled)| if is_settled { step } else { Step::Undefined };
        let steps = self.steps.into_iter().zip(self.is_settled).map(kept).collect();
        Self { steps, results: self.results, cost: self.cost, ..Self::default() }
    }
}
