//! The order of the blocks, their dominators, and the edges into each.

use base::{IdxVec, Slice};
use ir::Cfg;

use super::{Block, BlockData, ENTRY, Function};

/// An edge, by its place among those that leave a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EdgeId {
    pub from: Block,
    pub position: u32,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// Its position in the order. The blocks that it dominates follow it there, `size` with itself.
    rank: u32,
    size: u32,
    dominator: Block,
    incoming: Slice,
}

#[derive(Default)]
pub struct Flow {
    cfg: Cfg,
    /// A preorder of the dominator tree, in which only the edges that close a cycle lead backwards.
    pub order: Vec<Block>,
    entries: IdxVec<Block, Entry>,
    edges: Vec<EdgeId>,
}

impl Flow {
    /// Brings it up to date, and removes the blocks that cannot be reached.
    pub fn update(&mut self, function: &mut Function<'_>) {
        if !std::mem::take(&mut function.is_reshaped) {
            return;
        }
        self.cfg.compute(function.blocks.iter().map(|block| block.edges.iter().map(|edge| edge.to)));
        self.entries.reset(function.blocks.len(), Entry { rank: u32::MAX, ..Entry::default() });
        self.rank_blocks();
        for block in function.blocks.ids() {
            if self.entries[block].size == 0 && !function.blocks[block].nodes.is_empty() {
                function.blocks[block] = BlockData::default();
            }
        }
        self.gather_edges(function);
    }

    fn rank_blocks(&mut self) {
        let Self { cfg, order, entries, .. } = self;
        for &block in cfg.order().iter().rev() {
            let dominator = cfg.dominator(block);
            (entries[block].dominator, entries[block].size) = (dominator, entries[block].size + 1);
            if block != ENTRY {
                entries[dominator].size += entries[block].size;
            }
        }
        order.clear();
        order.resize(cfg.order().len(), ENTRY);
        // Until the edges are gathered, the start of a block's list is the rank of its next child.
        for &block in cfg.order() {
            let Entry { dominator, size, .. } = entries[block];
            let rank = entries[dominator].incoming.start;
            entries[dominator].incoming.start += size;
            (entries[block].rank, entries[block].incoming.start) = (rank, rank + 1);
            order[rank as usize] = block;
        }
    }

    fn gather_edges(&mut self, function: &Function<'_>) {
        let Self { order, entries, edges, .. } = self;
        for edge in order.iter().flat_map(|&block| &function.blocks[block].edges) {
            entries[edge.to].incoming.len += 1;
        }
        let mut start = 0;
        for &block in order.iter() {
            let list = &mut entries[block].incoming;
            list.start = start;
            start += std::mem::take(&mut list.len);
        }
        edges.resize(start as usize, EdgeId::default());
        for &from in order.iter() {
            for (position, edge) in (0..).zip(&function.blocks[from].edges) {
                let list = &mut entries[edge.to].incoming;
                edges[list.range().end] = EdgeId { from, position };
                list.len += 1;
            }
        }
    }

    /// In the order of their sources. A block that is newer than the analysis has none.
    #[inline]
    pub fn incoming(&self, block: Block) -> &[EdgeId] {
        self.entries.get(block).map_or(&[], |entry| entry.incoming.of(&self.edges))
    }

    /// The edge into a block that has no other.
    #[inline]
    pub fn only_incoming(&self, block: Block) -> Option<EdgeId> {
        if let &[edge] = self.incoming(block) { Some(edge) } else { None }
    }

    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.entries[block].rank
    }

    /// The rank after those of all the blocks that this one dominates.
    pub fn end_rank(&self, block: Block) -> u32 {
        self.entries[block].rank + self.entries[block].size
    }

    /// The entry is its own.
    #[inline]
    pub fn dominator(&self, block: Block) -> Block {
        self.entries[block].dominator
    }

    /// A block dominates itself. `NONE`, where constants are, dominates all.
    #[inline]
    pub fn dominates(&self, outer: Block, inner: Block) -> bool {
        self.entries.get(outer).is_none_or(|outer| self.entries[inner].rank.wrapping_sub(outer.rank) < outer.size)
    }

    /// Whether some edge leads backwards to it.
    pub fn is_loop_header(&self, block: Block) -> bool {
        self.incoming(block).last().is_some_and(|edge| self.rank(edge.from) >= self.rank(block))
    }

    pub fn has_cycles(&self) -> bool {
        self.order.iter().any(|&block| self.is_loop_header(block))
    }
}
