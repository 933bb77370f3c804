//! Masked and indexed accesses from scalar ones.
//!
//! A branch for each lane is mispredicted half the time under an irregular mask. So every lane does its access, and an
//! inactive one is aimed at a spare slot on the stack.

use ops::{Access, CondCode, Extension, Op, Vt};

use super::Masked;
use super::scalars::{Scalars, fetch_all, lane_reader, read_lane};
use super::strided::with_fill;
use crate::dag::{Emit, Jump, Payload, Value};
use crate::legalize::stack::stack_slot;
use crate::legalize::vector::masks::mask_bits;
use crate::legalize::vector::regroup::{concatenate, slice};
use crate::legalize::{Legalizer, Values};

/// The address of a lane is `base` plus `scale` times its index, or its number if there are none.
struct Addresses {
    base: Value,
    indices: Option<Scalars>,
    scale: i64,
    detour: Option<Detour>,
}

/// How inactive lanes get to the spare slot.
struct Detour {
    /// The mask as integers, with [`lanes_in_a_word`] bits in each.
    bits: Values,
    /// What stands in for their index, or for the base if there are no indices.
    spare: Value,
}

pub fn emulate(out: &mut Legalizer<'_, '_>, masked: Masked) -> Value {
    let vt = masked.access.memory;
    let pointer = out.dag.pointer;
    if !out.piece_type(vt.with_element(pointer)).is_vector() || !vt.bits().is_power_of_two() {
        return lane_after_lane(out, masked);
    }
    let mut addresses = own_addresses(out, masked);
    if !out.dag.is_constant(masked.mask) {
        addresses.detour = Some(make_detour(out, masked));
    }
    let active: Vec<u32> =
        (0..vt.lanes()).filter(|&lane| out.dag.constant_lane(masked.mask, lane as usize) != Some(0)).collect();
    let access = element_access(masked);
    if !masked.is_store {
        let loaded = load_lanes(out, vt, &mut addresses, &active, access);
        return with_fill(out, masked, loaded);
    }
    let mut data = lane_reader(out, masked.data, masked.data_source);
    let element = access.memory.as_int();
    addresses.indices.iter_mut().chain([&mut data]).for_each(|scalars| fetch_all(out, scalars));
    for lane in active {
        let scalar = read_lane(out, &mut data, lane, element);
        let address = lane_address(out, &mut addresses, lane);
        out.store(scalar, address, Access { memory: element, ..access });
    }
    out.undef(Vt::NONE)
}

/// A gather whose inactive lanes read what the first active one does, so that no lane needs a test of its own.
/// Its indices must have a source.
pub fn gather_with_stand_in(out: &mut Legalizer<'_, '_>, masked: Masked) -> Value {
    let (Some(indices), Some(source)) = (masked.indices, masked.index_source) else { return emulate(out, masked) };
    let vt = masked.access.memory;
    let index = source.access.memory.element();
    let (some, []) = out.block([]);
    let (done, [result]) = out.block([vt]);
    let bits = mask_bits(out, masked.mask, out.promoted_type(Vt::int(vt.lanes().max(8))));
    let is_empty = out.compare_with(CondCode::Eq, bits, 0);
    out.branch(is_empty, Jump::to(done, &[masked.data]).weighing(1), Jump::to(some, &[]));
    out.enter(some);
    let first = out.unary(Op::CttzZeroUndef, bits);
    let first = out.resize(first, out.dag.pointer, Extension::Zero);
    let offset = out.with(Op::Mul, first, index.bytes().into());
    let address = out.binary(Op::Add, source.address, offset);
    let stand_in = out.load(index, address, source.access.piece(index, index.bytes().into()).extended(Extension::Any));
    let stand_in = out.resize(stand_in, out.dag.vt(indices).element(), source.access.extension);
    let stand_ins = out.splat(stand_in, vt.lanes());
    let all_on = out.int(vt.with_bits(1), -1);
    let indices = Some(out.select(masked.mask, indices, stand_ins));
    let loaded = emulate(out, Masked { indices, mask: all_on, index_source: None, ..masked });
    let filled = with_fill(out, masked, loaded);
    out.jump(done, &[filled]);
    out.enter(done);
    result
}

fn load_lanes(out: &mut Legalizer<'_, '_>, vt: Vt, addresses: &mut Addresses, active: &[u32], access: Access) -> Value {
    let mut load = |out: &mut Legalizer<'_, '_>, lane: u32| {
        let address = lane_address(out, addresses, lane);
        out.load(vt.element(), address, access)
    };
    let part = out.piece_type(vt.with_lanes(2));
    let some = out.opaque(part);
    let scalar = out.opaque(out.promoted_type(vt.element()));
    let last = out.index(i64::from(part.lanes()) - 1);
    if !out.would_cover(Op::InsertElement, part, &[some, scalar, last], Payload::NONE) {
        let lane = |lane| if active.contains(&lane) { load(out, lane) } else { out.undef(vt.element()) };
        let scalars: Values = (0..vt.lanes()).map(lane).collect();
        return out.op(Op::BuildVector, vt, &scalars);
    }
    let mut parts = Values::from_elem(out.undef(part), vt.lanes().div_ceil(part.lanes()) as usize);
    for &lane in active {
        let scalar = load(out, lane);
        let own = &mut parts[(lane / part.lanes()) as usize];
        *own = out.insert(*own, scalar, lane % part.lanes());
    }
    concatenate(out, &parts, vt.lanes())
}

