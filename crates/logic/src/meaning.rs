//! What the generic integer operations compute, as terms.

use ops::Op;

use crate::term::{MAX_BITS, Term, Terms, mask};

/// The result of an operation on one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning {
    /// Where it is undefined, this is what the [`Kind`](crate::Kind) of term says, or the width for a count of zeros.
    pub value: Term,
    /// A truth value: whether the operation promises nothing for these operands.
    pub undefined: Term,
}

impl Terms {
    /// Applies an integer operation to one lane of each operand, for a result of `bits`.
    ///
    /// A truth value is given as 0 or 1, and one that is taken counts by its lowest bit. `AnyExtend` extends with zeros.
    /// Gives `None` for an operation that is not on integers, or that has a payload, such as `SetCc` (see
    /// [`Self::compare`]).
    pub fn operation(&self, op: Op, bits: u32, operands: &[Term]) -> Option<Meaning> {
        let value = match *operands {
            [left, right] if op.is_test() => self.zext(self.overflows(op, left, right)?, bits),
            [value] => self.unary(op, bits, value)?,
            [left, right] => self.binary(op, left, right)?,
            [condition, yes, no] if matches!(op, Op::Select | Op::VSelect) => {
                self.choose(self.bit(condition, 0), yes, no)
            }
            [high, low, amount] => self.funnel(op, high, low, amount)?,
            _ => return None,
        };
        Some(Meaning { value, undefined: self.undefined(op, operands) })
    }

    fn undefined(&self, op: Op, operands: &[Term]) -> Term {
        match (op, operands) {
            (Op::CtlzZeroUndef | Op::CttzZeroUndef, &[value]) => self.is_zero(value),
            (Op::UDiv | Op::URem, &[_, right]) => self.is_zero(right),
            (Op::SDiv | Op::SRem, &[left, right]) => self.or(self.is_zero(right), self.division_overflows(left, right)),
            (Op::Shl | Op::Srl | Op::Sra | Op::SShlSat | Op::UShlSat, &[left, amount]) => {
                let bits = self.bits(amount).max(8);
                self.ule(self.constant(bits, self.bits(left).into()), self.zext(amount, bits))
            }
            _ => self.truth(false),
        }
    }

    fn unary(&self, op: Op, bits: u32, value: Term) -> Option<Term> {
        let pieces = |size| self.regroup(&[value], size);
        let reversed = |size| pieces(size).into_iter().rev().collect::<Vec<_>>();
        Some(match op {
            Op::Freeze => value,
            Op::Truncate | Op::ZeroExtend | Op::AnyExtend => self.zext(value, bits),
            Op::SignExtend => self.sext(value, bits),
            Op::Abs => self.choose(self.sign(value), self.neg(value), value),
            Op::Ctpop => self.count_ones(&pieces(1), bits),
            Op::Ctlz | Op::CtlzZeroUndef => self.first_one(&reversed(1), bits),
            Op::Cttz | Op::CttzZeroUndef => self.first_one(&pieces(1), bits),
            Op::Bswap => self.concat(&reversed(8)),
            Op::BitReverse => self.concat(&reversed(1)),
            Op::TruncateSSat => self.low(self.within(value, !mask(bits - 1), mask(bits - 1)), bits),
            Op::TruncateSUSat => self.low(self.within(value, 0, mask(bits)), bits),
            Op::TruncateUSat => {
                self.low(self.binary(Op::UMin, value, self.constant(self.bits(value), mask(bits)))?, bits)
            }
            _ => return None,
        })
    }

    /// The signed number nearest to `value` from `least` to `most`.
    fn within(&self, value: Term, least: u128, most: u128) -> Term {
        let [least, most] = [least, most].map(|bound| self.constant(self.bits(value), bound & mask(self.bits(value))));
        self.choose(self.slt(value, least), least, self.choose(self.slt(most, value), most, value))
    }

    /// The number of those truth values that hold. Zeros at the top add nothing, not even width.
    fn count_ones(&self, truths: &[Term], bits: u32) -> Term {
        let count = truths.iter().filter(|&&truth| self.value(truth) != Some(0)).count() as u32;
        let narrow = (u32::BITS - count.leading_zeros()).max(1);
        self.zext(self.sum(&truths.iter().map(|&truth| self.zext(truth, narrow)).collect::<Vec<_>>()), bits)
    }

    /// The position of the first truth value that holds, or else their number.
    fn first_one(&self, truths: &[Term], bits: u32) -> Term {
        let position = |at: usize| self.constant(8, at as u128);
        let earlier = |rest, (at, &truth)| self.choose(truth, position(at), rest);
        self.zext(truths.iter().enumerate().rfold(position(truths.len()), earlier), bits)
    }

