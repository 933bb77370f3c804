//! Builds a frame and takes it down again, telling the unwinder after each step.
//!
//! An interrupt or a signal may come between any two instructions. So the stack pointer moves only to aligned places,
//! or by a push or a pop; it is never above anything that is still needed; and the scratch register is left alone while
//! it holds a value that the function must preserve.

use target::Reg;
use target::frame::Purpose;
use target::hardening::Measure;

use super::{Frame, SavedRegister};
use crate::function::Outcome;
use crate::function::frame::Probes;
use crate::lir::writer::Writer;
use crate::lir::{Cause, Item, Operand, Selected, Unwind};

/// The state of a prologue or an epilogue. Depths are measured from the top.
pub(super) struct Steps<'a, 'w> {
    pub writer: &'a mut Writer<'w>,
    pub frame: &'a Frame,
    /// That of the stack pointer, of the last place that is known to have been touched, and of the last saved register.
    pub depth: i64,
    pub touched: i64,
    pub stored: i64,
    /// Whether the unwinder goes by the frame pointer.
    pub is_anchored: bool,
}

pub fn prologue(writer: &mut Writer, frame: &Frame) -> Outcome {
    (writer.cause, writer.selected) = (Cause::Prologue, Selected::NONE);
    let depth = writer.target.frame.layout.pushed_by_call.into();
    let touched = if depth > 0 { depth } else { -frame.probes.map_or(0, Probes::slack) };
    let mut steps = Steps { writer, frame, depth, touched, stored: depth, is_anchored: false };
    let (pushed, stored) = frame.saved.split_at(frame.pushed);
    steps.sign_return(true)?;
    steps.move_extra_state(Purpose::SaveExtraState)?;
    frame.move_static_saves(steps.writer, Purpose::Spill)?;
    steps.writer.scratch = steps.scratch_outside_saves();
    if !pushed.is_empty() {
        steps.move_to(frame.above_saves)?;
    }
    for saved in pushed {
        steps.push_or_pop(Purpose::Push, saved)?;
        steps.note_saved(saved);
        steps.anchor(saved)?;
    }
    if !stored.is_empty() {
        let depth = steps.depth_for_stores()?;
        steps.move_to(depth)?;
        let (stored, run) = stored.split_at(stored.len() - frame.run.map_or(0, |run| run.count));
        steps.store(stored)?;
        steps.access_run(Purpose::Spill, run)?;
        run.iter().for_each(|saved| steps.note_saved(saved));
    }
    steps.make_body()?;
    frame.entry_opcode.some().map_or(Ok(()), |opcode| writer.inst(opcode, &[]))
}

/// `exit` is the instruction that leaves the function after it, or `NONE`. The stack pointer ends `rise` bytes higher
/// than the entry found it.
pub fn epilogue(writer: &mut Writer, frame: &Frame, exit: Selected, rise: i64) -> Outcome {
    (writer.cause, writer.selected) = (Cause::Epilogue, exit);
    let at_entry = i64::from(writer.target.frame.layout.pushed_by_call);
    let without_frame = at_entry - rise.min(0);
    let depth = frame.size - frame.overhang;
    let is_anchored = frame.frame_pointer != Reg::NONE;
    let mut steps = Steps { writer, frame, depth, touched: depth, stored: depth, is_anchored };
    let (pushed, stored) = frame.saved.split_at(frame.pushed);
    let below_pushes = pushed.last().map_or(without_frame, |saved| -saved.offset);
    let depth = if stored.is_empty() { below_pushes } else { steps.depth_for_stores()? };
    if frame.scalable.exists {
        steps.move_scalable_registers(Purpose::Reload)?;
    }
    if steps.goes_by_base() {
        steps.leave_by_base(depth)?;
    } else if frame.is_dynamic || frame.realignment.is_some() {
        steps.return_to(depth)?;
    }
    steps.move_to(depth)?;
    let (stored, run) = stored.split_at(stored.len() - frame.run.map_or(0, |run| run.count));
    steps.access_run(Purpose::Reload, run)?;
    run.iter().rev().for_each(|saved| steps.note_restored(saved));
    for index in 0..stored.len() {
        let saved = &stored[if steps.stores_upwards() { index } else { stored.len() - 1 - index }];
        if saved.reg == frame.frame_pointer {
            steps.is_anchored = false;
            steps.note_depth();
        }
        steps.access(Purpose::Reload, saved)?;
        steps.note_restored(saved);
    }
    steps.move_to(below_pushes)?;
    for saved in pushed.iter().rev() {
        steps.is_anchored &= saved.reg != frame.frame_pointer;
        steps.push_or_pop(Purpose::Pop, saved)?;
        steps.note_restored(saved);
    }
    steps.move_to(without_frame)?;
    frame.move_static_saves(steps.writer, Purpose::Reload)?;
    steps.move_extra_state(Purpose::RestoreExtraState)?;
    if frame.signs_return && rise < 0 {
        return Err(super::failure(
            "a signed return address cannot go to a callee with more arguments on the stack".into(),
        ));
    }
    steps.sign_return(false)?;
    if rise != 0 {
        steps.move_top(rise.max(0), at_entry)?;
    }
    writer.scratch = frame.scratch;
    Ok(())
}

