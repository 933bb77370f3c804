//! The control-flow graph of a body, with its dominators.
//!
//! Dominators come from the semi-NCA algorithm, with explicit stacks: a function may have any number of blocks.

use base::{Idx, IdxVec, Slice};

use crate::Block;

const UNSEEN: u32 = u32::MAX;

/// A reachable block, under its number in depth-first preorder. Its fields are such numbers too.
#[derive(Clone, Copy, Debug)]
struct Vertex {
    block: Block,
    dominator: u32,
    semidominator: u32,
    /// An ancestor in the search tree, moved up by path compression.
    ancestor: u32,
    /// The least semidominator on the path to `ancestor`.
    least: u32,
    /// Its subtree of the dominator tree is numbered from `enter`, and has `size` vertices.
    enter: u32,
    size: u32,
}

#[derive(Debug, Default)]
pub struct Cfg {
    successors: IdxVec<Block, Slice>,
    predecessors: IdxVec<Block, Slice>,
    edges: Vec<Block>,
    order: Vec<Block>,
    numbers: IdxVec<Block, u32>,
    vertices: Vec<Vertex>,
    stack: Vec<(u32, u32)>,
}

impl Cfg {
    /// One for each mention in the terminator, so a block may come twice.
    pub fn successors(&self, block: Block) -> &[Block] {
        self.successors[block].of(&self.edges)
    }

    /// One for each edge, from unreachable blocks too.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors[block].of(&self.edges)
    }

    /// The reachable blocks in reverse postorder: each comes after its dominators.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.numbers[block] != UNSEEN
    }

    fn vertex(&self, block: Block) -> Option<&Vertex> {
        self.vertices.get(self.numbers[block] as usize)
    }

    /// The nearest other block that dominates a reachable one. For the entry, that is the entry.
    #[inline]
    pub fn dominator(&self, block: Block) -> Block {
        self.vertex(block).map_or(Block::NONE, |vertex| self.vertices[vertex.dominator as usize].block)
    }

    /// Whether every path to `inner` passes through `outer`. A block dominates itself, and all unreachable ones.
    #[inline]
    pub fn dominates(&self, outer: Block, inner: Block) -> bool {
        let Some(inner) = self.vertex(inner) else { return true };
        self.vertex(outer).is_some_and(|outer| inner.enter.wrapping_sub(outer.enter) < outer.size)
    }

    /// `blocks` gives the successors of each block, from the entry on.
    pub fn compute<Targets: Iterator<Item = Block>>(&mut self, blocks: impl Iterator<Item = Targets>) {
        self.successors.clear();
        self.edges.clear();
        for targets in blocks {
            self.successors.push(Slice::append(&mut self.edges, targets));
        }
        self.invert();
        self.search();
        self.find_dominators();
        self.number_dominator_tree();
    }

    fn invert(&mut self) {
        self.predecessors.reset(self.successors.len(), Slice::default());
        for &target in &self.edges {
            self.predecessors[target].len += 1;
        }
        let mut start = self.edges.len() as u32;
        for list in self.predecessors.iter_mut() {
            list.start = start;
            start += std::mem::take(&mut list.len);
        }
        self.edges.resize(start as usize, Block::NONE);
        for (block, successors) in self.successors.entries() {
            for edge in successors.range() {
                let list = &mut self.predecessors[self.edges[edge]];
                self.edges[list.range().end] = block;
                list.len += 1;
            }
        }
    }

    fn search(&mut self) {
        self.numbers.reset(self.successors.len(), UNSEEN);
        self.vertices.clear();
        self.order.clear();
        self.visit(Block::new(0), 0);
        while let Some((number, remaining)) = self.stack.last_mut() {
            let (number, block) = (*number, self.vertices[*number as usize].block);
            if *remaining == 0 {
                self.order.push(block);
                self.stack.pop();
                continue;
            }
            // Last successor first, so that the order follows the source where it can.
            *remaining -= 1;
            let next = self.edges[(self.successors[block].start + *remaining) as usize];
            if !self.is_reachable(next) {
                self.visit(next, number);
            }
        }
        self.order.reverse();
    }

    fn visit(&mut self, block: Block, parent: u32) {
        let number = self.vertices.len() as u32;
        self.numbers[block] = number;
        let dominator = parent;
        let ancestor = parent;
        self.vertices.push(Vertex {
            block,
            dominator,
            semidominator: number,
            ancestor,
            least: number,
            enter: 0,
            size: 1,
        });
        self.stack.push((number, self.successors[block].len));
    }

    fn find_dominators(&mut self) {
        for number in (1..self.vertices.len()).rev() {
            let mut semidominator = self.vertices[number].dominator;
            for edge in self.predecessors[self.vertices[number].block].range() {
                let from = self.numbers[self.edges[edge]];
                if from != UNSEEN {
                    semidominator = semidominator.min(self.least_on_path(from, number as u32));
                }
            }
            self.vertices[number].semidominator = semidominator;
            self.vertices[number].least = semidominator;
        }
        for number in 1..self.vertices.len() {
            let Vertex { mut dominator, semidominator, .. } = self.vertices[number];
            while dominator > semidominator {
                dominator = self.vertices[dominator as usize].dominator;
            }
            self.vertices[number].dominator = dominator;
        }
    }

    /// The least semidominator among `from` and its ancestors whose number is above `limit`.
    fn least_on_path(&mut self, from: u32, limit: u32) -> u32 {
        if from <= limit {
            return from;
        }
        let mut at = from;
        while self.vertices[at as usize].ancestor > limit {
            let above = self.vertices[at as usize].ancestor;
            self.stack.push((at, above));
            at = above;
        }
        while let Some((below, above)) = self.stack.pop() {
            let Vertex { ancestor, least, .. } = self.vertices[above as usize];
            let below = &mut self.vertices[below as usize];
            below.ancestor = ancestor;
            below.least = below.least.min(least);
        }
        self.vertices[from as usize].least
    }

    /// A dominator's number is below those of the vertices that it dominates, so two sweeps do it.
    fn number_dominator_tree(&mut self) {
        for number in (1..self.vertices.len()).rev() {
            let Vertex { dominator, size, .. } = self.vertices[number];
            let dominator = &mut self.vertices[dominator as usize];
            let offset = dominator.size;
            dominator.size += size;
            self.vertices[number].enter = offset;
        }
        for number in 1..self.vertices.len() {
            self.vertices[number].enter += self.vertices[self.vertices[number].dominator as usize].enter;
        }
    }
}
