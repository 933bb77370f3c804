//! Puts off the update of a loop variable until its old value has been used.
//!
//! `p[0] = x` after `next = p + 1` keeps both values alive, and so costs a copy on the way round. In the other order
//! they share a register.

use base::Slice;
use ops::{Op, Vt};

use crate::analysis::Flow;
use crate::dag::{Dag, UseCounts, Value};
use crate::function::Block;
use crate::patterns::Rules;

/// How many nodes an update may be moved past.
const FARTHEST: usize = 64;

/// `uses` must be up to date.
pub fn delay(dag: &mut Dag, rules: &Rules<'_>, flow: &Flow, uses: &UseCounts) {
    if rules.paired != Vt::NONE {
        flow.loops.order().iter().for_each(|&block| delay_all(dag, Block(block), uses));
    }
    for &block in flow.loops.order().iter().filter(|&&block| flow.loops.innermost(block as usize).is_some()) {
        delay_passed(dag, Block(block), uses);
    }
    for (_, info) in flow.loops.all().entries() {
        let header = Block(info.header as u32);
        for latch in flow.graph.predecessors(info.header).map(|edge| Block(edge.from)) {
            let Some(&edge) = dag.edges(latch).iter().take(2).find(|edge| edge.to == header) else { continue };
            for position in 0..dag.parameters(header).len() {
                let variable = dag.parameters(header)[position];
                let update = dag.arguments(&edge)[position];
                if dag.as_op(update, Op::Add).is_some_and(|[old, step]| old == variable && dag.is_constant(step)) {
                    move_to_latch(dag, update, latch, uses);
                    sink(dag, update);
                }
            }
        }
    }
}

/// A variable that only some turns update is passed to the block where the ways meet.
fn delay_passed(dag: &mut Dag, block: Block, uses: &UseCounts) {
    let &[edge] = dag.edges(block) else { return };
    for position in edge.arguments.range() {
        let update = dag.values[position];
        let is_step = |[old, step]: [Value; 2]| dag.is_constant(step) && uses.of(old).count > 1;
        if dag[update].block == block && dag.as_op(update, Op::Add).is_some_and(is_step) {
            sink(dag, update);
        }
    }
}

/// On a narrow CPU, a constant is added in place and a copy is dear, so any such sum waits while its term is in use.
fn delay_all(dag: &mut Dag, block: Block, uses: &UseCounts) {
    for position in dag.blocks[block].nodes.range().rev() {
        let value = dag.order[position];
        if let Some([term, step]) = dag.as_op(value, Op::Add)
            && dag.is_constant(step)
            && uses.of(term).count > 1
        {
            sink_from(dag, position, dag.blocks[block].nodes.range().end);
        }
    }
}

/// Moves a node to the start of the block that closes its loop, if all its uses are there.
fn move_to_latch(dag: &mut Dag, value: Value, latch: Block, uses: &UseCounts) {
    let Some(home) = dag[value].block.some().filter(|&home| home != latch) else { return };
    let old = dag.blocks[home].nodes.range();
    let new = dag.blocks[latch].nodes.range();
    if old.len().max(new.len()) > 4 * FARTHEST || dag.blocks[latch].is_landing_pad {
        return;
    }
    let is_live = |user: Value| uses.of(user).count > 0 || dag.has_effect(user);
    let operands = dag.listed(latch).iter().filter(|&&user| is_live(user)).flat_map(|&user| dag.operands(user));
    let mentions = operands.chain(dag.edges(latch).iter().flat_map(|edge| dag.arguments(edge)));
    if mentions.filter(|&&operand| operand == value).count() != uses.of(value).count as usize {
        return;
    }
    let Some(index) = old.clone().find(|&index| dag.order[index] == value) else { return };
    dag.order[index..old.end].rotate_left(1);
    dag.blocks[home].nodes.len -= 1;
    let start = dag.order.len();
    dag.order.push(value);
    dag.order.extend_from_within(new);
    (dag.blocks[latch].nodes, dag[value].block) = (Slice::since(start, &dag.order), latch);
}

/// Moves a node down its block, to just before its first user or the terminator.
fn sink(dag: &mut Dag, value: Value) {
    let Some(block) = dag.blocks.get(dag[value].block) else { return };
    let nodes = block.nodes.range();
    let near_end = nodes.start.max(nodes.end.saturating_sub(4 * FARTHEST));
    let Some(start) = (near_end..nodes.end).find(|&index| dag.order[index] == value) else { return };
    sink_from(dag, start, nodes.end);
}

fn sink_from(dag: &mut Dag, start: usize, end: usize) {
    let value = dag.order[start];
    // A call ends what is worth passing, and its results must stay right behind it.
    let may_pass = |&&node: &&Value| {
        !dag.operands(node).contains(&value) && (!dag[node].op.has_effect() || dag[node].op == Op::Store)
    };
    let mut passed = dag.order[start + 1..end].iter().take(FARTHEST).take_while(may_pass).count();
    let continues = |node: &Value| dag[*node].op == Op::Result || dag[*node].op.takes_carry();
    while passed > 0 && dag.order[..end].get(start + passed + 1).is_some_and(continues) {
        passed -= 1;
    }
    dag.order[start..=start + passed].rotate_left(1);
}
