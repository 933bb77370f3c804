//! Logic, counting and moving bits, and changes of width.

use ops::{Access, CondCode, Extension, Op, Vt, low_mask};

use super::arithmetic::sign_bit;
use super::parts;
use crate::dag::{Emit, Jump, Value};
use crate::legalize::Legalizer;
use crate::legalize::stack::stack_slot;

pub fn by_complements(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, _, [left, right]) = parts(out, value)?;
    if op == Op::Xor {
        let either = out.binary(Op::Or, left, right);
        let both = out.binary(Op::And, left, right);
        let not_both = out.not(both);
        return Some(out.binary(Op::And, either, not_both));
    }
    let left = out.not(left);
    let right = out.not(right);
    let opposite = out.binary(if op == Op::And { Op::Or } else { Op::And }, left, right);
    Some(out.not(opposite))
}

pub fn by_sums(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, _, [left, right]) = parts(out, value)?;
    let sum = out.binary(Op::Add, left, right);
    let other = out.binary(if op == Op::And { Op::Or } else { Op::And }, left, right);
    let excess = if op == Op::Xor { out.binary(Op::Add, other, other) } else { other };
    Some(out.binary(Op::Sub, sum, excess))
}

/// Runs of `width` ones and as many zeros, ones lowest.
fn stripes(width: u32) -> i64 {
    (u64::MAX / ((1 << width) + 1)) as i64
}

pub fn count_in_parallel(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [input]) = parts(out, value).filter(|(_, vt, _)| (8..=64).contains(&vt.bits()))?;
    let sums = count_within(out, input, vt.bits());
    Some(out.with(Op::And, sums, 0xff))
}

/// A product adds the counts of all bytes up in the top one.
pub fn count_by_product(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [input]) = parts(out, value).filter(|&(_, vt, _)| matches!(vt, Vt::I32 | Vt::I64))?;
    let sums = count_within(out, input, 8);
    let total = out.with(Op::Mul, sums, i64::from_ne_bytes([1; 8]));
    Some(out.with(Op::Srl, total, (vt.bits() - 8).into()))
}

/// The low byte of each field of `bits` gets the number of its ones.
fn count_within(out: &mut Legalizer<'_, '_>, mut sums: Value, bits: u32) -> Value {
    for width in (0..bits.ilog2()).map(|step| 1 << step) {
        let mut upper = out.with(Op::Srl, sums, width.into());
        if width < 4 {
            upper = out.with(Op::And, upper, stripes(width));
            sums = if width == 2 { out.with(Op::And, sums, stripes(width)) } else { sums };
        }
        sums = out.binary(if width == 1 { Op::Sub } else { Op::Add }, sums, upper);
        sums = if width == 4 { out.with(Op::And, sums, stripes(width)) } else { sums };
    }
    sums
}

pub fn count_loop(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [input]) = parts(out, value).filter(|(_, vt, _)| !vt.is_vector())?;
    let (test, [rest, count]) = out.block([vt; 2]);
    let (body, []) = out.block([]);
    let (done, []) = out.block([]);
    let zero = out.int(vt, 0);
    out.jump(test, &[input, zero]);
    out.enter(test);
    let goes_on = out.compare_with(CondCode::Ne, rest, 0);
    out.branch(goes_on, Jump::to(body, &[]), Jump::to(done, &[]));
    out.enter(body);
    let below = out.with(Op::Add, rest, -1);
    let next = [out.binary(Op::And, rest, below), out.with(Op::Add, count, 1)];
    out.jump(test, &next);
    out.enter(done);
    out.charge(2 * vt.bits());
    Some(count)
}

pub fn zeros_if_any(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input]) = parts(out, value)?;
    let count = out.unary(if op == Op::Ctlz { Op::CtlzZeroUndef } else { Op::CttzZeroUndef }, input);
    let is_zero = out.compare_with(CondCode::Eq, input, 0);
    let all = out.int(vt, vt.bits().into());
    Some(out.select(is_zero, all, count))
}

pub fn zeros_even_of_zero(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, _, [input]) = parts(out, value)?;
    Some(out.unary(if op == Op::CtlzZeroUndef { Op::Ctlz } else { Op::Cttz }, input))
}

pub fn zeros_by_count(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input]) = parts(out, value)?;
    let zeros = if matches!(op, Op::Cttz | Op::CttzZeroUndef) {
        let below = out.with(Op::Add, input, -1);
        let absent = out.not(input);
        out.binary(Op::And, below, absent)
    } else {
        let smeared = (0..vt.bits().ilog2()).fold(input, |smeared, step| {
            let shifted = out.with(Op::Srl, smeared, 1 << step);
            out.binary(Op::Or, smeared, shifted)
        });
        out.not(smeared)
    };
    Some(out.unary(Op::Ctpop, zeros))
}

