//! Ways that only vectors have: neighbouring lanes taken together, and tables that fit a register.

use ops::{CondCode, Op, Vt, low_mask};

use super::parts;
use crate::dag::{Emit, Value};
use crate::legalize::vector::shuffle::single_shuffle;
use crate::legalize::{Lanes, Legalizer};

/// The legal vector of the same size with lanes of `bits`.
fn view(out: &Legalizer<'_, '_>, vt: Vt, bits: u32) -> Option<Vt> {
    let view = Some(vt).filter(|vt| vt.is_vector() && !vt.is_scalable() && vt.bits() >= 8 && bits >= 8)?;
    Some(Vt::int(bits).with_lanes(view.total_bits() / bits)).filter(|&view| view.is_vector() && out.is_legal(view))
}

/// Does the lower and the upper lane of each pair apart, in lanes twice as wide. No lane moves far.
pub fn by_pairs(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, operands) = parts::<2>(out, value)?;
    let (wide, bits) = (view(out, vt, 2 * vt.bits())?, i64::from(vt.bits()));
    let [left, right] = operands.map(|operand| out.bitcast(operand, wide));
    let is_signed = matches!(op, Op::Sra | Op::MulHs);
    let upper = |out: &mut Legalizer<'_, '_>, pair| out.with(if is_signed { Op::Sra } else { Op::Srl }, pair, bits);
    let lower = |out: &mut Legalizer<'_, '_>, pair| match is_signed {
        true => out.sign_extend_in_reg(pair, vt.bits()),
        false => out.low_bits(pair, vt.bits()),
    };
    let alone = |out: &mut Legalizer<'_, '_>, pair| out.with(Op::And, pair, -1 << bits);
    let (low, high) = match op {
        Op::Mul => ([left, right], [alone(out, left), upper(out, right)]),
        Op::Shl => ([left, out.low_bits(right, vt.bits())], [alone(out, left), upper(out, right)]),
        Op::Srl | Op::Sra => {
            ([lower(out, left), out.low_bits(right, vt.bits())], [left, out.with(Op::Srl, right, bits)])
        }
        _ => ([lower(out, left), lower(out, right)], [upper(out, left), upper(out, right)]),
    };
    let is_high = matches!(op, Op::MulHu | Op::MulHs);
    let [low, high] = [low, high].map(|operands| out.op(if is_high { Op::Mul } else { op }, wide, &operands));
    let low = if is_high { out.with(Op::Srl, low, bits) } else { low };
    let [low, high] = [low, high].map(|half| out.bitcast(half, vt));
    let is_upper = |lane: u32| i64::from(lane % 2 != u32::from(out.dag.is_big_endian));
    let lanes: Lanes = (0..vt.lanes()).map(|lane| i64::from(lane) + is_upper(lane) * i64::from(vt.lanes())).collect();
    Some(out.shuffle(low, high, &lanes))
}

/// One shift by a constant for each bit of the amounts, from the top.
pub fn shift_by_bits(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [mut shifted, amounts]) = parts(out, value).filter(|(_, vt, _)| vt.is_vector() && vt.bits() >= 8)?;
    let steps = vt.bits().ilog2();
    // What a shift of wider lanes moves over stays below the bits that count.
    let whole = view(out, vt, 2 * vt.bits()).unwrap_or(vt);
    let pairs = out.bitcast(amounts, whole);
    let raised = out.with(Op::Shl, pairs, (vt.bits() - steps).into());
    let mut bits = out.bitcast(raised, vt);
    for step in (0..steps).rev() {
        let (is_set, further) = (out.compare_with(CondCode::Lt, bits, 0), out.with(op, shifted, 1 << step));
        shifted = out.select(is_set, further, shifted);
        bits = if step > 0 { out.binary(Op::Add, bits, bits) } else { bits };
    }
    Some(shifted)
}

/// `entry` of each byte, which must be below 16.
fn look_up(out: &mut Legalizer<'_, '_>, bytes: Value, entry: impl Fn(u8) -> u32) -> Option<Value> {
    let vt = Some(out.dag.vt(bytes)).filter(|vt| vt.is_vector() && vt.bits() == 8 && vt.lanes() >= 16)?;
    let is_segmented = out.dag.tuning.segment_bits >= 128 && out.has(Op::SegmentPermute, vt, &[vt; 2]);
    let op =
        if is_segmented { Op::SegmentPermute } else { Some(Op::Permute).filter(|&op| out.has(op, vt, &[vt; 2]))? };
    let table: Lanes = (0..vt.lanes()).map(|lane| entry(lane as u8 % 16).into()).collect();
    let table = out.dag.vector_constant(vt, &table);
    Some(out.op(op, vt, &[table, bytes]))
}

pub fn shift_by_product(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, _, [input, amounts]) = parts(out, value).filter(|(op, ..)| *op == Op::Shl)?;
    let powers = look_up(out, amounts, |amount| 1 << amount)?;
    Some(out.binary(Op::Mul, input, powers))
}

