//! Circuits for arithmetic. A word is a list of wires, the lowest first.

use std::collections::VecDeque;

use super::circuit::{Circuit, Wire};

pub type Word = Vec<Wire>;

pub fn constant(bits: usize, value: u128) -> Word {
    (0..bits).map(|at| Wire::FALSE.inverted_if(value >> at & 1 != 0)).collect()
}

/// The bits that are to be added, by their weight.
pub struct Columns {
    columns: Vec<Word>,
    pub constant: u128,
}

impl Columns {
    pub fn new(bits: usize) -> Self {
        Self { columns: vec![Word::new(); bits], constant: 0 }
    }

    /// Adds a word shifted left, or subtracts it. It must reach the top.
    pub fn add(&mut self, word: &[Wire], shift: usize, subtract: bool) {
        self.constant = self.constant.wrapping_add(u128::from(subtract) << shift);
        for (at, &wire) in (shift..self.columns.len()).zip(word) {
            match wire.inverted_if(subtract) {
                Wire::FALSE => {}
                Wire::TRUE => self.constant = self.constant.wrapping_add(1 << at),
                wire => self.columns[at].push(wire),
            }
        }
    }

    /// Adds a multiple, with one addition and one subtraction for a run of ones in the factor.
    pub fn add_multiple(&mut self, word: &[Wire], mut factor: u128) {
        for shift in 0..self.columns.len() {
            if factor & 1 != 0 {
                let subtract = factor & 2 != 0 && factor & 4 != 0;
                self.add(word, shift, subtract);
                factor = factor.wrapping_add(subtract.into());
            }
            factor >>= 1;
        }
    }

    /// Each column is sorted first, so that the order of the summands does not change the circuit.
    pub fn sum(self, circuit: &mut Circuit) -> Word {
        let constant = constant(self.columns.len(), self.constant);
        let mut carries = Word::new();
        let column = |(mut wires, constant): (Word, Wire)| {
            wires.extend((constant == Wire::TRUE).then_some(constant));
            wires.sort_unstable();
            let mut queue: VecDeque<_> = wires.into_iter().chain(carries.drain(..)).collect();
            while queue.len() > 1 {
                let inputs = [(); 3].map(|()| queue.pop_front().unwrap_or(Wire::FALSE));
                let half = circuit.xor(inputs[0], inputs[1]);
                queue.push_back(circuit.xor(half, inputs[2]));
                carries.extend(Some(circuit.majority(inputs)).filter(|&carry| carry != Wire::FALSE));
            }
            queue.pop_front().unwrap_or(Wire::FALSE)
        };
        self.columns.into_iter().zip(constant).map(column).collect()
    }
}

impl Circuit {
    pub fn word(&mut self, bits: usize) -> Word {
        (0..bits).map(|_| self.input()).collect()
    }

    pub fn zip(&mut self, left: &[Wire], right: &[Wire], gate: impl Fn(&mut Self, Wire, Wire) -> Wire) -> Word {
        left.iter().zip(right).map(|(&left, &right)| gate(self, left, right)).collect()
    }

    pub fn choose_word(&mut self, condition: Wire, yes: &[Wire], no: &[Wire]) -> Word {
        self.zip(yes, no, |circuit, yes, no| circuit.choose(condition, yes, no))
    }

    pub fn equal(&mut self, left: &[Wire], right: &[Wire]) -> Wire {
        self.zip(left, right, Self::xor).into_iter().fold(Wire::TRUE, |all, differs| self.and(all, !differs))
    }

    /// The same chain as the carries of a subtraction.
    pub fn less(&mut self, left: &[Wire], right: &[Wire]) -> Wire {
        !left.iter().zip(right).fold(Wire::TRUE, |carry, (&left, &right)| self.majority([left, !right, carry]))
    }

    fn difference(&mut self, left: &[Wire], right: &[Wire]) -> Word {
        let mut columns = Columns::new(left.len());
        columns.add(left, 0, false);
        columns.add(right, 0, true);
        columns.sum(self)
    }

    pub fn negated_if(&mut self, negate: Wire, word: &[Wire]) -> Word {
        let negated = self.difference(&constant(word.len(), 0), word);
        self.choose_word(negate, &negated, word)
    }

    pub fn product(&mut self, left: &[Wire], right: &[Wire]) -> Word {
        let mut columns = Columns::new(left.len());
        for (shift, &factor) in right.iter().enumerate() {
            let row: Word = left[..left.len() - shift].iter().map(|&wire| self.and(wire, factor)).collect();
            columns.add(&row, shift, false);
        }
        columns.sum(self)
    }

    /// The unsigned quotient and remainder.
    pub fn divide(&mut self, dividend: &[Wire], divisor: &[Wire]) -> (Word, Word) {
        let (mut quotient, mut rest) = (dividend.to_vec(), Word::new());
        for at in (0..dividend.len()).rev() {
            rest.insert(0, dividend[at]);
            let (low, high) = divisor.split_at(rest.len());
            let less = self.less(&rest, low);
            quotient[at] = high.iter().fold(!less, |fits, &wire| self.and(fits, !wire));
            let reduced = self.difference(&rest, low);
            rest = self.choose_word(quotient[at], &reduced, &rest);
        }
        (quotient, rest)
    }

    pub fn shift_right(&mut self, word: &[Wire], amount: &[Wire], fill: Wire) -> Word {
        let (mut word, mut too_far) = (word.to_vec(), Wire::FALSE);
        for (position, &wire) in amount.iter().enumerate() {
            if position < 8 && 1 << position < word.len() {
                let moved: Word = (0..word.len()).map(|at| *word.get(at + (1 << position)).unwrap_or(&fill)).collect();
                word = self.choose_word(wire, &moved, &word);
            } else {
                too_far = self.or(too_far, wire);
            }
        }
        word.into_iter().map(|wire| self.choose(too_far, fill, wire)).collect()
    }
}
