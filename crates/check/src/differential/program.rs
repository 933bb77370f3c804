//! A whole program of random cases: their data, their functions, and the code that prints their values.

use base::Result;
use ir::{FunctionBuilder, GlobalId, Module, ModuleBuilder, Operand, Type};
use ops::{CondCode, Op};

use super::Case;
use super::generator::{DATA_BYTES, Generator, SCRATCH_BYTES, in_whole_bytes};
use crate::Subject;
use crate::building::{I16, NumberType, Shorthands, aligned_to, c_int, new_module};
use crate::random::Random;

/// That of the data, and of the place where values are shown.
const ALIGNMENT: u64 = 16;

/// It runs the cases in turn. Their functions come first.
pub(super) fn program(cases: &[Case], subject: &Subject<'_>) -> Result<Module<'static>> {
    let mut module = new_module("case.ll", subject.target);
    let int = c_int(subject.target);
    let functions: Vec<_> =
        cases.iter().map(|case| module.declare(format!("case{}", case.seed), Type::VOID, &[])).collect();
    define_main(&mut module, int, &functions);
    let show = define_show(&mut module, int);
    let bytes = random_bytes();
    let data = define_bytes(&mut module, "data", &bytes);
    let scratch = define_bytes(&mut module, "scratch", &bytes[..SCRATCH_BYTES as usize]);
    for (case, id) in cases.iter().zip(functions) {
        let generator = Generator { code: module.define(id), random: Random(0), values: Vec::new(), data, scratch };
        define_case(generator, case, subject, show);
    }
    module.finish()
}

/// Runs of equal bytes make the numbers at which things go wrong.
fn random_bytes() -> Vec<u8> {
    let mut random = Random(1);
    let mut byte = 0;
    let next = |_| {
        let any = random.next() as u8;
        byte = random.pick(&[byte, byte, byte, 0, 0xff, 0x80, 0x7f, 1, any, any, any]);
        byte
    };
    (0..DATA_BYTES).map(next).collect()
}

fn define_bytes(module: &mut ModuleBuilder<'_>, name: &str, bytes: &[u8]) -> Operand {
    let initializer = module.bytes(bytes);
    let id = module.variable(name, initializer, false);
    module.edit_global(id, |global| global.align = Some(ALIGNMENT));
    module.address_of(id)
}

fn define_main(module: &mut ModuleBuilder<'_>, int: Type, cases: &[GlobalId]) {
    let id = module.declare("main", int, &[]);
    let mut code = module.define(id);
    for &case in cases {
        code.call(case, &[]);
    }
    let status = code.zero(int);
    code.ret(Some(status));
    code.finish();
}

/// It prints a line for each statement. All come at the end, so that many values are live at once.
fn define_case(mut generator: Generator<'_>, case: &Case, subject: &Subject<'_>, show: GlobalId) {
    let theme = case.theme(subject);
    let entry = generator.code.current_block();
    let start = generator.code.new_block();
    generator.code.switch_to(start);
    for &statement in &case.kept {
        generator.random = Random(Random(case.seed).next() ^ statement.wrapping_mul(0x1234_5678_9abc_def1));
        let value = generator.statement(&theme, 0);
        generator.values.push(value);
    }
    let Generator { mut code, values, .. } = generator;
    let end = code.current_block();

    // Only now is it known how much room the largest value needs.
    code.switch_to(entry);
    let room = values.iter().map(|value| in_whole_bytes(value.ty).bytes()).max().unwrap_or(1);
    let array = code.array_type(Type::I8, room.into());
    let one = code.int(Type::I32, 1);
    let place = code.alloca(array, one, ALIGNMENT.ilog2() as u8);
    code.jump(start);

    code.switch_to(end);
    for value in values {
        let whole = code.convert(Op::ZeroExtend, value, in_whole_bytes(value.ty));
        code.store(whole, place, aligned_to(ALIGNMENT));
        let count = code.int(I16, whole.ty.bytes().into());
        code.call(show, &[place, count]);
    }
    code.ret(None);
    code.finish();
}

/// `show(bytes, count)` prints a line of bytes.
fn define_show(module: &mut ModuleBuilder<'_>, int: Type) -> GlobalId {
    let id = module.declare("show", Type::VOID, &[Type::PTR, I16]);
    let putchar = module.declare("putchar", int, &[int]);
    let mut code = module.define(id);
    let [bytes, count] = [0, 1].map(|position| code.argument(position));
    let [entry, next, done] = [code.current_block(), code.new_block(), code.new_block()];
    code.jump(next);

    code.switch_to(next);
    let index = code.phi(I16);
    let address = code.gep(Type::I8, bytes, &[index]);
    for letter in letters(&mut code, address, int) {
        code.call(putchar, &[letter]);
    }
    let after = code.binary_with(Op::Add, index, 1);
    let has_more = code.compare(CondCode::Ult, after, count);
    code.branch(has_more, next, done);
    let zero = code.zero(I16);
    code.add_incoming(index, zero, entry);
    code.add_incoming(index, after, next);

    code.switch_to(done);
    let newline = code.int(int, b'\n'.into());
    code.call(putchar, &[newline]);
    code.ret(None);
    code.finish();
    id
}

/// A byte as two letters from `a` to `p`, made without a branch that an undefined byte could sway.
fn letters(code: &mut FunctionBuilder<'_, '_>, address: Operand, int: Type) -> [Operand; 2] {
    let byte = code.plain_load(Type::I8, address);
    let wide = code.convert(Op::ZeroExtend, byte, int);
    let halves = [code.binary_with(Op::Srl, wide, 4), code.binary_with(Op::And, wide, 15)];
    halves.map(|half| code.binary_with(Op::Add, half, b'a'.into()))
}
