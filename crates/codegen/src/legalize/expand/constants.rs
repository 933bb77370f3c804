//! Constants and addresses that no pattern puts into a register.
//!
//! Such a node stays as it is, since a pattern may still take it as an immediate, and gets an *alternative*: a tree of
//! floating nodes that computes it, which selection uses wherever a register is needed.

use ops::{Access, Flags, Op, Vt, sign_extend};

use crate::dag::{Payload, Value};
use crate::function::Block;
use crate::legalize::Legalizer;

/// How many operations are still better than a load from memory.
const WORTH_COMPUTING: u32 = 2;

/// The floating nodes that compute a constant or an address of a legal type.
pub fn alternative_for(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    if node.vt == out.paired
        && matches!(node.op, Op::Constant | Op::GlobalAddress)
        && let Some(pair) = from_halves(out, value)
    {
        return Some(pair);
    }
    match node.op {
        Op::GlobalAddress => offset_address(out, value),
        Op::FrameIndex => None,
        Op::ScaledAddress => scaled(out, value),
        _ if node.vt.is_scalable() => crate::legalize::scalable::splat_alternative(out, value),
        _ if node.vt.is_vector() && node.vt.bits() == 1 => constant_mask(out, value),
        _ => from_smaller_constant(out, value, WORTH_COMPUTING)
            .or_else(|| from_constant_pool(out, value))
            .or_else(|| bit_by_bit(out, value)),
    }
}

/// A floating node, if a pattern covers it.
fn floating_node(out: &mut Legalizer<'_, '_>, op: Op, vt: Vt, operands: &[Value], payload: Payload) -> Option<Value> {
    let value = out.dag.make(op, vt, operands, payload, Flags::NONE);
    out.dag[value].block = Block::NONE;
    out.covers(value).then_some(value)
}

fn from_halves(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let [low, high] = if out.dag.is_constant(value) {
        <[Value; 2]>::from(out.halves(value)).map(|half| Some(out.resolve(half).0))
    } else {
        [Op::Truncate, Op::HighHalf].map(|op| floating_node(out, op, out.alu, &[value], Payload::NONE))
    };
    let pair = out.dag.make(Op::BuildPair, out.paired, &[low?, high?], Payload::NONE, Flags::NONE);
    out.dag[pair].block = Block::NONE;
    Some(pair)
}

fn offset_address(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = Some(out.dag[value]).filter(|node| node.number() != 0)?;
    let operands = [out.dag.with_symbol_offset(value, 0), out.dag.constant(node.vt, node.number())];
    let operands = operands.map(|operand| out.resolve(operand).0);
    floating_node(out, Op::Add, node.vt, &operands, Payload::NONE)
}

/// The address of the word, shifted or else doubled, plus the byte.
fn scaled(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let ((word, byte), vt, shift) = (out.dag.split_leaf(value), out.dag.pointer, out.dag.word_shift);
    let [amount, byte_number] = [shift.into(), byte].map(|number| out.dag.constant(vt, number));
    let [word, amount, byte_number] = [word, amount, byte_number].map(|operand| out.resolve(operand).0);
    let start = floating_node(out, Op::Shl, vt, &[word, amount], Payload::NONE).or_else(|| {
        (0..shift).try_fold(word, |half, _| floating_node(out, Op::Add, vt, &[half, half], Payload::NONE))
    })?;
    if byte == 0 { Some(start) } else { floating_node(out, Op::Add, vt, &[start, byte_number], Payload::NONE) }
}

/// From a number with its bits, or else from the narrowest legal vector with as many lanes.
fn constant_mask(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let vt = out.dag.vt(value);
    let lanes: Vec<i64> =
        (0..vt.lanes() as usize).map(|lane| out.dag.constant_lane(value, lane)).collect::<Option<_>>()?;
    let holder = out.promoted_type(Vt::int(vt.lanes().clamp(8, 64)));
    let bits = out.dag.constant(holder, lanes.iter().rfold(0, |bits, lane| bits << 1 | lane & 1));
    let bits = out.resolve(bits).0;
    floating_node(out, Op::MaskOfBits, vt, &[bits], Payload::NONE).filter(|_| vt.lanes() <= 64).or_else(|| {
        let wide = out.legal_types().find(|it| it.is_int() && it.lanes() == vt.lanes() && it.bits() > 1)?;
        let wide = out.dag.vector_constant(wide, &lanes);
        let wide = out.resolve(wide).0;
        floating_node(out, Op::Truncate, vt, &[wide], Payload::NONE)
    })
}

fn from_constant_pool(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let vt = Some(out.dag.vt(value)).filter(|vt| vt.bits().is_multiple_of(8))?;
    let align = vt.bytes().next_power_of_two();
    let mut bytes = out.dag.constant_bytes(value);
    bytes.resize(align as usize, 0);
    let address = out.dag.info.pooled(&bytes, align);
    let address = out.dag.global_address(address, 0);
    let address = if out.dag.needs_scaling(address) { out.dag.split_leaf(address).0 } else { address };
    let payload = out.dag.add_access(Access { invariant: true, ..Access::new(vt, align.into()) });
    floating_node(out, Op::Load, vt, &[address], payload).filter(|_| out.covers(address))
}

/// The constant from a smaller one that a pattern covers, in at most `budget` operations.
fn from_smaller_constant(out: &mut Legalizer<'_, '_>, value: Value, budget: u32) -> Option<Value> {
    let vt = out.dag.vt(value);
    let number = out.dag[value].number();
    if out.covers(value) {
        return Some(value);
    }
    if budget == 0 || out.dag[value].op != Op::Constant || vt.bits() > 64 {
        return None;
    }
    let zeros = i64::from(number.trailing_zeros().min(vt.bits() - 1));
    let lows = (4..=16).rev().map(|bits| sign_extend(number, bits)).filter(|&low| low != 0 && low != number);
    let shift = (zeros > 0).then_some((Op::Shl, number >> zeros, zeros));
    for (op, rest, last) in shift.into_iter().chain(lows.map(|low| (Op::Add, number.wrapping_sub(low), low))) {
        let rest = out.dag.constant(vt, rest);
        let last = out.dag.constant(vt, last);
        if out.covers(last)
            && let Some(rest) = from_smaller_constant(out, rest, budget - 1)
            && let Some(whole) = floating_node(out, op, vt, &[rest, last], Payload::NONE)
        {
            return Some(whole);
        }
    }
    None
}

/// The last resort: from the top down, by doubling and adding one.
fn bit_by_bit(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let vt = out.dag.vt(value);
    let number = out.dag[value].number();
    if out.covers(value) {
        return Some(value);
    }
    if out.dag[value].op != Op::Constant || matches!(number, -1..=1) {
        return None;
    }
    let half = out.dag.constant(vt, number >> 1);
    let one = out.dag.constant(vt, 1);
    let half = bit_by_bit(out, half)?;
    let doubled = floating_node(out, Op::Shl, vt, &[half, one], Payload::NONE)
        .or_else(|| floating_node(out, Op::Add, vt, &[half, half], Payload::NONE))?;
    if number & 1 == 0 { Some(doubled) } else { floating_node(out, Op::Add, vt, &[doubled, one], Payload::NONE) }
}
