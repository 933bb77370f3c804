//! How far each record of a description has been proved.

use std::collections::BTreeMap;

use base::Diagnostic;
use rustc_hash::FxHashMap;
use target::frame::Purpose;
use target::{Opcode, Origin, PatternId, Target};

use crate::blame;
use crate::explore::{Fault, Run};
use crate::facts::Facts;
use crate::schedule::{Outcome, Subject};

/// From the best to the worst.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Proved,
    /// The solver gave up, or a loop was followed only a few times round. No sample was wrong.
    Tested,
    /// It agrees with a behaviour that was only taken from a pattern of this instruction.
    Borrowed(Opcode),
    /// Nothing says what this instruction does.
    Unstated(Opcode),
    /// The prover cannot follow it, for a reason that follows "it".
    Beyond(&'static str),
    /// It has a node whose meaning nothing states.
    Meaningless,
    Wrong(Box<Fault>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    /// Patterns, cases and `Expand`s on integers, addresses and vectors of integers.
    Integer,
    Float,
    /// Those with an intrinsic or a node of the description's own, which has no meaning but what its pattern gives it.
    Own,
    /// Sequences, and relations between instructions.
    Sequence,
    /// Those of scalable vectors and of strided accesses, which the prover does not look at.
    Unexamined,
}

/// One record, with all its typings that are of one group.
#[derive(Clone, Debug)]
pub struct Entry {
    pub origin: Origin,
    /// What it matches, or the name of its class.
    pub text: String,
    pub group: Group,
    pub standing: Standing,
}

#[derive(Default)]
pub struct Report {
    /// In the order of their places.
    pub entries: Vec<Entry>,
    pub findings: Vec<Diagnostic>,
}

impl Standing {
    /// A few words that say why it is not proved.
    pub fn reason(&self, target: &Target) -> String {
        match *self {
            Self::Proved => "proved".into(),
            Self::Tested => "only tested".into(),
            Self::Borrowed(opcode) | Self::Unstated(opcode) => {
                format!("`{}` has no `Semantics`", target.opcode_name(opcode))
            }
            Self::Beyond(reason) => format!("it {reason}"),
            Self::Meaningless => "nothing says what its nodes mean".into(),
            Self::Wrong(_) => "wrong".into(),
        }
    }
}

pub(crate) fn compile(facts: &Facts, outcomes: &[Outcome]) -> Report {
    let target = facts.target;
    let mut written = BTreeMap::new();
    let mut enter = |origin: Origin, text: &str, group, standing: Standing| {
        let key = (&target.strings[origin.file], origin.line, text.to_owned(), group);
        let entry = Entry { origin, text: text.to_owned(), group, standing: standing.clone() };
        let known = &mut written.entry(key).or_insert(entry).standing;
        *known = known.clone().max(standing);
    };
    let standings = pattern_standings(facts, outcomes);
    for tree in &target.semantics.trees {
        let (heading, group) = (target.selection.headings[tree.pattern], facts.group_of(tree));
        if let Some(standing) = standings.get(&(tree.pattern, group)) {
            enter(heading.origin, &target.strings[heading.text], group, standing.clone());
        }
    }
    for &pattern in &target.semantics.unexamined {
        let (heading, standing) = (target.selection.headings[pattern], Standing::Beyond("is scalable or strided"));
        enter(heading.origin, &target.strings[heading.text], Group::Unexamined, standing);
    }
    for (subject, runs) in outcomes {
        if let Some(standing) = worst(runs).filter(|_| !matches!(subject, Subject::Pattern(_))) {
            let (origin, text) = subject.heading(target);
            enter(origin, &text, Group::Sequence, standing);
        }
    }
    for sequence in &target.frame.sequences {
        let through = |(_, runs): &Outcome| worst(runs.iter().filter(|run| run.expansions.contains(&sequence.origin)));
        if let Purpose::Expansion(opcode) = sequence.purpose
            && let Some(standing) = outcomes.iter().filter_map(through).min()
        {
            enter(sequence.origin, &format!("Expansion<{}>", target.opcode_name(opcode)), Group::Sequence, standing);
        }
    }
    Report { entries: written.into_values().collect(), findings: blame::findings(facts, outcomes) }
}

fn worst<'r>(runs: impl IntoIterator<Item = &'r Run>) -> Option<Standing> {
    runs.into_iter().map(|run| &run.standing).max().cloned()
}

/// A pattern stands as its worst run does, and a case as it does with the pattern that shows most about it. A run
/// through a case on floats counts only for that case.
fn pattern_standings(facts: &Facts, outcomes: &[Outcome]) -> BTreeMap<(PatternId, Group), Standing> {
    let mut groups = FxHashMap::default();
    for tree in &facts.target.semantics.trees {
        let group = groups.entry(tree.pattern).or_insert(Group::Own);
        *group = facts.group_of(tree).min(*group);
    }
    let (mut own, mut helping) = (BTreeMap::new(), BTreeMap::new());
    for (subject, runs) in outcomes {
        let Subject::Pattern(tree) = subject else { continue };
        let worst_for = |group: Group, runs: &[&Run]| {
            let is_alike = |run: &&Run| run.helpers.iter().all(|helper| groups[helper] <= group);
            worst(runs.iter().copied().filter(is_alike)).or_else(|| worst(runs.iter().copied()))
        };
        if let Some(standing) = worst_for(facts.group_of(tree), &runs.iter().collect::<Vec<_>>()) {
            let known = own.entry((tree.pattern, facts.group_of(tree))).or_insert(Standing::Proved);
            *known = standing.max(known.clone());
        }
        let mut through: BTreeMap<PatternId, Vec<&Run>> = BTreeMap::new();
        runs.iter().for_each(|run| run.helpers.iter().for_each(|&it| through.entry(it).or_default().push(run)));
        for (helper, runs) in through {
            let standing = worst_for(groups[&helper], &runs).expect("it has a run");
            let known = helping.entry((helper, groups[&helper])).or_insert(standing.clone());
            *known = standing.min(known.clone());
        }
    }
    helping.extend(own);
    helping
}
