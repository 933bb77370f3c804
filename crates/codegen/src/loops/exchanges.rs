//! Exchanges the values of a select under the opposite condition, where its instruction overwrites the wrong one.
//!
//! A conditional move leaves its result in the register of one value. That costs a copy if the value is needed later, and
//! another if the result is the next value of the other.

use base::Idx;
use ops::Op;
use target::selection::Make;

use crate::analysis::{Flow, LoopId};
use crate::dag::{Dag, Payload, UseCounts, Value};
use crate::function::Block;
use crate::patterns::{Anything, Matcher, Rules, View};

pub fn run(dag: &mut Dag, rules: &Rules<'_>, flow: &Flow, uses: &UseCounts) {
    let mut matcher = None;
    for (id, _) in flow.loops.all().entries().filter(|(_, info)| info.height == 1) {
        for position in
            flow.loops.blocks(id).iter().flat_map(|&block| dag.blocks[Block(block)].nodes.range()).collect::<Vec<_>>()
        {
            let select = dag.order[position];
            let Some([test, chosen, otherwise]) = dag.as_op(select, Op::Select) else { continue };
            let is_private =
                dag.comparison(test).is_some_and(|it| dag.vt(it.left).is_int()) && uses.of(test).count == 1;
            let [first, second] = [chosen, otherwise].map(|value| merit(dag, flow, uses, id, select, value));
            if !is_private || first == second {
                continue;
            }
            let (matcher, better) =
                (matcher.get_or_insert_with(Box::<Matcher>::default), if first > second { chosen } else { otherwise });
            if overwritten(dag, rules, matcher, select).is_some_and(|value| value != better) {
                exchange(dag, select);
                if overwritten(dag, rules, matcher, select) != Some(better) {
                    exchange(dag, select);
                }
            }
        }
    }
}

/// How good a value's register is for the result: whether the select is its last use, and whether the result then takes
/// its place for the next round.
fn merit(dag: &Dag, flow: &Flow, uses: &UseCounts, id: LoopId, select: Value, value: Value) -> (bool, bool) {
    let mentions = dag.operands(select).iter().chain(dag.operands(dag.operand(select, 0))).filter(|&&it| it == value);
    let is_inside = dag[value].block.some().is_some_and(|block| flow.loops.contains(id, block.index()));
    let dies = is_inside && uses.of(value).count as usize == mentions.count();
    let header = Block::new(flow.loops.all()[id].header);
    let is_carried = || {
        let position = dag.parameters(header).iter().position(|&it| it == value)?;
        let mut edges = flow.graph.predecessors(header.index()).flat_map(|edge| dag.edges(Block(edge.from)));
        edges.find(|edge| edge.to == header && dag.arguments(edge)[position] == select)
    };
    (dies, dies && dag[value].op == Op::Parameter && is_carried().is_some())
}

/// The value that the pattern's last instruction takes first, if the result is tied to that.
fn overwritten(dag: &Dag, rules: &Rules<'_>, matcher: &mut Matcher, select: Value) -> Option<Value> {
    let (target, view) = (rules.target, View { dag, features: rules.features, uses: None });
    let pattern = matcher.run(target, &view, &Anything, rules.starts(dag, select)[0], select)?;
    let &[Make::Node(slot), .., Make::Inst(opcode, _)] = target.selection.program_of(pattern) else {
        return None;
    };
    let first_input = target.instructions.slots(opcode).get(usize::from(target.instructions[opcode].def_count))?;
    first_input.tied_to.map(|_| matcher.slot(0, slot))
}

fn exchange(dag: &mut Dag, select: Value) {
    let test = dag.operand(select, 0);
    dag[test].payload = Payload::condition(dag[test].condition().inverted(false));
    dag.operands_mut(select).swap(1, 2);
}
