//! Vectors of truth values, on a target that has no registers for them.
//!
//! Each is held at the width that it was computed at, and is converted only where a user needs another.

use ops::{CondCode, Extension, Flags, Op, Vt};

use super::lanewise::{convert_narrow_integers, lane_by_lane};
use super::regroup::{concatenate, lane_window};
use crate::dag::{Dag, Emit, Value};
use crate::function::Block;
use crate::legalize::{Action, Form, Lanes, Legalizer, Values};

/// The width that a mask which has not been legalized yet will have.
fn natural_width(dag: &Dag, mask: Value, depth: u32) -> Option<u32> {
    match dag[mask].op {
        Op::SetCc | Op::Truncate => Some(dag.vt(dag.operand(mask, 0)).bits()).filter(|&bits| bits > 1),
        _ if depth == 0 => None,
        _ => dag
            .operands(mask)
            .iter()
            .filter(|&&it| dag.vt(it) == dag.vt(mask))
            .find_map(|&it| natural_width(dag, it, depth - 1)),
    }
}

pub fn holds_wide_mask(out: &Legalizer<'_, '_>, vt: Vt) -> bool {
    out.action(vt) == Action::Mask
}

/// The lanes that fill the smallest vector, as calling conventions have it.
pub fn default_mask_type(out: &Legalizer<'_, '_>, vt: Vt) -> Vt {
    let smallest = out.legal_types().filter(|vt| vt.is_vector()).map(Vt::total_bits).min();
    let smallest = smallest.expect("masks are held in vectors only where some vector is legal");
    vt.with_bits((smallest / vt.lanes().next_power_of_two()).clamp(8, 64))
}

fn mask_width(out: &mut Legalizer<'_, '_>, mask: Value) -> Option<u32> {
    match out.resolve(mask).1 {
        Form::Held(carrier) => Some(out.dag.vt(carrier).bits()),
        _ => None,
    }
}

pub fn parameter_mask_width(
    out: &mut Legalizer<'_, '_>,
    block: Block,
    position: usize,
    vt: Vt,
    first: Option<Value>,
) -> u32 {
    let given = first.and_then(|first| mask_width(out, first));
    let others = || out.incoming(block, position).find_map(|mask| natural_width(out.dag, mask, 4));
    given.or_else(others).unwrap_or(default_mask_type(out, vt).bits())
}

/// The mask as integers of `bits`, each with all its bits equal.
pub fn mask_as(out: &mut Legalizer<'_, '_>, mask: Value, bits: u32) -> Value {
    let (mask, form) = out.resolve(mask);
    let vt = out.dag.vt(mask).with_bits(bits);
    match form {
        Form::Held(carrier) if out.dag.vt(carrier).bits() > bits => {
            out.op_with_flags(Op::Truncate, vt, &[carrier], Flags::NO_SIGNED_WRAP)
        }
        Form::Held(carrier) => out.resize(carrier, vt, Extension::Sign),
        Form::Constant if out.dag[mask].op == Op::Undef => out.int(vt, 0),
        Form::Constant => out.constant_window(mask, 0, vt),
        _ => out.resize(mask, vt, Extension::Sign),
    }
}

/// The mask in the form that patterns for `data` take.
pub fn mask_for(out: &mut Legalizer<'_, '_>, mask: Value, data: Vt) -> Value {
    if holds_wide_mask(out, out.dag.vt(mask)) { mask_as(out, mask, data.bits()) } else { mask }
}

pub fn concatenate_masks(out: &mut Legalizer<'_, '_>, masks: &[Value], count: u32) -> Value {
    let bits = masks.iter().find_map(|&mask| mask_width(out, mask)).unwrap_or(8);
    let carriers: Values = masks.iter().map(|&mask| mask_as(out, mask, bits)).collect();
    let joined = concatenate(out, &carriers, count);
    out.held(Vt::I1.with_lanes(count), joined)
}

pub fn lower_masks(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    use Op::*;
    let node = out.dag[value];
    let mut operands = Values::from_slice(out.dag.operands(value));
    let vt = node.vt;
    let input = out.dag.vt(operands[0]);
    let carrier = match node.op {
        op if op.is_test() && input.bits() > 1 => out.remake(value, input.as_int(), None),
        SignExtend | AnyExtend => return Some(mask_as(out, operands[0], vt.bits())),
        ZeroExtend => {
            let lanes = mask_as(out, operands[0], vt.bits());
            return Some(out.with(And, lanes, 1));
        }
        Truncate if out.dag.fits_signed(operands[0], 1) => operands[0],
        Truncate => {
            let low = out.with(And, operands[0], 1);
            let one = out.int(input, 1);
            out.compare_as(input, CondCode::Eq, low, one)
        }
        SintToFp | UintToFp | FpToSint | FpToUint => return convert_narrow_integers(out, value),
        VSelect if vt.bits() > 1 => {
            operands[0] = mask_as(out, operands[0], vt.bits());
            return Some(out.remake(value, vt, Some(&operands)));
        }
        Freeze => {
            // The bits of an undefined lane need not be equal.
            let bits = mask_width(out, operands[0]).unwrap_or(default_mask_type(out, vt).bits());
            let lanes = mask_as(out, operands[0], bits);
            let frozen = out.unary(Freeze, lanes);
            let zero = out.int(vt.with_bits(bits), 0);
            let is_sound = out.dag.fits_signed(lanes, 1);
            if is_sound { frozen } else { out.compare_as(vt.with_bits(bits), CondCode::Lt, frozen, zero) }
        }
        Add | Sub => return Some(out.binary(Xor, operands[0], operands[1])),
        SetCc if node.condition().is_equality() => {
            let differs = out.binary(Xor, operands[0], operands[1]);
            return Some(if node.condition() == CondCode::Ne { differs } else { out.not(differs) });
        }
        And | Or | Xor | Mul | UMin | UMax | SMin | SMax | Select | VSelect | Shuffle | ConcatVectors
        | ExtractSubvector | InsertSubvector | BuildVector | Splat | ScalarToVector | InsertElement
        | ExtractElement => return Some(on_carriers(out, value, operands)),
        op if op.is_lanewise() => return lane_by_lane(out, value),
        _ => return None,
    };
    Some(out.held(vt, carrier))
}

