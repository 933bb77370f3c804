//! From the runs that went wrong to the records that are to blame, each with one counterexample.

use std::collections::{BTreeMap, BTreeSet};

use base::{Diagnostic, Location};
use target::semantics::trees::Role;
use target::{PatternId, Target};

use crate::Standing;
use crate::explore::{Fault, Run};
use crate::facts::Facts;
use crate::schedule::{Outcome, Subject};

/// If more patterns than this break a promise, the mistake is more likely the promise.
const FEW_BREACHES: usize = 3;

/// All the typings of one written pattern count as one.
type Identity<'a> = (&'a str, u32, String);

fn identity(target: &Target, pattern: PatternId) -> Identity<'_> {
    let target::Heading { origin, text } = target.selection.headings[pattern];
    (&target.strings[origin.file], origin.line, target.strings[text].into())
}

fn place(target: &Target, pattern: PatternId) -> Location {
    target.locate(target.selection.headings[pattern].origin)
}

/// A run that went wrong, and the patterns that it went through, the outermost first.
struct Failure<'r> {
    suspects: Vec<PatternId>,
    /// The type of the value of the first.
    vt: ops::Vt,
    run: &'r Run,
    fault: &'r Fault,
}

pub(crate) fn findings(facts: &Facts, outcomes: &[Outcome]) -> Vec<Diagnostic> {
    let target = facts.target;
    let (mut failures, mut cleared, mut findings) = (Vec::new(), BTreeSet::new(), BTreeMap::new());
    for (subject, runs) in outcomes {
        let faults = runs
            .iter()
            .filter_map(|run| if let Standing::Wrong(it) = &run.standing { Some((run, &**it)) } else { None });
        match *subject {
            Subject::Sequence(_) | Subject::Relation(_) => findings.extend(faults.take(1).map(|(run, fault)| {
                let (origin, name) = subject.heading(target);
                let error = Diagnostic::error(format!("this `{name}` {}", fault.complaint)).at(target.locate(origin));
                ((&target.strings[origin.file], origin.line, name), explained(target, error, run, fault))
            })),
            Subject::Pattern(tree) => {
                let suspects = |run: &Run| [&[tree.pattern], &run.helpers[..]].concat();
                let failed: BTreeSet<_> = faults.clone().map(|(run, _)| &run.helpers).collect();
                let is_right = |run: &&Run| {
                    run.standing <= Standing::Borrowed(target::Opcode::NONE) && !failed.contains(&run.helpers)
                };
                cleared.extend(runs.iter().filter(is_right).flat_map(suspects));
                failures.extend(faults.map(|(run, fault)| Failure {
                    suspects: suspects(run),
                    vt: tree.root.vt,
                    run,
                    fault,
                }));
            }
        }
    }
    let mut charges: BTreeMap<PatternId, BTreeSet<Identity>> = BTreeMap::new();
    for failure in &failures {
        for &suspect in failure.suspects.iter().chain(&failure.fault.promise) {
            charges.entry(suspect).or_default().insert(identity(target, failure.suspects[0]));
        }
    }
    for failure in &failures {
        // A record that is right in other company is the less likely culprit, and one that fails in much the more.
        let weight = |suspect: &&PatternId| (!cleared.contains(*suspect), charges[*suspect].len());
        let likeliest = failure.suspects.iter().rev().max_by_key(weight).copied().expect("there is a pattern");
        let culprit = failure.fault.promise.filter(|it| charges[it].len() > FEW_BREACHES).unwrap_or(likeliest);
        findings.entry(identity(target, culprit)).or_insert_with(|| finding(target, failure, culprit));
    }
    findings.into_values().collect()
}

fn finding(target: &Target, failure: &Failure, culprit: PatternId) -> Diagnostic {
    let Failure { suspects, vt, run, fault } = failure;
    let called = |pattern: PatternId| {
        let is_case = |tree: &target::semantics::trees::PatternTree| {
            tree.pattern == pattern && matches!(tree.role, Role::Case(_))
        };
        let noun = if target.semantics.trees.iter().any(is_case) { "case" } else { "pattern" };
        format!("the {noun} `{}`", identity(target, pattern).2)
    };
    let relies = "relies on what is above a value in its register";
    let mut error = match fault.promise {
        Some(promise) if promise == culprit => Diagnostic::error(format!("{} {relies}", called(culprit)))
            .note_at(place(target, suspects[0]), format!("but {} {}", called(suspects[0]), fault.complaint)),
        _ => Diagnostic::error(format!("{} {}", called(culprit), fault.complaint)),
    };
    if fault.promise != Some(culprit) {
        for &other in suspects.iter().filter(|&&other| other != culprit) {
            error = error.note_at(place(target, other), format!("together with {}", called(other)));
        }
        if let Some(promise) = fault.promise {
            error = error.note_at(place(target, promise), format!("{} {relies}", called(promise)));
        }
    }
    let is_other_typing = |tree: &target::semantics::trees::PatternTree| {
        tree.root.vt != *vt && identity(target, tree.pattern) == identity(target, suspects[0])
    };
    if target.semantics.trees.iter().any(is_other_typing) {
        error = error.note(format!("it leaves the type of its value open, and here that is `{vt}`"));
    }
    explained(target, error.at(place(target, culprit)), run, fault)
}

/// Adds where the instructions are, since the mistake may as well be in their `Semantics`.
fn explained(target: &Target, mut error: Diagnostic, run: &Run, fault: &Fault) -> Diagnostic {
    for &origin in &run.expansions {
        error = error.note_at(target.locate(origin), "by way of this `Expansion`");
    }
    let mut seen = BTreeSet::new();
    for &opcode in fault.instructions.iter().filter(|&&opcode| seen.insert(opcode)) {
        let is_stated = target.semantics.of(opcode).is_none_or(|behaviour| behaviour.is_stated());
        let how = if is_stated { "" } else { ", whose behaviour is taken from its first pattern" };
        let origin = target.instructions.headings[opcode].origin;
        error = error.note_at(target.locate(origin), format!("it uses `{}`{how}", target.opcode_name(opcode)));
    }
    error
}
