//! Keeps narrow parameters of blocks extended with zeros, where their arguments are so anyway.
//!
//! The legalizer knows nothing of the spare bits of a parameter, so each comparison would extend it again.

use base::{BitSet, Idx, Slice};
use ops::{Extension, Flags, Op, Vt};

use crate::dag::{Dag, Emit, Payload, Value};
use crate::function::Block;
use crate::patterns::Rules;

/// How often it is passed on that a parameter is not extended. Where that falls short, an edge extends it.
const ROUNDS: usize = 2;

pub fn extend_parameters(dag: &mut Dag, rules: &Rules<'_>) {
    let Some(wide) = rules.legal_types().find(|vt| vt.is_scalar_int()) else { return };
    let is_narrow = |parameter: &&Value| matches!(dag.vt(**parameter), Vt::I8 | Vt::I16) && dag.vt(**parameter) < wide;
    let all = dag.blocks.iter().flat_map(|block| block.parameters.of(&dag.values));
    let mut chosen: BitSet = all.filter(is_narrow).map(|parameter| parameter.index()).collect();
    if chosen.is_empty() {
        return;
    }
    for block in (0..ROUNDS).flat_map(|_| dag.blocks.ids()) {
        let pairs = dag.edges(block).iter().flat_map(|edge| dag.arguments(edge).iter().zip(dag.parameters(edge.to)));
        for (&argument, parameter) in pairs {
            if chosen.contains(parameter.index())
                && (dag.leaves_early(block) || !is_extended(dag, &chosen, argument, 2))
            {
                chosen.remove(parameter.index());
            }
        }
    }
    if chosen.is_empty() {
        return;
    }
    dag.blocks.ids().for_each(|block| extend_arguments(dag, &chosen, block, wide));
    dag.blocks.ids().for_each(|block| widen_parameters(dag, &chosen, block, wide));
}

/// Whether promotion will leave zeros above a value.
fn is_extended(dag: &Dag, chosen: &BitSet, value: Value, depth: u32) -> bool {
    let operand = |position| depth > 0 && is_extended(dag, chosen, dag.operand(value, position), depth - 1);
    match dag[value].op {
        Op::Constant | Op::Load | Op::ZeroExtend | Op::Srl | Op::UMin | Op::UMax => true,
        Op::Parameter => chosen.contains(value.index()),
        Op::And => operand(1) && dag.signed(dag.operand(value, 1)) != Some(-1) || operand(0),
        Op::Or | Op::Xor => operand(0) && operand(1),
        Op::Select => operand(1) && operand(2),
        _ => false,
    }
}

fn extend_arguments(dag: &mut Dag, chosen: &BitSet, block: Block, wide: Vt) {
    let pairs = dag.edges(block).iter().flat_map(|edge| edge.arguments.range().zip(dag.parameters(edge.to)));
    let places: Vec<_> = pairs.filter(|pair| chosen.contains(pair.1.index())).map(|pair| pair.0).collect();
    if !places.is_empty() {
        dag.before_end(block, |dag| {
            places.into_iter().for_each(|at| dag.values[at] = dag.resize(dag.values[at], wide, Extension::Zero));
        });
    }
}

/// Each old parameter becomes the low part of a new one.
fn widen_parameters(dag: &mut Dag, chosen: &BitSet, block: Block, wide: Vt) {
    let start = dag.order.len();
    for at in dag.blocks[block].parameters.range() {
        let narrow = dag.values[at];
        if chosen.contains(narrow.index()) && !dag.listed(block).is_empty() {
            (dag.current, dag.origin) = (block, dag[narrow].origin);
            dag.values[at] = dag.make_parameter(block, wide);
            let known =
                dag.make(Op::AssertZext, wide, &[dag.values[at]], Payload::width(dag.vt(narrow).bits()), Flags::NONE);
            dag.redefine(narrow, Op::Truncate, &[known]);
            dag.order.extend([known, narrow]);
        }
    }
    if dag.order.len() > start {
        dag.order.extend_from_within(dag.blocks[block].nodes.range());
        dag.blocks[block].nodes = Slice::since(start, &dag.order);
    }
}
