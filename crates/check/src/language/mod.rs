//! Whether C works: programs that pass through clang, and so meet what it has already lowered for the triple.

mod registers;

use base::{Diagnostic, Result};
use target::calling::Action;
use target::{Origin, Target};

use crate::Subject;

const SOURCE: &str = include_str!("cases.c");

/// The record that is to blame when a case fails.
#[derive(Clone, Copy)]
enum Suspect {
    Machine,
    Convention,
    /// The convention, where it must agree with the code that clang makes for the triple.
    Triple,
}

/// A function of `cases.c`, what it tries, and what would mend it.
type Case = (&'static str, &'static str, Suspect, &'static str);

/// Each stage builds on those before it, so only the first that fails is reported.
#[rustfmt::skip]
const STAGES: &[&[Case]] = &[
    &[("start", "the start of a program", Suspect::Machine, "`Startup` must set the stack pointer to `__stack_top`, and call `__start`")],
    &[
        ("bytes", "the order of bytes in memory", Suspect::Machine, "loads and stores, `isBigEndian` and the triple must agree on it"),
        ("control", "branches, switches and calls through pointers", Suspect::Machine, "look at the branches, at `OppositeBranches` and at `Jump`"),
        ("arguments", "a call with many arguments", Suspect::Convention, "no two arguments may get the same place, and `PushedByCall` must be what a call pushes"),
        ("preserved", "values that live across a call", Suspect::Convention, "every register that a call changes must be in its `Defs`, and none of them in `CalleeSavedRegs`"),
    ],
    &[
        ("narrow", "arguments and results that are narrower than `int`", Suspect::Convention, "they can be widened with `CCPromoteToType`"),
        ("wide", "`long long` arguments, results and arithmetic", Suspect::Convention, "the runtime's routines take an `int`, so `IntType` must be the `int` of the triple"),
        ("floats", "floating-point arguments, results and arithmetic", Suspect::Convention, "the runtime's comparisons give an `int`, so `IntType` must be the `int` of the triple"),
        ("structures", "structures as arguments and results", Suspect::Convention, "a `byval` argument needs `CCIfByVal<CCPassByVal<...>>`"),
        ("frames", "a large stack frame in a function with many arguments", Suspect::Machine, "look at `AddImmediate`, `SpillRegister`, `ReloadRegister` and the `ScratchRegister`"),
        ("dynamic", "aligned variables and arrays of variable length", Suspect::Machine, "`StackAlignment` must be what the stack keeps to; look at `AlignStack` and the `FramePointer` too"),
        ("variadic", "integers and pointers as variable arguments", Suspect::Triple, "`Variadic` must name the registers that carry variable arguments, or else those must all go on the stack"),
    ],
    &[
        ("variadic_wide", "`long long` and `double` as variable arguments", Suspect::Triple, "most triples of 32 bits expect them at a multiple of 8, as `CCIfParts<2, 2, CCAssignPartsToStack<4, 8>>` puts them; in registers that takes `CCAlignRegs`"),
        ("variadic_long_double", "`long double` as a variable argument", Suspect::Triple, "some triples expect its address, which `CCIfParts<3, 0, CCPassIndirect<...>>` passes"),
        ("variadic_structures", "structures as variable arguments", Suspect::Triple, "some triples expect their address, which `CCIfByVal<CCIfArgVarArg<CCPassIndirect<...>>>` passes; on a big-endian CPU a small one may need `CCIfInReg<CCPromoteToUpperBitsInType<...>>`"),
    ],
];

pub enum Verdict {
    /// With what the convention itself refuses.
    Works(Vec<&'static str>),
    Fails(Vec<Diagnostic>),
    /// With the reason.
    NotRun(&'static str),
}

/// Holds the convention, the frame and the triple against C. The patterns are taken to be right.
pub fn check(subject: &Subject<'_>) -> Result<Verdict> {
    let findings = registers::misused(subject.target);
    if !findings.is_empty() {
        return Ok(Verdict::Fails(findings));
    }
    if subject.runner.require_machine().is_err() {
        return Ok(Verdict::NotRun("that takes a simulator or `--runner`"));
    }
    if !subject.runner.has_front_end() {
        return Ok(Verdict::NotRun("that takes clang"));
    }
    if subject.target.front_end.triple.is_empty() {
        return Ok(Verdict::NotRun("clang has no triple with these pointers and this order of bytes"));
    }
    let mut refused = Vec::new();
    for level in ["-O2", "-O0"] {
        let findings = failures(subject, level, &mut refused)?;
        if !findings.is_empty() {
            return Ok(Verdict::Fails(findings));
        }
    }
    Ok(Verdict::Works(refused))
}

/// All cases are tried in one program. That may fail just for its size, so then each is tried alone.
fn failures(subject: &Subject<'_>, level: &str, refused: &mut Vec<&'static str>) -> Result<Vec<Diagnostic>> {
    let mut cases = STAGES.concat();
    cases.retain(|case| !refused.contains(&case.1));
    if fault(subject, &cases, level)?.is_none() {
        return Ok(Vec::new());
    }
    let mut findings = Vec::new();
    for stage in STAGES {
        for case in stage.iter().filter(|case| cases.iter().any(|it| it.0 == case.0)) {
            match fault(subject, &[*case], level)? {
                Some(fault) if is_refusal(subject.target, &fault) => refused.push(case.1),
                fault => findings.extend(fault.map(|fault| finding(subject.target, case, level, &fault))),
            }
        }
        if !findings.is_empty() {
            break;
        }
    }
    Ok(findings)
}

fn fault(subject: &Subject<'_>, cases: &[Case], level: &str) -> Result<Option<String>> {
    let calls: String = cases.iter().map(|(name, ..)| format!("putchar({name}() ? 'y' : 'n');")).collect();
    let mut flags = vec![level.to_owned(), format!("-DCALLS={calls}"), format!("-DROOM={}", room(subject.target))];
    flags.extend(cases.iter().map(|(name, ..)| format!("-DTRY_{name}")));
    Ok(match subject.runner.run_c(SOURCE, &flags)? {
        Ok(printed) if printed == "y".repeat(cases.len()).as_bytes() => None,
        Ok(_) => Some("the program computes a wrong value".into()),
        Err(complaint) => Some(complaint.trim_end().trim_start_matches("error: ").into()),
    })
}

/// Whether a complaint is that of a `CCRefuse`, by which the description states a limit.
fn is_refusal(target: &Target, fault: &str) -> bool {
    target
        .calling
        .actions
        .iter()
        .any(|action| matches!(action, Action::Refuse(why) if !why.is_empty() && fault.contains(why)))
}

/// The bytes of a frame that is too large for most offsets, and leaves most of the memory alone.
fn room(target: &Target) -> u64 {
    const PAST_16_BITS: u64 = 70_000;
    let writable = target.system.memories.iter().find(|memory| memory.has_data && memory.is_writable);
    writable.map_or(PAST_16_BITS, |memory| PAST_16_BITS.min(memory.size / 8).max(32))
}

fn finding(target: &Target, &(_, what, suspect, advice): &Case, level: &str, fault: &str) -> Diagnostic {
    let origin = if matches!(suspect, Suspect::Machine) { target.origin } else { convention_origin(target) };
    let finding =
        Diagnostic::error(format!("C does not work at {level}: {what}")).at(target.locate(origin)).note(fault);
    match suspect {
        Suspect::Triple if !target.front_end.is_stand_in => {
            let triple = &target.front_end.triple;
            let disagreement = format!("clang reads them as the ABI of `{triple}` says, and the convention must agree");
            finding.note(disagreement).note(advice).note("or leave `Triples` out, and dagsmith picks one that fits")
        }
        _ => finding.note(advice),
    }
}

fn convention_origin(target: &Target) -> Origin {
    target.calling.default_convention().map_or(target.origin, |id| target.calling.conventions[id].origin)
}
