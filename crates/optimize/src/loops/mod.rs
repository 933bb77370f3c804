//! The passes over loops.

mod hoist;
mod rotate;
mod unroll;
mod widen;

pub use self::hoist::hoist;
pub use self::rotate::rotate;
pub use self::unroll::unroll;
pub use self::widen::widen;
use crate::graph::{EdgeId, Flow, Function, Nest};

/// Gives each loop one block that enters it and does nothing else, unless it is entered by an edge that cannot be led
/// elsewhere.
pub fn add_preheaders(function: &mut Function<'_>, flow: &mut Flow) -> Nest {
    flow.update(function);
    let nest = Nest::new(function, flow);
    for (id, info) in nest.loops.entries() {
        let entries: Vec<EdgeId> = nest.edges_to_header(flow, id, false).collect();
        if nest.preheader(function, flow, id).is_some() || !entries.iter().all(|&edge| function.is_redirectable(edge)) {
            continue;
        }
        let preheader = function.new_block();
        (function.cursor, function.origin) = (preheader, function[function.terminator(entries[0].from)].origin);
        let mut arguments = crate::graph::Values::new();
        match entries[..] {
            [only] => arguments = std::mem::take(&mut function.edge_mut(only).arguments),
            _ => arguments.extend(function.copy_parameters(preheader, info.header)),
        }
        function.jump(info.header, arguments);
        entries.into_iter().for_each(|edge| function.edge_mut(edge).to = preheader);
    }
    if !function.is_reshaped {
        return nest;
    }
    flow.update(function);
    Nest::new(function, flow)
}
