//! Selectors that turn a vector into a mask with a bit for each lane.
//!
//! They nest, so that the combinations of their cases run into thousands. If each case is shown to give the signs of the
//! lanes, whoever uses the selector can be proved for any such mask, once.

use std::cell::RefCell;

use target::selection::SelectorId;
use target::semantics::trees::PatternTree;

use crate::Standing;
use crate::attempt::{Attempt, Step};
use crate::explore::{Run, explore};
use crate::facts::Facts;
use crate::program::Program;
use crate::source::{Filling, Source};

/// How far up a clean mask is known to be zeros.
pub(crate) const CLEAN_BITS: u32 = 64;

pub(crate) struct Summary {
    /// Whether it holds only for vectors of truth values.
    needs_truth: bool,
    /// Whether the bits above those of the lanes are zeros.
    pub is_clean: bool,
    /// Those of each case.
    pub runs: Vec<Vec<Run>>,
}

/// The summary of a selector, if it holds for a vector that is of truth values, or that may not be.
pub(crate) fn for_use<'f>(facts: &'f Facts, selector: SelectorId, is_truth: bool) -> Option<&'f Summary> {
    summary(facts, selector).filter(|summary| is_truth || !summary.needs_truth)
}

pub(crate) fn summary<'f>(facts: &'f Facts, selector: SelectorId) -> Option<&'f Summary> {
    let summarize = || {
        let (cases, prover) = (&facts.cases[selector], RefCell::default());
        cases.first().filter(|case| case.root.vt.is_vector() && case.root.vt.is_int())?;
        let with = |(needs_truth, is_clean)| {
            let runs = cases.iter().map(|case| explore(facts, &prover, |t| attempt(t, case, needs_truth, is_clean)));
            Summary { needs_truth, is_clean, runs: runs.collect() }
        };
        let count =
            |summary: &Summary, test: fn(&Run) -> bool| summary.runs.iter().flatten().filter(|it| test(it)).count();
        let mut stronger = [(false, true), (false, false), (true, true)].into_iter().map(with);
        let summary =
            stronger.find(|summary| count(summary, Run::is_wrong) == 0).unwrap_or_else(|| with((true, false)));
        // If most cases do something else, that is what the selector is for.
        (count(&summary, |run| run.standing == Standing::Proved) > count(&summary, Run::is_wrong)).then_some(summary)
    };
    facts.summaries[selector].get_or_init(summarize).as_ref()
}

fn attempt<'a>(t: &'a Attempt<'a>, case: &'a PatternTree, is_truth: bool, is_clean: bool) -> Step {
    let mut source = Source::new(t, Filling::Own);
    let found = source.matching(case, is_truth)?;
    let lanes = source.nodes[found.slots[&0]].lanes.clone();
    let mut program = Program::new(t, source);
    let stack = program.machine.stack_pointer();
    let result = program.run(&found)?;
    let register = program.in_register(result)?;
    if is_clean {
        let found = program.machine.read_virtual(register, 0, CLEAN_BITS).chunks()[0];
        t.claim(t.is_zero(t.srl(found, t.number(16, lanes.len() as i64))), &[], || "leaves bits above its mask".into());
    }
    for (lane, at) in lanes.into_iter().zip(0..) {
        let (found, wanted) = (program.machine.read_virtual(register, at, 1).chunks()[0], t.sign(lane.bits));
        let complaint = || format!("gives {{}} in place of {{}} in bit {at} of its mask");
        t.claim(t.or(lane.poison, t.eq(found, wanted)), &[found, wanted], complaint);
    }
    crate::patterns::claim_rest(t, &mut program, stack);
    Ok(())
}