impl Steps<'_, '_> {
    pub(super) fn stack_pointer(&self) -> Reg {
        self.writer.target.frame.layout.stack_pointer
    }

    fn move_extra_state(&mut self, purpose: Purpose) -> Outcome {
        if !self.frame.saves_extra_state || self.writer.attempt(purpose, &[])? {
            return Ok(());
        }
        Err(self.writer.lacks(format_args!("`{purpose:?}`, which this interrupt handler needs")))
    }

    fn sign_return(&mut self, is_signed: bool) -> Outcome {
        if !self.frame.signs_return {
            return Ok(());
        }
        let measure = if is_signed { Measure::SignReturn } else { Measure::AuthenticateReturn };
        if !self.writer.attempt(Purpose::Hardening(measure), &[])? {
            return Err(self.writer.lacks(format_args!("`{measure:?}Address`, which `sign-return-address` needs")));
        }
        self.writer.push(Item::Unwind(Unwind::Signed(is_signed)));
        Ok(())
    }

    /// Whether the lowest register is saved first and restored last, next to the step of the stack pointer.
    fn stores_upwards(&self) -> bool {
        self.writer.target.frame.accesses.has_pairs
    }

    fn store(&mut self, stored: &[SavedRegister]) -> Outcome {
        let is_upwards = self.stores_upwards();
        for index in 0..stored.len() {
            let saved = &stored[if is_upwards { stored.len() - 1 - index } else { index }];
            self.access(Purpose::Spill, saved)?;
            self.note_saved(saved);
            if !is_upwards {
                self.anchor(saved)?;
            }
        }
        stored.iter().filter(|_| is_upwards).try_for_each(|saved| self.anchor(saved))
    }

    fn is_scratch(&self, saved: &SavedRegister) -> bool {
        self.frame.scratch != Reg::NONE && self.writer.target.registers.overlap(saved.reg, self.frame.scratch)
    }

    /// What may serve as the scratch register before the first save and after the last.
    fn scratch_outside_saves(&self) -> Reg {
        if self.frame.saved.iter().any(|saved| self.is_scratch(saved)) { Reg::NONE } else { self.frame.scratch }
    }

    pub(super) fn note_depth(&mut self) {
        if !self.is_anchored {
            self.writer.push(Item::Unwind(Unwind::Top(self.stack_pointer(), self.depth)));
        }
    }

    pub(super) fn move_to(&mut self, depth: i64) -> Outcome {
        while depth != self.depth {
            self.depth -= self.writer.step_stack(self.depth - depth)?;
            self.note_depth();
        }
        Ok(())
    }

    /// Pops `bytes`, and tells the unwinder that the top is now `depth` above the stack pointer.
    fn move_top(&mut self, mut bytes: i64, depth: i64) -> Outcome {
        while bytes != 0 {
            bytes -= self.writer.step_stack(bytes)?;
        }
        self.depth = depth;
        self.note_depth();
        Ok(())
    }

    /// Whether the stack pointer is moved by way of the base pointer, as the only register that reaches the frame.
    fn goes_by_base(&self) -> bool {
        let frame = self.frame;
        frame.base_pointer != Reg::NONE && frame.frame_pointer == Reg::NONE
    }

    fn enter_by_base(&mut self) -> Outcome {
        let (base, size) = (self.frame.base_pointer, self.frame.size);
        self.writer.add_immediate(base, self.stack_pointer(), self.depth - size)?;
        self.writer.push(Item::Unwind(Unwind::Top(base, size)));
        if std::mem::replace(&mut self.depth, size) != size {
            self.writer.add_immediate(self.stack_pointer(), base, 0)?;
        }
        Ok(())
    }

    fn leave_by_base(&mut self, depth: i64) -> Outcome {
        let base = self.frame.base_pointer;
        if self.depth != depth || self.frame.is_dynamic {
            self.writer.add_immediate(base, base, self.depth - depth)?;
            self.writer.push(Item::Unwind(Unwind::Top(base, depth)));
            self.writer.add_immediate(self.stack_pointer(), base, 0)?;
        }
        self.depth = depth;
        self.note_depth();
        Ok(())
    }

    /// Sets the stack pointer from the frame pointer.
    fn return_to(&mut self, depth: i64) -> Outcome {
        let pointer = self.stack_pointer();
        let anchor = self.frame.frame_pointer;
        let amount = -depth - self.frame.frame_pointer_offset;
        let mark = self.writer.mark();
        self.depth = depth;
        self.writer.add_immediate(pointer, anchor, amount)?;
        if self.writer.writes_since(mark, pointer) <= 1 {
            return Ok(());
        }
        // On its way it would lie above the saved registers. The frame pointer, which is restored next, goes instead.
        self.writer.go_back(mark);
        let mut reached = -self.frame.frame_pointer_offset;
        while reached != depth {
            reached -= self.writer.add_part(anchor, anchor, reached - depth)?;
            self.writer.push(Item::Unwind(Unwind::Top(anchor, reached)));
        }
        self.writer.add_immediate(pointer, anchor, 0)
    }

