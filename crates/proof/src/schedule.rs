//! Shares the proofs out among threads.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use logic::Prover;
use ops::Op;
use target::semantics::trees::{PatternTree, Role};

use crate::attempt::Usage;
use crate::explore::{Run, explore};
use crate::facts::Facts;
use crate::relations::Relation;
use crate::{masks, patterns, sequences};

/// So many neighbours share a prover, and what it remembers.
const BATCH: usize = 128;
/// Terms nest as deeply as loops are long.
const STACK_BYTES: usize = 256 << 20;

#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Pattern(&'a PatternTree),
    /// A position in the frame's list.
    Sequence(usize),
    Relation(Relation<'a>),
}

impl Subject<'_> {
    /// Where it is written, and what messages call it.
    pub fn heading(self, target: &target::Target) -> (target::Origin, String) {
        match self {
            Self::Pattern(tree) => {
                let heading = target.selection.headings[tree.pattern];
                (heading.origin, target.strings[heading.text].into())
            }
            Self::Sequence(position) => {
                let sequence = &target.frame.sequences[position];
                (sequence.origin, sequences::class_name(sequence.purpose).unwrap_or_default().into())
            }
            Self::Relation(relation) => {
                let (name, opcode) = relation.heading(target);
                (target.instructions.headings[opcode].origin, name)
            }
        }
    }
}

pub(crate) type Outcome<'a> = (Subject<'a>, Vec<Run>);

pub(crate) fn run_all<'a>(facts: &Facts<'a>, threads: NonZeroUsize) -> Vec<Outcome<'a>> {
    let target = facts.target;
    let stands_alone = |tree: &&PatternTree| !matches!(tree.role, Role::Case(_)) && tree.root.op() != Some(Op::Return);
    let trees = target.semantics.trees.iter().filter(stands_alone).map(Subject::Pattern);
    let is_scalable = |class: target::RegClass| class.some().is_some_and(|class| target.registers[class].is_scalable);
    let listed = (target.frame.sequences.iter().enumerate())
        .filter(|(_, it)| sequences::class_name(it.purpose).is_some() && !is_scalable(it.classes[0]));
    let others = listed
        .map(|(position, _)| Subject::Sequence(position))
        .chain(Relation::all(target).into_iter().map(Subject::Relation));
    let tasks: Vec<_> = trees.chain(others).map(|subject| (subject, None)).collect();
    let mut outcomes = run(facts, &tasks, threads);
    outcomes.extend(run(facts, &thorough_tasks(facts, &outcomes), threads));
    for (selector, cases) in facts.cases.entries() {
        let runs = facts.summaries[selector].get().and(masks::summary(facts, selector)).map(|it| it.runs.clone());
        outcomes.extend(cases.iter().map(|&case| Subject::Pattern(case)).zip(runs.unwrap_or_default()));
    }
    outcomes
}

/// For each usage whose cases have been put off, the pattern that is best placed to try them all.
fn thorough_tasks<'a>(facts: &Facts, outcomes: &[Outcome<'a>]) -> Vec<(Subject<'a>, Option<Usage>)> {
    let mut best = BTreeMap::new();
    for (subject, runs) in outcomes {
        let Subject::Pattern(tree) = *subject else { continue };
        let rank = (runs.iter().map(|run| &run.standing).max(), facts.group_of(tree), runs.len());
        for &usage in runs.iter().flat_map(|run| &run.deferred) {
            let known = best.entry(usage).or_insert((rank, *subject));
            if rank < known.0 {
                *known = (rank, *subject);
            }
        }
    }
    best.into_iter().map(|(usage, (_, subject))| (subject, Some(usage))).collect()
}

fn run<'a>(facts: &Facts<'a>, tasks: &[(Subject<'a>, Option<Usage>)], threads: NonZeroUsize) -> Vec<Outcome<'a>> {
    let (batches, next): (Vec<_>, _) = (tasks.chunks(BATCH).enumerate().collect(), AtomicUsize::new(0));
    let batch = |&(number, tasks): &(usize, &[(Subject<'a>, Option<Usage>)])| {
        let prover = RefCell::new(Prover::default());
        let outcome = |&(subject, thorough): &(Subject<'a>, Option<Usage>)| match subject {
            Subject::Pattern(tree) => (subject, patterns::runs(facts, &prover, tree, thorough)),
            Subject::Sequence(position) => (subject, sequences::runs(facts, &prover, position)),
            Subject::Relation(relation) => (subject, explore(facts, &prover, |t| relation.attempt(t))),
        };
        (number, tasks.iter().map(outcome).collect::<Vec<_>>())
    };
    let work =
        || std::iter::from_fn(|| batches.get(next.fetch_add(1, Ordering::Relaxed))).map(batch).collect::<Vec<_>>();
    let done: BTreeMap<_, _> = std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        let workers: Vec<_> = (0..threads.get().min(batches.len())).filter_map(spawn).collect();
        let alone = if workers.is_empty() { work() } else { Vec::new() };
        let join = |worker: std::thread::ScopedJoinHandle<'_, _>| {
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        workers.into_iter().flat_map(join).chain(alone).collect()
    });
    done.into_values().flatten().collect()
}
