use target::{Range, Target};

use crate::{compile, refuses};

fn members(target: &Target, class: &str) -> String {
    let class = target.registers.classes.iter().find(|known| known.name == class).unwrap();
    class.members.iter().map(|&reg| &*target.registers[reg].asm_name).collect::<Vec<_>>().join(" ")
}

#[test]
fn register_sets_keep_their_order() {
    for (set, expected) in [
        ("(add R2, GPR)", "r2 r0 r1 r3"),
        ("(sub GPR, R1)", "r0 r2 r3"),
        ("(and GPR, (add R3, R0))", "r0 r3"),
        ("(sequence \"R%u\", 3, 0, 2)", "r3 r1"),
        ("(rotl (trunc GPR, 3), 1)", "r1 r2 r0"),
        ("(decimate (shl GPR, 1), 2)", "r1 r3"),
    ] {
        let target = compile(&format!("def C : RegisterClass<\"\", [], 32, {set}>;")).unwrap();
        assert_eq!(members(&target, "C"), expected, "{set}");
    }
}

#[test]
fn a_pair_overlaps_both_of_its_halves() {
    let target = compile(
        r#"def low : SubRegIndex<32>; def high : SubRegIndex<32, 32>;
           def D0 : Register<"d0"> { let SubRegs = [R0, R1]; let SubRegIndices = [low, high]; }"#,
    )
    .unwrap();
    let overlaps =
        |name| target.registers.overlap(target.registers.named("d0").unwrap(), target.registers.named(name).unwrap());
    assert_eq!(["r0", "r1", "r2"].map(overlaps), [true, true, false]);
}

#[test]
fn features_bring_what_they_imply() {
    let target = compile(
        r#"def A : SubtargetFeature<"a">; def B : SubtargetFeature<"b", "", [A]>;
           def : Processor<"small", []>; def : Processor<"big", [B]>;"#,
    )
    .unwrap();
    let features = &target.features;
    assert_eq!(features.apply(features.default, "+b"), features.of_processor("big").unwrap());
    assert_eq!(features.apply(features.default, "+b,-a"), features.default);
}

/// An instruction with the operands `$d` and `$imm`.
fn instruction(operand: &str, body: &str) -> String {
    format!(
        r#"def op : {operand}
           def I : Instruction {{
             let OutOperandList = (outs GPR:$d); let InOperandList = (ins op:$imm); let AsmString = "i $d, $imm";
             bits<2> d; bits<8> imm; bits<8> Inst; {body} }}"#
    )
}

#[test]
fn an_immediate_without_a_range_takes_that_of_its_bits() {
    let target = compile(&instruction("Operand<i32>;", "let Inst = {d, 0b00, imm{4-1}};")).unwrap();
    let range = target.operand(target.opcode_named("I").unwrap(), 1).immediate().unwrap().range;
    assert_eq!(range, Range { bits: 5, shift: 1, is_signed: false, is_nonzero: false });
}

#[test]
fn mistakes_are_located_and_explained() {
    let whole = "let Inst = {d, imm{5-0}};";
    for (operand, body, expected) in [
        ("SImm<i32, 7>;", whole, "its bit 6 is missing"),
        ("SImm<i32, 6>;", "let Inst = {0, d{0}, imm{5-0}};", "`R0` and `R2` get the same bits"),
        ("SImm<i32, 6>;", "let Inst = {d, imm{5-0}}; let Inst{0} = 1;", "its bit 0 is missing"),
        ("SImm<i32, 6>;", "bits<2> dd; let Inst = {dd, imm{5-0}};", "is not an operand"),
        ("SImm<i32, 6>;", "let Inst = {d, imm{5-0}}; let AsmString = \"i $d, $im\";", "did you mean `imm`"),
        ("SImm<i32, 6>;", "let Inst = {d, imm{5-0}}; let Constraints = \"$d = $imm\";", "must tie one output"),
        (
            "SImm<i32, 6>;",
            "let Inst = {d, imm{5-0}}; let Constraints = \"$imm follows $d\";",
            "must name two registers",
        ),
        ("SImm<i32, 6> { let PrintMethod = \"printIt\"; }", whole, "no `OperandSyntax` called `printIt`"),
        ("Operand<i32> { let MIOperandInfo = (ops GPR, GPR); }", whole, "must name an `OperandLayout`"),
        ("SImm<i32, 6>;", "let Inst = {d, imm{5-0}}; let Encoding = (word 0b1, (slice $d, 1, 0));", "has 3 bits"),
    ] {
        refuses(&instruction(operand, body), expected);
    }
    refuses("def Again : Target { let PointerWidth = 8; }", "only one `Target`");
}
