//! From lists of tests, in the order of their priority, to one decision tree.

use base::{Idx, IdxVec};
use target::selection::{Step, StepId, Test};

struct Branch {
    test: Test,
    then: Vec<Branch>,
}

/// Whether no node can pass both tests, so that their order does not matter.
fn exclude_each_other(a: &Test, b: &Test) -> bool {
    match (*a, *b) {
        (Test::Open { slot, op, .. }, Test::Open { slot: other, op: other_op, .. }) => slot == other && op != other_op,
        (Test::Type { slot, vt }, Test::Type { slot: other, vt: other_vt }) => slot == other && vt != other_vt,
        (Test::Data { slot, data }, Test::Data { slot: other, data: other_data }) => {
            slot == other && data != other_data
        }
        (Test::Number { slot, number }, Test::Number { slot: other, number: other_number }) => {
            slot == other && number != other_number
        }
        (Test::Attribute { slot, allowed }, Test::Attribute { slot: other, allowed: other_allowed }) => {
            slot == other && allowed & other_allowed == 0
        }
        _ => false,
    }
}

/// Adds tests behind all that are there, sharing a start with an earlier list wherever that changes no outcome.
fn insert(branches: &mut Vec<Branch>, tests: &[Test]) {
    let Some((test, rest)) = tests.split_first() else { return };
    let blocker = branches.iter().rposition(|branch| !exclude_each_other(&branch.test, test));
    let position = blocker.filter(|&position| branches[position].test == *test).unwrap_or_else(|| {
        branches.push(Branch { test: *test, then: Vec::new() });
        branches.len() - 1
    });
    insert(&mut branches[position].then, rest);
}

fn size(branch: &Branch) -> usize {
    1 + branch.then.iter().map(size).sum::<usize>()
}

fn flatten(branches: &[Branch], failure: StepId, steps: &mut IdxVec<StepId, Step>) {
    for (position, branch) in branches.iter().enumerate() {
        let otherwise = if position + 1 == branches.len() { failure } else { StepId::new(steps.len() + size(branch)) };
        steps.push(Step { test: branch.test, otherwise });
        flatten(&branch.then, otherwise, steps);
    }
}

/// Appends the tree to `steps`, and returns where it starts.
pub fn build<'t>(lists: impl IntoIterator<Item = &'t [Test]>, steps: &mut IdxVec<StepId, Step>) -> StepId {
    let mut branches = Vec::new();
    lists.into_iter().for_each(|tests| insert(&mut branches, tests));
    let start = if branches.is_empty() { StepId::NONE } else { steps.next_id() };
    flatten(&branches, StepId::NONE, steps);
    start
}
