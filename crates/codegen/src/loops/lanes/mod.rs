//! The pass `lanes`: vectors that count, lane by lane and from turn to turn of a loop.
//!
//! Such a vector is a scalar plus constants, however it is spelt. As indices, it makes a gather or a scatter an access
//! at known distances, and mostly a consecutive one. In a comparison, it makes the mask for the end of an array. A
//! loop with such a mask gets a copy without it, which runs while all lanes are active.

mod bounds;
mod peeling;
mod progressions;

use ops::{Access, CondCode, Extension, Op, Vt};
use rustc_hash::FxHashSet;

use self::peeling::Tail;
use self::progressions::{Progression, Progressions};
use crate::analysis::Flow;
use crate::dag::rewrite::rewrite;
use crate::dag::{Comparison, Dag, Emit, UseCounts, Value};
use crate::function::Block;
use crate::patterns::Rules;

/// The mask of an access, if it is one that has a mask.
fn mask_of(dag: &Dag, access: Value) -> Option<Value> {
    let position = match dag[access].op {
        Op::MaskedLoad => 1,
        Op::MaskedStore | Op::Gather => 2,
        Op::Scatter => 3,
        _ => return None,
    };
    Some(dag.operand(access, position))
}

pub fn run(dag: &mut Dag, rules: &Rules<'_>, flow: &mut Flow, uses: &mut UseCounts, may_grow: bool) {
    if !dag.nodes.iter().any(|node| matches!(node.op, Op::MaskedLoad | Op::MaskedStore | Op::Gather | Op::Scatter)) {
        return;
    }
    dag.analyze(flow);
    let blocks: Vec<Block> = flow.loops.order().iter().map(|&block| Block(block)).collect();
    let mut masks = FxHashSet::default();
    let mut waiting: Vec<Value> =
        blocks.iter().flat_map(|&block| dag.listed(block)).filter_map(|&it| mask_of(dag, it)).collect();
    while let Some(mask) = waiting.pop() {
        if masks.insert(mask) {
            waiting.extend(dag.as_op::<2>(mask, Op::And).into_iter().flatten());
        }
    }
    let (mut progressions, mut tails) = (Progressions::new(dag, &blocks), Vec::new());
    let has_vectors = |dag: &Dag, node: Value| dag.operands(node).iter().any(|&operand| dag.vt(operand).is_vector());
    for &block in &blocks {
        if !dag.listed(block).iter().any(|&node| has_vectors(dag, node)) {
            continue;
        }
        rewrite(dag, block, |out, value| match out.dag[value].op {
            Op::Gather | Op::Scatter => at_known_distances(out.dag, &mut progressions, value),
            Op::ExtractElement => scalar_lane(out.dag, &mut progressions, value),
            Op::SetCc if masks.contains(&value) => {
                tails.push(end_of_array(out.dag, &mut progressions, value)?);
                tails.last().map(|tail| tail.mask)
            }
            _ => None,
        });
    }
    progressions.finish(dag, flow, uses);
    if may_grow {
        peeling::peel(dag, rules, flow, uses, &tails);
    }
}

fn at_known_distances(dag: &mut Dag, progressions: &mut Progressions, value: Value) -> Option<Value> {
    let (op, vt, access) = (dag[value].op, dag.vt(value), dag.access(value));
    let mut operands: [Value; 4] = dag.as_op(value, op)?;
    let at = usize::from(op == Op::Scatter);
    let (base, indices) = (operands[at], operands[at + 1]);
    let reading = if dag.vt(indices).bits() < dag.pointer.bits() { Extension::Sign } else { Extension::Any };
    let progression = progressions.of(dag, indices, reading).filter(|_| !dag.is_constant(indices))?;
    let first = progressions.first_lane(dag, &progression);
    let offset = dag.with(Op::Mul, first, access.scale.into());
    let base = dag.binary(Op::Add, base, offset);
    let size = i64::from(access.memory.element().bytes());
    let is_consecutive =
        (0..).zip(&progression.distances).all(|(lane, it)| it.checked_mul(access.scale.into()) == Some(lane * size));
    if is_consecutive && !access.volatile {
        let (op, operands) = match op {
            Op::Gather => (Op::MaskedLoad, [base, operands[2], operands[3]]),
            _ => (Op::MaskedStore, [operands[0], base, operands[3]]),
        };
        return Some(masked_access(dag, op, operands, Access { scale: 0, ..access }));
    }
    let are_small = progression.distances.iter().all(|&distance| i32::try_from(distance).is_ok());
    let bits = if are_small { dag.pointer.bits().min(32) } else { dag.pointer.bits() };
    (operands[at], operands[at + 1]) =
        (base, dag.vector_constant(dag.vt(indices).with_bits(bits), &progression.distances));
    let made = dag.memory(op, vt, &operands, access);
    Some(if op == Op::Gather { made } else { Value::NONE })
}

