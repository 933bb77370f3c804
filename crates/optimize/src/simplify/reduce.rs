//! The ways to a simpler value that are no rules: they hold for any type, or look at more than the operands.

use ir::{Opcode, Type};
use ops::{CondCode, Op};

use super::{Simplifier, fold};
use crate::graph::{Effects, Kind, Value};

impl Simplifier<'_, '_> {
    /// It may also change the node in place, or remove one that has no value.
    pub(super) fn reduce(&mut self, value: Value) -> Option<Value> {
        let operand = |position| self.function.operand(value, position);
        match self.function[value].kind {
            Kind::Apply(op) => self.apply(value, op),
            Kind::Compare(code) => self.compare(value, code),
            Kind::Select => self.select(value, [0, 1, 2].map(operand)),
            Kind::PointerToInt => self.pointer_cast(value, Kind::IntToPointer),
            Kind::IntToPointer => self.pointer_cast(value, Kind::PointerToInt),
            Kind::Offset(bytes) => self.offset(operand(0), bytes),
            Kind::Index(stride) => self.index(operand(0), operand(1), stride),
            Kind::Extract(index) => self.extract(value, operand(0), index),
            Kind::Insert(index) => self.insert(value, index),
            Kind::Unmask => self.unmask([0, 1, 2].map(operand)),
            Kind::Load { .. } => self.load(value),
            Kind::Store { .. } => self.store(value),
            Kind::Call(_) => self.call(value),
            Kind::Other(Opcode::Always(holds)) if self.function[value].ty == Type::I1 => {
                Some(self.function.truth(holds))
            }
            Kind::Other(Opcode::ExtractElement) => self.lane(operand(0), operand(1)),
            _ => None,
        }
    }

    fn folded(&mut self, value: Value) -> Option<Value> {
        let number = fold(self.function, value, |operand| self.function.int(operand))?;
        Some(self.function.number(self.function[value].ty, number))
    }

    /// Puts a constant on the right. Returns whether it has exchanged the operands.
    fn order_operands(&mut self, value: Value) -> bool {
        let start = self.function[value].operands.start as usize;
        let [left, right] = [0, 1].map(|at| self.function[self.function.operands[start + at]].kind.is_constant());
        if left && !right {
            self.function.operands.swap(start, start + 1);
        }
        left && !right
    }

    /// Each use of `undef` may be any number, and zero folds best.
    fn define_operands(&mut self, value: Value) {
        for at in self.function[value].operands.range() {
            let operand = self.function[self.function.operands[at]];
            if operand.kind == Kind::Undef && operand.ty.is_scalar_int() {
                self.function.operands[at] = self.function.number(operand.ty, 0);
            }
        }
    }

    fn apply(&mut self, value: Value, op: Op) -> Option<Value> {
        let (ty, first) = (self.function[value].ty, self.function.operand(value, 0));
        match (op, self.function[first].kind) {
            (Op::Truncate | Op::Bitcast, Kind::Undef) => return Some(self.function.undef(ty)),
            (Op::Bitcast, _) if self.function[first].ty == ty => return Some(first),
            (Op::Bitcast, Kind::Apply(Op::Bitcast)) => {
                return Some(self.make(Kind::Apply(op), ty, &[self.function.operand(first, 0)]));
            }
            (Op::Freeze, Kind::Undef) => return Some(self.function.zero(ty)),
            (Op::Freeze, Kind::Apply(Op::Freeze) | Kind::Float(_) | Kind::Global(..)) => return Some(first),
            _ => {}
        }
        if ty.is_vector() {
            return None;
        }
        if op.commutes() {
            self.order_operands(value);
        }
        if ty.is_float() || self.function[first].ty.is_float() {
            return self.fold_float(value);
        }
        self.define_operands(value);
        if self.function[value].effects == Effects::PINNED {
            self.function.update_effects(value);
        }
        self.folded(value).or_else(|| self.fold_wide(value, op)).or_else(|| self.rewrite(value))
    }

    /// What promotion makes of the bytes of a wide variable.
    fn fold_wide(&mut self, value: Value, op: Op) -> Option<Value> {
        let bits = |operand: Value| match self.function[operand].kind {
            Kind::Int(number) => Some(base::Wide::from_i64(self.function[operand].ty.bits(), number)),
            Kind::Constant(constant) => {
                self.function.scope().bits(ir::Operand::new(self.function[operand].ty, constant))
            }
            _ => None,
        };
        let ty = Some(self.function[value].ty).filter(|ty| ty.is_scalar_int())?;
        let (left, right) = (bits(self.function.operand(value, 0))?, bits(*self.function.operands(value).last()?)?);
        let amount = || right.to_i64().and_then(|it| u32::try_from(it).ok()).filter(|&it| it < ty.bits());
        let result = match op {
            Op::Add => left.wrapping_add(&right),
            Op::Sub => left.wrapping_sub(&right),
            Op::Mul => left.wrapping_mul(&right),
            Op::And => left.bitwise(&right, |one, other| one & other),
            Op::Or => left.bitwise(&right, |one, other| one | other),
            Op::Xor => left.bitwise(&right, |one, other| one ^ other),
            Op::Shl => left.shifted_left(amount()?),
            Op::Srl | Op::Sra => left.shifted_right(amount()?, op == Op::Sra),
            Op::Truncate | Op::ZeroExtend => left.zero_extended(ty.bits()),
            Op::SignExtend => left.sign_extended(ty.bits()),
            _ => return None,
        };
        Some(self.function.with_bits(ty, &result))
    }

