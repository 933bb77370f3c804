//! Candidates for patterns, and the choice among them.
//!
//! A candidate has only agreed with its shape on samples. Those that a cheaper one makes needless are never proved.

use std::cmp::Reverse;

use logic::Verdict;
use ops::{Op, Vt};
use rustc_hash::FxHashMap;
use target::Condition;

use super::forms::{Choices, Use, reads_flags};
use super::goals::{Goals, Kind};
use super::modes::Modes;
use crate::model::code::{Argument, Code, Price, Run, Step};
use crate::model::domain::Domain;
use crate::model::instruction::is_product_or_quotient;
use crate::model::machine::Machine;
use crate::model::shape::{Head, Leaf, Shape, Source};

#[derive(Clone)]
pub struct Rule {
    pub shape: Shape,
    pub code: Code,
    pub price: Price,
    /// Whether the solver gave up on it, as it may on a wide product, and many samples have to do.
    pub is_only_tested: bool,
}

impl Rule {
    pub fn new(machine: &Machine<'_>, shape: Shape, code: Code) -> Self {
        Self { price: code.price(machine), shape, code, is_only_tested: false }
    }

    /// The rule, unless some input shows that it is wrong.
    pub fn confirmed(self, machine: &Machine<'_>) -> Option<Self> {
        let (proofs, terms) = (&machine.proofs, &machine.proofs.terms);
        let (wanted, undefined) = self.shape.evaluate(machine, proofs);
        let run = Run::of(machine, proofs, Vec::new(), &self.code);
        let got = *run.value().filter(|got| proofs.bits(got) == proofs.bits(&wanted))?;
        let claim = terms.all(run.faults.map(|faults| terms.not(faults)).into_iter().chain([terms.eq(got, wanted)]));
        let has_product =
            self.shape.nodes().iter().any(|it| matches!(it.head, Head::Op(op) if is_product_or_quotient(op)));
        let verdict = match proofs.settle(terms.not(undefined), claim) {
            // What is kept without a proof must withstand the harder search of `target check`.
            Verdict::Tested if has_product => logic::Prover::default().prove(terms, terms.not(undefined), claim),
            verdict => verdict,
        };
        match verdict {
            Verdict::Proved => Some(self),
            Verdict::Tested if has_product => Some(Self { is_only_tested: true, ..self }),
            Verdict::Tested | Verdict::Refuted(_) => None,
        }
    }

    /// Whether this rule takes all that another would, at no higher price.
    fn supersedes(&self, machine: &Machine<'_>, other: &Self) -> bool {
        let mut price = self.price;
        let mut covers = |(own, theirs): (&Shape, &Shape)| match (own.head, theirs.head) {
            (Head::Number(own), Head::Number(theirs)) => own == theirs,
            (Head::Leaf(own), _) if own.source == Source::Register && is_constant(theirs) => {
                // The constant must be put in a register. An instruction that holds it and costs no more is better.
                let is_constant =
                    |step: &Step| step.inputs().all(|it| !matches!(it, Argument::Leaf(_) | Argument::Step(_)));
                let does_so = other.code.0.len() > 1
                    && other.code.0.iter().any(|it| is_constant(it) && it.output.is_some() && !it.is_glued);
                price = Price { cost: price.cost + 2 - u32::from(does_so), ..Price::default() };
                true
            }
            (Head::Leaf(own), Head::Number(number)) => {
                let number = own.view().and_then(|view| view.number_for(number));
                number.inspect(|&number| price = self.price_with(machine, own, number)).is_some()
            }
            (Head::Leaf(own), Head::Leaf(theirs)) => match (own.view(), theirs.view()) {
                (Some(own), Some(theirs)) => own.includes(&theirs),
                (own, theirs) => own == theirs,
            },
            (own, _) => !matches!(own, Head::Number(_)),
        };
        let takes_all = self.shape.nodes().into_iter().zip(other.shape.nodes()).all(&mut covers);
        takes_all && price <= other.price && implies(other.code.condition(machine), self.code.condition(machine))
    }

    /// Gives the instructions a number in place of a constant of the shape.
    pub fn fix(&mut self, machine: &Machine<'_>, constant: Leaf, number: i64) {
        let is_it = |argument| matches!(argument, Argument::Leaf(leaf) if leaf.variable == constant.variable);
        self.code
            .0
            .iter_mut()
            .for_each(|step| step.replace(|it| if is_it(it) { Argument::Number(number) } else { it }));
        self.price = self.code.price(machine);
    }

    fn price_with(&self, machine: &Machine<'_>, constant: Leaf, number: i64) -> Price {
        let mut rule = self.clone();
        rule.fix(machine, constant, number);
        rule.price
    }

    /// The more it takes, the higher.
    fn generality(&self) -> u32 {
        let of = |shape: &Shape| match (shape.head, shape.leaf().and_then(|leaf| leaf.view())) {
            (Head::Number(_), _) => 0,
            (_, Some(view)) => {
                let oddities = u32::from(view.except.is_some()) + u32::from(view.factor() != Some(1));
                4 + 4 * view.top().saturating_sub(view.zeros()) - oddities
            }
            _ => 1000,
        };
        self.shape.nodes().into_iter().map(of).sum()
    }
}

