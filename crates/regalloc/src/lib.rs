//! Register allocation over an abstract machine function, with its checker.
//!
//! The input is in SSA form, with block parameters. The stages, a module each:
//!
//! 1. `liveness` finds the points at which each value is live, and `truncation` what that means for half-preserved registers.
//! 2. `ties` commutes two-address instructions so that they overwrite a value that dies.
//! 3. `webs` joins values that a copy would otherwise connect, `lists` fixes the registers that must follow one another,
//!    and `sites` finds where each web is touched.
//! 4. `assign` gives registers to webs, long ones first; a denser one evicts a sparser one. What does not fit is cut
//!    into pieces by `split`: along a minimum cut of the flow graph (`region`), or around loops and blocks.
//! 5. Wherever no piece holds a value, it is at *home*: in the stack slot of its web, or nowhere if it can be
//!    recomputed. `homes` shares the slots out, `resolve` finds the moves, and `parallel` orders them.
//!
//! Internal to dagsmith: nothing here is stable.

mod allocation;
mod assign;
mod checker;
mod cut;
mod function;
mod homes;
mod lists;
mod liveness;
mod machine;
mod matrix;
mod parallel;
mod pieces;
mod points;
mod region;
mod resolve;
mod shortlist;
mod sites;
mod split;
mod ties;
mod truncation;
mod webs;

pub use allocation::{Allocation, Location, Move, OutOfRegisters, Slot, SlotShape};
pub use checker::check;
pub use function::{Block, Constraint, Edge, Function, Inst, Loop, Operand, Role, Value, ValueInfo};
pub use machine::{Class, ClassInfo, Machine, Reg, RegSet};

/// The allocator's working memory. Reuse it from function to function.
#[derive(Default)]
pub struct Allocator {
    liveness: liveness::Liveness,
    ties: ties::Ties,
    webs: webs::Webs,
    lists: lists::Lists,
    assigner: assign::Assigner,
    homes: homes::Homes,
    resolver: resolve::Resolver,
}

impl Allocator {
    /// Allocates `function` into `out`. The values of commutable operands may be exchanged in `function`.
    pub fn run(
        &mut self,
        machine: &Machine,
        function: &mut Function,
        out: &mut Allocation,
    ) -> Result<(), OutOfRegisters> {
        function.index_predecessors();
        self.liveness.compute(function);
        truncation::settle(machine, function, &self.liveness);
        self.ties.settle(machine, function, &mut self.liveness);
        self.webs.build(machine, function, &self.liveness);
        out.reset(function);
        out.used = self.lists.settle(machine, function, &self.liveness, &self.webs)?;
        let input = Input { machine, function, liveness: &self.liveness, webs: &self.webs };
        self.assigner.run(input, out)?;
        self.homes.build(input, &self.assigner.pieces, out);
        self.resolver.run(input, &self.homes, &self.assigner, out);
        Ok(())
    }
}

/// What the stages from assignment on read and never change.
#[derive(Clone, Copy)]
struct Input<'a> {
    machine: &'a Machine,
    function: &'a Function,
    liveness: &'a liveness::Liveness,
    webs: &'a webs::Webs,
}
