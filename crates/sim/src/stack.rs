//! Watching the stack pointer.
//!
//! A block compares it with its bounds after each change, and gives up if it is outside them. The interpreter then stops.

use std::ops::RangeInclusive;

use crate::block::Slot;
use crate::calls::{Call, Jump, Transfer};
use crate::decode::Group;
use crate::machine::{Machine, Stop};
use crate::schedule::MOST_CELLS;
use crate::translate::Translator;

/// The slots that hold the bounds, which no cell may use.
pub(crate) const FLOOR: Slot = MOST_CELLS as Slot - 2;
pub(crate) const CEILING: Slot = FLOOR + 1;
/// Blocks do not check a rise by a constant. It may be the second half of setting the stack pointer, so the
/// interpreter takes so many instructions after the bounds have changed.
const SETTLING: u64 = 4;

/// How the stack pointer has left its bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Departure {
    /// The instruction that moved it.
    pub site: u64,
    pub before: u64,
    /// Whether it was computed from its old value.
    pub is_relative: bool,
    /// What [`Stop::Watched`] would have told of the same instruction.
    pub watched: Option<u64>,
}

impl Machine<'_> {
    /// From now on it stops when the stack pointer moves to outside these.
    pub fn set_stack(&mut self, bounds: RangeInclusive<u64>) {
        let slots = self.state.slots();
        (slots[usize::from(FLOOR)], slots[usize::from(CEILING)]) = (*bounds.start(), *bounds.end());
        (self.stack, self.settled) = (bounds, self.executed + SETTLING);
    }

    /// 0 for a CPU that has none.
    pub fn stack_pointer(&self) -> u64 {
        let pieces = self.layout.pieces.get(self.target.frame.layout.stack_pointer).into_iter().flatten();
        let parts = pieces.map(|it| (self.cell(it.cell).extract(it.cell_offset, it.bits).low_u128() as u64, it.offset));
        parts.fold(0, |whole, (part, offset)| whole | part.unbounded_shl(offset))
    }

    /// The outermost first.
    pub fn calls(&self) -> &[Call] {
        &self.calls.open
    }

    /// For a program that changes stacks.
    pub fn replace_calls(&mut self, calls: Vec<Call>) -> Vec<Call> {
        std::mem::replace(&mut self.calls.open, calls)
    }

    /// Has each further call remember the cells.
    pub fn keep_registers(&mut self) {
        self.calls.cells_kept = self.layout.cells.len();
    }

    /// From now on it pauses when fewer calls are open.
    pub fn pause_below(&mut self, depth: usize) {
        self.calls.fewest = depth;
    }

    /// If a computed jump that was no return has led here: its address, and the calls that it has left.
    pub fn stray_jump(&self) -> Option<(u64, &[Call])> {
        self.calls.stray.filter(|&(_, to)| to == self.pc).map(|(from, _)| (from, &self.calls.left[..]))
    }

    /// After a group has been interpreted. `before` is the stack pointer that it found.
    pub(crate) fn follow_group(&mut self, group: &Group, before: u64) -> Option<Stop> {
        let (start, stack, transfer) = (group.start(), self.stack_pointer(), group.0[0].transfer);
        if transfer != Transfer::None {
            let cells = self.kept_cells();
            self.calls.follow(transfer, Jump { start, end: group.end(), next: self.pc, stack }, &cells);
        }
        self.check_stack(start, before, |this| {
            Translator::new(this.target, this.layout, this.features).adjusts_stack(group)
        })
    }

    /// What [`Self::follow_entry`] needs from before the CPU enters a handler.
    pub(crate) fn interruption(&self) -> Call {
        let (site, stack, cells) = (self.pc, self.stack_pointer(), self.kept_cells());
        Call { site, callee: 0, returns_to: site, stack, is_interrupt: true, cells }
    }

    pub(crate) fn follow_entry(&mut self, call: Call) -> Option<Stop> {
        /// A CPU pushes no more than this. Any other change is to a stack for handlers.
        const MOST_PUSHED: u64 = 256;
        let (site, before, stack) = (call.site, call.stack, self.stack_pointer());
        self.calls.enter(Call { callee: self.pc, stack, ..call });
        self.check_stack(site, before, |_| before.wrapping_sub(stack) <= MOST_PUSHED)
    }

    fn kept_cells(&self) -> Vec<u64> {
        (0..self.calls.cells_kept).map(|cell| self.cell(cell).low_u128() as u64).collect()
    }

    fn check_stack(&mut self, site: u64, before: u64, is_relative: impl FnOnce(&Self) -> bool) -> Option<Stop> {
        let (now, watched) = (self.stack_pointer(), self.board.watched.take());
        if now == before || self.stack.contains(&now) {
            return watched.map(|address| Stop::Watched { address });
        }
        Some(Stop::LeftStack(Departure { site, before, is_relative: is_relative(self), watched }))
    }
}
