//! Replaces a branch around a little arithmetic by selects, and two tests of one value by a test of its range.

use ir::Type;
use ops::{CondCode, Flags, Op};

use crate::graph::{Block, Edge, Flow, Function, Kind, Nodes, Value, Values};
use crate::simplify::Interval;

/// What both arms together may cost.
const DEAREST: u32 = 4;
const MOST_SELECTS: usize = 3;
/// A branch that goes one way so many times for each time that it goes the other costs nothing.
const PREDICTABLE: u64 = 50;

/// Returns whether it has changed anything.
pub fn make_selects(function: &mut Function<'_>, flow: &mut Flow) -> bool {
    flow.update(function);
    let mut has_changed = false;
    for &block in flow.order.iter().rev() {
        if function[function.terminator(block)].kind == Kind::Branch {
            has_changed |= (0..2).any(|side| join_tests(function, flow, block, side).is_some());
            has_changed |= flatten(function, flow, block).is_some();
        }
    }
    has_changed
}

/// What it costs to run a block where it did not run, if that can be done.
fn cost_of_speculation(function: &Function<'_>, flow: &Flow, block: Block) -> Option<u32> {
    let data = &function.blocks[block];
    flow.only_incoming(block).filter(|_| data.parameters.is_empty() && data.label.some().is_none())?;
    function.code(block).try_fold(0, |sum, value| {
        let node = &function[value];
        let cost = match node.kind {
            _ if !node.effects.is_empty() => return None,
            Kind::Apply(Op::ZeroExtend) => 0,
            kind if kind.is_free() => 0,
            Kind::Apply(Op::Mul | Op::FAdd | Op::FSub | Op::FMul | Op::FNeg | Op::FAbs) => 2,
            Kind::Apply(op) if !op.is_pure() || op.may_raise() => return None,
            Kind::Apply(_) | Kind::Compare(_) | Kind::Select | Kind::Index(_) => 1,
            _ => return None,
        };
        let is_wide = node.ty.is_vector() || node.ty.is_int() && node.ty.bits() > function.module.layout.pointer_bits();
        Some(sum + (cost << u32::from(is_wide))).filter(|&sum| sum <= DEAREST)
    })
}

/// Moves the nodes of `arm` to the end of `block`, and leaves it its terminator.
fn speculate(function: &mut Function<'_>, arm: Block, block: Block) {
    let nodes = &mut function.blocks[arm].nodes;
    let moved: Nodes = nodes.drain(..nodes.len() - 1).collect();
    function.before_end(block, |function| {
        for value in moved {
            if let Kind::Note(_) = function[value].kind {
                function.retraction(value).into_iter().for_each(|retraction| function.list(retraction));
            } else {
                function[value].origin = function[value].origin.unplaced();
                function.list(value);
            }
        }
    });
}

fn flatten(function: &mut Function<'_>, flow: &Flow, block: Block) -> Option<()> {
    let branch = function.terminator(block);
    let edges = &function.blocks[block].edges;
    let arm = |edge: &Edge| {
        let cost = (function[function.terminator(edge.to)].kind == Kind::Jump)
            .then(|| cost_of_speculation(function, flow, edge.to))??;
        Some((edge.to, cost))
    };
    let arms = [arm(&edges[0]), arm(&edges[1])];
    let [taken, other] = [0, 1].map(|side| arms[side].map_or(&edges[side], |(arm, _)| &function.blocks[arm].edges[0]));
    let [rare, usual] = [edges[0].weight.min(edges[1].weight), edges[0].weight.max(edges[1].weight)].map(u64::from);
    let flags = function[branch].flags;
    if taken.to != other.to || usual > rare * PREDICTABLE && !flags.has(Flags::UNPREDICTABLE) {
        return None;
    }
    let pairs: smallvec::SmallVec<[[Value; 2]; 4]> = taken
        .arguments
        .iter()
        .zip(&other.arguments)
        .map(|(&one, &other)| [one, other].map(|it| function.resolved(it)))
        .collect();
    let differing = || pairs.iter().filter(|[one, other]| one != other).map(|pair| function[pair[0]].ty);
    let cost: u32 = arms.iter().flatten().map(|arm| arm.1).sum();
    let is_cheap = |ty: Type| ty.is_scalar_int() || ty.is_scalar_pointer() || ty.is_primitive() && cost == 0;
    if cost > DEAREST || differing().count() > MOST_SELECTS || !differing().all(is_cheap) {
        return None;
    }
    let (join, condition) = (taken.to, function.operand(branch, 0));
    arms.into_iter().flatten().for_each(|(arm, _)| speculate(function, arm, block));
    let arguments: Values = function.before_end(block, |function| {
        let select = |[one, other]: [Value; 2]| {
            let select =
                (one != other).then(|| function.emit(Kind::Select, function[one].ty, &[condition, one, other]));
            select.inspect(|&select| function[select].flags = flags).unwrap_or(one)
        };
        pairs.into_iter().map(select).collect()
    });
    function.keep_only_edge(block, 0);
    function.blocks[block].edges[0] = Edge::new(join, arguments);
    Some(())
}

/// The value that a block compares with a constant, and the numbers for which it takes an edge.
fn numbers_for(function: &Function<'_>, block: Block, side: usize) -> Option<(Value, Interval)> {
    let last = Some(function.terminator(block)).filter(|&last| function[last].kind == Kind::Branch)?;
    let test = function.operand(last, 0);
    let Kind::Compare(code) = function[test].kind else { return None };
    let tested = function.operand(test, 0);
    let ty = Some(function[tested].ty).filter(|ty| ty.is_scalar_int() && ty.bits() <= 64)?;
    let code = if side == 0 { code } else { code.inverted(false) };
    Some((tested, Interval::of(code, function.int(function.operand(test, 1))?, ty.bits())?))
}

/// Where one edge leads to a second test of the same value, and that has an edge like the other one.
fn join_tests(function: &mut Function<'_>, flow: &Flow, block: Block, side: usize) -> Option<()> {
    let (tested, first) = numbers_for(function, block, side)?;
    let (second_block, shared) = (function.blocks[block].edges[side].to, &function.blocks[block].edges[1 - side]);
    let is_shared = |edge: &Edge| (edge.to, &edge.arguments) == (shared.to, &shared.arguments);
    let second_side = 1usize.checked_sub(function.blocks[second_block].edges.iter().position(is_shared)?)?;
    let (_, second) = numbers_for(function, second_block, second_side).filter(|it| it.0 == tested)?;
    let both = first.intersection(second)?;
    cost_of_speculation(function, flow, second_block).filter(|&cost| cost <= 1)?;
    let onward = function.blocks[second_block].edges[second_side].clone();
    speculate(function, second_block, block);
    let ty = function[tested].ty;
    let test = function.before_end(block, |function| {
        let [start, span] = [both.first.wrapping_neg(), both.span].map(|number| function.number(ty, number as i64));
        let moved = function.emit(Kind::Apply(Op::Add), ty, &[tested, start]);
        function.emit(Kind::Compare(if side == 0 { CondCode::Ule } else { CondCode::Ugt }), Type::I1, &[moved, span])
    });
    function.redefine(function.terminator(block), Kind::Branch, &[test]);
    let edge = &mut function.blocks[block].edges[side];
    *edge = Edge { weight: edge.weight, ..onward };
    function.is_reshaped = true;
    Some(())
}
