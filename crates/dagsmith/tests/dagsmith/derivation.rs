//! Descriptions that say only what their instructions do.

use crate::{Place, project};

fn text_of(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap()
}

fn fixture(name: &str) -> String {
    text_of(&format!("crates/dagsmith/tests/dagsmith/cpus/{name}.td"))
}

/// The starting description, after an edit.
fn starter(old: &str, new: &str) -> String {
    let text = text_of("targets/templates/new.td").replace("@NAME@", "cpu");
    assert!(text.contains(old), "{old}");
    text.replacen(old, new, 1)
}

fn with_more(records: &str) -> String {
    starter("def : FrameLayout", &format!("{records}\ndef : FrameLayout"))
}

fn assembly(description: &str, module: &str) -> String {
    Place::with(&[("cpu.td", description), ("a.ll", module)]).ok("compile a.ll --target cpu.td --emit asm -o -")
}

fn binary(operation: &str) -> String {
    format!("define i32 @f(i32 %a, i32 %b) {{ %r = {operation}  ret i32 %r }}")
}

/// Each program traps if a result is wrong.
fn run_programs(description: &str) {
    let file = |name| text_of(&format!("crates/dagsmith/tests/files/{name}.ll")).replace("musttail", "tail");
    let place = Place::with(&[("cpu.td", description), ("check.ll", &file("support/check"))]);
    for program in ["programs/calls", "programs/control"] {
        place.write("a.ll", file(program));
        place.ok("run a.ll check.ll --target cpu.td");
    }
    assert_eq!(place.ok("target test cpu.td --count 2"), "2 passed, 0 failed\n");
}

#[test]
fn one_flag_two_addresses_and_delay_slots() {
    run_programs(&fixture("sh2"));
}

#[test]
fn four_flags_and_offsets_without_a_sign() {
    run_programs(&fixture("thumb"));
}

#[test]
fn a_link_operand_and_floating_point() {
    run_programs(&fixture("blaze"));
}

#[test]
fn branches_reach_across_a_large_function() {
    let stores: String = (0..1500).map(|number| format!("store volatile i32 {}, ptr @cell\n", number * 9973)).collect();
    let module = format!(
        "@cell = global i32 0
        define i32 @main() {{
        start: br label %head
        head: %n = phi i32 [0, %start], [%next, %body]  %done = icmp eq i32 %n, 3  br i1 %done, label %end, label %body
        body: {stores} %next = add i32 %n, 1  br label %head
        end: ret i32 %n
        }}"
    );
    for name in ["sh2", "thumb"] {
        let ran = Place::with(&[("cpu.td", &fixture(name)), ("a.ll", &module)]).run("run a.ll --target cpu.td");
        assert_eq!(ran.status, Some(3), "{name}\n{}", ran.err);
    }
}

#[test]
fn a_flag_does_not_disturb_the_assembler() {
    let place = Place::with(&[("cpu.td", &fixture("sh2")), ("a.s", "add #-5, r1")]);
    place.ok("asm a.s --target cpu.td -o a.o");
    assert!(place.ok("disasm a.o --target cpu.td").contains("#-5, r1"));
}

#[test]
fn what_is_printed_loads_again_and_gives_the_same_code() {
    let module = text_of("crates/dagsmith/tests/files/programs/control.ll");
    for description in [with_more(""), fixture("sh2"), text_of("examples/msp430.td")] {
        let printed = Place::with(&[("cpu.td", &description)]).ok("target patterns cpu.td");
        let whole = description.clone() + &printed;
        assert_eq!(assembly(&whole, &module), assembly(&description, &module));
        assert!(Place::with(&[("cpu.td", &whole)]).ok("target patterns cpu.td").starts_with("// Nothing is derived"));
    }
}

