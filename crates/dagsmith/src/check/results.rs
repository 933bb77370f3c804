//! Holds patterns against semantics: each basic operation is compiled, run in the simulator, and compared with what
//! the IR says that it gives.
//!
//! The driver only calls and stores, and its results leave through the console, so a wrong comparison or branch cannot
//! hide itself.

use std::fmt::Write;
use std::num::NonZeroUsize;

use base::{Diagnostic, Result, Source};
use codegen::module::{Options, compile};
use link::Input;
use mc::{Format, Output};
use ops::{CondCode, Op, evaluate, sign_extend};
use target::{InstFlags, Target};

const OPERATIONS: [(&str, Op); 13] = [
    ("add", Op::Add),
    ("sub", Op::Sub),
    ("and", Op::And),
    ("or", Op::Or),
    ("xor", Op::Xor),
    ("shl", Op::Shl),
    ("lshr", Op::Srl),
    ("ashr", Op::Sra),
    ("mul", Op::Mul),
    ("udiv", Op::UDiv),
    ("sdiv", Op::SDiv),
    ("urem", Op::URem),
    ("srem", Op::SRem),
];
/// In the order of [`CondCode::INTEGER`].
const COMPARISONS: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const CONSTANTS: [i64; 9] = [0, 1, 3, 8, 15, 100, 255, -1, -0x1234];
/// So many functions go into one program, which has to fit a small memory.
const BATCH: usize = 64;
const STEP_LIMIT: u64 = 2_000_000;

/// A function of `%a` and `%b`, and calls of it with their results.
struct Trial {
    /// The instruction that is tried.
    subject: String,
    body: String,
    calls: Vec<[i64; 3]>,
}

/// The instructions that the simulator cannot run, or else the operations that come out wrong.
pub(super) fn wrong(target: &Target) -> Vec<Diagnostic> {
    let unsaid = without_semantics(target);
    if !unsaid.is_empty() || target.system.console_port.is_none() || target.system.behaviours.is_empty() {
        return unsaid;
    }
    let (trials, mut findings, mut reported) = (trials(target.pointer_bits), Vec::new(), Vec::new());
    for batch in trials.chunks(BATCH) {
        let results = match run(target, batch) {
            Ok(results) => results,
            Err(error) => {
                return vec![error.at(target.locate(target.origin)).note("in a program that tries each operation")];
            }
        };
        let calls = batch.iter().flat_map(|trial| trial.calls.iter().map(move |call| (trial, call)));
        for ((trial, &call), result) in calls.zip(results).filter(|((_, call), result)| call[2] != *result) {
            let operation = trial.subject.split(" i").next();
            if !reported.contains(&operation) {
                reported.push(operation);
                findings.push(mismatch(target, trial, call, result));
            }
        }
    }
    findings
}

fn without_semantics(target: &Target) -> Vec<Diagnostic> {
    let undecoded = InstFlags::PSEUDO | InstFlags::CODEGEN_ONLY | InstFlags::ASM_PARSER_ONLY | InstFlags::SIDE_EFFECTS;
    let is_available =
        |opcode| target.features.meets(target.features.of_any_processor(), target.instructions[opcode].requires);
    let lacking = target.system.behaviours.entries().filter(|&(opcode, behaviour)| {
        behaviour.is_none() && !target.instructions.is(opcode, undecoded) && is_available(opcode)
    });
    let finding = |opcode| {
        Diagnostic::error(format!("the simulator cannot execute `{}`", target.opcode_name(opcode)))
            .at(target.locate(target.instructions[opcode].origin))
            .note("give it a `Pattern`, or say what it does in `Semantics`")
    };
    lacking.map(|(opcode, _)| finding(opcode)).collect()
}

fn trials(bits: u32) -> Vec<Trial> {
    let (most, mut trials) = (i64::MAX >> (64 - bits), Vec::new());
    let pairs =
        [(5, 5), (-7, 3), (3, -7), (most, 1), (!most, 2), (-1, -2), (sign_extend(0x5a5a_5a5a_5a5a_5a5a, bits), 7)];
    let mut add = |operation: &str, rest: &str, result: &dyn Fn(i64, i64) -> Option<i64>| {
        let constants = CONSTANTS.map(|constant| sign_extend(constant, bits));
        let with_constant = constants.map(|b| (b.to_string(), [b, -77, most - 9].map(|a| (a, b)).to_vec()));
        for (second, pairs) in [("%b".to_owned(), pairs.to_vec())].into_iter().chain(with_constant) {
            let calls: Vec<_> = pairs.into_iter().filter_map(|(a, b)| Some([a, b, result(a, b)?])).collect();
            let subject = format!("{operation} i{bits} %a, {second}");
            if !calls.is_empty() {
                trials.push(Trial {
                    body: format!("%r = {subject}\n{}", rest.replace("iN", &format!("i{bits}"))),
                    subject,
                    calls,
                });
            }
        }
    };
    for (name, op) in OPERATIONS {
        add(name, "ret iN %r", &|a, b| evaluate(op, bits, &[a, b]));
    }
    let as_branch = "br i1 %r, label %yes, label %no\nyes:\nstore volatile iN 0, ptr @cell\nret iN 1\nno:\nret iN 0";
    for (name, code) in COMPARISONS.into_iter().zip(CondCode::INTEGER) {
        for rest in ["%z = zext i1 %r to iN\nret iN %z", as_branch] {
            add(&format!("icmp {name}"), rest, &|a, b| Some(code.compare(a, b).into()));
        }
    }
    trials
}