    fn push_or_pop(&mut self, purpose: Purpose, saved: &SavedRegister) -> Outcome {
        if !self.writer.attempt_sized(purpose, saved.size, &[Operand::Reg(saved.reg)])? {
            let name = &self.writer.target.registers[saved.reg].name;
            return Err(self.writer.lacks(format_args!("`PushRegister` and `PopRegister` that both take `{name}`")));
        }
        self.depth += if purpose == Purpose::Push { i64::from(saved.size) } else { -i64::from(saved.size) };
        self.note_depth();
        Ok(())
    }

    fn access(&mut self, purpose: Purpose, saved: &SavedRegister) -> Outcome {
        self.writer.access(
            purpose,
            saved.reg,
            saved.size,
            (self.stack_pointer(), self.depth + saved.offset + i64::from(self.writer.target.frame.layout.stack_bias)),
        )
    }

    /// The registers go one by one if the sequence for them all does not reach that far.
    fn access_run(&mut self, purpose: Purpose, run: &[SavedRegister]) -> Outcome {
        let Some((number, last)) = self.frame.run.map(|run| run.number).zip(run.last()) else { return Ok(()) };
        let offset = self.depth + last.offset + i64::from(self.writer.target.frame.layout.stack_bias);
        let together = if purpose == Purpose::Spill { Purpose::SaveRun(number) } else { Purpose::RestoreRun(number) };
        if self.writer.attempt(together, &[self.writer.distance(offset)])? {
            return Ok(());
        }
        run.iter().try_for_each(|saved| self.access(purpose, saved))
    }

    fn note_saved(&mut self, saved: &SavedRegister) {
        self.writer.push(Item::Unwind(Unwind::Saved(saved.reg, saved.offset)));
        self.stored = self.stored.max(-saved.offset);
        self.touched = self.stored;
        if self.writer.scratch == Reg::NONE && self.is_scratch(saved) {
            self.writer.scratch = self.frame.scratch;
        }
    }

    /// Sets the frame pointer, if it is the register that has been saved.
    fn anchor(&mut self, saved: &SavedRegister) -> Outcome {
        if saved.reg == self.frame.frame_pointer {
            let offset = self.frame.frame_pointer_offset;
            self.writer.add_immediate(saved.reg, self.stack_pointer(), self.depth + offset)?;
            self.writer.push(Item::Unwind(Unwind::Top(saved.reg, -offset)));
            self.is_anchored = true;
        }
        Ok(())
    }

    fn note_restored(&mut self, saved: &SavedRegister) {
        // The unwinder can go on reading a slot that stays within the red zone.
        if -saved.offset > self.frame.lasting {
            self.writer.push(Item::Unwind(Unwind::Restored(saved.reg)));
        }
        if self.is_scratch(saved) {
            self.writer.scratch = Reg::NONE;
        }
    }

    /// Where the stack pointer is while registers are stored: at the bottom if they are within its reach from there.
    fn depth_for_stores(&mut self) -> Outcome<i64> {
        let frame = self.frame;
        let pointer = self.stack_pointer();
        let mut is_near = !self.stores_upwards()
            && frame.realignment.is_none()
            && frame.probes.is_none_or(|it| frame.size < it.interval - it.slack());
        for saved in &frame.saved[frame.pushed..] {
            let mut length = |offset| -> Outcome<Option<usize>> {
                let mark = self.writer.mark();
                let parameters = [Operand::Reg(saved.reg), Operand::Reg(pointer), self.writer.distance(offset)];
                let fits = self.writer.attempt_sized(Purpose::Spill, saved.size, &parameters)?;
                let length = self.writer.listing.items.len() - mark.items;
                self.writer.go_back(mark);
                Ok(fits.then_some(length))
            };
            is_near &= match length(frame.size + saved.offset)? {
                Some(1) => true,
                found => found.is_some() && found == length(0)?,
            };
        }
        let aligned = (frame.below_saves as u64).next_multiple_of(frame.stack_align as u64) as i64;
        Ok(if is_near { frame.size } else { aligned.min(frame.size) })
    }

    fn make_body(&mut self) -> Outcome {
        let frame = self.frame;
        if self.goes_by_base() {
            return match frame.probes {
                Some(_) => Err(self.writer.lacks("way to probe a stack that is reached through a `BasePointer`")),
                None => self.enter_by_base(),
            };
        }
        self.descend_to(frame.size - frame.overhang)?;
        if frame.scalable.exists {
            self.make_scalable_area()?;
            self.move_scalable_registers(Purpose::Spill)?;
        }
        if let Some(align) = frame.realignment {
            self.probe_gap(align as i64)?;
            if !self.writer.attempt(Purpose::AlignStack, &[self.writer.distance(-(align as i64))])? {
                return Err(self
                    .writer
                    .lacks(format_args!("`AlignStack` for a frame that is aligned to {align} bytes")));
            }
        }
        self.probe_for_callees()?;
        frame.base_pointer.some().map_or(Ok(()), |pointer| self.writer.add_immediate(pointer, self.stack_pointer(), 0))
    }
}
