//! The search for the cheapest steps to one vector.
//!
//! A goal is reached by one step, or is taken apart into goals that have fewer sources, or whose lanes no longer leave
//! their segments. Neither can be undone, so the search ends.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::plan::{ANY, Goal, Lane, Plan, Step, StepId, ZERO};
use super::repertoire::{CONSTANT, INSTRUCTION, Repertoire, Row, Way};
use ops::Op;

/// After so many goals for one vector, the first way that works will do.
const PATIENCE: u32 = 40;
/// A goal with more sources is only ever cut in half.
const MOST_SOURCES: usize = 8;

/// In a list of sources, all the numbers together.
const NUMBERS: StepId = StepId::MAX;

type Sources = SmallVec<[StepId; 8]>;

pub struct Solver<'s> {
    pub repertoire: &'s Repertoire,
    pub plan: Plan,
    /// Whether to leave lanes undefined rather than zero, so that later results can have them.
    pub leaves_room: bool,
    solved: FxHashMap<Goal, Option<StepId>>,
    goals: u32,
}

/// The cheapest way so far to a goal with these sources.
struct Best {
    sources: Sources,
    found: Option<(u32, StepId)>,
}

fn source_of(lane: Lane) -> Option<StepId> {
    match lane {
        Lane::Any => None,
        Lane::Number(_) => Some(NUMBERS),
        Lane::Of(step, _) => Some(step),
    }
}

/// In the order in which they first appear.
fn sources_of(goal: &[Lane]) -> Sources {
    let mut sources = Sources::new();
    for source in goal.iter().filter_map(|&lane| source_of(lane)) {
        sources.extend((!sources.contains(&source)).then_some(source));
    }
    sources
}

fn bits_where(goal: &[Lane], holds: impl Fn(Lane) -> bool) -> u64 {
    goal.iter().rfold(0, |bits, &lane| bits << 1 | u64::from(holds(lane)))
}

/// What the operands of a row must hold for it to give `goal`.
fn operands_for(row: &Row, goal: &[Lane]) -> Option<[Goal; 2]> {
    let count = goal.len();
    let mut operands = [vec![Lane::Any; count], vec![Lane::Any; count]];
    for (&wanted, &from) in goal.iter().zip(&row.lanes).filter(|(wanted, _)| **wanted != Lane::Any) {
        let from = usize::try_from(from).ok()?;
        let slot = &mut operands[from / count][from % count];
        let is_shifted_in = from >= count && matches!(row.way, Way::Shift(..));
        if *slot != Lane::Any && *slot != wanted || is_shifted_in && wanted != Lane::Number(0) {
            return None;
        }
        *slot = wanted;
    }
    Some(operands)
}

impl<'s> Solver<'s> {
    pub fn new(repertoire: &'s Repertoire, plan: Plan, leaves_room: bool) -> Self {
        Self { repertoire, plan, leaves_room, solved: FxHashMap::default(), goals: 0 }
    }

    /// Takes a step as the next result. What it needs is free from now on, so the search starts afresh.
    pub fn settle(&mut self, result: StepId) {
        self.plan.settle(self.repertoire, result);
        self.solved.clear();
        self.goals = 0;
    }

    pub fn crosses(&self, goal: &[Lane]) -> bool {
        let segment = self.repertoire.segment;
        goal.iter()
            .enumerate()
            .any(|(at, lane)| matches!(*lane, Lane::Of(_, from) if usize::from(from) / segment != at / segment))
    }

    pub fn solve(&mut self, goal: &[Lane]) -> Option<StepId> {
        if let Some(there) = self.in_place(goal) {
            return Some(there);
        }
        if let Some(&known) = self.solved.get(goal) {
            return known;
        }
        self.goals += 1;
        let mut best = Best { sources: sources_of(goal), found: None };
        let direct = self.in_one_step(goal);
        self.offer(&mut best, direct);
        let ways: &[fn(&mut Self, &[Lane], &mut Best)] = match best.sources.len() {
            ..=MOST_SOURCES if self.goals > PATIENCE => &[Self::by_segments, Self::by_halving, Self::by_mixing],
            ..=MOST_SOURCES => {
                &[Self::by_rows, Self::numbers_last, Self::by_segments, Self::by_mixing, Self::by_halving]
            }
            _ => &[Self::by_halving],
        };
        for way in ways {
            if self.is_content(&best) {
                break;
            }
            way(self, goal, &mut best);
        }
        if let (&[only], None) = (&best.sources[..], best.found)
            && goal.len() == self.repertoire.segment
        {
            let table = goal.iter().map(|lane| if let Lane::Of(_, from) = *lane { from as i8 } else { ANY });
            best.found = Some((0, self.plan.add(Step::Permutation(table.collect(), only))));
        }
        let found = best.found.map(|(_, step)| step);
        self.solved.insert(goal.to_vec(), found);
        found
    }

