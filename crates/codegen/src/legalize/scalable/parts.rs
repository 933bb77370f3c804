//! Taking scalable vectors apart and putting them together: pieces, halves, bit casts, and slots in the frame.
//!
//! A position or a number of lanes in this file counts `vscale` times, unless it is about a vector of fixed length.

use ops::{Access, Extension, Flags, Op, Vt};

use super::{native, on_integers, stand_in};
use crate::dag::lanes::{scaled_like, times_vscale};
use crate::dag::{Emit, Payload, Value};
use crate::function::{Block, Placement, StackObject};
use crate::legalize::{Legalizer, Values};

/// No slot is more aligned than this, so that no frame is realigned for one.
const MOST_ALIGNMENT: u32 = 16;
/// A fixed part at a later lane lies beyond the end on any CPU.
const MOST_LANES: u32 = 1 << 20;

/// `count` lanes from `first` on.
pub fn window(out: &mut Legalizer<'_, '_>, vector: Value, first: u32, count: u32) -> Value {
    let whole = out.dag.vt(vector);
    let first = out.index(first.into());
    if count == whole.min_lanes() {
        vector
    } else {
        out.op(Op::ExtractSubvector, whole.scalable(count), &[vector, first])
    }
}

/// The vector of `count` lanes from each of `starts`.
pub fn windows(out: &mut Legalizer<'_, '_>, vector: Value, count: u32) -> Values {
    (0..out.dag.vt(vector).min_lanes()).step_by(count as usize).map(|first| window(out, vector, first, count)).collect()
}

/// The lanes of vectors of one type, one after another. Registers hold their element.
pub fn concatenate(out: &mut Legalizer<'_, '_>, vectors: &[Value]) -> Value {
    let each = out.dag.vt(vectors[0]);
    if vectors.len() == 1 || out.has_failed() {
        return vectors[0];
    }
    let vt = each.scalable(each.min_lanes() * vectors.len() as u32);
    let mut pieces: Values = vectors.iter().flat_map(|&vector| out.pieces(vector)).collect();
    let (mut size, wanted) = (out.piece_type(each), out.piece_type(vt));
    while size < wanted {
        size = size.scalable(2 * size.min_lanes());
        pieces = pieces.chunks(2).map(|pair| out.op(Op::ConcatVectors, size, pair)).collect();
    }
    out.of_pieces(vt, &pieces)
}

/// The largest power of two that divides them all.
fn common_unit(numbers: &[u32]) -> u32 {
    1 << numbers.iter().fold(0, |all, number| all | number).trailing_zeros()
}

pub fn concat(out: &mut Legalizer<'_, '_>, value: Value, halves: &[Value]) -> Value {
    let vt = out.dag.vt(value);
    if halves.iter().all(|&half| out.dag[half].op == Op::Undef) {
        return out.undef(vt);
    }
    match native(out, value) {
        Some(joined) => joined,
        None if !out.is_legal(vt) => concatenate(out, halves),
        None if vt.bits() == 1 => on_integers(out, value, 2, 8),
        None => {
            let slot = row_in_slot(out, halves);
            out.load(vt, slot, slot_access(vt))
        }
    }
}

pub fn extract(out: &mut Legalizer<'_, '_>, value: Value, whole: Value, first: u32) -> Value {
    let (vt, from) = (out.dag.vt(value), out.dag.vt(whole));
    if vt == from {
        return whole;
    }
    if let Some(part) =
        vt.is_scalable().then(|| made_anew(out, vt, whole, first)).flatten().or_else(|| native(out, value))
    {
        return part;
    }
    let (count, piece) = (vt.min_lanes(), out.piece_type(from).min_lanes());
    let is_split = piece < from.min_lanes();
    match () {
        () if !vt.is_scalable() && first + count <= piece && is_split => {
            let operands = [out.pieces(whole)[0], out.index(first.into())];
            out.op(Op::ExtractSubvector, vt, &operands)
        }
        () if !vt.is_scalable() => through_slot(out, value, whole, first),
        () if count > piece || !count.is_power_of_two() => {
            let unit = common_unit(&[count, piece]);
            let parts: Values =
                (first..first + count).step_by(unit as usize).map(|at| window(out, whole, at, unit)).collect();
            concatenate(out, &parts)
        }
        () if is_split => {
            let holder = out.pieces(whole)[(first / piece) as usize];
            window(out, holder, first % piece, count)
        }
        () if 2 * count < piece => {
            let half = window(out, whole, first / (piece / 2) * (piece / 2), piece / 2);
            window(out, half, first % (piece / 2), count)
        }
        () => through_slot(out, value, whole, first),
    }
}

/// A part of a vector from what that was made of.
fn made_anew(out: &mut Legalizer<'_, '_>, vt: Vt, whole: Value, first: u32) -> Option<Value> {
    let (node, count) = (out.dag[whole], vt.min_lanes());
    Some(match (node.op, &Values::from_slice(out.dag.operands(whole))[..]) {
        (Op::Undef, _) => out.undef(vt),
        (Op::ConstantSplat, _) => out.int(vt, node.number()),
        (Op::Splat, &[scalar]) => out.op(Op::Splat, vt, &[scalar]),
        (Op::ConcatVectors, halves)
            if let half = node.vt.min_lanes() / 2
                && first % half + count <= half =>
        {
            window(out, halves[(first / half) as usize], first % half, count)
        }
        (Op::LanesBelow | Op::ActiveLaneMask, operands) => {
            super::counts::part_of_mask(out, node.op, vt, operands, first)
        }
        (Op::And, &[rest, length]) if out.dag[length].op == Op::LanesBelow => {
            let parts = [rest, length].map(|mask| window(out, mask, first, count));
            out.op(Op::And, vt, &parts)
        }
        _ => return None,
    })
}

