//! The calls that have not returned.
//!
//! They are kept apart from the program's memory, and found from what instructions do: a call is a jump that leaves the
//! address after it somewhere, and a return is a computed jump to such an address. The stack pointer tells a return from a
//! jump within a deeper call of the same function, and shows how many calls a `longjmp` has left.

/// Beyond so many calls, the outer half is forgotten.
const MOST_CALLS: usize = 1 << 20;
/// How far past the instruction that caused an exception its handler may return.
const LONGEST_INSTRUCTION: u64 = 16;

/// What an instruction may do to the calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transfer {
    None,
    Call,
    /// A call unless it falls through.
    ConditionalCall,
    ComputedJump,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// The instruction that called, or the one that was interrupted.
    pub site: u64,
    pub callee: u64,
    pub returns_to: u64,
    /// The stack pointer that the callee got.
    pub stack: u64,
    /// Or an exception.
    pub is_interrupt: bool,
    /// If they are kept, the low word of each cell: as the callee got them, or before the interrupt.
    pub cells: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct Calls {
    pub open: Vec<Call>,
    /// How many cells each keeps.
    pub cells_kept: usize,
    /// The machine pauses when fewer are open.
    pub fewest: usize,
    /// Whether a call moves the stack pointer.
    pub pushes: bool,
    /// Where the last computed jump that was no return came from and went to, and the calls that it left.
    pub stray: Option<(u64, u64)>,
    pub left: Vec<Call>,
}

/// An instruction that has just been executed.
#[derive(Clone, Copy)]
pub(crate) struct Jump {
    pub start: u64,
    pub end: u64,
    pub next: u64,
    pub stack: u64,
}

impl Call {
    #[inline]
    fn is_ended_by(&self, jump: Jump) -> bool {
        let distance = jump.next.wrapping_sub(self.returns_to);
        self.stack <= jump.stack && (distance == 0 || self.is_interrupt && distance <= LONGEST_INSTRUCTION)
    }
}

impl Calls {
    /// Says whether the machine may go on.
    #[inline]
    pub fn follow(&mut self, transfer: Transfer, jump: Jump, cells: &[u64]) -> bool {
        match transfer {
            Transfer::None => {}
            Transfer::ConditionalCall if jump.next == jump.end => {}
            Transfer::Call | Transfer::ConditionalCall => {
                let cells = if self.cells_kept == 0 { Vec::new() } else { cells[..self.cells_kept].to_vec() };
                let Jump { start: site, end: returns_to, next: callee, stack } = jump;
                self.enter(Call { site, callee, returns_to, stack, is_interrupt: false, cells });
            }
            Transfer::ComputedJump if self.open.last().is_some_and(|call| call.is_ended_by(jump)) => {
                self.open.truncate(self.open.len() - 1);
            }
            Transfer::ComputedJump => self.go_astray(jump),
        }
        self.open.len() >= self.fewest
    }

    #[inline]
    pub fn enter(&mut self, call: Call) {
        if self.open.len() == MOST_CALLS {
            self.forget_outer();
        }
        self.open.push(call);
    }

    #[cold]
    fn forget_outer(&mut self) {
        self.open.drain(..MOST_CALLS / 2);
        self.fewest = self.fewest.saturating_sub(MOST_CALLS / 2);
    }

    /// Mostly a `switch` or a tail call, which leaves no call.
    #[inline]
    fn go_astray(&mut self, jump: Jump) {
        self.stray = Some((jump.start, jump.next));
        if !self.left.is_empty() || self.open.last().is_some_and(|call| call.stack < jump.stack) {
            self.unwind(jump);
        }
    }

    #[cold]
    fn unwind(&mut self, jump: Jump) {
        let mut kept = self.open.iter().rposition(|call| call.stack >= jump.stack).map_or(0, |last| last + 1);
        let has_left_frames = kept < self.open.len();
        // Where a call pushes nothing, the one that the function of the destination made has the same stack pointer.
        let is_own = |call: &Call| call.stack == jump.stack && !self.pushes;
        kept -= usize::from(has_left_frames && self.open[..kept].last().is_some_and(is_own));
        self.left = self.open.split_off(kept);
    }
}
