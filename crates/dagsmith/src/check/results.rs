//! Holds patterns against semantics.
//!
//! What a pattern matches is written as IR, with constants at the edges of what its predicates admit. The reference
//! interpreter evaluates that. The other side is the same IR compiled, if the pattern is indeed chosen for it, and run.

use std::collections::BTreeSet;

use base::{Diagnostic, Result, Source};
use codegen::module::{self, Options};
use mc::{Format, Output};
use ops::{Vt, sign_extend};
use target::{PatternId, Target};

use super::patterns::identity;
use super::spelling::{CELL, FIRST_INPUT, input_name};
use super::trials::{Maker, Trial, declarations, program};
use super::{Report, shapes};
use crate::differential::Runner;

/// So many trials share a program on a bare machine, whose memory may be small.
const BATCH: usize = 24;

/// A trial, and what it must print.
type Expecting<'s> = (Trial<'s>, Vec<Option<u8>>);

struct Examiner<'r> {
    runner: &'r Runner<'r>,
    target: &'r Target,
    findings: Vec<Diagnostic>,
    blamed: BTreeSet<(&'r str, u32, &'r str)>,
}

pub(super) fn examine(runner: &Runner<'_>) -> Result<Report> {
    let (target, features) = (runner.target, runner.features);
    let (shapes, mut maker) = (shapes::all(target, features), Maker::new(target, features));
    let mut examiner = Examiner { runner, target, findings: Vec::new(), blamed: BTreeSet::new() };
    let trials = examiner.chosen(shapes.iter().flat_map(|shape| maker.trials(shape)).collect())?;
    let tried: BTreeSet<_> = trials.iter().map(|(trial, _)| identity(target, trial.shape.pattern)).collect();
    let mut untried: Vec<PatternId> = shapes.iter().map(|shape| shape.pattern).collect();
    let mut listed = tried.clone();
    untried.retain(|&pattern| listed.insert(identity(target, pattern)));
    // Addresses are aimed with arithmetic, so that must be right first.
    let (accesses, others): (Vec<_>, Vec<_>) = trials.iter().partition(|(trial, _)| trial.shape.accesses_memory());
    for stage in [others, accesses] {
        if examiner.findings.is_empty() {
            let batch = if target.object.is_hosted { usize::MAX } else { BATCH };
            stage.chunks(batch).try_for_each(|trials| examiner.run(trials))?;
        }
    }
    Ok(Report { findings: examiner.findings, tried: Some(tried.len()), untried })
}

impl<'r> Examiner<'r> {
    fn options(&self, format: Format) -> Options {
        Options { format, ..self.runner.options() }
    }

