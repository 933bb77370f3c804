//! Sums, as a constant plus multiples of other terms.

use crate::term::{Kind, Node, Term, Terms, mask};

/// A sum modulo two to the power of `bits`.
///
/// A factor that ends in zeros pushes as many bits of its term out at the top. So the term is cut to the bits that count.
pub(crate) struct Linear {
    pub bits: u32,
    pub constant: u128,
    pub multiples: Vec<(Term, u128)>,
}

impl Linear {
    pub fn of(terms: &Terms, bits: u32, multiples: impl IntoIterator<Item = (Term, u128)>) -> Self {
        let mut linear = Self { bits, constant: 0, multiples: Vec::new() };
        for (term, factor) in multiples {
            linear.add(terms, term, factor);
        }
        linear.constant &= mask(bits);
        linear
    }

    fn add(&mut self, terms: &Terms, term: Term, factor: u128) {
        let factor = factor & mask(self.bits);
        if factor == 0 {
            return;
        }
        let term = terms.low(term, self.bits - factor.trailing_zeros());
        let Node { kind, bits, operands } = terms.node(term);
        let constant = |index: usize| terms.value(operands[index]);
        match kind {
            Kind::Constant(value) => self.constant = self.constant.wrapping_add(value.wrapping_mul(factor)),
            Kind::Sum => operands.iter().for_each(|&operand| self.add(terms, operand, factor)),
            Kind::Product if let Some(scale) = constant(1) => self.add(terms, operands[0], factor.wrapping_mul(scale)),
            Kind::Not => {
                self.constant = self.constant.wrapping_sub(factor);
                self.add(terms, operands[0], factor.wrapping_neg());
            }
            Kind::Concat if let Some(low) = constant(0) => {
                let shift = terms.bits(operands[0]);
                self.constant = self.constant.wrapping_add(low.wrapping_mul(factor));
                self.add(terms, terms.extract(term, shift, bits - shift), factor << shift);
            }
            _ => self.add_atom(terms, term, factor),
        }
    }

    fn add_atom(&mut self, terms: &Terms, term: Term, factor: u128) {
        let wider = |other: Term| {
            let (narrow, wide) = if terms.bits(other) < terms.bits(term) { (other, term) } else { (term, other) };
            (terms.low(wide, terms.bits(narrow)) == narrow).then_some(wide)
        };
        match self.multiples.iter().enumerate().find_map(|(at, &(other, _))| Some((at, wider(other)?))) {
            Some((at, wide)) => {
                let (_, known) = self.multiples.swap_remove(at);
                self.add(terms, wide, known.wrapping_add(factor));
            }
            None => self.multiples.push((term, factor)),
        }
    }

    pub fn term(&self, terms: &Terms) -> Term {
        let bits = self.bits;
        if bits == 1 {
            let constant = terms.constant(1, self.constant);
            return self.multiples.iter().fold(constant, |sum, &(term, _)| terms.xor(sum, term));
        }
        if let [(term, factor)] = self.multiples[..]
            && factor == mask(bits)
            && self.constant == factor
        {
            return terms.not(term);
        }
        let mut summands: Vec<_> = self.multiples.iter().map(|&(term, factor)| multiple(terms, term, factor)).collect();
        summands.sort_unstable();
        if self.constant != 0 || summands.is_empty() {
            summands.push(terms.constant(bits, self.constant));
        }
        if let [only] = summands[..] { only } else { terms.make(Kind::Sum, bits, &summands) }
    }
}

/// An odd multiple, above the zeros that the factor ends in.
fn multiple(terms: &Terms, term: Term, factor: u128) -> Term {
    let (shift, bits) = (factor.trailing_zeros(), terms.bits(term));
    let odd = match factor >> shift {
        1 => term,
        odd => terms.make(Kind::Product, bits, &[term, terms.constant(bits, odd)]),
    };
    if shift == 0 { odd } else { terms.concat(&[terms.zero(shift), odd]) }
}

impl Terms {
    /// The sum of one or more terms.
    pub fn sum(&self, summands: &[Term]) -> Term {
        let bits = summands.iter().fold(0, |_, &summand| self.common_bits(summands[0], summand));
        Linear::of(self, bits, summands.iter().map(|&summand| (summand, 1))).term(self)
    }

    pub fn add(&self, left: Term, right: Term) -> Term {
        self.sum(&[left, right])
    }

    pub fn sub(&self, left: Term, right: Term) -> Term {
        Linear::of(self, self.common_bits(left, right), [(left, 1), (right, u128::MAX)]).term(self)
    }

    pub fn neg(&self, term: Term) -> Term {
        self.scaled(term, u128::MAX)
    }

    /// `term` plus a constant.
    pub fn offset(&self, term: Term, by: i64) -> Term {
        self.add(term, self.number(self.bits(term), by))
    }

    pub(super) fn scaled(&self, term: Term, factor: u128) -> Term {
        Linear::of(self, self.bits(term), [(term, factor)]).term(self)
    }
}
