//! The operations of behaviours, and what each computes. All are total.

use base::Wide;
use ops::{CondCode, Op, sign_extend};
use serde::{Deserialize, Serialize};

use super::FloatOp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operation {
    /// A generic operation on integers of one width, which the result has too unless it is a truth value. Only those
    /// of [`Operation::is_wide`] take more than 64 bits.
    ///
    /// What the operation leaves undefined is as in SMT-LIB: a shift by the width or more shifts everything out, a
    /// division by zero gives all ones (1 for a negative dividend) and leaves the dividend, and a quotient wraps.
    Int(Op),
    /// One of [`CondCode::INTEGER`].
    Compare(CondCode),
    /// A truth value, the value if it holds, the value if not.
    Select,
    /// The bits from this one up. All of them lie within the operand.
    Extract(u32),
    /// The low part, then the high part.
    Concat,
    ZeroExtend,
    SignExtend,
    /// The last operand is the mode of rounding.
    Float(FloatOp),
    /// The exceptions that the same operation raises.
    FloatStatus(FloatOp),
}

impl Operation {
    /// Whether `op` can be an [`Operation::Int`], and then how many operands it takes.
    pub fn integer_arity(op: Op) -> Option<usize> {
        use Op::*;
        match op {
            Abs | Ctpop | Ctlz | Cttz | Bswap | BitReverse => Some(1),
            MulHs | MulHu | Rotl | Rotr | SMin | SMax | UMin | UMax => Some(2),
            AverageUp | AverageDown | SAverageUp | SAverageDown | UDistance | SDistance => Some(2),
            SAddSat | UAddSat | SSubSat | USubSat | SAddO | UAddO | SSubO | USubO | SMulO | UMulO => Some(2),
            Fshl | Fshr => Some(3),
            _ => Self::is_wide(op).then_some(2),
        }
    }

    /// Whether an [`Operation::Int`] of `op` may have any width.
    pub fn is_wide(op: Op) -> bool {
        use Op::*;
        matches!(op, Add | Sub | Mul | SDiv | UDiv | SRem | URem | And | Or | Xor | Shl | Srl | Sra)
    }

    /// The result, which has `bits`.
    pub fn evaluate(self, bits: u32, operands: &[Wide]) -> Wide {
        let truth = |holds: bool| Wide::from_u128(1, holds.into());
        match self {
            Self::Int(op) if operands[0].bits() > 64 => wide(op, &operands[0], &operands[1]),
            Self::Int(op) => {
                let mut words = [0; 3];
                words.iter_mut().zip(operands).for_each(|(word, operand)| *word = operand.low_u128() as u64);
                Wide::from_words(bits, [Self::on_words(op, operands[0].bits(), words)])
            }
            Self::Compare(code) => truth(code.holds(Some(operands[0].compare(&operands[1], code.is_signed())))),
            Self::Select => operands[1 + usize::from(operands[0].is_zero())].clone(),
            Self::Extract(offset) => operands[0].extract(offset, bits),
            Self::Concat => {
                let high = operands[1].zero_extended(bits).shifted_left(operands[0].bits());
                high.bitwise(&operands[0].zero_extended(bits), |high, low| high | low)
            }
            Self::ZeroExtend => operands[0].zero_extended(bits),
            Self::SignExtend => operands[0].sign_extended(bits),
            Self::Float(op) | Self::FloatStatus(op) => {
                let mut numbers = [0; 4];
                numbers.iter_mut().zip(operands).for_each(|(number, operand)| *number = operand.low_u128());
                let (result, status) = op.evaluate(&numbers[..operands.len()]);
                Wide::from_u128(bits, if self == Self::Float(op) { result } else { status.into() })
            }
        }
    }

    /// An [`Operation::Int`] on operands of at most 64 `bits`. The bits above those of its result mean nothing.
    #[inline]
    pub fn on_words(op: Op, bits: u32, words: [u64; 3]) -> u64 {
        let numbers = words.map(|word| sign_extend(word as i64, bits));
        let [left, right, _] = numbers;
        let count = Self::integer_arity(op).unwrap_or(2);
        ops::evaluate(op, bits, &numbers[..count]).unwrap_or_else(|| match op {
            Op::Sra => left >> 63,
            Op::SDiv | Op::UDiv if right == 0 => 2 * i64::from(op == Op::SDiv && left < 0) - 1,
            Op::SRem | Op::URem if right == 0 => left,
            Op::SDiv => left.wrapping_neg(),
            _ => 0,
        }) as u64
    }
}

fn wide(op: Op, left: &Wide, right: &Wide) -> Wide {
    let amount = || right.to_i64().and_then(|amount| u32::try_from(amount).ok()).unwrap_or(u32::MAX).min(left.bits());
    let signed = |value: Wide, is_negative: bool| if is_negative { value.wrapping_neg() } else { value };
    let magnitude = |value: &Wide| signed(value.clone(), value.is_negative());
    match op {
        Op::Add => left.wrapping_add(right),
        Op::Sub => left.wrapping_sub(right),
        Op::Mul => left.wrapping_mul(right),
        Op::And => left.bitwise(right, |left, right| left & right),
        Op::Or => left.bitwise(right, |left, right| left | right),
        Op::Xor => left.bitwise(right, |left, right| left ^ right),
        Op::Shl => left.shifted_left(amount()),
        Op::Srl | Op::Sra => left.shifted_right(amount(), op == Op::Sra),
        Op::UDiv => divide(left, right).0,
        Op::URem => divide(left, right).1,
        Op::SDiv => signed(divide(&magnitude(left), &magnitude(right)).0, left.is_negative() != right.is_negative()),
        Op::SRem => signed(divide(&magnitude(left), &magnitude(right)).1, left.is_negative()),
        _ => unreachable!("the compiler of behaviours keeps `{}` within 64 bits", op.name()),
    }
}

/// The unsigned quotient and remainder, a bit at a time.
fn divide(dividend: &Wide, divisor: &Wide) -> (Wide, Wide) {
    let bits = dividend.bits();
    let doubled = |value: &Wide, low: bool| value.shifted_left(1).wrapping_add(&Wide::from_u128(bits, low.into()));
    (0..bits).rev().fold((Wide::zero(bits), Wide::zero(bits)), |(quotient, before), position| {
        let rest = doubled(&before, dividend.bit(position));
        let goes = before.is_negative() || rest.compare(divisor, false).is_ge();
        (doubled(&quotient, goes), if goes { rest.wrapping_sub(divisor) } else { rest })
    })
}
