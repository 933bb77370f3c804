//! Operations that treat every lane of a scalable vector alike.

use ops::{CondCode, Extension, Op, Vt};

use super::parts::{concatenate, window};
use super::{has_legal_types, stand_in};
use crate::dag::lanes::map_lanes;
use crate::dag::{Emit, Value};
use crate::legalize::expand::float::by_bits;
use crate::legalize::{Legalizer, Values};

/// What a loop over the lanes costs, so that any other way is cheaper.
const LOOP_COST: u32 = 10_000;

pub fn lower(out: &mut Legalizer<'_, '_>, value: Value, operands: &[Value]) -> Option<Value> {
    let node = out.dag[value];
    let input = out.dag.vt(*operands.last()?);
    if input.bits() == 1
        && (node.vt.bits() == 1 || node.vt.is_float())
        && let Some(result) = on_masks(out, value, operands)
    {
        return Some(result);
    }
    if has_legal_types(out, value) {
        return Some(out.lower_operation(value));
    }
    if [node.vt, input].into_iter().any(|vt| stand_in(out, vt).is_some()) {
        return on_stand_ins(out, value, operands).or_else(|| by_loop(out, value));
    }
    let types = [node.vt, input, out.dag.vt(operands[0])];
    let step = types.into_iter().map(|vt| out.piece_type(vt).min_lanes()).min()?;
    let part = |first| {
        let parts: Values = operands.iter().map(|&operand| window(out, operand, first, step)).collect();
        out.node(node.op, node.vt.scalable(step), &parts, node.payload, node.flags)
    };
    let parts: Values = (0..node.vt.min_lanes()).step_by(step as usize).map(part).collect();
    Some(concatenate(out, &parts))
}

/// Arithmetic on truth values as logic, or else on bytes. Logic stays as it is.
fn on_masks(out: &mut Legalizer<'_, '_>, value: Value, operands: &[Value]) -> Option<Value> {
    let node = out.dag[value];
    let logic = match node.op {
        Op::And if out.dag[operands[0]].op == Op::LanesBelow && out.dag[operands[1]].op != Op::LanesBelow => {
            return (!out.dag.is_constant(operands[1])).then(|| out.binary(Op::And, operands[1], operands[0]));
        }
        Op::And | Op::Or | Op::Xor | Op::Freeze => return None,
        Op::Add | Op::Sub => Op::Xor,
        Op::Mul | Op::UMin | Op::SMax => Op::And,
        Op::UMax | Op::SMin | Op::UAddSat | Op::SAddSat => Op::Or,
        Op::SetCc if node.condition().is_equality() => {
            let differs = out.binary(Op::Xor, operands[0], operands[1]);
            return Some(if node.condition() == CondCode::Ne { differs } else { out.not(differs) });
        }
        Op::VSelect if has_legal_types(out, value) && out.covers(value) => return None,
        Op::VSelect => {
            let is_off = out.not(operands[0]);
            let sides = [out.binary(Op::And, operands[1], operands[0]), out.binary(Op::And, operands[2], is_off)];
            return Some(out.binary(Op::Or, sides[0], sides[1]));
        }
        _ => return widened(out, value, operands, 8).or_else(|| by_loop(out, value)),
    };
    Some(out.binary(logic, operands[0], operands[1]))
}

/// How the operands must be extended for the low bits of the result to be right.
pub fn extension_for(op: Op) -> Option<Extension> {
    use Op::*;
    match op {
        Add | Sub | Mul | And | Or | Xor | Freeze | CttzZeroUndef => Some(Extension::Any),
        UDiv | URem | UMin | UMax | USubSat | Ctpop | Shl | Srl | UintToFp => Some(Extension::Zero),
        SDiv | SRem | SMin | SMax | Abs | Sra | SintToFp => Some(Extension::Sign),
        _ => None,
    }
}

/// An operation on integers, done on lanes of `bits`.
fn widened(out: &mut Legalizer<'_, '_>, value: Value, operands: &[Value], bits: u32) -> Option<Value> {
    let node = out.dag[value];
    let extension = match node.op {
        // Extending with the sign keeps the unsigned order too.
        Op::SetCc => Extension::Sign,
        op => extension_for(op)?,
    };
    let wide = node.vt.with_bits(bits);
    let operands: Values = operands.iter().map(|&operand| out.resize(operand, wide, extension)).collect();
    if node.op == Op::SetCc || node.vt.is_float() {
        return Some(out.remake(value, node.vt, Some(&operands)));
    }
    let result = out.op(node.op, wide, &operands);
    Some(out.resize(result, node.vt, Extension::Any))
}

/// A node with an element that no register holds.
fn on_stand_ins(out: &mut Legalizer<'_, '_>, value: Value, operands: &[Value]) -> Option<Value> {
    let (op, vt) = (out.dag[value].op, out.dag.vt(value));
    let from = out.dag.vt(*operands.last()?);
    let holder = stand_in(out, vt).unwrap_or(vt);
    let carrier = match op {
        Op::VSelect | Op::Freeze => {
            let carriers: Values = operands.iter().map(|&operand| out.carrier(operand)).collect();
            out.remake(value, holder, Some(&carriers))
        }
        Op::FNeg | Op::FAbs | Op::FCopySign => return by_bits(out, value),
        Op::Truncate | Op::AnyExtend | Op::ZeroExtend | Op::SignExtend => resized_carrier(out, op, operands[0], holder),
        Op::FpToSint | Op::FpToUint if holder != vt => out.op(Op::FpToSint, holder, operands),
        _ if from.is_int() => return widened(out, value, operands, stand_in(out, from)?.bits()),
        _ => return None,
    };
    Some(out.held(vt, carrier))
}

fn resized_carrier(out: &mut Legalizer<'_, '_>, op: Op, input: Value, vt: Vt) -> Value {
    let (bits, carrier) = (out.dag.vt(input).bits(), out.carrier(input));
    let spare = i64::from(out.dag.vt(carrier).bits() - bits);
    let (extended, extension) = match op {
        Op::ZeroExtend => (out.low_bits(carrier, bits), Extension::Zero),
        Op::SignExtend => {
            let raised = out.with(Op::Shl, carrier, spare);
            (out.with(Op::Sra, raised, spare), Extension::Sign)
        }
        _ => (carrier, Extension::Any),
    };
    out.resize(extended, vt, extension)
}

/// The last resort.
pub fn by_loop(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let operands = Values::from_slice(out.dag.operands(value));
    // The loop itself inserts with selects, and moves the lanes of masks as bytes.
    let converts_mask = node.vt.bits().min(out.dag.vt(operands[0]).bits()) == 1
        && matches!(node.op, Op::Truncate | Op::AnyExtend | Op::ZeroExtend | Op::SignExtend);
    if node.op == Op::VSelect || converts_mask {
        return None;
    }
    out.charge(LOOP_COST);
    Some(map_lanes(out, node.vt, &operands, |out, scalars| {
        out.node(node.op, node.vt.element(), scalars, node.payload, node.flags)
    }))
}
