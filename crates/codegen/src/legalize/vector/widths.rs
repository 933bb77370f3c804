//! Making lanes wider and narrower.
//!
//! Where that is done by shuffles, the result no longer shows which of its bits are known. So it is wrapped in an
//! assertion, on which the patterns for narrow products and for packing rest.

use ops::{Extension, Flags, Op, Vt};

use super::Lanes;
use crate::dag::{Emit, Payload, Value};
use crate::legalize::forms::Form;
use crate::legalize::{Legalizer, Values};

fn extension_of(op: Op) -> Extension {
    if matches!(op, Op::SignExtend | Op::SignExtendLow) { Extension::Sign } else { Extension::Zero }
}

impl Legalizer<'_, '_> {
    /// `result`, saying what is known about the upper bits of `meaning`, whose lanes it has.
    pub(in crate::legalize) fn as_known_as(&mut self, result: Value, meaning: Value) -> Value {
        let (vt, bits) = (self.dag.vt(result), self.dag.vt(result).bits());
        if !vt.is_int() || !(2..=64).contains(&bits) || !self.piece_type(vt).is_vector() {
            return result;
        }
        let (op, kept) =
            match ((self.dag.known_zeros(meaning) << (64 - bits)).leading_ones(), self.dag.sign_bits(meaning)) {
                (0, 1) => return result,
                (0, signs) => (Op::AssertSext, bits + 1 - signs),
                (zeros, _) => (Op::AssertZext, (bits - zeros).max(1)),
            };
        let pieces = self.pieces(result);
        let assert = |piece: Value| match op {
            Op::AssertSext if self.dag.fits_signed(piece, kept) => piece,
            Op::AssertZext if self.dag.fits_unsigned(piece, kept) => piece,
            _ => self.node(op, self.dag.vt(piece), &[piece], Payload::width(kept), Flags::NONE),
        };
        let pieces: Values = pieces.into_iter().map(assert).collect();
        self.of_pieces(vt, &pieces)
    }

    /// An extension to several pieces, if there is a better way than to extend each piece's lanes where they lie.
    pub(super) fn extend_to_pieces(&mut self, value: Value) -> Option<Value> {
        let (node, input) = (self.dag[value], self.dag.operand(value, 0));
        let (from, piece) = (self.dag.vt(input), self.piece_type(node.vt));
        let is_regular = from.bits() >= 8 && from.bits().is_power_of_two() && node.vt.bits().is_power_of_two();
        if !is_regular || !piece.is_vector() || node.vt == piece || !node.vt.lanes().is_multiple_of(piece.lanes()) {
            return None;
        }
        let (source, extension) = (self.piece_type(from.with_lanes(piece.lanes())), extension_of(node.op));
        let [whole, low] = match extension {
            Extension::Sign => [Op::SignExtend, Op::SignExtendLow],
            _ => [Op::ZeroExtend, Op::ZeroExtendLow],
        };
        if !source.is_vector() {
            return None;
        }
        if self.has(if source.lanes() == piece.lanes() { whole } else { low }, piece, &[source]) {
            return self.extend_from_memory(value, input, extension);
        }
        if node.vt.bits() > 2 * from.bits() {
            let halfway = self.resize(input, from.with_bits(2 * from.bits()), extension);
            return Some(self.resize(halfway, node.vt, extension));
        }
        (source.total_bits() == piece.total_bits() && piece.total_bits() <= self.dag.tuning.segment_bits).then(|| {
            let doubled = self.interleaved(input, extension, from.lanes());
            self.as_known_as(doubled, value)
        })
    }

    /// Each piece loads its own lanes, and takes the load in.
    fn extend_from_memory(&mut self, value: Value, input: Value, extension: Extension) -> Option<Value> {
        let (vt, piece) = (self.dag.vt(value), self.piece_type(self.dag.vt(value)));
        let is_loaded = self.dag[input].op == Op::Load && self.scratch.uses.of(input).count == 1;
        self.source_of(input).filter(|_| is_loaded && self.scratch.uses.of(value).count > 0)?;
        let extend = |first| {
            let lanes = self.reread(input, first, piece.lanes());
            self.resize(lanes, piece, extension)
        };
        let pieces: Values = (0..vt.lanes()).step_by(piece.lanes() as usize).map(extend).collect();
        Some(self.of_pieces(vt, &pieces))
    }

