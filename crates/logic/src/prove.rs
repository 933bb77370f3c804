//! Settles claims, by the cheapest means that can.
//!
//! Effort is counted in the solver's conflicts and never in time, and all samples are seeded, so a verdict depends on
//! nothing but the claim.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::evaluate::{Evaluator, Model};
use crate::sample::Sampler;
use crate::solve::{Answer, is_hard, search};
use crate::term::{Kind, Node, Term, Terms, mask};

/// How many samples are tried before the solver, and how many after it has given up.
const FIRST_SAMPLES: u32 = 24;
const LAST_SAMPLES: u32 = 20_000;
/// A large claim gets only as many of those as take this many steps of the evaluator.
const SAMPLE_STEPS: u64 = 1 << 22;
/// All inputs are tried if that takes at most this many steps of the evaluator.
const EXHAUSTIVE_STEPS: u64 = 1 << 25;

#[derive(Clone, Debug)]
pub enum Verdict {
    Proved,
    /// The solver gave up, and no sample was wrong.
    Tested,
    /// At these inputs all that is given holds, and the claim does not.
    Refuted(Model),
}

impl Verdict {
    pub fn is_proved(&self) -> bool {
        matches!(self, Self::Proved)
    }
}

/// It remembers claims by their shape, so it may serve many [`Terms`], and the lanes of a vector are proved once.
pub struct Prover {
    conflicts: u32,
    /// Whether each claim was proved, or only tested.
    settled: FxHashMap<Vec<Node>, bool>,
}

impl Default for Prover {
    fn default() -> Self {
        Self::new(40_000)
    }
}

impl Prover {
    /// The solver gives up on a claim after this many conflicts.
    pub fn new(conflicts: u32) -> Self {
        Self { conflicts, settled: FxHashMap::default() }
    }

    /// Whether the truth value `claim` holds wherever `given` does.
    pub fn prove(&mut self, terms: &Terms, given: Term, claim: Term) -> Verdict {
        if terms.value(terms.implies(given, claim)) == Some(1) {
            return Verdict::Proved;
        }
        let relevant = relevant(terms, given, claim);
        match self.recall(terms, relevant, claim) {
            Verdict::Refuted(model) if !model.holds(terms, given) => self.recall(terms, given, claim),
            verdict => verdict,
        }
    }

    /// Inputs at which a truth value holds, if any can be found.
    pub fn satisfy(&mut self, terms: &Terms, goal: Term) -> Option<Model> {
        match self.prove(terms, terms.truth(true), terms.not(goal)) {
            Verdict::Refuted(model) => Some(model),
            Verdict::Proved | Verdict::Tested => None,
        }
    }

    fn recall(&mut self, terms: &Terms, given: Term, claim: Term) -> Verdict {
        let shape = shape(terms, given, claim);
        if let Some(&is_proved) = self.settled.get(&shape) {
            return if is_proved { Verdict::Proved } else { Verdict::Tested };
        }
        let verdict = self.settle(terms, given, claim);
        if !matches!(verdict, Verdict::Refuted(_)) {
            self.settled.insert(shape, verdict.is_proved());
        }
        verdict
    }

    fn settle(&self, terms: &Terms, given: Term, claim: Term) -> Verdict {
        let mut trial = Trial { terms, evaluator: Evaluator::new(terms, &[given, claim]) };
        if let Some(model) = trial.sample(Model::default(), FIRST_SAMPLES) {
            return Verdict::Refuted(model);
        }
        let goal = terms.and(given, terms.not(claim));
        let cone = terms.cone(&[given, claim]);
        let has_hard_part = cone.iter().any(|&term| is_hard(terms, term));
        let solve = |is_abstract, conflicts| match search(terms, goal, is_abstract, conflicts) {
            Answer::Never => Some(Verdict::Proved),
            Answer::At(model) => model.holds(terms, goal).then_some(Verdict::Refuted(model)),
            Answer::Unknown => None,
        };
        let has_function = cone.iter().any(|&term| matches!(terms.kind(term), Kind::Apply(_)));
        let verdict = solve(true, self.conflicts)
            .or_else(|| if has_function { None } else { trial.exhaust() })
            .or_else(|| if has_hard_part { solve(false, self.conflicts / 16) } else { None });
        verdict.unwrap_or_else(|| {
            let start = match search(terms, given, false, self.conflicts / 16) {
                Answer::At(model) => model,
                Answer::Never => return Verdict::Proved,
                Answer::Unknown => Model::default(),
            };
            trial
                .sample(start, (SAMPLE_STEPS / cone.len() as u64).clamp(256, LAST_SAMPLES.into()) as u32)
                .map_or(Verdict::Tested, Verdict::Refuted)
        })
    }
}

