//! Moves what only one edge of a branch needs onto that edge.
//!
//! A select that has become a branch has both its values computed before. With wide values on a narrow CPU, that is
//! several instructions for nothing, and copies to keep the other value.

use base::Slice;
use ops::{Op, Vt};
use rustc_hash::FxHashMap;

use crate::analysis::Flow;
use crate::dag::{Dag, Edge, Emit, UseCounts, Value};
use crate::function::Block;
use crate::patterns::Rules;

/// Leaves `flow` and `uses` up to date.
pub fn run(dag: &mut Dag, rules: &Rules<'_>, flow: &mut Flow, uses: &mut UseCounts) {
    if rules.paired == Vt::NONE {
        return;
    }
    let blocks = dag.blocks.len();
    flow.loops
        .order()
        .iter()
        .for_each(|&block| retain(dag, Block(block), |dag, node| uses.of(node).count > 0 || dag.has_effect(node)));
    for block in flow.loops.order().iter().map(|&block| Block(block)) {
        if dag.listed(block).last().is_some_and(|&last| dag[last].op == Op::BrCond) {
            dag.blocks[block].edges.range().for_each(|edge| sink(dag, uses, block, edge));
        }
    }
    if dag.blocks.len() > blocks {
        dag.analyze(flow);
        uses.count(dag, flow.loops.order());
    }
}

fn retain(dag: &mut Dag, block: Block, stays: impl Fn(&Dag, Value) -> bool) {
    let nodes = dag.blocks[block].nodes.range();
    let mut end = nodes.start;
    for position in nodes.clone() {
        dag.order[end] = dag.order[position];
        end += usize::from(stays(dag, dag.order[position]));
    }
    dag.blocks[block].nodes.len = (end - nodes.start) as u32;
}

/// The nodes of `block` that only the arguments of an edge need, the last first.
fn private_nodes(dag: &Dag, uses: &UseCounts, block: Block, edge: &Edge) -> Vec<Value> {
    let mut wanted = FxHashMap::<Value, u32>::default();
    dag.arguments(edge).iter().for_each(|&argument| *wanted.entry(argument).or_default() += 1);
    let mut found = Vec::new();
    for &value in dag.listed(block).iter().rev() {
        let is_private = |node: Value, carries: u32| wanted.get(&node).unwrap_or(&0) + carries == uses.of(node).count;
        let before = |&link: &Value| dag.operands(link).last().copied().filter(|_| dag[link].op.takes_carry());
        // A chain moves as a whole.
        if dag[value].op.is_pure()
            && is_private(value, 0)
            && std::iter::successors(before(&value), before).all(|it| is_private(it, 1))
        {
            dag.operands(value).iter().for_each(|&operand| *wanted.entry(operand).or_default() += 1);
            found.push(value);
        }
    }
    found
}

fn sink(dag: &mut Dag, uses: &UseCounts, block: Block, index: usize) {
    let edge = dag.edge_pool[index];
    // What the next round of a loop needs is nearly always needed.
    let is_rare =
        dag.edges(block).iter().map(|other| u64::from(other.weight)).sum::<u64>() * 3 > u64::from(edge.weight) * 4;
    let nodes = private_nodes(dag, uses, block, &edge);
    let is_work = |&node: &Value| !matches!(dag[node].op, Op::BuildPair | Op::Truncate | Op::HighHalf | Op::Freeze);
    // An edge that is one way through a select costs no jump more.
    let leads_on = |other: &Edge| other.to == edge.to || dag.edges(other.to).iter().any(|next| next.to == edge.to);
    let least = if dag.edges(block).iter().all(leads_on) { 1 } else { 3 };
    if !is_rare || nodes.iter().filter(|node| is_work(node)).count() < least {
        return;
    }
    let arm = dag.add_block(&[]);
    nodes.iter().for_each(|&node| dag[node].block = arm);
    retain(dag, block, |dag, node| dag[node].block == block);
    dag.open(arm);
    nodes.iter().rev().for_each(|&node| dag.list(node));
    dag.origin = dag[nodes[0]].origin;
    let arguments = dag.arguments(&edge).to_vec();
    dag.jump(edge.to, &arguments);
    dag.edge_pool[index] = Edge { to: arm, arguments: Slice::default(), ..edge };
}
