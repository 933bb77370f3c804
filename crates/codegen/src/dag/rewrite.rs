//! Replacing nodes of one block, before legalization.

use ops::Op;
use rustc_hash::FxHashMap;

use super::{Dag, Value};
use crate::function::Block;

pub struct Rewriter<'r> {
    /// What is made here comes just before the node that is being visited.
    pub dag: &'r mut Dag,
    replaced: FxHashMap<Value, Value>,
}

impl Rewriter<'_> {
    /// What stands for a value by now.
    pub fn latest(&self, value: Value) -> Value {
        self.replaced.get(&value).copied().unwrap_or(value)
    }
}

/// Lists the block anew. For each node, `visit` may give another value to take its place, or `NONE` to drop a node that
/// has no value. It sees the node's operands as they are by then. Users in other blocks get a copy of the new value.
pub fn rewrite(dag: &mut Dag, block: Block, mut visit: impl FnMut(&mut Rewriter<'_>, Value) -> Option<Value>) {
    let nodes = dag.blocks[block].nodes.range();
    dag.forget_recent();
    dag.open(block);
    let mut out = Rewriter { dag, replaced: FxHashMap::default() };
    for position in nodes {
        let value = out.dag.order[position];
        out.dag.origin = out.dag[value].origin;
        for at in 0..out.dag.operands(value).len() {
            out.dag.operands_mut(value)[at] = out.latest(out.dag.operand(value, at));
        }
        match visit(&mut out, value) {
            Some(Value::NONE) => continue,
            Some(new) if new != value => {
                out.replaced.insert(value, new);
                out.dag.redefine(value, Op::Freeze, &[new]);
            }
            _ => {}
        }
        out.dag.list(value);
    }
    for edge in out.dag.blocks[block].edges.range() {
        for at in out.dag.edge_pool[edge].arguments.range() {
            out.dag.values[at] = out.latest(out.dag.values[at]);
        }
    }
}
