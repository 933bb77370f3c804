//! Sums, products, extremes and overflow.

use ops::{CondCode, Extension, Op, Vt};

use super::compare::truth_as;
use super::parts;
use crate::dag::{Emit, Jump, Value};
use crate::legalize::{Legalizer, Values};

/// What an overflow test is about, and how its operands are read.
pub fn exact_operation(op: Op) -> Option<(Op, Extension)> {
    Some(match op {
        Op::SAddO => (Op::Add, Extension::Sign),
        Op::UAddO => (Op::Add, Extension::Zero),
        Op::SSubO => (Op::Sub, Extension::Sign),
        Op::USubO => (Op::Sub, Extension::Zero),
        Op::SMulO => (Op::Mul, Extension::Sign),
        Op::UMulO => (Op::Mul, Extension::Zero),
        _ => return None,
    })
}

/// All ones where the value is negative, else zero.
pub fn sign_of(out: &mut Legalizer<'_, '_>, value: Value) -> Value {
    out.with(Op::Sra, value, i64::from(out.type_of(value).bits()) - 1)
}

/// The greatest signed number.
pub fn greatest(out: &mut Legalizer<'_, '_>, vt: Vt) -> Value {
    out.ones(vt, vt.bits() - 1)
}

pub fn sign_bit(out: &mut Legalizer<'_, '_>, vt: Vt) -> Value {
    if vt.bits() <= 64 {
        return out.int(vt, -1 << (vt.bits() - 1));
    }
    let rest = greatest(out, vt);
    out.not(rest)
}

/// The same operation at twice the width.
pub fn in_wider_type(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    use Op::*;
    let op = out.dag[value].op;
    let vt = out.dag.vt(value);
    let extension = match op {
        Add | Sub | Mul | And | Or | Xor => Extension::Any,
        Shl | Srl | UDiv | URem | UMin | UMax | Ctpop => Extension::Zero,
        Sra | SDiv | SRem | SMin | SMax | Abs => Extension::Sign,
        _ => return None,
    };
    let wide = Some(vt.with_bits(2 * vt.bits())).filter(|wide| wide.bits() <= out.word.bits() && vt.bits() > 1)?;
    let operands = Values::from_slice(out.dag.operands(value));
    let operands: Values = operands.iter().map(|&operand| out.resize(operand, wide, extension)).collect();
    let result = out.op(op, wide, &operands);
    Some(out.resize(result, vt, extension))
}

pub fn by_opposite(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, _, [left, right]) = parts(out, value)?;
    let negated = out.negate(right);
    Some(out.binary(if op == Op::Add { Op::Sub } else { Op::Add }, left, negated))
}

pub fn subtract_by_complement(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, _, [left, right]) = parts(out, value).filter(|(op, ..)| *op == Op::Sub)?;
    let complement = out.not(right);
    let negated = out.with(Op::Add, complement, 1);
    Some(out.binary(Op::Add, left, negated))
}

/// Shifts and adds, if that is cheaper than a general multiplication.
pub fn multiply_by_constant(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [left, right]) = parts(out, value)?;
    let mut rest = i128::from(out.dag.signed(right)?);
    let mut digits = Vec::new();
    // Signed digits, no two of them neighbours: the fewest that there can be.
    while rest != 0 {
        let shift = rest.trailing_zeros();
        let is_negative = rest >> shift & 3 == 3;
        rest -= if is_negative { -1 << shift } else { 1 << shift };
        digits.extend((shift < vt.bits()).then_some((shift, is_negative)));
    }
    let shift_cost =
        if out.has(Op::Shl, vt, &[vt, vt]) || vt.is_vector() { digits.len() as u32 } else { digits.last()?.0 };
    // On a narrow CPU, a step on one word is short beside a call that takes pairs.
    let is_brief = out.optimizes_size() && (out.paired == Vt::NONE || vt != out.alu);
    let budget = out.binary_cost(Op::Mul, vt).min(if is_brief { 6 } else { 16 });
    if digits.len() as u32 + shift_cost > budget {
        return None;
    }
    let (mut position, is_negative) = digits.pop()?;
    let mut sum = if is_negative { out.negate(left) } else { left };
    for (shift, is_negative) in digits.into_iter().rev() {
        let shifted = out.with(Op::Shl, sum, (position - shift).into());
        (sum, position) = (out.binary(if is_negative { Op::Sub } else { Op::Add }, shifted, left), shift);
    }
    Some(out.with(Op::Shl, sum, position.into()))
}

/// For a width that the runtime has no routine for.
pub fn multiply_loop(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [left, right]) = parts(out, value).filter(|(_, vt, _)| !vt.is_vector())?;
    let (body, [sum, term, bit]) = out.block([vt; 3]);
    let (done, [product]) = out.block([vt]);
    let start = [out.int(vt, 0), left, out.int(vt, 1)];
    out.jump(body, &start);
    out.enter(body);
    let tested = out.binary(Op::And, right, bit);
    let added = out.binary(Op::Add, sum, term);
    let is_set = out.compare_with(CondCode::Ne, tested, 0);
    let next = [out.select(is_set, added, sum), out.binary(Op::Add, term, term), out.binary(Op::Add, bit, bit)];
    let goes_on = out.compare_with(CondCode::Ne, next[2], 0);
    out.branch(goes_on, Jump::to(body, &next), Jump::to(done, &next[..1]));
    out.enter(done);
    out.charge(100);
    Some(product)
}