fn function(bits: u32, number: usize, trial: &Trial) -> String {
    format!("define i{bits} @f{number}(i{bits} %a, i{bits} %b) nounwind {{\n{}\n}}\n", trial.body)
}

fn compiled(target: &Target, format: Format, text: String) -> Result<Output> {
    let options = Options { format, jobs: NonZeroUsize::MIN, ..Options::new(target) };
    let cell = format!("@cell = internal global i{} 0\n", target.pointer_bits);
    compile(&Source::new("trial", text + &cell), target, options).map(|outcome| outcome.output)
}

fn program(bits: u32, trials: &[Trial]) -> String {
    let (mut text, mut main) = (String::from("@__console_port = external global i8\n"), String::new());
    for (number, trial) in trials.iter().enumerate() {
        text += &function(bits, number, trial);
        for (call, [a, b, _]) in trial.calls.iter().enumerate() {
            _ = writeln!(main, "%r{number}.{call} = call i{bits} @f{number}(i{bits} {a}, i{bits} {b})");
            _ = writeln!(main, "call void @show(i{bits} %r{number}.{call})");
        }
    }
    _ = writeln!(text, "define void @show(i{bits} %x) nounwind {{\nstore volatile i{bits} %x, ptr @cell");
    for byte in 0..bits / 8 {
        _ = writeln!(text, "%b{byte} = load volatile i8, ptr getelementptr (i8, ptr @cell, i32 {byte})");
        _ = writeln!(text, "store volatile i8 %b{byte}, ptr @__console_port");
    }
    text + &format!("ret void\n}}\ndefine i{bits} @main() nounwind {{\n{main}ret i{bits} 0\n}}\n")
}

/// What each call gives, in order.
fn run(target: &Target, trials: &[Trial]) -> Result<Vec<i64>> {
    let (bits, features, memories) = (target.pointer_bits, target.features.default, &target.system.memories);
    let object = compiled(target, Format::Object, program(bits, trials))?.into_object()?;
    let linked = crate::bare::link(target, features, vec![Input::new("trial", object)], memories, false)?;
    let (mut console, options) = (Vec::new(), sim::Options { step_limit: Some(STEP_LIMIT), ..sim::Options::default() });
    sim::Machine::new(target, features, memories, &linked.executable, &mut console, options)?.run()?;
    if console.len() != trials.iter().map(|trial| trial.calls.len()).sum::<usize>() * bits as usize / 8 {
        return Err(Diagnostic::error("a call, a return or a store does not do what its pattern says"));
    }
    let join = |number: i64, &byte: &u8| number << 8 | i64::from(byte);
    let number =
        |bytes: &[u8]| if target.is_big_endian { bytes.iter().fold(0, join) } else { bytes.iter().rev().fold(0, join) };
    Ok(console.chunks(bits as usize / 8).map(|bytes| sign_extend(number(bytes), bits)).collect())
}

fn mismatch(target: &Target, trial: &Trial, [a, b, expected]: [i64; 3], result: i64) -> Diagnostic {
    let message = format!("`{}` gives {result} for {a} and {b}, and should give {expected}", trial.subject);
    let mut finding = Diagnostic::error(message).at(target.locate(target.origin));
    if let Ok(Output::Assembly(text)) = compiled(target, Format::Assembly, function(target.pointer_bits, 0, trial)) {
        let is_instruction = |line: &&str| !line.is_empty() && !line.starts_with('.') && !line.ends_with(':');
        let lines: Vec<_> = text.lines().map(str::trim).filter(is_instruction).collect();
        finding = finding.note(format!("it compiles to `{}`", lines.join("; ").replace('\t', " ")));
    }
    finding.note(
        "a pattern or the `Semantics` of one of these instructions is wrong; `dagsmith explain` names the patterns",
    )
}
