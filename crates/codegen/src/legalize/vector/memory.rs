//! The bits of a vector as a whole: loads, stores and bit casts.
//!
//! Lanes are packed without gaps, lane 0 at the lowest address. In an integer, that is the low end unless the target is
//! big-endian.

use ops::{Access, Extension, Op, Vt};

use super::masks::{mask_bits, mask_of_bits};
use super::regroup::{concatenate, slice};
use crate::dag::{Emit, Value};
use crate::legalize::expand::memory::through_memory;
use crate::legalize::{Legalizer, Values};

pub fn access_vector(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let access = out.dag.access(value);
    let operands = out.dag.operands(value);
    let stored = (operands.len() == 2).then_some(operands[0]);
    let address = *operands.last()?;
    let vt = access.memory;
    let piece = out.piece_type(access.memory);
    let as_one = match vt.total_bits() {
        _ if !vt.bits().is_multiple_of(8) => Some(Vt::int(vt.total_bits())),
        bits if bits.is_power_of_two() && piece.lanes() > vt.lanes() => {
            [Vt::float(bits), Vt::int(bits)].into_iter().find(|&scalar| {
                scalar.is_float() == vt.is_float()
                    && scalar.bits() <= out.word.bits()
                    && out.is_legal(scalar.with_lanes(piece.total_bits() / bits))
            })
        }
        _ => None,
    };
    if let Some(scalar) = as_one {
        let stored = stored.map(|stored| out.bitcast(stored, scalar));
        let result = access_part(out, stored, address, access, scalar, 0);
        return Some(if stored.is_some() { result } else { out.bitcast(result, vt) });
    }
    let step = match piece.lanes() {
        lanes if vt.lanes().is_multiple_of(lanes) => lanes,
        _ if vt.lanes().is_power_of_two() => 1,
        _ => vt.lanes().next_power_of_two() / 2,
    };
    let mut parts = Values::new();
    for first in (0..vt.lanes()).step_by(step as usize) {
        let part = if step == 1 { vt.element() } else { vt.with_lanes(step.min(vt.lanes() - first)) };
        let stored = stored
            .map(|stored| if step == 1 { out.extract(stored, first) } else { slice(out, stored, first, part.lanes()) });
        let result = access_part(out, stored, address, access, part, first * vt.element().bytes());
        parts.push(if stored.is_some() || step == 1 { result } else { slice(out, result, 0, step) });
    }
    Some(match stored {
        Some(_) => parts[0],
        None if step == 1 => out.op(Op::BuildVector, vt, &parts),
        None => concatenate(out, &parts, vt.lanes()),
    })
}

fn access_part(
    out: &mut Legalizer<'_, '_>,
    stored: Option<Value>,
    address: Value,
    whole: Access,
    vt: Vt,
    offset: u32,
) -> Value {
    let address = out.offset(address, offset.into());
    let access = whole.piece(vt, offset.into());
    match stored {
        Some(stored) => out.store(stored, address, access),
        None => out.load(vt, address, access),
    }
}

/// A bit cast to or from a vector.
pub fn bitcast_vector(out: &mut Legalizer<'_, '_>, input: Value, vt: Vt) -> Value {
    let from = out.dag.vt(input);
    let whole = Vt::int(vt.total_bits());
    let is_little = !out.dag.is_big_endian;
    let source = out.piece_type(from);
    let piece = out.piece_type(vt);
    match (from.is_vector(), vt.is_vector()) {
        (true, false) if from.bits() == 1 && vt == whole && is_little => {
            let bits = mask_bits(out, input, out.promoted_type(whole));
            out.resize(bits, whole, Extension::Any)
        }
        (false, true)
            if vt.bits() == 1
                && from == whole
                && is_little
                && vt.lanes() > 1
                && out.legal_types().any(Vt::is_vector) =>
        {
            mask_of_bits(out, input, vt)
        }
        (true, true) if source.total_bits() == piece.total_bits() && from.bits().min(vt.bits()) >= 8 => {
            let pieces: Values = out.pieces(input).into_iter().map(|part| bitcast_piece(out, part, piece)).collect();
            out.of_pieces(vt, &pieces)
        }
        (true, false) if let Some(row) = row_of(out, vt, source) => {
            let first = out.piece_at(input, 0);
            let scalars = out.bitcast(first, row);
            out.extract(scalars, 0)
        }
        (false, true) if let Some(row) = row_of(out, from, piece) => {
            let scalars = out.op(Op::ScalarToVector, row, &[input]);
            let first = out.bitcast(scalars, piece);
            out.of_pieces(vt, &[first])
        }
        _ if (source.is_vector() || piece.is_vector())
            && from.bits().is_multiple_of(8)
            && vt.bits().is_multiple_of(8) =>
        {
            through_memory(out, input, vt)
        }
        _ => {
            let bits = if from.is_vector() { pack(out, input, whole) } else { out.bitcast(input, whole) };
            if vt.is_vector() { unpack(out, bits, vt) } else { out.bitcast(bits, vt) }
        }
    }
}

/// Unlike `bitcast`, it never looks through another, which might be the one that is being taken apart.
fn bitcast_piece(out: &mut Legalizer<'_, '_>, part: Value, piece: Vt) -> Value {
    if out.dag.vt(part).is_vector() == piece.is_vector() {
        out.bitcast(part, piece)
    } else {
        through_memory(out, part, piece)
    }
}

/// The legal vector of `scalar`s that is as large as `piece`.
fn row_of(out: &Legalizer<'_, '_>, scalar: Vt, piece: Vt) -> Option<Vt> {
    let row = scalar.with_lanes(piece.total_bits() / scalar.bits());
    (piece.is_vector()
        && piece.bits() >= 8
        && row.is_vector()
        && row.total_bits() == piece.total_bits()
        && out.is_legal(row))
    .then_some(row)
}

fn lane_shift(out: &Legalizer<'_, '_>, vt: Vt, lane: u32) -> i64 {
    (vt.bits() * if out.dag.is_big_endian { vt.lanes() - 1 - lane } else { lane }).into()
}

fn pack(out: &mut Legalizer<'_, '_>, vector: Value, whole: Vt) -> Value {
    let vt = out.dag.vt(vector);
    let zero = out.int(whole, 0);
    (0..vt.lanes()).fold(zero, |all, lane| {
        let scalar = out.extract(vector, lane);
        let bits = out.bitcast(scalar, vt.element().as_int());
        let wide = out.resize(bits, whole, Extension::Zero);
        let placed = out.with(Op::Shl, wide, lane_shift(out, vt, lane));
        out.binary(Op::Or, placed, all)
    })
}

fn unpack(out: &mut Legalizer<'_, '_>, bits: Value, vt: Vt) -> Value {
    let lane = |lane| {
        let shifted = out.with(Op::Srl, bits, lane_shift(out, vt, lane));
        let narrow = out.resize(shifted, vt.element().as_int(), Extension::Any);
        out.bitcast(narrow, vt.element())
    };
    let lanes: Values = (0..vt.lanes()).map(lane).collect();
    out.op(Op::BuildVector, vt, &lanes)
}
