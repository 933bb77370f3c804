//! Integers that are held in two halves.

use ops::{Access, CondCode, Extension, Op, Vt};

use super::promote::extend_carrier;
use crate::abi::Lowering;
use crate::dag::{Comparison, Emit, Value};
use crate::legalize::branches::branching_select;
use crate::legalize::expand::arithmetic::multiply_by_constant;
use crate::legalize::expand::float::wide_conversion;
use crate::legalize::expand::for_any_type;
use crate::legalize::expand::libcall::by_call;
use crate::legalize::expand::memory::through_memory;
use crate::legalize::expand::shift::shift_loop;
use crate::legalize::narrow::comparisons::{self, Chained};
use crate::legalize::narrow::{chains, shifts};
use crate::legalize::{Legalizer, Values};

pub fn halve(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let operands = Values::from_slice(out.dag.operands(value));
    let half = Vt::int(node.vt.bits() / 2);
    let (low, high) = match (node.op, &operands[..]) {
        (Op::And | Op::Or | Op::Xor, &[left, right]) => {
            let left = out.halves(left);
            let right = out.halves(right);
            (out.binary(node.op, left.0, right.0), out.binary(node.op, left.1, right.1))
        }
        (Op::Select, &[condition, chosen, otherwise]) => {
            if !out.has(Op::Select, out.alu, &[out.truth, out.alu, out.alu]) {
                return Some(branching_select(out, condition, chosen, otherwise));
            }
            let chosen = out.halves(chosen);
            let otherwise = out.halves(otherwise);
            (out.select(condition, chosen.0, otherwise.0), out.select(condition, chosen.1, otherwise.1))
        }
        (Op::Add | Op::Sub, &[left, right]) if let Some(sum) = chains::add(out, node.op, left, right) => {
            return Some(sum);
        }
        (Op::Add | Op::Sub, &[left, right]) => add_halves(out, node.op, left, right),
        (Op::Mul, &[left, right]) if node.vt.bits() > 128 || multiplies_inline(out, node.vt) => {
            multiply_halves(out, left, right)
        }
        (Op::Mul, _)
            if out.paired != Vt::NONE
                && let Some(product) = multiply_by_constant(out, value) =>
        {
            return Some(product);
        }
        (Op::Shl | Op::Srl | Op::Sra, &[shifted, amount]) => return shift_halves(out, value, shifted, amount),
        (Op::Rotl, &[input, amount])
            if out.dag.signed(amount) == Some(1)
                && let Some(rotated) = shifts::rotate_left(out, input) =>
        {
            return Some(rotated);
        }
        (Op::AssertZext | Op::AssertSext, &[input]) => return Some(input),
        (Op::Freeze, &[input]) => {
            let (low, high) = out.halves(input);
            (out.unary(Op::Freeze, low), out.unary(Op::Freeze, high))
        }
        (Op::Bswap, &[input]) if half == Vt::I8 => {
            let (low, high) = out.halves(input);
            (high, low)
        }
        (Op::Bswap | Op::BitReverse, &[input]) => {
            let (low, high) = out.halves(input);
            (out.unary(node.op, high), out.unary(node.op, low))
        }
        (Op::Ctpop | Op::Ctlz | Op::Cttz | Op::CtlzZeroUndef | Op::CttzZeroUndef, &[input]) => {
            (count_halves(out, node.op, input), out.int(half, 0))
        }
        (Op::ZeroExtend, &[input]) => extend_to_halves(out, input, half, Extension::Zero),
        (Op::SignExtend, &[input]) => extend_to_halves(out, input, half, Extension::Sign),
        (Op::AnyExtend, &[input]) => extend_to_halves(out, input, half, Extension::Any),
        (Op::SignExtendInReg, &[input]) => sign_extend_halves(out, input, node.width()),
        (Op::Truncate, &[input]) if out.promoted_type(node.vt) == out.dag.vt(input) => {
            return Some(out.held(node.vt, input));
        }
        (Op::Truncate, &[input]) => {
            let low = out.halves(input).0;
            return Some(out.resize(low, node.vt, Extension::Any));
        }
        (Op::SetCc, &[left, right]) => {
            let truth = compare_halves(out, node.condition(), left, right);
            return Some(out.resize(truth, node.vt, Extension::Zero));
        }
        (Op::Load, &[address]) => load_halves(out, half, address, out.dag.access(value)),
        (Op::Store, &[stored, address]) => return Some(store_halves(out, stored, address, out.dag.access(value))),
        (Op::Bitcast, &[input]) => return Some(through_memory(out, input, node.vt)),
        (Op::SintToFp | Op::UintToFp | Op::FpToSint | Op::FpToUint, _) => {
            return by_call(out, value).or_else(|| wide_conversion(out, value));
        }
        _ => return for_any_type(out, value),
    };
    Some(out.pair(low, high))
}

