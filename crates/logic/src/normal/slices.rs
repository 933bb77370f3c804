//! Terms that only move bits.
//!
//! No part of a concatenation is itself one, and no two neighbours could be joined.

use smallvec::{SmallVec, smallvec};

use crate::term::{Kind, Node, Term, Terms, mask};

type Parts = SmallVec<[Term; 4]>;

impl Terms {
    /// The `bits` bits of `term` from `start` up.
    pub fn extract(&self, term: Term, start: u32, bits: u32) -> Term {
        assert!(start + bits <= self.bits(term), "a slice beyond the end of a term");
        if bits == self.bits(term) {
            return term;
        }
        if let Some(&known) = self.extracts.borrow().get(&(term, start, bits)) {
            return known;
        }
        let slice = self.sink_extract(term, start, bits);
        self.extracts.borrow_mut().insert((term, start, bits), slice);
        slice
    }

    fn sink_extract(&self, term: Term, start: u32, bits: u32) -> Term {
        let Node { kind, operands, bits: whole } = self.node(term);
        let part = |index: usize| self.extract(operands[index], start, bits);
        match kind {
            Kind::Extract(first) => self.extract(operands[0], first + start, bits),
            Kind::Concat => self.extract_from(&operands, start, bits),
            Kind::Fill => self.fill(operands[0], bits),
            Kind::Not => self.not(part(0)),
            Kind::And | Kind::Or | Kind::Xor => self.bitwise(kind, part(0), part(1)),
            Kind::Choose => self.choose(operands[0], part(1), part(2)),
            Kind::Sum if start == 0 => self.sum(&(0..operands.len()).map(part).collect::<Parts>()),
            Kind::Product if start == 0 => self.mul(part(0), part(1)),
            Kind::Shl if start == 0 => self.shl(part(0), operands[1]),
            // Carries only go up.
            Kind::Sum | Kind::Product | Kind::Shl if start + bits < whole => {
                self.extract(self.low(term, start + bits), start, bits)
            }
            _ => self.make(Kind::Extract(start), bits, &[term]),
        }
    }

    /// A slice of the concatenation of `parts`, the lowest first, which may be of any length.
    pub fn extract_from(&self, parts: &[Term], start: u32, bits: u32) -> Term {
        let (mut slices, mut at) = (Parts::new(), 0);
        for &part in parts {
            let end = at + self.bits(part);
            let (from, to) = (start.max(at), (start + bits).min(end));
            if from < to {
                slices.push(self.extract(part, from - at, to - from));
            }
            at = end;
        }
        assert!(start + bits <= at, "a slice beyond the end of a list of terms");
        self.concat(&slices)
    }

    /// The same bits in pieces of `bits`. The last piece has what is left.
    pub fn regroup(&self, parts: &[Term], bits: u32) -> Vec<Term> {
        let total: u32 = parts.iter().map(|&part| self.bits(part)).sum();
        (0..total).step_by(bits as usize).map(|at| self.extract_from(parts, at, bits.min(total - at))).collect()
    }

    pub fn low(&self, term: Term, bits: u32) -> Term {
        self.extract(term, 0, bits)
    }

    pub fn bit(&self, term: Term, index: u32) -> Term {
        self.extract(term, index, 1)
    }

    pub fn sign(&self, term: Term) -> Term {
        self.bit(term, self.bits(term) - 1)
    }

    /// Copies of a truth value.
    pub fn fill(&self, bit: Term, bits: u32) -> Term {
        assert_eq!(self.bits(bit), 1, "no truth value");
        if bits == 1 { bit } else { self.make(Kind::Fill, bits, &[bit]) }
    }

    /// Extends with zeros, or truncates.
    pub fn zext(&self, term: Term, bits: u32) -> Term {
        match bits.saturating_sub(self.bits(term)) {
            0 => self.low(term, bits),
            more => self.concat(&[term, self.zero(more)]),
        }
    }

