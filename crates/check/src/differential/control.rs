//! Random statements that branch, loop or call.

use ir::{GlobalId, Operand, Type, mangled};
use ops::{CondCode, Op};

use super::generator::Generator;
use super::statements::Theme;
use crate::building::{I16, Shorthands};

impl Generator<'_> {
    /// A few statements whose values are of no use afterwards, but for one of type `ty`.
    fn nested(&mut self, ty: Type, theme: &Theme, most: u64) -> Operand {
        let outer = self.values.len();
        for _ in 0..self.random.below(most + 1) {
            let value = self.statement(theme, 1);
            self.values.push(value);
        }
        let result = self.operand(ty);
        self.values.truncate(outer);
        result
    }

    /// A branch or a switch, whose arms meet again in a PHI.
    pub fn diamond(&mut self, ty: Type, theme: &Theme) -> Operand {
        let count = self.random.pick(&[2, 2, 6]);
        let compared = self.random.pick(&[&theme.integers[..], &theme.floats].concat());
        let arms: Vec<_> = (0..count).map(|_| self.code.new_block()).collect();
        let join = self.code.new_block();
        if count == 2 {
            let condition = self.condition(compared);
            self.code.branch(condition, arms[0], arms[1]);
        } else {
            let any = self.input(I16);
            let spread = self.random.pick(&[1, 37]);
            let tested = self.code.binary_with(Op::And, any, 7);
            let cases: Vec<_> =
                (0..).zip(&arms[1..]).map(|(case, &arm)| (self.code.int(I16, case * spread), arm)).collect();
            self.code.switch(tested, arms[0], &cases);
        }
        self.code.switch_to(join);
        let phi = self.code.phi(ty);
        for arm in arms {
            self.code.switch_to(arm);
            let value = self.nested(ty, theme, 2);
            self.code.add_incoming(phi, value, self.code.current_block());
            self.code.jump(join);
        }
        self.code.switch_to(join);
        phi
    }

    /// Three turns of a loop that carries two values, of which one is the other's of the turn before.
    pub fn counted_loop(&mut self, ty: Type, theme: &Theme) -> Operand {
        let [first, second] = [self.operand(ty), self.operand(ty)];
        let counted = if ty.is_scalar_int() && ty.bits() >= 8 { ty } else { Type::I8 };
        let factor = self.operand(counted);
        let start = self.random.below(9) as i64;
        let step = self.random.pick(&[1, 1, 4, -3]);
        let [initial, last] = [start, start + 3 * step].map(|count| self.code.int(counted, count));
        let [before, head, done] = [self.code.current_block(), self.code.new_block(), self.code.new_block()];
        self.code.jump(head);
        self.code.switch_to(head);
        let [counter, newer, older] = [counted, ty, ty].map(|ty| self.code.phi(ty));
        self.values.push(newer);
        let term = self.loop_term(ty, theme, counter, factor);
        self.values.pop();
        let next = self.code.binary(if ty.is_float() { Op::FAdd } else { Op::Xor }, older, term);
        let count = self.code.binary_with(Op::Add, counter, step);
        let again = self.code.compare(CondCode::Ne, count, last);
        self.code.branch(again, head, done);
        for (phi, entering, carried) in [(counter, initial, count), (newer, first, next), (older, second, newer)] {
            self.code.add_incoming(phi, entering, before);
            self.code.add_incoming(phi, carried, head);
        }
        self.code.switch_to(done);
        next
    }

    /// What one turn computes, with products of the counter as an unrolled loop has them.
    fn loop_term(&mut self, ty: Type, theme: &Theme, counter: Operand, factor: Operand) -> Operand {
        let most = self.random.pick(&[2, 8]);
        let mut term = self.nested(ty, theme, most);
        for offset in (0..self.random.below(4) as i64).filter(|_| counter.ty == ty) {
            let index = self.code.binary_with(Op::Add, counter, offset);
            let product = self.code.binary(Op::Mul, if offset == 0 { counter } else { index }, factor);
            term = self.code.binary(Op::Xor, term, product);
        }
        term
    }

    /// A call that returns one of many arguments.
    pub fn call(&mut self, ty: Type, theme: &Theme) -> Operand {
        let types = [&theme.integers[..], &theme.floats, &[ty]].concat();
        let mut types: Vec<Type> = (0..self.random.below(11)).map(|_| self.random.pick(&types)).collect();
        let position = self.random.below(types.len() as u64 + 1) as usize;
        types.insert(position, ty);
        let callee = self.picker(&types, position);
        let arguments: Vec<_> = types.iter().map(|&ty| self.operand(ty)).collect();
        self.code.call(callee, &arguments)
    }

    /// The function with these parameters that returns the one at `position`.
    fn picker(&mut self, parameters: &[Type], position: usize) -> GlobalId {
        let suffix: String = parameters.iter().map(|&ty| format!(".{}", mangled(ty))).collect();
        let name = format!("pick{position}{suffix}");
        self.code.global_named(&name).unwrap_or_else(|| {
            let id = self.code.declare(name, parameters[position], parameters);
            let mut callee = self.code.define(id);
            let picked = callee.argument(position);
            callee.ret(Some(picked));
            callee.finish();
            id
        })
    }
}
