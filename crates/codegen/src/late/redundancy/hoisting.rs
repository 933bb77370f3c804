//! Sets a register that is never allocated, such as an index register, before an innermost loop that needs only one
//! value in it.

use std::ops::Range;

use base::{IdxVec, Slice};
use target::InstFlags;

use super::Pass;
use super::machine::Knowledge;
use crate::function::Block;
use crate::late::liveness::{Effects, Units};
use crate::lir::{BlockData, Edge, Inst, Item, Point};

/// An instruction that runs in fewer of the rounds stays.
const USUAL: f32 = 0.4;
/// Each instruction is compared with all others of its loop.
const LONGEST_LOOP: usize = 128;

/// An instruction of a loop, with what it writes and what of that is read afterwards.
struct Setter {
    index: usize,
    inst: Inst,
    effects: Effects,
    needed: Units,
    is_usual: bool,
}

impl Pass<'_> {
    /// Liveness must be up to date, and is not afterwards.
    pub(super) fn hoist_setters(&mut self) {
        let old = std::mem::take(&mut self.listing.order);
        // For each position, the edges that lead there with the positions that they leave.
        let mut positions: IdxVec<Block, usize> = vec![0; self.listing.blocks.len()].into();
        old.iter().enumerate().for_each(|(position, &block)| positions[block] = position);
        let mut entries = vec![Vec::new(); old.len()];
        for (from, &block) in old.iter().enumerate() {
            let edges = self.listing.blocks[block].edges.range();
            edges.for_each(|edge| entries[positions[self.listing.edges[edge].to]].push((from, edge)));
        }
        for (first, &header) in old.iter().enumerate() {
            let last = entries[first].iter().map(|entry| entry.0).max().filter(|&last| last >= first);
            let inner = last.map(|last| first..last + 1).filter(|inner: &Range<usize>| {
                (first + 1..inner.end).all(|at| entries[at].iter().all(|entry| (first..at).contains(&entry.0)))
            });
            let outer: Vec<_> = entries[first].iter().filter(|entry| entry.0 < first).collect();
            if let (Some(inner), &[&(from, edge)]) = (inner, &outer[..])
                && self.listing.blocks[old[from]].goes_on
            {
                let hoisted = self.take_invariants(&old[inner]);
                self.put_on_edge(&hoisted, edge);
            }
            self.listing.order.push(header);
        }
    }

    /// Nothing for a loop in which anything may happen.
    fn setters(&self, blocks: &[Block]) -> Option<Vec<Setter>> {
        let (target, listing) = (self.input.target, &*self.listing);
        let mut found = Vec::new();
        for &block in blocks {
            if self.input.function.blocks.get(block).is_some_and(|it| it.is_landing_pad || it.is_address_taken) {
                return None;
            }
            let is_usual = listing.blocks[block].frequency >= USUAL * listing.blocks[blocks[0]].frequency;
            let onward = self.liveness.at_end(listing, block);
            let mut live = onward;
            for index in listing.blocks[block].items.range().rev() {
                match listing.items[index] {
                    Item::Inst(inst) if !target.instructions.is(inst.opcode, InstFlags::CALL | InstFlags::PSEUDO) => {
                        let effects = Effects::of(target, listing, inst);
                        found.push(Setter {
                            index,
                            inst,
                            effects,
                            needed: effects.writes - (effects.writes - live),
                            is_usual,
                        });
                    }
                    Item::Inst(_) | Item::Asm(_) => return None,
                    _ => {}
                }
                live = self.liveness.before(self.input, listing, index, live, onward);
            }
        }
        (found.len() <= LONGEST_LOOP).then_some(found)
    }

    fn take_invariants(&mut self, blocks: &[Block]) -> Vec<Inst> {
        let setters = self.setters(blocks).unwrap_or_default();
        let changed = setters.iter().fold(Units::default(), |all, setter| all | setter.effects.writes);
        let (mut hoisted, mut taken) = (Vec::new(), self.liveness.allocatable | self.liveness.at_start[blocks[0]]);
        for own in setters.iter().filter(|it| it.is_usual && it.needed != Units::default()) {
            let is_twin = |other: &&Setter| self.listing.is_same(own.inst, other.inst);
            let is_invariant = !own.effects.writes.meets(taken)
                && !own.effects.reads.meets(changed)
                && setters.iter().all(|other| is_twin(&other) || !other.effects.writes.meets(own.needed))
                && !self.input.target.instructions.is(own.inst.opcode, InstFlags::MAY_LOAD | InstFlags::MAY_STORE)
                && self.may_drop(own.index, own.inst);
            if !is_invariant {
                continue;
            }
            let is_covered =
                |twin: &&Setter| twin.needed - own.needed == Units::default() && self.may_drop(twin.index, twin.inst);
            let twins: Vec<_> = setters.iter().filter(is_twin).filter(is_covered).map(|twin| twin.index).collect();
            if matches!(self.execute(own.inst, &mut Knowledge::default()), Some((_, false))) {
                twins.into_iter().for_each(|index| self.listing.items[index] = Item::Nothing);
                taken |= own.needed;
                hoisted.push(Inst { point: Point::NONE, is_glued: false, ..own.inst });
            }
        }
        hoisted
    }

    fn put_on_edge(&mut self, insts: &[Inst], edge: usize) {
        if insts.is_empty() {
            return;
        }
        let listing = &mut *self.listing;
        let (onward @ Edge { to, frequency }, entrance) = (listing.edges[edge], listing.blocks.next_id());
        let items = Slice::append(&mut listing.items, insts.iter().copied().map(Item::Inst));
        let edges = Slice::append(&mut listing.edges, [onward]);
        listing.blocks.push(BlockData { items, edges, frequency, goes_on: true, entrance, ..listing.blocks[to] });
        listing.edges[edge].to = entrance;
        listing.order.push(entrance);
        self.liveness.at_start.push(self.liveness.at_start[to]);
    }
}
