//! Masked and indexed accesses from scalar ones.
//!
//! A branch for each lane is mispredicted half the time under an irregular mask. So every lane does its access, and an
//! inactive one is aimed at a spare slot on the stack.

use ops::{Access, Extension, Op, Vt};

use super::Lanes;
use super::masked::Masked;
use crate::dag::{Emit, Jump, Value};
use crate::legalize::{Legalizer, Values};

/// From this many lanes on, one store and a load for each is cheaper than extracting them.
const WORTH_SPILLING: u32 = 4;

/// A vector whose lanes are read one by one, each just before it is needed, so that few are live at once.
#[derive(Clone, Copy)]
struct Scalars {
    vector: Value,
    /// Where a copy of it is, if any.
    slot: Option<Value>,
}

/// The address of a lane is `base` plus `scale` times its index, or its number if there are none.
#[derive(Clone, Copy)]
struct Addresses {
    base: Value,
    indices: Option<Scalars>,
    scale: i64,
}

impl Legalizer<'_, '_> {
    pub(super) fn emulate(&mut self, masked: Masked) -> Value {
        let (vt, pointer) = (masked.access.memory, self.dag.pointer);
        let is_known = self.dag.is_constant(masked.mask);
        if !self.piece_type(vt.with_element(pointer)).is_vector() || !vt.bits().is_power_of_two() {
            return self.lane_after_lane(masked);
        }
        let addresses = if is_known { self.own_addresses(masked) } else { self.harmless_addresses(masked) };
        let active: Vec<u32> =
            (0..vt.lanes()).filter(|&lane| self.dag.constant_lane(masked.mask, lane as usize) != Some(0)).collect();
        let access = element_access(masked);
        if !masked.is_store {
            let loaded = self.load_lanes(vt, addresses, &active, access);
            return self.filled(masked, loaded);
        }
        let bits = self.bitcast(masked.data, vt.as_int());
        let data = self.scalars(bits);
        for lane in active {
            let (scalar, address) = (self.scalar(data, lane), self.address(addresses, lane));
            self.store(scalar, address, Access { memory: access.memory.as_int(), ..access });
        }
        self.undef(Vt::NONE)
    }

    fn load_lanes(&mut self, vt: Vt, addresses: Addresses, active: &[u32], access: Access) -> Value {
        let load = |this: &mut Self, lane: u32| {
            let address = this.address(addresses, lane);
            this.load(vt.element(), address, access)
        };
        let part = self.piece_type(vt.with_lanes(2));
        let (some, scalar, last) =
            (self.opaque(part), self.opaque(self.promoted_type(vt.element())), self.index(i64::from(part.lanes()) - 1));
        if !self.would_cover(Op::InsertElement, part, &[some, scalar, last], 0) {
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

    fn scalars(&mut self, vector: Value) -> Scalars {
        let (vector, vt) = (self.resolve(vector).0, self.dag.vt(vector));
        let is_addressable = vt.bits() >= 8 && vt.bits().is_power_of_two() && self.piece_type(vt).is_vector();
        let is_spilled = vt.lanes() >= WORTH_SPILLING && !self.dag[vector].op.floats() && is_addressable;
        Scalars { vector, slot: is_spilled.then(|| self.spill(vector)) }
    }

    fn scalar(&mut self, Scalars { vector, slot }: Scalars, lane: u32) -> Value {
        let Some(slot) = slot else { return self.extract(vector, lane) };
        let (vt, lane) = (self.dag.vt(vector), self.index(lane.into()));
        let (address, access) = self.lane_place(slot, vt, lane);
        self.load(vt.element(), address, access)
    }

    fn address(&mut self, Addresses { base, indices, scale }: Addresses, lane: u32) -> Value {
        let index = match indices {
            Some(indices) => self.scalar(indices, lane),
            None => self.index(lane.into()),
        };
        let wide = self.resize(index, self.dag.pointer, Extension::Sign);
        let offset = self.with(Op::Mul, wide, scale);
        self.binary(Op::Add, base, offset)
    }

    fn own_addresses(&mut self, Masked { base, indices, access, .. }: Masked) -> Addresses {
        let scale = if indices.is_some() { access.scale.into() } else { access.memory.element().bytes().into() };
        Addresses { base, indices: indices.map(|indices| self.scalars(indices)), scale }
    }

    /// The address of each active lane, and that of a spare slot for the others.
    fn harmless_addresses(&mut self, masked: Masked) -> Addresses {
        let (vt, size) = (masked.access.memory, i64::from(masked.access.memory.element().bytes()));
        let pointers = vt.with_element(self.dag.pointer);
        let offsets = match masked.indices {
            Some(indices) => {
                let wide = self.resize(indices, pointers, Extension::Sign);
                self.with(Op::Mul, wide, masked.access.scale.into())
            }
            None => self
                .dag
                .vector_constant(pointers, &(0..vt.lanes().into()).map(|lane: i64| lane * size).collect::<Lanes>()),
        };
        // Measured from the spare slot, an inactive lane's address is zero.
        let spare = self.stack_slot(vt.element());
        let distance = self.binary(Op::Sub, masked.base, spare);
        let distance = self.splat(distance, vt.lanes());
        let (distances, mask) =
            (self.binary(Op::Add, distance, offsets), self.resize(masked.mask, pointers, Extension::Sign));
        let kept = self.binary(Op::And, distances, mask);
        Addresses { base: spare, indices: Some(self.scalars(kept)), scale: 1 }
    }

    /// One access for each active lane and no other, in lane order.
    pub(super) fn lane_after_lane(&mut self, masked: Masked) -> Value {
        let (vt, access) = (masked.access.memory, element_access(masked));
        let mut scalars = Values::new();
        let addresses = self.own_addresses(masked);
        for lane in 0..vt.lanes() {
            let (is_active, own) = (self.extract(masked.mask, lane), self.extract(masked.data, lane));
            let touch = |this: &mut Self| {
                let address = this.address(addresses, lane);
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
