//! The functions that [`super::operations`] tries to compile.

use base::Result;
use ir::{Attributes, Call, CallExit, Callee, Cast, Definition, FunctionBuilder, Module, Operand, Type, Variable};
use ops::{CondCode, Op};
use target::Target;

use crate::building::{Shorthands, declare_nounwind, new_module};

/// Builds the instructions of a probe, and gives what it returns.
pub(super) type Body = fn(&mut Probe<'_>) -> Operand;

/// A function of two words, `a` and `b`, and a pointer, which returns a word.
pub(super) struct Probe<'b> {
    pub code: FunctionBuilder<'b, 'static>,
    /// The integer that is as wide as a pointer.
    pub word: Type,
    pub a: Operand,
    pub b: Operand,
    pub pointer: Operand,
    is_variadic: bool,
}

pub(super) fn module(target: &Target, body: Body) -> Result<Module<'static>> {
    let mut module = new_module("probe", target);
    let word = Type::int(target.pointer_bits);
    let id = declare_nounwind(&mut module, "probe", word, &[word, word, Type::PTR]);
    let mut code = module.define(id);
    let [a, b, pointer] = [0, 1, 2].map(|position| code.argument(position));
    let mut probe = Probe { code, word, a, b, pointer, is_variadic: false };
    let result = body(&mut probe);
    probe.code.ret(Some(result));
    probe.code.edit_function(id, |function| function.variadic = probe.is_variadic);
    probe.code.finish();
    module.finish()
}

impl Probe<'_> {
    pub fn binary(&mut self, op: Op) -> Operand {
        self.code.binary(op, self.a, self.b)
    }

    pub fn comparison(&mut self, predicate: CondCode) -> Operand {
        let truth = self.code.compare(predicate, self.a, self.b);
        self.code.convert(Op::ZeroExtend, truth, self.word)
    }

    fn a_equals(&mut self, number: i64) -> Operand {
        let number = self.code.int(self.word, number);
        self.code.compare(CondCode::Eq, self.a, number)
    }

    fn double_word(&self) -> Type {
        Type::int(2 * self.word.bits())
    }

    fn allocate(&mut self, ty: Type) -> Operand {
        let one = self.code.int(Type::I32, 1);
        let align_log2 = self.code.aligned(ty).align_log2;
        self.code.alloca(ty, one, align_log2)
    }

    fn call_external(&mut self, argument: Operand) -> Operand {
        let callee = self.code.declare("function", self.word, &[argument.ty]);
        self.code.call(callee, &[argument])
    }

    pub fn store(&mut self) -> Operand {
        self.code.plain_store(self.a, self.pointer);
        self.a
    }

    pub fn global_address(&mut self) -> Operand {
        let variable = Variable { ty: Type::I8, is_constant: false, initializer: None };
        let id = self.code.add_global(&b"variable"[..], Definition::Variable(variable));
        let address = self.code.address_of(id);
        self.code.cast(Cast::PointerToInt, address, self.word)
    }

    pub fn branch(&mut self) -> Operand {
        let is_zero = self.a_equals(0);
        let [yes, no] = [(); 2].map(|()| self.code.new_block());
        self.code.branch(is_zero, yes, no);
        self.code.switch_to(yes);
        self.code.volatile_store(self.b, self.pointer);
        self.code.jump(no);
        self.code.switch_to(no);
        self.a
    }

    pub fn local_address(&mut self) -> Operand {
        let local = self.allocate(self.word);
        self.code.volatile_store(local, self.pointer);
        self.a
    }

    pub fn call(&mut self) -> Operand {
        let result = self.call_external(self.b);
        self.code.binary(Op::Add, result, self.a)
    }

    pub fn indirect_call(&mut self) -> Operand {
        let arguments = [(self.b, Attributes::default())];
        self.code.call_with(Call::new(Callee::Operand), Some(self.pointer), self.word, &arguments, CallExit::Next)
    }

    pub fn select(&mut self) -> Operand {
        let is_one = self.a_equals(1);
        let three = self.code.int(self.word, 3);
        self.code.select(is_one, self.b, three)
    }

    pub fn load_byte(&mut self) -> Operand {
        let byte = self.code.plain_load(Type::I8, self.pointer);
        self.code.convert(Op::SignExtend, byte, self.word)
    }

    pub fn store_byte(&mut self) -> Operand {
        let one = self.code.int(Type::I8, 1);
        self.code.plain_store(one, self.pointer);
        self.a
    }

    pub fn wide_arithmetic(&mut self) -> Operand {
        let wide = self.code.plain_load(self.double_word(), self.pointer);
        let sum = self.code.binary_with(Op::Add, wide, 77);
        let shifted = self.code.binary_with(Op::Sra, sum, 3);
        self.code.plain_store(shifted, self.pointer);
        self.a
    }

    pub fn floating_point(&mut self) -> Operand {
        let number = self.code.convert(Op::SintToFp, self.a, Type::float(64));
        let three = self.code.float(number.ty, 3.0);
        let third = self.code.binary(Op::FDiv, number, three);
        self.code.convert(Op::FpToSint, third, self.word)
    }

    pub fn computed_jump(&mut self) -> Operand {
        let there = self.code.new_block();
        self.code.indirect_jump(self.pointer, &[there]);
        self.code.switch_to(there);
        self.a
    }

    pub fn large_frame(&mut self) -> Operand {
        let small = self.allocate(self.word);
        let element = self.double_word();
        let array = self.code.array_type(element, 100);
        let large = self.allocate(array);
        self.call_external(large);
        self.code.volatile_store(self.a, small);
        self.a
    }

    pub fn dynamic_alloca(&mut self) -> Operand {
        let array = self.code.alloca(Type::I8, self.a, 0);
        self.call_external(array)
    }

    pub fn variable_arguments(&mut self) -> Operand {
        self.is_variadic = true;
        self.code.intrinsic("llvm.va_start", Type::VOID, &[self.pointer]);
        self.code.va_arg(self.pointer, self.word)
    }
}
