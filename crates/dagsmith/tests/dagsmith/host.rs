//! Code that runs in the process that loads it: `run`, and the library.

#![allow(unsafe_code)]

use std::mem::transmute;

use dagsmith::{Module, Options, Target};

use crate::Place;

#[test]
fn a_program_has_arguments_constructors_libraries_and_a_status() {
    let main = r#"
        @format = private constant [12 x i8] c"%s %d %.1f\0A\00"
        @bye = private constant [4 x i8] c"bye\00"
        @value = external global i32
        @llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @late, ptr null }]
        declare i32 @printf(ptr, ...)
        declare i32 @puts(ptr)
        declare double @cbrt(double)
        define internal void @late() { call i32 @puts(ptr @bye)  ret void }
        define i32 @main(i32 %count, ptr %arguments) {
          %slot = getelementptr ptr, ptr %arguments, i64 1
          %first = load ptr, ptr %slot  %value = load i32, ptr @value  %root = call double @cbrt(double 27.0)
          call i32 (ptr, ...) @printf(ptr @format, ptr %first, i32 %value, double %root)
          ret i32 %count
        }"#;
    let other = "@value = global i32 0
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @early, ptr null }]
        define internal void @early() { store i32 42, ptr @value  ret void }";
    let place = Place::with(&[("main.ll", main), ("other.ll", other)]);
    let ran = place.run("run main.ll other.ll -- -x y");
    assert_eq!((ran.status, &*ran.out), (Some(3), "-x 42 3.0\nbye\n"), "{}", ran.err);
    assert!(place.error("run main.ll").contains("`value` is not defined"));
    assert!(place.error("run other.ll").contains("no `main`"));
    assert!(place.error("run --target riscv64 other.ll").contains("cannot run"));
}

#[test]
fn loaded_code_calls_back_and_has_variables_for_each_thread() {
    extern "C" fn twice(number: i32) -> i32 {
        2 * number
    }
    let text = "@last = thread_local(localexec) global i32 1
        declare dso_local i32 @twice(i32)
        define i32 @step() { %old = load i32, ptr @last  %new = call i32 @twice(i32 %old)  store i32 %new, ptr @last  ret i32 %new }";
    let imports = [("twice", twice as *const ())];
    let program = Target::host().unwrap().load(&[Module::new("step.ll", text)], &Options::default(), &imports).unwrap();
    // SAFETY: that is the function's signature, and `program` outlives the calls.
    let step = unsafe { transmute::<*const (), extern "C" fn() -> i32>(program.address("step").unwrap()) };
    assert_eq!([step(), step()], [2, 4]);
    assert_eq!(std::thread::spawn(move || step()).join().unwrap(), 2);
    assert_eq!(program.address("twice"), None);
}

#[test]
fn errors_are_values() {
    let module = Module::new("bad.ll", "define i32 @f() {\n  ret i32 %missing\n}");
    let error = Target::host().unwrap().compile(&module, &Options::default()).unwrap_err();
    assert_eq!(error.location(), Some(("bad.ll", 2, 11)));
    assert!(Target::built_in("x86").is_err() && Target::from_file("missing.td").is_err());
}

#[test]
fn the_stack_protector_lies_above_every_buffer() {
    let ir = "
        define void @f() sspstrong {
          %small = alloca [8 x i8]
          %large = alloca [200 x i8]
          call void @use(ptr %small, ptr %large)
          ret void
        }
        declare void @use(ptr, ptr)";
    let text = Place::with(&[("f.ll", ir)]).ok("compile f.ll --target x86_64 --emit asm -o -");
    let offsets = |mnemonic: &str| -> Vec<u32> {
        let operands = text.lines().filter(|line| line.contains(mnemonic)).flat_map(str::split_whitespace);
        operands.filter_map(|operand| Some(operand.split_once("(%rsp)")?.0.parse().unwrap_or(0))).collect()
    };
    let (guard, buffers) = (offsets("movq")[0], offsets("leaq"));
    assert!(buffers.len() == 2 && buffers.iter().all(|&buffer| buffer < guard), "{text}");
}

/// A function of the module, compiled for this very CPU, that takes three pointers.
fn with_kernel(text: &str, test: impl FnOnce(&dyn Fn(&mut [i32], &[i32], &[i32]))) {
    let options = Options::default().cpu("native");
    let program = Target::host().unwrap().load(&[Module::new("f.ll", text)], &options, &[]).unwrap();
    // SAFETY: that is the function's signature, and `program` outlives the calls.
    let f = unsafe {
        transmute::<*const (), extern "C" fn(*mut i32, *const i32, *const i32)>(program.address("f").unwrap())
    };
    test(&|out, a, b| f(out.as_mut_ptr(), a.as_ptr(), b.as_ptr()));
}

