//! Gives selects the shape of the `if` that they stem from, on a narrow CPU that can only branch for them.
//!
//! An optimizer turns `if (c) x += a` into `x + (c ? a : 0)`, and an `if` with several assignments into a select for
//! each. Here the sum moves back into the select, and the selects on one condition share one branch. `sinking` later
//! moves the work of each side onto its edge.

use base::Slice;
use ops::{Flags, Op, Vt};
use rustc_hash::FxHashSet;
use target::selection::StepId;

use crate::analysis::Flow;
use crate::dag::{Dag, Emit, Jump, Payload, UseCounts, Value};
use crate::function::Block;
use crate::patterns::Rules;

/// How many nodes after a select are searched for others with its condition.
const FARTHEST: usize = 48;

pub fn run(dag: &mut Dag, rules: &Rules<'_>, flow: &mut Flow, uses: &mut UseCounts) {
    if rules.paired == Vt::NONE || rules.starts_of(Op::Select, rules.alu)[0] != StepId::NONE {
        return;
    }
    dag.analyze(flow);
    uses.count(dag, flow.loops.order());
    for block in flow.loops.order().iter().map(|&block| Block(block)) {
        let start = dag.order.len();
        for position in dag.blocks[block].nodes.range() {
            let node = dag.order[position];
            if uses.of(node).count > 0 {
                absorb(dag, uses, node);
            }
            dag.order.push(node);
        }
        dag.blocks[block].nodes = Slice::since(start, &dag.order);
    }
    uses.count(dag, flow.loops.order());
    flow.loops.order().iter().for_each(|&block| share_branches(dag, uses, Block(block)));
    dag.forget_recent();
}

/// Makes a select of an operation whose operand changes nothing on one side. Its other side is appended to the order.
fn absorb(dag: &mut Dag, uses: &UseCounts, node: Value) -> Option<()> {
    let (op, vt, block) = (dag[node].op, dag.vt(node), dag[node].block);
    let &[left, right] = dag.operands(node) else { return None };
    if !matches!(op, Op::Add | Op::Sub | Op::Or | Op::Xor) || !vt.is_scalar_int() || vt.bits() <= 1 {
        return None;
    }
    let mut orders = [(left, right), (right, left)].into_iter().take(if op.commutes() { 2 } else { 1 });
    let is_private = |other: Value| uses.of(other).count == 1 && dag[other].block == block;
    let (kept, other) =
        orders.find(|&(kept, other)| !dag[kept].op.floats() && is_private(other) && has_zero_side(dag, other))?;
    let (condition, term, is_first) = match *dag.operands(other) {
        [condition, chosen, otherwise] if dag.signed(otherwise) == Some(0) => (condition, chosen, true),
        [condition, _, otherwise] => (condition, otherwise, false),
        _ => (dag.operand(other, 0), dag.constant(vt, if dag[other].op == Op::ZeroExtend { 1 } else { -1 }), true),
    };
    (dag.current, dag.origin) = (block, dag[node].origin);
    let changed = match dag.signed(term).filter(|_| op == Op::Sub && vt.bits() <= 64) {
        Some(number) => {
            let negated = dag.constant(vt, number.wrapping_neg());
            dag.make(Op::Add, vt, &[kept, negated], Payload::NONE, Flags::NONE)
        }
        None => dag.make(op, vt, &[kept, term], Payload::NONE, Flags::NONE),
    };
    dag.order.push(changed);
    dag.redefine(node, Op::Select, &if is_first { [condition, changed, kept] } else { [condition, kept, changed] });
    Some(())
}

/// Whether a value is zero on one side of a condition.
fn has_zero_side(dag: &Dag, value: Value) -> bool {
    match (dag[value].op, dag.operands(value)) {
        (Op::Select, [_, sides @ ..]) => sides.iter().any(|&side| dag.signed(side) == Some(0)),
        (Op::ZeroExtend | Op::SignExtend, &[truth]) => dag[truth].op == Op::SetCc,
        _ => false,
    }
}

/// The condition of a select that is needed, and that is more than logic.
fn condition_of(dag: &Dag, uses: &UseCounts, node: Value) -> Option<Value> {
    let [condition] = dag.as_op(node, Op::Select)?;
    (uses.of(node).count > 0 && dag.vt(node).bits() > 1 && !dag.vt(node).is_vector()).then_some(condition)
}

fn share_branches(dag: &mut Dag, uses: &UseCounts, mut block: Block) {
    let mut nodes = dag.listed(block).to_vec();
    let (edges, whole, mut start) = (dag.blocks[block].edges, block, 0);
    let mut position = 0;
    while position < nodes.len() {
        let end = nodes.len().min(position + FARTHEST);
        let (hoisted, selects) = gather(dag, uses, &mut nodes[position..end]);
        if selects < 2 {
            position += 1;
            continue;
        }
        position += hoisted;
        list(dag, block, &nodes[start..position]);
        block = branch(dag, &nodes[position..position + selects]);
        position += selects;
        start = position;
    }
    if block != whole {
        list(dag, block, &nodes[start..]);
        dag.blocks[block].edges = edges;
    }
}

/// If the first node is a select, moves to the front the others with its condition, and before them all what they
/// need. Returns how many nodes come before the selects, and how many selects there are.
fn gather(dag: &Dag, uses: &UseCounts, nodes: &mut [Value]) -> (usize, usize) {
    let Some(condition) = condition_of(dag, uses, nodes[0]) else { return (0, 0) };
    // These cannot come before the selects.
    let (mut late, mut selects) = (FxHashSet::from_iter([nodes[0]]), vec![nodes[0]]);
    for &node in &nodes[1..] {
        let is_free = dag[node].op.is_pure() && !dag.operands(node).iter().any(|operand| late.contains(operand));
        let is_sibling = is_free && condition_of(dag, uses, node) == Some(condition);
        selects.extend(is_sibling.then_some(node));
        late.extend((is_sibling || !is_free).then_some(node));
    }
    let mut needed: FxHashSet<Value> = selects.iter().flat_map(|&select| dag.operands(select)).copied().collect();
    for node in nodes.iter().rev() {
        if needed.contains(node) {
            needed.extend(dag.operands(*node));
        }
    }
    nodes.sort_by_key(|node| (!needed.contains(node), !selects.contains(node)));
    (nodes.iter().take_while(|node| needed.contains(node)).count(), selects.len())
}

fn list(dag: &mut Dag, block: Block, nodes: &[Value]) {
    dag.open(block);
    for &node in nodes {
        dag[node].block = block;
        dag.list(node);
    }
}

/// Ends the current block with a branch to a new one, whose parameters the selects become.
fn branch(dag: &mut Dag, selects: &[Value]) -> Block {
    let join = dag.add_block(&[]);
    let [chosen, otherwise] = [1, 2].map(|side| selects.iter().map(|&it| dag.operand(it, side)).collect::<Vec<_>>());
    dag.origin = dag[selects[0]].origin;
    dag.branch(dag.operand(selects[0], 0), Jump::to(join, &chosen), Jump::to(join, &otherwise));
    for &select in selects {
        dag.redefine(select, Op::Parameter, &[]);
        dag[select].block = join;
    }
    dag.blocks[join].parameters = Slice::append(&mut dag.values, selects.iter().copied());
    join
}
