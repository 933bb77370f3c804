//! What `target check` proves, and what it says of a description that is wrong in one place.

use crate::Place;

const PROVEN: &str = include_str!("proven.td");

fn edited(old: &str, new: &str) -> Place {
    assert!(PROVEN.contains(old), "{old}");
    Place::with(&[("cpu.td", &PROVEN.replacen(old, new, 1))])
}

/// The first error must be at the line that has `blamed`.
#[track_caller]
fn assert_refuted(old: &str, new: &str, blamed: &str, complaint: &str) {
    let report = edited(old, new).error("target check cpu.td");
    let line = 1 + PROVEN.replacen(old, new, 1).lines().position(|line| line.contains(blamed)).unwrap();
    let is_it = |error: &str| error.lines().nth(1).is_some_and(|place| place.contains(&format!("cpu.td:{line}:")));
    assert!(report.split("error: ").any(|error| is_it(error) && error.contains(complaint)), "{new}\n{report}");
}

#[test]
fn a_description_with_semantics_is_proved_whole() {
    let out = Place::with(&[("cpu.td", PROVEN)]).ok("target check cpu.td --min-proved 100 --unproved");
    assert_eq!(out.matches("are proved (100.0%)\n").count(), 2, "{out}");
    assert!(!out.contains("not proved"), "{out}");
}

#[test]
fn a_result_that_is_wrong_for_one_input_is_found() {
    let needle = "d = (a ^ b) + (a * 40503 == 0x12345677 && b == 99);";
    assert_refuted("d = a ^ b;", needle, "(XOR $a, $b)>", "$b = 99");
    assert_refuted("(xor (xor $a, $b), (and", "(xor (add $a, $b), (and", "Expand<", "in place of");
    assert_refuted("a >> (b & 31)", "a >> (b & 15)", "(SHR $a, $b)", "in place of");
}

#[test]
fn every_constant_that_a_predicate_admits_is_tried() {
    let wide = "ImmLeaf<i32, [{ return isInt<16>(Imm) || Imm == 0x7654321; }]>:$b), (ADDI $a, $b)";
    assert_refuted(
        "simm16:$b), (ADDI $a, $b)",
        wide,
        "0x7654321",
        "gives `ADDI` the number 0x7654321, which is no `simm16`",
    );
}

#[test]
fn an_upper_half_must_make_up_for_the_sign_of_the_lower() {
    for blamed in ["(globaladdr:$symbol)", "(i32 imm:$value)", "(Upper $imm)"] {
        assert_refuted("let isRounded = true;", "", blamed, "in place of");
    }
}

#[test]
fn a_wrong_case_is_blamed_and_not_its_users() {
    let (old, new) = ("(add GPR:$base, simm16:$offset)", "(xor GPR:$base, simm16:$offset)");
    assert_refuted(old, new, new, "the case");
    assert_eq!(edited(old, new).error("target check cpu.td").matches("error: ").count(), 1);
}

#[test]
fn memory_must_end_up_the_same() {
    assert_refuted("(STB $value, $at)", "(STR $value, $at)", "truncstorei8", "leaves the byte");
    assert_refuted(
        "d = load32(a + imm);",
        "d = load32(a + imm) + 0 * load8(a + imm + 4);",
        "(LDR $at)",
        "accesses the address",
    );
}

#[test]
fn flags_and_registers_must_be_declared_and_kept() {
    assert_refuted(
        "d = a + b;",
        "d = a + b; Z = d == 0;",
        "(ADD $a, $b)>",
        "changes `FLAGS` but lacks it in its `Defs`",
    );
    assert_refuted("d = a & b;", "d = a & b; R3 = 0;", "(AND $a, $b)>", "changes `R3`");
    assert_refuted(r#""blo", "C">;"#, r#""blo", "C"> { let Uses = []; }"#, "(BLO $to)", "missing from `Uses`");
    assert_refuted("(SUB $a, $b), (BLO $to)", "(SUB $a, $b), (SUB $b, $b), (BLO $to)", "(BLO $to)", "does not jump");
}

#[test]
fn an_expansion_must_allow_for_shared_registers() {
    assert_refuted(r#", Constraints = "@earlyclobber $d""#, "", "(ANDN $a, $b)", "by way of this `Expansion`");
}

#[test]
fn a_callee_must_return_behind_its_call() {
    assert_refuted("R15 = NextPC;", "R15 = ThisPC;", "(CALL $callee)", "has its callee return to");
}

#[test]
fn sequences_and_relations_are_proved() {
    assert_refuted("(STR $reg, $base, $offset)", "(STB $reg, $base, $offset)", "SpillRegister", "leaves the byte");
    assert_refuted("(ADD $dst, $src, $scratch)", "(XOR $dst, $src, $scratch)", "(Upper $imm)", "in place of");
    assert_refuted("(ADDI $dst, $src, 0)", "(ADDI R1, $src, 0), (ADDI $dst, R1, 0)", "CopyRegister", "destroys `r1`");
    assert_refuted("OppositeBranches<BEQ, BNE>", "OppositeBranches<BEQ, BLO>", "def BEQ", "both branches do the same");
    assert_refuted("(BNE past_end)", "(BEQ past_end)", "def BEQ", "Relaxation of BEQ");
}

#[test]
fn what_the_solver_cannot_settle_is_only_tested() {
    let hard = r#"def MUL : Three<19, "mul", "d = (a >> 16) * b * 65536 + (a & 65535) * (b & 65535) + (a * (b >> 16) << 16);">;
                  def : Pat<(mul GPR:$a, GPR:$b), (MUL $a, $b)>;
                  def : Jump<"#;
    let place = edited("def : Jump<", hard);
    let out = place.ok("target check cpu.td --unproved");
    assert!(out.contains(", 1 only tested\n") && out.contains("not proved: (mul GPR:$a, GPR:$b) at cpu.td:"), "{out}");
    assert!(place.error("target check cpu.td --min-proved 100").contains("fewer than 100%"));
}

#[test]
fn a_behaviour_that_is_taken_from_a_pattern_proves_nothing() {
    let out = edited(r#""d = a + b;""#, r#""""#).ok("target check cpu.td --unproved");
    assert!(out.contains("1 lacking `Semantics`") && out.contains("`ADD` has no `Semantics`"), "{out}");
}