/// Those parts of `given` that are linked to the claim by variables or functions.
fn relevant(terms: &Terms, given: Term, claim: Term) -> Term {
    let unknowns = |root| {
        let kinds = terms.cone(&[root]).into_iter().map(|term| terms.kind(term));
        kinds.filter(|kind| matches!(kind, Kind::Variable(_) | Kind::Apply(_))).collect::<FxHashSet<_>>()
    };
    let mut linked = unknowns(claim);
    let mut rest: Vec<_> = terms.conjuncts(given).into_iter().map(|part| (part, unknowns(part))).collect();
    let mut kept = Vec::new();
    while let Some(at) = rest.iter().position(|(_, unknowns)| !unknowns.is_disjoint(&linked)) {
        let (part, unknowns) = rest.remove(at);
        linked.extend(unknowns);
        kept.push(part);
    }
    terms.all(kept)
}

/// A claim without the numbers of its variables and terms.
fn shape(terms: &Terms, given: Term, claim: Term) -> Vec<Node> {
    let cone = terms.cone(&[claim, given]);
    let positions: FxHashMap<_, _> = cone.iter().copied().zip((0..).map(Term)).collect();
    let roots = Node { kind: Kind::Concat, bits: 2, operands: [claim, given][..].into() };
    let renumbered = |mut node: Node| {
        if let Kind::Variable(number) = &mut node.kind {
            *number = 0;
        }
        node.operands.iter_mut().for_each(|operand| *operand = positions[operand]);
        node
    };
    cone.iter().map(|&term| terms.node(term)).chain([roots]).map(renumbered).collect()
}

/// Runs what is given and the claim, in that order.
struct Trial<'t> {
    terms: &'t Terms,
    evaluator: Evaluator,
}

impl Trial<'_> {
    fn widths(&self) -> Vec<u32> {
        self.evaluator.variables().iter().map(|&variable| self.terms.bits(variable)).collect()
    }

    fn refutation(&mut self, inputs: &[u128], functions: &Model) -> Option<Model> {
        self.evaluator.run(inputs, functions);
        (self.evaluator.result(0) > self.evaluator.result(1)).then(|| {
            let variables = self.evaluator.variables().iter().copied().zip(inputs.iter().copied()).collect();
            Model { variables, ..functions.clone() }
        })
    }

    /// Few random inputs may meet what is given. So each sample changes some inputs of the last one that did.
    fn sample(&mut self, mut model: Model, count: u32) -> Option<Model> {
        let (widths, mut sampler) = (self.widths(), Sampler(1));
        let mut admitted = self.evaluator.inputs(&model);
        let mut inputs = admitted.clone();
        for _ in 0..count {
            if let Some(model) = self.refutation(&inputs, &model) {
                return Some(model);
            }
            if self.evaluator.result(0) != 0 {
                admitted.clone_from(&inputs);
            }
            model.seed = sampler.word();
            for (at, &bits) in widths.iter().enumerate() {
                inputs[at] = match sampler.below(16) {
                    0..5 => admitted[at],
                    5 => admitted[sampler.below(widths.len() as u32) as usize] & mask(bits),
                    _ => sampler.number(bits),
                };
            }
        }
        None
    }

    /// Tries every input, if there are few enough.
    fn exhaust(&mut self) -> Option<Verdict> {
        let widths = self.widths();
        let count = 1u64.checked_shl(widths.iter().sum())?;
        if count.checked_mul(self.evaluator.size() as u64)? > EXHAUSTIVE_STEPS {
            return None;
        }
        let (mut inputs, functions) = (vec![0; widths.len()], Model::default());
        let refutation = (0..count).find_map(|mut rest| {
            for (input, &bits) in inputs.iter_mut().zip(&widths) {
                *input = u128::from(rest) & mask(bits);
                rest >>= bits;
            }
            self.refutation(&inputs, &functions)
        });
        Some(refutation.map_or(Verdict::Proved, Verdict::Refuted))
    }
}
