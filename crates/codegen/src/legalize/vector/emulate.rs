//! Masked and indexed accesses from scalar ones.
//!
//! A branch for each lane is mispredicted half the time under an irregular mask. So every lane does its access, and an
//! inactive one is aimed at a spare slot on the stack.

use ops::{Access, CondCode, Extension, Op, Vt};

use super::masked::Masked;
use super::scalars::Scalars;
use crate::dag::{Emit, Jump, Payload, Value};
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
    /// The mask as integers, with [`Legalizer::lanes_in_a_word`] bits in each.
    bits: Values,
    /// What stands in for their index, or for the base if there are no indices.
    spare: Value,
}

impl Legalizer<'_, '_> {
    pub(super) fn emulate(&mut self, masked: Masked) -> Value {
        let (vt, pointer) = (masked.access.memory, self.dag.pointer);
        if !self.piece_type(vt.with_element(pointer)).is_vector() || !vt.bits().is_power_of_two() {
            return self.lane_after_lane(masked);
        }
        let mut addresses = self.own_addresses(masked);
        if !self.dag.is_constant(masked.mask) {
            addresses.detour = Some(self.detour(masked));
        }
        let active: Vec<u32> =
            (0..vt.lanes()).filter(|&lane| self.dag.constant_lane(masked.mask, lane as usize) != Some(0)).collect();
        let access = element_access(masked);
        if !masked.is_store {
            let loaded = self.load_lanes(vt, &mut addresses, &active, access);
            return self.filled(masked, loaded);
        }
        let (mut data, element) = (self.scalars(masked.data, masked.data_source), access.memory.as_int());
        addresses.indices.iter_mut().chain([&mut data]).for_each(|scalars| self.fetch_all(scalars));
        for lane in active {
            let (scalar, address) = (self.scalar(&mut data, lane, element), self.address(&mut addresses, lane));
            self.store(scalar, address, Access { memory: element, ..access });
        }
        self.undef(Vt::NONE)
    }

    /// A gather whose inactive lanes read what the first active one does, so that no lane needs a test of its own.
    /// Its indices must have a source.
    pub(super) fn gather_with_stand_in(&mut self, masked: Masked) -> Value {
        let (Some(indices), Some(source)) = (masked.indices, masked.index_source) else { return self.emulate(masked) };
        let (vt, index) = (masked.access.memory, source.access.memory.element());
        let ((some, []), (done, [result])) = (self.block([]), self.block([vt]));
        let bits = self.mask_bits(masked.mask, self.promoted_type(Vt::int(vt.lanes().max(8))));
        let is_empty = self.compare_with(CondCode::Eq, bits, 0);
        self.branch(is_empty, Jump::to(done, &[masked.data]).weighing(1), Jump::to(some, &[]));
        self.enter(some);
        let first = self.unary(Op::CttzZeroUndef, bits);
        let first = self.resize(first, self.dag.pointer, Extension::Zero);
        let offset = self.with(Op::Mul, first, index.bytes().into());
        let address = self.binary(Op::Add, source.address, offset);
        let stand_in =
            self.load(index, address, source.access.piece(index, index.bytes().into()).extended(Extension::Any));
        let stand_in = self.resize(stand_in, self.dag.vt(indices).element(), source.access.extension);
        let (stand_ins, all_on) = (self.splat(stand_in, vt.lanes()), self.int(vt.with_bits(1), -1));
        let indices = Some(self.select(masked.mask, indices, stand_ins));
        let loaded = self.emulate(Masked { indices, mask: all_on, index_source: None, ..masked });
        let filled = self.filled(masked, loaded);
        self.jump(done, &[filled]);
        self.enter(done);
        result
    }

    fn load_lanes(&mut self, vt: Vt, addresses: &mut Addresses, active: &[u32], access: Access) -> Value {
        let mut load = |this: &mut Self, lane: u32| {
            let address = this.address(addresses, lane);
            this.load(vt.element(), address, access)
        };
        let part = self.piece_type(vt.with_lanes(2));
        let (some, scalar, last) =
            (self.opaque(part), self.opaque(self.promoted_type(vt.element())), self.index(i64::from(part.lanes()) - 1));
        if !self.would_cover(Op::InsertElement, part, &[some, scalar, last], Payload::NONE) {
            let lane = |lane| if active.contains(&lane) { load(self, lane) } else { self.undef(vt.element()) };
            let scalars: Values = (0..vt.lanes()).map(lane).collect();
            return self.op(Op::BuildVector, vt, &scalars);
        }
        let mut parts = Values::from_elem(self.undef(part), vt.lanes().div_ceil(part.lanes()) as usize);
        for &lane in active {
            let (scalar, own) = (load(self, lane), &mut parts[(lane / part.lanes()) as usize]);
            *own = self.insert(*own, scalar, lane % part.lanes());
        }
        self.joined(&parts, vt.lanes())
    }

