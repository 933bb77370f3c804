//! Lays out the stack frame.
//!
//! The *top* is the stack pointer's value before the call. Below it come what the call pushed, any argument registers
//! that a variadic function stores, the saved registers, and then the *body*: objects and spill slots, with the
//! arguments of calls at the very bottom. The body is addressed upwards from its bottom, so realigning the stack
//! pointer aligns all of it. [Scalable vectors](scalable) lie between the saved registers and the body.

mod lifetimes;
pub mod pointers;
mod probes;
pub mod prologue;
pub mod saves;
mod scalable;
pub mod shrink_wrap;
mod verify;

use base::{Diagnostic, Idx, IdxVec};
use regalloc::{Location, RegSet, Slot};
use target::frame::{ExtraState, Purpose};
use target::{Reg, Target};

use crate::allocate::Allocated;
use crate::allocate::places::Places;
use crate::function::Outcome;
use crate::function::SignatureId;
use crate::function::frame::{Exposure, Preserves, Probes, StaticSize};
use crate::function::hardening::Signing;
use crate::function::{AddressId, Failure, FrameObject, Origin, Placement};
use crate::mir::Input;

#[derive(Clone, Copy, Debug)]
pub struct SavedRegister {
    pub reg: Reg,
    pub size: u32,
    /// From the top.
    pub offset: i64,
}

#[derive(Default)]
pub struct Frame {
    /// `NONE` where there is none. The base pointer holds the bottom of the body if neither of the other two can.
    pub frame_pointer: Reg,
    pub base_pointer: Reg,
    /// What `$scratch` stands for, or `NONE`.
    pub scratch: Reg,
    /// From the top to where the frame pointer points.
    pub frame_pointer_offset: i64,
    /// In the order in which they are saved. The first `pushed` are pushed, and the others stored.
    pub saved: Vec<SavedRegister>,
    pub pushed: usize,
    /// The last of `saved`, if one sequence stores them.
    pub run: Option<saves::Run>,
    /// The address of the static frame, or `NONE`. It has these saves, with offsets from there, and all the slots.
    pub static_address: AddressId,
    pub static_saves: Vec<SavedRegister>,
    pub static_size: StaticSize,
    /// The bytes from the top to the first saved register, to the last, and to the bottom unless it is realigned.
    pub above_saves: i64,
    pub below_saves: i64,
    pub size: i64,
    /// How much of `size` is in the red zone, below the stack pointer.
    pub overhang: i64,
    /// The bytes below the top that stay as they are even once the frame is gone.
    pub lasting: i64,
    /// What the stack pointer moves by a multiple of.
    pub stack_align: i64,
    /// The alignment of the body, if the caller's is not enough or cannot be trusted.
    pub realignment: Option<u64>,
    pub is_dynamic: bool,
    /// Whether the description's `ExtraState` is saved, above the top.
    pub saves_extra_state: bool,
    /// Whether the return address is signed for as long as the frame exists.
    pub signs_return: bool,
    /// What the convention wants to follow the prologue, or `NONE`.
    pub entry_opcode: target::Opcode,
    pub probes: Option<Probes>,
    /// Whether it calls, or has inline assembly that may.
    pub has_calls: bool,
    names_frame_pointer: bool,
    pub scalable: scalable::ScalableArea,
    /// From the bottom.
    objects: IdxVec<FrameObject, i64>,
    slots: IdxVec<Slot, i64>,
    /// The object whose memory each object uses.
    pub(super) hosts: IdxVec<FrameObject, FrameObject>,
    /// How many operands mention each object, and each slot.
    pub(super) object_uses: IdxVec<FrameObject, u32>,
    slot_uses: IdxVec<Slot, u32>,
    tenants: Vec<Tenant>,
}

/// Something that needs room in the body.
struct Tenant {
    owner: Owner,
    size: u64,
    align: u64,
    uses: u32,
    exposure: Exposure,
}

enum Owner {
    Object(FrameObject),
    Slot(Slot),
}

/// What a function takes of the stack, with what its caller's call pushes.
#[derive(Clone, Copy)]
pub struct StackUsage {
    pub bytes: u64,
    /// Whether it takes more as it runs.
    pub is_dynamic: bool,
}

