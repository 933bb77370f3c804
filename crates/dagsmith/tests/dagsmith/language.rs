//! `target check` holds a description against C, and a description need not name a triple.

use crate::{Place, project};

const NO_TRIPLE: (&str, &str) = ("let Triples =", "// ");
const UNALIGNED: (&str, &str) = ("CCIfParts<2, 2, CCAssignPartsToStack<4, 8>>,", "");
const IN_PLACE: (&str, &str) = ("CCIfByVal<CCIfArgVarArg<CCPassIndirect<i16>>>,", "");

/// A place with `cpu.td`: a description of the project, after some edits.
fn edited(path: &str, edits: &[(&str, &str)]) -> Place {
    let text = edits.iter().fold(std::fs::read_to_string(project(path)).unwrap(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    });
    Place::with(&[("cpu.td", &text)])
}

#[test]
fn check_finds_a_convention_that_c_cannot_live_with() {
    for (path, edit, expected) in [
        ("examples/minimal.td", UNALIGNED, "`long long` and `double` as variable arguments"),
        ("targets/m16.td", IN_PLACE, "structures as variable arguments"),
        ("targets/m16.td", ("ScratchRegister = R3", "ScratchRegister = R2"), "in this convention it carries arguments"),
        ("examples/minimal.td", ("riscv32-unknown-elf", "mips-unknown-elf"), "big-endian"),
    ] {
        let ran = edited(path, &[edit]).run_with_tools("target check cpu.td");
        assert!(ran.status == Some(1) && ran.err.contains(expected) && ran.err.contains("cpu.td:"), "{}", ran.err);
    }
}

#[test]
fn the_triple_that_is_picked_fits_the_convention() {
    for (path, edits, triple) in [
        ("examples/minimal.td", &[NO_TRIPLE][..], "riscv32"),
        ("examples/minimal.td", &[NO_TRIPLE, UNALIGNED], "sparcel"),
        ("targets/m16.td", &[NO_TRIPLE, IN_PLACE], "msp430"),
    ] {
        let place = edited(path, edits);
        let ran = place.run_with_tools("target check cpu.td");
        assert!(ran.out.ends_with("and it compiles C\n"), "{triple}\n{}", ran.err);
        place.write("a.c", "#if defined __riscv || defined sparc || defined __MSP430__\n#error\n#endif\n");
        let ran = place.run_with_tools("cc --target cpu.td -S -emit-llvm a.c -o -");
        assert!(ran.out.contains(&format!("target triple = \"{triple}")), "{}{}", ran.out, ran.err);
    }
}

#[test]
fn check_does_not_claim_what_it_could_not_try() {
    assert!(Place::with(&[]).ok("target check m16").ends_with("but no C was run: that takes clang\n"));
}

#[test]
fn random_programs_need_no_frame_pointer() {
    let edits = [("let FramePointer = R5;", "")];
    assert!(edited("targets/m16.td", &edits).ok("target test cpu.td --count 3").ends_with("3 passed, 0 failed\n"));
}

#[test]
fn check_names_what_the_convention_refuses() {
    let place = edited("targets/m16.td", &[("CCPassIndirect<i16>", "CCRefuse<\"too odd\">")]);
    let ran = place.run_with_tools("target check cpu.td");
    assert!(ran.out.ends_with("but refuses structures as variable arguments\n"), "{}{}", ran.out, ran.err);
}
