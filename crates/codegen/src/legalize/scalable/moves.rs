//! Moving lanes: between a scalable vector and scalars, and within such vectors.

use ops::{Access, Extension, Op, Vt};

use super::parts::{self, concatenate, row_in_slot, slot_access, slot_of, windows};
use super::{native, on_integers, stand_in};
use crate::dag::lanes::{lane_count, lanes_below, steps};
use crate::dag::{Emit, Value};
use crate::legalize::{Legalizer, Values};

pub fn lower(out: &mut Legalizer<'_, '_>, value: Value, operands: &[Value]) -> Option<Value> {
    use Op::*;
    let (op, vt) = (out.dag[value].op, out.dag.vt(value));
    let moved = match op {
        ExtractElement | ExtractSubvector | ReverseFirst | Field | Permute => 1,
        InsertElement | InsertSubvector | Splice => 2,
        _ => operands.len(),
    };
    let mut types = [vt].into_iter().chain(operands[..moved].iter().map(|&operand| out.dag.vt(operand)));
    if let Some(integers) = types.find_map(|vt| stand_in(out, vt)) {
        return Some(on_integers(out, value, moved, integers.bits()));
    }
    let position = out.dag.unsigned(*operands.last()?).map(|position| position as u32);
    let is_part = matches!(op, ConcatVectors | ExtractSubvector | InsertSubvector);
    if !is_part && let Some(result) = native(out, value).or_else(|| with_legal_scalar(out, value, operands)) {
        return Some(result);
    }
    Some(match (op, operands) {
        (ConcatVectors, _) => parts::concat(out, value, operands),
        (ExtractSubvector, &[whole, _]) => parts::extract(out, value, whole, position?),
        (InsertSubvector, &[whole, part, _]) => parts::insert(out, value, [whole, part], position?),
        _ if out.dag.vt(operands[0]).bits() == 1 || vt.bits() == 1 => on_integers(out, value, moved, 8),
        _ if !vt.bits().is_multiple_of(8) => on_integers(out, value, moved, vt.bits().next_power_of_two().max(8)),
        (Splat, _) if !out.is_legal(vt) => {
            let piece = out.piece_type(vt);
            let each = out.op(Splat, piece, operands);
            out.of_pieces(vt, &Values::from_elem(each, (vt.min_lanes() / piece.min_lanes()) as usize))
        }
        (ExtractElement, &[vector, index]) => extract(out, vt, vector, index),
        (InsertElement, &[vector, scalar, index]) => insert(out, vector, scalar, index),
        (Reverse, &[vector]) if !out.is_legal(vt) => {
            let pieces: Values = out.pieces(vector).into_iter().rev().map(|piece| out.unary(Reverse, piece)).collect();
            out.of_pieces(vt, &pieces)
        }
        (Reverse, &[vector]) => {
            let count = lane_count(out, vt);
            reverse(out, vector, count)
        }
        (ReverseFirst, &[vector, count]) => reverse(out, vector, count),
        (Splice, &[first, second, start]) => splice(out, [first, second], start),
        (Interleave, _) => interleave(out, vt, operands),
        (Field, &[whole, _]) => field(out, vt, whole, position?),
        _ => return None,
    })
}

/// The node with its scalar in the type that patterns have for it, if that is another.
fn with_legal_scalar(out: &mut Legalizer<'_, '_>, value: Value, operands: &[Value]) -> Option<Value> {
    let (op, vt) = (out.dag[value].op, out.dag.vt(value));
    let (vector, scalar) = match op {
        Op::ExtractElement => (out.dag.vt(operands[0]), vt),
        Op::Splat | Op::InsertElement => (vt, out.dag.vt(operands[operands.len() / 2])),
        _ => return None,
    };
    if vector.is_float() && !out.is_legal(scalar) {
        return Some(on_integers(out, value, operands.len().div_ceil(2), vector.bits()));
    }
    let wide = Some(out.promoted_type(vector.element())).filter(|&wide| wide != scalar && vector.bits() > 1)?;
    if op == Op::ExtractElement {
        let lane = out.remake(value, wide, None);
        return Some(out.resize(lane, vt, Extension::Any));
    }
    let mut operands = Values::from_slice(operands);
    let position = operands.len() / 2;
    operands[position] = out.resize(operands[position], wide, Extension::Any);
    Some(out.remake(value, vt, Some(&operands)))
}

