//! What the integer operations compute, at up to 64 bits.

use crate::Op;

/// The number with its low `bits` set.
#[inline]
pub const fn low_mask(bits: u32) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}

/// The low `bits` of `value`, as a signed number.
#[inline]
pub const fn sign_extend(value: i64, bits: u32) -> i64 {
    if bits >= 64 || bits == 0 { value } else { value << (64 - bits) >> (64 - bits) }
}

/// Applies an integer operation to operands of `bits`. They and the result are sign-extended, but a truth value is
/// 0 or 1. Gives `None` for an undefined result, and for an operation that needs more than this to be computed.
#[inline]
pub fn evaluate(op: Op, bits: u32, operands: &[i64]) -> Option<i64> {
    match *operands {
        [left, right] if op.is_test() => overflows(op, bits, left, right).map(i64::from),
        [value] => unary(op, bits, value).map(|result| sign_extend(result, bits)),
        [left, right] => binary(op, bits, left, right).map(|result| sign_extend(result, bits)),
        [high, low, amount] => funnel(op, bits, high, low, amount).map(|result| sign_extend(result, bits)),
        _ => None,
    }
}

#[inline]
fn unary(op: Op, bits: u32, value: i64) -> Option<i64> {
    let unsigned = value as u64 & low_mask(bits);
    Some(match op {
        Op::Abs => value.wrapping_abs(),
        Op::Ctpop => unsigned.count_ones().into(),
        Op::Ctlz | Op::CtlzZeroUndef => (unsigned.leading_zeros() - (64 - bits)).into(),
        Op::Cttz | Op::CttzZeroUndef => unsigned.trailing_zeros().min(bits).into(),
        Op::Bswap => value.swap_bytes() >> (64 - bits),
        Op::BitReverse => value.reverse_bits() >> (64 - bits),
        Op::Freeze => value,
        _ => return None,
    })
}

#[inline]
fn binary(op: Op, bits: u32, left: i64, right: i64) -> Option<i64> {
    let mask = low_mask(bits);
    let (unsigned_left, unsigned_right) = (left as u64 & mask, right as u64 & mask);
    let amount = (unsigned_right < u64::from(bits)).then_some(unsigned_right);
    let saturate = |wide: i128| wide.clamp(-1 - i128::from(mask >> 1), i128::from(mask >> 1)) as i64;
    Some(match op {
        Op::Add => left.wrapping_add(right),
        Op::Sub => left.wrapping_sub(right),
        Op::Mul => left.wrapping_mul(right),
        Op::MulHs => ((i128::from(left) * i128::from(right)) >> bits) as i64,
        Op::MulHu => ((u128::from(unsigned_left) * u128::from(unsigned_right)) >> bits) as i64,
        Op::SDiv => left.checked_div(right)?,
        Op::SRem => left.checked_rem(right)?,
        Op::UDiv => unsigned_left.checked_div(unsigned_right)? as i64,
        Op::URem => unsigned_left.checked_rem(unsigned_right)? as i64,
        Op::And => left & right,
        Op::Or => left | right,
        Op::Xor => left ^ right,
        Op::Shl => left << amount?,
        Op::Srl => (unsigned_left >> amount?) as i64,
        Op::Sra => left >> amount?,
        Op::Rotl => funnel(Op::Fshl, bits, left, left, right)?,
        Op::Rotr => funnel(Op::Fshr, bits, left, left, right)?,
        Op::SMin => left.min(right),
        Op::SMax => left.max(right),
        Op::UMin => unsigned_left.min(unsigned_right) as i64,
        Op::UMax => unsigned_left.max(unsigned_right) as i64,
        Op::AverageUp => ((u128::from(unsigned_left) + u128::from(unsigned_right) + 1) >> 1) as i64,
        Op::AverageDown => unsigned_left.midpoint(unsigned_right) as i64,
        Op::SAverageUp => ((i128::from(left) + i128::from(right) + 1) >> 1) as i64,
        Op::SAverageDown => ((i128::from(left) + i128::from(right)) >> 1) as i64,
        Op::UDistance => unsigned_left.abs_diff(unsigned_right) as i64,
        Op::SDistance => left.abs_diff(right) as i64,
        Op::MulRound => ((((i128::from(left) * i128::from(right)) >> bits.checked_sub(2)?) + 1) >> 1) as i64,
        Op::SAddSat => saturate(i128::from(left) + i128::from(right)),
        Op::SSubSat => saturate(i128::from(left) - i128::from(right)),
        Op::SShlSat => saturate(i128::from(left) << amount?),
        Op::UAddSat => unsigned_left.saturating_add(unsigned_right).min(mask) as i64,
        Op::USubSat => unsigned_left.saturating_sub(unsigned_right) as i64,
        Op::UShlSat => (u128::from(unsigned_left) << amount?).min(mask.into()) as i64,
        _ => return None,
    })
}

fn funnel(op: Op, bits: u32, high: i64, low: i64, amount: i64) -> Option<i64> {
    let mask = low_mask(bits);
    let joined = u128::from(high as u64 & mask) << bits | u128::from(low as u64 & mask);
    let amount = (amount as u64 & mask) % u64::from(bits);
    match op {
        Op::Fshl => Some((joined << amount >> bits) as i64),
        Op::Fshr => Some((joined >> amount) as i64),
        _ => None,
    }
}

fn overflows(op: Op, bits: u32, left: i64, right: i64) -> Option<bool> {
    let mask = low_mask(bits);
    let (unsigned_left, unsigned_right) = (u128::from(left as u64 & mask), u128::from(right as u64 & mask));
    let misfits = |wide: i128| i128::from(sign_extend(wide as i64, bits)) != wide;
    Some(match op {
        Op::SAddO => misfits(i128::from(left) + i128::from(right)),
        Op::SSubO => misfits(i128::from(left) - i128::from(right)),
        Op::SMulO => misfits(i128::from(left) * i128::from(right)),
        Op::UAddO => unsigned_left + unsigned_right > mask.into(),
        Op::USubO => unsigned_left < unsigned_right,
        Op::UMulO => unsigned_left * unsigned_right > mask.into(),
        _ => return None,
    })
}
