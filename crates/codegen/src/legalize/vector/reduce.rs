//! Folding a vector's lanes into one.

use ops::{CondCode, Extension, Op, Vt};

use super::masks::{holds_wide_mask, mask_bits};
use super::regroup::slice;
use crate::dag::{Comparison, Emit, Payload, Value};
use crate::legalize::{Form, Lanes, Legalizer};

pub fn lower_reduction(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let vector = *out.dag.operands(value).last()?;
    let join = node.reduction();
    let vt = out.dag.vt(vector);
    let wide = out.promoted_type(node.vt);
    let count = vt.lanes();
    let combine = |out: &mut Legalizer<'_, '_>, left, right| {
        out.op_with_flags(join, out.dag.vt(left), &[left, right], node.flags)
    };
    let scalar =
        if node.op == Op::ReduceInOrder || count == 1 || !out.piece_type(vt).is_vector() && !holds_wide_mask(out, vt) {
            let (start, first) =
                if node.op == Op::Reduce { (out.extract(vector, 0), 1) } else { (out.dag.operand(value, 0), 0) };
            (first..count).fold(start, |total, lane| {
                let next = out.extract(vector, lane);
                combine(out, total, next)
            })
        } else if vt.bits() == 1 {
            reduce_mask(out, join, vector)
        } else if wide != node.vt && out.would_cover(Op::Reduce, wide, &[vector], node.payload) {
            out.remake(value, wide, None)
        } else {
            let [low, high] = [0, count / 2].map(|first| slice(out, vector, first, count / 2));
            let folded = if count == 2 { fold_pair(out, vector, join, node.flags) } else { combine(out, low, high) };
            let total =
                if count <= 3 { out.extract(folded, 0) } else { out.remake(value, vt.element(), Some(&[folded])) };
            let last = out.extract(vector, count - 1);
            if count % 2 == 1 { combine(out, total, last) } else { total }
        };
    Some(if node.vt.is_int() { out.resize(scalar, node.vt, Extension::Any) } else { scalar })
}

/// Joins two lanes in lane 0, without leaving the vector unit.
fn fold_pair(out: &mut Legalizer<'_, '_>, vector: Value, join: Op, flags: ops::Flags) -> Value {
    let high = slice(out, vector, 1, 2);
    out.op_with_flags(join, out.dag.vt(vector), &[vector, high], flags)
}

/// Whether one number is above or below all of some constants, or any, is settled by the most extreme of them.
fn decisive_lane(out: &mut Legalizer<'_, '_>, join: Op, mask: Value) -> Option<Value> {
    let Comparison { code, left, right } = out.dag.comparison(mask).filter(|_| matches!(join, Op::And | Op::Or))?;
    let vt = Some(out.dag.vt(left)).filter(|vt| vt.is_int() && vt.bits() <= 64 && !code.is_equality())?;
    let [scalar] = out.dag.as_op(left, Op::Splat)?;
    let lanes: Lanes =
        (0..vt.lanes() as usize).map(|lane| out.dag.constant_lane(right, lane)).collect::<Option<_>>()?;
    // If `a` stands in the relation to `b`, then so does whatever stands in it to `a`.
    let bound = lanes.into_iter().reduce(|a, b| if code.compare(a, b) == (join == Op::And) { a } else { b })?;
    let scalar = out.resize(scalar, vt.element(), Extension::Any);
    Some(out.compare_with(code, scalar, bound))
}

/// Whether any lane is on, or all are, is what their greatest or least says. That is quicker than to pack their bits, if
/// no instruction does so.
fn extreme_lane(out: &mut Legalizer<'_, '_>, join: Op, mask: Value) -> Option<Value> {
    let (each, extreme) = match join {
        Op::Or | Op::UMax | Op::SMin => (Op::Or, Op::UMax),
        Op::And | Op::UMin | Op::SMax | Op::Mul => (Op::And, Op::UMin),
        _ => return None,
    };
    let Form::Held(lanes) = out.resolve(mask).1 else { return None };
    let (piece, word) = (out.piece_type(out.dag.vt(lanes)), out.promoted_type(Vt::I32));
    let words = word.with_lanes(piece.total_bits() / word.bits());
    let some = out.placeholder(piece, Form::Itself);
    let packed = out.dag.make(Op::MaskBits, word, &[some], Payload::NONE, ops::Flags::NONE);
    let view = if piece.bits() > word.bits() { words } else { piece };
    let some = out.placeholder(view, Form::Itself);
    let is_better = piece.is_vector()
        && out.dag.vt(lanes).lanes().is_multiple_of(piece.lanes())
        && !out.covers(packed)
        && out.would_cover(Op::Reduce, word, &[some], Payload::reduction(extreme));
    let joined = is_better.then(|| out.pieces(lanes))?.into_iter().reduce(|a, b| out.binary(each, a, b))?;
    let joined = out.bitcast(joined, view);
    let lane = out.node(Op::Reduce, word, &[joined], Payload::reduction(extreme), ops::Flags::NONE);
    Some(out.resize(lane, Vt::I1, Extension::Any))
}

fn reduce_mask(out: &mut Legalizer<'_, '_>, join: Op, mask: Value) -> Value {
    if let Some(decisive) = decisive_lane(out, join, mask) {
        return decisive;
    }
    if let Some(extreme) = extreme_lane(out, join, mask) {
        return extreme;
    }
    let count = out.dag.vt(mask).lanes();
    let vt = out.promoted_type(Vt::int(count.max(8)));
    let bits = mask_bits(out, mask, vt);
    match join {
        Op::Or | Op::UMax | Op::SMin => out.compare_with(CondCode::Ne, bits, 0),
        Op::Add | Op::Xor => {
            let set = out.unary(Op::Ctpop, bits);
            out.resize(set, Vt::I1, Extension::Any)
        }
        _ => {
            let all = out.ones(vt, count);
            out.compare(CondCode::Eq, bits, all)
        }
    }
}
