//! Comparisons, which give truth values.

use ops::CondCode;

use super::Linear;
use crate::term::{Kind, Node, Term, Terms, mask, signed};

impl Terms {
    pub fn eq(&self, left: Term, right: Term) -> Term {
        let bits = self.common_bits(left, right);
        let is_linear = |term| matches!(self.kind(term), Kind::Sum | Kind::Not);
        if bits == 1 || !(is_linear(left) || is_linear(right)) {
            return self.eq_as_given(left, right);
        }
        // What both sides share cancels, and the rest goes to the side where its factor is positive.
        let mut difference = Linear::of(self, bits, [(left, 1), (right, u128::MAX)]);
        difference.multiples.sort_unstable();
        if difference.multiples.first().is_some_and(|&(_, factor)| signed(factor, bits) < 0) {
            difference.constant = difference.constant.wrapping_neg() & mask(bits);
            difference.multiples.iter_mut().for_each(|(_, factor)| *factor = factor.wrapping_neg() & mask(bits));
        }
        let (negative, positive): (Vec<_>, _) =
            difference.multiples.into_iter().partition(|&(_, factor)| signed(factor, bits) < 0);
        let moved = negative.into_iter().chain([(self.constant(bits, difference.constant), 1)]);
        let right = Linear::of(self, bits, moved.map(|(term, factor)| (term, factor.wrapping_neg())));
        self.eq_as_given(Linear::of(self, bits, positive).term(self), right.term(self))
    }

    fn eq_as_given(&self, left: Term, right: Term) -> Term {
        let (left, right) = self.ordered(left, right);
        if left == right {
            return self.truth(true);
        }
        let Node { kind, bits, operands } = self.node(left);
        if bits == 1 {
            return self.not(self.xor(left, right));
        }
        if let Some(pairs) = self.aligned(left, right) {
            return self.all(pairs.into_iter().map(|(left, right)| self.eq(left, right)));
        }
        match (kind, self.kind(right)) {
            (Kind::Xor, Kind::Constant(0)) => self.eq(operands[0], operands[1]),
            (Kind::Fill, Kind::Fill) => self.eq(operands[0], self.filler(right)),
            (Kind::Fill, Kind::Constant(0)) => self.not(operands[0]),
            (Kind::Fill, Kind::Constant(value)) => self.and(operands[0], self.truth(value == mask(bits))),
            (Kind::Xor, _) if operands.contains(&right) => self.is_zero(self.xor(left, right)),
            (_, Kind::Xor) if self.node(right).operands.contains(&left) => self.is_zero(self.xor(left, right)),
            _ => self.make(Kind::Equal, 1, &[left, right]),
        }
    }

    pub fn ne(&self, left: Term, right: Term) -> Term {
        self.not(self.eq(left, right))
    }

    pub fn is_zero(&self, term: Term) -> Term {
        self.eq(term, self.zero(self.bits(term)))
    }

    pub fn is_nonzero(&self, term: Term) -> Term {
        self.not(self.is_zero(term))
    }

    pub fn ult(&self, left: Term, right: Term) -> Term {
        let bits = self.common_bits(left, right);
        let narrow = self.unsigned_bits(left).max(self.unsigned_bits(right));
        match (self.value(left), self.value(right)) {
            _ if left == right => self.truth(false),
            (_, Some(0)) => self.truth(false),
            (Some(limit), _) if limit == mask(bits) => self.truth(false),
            (Some(limit), None) => self.not(self.ult(right, self.constant(bits, limit + 1))),
            (_, Some(limit)) if limit > mask(self.unsigned_bits(left)) => self.truth(true),
            (_, Some(limit)) if limit.is_power_of_two() => {
                self.is_zero(self.extract(left, limit.trailing_zeros(), bits - limit.trailing_zeros()))
            }
            _ if bits == 1 => self.and(self.not(left), right),
            _ if narrow < bits => self.ult(self.low(left, narrow), self.low(right, narrow)),
            _ => self.make(Kind::Less, 1, &[left, right]),
        }
    }

    pub fn ule(&self, left: Term, right: Term) -> Term {
        self.not(self.ult(right, left))
    }

    pub fn slt(&self, left: Term, right: Term) -> Term {
        self.common_bits(left, right);
        if self.value(right) == Some(0) {
            return self.sign(left);
        }
        if self.are_natural(left, right) {
            return self.ult(left, right);
        }
        let (left, right) = self.signed_operands(left, right);
        let sign = self.constant(self.bits(left), 1 << (self.bits(left) - 1));
        self.ult(self.xor(left, sign), self.xor(right, sign))
    }

    pub fn sle(&self, left: Term, right: Term) -> Term {
        self.not(self.slt(right, left))
    }

    /// Compares integers, by one of [`CondCode::INTEGER`].
    pub fn compare(&self, code: CondCode, left: Term, right: Term) -> Term {
        match code {
            CondCode::Eq => self.eq(left, right),
            CondCode::Ne => self.ne(left, right),
            CondCode::Lt => self.slt(left, right),
            CondCode::Le => self.sle(left, right),
            CondCode::Ult => self.ult(left, right),
            CondCode::Ule => self.ule(left, right),
            CondCode::Gt | CondCode::Ge | CondCode::Ugt | CondCode::Uge => self.compare(code.swapped(), right, left),
            _ => panic!("{code:?} does not compare integers"),
        }
    }
}
