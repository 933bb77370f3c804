//! Truncation by instructions that pack two vectors into one, and saturate as they do.
//!
//! They work within segments, so a tree of them leaves the lanes out of order. One shuffle at the end mends that.

use ops::{Extension, Flags, Op, Vt};

use super::regroup::{lane_window, regroup};
use super::widths::as_known_as;
use crate::dag::{Emit, Value};
use crate::legalize::expand::idioms::{bounded_input, saturate_in_steps};
use crate::legalize::{Lanes, Legalizer, Values};

/// A truncation of a vector, with or without saturation. `None` leaves it to be done piece by piece.
pub fn lower_truncation(out: &mut Legalizer<'_, '_>, value: Value, input: Value) -> Option<Value> {
    let (node, from) = (out.dag[value], out.dag.vt(input));
    let (piece, bits) = (out.piece_type(from), node.vt.bits());
    if bits < 8 || !bits.is_power_of_two() || !piece.is_vector() {
        return None;
    }
    let narrow = out.piece_type(node.vt.with_lanes(piece.lanes().min(from.lanes())));
    let is_direct = narrow.lanes() == piece.lanes() && out.has(node.op, narrow, &[piece]);
    if is_direct && from.lanes() <= piece.lanes() {
        return None;
    }
    if node.op == Op::Truncate {
        return truncate(out, value, input);
    }
    if let Some(packs) = packs_for(out, node.op, piece, bits, if is_direct { 1 } else { u32::MAX }) {
        return Some(pack(out, input, &packs));
    }
    let half = piece.with_bits(piece.bits() / 2);
    let halving = if node.op == Op::TruncateUSat { node.op } else { Op::TruncateSSat };
    if is_direct || half.bits() > bits && out.is_legal(half) && out.has(halving, half, &[piece]) {
        return saturate_in_steps(out, value).filter(|_| !is_direct);
    }
    let bounded = bounded_input(out, value);
    let fits = if node.op == Op::TruncateSSat { Flags::NO_SIGNED_WRAP } else { Flags::NO_UNSIGNED_WRAP };
    Some(out.op_with_flags(Op::Truncate, node.vt, &[bounded], fits))
}

/// Saturation does no harm to a lane that fits.
fn truncate(out: &mut Legalizer<'_, '_>, value: Value, input: Value) -> Option<Value> {
    let (node, from) = (out.dag[value], out.dag.vt(input));
    let (piece, bits) = (out.piece_type(from), node.vt.bits());
    let fits_signed = node.flags.has(Flags::NO_SIGNED_WRAP) || out.dag.fits_signed(input, bits);
    let fits_unsigned = node.flags.has(Flags::NO_UNSIGNED_WRAP) || out.dag.fits_unsigned(input, bits);
    let [signed, unsigned] = [Op::TruncateSSat, Op::TruncateSUSat].map(|op| packs_for(out, op, piece, bits, 1));
    let bytes = Vt::I8.with_lanes(piece.bytes());
    let packed = match (signed, unsigned) {
        (Some(packs), _) if fits_signed => pack(out, input, &packs),
        (_, Some(packs)) if fits_unsigned => pack(out, input, &packs),
        // For a single piece, one lookup does better than clearing the upper bits.
        (_, Some(packs)) if from.lanes() > piece.lanes() || !out.has(Op::SegmentPermute, bytes, &[bytes; 2]) => {
            let cleared = out.low_bits(input, bits);
            pack(out, cleared, &packs)
        }
        (None, None) if from.bits() > 2 * bits && (fits_signed || fits_unsigned) => {
            let half = from.with_bits(from.bits() / 2);
            packs_for(out, Op::TruncateSSat, out.piece_type(half), bits, 1)?;
            let halved = out.resize(input, half, Extension::Any);
            let fits = if fits_signed { Flags::NO_SIGNED_WRAP } else { Flags::NO_UNSIGNED_WRAP };
            out.op_with_flags(Op::Truncate, node.vt, &[halved], fits)
        }
        _ => return None,
    };
    Some(as_known_as(out, packed, value))
}

/// The packs that bring the lanes of `piece` down to `bits` as `op` does, if none costs more than `most`.
fn packs_for(out: &mut Legalizer<'_, '_>, op: Op, piece: Vt, bits: u32, most: u32) -> Option<Vec<Op>> {
    let step = |power: u32| {
        let pack = match op {
            Op::TruncateUSat => Op::PackUSat,
            Op::TruncateSUSat if 1 << power == bits => Op::PackSUSat,
            _ => Op::PackSSat,
        };
        let [from, to] = [power + 1, power].map(|power| Vt::int(1 << power).with_lanes(piece.total_bits() >> power));
        out.native_cost(pack, to, &[from; 2]).filter(|&cost| cost <= most).map(|_| pack)
    };
    (bits.ilog2()..piece.bits().ilog2()).rev().map(step).collect()
}

fn pack(out: &mut Legalizer<'_, '_>, input: Value, packs: &[Op]) -> Value {
    let (from, segment_bits) = (out.dag.vt(input), out.dag.tuning.segment_bits);
    let mut parts = out.pieces(input);
    // For each lane of the parts, which lane of the input it is.
    let mut order: Lanes = (0..parts.len() as i64 * i64::from(out.dag.vt(parts[0]).lanes())).collect();
    for &op in packs {
        let mut vt = out.dag.vt(parts[0]);
        let half = vt.with_lanes(vt.lanes() / 2);
        let packed = |vt: Vt| Vt::int(vt.bits() / 2).with_lanes(2 * vt.lanes());
        if parts.len() == 1 && vt.total_bits() > segment_bits && out.has(op, packed(half), &[half; 2]) {
            parts = [0, half.lanes()].map(|first| lane_window(out, parts[0], first, half)).into_iter().collect();
            vt = half;
        }
        if parts.len() % 2 == 1 {
            parts.push(parts[parts.len() - 1]);
            order.resize(parts.len() * vt.lanes() as usize, -1);
        }
        let (count, segment) = (vt.lanes() as usize, (segment_bits / vt.bits()).min(vt.lanes()) as usize);
        let merged = |pair: &[i64]| {
            let segments = pair[..count].chunks(segment).zip(pair[count..].chunks(segment));
            segments.flat_map(|(first, second)| first.iter().chain(second)).copied().collect::<Lanes>()
        };
        order = order.chunks(2 * count).flat_map(merged).collect();
        parts = parts.chunks(2).map(|pair| out.op(op, packed(vt), pair)).collect::<Values>();
    }
    let mut places = Lanes::from_elem(-1, from.lanes() as usize);
    for (place, &lane) in (0..).zip(&order).filter(|&(_, lane)| (0..from.lanes().into()).contains(lane)) {
        places[lane as usize] = place;
    }
    regroup(out, from.with_element(out.dag.vt(parts[0])), &parts, &places)
}
