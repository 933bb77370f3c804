//! Finds short sequences for what no one instruction does.
//!
//! A *unit* is one instruction, or one that sets flags with one that reads them, on at most two values. The search is
//! Dijkstra's, over values that are known by their samples. To keep it small, it goes on only from goals, from what
//! one unit makes of the variables, and from a goal under one more unit that takes no number.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ops::{Op, Vt, low_mask};
use rustc_hash::{FxHashMap, FxHashSet};

use super::comparisons::is_narrow;
use super::forms::{Choices, Form, Use, reads_flags, sets_flags};
use super::goals::{Goal, Goals, Kind, SHIFTS};
use super::rules::Rule;
use crate::model::code::{Argument, Code, Price, Run};
use crate::model::domain::Domain;
use crate::model::machine::Machine;
use crate::model::samples::Lanes;
use crate::model::shape::{Head, Leaf, Shape};

/// Beyond these costs, the legalizer's expansions are as good.
const MOST_COST: u32 = 3;
const MOST_COST_OF_SHIFT: u32 = 8;

struct Unit {
    code: Code,
    price: Price,
    arity: usize,
}

impl Unit {
    fn is_plain(&self) -> bool {
        self.code.only().is_some_and(|step| !step.arguments.iter().any(|it| matches!(it, Argument::Number(_))))
    }
}

#[derive(Clone)]
struct Way {
    code: Code,
    /// The last step, or a variable.
    value: Argument,
    price: Price,
}

struct Search<'a> {
    machine: &'a Machine<'a>,
    variables: [Lanes; 2],
    /// The shapes that have each value. One without shapes is only a step on the way.
    goals: FxHashMap<Lanes, Vec<Shape>>,
    best: FxHashMap<Lanes, usize>,
    ways: Vec<(Lanes, Way)>,
    pending: BinaryHeap<Reverse<(Price, usize)>>,
}

/// The candidates of more than one instruction, and those whose instruction has a particular number.
pub fn sequences(machine: &Machine<'_>, goals: &Goals, vt: Vt) -> Vec<Rule> {
    let leaves = [0, 1].map(|variable| Leaf::register(variable, vt));
    let lists = [0, 1, 2].map(|count| goals.over(machine, &leaves[..count], Kind::Value(vt)));
    let all = || lists.iter().flat_map(|list| list.iter());
    let variables = leaves.map(|leaf| leaf.passed(machine, &machine.samples));
    let mut search = Search {
        machine,
        variables: variables.clone(),
        goals: FxHashMap::default(),
        best: FxHashMap::default(),
        ways: Vec::new(),
        pending: BinaryHeap::new(),
    };
    for goal in all().filter(|goal| goal.defined == u32::MAX) {
        search.goals.entry(goal.value.clone()).or_default().push(goal.shape.clone());
        if matches!(goal.shape.head, Head::Compare(_)) {
            let mask = machine.samples.with(Op::Mul, &goal.value, -1);
            search.goals.entry(mask).or_default();
        }
    }
    let bits = i64::from(vt.bits());
    let numbers = [0, 1, -1, 2, 8, 16, bits - 1, bits - 8, bits - 16, 255, 0xffff, low_mask(vt.bits() - 1) as i64 ^ -1];
    let choices =
        Choices { numbers: &numbers, has_constant: false, variables: (0, 2), ..Choices::new(vt, Use::Pattern) };
    let pairs = pairs(machine, Choices { is_unordered: true, ..choices }, &all().collect::<Vec<_>>(), &search.goals);
    let singles = choices.all(machine, |it| it.is_pure() && !reads_flags(machine, it));
    let singles = singles.into_iter().filter(|form| is_closed(form, vt)).map(|form| Code::from(form.step));
    let units = search.units(singles.chain(pairs.iter().map(|pair| pair.0.clone())));
    for (value, leaf) in variables.into_iter().zip(leaves) {
        search.offer(value, Way { code: Code::default(), value: Argument::Leaf(leaf), price: Price::default() });
    }
    search.run(&units);
    let direct =
        pairs.into_iter().flat_map(|(code, shapes)| shapes.into_iter().map(move |shape| (shape, code.clone())));
    let found = search.ways.iter().enumerate().filter(|&(index, (value, _))| search.best[value] == index);
    let found = found.flat_map(|(_, (value, way))| {
        search.goals.get(value).into_iter().flatten().map(|it| (it.clone(), way.code.clone()))
    });
    let rules = direct.chain(found).filter(|(shape, code)| is_worthwhile(shape, code));
    rules.map(|(shape, code)| Rule::new(machine, shape, code)).collect()
}

fn is_closed(form: &Form, vt: Vt) -> bool {
    form.vt == Some(vt) && form.leaves.iter().all(|leaf| leaf.vt == vt)
}

/// The legalizer builds the other shapes from their parts as well as a pattern could.
fn is_worthwhile(shape: &Shape, code: &Code) -> bool {
    let bound = shape.leaves().fold(0, |all, leaf| all | 1 << leaf.variable);
    let is_simple = shape.operands.iter().all(|operand| operand.operands.is_empty()) && !shape.operands.is_empty();
    let is_step = shape.head == Head::Op(Op::Add) && matches!(shape.operands[1].head, Head::Number(_));
    let is_long = shape.head == Head::Op(Op::Rotl) && code.0.len() > 4
        || is_narrow(shape) && !code.0.iter().any(|it| it.is_glued);
    code.variables() & !bound == 0 && (code.only().is_some() || is_simple && !is_step && !is_long && !code.0.is_empty())
}

