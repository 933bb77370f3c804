//! Programs that a test must generate. Those that can be written down are in `tests/files`.

use crate::{Place, project};

#[test]
fn threads_change_neither_the_output_nor_the_error() {
    let place = Place::with(&[("calls.ll", include_str!("../files/programs/calls.ll"))]);
    place.ok("compile calls.ll --target x86_64 -j1 -o one.o");
    place.ok("compile calls.ll --target x86_64 -j4 -o four.o");
    assert_eq!(place.read("one.o"), place.read("four.o"));
    let function = |number| {
        format!("define void @f{number}() {{{}call void @llvm.unknown{number}() ret void }}\n", " ".repeat(number))
    };
    place.write("bad.ll", (0..20).map(function).collect::<String>());
    assert!(place.error("compile bad.ll --target x86_64 -j4 -o one.o").contains("`llvm.unknown0`"));
    assert_eq!(place.read("one.o"), place.read("four.o"));
}

/// A function that is printed goes through the passes alone.
#[test]
fn a_function_gets_the_same_code_in_a_batch_as_alone() {
    let text = include_str!("../files/programs/calls.ll").replace("musttail", "tail");
    let place = Place::with(&[("calls.ll", &text)]);
    for target in ["x86_64", "riscv64", "m16"] {
        place.ok(&format!("compile calls.ll --target {target} -j1 -o batch.o"));
        place.run(&format!("compile calls.ll --target {target} --print-after ending -o alone.o"));
        assert_eq!(place.read("batch.o"), place.read("alone.o"));
    }
}

/// The second function fails at an earlier stage, and goes first for being longer.
#[test]
fn the_error_of_a_batch_is_that_of_its_first_function_in_the_source() {
    let text = r#"define void @late() { call void asm sideeffect "nonsense", ""() ret void }
        define void @early() { %a = add i32 1, 2  %b = add i32 %a, 3  %c = add i32 %b, 4  %d = add i32 %c, %missing  ret void }"#;
    let error = Place::with(&[("bad.ll", text)]).error("compile bad.ll --target x86_64 -j1 -o bad.o");
    assert!(error.contains("nonsense") && !error.contains("missing"), "{error}");
}

/// Compares the runtime's floating point, on a machine without any, with this machine's.
#[test]
fn soft_floats_round_as_hardware_does() {
    let numbers = [
        0.0,
        -0.0,
        1.0,
        -1.0 - f64::EPSILON,
        0.1,
        2.5,
        1e300,
        -1e-300,
        5e-324,
        f64::MIN_POSITIVE,
        f64::MAX,
        f64::INFINITY,
    ];
    let mut text = String::from(
        "declare void @check(i64, i64)
        define void @compare(double %found, double %wanted) {
          %nan = fcmp uno double %found, %found  %known = select i1 %nan, double 0x7FF8000000000000, double %found
          %left = bitcast double %known to i64  %right = bitcast double %wanted to i64
          call void @check(i64 %left, i64 %right)  ret void }
        define void @pair(double %a, double %b, double %sum, double %product, double %quotient, double %narrow,
                          double %rest, double %root, double %floor, double %round) {
          %r = frem double %a, %b  call void @compare(double %r, double %rest)
          %t = call double @llvm.sqrt(double %a)  call void @compare(double %t, double %root)
          %l = call double @llvm.floor(double %a)  call void @compare(double %l, double %floor)
          %u = call double @llvm.round(double %a)  call void @compare(double %u, double %round)
          %s = fadd double %a, %b  call void @compare(double %s, double %sum)
          %p = fmul double %a, %b  call void @compare(double %p, double %product)
          %q = fdiv double %a, %b  call void @compare(double %q, double %quotient)
          %f = fptrunc double %q to float  %n = fpext float %f to double  call void @compare(double %n, double %narrow)
          ret void }
        define i32 @main() {\n",
    );
    for (a, b) in numbers.into_iter().flat_map(|a| numbers.map(|b| (a, b))) {
        let spell =
            |number: f64| format!("double 0x{:016X}", if number.is_nan() { f64::NAN } else { number }.to_bits());
        text += &format!(
            "call void @pair({})\n",
            [a, b, a + b, a * b, a / b, f64::from((a / b) as f32), a % b, a.sqrt(), a.floor(), a.round()]
                .map(spell)
                .join(", ")
        );
    }
    let place =
        Place::with(&[("floats.ll", &(text + "ret i32 0 }")), ("check.ll", include_str!("../files/support/check.ll"))]);
    place.ok(&format!("run --target {} floats.ll check.ll", project("examples/rv32im.td").display()));
}

/// More values than there are registers live across a call, in a frame that is beyond the reach of an offset.
#[test]
fn far_spills_and_aligned_dynamic_frames_keep_their_values() {
    let numbers = || 0..40;
    let loads = numbers().map(|n| format!("store volatile i32 {n}, ptr %last  %v{n} = load volatile i32, ptr %last\n"));
    let sums = numbers().map(|n| format!("%s{} = add i32 %s{n}, %v{n}\n", n + 1));
    let (loads, sums) = (loads.collect::<String>(), sums.collect::<String>());
    let program = |extra: &str| {
        format!(
            "define i32 @touch(ptr %p) noinline {{ store i8 1, ptr %p  ret i32 -780 }}
            define i32 @main() {{
              %one = alloca [1500 x i32]  %two = alloca [1500 x i32]  %last = getelementptr i32, ptr %two, i32 1499
              {loads} {extra}  %s0 = call i32 @touch(ptr %one)  {sums}  ret i32 %s40 }}"
        )
    };
    let moving = "%aligned = alloca i8, align 256  %grown = alloca i8, i32 %v39  call i32 @touch(ptr %grown)
        call i32 @touch(ptr %aligned)  %address = ptrtoint ptr %aligned to i32  %low = and i32 %address, 255
        %exact = icmp eq i32 %low, 0  br i1 %exact, label %fine, label %wrong  wrong: ret i32 1  fine:";
    let rv32im = project("examples/rv32im.td").display().to_string();
    for (target, extra) in [("m16", ""), (&rv32im, ""), (&rv32im, moving)] {
        Place::with(&[("far.ll", &program(extra))]).ok(&format!("run --target {target} far.ll"));
    }
}
