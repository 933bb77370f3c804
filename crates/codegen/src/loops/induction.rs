//! Strength reduction: a product of an innermost loop's counter and something that the loop leaves alone becomes a
//! variable of its own, which grows by an addition each time round.
//!
//! It works on the DAG as built, so that it also spares the call where a CPU cannot multiply. Sums and products wrap
//! alike, so it needs no promise about overflow.

use base::{Idx, Slice};
use ops::{Flags, Op};

use crate::analysis::{Flow, LoopId};
use crate::dag::{Dag, Emit, Value};
use crate::function::Block;

/// Each new variable takes a register.
const MOST_VARIABLES: usize = 3;

/// `(counter + offset) * factor`
#[derive(Clone, Copy)]
struct Product {
    counter: Value,
    offset: i64,
    factor: Value,
}

/// A loop with one way in and one way round.
#[derive(Clone, Copy)]
pub(super) struct Round {
    pub id: LoopId,
    pub header: Block,
    /// The block and the position in the pool of the edge that enters it, and of the one that closes it.
    pub entry: (Block, usize),
    pub back: (Block, usize),
}

/// A new variable, which is `counter * factor`.
struct Variable {
    counter: Value,
    factor: Value,
    value: Value,
    /// The last product that was made from it, with its offset.
    last: (Value, i64),
}

pub fn reduce(dag: &mut Dag, flow: &mut Flow) {
    if !dag.nodes.entries().any(|(value, node)| node.op == Op::Mul && products(dag, value).next().is_some()) {
        return;
    }
    dag.analyze(flow);
    for id in flow.loops.all().ids().filter(|&id| flow.loops.all()[id].height == 1) {
        // Across a call, the register would cost more than the product.
        let mut nodes = flow.loops.blocks(id).iter().flat_map(|&block| dag.listed(Block(block)));
        if let Some(round) = round(dag, flow, id).filter(|_| nodes.all(|&node| dag[node].op != Op::AbstractCall)) {
            reduce_loop(dag, flow, round);
        }
    }
}

/// The ways to read a node as a product that is dearer than two shifts.
fn products(dag: &Dag, value: Value) -> impl Iterator<Item = Product> {
    let factors = dag.as_op(value, Op::Mul).filter(|_| dag.vt(value).is_scalar_int() && dag.vt(value) <= dag.pointer);
    factors.into_iter().flat_map(|[left, right]| [(left, right), (right, left)]).filter_map(|(term, factor)| {
        let (counter, offset) = sum(dag, term).unwrap_or((term, 0));
        let is_dear = dag.signed(factor).is_none_or(|factor| factor.unsigned_abs().count_ones() > 2);
        (dag[counter].op == Op::Parameter && is_dear).then_some(Product { counter, offset, factor })
    })
}

/// The two terms of a sum with a constant.
pub(super) fn sum(dag: &Dag, value: Value) -> Option<(Value, i64)> {
    let disjoint = || dag.as_op(value, Op::Or).filter(|_| dag[value].flags.has(Flags::DISJOINT));
    let [term, constant] = dag.as_op(value, Op::Add).or_else(disjoint)?;
    Some((term, dag.signed(constant)?))
}

pub(super) fn round(dag: &Dag, flow: &Flow, id: LoopId) -> Option<Round> {
    let header = Block::new(flow.loops.all()[id].header);
    let before = dag.entrance(flow, id)?;
    let sources: Vec<_> = flow.graph.predecessors(header.index()).map(|edge| Block(edge.from)).collect();
    let latch = *sources.iter().find(|&&from| from != before).filter(|_| sources.len() == 2)?;
    let edge = |from: Block| {
        let is_plain = matches!(dag[*dag.listed(from).last()?].op, Op::Br | Op::BrCond) && !dag.leaves_early(from);
        let position = dag.blocks[from].edges.range().find(|&position| dag.edge_pool[position].to == header);
        Some((from, position.filter(|_| is_plain)?))
    };

    Some(Round { id, header, entry: edge(before)?, back: edge(latch)? })
}

fn reduce_loop(dag: &mut Dag, flow: &Flow, round: Round) {
    let is_usual = |&block: &Block| 2.0 * flow.frequency(block.index()) > flow.frequency(round.header.index());
    let blocks = flow.loops.blocks(round.id).iter().map(|&block| Block(block)).filter(is_usual);
    let is_fixed = |product: &Product| {
        dag[product.counter].block == round.header
            && dag[product.factor].block.some().is_none_or(|block| !flow.loops.contains(round.id, block.index()))
    };
    let nodes = blocks.flat_map(|block| dag.listed(block));
    let found: Vec<_> = nodes.filter_map(|&node| Some((node, products(dag, node).find(is_fixed)?))).collect();
    let mut variables: Vec<Variable> = Vec::new();
    for (node, product) in found {
        let is_own = |known: &Variable| (known.counter, known.factor) == (product.counter, product.factor);
        let is_near = dag.is_constant(product.factor) || matches!(product.offset, 0 | 1);
        if !variables.iter().any(is_own) && variables.len() < MOST_VARIABLES && is_near {
            variables.extend(add_variable(dag, round, product));
        }
        if let Some(variable) = variables.iter_mut().find(|known| is_own(known)) {
            rewrite(dag, node, product, variable);
        }
    }
}

/// Nothing unless the counter goes up by a constant.
fn add_variable(dag: &mut Dag, round: Round, Product { counter, factor, .. }: Product) -> Option<Variable> {
    let position = dag.parameters(round.header).iter().position(|&parameter| parameter == counter)?;
    let [start, next] = [round.entry.1, round.back.1].map(|edge| dag.arguments(&dag.edge_pool[edge])[position]);
    let (_, step) = sum(dag, next).filter(|&(old, _)| old == counter)?;
    let value = dag.make_parameter(round.header, dag.vt(counter));
    let [first, stride] =
        dag.before_end(round.entry.0, |dag| [dag.binary(Op::Mul, start, factor), dag.with(Op::Mul, factor, step)]);
    let next = dag.before_end(round.back.0, |dag| dag.binary(Op::Add, value, stride));
    dag.blocks[round.header].parameters = lengthened(&mut dag.values, dag.blocks[round.header].parameters, value);
    for (edge, argument) in [(round.entry.1, first), (round.back.1, next)] {
        dag.edge_pool[edge].arguments = lengthened(&mut dag.values, dag.edge_pool[edge].arguments, argument);
    }
    Some(Variable { counter, factor, value, last: (value, 0) })
}

/// Makes the node a sum, if that needs no further register: the products of an unrolled loop build on each other.
fn rewrite(dag: &mut Dag, node: Value, Product { offset, factor, .. }: Product, variable: &mut Variable) {
    let (last, last_offset) = variable.last;
    let operands = match dag.signed(factor) {
        Some(factor) => [variable.value, dag.constant(dag.vt(node), factor.wrapping_mul(offset))],
        None if offset == 0 => [variable.value, dag.constant(dag.vt(node), 0)],
        None if offset == 1 => [variable.value, factor],
        None if last_offset.checked_add(1) == Some(offset) && dag[last].block == dag[node].block => [last, factor],
        None => return,
    };
    match dag.signed(operands[1]) {
        Some(0) => dag.redefine(node, Op::Freeze, &operands[..1]),
        _ => dag.redefine(node, Op::Add, &operands),
    }
    variable.last = (node, offset);
}

pub(super) fn lengthened(pool: &mut Vec<Value>, values: Slice, value: Value) -> Slice {
    let start = pool.len();
    pool.extend_from_within(values.range());
    pool.push(value);
    Slice::since(start, pool)
}