/// A masked load or store, or a plain one if all lanes are active. A store gives `NONE`.
fn masked_access(dag: &mut Dag, op: Op, operands: [Value; 3], access: Access) -> Value {
    let is_full = |dag: &Dag, mask| dag.signed(mask) == Some(-1) && !access.volatile;
    match (op, operands) {
        (Op::MaskedLoad, [address, mask, _]) if is_full(dag, mask) => return dag.load(access.memory, address, access),
        (Op::MaskedLoad, _) => return dag.memory(op, access.memory, &operands, access),
        (_, [data, address, mask]) if is_full(dag, mask) => dag.store(data, address, access),
        _ => dag.memory(op, Vt::NONE, &operands, access),
    };
    Value::NONE
}

fn scalar_lane(dag: &mut Dag, progressions: &mut Progressions, value: Value) -> Option<Value> {
    let [vector, lane] = dag.as_op(value, Op::ExtractElement)?;
    let progression = progressions.of_any_reading(dag, vector).filter(Progression::has_counter)?;
    let distance = *progression.distances.get(usize::try_from(dag.unsigned(lane)?).ok()?)?;
    let first = progressions.first_lane(dag, &progression);
    let own = dag.offset(first, distance);
    Some(dag.resize(own, dag.vt(value), Extension::Any))
}

/// A mask that holds in the lanes where a rising progression is below some bound.
fn end_of_array(dag: &mut Dag, progressions: &mut Progressions, mask: Value) -> Option<Tail> {
    let Comparison { code, left, right } = dag.comparison(mask)?;
    let (code, mut rising, bound) = match code {
        CondCode::Lt | CondCode::Ult | CondCode::Le | CondCode::Ule => (code, left, right),
        CondCode::Gt | CondCode::Ugt | CondCode::Ge | CondCode::Uge => (code.swapped(), right, left),
        _ => return None,
    };
    let (vt, reading) = (dag.vt(rising), if code.is_signed() { Extension::Sign } else { Extension::Zero });
    // A lane that saturates is beyond the bound, like the number that it stands for.
    let saturated =
        dag.as_op::<2>(rising, Op::UAddSat).filter(|&[it, _]| code == CondCode::Ult && dag[it].op == Op::Splat);
    if let Some(terms) = saturated {
        rising = dag.make(Op::Add, vt, &terms, crate::dag::Payload::NONE, ops::Flags::NO_UNSIGNED_WRAP);
    }
    let limit =
        progressions.of_any_reading(dag, bound).filter(|it| it.distances.iter().all(|&distance| distance == 0))?;
    let exact = progressions.of(dag, rising, reading);
    let progression = exact.clone().or_else(|| progressions.of(dag, rising, Extension::Any))?;
    let farthest =
        *progression.distances.last().filter(|&&last| progression.distances.is_sorted() && (1..128).contains(&last))?;
    let [first, end] = [&progression, &limit].map(|own| {
        let wide = progressions.first_lane(dag, own);
        dag.resize(wide, vt.element(), Extension::Any)
    });
    let is_full = all_below(dag, code, first, farthest, end)?;
    let mask = if exact.is_some() && vt.bits() > 32 && matches!(code, CondCode::Lt | CondCode::Ult) {
        // The lanes that are left are few, so narrow lanes can count them.
        let (has_any, left, none) =
            (dag.compare(code, first, end), dag.binary(Op::Sub, end, first), dag.int(Vt::I32, 0));
        let left = dag.with(Op::UMin, left, farthest + 1);
        let left = dag.resize(left, Vt::I32, Extension::Any);
        let left = dag.select(has_any, left, none);
        let (left, distances) =
            (dag.splat(left, vt.lanes()), dag.vector_constant(vt.with_bits(32), &progression.distances));
        dag.compare(CondCode::Gt, left, distances)
    } else if progression.has_counter() && saturated.is_none() {
        let (firsts, distances) = (dag.splat(first, vt.lanes()), dag.vector_constant(vt, &progression.distances));
        let (lanes, ends) = (dag.binary(Op::Add, firsts, distances), dag.splat(end, vt.lanes()));
        dag.compare(code, lanes, ends)
    } else {
        mask
    };
    Some(Tail { mask, is_full })
}

/// A test that holds only if all from `first` to `first + farthest` are below `end`, as `code` has it, and none wraps.
fn all_below(dag: &mut Dag, code: CondCode, first: Value, farthest: i64, end: Value) -> Option<Value> {
    if let Some(first) = dag.signed(first) {
        return (0..128 - farthest).contains(&first).then(|| dag.compare_with(code.swapped(), end, first + farthest));
    }
    // The bound mostly stays as it is, so this is worked out only once.
    let last = dag.with(if code.is_signed() { Op::SSubSat } else { Op::USubSat }, end, farthest);
    Some(dag.compare(if code.is_signed() { CondCode::Lt } else { CondCode::Ult }, first, last))
}
