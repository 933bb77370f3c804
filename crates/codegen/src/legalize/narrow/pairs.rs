//! The legal type that pairs of registers hold.

use ops::{Flags, Op};

use crate::dag::{Emit, Payload, Value};
use crate::legalize::combine::address::is_worth_gathering;
use crate::legalize::expand::arithmetic::multiply_by_constant;
use crate::legalize::types::halve::halve;
use crate::legalize::{Form, Legalizer};

/// Lists a node that takes a pair apart or puts one together. Selection needs no pattern for those.
fn structural(out: &mut Legalizer<'_, '_>, op: Op, operands: &[Value]) -> Value {
    let vt = if op == Op::BuildPair { out.paired } else { out.alu };
    match out.dag.find_or_make(op, vt, operands, Payload::NONE, Flags::NONE) {
        (value, false) if out.form(value) != Form::Unseen => out.resolve(value).0,
        (value, _) => out.keep(value),
    }
}

/// The low and the high half of a resolved value of the paired type, which is no constant.
pub fn take_apart(out: &mut Legalizer<'_, '_>, pair: Value) -> (Value, Value) {
    if let Some([low, high]) = out.dag.as_op(pair, Op::BuildPair) {
        // What another block has made stays in its pair, unless that would take a register more.
        let is_partial = out.dag[low].op.floats() || out.dag[high].op.floats();
        if out.dag[pair].block == out.dag.current || is_partial {
            return (low, high);
        }
    }
    let low = structural(out, Op::Truncate, &[pair]);
    let is_narrow = out.dag.fits_unsigned(pair, out.alu.bits());
    (low, if is_narrow { out.int(out.alu, 0) } else { structural(out, Op::HighHalf, &[pair]) })
}

pub fn put_together(out: &mut Legalizer<'_, '_>, low: Value, high: Value) -> Value {
    let halves = [low, high].map(|half| out.resolve(half).0);
    match (out.dag.as_op(halves[0], Op::Truncate), out.dag.as_op(halves[1], Op::HighHalf)) {
        (Some([first]), Some([second])) if first == second => first,
        _ => structural(out, Op::BuildPair, &halves),
    }
}

/// Computes a node that no pattern covers on the halves of its pairs, if it has any.
pub fn by_halves(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let takes_pair = || out.dag.operands(value).first().is_some_and(|&first| out.dag.vt(first) == out.paired);
    let goes_by_operand = node.op.is_test() || matches!(node.op, Op::Store | Op::Truncate);
    if !if goes_by_operand { takes_pair() } else { node.vt == out.paired } {
        return None;
    }
    if let Some([pair]) = out.dag.as_op(value, Op::Truncate) {
        return Some(out.halves(pair).0);
    }
    let known = out.dag.nodes.len();
    let result = match node.op {
        Op::Add => gather_offsets(out, value),
        Op::Mul => multiply_by_constant(out, value),
        _ => None,
    };
    let result = result.or_else(|| halve(out, value))?;
    let result = out.resolve(result).0;
    if out.dag[result].op == Op::BuildPair && result.0 as usize >= known && node.op.is_pure() {
        out.dag.wholes.entry(result).or_insert(value);
    }
    Some(result)
}

/// `base + (a + b)` for `(base + a) + b`, so that an address can hold both constants.
fn gather_offsets(out: &mut Legalizer<'_, '_>, sum: Value) -> Option<Value> {
    let [left, right] = out.dag.as_op(sum, Op::Add)?;
    let second = out.dag.signed(right).filter(|_| out.uses(sum).count == out.uses(sum).as_address)?;
    let (base, first) = out.dag.offset_from(left)?;
    let total = first.wrapping_add(second);
    is_worth_gathering(out, sum, left, total).then(|| out.with(Op::Add, base, total))
}