    /// The trials that compile with the pattern and the cases that they are meant for.
    fn chosen<'s>(&mut self, trials: Vec<Trial<'s>>) -> Result<Vec<Expecting<'s>>> {
        let functions: String = trials.iter().enumerate().map(|(number, trial)| trial.function(number)).collect();
        let source = Source::new("trials.ll", functions + &declarations(&trials.iter().collect::<Vec<_>>()));
        let mut chosen = Vec::new();
        for (mut trial, (used, outcome)) in
            trials.into_iter().zip(module::matches(&source, self.target, self.options(Format::Object))?)
        {
            let shape = trial.shape;
            if !shape.is_expansion && !shape.cases.iter().chain([&shape.pattern]).all(|pattern| used.contains(pattern))
            {
                continue;
            }
            match outcome {
                Ok(()) => {
                    let expected = trial.expected(self.target)?;
                    chosen.extend(expected.iter().any(Option::is_some).then_some((trial, expected)));
                }
                Err(error) => self.blame(&trial, format!("cannot be compiled: {}", error.message())),
            }
        }
        Ok(chosen)
    }

    /// A program that fails as a whole is halved until the trial that does it is alone.
    fn run(&mut self, batch: &[&Expecting<'_>]) -> Result<()> {
        let trials: Vec<_> = batch.iter().map(|(trial, _)| trial).collect();
        let length: usize = batch.iter().map(|(_, expected)| expected.len()).sum();
        let complaint = match self.runner.run(&program(self.target, &trials))? {
            Ok(printed) if printed.len() == length => {
                let mut rest = &printed[..];
                for (trial, expected) in batch {
                    let (own, after) = rest.split_at(expected.len());
                    self.compare(trial, expected, own);
                    rest = after;
                }
                return Ok(());
            }
            Ok(printed) => format!("it prints {} bytes in place of {length}", printed.len()),
            Err(complaint) => complaint,
        };
        match trials[..] {
            [only] => self.blame(only, format!("is in a program that fails: {}", complaint.trim_end())),
            // What breaks every program is told once.
            _ if !self.findings.is_empty() => {}
            _ => return batch.chunks(batch.len().div_ceil(2)).try_for_each(|half| self.run(half)),
        }
        Ok(())
    }

    fn compare(&mut self, trial: &Trial<'_>, expected: &[Option<u8>], printed: &[u8]) {
        let (bytes, vt) = (trial.shown_bytes(), trial.code.shown.1);
        for (row, (expected, printed)) in trial.rows.iter().zip(expected.chunks(bytes).zip(printed.chunks(bytes))) {
            let expected: Vec<u8> = expected.iter().zip(printed).map(|(byte, &any)| byte.unwrap_or(any)).collect();
            if expected != printed {
                let [expected, printed] = [&expected[..], printed].map(|bytes| shown(vt, self.number(bytes)));
                return self.blame(trial, format!("gives {printed}{}, and should give {expected}", inputs(trial, row)));
            }
        }
    }

    fn number(&self, bytes: &[u8]) -> i64 {
        let join = |number: i64, &byte: &u8| number << 8 | i64::from(byte);
        if self.target.is_big_endian { bytes.iter().fold(0, join) } else { bytes.iter().rev().fold(0, join) }
    }

    fn blame(&mut self, trial: &Trial<'_>, fault: String) {
        let (target, pattern) = (self.target, trial.shape.pattern);
        if !self.blamed.insert(identity(target, pattern)) {
            return;
        }
        let place = |pattern: PatternId| target.locate(target.selection.patterns[pattern].origin);
        let subject = trial.code.subject.trim_end().replace('\n', "; ");
        let subject = if subject.is_empty() { trial.code.constants[0].to_string() } else { subject };
        let mut finding = Diagnostic::error(format!("`{subject}` {fault}"))
            .at(place(pattern))
            .note(format!("it matches `{}`", identity(target, pattern).2));
        for &case in &trial.shape.cases {
            finding = finding.note_at(place(case), "with this case");
        }
        if let Some(code) = self.instructions(trial) {
            finding = finding.note(format!("with the loads of its inputs, it compiles to `{code}`"));
        }
        self.findings.push(finding);
    }

    fn instructions(&self, trial: &Trial<'_>) -> Option<String> {
        let source = Source::new("trial.ll", trial.function(0) + &declarations(&[trial]));
        let outcome = module::compile(&source, self.target, self.options(Format::Assembly)).ok()?;
        let Output::Assembly(text) = outcome.output else { return None };
        let is_instruction = |line: &&str| !line.is_empty() && !line.starts_with('.') && !line.ends_with(':');
        Some(text.lines().map(str::trim).filter(is_instruction).collect::<Vec<_>>().join("; ").replace('\t', " "))
    }
}

fn shown(vt: Vt, bits: i64) -> String {
    match vt {
        Vt::F32 => format!("{:?}", f32::from_bits(bits as u32)),
        Vt::F64 => format!("{:?}", f64::from_bits(bits as u64)),
        _ => sign_extend(bits, vt.bits()).to_string(),
    }
}

/// As in ` for %a = 1, %b = 2`.
fn inputs(trial: &Trial<'_>, row: &[i64]) -> String {
    let given = trial.code.inputs.iter().enumerate().filter(|&(position, _)| trial.code.base != Some(position));
    let given =
        given.map(|(position, &vt)| format!("{} = {}", input_name(position), shown(vt, row[FIRST_INPUT + position])));
    let memory = trial.shape.accesses_memory().then(|| format!("{:#x} in memory", row[CELL]));
    let all: Vec<_> = given.chain(memory).collect();
    if all.is_empty() { String::new() } else { format!(" for {}", all.join(", ")) }
}
