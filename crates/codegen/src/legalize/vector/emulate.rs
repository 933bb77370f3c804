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

impl Legalizer<'_, '_> {
    pub(super) fn emulate(&mut self, masked: Masked) -> Value {
        let (vt, pointer) = (masked.access.memory, self.dag.pointer);
        let is_known = self.dag.is_constant(masked.mask);
        if !self.piece_type(vt.with_element(pointer)).is_vector() || !vt.bits().is_power_of_two() {
            return self.lane_after_lane(masked);
        }
        let addresses = if is_known { self.scalar_addresses(masked) } else { self.harmless_addresses(masked) };
        let is_active = |this: &Self, lane: usize| this.dag.constant_lane(masked.mask, lane) != Some(0);
        let access = element_access(masked);
        if masked.is_store {
            let bits = self.bitcast(masked.data, vt.as_int());
            for (lane, (scalar, address)) in self.scalars(bits).into_iter().zip(addresses).enumerate() {
                if is_active(self, lane) {
                    self.store(scalar, address, Access { memory: access.memory.as_int(), ..access });
                }
            }
            return self.undef(Vt::NONE);
        }
        let load = |(lane, address)| {
            if is_active(self, lane) { self.load(vt.element(), address, access) } else { self.undef(vt.element()) }
        };
        let scalars: Values = addresses.into_iter().enumerate().map(load).collect();
        let loaded = self.op(Op::BuildVector, vt, &scalars);
        if self.dag[masked.data].op == Op::Undef { loaded } else { self.select(masked.mask, loaded, masked.data) }
    }

    fn scalars(&mut self, vector: Value) -> Values {
        let (vector, vt) = (self.resolve(vector).0, self.dag.vt(vector));
        if vt.lanes() < WORTH_SPILLING || self.dag[vector].op.floats() || !self.piece_type(vt).is_vector() {
            return (0..vt.lanes()).map(|lane| self.extract(vector, lane)).collect();
        }
        let slot = self.spill(vector);
        let load = |lane: u32| {
            let lane = self.index(lane.into());
            let (address, access) = self.lane_place(slot, vt, lane);
            self.load(vt.element(), address, access)
        };
        (0..vt.lanes()).map(load).collect()
    }

    fn scalar_addresses(&mut self, masked: Masked) -> Values {
        let vt = masked.access.memory;
        let Some(indices) = masked.indices else {
            return (0..vt.lanes())
                .map(|lane| self.offset(masked.base, (lane * vt.element().bytes()).into()))
                .collect();
        };
        let scalars = self.scalars(indices);
        let address = |index| {
            let wide = self.resize(index, self.dag.pointer, Extension::Sign);
            let offset = self.with(Op::Mul, wide, masked.access.scale.into());
            self.binary(Op::Add, masked.base, offset)
        };
        scalars.into_iter().map(address).collect()
    }

    /// The address of each active lane, and that of a spare slot for the others.
    fn harmless_addresses(&mut self, masked: Masked) -> Values {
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
        self.scalars(kept).into_iter().map(|distance| self.binary(Op::Add, spare, distance)).collect()
    }

    /// One access for each active lane and no other, in lane order.
    pub(super) fn lane_after_lane(&mut self, masked: Masked) -> Value {
        let (vt, access) = (masked.access.memory, element_access(masked));
        let mut scalars = Values::new();
        for (lane, address) in (0..).zip(self.scalar_addresses(masked)) {
            let (is_active, own) = (self.extract(masked.mask, lane), self.extract(masked.data, lane));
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
