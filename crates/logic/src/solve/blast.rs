//! Terms as circuits.

use rustc_hash::FxHashMap;

use super::circuit::{Circuit, Wire};
use super::words::{Columns, Word, constant};
use crate::normal::Linear;
use crate::term::{Kind, Node, Term, Terms};

/// A use of a function whose circuit is not built, and whose result is therefore new inputs.
pub struct Call {
    pub kind: Kind,
    pub operands: Vec<Word>,
    pub result: Word,
}

pub struct Blaster<'t> {
    terms: &'t Terms,
    /// Whether products and quotients are taken for unknown functions. That proves less, but much sooner.
    is_abstract: bool,
    pub circuit: Circuit,
    pub variables: Vec<(Term, Word)>,
    pub calls: Vec<Call>,
    words: FxHashMap<Term, Word>,
}

/// Whether it is a product or a quotient that is too wide for a solver to see through.
pub fn is_hard(terms: &Terms, term: Term) -> bool {
    match terms.kind(term) {
        Kind::Product => terms.bits(term) > 4 && terms.value(terms.operand(term, 1)).is_none(),
        Kind::UDiv | Kind::URem | Kind::SDiv | Kind::SRem => {
            terms.bits(term) > if terms.value(terms.operand(term, 1)).is_some() { 8 } else { 4 }
        }
        _ => false,
    }
}

impl<'t> Blaster<'t> {
    pub fn new(terms: &'t Terms, is_abstract: bool) -> Self {
        let (variables, calls, words) = Default::default();
        Self { terms, is_abstract, circuit: Circuit::new(), variables, calls, words }
    }

    pub fn word(&mut self, root: Term) -> Word {
        if !self.words.contains_key(&root) {
            for term in self.terms.cone(&[root]) {
                if !self.words.contains_key(&term) {
                    let word = self.build(term);
                    self.words.insert(term, word);
                }
            }
        }
        self.words[&root].clone()
    }

    /// Puts what `goal` plainly says about the inputs into the circuit, and gives what is left of it.
    pub fn specialize(&mut self, mut goal: Wire) -> Wire {
        const MOST_ROUNDS: usize = 3;
        for _ in 0..MOST_ROUNDS {
            let Some(wires) = self.circuit.specialized(goal) else { break };
            let calls = self.calls.iter_mut().flat_map(|call| call.operands.iter_mut().chain([&mut call.result]));
            let words = self.variables.iter_mut().map(|(_, word)| word).chain(calls);
            words.flatten().chain([&mut goal]).for_each(|wire| *wire = wire.under(&wires));
        }
        goal
    }

    fn build(&mut self, term: Term) -> Word {
        let Node { kind, bits, operands } = self.terms.node(term);
        let bits = bits as usize;
        let words: Vec<Word> = operands.iter().map(|operand| self.words[operand].clone()).collect();
        let circuit = &mut self.circuit;
        match kind {
            Kind::Constant(value) => constant(bits, value),
            Kind::Variable(_) => {
                let word = circuit.word(bits);
                self.variables.push((term, word.clone()));
                word
            }
            Kind::Apply(_) | Kind::Opaque(_) => self.call(kind, words, bits),
            _ if self.is_abstract && is_hard(self.terms, term) => self.call(kind, words, bits),
            Kind::Not => words[0].iter().map(|&wire| !wire).collect(),
            Kind::And => circuit.zip(&words[0], &words[1], Circuit::and),
            Kind::Or => circuit.zip(&words[0], &words[1], Circuit::or),
            Kind::Xor => circuit.zip(&words[0], &words[1], Circuit::xor),
            Kind::Sum => self.sum(term),
            Kind::Product if let Some(factor) = self.terms.value(operands[1]) => {
                let mut columns = Columns::new(bits);
                columns.add_multiple(&words[0], factor);
                columns.sum(circuit)
            }
            Kind::Product => circuit.product(&words[0], &words[1]),
            Kind::UDiv => circuit.divide(&words[0], &words[1]).0,
            Kind::URem => circuit.divide(&words[0], &words[1]).1,
            Kind::SDiv | Kind::SRem => {
                let signs = [words[0][bits - 1], words[1][bits - 1]];
                let [dividend, divisor] = [0, 1].map(|side| circuit.negated_if(signs[side], &words[side]));
                let (quotient, rest) = circuit.divide(&dividend, &divisor);
                let differ = circuit.xor(signs[0], signs[1]);
                let (negate, magnitude) = if kind == Kind::SDiv { (differ, quotient) } else { (signs[0], rest) };
                circuit.negated_if(negate, &magnitude)
            }
            Kind::Shl => {
                let reversed = |word: &Word| word.iter().rev().copied().collect::<Word>();
                reversed(&circuit.shift_right(&reversed(&words[0]), &words[1], Wire::FALSE))
            }
            Kind::Srl => circuit.shift_right(&words[0], &words[1], Wire::FALSE),
            Kind::Sra => circuit.shift_right(&words[0], &words[1], words[0][bits - 1]),
            Kind::Extract(start) => words[0][start as usize..][..bits].to_vec(),
            Kind::Concat => words.concat(),
            Kind::Fill => vec![words[0][0]; bits],
            Kind::Equal => vec![circuit.equal(&words[0], &words[1])],
            Kind::Less => vec![circuit.less(&words[0], &words[1])],
            Kind::Choose => circuit.choose_word(words[0][0], &words[1], &words[2]),
        }
    }

