//! Touches the stack while a prologue builds a frame, so that no frame steps over the guard pages below it.
//!
//! No two touches are further apart than the interval, from one function to the next as well. A call that pushes is a
//! touch. Where calls push nothing, a caller leaves at most the *slack* untouched, and a callee reckons with as much.

use target::frame::{Purpose, Sequence, Source, Step};

use super::prologue::Steps;
use crate::function::Outcome;
use crate::function::frame::Probes;
use crate::lir::Link;

/// Up to this many touches are written out although the description has a loop, and up to that many if it has none.
const FEW_TOUCHES: i64 = 4;
const MOST_TOUCHES: i64 = 1 << 14;

/// Whether objects of `size` bytes are probed by a loop or a routine. Meanwhile, only a frame pointer can tell the
/// unwinder where the top is.
pub fn wants_frame_pointer(probes: Probes, size: u64) -> bool {
    let touches = if probes.routine.some().is_some() { 1 } else { FEW_TOUCHES };
    size >= (touches * probes.interval - probes.slack()) as u64
}

impl Steps<'_, '_> {
    /// Moves the stack pointer down to `depth`, and leaves less than an interval above it untouched.
    pub(super) fn descend_to(&mut self, depth: i64) -> Outcome {
        let Some(probes) = self.frame.probes.filter(|probes| depth - self.touched >= probes.interval) else {
            return self.move_to(depth);
        };
        if !self.call_probe(probes, depth)? {
            if depth - self.touched > FEW_TOUCHES * probes.interval {
                self.touch_in_loop(probes, depth)?;
            }
            if depth - self.touched > MOST_TOUCHES * probes.interval {
                return Err(self.writer.lacks(format_args!("`ProbeStack` for a frame of {depth} bytes")));
            }
            while depth - self.touched >= probes.interval {
                let next = self.touched + probes.interval;
                self.move_to(self.aligned_above(next).max(self.depth + self.frame.stack_align).min(depth))?;
                self.touch()?;
            }
        }
        self.move_to(depth)
    }

    /// Touches all that aligning the stack pointer may pass over, unless one more touch afterwards will do.
    pub(super) fn probe_gap(&mut self, align: i64) -> Outcome {
        let (Some(probes), bottom) = (self.frame.probes, self.depth) else { return Ok(()) };
        if align > probes.interval {
            self.descend_to(bottom + align)?;
            self.touch()?;
            return self.move_to(bottom);
        }
        if bottom + align - self.touched > probes.interval {
            self.touch()?;
        }
        self.touched -= align;
        Ok(())
    }

    /// Leaves the bottom of the frame as callees expect it.
    pub(super) fn probe_for_callees(&mut self) -> Outcome {
        let Some(probes) = self.frame.probes.filter(|_| self.frame.has_calls) else { return Ok(()) };
        let allowed = match self.writer.target.frame.layout.pushed_by_call {
            0 => probes.slack(),
            pushed => probes.interval - i64::from(pushed),
        };
        if self.depth - self.touched > allowed { self.touch() } else { Ok(()) }
    }

    fn aligned_above(&self, depth: i64) -> i64 {
        depth / self.frame.stack_align * self.frame.stack_align
    }

    /// Stores a word at the stack pointer, unless something has been stored there: all else is still free.
    pub(super) fn touch(&mut self) -> Outcome {
        let pointer = self.stack_pointer();
        let word = self.writer.target.frame.layout.word;
        if std::mem::replace(&mut self.touched, self.depth) == self.depth || self.depth < self.stored + i64::from(word)
        {
            return Ok(());
        }
        self.writer.access(Purpose::Spill, pointer, word, (pointer, 0))
    }

    /// Returns whether a routine has touched the stack down to `depth`.
    fn call_probe(&mut self, probes: Probes, depth: i64) -> Outcome<bool> {
        let Some(routine) = probes.routine.some().filter(|_| self.is_anchored) else { return Ok(false) };
        let parameters = [Link::Address(routine).into(), self.writer.distance(depth - self.depth)];
        if !self.writer.attempt(Purpose::CallStackProbe, &parameters)? {
            return Err(self.writer.lacks("`CallStackProbe`, so `probe-stack` can only be `inline-asm`"));
        }
        self.touched = depth;
        Ok(true)
    }

    /// Goes most of the way to `depth` by the description's loop, if it has one that takes small enough steps.
    fn touch_in_loop(&mut self, probes: Probes, depth: i64) -> Outcome {
        let frame = &self.writer.target.frame;
        if !self.is_anchored && frame.layout.frame_pointer.some().is_some() {
            return Ok(());
        }
        let takes_step = |sequence: &Sequence| {
            sequence.steps.of(&frame.steps).iter().any(|step| {
                matches!(step, Step::Inst { arguments, .. }
                    if arguments.of(&frame.arguments).iter().any(|it| it.source == Source::Parameter(1)))
            })
        };
        let is_fixed = !frame.sequences(Purpose::ProbeStack).iter().all(takes_step);
        let mut step = if is_fixed { frame.layout.probe_interval.into() } else { probes.interval };
        self.move_to(self.aligned_above(self.depth + self.frame.stack_align - 1))?;
        self.touch()?;
        while (1..=probes.interval).contains(&step) {
            let distance = (depth - self.depth) / step * step;
            if self.writer.attempt(Purpose::ProbeStack, &[-distance, -step].map(|bytes| self.writer.distance(bytes)))? {
                self.depth += distance;
                self.touched = self.depth;
                self.note_depth();
                break;
            }
            step = if is_fixed { 0 } else { self.aligned_above(step / 2) };
        }
        Ok(())
    }
}
