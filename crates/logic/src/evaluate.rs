//! Terms, run on numbers.

use base::Slice;
use rustc_hash::FxHashMap;

use crate::sample::scramble;
use crate::term::{Function, Kind, Term, Terms, mask, signed};

/// What a term gives, before it is cut to `bits`. `operand` gives the value and the width of each of `count` operands.
#[inline(always)]
pub(crate) fn compute(kind: Kind, bits: u32, count: usize, operand: impl Fn(usize) -> (u128, u32)) -> u128 {
    let at = |index| operand(index).0;
    let magnitude = |index| signed(at(index), bits).unsigned_abs();
    let is_negative = |index| at(index) >> (bits - 1) != 0;
    let negated_if = |negate: bool, value: u128| if negate { value.wrapping_neg() } else { value };
    let amount = || at(1).min(128) as u32;
    match kind {
        Kind::Constant(value) => value,
        Kind::Variable(_) | Kind::Apply(_) | Kind::Opaque(_) => unreachable!("its operands do not give its value"),
        Kind::Not => !at(0),
        Kind::And => at(0) & at(1),
        Kind::Or => at(0) | at(1),
        Kind::Xor => at(0) ^ at(1),
        Kind::Sum => (0..count).map(at).fold(0, u128::wrapping_add),
        Kind::Product => at(0).wrapping_mul(at(1)),
        Kind::UDiv => at(0).checked_div(at(1)).unwrap_or(u128::MAX),
        Kind::URem => at(0).checked_rem(at(1)).unwrap_or(at(0)),
        Kind::SDiv => {
            negated_if(is_negative(0) != is_negative(1), magnitude(0).checked_div(magnitude(1)).unwrap_or(u128::MAX))
        }
        Kind::SRem => negated_if(is_negative(0), magnitude(0).checked_rem(magnitude(1)).unwrap_or(magnitude(0))),
        Kind::Shl => at(0).unbounded_shl(amount()),
        Kind::Srl => at(0).unbounded_shr(amount()),
        Kind::Sra => signed(at(0), bits).unbounded_shr(amount()) as u128,
        Kind::Extract(start) => at(0) >> start,
        Kind::Concat => (0..count).rev().map(&operand).fold(0, |high, (low, bits)| high.unbounded_shl(bits) | low),
        Kind::Fill => at(0).wrapping_neg(),
        Kind::Equal => (at(0) == at(1)).into(),
        Kind::Less => (at(0) < at(1)).into(),
        Kind::Choose => at(if at(0) != 0 { 1 } else { 2 }),
    }
}

/// A value for every variable and every unknown function.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The others are zero.
    pub variables: FxHashMap<Term, u128>,
    /// What a function gives for these operands.
    pub functions: FxHashMap<(u32, Vec<u128>), u128>,
    /// It decides what the functions give elsewhere.
    pub seed: u64,
}

impl Model {
    pub fn value(&self, terms: &Terms, term: Term) -> u128 {
        let mut evaluator = Evaluator::new(terms, &[term]);
        evaluator.run_model(self);
        evaluator.result(0)
    }

    pub fn holds(&self, terms: &Terms, claim: Term) -> bool {
        self.value(terms, claim) != 0
    }

    /// Inputs with fewer bits set, at which a truth value that holds here still does.
    #[must_use]
    pub fn simplified(mut self, terms: &Terms, goal: Term) -> Self {
        const MOST_STEPS: usize = 1 << 20;
        let mut evaluator = Evaluator::new(terms, &[goal]);
        let mut inputs = evaluator.inputs(&self);
        let whole = (0..inputs.len()).map(|at| (at, u128::MAX));
        let bits = (0..inputs.len()).flat_map(|at| (0..128).rev().map(move |bit| (at, 1 << bit)));
        let mut runs_left = MOST_STEPS / evaluator.size();
        for (at, cleared) in whole.chain(bits) {
            if inputs[at] & cleared != 0 && runs_left > 0 {
                let before = inputs[at];
                (inputs[at], runs_left) = (before & !cleared, runs_left - 1);
                evaluator.run(&inputs, &self);
                if evaluator.result(0) == 0 {
                    inputs[at] = before;
                }
            }
        }
        self.variables = evaluator.variables.iter().copied().zip(inputs).collect();
        self
    }

    fn apply(&self, function: u32, operands: Vec<u128>) -> u128 {
        let key = (function, operands);
        self.functions.get(&key).copied().unwrap_or_else(|| {
            let words = key.1.iter().flat_map(|&operand| [operand as u64, (operand >> 64) as u64]);
            let hash = words.fold(scramble(self.seed ^ u64::from(function)), |hash, word| scramble(hash ^ word));
            u128::from(hash) | u128::from(scramble(hash)) << 64
        })
    }
}

struct Step {
    kind: Kind,
    bits: u32,
    operands: Slice,
}

/// Some terms as a straight program, to be run many times.
pub struct Evaluator {
    steps: Vec<Step>,
    /// The steps that give the operands.
    operands: Vec<u32>,
    values: Vec<u128>,
    variables: Vec<Term>,
    results: Vec<u32>,
    functions: FxHashMap<u64, Function>,
}

impl Evaluator {
    pub fn new(terms: &Terms, roots: &[Term]) -> Self {
        let cone = terms.cone(roots);
        let positions: FxHashMap<_, _> = cone.iter().copied().zip(0..).collect();
        let (mut steps, mut operands, mut variables) = (Vec::new(), Vec::new(), Vec::new());
        for &term in &cone {
            let node = terms.node(term);
            let mut kind = node.kind;
            if let Kind::Variable(number) = &mut kind {
                *number = variables.len() as u32;
                variables.push(term);
            }
            let operands = Slice::append(&mut operands, node.operands.iter().map(|operand| positions[operand]));
            steps.push(Step { kind, bits: node.bits, operands });
        }
        let results = roots.iter().map(|root| positions[root]).collect();
        Self {
            steps,
            operands,
            values: vec![0; cone.len()],
            variables,
            results,
            functions: terms.functions.borrow().clone(),
        }
    }

    /// The variables that the roots mention.
    pub fn variables(&self) -> &[Term] {
        &self.variables
    }

    /// How many steps a run takes.
    pub fn size(&self) -> usize {
        self.steps.len()
    }

    /// Runs it on a value for each of [`Self::variables`]. Only the unknown functions are taken from `model`.
    pub fn run(&mut self, inputs: &[u128], model: &Model) {
        for (position, step) in self.steps.iter().enumerate() {
            let operands = step.operands.of(&self.operands);
            let operand = |index: usize| {
                let from = operands[index] as usize;
                (self.values[from], self.steps[from].bits)
            };
            let values = || (0..operands.len()).map(|at| operand(at).0).collect::<Vec<_>>();
            let value = match step.kind {
                Kind::Variable(number) => inputs[number as usize],
                Kind::Apply(function) => model.apply(function, values()),
                Kind::Opaque(key) => self.functions[&key](&values()),
                kind => compute(kind, step.bits, operands.len(), operand),
            };
            self.values[position] = value & mask(step.bits);
        }
    }

    pub fn run_model(&mut self, model: &Model) {
        self.run(&self.inputs(model), model);
    }

    pub(crate) fn inputs(&self, model: &Model) -> Vec<u128> {
        self.variables.iter().map(|variable| model.variables.get(variable).copied().unwrap_or(0)).collect()
    }

    /// The value of the root at this position, in the last run.
    #[inline]
    pub fn result(&self, root: usize) -> u128 {
        self.values[self.results[root] as usize]
    }
}
