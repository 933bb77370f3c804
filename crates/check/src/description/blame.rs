//! From the trials that failed to the patterns that are to blame, each with its counter-example.

use std::collections::BTreeSet;

use base::{Diagnostic, Result};
use codegen::module::{self, Options};
use codegen::patterns::cite;
use ir::Module;
use mc::{Format, Output};
use ops::{Vt, sign_extend};
use target::{PatternId, Target};

use super::patterns::identity;
use super::programs::functions;
use super::spelling::{CELL, FIRST_INPUT, input_name};
use super::trials::Trial;
use crate::Subject;

/// A trial that failed, and the end of a sentence that says how.
pub(super) type Fault<'s> = (Trial<'s>, String);

/// The simplest trials are judged first. One that uses a pattern which is already to blame proves nothing more.
pub(super) fn findings(subject: &Subject<'_>, mut faults: Vec<Fault<'_>>) -> Result<Vec<Diagnostic>> {
    faults.sort_by_key(|(trial, _)| (trial.shape.is_expansion, trial.used.len()));
    let mut blamed = BTreeSet::new();
    faults.retain(|(trial, _)| {
        trial.used.iter().all(|&pattern| !blamed.contains(&identity(subject.target, pattern)))
            && blamed.insert(identity(subject.target, trial.shape.pattern))
    });
    faults.iter().map(|(trial, fault)| finding(subject, trial, fault)).collect()
}

/// For when even a trial of no pattern fails.
pub(super) fn broken_harness(subject: &Subject<'_>, control: &Module<'_>, fault: &str) -> Diagnostic {
    let target = subject.target;
    let used = module::matches(control, target, subject.options()).unwrap_or_default().into_iter().flat_map(|it| it.0);
    let suspects: BTreeSet<_> = used.map(|pattern| cite(target, pattern)).collect();
    let error = Diagnostic::error(format!("no pattern can be tried, since a function that returns its input {fault}"));
    let error =
        error.at(target.locate(target.origin)).note("look at how programs start and run, and at these patterns");
    suspects.into_iter().fold(error, Diagnostic::note)
}

fn finding(subject: &Subject<'_>, trial: &Trial<'_>, fault: &str) -> Result<Diagnostic> {
    let target = subject.target;
    let pattern = trial.shape.pattern;
    let place = |pattern: PatternId| target.locate(target.selection.headings[pattern].origin);
    let module = functions(target, &[trial])?;
    let code = trial.code.quote(&module)?.join("; ");
    let code = if code.is_empty() { trial.code.constants[0].to_string() } else { code };
    let mut finding = Diagnostic::error(format!("`{code}` {fault}"))
        .at(place(pattern))
        .note(format!("it matches `{}`", identity(target, pattern).2));
    for &case in &trial.shape.cases {
        finding = finding.note_at(place(case), "with this case");
    }
    let code =
        instructions(subject, module).map(|code| format!("with the loads of its inputs, it compiles to `{code}`"));
    Ok(code.into_iter().fold(finding, Diagnostic::note))
}

fn instructions(subject: &Subject<'_>, mut trial: Module<'_>) -> Option<String> {
    let options = Options { format: Format::Assembly, ..subject.options() };
    let Output::Assembly(text) = module::compile(&mut trial, subject.target, options).ok()?.output else { return None };
    let is_instruction = |line: &&str| !line.is_empty() && !line.starts_with('.') && !line.ends_with(':');
    Some(text.lines().map(str::trim).filter(is_instruction).collect::<Vec<_>>().join("; ").replace('\t', " "))
}

/// How the first call that printed something else than it should went wrong.
pub(super) fn counter_example(target: &Target, trial: &Trial<'_>, printed: &[u8]) -> Option<String> {
    let bytes = trial.shown_bytes();
    let vt = trial.code.shown.1;
    let join = |number: i64, &byte: &u8| number << 8 | i64::from(byte);
    let number =
        |bytes: &[u8]| if target.is_big_endian { bytes.iter().fold(0, join) } else { bytes.iter().rfold(0, join) };
    trial.rows.iter().zip(trial.expected.chunks(bytes).zip(printed.chunks(bytes))).find_map(
        |(row, (expected, printed))| {
            let expected: Vec<u8> = expected.iter().zip(printed).map(|(byte, &any)| byte.unwrap_or(any)).collect();
            let [wanted, given] = [&expected[..], printed].map(|bytes| shown(vt, number(bytes)));
            (expected != printed).then(|| format!("gives {given}{}, and should give {wanted}", inputs(trial, row)))
        },
    )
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
