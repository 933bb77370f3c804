//! Copies the short end of a loop into the arms that would have to jump to it.
//!
//! Only one arm of a choice can fall through. With a copy, the others too take a single branch each time round.

use base::{IdxVec, Slice};

use super::layout::last_branch;
use crate::function::Block;
use crate::lir::{Edge, Inst, Item, Link, Listing, Operand};

/// A step, a test and a branch.
const LONGEST: usize = 3;
/// An arm that is taken in fewer of the rounds keeps its jump.
const USUAL: f32 = 0.3;

#[derive(Default)]
pub struct Latches {
    positions: IdxVec<Block, u32>,
    /// A latch and an arm that leads nowhere else.
    arms: Vec<(Block, Block)>,
}

impl Latches {
    pub fn copy(&mut self, listing: &mut Listing) {
        self.positions.reset(listing.blocks.len(), 0);
        (0..).zip(&listing.order).for_each(|(position, &block)| self.positions[block] = position);
        self.arms.clear();
        for &arm in &listing.order {
            if let &[edge] = listing.edges_of(arm)
                && self.is_latch(listing, edge.to)
                && edge.frequency >= USUAL * listing.blocks[edge.to].frequency
                && listing.blocks[arm].goes_on
                && last_branch(listing, arm).is_none()
                && !listing.items_of(arm).is_empty()
            {
                self.arms.push((edge.to, arm));
            }
        }
        self.arms
            .sort_by_key(|&(latch, arm)| (latch, std::cmp::Reverse(listing.blocks[arm].frequency.to_bits() >> 12)));
        for arms in self.arms.chunk_by(|a, b| a.0 == b.0) {
            arms[1..].iter().for_each(|&(latch, arm)| append(listing, latch, arm));
        }
    }

    fn is_latch(&self, listing: &Listing, block: Block) -> bool {
        let items = listing.items_of(block);
        let edges = listing.edges_of(block);
        let goes_round = |edge: &Edge| {
            self.positions[edge.to] < self.positions[block] && edge.frequency > 0.75 * listing.blocks[block].frequency
        };
        let is_plain = |item: &Item| matches!(item, Item::Inst(_) | Item::Nothing);
        edges.len() == 2
            && edges.iter().any(goes_round)
            && items.iter().filter_map(Item::inst).nth(LONGEST).is_none()
            && items.iter().all(is_plain)
            && listing.blocks[block].goes_on
            && last_branch(listing, block).is_some()
    }
}

/// Ends `arm` with a copy of `latch`, which gives it its share of the rounds.
fn append(listing: &mut Listing, latch: Block, arm: Block) {
    let from = listing.blocks[latch];
    let frequency = listing.edges_of(arm)[0].frequency;
    let share = (frequency / from.frequency).min(1.0);
    let first_edge = listing.edges.len();
    let first_item = listing.items.len();
    for index in from.edges.range() {
        let edge = listing.edges[index];
        listing.edges[index].frequency *= 1.0 - share;
        listing.edges.push(Edge { frequency: share * edge.frequency, ..edge });
    }
    listing.items.extend_from_within(listing.blocks[arm].items.range());
    for index in from.items.range() {
        let Some(inst) = listing.items[index].inst() else { continue };
        let start = listing.operands.len();
        listing.operands.extend_from_within(inst.operands.range());
        for operand in &mut listing.operands[start..] {
            if let Operand::Symbolic { link: Link::Edge(edge), .. } = operand {
                *edge += first_edge as u32 - from.edges.start;
            }
        }
        listing.items.push(Item::Inst(Inst { operands: Slice::since(start, &listing.operands), ..inst }));
    }
    listing.blocks[latch].frequency *= 1.0 - share;
    listing.blocks[arm].items = Slice::since(first_item, &listing.items);
    listing.blocks[arm].edges = Slice::since(first_edge, &listing.edges);
}
