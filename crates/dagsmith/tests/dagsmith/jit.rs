//! The builder, and programs that grow.

#![allow(unsafe_code)]

use std::process::Command;
use std::sync::LazyLock;

use dagsmith::builder::{Atomic, Binary, Builder, Compare, Type, Value, Variable};
use dagsmith::{Jit, Module, Options, Target};

use crate::project;

static HOST: LazyLock<Target> = LazyLock::new(|| Target::host().unwrap());

fn jit() -> Jit<'static> {
    Jit::new(&HOST, &Options::default()).unwrap()
}

fn call(jit: &Jit, name: &str) -> i32 {
    // SAFETY: the tests name only functions of this type.
    unsafe { std::mem::transmute::<*const (), extern "C" fn() -> i32>(jit.address(name).unwrap())() }
}

#[test]
fn modules_use_earlier_ones_the_resolver_and_one_another() {
    extern "C" fn hundred() -> i32 {
        100
    }
    let mut jit = jit();
    jit.resolve_with(|name| (name == "hundred").then_some(hundred as *const ()));
    let shared = "@count = linkonce_odr dso_local global i32 0  declare i32 @hundred()";
    let bump =
        "%old = atomicrmw add ptr @count, i32 1 monotonic  %own = load i32, ptr @local  %sum = add i32 %old, %own";
    jit.add(&Module::new(
        "a",
        format!("{shared} @local = thread_local global i32 20  define i32 @a() {{ {bump} ret i32 %sum }}"),
    ))
    .unwrap();
    assert_eq!(call(&jit, "a"), 20);
    let b = format!("{shared} @local = external thread_local global i32  declare i32 @c()  define i32 @b() {{ {bump} ret i32 %sum }}
        define i32 @d() {{ %x = call i32 @c()  %y = call i32 @hundred()  %z = add i32 %x, %y  ret i32 %z }}");
    let c = "declare i32 @a() declare i32 @b() define i32 @c() { %x = call i32 @a()  %y = call i32 @b()  %z = mul i32 %x, %y  ret i32 %z }";
    let [b, c] = [Module::new("b", b), Module::new("c", c)];
    assert_eq!(jit.add(&b).unwrap_err().message(), "`c` is not defined");
    assert_eq!(jit.address("b"), None);
    let report = jit.add_all(&[b, c.clone()]).unwrap();
    assert_eq!(report.code_sizes().find(|it| it.0 == "d").map(|it| it.1), jit.size("d"));
    assert!(jit.add(&c).unwrap_err().message().contains("which the program has already"));
    assert_eq!(std::thread::spawn(move || call(&jit, "d")).join().unwrap(), 21 * 22 + 100);
}

#[test]
fn what_one_module_leaves_behind_does_not_change_the_next() {
    let mut reused = jit();
    let mut compared = 0;
    for folder in ["masks", "vectors", "floats", "calls"] {
        for path in
            std::fs::read_dir(project("crates/dagsmith/tests/files").join(folder)).unwrap().map(|it| it.unwrap().path())
        {
            let text = std::fs::read_to_string(&path).unwrap_or_default().replace("@main", &format!("@main{compared}"));
            let sizes = |jit: &mut Jit| {
                jit.resolve_with(|_| Some(call as *const ()));
                let report = jit.add(&Module::new("a", &*text)).ok()?;
                Some(report.code_sizes().map(|it| it.1).collect::<Vec<_>>())
            };
            if text.len() < 4000
                && let Some(found) = sizes(&mut reused)
            {
                assert_eq!(Some(found), sizes(&mut jit()), "{}", path.display());
                compared += 1;
            }
        }
    }
    assert!(compared > 20, "{compared}");
}

#[test]
fn a_module_is_verified_and_lowered_with_its_warnings() {
    let text = "define void @f(<4 x i32> %v, <4 x i1> %m, ptr %p) {\n%w = applymask <4 x i32> %v, <4 x i1> %m
        %s = select <4 x i1> %m, <4 x i32> %w, <4 x i32> %v\nstore <4 x i32> %s, ptr %p\nret void }";
    let module = Module::new("f.ll", text);
    assert_eq!(module.verify().unwrap()[0].location().map(|it| it.1), Some(3));
    assert_eq!(HOST.compile_and_report(&module, &Options::default()).unwrap().1.warnings().len(), 1);
    assert_eq!(jit().add(&module).unwrap().warnings().len(), 1);
    assert!(String::from_utf8(module.lower().unwrap()).unwrap().contains("llvm.masked.store"));
    assert!(Module::new("g.ll", text.replace("ret void", "ret i32 0")).verify().is_err());
}