impl Frame {
    pub fn stack_usage(&self) -> StackUsage {
        StackUsage {
            bytes: self.size as u64 + self.realignment.unwrap_or(0),
            is_dynamic: self.is_dynamic || self.scalable.exists,
        }
    }

    /// Gives everything its offset. `written` are the places that the function changes.
    pub fn lay_out(&mut self, input: Input, places: &Places, allocated: &Allocated, written: RegSet) -> Outcome {
        let Input { target, function, .. } = input;
        let layout = &target.frame.layout;
        let policy = &function.info.frame;
        let incoming = function.info.objects.iter().filter_map(|object| match object.placement {
            Placement::Incoming(offset) => Some(-offset),
            _ => None,
        });
        self.above_saves = incoming.fold(layout.pushed_by_call.into(), i64::max);
        (self.stack_align, self.probes) = (policy.call_align as i64, policy.probes);
        self.lasting = if function.info.abi.moves_top { 0 } else { i64::from(layout.pushed_by_call) + policy.red_zone };
        let convention = &target.calling.conventions[function.info.abi.signatures[SignatureId::OWN].convention];
        self.entry_opcode = if policy.is_naked { target::Opcode::NONE } else { convention.entry_opcode };
        self.static_address = function.info.static_frame.map_or(AddressId::NONE, |frame| frame.address);
        self.static_size = StaticSize::default();
        self.place_saves(input, places, written - places.reserved);
        if self.scalable.exists {
            self.place_scalable(input, places, allocated, written - places.reserved);
        }
        self.saves_extra_state = self.must_save_extra_state(input, places, written)?;
        let (body, align) = self.place_body(input, allocated);
        if policy.is_naked {
            (self.size, self.overhang) = (layout.pushed_by_call.into(), 0);
            let is_empty = body == 0 && !self.is_dynamic && !self.scalable.exists;
            return if is_empty {
                Ok(())
            } else {
                Err(failure("a `naked` function has no frame to keep values in".into()))
            };
        }
        let size_for = |align| {
            let size = body.saturating_add(self.below_saves as u64).checked_next_multiple_of(align);
            let size = size.filter(|&size| size < 1 << (target.pointer_bits.min(48) - 1));
            size.map(|size| size as i64).ok_or_else(|| failure("this function's stack frame is too large".into()))
        };
        // A leaf that only pushes, and whose body fits the red zone, need not move the stack pointer any further.
        let is_still = !self.has_calls && !self.is_dynamic && self.realignment.is_none();
        let is_pushed =
            self.pushed == self.saved.len() && (self.pushed > 0 || self.above_saves == layout.pushed_by_call.into());
        let red_zone =
            if function.info.assembly.is_empty() && self.base_pointer == Reg::NONE { policy.red_zone } else { 0 };
        let tight = size_for(align.min(policy.call_align))?;
        (self.size, self.overhang) = match is_still && is_pushed && tight - self.below_saves <= red_zone {
            true => (tight, tight - self.below_saves),
            false => (size_for(policy.call_align)?, 0),
        };
        match self.size > layout.pushed_by_call.into() {
            true => places.require(target, layout.stack_pointer, "the stack pointer", Origin::NONE),
            false => Ok(()),
        }
    }

    fn must_save_extra_state(&self, input: Input, places: &Places, written: RegSet) -> Outcome<bool> {
        let Input { target, info, .. } = input;
        let convention = info.abi.signatures[SignatureId::OWN].convention;
        let is_handler = target.calling.conventions[convention].return_opcode.some().is_some();
        let preserves_all = is_handler && !info.frame.is_naked || info.frame.preserves == Preserves::All;
        // A register that is never allocated has no place, so only the instructions can tell.
        let is_written = |reg| match places.touched(reg) {
            RegSet::EMPTY => {
                input.function.insts.iter().filter(|inst| inst.kind == crate::mir::InstKind::Target).any(|inst| {
                    target.instructions.implicit_defs(inst.opcode).iter().any(|&set| target.registers.overlap(set, reg))
                })
            }
            touched => touched.meets(written),
        };
        let is_changed = |state: &&ExtraState| {
            let mut members = state.classes.iter().flat_map(|&class| &target.registers[class].members);
            target.features.meets(info.features, state.requires)
                && (self.has_calls || members.any(|&reg| is_written(reg)))
        };
        match target.frame.extra_states.iter().filter(|_| preserves_all).find(is_changed) {
            None => Ok(false),
            Some(_) if is_handler => Ok(true),
            Some(ExtraState { what, .. }) => {
                Err(failure(format!("this function must preserve every register, but cannot save {what}")))
            }
        }
    }