/// Whether multiplying words in line beats one call.
fn multiplies_inline(out: &mut Legalizer<'_, '_>, vt: Vt) -> bool {
    // The libgcc of a narrow CPU has no routine beyond 64 bits.
    let is_cheap =
        out.paired == Vt::NONE || vt.bits() > 64 || vt == out.paired && out.has(Op::MulHu, out.alu, &[out.alu; 2]);
    is_cheap && out.has(Op::Mul, out.alu, &[out.alu; 2])
}

fn add_halves(out: &mut Legalizer<'_, '_>, op: Op, left: Value, right: Value) -> (Value, Value) {
    let left = out.halves(left);
    let right = out.halves(right);
    let low = out.binary(op, left.0, right.0);
    let high = out.binary(op, left.1, right.1);
    let carry = match op {
        _ if out.dag.signed(right.0) == Some(0) => return (low, high),
        Op::Add if out.dag.signed(right.0) == Some(1) => out.compare_with(CondCode::Eq, low, 0),
        Op::Add => out.compare(CondCode::Ult, low, right.0),
        _ => out.compare(CondCode::Ult, left.0, right.0),
    };
    if out.defers(carry) {
        let carried = out.with(op, high, 1);
        return (low, out.select(carry, carried, high));
    }
    let carry = out.resize(carry, out.dag.vt(high), Extension::Zero);
    (low, out.binary(op, high, carry))
}

fn multiply_halves(out: &mut Legalizer<'_, '_>, left: Value, right: Value) -> (Value, Value) {
    let bits = out.dag.vt(left).bits() / 2;
    let are_signed = [left, right].iter().all(|&operand| out.dag.fits_signed(operand, bits));
    let left = out.halves(left);
    let right = out.halves(right);
    let low = out.binary(Op::Mul, left.0, right.0);
    if are_signed {
        return (low, out.binary(Op::MulHs, left.0, right.0));
    }
    let terms = [(Op::MulHu, left.0, right.0), (Op::Mul, left.0, right.1), (Op::Mul, left.1, right.0)];
    let [carried, first, second] = terms.map(|(op, left, right)| out.binary(op, left, right));
    let crossed = out.binary(Op::Add, first, second);
    (low, out.binary(Op::Add, carried, crossed))
}

fn shift_halves(out: &mut Legalizer<'_, '_>, value: Value, shifted: Value, amount: Value) -> Option<Value> {
    let op = out.dag[value].op;
    if let Some(result) = out.dag.signed(amount).and_then(|amount| shifts::by_constant(out, op, shifted, amount)) {
        return Some(result);
    }
    let (low, high) = out.halves(shifted);
    let half = out.dag.vt(low);
    let bits = i64::from(half.bits());
    // `from` is the half that bits leave, and `into` the one that they enter.
    let from = if op == Op::Shl { low } else { high };
    let fill =
        |out: &mut Legalizer<'_, '_>| if op == Op::Sra { out.with(Op::Sra, high, bits - 1) } else { out.int(half, 0) };
    let funnel = if op == Op::Shl { Op::Fshl } else { Op::Fshr };
    // Only the low half of the amount counts, and it may be a constant where the whole is not.
    let amount = out.halves(amount).0;
    let (from, into) = match out.dag.signed(amount).filter(|&amount| amount >= 0) {
        Some(amount) if amount >= bits => (fill(out), out.with(op, from, amount - bits)),
        Some(amount) => {
            let by = out.int(half, amount);
            (out.binary(op, from, by), out.op(funnel, half, &[high, low, by]))
        }
        None if !out.has(op, out.alu, &[out.alu; 2]) => return shift_loop(out, value),
        None => {
            let within = out.with(Op::And, amount, bits - 1);
            let beyond = out.with(Op::And, amount, bits);
            let is_far = out.compare_with(CondCode::Ne, beyond, 0);
            let moved = out.binary(op, from, within);
            let mixed = out.op(funnel, half, &[high, low, amount]);
            let fill = fill(out);
            (out.select(is_far, fill, moved), out.select(is_far, moved, mixed))
        }
    };
    Some(if op == Op::Shl { out.pair(from, into) } else { out.pair(into, from) })
}

fn count_halves(out: &mut Legalizer<'_, '_>, op: Op, input: Value) -> Value {
    let (low, high) = out.halves(input);
    let (first, second, sure) = match op {
        Op::Ctpop => {
            let low = out.unary(op, low);
            let high = out.unary(op, high);
            return out.binary(Op::Add, low, high);
        }
        Op::Ctlz | Op::CtlzZeroUndef => (high, low, Op::CtlzZeroUndef),
        _ => (low, high, Op::CttzZeroUndef),
    };
    let is_empty = out.compare_with(CondCode::Eq, first, 0);
    let near = out.unary(sure, first);
    let far = out.unary(op, second);
    let far = out.with(Op::Add, far, out.dag.vt(low).bits().into());
    out.select(is_empty, far, near)
}

