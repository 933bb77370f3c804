//! Logic, on each bit and on truth values.

use crate::term::{Kind, Node, Term, Terms, mask};

/// A constant operand with more runs of equal bits than this is not worth cutting a term for.
const MAX_RUNS: u32 = 6;

impl Terms {
    pub fn not(&self, term: Term) -> Term {
        let Node { kind, bits, operands } = self.node(term);
        match kind {
            Kind::Not => operands[0],
            Kind::Fill => self.fill(self.not(operands[0]), bits),
            Kind::Concat => self.concat(&operands.iter().map(|&part| self.not(part)).collect::<Vec<_>>()),
            Kind::Sum => self.sub(self.number(bits, -1), term),
            _ => self.make(Kind::Not, bits, &[term]),
        }
    }

    pub fn and(&self, left: Term, right: Term) -> Term {
        self.bitwise(Kind::And, left, right)
    }

    pub fn or(&self, left: Term, right: Term) -> Term {
        self.bitwise(Kind::Or, left, right)
    }

    pub fn xor(&self, left: Term, right: Term) -> Term {
        self.bitwise(Kind::Xor, left, right)
    }

    pub fn implies(&self, condition: Term, consequence: Term) -> Term {
        self.or(self.not(condition), consequence)
    }

    /// Whether all of some truth values hold.
    pub fn all(&self, truths: impl IntoIterator<Item = Term>) -> Term {
        truths.into_iter().fold(self.truth(true), |all, truth| self.and(all, truth))
    }

    pub fn any(&self, truths: impl IntoIterator<Item = Term>) -> Term {
        truths.into_iter().fold(self.truth(false), |any, truth| self.or(any, truth))
    }

    /// The truth values that all hold just if `truth` does.
    pub fn conjuncts(&self, truth: Term) -> Vec<Term> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![truth], rustc_hash::FxHashSet::default());
        while let Some(term) = pending.pop() {
            match self.kind(term) {
                _ if !seen.insert(term) => {}
                Kind::And => pending.extend(self.node(term).operands.into_iter().rev()),
                Kind::Constant(1) => {}
                _ => found.push(term),
            }
        }
        found
    }

    /// What a term is the complement of.
    pub(super) fn complement(&self, term: Term) -> Option<Term> {
        (self.kind(term) == Kind::Not).then(|| self.operand(term, 0))
    }

    pub(super) fn bitwise(&self, kind: Kind, left: Term, right: Term) -> Term {
        let bits = self.common_bits(left, right);
        let (left, right) = self.ordered(left, right);
        if left == right {
            return if kind == Kind::Xor { self.zero(bits) } else { left };
        }
        if self.complement(left) == Some(right) || self.complement(right) == Some(left) {
            return self.number(bits, if kind == Kind::And { 0 } else { -1 });
        }
        if let (None, Some(constant)) = (self.value(left), self.value(right))
            && let Some(simpler) = self.with_constant(kind, left, constant)
        {
            return simpler;
        }
        if let Some(pairs) = self.aligned(left, right) {
            let parts: Vec<_> = pairs.into_iter().map(|(left, right)| self.bitwise(kind, left, right)).collect();
            return self.concat(&parts);
        }
        match (self.kind(left), self.kind(right)) {
            (Kind::Fill, Kind::Fill) => self.fill(self.bitwise(kind, self.filler(left), self.filler(right)), bits),
            (Kind::Not, _) if kind == Kind::Xor => self.not(self.xor(self.operand(left, 0), right)),
            (_, Kind::Not) if kind == Kind::Xor => self.not(self.xor(left, self.operand(right, 0))),
            _ => self
                .absorbed(kind, left, right)
                .or_else(|| self.absorbed(kind, right, left))
                .unwrap_or_else(|| self.make(kind, bits, &[left, right])),
        }
    }

    /// The operands of a commutative operation: the older first, but a constant last.
    pub(super) fn ordered(&self, left: Term, right: Term) -> (Term, Term) {
        let key = |term| (self.value(term).is_some(), term);
        if key(left) <= key(right) { (left, right) } else { (right, left) }
    }

    /// Each run of equal bits in the constant keeps, flips or replaces a slice.
    fn with_constant(&self, kind: Kind, term: Term, constant: u128) -> Option<Term> {
        let bits = self.bits(term);
        if ((constant ^ constant >> 1) & mask(bits - 1)).count_ones() >= MAX_RUNS {
            return None;
        }
        let (mut parts, mut at) = (Vec::new(), 0);
        while at < bits {
            let rest = constant >> at;
            let is_set = rest & 1 != 0;
            let run = (if is_set { rest.trailing_ones() } else { rest.trailing_zeros() }).min(bits - at);
            parts.push(match (kind, is_set) {
                (Kind::And, false) | (Kind::Or, true) => self.constant(run, rest),
                (Kind::Xor, true) => self.not(self.extract(term, at, run)),
                _ => self.extract(term, at, run),
            });
            at += run;
        }
        Some(self.concat(&parts))
    }

    /// Simplifies an operation on `term` and on another that has `term` as an operand.
    fn absorbed(&self, kind: Kind, term: Term, outer: Term) -> Option<Term> {
        let node = self.node(outer);
        let position = node.operands.iter().position(|&operand| operand == term)?;
        match (kind, node.kind) {
            (Kind::Xor, Kind::Xor) => Some(node.operands[1 - position]),
            (Kind::And, Kind::And) | (Kind::Or, Kind::Or) => Some(outer),
            (Kind::And, Kind::Or) | (Kind::Or, Kind::And) => Some(term),
            _ => None,
        }
    }

    /// `yes` if the truth value holds, else `no`.
    pub fn choose(&self, condition: Term, yes: Term, no: Term) -> Term {
        assert_eq!(self.bits(condition), 1, "no truth value");
        let bits = self.common_bits(yes, no);
        if let Some(holds) = self.value(condition) {
            return if holds != 0 { yes } else { no };
        }
        if let Some(opposite) = self.complement(condition) {
            return self.choose(opposite, no, yes);
        }
        let side = |term, index| match self.kind(term) {
            Kind::Choose if self.operand(term, 0) == condition => self.operand(term, index),
            _ => term,
        };
        let (yes, no) = (side(yes, 1), side(no, 2));
        match (self.value(yes), self.value(no)) {
            _ if yes == no => yes,
            (Some(_), Some(_)) => self.xor(self.and(self.fill(condition, bits), self.xor(yes, no)), no),
            (Some(0), _) if bits == 1 => self.and(self.not(condition), no),
            (Some(_), _) if bits == 1 => self.or(condition, no),
            (_, Some(0)) if bits == 1 => self.and(condition, yes),
            (_, Some(_)) if bits == 1 => self.implies(condition, yes),
            _ => self.choose_parts(condition, yes, no),
        }
    }

    /// Leaves out of the choice whatever slices both sides share, and the copies of their signs.
    fn choose_parts(&self, condition: Term, yes: Term, no: Term) -> Term {
        let (bits, narrow) = (self.bits(yes), self.signed_bits(yes).max(self.signed_bits(no)));
        match self.aligned(yes, no).filter(|pairs| pairs.iter().any(|(yes, no)| yes == no)) {
            Some(pairs) => {
                self.concat(&pairs.into_iter().map(|(yes, no)| self.choose(condition, yes, no)).collect::<Vec<_>>())
            }
            None if narrow < bits => {
                self.sext(self.choose(condition, self.low(yes, narrow), self.low(no, narrow)), bits)
            }
            None => self.make(Kind::Choose, bits, &[condition, yes, no]),
        }
    }
}
