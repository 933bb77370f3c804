//! Finds the patterns that can never match, because another takes all that they would.

use std::collections::BTreeMap;

use base::{BitSet, Diagnostic, Idx};
use target::selection::{StepId, Test};
use target::{PatternId, Target};

/// All the typings and orders of one written pattern count as one.
pub(super) fn identity(target: &Target, pattern: PatternId) -> (&str, u32, &str) {
    let target::Heading { origin, text: source } = target.selection.headings[pattern];
    (&target.strings[origin.file], origin.line, &target.strings[source])
}

pub(super) fn never_matched(target: &Target) -> Vec<Diagnostic> {
    let (selection, reached) = (&target.selection, reached(target));
    // For each written pattern: an instance, whether any can be reached, and what was accepted before it.
    let (mut written, mut previous) = (BTreeMap::new(), PatternId::NONE);
    for (id, step) in selection.steps.entries::<StepId>() {
        if let Test::Accept(pattern) = step.test {
            let is_reached = reached.contains(id.index());
            written.entry(identity(target, pattern)).or_insert((pattern, false, previous)).1 |= is_reached;
            previous = if is_reached { pattern } else { previous };
        }
    }
    let place = |pattern: PatternId| target.locate(selection.headings[pattern].origin);
    let finding = |(pattern, _, winner): (PatternId, bool, PatternId)| {
        Diagnostic::error(format!("the pattern `{}` can never match", identity(target, pattern).2))
            .at(place(pattern))
            .note_at(place(winner), format!("`{}` takes all that it would", identity(target, winner).2))
            .note("remove one of them, or tell them apart with a predicate, `Cost` or `AddedComplexity`")
    };
    // Whichever of a written and a derived pattern is better wins, and that is nobody's mistake.
    let is_written = |pattern: PatternId| !selection.headings[pattern].origin.is_derived(&target.strings);
    let lost = written.into_values().filter(|&(_, is_reached, _)| !is_reached);
    lost.filter(|&(pattern, _, winner)| is_written(pattern) && is_written(winner)).map(finding).collect()
}

/// The steps that some outcome of the tests leads to. Nothing follows an acceptance.
fn reached(target: &Target) -> BitSet {
    let (selection, mut reached) = (&target.selection, BitSet::default());
    let roots = selection.roots.iter().flat_map(|root| [root.patterns, root.expansions]);
    let mut pending: Vec<StepId> = roots.chain(selection.selectors.iter().map(|selector| selector.start)).collect();
    while let Some(id) = pending.pop() {
        if id != StepId::NONE && reached.insert(id.index()) && !matches!(selection.steps[id].test, Test::Accept(_)) {
            pending.extend([StepId::new(id.index() + 1), selection.steps[id].otherwise]);
        }
    }
    reached
}
