//! Holds what the machine did against the prediction, and says how they differ.

use base::{Diagnostic, Wide};

use super::bench::Bench;
use super::predict::{Unknowns, predict};
use super::program::Outcome;
use super::trial::{ALIGNMENT, Addresses, Header, Trial};

/// Some bits of a row, as a user knows them.
struct Part {
    name: String,
    value: Wide,
}

/// The states that start at `states`, the registers, and the window in pieces.
fn parts(bench: &Bench<'_>, trial: &Trial, row: &[u8], states: usize, at: Addresses) -> Vec<Part> {
    let target = bench.target;
    let states = bench.states.iter().map(|&state| Part {
        name: target.semantics.states[state.0].name.clone(),
        value: bench.state(row, states, state),
    });
    let registers = trial
        .registers
        .iter()
        .map(|(reg, place)| Part { name: target.registers[*reg].name.clone(), value: bench.read(&row[place.clone()]) });
    let memory = (trial.window..row.len()).step_by(ALIGNMENT).map(|offset| Part {
        name: format!("the memory at {:#x}", at.row + offset as u64),
        value: bench.read(&row[offset..][..ALIGNMENT]),
    });
    states.chain(registers).chain(memory).collect()
}

/// In hexadecimal. A digit with a bit that is `undefined` is a `?`.
fn digits(value: &Wide, undefined: &Wide) -> String {
    let digit = |at: u32| match undefined.extract(4 * at, 4).is_zero() {
        true => format!("{:x}", value.extract(4 * at, 4).low_u128()),
        false => "?".into(),
    };
    let separated = |at: u32| digit(at) + if at > 0 && at.is_multiple_of(16) { "_" } else { "" };
    (0..value.bits().div_ceil(4)).rev().map(separated).collect()
}

fn plain(value: &Wide) -> String {
    digits(value, &Wide::zero(value.bits()))
}

fn blame(bench: &Bench<'_>, trial: &Trial, what: &str) -> Diagnostic {
    let (target, opcode) = (bench.target, trial.inst.opcode);
    let text = trial.inst.plain_text(target, bench.features);
    Diagnostic::error(format!("`{}` {what}", target.opcode_name(opcode)))
        .at(target.locate(target.instructions.headings[opcode].origin))
        .note(format!("the instruction is `{text}`, or {}", mc::hex(&trial.code[..trial.size])))
}

fn with_inputs(fault: Diagnostic, inputs: &[Part]) -> Diagnostic {
    let lines: String = inputs.iter().map(|part| format!("\n{} = {}", part.name, plain(&part.value))).collect();
    fault.note(format!("before it, in hexadecimal:{lines}"))
}

/// The fault of a trial that keeps its program from ending well.
pub(super) fn stopped(bench: &Bench<'_>, trial: &Trial, complaint: &str) -> Diagnostic {
    let inputs = parts(bench, trial, &trial.row, Header::of(bench).wanted, Addresses { row: 0, instruction: 0 });
    let fault = blame(bench, trial, "stops the machine, and its `Semantics` does not").note(complaint.trim_end());
    with_inputs(fault, &inputs).note("if the machine lacks the instruction, name its CPU with `--cpu`")
}

pub(super) fn outcome(bench: &Bench<'_>, trial: &Trial, Outcome { at, row }: &Outcome) -> Result<(), Diagnostic> {
    let (header, mut input) = (Header::of(bench), trial.placed(bench, *at));
    input[header.wanted..header.before].copy_from_slice(&row[header.before..header.after]);
    let predictions =
        [Unknowns::Zeros, Unknowns::UndefinedAreOnes].map(|it| predict(bench, trial, input.clone(), *at, it));
    let mut notes = Vec::new();
    if let [Some(zeros), Some(ones)] = predictions {
        let jumps = |row: &[u8]| bench.word_at(row, header.marker) == 0;
        if jumps(row) != jumps(&zeros.row) && jumps(row) != jumps(&ones.row) {
            notes.push(if jumps(row) { "it jumps, and should not" } else { "it does not jump, and should" }.into());
        }
        let [got, zeros, ones] = [row, &zeros.row, &ones.row].map(|row| parts(bench, trial, row, header.after, *at));
        notes.extend(
            got.iter()
                .zip(zeros)
                .zip(ones)
                .filter_map(|((got, zeros), ones)| difference(got, &zeros.value, &ones.value)),
        );
    } else {
        notes.push("it should fault in the states that the machine has taken, and does not".into());
    }
    if notes.is_empty() {
        return Ok(());
    }
    let fault = blame(bench, trial, "does not do what its `Semantics` says");
    Err(notes.into_iter().fold(with_inputs(fault, &parts(bench, trial, &input, header.wanted, *at)), Diagnostic::note))
}

/// The two predictions differ in the bits that are undefined.
fn difference(got: &Part, zeros: &Wide, ones: &Wide) -> Option<String> {
    let undefined = zeros.bitwise(ones, |zero, one| zero ^ one);
    let wrong = got.value.bitwise(zeros, |got, wanted| got ^ wanted).bitwise(&undefined, |wrong, free| wrong & !free);
    let (name, value) = (&got.name, &got.value);
    (!wrong.is_zero())
        .then(|| format!("after it, {name}\n       is {}\nshould be {}", plain(value), digits(zeros, &undefined)))
}
