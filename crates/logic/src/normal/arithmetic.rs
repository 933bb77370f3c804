//! Products, quotients and shifts. Each is done at the least width that plainly holds its operands.

use crate::term::{Kind, Term, Terms, mask};

impl Terms {
    pub fn mul(&self, left: Term, right: Term) -> Term {
        let bits = self.common_bits(left, right);
        let (left, right) = self.ordered(left, right);
        match self.value(right) {
            Some(factor) => self.scaled(left, factor),
            None if bits == 1 => self.and(left, right),
            None => (self.shifted_product(left, right).or_else(|| self.shifted_product(right, left)))
                .unwrap_or_else(|| self.make(Kind::Product, bits, &[left, right])),
        }
    }

    /// Moves the zeros at the low end of a factor out of the product.
    fn shifted_product(&self, shifted: Term, other: Term) -> Option<Term> {
        let zeros = Some(self.parts(shifted)[0]).filter(|&low| self.value(low) == Some(0))?;
        let bits = self.bits(shifted) - self.bits(zeros);
        Some(self.concat(&[zeros, self.mul(self.extract(shifted, self.bits(zeros), bits), self.low(other, bits))]))
    }

    /// A division by zero gives all ones.
    pub fn udiv(&self, left: Term, right: Term) -> Term {
        let bits = self.common_bits(left, right);
        if let Some(divisor) = self.value(right).filter(|divisor| divisor.is_power_of_two()) {
            return self.srl(left, self.constant(bits, divisor.trailing_zeros().into()));
        }
        let narrow = self.unsigned_bits(left).max(self.unsigned_bits(right));
        let quotient = self.make(Kind::UDiv, narrow, &[self.low(left, narrow), self.low(right, narrow)]);
        if narrow == bits { quotient } else { self.concat(&[quotient, self.fill(self.is_zero(right), bits - narrow)]) }
    }

    /// The remainder of a division by zero is the dividend.
    pub fn urem(&self, left: Term, right: Term) -> Term {
        let bits = self.common_bits(left, right);
        if let Some(divisor) = self.value(right).filter(|divisor| divisor.is_power_of_two()) {
            return self.and(left, self.constant(bits, divisor - 1));
        }
        let narrow = self.unsigned_bits(left).max(self.unsigned_bits(right));
        self.zext(self.make(Kind::URem, narrow, &[self.low(left, narrow), self.low(right, narrow)]), bits)
    }

    /// A division by zero gives 1 for a negative dividend, else -1. An overflow wraps.
    pub fn sdiv(&self, left: Term, right: Term) -> Term {
        if self.are_natural(left, right) {
            return self.udiv(left, right);
        }
        let bits = self.common_bits(left, right);
        let (left, right) = self.signed_operands(left, right);
        let narrow = self.bits(left);
        let quotient = self.make(Kind::SDiv, narrow, &[left, right]);
        if narrow == bits {
            return quotient;
        }
        let is_negative = self.and(self.sign(quotient), self.not(self.division_overflows(left, right)));
        self.concat(&[quotient, self.fill(is_negative, bits - narrow)])
    }

    pub fn srem(&self, left: Term, right: Term) -> Term {
        if self.are_natural(left, right) {
            return self.urem(left, right);
        }
        let bits = self.common_bits(left, right);
        let (left, right) = self.signed_operands(left, right);
        self.sext(self.make(Kind::SRem, self.bits(left), &[left, right]), bits)
    }

    /// Whether neither can be negative.
    pub(super) fn are_natural(&self, left: Term, right: Term) -> bool {
        [left, right].iter().all(|&term| self.value(self.sign(term)) == Some(0))
    }

    /// Both without the copies of their signs, but with room for the number 1.
    pub(super) fn signed_operands(&self, left: Term, right: Term) -> (Term, Term) {
        let narrow = self.signed_bits(left).max(self.signed_bits(right)).max(2).min(self.bits(left));
        (self.low(left, narrow), self.low(right, narrow))
    }

    /// Whether this is the least number divided by -1.
    pub fn division_overflows(&self, left: Term, right: Term) -> Term {
        let bits = self.common_bits(left, right);
        self.and(self.eq(left, self.constant(bits, 1 << (bits - 1))), self.eq(right, self.number(bits, -1)))
    }

    /// The amount of a shift has any width. One of the term's width or more shifts everything out.
    pub fn shl(&self, term: Term, amount: Term) -> Term {
        match self.value(amount) {
            Some(amount) if amount >= self.bits(term).into() => self.zero(self.bits(term)),
            Some(0) => term,
            Some(by) => self.concat(&[self.zero(by as u32), self.low(term, self.bits(term) - by as u32)]),
            None => self.shift(Kind::Shl, term, amount),
        }
    }

    pub fn srl(&self, term: Term, amount: Term) -> Term {
        let bits = self.bits(term);
        let shifted = match self.value(amount) {
            Some(amount) if amount >= bits.into() => self.zero(bits),
            Some(amount) => self.extract(term, amount as u32, bits - amount as u32),
            None => self.shift(Kind::Srl, self.low(term, self.unsigned_bits(term)), amount),
        };
        self.zext(shifted, bits)
    }

    pub fn sra(&self, term: Term, amount: Term) -> Term {
        let bits = self.bits(term);
        let shifted = match self.value(amount).map(|amount| amount.min((bits - 1).into()) as u32) {
            Some(amount) => self.extract(term, amount, bits - amount),
            None if self.unsigned_bits(term) < bits => self.srl(term, amount),
            None => self.shift(Kind::Sra, self.low(term, self.signed_bits(term)), amount),
        };
        self.sext(shifted, bits)
    }

    fn shift(&self, kind: Kind, term: Term, amount: Term) -> Term {
        let bits = self.bits(term);
        match self.value(term) {
            Some(0) => term,
            Some(ones) if kind == Kind::Sra && ones == mask(bits) => term,
            _ => self.make(kind, bits, &[term, self.low(amount, self.unsigned_bits(amount))]),
        }
    }
}