    /// Whether no way is likely to be cheaper, or patience has run out.
    fn is_content(&self, best: &Best) -> bool {
        let least = (best.sources.len() as u32 - 1).max(1) * INSTRUCTION + CONSTANT;
        best.found.is_some_and(|(cost, _)| cost <= least || self.goals > PATIENCE)
    }

    fn offer(&self, best: &mut Best, step: Option<StepId>) {
        let priced = step.map(|step| (self.plan.cost_of(self.repertoire, step, &best.sources), step));
        if let Some(priced) = priced.filter(|priced| best.found.is_none_or(|found| priced.0 < found.0)) {
            best.found = Some(priced);
        }
    }

    /// The step that holds the goal already, if it is a source or a constant.
    fn in_place(&mut self, goal: &[Lane]) -> Option<StepId> {
        let Some(&first) = goal.iter().find(|&&lane| lane != Lane::Any) else {
            return Some(self.plan.add(Step::Undefined));
        };
        match first {
            Lane::Of(step, _) => {
                (0..).zip(goal).all(|(at, &lane)| lane == Lane::Any || lane == Lane::Of(step, at)).then_some(step)
            }
            _ => {
                let number = |&lane: &Lane| match if lane == Lane::Any { first } else { lane } {
                    Lane::Number(number) => Some(number),
                    _ => None,
                };
                let numbers = goal.iter().map(number).collect::<Option<_>>()?;
                Some(self.plan.add(Step::Constant(numbers)))
            }
        }
    }

    /// The cheapest single instruction, or pattern, that gives the goal.
    pub fn in_one_step(&mut self, goal: &[Lane]) -> Option<StepId> {
        if let Some(there) = self.in_place(goal) {
            return Some(there);
        }
        let mut best = Best { sources: Some(sources_of(goal)).filter(|sources| sources.len() <= 2)?, found: None };
        let steps = [
            self.by_one_row(goal, &best.sources),
            self.by_lookup(goal, &best.sources),
            self.by_choice(goal, &best.sources),
        ];
        steps.into_iter().for_each(|step| self.offer(&mut best, step));
        best.found.map(|(_, step)| step)
    }

    fn by_one_row(&mut self, goal: &[Lane], sources: &[StepId]) -> Option<StepId> {
        // A single source may be both operands.
        let choices: &[[[usize; 2]; 2]] =
            if sources.len() == 1 { &[[[0, 1]; 2]] } else { &[[[0; 2], [1; 2]], [[1; 2], [0; 2]]] };
        let candidates = |sides: &[[usize; 2]; 2]| {
            let wanted = |(at, &lane): (usize, &Lane)| {
                let from = if let Lane::Of(_, from) = lane { Some(from) } else { None };
                Some((at, sides[usize::from(source_of(lane)? != sources[0])], from))
            };
            self.repertoire.placing(goal.iter().enumerate().filter_map(wanted))
        };
        let mut numbers: Vec<usize> = choices.iter().flat_map(candidates).collect();
        numbers.sort_unstable();
        numbers.into_iter().find_map(|number| {
            let [first, second] = operands_for(&self.repertoire.rows[number], goal)?;
            let operands = [self.in_place(&first)?, self.in_place(&second)?];
            Some(self.plan.add(Step::Row(number, operands)))
        })
    }

