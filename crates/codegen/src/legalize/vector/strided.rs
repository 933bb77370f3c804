//! Gathers and scatters whose lanes lie close together, at distances that are known.
//!
//! They become a few accesses of consecutive lanes, and a shuffle. A load of every lane may read the gaps too, since
//! they lie between bytes that it has to read. Anything else leaves the gaps out by its mask.

use ops::{Access, Extension, Flags, Op, Vt};

use super::Lanes;
use super::masked::Masked;
use crate::dag::{Emit, Payload, Value};
use crate::legalize::{Legalizer, Values};

/// Less than a page, so that no gap can hold one that is not mapped.
const MOST_BYTES: i64 = 1024;

impl Legalizer<'_, '_> {
    pub(super) fn by_known_distances(&mut self, masked: Masked) -> Option<Value> {
        let (vt, indices) = (masked.access.memory, masked.indices?);
        let size = i64::from(vt.element().bytes());
        let offset = |lane| self.dag.constant_lane(indices, lane)?.checked_mul(masked.access.scale.into());
        let offsets: Lanes = (0..vt.lanes() as usize).map(offset).collect::<Option<_>>()?;
        let least = *offsets.iter().min()?;
        let place = |&offset: &i64| {
            offset.checked_sub(least).filter(|distance| distance % size == 0).map(|distance| distance / size)
        };
        let places: Lanes = offsets.iter().map(place).collect::<Option<_>>()?;
        let (span, piece) = (places.iter().max()?.checked_add(1)?, self.piece_type(vt));
        if span == 1 && !masked.is_store {
            let base = self.offset(masked.base, least);
            return Some(self.uniform_load(Masked { base, ..masked }));
        }
        if span > i64::from(self.dag.tuning.max_stride * vt.lanes()) || span * size > MOST_BYTES {
            return None;
        }
        let (width, is_plain) = (i64::from(piece.lanes()), !masked.is_store && self.dag.signed(masked.mask).is_some());
        let is_distinct = (1..places.len()).all(|lane| !places[..lane].contains(&places[lane]));
        let part = Access { scale: 0, ..masked.access.piece(piece, size as u64) };
        let is_quick = is_plain && span >= width
            || is_distinct && self.has_quick_access(Masked { indices: None, access: part, ..masked });
        if !piece.is_vector() || vt.lanes() < 4 || !is_quick {
            return None;
        }
        // The last part ends where the lanes end, and may overlap the one before.
        let starts: Lanes = (0..span).step_by(width as usize).map(|start| start.min((span - width).max(0))).collect();
        let access = |(position, &start): (i64, &i64)| {
            let owner = |place: i64| places.iter().position(|&own| own == place).filter(|_| place / width == position);
            let owners: Lanes =
                (start..start + width).map(|place| owner(place).map_or(-1, |lane| lane as i64)).collect();
            let base = self.offset(masked.base, least + start * size);
            if is_plain && span >= width {
                self.load(piece, base, part)
            } else {
                self.part_of_access(Masked { base, access: part, ..masked }, &owners)
            }
        };
        let parts: Values = (0..).zip(&starts).map(access).collect();
        if masked.is_store {
            return Some(self.undef(Vt::NONE));
        }
        let lanes: Lanes =
            places.iter().map(|place| place / width * width + place - starts[(place / width) as usize]).collect();
        let loaded = self.regroup(vt, &parts, &lanes);
        Some(self.filled(masked, loaded))
    }

    /// An access of consecutive lanes, each for the lane of the whole that `owners` names, or for none.
    fn part_of_access(&mut self, part: Masked, owners: &[i64]) -> Value {
        let (piece, whole) = (part.access.memory, self.dag.vt(part.data));
        let (wide, used) =
            (self.resize(part.mask, whole.as_int(), Extension::Sign), owners.iter().map(|&lane| -i64::from(lane >= 0)));
        let (spread, used) =
            (self.shuffle(wide, wide, owners), self.dag.vector_constant(piece.as_int(), &used.collect::<Lanes>()));
        let kept = self.binary(Op::And, spread, used);
        let mask = self.mask_of_lanes(kept);
        if part.is_store {
            let data = self.shuffle(part.data, part.data, owners);
            return self.memory(Op::MaskedStore, Vt::NONE, &[data, part.base, mask], part.access);
        }
        let nothing = self.undef(piece);
        self.memory(Op::MaskedLoad, piece, &[part.base, mask, nothing], part.access)
    }

    /// The `i1`s of a vector whose lanes have all their bits equal.
    fn mask_of_lanes(&mut self, lanes: Value) -> Value {
        let vt = self.dag.vt(lanes).with_bits(1);
        if self.holds_wide_mask(vt) && !self.dag.is_constant(lanes) {
            self.held(vt, lanes)
        } else {
            self.compare_with(ops::CondCode::Ne, lanes, 0)
        }
    }

    /// One load for all lanes, from a spare slot if none is active.
    fn uniform_load(&mut self, masked: Masked) -> Value {
        let vt = masked.access.memory;
        let (any, spare) = (
            self.node(Op::Reduce, Vt::I1, &[masked.mask], Payload::reduction(Op::Or), Flags::NONE),
            self.stack_slot(vt.element()),
        );
        let address = self.select(any, masked.base, spare);
        let scalar = self.load(vt.element(), address, Access { scale: 0, ..masked.access.piece(vt.element(), 0) });
        let loaded = self.splat(scalar, vt.lanes());
        self.filled(masked, loaded)
    }

    /// What a load gives: its own lanes where it is active, and its fill elsewhere.
    pub(super) fn filled(&mut self, masked: Masked, loaded: Value) -> Value {
        if self.dag[masked.data].op == Op::Undef { loaded } else { self.select(masked.mask, loaded, masked.data) }
    }
}
