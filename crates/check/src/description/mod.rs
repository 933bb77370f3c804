//! What a description that loads still lacks or gets wrong.

mod blame;
mod forms;
mod operations;
mod patterns;
mod probes;
mod programs;
mod results;
mod shapes;
mod spelling;
mod trials;
mod values;

use base::{Diagnostic, Result};
use target::{InstFlags, PatternId, Target};

use crate::Subject;

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Diagnostic>,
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
        if findings.is_empty() && subject.runner.require_machine().is_ok() {
            return results::examine(subject);
        }
    }
    Ok(Report { findings, ..Report::default() })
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