    fn address(&mut self, addresses: &mut Addresses, lane: u32) -> Value {
        let (pointer, scale) = (self.dag.pointer, addresses.scale);
        let Some(indices) = &mut addresses.indices else {
            let base = self.diverted(addresses, lane, addresses.base);
            return self.offset(base, i64::from(lane) * scale);
        };
        let index = self.scalar(indices, lane, pointer);
        let (early, late) = if self.scales_late(scale) { (1, scale) } else { (scale, 1) };
        let index = self.with(Op::Mul, index, early);
        let index = self.diverted(addresses, lane, index);
        let offset = self.with(Op::Mul, index, late);
        self.binary(Op::Add, addresses.base, offset)
    }

    fn own_addresses(&mut self, Masked { base, indices, index_source, access, .. }: Masked) -> Addresses {
        let scale = if indices.is_some() { access.scale.into() } else { access.memory.element().bytes().into() };
        Addresses { base, indices: indices.map(|indices| self.scalars(indices, index_source)), scale, detour: None }
    }

    /// Whether the spare slot is reached by a scaled index. It is then only as aligned as the base, which may be
    /// anything if no lane is active.
    fn scales_late(&self, scale: i64) -> bool {
        self.rules.allows_unaligned && scale.count_ones() == 1
    }

    fn lanes_in_a_word(&self) -> u32 {
        self.word.bits().min(self.dag.tuning.mask_word_bits)
    }

    fn detour(&mut self, Masked { base, indices, mask, access, .. }: Masked) -> Detour {
        let (vt, step) = (access.memory, self.lanes_in_a_word());
        let word = |first| {
            let part = self.slice(mask, first, step.min(vt.lanes() - first));
            self.mask_bits(part, self.promoted_type(Vt::int(step)))
        };
        let bits = (0..vt.lanes()).step_by(step as usize).map(word).collect();
        if indices.is_none() {
            return Detour { bits, spare: self.stack_slot(vt) };
        }
        // The index is rounded up, so the slot has room for one more step.
        let scale = if self.scales_late(access.scale.into()) { u32::from(access.scale) } else { 1 };
        let slot = self.stack_slot(vt.with_lanes(1 + scale.div_ceil(vt.element().bytes())));
        if scale == 1 {
            return Detour { bits, spare: self.binary(Op::Sub, slot, base) };
        }
        let back = self.binary(Op::Sub, base, slot);
        let steps = self.with(Op::Sra, back, scale.ilog2().into());
        Detour { bits, spare: self.negate(steps) }
    }

    /// `own` if the lane is active.
    fn diverted(&mut self, addresses: &Addresses, lane: u32, own: Value) -> Value {
        let (Some(detour), step) = (&addresses.detour, self.lanes_in_a_word()) else { return own };
        let bit = self.with(Op::And, detour.bits[(lane / step) as usize], 1 << (lane % step));
        let is_inactive = self.compare_with(CondCode::Eq, bit, 0);
        self.select(is_inactive, detour.spare, own)
    }

    /// One access for each active lane and no other, in lane order.
    pub(super) fn lane_after_lane(&mut self, masked: Masked) -> Value {
        let (vt, access) = (masked.access.memory, element_access(masked));
        let mut scalars = Values::new();
        let mut addresses = self.own_addresses(Masked { index_source: None, ..masked });
        for lane in 0..vt.lanes() {
            let (is_active, own) = (self.extract(masked.mask, lane), self.extract(masked.data, lane));
            // Outside the branch, since later lanes may need the same word of indices.
            let address = self.address(&mut addresses, lane);
            let touch = |this: &mut Self| {
                if masked.is_store {
                    this.store(own, address, access)
                } else {
                    this.load(vt.element(), address, access)
                }
            };
            if let Some(known) = self.dag.signed(is_active) {
                scalars.push(if known == 0 { own } else { touch(self) });
                continue;
            }
            let (active, results) = (self.dag.add_block(&[]), usize::from(!masked.is_store));
            let next = self.dag.add_block(&[vt.element()][..results]);
            scalars.extend_from_slice(self.dag.parameters(next));
            self.branch(is_active, Jump::to(active, &[]), Jump::to(next, &[own][..results]));
            self.enter(active);
            let touched = touch(self);
            self.jump(next, &[touched][..results]);
            self.enter(next);
        }
        if masked.is_store { self.undef(Vt::NONE) } else { self.op(Op::BuildVector, vt, &scalars) }
    }
}

fn element_access(Masked { access, indices, .. }: Masked) -> Access {
    let element = access.memory.element();
    Access { scale: 0, ..access.piece(element, if indices.is_some() { 0 } else { element.bytes().into() }) }
}