    fn binary(&self, op: Op, left: Term, right: Term) -> Option<Term> {
        let bits = self.bits(left);
        let ones = self.number(bits, -1);
        // The limit on the side where `left` is.
        let limit = || self.xor(self.fill(self.sign(left), bits), self.constant(bits, mask(bits - 1)));
        Some(match op {
            Op::Add => self.add(left, right),
            Op::Sub => self.sub(left, right),
            Op::Mul => self.mul(left, right),
            Op::MulHs => self.high_product(left, right, Self::sext)?,
            Op::MulHu => self.high_product(left, right, Self::zext)?,
            Op::SDiv => self.sdiv(left, right),
            Op::UDiv => self.udiv(left, right),
            Op::SRem => self.srem(left, right),
            Op::URem => self.urem(left, right),
            Op::And => self.and(left, right),
            Op::Or => self.or(left, right),
            Op::Xor => self.xor(left, right),
            Op::Shl => self.shl(left, right),
            Op::Srl => self.srl(left, right),
            Op::Sra => self.sra(left, right),
            Op::Rotl => self.funnel(Op::Fshl, left, left, right)?,
            Op::Rotr => self.funnel(Op::Fshr, left, left, right)?,
            Op::SMin => self.choose(self.slt(left, right), left, right),
            Op::SMax => self.choose(self.slt(left, right), right, left),
            Op::UMin => self.choose(self.ult(left, right), left, right),
            Op::UMax => self.choose(self.ult(left, right), right, left),
            Op::AverageUp | Op::AverageDown | Op::SAverageUp | Op::SAverageDown if bits < MAX_BITS => {
                let extend = if matches!(op, Op::AverageUp | Op::AverageDown) { Self::zext } else { Self::sext };
                let sum = self.add(extend(self, left, bits + 1), extend(self, right, bits + 1));
                self.extract(self.offset(sum, matches!(op, Op::AverageUp | Op::SAverageUp).into()), 1, bits)
            }
            Op::UDistance => self.choose(self.ult(left, right), self.sub(right, left), self.sub(left, right)),
            Op::SDistance => self.choose(self.slt(left, right), self.sub(right, left), self.sub(left, right)),
            Op::MulRound if (2..=MAX_BITS / 2).contains(&bits) => {
                let product = self.mul(self.sext(left, 2 * bits), self.sext(right, 2 * bits));
                self.extract(self.offset(self.extract(product, bits - 2, bits + 1), 1), 1, bits)
            }
            Op::SAddSat => self.choose(self.overflows(Op::SAddO, left, right)?, limit(), self.add(left, right)),
            Op::SSubSat => self.choose(self.overflows(Op::SSubO, left, right)?, limit(), self.sub(left, right)),
            Op::UAddSat => self.choose(self.overflows(Op::UAddO, left, right)?, ones, self.add(left, right)),
            Op::USubSat => self.choose(self.ult(left, right), self.zero(bits), self.sub(left, right)),
            Op::SShlSat | Op::UShlSat => {
                let shifted = self.shl(left, right);
                let (back, limit) = if op == Op::SShlSat {
                    (self.sra(shifted, right), limit())
                } else {
                    (self.srl(shifted, right), ones)
                };
                self.choose(self.eq(back, left), shifted, limit)
            }
            _ => return None,
        })
    }

    fn high_product(&self, left: Term, right: Term, extend: fn(&Self, Term, u32) -> Term) -> Option<Term> {
        let bits = self.bits(left);
        let product = || self.mul(extend(self, left, 2 * bits), extend(self, right, 2 * bits));
        (2 * bits <= MAX_BITS).then(|| self.extract(product(), bits, bits))
    }

    fn funnel(&self, op: Op, high: Term, low: Term, amount: Term) -> Option<Term> {
        let bits = self.common_bits(high, low);
        let amount_bits = self.bits(amount).max(8);
        let width = self.constant(amount_bits, bits.into());
        let amount = self.low(self.urem(self.zext(amount, amount_bits), width), 8);
        let rest = self.sub(self.low(width, 8), amount);
        match op {
            Op::Fshl => Some(self.or(self.shl(high, amount), self.srl(low, rest))),
            Op::Fshr => Some(self.or(self.shl(high, rest), self.srl(low, amount))),
            _ => None,
        }
    }

    fn overflows(&self, op: Op, left: Term, right: Term) -> Option<Term> {
        let differ = |left, right| self.xor(self.sign(left), self.sign(right));
        Some(match op {
            Op::SAddO => self.and(self.not(differ(left, right)), differ(left, self.add(left, right))),
            Op::SSubO => self.and(differ(left, right), differ(left, self.sub(left, right))),
            Op::UAddO => self.ult(self.not(left), right),
            Op::USubO => self.ult(left, right),
            Op::SMulO => {
                let sign = self.fill(self.sign(self.mul(left, right)), self.bits(left));
                self.ne(self.high_product(left, right, Self::sext)?, sign)
            }
            Op::UMulO => self.is_nonzero(self.high_product(left, right, Self::zext)?),
            _ => return None,
        })
    }
}
