//! Values as terms, about which claims can be proved.

use std::cell::RefCell;

use logic::{Prover, Term, Terms, Verdict};
use rustc_hash::FxHashMap;
use target::semantics::Operation;

use super::domain::{Domain, Unknown};

/// Enough for the carries of 64 bits. What takes more is a product or a quotient, which no patience would settle.
const CONFLICTS: u32 = 8_000;

pub struct Proofs {
    pub terms: Terms,
    prover: RefCell<Prover>,
    unknowns: RefCell<FxHashMap<(Unknown, u32), Term>>,
    /// The numbers of the operations that are taken for unknown functions.
    functions: RefCell<FxHashMap<Operation, u32>>,
}

impl Proofs {
    pub fn new() -> Self {
        let prover = Prover::new(CONFLICTS).into();
        Self { terms: Terms::new(), prover, unknowns: RefCell::default(), functions: RefCell::default() }
    }

    pub fn settle(&self, given: Term, claim: Term) -> Verdict {
        self.prover.borrow_mut().prove(&self.terms, given, claim)
    }

    pub fn proves(&self, claim: Term) -> bool {
        self.settle(self.terms.truth(true), claim).is_proved()
    }

    pub fn are_equal(&self, left: Term, right: Term) -> bool {
        self.bits(&left) == self.bits(&right) && (left == right || self.proves(self.terms.eq(left, right)))
    }
}

impl Domain for Proofs {
    type Value = Term;

    fn constant(&self, bits: u32, number: u128) -> Term {
        self.terms.constant(bits, number)
    }

    fn unknown(&self, name: Unknown, bits: u32) -> Term {
        *self.unknowns.borrow_mut().entry((name, bits)).or_insert_with(|| self.terms.variable(bits))
    }

    fn bits(&self, value: &Term) -> u32 {
        self.terms.bits(*value)
    }

    fn apply(&self, operation: Operation, bits: u32, operands: &[&Term]) -> Term {
        let terms = &self.terms;
        let operands: smallvec::SmallVec<[Term; 4]> = operands.iter().map(|&&operand| operand).collect();
        match operation {
            Operation::Int(op) if let Some(meaning) = terms.operation(op, bits, &operands) => meaning.value,
            Operation::Compare(code) => terms.compare(code, operands[0], operands[1]),
            Operation::Select => terms.choose(operands[0], operands[1], operands[2]),
            Operation::Extract(start) => terms.extract(operands[0], start, bits),
            Operation::Concat => terms.concat(&operands),
            Operation::ZeroExtend => terms.zext(operands[0], bits),
            Operation::SignExtend => terms.sext(operands[0], bits),
            Operation::Int(_) | Operation::Float(_) | Operation::FloatStatus(_) => {
                let mut functions = self.functions.borrow_mut();
                let next = functions.len() as u32;
                terms.apply(*functions.entry(operation).or_insert(next), bits, &operands)
            }
        }
    }
}
