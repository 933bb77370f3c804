//! Folding a vector's lanes into one.

use ops::{CondCode, Extension, Op, Vt};

use super::Lanes;
use crate::dag::{Emit, Value};
use crate::legalize::Legalizer;
use crate::legalize::branches::Comparison;

impl Legalizer<'_, '_> {
    pub(super) fn reduce(&mut self, value: Value) -> Option<Value> {
        let (node, vector) = (self.dag[value], *self.dag.operands(value).last()?);
        let (join, vt) = (node.reduction(), self.dag.vt(vector));
        let (wide, count) = (self.promoted_type(node.vt), vt.lanes());
        let combine =
            |this: &mut Self, left, right| this.op_with_flags(join, this.dag.vt(left), &[left, right], node.flags);
        let scalar = if node.op == Op::ReduceInOrder || !self.piece_type(vt).is_vector() && !self.holds_wide_mask(vt) {
            let (start, first) =
                if node.op == Op::Reduce { (self.extract(vector, 0), 1) } else { (self.dag.operand(value, 0), 0) };
            (first..count).fold(start, |total, lane| {
                let next = self.extract(vector, lane);
                combine(self, total, next)
            })
        } else if vt.bits() == 1 {
            self.reduce_mask(join, vector)
        } else if wide != node.vt && self.would_cover(Op::Reduce, wide, &[vector], node.payload) {
            self.remake(value, wide, None)
        } else {
            let [low, high] = [0, count / 2].map(|first| self.slice(vector, first, count / 2));
            let folded = if count == 2 { self.fold_pair(vector, join, node.flags) } else { combine(self, low, high) };
            let total =
                if count <= 3 { self.extract(folded, 0) } else { self.remake(value, vt.element(), Some(&[folded])) };
            let last = self.extract(vector, count - 1);
            if count % 2 == 1 { combine(self, total, last) } else { total }
        };
        Some(if node.vt.is_int() { self.resize(scalar, node.vt, Extension::Any) } else { scalar })
    }

    /// Joins two lanes in lane 0, without leaving the vector unit.
    fn fold_pair(&mut self, vector: Value, join: Op, flags: ops::Flags) -> Value {
        let high = self.slice(vector, 1, 2);
        self.op_with_flags(join, self.dag.vt(vector), &[vector, high], flags)
    }

    /// Whether one number is above or below all of some constants, or any, is settled by the most extreme of them.
    fn decisive_lane(&mut self, join: Op, mask: Value) -> Option<Value> {
        let Comparison { code, left, right } = self.comparison(mask).filter(|_| matches!(join, Op::And | Op::Or))?;
        let vt = Some(self.dag.vt(left)).filter(|vt| vt.is_int() && vt.bits() <= 64 && !code.is_equality())?;
        let [scalar] = self.dag.as_op(left, Op::Splat)?;
        let lanes: Lanes =
            (0..vt.lanes() as usize).map(|lane| self.dag.constant_lane(right, lane)).collect::<Option<_>>()?;
        // If `a` stands in the relation to `b`, then so does whatever stands in it to `a`.
        let bound = lanes.into_iter().reduce(|a, b| if code.compare(a, b) == (join == Op::And) { a } else { b })?;
        let scalar = self.resize(scalar, vt.element(), Extension::Any);
        Some(self.compare_with(code, scalar, bound))
    }

    fn reduce_mask(&mut self, join: Op, mask: Value) -> Value {
        if let Some(decisive) = self.decisive_lane(join, mask) {
            return decisive;
        }
        let count = self.dag.vt(mask).lanes();
        let vt = self.promoted_type(Vt::int(count.max(8)));
        let bits = self.mask_bits(mask, vt);
        match join {
            Op::Or | Op::UMax | Op::SMin => self.compare_with(CondCode::Ne, bits, 0),
            Op::Add | Op::Xor => {
                let set = self.unary(Op::Ctpop, bits);
                self.resize(set, Vt::I1, Extension::Any)
            }
            _ => {
                let all = self.ones(vt, count);
                self.compare(CondCode::Eq, bits, all)
            }
        }
    }
}