/// An operation that keeps all the bits of a lane equal.
fn on_carriers(out: &mut Legalizer<'_, '_>, value: Value, mut operands: Values) -> Value {
    let node = out.dag[value];
    let shape = if node.vt.lanes() > 1 { node.vt } else { out.dag.vt(operands[0]) };
    let widths = operands.iter().filter(|&&operand| out.dag.vt(operand).lanes() > 1).copied().collect::<Values>();
    let known = widths.into_iter().filter_map(|mask| mask_width(out, mask)).min();
    let bits = known.unwrap_or(default_mask_type(out, shape).bits().max(if shape.lanes() <= 8 { 32 } else { 8 }));
    for operand in operands.iter_mut().skip(usize::from(node.op == Op::Select)) {
        match out.dag.vt(*operand) {
            vt if vt.bits() > 1 => {}
            vt if holds_wide_mask(out, vt) => *operand = mask_as(out, *operand, bits),
            vt => *operand = out.resize(*operand, vt.with_bits(bits), Extension::Sign),
        }
    }
    let op = if node.op == Op::Mul { Op::And } else { node.op };
    let carrier = out.node(op, node.vt.with_bits(bits), &operands, node.payload, node.flags);
    if holds_wide_mask(out, node.vt) {
        out.held(node.vt, carrier)
    } else {
        out.resize(carrier, node.vt, Extension::Any)
    }
}

/// An integer of type `vt` with a bit for each lane of any vector of truth values, lane 0 lowest.
pub fn mask_bits(out: &mut Legalizer<'_, '_>, mask: Value, vt: Vt) -> Value {
    let count = out.dag.vt(mask).lanes();
    let lanes = match mask_width(out, mask) {
        Some(bits) => mask_as(out, mask, bits),
        None => mask_for(out, mask, Vt::I8),
    };
    let piece = out.piece_type(out.dag.vt(lanes));
    let narrow = out.promoted_type(Vt::int(piece.lanes().max(8)));
    let mut all = out.int(vt, 0);
    for (first, part) in (0..count).step_by(piece.lanes() as usize).zip(out.pieces(lanes)) {
        let bits = if piece.is_vector() {
            out.op(Op::MaskBits, narrow, &[part])
        } else {
            out.resize(part, Vt::I1, Extension::Any)
        };
        let bits = out.resize(bits, vt, Extension::Zero);
        let valid = if count - first < piece.lanes() { out.low_bits(bits, count - first) } else { bits };
        let placed = out.with(Op::Shl, valid, first.into());
        all = out.binary(Op::Or, placed, all);
    }
    all
}

/// The mask whose lanes are the bits of an integer.
pub fn mask_of_bits(out: &mut Legalizer<'_, '_>, bits: Value, vt: Vt) -> Value {
    const GROUP: u32 = 16;
    let holder = out.promoted_type(Vt::int(vt.lanes().max(8)));
    if out.has(Op::MaskOfBits, vt, &[holder]) {
        let bits = out.resize(bits, holder, Extension::Any);
        return out.op(Op::MaskOfBits, vt, &[bits]);
    }
    if vt.lanes() > GROUP {
        let group = |first: u32| {
            let shifted = out.with(Op::Srl, bits, first.into());
            mask_of_bits(out, shifted, vt.with_lanes(GROUP))
        };
        let groups: Values = (0..vt.lanes()).step_by(GROUP as usize).map(group).collect();
        return concatenate(out, &groups, vt.lanes());
    }
    let lanes = vt.with_bits(if vt.lanes() > 8 { 16 } else { 32 });
    let scalar = out.resize(bits, lanes.element(), Extension::Zero);
    let own = out.dag.vector_constant(lanes, &(0..vt.lanes()).map(|lane| 1 << lane).collect::<Lanes>());
    let spread = out.splat(scalar, vt.lanes());
    let tested = out.binary(Op::And, spread, own);
    out.compare(CondCode::Eq, tested, own)
}

pub fn mask_bits_by_lanes(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let vt = out.dag.vt(value);
    let mask = out.dag.operand(value, 0);
    let shape = out.dag.vt(mask);
    let zero = out.int(vt, 0);
    if shape.bits() == 1 {
        let bytes = out.resize(mask, shape.with_bits(8), Extension::Sign);
        return Some(mask_bits(out, bytes, vt));
    }
    let half = shape.with_lanes(shape.lanes() / 2);
    let step = if out.is_legal(half) && half.is_vector() { half.lanes() } else { 1 };
    Some((0..shape.lanes()).step_by(step as usize).fold(zero, |all, first| {
        let part = if step == 1 { out.extract(mask, first) } else { lane_window(out, mask, first, half) };
        let bits = if step == 1 { out.resize(part, Vt::I1, Extension::Any) } else { out.op(Op::MaskBits, vt, &[part]) };
        let bits = out.resize(bits, vt, Extension::Zero);
        let placed = out.with(Op::Shl, bits, first.into());
        out.binary(Op::Or, placed, all)
    }))
}
