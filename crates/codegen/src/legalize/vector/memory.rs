//! The bits of a vector as a whole: loads, stores and bit casts.
//!
//! Lanes are packed without gaps, lane 0 at the lowest address. In an integer, that is the low end unless the target is
//! big-endian.

use ops::{Access, Extension, Op, Vt};

use crate::dag::{Emit, Value};
use crate::legalize::{Legalizer, Values, expand};

impl Legalizer<'_, '_> {
    pub(super) fn access_vector(&mut self, value: Value) -> Option<Value> {
        let (access, operands) = (self.dag.access(value), self.dag.operands(value));
        let (stored, address) = ((operands.len() == 2).then_some(operands[0]), *operands.last()?);
        let (vt, piece) = (access.memory, self.piece_type(access.memory));
        let as_one = match vt.total_bits() {
            _ if !vt.bits().is_multiple_of(8) => Some(Vt::int(vt.total_bits())),
            bits if bits.is_power_of_two() && piece.lanes() > vt.lanes() => {
                [Vt::float(bits), Vt::int(bits)].into_iter().find(|&scalar| {
                    scalar.is_float() == vt.is_float()
                        && scalar.bits() <= self.word.bits()
                        && self.is_legal(scalar.with_lanes(piece.total_bits() / bits))
                })
            }
            _ => None,
        };
        if let Some(scalar) = as_one {
            let stored = stored.map(|stored| self.bitcast(stored, scalar));
            let result = self.access_part(stored, address, access, scalar, 0);
            return Some(if stored.is_some() { result } else { self.bitcast(result, vt) });
        }
        let step = match piece.lanes() {
            lanes if vt.lanes().is_multiple_of(lanes) => lanes,
            _ if vt.lanes().is_power_of_two() => 1,
            _ => vt.lanes().next_power_of_two() / 2,
        };
        let mut parts = Values::new();
        for first in (0..vt.lanes()).step_by(step as usize) {
            let part = if step == 1 { vt.element() } else { vt.with_lanes(step.min(vt.lanes() - first)) };
            let stored = stored.map(|stored| {
                if step == 1 { self.extract(stored, first) } else { self.slice(stored, first, part.lanes()) }
            });
            let result = self.access_part(stored, address, access, part, first * vt.element().bytes());
            parts.push(if stored.is_some() || step == 1 { result } else { self.slice(result, 0, step) });
        }
        Some(match stored {
            Some(_) => parts[0],
            None if step == 1 => self.op(Op::BuildVector, vt, &parts),
            None => self.joined(&parts, vt.lanes()),
        })
    }

    fn access_part(&mut self, stored: Option<Value>, address: Value, whole: Access, vt: Vt, offset: u32) -> Value {
        let (address, access) = (self.offset(address, offset.into()), whole.piece(vt, offset.into()));
        match stored {
            Some(stored) => self.store(stored, address, access),
            None => self.load(vt, address, access),
        }
    }

    /// A bit cast to or from a vector.
    pub(in crate::legalize) fn bitcast_vector(&mut self, input: Value, vt: Vt) -> Value {
        let from = self.dag.vt(input);
        let (whole, is_little) = (Vt::int(vt.total_bits()), !self.dag.is_big_endian);
        let (source, piece) = (self.piece_type(from), self.piece_type(vt));
        match (from.is_vector(), vt.is_vector()) {
            (true, false) if from.bits() == 1 && vt == whole && is_little => {
                let bits = self.mask_bits(input, self.promoted_type(whole));
                self.resize(bits, whole, Extension::Any)
            }
            (false, true)
                if vt.bits() == 1
                    && from == whole
                    && is_little
                    && vt.lanes() > 1
                    && self.rules.legal_types().any(Vt::is_vector) =>
            {
                self.mask_of_bits(input, vt)
            }
            (true, true) if source.total_bits() == piece.total_bits() && from.bits().min(vt.bits()) >= 8 => {
                let pieces: Values =
                    self.pieces(input).into_iter().map(|part| self.bitcast_piece(part, piece)).collect();
                self.of_pieces(vt, &pieces)
            }
            (true, false) if let Some(row) = self.row_of(vt, source) => {
                let first = self.piece_at(input, 0);
                let scalars = self.bitcast(first, row);
                self.extract(scalars, 0)
            }
            (false, true) if let Some(row) = self.row_of(from, piece) => {
                let scalars = self.op(Op::ScalarToVector, row, &[input]);
                let first = self.bitcast(scalars, piece);
                self.of_pieces(vt, &[first])
            }
            _ if (source.is_vector() || piece.is_vector())
                && from.bits().is_multiple_of(8)
                && vt.bits().is_multiple_of(8) =>
            {
                expand::through_memory(self, input, vt)
            }
            _ => {
                let bits = if from.is_vector() { self.pack(input, whole) } else { self.bitcast(input, whole) };
                if vt.is_vector() { self.unpack(bits, vt) } else { self.bitcast(bits, vt) }
            }
        }
    }

    /// Unlike `bitcast`, it never looks through another, which might be the one that is being taken apart.
    fn bitcast_piece(&mut self, part: Value, piece: Vt) -> Value {
        if self.dag.vt(part).is_vector() == piece.is_vector() {
            self.bitcast(part, piece)
        } else {
            expand::through_memory(self, part, piece)
        }
    }

    /// The legal vector of `scalar`s that is as large as `piece`.
    fn row_of(&self, scalar: Vt, piece: Vt) -> Option<Vt> {
        let row = scalar.with_lanes(piece.total_bits() / scalar.bits());
        (piece.is_vector()
            && piece.bits() >= 8
            && row.is_vector()
            && row.total_bits() == piece.total_bits()
            && self.is_legal(row))
        .then_some(row)
    }

    fn lane_shift(&self, vt: Vt, lane: u32) -> i64 {
        (vt.bits() * if self.dag.is_big_endian { vt.lanes() - 1 - lane } else { lane }).into()
    }

    fn pack(&mut self, vector: Value, whole: Vt) -> Value {
        let (vt, zero) = (self.dag.vt(vector), self.int(whole, 0));
        (0..vt.lanes()).fold(zero, |all, lane| {
            let scalar = self.extract(vector, lane);
            let bits = self.bitcast(scalar, vt.element().as_int());
            let wide = self.resize(bits, whole, Extension::Zero);
            let placed = self.with(Op::Shl, wide, self.lane_shift(vt, lane));
            self.binary(Op::Or, placed, all)
        })
    }

    fn unpack(&mut self, bits: Value, vt: Vt) -> Value {
        let lane = |lane| {
            let shifted = self.with(Op::Srl, bits, self.lane_shift(vt, lane));
            let narrow = self.resize(shifted, vt.element().as_int(), Extension::Any);
            self.bitcast(narrow, vt.element())
        };
        let lanes: Values = (0..vt.lanes()).map(lane).collect();
        self.op(Op::BuildVector, vt, &lanes)
    }
}
