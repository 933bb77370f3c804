//! What the passes that move work out of loops ask of the blocks.

use base::{Idx, Slice};
use ops::{Flags, Op, Vt};

use super::{Dag, Payload, Value};
use crate::analysis::{Flow, LoopId};
use crate::function::Block;

impl Dag {
    /// Finds the loops and the frequencies of the blocks as they are now.
    pub fn analyze(&self, flow: &mut Flow) {
        let successors = |block| self.edges(Block::new(block)).iter().map(|edge| (edge.to.index(), edge.weight));
        flow.analyze(self.blocks.len(), successors);
    }

    /// Whether the block may be left before its end, by a call or by assembly.
    pub(crate) fn leaves_early(&self, block: Block) -> bool {
        self.edges(block).len() > 1 && self.listed(block).last().is_some_and(|&last| self[last].op == Op::Br)
    }

    /// The only block outside the loop that leads into it.
    pub(crate) fn entrance(&self, flow: &Flow, id: LoopId) -> Option<Block> {
        let info = flow.loops.all()[id];
        let sources = flow.graph.predecessors(info.header).map(|edge| edge.from as usize);
        let mut outside = sources.filter(|&from| flow.loops.position(from).is_some() && !flow.loops.contains(id, from));
        let first = outside.next().filter(|_| info.is_reducible)?;
        Some(Block::new(first)).filter(|&block| outside.all(|other| other == first) && !self.leaves_early(block))
    }

    /// Lists a node in its block, at this position.
    pub(crate) fn list_at(&mut self, value: Value, position: usize) {
        let block = self[value].block;
        let start = self.order.len();
        self.order.extend_from_within(self.blocks[block].nodes.range());
        self.order.insert(start + position, value);
        self.blocks[block].nodes = Slice::since(start, &self.order);
    }

    /// Makes a node just before another.
    pub(crate) fn insert_before(&mut self, later: Value, op: Op, vt: Vt, operands: &[Value]) -> Value {
        let value = self.make(op, vt, operands, Payload::NONE, Flags::NONE);
        (self[value].block, self[value].origin) = (self[later].block, self[later].origin);
        let position = self.listed(self[later].block).iter().position(|&node| node == later);
        self.list_at(value, position.expect("a node is listed in its block"));
        value
    }

    /// Turns what was a parameter, and now has only dead users, into a node that has no value for a debugger either.
    pub(crate) fn retire(&mut self, parameter: Value) {
        let nothing = self.undefined(self.vt(parameter));
        self.redefine(parameter, Op::Freeze, &[nothing]);
        self.list_at(parameter, 0);
    }

    /// What `add` lists comes before the block's terminator.
    pub(crate) fn before_end<T>(&mut self, block: Block, add: impl FnOnce(&mut Self) -> T) -> T {
        let old = self.blocks[block].nodes.range();
        let terminator = self.order[old.end - 1];
        self.open(block);
        (old.start..old.end - 1).for_each(|position| self.list(self.order[position]));
        self.origin = self[terminator].origin;
        let added = add(self);
        self.list(terminator);
        added
    }
}