fn fill_above(out: &mut Legalizer<'_, '_>, low: Value, extension: Extension) -> Value {
    let half = out.dag.vt(low);
    match extension {
        Extension::Any => out.undef(half),
        Extension::Zero => out.int(half, 0),
        Extension::Sign => out.with(Op::Sra, low, i64::from(half.bits()) - 1),
    }
}

fn extend_to_halves(out: &mut Legalizer<'_, '_>, input: Value, half: Vt, extension: Extension) -> (Value, Value) {
    if out.dag.vt(input) > half {
        let whole = extend_carrier(out, input, extension);
        return out.halves(whole);
    }
    let low = out.resize(input, half, extension);
    (low, fill_above(out, low, extension))
}

fn sign_extend_halves(out: &mut Legalizer<'_, '_>, input: Value, bits: u32) -> (Value, Value) {
    let (low, high) = out.halves(input);
    let half = out.dag.vt(low);
    if bits > half.bits() {
        return (low, out.sign_extend_in_reg(high, bits - half.bits()));
    }
    let low = out.sign_extend_in_reg(low, bits);
    (low, fill_above(out, low, Extension::Sign))
}

/// The comparison as one of a single half's width, if it can be.
pub fn compare_by_one_half(out: &mut Legalizer<'_, '_>, code: CondCode, left: Value, right: Value) -> Option<Value> {
    let left = out.halves(left);
    let right = out.halves(right);
    if code.is_equality() {
        let low = out.binary(Op::Xor, left.0, right.0);
        let high = out.binary(Op::Xor, left.1, right.1);
        let any = out.binary(Op::Or, low, high);
        return Some(out.compare_with(code, any, 0));
    }
    let least = if matches!(code.signed(), CondCode::Lt | CondCode::Ge) { 0 } else { -1 };
    (out.dag.signed(right.0) == Some(least)).then(|| out.compare(code, left.1, right.1))
}

fn compare_halves(out: &mut Legalizer<'_, '_>, code: CondCode, left: Value, right: Value) -> Value {
    match comparisons::compare(out, Comparison { code, left, right }, |out, last| out.covers(last)) {
        Some(Chained::Simple(truth)) => return truth,
        Some(Chained::Last(last, is_inverted)) => {
            let truth = out.lower_operation(last);
            let truth = out.with(Op::Xor, truth, is_inverted.into());
            return out.held(Vt::I1, truth);
        }
        None => {}
    }
    compare_by_one_half(out, code, left, right).unwrap_or_else(|| {
        let left = out.halves(left);
        let right = out.halves(right);
        let by_low = out.compare(code.unsigned(), left.0, right.0);
        let by_high = out.compare(code, left.1, right.1);
        let is_tied = out.compare(CondCode::Eq, left.1, right.1);
        out.select(is_tied, by_low, by_high)
    })
}

/// Where the low `low_bytes` of an integer in memory are, and the rest, with their accesses.
pub fn split_access(
    out: &mut Legalizer<'_, '_>,
    address: Value,
    access: Access,
    low_bytes: u32,
) -> [(Value, Access); 2] {
    let high_bytes = access.memory.bytes() - low_bytes;
    let (low_at, high_at) = if out.dag.is_big_endian { (high_bytes, 0) } else { (0, low_bytes) };
    [(low_at, low_bytes), (high_at, high_bytes)]
        .map(|(at, bytes)| (out.offset(address, at.into()), access.piece(Vt::int(bytes * 8), at.into())))
}

fn load_halves(out: &mut Legalizer<'_, '_>, half: Vt, address: Value, access: Access) -> (Value, Value) {
    if access.memory <= half {
        let low = out.load(half, address, access);
        return (low, fill_above(out, low, access.extension));
    }
    let [low, high] = split_access(out, address, access, half.bytes());
    (out.load(half, low.0, low.1.extended(Extension::Any)), out.load(half, high.0, high.1))
}

fn store_halves(out: &mut Legalizer<'_, '_>, stored: Value, address: Value, access: Access) -> Value {
    let (low, high) = out.halves(stored);
    if access.memory <= out.dag.vt(low) {
        return out.store(low, address, access);
    }
    let places = split_access(out, address, access, out.dag.vt(low).bytes());
    // The high half is the last to be computed, so an accumulator still holds it. Only stepping needs the other order.
    let steps = || out.target().selection.roots.iter().any(|root| root.op.steps());
    if out.dag.tuning.stores_high_half_first && (access.volatile || !steps()) {
        out.store(high, places[1].0, places[1].1);
        return out.store(low, places[0].0, places[0].1);
    }
    out.store(low, places[0].0, places[0].1);
    out.store(high, places[1].0, places[1].1)
}
