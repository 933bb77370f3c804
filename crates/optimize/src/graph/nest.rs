//! The natural loops. A cycle with several ways in is none.

use base::{Idx, IdxVec, index};

use super::{Block, EdgeId, Flow, Function, Kind};

index!(
    /// A loop has a lower number than those around it.
    pub struct LoopId(u32);
);

#[derive(Clone, Copy)]
pub struct Loop {
    pub header: Block,
    pub parent: LoopId,
    pub is_innermost: bool,
    /// In a preorder of the tree of loops, it has this position, and those within it follow up to `size`.
    start: u32,
    size: u32,
}

pub struct Nest {
    pub loops: IdxVec<LoopId, Loop>,
    innermost: IdxVec<Block, LoopId>,
}

impl Nest {
    pub fn new(function: &Function<'_>, flow: &Flow) -> Self {
        let mut nest = Self { loops: IdxVec::new(), innermost: vec![LoopId::NONE; function.blocks.len()].into() };
        let mut outermost = IdxVec::new();
        let mut pending = Vec::new();
        for &header in flow.order.iter().rev().filter(|&&block| flow.is_loop_header(block)) {
            pending.extend(flow.incoming(header).iter().map(|edge| edge.from).filter(|&it| flow.dominates(header, it)));
            if !pending.is_empty() {
                let id = nest.loops.push(Loop { header, parent: LoopId::NONE, is_innermost: true, start: 0, size: 1 });
                outermost.push(id);
                nest.innermost[header] = id;
                nest.fill(id, flow, &mut pending, &mut outermost);
            }
        }
        nest.number();
        nest
    }

    /// Walks back from the latches, and over each inner loop in one step.
    fn fill(&mut self, id: LoopId, flow: &Flow, pending: &mut Vec<Block>, outermost: &mut IdxVec<LoopId, LoopId>) {
        while let Some(mut block) = pending.pop() {
            if let Some(mut inner) = self.innermost[block].some() {
                while outermost[inner] != inner {
                    outermost[inner] = outermost[outermost[inner]];
                    inner = outermost[inner];
                }
                if inner == id {
                    continue;
                }
                (outermost[inner], self.loops[inner].parent, self.loops[id].is_innermost) = (id, id, false);
                self.loops[id].size += self.loops[inner].size;
                block = self.loops[inner].header;
            } else {
                self.innermost[block] = id;
            }
            pending.extend(flow.incoming(block).iter().map(|edge| edge.from));
        }
    }

    fn number(&mut self) {
        let mut next_child = vec![0; self.loops.len()];
        let mut next_root = 0;
        for id in self.loops.ids().rev() {
            let next = next_child.get_mut(self.loops[id].parent.index()).unwrap_or(&mut next_root);
            self.loops[id].start = *next;
            *next += self.loops[id].size;
            next_child[id.index()] = self.loops[id].start + 1;
        }
    }

    /// `NONE` for a block that is in no loop, or is newer than the nest.
    #[inline]
    pub fn loop_of(&self, block: Block) -> LoopId {
        self.innermost.get(block).copied().unwrap_or_default()
    }

    #[inline]
    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        let Loop { start, size, .. } = self.loops[id];
        self.loops.get(self.loop_of(block)).is_some_and(|inner| inner.start.wrapping_sub(start) < size)
    }

    /// The edges into a loop's header: from within it if `is_inner`, or else from outside.
    pub fn edges_to_header(&self, flow: &Flow, id: LoopId, is_inner: bool) -> impl Iterator<Item = EdgeId> {
        let incoming = flow.incoming(self.loops[id].header);
        incoming.iter().copied().filter(move |edge| self.contains(id, edge.from) == is_inner)
    }

    /// The only block that enters a loop, if it leads nowhere else.
    pub fn preheader(&self, function: &Function<'_>, flow: &Flow, id: LoopId) -> Option<Block> {
        let mut entries = self.edges_to_header(flow, id, false);
        let from = entries.next()?.from;
        (entries.next().is_none() && function[function.terminator(from)].kind == Kind::Jump).then_some(from)
    }

    /// For each loop, the blocks that are in no loop within it, in order.
    pub fn own_blocks(&self, flow: &Flow) -> IdxVec<LoopId, Vec<Block>> {
        let mut blocks = IdxVec::from(vec![Vec::new(); self.loops.len()]);
        for &block in &flow.order {
            self.loop_of(block).some().into_iter().for_each(|id| blocks[id].push(block));
        }
        blocks
    }
}
