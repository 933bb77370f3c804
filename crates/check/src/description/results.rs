//! Runs patterns on the machine.
//!
//! What a pattern matches is built as IR, with constants at the edges of what its predicates admit. The reference
//! interpreter evaluates that. The other side is the same IR compiled, if the pattern is indeed chosen for it, and run.

use std::collections::BTreeSet;

use base::Result;
use codegen::module::matches;
use target::PatternId;

use super::blame::{self, Fault};
use super::patterns::identity;
use super::programs::{functions, program};
use super::trials::{Maker, Trial};
use super::{Report, instances};
use crate::Subject;

/// So many trials share a program on a bare machine, whose memory may be small.
const BATCH: usize = 24;

pub(super) fn examine(subject: &Subject<'_>) -> Result<Report> {
    let Subject { target, features, .. } = *subject;
    let shapes = instances::all(target, features);
    let mut maker = Maker::new(target, features);
    let mut faults = Vec::new();
    if let Some(shape) = shapes.first() {
        let mut control = maker.control(shape);
        control.interpret(target)?;
        run(subject, &[&control], &mut faults)?;
        if let Some((_, fault)) = faults.first() {
            let findings = vec![blame::broken_harness(subject, &program(target, &[&control])?, fault)];
            return Ok(Report { findings, ..Report::default() });
        }
    }
    let trials = chosen(subject, shapes.iter().flat_map(|shape| maker.trials(shape)).collect(), &mut faults)?;
    let mut listed: BTreeSet<_> = trials.iter().map(|trial| identity(target, trial.shape.pattern)).collect();
    let tried = Some(listed.len());
    let mut untried: Vec<PatternId> = shapes.iter().map(|shape| shape.pattern).collect();
    untried.retain(|&pattern| listed.insert(identity(target, pattern)));
    // Addresses are aimed with arithmetic, so that must be right first.
    let (accesses, others): (Vec<_>, Vec<_>) = trials.iter().partition(|trial| trial.shape.accesses_memory());
    for stage in [others, accesses] {
        if faults.is_empty() {
            let batch = if target.object.is_hosted { usize::MAX } else { BATCH };
            stage.chunks(batch).try_for_each(|trials| run(subject, trials, &mut faults))?;
        }
    }
    Ok(Report { findings: blame::findings(subject, faults)?, tried, untried, ..Report::default() })
}

/// The trials that compile with the pattern and the cases that they are meant for, and have some defined result.
fn chosen<'s>(subject: &Subject<'_>, trials: Vec<Trial<'s>>, faults: &mut Vec<Fault<'s>>) -> Result<Vec<Trial<'s>>> {
    let module = functions(subject.target, &trials.iter().collect::<Vec<_>>())?;
    let mut chosen = Vec::new();
    for (trial, (used, outcome)) in trials.into_iter().zip(matches(&module, subject.target, subject.options())?) {
        let shape = trial.shape;
        let mut trial = Trial { used, ..trial };
        let is_chosen =
            shape.is_expansion || shape.cases.iter().chain([&shape.pattern]).all(|it| trial.used.contains(it));
        match outcome {
            _ if !is_chosen => {}
            Ok(()) => {
                trial.interpret(subject.target)?;
                chosen.extend(trial.expected.iter().any(Option::is_some).then_some(trial));
            }
            Err(error) => faults.push((trial, format!("cannot be compiled: {}", error.message()))),
        }
    }
    Ok(chosen)
}

/// A program that fails as a whole is halved until the trial that does it is alone.
fn run<'s>(subject: &Subject<'_>, trials: &[&Trial<'s>], faults: &mut Vec<Fault<'s>>) -> Result<()> {
    let length: usize = trials.iter().map(|trial| trial.expected.len()).sum();
    let complaint = match subject.run(program(subject.target, trials)?)? {
        Ok(printed) if printed.len() == length => {
            let mut rest = &printed[..];
            for &trial in trials {
                let own = rest.split_off(..trial.expected.len()).unwrap_or_default();
                faults.extend(blame::counter_example(subject.target, trial, own).map(|fault| (trial.clone(), fault)));
            }
            return Ok(());
        }
        Ok(printed) => format!("it prints {} bytes in place of {length}", printed.len()),
        Err(complaint) if subject.target.object.is_hosted => {
            format!("{}; does the machine have all that `--cpu` does?", complaint.trim_end())
        }
        Err(complaint) => complaint,
    };
    match *trials {
        // One mistake may break many programs.
        _ if !faults.is_empty() => {}
        [only] => faults.push((only.clone(), format!("is in a program that fails: {}", complaint.trim_end()))),
        _ => return trials.chunks(trials.len().div_ceil(2)).try_for_each(|half| run(subject, half, faults)),
    }
    Ok(())
}