    /// The first `count` lanes, twice as wide: with zeros, or with their signs, between them.
    fn interleaved(&mut self, input: Value, extension: Extension, count: u32) -> Value {
        let from = self.dag.vt(input);
        let wide = Vt::int(2 * from.bits()).with_lanes(count);
        let (piece, amount) = (self.piece_type(wide), self.int(self.piece_type(wide), from.bits().into()));
        let any = self.placeholder(piece, Form::Itself);
        // A lane that is put beside itself needs only a shift.
        let shifts = extension == Extension::Sign && self.would_cover(Op::Sra, piece, &[any, amount], Payload::NONE);
        let above = match extension {
            _ if shifts => input,
            Extension::Sign => self.with(Op::Sra, input, i64::from(from.bits()) - 1),
            _ => self.int(from, 0),
        };
        let lane = |lane: u32| lane / 2 + ((lane % 2) ^ u32::from(self.dag.is_big_endian)) * from.lanes();
        let lanes: Lanes = (0..2 * count).map(lane).map(i64::from).collect();
        let mixed = self.shuffle(input, above, &lanes);
        let doubled = self.bitcast(mixed, wide);
        if shifts { self.with(Op::Sra, doubled, from.bits().into()) } else { doubled }
    }

    pub(super) fn truncate_by_shuffle(&mut self, value: Value) -> Value {
        let (vt, mut input) = (self.dag.vt(value), self.dag.operand(value, 0));
        let from = self.dag.vt(input);
        let ratio = from.bits() / vt.bits();
        let segment_bits = self.dag.tuning.segment_bits;
        let bytes = Vt::I8.with_lanes(segment_bits / 8);
        // Halving is what packing instructions do. One permutation of bytes does better within a single register.
        if ratio > 2 && (from.total_bits() > 2 * segment_bits || !self.has(Op::SegmentPermute, bytes, &[bytes; 2])) {
            // They saturate, which does no harm once the upper bits are cleared.
            if from.bits() == 32 && !self.dag.fits_signed(input, vt.bits()) {
                input = self.low_bits(input, vt.bits());
            }
            let halved = self.resize(input, from.with_bits(from.bits() / 2), Extension::Any);
            return self.resize(halved, vt, Extension::Any);
        }
        let all = vt.with_lanes(vt.lanes() * ratio);
        let (narrow, nothing) = (self.bitcast(input, all), self.undef(all));
        let low = if self.dag.is_big_endian { ratio - 1 } else { 0 };
        let lanes: Lanes = (0..vt.lanes()).map(|lane| (lane * ratio + low).into()).collect();
        let picked = self.shuffle(narrow, nothing, &lanes);
        self.as_known_as(picked, value)
    }
}

pub fn resize_by_parts(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (node, input) = (out.dag[value], out.dag.operand(value, 0));
    let (from, to) = (out.dag.vt(input).bits(), node.vt.bits());
    match node.op {
        _ if !node.vt.is_vector() || from.min(to) == 1 => None,
        _ if from.max(to) / from.min(to) > 2 && out.is_legal(node.vt.with_bits(from.max(to) / 2)) => {
            let halfway = out.op(node.op, node.vt.with_bits(from.max(to) / 2), &[input]);
            Some(out.op(node.op, node.vt, &[halfway]))
        }
        Op::Truncate => Some(out.truncate_by_shuffle(value)),
        _ => None,
    }
}

/// Doubles the width of the low lanes, as often as it takes.
pub fn extend_by_interleaving(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (node, input) = (out.dag[value], out.dag.operand(value, 0));
    let (extension, count) = (extension_of(node.op), (out.dag.vt(input).lanes() / 2).max(node.vt.lanes()));
    let doubled = out.interleaved(input, extension, count);
    let low = out.slice(doubled, 0, node.vt.lanes());
    let extended = out.resize(low, node.vt, extension);
    Some(out.as_known_as(extended, value))
}
