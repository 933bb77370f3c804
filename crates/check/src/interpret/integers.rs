//! Integer operations at any width, each from its definition.

use base::Wide;
use ops::Op;

use super::Lane;

pub fn truth(holds: bool) -> Wide {
    Wide::from_i64(1, holds.into())
}

fn from_bits(bits: u32, bit: impl Fn(u32) -> bool) -> Wide {
    let word = |start: u32| {
        (start..bits.min(start + 64)).fold(0, |word, index| word | u64::from(bit(index)) << (index - start))
    };
    Wide::from_words(bits, (0..bits).step_by(64).map(word))
}

fn magnitude(value: &Wide) -> Wide {
    if value.is_negative() { value.wrapping_neg() } else { value.clone() }
}

/// The unsigned quotient and remainder.
fn divide(dividend: &Wide, divisor: &Wide) -> (Wide, Wide) {
    let bits = dividend.bits();
    let divisor = divisor.zero_extended(bits + 1);
    let mut remainder = Wide::zero(bits + 1);
    let mut digits = vec![false; bits as usize];
    for bit in (0..bits).rev() {
        remainder = remainder.shifted_left(1).wrapping_add(&Wide::from_i64(bits + 1, dividend.bit(bit).into()));
        if remainder.compare(&divisor, false).is_ge() {
            (remainder, digits[bit as usize]) = (remainder.wrapping_sub(&divisor), true);
        }
    }
    (from_bits(bits, |bit| digits[bit as usize]), remainder.extract(0, bits))
}

/// The wrapped result of an overflow test's operation, and whether it differs from the exact one.
pub fn checked(op: Op, left: &Wide, right: &Wide) -> Option<(Wide, bool)> {
    let bits = left.bits();
    let is_signed = matches!(op, Op::SAddO | Op::SSubO | Op::SMulO);
    let widen =
        |value: &Wide| if is_signed { value.sign_extended(2 * bits + 1) } else { value.zero_extended(2 * bits + 1) };
    let exact = match op {
        Op::SAddO | Op::UAddO => widen(left).wrapping_add(&widen(right)),
        Op::SSubO | Op::USubO => widen(left).wrapping_sub(&widen(right)),
        Op::SMulO | Op::UMulO => widen(left).wrapping_mul(&widen(right)),
        _ => return None,
    };
    let wrapped = exact.extract(0, bits);
    let overflows = widen(&wrapped) != exact;
    Some((wrapped, overflows))
}

/// The least or the greatest signed number.
pub fn extreme(bits: u32, is_least: bool) -> Wide {
    from_bits(bits, |bit| (bit == bits - 1) == is_least)
}

/// What a reduction of no lanes gives.
pub fn identity(op: Op, bits: u32) -> Lane {
    match op {
        Op::Add | Op::Or | Op::Xor | Op::UMax => Some(Wide::zero(bits)),
        Op::Mul => Some(Wide::from_i64(bits, 1)),
        Op::And | Op::UMin => Some(Wide::from_i64(bits, -1)),
        Op::SMin | Op::SMax => Some(extreme(bits, op == Op::SMax)),
        _ => None,
    }
}

pub fn apply(op: Op, bits: u32, inputs: &[Wide]) -> Lane {
    match inputs {
        [value] => unary(op, bits, value),
        [left, right] => binary(op, bits, left, right),
        [high, low, amount] => {
            let amount =
                divide(&amount.zero_extended(bits + 32), &Wide::from_i64(bits + 32, bits.into())).1.low_u128() as u32;
            let start = if op == Op::Fshl { bits - amount } else { amount };
            Some(from_bits(
                bits,
                |bit| if start + bit < bits { low.bit(start + bit) } else { high.bit(start + bit - bits) },
            ))
        }
        _ => None,
    }
}

fn unary(op: Op, bits: u32, value: &Wide) -> Lane {
    let count = |count: usize| Wide::from_i64(bits, count as i64);
    Some(match op {
        Op::Truncate => value.extract(0, bits),
        Op::ZeroExtend | Op::Freeze => value.zero_extended(bits),
        Op::SignExtend => value.sign_extended(bits),
        Op::Abs => magnitude(value),
        Op::Ctpop => count((0..bits).filter(|&bit| value.bit(bit)).count()),
        Op::Ctlz => count((0..bits).rev().take_while(|&bit| !value.bit(bit)).count()),
        Op::Cttz => count((0..bits).take_while(|&bit| !value.bit(bit)).count()),
        Op::Bswap => from_bits(bits, |bit| value.bit(bits - 8 - bit / 8 * 8 + bit % 8)),
        Op::BitReverse => from_bits(bits, |bit| value.bit(bits - 1 - bit)),
        _ => return None,
    })
}

fn binary(op: Op, bits: u32, left: &Wide, right: &Wide) -> Lane {
    let amount =
        || right.zero_extended(bits + 1).to_i64().filter(|&amount| amount < bits.into()).map(|amount| amount as u32);
    let negated_if = |is_negative: bool, value: Wide| if is_negative { value.wrapping_neg() } else { value };
    let pick = |is_signed, wants_less| {
        if left.compare(right, is_signed).is_lt() == wants_less { left.clone() } else { right.clone() }
    };
    let saturated =
        |test, limit| checked(test, left, right).map(|(wrapped, overflows)| if overflows { limit } else { wrapped });
    let all_ones = Wide::from_i64(bits, -1);
    let signed_limit = extreme(bits, left.is_negative());
    Some(match op {
        Op::Add => left.wrapping_add(right),
        Op::Sub => left.wrapping_sub(right),
        Op::Mul => left.wrapping_mul(right),
        Op::And => left.bitwise(right, |left, right| left & right),
        Op::Or => left.bitwise(right, |left, right| left | right),
        Op::Xor => left.bitwise(right, |left, right| left ^ right),
        Op::Shl => left.shifted_left(amount()?),
        Op::Srl | Op::Sra => left.shifted_right(amount()?, op == Op::Sra),
        Op::UDiv => divide(left, right).0,
        Op::URem => divide(left, right).1,
        Op::SDiv => {
            negated_if(left.is_negative() != right.is_negative(), divide(&magnitude(left), &magnitude(right)).0)
        }
        Op::SRem => negated_if(left.is_negative(), divide(&magnitude(left), &magnitude(right)).1),
        Op::SMin | Op::SMax => pick(true, op == Op::SMin),
        Op::UMin | Op::UMax => pick(false, op == Op::UMin),
        Op::UAddSat => saturated(Op::UAddO, all_ones)?,
        Op::USubSat => saturated(Op::USubO, Wide::zero(bits))?,
        Op::SAddSat => saturated(Op::SAddO, signed_limit)?,
        Op::SSubSat => saturated(Op::SSubO, signed_limit)?,
        Op::SShlSat | Op::UShlSat => {
            let shifted = left.shifted_left(amount()?);
            let is_signed = op == Op::SShlSat;
            let limit = if is_signed { signed_limit } else { all_ones };
            if shifted.shifted_right(amount()?, is_signed) == *left { shifted } else { limit }
        }
        _ => return None,
    })
}
