//! The normalizer, the evaluator and the circuits must agree with `ops::evaluate` on random expressions.

use dagsmith_logic::{Model, Prover, Sampler, Term, Terms, Verdict, mask, signed};
use ops::{CondCode, Op};

const WIDTHS: [u32; 8] = [1, 2, 3, 8, 13, 16, 32, 64];
const UNARY: [Op; 5] = [Op::Abs, Op::Ctpop, Op::Ctlz, Op::Cttz, Op::BitReverse];
const COMMON: [Op; 9] = [Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor, Op::Shl, Op::Srl, Op::Sra];

/// Builds terms, each together with the value that it must have in one model.
struct Builder {
    terms: Terms,
    sampler: Sampler,
    model: Model,
    made: Vec<(Term, u128)>,
}

impl Builder {
    fn new(seed: u64) -> Self {
        let mut builder = Self { terms: Terms::new(), sampler: Sampler(seed), model: Model::default(), made: vec![] };
        for _ in 0..3 {
            let bits = builder.pick(&WIDTHS);
            let (variable, value) = (builder.terms.variable(bits), builder.sampler.number(bits));
            builder.model.variables.insert(variable, value);
            builder.made.push((variable, value));
        }
        builder
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.sampler.below(choices.len() as u32) as usize]
    }

    fn operand(&mut self, bits: u32) -> (Term, u128) {
        let (term, value) = self.pick(&self.made.clone());
        let own = self.terms.bits(term);
        match self.sampler.below(8) {
            0 | 1 => {
                let value = self.sampler.number(bits);
                (self.terms.constant(bits, value), value)
            }
            2 => (self.terms.not(self.terms.zext(term, bits)), !value & mask(bits)),
            3..6 => (self.terms.zext(term, bits), value & mask(bits)),
            _ => (self.terms.sext(term, bits), signed(value, own) as u128 & mask(bits)),
        }
    }

    fn step(&mut self, bits: u32) -> Option<(Term, u128)> {
        let operands = [(); 3].map(|()| self.operand(bits));
        let (terms, numbers) = (operands.map(|it| it.0), operands.map(|it| signed(it.1, bits) as i64));
        let (op, count) = match self.sampler.below(12) {
            0 | 1 => {
                let code = self.pick(&CondCode::INTEGER);
                return Some((
                    self.terms.compare(code, terms[0], terms[1]),
                    code.compare(numbers[0], numbers[1]).into(),
                ));
            }
            2 => {
                let chosen = operands[if numbers[0] & 1 != 0 { 1 } else { 2 }].1;
                return Some((self.terms.operation(Op::Select, bits, &terms)?.value, chosen));
            }
            3 => (self.pick(&UNARY), 1),
            4 => (self.pick(&[Op::Fshl, Op::Fshr]), 3),
            5..8 => (self.pick(&Op::ALL[Op::Add as usize..=Op::UMulO as usize]), 2),
            _ => (self.pick(&COMMON), 2),
        };
        let value = ops::evaluate(op, bits, &numbers[..count])?;
        Some((self.terms.operation(op, bits, &terms[..count])?.value, value as u128 & mask(bits)))
    }

    fn grow(&mut self, steps: u32) {
        let mut bits = self.pick(&WIDTHS);
        for _ in 0..steps {
            if self.sampler.below(3) == 0 {
                bits = self.pick(&WIDTHS);
            }
            let made = self.step(bits);
            self.made.extend(made);
        }
    }
}

#[test]
fn normal_forms_keep_their_values() {
    for seed in 0..20_000 {
        let mut builder = Builder::new(seed);
        builder.grow(12);
        for &(term, value) in &builder.made {
            assert_eq!(builder.model.value(&builder.terms, term), value, "{seed}:\n{}", builder.terms.listing(term));
        }
    }
}

#[test]
fn circuits_compute_what_terms_do() {
    for seed in 0..600 {
        let mut builder = Builder::new(seed);
        builder.grow(8);
        let terms = &builder.terms;
        let has_value = |&(term, value): &(Term, u128)| terms.eq(term, terms.constant(terms.bits(term), value));
        let given = terms.all(builder.made[..3].iter().map(has_value));
        let claim = terms.all(builder.made[3..].iter().map(has_value));
        assert!(Prover::default().prove(terms, given, claim).is_proved(), "{seed}");
        assert!(matches!(Prover::default().prove(terms, given, terms.not(claim)), Verdict::Refuted(_)), "{seed}");
    }
}
