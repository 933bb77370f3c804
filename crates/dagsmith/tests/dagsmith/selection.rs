//! Patterns: what they select, what `explain` says about it, and what a wrong one gets.

use crate::{Place, project};

fn example(name: &str) -> String {
    std::fs::read_to_string(project(name)).unwrap()
}

/// m16 with more records.
fn extended(records: &str) -> Place {
    Place::with(&[("cpu.td", &format!("{}\n{records}\n", example("targets/m16.td")))])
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
fn a_fragment_refuses_an_argument_that_its_parameter_cannot_be() {
    let place = extended(
        "def small : PatFrag<(ops node:$x, node:$y), (add node:$x, imm:$y)>;
         def : Pat<(small GPR:$a, (not GPR:$b)), (SUB $a, $b)>;",
    );
    assert!(place.error("target check cpu.td").contains("what `imm` matches"));
}
