//! Replaces a small loop whose rounds can be counted by that many copies of it.
//!
//! The last copy still leads back to the loop, so nothing rests on the count. Simplification then finds that it is right.

use ir::Traits;
use rustc_hash::FxHashMap;

use crate::graph::{Block, Clones, EdgeId, Flow, Function, Kind, LoopId, Nest, Value};
use crate::simplify::{fold, taken_edge};

const MOST_ROUNDS: u32 = 32;
const MOST_BLOCKS: usize = 8;
/// What all copies together may cost, without the nodes that fold.
const LARGEST: u32 = 200;

/// Returns whether it has changed anything.
pub fn unroll(function: &mut Function<'_>, flow: &mut Flow) -> bool {
    flow.update(function);
    let nest = Nest::new(function, flow);
    let mut clones = Clones::default();
    for (id, blocks) in nest.own_blocks(flow).entries().filter(|_| !function.is(Traits::SMALL)).collect::<Vec<_>>() {
        if nest.loops[id].is_innermost
            && blocks.len() <= MOST_BLOCKS
            && let Some((entry, rounds)) = count_rounds(function, flow, &nest, id, blocks)
        {
            (0..rounds).fold(entry, |entry, _| peel(function, &mut clones, blocks, entry));
        }
    }
    let has_changed = !clones.is_empty();
    if has_changed {
        clones.finish(function, flow);
    }
    has_changed
}

/// With the only edge into the loop.
fn count_rounds(
    function: &Function<'_>,
    flow: &Flow,
    nest: &Nest,
    id: LoopId,
    blocks: &[Block],
) -> Option<(EdgeId, u32)> {
    let header = blocks[0];
    let only =
        |is_inner| Some(nest.edges_to_header(flow, id, is_inner).next()?).filter(|_| flow.incoming(header).len() == 2);
    let (entry, latch) = (only(false).filter(|&edge| function.is_redirectable(edge))?, only(true)?);
    function.edge(entry).arguments.iter().find(|&&argument| function.int(argument).is_some())?;
    let size: u32 =
        blocks.iter().map(|&block| function.cost_of_clone(block, LARGEST).map(|cost| cost + 1)).sum::<Option<_>>()?;
    let mut known: FxHashMap<Value, i64> = FxHashMap::default();
    let (mut edge, mut cost) = (entry, 0);
    for round in 1..=MOST_ROUNDS {
        let number = |known: &FxHashMap<_, _>, value| {
            function.int(value).or_else(|| known.get(&function.resolved(value)).copied())
        };
        let passed = function.blocks[header].parameters.iter().zip(&function.edge(edge).arguments);
        known = passed.filter_map(|(&parameter, &argument)| Some((parameter, number(&known, argument)?))).collect();
        cost += size - 1;
        let mut leaves = false;
        for &block in blocks {
            for value in function.code(block) {
                if let Some(result) = fold(function, value, |operand| number(&known, operand)) {
                    known.insert(value, result);
                    cost -= u32::from(!function[value].kind.is_free());
                }
            }
            let last = function.terminator(block);
            let tested = (function[last].kind != Kind::Jump && flow.dominates(block, latch.from))
                .then(|| function.operand(last, 0));
            let taken = tested.and_then(|tested| taken_edge(function, last, number(&known, tested)?));
            leaves |= taken.is_some_and(|taken| !nest.contains(id, function.blocks[block].edges[taken].to));
        }
        if leaves || cost > LARGEST {
            return (cost <= LARGEST).then_some((entry, round));
        }
        edge = latch;
    }
    None
}

/// Leads `entry` through a copy of the loop, and returns the edge by which that enters the loop.
fn peel(function: &mut Function<'_>, clones: &mut Clones, blocks: &[Block], entry: EdgeId) -> EdgeId {
    let copies: Vec<Block> = blocks.iter().map(|&block| clones.block(function, block)).collect();
    function.edge_mut(entry).to = copies[0];
    let mut next = entry;
    for &from in &copies {
        for (position, edge) in (0..).zip(&mut function.blocks[from].edges) {
            match blocks.iter().position(|&block| block == edge.to) {
                Some(0) => next = EdgeId { from, position },
                Some(inner) => edge.to = copies[inner],
                None => {}
            }
        }
    }
    next
}