fn extract(out: &mut Legalizer<'_, '_>, result: Vt, vector: Value, index: Value) -> Value {
    let vt = out.dag.vt(vector);
    let piece = out.piece_type(vt);
    if piece != vt && out.dag.unsigned(index).is_some_and(|index| index < piece.min_lanes().into()) {
        let first = out.pieces(vector)[0];
        return out.op(Op::ExtractElement, result, &[first, index]);
    }
    let count = lane_count(out, vt);
    let last = out.with(Op::Add, count, -1);
    let index = out.binary(Op::UMin, index, last);
    let address = lane_in_row(out, &[vector], index);
    out.load(result, address, slot_access(vt.element()))
}

/// Stores the vectors one after another, and gives the address of a lane.
fn lane_in_row(out: &mut Legalizer<'_, '_>, vectors: &[Value], index: Value) -> Value {
    let slot = row_in_slot(out, vectors);
    let offset = out.with(Op::Mul, index, out.dag.vt(vectors[0]).element().bytes().into());
    out.binary(Op::Add, slot, offset)
}

/// The scalar replaces all lanes up to its own, and then the earlier ones come back.
fn insert(out: &mut Legalizer<'_, '_>, vector: Value, scalar: Value, index: Value) -> Value {
    let vt = out.dag.vt(vector);
    let everywhere = out.op(Op::Splat, vt, &[scalar]);
    if out.dag[vector].op == Op::Undef {
        return everywhere;
    }
    let next = out.with(Op::Add, index, 1);
    let [before, up_to] = [index, next].map(|count| lanes_below(out, vt, count));
    let replaced = out.select(up_to, everywhere, vector);
    out.select(before, vector, replaced)
}

/// The first `count` lanes, in the opposite order.
fn reverse(out: &mut Legalizer<'_, '_>, vector: Value, count: Value) -> Value {
    let vt = out.dag.vt(vector);
    let last = out.with(Op::Add, count, -1);
    let most_lanes =
        u64::from(vt.min_lanes()) * u64::from(if vt.is_scalable() { out.dag.tuning.max_vscale } else { 1 });
    for wide in [vt, vt.with_bits(2 * vt.bits())].into_iter().filter(|wide| wide.bits() <= 64) {
        let numbers = wide.as_int();
        if most_lanes - 1 <= ops::low_mask(wide.bits())
            && out.is_legal(wide)
            && (wide == vt || vt.is_int())
            && out.has(Op::Permute, wide, &[wide, numbers])
        {
            let last = out.resize(last, numbers.element(), Extension::Zero);
            let [last, own] = [out.splat_like(last, vt), steps(out, numbers)];
            let sources = out.binary(Op::Sub, last, own);
            let lanes = out.resize(vector, wide, Extension::Any);
            let turned = out.op(Op::Permute, wide, &[lanes, sources]);
            return out.resize(turned, vt, Extension::Any);
        }
    }
    let address = lane_in_row(out, &[vector], last);
    let operands = [address, out.index(-i64::from(vt.element().bytes())), lanes_below(out, vt, count), out.undef(vt)];
    out.memory(Op::StridedLoad, vt, &operands, slot_access(vt))
}

fn splice(out: &mut Legalizer<'_, '_>, vectors: [Value; 2], start: Value) -> Value {
    let vt = out.dag.vt(vectors[0]);
    match out.dag.signed(start) {
        Some(0) => vectors[0],
        Some(start) if !vt.is_scalable() => {
            let lanes: Vec<i64> = (0..vt.lanes().into()).map(|lane| start.clamp(0, vt.lanes().into()) + lane).collect();
            out.shuffle(vectors[0], vectors[1], &lanes)
        }
        _ => {
            let count = lane_count(out, vt);
            let start = out.binary(Op::UMin, start, count);
            let address = lane_in_row(out, &vectors, start);
            out.load(vt, address, slot_access(vt))
        }
    }
}

