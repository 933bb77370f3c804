//! The nodes that count lanes, and the masks of the first so many.

use ops::{CondCode, Extension, Flags, Op, Vt};

use super::parts::concatenate;
use super::{native, stand_in};
use crate::dag::lanes::{compare_steps, lane_count, steps, times_vscale};
use crate::dag::{Emit, Payload, Value};
use crate::legalize::{Legalizer, Values};

pub fn lower(out: &mut Legalizer<'_, '_>, value: Value, operands: &[Value]) -> Option<Value> {
    let (op, vt) = (out.dag[value].op, out.dag.vt(value));
    if let Some(result) = known(out, op, vt, operands).or_else(|| native(out, value)) {
        return Some(result);
    }
    let piece = if vt.is_vector() { out.piece_type(vt) } else { vt };
    let starts = (0..vt.min_lanes()).step_by(piece.min_lanes() as usize);
    let pointer = out.dag.pointer;
    Some(match (op, operands) {
        (Op::VScale, &[factor]) if out.dag.signed(factor) != Some(1) => {
            // The assertion keeps the product from folding back into this node.
            let (vscale, bits) = (times_vscale(out, 1), out.dag.tuning.max_vscale.ilog2() + 1);
            let vscale = out.node(Op::AssertZext, vt, &[vscale], Payload::width(bits), Flags::NONE);
            out.binary(Op::Mul, vscale, factor)
        }
        (Op::VectorLength, &[count, lanes]) => all_that_fit(out, count, lanes),
        (Op::StepVector, _) if let Some(wide) = stand_in(out, vt).or((vt.bits() == 1).then(|| vt.with_bits(8))) => {
            let numbers = steps(out, wide);
            out.resize(numbers, vt, Extension::Any)
        }
        (Op::StepVector, _) if piece != vt => {
            let pieces: Values = starts.map(|first| steps_from(out, piece, first)).collect();
            concatenate(out, &pieces)
        }
        (Op::LanesBelow | Op::ActiveLaneMask, _) if piece != vt => {
            let pieces: Values = starts.map(|first| part_of_mask(out, op, piece, operands, first)).collect();
            concatenate(out, &pieces)
        }
        (Op::LanesBelow, &[count]) if out.has(Op::ActiveLaneMask, vt, &[pointer; 2]) => {
            let zero = out.index(0);
            out.op(Op::ActiveLaneMask, vt, &[zero, count])
        }
        (Op::LanesBelow, &[count]) => compare_steps(out, vt, count),
        (Op::ActiveLaneMask, &[start, end]) => {
            let [left, all] = [out.binary(Op::USubSat, end, start), lane_count(out, vt)];
            let count = out.binary(Op::UMin, left, all);
            out.op(Op::LanesBelow, vt, &[count])
        }
        (Op::CountLanes, &[mask]) => count_lanes(out, mask),
        _ => return None,
    })
}

/// What follows from the operands alone. Patterns never see a length that is the constant zero.
fn known(out: &mut Legalizer<'_, '_>, op: Op, vt: Vt, operands: &[Value]) -> Option<Value> {
    match (op, operands) {
        (Op::VectorLength, &[count, lanes]) if out.dag.is_constant(count) => Some(all_that_fit(out, count, lanes)),
        (Op::LanesBelow, &[count]) if out.dag[count].op == Op::Undef || out.dag.signed(count) == Some(0) => {
            Some(out.int(vt, 0))
        }
        (Op::LanesBelow, &[count]) => {
            let [factor] = out.dag.as_op(count, Op::VScale)?;
            (out.dag.signed(factor)? >= vt.min_lanes().into()).then(|| out.int(vt, -1))
        }
        _ => None,
    }
}

fn all_that_fit(out: &mut Legalizer<'_, '_>, count: Value, lanes: Value) -> Value {
    let all = out.unary(Op::VScale, lanes);
    out.binary(Op::UMin, count, all)
}

fn steps_from(out: &mut Legalizer<'_, '_>, vt: Vt, first: u32) -> Value {
    let first = times_vscale(out, first.into());
    let first = out.resize(first, vt.element(), Extension::Zero);
    let [own, start] = [steps(out, vt), out.splat_like(first, vt)];
    out.binary(Op::Add, own, start)
}

/// The lanes of a `LanesBelow` or an `ActiveLaneMask` from `first` times `vscale` on.
pub fn part_of_mask(out: &mut Legalizer<'_, '_>, op: Op, vt: Vt, operands: &[Value], first: u32) -> Value {
    let passed = times_vscale(out, first.into());
    let end = operands[operands.len() - 1];
    let end = if first == 0 { end } else { out.binary(Op::USubSat, end, passed) };
    if op == Op::ActiveLaneMask {
        return out.op(op, vt, &[operands[0], end]);
    }
    let all = lane_count(out, vt);
    let count = out.binary(Op::UMin, end, all);
    out.op(op, vt, &[count])
}

fn count_lanes(out: &mut Legalizer<'_, '_>, mask: Value) -> Value {
    let (vt, pointer) = (out.dag.vt(mask), out.dag.pointer);
    if !out.is_legal(vt) {
        let zero = out.index(0);
        return out.pieces(mask).into_iter().fold(zero, |sum, piece| {
            let count = out.op(Op::CountLanes, pointer, &[piece]);
            out.binary(Op::Add, sum, count)
        });
    }
    let ones = out.resize(mask, vt.with_bits(32), Extension::Zero);
    let sum = out.node(Op::Reduce, Vt::I32, &[ones], Payload::reduction(Op::Add), Flags::NONE);
    out.resize(sum, pointer, Extension::Zero)
}

/// Joins the lanes of a mask.
pub fn reduce_mask(out: &mut Legalizer<'_, '_>, join: Op, mask: Value) -> Value {
    let is_any = matches!(join, Op::Or | Op::UMax | Op::SMin);
    let is_parity = matches!(join, Op::Add | Op::Xor);
    let counted = if is_any || is_parity { mask } else { out.not(mask) };
    let count = out.op(Op::CountLanes, out.dag.pointer, &[counted]);
    match () {
        () if is_parity => out.resize(count, Vt::I1, Extension::Any),
        () => out.compare_with(if is_any { CondCode::Ne } else { CondCode::Eq }, count, 0),
    }
}