#[test]
fn vectors_divide_exactly_on_both_sides_of_every_multiple() {
    for op in ["sdiv", "udiv"] {
        let text = format!(
            "define void @f(ptr %out, ptr %a, ptr %b) {{
              %x = load <8 x i32>, ptr %a, align 4  %y = load <8 x i32>, ptr %b, align 4
              %q = {op} <8 x i32> %x, %y  store <8 x i32> %q, ptr %out, align 4  ret void }}"
        );
        with_kernel(&text, |divide| {
            let numbers = std::iter::successors(Some(1u32), |seed| {
                Some(seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223))
            });
            let edges = [1, 2, 3, 7, i32::MAX, i32::MIN, -2, -3];
            for divisor in edges.into_iter().chain(numbers.take(20_000).map(|bits| bits as i32 >> (bits % 31))) {
                for (top, step) in
                    [i32::MAX, i32::MIN + 1, -1].into_iter().flat_map(|top| [-1, 0, 1].map(|step| (top, step)))
                {
                    let quotient = |x: i32| match op {
                        "sdiv" => x.checked_div(divisor),
                        _ => (x as u32).checked_div(divisor as u32).map(|it| it as i32),
                    };
                    let Some(dividend) = quotient(top).map(|it| it.wrapping_mul(divisor).wrapping_add(step)) else {
                        continue;
                    };
                    let (Some(wanted), mut out) = (quotient(dividend), [0; 8]) else { continue };
                    divide(&mut out, &[dividend; 8], &[divisor; 8]);
                    assert_eq!(out, [wanted; 8], "{op} {dividend}, {divisor}");
                }
            }
        });
    }
}

#[test]
fn a_scatter_may_overwrite_its_own_indices_and_values() {
    let text = "define void @f(ptr %out, ptr %a, ptr %b) {
        %x = load <8 x i32>, ptr %out, align 4
        %to = getelementptr i32, ptr %out, <8 x i32> %x
        %second = getelementptr i32, ptr %out, i64 1  %y = load <8 x i32>, ptr %second, align 4
        store <8 x i32> %y, <8 x ptr> %to, align 4  ret void }";
    with_kernel(text, |scatter| {
        let mut memory = [7, 6, 5, 4, 3, 2, 1, 0, 9];
        scatter(&mut memory, &[], &[]);
        assert_eq!(memory, [9, 0, 1, 2, 3, 4, 5, 6, 9]);
    });
}

#[test]
fn halves_round_away_from_zero_or_to_even() {
    let text = "define void @f(ptr %out, ptr %a, ptr %b) {
        %x = load <4 x float>, ptr %a, align 4
        %away = call <4 x float> @llvm.round.v4f32(<4 x float> %x)
        store <4 x float> %away, ptr %out, align 4
        %y = load float, ptr %b
        %even = call i64 @llvm.lrint.i64.f32(float %y)
        %rest = getelementptr i32, ptr %out, i32 4
        store i64 %even, ptr %rest, align 4
        ret void }";
    with_kernel(text, |round| {
        for x in [0.5f32, 0.5f32.next_down(), 1.5, 2.5, 0.0, 8_388_607.5, 8_388_609.0] {
            let (lanes, mut out) = ([x, -x, x.next_up(), -x.next_down()], [0; 6]);
            round(&mut out, &lanes.map(|it| it.to_bits() as i32), &[x.to_bits() as i32]);
            assert_eq!(out[..4], lanes.map(|it| it.round().to_bits() as i32), "{x}");
            assert_eq!(out[4..], [x.round_ties_even() as i32, 0], "{x}");
        }
    });
}

#[test]
fn strict_operations_hold_when_rounding_down() {
    let text = r#"@zero = global <2 x i64> zeroinitializer
        @half = global double 0.5
        declare i32 @fesetround(i32)
        define i32 @main() strictfp {
          call i32 @fesetround(i32 DOWNWARD)
          %zero = load <2 x i64>, ptr @zero
          %half = load double, ptr @half
          %real = call <2 x double> @llvm.experimental.constrained.uitofp.v2f64.v2i64(<2 x i64> %zero, metadata !"round.dynamic", metadata !"fpexcept.strict")
          %one = call double @llvm.experimental.constrained.round.f64(double %half, metadata !"fpexcept.strict")
          %bits = bitcast <2 x double> %real to i128
          %is_zero = icmp eq i128 %bits, 0
          %whole = fptosi double %one to i32
          %less = sub i32 %whole, 1
          %status = select i1 %is_zero, i32 %less, i32 9
          ret i32 %status
        }"#;
    let downward = if cfg!(target_arch = "x86_64") { "1024" } else { "8388608" };
    Place::with(&[("f.ll", &text.replace("DOWNWARD", downward))]).ok("run f.ll");
}
