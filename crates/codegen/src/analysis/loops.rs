//! The loop nesting forest, by Havlak's algorithm with Ramalingam's near-linear treatment of irreducible flow.
//!
//! A depth-first search decides what a loop is: a block that some descendant branches back to is a *header*, and its
//! loop holds the descendants that reach such a branch. Headers are visited innermost first, and each loop is collapsed
//! into its header. An edge that is not a back edge is considered only at the common ancestor of its ends, by when every
//! loop that it enters has been collapsed. An edge into the side of a loop thereby counts as one to the header, and the
//! graph that results is reducible.

use base::{Idx, IdxVec, index};

use super::Graph;

index!(
    /// Inner loops have lower numbers than the loops around them.
    pub struct LoopId(u32);
);

const ABSENT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub header: usize,
    /// `NONE` for an outermost loop.
    pub parent: LoopId,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// 1 for a loop with no other inside.
    pub height: u32,
    /// Whether the header is the only way in.
    pub is_reducible: bool,
    /// The loop's blocks are `Loops::order[start..start + size]`.
    start: u32,
    size: u32,
}

#[derive(Clone, Copy)]
struct Node {
    preorder: u32,
    on_path: bool,
    /// Union-find link towards the header of the outermost loop found so far.
    leader: u32,
    /// Heads of lists, threaded through `Link::next`, of the back edges to this block,
    back_edges: u32,
    /// of the other edges whose ends have it as their closest common ancestor,
    spanned_edges: u32,
    /// and of the edges that have been resolved to enter it.
    entering_edges: u32,
    innermost: LoopId,
    position: u32,
}

#[derive(Clone, Copy)]
struct Link {
    next: u32,
    /// The block that the edge enters in the reducible graph.
    arrives: u32,
}

/// The loops of a graph.
#[derive(Default)]
pub struct Loops {
    loops: IdxVec<LoopId, Loop>,
    nodes: Vec<Node>,
    links: Vec<Link>,
    order: Vec<u32>,
    preorder: Vec<u32>,
    postorder: Vec<u32>,
    /// The search's path: blocks, each with the next edge to follow.
    path: Vec<(u32, u32)>,
    work: Vec<u32>,
    free_position: Vec<u32>,
}

impl Loops {
    pub fn all(&self) -> &IdxVec<LoopId, Loop> {
        &self.loops
    }

    /// The innermost loop around `block`.
    #[inline]
    pub fn innermost(&self, block: usize) -> Option<LoopId> {
        self.nodes[block].innermost.some()
    }

    /// How many loops lie around `block`.
    #[inline]
    pub fn depth(&self, block: usize) -> u32 {
        self.innermost(block).map_or(0, |id| self.loops[id].depth)
    }

    /// The loop whose header is `block`.
    #[inline]
    pub fn headed_by(&self, block: usize) -> Option<LoopId> {
        self.innermost(block).filter(|&id| self.loops[id].header == block)
    }

    /// Whether `block` is in the loop, or in one inside it.
    #[inline]
    pub fn contains(&self, id: LoopId, block: usize) -> bool {
        self.nodes[block].position.wrapping_sub(self.loops[id].start) < self.loops[id].size
    }

    /// The blocks of a loop and of those inside it, header first: a part of [`Self::order`].
    #[inline]
    pub fn blocks(&self, id: LoopId) -> &[u32] {
        &self.order[self.loops[id].start as usize..][..self.loops[id].size as usize]
    }

    /// The reachable blocks, with each loop in one piece, and so that only back edges lead to an earlier block.
    #[inline]
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// Where `block` is in [`Self::order`], if it is reachable.
    #[inline]
    pub fn position(&self, block: usize) -> Option<usize> {
        let position = self.nodes[block].position;
        (position != ABSENT).then_some(position as usize)
    }

    /// The target of an edge or, if it enters loops from the side, the header of the outermost of them.
    #[inline]
    pub(super) fn arrival(&self, edge: usize) -> usize {
        self.links[edge].arrives as usize
    }

    pub(super) fn find(&mut self, graph: &Graph) {
        self.reset(graph);
        if graph.block_count() == 0 {
            return;
        }
        self.search(graph);
        for index in (0..self.preorder.len()).rev() {
            let block = self.preorder[index] as usize;
            self.resolve_spanned_edges(graph, block);
            if self.nodes[block].back_edges != ABSENT {
                self.collapse_loop(graph, block);
            }
        }
        self.measure();
        self.arrange();
    }

    fn reset(&mut self, graph: &Graph) {
        self.loops.clear();
        self.order.clear();
        self.preorder.clear();
        self.postorder.clear();
        self.nodes.clear();
        self.nodes.extend((0..graph.block_count() as u32).map(|block| Node {
            preorder: ABSENT,
            on_path: false,
            leader: block,
            back_edges: ABSENT,
            spanned_edges: ABSENT,
            entering_edges: ABSENT,
            innermost: LoopId::NONE,
            position: ABSENT,
        }));
        self.links.clear();
        self.links.extend(graph.edges().iter().map(|edge| Link { next: ABSENT, arrives: edge.to }));
    }