#[test]
fn a_mistake_is_the_error_of_finish() {
    type Steps = fn(&mut Builder, Value, Value);
    let mistakes: [(&str, Steps); 7] = [
        ("type", |b, number, mask| _ = b.binary(Binary::Add, number, mask)),
        ("only some lanes would return", |b, _, mask| b.if_then(mask, |b| b.ret(None))),
        ("still open", |b, _, mask| b.begin_if(mask)),
        ("number of its lanes", |b, _, mask| b.while_loop(0, |_| mask, |_| ())),
        ("no such type", |b, _, _| _ = b.zero(Type::int(0).vector(4))),
        ("out of its scope", |b, number, mask| {
            b.begin_if(mask);
            let inner = b.variable(number);
            b.end_if();
            b.get(inner);
        }),
        ("of another function", |b, number, _| {
            b.end();
            let other = b.declare("g", Type::I32, &[Type::I32]);
            b.begin(other);
            b.ret(Some(number));
        }),
    ];
    for (expected, steps) in mistakes {
        let mut b = Builder::new(&HOST);
        let function = b.declare("f", Type::VOID, &[Type::I32, Type::I1.vector(4)]);
        b.begin(function);
        let [number, mask] = [0, 1].map(|index| b.parameter(index));
        steps(&mut b, number, mask);
        b.end();
        let error = b.finish().unwrap_err();
        assert!(error.message().contains(expected), "{expected}: {error}");
    }
}

const LANES: usize = 4;
const VARIABLES: usize = 3;

/// A program over a few variables of each lane, a table to read, and a counter.
enum Statement {
    /// `a = a + b * 3 + 1`
    Mix(usize, usize),
    /// `if (b % 8 is in 1..=4) a = a / (b % 8) + table[b % 8 - 1]`, where any other index faults.
    Fetch(usize, usize),
    Count,
    /// On a bit of a variable, or with no variable on a bit of a scalar.
    If(Option<usize>, u32, Vec<Statement>, Vec<Statement>),
    /// As many turns as the two low bits of a variable say.
    Repeat(usize, Vec<Statement>),
}

const TABLE: [i32; 4] = [11, 22, 33, 44];
const SCALAR: i32 = 0b0110;

fn statements(random: &mut impl FnMut(usize) -> usize, depth: u32) -> Vec<Statement> {
    let statement = |_| match random(if depth == 0 { 3 } else { 6 }) {
        0 => Statement::Mix(random(VARIABLES), random(VARIABLES)),
        1 => Statement::Fetch(random(VARIABLES), random(VARIABLES)),
        2 => Statement::Count,
        3 => Statement::Repeat(random(VARIABLES), statements(random, depth - 1)),
        _ => {
            let variable = Some(random(VARIABLES + 1)).filter(|&it| it < VARIABLES);
            Statement::If(variable, random(3) as u32, statements(random, depth - 1), statements(random, depth - 1))
        }
    };
    (0..2).map(statement).collect()
}

