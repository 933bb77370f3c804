//! Moves what a loop does not change to its preheader.
//!
//! Each hoisted value takes a register for the whole loop. So a value stays if it is in a block of a large loop that
//! some rounds skip, and what is usually part of another instruction moves only when its user does.

use base::IdxVec;
use ops::Op;

use crate::graph::{Block, Effects, Flow, Function, Kind, LoopId, Nest, Value};
use crate::memory::{Aliases, Place, Tags};

const MOST_WRITES: usize = 48;
/// A loop with more nodes is large.
const SMALL: usize = 96;
/// Out of how many loops a value may move.
const DEEPEST: usize = 8;

#[derive(Clone, Default)]
struct Summary {
    preheader: Option<Block>,
    /// Cut off after one more than the most.
    writes: Vec<Value>,
    size: usize,
    /// The last block that every round goes through, if that is known.
    every_round: Block,
}

struct Hoister<'a, 'm> {
    function: &'a mut Function<'m>,
    flow: &'a Flow,
    nest: &'a Nest,
    aliases: Aliases<'a>,
    loops: IdxVec<LoopId, Summary>,
}

pub fn hoist(function: &mut Function<'_>, flow: &Flow, nest: &Nest, tags: &mut Tags) {
    let loops = summarize(function, flow, nest);
    let mut hoister = Hoister { aliases: Aliases::new(function, flow, tags), function, flow, nest, loops };
    let blocks = || flow.order.iter().copied().filter(|&block| nest.loop_of(block) != LoopId::NONE);
    for block in blocks() {
        let mut may_have_left = false;
        for position in 0..hoister.function.blocks[block].nodes.len() {
            let value = hoister.function.blocks[block].nodes[position];
            hoister.consider(value, may_have_left);
            may_have_left |= hoister.function[value].effects.contains(Effects::LEAVES);
        }
    }
    for block in blocks() {
        let mut nodes = std::mem::take(&mut function.blocks[block].nodes);
        nodes.retain(|value| function[*value].block == block);
        function.blocks[block].nodes = nodes;
    }
}

fn summarize(function: &Function<'_>, flow: &Flow, nest: &Nest) -> IdxVec<LoopId, Summary> {
    let mut loops: IdxVec<LoopId, Summary> = vec![Summary::default(); nest.loops.len()].into();
    for (id, blocks) in nest.own_blocks(flow).entries() {
        let summary = &mut loops[id];
        for &block in blocks {
            summary.size += function.code(block).count() + 1;
            summary.writes.extend(
                function.blocks[block].nodes.iter().filter(|&&it| function[it].effects.contains(Effects::WRITES)),
            );
        }
        summary.writes.truncate(MOST_WRITES + 1);
        summary.preheader = nest.preheader(function, flow, id);
        let common = |mut outer: Block, other: Block| {
            while !flow.dominates(outer, other) {
                outer = flow.dominator(outer);
            }
            outer
        };
        summary.every_round =
            nest.edges_to_header(flow, id, true).map(|edge| edge.from).reduce(common).unwrap_or_default();
        if let Some(parent) = nest.loops[id].parent.some() {
            let (size, writes) = (summary.size, summary.writes.clone());
            loops[parent].size += size;
            loops[parent].writes.extend(writes);
        }
    }
    loops
}

/// Whether it usually is part of the instruction that uses it.
fn is_light(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Compare(_)
            | Kind::Offset(_)
            | Kind::PointerToInt
            | Kind::IntToPointer
            | Kind::Extract(_)
            | Kind::Apply(Op::Truncate)
    )
}

impl Hoister<'_, '_> {
    fn consider(&mut self, value: Value, may_have_left: bool) {
        let node = self.function[value];
        let is_candidate = match node.kind {
            Kind::Note(_) | Kind::Alias(_) | Kind::Gone => false,
            Kind::Load { .. } => true,
            kind => !is_light(kind) && (node.effects - Effects::MASKED - Effects::PINNED).is_empty(),
        };
        let mut is_sure = !may_have_left;
        for _ in (0..DEEPEST).filter(|_| is_candidate) {
            let block = self.function[value].block;
            let Some(id) = self.nest.loop_of(block).some() else { return };
            let Some(preheader) = self.loops[id].preheader else { return };
            is_sure &= block == self.nest.loops[id].header;
            let summary = &self.loops[id];
            let pays = summary.size <= SMALL || self.flow.dominates(block, summary.every_round);
            if !pays || !self.has_invariant_operands(value, id, 0) || !self.may_move(value, id, is_sure) {
                return;
            }
            self.move_out(value, id, preheader);
            is_sure = false;
        }
    }

    fn has_invariant_operands(&self, value: Value, id: LoopId, depth: u32) -> bool {
        const LONGEST_LIGHT_CHAIN: u32 = 3;
        self.function.operands(value).iter().map(|&operand| self.function.resolved(operand)).all(|operand| {
            let node = &self.function[operand];
            !self.nest.contains(id, node.block)
                || depth < LONGEST_LIGHT_CHAIN
                    && is_light(node.kind)
                    && self.has_invariant_operands(operand, id, depth + 1)
        })
    }

    /// `is_sure` says that it runs whenever the loop is entered.
    fn may_move(&mut self, value: Value, id: LoopId, is_sure: bool) -> bool {
        let Some(place) = Place::of_access(self.function, value) else {
            return is_sure || !self.function[value].effects.contains(Effects::PINNED);
        };
        let writes = &self.loops[id].writes;
        (is_sure || self.can_be_read(value, &place))
            && writes.len() <= MOST_WRITES
            && !writes.iter().any(|&write| self.aliases.may_write(self.function, write, &place))
    }

    /// Whether a load cannot trap before the loop.
    fn can_be_read(&self, load: Value, place: &Place) -> bool {
        let Kind::Load { align_log2, .. } = self.function[load].kind else { return false };
        place.room(self.function).is_some_and(|room| room >= place.size) && place.is_aligned(self.function, align_log2)
    }

    fn move_out(&mut self, value: Value, id: LoopId, preheader: Block) {
        for position in 0..self.function[value].operands.len as usize {
            let operand = self.function.operand(value, position);
            if self.nest.contains(id, self.function[operand].block) {
                self.move_out(operand, id, preheader);
            }
        }
        self.function[value].origin = self.function[value].origin.unplaced();
        self.function.before_end(preheader, |function| function.list(value));
    }
}
