//! Operations that treat every lane alike.

use ops::{Extension, Op, Vt};

use super::regroup::{concatenate, lane_window, pad, regroup, slice};
use super::widths::{extend_to_pieces, truncate_by_shuffle};
use crate::dag::{Emit, Value};
use crate::legalize::expand::float::unsigned_by_signed;
use crate::legalize::{Lanes, Legalizer, Values};

fn low_variant(op: Op) -> Option<Op> {
    Some(match op {
        Op::ZeroExtend | Op::AnyExtend => Op::ZeroExtendLow,
        Op::SignExtend => Op::SignExtendLow,
        Op::FpExtend => Op::FpExtendLow,
        Op::FpRound => Op::FpRoundLow,
        Op::SintToFp => Op::SintToFpLow,
        Op::FpToSint => Op::FpToSintLow,
        _ => return None,
    })
}

pub fn lower_lanewise(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let operands = Values::from_slice(out.dag.operands(value));
    let count = node.vt.lanes();
    let input = out.dag.vt(*operands.last()?);
    let types = [node.vt, input, out.dag.vt(operands[0])];
    let step = types.iter().map(|&vt| out.piece_type(vt).lanes()).min()?.min(count.next_power_of_two());
    if step == 1 {
        return lane_by_lane(out, value);
    }
    if let Some(converted) = convert_narrow_integers(out, value) {
        return Some(converted);
    }
    if matches!(node.op, Op::ZeroExtend | Op::SignExtend | Op::AnyExtend)
        && let Some(extended) = extend_to_pieces(out, value)
    {
        return Some(extended);
    }
    let mut result = out.piece_type(node.vt.with_lanes(step));
    let mut source = out.piece_type(input.with_lanes(step));
    // Truth values have as many lanes as the data that they are about.
    match (result.bits(), source.bits()) {
        (1, _) => result = result.with_lanes(source.lanes()),
        (_, 1) => source = source.with_lanes(result.lanes()),
        _ if node.op == Op::Truncate && !is_truncated_whole(out, node.vt, result, source) => {
            return Some(truncate_by_shuffle(out, value));
        }
        _ => {}
    }
    if matches!(node.op, Op::SDiv | Op::UDiv | Op::SRem | Op::URem) && !count.is_multiple_of(source.lanes()) {
        let [left, right] =
            [operands[0], operands[1]].map(|it| pad(out, it, count.next_multiple_of(source.lanes()), 1));
        let quotient = out.binary(node.op, left, right);
        return Some(slice(out, quotient, 0, count));
    }
    let op = match low_variant(node.op) {
        _ if result.lanes() == source.lanes() => node.op,
        Some(low) if node.vt.is_int() && input.is_int() || out.has(low, result, &[source]) => low,
        _ => return unsigned_by_signed(out, value).or_else(|| lane_by_lane(out, value)),
    };
    let chunk = |first| {
        let window = |&operand: &Value| lane_window(out, operand, first, source.with_element(out.dag.vt(operand)));
        let windows: Values = operands.iter().map(window).collect();
        out.node(op, result, &windows, node.payload, node.flags)
    };
    let chunks: Values = (0..count).step_by(step as usize).map(chunk).collect();
    let lanes: Lanes = (0..count).map(|lane| (lane / step * result.lanes() + lane % step).into()).collect();
    Some(regroup(out, node.vt, &chunks, &lanes))
}

/// Whether each piece is best truncated by itself. If the parts must then be put together, a shuffle does both at once.
fn is_truncated_whole(out: &mut Legalizer<'_, '_>, whole: Vt, result: Vt, source: Vt) -> bool {
    let is_one_segment = source.total_bits() <= out.dag.tuning.segment_bits;
    let is_joined = is_one_segment && out.piece_type(whole).lanes() > result.lanes();
    result.lanes() == source.lanes() && out.has(Op::Truncate, result, &[source]) && !is_joined
}

/// A conversion between floating point and integers of less than 32 bits, by way of 32.
pub fn convert_narrow_integers(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let input = out.dag.operand(value, 0);
    let wide = node.vt.with_bits(32);
    match node.op {
        Op::SintToFp | Op::UintToFp if out.dag.vt(input).bits() < 32 => {
            let widened =
                out.resize(input, wide, if node.op == Op::SintToFp { Extension::Sign } else { Extension::Zero });
            Some(out.op(Op::SintToFp, node.vt, &[widened]))
        }
        Op::FpToSint | Op::FpToUint if node.vt.bits() < 32 => {
            let converted = out.op(Op::FpToSint, wide, &[input]);
            Some(out.resize(converted, node.vt, Extension::Any))
        }
        _ => None,
    }
}

pub fn lane_by_lane(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let operands = Values::from_slice(out.dag.operands(value));
    let lane = |lane| {
        let mut scalars: Values = operands.iter().map(|&operand| out.extract(operand, lane)).collect();
        if node.op == Op::VSelect {
            let condition = out.resize(scalars[0], Vt::I1, Extension::Any);
            return out.select(condition, scalars[1], scalars[2]);
        }
        if node.op.is_test() {
            let truth = out.node(node.op, Vt::I1, &std::mem::take(&mut scalars), node.payload, node.flags);
            return out.resize(truth, node.vt.element(), Extension::Sign);
        }
        out.node(node.op, node.vt.element(), &scalars, node.payload, node.flags)
    };
    let lanes: Values = (0..node.vt.lanes()).map(lane).collect();
    Some(out.op(Op::BuildVector, node.vt, &lanes))
}

/// The operation on each half, where those have legal types.
pub fn by_halves(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let operands = Values::from_slice(out.dag.operands(value));
    let half = node.vt.lanes() / 2;
    let widest = operands.iter().map(|&operand| out.dag.vt(operand)).chain([node.vt]).max_by_key(|vt| vt.bits())?;
    if half < 2 || !out.is_legal(widest.with_lanes(half)) {
        return None;
    }
    let halves = [0, half].map(|first| {
        let operands: Values = operands.iter().map(|&operand| slice(out, operand, first, half)).collect();
        out.node(node.op, node.vt.with_lanes(half), &operands, node.payload, node.flags)
    });
    Some(concatenate(out, &halves, node.vt.lanes()))
}
