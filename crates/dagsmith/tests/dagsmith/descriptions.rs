//! `dagsmith target`, and the descriptions and pages that come with the project.

use std::process::Command;

use crate::{Place, project};

/// A place with `cpu.td`: a description with written patterns, after one edit.
fn edited(old: &str, new: &str) -> Place {
    let text = include_str!("cpus/written.td");
    assert!(text.contains(old), "{old}");
    Place::with(&[("cpu.td", &text.replacen(old, new, 1))])
}

#[test]
fn the_projects_descriptions_pass_their_check() {
    let examples = ["examples/msp430.td", "examples/rv32im.td"].map(|path| project(path).display().to_string());
    // The proofs of the two large ones take minutes in a debug build, so CI runs them with a release build.
    for target in ["m16"].into_iter().chain(examples.iter().map(String::as_str)) {
        let ran = Place::with(&[]).run_with_tools(&format!("target check {target}"));

        assert!(ran.status == Some(0) && ran.out.ends_with("and it compiles C\n"), "{target}\n{}{}", ran.out, ran.err);
    }
}

#[test]
fn new_keeps_a_file_that_is_there() {
    let place = Place::with(&[("cpu.td", "mine")]);
    assert!(place.error("target new cpu").contains("already exists"));
    assert_eq!(place.read("cpu.td"), b"mine");
    assert!(place.error("target new ../cpu").contains("cannot name a target"));
}

