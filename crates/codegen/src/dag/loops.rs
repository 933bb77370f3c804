//! What the passes that move work out of loops ask of the blocks.

use base::Idx;
use ops::Op;

use super::Dag;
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