    /// Numbers the blocks and files each edge. Later successors go first, so reverse postorder keeps the given order.
    fn search(&mut self, graph: &Graph) {
        self.enter(graph, 0);
        while let Some((block, remaining)) = self.path.last_mut() {
            let block = *block as usize;
            if *remaining as usize == graph.edge_range(block).start {
                self.nodes[block].on_path = false;
                self.postorder.push(block as u32);
                self.path.pop();
                continue;
            }
            *remaining -= 1;
            let edge = *remaining;
            let to = graph.edges()[edge as usize].to as usize;
            let Node { preorder, on_path, .. } = self.nodes[to];
            let list = if on_path {
                &mut self.nodes[to].back_edges
            } else if preorder == ABSENT {
                self.enter(graph, to);
                &mut self.nodes[block].spanned_edges
            } else {
                let above = self.path.partition_point(|&(block, _)| self.nodes[block as usize].preorder < preorder);
                &mut self.nodes[self.path[above - 1].0 as usize].spanned_edges
            };
            self.links[edge as usize].next = std::mem::replace(list, edge);
        }
    }

    fn enter(&mut self, graph: &Graph, block: usize) {
        self.nodes[block].preorder = self.preorder.len() as u32;
        self.nodes[block].on_path = true;
        self.preorder.push(block as u32);
        self.path.push((block as u32, graph.edge_range(block).end as u32));
    }

    fn leader(&mut self, mut block: u32) -> u32 {
        while self.nodes[block as usize].leader != block {
            let above = self.nodes[self.nodes[block as usize].leader as usize].leader;
            self.nodes[block as usize].leader = above;
            block = above;
        }
        block
    }

    fn resolve_spanned_edges(&mut self, graph: &Graph, block: usize) {
        let mut edge = self.nodes[block].spanned_edges;
        while edge != ABSENT {
            let to = graph.edges()[edge as usize].to;
            let arrives = self.leader(to);
            if arrives != to {
                self.loops[self.nodes[arrives as usize].innermost].is_reducible = false;
            }
            let next = std::mem::replace(&mut self.nodes[arrives as usize].entering_edges, edge);
            edge = std::mem::replace(&mut self.links[edge as usize], Link { next, arrives }).next;
        }
    }

    fn collapse_loop(&mut self, graph: &Graph, header: usize) {
        let new = Loop { header, parent: LoopId::NONE, depth: 1, height: 1, is_reducible: true, start: 0, size: 1 };
        let id = self.loops.push(new);
        self.nodes[header].innermost = id;
        self.work.push(self.nodes[header].back_edges);
        while let Some(edge) = self.work.pop() {
            if edge == ABSENT {
                continue;
            }
            self.work.push(self.links[edge as usize].next);
            let member = self.leader(graph.edges()[edge as usize].from) as usize;
            if member == header {
                continue;
            }
            self.nodes[member].leader = header as u32;
            self.work.push(self.nodes[member].entering_edges);
            if let Some(inner) = self.innermost(member) {
                self.loops[inner].parent = id;
                self.loops[id].size += self.loops[inner].size;
                self.loops[id].height = self.loops[id].height.max(self.loops[inner].height + 1);
            } else {
                self.nodes[member].innermost = id;
                self.loops[id].size += 1;
            }
        }
    }

    fn measure(&mut self) {
        for id in self.loops.ids().rev() {
            if let Some(parent) = self.loops[id].parent.some() {
                self.loops[id].depth = self.loops[parent].depth + 1;
                // The side entry of a loop may also be that of the loops inside it.
                self.loops[id].is_reducible &= self.loops[parent].is_reducible;
            }
        }
    }

    /// Fills `order`: reverse postorder, but a header reserves room for its whole loop.
    fn arrange(&mut self) {
        let outside = self.loops.len();
        self.free_position.clear();
        self.free_position.resize(outside + 1, 0);
        self.order.resize(self.postorder.len(), 0);
        for &block in self.postorder.iter().rev() {
            let headed = self.headed_by(block as usize);
            let (around, size) = match headed {
                Some(id) => (self.loops[id].parent, self.loops[id].size),
                None => (self.nodes[block as usize].innermost, 1),
            };
            let free = &mut self.free_position[around.some().map_or(outside, LoopId::index)];
            let position = std::mem::replace(free, *free + size);
            if let Some(id) = headed {
                self.loops[id].start = position;
                self.free_position[id.index()] = position + 1;
            }
            self.nodes[block as usize].position = position;
            self.order[position as usize] = block;
        }
    }
}