    fn place_saves(&mut self, input: Input, places: &Places, written: RegSet) {
        let target = input.target;
        let layout = &input.target.frame.layout;
        // A chain of frames is walked by the return address and the frame pointer, which therefore come first.
        let link = layout
            .link_register
            .some()
            .filter(|_| !input.function.info.frame.is_naked)
            .filter(|&reg| self.has_calls || self.frame_pointer != Reg::NONE || places.touched(reg).meets(written));
        let first = [link.unwrap_or(Reg::NONE), self.frame_pointer];
        let is_changed =
            |&reg: &Reg| !first.contains(&reg) && places.own(reg).meets(written | places.touched(self.base_pointer));
        let others = input.info.preserved.iter().copied().filter(is_changed);
        let others = others.filter_map(|reg| places.existing_part(target, reg));
        let others = others.filter(|&reg| !places.has_scalable || scalable::scalable_size(target, reg).is_none());
        self.saved.clear();
        self.saved.extend(first.into_iter().filter_map(Reg::some).chain(others).map(|reg| SavedRegister {
            reg,
            size: size_of(target, reg),
            offset: 0,
        }));
        let can_push = |saved: &&SavedRegister| {
            target
                .frame
                .sequences(Purpose::Push)
                .iter()
                .any(|push| target.registers[push.classes[0]].contains(saved.reg))
        };
        self.pushed = self.saved.iter().take_while(can_push).count();
        let first_free = self.pushed.max(first.into_iter().filter_map(Reg::some).count());
        self.choose_run(input, places, first_free);
        self.choose_static_saves(input, first_free);
        self.below_saves = self.above_saves;
        if target.frame.accesses.has_pairs && self.pushed == 0 {
            // With the padding above them, the store of the lowest can move the stack pointer too.
            let bytes = self.saved.iter().fold(self.above_saves as u64, |sum, saved| sum + u64::from(saved.size));
            self.below_saves += (bytes.next_multiple_of(self.stack_align as u64) - bytes) as i64;
        }
        self.signs_return = match input.info.hardening.signing {
            Signing::Never => false,
            Signing::IfSaved => link.is_some(),
            Signing::Always => !input.info.frame.is_naked,
        };
        for (index, saved) in self.saved.iter_mut().enumerate() {
            let align = if index < self.pushed { 1 } else { saved.size.min(self.stack_align as u32) };
            self.below_saves = (self.below_saves as u64 + u64::from(saved.size)).next_multiple_of(align.into()) as i64;
            saved.offset = -self.below_saves;
            if saved.reg == self.frame_pointer {
                self.frame_pointer_offset = if layout.frame_pointer_is_at_top { 0 } else { saved.offset };
            }
        }
    }

