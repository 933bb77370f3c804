//! Patterns: what they select, what `explain` says about it, and what a wrong one gets.

use crate::{Place, project};

fn example(name: &str) -> String {
    std::fs::read_to_string(project(name)).unwrap()
}

/// The IR with its instructions for each of the machines.
fn listing(ir: &str, machines: &[&str]) -> String {
    let place = Place::with(&[("f.ll", ir)]);
    let code = |machine: &&str| {
        let text = place.ok(&format!("compile f.ll {machine} --emit asm -o -"));
        let lines = text.lines().filter(|line| !line.trim_start().starts_with('.') || line.starts_with(".LBB"));
        format!("\n; {machine}\n{}\n", lines.collect::<Vec<_>>().join("\n"))
    };
    ir.to_owned() + &machines.iter().map(code).collect::<String>()
}

/// m16 with more records.
fn extended(records: &str) -> Place {
    Place::with(&[("cpu.td", &format!("{}\n{records}\n", example("targets/m16.td")))])
}

#[test]
fn addresses_loads_and_flags_are_folded() {
    let ir = "\
define void @count(ptr %table, i64 %i) {
  %p = getelementptr [4 x i32], ptr %table, i64 1, i64 %i
  %old = load i32, ptr %p
  %new = add i32 %old, 3
  store i32 %new, ptr %p
  ret void
}
define i32 @clamp(ptr %p, i32 %x) {
  %byte = load i8, ptr %p
  %is = icmp eq i8 %byte, 10
  %y = udiv i32 %x, 10
  %r = select i1 %is, i32 %y, i32 %x
  ret i32 %r
}
define i32 @stale(ptr %p, ptr %q, i32 %x) {
  %v = load i32, ptr %p
  store i32 0, ptr %q
  %r = add i32 %v, %x
  ret i32 %r
}
";
    insta::assert_snapshot!(listing(ir, &["--target x86_64", "--target riscv64"]));
}

#[test]
fn each_vector_unit_gets_its_own_gather() {
    let machines =
        ["--target x86_64 --cpu skylake", "--target x86_64 --cpu x86-64-v4", "--target riscv64 --cpu rv64gcv"];
    insta::assert_snapshot!(listing(&example("examples/lookup.ll"), &machines));
}

#[test]
fn lanes_at_known_distances_need_no_gather() {
    let ir = "\
define void @counted(ptr %out, ptr %in, <4 x i1> %m, i1 %again) {
entry:
  br label %loop
loop:
  %i = phi <4 x i32> [ <i32 0, i32 1, i32 2, i32 3>, %entry ], [ %next, %loop ]
  %all = getelementptr i32, ptr %in, <4 x i32> %i
  %some = applymask <4 x ptr> %all, <4 x i1> %m
  %v = load <4 x i32>, <4 x ptr> %some
  %r = unmask <4 x i32> %v, <4 x i32> zeroinitializer
  store volatile <4 x i32> %r, ptr %out
  %next = add nsw <4 x i32> %i, splat (i32 4)
  br i1 %again, label %loop, label %done
done:
  ret void
}
define <4 x float> @every_other(ptr %in) {
  %all = getelementptr float, ptr %in, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %v = load <4 x float>, <4 x ptr> %all
  ret <4 x float> %v
}
";
    insta::assert_snapshot!(listing(ir, &["--target x86_64 --cpu x86-64-v3"]));
}

#[test]
fn a_poor_cpu_gets_wide_sums_and_shifts() {
    let ir = "\
define i32 @sum(i32 %a, i32 %b) {
  %r = add i32 %a, %b
  ret i32 %r
}
define i16 @scale(i16 %a) {
  %r = mul i16 %a, 10
  ret i16 %r
}
";
    insta::assert_snapshot!(listing(ir, &["--target m16"]));
}

#[test]
fn a_condition_may_turn_out_constant_while_it_is_legalized() {
    let ir = "\
define i16 @main() {
  %bits = load volatile i96, ptr @bits
  %shifted = lshr i96 %bits, 32
  %nothing = and i96 %bits, 18446744073709551616
  %low = trunc i96 %nothing to i16
  %is = icmp eq i16 %low, 0
  br i1 %is, label %yes, label %no
yes:
  %half = lshr i96 %shifted, 1
  %status = trunc i96 %half to i16
  ret i16 %status
no:
  ret i16 1
}
@bits = global i96 360777252864
";
    assert_eq!(Place::with(&[("f.ll", ir)]).run("run f.ll --target m16").status, Some(42));
}

#[test]
fn explain_tells_every_stage() {
    let place = Place::with(&[("f.ll", &example("examples/first.ll"))]);
    let story = place.ok("explain f.ll --target m16");
    for part in [
        "t0: ch = EntryToken",
        "Constant:i16<5>, FrameIndex:i16<0>, undef:i16",
        "matches (store GPR:$r",
        "holds for Constant:i16<5>",
        "takes FrameIndex:i16<0>",
        "%0:GPR = MVI 5",
        "0111 (fixed)",
        "000101 (simm6 5)",
    ] {
        assert!(story.contains(part), "`{part}` is not in\n{story}");
    }
    assert!(place.error("explain f.ll --target m16 --function g").contains("did you mean `f`"));
}