    fn by_lookup(&mut self, goal: &[Lane], sources: &[StepId]) -> Option<StepId> {
        let vectors: Sources = sources.iter().copied().filter(|&source| source != NUMBERS).collect();
        let entry = |&lane: &Lane| match lane {
            Lane::Any => Some(ANY),
            Lane::Number(number) => (number == 0).then_some(ZERO),
            Lane::Of(step, from) => Some((usize::from(from) + usize::from(step != vectors[0]) * goal.len()) as i8),
        };
        let table: Box<[i8]> = goal.iter().map(entry).collect::<Option<_>>()?;
        let can = |op| match op {
            Op::SegmentPermute => vectors.len() == 1 && !self.crosses(goal),
            Op::Permute => sources.len() == 1,
            _ => vectors.len() == 2,
        };
        let lookup =
            *self.repertoire.lookups.iter().filter(|lookup| can(lookup.op)).min_by_key(|lookup| lookup.cost)?;
        Some(self.plan.add(Step::Lookup(lookup, table, [vectors[0], vectors[vectors.len() - 1]])))
    }

    /// For lanes that all stay where they are.
    fn by_choice(&mut self, goal: &[Lane], sources: &[StepId]) -> Option<StepId> {
        let second = bits_where(goal, |lane| source_of(lane) == sources.get(1).copied());
        let part = |source| goal.iter().map(|&it| if source_of(it) == Some(source) { it } else { Lane::Any }).collect();
        let parts: [Goal; 2] = [part(sources[0]), part(*sources.get(1)?)];
        let operands = [self.in_place(&parts[0])?, self.in_place(&parts[1])?];
        let has_only_zeros =
            sources.contains(&NUMBERS) && goal.iter().all(|it| !matches!(*it, Lane::Number(number) if number != 0));
        if has_only_zeros && self.repertoire.logic.is_some() {
            let kept = bits_where(goal, |lane| matches!(lane, Lane::Of(..)));
            return Some(self.plan.add(Step::Keep(kept, operands[usize::from(sources[0] == NUMBERS)])));
        }
        self.repertoire.blend.map(|_| self.plan.add(Step::Blend(second, operands)))
    }

    /// The other lanes first, with zeros where the numbers go or with anything there.
    fn numbers_last(&mut self, goal: &[Lane], best: &mut Best) {
        let number = |&lane: &Lane| if let Lane::Number(number) = lane { number } else { 0 };
        if self.repertoire.logic.is_none() || goal.iter().all(|lane| number(lane) == 0) {
            return;
        }
        let cleared: Goal = goal.iter().map(|lane| if number(lane) == 0 { *lane } else { Lane::Number(0) }).collect();
        let numbers = self.plan.add(Step::Constant(goal.iter().map(number).collect()));
        let joined = self.solve(&cleared).map(|rest| self.plan.add(Step::Or([rest, numbers])));
        self.offer(best, joined);
    }

    /// Backwards: the last instruction is one whose operands have no source in common.
    fn by_rows(&mut self, goal: &[Lane], best: &mut Best) {
        let (repertoire, crosses) = (self.repertoire, self.crosses(goal));
        let lanes_of = |&source: &StepId| bits_where(goal, |lane| source_of(lane) == Some(source));
        let filled: SmallVec<[u64; 8]> = best.sources.iter().map(lanes_of).collect();
        let splits_evenly = |row: &Row| {
            let [own, other] = row.fills.map(|fills| filled.iter().filter(|&&lanes| lanes & !fills == 0).count());
            own + other == filled.len() && own.abs_diff(other) <= 1 && own.min(other) > 0 && (crosses || !row.crosses)
        };
        for &number in repertoire.rare.iter().filter(|&&number| splits_evenly(&repertoire.rows[number])) {
            let Some([first, second]) = operands_for(&repertoire.rows[number], goal) else { continue };
            let operands = self.solve(&first).and_then(|first| Some([first, self.solve(&second)?]));
            let step = operands.map(|operands| self.plan.add(Step::Row(number, operands)));
            self.offer(best, step);
            if self.is_content(best) {
                return;
            }
        }
    }