fn is_shift(shape: &Shape) -> bool {
    SHIFTS.into_iter().chain([Op::Rotl]).any(|op| shape.head == Head::Op(op))
}

/// The pairs that meet a goal, each with those that it meets.
fn pairs(
    machine: &Machine<'_>,
    choices: Choices<'_>,
    goals: &[&Goal],
    known: &FxHashMap<Lanes, Vec<Shape>>,
) -> Vec<(Code, Vec<Shape>)> {
    let mut readers = choices.all(machine, |it| it.is_pure() && reads_flags(machine, it));
    readers.retain(|reader| is_closed(reader, choices.vt));
    let mut pairs = Vec::new();
    for setter in choices.all(machine, |it| it.is_pure() && sets_flags(machine, it) && !readers.is_empty()) {
        let mut before = Run::new(machine, &machine.samples, Vec::new());
        before.step(&setter.step, true);
        let is_fine = |reader: &&Form| setter.vt.is_none() || reader.leaves.is_empty();
        for reader in readers.iter().filter(is_fine).filter(|_| setter.leaves.iter().all(|leaf| leaf.vt == choices.vt))
        {
            let run = before.then(&reader.step);
            let shapes: Vec<_> =
                goals.iter().filter(|goal| goal.is_met_by(&run)).map(|goal| goal.shape.clone()).collect();
            if !shapes.is_empty() || run.value().is_some_and(|value| known.contains_key(value)) {
                pairs.push((Code::glued(&setter.step, &reader.step), shapes));
            }
        }
    }
    pairs
}

impl Search<'_> {
    fn value(&self, code: &Code, inputs: Vec<Lanes>) -> Option<Lanes> {
        let run = Run::of(self.machine, &self.machine.samples, inputs, code);
        run.value().filter(|_| run.faults.as_ref().is_none_or(|faults| faults.truths() == 0)).cloned()
    }

    /// The cheapest code for each function of the variables.
    fn units(&self, all: impl Iterator<Item = Code>) -> Vec<Unit> {
        let all = all.filter(|code| code.0.iter().all(|step| !self.machine.instructions[step.id].is_slow()));
        let all =
            all.filter(|code| code.0.iter().all(|step| self.machine.is_basic(step.id)) && code.variables() != 0b10);
        let unit =
            |code: Code| Unit { price: code.price(self.machine), arity: code.variables().count_ones() as usize, code };
        let mut units: Vec<_> = all.map(unit).collect();
        units.sort_by_key(|unit| (unit.price, unit.arity));
        let mut seen: FxHashSet<_> = self.variables.iter().cloned().collect();
        units.retain(|unit| self.value(&unit.code, Vec::new()).is_some_and(|value| seen.insert(value)));
        units
    }

    fn offer(&mut self, value: Lanes, way: Way) {
        self.best.insert(value.clone(), self.ways.len());
        self.pending.push(Reverse((way.price, self.ways.len())));
        self.ways.push((value, way));
    }

    fn has_shift(&self, value: &Lanes) -> bool {
        self.goals.get(value).is_some_and(|shapes| shapes.iter().any(is_shift))
    }

    fn run(&mut self, units: &[Unit]) {
        units.iter().filter(|unit| unit.arity == 0).for_each(|unit| self.apply(unit, &[], false));
        // The variables and the constants, which binary units get as their other operand.
        let partners = 0..self.ways.len();
        while let Some(Reverse((price, index))) = self.pending.pop() {
            let value = &self.ways[index].0;
            if self.best[value] != index {
                continue;
            }
            let (is_goal, is_shift) = (self.goals.contains_key(value), self.has_shift(value));
            let most = if is_shift || !is_goal { MOST_COST_OF_SHIFT } else { MOST_COST };
            let is_variable = price.cost == 0;
            for unit in units.iter().filter(|unit| price.cost + unit.price.cost <= most) {
                let may_stray = is_variable || is_shift && unit.is_plain() && price.cost < MOST_COST;
                match unit.arity {
                    1 if index != 1 => self.apply(unit, &[index], may_stray),
                    2 if price.cost < MOST_COST && (is_variable || !is_shift && (is_goal || price.cost == 1)) => {
                        for other in partners.clone().filter(|&other| other != index) {
                            self.apply(unit, &[index, other], is_variable && other < 2);
                            self.apply(unit, &[other, index], false);
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    /// `may_stray` says that the result is kept even if it is no goal.
    fn apply(&mut self, unit: &Unit, inputs: &[usize], may_stray: bool) {
        let price = inputs.iter().fold(unit.price, |sum, &input| sum + self.ways[input].1.price);
        if inputs.len() == 2 && price.cost > MOST_COST {
            return;
        }
        let Some(value) = self.value(&unit.code, inputs.iter().map(|&input| self.ways[input].0.clone()).collect())
        else {
            return;
        };
        let is_wanted =
            (may_stray || self.goals.contains_key(&value)) && (price.cost <= MOST_COST || self.has_shift(&value));
        if is_wanted && self.best.get(&value).is_none_or(|&known| price < self.ways[known].1.price) {
            let mut code = Code::default();
            let mut made = |way: &Way| if way.code.0.is_empty() { way.value } else { code.append(&way.code, &[]) };
            let arguments: Vec<_> = inputs.iter().map(|&input| made(&self.ways[input].1)).collect();
            let last = code.append(&unit.code, &arguments);
            self.offer(value, Way { code, value: last, price });
        }
    }
}