    /// Puts what is mentioned most for its size where offsets are smallest. Returns the size and the alignment.
    fn place_body(&mut self, input: Input, allocated: &Allocated) -> (u64, u64) {
        let info = &input.function.info;
        self.slot_uses.reset(allocated.allocation.slots.len(), 1);
        for location in allocated.allocation.moves.iter().flat_map(|step| [step.from, step.to]) {
            if let Location::Slot(slot) = location {
                self.slot_uses[slot] += 1;
            }
        }
        self.tenants.clear();
        let slots =
            allocated.allocation.slots.entries().filter(|(_, shape)| target::scalable_bytes(shape.size).is_none());
        self.tenants.extend(slots.map(|(slot, shape)| Tenant {
            owner: Owner::Slot(slot),
            size: shape.size.into(),
            align: shape.align.into(),
            uses: self.slot_uses[slot],
            exposure: Exposure::Safe,
        }));
        let mut size = info
            .boundaries
            .iter()
            .map(|boundary| u64::from(boundary.stack_bytes))
            .max()
            .filter(|_| self.has_calls)
            .unwrap_or(0);
        for (id, object) in info.objects.entries().filter(|&(id, _)| self.object_uses[id] > 0) {
            match object.placement {
                Placement::Local => self.tenants.push(Tenant {
                    owner: Owner::Object(id),
                    size: object.size,
                    align: object.align.max(1 << input.target.byte_pointer_shift()),
                    uses: self.object_uses[id],
                    exposure: info.frame.exposure(id),
                }),
                Placement::Outgoing(offset) => size = size.max(offset as u64 + object.size),
                Placement::Incoming(_) | Placement::Scalable => {}
            }
        }
        let sparsity = |tenant: &Tenant| tenant.size.max(tenant.align).saturating_mul(256) / u64::from(tenant.uses);
        self.tenants.sort_by_key(sparsity);
        if self.is_dynamic {
            size = size.next_multiple_of(info.frame.call_align);
        }
        if self.is_dynamic && self.realignment.is_none() {
            self.tenants.reverse();
        }
        // An array that overruns reaches only other arrays before the stack protector's guard.
        self.tenants.sort_by_key(|tenant| tenant.exposure);
        self.objects.reset(info.objects.len(), 0);
        self.slots.reset(allocated.allocation.slots.len(), 0);
        self.place_static_slots();
        let mut align = 1;
        for tenant in &self.tenants {
            let offset = size.checked_next_multiple_of(tenant.align).unwrap_or(u64::MAX);
            match tenant.owner {
                Owner::Object(object) => self.objects[object] = offset as i64,
                Owner::Slot(slot) => self.slots[slot] = offset as i64,
            }
            (size, align) = (offset.saturating_add(tenant.size), align.max(tenant.align));
        }
        (size, align)
    }

    /// The register from which the top is found once the prologue has run, and how far above it the top is.
    pub fn top(&self, target: &Target) -> (Reg, i64) {
        match self.frame_pointer.some() {
            Some(pointer) => (pointer, -self.frame_pointer_offset),
            None if self.base_pointer != Reg::NONE => (self.base_pointer, self.size),
            None => (target.frame.layout.stack_pointer, self.size - self.overhang),
        }
    }

    fn in_body(&self, target: &Target, offset: i64) -> (Reg, i64) {
        let offset = offset + i64::from(target.frame.layout.stack_bias);
        match self.base_pointer.some() {
            Some(pointer) => (pointer, offset),
            None if self.is_dynamic => (self.frame_pointer, offset - self.size - self.frame_pointer_offset),
            None => (target.frame.layout.stack_pointer, offset - self.overhang),
        }
    }

    #[inline]
    pub fn slot(&self, target: &Target, slot: Slot) -> (Reg, i64) {
        self.in_body(target, self.slots[slot])
    }

    /// Whether an object is mentioned, and so has a place.
    pub fn has_room_for(&self, object: FrameObject) -> bool {
        self.object_uses[self.hosts[object]] > 0
    }

    #[inline]
    pub fn object(&self, input: Input, object: FrameObject) -> (Reg, i64) {
        let layout = &input.target.frame.layout;
        let bias = i64::from(layout.stack_bias);
        match input.function.info.objects[object].placement {
            Placement::Local => self.in_body(input.target, self.objects[self.hosts[object]]),
            Placement::Scalable => unreachable!("a scalable object has no fixed offset"),
            Placement::Outgoing(offset) if layout.base_pointer != Reg::NONE => (self.base_pointer, offset + bias),
            Placement::Outgoing(offset) => (layout.stack_pointer, offset + bias),
            Placement::Incoming(offset) => {
                let (base, top) = self.top(input.target);
                (base, top + offset + bias)
            }
        }
    }
}

/// The size of all that `reg` can hold, in bytes.
fn size_of(target: &Target, reg: Reg) -> u32 {
    let classes = target.registers.classes.iter().filter(|class| class.member_set.contains(reg.index()));
    classes.map(|class| class.spill_size).max().unwrap_or(target.pointer_bits / 8)
}

pub(super) fn failure(message: String) -> Failure {
    Failure { origin: Origin::NONE, diagnostic: Diagnostic::error(message) }
}
