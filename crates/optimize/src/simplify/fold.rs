//! What nodes compute from constant integers of up to 64 bits.

use ir::Type;
use ops::{Op, low_mask, sign_extend};

use crate::graph::{Function, Kind, Value};

/// The value of a node, if `operand` knows enough of its operands. All are extended by sign.
#[inline]
pub fn fold(function: &Function<'_>, value: Value, mut operand: impl FnMut(Value) -> Option<i64>) -> Option<i64> {
    let node = &function[value];
    let fits = |ty: Type| (ty.is_scalar_int() || ty.is_scalar_pointer()) && function.bits(ty) <= 64;
    if !matches!(node.kind, Kind::Apply(_) | Kind::Compare(_) | Kind::Select | Kind::PointerToInt | Kind::IntToPointer)
    {
        return None;
    }
    let first = function.operand(value, 0);
    let left = operand(first).filter(|_| fits(node.ty) && fits(function[first].ty))?;
    let mut at = |position| operand(function.operand(value, position));
    let bits = function.bits(function[first].ty);
    let result = match (node.kind, node.operands.len) {
        (Kind::Select, _) => at(if left != 0 { 1 } else { 2 })?,
        (Kind::Compare(code), _) => code.compare(left, at(1)?).into(),
        (Kind::Apply(Op::ZeroExtend), _) => left & low_mask(bits) as i64,
        (Kind::Apply(Op::SignExtend | Op::Truncate) | Kind::PointerToInt | Kind::IntToPointer, _) => left,
        (Kind::Apply(op), 1) => ops::evaluate(op, bits, &[left])?,
        (Kind::Apply(op), 2) => ops::evaluate(op, bits, &[left, at(1)?])?,
        (Kind::Apply(op), _) => ops::evaluate(op, bits, &[left, at(1)?, at(2)?])?,
        _ => return None,
    };
    Some(sign_extend(result, function.bits(node.ty)))
}

/// The edge that a branch or a switch takes for this number.
pub fn taken_edge(function: &Function<'_>, terminator: Value, number: i64) -> Option<usize> {
    match function[terminator].kind {
        Kind::Branch => Some(usize::from(number == 0)),
        Kind::Switch => {
            let mut cases = function.operands(terminator)[1..].iter();
            Some(cases.position(|&case| function.int(case) == Some(number)).map_or(0, |case| case + 1))
        }
        _ => None,
    }
}
