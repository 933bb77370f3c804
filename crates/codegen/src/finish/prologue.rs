//! Builds a frame and takes it down again, telling the unwinder after each step.

use target::Reg;
use target::frame::Purpose;

use super::Outcome;
use super::frame::{Frame, SavedRegister};
use super::listing::{Item, Operand, Unwind};
use super::writer::Writer;

/// The state of a prologue or an epilogue.
struct Steps<'a, 'w> {
    writer: &'a mut Writer<'w>,
    frame: &'a Frame,
    /// How far the stack pointer is below the top.
    depth: i64,
    /// Whether the unwinder goes by the frame pointer.
    is_anchored: bool,
}

pub fn prologue(writer: &mut Writer, frame: &Frame) -> Outcome {
    let depth = writer.target.frame.layout.pushed_by_call.into();
    let mut steps = Steps { writer, frame, depth, is_anchored: false };
    let (pushed, stored) = frame.saved.split_at(frame.pushed);
    if !pushed.is_empty() {
        steps.move_to(frame.above_saves)?;
    }
    for saved in pushed {
        steps.push_or_pop(Purpose::Push, saved)?;
        steps.note_saved(saved)?;
    }
    if !stored.is_empty() {
        let depth = steps.depth_for_stores()?;
        steps.move_to(depth)?;
        for saved in stored {
            steps.access(Purpose::Spill, saved)?;
            steps.note_saved(saved)?;
        }
    }
    steps.make_body()
}

pub fn epilogue(writer: &mut Writer, frame: &Frame) -> Outcome {
    let layout = &writer.target.frame.layout;
    let mut steps =
        Steps { writer, frame, depth: frame.size - frame.overhang, is_anchored: frame.frame_pointer != Reg::NONE };
    let (pushed, stored) = frame.saved.split_at(frame.pushed);
    let below_pushes = pushed.last().map_or(layout.pushed_by_call.into(), |saved| -saved.offset);
    let depth = if stored.is_empty() { below_pushes } else { steps.depth_for_stores()? };
    if frame.is_dynamic || frame.realignment.is_some() {
        steps.writer.add_immediate(layout.stack_pointer, frame.frame_pointer, -depth - frame.frame_pointer_offset)?;
        steps.depth = depth;
    }
    steps.move_to(depth)?;
    for saved in stored.iter().rev() {
        if saved.reg == frame.frame_pointer {
            steps.is_anchored = false;
            steps.note_depth();
        }
        steps.access(Purpose::Reload, saved)?;
    }
    steps.move_to(below_pushes)?;
    for saved in pushed.iter().rev() {
        steps.is_anchored &= saved.reg != frame.frame_pointer;
        steps.push_or_pop(Purpose::Pop, saved)?;
    }
    steps.move_to(layout.pushed_by_call.into())
}

impl Steps<'_, '_> {
    fn stack_pointer(&self) -> Reg {
        self.writer.target.frame.layout.stack_pointer
    }

    fn note_depth(&mut self) {
        if !self.is_anchored {
            self.writer.push(Item::Unwind(Unwind::Top(self.stack_pointer(), self.depth)));
        }
    }

    fn move_to(&mut self, depth: i64) -> Outcome {
        if depth != self.depth {
            self.writer.adjust_stack(self.depth - depth)?;
            self.depth = depth;
            self.note_depth();
        }
        Ok(())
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
        self.writer.access(purpose, saved.reg, saved.size, (self.stack_pointer(), self.depth + saved.offset))
    }

    /// Also sets the frame pointer, as soon as it has been saved.
    fn note_saved(&mut self, saved: &SavedRegister) -> Outcome {
        self.writer.push(Item::Unwind(Unwind::Saved(saved.reg, saved.offset)));
        if saved.reg == self.frame.frame_pointer {
            let offset = self.frame.frame_pointer_offset;
            self.writer.add_immediate(saved.reg, self.stack_pointer(), self.depth + offset)?;
            self.writer.push(Item::Unwind(Unwind::Top(saved.reg, -offset)));
            self.is_anchored = true;
        }
        Ok(())
    }

    /// Where the stack pointer is while registers are stored: at the bottom if they are within its reach from there.
    fn depth_for_stores(&mut self) -> Outcome<i64> {
        let (frame, layout) = (self.frame, &self.writer.target.frame.layout);
        let mut is_near =
            frame.realignment.is_none() && !(frame.is_probed && frame.size > layout.probe_interval.into());
        for saved in &frame.saved[frame.pushed..] {
            let mark = (self.writer.listing.items.len(), self.writer.used_scratch);
            let parameters =
                [Operand::Reg(saved.reg), Operand::Reg(layout.stack_pointer), Operand::Imm(frame.size + saved.offset)];
            is_near &= self.writer.attempt_sized(Purpose::Spill, saved.size, &parameters)?
                && self.writer.listing.items.len() == mark.0 + 1;
            self.writer.listing.items.truncate(mark.0);
            self.writer.used_scratch = mark.1;
        }
        let aligned = (frame.below_saves as u64).next_multiple_of(layout.stack_alignment.into()) as i64;
        Ok(if is_near { frame.size } else { aligned.min(frame.size) })
    }

    fn make_body(&mut self) -> Outcome {
        let (frame, layout) = (self.frame, &self.writer.target.frame.layout);
        let bottom = frame.size - frame.overhang;
        let interval = i64::from(layout.probe_interval);
        let probed = (bottom - self.depth) / interval * interval;
        if frame.is_probed && probed > 0 && self.writer.attempt(Purpose::ProbeStack, &[Operand::Imm(-probed)])? {
            self.depth += probed;
            self.note_depth();
        }
        self.move_to(bottom)?;
        if let Some(align) = frame.realignment
            && !self.writer.attempt(Purpose::AlignStack, &[Operand::Imm(-(align as i64))])?
        {
            return Err(self.writer.lacks(format_args!("`AlignStack` for an object that is aligned to {align} bytes")));
        }
        frame.base_pointer.some().map_or(Ok(()), |pointer| self.writer.add_immediate(pointer, layout.stack_pointer, 0))
    }
}
