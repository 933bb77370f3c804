//! What C must say in wider lanes, and vector units do in narrow ones.

use ops::{Extension, Op, Vt};

use crate::dag::{Emit, Value};
use crate::legalize::Legalizer;

impl Legalizer<'_, '_> {
    /// The upper half of a product, or a rounded mean, that a `Truncate` to `vt` ends.
    pub(super) fn narrow_idiom(&mut self, vt: Vt, input: Value) -> Option<Value> {
        let [wide, amount] = self.dag.as_op(input, Op::Srl).or_else(|| self.dag.as_op(input, Op::Sra))?;
        let (amount, bits) = (self.dag.unsigned(amount)?, self.dag.vt(wide).bits());
        let (op, operands) = match self.dag[wide].op {
            Op::Mul if amount == vt.bits().into() && bits >= 2 * vt.bits() => {
                let factors: [Value; 2] = self.dag.as_op(wide, Op::Mul)?;
                let ways = [(Op::MulHu, Op::ZeroExtend), (Op::MulHs, Op::SignExtend)];
                let (op, _) = ways
                    .into_iter()
                    .find(|&(_, extension)| factors.iter().all(|&it| self.is_widened(it, extension, vt)))?;
                (op, factors)
            }
            Op::Add if amount == 1 => (
                Op::AverageUp,
                self.rounded_sum(wide)
                    .filter(|terms| terms.iter().all(|&it| self.is_widened(it, Op::ZeroExtend, vt)))?,
            ),
            _ => return None,
        };
        let piece = self.piece_type(vt);
        if !piece.is_vector() || !self.has(op, piece, &[piece; 2]) {
            return None;
        }
        let narrow = |operand: Value| {
            if self.dag.is_constant(operand) {
                self.resize(operand, vt, Extension::Any)
            } else {
                self.dag.operand(operand, 0)
            }
        };
        let operands = operands.map(narrow);
        Some(self.op(op, vt, &operands))
    }

    /// The distance between two unsigned numbers, which an `Abs` takes.
    pub(in crate::legalize) fn narrow_distance(&mut self, value: Value) -> Option<Value> {
        let (vt, terms) = (self.dag.vt(value), self.dag.as_op::<2>(self.dag.operand(value, 0), Op::Sub)?);
        let [Some([left]), Some([right])] = terms.map(|term| self.dag.as_op(term, Op::ZeroExtend)) else { return None };
        let piece = self.piece_type(self.dag.vt(left));
        if self.dag.vt(left) != self.dag.vt(right) || !piece.is_vector() || !self.has(Op::USubSat, piece, &[piece; 2]) {
            return None;
        }
        let [above, below] = [[left, right], [right, left]].map(|[from, less]| self.binary(Op::USubSat, from, less));
        let distance = self.binary(Op::Or, above, below);
        Some(self.resize(distance, vt, Extension::Zero))
    }

    /// Whether the value is one of type `vt`, extended in this way.
    fn is_widened(&self, value: Value, extension: Op, vt: Vt) -> bool {
        match self.dag.as_op(value, extension) {
            Some([narrow]) => self.dag.vt(narrow) == vt,
            None if !self.dag.is_constant(value) => false,
            None if extension == Op::ZeroExtend => self.dag.fits_unsigned(value, vt.bits()),
            None => self.dag.fits_signed(value, vt.bits()),
        }
    }

    /// `a` and `b`, if the value is `a + b + 1` in any order.
    fn rounded_sum(&self, sum: Value) -> Option<[Value; 2]> {
        let [left, right] = self.dag.as_op(sum, Op::Add)?;
        [(left, right), (right, left)].into_iter().find_map(|(inner, outer)| {
            let [first, second] = self.dag.as_op(inner, Op::Add)?;
            let is_one = |term| self.dag.signed(term) == Some(1);
            if is_one(outer) { Some([first, second]) } else { is_one(second).then_some([first, outer]) }
        })
    }
}