    /// Extends by sign, or truncates.
    pub fn sext(&self, term: Term, bits: u32) -> Term {
        match bits.saturating_sub(self.bits(term)) {
            0 => self.low(term, bits),
            more => self.concat(&[term, self.fill(self.sign(term), more)]),
        }
    }

    /// The lowest part comes first.
    pub fn concat(&self, parts: &[Term]) -> Term {
        let mut joined = Parts::new();
        for mut part in parts.iter().flat_map(|&part| self.parts(part)) {
            while let Some(both) = joined.last().and_then(|&low| self.join(low, part)) {
                joined.pop();
                part = both;
            }
            joined.extend(self.parts(part));
        }
        match joined[..] {
            [only] => only,
            _ => self.make(Kind::Concat, joined.iter().map(|&part| self.bits(part)).sum(), &joined),
        }
    }

    /// The one term that two neighbours amount to.
    fn join(&self, low: Term, high: Term) -> Option<Term> {
        let low_bits = self.bits(low);
        let bits = low_bits + self.bits(high);
        if let (Some(low), Some(high)) = (self.value(low), self.value(high)) {
            return Some(self.constant(bits, high << low_bits | low));
        }
        if self.filler(low) == self.filler(high) && self.bits(self.filler(low)) == 1 {
            return Some(self.fill(self.filler(low), bits));
        }
        let Kind::Extract(start) = self.kind(high) else { return None };
        let (whole, start) = (self.operand(high, 0), start.checked_sub(low_bits)?);
        (self.extract(whole, start, low_bits) == low).then(|| self.extract(whole, start, bits))
    }

    /// The bit of which a term is copies, or else the term.
    pub(super) fn filler(&self, term: Term) -> Term {
        if self.kind(term) == Kind::Fill { self.operand(term, 0) } else { term }
    }

    pub(super) fn parts(&self, term: Term) -> Parts {
        if self.kind(term) == Kind::Concat { self.node(term).operands } else { smallvec![term] }
    }

    /// Cuts two terms at the same places, if that lets an operation on them see constants or smaller terms.
    pub(super) fn aligned(&self, left: Term, right: Term) -> Option<Vec<(Term, Term)>> {
        let is_cut = |term| self.kind(term) == Kind::Concat;
        let has_constant = |term| self.parts(term).iter().any(|&part| self.value(part).is_some());
        let pays = match (is_cut(left), is_cut(right)) {
            (false, false) => false,
            (true, true) => true,
            _ => has_constant(left) || has_constant(right),
        };
        pays.then(|| {
            let ends = |term| {
                self.parts(term).into_iter().scan(0, |end, part| {
                    *end += self.bits(part);
                    Some(*end)
                })
            };
            let mut cuts: Vec<u32> = ends(left).chain(ends(right)).chain([0]).collect();
            cuts.sort_unstable();
            cuts.dedup();
            let slice = |term, cut: &[u32]| self.extract(term, cut[0], cut[1] - cut[0]);
            cuts.windows(2).map(|cut| (slice(left, cut), slice(right, cut))).collect()
        })
    }

    /// How many low bits there are below those that are plainly zero. At least one.
    pub(super) fn unsigned_bits(&self, term: Term) -> u32 {
        let top = *self.parts(term).last().expect("a term has a part");
        let zeros = self.value(top).map_or(0, |value| value.leading_zeros() - (128 - self.bits(top)));
        (self.bits(term) - zeros).max(1)
    }

    /// From how many low bits it is plainly extended by sign.
    pub(super) fn signed_bits(&self, term: Term) -> u32 {
        let (parts, bits) = (self.parts(term), self.bits(term));
        let top = parts[parts.len() - 1];
        let top_bits = self.bits(top);
        if let Some(value) = self.value(top) {
            let magnitude = if value >> (top_bits - 1) == 0 { value } else { !value & mask(top_bits) };
            return bits - top_bits + (129 - magnitude.leading_zeros());
        }
        match parts[..] {
            [.., below, _] if self.sign(below) == self.filler(top) => bits - top_bits,
            _ if self.kind(top) == Kind::Fill => bits - top_bits + 1,
            _ => bits,
        }
    }
}