#[test]
fn check_says_what_is_wrong_and_where() {
    for (old, new, expected) in [
        (r#"Binary<0x02, "sub""#, r#"Binary<0x01, "sub""#, "the encodings of `ADD` and `SUB` collide"),
        (r#""sub", sub"#, r#""add", sub"#, "`SUB` does not survive printing and parsing"),
        ("lui $d, $imm", "lui $d, #$imm", "which is the target's `CommentString`"),
        (r#""xor", xor"#, r#""xor", or"#, "can never match"),
        ("def : Pat<(globaladdr:$symbol)", "// ", "for example, `Pat<(globaladdr:$symbol), ...>`"),
        ("(Low $symbol))>;", "4)>;", "the pattern `(globaladdr:$symbol)` gives"),
        ("let Semantics = [{ d = imm << 16; }];", "", "the simulator cannot execute `LUI`"),
    ] {
        let report = edited(old, new).error("target check cpu.td");
        assert!(report.contains(expected) && report.contains("cpu.td:"), "{report}");
    }
}

#[test]
fn check_finds_a_counter_example_for_a_wrong_pattern() {
    let leaf = |test: &str| format!("ImmLeaf<i32, [{{ return {test}; }}]>:$i");
    let transform = |result: &str| format!("(SDNodeXForm<imm, [{{ return {result}; }}]> $i)");
    for (pattern, expected) in [
        // A range that is off by one, for the encoding and for the meaning.
        (
            format!("(xor GPR:$a, {}), (XOR $a, (ADDI ZERO, $i))", leaf("Imm > 0 && Imm <= 32768")),
            "gives `ADDI` the number 0x8000",
        ),
        (format!("(mul GPR:$a, {}), (ADD $a, (ADD $a, $a))", leaf("Imm >= 3 && Imm <= 5")), "in place of"),
        (
            format!(
                "(xor GPR:$a, {}), (XOR $a, (ORI ZERO, {}))",
                leaf("Imm > 0 && Imm < 1025"),
                transform("Imm & 1023")
            ),
            "$i = 1024",
        ),
        // Operands in the wrong order, and the wrong signedness.
        ("(sub GPR:$a, (shl GPR:$b, 1)), (SUB (ADD $b, $b), $a)".into(), "`(sub GPR:$a, (shl GPR:$b, 1))` gives"),
        ("(setugt GPR:$a, GPR:$b), (SLT $b, $a)".into(), "`(setugt GPR:$a, GPR:$b)` gives"),
        ("(brcond (setult GPR:$a, GPR:$b), bb:$l), (BNE (SLT $a, $b), ZERO, $l)".into(), "jump"),
        ("(sextloadi8 address:$at), (LDB $at)".into(), "what is in memory = -"),
        ("(xor GPR:$a, 3), (ORI $a, 3)".into(), "`(xor GPR:$a, 3)` gives"),
    ] {
        let place = edited("def : Jump<", &format!("def : Pat<{pattern}>;\ndef : Jump<"));
        let line =
            String::from_utf8(place.read("cpu.td")).unwrap().lines().position(|it| it.contains(&pattern)).unwrap();
        let report = place.error("target check cpu.td");
        assert!(report.contains(expected) && report.contains(&format!("cpu.td:{}:", line + 1)), "{report}");
        assert_eq!(report.matches("error: ").count(), 1, "{report}");
    }
}

#[test]
fn a_description_without_patterns_is_an_assembler() {
    let page = std::fs::read_to_string(project("docs/descriptions.md")).unwrap();
    let place = Place::with(&[("cpu.td", blocks(&page, "tablegen").next().unwrap())]);
    assert!(place.ok("target check cpu.td").contains("it only assembles"));
    place.write("all.s", place.ok("target samples cpu.td --count 3"));
    place.ok("asm all.s --target cpu.td -o all.o");
    assert_eq!(place.ok("disasm all.o --target cpu.td").matches("addi").count(), 3);
}

/// The code blocks of a page that are in one language.
fn blocks<'p>(page: &'p str, language: &str) -> impl Iterator<Item = &'p str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
#[cfg(unix)]
fn the_tutorial_prints_what_it_says() {
    let page = std::fs::read_to_string(project("docs/tutorial.md")).unwrap();
    let place = Place::with(&[("hello.c", blocks(&page, "c").next().unwrap())]);
    for session in blocks(&page, "console").flat_map(|block| block.split("$ ").skip(1)) {
        let (command, expected) = session.split_once('\n').unwrap();
        let script = format!("dagsmith() {{ '{}' \"$@\"; }}; {command}", env!("CARGO_BIN_EXE_dagsmith"));
        let output = Command::new("sh").args(["-c", &script]).current_dir(place.path("")).output().unwrap();
        assert!(output.status.success(), "{command}\n{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{command}");
    }
    assert!(!place.read("hello.hex").is_empty());
}

#[test]
fn the_page_on_hooks_names_the_whole_library() {
    let read = |path| std::fs::read_to_string(project(path)).unwrap();
    let (page, library) = (read("docs/hooks.md"), read("crates/target-compiler/src/hooks/library.rs"));
    let macros = library.split("pub const CONSTANTS").next().unwrap();
    let names = macros.lines().filter_map(|line| line.strip_prefix("    (\"")?.split('"').next());
    for name in names.flat_map(|names| names.split('|')) {
        assert!(page.contains(&format!("`{name}")), "docs/hooks.md lacks `{name}`");
    }
}

#[test]
fn c_runs_on_the_poorest_and_on_the_oddest_cpu() {
    let odd = edited("let PointerWidth = 32;", "let PointerWidth = 32; let isBigEndian = true;");
    let with_slots = String::from_utf8(odd.read("cpu.td"))
        .unwrap()
        .replace("let Triples =", "// ")
        .replace("let isBranch = true;", "let isBranch = true; let hasDelaySlot = true;")
        .replace("let isCall = true,", "let isCall = true, hasDelaySlot = true,")
        .replace("let isReturn = true;", "let isReturn = true; let hasDelaySlot = true;");
    odd.write("cpu.td", with_slots + "def : NoOperation<[(ADDI ZERO, ZERO, 0)]>;");
    for target in ["cpu.td".into(), project("examples/minimal.td").display().to_string()] {
        let ran = odd.run_with_tools(&format!("target check {target}"));
        assert!(ran.out.ends_with("and it compiles C\n"), "{target}\n{}", ran.err);
    }
}

#[test]
fn odd_widths_go_through_shifts_and_assembly_on_16_bits() {
    let program = r#"
        @wide = global i72 -576460752303423488
        define i16 @main() {
          %a = load volatile i72, ptr @wide
          %b = ashr i72 %a, 58
          %c = trunc i72 %b to i64
          %d = call i64 asm "", "=r,0"(i64 %c)
          %e = lshr i64 %d, 57
          %f = add i64 %e, %d
          %status = trunc i64 %f to i16
          ret i16 %status
        }"#;
    assert_eq!(Place::with(&[("a.ll", program)]).run("run --target m16 a.ll").status, Some(125));
}

#[test]
fn a_handler_saves_what_its_callees_may_change_and_has_a_vector() {
    let handler = r#"declare void @work()
        define msp430_intrcc void @tick() "interrupt"="3" { tail call void @work()  ret void }"#;
    let target = project("examples/msp430.td");
    let text =
        Place::with(&[("a.ll", handler)]).ok(&format!("compile a.ll --target {} --emit asm -o -", target.display()));
    for expected in ["push\tr11", "push\tr15", "call\t#work", "reti", "__interrupt_vector_3", ".short\ttick"] {
        assert!(text.replace(' ', "\t").contains(expected), "{expected}\n{text}");
    }
}

#[test]
fn variable_arguments_continue_from_reserved_room_onto_the_stack() {
    let program = r#"
        @format = constant [18 x i8] c"%d %d %d %d %d %d\00"
        define i32 @main() {
          call i32 (ptr, ...) @printf(ptr @format, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
          ret i32 0
        }
        declare i32 @printf(ptr, ...)"#;
    let target = project("examples/mips.td");
    assert_eq!(Place::with(&[("f.ll", program)]).ok(&format!("run f.ll --target {}", target.display())), "1 2 3 4 5 6");
}