fn lane_address(out: &mut Legalizer<'_, '_>, addresses: &mut Addresses, lane: u32) -> Value {
    let pointer = out.dag.pointer;
    let scale = addresses.scale;
    let Some(indices) = &mut addresses.indices else {
        let base = diverted(out, addresses, lane, addresses.base);
        return out.offset(base, i64::from(lane) * scale);
    };
    let index = read_lane(out, indices, lane, pointer);
    let (early, late) = if scales_late(out, scale) { (1, scale) } else { (scale, 1) };
    let index = out.with(Op::Mul, index, early);
    let index = diverted(out, addresses, lane, index);
    let offset = out.with(Op::Mul, index, late);
    out.binary(Op::Add, addresses.base, offset)
}

fn own_addresses(out: &mut Legalizer<'_, '_>, Masked { base, indices, index_source, access, .. }: Masked) -> Addresses {
    let scale = if indices.is_some() { access.scale.into() } else { access.memory.element().bytes().into() };
    Addresses { base, indices: indices.map(|indices| lane_reader(out, indices, index_source)), scale, detour: None }
}

/// Whether the spare slot is reached by a scaled index. It is then only as aligned as the base, which may be
/// anything if no lane is active.
fn scales_late(out: &Legalizer<'_, '_>, scale: i64) -> bool {
    out.allows_unaligned() && scale.count_ones() == 1
}

fn lanes_in_a_word(out: &Legalizer<'_, '_>) -> u32 {
    out.word.bits().min(out.dag.tuning.mask_word_bits)
}

fn make_detour(out: &mut Legalizer<'_, '_>, Masked { base, indices, mask, access, .. }: Masked) -> Detour {
    let vt = access.memory;
    let step = lanes_in_a_word(out);
    let word = |first| {
        let part = slice(out, mask, first, step.min(vt.lanes() - first));
        mask_bits(out, part, out.promoted_type(Vt::int(step)))
    };
    let bits = (0..vt.lanes()).step_by(step as usize).map(word).collect();
    if indices.is_none() {
        return Detour { bits, spare: stack_slot(out, vt) };
    }
    // The index is rounded up, so the slot has room for one more step.
    let scale = if scales_late(out, access.scale.into()) { u32::from(access.scale) } else { 1 };
    let slot = stack_slot(out, vt.with_lanes(1 + scale.div_ceil(vt.element().bytes())));
    if scale == 1 {
        return Detour { bits, spare: out.binary(Op::Sub, slot, base) };
    }
    let back = out.binary(Op::Sub, base, slot);
    let steps = out.with(Op::Sra, back, scale.ilog2().into());
    Detour { bits, spare: out.negate(steps) }
}

/// `own` if the lane is active.
fn diverted(out: &mut Legalizer<'_, '_>, addresses: &Addresses, lane: u32, own: Value) -> Value {
    let Some(detour) = &addresses.detour else { return own };
    let step = lanes_in_a_word(out);
    let bit = out.with(Op::And, detour.bits[(lane / step) as usize], 1 << (lane % step));
    let is_inactive = out.compare_with(CondCode::Eq, bit, 0);
    out.select(is_inactive, detour.spare, own)
}

/// One access for each active lane and no other, in lane order.
pub fn lane_after_lane(out: &mut Legalizer<'_, '_>, masked: Masked) -> Value {
    let vt = masked.access.memory;
    let access = element_access(masked);
    let mut scalars = Values::new();
    let mut addresses = own_addresses(out, Masked { index_source: None, ..masked });
    for lane in 0..vt.lanes() {
        let is_active = out.extract(masked.mask, lane);
        let own = out.extract(masked.data, lane);
        // Outside the branch, since later lanes may need the same word of indices.
        let address = lane_address(out, &mut addresses, lane);
        let touch = |out: &mut Legalizer<'_, '_>| {
            if masked.is_store { out.store(own, address, access) } else { out.load(vt.element(), address, access) }
        };
        if let Some(known) = out.dag.signed(is_active) {
            scalars.push(if known == 0 { own } else { touch(out) });
            continue;
        }
        let active = out.dag.add_block(&[]);
        let results = usize::from(!masked.is_store);
        let next = out.dag.add_block(&[vt.element()][..results]);
        scalars.extend_from_slice(out.dag.parameters(next));
        out.branch(is_active, Jump::to(active, &[]), Jump::to(next, &[own][..results]));
        out.enter(active);
        let touched = touch(out);
        out.jump(next, &[touched][..results]);
        out.enter(next);
    }
    if masked.is_store { out.undef(Vt::NONE) } else { out.op(Op::BuildVector, vt, &scalars) }
}

fn element_access(Masked { access, indices, .. }: Masked) -> Access {
    let element = access.memory.element();
    Access { scale: 0, ..access.piece(element, if indices.is_some() { 0 } else { element.bytes().into() }) }
}