    /// Forwards: the first instruction brings all that is needed of two sources into one vector.
    fn by_mixing(&mut self, goal: &[Lane], best: &mut Best) {
        const MOST_TRIES: usize = 3;
        let mut vectors = best.sources.iter().copied().filter(|&source| source != NUMBERS);
        let (Some(first), Some(second)) = (vectors.next(), vectors.next()) else { return };
        let lanes_of = |source| {
            goal.iter().fold(
                0,
                |bits, &it| if let Lane::Of(step, at) = it { bits | u64::from(step == source) << at } else { bits },
            )
        };
        let crosses = self.crosses(goal);
        let mut mixes: Vec<(StepId, Goal)> = Vec::new();
        if lanes_of(first) & lanes_of(second) == 0 {
            let lane = |at: u8| {
                [first, second]
                    .into_iter()
                    .find(|&it| lanes_of(it) >> at & 1 != 0)
                    .map_or(Lane::Any, |it| Lane::Of(it, at))
            };
            let blended: Goal = (0..goal.len() as u8).map(lane).collect();
            mixes.extend(self.in_one_step(&blended).map(|step| (step, blended)));
        }
        for operands in [[first, second], [second, first]] {
            let numbers = self.repertoire.taking(operands.map(lanes_of), |row| crosses || !row.crosses);
            for number in numbers.into_iter().take(MOST_TRIES.saturating_sub(mixes.len())) {
                let lane = |&from: &i8| match usize::try_from(from) {
                    Ok(from) => Lane::Of(operands[from / goal.len()], (from % goal.len()) as u8),
                    Err(_) => Lane::Any,
                };
                let contents = self.repertoire.rows[number].lanes.iter().map(lane).collect();
                mixes.push((self.plan.add(Step::Row(number, operands)), contents));
            }
        }
        for (mixed, contents) in mixes {
            let moved = |&lane: &Lane| match contents.iter().position(|&own| own == lane) {
                Some(at) if lane != Lane::Any => Lane::Of(mixed, at as u8),
                _ => lane,
            };
            let step = self.solve(&goal.iter().map(moved).collect::<Goal>());
            self.offer(best, step);
            if self.is_content(best) {
                return;
            }
        }
    }

    /// Each half of the sources gets its lanes into place, and the two results are blended, or joined over zeros.
    fn by_halving(&mut self, goal: &[Lane], best: &mut Best) {
        let mut sources = best.sources.clone();
        sources.sort_unstable();
        let vectors = sources.iter().filter(|&&source| source != NUMBERS).count();
        let halves = |split: usize, gap: Lane| {
            let is_first = |lane: Lane| source_of(lane).is_some_and(|source| sources[..split].contains(&source));
            [true, false].map(|side| {
                goal.iter().map(|&it| if it == Lane::Any || is_first(it) == side { it } else { gap }).collect::<Goal>()
            })
        };
        if vectors > 1 && self.repertoire.logic.is_some() && (!self.leaves_room || sources.len() > vectors) {
            let [first, second] = halves(vectors.div_ceil(2), Lane::Number(0));
            let operands = self.solve(&first).and_then(|first| Some([first, self.solve(&second)?]));
            let step = operands.map(|operands| self.plan.add(Step::Or(operands)));
            self.offer(best, step);
        }
        if sources.len() > 1 && !self.is_content(best) && (sources.len() <= MOST_SOURCES || best.found.is_none()) {
            let [first, second] =
                halves(if sources.len() > vectors { vectors } else { vectors.div_ceil(2) }, Lane::Any);
            let Some(operands) = self.solve(&first).and_then(|first| Some([first, self.solve(&second)?])) else {
                return;
            };
            let lane = |(at, own): (u8, (&Lane, &Lane))| match own {
                (Lane::Any, Lane::Any | Lane::Number(_)) => *own.1,
                _ => Lane::Of(operands[usize::from(*own.0 == Lane::Any)], at),
            };
            let step = self.in_one_step(&(0..).zip(first.iter().zip(&second)).map(lane).collect::<Goal>());
            self.offer(best, step);
        }
    }

    fn by_segments(&mut self, goal: &[Lane], best: &mut Best) {
        let segment = self.repertoire.segment;
        for size in [segment, segment / 2, segment / 4].into_iter().filter(|&size| size > 0) {
            if !self.crosses(goal) || self.is_content(best) {
                return;
            }
            let step = self.across_last(goal, size);
            self.offer(best, step);
            let step = if self.is_content(best) { None } else { self.across_first(goal, size) };
            self.offer(best, step);
        }
    }
}