/// Looks up both halves of each byte, and joins the answers.
pub fn by_half_bytes(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [mut input]) = parts(out, value)?;
    let bytes = view(out, vt, 8).filter(|&bytes| bytes == vt || op == Op::BitReverse)?;
    let (entry, join): (fn(u8) -> u32, Op) = match op {
        Op::Ctpop => (u8::count_ones, Op::Add),
        Op::Ctlz | Op::CtlzZeroUndef => (u8::leading_zeros, Op::UMin),
        Op::Cttz | Op::CttzZeroUndef => (u8::trailing_zeros, Op::UMin),
        Op::BitReverse => (|byte| byte.reverse_bits().into(), Op::Or),
        _ => return None,
    };
    if bytes != vt {
        let swapped = out.unary(Op::Bswap, input);
        input = out.bitcast(swapped, bytes);
    }
    let halves = [out.low_bits(input, 4), out.with(Op::Srl, input, 4)];
    let answers = [look_up(out, halves[0], entry)?, look_up(out, halves[1], |half| entry(half << 4))?];
    let joined = out.op(join, bytes, &answers);
    Some(out.bitcast(joined, vt))
}

pub fn count_by_bytes(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [input]) = parts(out, value)?;
    let bytes = view(out, vt, 8).filter(|&bytes| bytes != vt)?;
    let bytes = out.bitcast(input, bytes);
    let counts = out.unary(Op::Ctpop, bytes);
    Some(out.op(Op::GroupSumU, vt, &[counts]))
}

/// The zeros of the far half count only if the near half is all zeros.
pub fn zeros_by_halves(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input]) = parts(out, value)?;
    let (halves, bits) = (view(out, vt, vt.bits() / 2)?, vt.bits() / 2);
    let is_leading = matches!(op, Op::Ctlz | Op::CtlzZeroUndef);
    let narrow = out.bitcast(input, halves);
    let counts = out.unary(if is_leading { Op::Ctlz } else { Op::Cttz }, narrow);
    let counts = out.bitcast(counts, vt);
    let (lower, upper) = (out.low_bits(counts, bits), out.with(Op::Srl, counts, bits.into()));
    let (near, far) = if is_leading { (upper, lower) } else { (lower, upper) };
    let (is_empty, zero) = (out.compare_with(CondCode::Eq, near, bits.into()), out.int(vt, 0));
    let more = out.select(is_empty, far, zero);
    Some(out.binary(Op::Add, near, more))
}

/// The exponent of a lane as a floating-point number tells where its top bit is. That may raise the inexact exception.
pub fn zeros_by_conversion(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    const BIAS: i64 = 127;
    const FRACTION_BITS: i64 = 23;
    let (op, vt, [input]) =
        parts(out, value).filter(|(_, vt, _)| vt.is_vector() && vt.bits() == 32 && !out.dag.is_strict)?;
    let float = vt.with_element(Vt::F32);
    let whole = if matches!(op, Op::Ctlz | Op::CtlzZeroUndef) { Op::Ctlz } else { Op::Cttz };
    if !out.is_legal(float)
        || !out.has(Op::SintToFp, float, &[vt])
        || [whole, Op::Ctpop].into_iter().any(|op| out.has(op, vt, &[vt]))
    {
        return None;
    }
    // A cleared bit just below the top one keeps the number from being rounded up to the next power of two.
    let others = if whole == Op::Ctlz { out.with(Op::Srl, input, 1) } else { out.with(Op::Add, input, -1) };
    let others = out.not(others);
    let kept = out.binary(Op::And, others, input);
    let number = out.op(Op::SintToFp, float, &[kept]);
    let bits = out.bitcast(number, vt);
    let exponent = out.with(Op::Srl, bits, FRACTION_BITS);
    let count = if whole == Op::Ctlz {
        // The sign lies above the exponent, and so takes the count of a negative lane down to nothing.
        let halves = view(out, vt, 16).filter(|&halves| out.has(Op::USubSat, halves, &[halves; 2])).unwrap_or(vt);
        let top = out.int(vt, BIAS + 31);
        let [top, exponent] = [top, exponent].map(|it| out.bitcast(it, halves));
        let count = out.binary(Op::USubSat, top, exponent);
        out.bitcast(count, vt)
    } else {
        let count = out.with(Op::Sub, exponent, BIAS);
        out.with(Op::And, count, low_mask(8) as i64)
    };
    Some(if op == whole { out.with(Op::UMin, count, 32) } else { count })
}

/// A rotation by whole bytes, if one instruction moves them.
pub fn rotate_by_shuffle(out: &mut Legalizer<'_, '_>, input: Value, up: u32) -> Option<Value> {
    let vt = out.dag.vt(input);
    let bytes = view(out, vt, 8).filter(|_| up.is_multiple_of(8))?;
    let size = vt.bits() / 8;
    let distance = if out.dag.is_big_endian { up / 8 } else { size - up / 8 };
    let lanes: Lanes = (0..bytes.lanes()).map(|at| (at / size * size + (at + distance) % size).into()).collect();
    let input = out.bitcast(input, bytes);
    let looks_up = out.has(Op::SegmentPermute, bytes, &[bytes; 2]);
    let moved = if looks_up { out.shuffle(input, input, &lanes) } else { single_shuffle(out, input, input, &lanes)? };
    Some(out.bitcast(moved, vt))
}
