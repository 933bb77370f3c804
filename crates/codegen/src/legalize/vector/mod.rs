//! Vectors of any length and element, on whatever vector types the target has, if any.
//!
//! A vector of an illegal type is a row of *pieces*: the narrowest legal vector of its element that holds all its lanes,
//! or else several of the widest, or else one scalar for each lane. Nothing is known of the lanes to spare.

mod emulate;
mod idioms;
mod lanes;
mod lanewise;
mod masked;
mod masks;
mod memory;
mod reduce;
mod regroup;
mod scalars;
mod shuffle;
mod strided;
mod widths;

use base::Slice;
use ops::{Op, Vt};

pub(super) use self::lanewise::{by_halves, lane_by_lane};
pub(super) use self::masks::mask_bits_by_lanes;
pub(super) use self::shuffle::swap_bytes_by_shuffle;
pub(super) use self::widths::{extend_by_interleaving, resize_by_parts};
use super::forms::{Action, Form};
use super::{Legalizer, Values};
use crate::dag::{Emit, Payload, Value};

/// The lane numbers of a shuffle.
type Lanes = smallvec::SmallVec<[i64; 32]>;

impl Legalizer<'_, '_> {
    pub(super) fn vector_action(&self, vt: Vt) -> Action {
        let vectors = || self.rules.legal_types().filter(|vt| vt.is_vector());
        let is_mask =
            vt.bits() == 1 && vt.lanes() > 1 && vectors().next().is_some() && vectors().all(|vt| vt.bits() > 1);
        if is_mask { Action::Mask } else { Action::Pieces(self.piece_type(vt)) }
    }

    pub(super) fn piece_type(&self, vt: Vt) -> Vt {
        if self.is_legal(vt) {
            return vt;
        }
        let mut holders =
            self.rules.legal_types().filter(|it| it.is_vector() && it.element() == vt.element() && vt.lanes() > 1);
        let widest = holders.clone().next_back();
        holders.find(|holder| holder.lanes() >= vt.lanes()).or(widest).unwrap_or(vt.element())
    }

