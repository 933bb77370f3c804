//! Puts the blocks in order, so that the frequent edges need no jump.
//!
//! Edges join blocks into chains, the most valuable edge first. An edge that would need a jump instruction of its own
//! is worth more than one that a branch can take, which keeps a short conditional block in line, and turns a loop that
//! tests at its top into one that tests at its bottom.

use base::{Idx, IdxVec};
use target::{InstFlags, Target};

use crate::function::Block;
use crate::lir::{Item, Link, Listing, Operand};

/// What saving a jump is worth, where saving a taken branch is worth 1.
const JUMP_WEIGHT: f32 = 3.0;
/// The same at the end of a loop, where the jump moves to the loop's entry and the loop's test must take its place.
const BACK_JUMP_WEIGHT: f32 = 1.1;
/// A chain whose blocks all run less often than this, for each call, goes to the end.
const COLD: f32 = 1.0 / 256.0;
/// The most instructions that are copied to save a jump: to an indirect branch, which then gets a history of its own
/// in the predictor, and to a return.
const DISPATCH_COPY_LIMIT: usize = 20;
const RETURN_COPY_LIMIT: usize = 2;
/// A block is aligned if backward jumps enter it this often for each call, and this much more often than the block
/// before runs into the padding.
const ALIGNED_FREQUENCY: f32 = 4.0;
const ALIGNED_RATIO: f32 = 4.0;

#[derive(Clone, Copy, Default)]
pub struct Placed {
    /// A block whose copy follows this one, in place of a jump to it.
    pub tail: Block,
    pub is_aligned: bool,
    /// Where a jump to it goes: past it, if it is empty.
    pub forward: Block,
    position: u32,
    entries: u32,
    previous: Block,
    next: Block,
    /// For the first or last block of a chain, the one at the other end.
    other_end: Block,
}

impl Placed {
    /// A block that is in no chain with others.
    pub fn apart(block: Block) -> Self {
        Self { forward: block, other_end: block, ..Self::default() }
    }
}

#[derive(Default)]
pub struct Layout {
    pub order: Vec<Block>,
    pub blocks: IdxVec<Block, Placed>,
    /// The edges that could do without a jump, and for each a word that sorts by worth and ends in its position.
    candidates: Vec<(Block, Block)>,
    ranks: Vec<u64>,
    jumps_back: IdxVec<Block, f32>,
}

impl Layout {
    pub fn run(&mut self, target: &Target, listing: &mut Listing, is_small: bool) {
        self.blocks.clear();
        self.blocks.extend(listing.blocks.ids().map(Placed::apart));
        for (position, &block) in (0..).zip(&listing.order) {
            self.blocks[block].position = position;
        }
        self.skip_empty_blocks(listing);
        if !is_small {
            self.copy_tails(target, listing);
        }
        self.form_chains(listing);
        self.order_chains(listing);
        if !is_small {
            self.align_loops(listing);
        }
    }

    fn skip_empty_blocks(&mut self, listing: &mut Listing) {
        // Only forward edges are followed, so a cycle of empty blocks keeps one of them.
        for &block in listing.order[1..].iter().rev() {
            if let ([], &[edge]) = (listing.items_of(block), listing.edges_of(block)) {
                let is_forward = self.blocks[edge.to].position > self.blocks[block].position;
                if is_forward || !listing.items_of(edge.to).is_empty() {
                    self.blocks[block].forward = self.blocks[edge.to].forward;
                }
            }
        }
        self.blocks[listing.order[0]].entries = 1;
        listing.order.retain(|&block| self.blocks[block].forward == block);
        for &block in &listing.order {
            for edge in listing.blocks[block].edges.of_mut(&mut listing.edges) {
                edge.to = self.blocks[edge.to].forward;
                self.blocks[edge.to].entries += 1;
            }
        }
    }

    fn copy_tails(&mut self, target: &Target, listing: &mut Listing) {
        for &block in &listing.order {
            let &[edge] = listing.edges_of(block) else { continue };
            let is_hot = edge.frequency >= COLD || !listing.edges_of(edge.to).is_empty();
            if listing.blocks[block].goes_on
                && self.blocks[edge.to].entries > 1
                && is_hot
                && is_worth_copying(target, listing, edge.to)
            {
                self.blocks[block].tail = edge.to;
                self.blocks[edge.to].entries -= 1;
            }
        }
    }

