//! Block frequencies, after Wu and Larus.
//!
//! One unit of flow is sent from the header of each loop, innermost first. The share that comes back says how often the
//! loop repeats, so that a single pass over the function then gives every frequency.

use base::IdxVec;

use super::{Graph, LoopId, Loops};

/// How many times less likely than staying it is to leave a loop.
const STAY_TO_EXIT: f32 = 31.0;
/// Weights further apart than this come from a profile or an annotation, and stand as they are.
const DELIBERATE_RATIO: f32 = 16.0;
const MOST_REPEATS: f32 = 4096.0;
/// Each block is visited once for every solved loop around it. Loops taller than this get a guess, to stay linear.
const TALLEST_SOLVED: u32 = 12;
const GUESSED_REPEATS: f32 = 4.0;
const LOWEST: f32 = 1e-12;
/// Low enough that sums of products with sizes and costs stay finite.
const HIGHEST: f32 = 1e20;

/// Turns the weights of the edges into probabilities.
pub(super) fn weigh_edges(graph: &mut Graph, loops: &Loops) {
    for block in 0..graph.block_count() {
        let range = graph.edge_range(block);
        let edges = &mut graph.edges[range];
        if let Some(id) = loops.innermost(block).filter(|_| edges.len() > 1) {
            let stays = |to: u32| loops.contains(id, to as usize);
            let stay = edges.iter().filter(|edge| stays(edge.to)).map(|edge| edge.probability).fold(0.0, f32::max);
            let undecided = stay / DELIBERATE_RATIO..stay * DELIBERATE_RATIO;
            for edge in edges.iter_mut().filter(|edge| !stays(edge.to) && undecided.contains(&edge.probability)) {
                edge.probability = stay / STAY_TO_EXIT;
            }
        }
        let total: f32 = edges.iter().map(|edge| edge.probability).sum();
        edges.iter_mut().for_each(|edge| edge.probability /= total);
    }
}

#[derive(Default)]
pub(super) struct Frequencies {
    flow: Vec<f32>,
    repeats: IdxVec<LoopId, f32>,
}

impl Frequencies {
    #[inline]
    pub(super) fn of(&self, block: usize) -> f32 {
        self.flow[block]
    }

    pub(super) fn estimate(&mut self, graph: &Graph, loops: &Loops) {
        self.flow.clear();
        self.flow.resize(graph.block_count(), 0.0);
        self.repeats.reset(loops.all().len(), GUESSED_REPEATS);
        for (id, _) in loops.all().entries().filter(|(_, info)| info.height <= TALLEST_SOLVED) {
            self.repeats[id] = 1.0;
            let returning = self.spread(graph, loops, loops.blocks(id));
            self.repeats[id] = 1.0 / (1.0 - returning).max(1.0 / MOST_REPEATS);
        }
        self.spread(graph, loops, loops.order());
    }

    /// Sends one unit from the first of `blocks` through the rest, and returns how much comes back to it.
    fn spread(&mut self, graph: &Graph, loops: &Loops, blocks: &[u32]) -> f32 {
        let Some(&first) = blocks.first() else { return 0.0 };
        blocks.iter().for_each(|&block| self.flow[block as usize] = 0.0);
        self.flow[first as usize] = 1.0;
        let mut returning = 0.0;
        for block in blocks.iter().map(|&block| block as usize) {
            let repeats = loops.headed_by(block).map_or(1.0, |id| self.repeats[id]);
            let flow = (self.flow[block] * repeats).clamp(LOWEST, HIGHEST);
            self.flow[block] = flow;
            for edge in graph.edge_range(block) {
                let to = loops.arrival(edge);
                let share = flow * graph.edges()[edge].probability;
                if to == first as usize {
                    returning += share;
                } else if loops.position(to) > loops.position(block) {
                    // What leaves `blocks` is harmless: each pass clears its own blocks first.
                    self.flow[to] += share;
                }
            }
        }
        returning
    }
}
