//! Input of an extreme size, which must cost no more than that size suggests.

use crate::{Place, project};

/// `%a` and `%b` are extended from 64 bits, and `%high.a` and `%high.b` are those shifted up, so 128 bits know the results.
#[test]
fn long_integers_are_computed_in_memory() {
    let (a, b) = (-0x1234_5678_9abc_def1_i128, 0x7654_3211_i128);
    let overflows = |op: &str| {
        format!(
            "%o = call {{WIDE, i1}} @llvm.{op}.with.overflow(WIDE %a, WIDE %b)\n%t = extractvalue {{WIDE, i1}} %o, 1\n%r = zext i1 %t to WIDE"
        )
    };
    let lowered = |op: &str| format!("%t = {op}\n%r = ashr WIDE %t, 400");
    let widened = |op: &str| format!("%t = {op}\n%r = zext i1 %t to WIDE");
    let cases = [
        (lowered("add WIDE %high.a, %high.b"), a + b),
        (lowered("sub WIDE %high.b, %high.a"), b - a),
        (lowered("xor WIDE %high.a, %high.b"), a ^ b),
        (lowered("mul WIDE %high.a, %b"), a * b),
        (lowered("srem WIDE %high.a, %high.b"), a % b),
        ("%r = sdiv WIDE %high.a, %high.b".into(), a / b),
        ("%r = urem WIDE %b, %high.b".into(), b),
        (widened("icmp slt WIDE %high.a, %high.b"), 1),
        (widened("icmp ult WIDE %high.a, %high.b"), 0),
        ("%r = call WIDE @llvm.ctpop(WIDE %high.b)".into(), b.count_ones().into()),
        ("%r = call WIDE @llvm.cttz(WIDE %high.b, i1 false)".into(), 400),
        ("%r = call WIDE @llvm.smax(WIDE %a, WIDE %b)".into(), b),
        (overflows("umul"), 1),
        (overflows("smul"), 0),
    ];
    let mut module = format!("@a = global i64 {a}\n@b = global i64 {b}\n@by = global WIDE 400\n");
    let mut main = String::new();
    for (index, (code, expected)) in cases.iter().enumerate() {
        module += &format!(
            "define i1 @case{index}() {{
              %short.a = load i64, ptr @a  %short.b = load i64, ptr @b  %by = load WIDE, ptr @by
              %a = sext i64 %short.a to WIDE  %b = sext i64 %short.b to WIDE
              %high.a = shl WIDE %a, %by  %high.b = shl WIDE %b, %by
              {code}
              %same = icmp eq WIDE %r, {expected}  ret i1 %same }}\n"
        );
        main += &format!(
            "%ok{index} = call i1 @case{index}()  br i1 %ok{index}, label %good{index}, label %bad{index}
             bad{index}: ret i32 {}  good{index}:\n",
            index + 1
        );
    }
    module += &format!("define i32 @main() {{ {main} ret i32 0 }}");
    for (target, ty) in [("m16".into(), "i512"), (project("examples/mips.td"), "i1000")] {
        Place::with(&[("a.ll", &module.replace("WIDE", ty))]).ok(&format!("run a.ll --target {}", target.display()));
    }
}

/// Each jump is at the end of its reach, and spans the next one. The last does not reach.
#[test]
fn a_cascade_of_relaxations_settles() {
    const JUMPS: usize = 20_000;
    let jumps: String = (1..=JUMPS).map(|n| format!("jmp l{n}\nl{}: .zero 125\n", n - 1)).collect();
    let place = Place::with(&[("a.s", &format!("{jumps}.zero 200\nl{JUMPS}: ret"))]);
    place.ok("asm a.s --target x86_64 -o a.o");
    let long_jump_and_gap = [&[0xe9, 130, 0, 0, 0][..], &[0; 125]].concat();
    assert_eq!(place.read("a.o").windows(130).filter(|&bytes| bytes == long_jump_and_gap).count(), JUMPS - 1);
}
