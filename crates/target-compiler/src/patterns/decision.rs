//! From lists of tests, in the order of their priority, to one decision tree.

use base::Idx;
use ops::Op;
use target::Paged;
use target::selection::{Step, StepId, Test, may_stand_for, op_bit};

struct Branch {
    test: Test,
    then: Vec<Branch>,
}

/// How late a test should come in its list. Those of shape exclude each other, so that many lists can share them.
pub fn rank(test: &Test) -> u8 {
    match test {
        Test::Open { .. } | Test::Type { .. } | Test::Data { .. } | Test::Number { .. } => 0,
        Test::Attribute { .. } | Test::Memory { .. } | Test::Same { .. } | Test::NotRoot { .. } => 1,
        _ => 2,
    }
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

/// The tree's `steps` start at `first`.
fn flatten(branches: &[Branch], failure: StepId, first: usize, steps: &mut Vec<Step>) {
    let mut positions = Vec::new();
    for (position, branch) in branches.iter().enumerate() {
        let next = StepId::new(first + steps.len() + size(branch));
        let otherwise = if position + 1 == branches.len() { failure } else { next };
        positions.push(steps.len());
        steps.push(Step { test: branch.test, otherwise, past_row: StepId(0), hopeful: 0 });
        flatten(&branch.then, otherwise, first, steps);
    }
    mark_rows(&positions, steps);
}

/// Tells each of the sibling steps at `positions` that opens a node about those after it that open the same.
fn mark_rows(positions: &[usize], steps: &mut [Step]) {
    let mut later = None;
    for &position in positions.iter().rev() {
        let (step, next) = (&mut steps[position], later.take());
        let Test::Open { slot, op, .. } = step.test else { continue };
        let (_, past_row, hopeful) = next.filter(|&(other, _, _)| other == slot).unwrap_or((slot, step.otherwise, 0));
        let own = Op::ALL.iter().filter(|&&found| may_stand_for(found, op)).fold(0, |bits, &it| bits | op_bit(it));
        (step.past_row, step.hopeful) = (past_row, hopeful);
        later = Some((slot, past_row, hopeful | own));
    }
}

/// Appends the tree to `steps`, and returns where it starts.
pub fn build<'t>(lists: impl IntoIterator<Item = &'t [Test]>, steps: &mut Paged<Step>) -> StepId {
    let mut branches = Vec::new();
    lists.into_iter().for_each(|tests| insert(&mut branches, tests));
    let tree = steps.append(|first| {
        let mut tree = Vec::new();
        flatten(&branches, StepId::NONE, first, &mut tree);
        tree
    });
    if tree.is_empty() { StepId::NONE } else { StepId(tree.start) }
}
