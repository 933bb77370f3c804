//! The blocks whose speed does not matter.

use base::{BitSet, Idx};
use ir::Opcode;

use super::{Block, EdgeId, Flow, Function, Kind};

pub struct Cold(BitSet);

impl Cold {
    /// Those that are sure to end in a failure, and those that only an exception or an unlikely edge leads to.
    pub fn new(function: &Function<'_>, flow: &Flow) -> Self {
        let mut cold = Self(BitSet::default());
        for &block in flow.order[1..].iter().rev() {
            let edges = &function.blocks[block].edges;
            let fails = match function[function.terminator(block)].kind {
                Kind::Unreachable | Kind::Other(Opcode::Resume) => true,
                Kind::Invoke(_) => cold.has(edges[0].to),
                _ => !edges.is_empty() && edges.iter().all(|edge| cold.has(edge.to)),
            };
            cold.mark_if(block, fails);
        }
        for &block in &flow.order[1..] {
            let mut entries = flow.incoming(block).iter().filter(|edge| flow.rank(edge.from) < flow.rank(block));
            let is_cold = entries.all(|&edge| cold.has(edge.from) || function.is_unlikely(edge));
            cold.mark_if(block, is_cold);
        }
        cold
    }

    fn mark_if(&mut self, block: Block, is_cold: bool) {
        if is_cold {
            self.0.insert(block.index());
        }
    }

    #[inline]
    pub fn has(&self, block: Block) -> bool {
        self.0.contains(block.index())
    }
}

impl Function<'_> {
    fn is_unlikely(&self, edge: EdgeId) -> bool {
        const ODDS: u64 = 1000;
        let weight = |position: u32| u64::from(self.edge(EdgeId { position, ..edge }).weight);
        match self[self.terminator(edge.from)].kind {
            Kind::Invoke(_) => edge.position == 1,
            Kind::Branch => (1..=weight(edge.position ^ 1) / ODDS).contains(&weight(edge.position)),
            _ => false,
        }
    }
}
