//! The memory in which a thread compiles.
//!
//! The passes have far more code than a processor's caches and branch predictors hold. So small functions go in
//! *batches*: each has a *seat*, and all finish one [`Stage`](crate::pipeline::Stage) before any starts the next. What a
//! stage leaves for a later one is in the seat's [`Work`]. The [`Tools`] serve all seats, so a function goes alone if
//! its debug information is to be read from them.

use regalloc::Allocator;
use rustc_hash::FxHashMap;
use target::{FeatureSet, Target};

use crate::allocate::Allocated;
use crate::allocate::places::Places;
use crate::analysis::Flow;
use crate::dag::{Dag, UseCounts};
use crate::frame::Frame;
use crate::frame::shrink_wrap::Wrap;
use crate::late::{flags, latches, layout, tail_merging};
use crate::legalize::{self, Legality};
use crate::lir::Listing;
use crate::lir::writer::Memo;
use crate::loops::schedule;
use crate::{build, emit, mir, pairs, select};

/// A batch is full with so many functions, or with so many instructions. A larger one would push its own data out.
pub const MOST_SEATS: usize = 24;
pub const BATCH_INSTRUCTIONS: usize = 1800;

/// The arenas that hold nothing from one stage to the next. They are lent to one function after another.
#[derive(Default)]
pub(crate) struct Tools {
    pub build: build::Scratch,
    pub legalize: legalize::Scratch,
    pub schedule: schedule::Order,
    pub threads: pairs::Scratch,
    pub allocator: Allocator,
    pub memo: Memo,
    pub wrap: Wrap,
    pub flags: flags::Flags,
    pub tails: tail_merging::Tails,
    pub latches: latches::Latches,
    pub layout: layout::Layout,
    pub emit: emit::Scratch,
}

/// The forms of the function in one seat.
#[derive(Default)]
pub(crate) struct Work {
    pub features: FeatureSet,
    pub dag: Dag,
    pub flow: Flow,
    pub uses: UseCounts,
    pub machine: mir::Function,
    pub allocated: Allocated,
    pub frame: Frame,
    pub listing: Listing,
}

/// What a thread keeps from one function to the next. None of it depends on the module, so it may serve for many.
pub struct Workshop<'t> {
    pub target: &'t Target,
    /// What the passes have learnt of each set of features.
    pub(crate) cpus: FxHashMap<FeatureSet, (Legality<'t>, Places)>,
    pub(crate) tools: Tools,
    pub(crate) seats: Vec<Work>,
    /// The instructions of the longest function that the tools and the first seat have grown for.
    longest: usize,
    pub(crate) select: select::Scratch,
}

impl<'t> Workshop<'t> {
    pub fn new(target: &'t Target) -> Self {
        let (cpus, tools, seats, longest, select) = Default::default();
        Self { target, cpus, tools, seats, longest, select }
    }

    /// Before a batch whose first function is this long, frees what only a far longer one has needed.
    pub(crate) fn fit(&mut self, instructions: usize) {
        if self.longest > BATCH_INSTRUCTIONS.max(3 * instructions) {
            (self.tools, self.seats[0], self.longest) = Default::default();
        }
        self.longest = self.longest.max(instructions);
    }

    /// Forgets all that a pass which panicked may have left half done. The other seats go on.
    pub(crate) fn start_afresh(&mut self, seat: usize) {
        (self.tools, self.select, self.seats[seat]) = Default::default();
        self.cpus.iter_mut().for_each(|(&features, cpu)| cpu.0 = Legality::new(self.target, features));
    }
}
