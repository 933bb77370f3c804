//! Sums of neighbouring lanes, and of their products.

use ops::{Op, Vt};

use crate::dag::{Emit, Value};
use crate::legalize::{Legalizer, Values};

/// `None` if a pattern or an expansion of the description covers the node as it is.
pub fn lower_group(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt) = (out.dag[value].op, out.dag.vt(value));
    let operands = Values::from_slice(out.dag.operands(value));
    let from = out.dag.vt(operands[0]);
    let is_native = |out: &mut Legalizer<'_, '_>, op, from: Vt, to: Vt| {
        let (source, piece) = (out.piece_type(from), out.piece_type(to));
        piece.is_vector()
            && source.total_bits() == piece.total_bits()
            && out.has(op, piece, &[source; 2][..operands.len()])
    };
    if is_native(out, op, from, vt) {
        let piece = Some(out.piece_type(vt)).filter(|&piece| piece != vt)?;
        let each = |at| {
            let parts: Values = operands.iter().map(|&operand| out.piece_at(operand, at)).collect();
            out.op(op, piece, &parts)
        };
        let pieces: Values = (0..vt.lanes().div_ceil(piece.lanes())).map(each).collect();
        return Some(out.of_pieces(vt, &pieces));
    }
    if operands.len() == 2 || vt.bits() == 2 * from.bits() {
        return Some(by_fields(out, op, vt, &operands));
    }
    let halfway = Vt::int(vt.bits() / 2).with_lanes(2 * vt.lanes());
    let sums = out.op(op, halfway, &operands);
    // Sums of unsigned lanes leave the sign bit clear, so either kind of sum takes them further.
    let rest = if is_native(out, Op::GroupSumS, halfway, vt) { Op::GroupSumS } else { op };
    Some(out.op(rest, vt, &[sums]))
}

/// Takes each lane of a group out of the wide lane that the group fills.
fn by_fields(out: &mut Legalizer<'_, '_>, op: Op, vt: Vt, operands: &[Value]) -> Value {
    let bits = out.dag.vt(operands[0]).bits();
    let field = |out: &mut Legalizer<'_, '_>, position: usize, below: u32| {
        let groups = out.bitcast(operands[position], vt);
        if matches!(op, Op::GroupSumS | Op::GroupDotS) || op == Op::GroupDotUS && position == 1 {
            let raised = out.with(Op::Shl, groups, (vt.bits() - bits - below).into());
            return out.with(Op::Sra, raised, (vt.bits() - bits).into());
        }
        let lowered = out.with(Op::Srl, groups, below.into());
        out.low_bits(lowered, bits)
    };
    let zero = out.int(vt, 0);
    (0..vt.bits()).step_by(bits as usize).fold(zero, |sum, below| {
        let mut term = field(out, 0, below);
        if operands.len() == 2 {
            let factor = field(out, 1, below);
            term = out.binary(Op::Mul, term, factor);
        }
        out.binary(Op::Add, term, sum)
    })
}