fn run_lane(statements: &[Statement], values: &mut [i32; VARIABLES], count: &mut i32) {
    for statement in statements {
        match *statement {
            Statement::Mix(a, b) => values[a] = values[a].wrapping_add(values[b].wrapping_mul(3)).wrapping_add(1),
            Statement::Fetch(a, b) if let low @ 1..=4 = values[b] & 7 => {
                values[a] = (values[a] / low).wrapping_add(TABLE[low as usize - 1])
            }
            Statement::Fetch(..) => {}
            Statement::Count => *count += 1,
            Statement::If(variable, bit, ref then, ref otherwise) => run_lane(
                if variable.map_or(SCALAR, |it| values[it]) >> bit & 1 != 0 { then } else { otherwise },
                values,
                count,
            ),
            Statement::Repeat(variable, ref body) => {
                (0..values[variable] & 3).for_each(|_| run_lane(body, values, count))
            }
        }
    }
}

fn with(b: &mut Builder, operation: Binary, value: Value, number: i64) -> Value {
    let number = b.int(value.ty(), number);
    b.binary(operation, value, number)
}

fn is(b: &mut Builder, value: Value, comparison: Compare, number: i64) -> Value {
    let number = b.int(value.ty(), number);
    b.compare(comparison, value, number)
}

/// The function's parameters are the variables' memory, the table, the counter and the scalar.
fn build(b: &mut Builder, statements: &[Statement], variables: &[Variable]) {
    let ints = Type::I32.vector(LANES as u32);
    for statement in statements {
        let values: Vec<_> = variables.iter().map(|&variable| b.get(variable)).collect();
        match *statement {
            Statement::Mix(a, other) => {
                let thrice = with(b, Binary::Multiply, values[other], 3);
                let sum = b.binary(Binary::Add, values[a], thrice);
                let sum = with(b, Binary::Add, sum, 1);
                b.set(variables[a], sum);
            }
            Statement::Fetch(a, other) => {
                let low = with(b, Binary::And, values[other], 7);
                let index = with(b, Binary::Subtract, low, 1);
                let (is_listed, far, table) =
                    (is(b, index, Compare::LessUnsigned, 4), b.int(ints, i32::MIN.into()), b.parameter(1));
                let index = b.select(is_listed, index, far);
                b.if_then(is_listed, |b| {
                    let address = b.element_address(Type::I32, table, index);
                    let (entry, quotient) = (b.load(ints, address), b.binary(Binary::Divide, values[a], low));
                    let sum = b.binary(Binary::Add, entry, quotient);
                    b.set(variables[a], sum);
                });
            }
            Statement::Count => {
                let (counter, one) = (b.parameter(2), b.int(ints, 1));
                let counters = b.splat(counter, LANES as u32);
                b.atomic(Atomic::Add, counters, one);
            }
            Statement::If(variable, bit, ref then, ref otherwise) => {
                let tested = variable.map_or_else(|| b.parameter(3), |it| values[it]);
                let bit = with(b, Binary::And, tested, 1 << bit);
                let is_set = is(b, bit, Compare::NotEqual, 0);
                b.if_else(is_set, |b| build(b, then, variables), |b| build(b, otherwise, variables));
            }
            Statement::Repeat(variable, ref body) => {
                let turns = with(b, Binary::And, values[variable], 3);
                let left = b.variable(turns);
                b.begin_loop(LANES as u32);
                let turns = b.get(left);
                let has_more = is(b, turns, Compare::Greater, 0);
                b.continue_if(has_more);
                build(b, body, variables);
                let fewer = with(b, Binary::Subtract, turns, 1);
                b.set(left, fewer);
                b.end_loop();
            }
        }
    }
}

