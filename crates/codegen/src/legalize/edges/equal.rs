//! Where a branch has just found a value equal to a constant, its edge passes that value in the constant's place.
//!
//! It is often in the right register already. An interpreter that tests a flag in each handler would otherwise clear it
//! again before each dispatch.

use base::IdxVec;
use ops::Op;

use crate::dag::{Comparison, Dag, Edge, Value};
use crate::function::Block;
use crate::patterns::Rules;

pub fn pass_tested_values(dag: &mut Dag, rules: &Rules<'_>) {
    let mut entries = None;
    for block in dag.blocks.ids() {
        let Some((edge, tested, constant)) = edge_if_equal(dag, block) else { continue };
        // The arguments may be on the far side of a block that only this edge enters.
        let onward = match dag.edges(edge.to) {
            [onward] if edge.arguments.len == 0 && is_short(dag, edge.to) => onward.arguments,
            _ => edge.arguments,
        };
        if onward.of(&dag.values).contains(&constant)
            && rules.is_legal(dag.vt(tested))
            && (edge.arguments.len > 0 || entries.get_or_insert_with(|| count_entries(dag))[edge.to] == 1)
            && let Some(argument) = onward.of_mut(&mut dag.values).iter_mut().find(|argument| **argument == constant)
        {
            *argument = tested;
        }
    }
}

/// With the two that are then equal. A value that the comparison would have computed on the side is none.
fn edge_if_equal(dag: &Dag, block: Block) -> Option<(Edge, Value, Value)> {
    let [test] = dag.as_op(*dag.listed(block).last()?, Op::BrCond)?;
    let Comparison { code, left, right } = dag.comparison(test)?;
    let is_at_hand = matches!(dag[left].op, Op::Parameter | Op::Load | Op::Result);
    (code.is_equality() && is_at_hand && dag[right].op == Op::Constant)
        .then(|| (dag.edges(block)[usize::from(!code.compare(0, 0))], left, right))
}

/// Whether a value can stay in its register throughout the block at no cost.
fn is_short(dag: &Dag, block: Block) -> bool {
    const LONGEST: usize = 8;
    let nodes = dag.listed(block);
    nodes.len() <= LONGEST && nodes.iter().all(|&node| !matches!(dag[node].op, Op::AbstractCall | Op::InlineAsm))
}

fn count_entries(dag: &Dag) -> IdxVec<Block, u32> {
    let mut entries: IdxVec<Block, u32> = vec![0; dag.blocks.len()].into();
    dag.blocks.ids().flat_map(|block| dag.edges(block)).for_each(|edge| entries[edge.to] += 1);
    entries
}
