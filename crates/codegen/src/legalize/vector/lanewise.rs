//! Operations that treat every lane alike.

use ops::{Extension, Op, Vt};

use super::Lanes;
use crate::dag::{Emit, Value};
use crate::legalize::{Legalizer, Values, expand};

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

impl Legalizer<'_, '_> {
    pub(super) fn lanewise(&mut self, value: Value) -> Option<Value> {
        let (node, operands) = (self.dag[value], Values::from_slice(self.dag.operands(value)));
        let (count, input) = (node.vt.lanes(), self.dag.vt(*operands.last()?));
        let types = [node.vt, input, self.dag.vt(operands[0])];
        let step = types.iter().map(|&vt| self.piece_type(vt).lanes()).min()?.min(count.next_power_of_two());
        if step == 1 {
            return lane_by_lane(self, value);
        }
        if let Some(converted) = self.convert_narrow_integers(value) {
            return Some(converted);
        }
        if matches!(node.op, Op::ZeroExtend | Op::SignExtend | Op::AnyExtend)
            && let Some(extended) = self.extend_to_pieces(value)
        {
            return Some(extended);
        }
        let (mut result, mut source) =
            (self.piece_type(node.vt.with_lanes(step)), self.piece_type(input.with_lanes(step)));
        // Truth values have as many lanes as the data that they are about.
        match (result.bits(), source.bits()) {
            (1, _) => result = result.with_lanes(source.lanes()),
            (_, 1) => source = source.with_lanes(result.lanes()),
            _ if node.op == Op::Truncate
                && (result.lanes() != source.lanes() || !self.has(node.op, result, &[source])) =>
            {
                return Some(self.truncate_by_shuffle(value));
            }
            _ => {}
        }
        if matches!(node.op, Op::SDiv | Op::UDiv | Op::SRem | Op::URem) && !count.is_multiple_of(source.lanes()) {
            let [left, right] =
                [operands[0], operands[1]].map(|it| self.padded(it, count.next_multiple_of(source.lanes()), 1));
            let quotient = self.binary(node.op, left, right);
            return Some(self.slice(quotient, 0, count));
        }
        let op = match low_variant(node.op) {
            _ if result.lanes() == source.lanes() => node.op,
            Some(low) if node.vt.is_int() && input.is_int() || self.has(low, result, &[source]) => low,
            _ => return expand::unsigned_conversion(self, value).or_else(|| lane_by_lane(self, value)),
        };
        let chunk = |first| {
            let window = |&operand: &Value| self.window(operand, first, source.with_element(self.dag.vt(operand)));
            let windows: Values = operands.iter().map(window).collect();
            self.node(op, result, &windows, node.payload, node.flags)
        };
        let chunks: Values = (0..count).step_by(step as usize).map(chunk).collect();
        let lanes: Lanes = (0..count).map(|lane| (lane / step * result.lanes() + lane % step).into()).collect();
        Some(self.regroup(node.vt, &chunks, &lanes))
    }

    /// A conversion between floating point and integers of less than 32 bits, by way of 32.
    pub(super) fn convert_narrow_integers(&mut self, value: Value) -> Option<Value> {
        let (node, input) = (self.dag[value], self.dag.operand(value, 0));
        let wide = node.vt.with_bits(32);
        match node.op {
            Op::SintToFp | Op::UintToFp if self.dag.vt(input).bits() < 32 => {
                let widened =
                    self.resize(input, wide, if node.op == Op::SintToFp { Extension::Sign } else { Extension::Zero });
                Some(self.op(Op::SintToFp, node.vt, &[widened]))
            }
            Op::FpToSint | Op::FpToUint if node.vt.bits() < 32 => {
                let converted = self.op(Op::FpToSint, wide, &[input]);
                Some(self.resize(converted, node.vt, Extension::Any))
            }
            _ => None,
        }
    }
}

pub fn lane_by_lane(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (node, operands) = (out.dag[value], Values::from_slice(out.dag.operands(value)));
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
    let (node, operands) = (out.dag[value], Values::from_slice(out.dag.operands(value)));
    let half = node.vt.lanes() / 2;
    let widest = operands.iter().map(|&operand| out.dag.vt(operand)).chain([node.vt]).max_by_key(|vt| vt.bits())?;
    if half < 2 || !out.is_legal(widest.with_lanes(half)) {
        return None;
    }
    let halves = [0, half].map(|first| {
        let operands: Values = operands.iter().map(|&operand| out.slice(operand, first, half)).collect();
        out.node(node.op, node.vt.with_lanes(half), &operands, node.payload, node.flags)
    });
    Some(out.joined(&halves, node.vt.lanes()))
}