#[test]
fn divergent_code_gives_what_each_lane_would_alone() {
    let mut state = 1u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % below
    };
    let oldest = if cfg!(target_arch = "x86_64") { "x86-64" } else { "armv8-a" };
    let mut jits = [(oldest, false), ("native", false), ("native", true)]
        .map(|(cpu, optimizes)| Jit::new(&HOST, &Options::default().cpu(cpu).optimize(optimizes)).unwrap());
    for case in 0..30 {
        let (program, name, ints) = (statements(&mut random, 3), format!("f{case}"), Type::I32.vector(LANES as u32));
        let mut b = Builder::new(&HOST);
        let function = b.declare(&name, Type::VOID, &[Type::PTR, Type::PTR, Type::PTR, Type::I32]);
        b.begin(function);
        let places = [0, 1, 2].map(|index| {
            let (memory, index) = (b.parameter(0), b.int(Type::I32, index));
            b.element_address(ints, memory, index)
        });
        let variables = places.map(|place| b.load(ints, place)).map(|value| b.variable(value));
        build(&mut b, &program, &variables);
        for (variable, place) in variables.into_iter().zip(places) {
            let value = b.get(variable);
            b.store(value, place);
        }
        b.end();
        let module = b.finish().unwrap_or_else(|error| panic!("{error}"));

        let start: [[i32; LANES]; VARIABLES] = std::array::from_fn(|_| std::array::from_fn(|_| random(1000) as i32));
        let (mut expected, mut expected_count) = (start, 0);
        for lane in 0..LANES {
            let mut values = start.map(|lanes| lanes[lane]);
            run_lane(&program, &mut values, &mut expected_count);
            expected.iter_mut().zip(values).for_each(|(lanes, value)| lanes[lane] = value);
        }
        for jit in &mut jits {
            jit.add(&module).unwrap_or_else(|error| panic!("{error}"));
            type Kernel = extern "C" fn(&mut [[i32; LANES]; VARIABLES], &[i32; 4], &mut i32, i32);
            let (mut found, mut count) = (start, 0);
            // SAFETY: that is the type it was declared with.
            unsafe {
                std::mem::transmute::<*const (), Kernel>(jit.address(&name).unwrap())(
                    &mut found, &TABLE, &mut count, SCALAR,
                )
            };
            assert_eq!((found, count), (expected, expected_count), "{}", module.to_text().unwrap());
        }
    }
}

/// The test below runs this one under gdb.
#[test]
fn a_function_of_one_module_calls_that_of_another() {
    let mut jit = jit();
    jit.add(&Module::new("a", "define i32 @innermost() nounwind { ret i32 5 }")).unwrap();
    let outer = "declare i32 @innermost() define i32 @outer() nounwind { %n = call i32 @innermost()  %m = add i32 %n, 1  ret i32 %m }";
    jit.add(&Module::new("b", outer)).unwrap();
    assert_eq!(call(&jit, "outer"), 6);
}

#[test]
fn gdb_and_perf_see_the_functions() {
    let commands = ["set breakpoint pending on", "break innermost", "run", "backtrace 3", "continue"];
    let mut gdb = Command::new("gdb");
    gdb.args(["-batch", "-nx"])
        .args(commands.iter().flat_map(|it| ["-ex", it]))
        .arg("--args")
        .arg(std::env::current_exe().unwrap());
    let output = gdb.arg("a_function_of_one_module_calls").output().expect("this test needs gdb");
    let shown = String::from_utf8_lossy(&output.stdout);
    let frames = regex_lite::Regex::new(r"#0 .* innermost \(\)\n#1 .* outer \(\)\n#2 .*jit::call").unwrap();
    assert!(
        frames.is_match(&shown) && shown.contains("1 passed"),
        "{shown}{}",
        String::from_utf8_lossy(&output.stderr)
    );

    let mut jit = Jit::new(&HOST, &Options::default().profiler(true)).unwrap();
    jit.add(&Module::new("a", "define void @seen() { ret void }")).unwrap();
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let listed = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let (address, size) = (jit.address("seen").unwrap().addr(), jit.size("seen").unwrap());
    assert!(size > 0 && listed.ends_with(&format!("{address:x} {size:x} seen\n")), "{listed}");
}
