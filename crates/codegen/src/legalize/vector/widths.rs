//! Making lanes wider and narrower.
//!
//! Where that is done by shuffles, the result no longer shows which of its bits are known. So it is wrapped in an
//! assertion, on which the patterns for narrow products and for packing rest.

use ops::{Extension, Flags, Op, Vt};

use super::regroup::slice;
use super::reload::{reread, source_of};
use crate::dag::{Emit, Payload, Value};
use crate::legalize::{Form, Lanes, Legalizer, Values};

fn extension_of(op: Op) -> Extension {
    if matches!(op, Op::SignExtend | Op::SignExtendLow) { Extension::Sign } else { Extension::Zero }
}

/// `result`, saying what is known about the upper bits of `meaning`, whose lanes it has.
pub fn as_known_as(out: &mut Legalizer<'_, '_>, result: Value, meaning: Value) -> Value {
    let vt = out.dag.vt(result);
    let bits = out.dag.vt(result).bits();
    if !vt.is_int() || !(2..=64).contains(&bits) || !out.piece_type(vt).is_vector() {
        return result;
    }
    let (op, kept) = match ((out.dag.known_zeros(meaning) << (64 - bits)).leading_ones(), out.dag.sign_bits(meaning)) {
        (0, 1) => return result,
        (0, signs) => (Op::AssertSext, bits + 1 - signs),
        (zeros, _) => (Op::AssertZext, (bits - zeros).max(1)),
    };
    let pieces = out.pieces(result);
    let assert = |piece: Value| match op {
        Op::AssertSext if out.dag.fits_signed(piece, kept) => piece,
        Op::AssertZext if out.dag.fits_unsigned(piece, kept) => piece,
        _ => out.node(op, out.dag.vt(piece), &[piece], Payload::width(kept), Flags::NONE),
    };
    let pieces: Values = pieces.into_iter().map(assert).collect();
    out.of_pieces(vt, &pieces)
}

/// An extension to several pieces, if there is a better way than to extend each piece's lanes where they lie.
pub fn extend_to_pieces(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let input = out.dag.operand(value, 0);
    let from = out.dag.vt(input);
    let piece = out.piece_type(node.vt);
    let is_regular = from.bits() >= 8 && from.bits().is_power_of_two() && node.vt.bits().is_power_of_two();
    if !is_regular || !piece.is_vector() || node.vt == piece || !node.vt.lanes().is_multiple_of(piece.lanes()) {
        return None;
    }
    let source = out.piece_type(from.with_lanes(piece.lanes()));
    let extension = extension_of(node.op);
    let [whole, low] = match extension {
        Extension::Sign => [Op::SignExtend, Op::SignExtendLow],
        _ => [Op::ZeroExtend, Op::ZeroExtendLow],
    };
    if !source.is_vector() {
        return None;
    }
    if out.has(if source.lanes() == piece.lanes() { whole } else { low }, piece, &[source]) {
        // Half a segment is as quick to take from a register.
        let is_at_hand = source.lanes() == piece.lanes() && piece.total_bits() <= out.dag.tuning.segment_bits;
        return if is_at_hand { None } else { extend_from_memory(out, value, input, extension) };
    }
    if node.vt.bits() > 2 * from.bits() {
        let halfway = out.resize(input, from.with_bits(2 * from.bits()), extension);
        return Some(out.resize(halfway, node.vt, extension));
    }
    (source.total_bits() == piece.total_bits() && piece.total_bits() <= out.dag.tuning.segment_bits).then(|| {
        let doubled = widen_by_interleaving(out, input, extension, from.lanes());
        as_known_as(out, doubled, value)
    })
}

/// Each piece loads its own lanes, and takes the load in.
fn extend_from_memory(out: &mut Legalizer<'_, '_>, value: Value, input: Value, extension: Extension) -> Option<Value> {
    let vt = out.dag.vt(value);
    let piece = out.piece_type(out.dag.vt(value));
    let is_loaded = out.dag[input].op == Op::Load && out.uses(input).count == 1;
    source_of(out, input).filter(|_| is_loaded && out.uses(value).count > 0)?;
    let extend = |first| {
        let lanes = reread(out, input, first, piece.lanes());
        out.resize(lanes, piece, extension)
    };
    let pieces: Values = (0..vt.lanes()).step_by(piece.lanes() as usize).map(extend).collect();
    Some(out.of_pieces(vt, &pieces))
}

