//! Dominators, for the verifiers. The passes themselves get by on the order of the blocks.

use super::Flow;

const NONE: usize = usize::MAX;

/// The dominator tree, numbered so that each subtree is a range.
pub struct Dominators {
    /// For each block, its number and the size of its subtree, which is 0 if it cannot be reached.
    ranges: Vec<(usize, usize)>,
}

impl Dominators {
    /// A block dominates itself, and an unreachable one neither dominates nor is dominated.
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        let (start, size) = self.ranges[above];
        let (number, own_size) = self.ranges[below];
        own_size > 0 && (start..start + size).contains(&number)
    }
}

impl Flow {
    pub fn dominators(&self) -> Dominators {
        let parents = self.immediate_dominators();
        let mut ranges = vec![(0, 1); parents.len()];
        for position in (1..parents.len()).rev() {
            ranges[position].0 = ranges[parents[position]].1;
            ranges[parents[position]].1 += ranges[position].1;
        }
        for position in 1..parents.len() {
            ranges[position].0 += ranges[parents[position]].0;
        }
        let of_block = |block| self.loops.position(block).map_or((0, 0), |position| ranges[position]);
        Dominators { ranges: (0..self.graph.block_count()).map(of_block).collect() }
    }

    /// By position in the order of the blocks, in which each comes after its dominators.
    fn immediate_dominators(&self) -> Vec<usize> {
        let mut parents = vec![NONE; self.loops.order().len()];
        parents[0] = 0;
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (position, &block) in self.loops.order().iter().enumerate().skip(1) {
                let sources =
                    self.graph.predecessors(block as usize).filter_map(|edge| self.loops.position(edge.from as usize));
                let meet = |mut left: usize, mut right: usize| {
                    while left != right {
                        if left > right { left = parents[left] } else { right = parents[right] }
                    }
                    left
                };
                let parent = sources.filter(|&source| parents[source] != NONE).reduce(meet).unwrap_or(NONE);
                has_changed |= std::mem::replace(&mut parents[position], parent) != parent;
            }
        }
        parents
    }
}
