//! Running sums in vectors, of which nothing is ever asked but the total.
//!
//! A term may then go to any lane. So an addition to such a vector becomes a `PartialSum`, for which instructions that
//! add neighbouring lanes will do.

use ops::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::is_regular;
use crate::analysis::Flow;
use crate::dag::{Dag, UseCounts, Value};
use crate::function::Block;

/// For each `PartialSum` that closes a loop, the sum that it ends in after the loop. Those with the same end are
/// interchangeable.
pub type Totals = FxHashMap<Value, Value>;

/// Makes the `PartialSum`s of these blocks.
pub fn release(dag: &mut Dag, flow: &Flow, uses: &UseCounts, blocks: &[Block]) -> Totals {
    let mut totals = Totals::default();
    if !dag.nodes.iter().any(|node| node.op == Op::Reduce && node.reduction() == Op::Add) {
        return totals;
    }
    let users = Users::find(dag, flow, uses);
    for node in blocks.iter().flat_map(|&block| dag.listed(block)).copied().collect::<Vec<_>>() {
        let is_free = is_regular(dag.vt(node))
            && !dag.vt(node).is_scalable()
            && uses.of(node).count > 0
            && !users.see_lanes.contains(&node);
        let Some([left, right]) = dag.as_op(node, Op::Add).filter(|_| is_free) else { continue };
        let is_running = |&(sums, _): &(Value, Value)| matches!(dag[sums].op, Op::Parameter | Op::PartialSum);
        let Some((sums, terms)) = [(left, right), (right, left)].into_iter().find(is_running) else { continue };
        dag.redefine(node, Op::PartialSum, &[sums, terms]);
        totals.extend(users.total_of(uses, node, sums).map(|total| (node, total)));
    }
    totals
}

#[derive(Default)]
struct Users {
    /// The vectors for which it matters which lane holds what.
    see_lanes: FxHashSet<Value>,
    /// For a vector, an addition that uses it.
    sums: FxHashMap<Value, Value>,
    /// For a parameter, its arguments.
    incoming: FxHashMap<Value, Vec<Value>>,
}

impl Users {
    fn find(dag: &Dag, flow: &Flow, uses: &UseCounts) -> Self {
        let (mut users, mut waiting) = (Self::default(), Vec::new());
        for block in flow.loops.order().iter().map(|&block| Block(block)) {
            for &node in dag.listed(block).iter().filter(|&&node| uses.of(node).count > 0 || dag.has_effect(node)) {
                let vectors = dag.operands(node).iter().copied().filter(|&operand| is_regular(dag.vt(operand)));
                match dag[node].op {
                    Op::Add => users.sums.extend(vectors.map(|operand| (operand, node))),
                    Op::Reduce if dag[node].reduction() == Op::Add => {}
                    _ => waiting.extend(vectors),
                }
            }
            for edge in dag.edges(block) {
                let pairs = dag.parameters(edge.to).iter().zip(dag.arguments(edge));
                for (&parameter, &argument) in pairs.filter(|&(&parameter, _)| is_regular(dag.vt(parameter))) {
                    users.incoming.entry(parameter).or_default().push(argument);
                }
            }
        }
        while let Some(value) = waiting.pop() {
            if users.see_lanes.insert(value) {
                waiting.extend(dag.as_op::<2>(value, Op::Add).into_iter().flatten());
                waiting.extend(users.incoming.get(&value).into_iter().flatten());
            }
        }
        users
    }

    /// The sum that `next` goes into exactly once, if all else that it does is to become the next `parameter`.
    fn total_of(&self, uses: &UseCounts, next: Value, parameter: Value) -> Option<Value> {
        let is_loop =
            matches!(self.incoming.get(&parameter)?[..], [first, second] if (first == next) != (second == next));
        let first =
            *self.sums.get(&next).filter(|_| is_loop && (uses.of(parameter).count, uses.of(next).count) == (1, 2))?;
        std::iter::successors(Some(first), |sum| self.sums.get(sum).copied().filter(|_| uses.of(*sum).count == 1))
            .last()
    }
}