    /// One tree of adders for all summands, so that a difference is not a negation and then a sum.
    fn sum(&mut self, term: Term) -> Word {
        let bits = self.terms.bits(term);
        let linear = Linear::of(self.terms, bits, [(term, 1)]);
        let mut columns = Columns::new(bits as usize);
        columns.constant = linear.constant;
        for (summand, factor) in linear.multiples {
            columns.add_multiple(&self.word(summand), crate::signed(factor, bits) as u128);
        }
        columns.sum(&mut self.circuit)
    }

    fn call(&mut self, kind: Kind, operands: Vec<Word>, bits: usize) -> Word {
        if let Some(known) = self.calls.iter().find(|call| call.kind == kind && call.operands == operands) {
            return known.result.clone();
        }
        let result = self.circuit.word(bits);
        self.calls.push(Call { kind, operands, result: result.clone() });
        result
    }

    /// A wire that says that a product is zero up to the lowest one of either factor.
    pub fn low_zeros(&mut self, call: usize) -> Wire {
        let (call, circuit, mut all) = (&self.calls[call], &mut self.circuit, Wire::TRUE);
        for factor in call.operands.iter().filter(|_| call.kind == Kind::Product) {
            let mut has_one = Wire::FALSE;
            for (&bit, &result) in factor.iter().zip(&call.result) {
                has_one = circuit.or(has_one, bit);
                let holds = circuit.or(has_one, !result);
                all = circuit.and(all, holds);
            }
        }
        all
    }

    /// A wire that says that two calls of one function agree as far as their operands do.
    pub fn agreement(&mut self, first: usize, second: usize) -> Wire {
        let (first, second, circuit) = (&self.calls[first], &self.calls[second], &mut self.circuit);
        if first.kind != Kind::Product {
            let same_operands = circuit.equal(&first.operands.concat(), &second.operands.concat());
            let same_result = circuit.equal(&first.result, &second.result);
            return circuit.or(!same_operands, same_result);
        }
        // A bit of a product depends on no higher bits of the factors, nor on their order.
        let mut all = Wire::TRUE;
        for [left, right] in [[0, 1], [1, 0]] {
            let mut same_so_far = Wire::TRUE;
            for at in 0..first.result.len().min(second.result.len()) {
                let ours = [first.operands[0][at], first.operands[1][at]];
                let same_here = circuit.equal(&ours, &[second.operands[left][at], second.operands[right][at]]);
                same_so_far = circuit.and(same_so_far, same_here);
                let differs = circuit.xor(first.result[at], second.result[at]);
                let broken = circuit.and(same_so_far, differs);
                all = circuit.and(all, !broken);
            }
        }
        all
    }
}