    fn compare(&mut self, value: Value, mut code: CondCode) -> Option<Value> {
        if self.function[value].ty.is_vector() {
            return None;
        }
        if self.order_operands(value) {
            code = code.swapped();
            self.function[value].kind = Kind::Compare(code);
        }
        if self.function[self.function.operand(value, 0)].ty.is_float() {
            return self.fold_float(value);
        }
        self.define_operands(value);
        let [left, right] = [0, 1].map(|position| self.function.operand(value, position));
        let outcome = match self.function.int(left).zip(self.function.int(right)) {
            Some((left, right)) => Some(code.compare(left, right)),
            None if left == right => Some(code.compare(0, 0)),
            None => self.decide(code, left, right),
        };
        match outcome {
            Some(holds) => Some(self.function.truth(holds)),
            None if self.function[left].ty.is_pointer() => self.compare_pointers(code, left, right),
            None => self.rewrite(value),
        }
    }

    /// What a truth value is the negation of.
    pub(super) fn negated(&self, truth: Value) -> Option<Value> {
        let is_not = self.function[truth].kind == Kind::Apply(Op::Xor)
            && self.function.int(self.function.operand(truth, 1)) == Some(-1);
        is_not.then(|| self.function.operand(truth, 0))
    }

    fn select(&mut self, value: Value, [condition, chosen, otherwise]: [Value; 3]) -> Option<Value> {
        let kinds = [condition, chosen, otherwise].map(|operand| self.function[operand].kind);
        match kinds {
            [Kind::Int(0) | Kind::Undef, ..] | [_, Kind::Undef, _] => Some(otherwise),
            [Kind::Int(_), ..] | [.., Kind::Undef] => Some(chosen),
            _ if chosen == otherwise => Some(chosen),
            _ if let Some(inner) = self.negated(condition) => Some(self.make_with(
                Kind::Select,
                self.function[value].ty,
                &[inner, otherwise, chosen],
                self.function[value].flags,
            )),
            _ => self.rewrite(value),
        }
    }

    fn pointer_cast(&mut self, value: Value, inverse: Kind) -> Option<Value> {
        let (ty, operand) = (self.function[value].ty, self.function.operand(value, 0));
        match self.function[operand].kind {
            Kind::Undef => Some(self.function.undef(ty)),
            kind if kind == inverse => {
                Some(self.function.operand(operand, 0)).filter(|&inner| self.function[inner].ty == ty)
            }
            _ => self.folded(value),
        }
    }

    fn extract(&mut self, value: Value, mut whole: Value, index: u32) -> Option<Value> {
        const DEEPEST: usize = 32;
        let first = whole;
        for _ in 0..DEEPEST {
            match self.function[whole].kind {
                Kind::Insert(own) if own == index => return Some(self.function.operand(whole, 1)),
                Kind::Insert(_) => whole = self.function.operand(whole, 0),
                _ => break,
            }
        }
        let constant = self.function.element(whole, index.into());
        constant
            .or_else(|| (whole != first).then(|| self.make(Kind::Extract(index), self.function[value].ty, &[whole])))
    }

    /// A pair that is put together from the members of another is that one.
    fn insert(&mut self, value: Value, index: u32) -> Option<Value> {
        let function = &*self.function;
        let source = |insert: Value, index: u32| {
            let member = (function[insert].kind == Kind::Insert(index)).then(|| function.operand(insert, 1))?;
            (function[member].kind == Kind::Extract(index)).then(|| function.operand(member, 0))
        };
        let is_pair = |&whole: &Value| {
            function[whole].ty == function[value].ty && function.scope().member_count(function[value].ty) == 2
        };
        source(value, index)
            .filter(is_pair)
            .filter(|&whole| source(function.operand(value, 0), index ^ 1) == Some(whole))
    }

    fn unmask(&mut self, [value, fill, mask]: [Value; 3]) -> Option<Value> {
        if value == fill || self.function[fill].kind == Kind::Undef {
            return Some(value);
        }
        let Kind::Constant(constant) = self.function[mask].kind else { return None };
        let lanes = self.function.scope().uniform_integer(ir::Operand::new(self.function[mask].ty, constant))?;
        Some(if lanes == 0 { fill } else { value })
    }

    fn lane(&mut self, vector: Value, index: Value) -> Option<Value> {
        let lanes = self.function[vector].ty.min_lanes();
        let number = u32::try_from(self.function.int(index)?).ok().filter(|&number| number < lanes)?;
        match self.function[vector].kind {
            Kind::Other(Opcode::InsertElement) if self.function.operand(vector, 2) == index => {
                Some(self.function.operand(vector, 1))
            }
            _ => self.function.element(vector, number.into()),
        }
    }
}
