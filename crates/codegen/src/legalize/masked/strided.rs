//! Gathers and scatters whose lanes lie close together, at distances that are known.
//!
//! They become a few accesses of consecutive lanes, and a shuffle. A load of every lane may read the gaps too, since
//! they lie between bytes that it has to read. Anything else leaves the gaps out by its mask.

use ops::{Access, Extension, Flags, Op, Vt};

use super::{Masked, has_quick_access};
use crate::dag::{Emit, Payload, Value};
use crate::legalize::stack::stack_slot;
use crate::legalize::vector::masks::holds_wide_mask;
use crate::legalize::vector::regroup::regroup;
use crate::legalize::{Lanes, Legalizer, Values};

/// Less than a page, so that no gap can hold one that is not mapped.
const MOST_BYTES: i64 = 1024;

pub fn by_known_distances(out: &mut Legalizer<'_, '_>, masked: Masked) -> Option<Value> {
    let vt = masked.access.memory;
    let indices = masked.indices?;
    let size = i64::from(vt.element().bytes());
    let offset = |lane| out.dag.constant_lane(indices, lane)?.checked_mul(masked.access.scale.into());
    let offsets: Lanes = (0..vt.lanes() as usize).map(offset).collect::<Option<_>>()?;
    let least = *offsets.iter().min()?;
    let place = |&offset: &i64| {
        offset.checked_sub(least).filter(|distance| distance % size == 0).map(|distance| distance / size)
    };
    let places: Lanes = offsets.iter().map(place).collect::<Option<_>>()?;
    let span = places.iter().max()?.checked_add(1)?;
    let piece = out.piece_type(vt);
    if span == 1 && !masked.is_store {
        let base = out.offset(masked.base, least);
        return Some(uniform_load(out, Masked { base, ..masked }));
    }
    if span > i64::from(out.dag.tuning.max_stride * vt.lanes()) || span * size > MOST_BYTES {
        return None;
    }
    let width = i64::from(piece.lanes());
    let is_plain = !masked.is_store && out.dag.signed(masked.mask).is_some();
    let is_distinct = (1..places.len()).all(|lane| !places[..lane].contains(&places[lane]));
    let part = Access { scale: 0, ..masked.access.piece(piece, size as u64) };
    let is_quick = is_plain && span >= width
        || is_distinct && has_quick_access(out, Masked { indices: None, access: part, ..masked });
    if !piece.is_vector() || vt.lanes() < 4 || !is_quick {
        return None;
    }
    // The last part ends where the lanes end, and may overlap the one before.
    let starts: Lanes = (0..span).step_by(width as usize).map(|start| start.min((span - width).max(0))).collect();
    let access = |(position, &start): (i64, &i64)| {
        let owner = |place: i64| places.iter().position(|&own| own == place).filter(|_| place / width == position);
        let owners: Lanes = (start..start + width).map(|place| owner(place).map_or(-1, |lane| lane as i64)).collect();
        let base = out.offset(masked.base, least + start * size);
        if is_plain && span >= width {
            out.load(piece, base, part)
        } else {
            part_of_access(out, Masked { base, access: part, ..masked }, &owners)
        }
    };
    let parts: Values = (0..).zip(&starts).map(access).collect();
    if masked.is_store {
        return Some(out.undef(Vt::NONE));
    }
    let lanes: Lanes =
        places.iter().map(|place| place / width * width + place - starts[(place / width) as usize]).collect();
    let loaded = regroup(out, vt, &parts, &lanes);
    Some(with_fill(out, masked, loaded))
}

/// An access of consecutive lanes, each for the lane of the whole that `owners` names, or for none.
fn part_of_access(out: &mut Legalizer<'_, '_>, part: Masked, owners: &[i64]) -> Value {
    let piece = part.access.memory;
    let whole = out.dag.vt(part.data);
    let wide = out.resize(part.mask, whole.as_int(), Extension::Sign);
    let used = owners.iter().map(|&lane| -i64::from(lane >= 0));
    let spread = out.shuffle(wide, wide, owners);
    let used = out.dag.vector_constant(piece.as_int(), &used.collect::<Lanes>());
    let kept = out.binary(Op::And, spread, used);
    let mask = mask_of_lanes(out, kept);
    if part.is_store {
        let data = out.shuffle(part.data, part.data, owners);
        return out.memory(Op::MaskedStore, Vt::NONE, &[data, part.base, mask], part.access);
    }
    let nothing = out.undef(piece);
    out.memory(Op::MaskedLoad, piece, &[part.base, mask, nothing], part.access)
}

/// The `i1`s of a vector whose lanes have all their bits equal.
fn mask_of_lanes(out: &mut Legalizer<'_, '_>, lanes: Value) -> Value {
    let vt = out.dag.vt(lanes).with_bits(1);
    if holds_wide_mask(out, vt) && !out.dag.is_constant(lanes) {
        out.held(vt, lanes)
    } else {
        out.compare_with(ops::CondCode::Ne, lanes, 0)
    }
}

/// One load for all lanes, from a spare slot if none is active.
fn uniform_load(out: &mut Legalizer<'_, '_>, masked: Masked) -> Value {
    let vt = masked.access.memory;
    let any = out.node(Op::Reduce, Vt::I1, &[masked.mask], Payload::reduction(Op::Or), Flags::NONE);
    let spare = stack_slot(out, vt.element());
    let address = out.select(any, masked.base, spare);
    let scalar = out.load(vt.element(), address, Access { scale: 0, ..masked.access.piece(vt.element(), 0) });
    let loaded = out.splat(scalar, vt.lanes());
    with_fill(out, masked, loaded)
}

/// What a load gives: its own lanes where it is active, and its fill elsewhere.
pub fn with_fill(out: &mut Legalizer<'_, '_>, masked: Masked, loaded: Value) -> Value {
    if out.dag[masked.data].op == Op::Undef { loaded } else { out.select(masked.mask, loaded, masked.data) }
}
