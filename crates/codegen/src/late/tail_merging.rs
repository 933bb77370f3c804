//! Merges the ends of blocks that go to the same place with the same instructions.
//!
//! At most one of them could fall through, so the others have a jump anyway, and may as well take it earlier.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use base::{BitSet, IdxVec, Slice};
use rustc_hash::FxBuildHasher;

use crate::function::Block;
use crate::function::hardening::Plan;
use crate::lir::{BlockData, Edge, Inst, Item, Listing};

/// How many blocks each one is compared with.
const MOST_PARTNERS: usize = 16;
/// Each round may leave blocks empty, and so give their predecessors a common successor.
const ROUNDS: usize = 2;

#[derive(Default)]
pub struct Tails {
    /// By successor and last instruction, and then the most frequent first.
    candidates: Vec<(Block, u64, Reverse<u32>, Block)>,
    /// For each block, the one that was cut off its end.
    rests: IdxVec<Block, Block>,
    /// The blocks that have been sent into another.
    sent: BitSet,
}

impl Tails {
    pub fn merge(&mut self, listing: &mut Listing, plan: &Plan) {
        for _ in 0..ROUNDS {
            self.find_candidates(listing);
            self.rests.reset(listing.blocks.len(), Block::NONE);
            self.sent.clear();
            let mut has_merged = false;
            let candidates = std::mem::take(&mut self.candidates);
            for group in candidates.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
                for (index, candidate) in group.iter().enumerate().skip(1) {
                    let partners = group[..index.min(MOST_PARTNERS)].iter().map(|other| other.3);
                    has_merged |= self.join(listing, plan, candidate.3, partners);
                }
            }
            self.candidates = candidates;
            if !has_merged {
                return;
            }
            listing.order = listing.order.iter().flat_map(|&block| self.whole(block)).collect();
        }
    }

    /// A block and the parts that have been cut off it.
    fn whole(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(block), |&part| self.rests[part].some())
    }

    fn find_candidates(&mut self, listing: &Listing) {
        self.candidates.clear();
        for &block in &listing.order {
            let data = &listing.blocks[block];
            let (Some(last), true) =
                (listing.items_of(block).last().and_then(Item::inst), data.goes_on && data.has_frame)
            else {
                continue;
            };
            let mut successor = match listing.edges_of(block) {
                [] => Block::NONE,
                [edge] => edge.to,
                _ => continue,
            };
            if let Some(empty) = successor.some().filter(|&to| listing.items_of(to).is_empty())
                && let [edge] = listing.edges_of(empty)
            {
                successor = edge.to;
            }
            let hash = FxBuildHasher.hash_one((last.opcode, last.operands.of(&listing.operands)));
            self.candidates.push((successor, hash, Reverse(data.frequency.to_bits()), block));
        }
        self.candidates.sort_unstable();
    }

    /// Sends `block` into the partner with which it has the longest end in common.
    fn join(
        &mut self,
        listing: &mut Listing,
        plan: &Plan,
        block: Block,
        partners: impl Iterator<Item = Block>,
    ) -> bool {
        let items = listing.blocks[block].items;
        let common = |partner: Block| {
            let first = listing.blocks[partner].items;
            let last = listing.blocks[self.whole(partner).last()?].items;
            let theirs = &listing.items[first.start as usize..last.range().end];
            let may_merge = |inst: Inst| plan.note(inst.origin).is_none_or(|note| !note.is_distinct);
            let is_same = |(a, b): &(&Item, &Item)| {
                a.inst().zip(b.inst()).is_some_and(|(a, b)| listing.is_same(a, b) && may_merge(a) && may_merge(b))
            };
            let shared = theirs.iter().rev().zip(items.of(&listing.items).iter().rev()).take_while(is_same);
            let may_start = |item: &Item| item.inst().is_some_and(|inst| !inst.is_glued);
            let length =
                (1..).zip(shared).filter(|(_, (a, b))| may_start(a) && may_start(b)).last().map_or(0, |found| found.0);
            // One that has been sent elsewhere no longer ends as it did.
            (length > 0 && !self.sent.contains(partner.0 as usize)).then_some((
                length,
                Reverse(last.start + last.len - length),
                partner,
            ))
        };
        let Some((length, Reverse(start), partner)) = partners.filter_map(common).max_by_key(|found| found.0) else {
            return false;
        };
        let to = self.cut(listing, partner, start);
        listing.merges.push((Slice { start, len: length }, items.start + items.len - length));
        let frequency = listing.blocks[block].frequency;
        let mut part = to;
        while part != Block::NONE {
            listing.blocks[part].frequency += frequency;
            listing.blocks[part]
                .edges
                .of_mut(&mut listing.edges)
                .iter_mut()
                .for_each(|edge| edge.frequency += frequency);
            part = self.rests[part];
        }
        listing.blocks[block].items.len -= length;
        listing.blocks[block].edges = Slice::append(&mut listing.edges, [Edge { to, frequency }]);
        self.sent.insert(block.0 as usize);
        true
    }

    /// The part of `block` that starts at the item `start`, made if need be.
    fn cut(&mut self, listing: &mut Listing, block: Block, start: u32) -> Block {
        let part =
            self.whole(block).take_while(|&part| listing.blocks[part].items.start <= start).last().unwrap_or(block);
        let data = listing.blocks[part];
        if data.items.start == start {
            return part;
        }
        let rest = listing.blocks.next_id();
        let kept = start - data.items.start;
        listing.blocks.push(BlockData { items: Slice { start, len: data.items.len - kept }, entrance: rest, ..data });
        listing.blocks[part].items.len = kept;
        listing.blocks[part].edges = Slice::append(&mut listing.edges, [Edge { to: rest, frequency: data.frequency }]);
        let following = std::mem::replace(&mut self.rests[part], rest);
        self.rests.push(following)
    }
}
