//! What can be told from the shape of a control-flow graph: its loops, and how often each block runs.
//!
//! Blocks are plain numbers and block 0 is the entry, so the DAG and the machine function share one analysis.

mod frequency;
mod graph;
mod loops;

pub use graph::{Edge, Graph};
pub use loops::{Loop, LoopId, Loops};

/// A graph with its loops and estimated frequencies. Reuse it from function to function.
#[derive(Default)]
pub struct Flow {
    pub graph: Graph,
    pub loops: Loops,
    frequencies: frequency::Frequencies,
}

impl Flow {
    /// Analyses `blocks` blocks, each with the `(successor, weight)` pairs that `successors` lists.
    ///
    /// Weights count only relative to the others of the same block, and need not know about loops: an edge that leaves
    /// a loop is made unlikely here, unless the weights already differ so much that they must have been meant.
    pub fn analyze<Edges>(&mut self, blocks: usize, successors: impl FnMut(usize) -> Edges)
    where
        Edges: IntoIterator<Item = (usize, u32)>,
    {
        self.graph.build(blocks, successors);
        self.loops.find(&self.graph);
        frequency::weigh_edges(&mut self.graph, &self.loops);
        self.frequencies.estimate(&self.graph, &self.loops);
    }

    /// How often `block` runs for each call of the function: 0 if it is unreachable, else positive and finite.
    #[inline]
    pub fn frequency(&self, block: usize) -> f32 {
        self.frequencies.of(block)
    }
}
