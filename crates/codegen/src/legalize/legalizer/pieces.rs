//! The pieces that hold a vector of an illegal type.
//!
//! They are the narrowest legal vector of its element that holds all its lanes, or else several of the widest, or else
//! one scalar for each lane. Nothing is known of the lanes to spare. A scalable vector has none to spare: its pieces are
//! the longest that divide it.

use base::Slice;
use ops::{Op, Vt};

use super::Legalizer;
use super::Scratch;
use super::forms::{Action, Form};
use crate::dag::Value;
use crate::dag::versions::LONGEST_COPIED;
use crate::legalize::{Lanes, Values};

impl Legalizer<'_, '_> {
    pub(super) fn vector_action(&self, vt: Vt) -> Action {
        if vt.is_scalable() {
            // The compilation fails before such a value is needed.
            return self.scalable_action(vt).unwrap_or(Action::Legal);
        }
        let vectors = || self.legal_types().filter(|vt| vt.is_vector());
        let is_mask =
            vt.bits() == 1 && vt.lanes() > 1 && vectors().next().is_some() && vectors().all(|vt| vt.bits() > 1);
        if is_mask { Action::Mask } else { Action::Pieces(self.piece_type(vt)) }
    }

    /// `None` if nothing can hold the type.
    pub fn scalable_action(&self, vt: Vt) -> Option<Action> {
        if let Some(piece) = self.scalable_piece(vt) {
            return Some(if piece == vt { Action::Legal } else { Action::Pieces(piece) });
        }
        let is_held = |bits: &u32| self.scalable_piece(vt.with_bits(*bits)).is_some();
        match vt.bits() {
            bits if vt.is_float() => is_held(&bits).then_some(Action::Soften),
            1 => None,
            bits => [8, 16, 32, 64]
                .into_iter()
                .filter(|&wide| wide > bits)
                .find(is_held)
                .map(|wide| Action::Promote(vt.with_bits(wide))),
        }
    }

    fn scalable_piece(&self, vt: Vt) -> Option<Vt> {
        let mut pieces = (0..=vt.min_lanes().trailing_zeros()).rev().map(|log2| vt.scalable(1 << log2));
        pieces.find(|&piece| self.is_legal(piece))
    }

    pub fn piece_type(&self, vt: Vt) -> Vt {
        if self.is_legal(vt) {
            return vt;
        }
        if vt.is_scalable() {
            return self.scalable_piece(vt).unwrap_or(vt);
        }
        let mut holders =
            self.legal_types().filter(|it| it.is_vector() && it.element() == vt.element() && vt.lanes() > 1);
        let widest = holders.clone().next_back();
        holders.find(|holder| holder.lanes() >= vt.lanes()).or(widest).unwrap_or(vt.element())
    }

    /// A legal vector is its own only piece.
    pub fn pieces(&mut self, value: Value) -> Values {
        let (value, form) = self.resolve(value);
        let vt = self.dag.vt(value);
        let piece = self.piece_type(vt);
        match form {
            Form::Pieces(pieces) => Values::from_slice(self.restored(value, pieces)),
            Form::Itself => Values::from_slice(&[value]),
            _ if vt.is_scalable() => {
                let each = self.dag.constant_lane(value, 0).map(|bits| self.dag.constant(piece, bits));
                let each = each.unwrap_or_else(|| self.undefined_part(value, piece));
                Values::from_elem(each, (vt.min_lanes() / piece.min_lanes()) as usize)
            }
            _ => (0..vt.lanes())
                .step_by(piece.lanes() as usize)
                .map(|first| self.constant_window(value, first, piece))
                .collect(),
        }
    }

    /// The pieces of a resolved vector, whose run may be shared by a chain of insertions.
    fn restored(&mut self, vector: Value, pieces: Slice) -> &[Value] {
        self.scratch.versions.restore(vector, &mut self.scratch.pieces);
        pieces.of(&self.scratch.pieces)
    }

    /// Lanes to spare repeat the last, so that a splat stays one.
    pub fn constant_window(&mut self, value: Value, first: u32, vt: Vt) -> Value {
        let last = self.dag.vt(value).lanes() - 1;
        let lanes = (first..first + vt.lanes()).map(|lane| self.dag.constant_lane(value, lane.min(last) as usize));
        match lanes.collect::<Option<Lanes>>() {
            Some(lanes) => self.dag.vector_constant(vt, &lanes),
            None => self.undefined_part(value, vt),
        }
    }

    pub fn of_pieces(&mut self, vt: Vt, pieces: &[Value]) -> Value {
        if let &[only] = pieces
            && self.dag.vt(only) == vt
        {
            return only;
        }
        let pieces = Slice::append(&mut self.scratch.pieces, pieces.iter().copied());
        self.placeholder(vt, Form::Pieces(pieces))
    }

    /// The result of an `InsertElement`, which differs from its operand in one piece.
    pub fn with_piece(&mut self, insertion: Value, position: usize, piece: Value) -> Value {
        let vt = self.dag.vt(insertion);
        let (before, form) = self.resolve(self.dag.operand(insertion, 0));
        // The first of a chain makes a copy, since the pieces of any other node may be shared.
        if let Form::Pieces(run) = form
            && run.len > LONGEST_COPIED
            && self.dag[before].op == Op::InsertElement
        {
            self.restored(before, run);
            let Scratch { versions, pieces, .. } = self.scratch;
            versions.insert(before, insertion, run.start as usize + position, [piece].into_iter().collect(), pieces);
            return self.placeholder(vt, form);
        }
        let mut pieces = self.pieces(before);
        pieces[position] = piece;
        self.of_pieces(vt, &pieces)
    }

    pub fn piece_at(&mut self, vector: Value, position: u32) -> Value {
        match self.resolve(vector) {
            (vector, Form::Pieces(pieces)) => self.restored(vector, pieces)[position as usize],
            _ => self.pieces(vector)[position as usize],
        }
    }
}
