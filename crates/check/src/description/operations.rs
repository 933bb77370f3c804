//! Finds what cannot be compiled, by compiling a small function for each thing that C programs need.
//!
//! The probes come in stages, and each stage builds on those before it. Only the first stage that fails is reported,
//! since mending it usually mends the rest.

use std::num::NonZeroUsize;

use base::Diagnostic;
use codegen::module::{Options, compile};
use ops::{CondCode, Op};
use target::Target;

use super::probes::{self, Body};
use crate::building::Shorthands;

/// What is tried, the function that tries it, and what would mend it. There, `iN` stands for the integer that is as
/// wide as a pointer, and `GPR` for the class that holds it.
type Row = (&'static str, Body, &'static str);

const STAGES: &[&[Row]] = &[
    &[(
        "a function that returns its argument",
        |it| it.b,
        "`[(retflag)]` on the return instruction, a `Convention`, and an instruction with `isMoveReg`",
    )],
    &[
        ("addition", |it| it.binary(Op::Add), "`(set GPR:$d, (add GPR:$a, GPR:$b))`"),
        ("bitwise and", |it| it.binary(Op::And), "`(set GPR:$d, (and GPR:$a, GPR:$b))`"),
        ("a load", |it| it.code.plain_load(it.word, it.pointer), "`(set GPR:$d, (load GPR:$address))`"),
        ("a store", |it| it.store(), "`(store GPR:$value, GPR:$address)`"),
        (
            "the constant 1",
            |it| it.code.int(it.word, 1),
            "`(set GPR:$d, simm:$value)`, with an `ImmLeaf` for the constants that fit",
        ),
    ],
    &[
        ("the complement", |it| it.code.binary_with(Op::Xor, it.a, -1), "`(set GPR:$d, (not GPR:$a))`"),
        ("a large constant", |it| it.code.int(it.word, -12345), "`Pat<(iN imm:$value), ...>`"),
        ("the address of a variable", |it| it.global_address(), "`Pat<(globaladdr:$symbol), ...>`"),
        ("a conditional branch", |it| it.branch(), "`(brcond GPR:$truth, bb:$label)`, and a `Jump`"),
        (
            "the address of a local variable",
            |it| it.local_address(),
            "`Pat<(frameindex:$object), (ADDI $object, 0)>`, a `FrameLayout` and an `AddImmediate`",
        ),
    ],
    &[
        ("a call", |it| it.call(), "`(call globaladdr:$callee)`, a `SpillRegister` and a `ReloadRegister`"),
        ("a call through a pointer", |it| it.indirect_call(), "`(call GPR:$callee)`"),
        ("subtraction", |it| it.binary(Op::Sub), "`(set GPR:$d, (sub GPR:$a, GPR:$b))`"),
        ("bitwise or", |it| it.binary(Op::Or), "`(set GPR:$d, (or GPR:$a, GPR:$b))`"),
        ("exclusive or", |it| it.binary(Op::Xor), "`(set GPR:$d, (xor GPR:$a, GPR:$b))`"),
        ("a signed comparison", |it| it.comparison(CondCode::Lt), "`(set GPR:$d, (setlt GPR:$a, GPR:$b))`"),
        ("an unsigned comparison", |it| it.comparison(CondCode::Ult), "`(set GPR:$d, (setult GPR:$a, GPR:$b))`"),
        ("a choice of two values", |it| it.select(), "`(brcond GPR:$truth, bb:$label)`"),
        ("a shift to the left", |it| it.binary(Op::Shl), "`Pat<(shl GPR:$a, 1), (ADD $a, $a)>`"),
        ("a shift to the right", |it| it.binary(Op::Srl), "`(set GPR:$d, (srl GPR:$a, 1))`"),
        ("a signed shift to the right", |it| it.binary(Op::Sra), "`(set GPR:$d, (sra GPR:$a, 1))`"),
        ("the load of a byte", |it| it.load_byte(), "`(set GPR:$d, (zextloadi8 GPR:$address))`"),
        ("the store of a byte", |it| it.store_byte(), "`(truncstorei8 GPR:$value, GPR:$address)`"),
    ],
    &[
        ("multiplication", |it| it.binary(Op::Mul), "`(set GPR:$d, (mul GPR:$a, GPR:$b))`"),
        ("division", |it| it.binary(Op::SDiv), "`(set GPR:$d, (sdiv GPR:$a, GPR:$b))`"),
        ("arithmetic on two registers", |it| it.wide_arithmetic(), "`(set GPR:$d, (setult GPR:$a, GPR:$b))`"),
        ("floating point", |it| it.floating_point(), "a `Convention` that passes values of several parts"),
        ("a computed jump", |it| it.computed_jump(), "`(brind GPR:$target)`"),
        (
            "a large stack frame",
            |it| it.large_frame(),
            "an `AddImmediate` for large amounts, and a `ScratchRegister` in the `FrameLayout`",
        ),
        (
            "an array of variable length",
            |it| it.dynamic_alloca(),
            "a `FramePointer` in the `FrameLayout`, which sequences and addresses can take",
        ),
        ("variable arguments", |it| it.variable_arguments(), "`Variadic` in the `Convention`"),
    ],
];

pub(super) fn missing(target: &Target) -> Vec<Diagnostic> {
    let failures = |stage: &&[Row]| stage.iter().filter_map(|row| failure(target, row)).collect::<Vec<_>>();
    let mut findings = STAGES.iter().map(failures).find(|failures| !failures.is_empty()).unwrap_or_default();
    if !findings.is_empty() && !target.not_derived.is_empty() {
        let error = Diagnostic::error("the semantics of the instructions do not give all that a compiler needs");
        let error = target.not_derived.iter().fold(error, |error, gap| error.note(format!("not derived: {gap}")));
        let error =
            error.note("`dagsmith target patterns` shows what was derived, and why each other instruction is not used");
        findings.insert(0, error.at(target.locate(target.origin)));
    }
    findings
}

fn failure(target: &Target, &(what, body, cure): &Row) -> Option<Diagnostic> {
    let options = Options { jobs: NonZeroUsize::MIN, ..Options::new(target) };
    let error = probes::module(target, body).and_then(|mut module| compile(&mut module, target, options)).err()?;
    let finding = Diagnostic::error(format!("{what} cannot be compiled")).note(error.message());
    let finding = finding.note(format!("it takes, for example, {}", in_terms_of(target, cure)));
    Some(finding.at(target.locate(target.origin)))
}

fn in_terms_of(target: &Target, text: &str) -> String {
    let holders = target.selection.types.iter().find(|(vt, _)| *vt == ops::Vt::int(target.pointer_bits));
    let class =
        holders.and_then(|(_, classes)| classes.first()).map_or("GPR", |&(class, _)| &target.registers[class].name);
    text.replace("iN", &format!("i{}", target.pointer_bits)).replace("GPR", class)
}