#[test]
fn explain_says_what_stopped_a_pattern() {
    let ir = "\
define i32 @twice(ptr %p, i32 %x) {
  %v = load i32, ptr %p
  %a = and i32 %x, %v
  %r = mul i32 %a, %v
  ret i32 %r
}
define i32 @shift(i32 %x, i32 %n) {
  %r = shl i32 %x, %n
  ret i32 %r
}
";
    let place = Place::with(&[("f.ll", ir)]);
    assert!(place.ok("explain f.ll --target x86_64 --function twice").contains("has 2 uses"));
    assert!(place.ok("explain f.ll --target x86_64 --function shift").contains("it needs the features +bmi2"));
}

#[test]
fn a_name_cannot_end_the_page() {
    let place = Place::with(&[("f.ll", "define void @\"</script><b>/*data*/\"() {\n  ret void\n}\n")]);
    place.ok("explain f.ll --target m16 -o f.html");
    let page = String::from_utf8(place.read("f.html")).unwrap();
    assert_eq!(page.matches("</script>").count(), 2);
    assert!(page.contains(r"\u003c/script>\u003cb>/*data*/"));
}

#[test]
fn mistakes_in_patterns_are_located() {
    for (record, message) in [
        ("def : Pat<(add GPR:$a), (MVI 0)>;", "`add` takes 2 operands, not 1"),
        ("def : Pat<(fadd GPR:$a, GPR:$b), (MVI 0)>;", "no types fit this pattern"),
        ("def : Pat<(abs GPR:$value), (MVI $valeu)>;", "did you mean `value`"),
        ("def : Pat<(abs GPR:$a), (MVI 1, 2)>;", "`MVI` takes 1 operands, not 2"),
        (
            "def S : Selector<[Case<(i16 GPR:$a), (ops $a)>]>; def p : ComplexPattern<i16, 2, \"S\">;",
            "this case gives 1",
        ),
    ] {
        let error = extended(record).error("target check cpu.td");
        assert!(error.contains(message) && error.contains("cpu.td:"), "{record}\n{error}");
    }
}

#[test]
fn an_expansion_of_the_description_comes_first() {
    let place = extended("def : Expand<(abs i16:$a), (add $a, 21)>;");
    place.write("f.ll", "define i16 @f(i16 %a) {\n  %r = call i16 @llvm.abs.i16(i16 %a, i1 false)\n  ret i16 %r\n}\ndeclare i16 @llvm.abs.i16(i16, i1)\n");
    assert!(place.ok("compile f.ll --target cpu.td --emit asm -o -").contains("#21"));
}

