//! Holds the `Semantics` of each instruction against a machine: a CPU, an emulator, or a simulation of a design.
//!
//! A *trial* is one instruction with chosen operands, and a *row* of bytes that holds all that it can see: its registers,
//! the states, and a window of memory. The machine loads the row with the description's own sequences, executes the
//! instruction, stores the row back, and prints it. The semantics then predict the row, and every bit that they define
//! must agree. They also choose the trials: one that would fault, or reach outside its window, is never run.

mod bench;
mod choose;
mod code;
mod compare;
mod predict;
mod program;
mod trial;
mod values;

use std::collections::BTreeMap;

use base::{Diagnostic, Idx, Result};
use target::{InstFlags, Opcode};

use self::bench::Bench;
use self::trial::Trial;
use crate::Subject;
use crate::random::Random;

/// How many bytes of rows one program has where memory is no concern.
const MOST_BYTES: usize = 1 << 21;

#[derive(Default)]
pub struct Report {
    /// How many instructions did as they are said to, and in how many trials in all.
    pub agreed: usize,
    pub trials: usize,
    /// One for each instruction that did not.
    pub findings: Vec<Diagnostic>,
    /// Those with `Semantics` that could not be run, by the reason.
    pub not_run: BTreeMap<String, Vec<Opcode>>,
    /// How many have no `Semantics`.
    pub unstated: usize,
}

/// Tries each of the instructions `count` times. Its trials depend only on the seed and on its name.
pub fn test(subject: &Subject<'_>, opcodes: &[Opcode], seed: u64, count: usize) -> Result<Report> {
    subject.runner.require_machine()?;
    let (target, bench) = (subject.target, Bench::new(subject.target, subject.features)?);
    let mut session =
        Session { subject, bench: &bench, passed: vec![0; target.instructions.list.len()], faults: BTreeMap::new() };
    let (mut report, mut batch, mut bytes) = (Report::default(), Vec::new(), 0);
    let smallest = target.system.memories.iter().map(|memory| memory.size as usize / 8).min();
    let room = smallest.unwrap_or(MOST_BYTES).min(MOST_BYTES);
    for &opcode in opcodes.iter().filter(|&&opcode| !target.instructions.is(opcode, InstFlags::PSEUDO)) {
        if !target.semantics.of(opcode).is_some_and(|behaviour| behaviour.is_stated()) {
            report.unstated += 1;
            continue;
        }
        let mut random =
            Random(target.opcode_name(opcode).bytes().fold(seed, |seed, byte| Random(seed).next() ^ u64::from(byte)));
        match choose::trials(&bench, opcode, count, &mut random) {
            Err(reason) => report.not_run.entry(reason).or_default().push(opcode),
            Ok(trials) => {
                for trial in trials {
                    bytes += trial.row.len();
                    batch.push(trial);
                    if bytes >= room {
                        session.run(&std::mem::take(&mut batch))?;
                        bytes = 0;
                    }
                }
            }
        }
    }
    session.run(&batch)?;
    for (opcode, passed) in target.instructions.list.ids().zip(session.passed) {
        if passed > 0 && !session.faults.contains_key(&opcode) {
            report.agreed += 1;
            report.trials += passed;
        }
    }
    report.findings = session.faults.into_values().collect();
    Ok(report)
}

struct Session<'a> {
    subject: &'a Subject<'a>,
    bench: &'a Bench<'a>,
    /// For each instruction, how many of its trials.
    passed: Vec<usize>,
    faults: BTreeMap<Opcode, Diagnostic>,
}

impl Session<'_> {
    /// A program that does not end well is halved, until one trial is to blame.
    fn run(&mut self, trials: &[Trial]) -> Result<()> {
        let start = trials.iter().take_while(|trial| self.faults.contains_key(&trial.inst.opcode)).count();
        let trials = &trials[start..];
        if trials.is_empty() {
            return Ok(());
        }
        match (program::run(self.subject, self.bench, trials)?, trials) {
            (Ok(outcomes), _) => trials.iter().zip(outcomes).for_each(|(trial, outcome)| {
                match compare::outcome(self.bench, trial, &outcome) {
                    Ok(()) => self.passed[trial.inst.opcode.index()] += 1,
                    Err(fault) => _ = self.faults.entry(trial.inst.opcode).or_insert(fault),
                }
            }),
            (Err(complaint), [trial]) => {
                self.require_sound_runner()?;
                self.faults.insert(trial.inst.opcode, compare::stopped(self.bench, trial, &complaint));
            }
            (Err(_), _) => {
                let (first, second) = trials.split_at(trials.len() / 2);
                self.run(first)?;
                self.run(second)?;
            }
        }
        Ok(())
    }

    /// No instruction is to blame if a program without trials fails too.
    fn require_sound_runner(&self) -> Result<()> {
        let failed =
            |complaint| Diagnostic::error("the machine cannot run a program that tries nothing").note(complaint);
        program::run(self.subject, self.bench, &[])?.map(drop).map_err(failed)
    }
}