#[test]
fn an_instruction_that_is_wrong_for_one_value_is_not_used() {
    let is_used = |semantics: &str| {
        let description = with_more(&format!(r#"def NAND : Binary<0x0B, "nand", "{semantics}">;"#));
        let module = "define i32 @f(i32 %a, i32 %b) { %c = and i32 %a, %b  %r = xor i32 %c, -1  ret i32 %r }";
        assembly(&description, module).contains("nand")
    };
    assert!(is_used("d = ~a | ~b;"));
    assert!(!is_used("d = a == 0x5EED1234 ? 7 : ~a | ~b;"));
}

#[test]
fn an_edit_takes_effect_at_once() {
    let place = Place::with(&[("cpu.td", &with_more("include \"more.td\"")), ("a.ll", &binary("mul i32 %a, %b"))]);
    for (semantics, is_used) in [("d = a * b;", true), ("d = a / b;", false), ("d = a * b;", true)] {
        place.write("more.td", format!(r#"def X : Binary<0x0B, "extra", "{semantics}">;"#));
        assert_eq!(place.ok("compile a.ll --target cpu.td --emit asm -o -").contains("extra"), is_used);
    }
}

#[test]
fn a_written_pattern_wins_a_tie() {
    let twin = r#"def PLUS : Binary<0x0B, "plus", "d = a + b;">;"#;
    let chosen = |records: &str| assembly(&with_more(records), &binary("add i32 %a, %b")).contains("plus");
    assert!(!chosen(twin));
    assert!(chosen(&format!("{twin} def : Pat<(add GPR:$a, GPR:$b), (PLUS $a, $b)>;")));
}

#[test]
fn explain_names_the_line_of_a_derived_pattern() {
    let place = Place::with(&[("cpu.td", &with_more("")), ("a.ll", &binary("sub i32 %a, %b"))]);
    let line = place.ok("target patterns cpu.td").lines().position(|it| it.contains("(sub i32:$a, i32:$b), (SUB"));
    let expected = format!("(sub i32:$a, i32:$b), derived: line {} of `target patterns`", line.unwrap() + 1);
    assert!(place.ok("explain a.ll --target cpu.td").contains(&expected));
}

#[test]
fn what_is_lacking_is_named() {
    let place = Place::with(&[("cpu.td", &starter("LR = NextPC; NextPC = a;", "R9 = NextPC; NextPC = a;"))]);
    let report = place.error("target check cpu.td");
    assert!(report.contains("not derived: a call through a register"), "{report}");
    assert!(place.ok("target patterns cpu.td").ends_with("//   CALLR\n"));
}

#[test]
fn a_whole_written_description_gains_only_plain_instructions() {
    let multiplies = |semantics: &str| {
        let more = format!(
            r#"def Carry : State<1>;
            def MUL : Binary<0x0B, "times", mul> {{ let Pattern = []; let Semantics = "{semantics}"; }}"#
        );
        assembly(&(fixture("written") + &more), &binary("mul i32 %a, %b")).contains("times")
    };
    assert!(multiplies("d = a * b;"));
    assert!(!multiplies("d = a * b; Carry = 0;"));
}

#[test]
fn hand_written_descriptions_are_left_alone() {
    let files = ["targets/m16.td", "examples/mips.td", "examples/rv32im.td", "examples/minimal.td", "examples/avr.td"];
    for file in files {
        let printed = Place::with(&[]).ok(&format!("target patterns {}", project(file).display()));
        let is_idle = |line: &str| line.is_empty() || line.starts_with("//") || line == "def : NoDerivation;";
        assert!(printed.starts_with("//") && printed.lines().all(is_idle), "{file}\n{printed}");
    }
}

#[test]
fn a_division_that_is_seldom_wrong_is_not_chosen() {
    let flawed = r#"def ODD : R<63, "odd",
        "d = a * b == 0x7654321 && a > 9999 && b > 9999 ? 0 : int32_t(a) / int32_t(b);">;"#;
    let description = fixture("blaze").replacen("def IDIV ", &format!("{flawed}\ndef IDIV "), 1);
    let code = assembly(&description, &binary("sdiv i32 %a, %b"));
    assert!(code.contains("idiv") && !code.contains("odd"), "{code}");
}