    /// A legal vector is its own only piece.
    pub(super) fn pieces(&mut self, value: Value) -> Values {
        let (value, form) = self.resolve(value);
        let vt = self.dag.vt(value);
        let piece = self.piece_type(vt);
        match form {
            Form::Pieces(pieces) => Values::from_slice(self.restored(value, pieces)),
            Form::Itself => Values::from_slice(&[value]),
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
    fn constant_window(&mut self, value: Value, first: u32, vt: Vt) -> Value {
        let last = self.dag.vt(value).lanes() - 1;
        let lanes = (first..first + vt.lanes()).map(|lane| self.dag.constant_lane(value, lane.min(last) as usize));
        match lanes.collect::<Option<Lanes>>() {
            Some(lanes) => self.dag.vector_constant(vt, &lanes),
            None => self.undefined_part(value, vt),
        }
    }

    pub(super) fn of_pieces(&mut self, vt: Vt, pieces: &[Value]) -> Value {
        if let &[only] = pieces
            && self.dag.vt(only) == vt
        {
            return only;
        }
        let pieces = Slice::append(&mut self.scratch.pieces, pieces.iter().copied());
        self.placeholder(vt, Form::Pieces(pieces))
    }

    /// A node with a vector of an illegal type, or with an illegal scalar beside a vector.
    pub(super) fn lower_vector(&mut self, value: Value) -> Option<Value> {
        let (node, operands) = (self.dag[value], Values::from_slice(self.dag.operands(value)));
        let is_mask = |vt: Vt| vt.bits() == 1 && self.action(vt) == Action::Mask;
        let has_masks = is_mask(node.vt) || operands.iter().any(|&operand| is_mask(self.dag.vt(operand)));
        match (node.op, &operands[..]) {
            (Op::MaskedLoad | Op::MaskedStore | Op::Gather | Op::Scatter, _) => self.lower_masked(value, false),
            (Op::Load | Op::Store, _) => self.access_vector(value),
            (Op::Bitcast, &[input]) => Some(self.bitcast_vector(input, node.vt)),
            (Op::Reduce | Op::ReduceInOrder, _) => self.reduce(value),
            (Op::Target | Op::TargetEffect, _) => self.with_wide_scalars(value, &operands),
            _ if has_masks => self.lower_masks(value),
            (Op::Select, &[condition, chosen, otherwise]) => {
                let pairs = self.pieces(chosen).into_iter().zip(self.pieces(otherwise));
                if pairs.len() > 1 {
                    return Some(self.choose(condition, chosen, otherwise));
                }
                let pieces: Values =
                    pairs.map(|(chosen, otherwise)| self.select(condition, chosen, otherwise)).collect();
                Some(self.of_pieces(node.vt, &pieces))
            }
            (op, _) if op.is_lanewise() => self.lanewise(value),
            (Op::Shuffle | Op::ConcatVectors | Op::ExtractSubvector | Op::InsertSubvector, _) => {
                self.regroup_node(value)
            }
            _ => self.lower_lanes(value),
        }
    }

    /// A node of the description cannot be taken apart, but its narrow integers can be widened.
    fn with_wide_scalars(&mut self, value: Value, operands: &[Value]) -> Option<Value> {
        let vt = Some(self.dag.vt(value)).filter(|&vt| vt == Vt::NONE || self.is_legal(vt))?;
        let widened = |&operand: &Value| match self.dag.vt(operand) {
            vt if self.is_legal(vt) => Some(operand),
            vt if vt.is_scalar_int() && vt < self.word => Some(self.extended(operand, ops::Extension::Any)),
            _ => None,
        };
        let operands: Values = operands.iter().map(widened).collect::<Option<_>>()?;
        Some(self.remake(value, vt, Some(&operands)))
    }

    #[inline(never)]
    pub(super) fn combine_vector(&mut self, value: Value) -> Option<Value> {
        let vt = self.dag.vt(value);
        match (self.dag[value].op, self.dag.operands(value)) {
            (Op::Shuffle, &[first, second]) => self.combine_shuffle(value, first, second),
            (Op::InsertElement, &[vector, scalar, lane]) => self.combine_insert(value, vector, scalar, lane),
            (Op::Truncate, &[input]) if vt.bits() > 1 => self.narrow_idiom(vt, input),
            // A pattern may cover the product, and yet take many instructions.
            (Op::Mul, &[left, _])
                if vt.bits() > 1 && self.is_legal(vt) && !self.dag.fits_signed(left, vt.bits() / 2) =>
            {
                super::expand::multiply_by_constant(self, value)
            }
            (Op::SetCc, &[left, right]) => self.combine_order(value, left, right),
            (Op::VSelect, &[mask, chosen, otherwise]) => self.combine_blend(mask, chosen, otherwise),
            (Op::Xor, &[truth, ones]) if vt.bits() == 1 && self.is_legal(vt) && self.dag.signed(ones) == Some(-1) => {
                let own = self.comparison(truth)?;
                let code = own.code.inverted(self.dag.vt(own.left).is_float());
                self.would_cover(Op::SetCc, vt, &[own.left, own.right], Payload::condition(code))
                    .then(|| self.compare(code, own.left, own.right))
            }
            _ => None,
        }
    }

    /// Two blends that keep the same old value become one, under both masks.
    fn combine_blend(&mut self, mask: Value, chosen: Value, otherwise: Value) -> Option<Value> {
        if let Some([inner, ones]) = self.dag.as_op(mask, Op::Xor)
            && self.dag.signed(ones) == Some(-1)
        {
            return Some(self.select(inner, otherwise, chosen));
        }
        let [inner, first, second] =
            self.dag.as_op(chosen, Op::VSelect).filter(|_| self.scratch.uses.of(chosen).count <= 1)?;
        if self.dag.vt(inner) != self.dag.vt(mask) || first != otherwise && second != otherwise {
            return None;
        }
        let (inner, changed) = if second == otherwise { (inner, first) } else { (self.not(inner), second) };
        let both = self.binary(Op::And, mask, inner);
        Some(self.select(both, changed, otherwise))
    }

    /// An expansion for a vector node of legal types that depends on more than those.
    pub(super) fn vector_shortcut(&mut self, value: Value) -> Option<Value> {
        match self.dag[value].op {
            Op::Shuffle => self.lower_shuffle(value),
            Op::Reduce | Op::ReduceInOrder => self.reduce(value),
            _ => self.expand_lanes(value),
        }
    }
}
