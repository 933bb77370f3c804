//! Strings of bits that may be longer than a term.

use base::Wide;
use smallvec::SmallVec;

use crate::term::{MAX_BITS, Term, Terms};

/// The lowest term comes first, and all but the last are as wide as a term can be.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Long(SmallVec<[Term; 4]>);

impl From<Term> for Long {
    fn from(term: Term) -> Self {
        Self([term][..].into())
    }
}

impl Long {
    /// The concatenation of terms of any widths.
    pub fn of(terms: &Terms, parts: &[Term]) -> Self {
        Self(terms.regroup(parts, MAX_BITS).into())
    }

    fn build(bits: u32, mut chunk: impl FnMut(u32, u32) -> Term) -> Self {
        Self((0..bits).step_by(MAX_BITS as usize).map(|start| chunk(start, MAX_BITS.min(bits - start))).collect())
    }

    pub fn variable(terms: &Terms, bits: u32) -> Self {
        Self::build(bits, |_, bits| terms.variable(bits))
    }

    pub fn constant(terms: &Terms, number: &Wide) -> Self {
        Self::build(number.bits(), |start, bits| terms.constant(bits, number.extract(start, bits).low_u128()))
    }

    /// Its value, if it is a constant.
    pub fn value(&self, terms: &Terms) -> Option<Wide> {
        let chunks: SmallVec<[u128; 4]> = self.0.iter().map(|&chunk| terms.value(chunk)).collect::<Option<_>>()?;
        Some(Wide::from_words(self.bits(terms), chunks.iter().flat_map(|&chunk| [chunk as u64, (chunk >> 64) as u64])))
    }

    pub fn chunks(&self) -> &[Term] {
        &self.0
    }

    /// Itself, if it is no longer than a term.
    pub fn term(&self) -> Option<Term> {
        if let [only] = self.0[..] { Some(only) } else { None }
    }

    pub fn bits(&self, terms: &Terms) -> u32 {
        self.0.last().map_or(0, |&last| MAX_BITS * (self.0.len() as u32 - 1) + terms.bits(last))
    }

    /// At most as many bits as a term has.
    pub fn field(&self, terms: &Terms, start: u32, bits: u32) -> Term {
        terms.extract_from(&self.0[(start / MAX_BITS) as usize..], start % MAX_BITS, bits)
    }

    #[must_use]
    pub fn slice(&self, terms: &Terms, start: u32, bits: u32) -> Self {
        Self::build(bits, |at, bits| self.field(terms, start + at, bits))
    }

    /// With `high` above it.
    #[must_use]
    pub fn then(&self, terms: &Terms, high: &Self) -> Self {
        Self::of(terms, &[self.chunks(), high.chunks()].concat())
    }

    /// With `part` in the place of its bits from `start` up.
    #[must_use]
    pub fn with(&self, terms: &Terms, start: u32, part: &Self) -> Self {
        let end = start + part.bits(terms);
        self.slice(terms, 0, start).then(terms, part).then(terms, &self.slice(terms, end, self.bits(terms) - end))
    }

    pub fn sign(&self, terms: &Terms) -> Term {
        self.field(terms, self.bits(terms) - 1, 1)
    }

    /// With copies of one bit above it, up to `bits`.
    #[must_use]
    pub fn extended(&self, terms: &Terms, bit: Term, bits: u32) -> Self {
        self.then(terms, &Self::build(bits - self.bits(terms), |_, bits| terms.fill(bit, bits)))
    }

    /// Joins two of one length, term by term.
    #[must_use]
    pub fn zip(&self, other: &Self, join: impl Fn(Term, Term) -> Term) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(&ours, &theirs)| join(ours, theirs)).collect())
    }

    pub fn equals(&self, terms: &Terms, other: &Self) -> Term {
        terms.all(self.0.iter().zip(&other.0).map(|(&ours, &theirs)| terms.eq(ours, theirs)))
    }

    pub fn is_less(&self, terms: &Terms, other: &Self, is_signed: bool) -> Term {
        let is_less = self.0.iter().zip(&other.0).fold(terms.truth(false), |below, (&ours, &theirs)| {
            terms.choose(terms.eq(ours, theirs), below, terms.ult(ours, theirs))
        });
        if is_signed { terms.xor(is_less, terms.xor(self.sign(terms), other.sign(terms))) } else { is_less }
    }

    /// The sum of two, and of a truth value.
    #[must_use]
    pub fn plus(&self, terms: &Terms, other: &Self, mut carry: Term) -> Self {
        let [ours, theirs] = [self, other].map(|long| terms.regroup(&long.0, MAX_BITS / 2));
        let word = |(ours, theirs)| {
            let bits = terms.bits(ours);
            let sum = terms.sum(&[ours, theirs, carry].map(|summand| terms.zext(summand, bits + 1)));
            carry = terms.sign(sum);
            terms.low(sum, bits)
        };
        Self::of(terms, &ours.into_iter().zip(theirs).map(word).collect::<Vec<_>>())
    }

    /// Shifts either way, and fills with copies of a bit.
    #[must_use]
    pub fn shifted(&self, terms: &Terms, amount: &Self, is_left: bool, fill: Term) -> Self {
        let bits = self.bits(terms);
        let by = |value: &Self, count: u32| {
            let filling = Self::default().extended(terms, fill, count);
            match is_left {
                true => filling.then(terms, &value.slice(terms, 0, bits - count)),
                false => value.slice(terms, count, bits - count).then(terms, &filling),
            }
        };
        let stage = |value: Self, (is_set, count): (Term, u32)| match terms.value(is_set) {
            Some(0) => value,
            _ => by(&value, count.min(bits)).zip(&value, |moved, kept| terms.choose(is_set, moved, kept)),
        };
        let stages = bits.ilog2() + 1;
        let rest = amount.slice(terms, stages, amount.bits(terms) - stages);
        let too_far = terms.any(rest.0.iter().map(|&chunk| terms.is_nonzero(chunk)));
        (0..stages).map(|at| (amount.field(terms, at, 1), 1 << at)).chain([(too_far, bits)]).fold(self.clone(), stage)
    }
}