fn is_constant(shape: &Shape) -> bool {
    matches!(shape.head, Head::Number(_) | Head::Leaf(Leaf { source: Source::Constant(_), .. }))
}

fn implies(given: Condition, wanted: Condition) -> bool {
    given.and(wanted) == given
}

/// What rules have in common if one may supersede the other.
fn skeleton(shape: &Shape) -> Shape {
    let mut skeleton = shape.clone();
    let loaded: Vec<_> = shape.leaves().map(|leaf| leaf.variable).collect();
    skeleton.change(&|shape| match &mut shape.head {
        Head::Number(_) | Head::Leaf(Leaf { source: Source::Register | Source::Constant(_), .. }) => {
            shape.head = Head::Number(0)
        }
        Head::Leaf(leaf) => leaf.variable = 0,
        Head::Store { variable, .. } => {
            *variable = loaded.iter().position(|it| it == variable).map_or(0, |at| at as u8 + 1)
        }
        _ => {}
    });
    skeleton
}

/// The candidates that are one instruction which neither jumps nor reads flags.
pub fn singles(machine: &Machine<'_>, goals: &Goals, vt: Vt, purpose: Use) -> Vec<Rule> {
    let mut rules = Vec::new();
    for form in Choices::new(vt, purpose).all(machine, |it| it.next.is_none() && !reads_flags(machine, it)) {
        let store = machine.instructions[form.step.id].store().map(|store| store.bits);
        let Some(result) = form.vt.or(store.map(|_| vt)) else { continue };
        let code = Code::from(form.step.clone());
        let (run, goals) = (
            Run::of(machine, &machine.samples, Vec::new(), &code),
            goals.over(machine, &form.leaves, Kind::Value(result)),
        );
        let mut met = goals.iter().filter(|goal| goal.is_met_by(&run)).map(|goal| goal.shape.clone());
        let (Some(bits), Some(address)) = (store, form.step.accessed.last()) else {
            rules.extend(met.map(|shape| Rule::new(machine, shape, code.clone())));
            continue;
        };
        // Many goals have the same low bits. The first is the plainest, but a byte is shifted in either way.
        let is_shift = |value: &Shape| matches!(value.head, Head::Op(Op::Srl | Op::Sra));
        let first = met.next().filter(|value| value.leaf().is_none_or(|leaf| leaf.variable != address.variable));
        let others = met.filter(|value| is_shift(value) && first.as_ref().is_some_and(is_shift)).collect::<Vec<_>>();
        let head = Head::Store { bits, variable: address.variable, mode: Default::default() };
        rules.extend(first.iter().chain(&others).map(|it| Rule::new(machine, Shape::new(head, &[it]), code.clone())));
    }
    rules
}

/// A rule for each small number that its instruction has a shorter encoding for, where that is not the constant itself.
fn shorter(machine: &Machine<'_>, rule: &Rule) -> Vec<Rule> {
    let is_turned = |leaf: &Leaf| leaf.view().is_some_and(|view| view.factor() != Some(1));
    let Some(leaf) = rule.shape.leaves().find(is_turned).filter(|_| rule.code.only().is_some()) else {
        return Vec::new();
    };
    let fixed = |constant: i64| {
        let mut fixed = rule.clone();
        fixed.fix(machine, leaf, leaf.view()?.number_for(constant)?);
        fixed.shape.change(&|it| {
            if it.leaf() == Some(leaf) {
                *it = Shape::number(leaf.vt, constant);
            }
        });
        (fixed.price < rule.price).then_some(fixed)
    };
    (-9..0).filter_map(fixed).collect()
}

/// The rules that are right and that no other supersedes, with each way to find their addresses.
pub fn choose(machine: &Machine<'_>, modes: &mut Modes, candidates: Vec<Rule>) -> Vec<Rule> {
    let is_copy = |rule: &Rule| rule.shape.leaf().is_some_and(|leaf| leaf.source == Source::Register);
    let mut all: Vec<_> =
        candidates.into_iter().filter(|it| !is_copy(it)).flat_map(|it| modes.spellings(machine, it)).collect();
    all.extend(all.iter().flat_map(|rule| shorter(machine, rule)).collect::<Vec<_>>());
    all.sort_by_cached_key(|rule| (rule.price.cost, Reverse(rule.generality()), rule.price));
    let (mut chosen, mut alike) = (Vec::<Rule>::new(), FxHashMap::<Shape, Vec<usize>>::default());
    for rule in all {
        let rivals = alike.entry(skeleton(&rule.shape)).or_default();
        if rivals.iter().all(|&rival| !chosen[rival].supersedes(machine, &rule))
            && let Some(rule) = rule.confirmed(machine)
        {
            rivals.push(chosen.len());
            chosen.push(rule);
        }
    }
    chosen
}

/// The two operands of a rule that is one instruction for `op`, on a register and on something else.
pub fn operands_of(rule: &Rule, op: Op) -> Option<[Leaf; 2]> {
    let [left, right] = &rule.shape.operands[..] else { return None };
    let is_it = rule.shape.head == Head::Op(op) && rule.code.only().is_some();
    Some([left.leaf()?, right.leaf()?]).filter(|[left, _]| is_it && left.source == Source::Register)
}
