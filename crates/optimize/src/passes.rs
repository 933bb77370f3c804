//! The order of the passes over one function.
//!
//! Simplification costs three times as much as cleaning, and as much as all other passes together. So it runs only
//! where measurements have shown that it pays.

use ir::{Callee, Marks, Opcode, Tail, Traits};

use crate::control::{make_selects, sink, thread, tidy};
use crate::graph::{Flow, Function, Kind};
use crate::loops::{add_preheaders, hoist, rotate, unroll, widen};
use crate::memory::{Aliases, Tags, promote};
use crate::program::Globals;
use crate::simplify::simplify;
use crate::sweep::sweep;
use crate::transfer::compacted;

/// How often a pass runs while it finds more to do. A third round finds next to nothing in real programs.
const MOST_ROUNDS: usize = 2;

/// What one thread reuses from function to function.
#[derive(Default)]
pub struct Arenas {
    pub flow: Flow,
    tags: Tags,
}

pub struct Passes<'a, 'm> {
    pub function: Function<'m>,
    pub flow: &'a mut Flow,
    tags: &'a mut Tags,
    globals: &'a Globals<'m>,
    is_final: bool,
}

impl<'a, 'm> Passes<'a, 'm> {
    pub fn new(mut function: Function<'m>, globals: &'a Globals<'m>, Arenas { flow, tags }: &'a mut Arenas) -> Self {
        function.is_reshaped = true;
        Self { function, flow, tags, globals, is_final: false }
    }

    fn is_allowed(&self) -> bool {
        !self.function.is(Traits::NO_OPTIMIZE | Traits::NAKED)
    }

    /// Makes values of slots, and simplifies. It runs on a body as it was read, and again on what inlining has brought
    /// together, whose results are often tested at once.
    pub fn reduce(&mut self, has_inlined: bool) {
        if !self.is_allowed() {
            return;
        }
        promote(&mut self.function, self.flow);
        if has_inlined {
            self.clean();
            thread(&mut self.function, self.flow);
        }
        self.simplify();
        // A pointer that was in a promoted slot may have been all that kept another in memory.
        self.repeat(promote, Self::simplify);
    }

    /// Removes the branches that threading and selects can. Returns whether there were any.
    pub fn straighten(&mut self) -> bool {
        if !self.is_allowed() {
            return false;
        }
        let has_changed = self.repeat(thread, Self::clean) | self.repeat(make_selects, Self::clean);
        if has_changed {
            self.simplify_clean();
        }
        has_changed
    }

    /// All that is for speed, once nothing more will be inlined. It takes and gives a compact function.
    pub fn complete(mut self) -> Function<'m> {
        if !self.is_allowed() {
            return self.function;
        }
        self.is_final = true;
        self.flow.update(&mut self.function);
        let (has_cycles, has_questions) = (self.flow.has_cycles(), self.function.calls.iter().any(awaits_answer));
        if has_cycles {
            self.loops();
        } else if has_questions {
            self.simplify();
        }
        sink(&mut self.function, self.flow);
        self.allow_tail_calls();
        if has_cycles || has_questions { self.finish() } else { self.function }
    }

    fn loops(&mut self) {
        if rotate(&mut self.function, self.flow) {
            self.clean();
        }
        if self.repeat(unroll, Self::simplify) {
            self.repeat(promote, Self::simplify);
        }
        if thread(&mut self.function, self.flow) {
            self.clean();
        }
        let nest = add_preheaders(&mut self.function, self.flow);
        widen(&mut self.function, self.flow, &nest);
        hoist(&mut self.function, self.flow, &nest, self.tags);
        self.simplify();
    }

    /// Each round that changes anything is followed by `then`. Returns whether there was one.
    fn repeat(&mut self, pass: fn(&mut Function<'m>, &mut Flow) -> bool, then: fn(&mut Self)) -> bool {
        let mut rounds = 0;
        while rounds < MOST_ROUNDS && pass(&mut self.function, self.flow) {
            then(self);
            rounds += 1;
        }
        rounds > 0
    }

    fn simplify(&mut self) {
        self.clean();
        self.simplify_clean();
    }

    /// For a function that has just been cleaned.
    fn simplify_clean(&mut self) {
        simplify(&mut self.function, self.flow, self.globals, self.tags, self.is_final);
        self.clean();
    }

    fn clean(&mut self) {
        for _ in 0..MOST_ROUNDS {
            sweep(&mut self.function, self.flow);
            if !tidy(&mut self.function, self.flow) {
                break;
            }
        }
    }

    /// Where no callee can have an address in the frame, any call may take the frame's place.
    fn allow_tail_calls(&mut self) {
        let function = &mut self.function;
        let is_copied = |attributes: &ir::Attributes| attributes.marks.has(Marks::BY_VAL);
        let shows_frame = |value| match function.intrinsic(value) {
            Some(intrinsic) => crate::program::is_bound_to_frame(intrinsic),
            None => matches!(function[value].kind, Kind::Other(Opcode::Alloca { .. })),
        };
        if function.declaration().parameters.iter().any(|parameter| is_copied(&parameter.attributes))
            || function.listed().any(shows_frame)
            || Aliases::new(function, self.flow, self.tags).has_escaped_slots()
        {
            return;
        }
        for call in
            function.calls.iter_mut().filter(|call| matches!(call.callee, Callee::Operand) && call.tail == Tail::No)
        {
            if !call.arguments.of(&function.passing).iter().any(is_copied) && !call.traits.has(Traits::RETURNS_TWICE) {
                call.tail = Tail::May;
            }
        }
    }

    /// The function, without what the passes have left behind.
    pub fn finish(mut self) -> Function<'m> {
        self.flow.update(&mut self.function);
        compacted(&self.function, self.flow)
    }
}

/// Whether it asks about something that may become known.
fn awaits_answer(call: &ir::Call<'_>) -> bool {
    matches!(call.callee, Callee::Intrinsic(ir::Intrinsic::Unknown(_) | ir::Intrinsic::ObjectSize, _))
}
