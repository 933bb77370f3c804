//! Combines of shuffles, insertions and products of vectors.

use ops::{Flags, Op};

use crate::dag::{Emit, Value};
use crate::legalize::expand::arithmetic::multiply_by_constant;
use crate::legalize::vector::regroup::regroup;
use crate::legalize::vector::shuffle::{is_identity, swapped};
use crate::legalize::{Lanes, Legalizer};

/// A pattern may cover a product of vectors, and yet take more instructions than shifts and sums do.
pub fn combine_vector_multiply(out: &mut Legalizer<'_, '_>, value: Value, left: Value) -> Option<Value> {
    let vt = out.dag.vt(value);
    let is_slow = vt.bits() > 1 && out.is_legal(vt) && !out.dag.fits_signed(left, vt.bits() / 2);
    if is_slow { multiply_by_constant(out, value) } else { None }
}

/// An insertion beyond the end is undefined, and one into the first lane of nothing needs no old vector.
pub fn combine_insert(
    out: &mut Legalizer<'_, '_>,
    value: Value,
    vector: Value,
    scalar: Value,
    lane: Value,
) -> Option<Value> {
    let vt = out.dag.vt(value);
    let lane = out.dag.unsigned(lane)?;
    match out.dag[vector].op {
        _ if lane >= vt.lanes().into() => Some(out.undef(vt)),
        Op::Undef if lane == 0 => Some(out.op(Op::ScalarToVector, vt, &[scalar])),
        _ => None,
    }
}

/// Leaves the operands and the result of one length, and `undef` second if only one vector is read.
pub fn combine_shuffle(out: &mut Legalizer<'_, '_>, value: Value, first: Value, second: Value) -> Option<Value> {
    let vt = out.dag.vt(value);
    let source = out.dag.vt(first);
    let count = i64::from(source.lanes());
    let is_undefined = [first, second].map(|operand| out.dag[operand].op == Op::Undef);
    let simplify = |&lane: &i64| match lane {
        _ if lane < 0 || is_undefined[usize::from(lane >= count)] => -1,
        _ if first == second => lane % count,
        _ => lane,
    };
    let lanes: Lanes = out.dag.words(value).iter().map(simplify).collect();
    let Some(&some) = lanes.iter().find(|&&lane| lane >= 0) else { return Some(out.undef(vt)) };
    let reads_first = lanes.iter().any(|lane| (0..count).contains(lane));
    let reads_second = lanes.iter().any(|&lane| lane >= count);
    let nothing = out.undef(source);
    if !reads_first {
        return Some(out.shuffle(second, nothing, &swapped(&lanes, count)));
    }
    if vt == source && is_identity(&lanes) {
        return Some(first);
    }
    let constant = |&lane: &i64| {
        let lane = if lane < 0 { some } else { lane };
        out.dag.constant_lane([first, second][usize::from(lane >= count)], (lane % count) as usize)
    };
    if let Some(bits) = lanes.iter().map(constant).collect::<Option<Lanes>>() {
        return Some(out.dag.vector_constant(vt, &bits));
    }
    let is_uniform = !reads_second
        && (out.dag[first].op == Op::Splat
            || out.dag[first].op == Op::ScalarToVector && lanes.iter().all(|&lane| lane <= 0));
    if is_uniform && (!out.is_legal(vt) || out.has(Op::Splat, vt, &[out.promoted_type(vt.element())])) {
        return Some(out.op(Op::Splat, vt, &[out.dag.operand(first, 0)]));
    }
    if lanes[..] != *out.dag.words(value) || !reads_second && second != nothing {
        return Some(out.shuffle(first, if reads_second { second } else { nothing }, &lanes));
    }
    (vt != source && out.is_legal(vt) && out.is_legal(source)).then(|| regroup(out, vt, &[first, second], &lanes))
}

/// Fewer CPUs convert unsigned lanes than signed ones.
pub fn combine_unsigned_conversion(out: &mut Legalizer<'_, '_>, value: Value, input: Value) -> Option<Value> {
    let (node, bits) = (out.dag[value], out.dag.vt(input).bits());
    let is_positive = bits >= 32 && (node.flags.has(Flags::NON_NEGATIVE) || out.dag.fits_unsigned(input, bits - 1));
    is_positive.then(|| out.op(Op::SintToFp, node.vt, &[input]))
}