#[test]
fn random_programs_agree_with_the_interpreter_on_bare_machines() {
    let place = Place::with(&[]);
    for target in ["targets/m16.td", "examples/msp430.td", "examples/rv32im.td"] {
        assert!(
            place.ok(&format!("target test {} --count 6", project(target).display())).contains("6 passed, 0 failed")
        );
    }
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[test]
fn random_programs_agree_with_the_interpreter_on_this_machine() {
    let place = Place::with(&[]);
    for (seed, cpu) in [(0, "x86-64"), (100, "x86-64-v2"), (200, "native")] {
        assert!(
            place
                .ok(&format!("target test x86_64 --cpu {cpu} --seed {seed} --count 64"))
                .contains("64 passed, 0 failed")
        );
    }
}

#[test]
fn a_wrong_pattern_is_blamed() {
    let ran = extended("def : Pat<(ctpop GPR:$a), (MVI 17)>;").run("target test cpu.td --count 3");
    assert_eq!(ran.status, Some(1), "{}", ran.err);
    let first = ran.out.lines().find(|line| line.starts_with("suspect"));
    assert!(first.is_some_and(|line| line.contains("(ctpop GPR:$a) at cpu.td:")), "{}", ran.out);
    assert_eq!(ran.out.matches("call void @show").count(), 1, "the case was not shrunk");
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[test]
fn very_wide_integers_convert_to_and_from_floating_point() {
    // 2^200 + 2^147 + 1 lies just above a tie, and only its last bit says so.
    let ir = "\
@number = global i256 1606938044258990453947923680586147734807949174969684883144705
@real = global double -1.0e60
@format = constant [13 x i8] c\"%a %a %a %a\\0A\\00\"
define i32 @main() {
  %n = load i256, ptr @number
  %up = uitofp i256 %n to double
  %minus = sub i256 0, %n
  %down = sitofp i256 %minus to double
  %huge = uitofp i256 %n to float
  %infinite = fpext float %huge to double
  %r = load double, ptr @real
  %whole = fptosi double %r to i217
  %back = sitofp i217 %whole to double
  call i32 (ptr, ...) @printf(ptr @format, double %up, double %down, double %infinite, double %back)
  ret i32 0
}
declare i32 @printf(ptr, ...)
";
    let printed = Place::with(&[("f.ll", ir)]).ok("run f.ll");
    assert_eq!(printed, "0x1.0000000000001p+200 -0x1.0000000000001p+200 inf -0x1.3e9e4e4c2f344p+199\n");
}

#[test]
fn a_fragment_keeps_the_predicate_of_its_parameter() {
    let place = extended(
        "def one : PatLeaf<(imm), [{ return Imm == 1; }]>;
         def flipped : PatFrag<(ops node:$x, node:$n), (xor node:$x, one:$n)>;
         def : Pat<(flipped GPR:$a, $n), (SUB $a, $a)> { let AddedComplexity = 9; }",
    );
    let is_taken = |bits: u32| {
        place.write("f.ll", format!("define i16 @f(i16 %a) {{ %r = xor i16 %a, {bits}  ret i16 %r }}"));
        place.ok("compile f.ll --target cpu.td --emit asm -o -").contains("sub r0, r0, r0")
    };
    assert!(is_taken(1) && !is_taken(2));
}

#[test]
fn a_product_of_a_counter_becomes_a_sum() {
    let ir = "\
define i16 @column(ptr %table, i16 %width, i16 %rows) nounwind {
entry:
  br label %loop
loop:
  %row = phi i16 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i16 [ 0, %entry ], [ %more, %loop ]
  %at = mul i16 %row, %width
  %p = getelementptr i8, ptr %table, i16 %at
  %cell = load i16, ptr %p
  %more = add i16 %sum, %cell
  %next = add i16 %row, 1
  %done = icmp eq i16 %next, %rows
  br i1 %done, label %end, label %loop
end:
  ret i16 %more
}
";
    insta::assert_snapshot!(listing(ir, &["--target m16"]));
}

#[test]
fn vectors_are_widened_clamped_and_packed_in_few_steps() {
    let ir = "\
define void @scale(ptr %p) nounwind {
  %bytes = load <16 x i8>, ptr %p
  %wide = zext <16 x i8> %bytes to <16 x i32>
  %product = mul <16 x i32> %wide, splat (i32 77)
  %high = lshr <16 x i32> %product, splat (i32 8)
  %narrow = trunc <16 x i32> %high to <16 x i8>
  store <16 x i8> %narrow, ptr %p
  ret void
}
define <4 x float> @clamp(<4 x float> %x) nounwind {
  %above = call <4 x float> @llvm.maxnum.v4f32(<4 x float> %x, <4 x float> splat (float -1.0))
  %below = call <4 x float> @llvm.minnum.v4f32(<4 x float> %above, <4 x float> splat (float 1.0))
  ret <4 x float> %below
}
define double @upper(<2 x double> %x) nounwind {
  %lane = extractelement <2 x double> %x, i32 1
  ret double %lane
}
";
    insta::assert_snapshot!(listing(ir, &["--target x86_64", "--target x86_64 --cpu x86-64-v3"]));
}

#[test]
fn a_fragment_refuses_an_argument_that_its_parameter_cannot_be() {
    let place = extended(
        "def small : PatFrag<(ops node:$x, node:$y), (add node:$x, imm:$y)>;
         def : Pat<(small GPR:$a, (not GPR:$b)), (SUB $a, $b)>;",
    );
    assert!(place.error("target check cpu.td").contains("what `imm` matches"));
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[test]
fn an_inactive_lane_of_a_remainder_is_still_cut_to_size() {
    let ir = "\
@a = global <16 x i32> splat (i32 305419896)
@b = global <16 x i32> zeroinitializer
define i32 @main() {
  %a = load <16 x i32>, ptr @a
  %any = load <16 x i32>, ptr @b
  %b = and <16 x i32> %any, splat (i32 127)
  %on = icmp sgt <16 x i32> %b, zeroinitializer
  %divisor = applymask <16 x i32> %b, <16 x i1> %on
  %rest = urem <16 x i32> %a, %divisor
  %all = unmask <16 x i32> %rest
  %bytes = and <16 x i32> %all, splat (i32 255)
  store volatile <16 x i32> %bytes, ptr @a
  %above = load volatile i8, ptr getelementptr (i8, ptr @a, i64 1)
  %status = zext i8 %above to i32
  ret i32 %status
}";
    Place::with(&[("f.ll", ir)]).ok("run f.ll --cpu x86-64");
}

#[test]
fn the_usual_case_is_tested_first_and_a_table_is_found_once() {
    let ir = "\
define i32 @kind(i32 %tag) nounwind {
  switch i32 %tag, label %other [ i32 0, label %a  i32 1, label %b  i32 2, label %usual  i32 3, label %c  i32 4, label %d ], !prof !0
usual: ret i32 10
a: ret i32 7
b: ret i32 3
c: ret i32 8
d: ret i32 1
other: ret i32 0
}
!0 = !{!\"branch_weights\", i32 1, i32 1, i32 1, i32 2000, i32 1, i32 1}
";
    insta::assert_snapshot!(listing(ir, &["--target x86_64"]));
}
