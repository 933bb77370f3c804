//! Moves a computation past the branches whose other ways do not need it.

use base::IdxVec;

use crate::graph::{Block, Effects, Flow, Function, Kind, Nest, Nodes, Value, returns_twice};

/// How far up the dominator tree a search goes.
const FARTHEST: usize = 32;

struct Sinker<'a, 'm> {
    function: &'a mut Function<'m>,
    flow: &'a Flow,
    nest: Nest,
    /// A block that dominates all uses that have been seen.
    needed_in: IdxVec<Value, Block>,
    /// The nodes that each block gets, the last first.
    received: IdxVec<Block, Vec<Value>>,
    writes: IdxVec<Block, bool>,
}

pub fn sink(function: &mut Function<'_>, flow: &mut Flow) {
    // After a second return, the operands may have changed.
    if function.calls.iter().any(returns_twice) {
        return;
    }
    flow.update(function);
    let mut sinker = Sinker {
        nest: Nest::new(function, flow),
        needed_in: vec![Block::NONE; function.nodes.len()].into(),
        received: vec![Vec::new(); function.blocks.len()].into(),
        writes: vec![false; function.blocks.len()].into(),
        function,
        flow,
    };
    flow.order.iter().rev().for_each(|&block| sinker.block(block));
    for (block, received) in sinker.received.entries().filter(|(_, received)| !received.is_empty()) {
        sinker.function.blocks[block].nodes.insert_many(0, received.iter().rev().copied());
    }
}

impl Sinker<'_, '_> {
    fn need(&mut self, value: Value, block: Block) {
        let value = self.function.resolved(value);
        let home = self.function[value].block;
        if home != Block::NONE {
            let mut dominators = std::iter::successors(Some(block), |&it| Some(self.flow.dominator(it))).take(FARTHEST);
            let other = self.needed_in[value].some().unwrap_or(block);
            self.needed_in[value] = dominators.find(|&it| self.flow.dominates(it, other)).unwrap_or(home);
        }
    }

    fn block(&mut self, block: Block) {
        let edges = std::mem::take(&mut self.function.blocks[block].edges);
        edges.iter().flat_map(|edge| &edge.arguments).for_each(|&argument| self.need(argument, block));
        self.function.blocks[block].edges = edges;
        let mut kept = Nodes::new();
        for value in std::mem::take(&mut self.function.blocks[block].nodes).into_iter().rev() {
            let home = self.better_home(value, block).unwrap_or(block);
            if home == block {
                kept.push(value);
            } else {
                self.received[home].push(value);
                let node = &mut self.function[value];
                (node.block, node.origin) = (home, node.origin.unplaced());
            }
            let node = self.function[value];
            self.writes[block] |= node.effects.contains(Effects::WRITES);
            for at in node.operands.range().filter(|_| !matches!(node.kind, Kind::Note(_))) {
                self.need(self.function.operands[at], home);
            }
        }
        kept.reverse();
        self.function.blocks[block].nodes = kept;
    }

    /// The last block on the way to the uses that a branch guards, and that runs no more often than `block`.
    fn better_home(&self, value: Value, block: Block) -> Option<Block> {
        let node = &self.function[value];
        let is_load = matches!(node.kind, Kind::Load { .. });
        let is_movable = match node.kind {
            Kind::Apply(_) => true,
            _ => node.effects.is_empty() || is_load && !self.writes[block],
        };
        let needed = self.needed_in[value].some().filter(|&needed| is_movable && needed != block)?;
        let mut home = None;
        let mut at = needed;
        for _ in 0..FARTHEST {
            if at == block {
                return home;
            }
            let is_guarded = self.flow.only_incoming(at).is_some();
            if is_load && (!is_guarded || self.writes[at]) {
                home = None;
            }
            if home.is_none()
                && is_guarded
                && self.nest.loop_of(at).some().is_none_or(|id| self.nest.contains(id, block))
            {
                home = Some(at);
            }
            at = self.flow.dominator(at);
        }
        None
    }
}
