//! The part of a frame whose size grows with `vscale`.
//!
//! It lies between the saved registers and the body, and is reached from the frame pointer. To the rest of the frame it
//! is a gap of unknown size, like the one that realigning leaves. So the unwinder goes by the frame pointer, and the
//! body by the stack pointer or the base pointer.

use base::IdxVec;
use regalloc::{Location, RegSet, Slot};
use target::frame::Purpose;
use target::{Reg, Target, scalable_bytes};

use super::Frame;
use super::prologue::Steps;
use crate::allocate::Allocated;
use crate::allocate::places::Places;
use crate::function::{FrameObject, Outcome, Placement};
use crate::lir::{Operand, ScalableAddress};
use crate::mir::Input;

/// Sizes and depths count `vscale` times. A depth is that of the lowest byte, below the start of the area.
#[derive(Default)]
pub struct ScalableArea {
    /// Whether the frame has one.
    pub exists: bool,
    pub size: i64,
    /// From the frame pointer to its start, in plain bytes.
    start: i64,
    /// 0 for what lies elsewhere.
    objects: IdxVec<FrameObject, i64>,
    slots: IdxVec<Slot, i64>,
    /// Each with its size as the allocator has it, and its depth.
    saved: Vec<(Reg, u32, i64)>,
}

impl ScalableArea {
    /// Makes room, and gives its depth.
    fn take(&mut self, bytes: u64, stack_align: i64) -> i64 {
        let align = bytes.next_power_of_two().min(stack_align as u64);
        self.size = (self.size as u64 + bytes).next_multiple_of(align) as i64;
        self.size
    }
}

/// The allocator's size of a register that scalable vectors can fill.
pub fn scalable_size(target: &Target, reg: Reg) -> Option<u32> {
    let classes = target.registers.classes.iter().filter(|class| class.is_scalable && class.contains(reg));
    classes.map(target::Class::size).max()
}

/// The registers of that kind which the function must save, with their sizes.
fn saved_registers<'a>(input: Input<'a>, places: &'a Places, written: RegSet) -> impl Iterator<Item = (Reg, u32)> {
    let changed = input.info.preserved.iter().filter(move |&&reg| places.own(reg).meets(written));
    let existing = changed.filter_map(move |&reg| places.existing_part(input.target, reg));
    existing.filter_map(move |reg| Some((reg, scalable_size(input.target, reg)?)))
}

/// Whether allocation has left something that only such an area can hold.
pub fn is_needed(input: Input, places: &Places, allocated: &Allocated) -> bool {
    places.has_scalable
        && (allocated.allocation.slots.iter().any(|shape| scalable_bytes(shape.size).is_some())
            || saved_registers(input, places, allocated.written).next().is_some())
}

impl Frame {
    /// Lays the area out, once the other saved registers have their places.
    pub(super) fn place_scalable(&mut self, input: Input, places: &Places, allocated: &Allocated, written: RegSet) {
        self.below_saves = (self.below_saves as u64).next_multiple_of(self.stack_align as u64) as i64;
        let (area, align) = (&mut self.scalable, self.stack_align);
        (area.size, area.start) = (0, -self.below_saves - self.frame_pointer_offset);
        area.saved.clear();
        for (reg, size) in saved_registers(input, places, written) {
            let depth = area.take(scalable_bytes(size).unwrap_or(size).into(), align);
            area.saved.push((reg, size, depth));
        }
        // A slot for setting values aside may also take some of a fixed size.
        let allocation = &allocated.allocation;
        let mut sizes: IdxVec<Slot, u32> =
            allocation.slots.iter().map(|it| scalable_bytes(it.size).unwrap_or(0)).collect();
        for step in &allocation.moves {
            if let Location::Slot(slot) = step.to
                && sizes[slot] > 0
            {
                let size = places.machine.class(step.stored_as).size;
                sizes[slot] = sizes[slot].max(scalable_bytes(size).unwrap_or(size));
            }
        }
        area.slots = sizes.iter().map(|&size| if size == 0 { 0 } else { area.take(size.into(), align) }).collect();
        area.objects.reset(input.info.objects.len(), 0);
        for (id, object) in input.info.objects.entries() {
            if object.placement == Placement::Scalable && self.object_uses[id] > 0 {
                area.objects[id] = area.take(object.size.next_multiple_of(object.align), align);
            }
        }
        area.size = (area.size as u64).next_multiple_of(align as u64) as i64;
    }

    fn scalable_address(&self, depth: i64) -> ScalableAddress {
        ScalableAddress { base: self.frame_pointer, offset: self.scalable.start, scaled: -depth }
    }

    #[inline]
    pub fn scalable_slot(&self, slot: Slot) -> Option<ScalableAddress> {
        (self.scalable.exists && self.scalable.slots[slot] != 0)
            .then(|| self.scalable_address(self.scalable.slots[slot]))
    }

    #[inline]
    pub fn scalable_object(&self, object: FrameObject) -> Option<ScalableAddress> {
        let depth = self.scalable.exists.then(|| self.scalable.objects[object]).filter(|&depth| depth != 0)?;
        Some(self.scalable_address(depth))
    }
}

impl Steps<'_, '_> {
    /// Lowers the stack pointer by the size of the area. With probes, the bottom is the last place touched.
    pub(super) fn make_scalable_area(&mut self) -> Outcome {
        let (pointer, size) = (self.stack_pointer(), self.frame.scalable.size);
        let Some(probes) = self.frame.probes else { return self.writer.add_scalable(pointer, pointer, -size) };
        self.touch()?;
        let bottom = self.writer.scratch_for_scalable()?;
        self.writer.add_scalable(bottom, pointer, -size)?;
        let mut step = probes.interval;
        while !self.writer.attempt(Purpose::ProbeStackDownTo, &[Operand::Reg(bottom), Operand::Imm(-step)])? {
            step = step / 2 / self.frame.stack_align * self.frame.stack_align;
            if step == 0 {
                return Err(self.writer.lacks("`ProbeStackDownTo`, which a frame with scalable vectors needs"));
            }
        }
        self.writer.add_immediate(pointer, bottom, 0)
    }

    /// Saves or restores the registers that the area holds.
    pub(super) fn move_scalable_registers(&mut self, purpose: Purpose) -> Outcome {
        let frame = self.frame;
        let mut saved = frame.scalable.saved.iter();
        saved.try_for_each(|&(reg, size, depth)| {
            self.writer.access_scalable(purpose, reg, size, frame.scalable_address(depth))
        })
    }
}