pub fn insert(out: &mut Legalizer<'_, '_>, value: Value, [whole, part]: [Value; 2], first: u32) -> Value {
    let (vt, inserted) = (out.dag.vt(value), out.dag.vt(part));
    if let Some(result) = native(out, value) {
        return result;
    }
    if !inserted.is_scalable() {
        return through_slot(out, value, whole, first);
    }
    let count = inserted.min_lanes();
    if count == vt.min_lanes() {
        return part;
    }
    let half = vt.min_lanes() / 2;
    let is_in_half = vt.min_lanes().is_power_of_two() && count.is_power_of_two();
    let unit = if is_in_half { half } else { common_unit(&[count, vt.min_lanes()]) };
    let each = (0..vt.min_lanes()).step_by(unit as usize).map(|at| match () {
        () if at + unit <= first || first + count <= at => window(out, whole, at, unit),
        () if unit <= count => window(out, part, at - first, unit),
        () => {
            let operands = [window(out, whole, at, unit), part, out.index((first - at).into())];
            out.op(Op::InsertSubvector, vt.scalable(unit), &operands)
        }
    });
    let parts: Values = each.collect();
    concatenate(out, &parts)
}

/// An extraction or an insertion of a part, in a slot that has room for it whatever `vscale` is.
fn through_slot(out: &mut Legalizer<'_, '_>, value: Value, whole: Value, first: u32) -> Value {
    let (vt, from) = (out.dag.vt(value), out.dag.vt(whole));
    let inserted = out.dag.as_op(value, Op::InsertSubvector).map(|[_, part]| part);
    if from.bits() == 1 {
        return on_integers(out, value, 1 + inserted.iter().len(), 8);
    }
    if first >= MOST_LANES {
        return out.undef(vt);
    }
    let (part, size) = (inserted.map_or(vt, |part| out.dag.vt(part)), from.element().bytes());
    let slot = slot_of(out, from, (first + part.min_lanes()).max(from.min_lanes()) * size);
    out.store(whole, slot, slot_access(from));
    let offset = scaled_like(out, part, first * size);
    let address = out.binary(Op::Add, slot, offset);
    out.charge(4);
    let Some(inserted) = inserted else { return out.load(vt, address, slot_access(vt)) };
    out.store(inserted, address, slot_access(part));
    out.load(vt, slot, slot_access(vt))
}

pub fn bitcast(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (vt, input) = (out.dag.vt(value), out.dag.operand(value, 0));
    let from = out.dag.vt(input);
    if let Some(cast) = native(out, value) {
        return Some(cast);
    }
    match (stand_in(out, from), stand_in(out, vt)) {
        (Some(integers), _) if from.is_float() => {
            let carrier = out.carrier(input);
            return Some(if integers == vt { carrier } else { out.op(Op::Bitcast, vt, &[carrier]) });
        }
        (_, Some(integers)) if vt.is_float() => {
            let carrier = out.bitcast(input, integers);
            return Some(out.held(vt, carrier));
        }
        (None, None) => {}
        _ => return None,
    }
    let (source, piece) = (out.piece_type(from), out.piece_type(vt));
    if source.has_size_of(piece) && piece != vt {
        let pieces: Values = out.pieces(input).into_iter().map(|part| out.bitcast(part, piece)).collect();
        return Some(out.of_pieces(vt, &pieces));
    }
    let slot = row_in_slot(out, &[input]);
    Some(out.load(vt, slot, slot_access(vt)))
}

/// The address of a new stack object of `bytes`, which count `vscale` times if `vt` is scalable.
pub fn slot_of(out: &mut Legalizer<'_, '_>, vt: Vt, bytes: u32) -> Value {
    let placement = if vt.is_scalable() { Placement::Scalable } else { Placement::Local };
    let align = MOST_ALIGNMENT.min(out.dag.info.frame.call_align.max(1) as u32).into();
    let object = out.dag.info.objects.push(StackObject { size: bytes.into(), align, placement });
    out.dag.frame_address(object)
}

/// The access to a vector anywhere in such a slot.
pub fn slot_access(vt: Vt) -> Access {
    Access::new(vt, 1 << vt.element().bytes().trailing_zeros().min(3))
}

/// Stores vectors of one type one after another in a new slot, and gives its address.
pub fn row_in_slot(out: &mut Legalizer<'_, '_>, vectors: &[Value]) -> Value {
    let vt = out.dag.vt(vectors[0]);
    let slot = slot_of(out, vt, vt.min_bytes() * vectors.len() as u32);
    for (position, &vector) in (0..).zip(vectors) {
        let offset = scaled_like(out, vt, position * vt.min_bytes());
        let address = out.binary(Op::Add, slot, offset);
        out.store(vector, address, slot_access(vt));
    }
    out.charge(4);
    slot
}

/// The address that lies `bytes` times `vscale` after `base`.
pub fn further(out: &mut Legalizer<'_, '_>, base: Value, bytes: u32) -> Value {
    let offset = times_vscale(out, bytes.into());
    out.binary(Op::Add, base, offset)
}

/// The floating nodes that make a constant vector from a scalar.
pub fn splat_alternative(out: &mut Legalizer<'_, '_>, constant: Value) -> Option<Value> {
    let node = out.dag[constant];
    let scalar = out.int(node.vt.element(), node.number());
    let scalar = if node.vt.is_int() {
        out.resize(scalar, out.promoted_type(node.vt.element()), Extension::Sign)
    } else {
        scalar
    };
    let scalar = out.resolve(scalar).0;
    let splat = out.dag.make(Op::Splat, node.vt, &[scalar], Payload::NONE, Flags::NONE);
    out.dag[splat].block = Block::NONE;
    out.covers(splat).then_some(splat)
}