/// The integers that hold two neighbouring lanes each, if that view costs nothing.
fn pairs_of(out: &mut Legalizer<'_, '_>, whole: Vt) -> Option<Vt> {
    let pairs = Vt::int(2 * whole.bits()).scalable(whole.min_lanes() / 2);
    let is_held = out.scalable_action(pairs).is_some() && stand_in(out, pairs).is_none();
    let piece = out.piece_type(whole);
    let view = Vt::int(pairs.bits()).scalable(piece.min_lanes() / 2);
    (is_held && !out.dag.is_big_endian && out.has(Op::Bitcast, piece, &[view])).then_some(pairs)
}

fn interleave(out: &mut Legalizer<'_, '_>, vt: Vt, fields: &[Value]) -> Value {
    let each = out.dag.vt(fields[0]);
    let piece = out.piece_type(each);
    match *fields {
        [first, second] if out.has(Op::InterleaveLow, piece, &[piece; 2]) => {
            let pairs = out.pieces(first).into_iter().zip(out.pieces(second));
            let halves = pairs.flat_map(|(left, right)| {
                [Op::InterleaveLow, Op::InterleaveHigh].map(|op| out.binary(op, left, right))
            });
            let halves: Values = halves.collect();
            concatenate(out, &halves)
        }
        [first, second] if let Some(pairs) = pairs_of(out, vt) => {
            let [low, high] = [first, second].map(|field| {
                let bits = out.bitcast(field, each.as_int());
                out.resize(bits, pairs, Extension::Zero)
            });
            let raised = out.with(Op::Shl, high, each.bits().into());
            let joined = out.binary(Op::Or, low, raised);
            out.bitcast(joined, vt)
        }
        _ if fields.len() > 2 && fields.len().is_multiple_of(2) => {
            let halves = [0, 1].map(|first| {
                let every_other: Values = fields[first..].iter().copied().step_by(2).collect();
                out.op(Op::Interleave, vt.scalable(vt.min_lanes() / 2), &every_other)
            });
            out.op(Op::Interleave, vt, &halves)
        }
        _ => {
            let slot = slot_of(out, vt, vt.min_bytes());
            for (position, &field) in (0..).zip(fields) {
                let ([address, stride, mask], access) = place_of_field(out, slot, each, position, fields.len() as u32);
                out.memory(Op::StridedStore, Vt::NONE, &[field, address, stride, mask], access);
            }
            out.load(vt, slot, slot_access(vt))
        }
    }
}

/// The address, the stride and the mask of a field of the records in a slot, and the access to it.
fn place_of_field(out: &mut Legalizer<'_, '_>, slot: Value, vt: Vt, position: u32, count: u32) -> ([Value; 3], Access) {
    let size = vt.element().bytes();
    let place =
        [out.offset(slot, (position * size).into()), out.index((count * size).into()), out.int(vt.with_bits(1), -1)];
    (place, slot_access(vt))
}

fn field(out: &mut Legalizer<'_, '_>, vt: Vt, whole: Value, position: u32) -> Value {
    let from = out.dag.vt(whole);
    let (count, piece) = (from.min_lanes() / vt.min_lanes(), out.piece_type(vt));
    if count > 2 && count.is_multiple_of(2) {
        let [parity, within] = [position % 2, position / 2].map(|number| out.index(number.into()));
        let half = out.op(Op::Field, from.scalable(from.min_lanes() / 2), &[whole, parity]);
        return out.op(Op::Field, vt, &[half, within]);
    }
    if count == 2 && out.has(Op::EvenLanes, piece, &[piece; 2]) {
        let op = if position == 0 { Op::EvenLanes } else { Op::OddLanes };
        let parts = windows(out, whole, piece.min_lanes());
        let pieces: Values = parts.chunks(2).map(|pair| out.op(op, piece, pair)).collect();
        return out.of_pieces(vt, &pieces);
    }
    if let Some(pairs) = (count == 2).then(|| pairs_of(out, from)).flatten() {
        let pairs = out.bitcast(whole, pairs);
        let lowered = out.with(Op::Srl, pairs, (position * vt.bits()).into());
        let bits = out.resize(lowered, vt.as_int(), Extension::Any);
        return out.bitcast(bits, vt);
    }
    let slot = row_in_slot(out, &[whole]);
    let ([address, stride, mask], access) = place_of_field(out, slot, vt, position, count);
    let nothing = out.undef(vt);
    out.memory(Op::StridedLoad, vt, &[address, stride, mask, nothing], access)
}
