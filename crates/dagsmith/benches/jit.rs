//! The time from a builder's first step to a function's address, beside that of the other ways to load the function.

use std::hint::black_box;
use std::time::Instant;

use dagsmith::builder::{Binary, Builder, Compare, Type};
use dagsmith::{Jit, Module, Options, Target};

const ROUNDS: usize = 2000;

/// `max(a * b + number, a)`
fn small(target: &Target, name: &str, number: i64) -> Module {
    let mut b = Builder::new(target);
    let function = b.declare(name, Type::I64, &[Type::I64; 2]);
    b.begin(function);
    let (first, second, number) = (b.parameter(0), b.parameter(1), b.int(Type::I64, number));
    let product = b.binary(Binary::Multiply, first, second);
    let sum = b.binary(Binary::Add, product, number);
    let is_less = b.compare(Compare::Less, sum, first);
    let result = b.select(is_less, first, sum);
    b.ret(Some(result));
    b.end();
    b.finish().unwrap()
}

/// The sum of an array, and a number.
fn with_loop(target: &Target, name: &str, number: i64) -> Module {
    let mut b = Builder::new(target);
    let function = b.declare(name, Type::I64, &[Type::PTR, Type::I64]);
    b.begin(function);
    let (array, len) = (b.parameter(0), b.parameter(1));
    let [zero, one, number] = [0, 1, number].map(|it| b.int(Type::I64, it));
    let (index, sum) = (b.variable(zero), b.variable(number));
    b.begin_loop(0);
    let (at, so_far) = (b.get(index), b.get(sum));
    let has_more = b.compare(Compare::Less, at, len);
    b.continue_if(has_more);
    let address = b.element_address(Type::I64, array, at);
    let element = b.load(Type::I64, address);
    let (more, next) = (b.binary(Binary::Add, so_far, element), b.binary(Binary::Add, at, one));
    b.set(sum, more);
    b.set(index, next);
    b.end_loop();
    let result = b.get(sum);
    b.ret(Some(result));
    b.end();
    b.finish().unwrap()
}

/// In microseconds. `step` gets a new name and a new number each time.
fn median(mut step: impl FnMut(&str, usize)) -> f64 {
    let time = |round| {
        let (name, start) = (format!("f{round}"), Instant::now());
        step(&name, round);
        start.elapsed()
    };
    let mut times: Vec<_> = (0..ROUNDS).map(time).collect();
    times.sort();
    times[ROUNDS / 2].as_secs_f64() * 1e6
}

fn main() {
    let (target, options) = (Target::host().unwrap(), Options::default());
    for (shape, build) in [("five instructions", small as fn(&Target, &str, i64) -> Module), ("a loop", with_loop)] {
        let through_jit = |module: &dyn Fn(&str, usize) -> Module| {
            let mut jit = Jit::new(&target, &options).unwrap();
            median(|name, round| _ = black_box(jit.add(&module(name, round)).map(|_| jit.address(name)).unwrap()))
        };
        let texts: Vec<_> =
            (0..ROUNDS).map(|it| build(&target, &format!("f{it}"), it as i64).to_text().unwrap()).collect();
        let from_text = |name: &str, round: usize| Module::new(name, &*texts[round]);
        let (built, read) = (through_jit(&|name, round| build(&target, name, round as i64)), through_jit(&from_text));
        let loaded = median(|name, round| drop(target.load(&[from_text(name, round)], &options, &[]).unwrap()));
        println!(
            "{shape}: {built:.1} us from a builder, {read:.1} from text, {loaded:.1} by `Target::load`; ratio {:.2}",
            built / loaded
        );
    }
}
