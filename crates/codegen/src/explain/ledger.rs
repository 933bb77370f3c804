//! Follows each instruction through the passes that drop, share and copy it.
//!
//! Tail merging says what it has shared, since debug information needs that too. The other passes keep no books, so
//! they cost nothing unless a function is explained. The ledger compares the listing before such a pass with the listing
//! after it: from the start of a block, control meets the same instructions in the same order as before.

use base::{Idx, IdxVec};
use regalloc::Location;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::allocate::Allocated;
use crate::dag::Dag;
use crate::function::{Block, Origin};
use crate::lir::{Cause, Inst, Item, Listing, Selected};
use crate::mir::{Input, Operand, Role};

/// An instruction as it was before any was shared or copied.
#[derive(Clone, Copy, PartialEq)]
pub struct Source {
    pub item: usize,
    pub cause: Cause,
    pub selected: Selected,
}

/// A block of the listing.
struct Run {
    /// The indices of the items that are instructions.
    items: Vec<usize>,
    /// Where its edge leads, if it has just one.
    next: Option<Block>,
}

#[derive(Default)]
pub struct Ledger {
    /// The listing as the last pass left it.
    runs: IdxVec<Block, Run>,
    /// What each of its items stands for.
    sources: FxHashMap<usize, Vec<Source>>,
    /// The IR's branches that each block ends with.
    exits: FxHashMap<Block, Vec<Origin>>,
    /// Why a selected instruction, or a part of it, has no code.
    losses: FxHashMap<Selected, &'static str>,
}

impl Source {
    fn new(item: usize, inst: Inst) -> Self {
        Self { item, cause: inst.cause, selected: inst.selected }
    }
}

impl Ledger {
    /// What an emitted instruction stands for. Emission adds some that the ledger has not seen.
    pub fn sources(&self, item: usize, inst: Inst) -> Vec<Source> {
        self.sources.get(&item).cloned().unwrap_or_else(|| vec![Source::new(item, inst)])
    }

    pub fn exits(&self, block: Block) -> &[Origin] {
        self.exits.get(&block).map_or(&[], Vec::as_slice)
    }

    pub fn loss(&self, selected: Selected) -> Option<&'static str> {
        self.losses.get(&selected).copied()
    }

    pub fn see_exits(&mut self, dag: &Dag) {
        let exit = |block| Some((block, vec![dag[*dag.listed(block).last()?].origin]));
        self.exits = dag.blocks.ids().filter_map(exit).collect();
    }

    pub fn see_allocation(&mut self, input: Input, allocated: &Allocated) {
        self.losses.clear();
        for (position, inst) in input.function.insts.iter().enumerate() {
            if let [Operand::Virtual(result), ..] = input.function.operands_of(inst)
                && result.role != Role::Use
                && allocated.location(inst.operands.start as usize) == Location::Nowhere
            {
                self.losses.insert(Selected::new(position), "no instruction needs its result in a register of its own");
            }
        }
    }

    /// Takes note of what a pass has done.
    pub fn follow(&mut self, pass: &str, listing: &Listing) {
        let before = std::mem::replace(&mut self.runs, runs(listing));
        match pass {
            // These write the instructions that the others start from.
            "rewrite" | "shrink-wrap" | "harden" => self.start(listing),
            "modes" => self.find_losses(&before, listing, "the mode that it sets is already in force"),
            "flags" => self.find_losses(&before, listing, "the flags already hold its outcome"),
            "redundancy" => {
                self.start_again(listing, "its result is there already, is never used, or comes with that of another")
            }
            "tail-merging" => self.find_shared(&before, listing),
            _ => self.find_copies(&before),
        }
    }

    fn start(&mut self, listing: &Listing) {
        let source = |&item: &usize| Some((item, vec![Source::new(item, instruction(listing.items[item])?)]));
        self.sources = self.runs.iter().flat_map(|run| &run.items).filter_map(source).collect();
    }

    /// After a pass that drops instructions and closes the gaps.
    fn start_again(&mut self, listing: &Listing, reason: &'static str) {
        let earlier = std::mem::take(&mut self.sources);
        self.start(listing);
        let kept: FxHashSet<_> = self.sources.values().flatten().map(|source| source.selected).collect();
        let lost =
            earlier.values().flatten().filter(|it| it.cause.stands_for_selected() && !kept.contains(&it.selected));
        self.losses.extend(lost.map(|source| (source.selected, reason)));
    }

    fn find_losses(&mut self, before: &IdxVec<Block, Run>, listing: &Listing, reason: &'static str) {
        let lost = before.iter().flat_map(|run| &run.items).filter(|&&item| instruction(listing.items[item]).is_none());
        for source in lost.filter_map(|item| self.sources.remove(item)).flatten() {
            if source.cause.stands_for_selected() {
                self.losses.insert(source.selected, reason);
            }
        }
    }

    /// A block's branches go with its last instruction.
    fn find_shared(&mut self, before: &IdxVec<Block, Run>, listing: &Listing) {
        for (kept, dropped) in listing.merged() {
            let moved = self.sources.remove(&dropped).unwrap_or_default();
            self.sources.entry(kept).or_default().extend(moved);
        }
        self.sources.values_mut().for_each(|sources| sources.sort_by_key(|source| source.item));
        let mut homes = FxHashMap::default();
        for (block, run) in self.runs.entries() {
            homes.extend(run.items.iter().flat_map(|item| &self.sources[item]).map(|source| (source.item, block)));
        }
        let mut exits = std::mem::take(&mut self.exits);
        for (block, run) in before.entries() {
            let last = run.items.last().map_or(block, |item| homes[item]);
            self.exits.entry(last).or_default().extend(exits.remove(&block).unwrap_or_default());
        }
    }

    /// A block may have moved, and may now end with the instructions of those that it led to.
    fn find_copies(&mut self, before: &IdxVec<Block, Run>) {
        for (block, run) in self.runs.entries().filter(|&(block, run)| run.items != before[block].items) {
            let mut last = block;
            for (&new, (was_in, old)) in run.items.iter().zip(path(before, block)) {
                self.sources.insert(new, self.sources[&old].clone());
                last = was_in;
            }
            self.exits.insert(block, self.exits(last).to_vec());
        }
    }
}

fn instruction(item: Item) -> Option<Inst> {
    if let Item::Inst(inst) | Item::Asm(inst) | Item::Delayed(inst) = item { Some(inst) } else { None }
}

fn runs(listing: &Listing) -> IdxVec<Block, Run> {
    let run = |block: Block| Run {
        items: listing.blocks[block].items.range().filter(|&item| instruction(listing.items[item]).is_some()).collect(),
        next: if let [only] = listing.edges_of(block) { Some(only.to) } else { None },
    };
    listing.blocks.ids().map(run).collect()
}

/// The instructions that control meets from the start of a block until it has a choice, each with its own block.
fn path(runs: &IdxVec<Block, Run>, start: Block) -> impl Iterator<Item = (Block, usize)> {
    let blocks = std::iter::successors(Some(start), |&block| runs[block].next).take(runs.len());
    blocks.flat_map(|block| runs[block].items.iter().map(move |&item| (block, item)))
}
