//! Finds what cannot be compiled, by compiling a small function for each thing that C programs need.
//!
//! The probes come in stages, and each stage builds on those before it. Only the first stage that fails is reported,
//! since mending it usually mends the rest.

use std::num::NonZeroUsize;

use base::{Diagnostic, Source};
use codegen::module::{Options, compile};
use target::Target;

/// What is tried, the body of a function of `iN %a`, `iN %b` and `ptr %p` that returns an `iN`, and what would mend
/// it. `iN` is as wide as a pointer, `iD` twice as wide, and `GPR` stands for the class that holds it.
type Probe = (&'static str, &'static str, &'static str);

const STAGES: &[&[Probe]] = &[
    &[(
        "a function that returns its argument",
        "ret iN %b",
        "`[(retflag)]` on the return instruction, a `Convention`, and an instruction with `isMoveReg`",
    )],
    &[
        ("addition", "%r = add iN %a, %b", "`(set GPR:$d, (add GPR:$a, GPR:$b))`"),
        ("bitwise and", "%r = and iN %a, %b", "`(set GPR:$d, (and GPR:$a, GPR:$b))`"),
        ("a load", "%r = load iN, ptr %p", "`(set GPR:$d, (load GPR:$address))`"),
        ("a store", "store iN %a, ptr %p\n ret iN %a", "`(store GPR:$value, GPR:$address)`"),
        ("the constant 1", "ret iN 1", "`(set GPR:$d, simm:$value)`, with an `ImmLeaf` for the constants that fit"),
    ],
    &[
        ("the complement", "%r = xor iN %a, -1", "`(set GPR:$d, (not GPR:$a))`"),
        ("a large constant", "ret iN -12345", "`Pat<(iN imm:$value), ...>`"),
        ("the address of a variable", "%r = ptrtoint ptr @variable to iN", "`Pat<(globaladdr:$symbol), ...>`"),
        (
            "a conditional branch",
            "%c = icmp eq iN %a, 0\n br i1 %c, label %yes, label %no\nyes:\n store volatile iN %b, ptr %p\n br label %no\nno:\n ret iN %a",
            "`(brcond GPR:$truth, bb:$label)`, and a `Jump`",
        ),
        (
            "the address of a local variable",
            "%local = alloca iN\n store volatile ptr %local, ptr %p\n ret iN %a",
            "`Pat<(frameindex:$object), (ADDI $object, 0)>`, a `FrameLayout` and an `AddImmediate`",
        ),
    ],
    &[
        (
            "a call",
            "%x = call iN @function(iN %b)\n %r = add iN %x, %a",
            "`(call globaladdr:$callee)`, a `SpillRegister` and a `ReloadRegister`",
        ),
        ("a call through a pointer", "%r = call iN %p(iN %b)", "`(call GPR:$callee)`"),
        ("subtraction", "%r = sub iN %a, %b", "`(set GPR:$d, (sub GPR:$a, GPR:$b))`"),
        ("bitwise or", "%r = or iN %a, %b", "`(set GPR:$d, (or GPR:$a, GPR:$b))`"),
        ("exclusive or", "%r = xor iN %a, %b", "`(set GPR:$d, (xor GPR:$a, GPR:$b))`"),
        (
            "a signed comparison",
            "%c = icmp slt iN %a, %b\n %r = zext i1 %c to iN",
            "`(set GPR:$d, (setlt GPR:$a, GPR:$b))`",
        ),
        (
            "an unsigned comparison",
            "%c = icmp ult iN %a, %b\n %r = zext i1 %c to iN",
            "`(set GPR:$d, (setult GPR:$a, GPR:$b))`",
        ),
        (
            "a choice of two values",
            "%c = icmp eq iN %a, 1\n %r = select i1 %c, iN %b, iN 3",
            "`(brcond GPR:$truth, bb:$label)`",
        ),
        ("a shift to the left", "%r = shl iN %a, %b", "`Pat<(shl GPR:$a, 1), (ADD $a, $a)>`"),
        ("a shift to the right", "%r = lshr iN %a, %b", "`(set GPR:$d, (srl GPR:$a, 1))`"),
        ("a signed shift to the right", "%r = ashr iN %a, %b", "`(set GPR:$d, (sra GPR:$a, 1))`"),
        (
            "the load of a byte",
            "%x = load i8, ptr %p\n %r = sext i8 %x to iN",
            "`(set GPR:$d, (zextloadi8 GPR:$address))`",
        ),
        ("the store of a byte", "store i8 1, ptr %p\n ret iN %a", "`(truncstorei8 GPR:$value, GPR:$address)`"),
    ],
    &[
        ("multiplication", "%r = mul iN %a, %b", "`(set GPR:$d, (mul GPR:$a, GPR:$b))`"),
        ("division", "%r = sdiv iN %a, %b", "`(set GPR:$d, (sdiv GPR:$a, GPR:$b))`"),
        (
            "arithmetic on two registers",
            "%x = load iD, ptr %p\n %y = add iD %x, 77\n %z = ashr iD %y, 3\n store iD %z, ptr %p\n ret iN %a",
            "`(set GPR:$d, (setult GPR:$a, GPR:$b))`",
        ),
        (
            "floating point",
            "%x = sitofp iN %a to double\n %y = fdiv double %x, 3.0\n %r = fptosi double %y to iN",
            "a `Convention` that passes values of several parts",
        ),
        ("a computed jump", "indirectbr ptr %p, [label %there]\nthere:\n ret iN %a", "`(brind GPR:$target)`"),
        (
            "a large stack frame",
            "%small = alloca iN\n %large = alloca [100 x iD]\n call iN @function(ptr %large)\n store volatile iN %a, ptr %small\n ret iN %a",
            "an `AddImmediate` for large amounts, and a `ScratchRegister` in the `FrameLayout`",
        ),
        (
            "an array of variable length",
            "%array = alloca i8, iN %a\n %r = call iN @function(ptr %array)",
            "a `FramePointer` in the `FrameLayout`",
        ),
        (
            "variable arguments",
            "call void @llvm.va_start(ptr %p)\n %r = va_arg ptr %p, iN",
            "`Variadic` in the `Convention`",
        ),
    ],
];

pub(super) fn missing(target: &Target) -> Vec<Diagnostic> {
    let failures = |stage: &&[Probe]| stage.iter().filter_map(|probe| failure(target, probe)).collect::<Vec<_>>();
    STAGES.iter().map(failures).find(|failures| !failures.is_empty()).unwrap_or_default()
}

fn failure(target: &Target, &(what, body, cure): &Probe) -> Option<Diagnostic> {
    let dots = if body.contains("va_start") { ", ..." } else { "" };
    let end = if body.contains("ret ") { "" } else { "ret iN %r" };
    let module = format!(
        "@variable = external global i8\ndeclare iN @function(iN)\ndeclare void @llvm.va_start(ptr)\n\
         define iN @probe(iN %a, iN %b, ptr %p{dots}) nounwind {{\n{body}\n{end}\n}}"
    );
    let options = Options { jobs: NonZeroUsize::MIN, ..Options::new(target) };
    let source = Source::new("probe", in_terms_of(target, &module));
    let parsed = llvm::parse(&source, &codegen::module::default_layout(target));
    let error = parsed.and_then(|mut parsed| compile(&mut parsed, target, options)).err()?;
    let finding = Diagnostic::error(format!("{what} cannot be compiled")).note(error.message());
    let finding = finding.note(format!("it takes, for example, {}", in_terms_of(target, cure)));
    Some(finding.at(target.locate(target.origin)))
}

fn in_terms_of(target: &Target, text: &str) -> String {
    let holders = target.selection.types.iter().find(|(vt, _)| *vt == ops::Vt::int(target.pointer_bits));
    let class =
        holders.and_then(|(_, classes)| classes.first()).map_or("GPR", |&(class, _)| &target.registers[class].name);
    let [single, double] = [1, 2].map(|parts| format!("i{}", parts * target.pointer_bits));
    text.replace("iN", &single).replace("iD", &double).replace("GPR", class)
}
