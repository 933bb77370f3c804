//! Rewrites of floating-point arithmetic. They look at operands as the builder made them, since negations and
//! extremes are hard to recognize once they have been expanded.

use ops::{CondCode, Flags, Op, Vt};

use super::{Legalizer, expand};
use crate::dag::{Emit, Value};

impl Legalizer<'_, '_> {
    /// Whether the value is a negation, or a product with one that nothing else needs.
    fn is_negated(&self, value: Value) -> bool {
        let is_negation = |&factor: &Value| self.dag[factor].op == Op::FNeg;
        let is_private = || self.scratch.uses.of(value).count == 1 && self.dag[value].block == self.dag.current;
        is_negation(&value)
            || self
                .dag
                .as_op(value, Op::FMul)
                .is_some_and(|factors: [Value; 2]| factors.iter().any(is_negation) && is_private())
    }

    /// The value with the opposite sign, if [`Self::is_negated`]; else itself.
    fn without_negation(&mut self, value: Value) -> Value {
        let node = self.dag[value];
        match *self.dag.operands(value) {
            _ if !self.is_negated(value) => value,
            [left, right] => {
                let (negation, other) = if self.dag[left].op == Op::FNeg { (left, right) } else { (right, left) };
                self.op_with_flags(Op::FMul, node.vt, &[self.dag.operand(negation, 0), other], node.flags)
            }
            _ => self.dag.operand(value, 0),
        }
    }

    /// Brings the negations of a multiply-add to where a subtraction, or a fused instruction, does them for nothing.
    pub(super) fn combine_negation(&mut self, value: Value) -> Option<Value> {
        let (node, operands) = (self.dag[value], self.dag.as_op::<3>(value, Op::FMulAdd)?);
        let is_negated = operands.map(|operand| self.is_negated(operand));
        let is_subtracted = is_negated[0] != is_negated[1];
        if !is_negated.contains(&true) {
            return None;
        }
        if self.has(Op::Fma, node.vt, &[node.vt; 3]) {
            let [mut left, right, mut addend] = operands.map(|operand| self.without_negation(operand));
            left = if is_subtracted { self.unary(Op::FNeg, left) } else { left };
            addend = if is_negated[2] { self.unary(Op::FNeg, addend) } else { addend };
            return Some(self.op_with_flags(Op::Fma, node.vt, &[left, right, addend], node.flags));
        }
        if is_subtracted == is_negated[2] {
            return None;
        }
        let [left, right, addend] = operands.map(|operand| self.without_negation(operand));
        let product = self.binary(Op::FMul, left, right);
        let [minuend, subtrahend] = if is_subtracted { [addend, product] } else { [product, addend] };
        Some(self.binary(Op::FSub, minuend, subtrahend))
    }

    /// Whether the value is certainly no NaN.
    fn is_number(&self, value: Value, depth: u32) -> bool {
        let node = &self.dag[value];
        match (node.op, node.vt.element()) {
            (Op::ConstantFp | Op::ConstantSplat, Vt::F32) => !f32::from_bits(node.number() as u32).is_nan(),
            (Op::ConstantFp | Op::ConstantSplat, Vt::F64) => !f64::from_bits(node.number() as u64).is_nan(),
            (Op::SintToFp | Op::UintToFp, _) => true,
            (Op::FMinNum | Op::FMaxNum | Op::FMinimumNum | Op::FMaximumNum, _) => {
                depth > 0 && self.dag.operands(value).iter().any(|&operand| self.is_number(operand, depth - 1))
            }
            _ => false,
        }
    }

    /// An extreme needs no test for NaN if it can fall back on an operand that is none.
    pub(super) fn combine_extreme(&mut self, value: Value) -> Option<Value> {
        let (node, [left, right]) = (self.dag[value], *self.dag.operands(value).first_chunk()?);
        let orders_zeros = matches!(node.op, Op::FMinimumNum | Op::FMaximumNum);
        if orders_zeros && !node.flags.has(Flags::NO_SIGNED_ZEROS) {
            return None;
        }
        let (number, other) =
            [(right, left), (left, right)].into_iter().find(|&(number, _)| self.is_number(number, 2))?;
        let piece = if node.vt.is_vector() { self.piece_type(node.vt) } else { node.vt };
        (self.is_legal(piece) && !self.has(node.op, piece, &[piece; 2]))
            .then(|| expand::outermost(self, matches!(node.op, Op::FMinNum | Op::FMinimumNum), number, other))
    }

    /// A test for NaN needs no constant.
    pub(super) fn combine_order(&mut self, value: Value, left: Value, right: Value) -> Option<Value> {
        let code = Some(self.dag[value].condition()).filter(|code| matches!(code, CondCode::Ord | CondCode::Uno))?;
        (left != right && self.is_number(right, 0)).then(|| self.compare_as(self.dag.vt(value), code, left, left))
    }
}