pub fn high_by_widening(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, operands) = parts::<2>(out, value).filter(|(_, vt, _)| vt.bits() <= 128)?;
    let wide = vt.with_bits(2 * vt.bits());
    // A product of halves would only ask for this again.
    if wide.bits() > out.word.bits()
        && (vt.is_vector() || wide.bits() > 128 || out.has(Op::Mul, out.word, &[out.word; 2]))
    {
        return None;
    }
    let [left, right] =
        operands.map(|it| out.resize(it, wide, if op == Op::MulHs { Extension::Sign } else { Extension::Zero }));
    let product = out.binary(Op::Mul, left, right);
    let high = out.with(Op::Srl, product, vt.bits().into());
    Some(out.resize(high, vt, Extension::Any))
}

pub fn high_by_halves(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, operands) = parts::<2>(out, value).filter(|(op, ..)| *op == Op::MulHu)?;
    let half = vt.bits() / 2;
    let split = |out: &mut Legalizer<'_, '_>, whole| (out.low_bits(whole, half), out.with(Op::Srl, whole, half.into()));
    let multiply_add = |out: &mut Legalizer<'_, '_>, left, right, addend| {
        let product = out.binary(Op::Mul, left, right);
        out.binary(Op::Add, product, addend)
    };
    let [left, right] = operands.map(|operand| split(out, operand));
    let lowest = out.binary(Op::Mul, left.0, right.0);
    let carried = split(out, lowest).1;
    let first = multiply_add(out, left.1, right.0, carried);
    let first = split(out, first);
    let second = multiply_add(out, left.0, right.1, first.0);
    let carried = split(out, second).1;
    let high = multiply_add(out, left.1, right.1, first.1);
    Some(out.binary(Op::Add, high, carried))
}

pub fn high_by_other_sign(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, _, [left, right]) = parts(out, value)?;
    let (other, mend) = if op == Op::MulHs { (Op::MulHu, Op::Sub) } else { (Op::MulHs, Op::Add) };
    let high = out.binary(other, left, right);
    Some([(left, right), (right, left)].into_iter().fold(high, |high, (signed, factor)| {
        let sign = sign_of(out, signed);
        let excess = out.binary(Op::And, sign, factor);
        out.binary(mend, high, excess)
    }))
}

pub fn extreme_by_select(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, _, [left, right]) = parts(out, value)?;
    let code = match op {
        Op::SMin => CondCode::Lt,
        Op::SMax => CondCode::Gt,
        Op::UMin => CondCode::Ult,
        _ => CondCode::Ugt,
    };
    let holds = out.compare(code, left, right);
    Some(out.select(holds, left, right))
}

pub fn extreme_by_saturation(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, _, [left, right]) = parts(out, value).filter(|(op, ..)| matches!(op, Op::UMin | Op::UMax))?;
    let excess = out.binary(Op::USubSat, left, right);
    Some(if op == Op::UMin { out.binary(Op::Sub, left, excess) } else { out.binary(Op::Add, right, excess) })
}

pub fn abs_by_sign(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, _, [input]) = parts(out, value)?;
    let sign = sign_of(out, input);
    let flipped = out.binary(Op::Xor, input, sign);
    Some(out.binary(Op::Sub, flipped, sign))
}

pub fn abs_by_max(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, _, [input]) = parts(out, value)?;
    let negated = out.negate(input);
    Some(out.binary(Op::SMax, input, negated))
}

pub fn saturate_by_overflow(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [left, right]) = parts(out, value)?;
    let test = match op {
        Op::SAddSat => Op::SAddO,
        Op::UAddSat => Op::UAddO,
        Op::SSubSat => Op::SSubO,
        _ => Op::USubO,
    };
    let (exact, extension) = exact_operation(test)?;
    let result = out.binary(exact, left, right);
    let limit =
        if extension == Extension::Sign { signed_limit(out, left) } else { out.int(vt, -i64::from(exact == Op::Add)) };
    let overflows = out.op(test, vt.with_bits(1), &[left, right]);
    Some(out.select(overflows, limit, result))
}

/// The least number where `like` is negative, else the greatest.
fn signed_limit(out: &mut Legalizer<'_, '_>, like: Value) -> Value {
    let sign = sign_of(out, like);
    let greatest = greatest(out, out.type_of(like));
    out.binary(Op::Xor, sign, greatest)
}

pub fn saturate_by_extremes(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, _, [left, right]) = parts(out, value)?;
    let (extreme, bound, exact) = match op {
        Op::USubSat => (Op::UMax, right, Op::Sub),
        Op::UAddSat => (Op::UMin, out.not(right), Op::Add),
        _ => return None,
    };
    let safe = out.binary(extreme, left, bound);
    Some(out.binary(exact, safe, right))
}

pub fn saturate_shift(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [left, right]) = parts(out, value)?;
    let shifted = out.binary(Op::Shl, left, right);
    let (back, limit) = if op == Op::SShlSat { (Op::Sra, signed_limit(out, left)) } else { (Op::Srl, out.int(vt, -1)) };
    let restored = out.binary(back, shifted, right);
    let overflows = out.compare(CondCode::Ne, restored, left);
    Some(out.select(overflows, limit, shifted))
}

pub fn overflow(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [left, right]) = parts(out, value)?;
    let result = out.binary(exact_operation(op)?.0, left, right);
    let zero = out.int(out.type_of(left), 0);
    let (code, left, right) = match op {
        Op::UAddO => (CondCode::Ult, result, left),
        Op::USubO => (CondCode::Ult, left, right),
        Op::UMulO => (CondCode::Ne, out.binary(Op::MulHu, left, right), zero),
        Op::SMulO => (CondCode::Ne, out.binary(Op::MulHs, left, right), sign_of(out, result)),
        _ => {
            let changed = out.binary(Op::Xor, result, left);
            let possible = out.binary(Op::Xor, if op == Op::SAddO { result } else { left }, right);
            (CondCode::Lt, out.binary(Op::And, changed, possible), zero)
        }
    };
    let truth = out.compare(code, left, right);
    Some(truth_as(out, truth, vt))
}