/// The lowest one shifts a de Bruijn sequence, whose top bits then differ for each position, and index a table.
pub fn zeros_by_table(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [input]) = parts(out, value).filter(|_| !out.optimizes_size() && out.dag.word_shift == 0)?;
    let sequence: u64 = match vt {
        Vt::I32 => 0x077c_b531,
        Vt::I64 => 0x0218_a392_cd3d_5dbf,
        _ => return None,
    };
    let (bits, pointer) = (vt.bits(), out.dag.pointer);
    let spare = bits - bits.ilog2();
    let mut table = vec![0; bits as usize];
    (0..bits).for_each(|zeros| table[((sequence << zeros & low_mask(bits)) >> spare) as usize] = zeros as u8);
    let table = out.dag.info.pooled(&table, bits);
    let table = out.dag.global_address(table, 0);
    let negated = out.negate(input);
    let lowest = out.binary(Op::And, input, negated);
    let shifted = out.with(Op::Mul, lowest, sequence as i64);
    let top = out.with(Op::Srl, shifted, spare.into());
    let index = out.resize(top, pointer, Extension::Zero);
    let address = out.binary(Op::Add, table, index);
    Some(out.load(vt, address, Access { invariant: true, ..Access::new(Vt::I8, 1) }.extended(Extension::Zero)))
}

pub fn reverse_by_swaps(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input]) = parts(out, value).filter(|(_, vt, _)| vt.bits() <= 64 && vt.bits().is_power_of_two())?;
    let (start, steps) = match op {
        Op::Bswap => (input, 3..vt.bits().ilog2()),
        _ if vt.bits() > 8 => (out.unary(Op::Bswap, input), 0..3),
        _ => (input, 0..vt.bits().ilog2()),
    };
    Some(steps.map(|step| 1 << step).fold(start, |bits, width: u32| {
        if 2 * width == vt.bits() {
            return out.with(Op::Rotl, bits, width.into());
        }
        let upper = out.with(Op::Srl, bits, width.into());
        let lower = out.with(Op::And, bits, stripes(width));
        let lowered = out.with(Op::And, upper, stripes(width));
        let raised = out.with(Op::Shl, lower, width.into());
        out.binary(Op::Or, lowered, raised)
    }))
}

pub fn resize_in_register(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input]) = parts(out, value)?;
    let bits = out.type_of(input).bits();
    if bits == 1 {
        let set = out.int(vt, if op == Op::SignExtend { -1 } else { 1 });
        let clear = out.int(vt, 0);
        return Some(out.select(input, set, clear));
    }
    Some(match op {
        Op::Truncate if vt.bits() == 1 => {
            let low = out.with(Op::And, input, 1);
            out.compare_with(CondCode::Ne, low, 0)
        }
        Op::Truncate => return None,
        Op::AnyExtend => out.op(Op::ZeroExtend, vt, &[input]),
        _ => {
            let wide = out.op(Op::AnyExtend, vt, &[input]);
            if op == Op::ZeroExtend { out.low_bits(wide, bits) } else { out.sign_extend_in_reg(wide, bits) }
        }
    })
}

pub fn resize_in_memory(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [input]) =
        parts(out, value).filter(|(op, vt, _)| matches!(op, Op::Truncate | Op::AnyExtend) && !vt.is_vector())?;
    let from = out.type_of(input);
    let slot = stack_slot(out, vt.max(from));
    let place = |out: &mut Legalizer<'_, '_>, own: Vt| {
        let offset = if out.dag.is_big_endian { vt.max(from).bytes() - own.bytes() } else { 0 };
        (out.offset(slot, offset.into()), Access::new(own, own.bytes().into()))
    };
    let written = place(out, from);
    let read = place(out, vt);
    out.store(input, written.0, written.1);
    out.charge(4);
    Some(out.load(vt, read.0, read.1))
}

pub fn sign_by_shifts(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [input]) = parts(out, value)?;
    let spare = i64::from(vt.bits() - out.dag[value].width());
    let raised = out.with(Op::Shl, input, spare);
    Some(out.with(Op::Sra, raised, spare))
}

pub fn sign_by_subtraction(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [input]) = parts(out, value).filter(|(_, vt, _)| vt.bits() <= 64)?;
    let bits = out.dag[value].width();
    let sign = (low_mask(bits - 1) + 1) as i64;
    let kept = out.with(Op::And, input, sign - 1);
    let negative = out.with(Op::And, input, sign);
    debug_assert!(bits < vt.bits());
    Some(out.binary(Op::Sub, kept, negative))
}

/// The value with its sign bit turned over, which exchanges the signed and the unsigned order.
pub fn flip_sign(out: &mut Legalizer<'_, '_>, value: Value) -> Value {
    let vt = out.type_of(value);
    let op = Op::Xor;
    let sign = sign_bit(out, vt);
    let op = if out.has(op, vt, &[vt, vt]) { op } else { Op::Add };
    out.binary(op, value, sign)
}
