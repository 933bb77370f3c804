//! Finds how many lanes of each scalable vector are needed.
//!
//! A loop that ends with a short round gives only its accesses a length, and lets its arithmetic run on all lanes. On a
//! CPU with a length register, that would set the register back and forth. So the length is carried back from the
//! users: a node needs only its first lanes if all its users agree on one count, which is known before the node runs.
//! Patterns ask for that count with `needed_lanes`.

use base::IdxVec;
use ops::Op;

use crate::analysis::Flow;
use crate::dag::{Dag, UseCounts, Value};
use crate::function::Block;

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Nothing,
    First(Value),
    All,
}

impl Need {
    fn add(&mut self, other: Self) {
        *self = if *self == Self::Nothing || *self == other { other } else { Self::All };
    }
}

pub fn run(dag: &mut Dag, flow: &Flow, uses: &UseCounts) {
    if !dag.has_scalable {
        return;
    }
    let blocks = || flow.loops.order().iter().map(|&block| Block(block));
    let mut times: IdxVec<Value, usize> = vec![0; dag.nodes.len()].into();
    let in_order = blocks().flat_map(|block| dag.parameters(block).iter().chain(dag.listed(block)));
    (1..).zip(in_order).for_each(|(time, &value)| times[value] = time);
    let mut needs: IdxVec<Value, Need> = vec![Need::Nothing; dag.nodes.len()].into();
    let arguments = blocks().flat_map(|block| dag.edges(block)).flat_map(|edge| dag.arguments(edge));
    arguments.for_each(|&argument| needs[argument] = Need::All);
    let mut found = std::mem::take(&mut dag.needed_lanes);
    for &value in blocks().rev().flat_map(|block| dag.listed(block).iter().rev()) {
        if uses.of(value).count == 0 && !dag.has_effect(value) {
            continue;
        }
        // The count and the node both dominate a user, so the earlier of them dominates the other.
        let own = match needs[value] {
            Need::First(count) if times[count] < times[value] && !dag.has_effect(value) => Need::First(count),
            _ => Need::All,
        };
        if let Need::First(count) = own {
            found.insert(value, count);
        }
        for (position, &operand) in dag.operands(value).iter().enumerate() {
            if dag.vt(operand).is_scalable() {
                needs[operand].add(need_of_operand(dag, value, position, own));
            }
        }
    }
    dag.needed_lanes = found;
}

/// What a node needs of one operand, if `own` is what is needed of the node.
fn need_of_operand(dag: &Dag, value: Value, position: usize, own: Need) -> Need {
    let (op, operands) = (dag[value].op, dag.operands(value));
    let last = operands.len() - 1;
    let within = |mask: usize| dag.length_of_mask(operands[mask]).map(|(count, _)| Need::First(count));
    match op {
        Op::And
            if position == 0
                && let Some((count, _)) = dag.length_of_mask(value) =>
        {
            Need::First(count)
        }
        Op::VSelect if position == 1 => within(0).unwrap_or(own),
        Op::MaskedStore | Op::Scatter | Op::StridedStore | Op::SegmentStore if position < last => {
            within(last).unwrap_or(Need::All)
        }
        Op::Gather if position == 1 => within(2).unwrap_or(Need::All),
        Op::MaskedLoad | Op::Gather | Op::StridedLoad if position == last => own,
        Op::Permute if position == 1 => own,
        Op::Bitcast if dag.vt(value).has_lanes_of(dag.vt(operands[0])) => own,
        _ if op.is_lanewise() => own,
        _ => Need::All,
    }
}
