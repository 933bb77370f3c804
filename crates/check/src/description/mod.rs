//! What a description that loads still lacks or gets wrong.

mod blame;
mod forms;
mod instances;
mod operations;
mod patterns;
mod probes;
mod programs;
mod results;
mod spelling;
mod trials;
mod values;

use base::{Diagnostic, Result};
use target::{InstFlags, PatternId, Target};

use crate::Subject;

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Diagnostic>,
    /// How far each pattern and sequence has been proved.
    pub proofs: Vec<proof::Entry>,
    /// How many scalar patterns were run, if the target's code can be.
    pub tried: Option<usize>,
    /// Those that were chosen for no trial.
    pub untried: Vec<PatternId>,
}

/// A description without patterns is only held to being an assembler.
pub fn check(subject: &Subject<'_>) -> Result<Report> {
    let target = subject.target;
    let mut findings = mc::check_instructions(target);
    if is_compiler(target) {
        findings.extend(patterns::never_matched(target));
        findings.extend(operations::missing(target));
        if findings.is_empty() {
            findings = without_semantics(target);
        }
        if findings.is_empty() {
            return prove_and_run(subject);
        }
        let last = findings.pop().map(|it| it.note("no pattern or sequence is proved until these errors are mended"));
        findings.extend(last);
    }
    Ok(Report { findings, ..Report::default() })
}

/// Running finds what proofs cannot: semantics that are not the CPU's, and patterns of instructions without any.
fn prove_and_run(subject: &Subject<'_>) -> Result<Report> {
    let threads = std::thread::available_parallelism().unwrap_or(std::num::NonZeroUsize::MIN);
    let proof::Report { entries, findings } = proof::prove(subject.target, threads);
    let can_run = findings.is_empty() && subject.runner.require_machine().is_ok();
    let report = if can_run { results::examine(subject)? } else { Report { findings, ..Report::default() } };
    Ok(Report { proofs: entries, ..report })
}

pub fn is_compiler(target: &Target) -> bool {
    !target.selection.patterns.is_empty()
}

fn without_semantics(target: &Target) -> Vec<Diagnostic> {
    let undecoded = InstFlags::PSEUDO | InstFlags::CODEGEN_ONLY | InstFlags::ASM_PARSER_ONLY | InstFlags::SIDE_EFFECTS;
    let is_available =
        |opcode| target.features.meets(target.features.of_any_processor(), target.instructions[opcode].requires);
    let lacking = target.instructions.list.ids().filter(|_| target.system.can_run).filter(|&opcode| {
        target.semantics.of(opcode).is_none() && !target.instructions.is(opcode, undecoded) && is_available(opcode)
    });
    let finding = |opcode| {
        Diagnostic::error(format!("the simulator cannot execute `{}`", target.opcode_name(opcode)))
            .at(target.locate(target.instructions.headings[opcode].origin))
            .note("give it a `Pattern`, or say what it does in `Semantics`")
    };
    lacking.map(finding).collect()
}
