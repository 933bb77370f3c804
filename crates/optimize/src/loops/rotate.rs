//! Moves a loop's test from its start to its end, by entering it through a copy of its header.

use ir::Traits;

use crate::graph::{Clones, EdgeId, Flow, Function, Kind, LoopId, Nest};

/// What the copy may cost, and the same where size counts.
const LARGEST: [u32; 2] = [16, 2];

/// Returns whether it has changed anything.
pub fn rotate(function: &mut Function<'_>, flow: &mut Flow) -> bool {
    flow.update(function);
    let nest = Nest::new(function, flow);
    let chosen: Vec<LoopId> = nest.loops.ids().filter(|&id| pays(function, flow, &nest, id)).collect();
    let mut clones = Clones::default();
    // Later loops have lower numbers, so the copy of a header that leads to another has the edge to that one's copy.
    for &id in &chosen {
        Clones::repeat_notes(function, flow, nest.loops[id].header);
        let copy = clones.block(function, nest.loops[id].header);
        nest.edges_to_header(flow, id, false).for_each(|edge| function.edge_mut(edge).to = copy);
    }
    if !chosen.is_empty() {
        clones.finish(function, flow);
    }
    !chosen.is_empty()
}

fn pays(function: &Function<'_>, flow: &Flow, nest: &Nest, id: LoopId) -> bool {
    let header = nest.loops[id].header;
    let leaves = |block| function.blocks[block].edges.iter().any(|edge| !nest.contains(id, edge.to));
    let enters_inner_loop = |edge: &crate::graph::Edge| nest.contains(id, edge.to) && flow.is_loop_header(edge.to);
    let has_test_at_end = |latch: EdgeId| leaves(latch.from) && nest.loop_of(latch.from) == id;
    function[function.terminator(header)].kind == Kind::Branch
        && leaves(header)
        && !function.blocks[header].edges.iter().any(enters_inner_loop)
        && !nest.edges_to_header(flow, id, true).all(has_test_at_end)
        && nest.edges_to_header(flow, id, false).all(|edge| function.is_redirectable(edge))
        && function.cost_of_clone(header, LARGEST[usize::from(function.is(Traits::SMALL))]).is_some()
}