    fn form_chains(&mut self, listing: &Listing) {
        self.candidates.clear();
        self.ranks.clear();
        for &from in listing.order.iter().filter(|&&block| self.blocks[block].tail == Block::NONE) {
            let Some(default) = listing.default_edge(from) else { continue };
            let branch = last_branch(listing, from).map(|(_, edge)| edge);
            let [default, other] = [default, branch.unwrap_or(default)].map(|edge| listing.edges[edge as usize]);
            let edges = if other.to < default.to { [other, default] } else { [default, other] };
            for edge in &edges[..1 + usize::from(branch.is_some())] {
                let is_forward = self.blocks[edge.to].position > self.blocks[from].position;
                let weight = match (branch, is_forward) {
                    (None, true) => JUMP_WEIGHT,
                    (None, false) => BACK_JUMP_WEIGHT,
                    (Some(_), true) => 1.0,
                    (Some(_), false) => continue,
                };
                // Frequencies that differ only by rounding count as equal, and then the earlier block wins.
                let worth = (weight * edge.frequency).to_bits() >> 12;
                self.ranks.push(u64::from(!worth) << 32 | self.candidates.len() as u64);
                self.candidates.push((from, edge.to));
            }
        }
        self.ranks.sort_unstable();
        let blocks = &mut self.blocks;
        for (from, to) in self.ranks.iter().map(|&rank| self.candidates[rank as u32 as usize]) {
            let first = blocks[from].other_end;
            let last = blocks[to].other_end;
            if blocks[from].next == Block::NONE && blocks[to].previous == Block::NONE && first != to && to.index() != 0
            {
                (blocks[from].next, blocks[to].previous) = (to, from);
                (blocks[first].other_end, blocks[last].other_end) = (last, first);
            }
        }
    }

    fn order_chains(&mut self, listing: &Listing) {
        self.order.clear();
        let chain = |first| std::iter::successors(Some(first), |&block| self.blocks[block].next.some());
        let is_cold = |first| chain(first).all(|block| listing.blocks[block].frequency < COLD);
        for cold in [false, true] {
            let firsts = listing.order.iter().copied().filter(|&block| self.blocks[block].previous == Block::NONE);
            self.order.extend(firsts.filter(|&first| is_cold(first) == cold).flat_map(chain));
        }
        for (position, &block) in (0..).zip(&self.order) {
            self.blocks[block].position = position;
        }
    }

    fn align_loops(&mut self, listing: &Listing) {
        self.jumps_back.reset(listing.blocks.len(), 0.0);
        for &from in self.order.iter().filter(|&&block| listing.blocks[block].goes_on) {
            for edge in
                listing.edges_of(from).iter().filter(|edge| self.blocks[edge.to].position <= self.blocks[from].position)
            {
                // Two arms may share the way round.
                let is_loop = edge.frequency * 3.0 >= listing.blocks[edge.to].frequency;
                self.jumps_back[edge.to] += if is_loop { edge.frequency } else { 0.0 };
            }
        }
        for pair in self.order.windows(2).filter(|pair| self.jumps_back[pair[1]] >= ALIGNED_FREQUENCY) {
            let falling: f32 =
                listing.edges_of(pair[0]).iter().filter(|edge| edge.to == pair[1]).map(|edge| edge.frequency).sum();
            self.blocks[pair[1]].is_aligned = self.jumps_back[pair[1]] >= ALIGNED_RATIO * falling;
        }
    }
}

/// If `block` ends in a branch: the position of its target among its operands, and the index of that edge.
pub fn last_branch(listing: &Listing, block: Block) -> Option<(usize, u32)> {
    let Some(Item::Inst(inst)) = listing.items_of(block).last() else { return None };
    inst.operands.of(&listing.operands).iter().enumerate().find_map(|(position, operand)| match *operand {
        Operand::Symbolic { link: Link::Edge(edge), .. } => Some((position, edge)),
        _ => None,
    })
}

fn is_worth_copying(target: &Target, listing: &Listing, block: Block) -> bool {
    let items = listing.items_of(block);
    let Some(Item::Inst(last)) = items.last() else { return false };
    let limit = if listing.edges_of(block).is_empty() { RETURN_COPY_LIMIT } else { DISPATCH_COPY_LIMIT };
    let is_plain = |item: &Item| matches!(item, Item::Inst(_) | Item::Unwind(_) | Item::Nothing);
    !listing.blocks[block].goes_on
        && target.instructions.is(last.opcode, InstFlags::INDIRECT_BRANCH | InstFlags::RETURN)
        && items.iter().filter_map(Item::inst).nth(limit).is_none()
        && items.iter().all(is_plain)
}
