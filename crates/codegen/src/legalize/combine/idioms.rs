//! What C must say in wider lanes, and vector units do in narrow ones.

use ops::{Extension, Op, Vt};

use crate::dag::{Emit, Value};
use crate::legalize::Legalizer;

/// The upper half of a product, or a rounded mean, that a `Truncate` to `vt` ends.
pub fn narrow_idiom(out: &mut Legalizer<'_, '_>, vt: Vt, input: Value) -> Option<Value> {
    let [wide, amount] =
        out.dag.as_op(input, Op::Srl).or_else(|| out.dag.as_op(input, Op::Sra)).filter(|_| vt.bits() > 1)?;
    let amount = out.dag.unsigned(amount)?;
    let bits = out.dag.vt(wide).bits();
    let (op, operands) = match out.dag[wide].op {
        Op::Mul if amount == vt.bits().into() && bits >= 2 * vt.bits() => {
            let factors: [Value; 2] = out.dag.as_op(wide, Op::Mul)?;
            let ways = [(Op::MulHu, Op::ZeroExtend), (Op::MulHs, Op::SignExtend)];
            let (op, _) = ways
                .into_iter()
                .find(|&(_, extension)| factors.iter().all(|&it| is_widened(out, it, extension, vt)))?;
            (op, factors)
        }
        Op::Add if amount == 1 => (
            Op::AverageUp,
            rounded_sum(out, wide).filter(|terms| terms.iter().all(|&it| is_widened(out, it, Op::ZeroExtend, vt)))?,
        ),
        _ => return None,
    };
    let piece = out.piece_type(vt);
    if !piece.is_vector() || !out.has(op, piece, &[piece; 2]) {
        return None;
    }
    let narrow = |operand: Value| {
        if out.dag.is_constant(operand) { out.resize(operand, vt, Extension::Any) } else { out.dag.operand(operand, 0) }
    };
    let operands = operands.map(narrow);
    Some(out.op(op, vt, &operands))
}

/// The distance between two unsigned numbers, which an `Abs` takes.
pub fn narrow_distance(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let vt = out.dag.vt(value);
    let terms = out.dag.as_op::<2>(out.dag.operand(value, 0), Op::Sub)?;
    let [Some([left]), Some([right])] = terms.map(|term| out.dag.as_op(term, Op::ZeroExtend)) else { return None };
    let piece = out.piece_type(out.dag.vt(left));
    if out.dag.vt(left) != out.dag.vt(right) || !piece.is_vector() || !out.has(Op::USubSat, piece, &[piece; 2]) {
        return None;
    }
    let [above, below] = [[left, right], [right, left]].map(|[from, less]| out.binary(Op::USubSat, from, less));
    let distance = out.binary(Op::Or, above, below);
    Some(out.resize(distance, vt, Extension::Zero))
}

/// Whether the value is one of type `vt`, extended in this way.
fn is_widened(out: &Legalizer<'_, '_>, value: Value, extension: Op, vt: Vt) -> bool {
    match out.dag.as_op(value, extension) {
        Some([narrow]) => out.dag.vt(narrow) == vt,
        None if !out.dag.is_constant(value) => false,
        None if extension == Op::ZeroExtend => out.dag.fits_unsigned(value, vt.bits()),
        None => out.dag.fits_signed(value, vt.bits()),
    }
}

/// `a` and `b`, if the value is `a + b + 1` in any order.
fn rounded_sum(out: &Legalizer<'_, '_>, sum: Value) -> Option<[Value; 2]> {
    let [left, right] = out.dag.as_op(sum, Op::Add)?;
    [(left, right), (right, left)].into_iter().find_map(|(inner, outer)| {
        let [first, second] = out.dag.as_op(inner, Op::Add)?;
        let is_one = |term| out.dag.signed(term) == Some(1);
        if is_one(outer) { Some([first, second]) } else { is_one(second).then_some([first, outer]) }
    })
}