/// The first `count` lanes, twice as wide: with zeros, or with their signs, between them.
fn widen_by_interleaving(out: &mut Legalizer<'_, '_>, input: Value, extension: Extension, count: u32) -> Value {
    let from = out.dag.vt(input);
    let wide = Vt::int(2 * from.bits()).with_lanes(count);
    let piece = out.piece_type(wide);
    let amount = out.int(out.piece_type(wide), from.bits().into());
    let any = out.placeholder(piece, Form::Itself);
    // A lane that is put beside itself needs only a shift.
    let shifts = extension == Extension::Sign && out.would_cover(Op::Sra, piece, &[any, amount], Payload::NONE);
    let above = match extension {
        _ if shifts => input,
        Extension::Sign => out.with(Op::Sra, input, i64::from(from.bits()) - 1),
        _ => out.int(from, 0),
    };
    let lane = |lane: u32| lane / 2 + ((lane % 2) ^ u32::from(out.dag.is_big_endian)) * from.lanes();
    let lanes: Lanes = (0..2 * count).map(lane).map(i64::from).collect();
    let mixed = out.shuffle(input, above, &lanes);
    let doubled = out.bitcast(mixed, wide);
    if shifts { out.with(Op::Sra, doubled, from.bits().into()) } else { doubled }
}

pub fn truncate_by_shuffle(out: &mut Legalizer<'_, '_>, value: Value) -> Value {
    let vt = out.dag.vt(value);
    let input = out.dag.operand(value, 0);
    let from = out.dag.vt(input);
    let ratio = from.bits() / vt.bits();
    let (piece, bytes) = (out.piece_type(from), Vt::I8.with_lanes(out.dag.tuning.segment_bits / 8));
    let half = piece.with_bits(piece.bits() / 2);
    let is_halved =
        piece.total_bits() <= bytes.total_bits() && out.is_legal(half) && out.has(Op::Truncate, half, &[piece]);
    // Otherwise, one permutation of bytes does better than halving several times.
    if ratio > 2 && (is_halved || !out.has(Op::SegmentPermute, bytes, &[bytes; 2])) {
        let halved = out.resize(input, from.with_bits(from.bits() / 2), Extension::Any);
        return out.resize(halved, vt, Extension::Any);
    }
    let all = vt.with_lanes(vt.lanes() * ratio);
    let narrow = out.bitcast(input, all);
    let nothing = out.undef(all);
    let low = if out.dag.is_big_endian { ratio - 1 } else { 0 };
    let lanes: Lanes = (0..vt.lanes()).map(|lane| (lane * ratio + low).into()).collect();
    let picked = out.shuffle(narrow, nothing, &lanes);
    as_known_as(out, picked, value)
}

pub fn resize_by_parts(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let input = out.dag.operand(value, 0);
    let from = out.dag.vt(input).bits();
    let to = node.vt.bits();
    match node.op {
        _ if !node.vt.is_vector() || from.min(to) == 1 => None,
        _ if from.max(to) / from.min(to) > 2 && out.is_legal(node.vt.with_bits(from.max(to) / 2)) => {
            let halfway = out.op(node.op, node.vt.with_bits(from.max(to) / 2), &[input]);
            Some(out.op(node.op, node.vt, &[halfway]))
        }
        Op::Truncate => Some(truncate_by_shuffle(out, value)),
        _ => None,
    }
}

/// Doubles the width of the low lanes, as often as it takes.
pub fn extend_by_interleaving(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let input = out.dag.operand(value, 0);
    let extension = extension_of(node.op);
    let from = out.dag.vt(input);
    let (whole, op) =
        (from.with_bits(2 * from.bits()), if extension == Extension::Sign { Op::SignExtend } else { Op::ZeroExtend });
    let doubled =
        match whole.total_bits() <= out.dag.tuning.segment_bits && out.native_cost(op, whole, &[from]).is_some() {
            true => out.op(op, whole, &[input]),
            false => widen_by_interleaving(out, input, extension, (from.lanes() / 2).max(node.vt.lanes())),
        };
    let low = slice(out, doubled, 0, node.vt.lanes());
    let extended = out.resize(low, node.vt, extension);
    Some(as_known_as(out, extended, value))
}
