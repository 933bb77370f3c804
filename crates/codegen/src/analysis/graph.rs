//! A control-flow graph in flat arrays.

use std::ops::Range;

/// An edge, with the chance that its source takes it.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub probability: f32,
}

/// Successors and predecessors. Two blocks may be joined by several edges.
#[derive(Default)]
pub struct Graph {
    pub(super) edges: Vec<Edge>,
    first_out: Vec<u32>,
    /// Indices of edges, grouped by the block that they enter.
    incoming: Vec<u32>,
    first_in: Vec<u32>,
}

impl Graph {
    pub(super) fn build<Edges>(&mut self, blocks: usize, mut successors: impl FnMut(usize) -> Edges)
    where
        Edges: IntoIterator<Item = (usize, u32)>,
    {
        self.edges.clear();
        self.first_out.clear();
        for from in 0..blocks {
            self.first_out.push(self.edges.len() as u32);
            let edge = |(to, weight): (usize, u32)| Edge {
                from: from as u32,
                to: to as u32,
                probability: weight.max(1) as f32,
            };
            self.edges.extend(successors(from).into_iter().map(edge));
        }
        self.first_out.push(self.edges.len() as u32);
        self.index_predecessors(blocks);
    }

    fn index_predecessors(&mut self, blocks: usize) {
        self.first_in.clear();
        self.first_in.resize(blocks + 1, 0);
        for edge in &self.edges {
            self.first_in[edge.to as usize] += 1;
        }
        for block in 0..blocks {
            self.first_in[block + 1] += self.first_in[block];
        }
        self.incoming.resize(self.edges.len(), 0);
        for (index, edge) in self.edges.iter().enumerate().rev() {
            let slot = &mut self.first_in[edge.to as usize];
            *slot -= 1;
            self.incoming[*slot as usize] = index as u32;
        }
    }

    #[inline]
    pub fn block_count(&self) -> usize {
        self.first_out.len().saturating_sub(1)
    }

    #[inline]
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// Where in [`Self::edges`] those that leave `block` are.
    #[inline]
    pub fn edge_range(&self, block: usize) -> Range<usize> {
        self.first_out[block] as usize..self.first_out[block + 1] as usize
    }

    /// The edges that leave `block`, in the order in which they were given.
    #[inline]
    pub fn successors(&self, block: usize) -> &[Edge] {
        &self.edges[self.edge_range(block)]
    }

    /// The edges that enter `block`, those from unreachable blocks included.
    #[inline]
    pub fn predecessors(&self, block: usize) -> impl ExactSizeIterator<Item = Edge> + Clone {
        let range = self.first_in[block] as usize..self.first_in[block + 1] as usize;
        self.incoming[range].iter().map(|&index| self.edges[index as usize])
    }
}
