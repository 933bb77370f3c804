//! IR of every kind, compiled and run. The programs in `programs/` check their own results.

use crate::{Place, project};

const CHECK: &str = include_str!("programs/check.ll");
const PORTABLE: [(&str, &str); 3] = [
    ("calls.ll", include_str!("programs/calls.ll")),
    ("control.ll", include_str!("programs/control.ll")),
    ("intrinsics.ll", include_str!("programs/intrinsics.ll")),
];

#[track_caller]
fn passes(options: &str, (name, text): (&str, &str)) {
    let ran = Place::with(&[(name, text), ("check.ll", CHECK)]).run(&format!("run {options} {name} check.ll"));
    assert_eq!(ran.status, Some(0), "{name} {options}: the status is the number of the check\n{}", ran.err);
}

#[test]
fn programs_run_on_bare_machines() {
    for target in ["m16".into(), project("examples/msp430.td"), project("examples/rv32im.td")] {
        for (name, text) in PORTABLE {
            // Not all of them have a pattern for tail calls.
            passes(&format!("--target {}", target.display()), (name, &text.replace("musttail", "tail")));
        }
    }
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn programs_run_on_the_host() {
    PORTABLE.into_iter().for_each(|program| passes("--cpu native", program));
    PORTABLE.into_iter().chain([("x86_64.ll", include_str!("programs/x86_64.ll"))]).for_each(|it| passes("", it));
}

#[test]
fn globals_get_their_sections_and_bindings() {
    let place = Place::with(&[("linkage.ll", include_str!("programs/linkage.ll"))]);
    let assembly = place.ok("compile linkage.ll --target x86_64 --emit asm -o -");
    let is_directive = |line: &&str| line.trim_start().starts_with('.') || line.ends_with(':');
    let is_stable = |line: &&str| !line.contains(".cfi_") && !line.contains(".L") || line.contains(".cfi_personality");
    insta::assert_snapshot!(assembly.lines().filter(is_directive).filter(is_stable).collect::<Vec<_>>().join("\n"));
    place.write("linkage.s", assembly);
    place.ok("asm linkage.s --target x86_64 -o linkage.o");
}

#[test]
fn threads_change_neither_the_output_nor_the_error() {
    let place = Place::with(&PORTABLE);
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

#[test]
fn what_cannot_be_compiled_is_named_at_its_line() {
    for (line, words) in [
        ("call ghccc void %p()", "no calling convention `ghccc`"),
        ("call void asm \"frobnicate\", \"\"()", "in assembly"),
        ("call void asm \"nop $1\", \"r\"(ptr %p)", "no operand `$1`"),
        ("call void asm \"\", \"r,r\"(ptr %p)", "do not match"),
        ("call void asm \"\", \"r\"(i512 0)", "has no place"),
        ("call void @llvm.va_start(ptr %p)", "variable arguments"),
        ("load [100000 x i8], ptr %p", "aggregate values"),
        ("musttail call void %p(i512 0, i512 0)", "`musttail`"),
    ] {
        let place = Place::with(&[("bad.ll", &format!("define void @f(ptr %p) {{\n{line}\nret void\n}}"))]);
        let error = place.error("compile bad.ll --target x86_64 -o bad.o");
        assert!(error.contains(words) && error.contains("bad.ll:2:"), "{error}");
    }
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
    passes(&format!("--target {}", project("examples/rv32im.td").display()), ("floats.ll", &(text + "ret i32 0 }")));
}

#[test]
fn the_runtime_formats_text_and_reuses_its_heap() {
    let text = r#"
        @format = constant [35 x i8] c"%-5s|%+04d|%#x|%lld|%.2s|%*c|%lu%%\00"
        @word = constant [4 x i8] c"abc\00"
        declare i16 @snprintf(ptr, i16, ptr, ...)
        declare i16 @puts(ptr)
        declare ptr @malloc(i16)
        declare void @free(ptr)
        define i16 @main() {
          %first = call ptr @malloc(i16 30)  %second = call ptr @malloc(i16 30)  call ptr @malloc(i16 1)
          call void @free(ptr %first)  call void @free(ptr %second)
          %joined = call ptr @malloc(i16 60)
          call i16 (ptr, i16, ptr, ...) @snprintf(ptr %joined, i16 60, ptr @format, ptr @word, i16 7, i16 255,
              i64 -12345678901, ptr @word, i16 3, i16 120, i32 70000)
          call i16 @puts(ptr %joined)
          %moved = icmp ne ptr %joined, %first  %status = zext i1 %moved to i16
          ret i16 %status
        }"#;
    let printed = Place::with(&[("text.ll", text)]).ok("run --target m16 text.ll");
    assert_eq!(printed, "abc  |+007|0xff|-12345678901|ab|  x|70000%\n");
}
