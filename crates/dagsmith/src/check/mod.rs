//! What a description that loads still lacks or gets wrong.

mod operations;
mod patterns;
mod results;

use base::Diagnostic;
use target::Target;

/// Everything that is found. A description without patterns is only held to being an assembler.
pub(crate) fn findings(target: &Target) -> Vec<Diagnostic> {
    let mut findings = mc::check_instructions(target);
    if is_compiler(target) {
        findings.extend(patterns::never_matched(target));
        findings.extend(operations::missing(target));
        if findings.is_empty() {
            findings = results::wrong(target);
        }
    }
    findings
}

pub(crate) fn is_compiler(target: &Target) -> bool {
    !target.selection.patterns.is_empty()
}
