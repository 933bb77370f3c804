//! Comparisons, for a branch, as a value and for a choice: one instruction that tests, and one that takes the outcome.

use ops::{CondCode, Op, Vt};
use rustc_hash::FxHashSet;

use super::comparisons::is_narrow;
use super::forms::{Choices, Form, Use, reads_flags, sets_flags};
use super::goals::{Goals, Kind};
use super::rules::Rule;
use crate::model::code::{Argument, Code, Run};
use crate::model::domain::Domain;
use crate::model::instruction::Instruction;
use crate::model::machine::Machine;
use crate::model::samples::Samples;
use crate::model::shape::{Head, Leaf, Shape, Source};

struct Finder<'a> {
    machine: &'a Machine<'a>,
    goals: &'a Goals,
    rules: Vec<Rule>,
}

/// The candidates that compare values of type `vt`. `values` are those that have been found for values.
pub fn candidates(machine: &Machine<'_>, goals: &Goals, vt: Vt, values: &[Rule]) -> Vec<Rule> {
    let mut finder = Finder { machine, goals, rules: Vec::new() };
    let choices = Choices { variables: (0, 2), ..Choices::new(vt, Use::Pattern) };
    let mut takers = Vec::new();
    for form in branches(machine, choices, false) {
        let code = Code::from(form.step);
        finder
            .offer(&form.leaves, Kind::Branch, &Run::of(machine, &machine.samples, Vec::new(), &code), || code.clone());
        takers.extend((form.leaves == [Leaf::register(0, vt)]).then_some((code, Kind::Branch)));
    }
    let zero_tests =
        values.iter().filter(|rule| rule.price.cost <= 2 && rule.shape.vt == vt && is_zero_test(&rule.shape));
    let zero_tests = zero_tests.filter(|rule| rule.code.0.iter().all(|step| !machine.instructions[step.id].is_slow()));
    takers.extend(zero_tests.map(|rule| (rule.code.clone(), Kind::Truth(vt))));
    finder.through_registers(choices, &takers);
    finder.rules.retain(|rule| rule.code.only().is_some() || !is_narrow(&rule.shape));
    finder.through_flags(choices);
    let mut rules = finder.rules;
    rules.extend(truths_by_choice(machine, &rules, values));
    rules
}

fn is_zero_test(shape: &Shape) -> bool {
    let is_equality = matches!(shape.head, Head::Compare(code) if code.is_equality());
    is_equality
        && shape.operands[0].leaf() == Some(Leaf::register(0, shape.vt))
        && shape.operands[1].head == Head::Number(0)
}

/// The conditional branches, of those that read flags or of the others.
pub(super) fn branches(machine: &Machine<'_>, choices: Choices<'_>, by_flags: bool) -> Vec<Form> {
    let is_wanted = |it: &Instruction| {
        let only_sets_flags = it.changes.iter().all(|change| machine.is_flags(change.0)) && it.results.is_empty();
        it.next.is_some() && it.store().is_none() && only_sets_flags && reads_flags(machine, it) == by_flags
    };
    let mut forms = choices.all(machine, is_wanted);
    forms.retain(|form| {
        form.step.arguments.contains(&Argument::Label) && machine.slots(form.step.id).iter().all(|it| !it.is_def)
    });
    forms
}

impl Finder<'_> {
    fn offer(&mut self, leaves: &[Leaf], kind: Kind, run: &Run<'_, Samples>, code: impl Fn() -> Code) {
        for goal in self.goals.over(self.machine, leaves, kind).iter().filter(|goal| goal.is_met_by(run)) {
            self.rules.push(Rule::new(self.machine, goal.shape.clone(), code()));
        }
    }

    /// An instruction leaves a value, such as a difference, which `takers` test.
    fn through_registers(&mut self, choices: Choices<'_>, takers: &[(Code, Kind)]) {
        let (machine, samples) = (self.machine, &self.machine.samples);
        let testers = choices.all(machine, |it| it.is_pure() && !it.is_slow() && !reads_flags(machine, it));
        for tester in testers.into_iter().filter(|form| form.vt == Some(choices.vt)) {
            let first = Code::from(tester.step);
            let Some(value) = Run::of(machine, samples, Vec::new(), &first).value().cloned() else { continue };
            for (taker, kind) in takers {
                self.offer(&tester.leaves, *kind, &Run::of(machine, samples, vec![value.clone()], taker), || {
                    let mut code = first.clone();
                    code.append(taker, &[Argument::Step(0)]);
                    code
                });
            }
        }
    }

    fn through_flags(&mut self, choices: Choices<'_>) {
        let (machine, samples) = (self.machine, &self.machine.samples);
        let readers = self.readers();
        for setter in choices.all(machine, |it| sets_flags(machine, it) && !it.is_slow()) {
            let mut before = Run::new(machine, samples, Vec::new());
            before.step(&setter.step, true);
            for (reader, kind) in readers.iter().filter(|(reader, _)| setter.vt.is_none() || reader.leaves.is_empty()) {
                self.offer(&setter.leaves, *kind, &before.then(&reader.step), || {
                    Code::glued(&setter.step, &reader.step)
                });
            }
        }
    }

    /// The instructions that branch by flags, make a number of them, or choose by them.
    fn readers(&self) -> Vec<(Form, Kind)> {
        let (machine, mut readers) = (self.machine, Vec::new());
        for vt in machine.types() {
            let choices =
                Choices { has_constant: false, variables: (2, 4), numbers: &[0, 1], ..Choices::new(vt, Use::Pattern) };
            let jumps = branches(machine, choices, true).into_iter().filter(|form| form.leaves.is_empty());
            readers.extend(jumps.map(|form| (form, Kind::Branch)));
            for form in choices.all(machine, |it| it.is_pure() && reads_flags(machine, it)) {
                match form.leaves[..] {
                    _ if form.vt != Some(vt) => {}
                    [] if vt.is_int() => readers.push((form, Kind::Truth(vt))),
                    [a, b] if [a.vt, b.vt] == [vt; 2] && chooses(machine, &form) => {
                        readers.push((form, Kind::Choice(vt)))
                    }
                    _ => {}
                }
            }
        }
        let mut seen = FxHashSet::default();
        readers.retain(|(form, _)| seen.insert(form.step.clone()));
        readers
    }
}

/// Whether its value is always one of its two variables.
fn chooses(machine: &Machine<'_>, form: &Form) -> bool {
    let samples = &machine.samples;
    let run = Run::of(machine, samples, Vec::new(), &form.step.clone().into());
    let equals = |leaf: &Leaf| {
        run.value().map_or(0, |it| samples.compare(CondCode::Eq, it, &leaf.passed(machine, samples)).truths())
    };
    form.leaves.iter().map(equals).fold(0, |any, one| any | one) == u32::MAX
}

/// A comparison as a value, by choosing between 1 and 0.
fn truths_by_choice(machine: &Machine<'_>, rules: &[Rule], values: &[Rule]) -> Vec<Rule> {
    let made = |rule: &Rule| {
        let [test, yes, no] = &rule.shape.operands[..] else { return None };
        let (vt, mut code) = (rule.shape.vt, Code::default());
        let constant =
            |number| values.iter().filter(|it| it.shape == Shape::number(vt, number)).min_by_key(|it| it.price);
        let reader = rule.code.0.last()?;
        let is_no = |argument: &Argument| Some(*argument) == no.leaf().map(Argument::Leaf);
        let untied =
            reader.arguments.iter().position(is_no).filter(|&at| machine.slots(reader.id)[at].tied_to.is_none());
        let one = code.append(&constant(1)?.code, &[]);
        let zero = match untied.and_then(|at| machine.zero_for(reader.id, at)) {
            Some(reg) => Argument::Register(reg),
            None => code.append(&constant(0)?.code, &[]),
        };
        let start = code.0.len();
        code.append(&rule.code, &[]);
        let is = |arm: &Shape, argument| Some(argument) == arm.leaf().map(Argument::Leaf);
        let filled = |argument| {
            if is(yes, argument) {
                one
            } else if is(no, argument) {
                zero
            } else {
                argument
            }
        };
        code.0[start..].iter_mut().for_each(|step| step.replace(filled));
        Some(Rule::new(machine, Shape { vt, ..test.clone() }, code))
    };
    rules
        .iter()
        .filter(|rule| rule.shape.head == Head::Op(Op::Select) && rule.shape.vt.is_int())
        .filter_map(made)
        .collect()
}

/// Settles which comparisons are values, and adds the branch and the choice on a truth value in a register.
///
/// Once any comparison is a value, the legalizer computes every other from it, however long that takes. Where they are
/// not all cheap, it is better that none is, so that each becomes a branch.
pub fn complete(machine: &Machine<'_>, rules: &mut Vec<Rule>, has_written_comparisons: bool) {
    let is_comparison = |rule: &Rule| matches!(rule.shape.head, Head::Compare(_));
    let has = |wanted: CondCode| {
        let is_general = |rule: &&Rule| {
            rule.shape.operands.iter().all(|it| it.leaf().is_some_and(|it| it.source == Source::Register))
        };
        let variants = [wanted, wanted.swapped()].into_iter().flat_map(|code| [code, code.inverted(false)]);
        let heads: Vec<_> = variants.map(Head::Compare).collect();
        rules
            .iter()
            .filter(is_general)
            .any(|rule| heads.contains(&rule.shape.head) && rule.shape.operands[0].vt.is_int())
    };
    if !has_written_comparisons && ![CondCode::Eq, CondCode::Lt, CondCode::Ult].into_iter().all(has) {
        rules.retain(|rule| !is_comparison(rule));
    }
    let integers = machine.target.selection.types.iter().map(|it| it.0).filter(|vt| vt.is_int() && !vt.is_vector());
    let truth = integers.min_by_key(|vt| vt.bits()).unwrap_or_default();
    rules.retain(|rule| !is_comparison(rule) || rule.shape.vt == truth);
    let on_truth = |rule: &Rule| {
        let test =
            rule.shape.operands.first().filter(|_| matches!(rule.shape.head, Head::Branch | Head::Op(Op::Select)))?;
        let [value, zero] = &test.operands[..] else { return None };
        let value = value.leaf().filter(|leaf| (leaf.source, leaf.vt) == (Source::Register, truth))?;
        let mut rule = rule.clone();
        match (test.head, zero.head) {
            (Head::Compare(CondCode::Ne), Head::Number(0)) => {}
            (Head::Compare(CondCode::Ne), Head::Leaf(leaf)) => rule.fix(machine, leaf, leaf.view()?.number_for(0)?),
            _ => return None,
        }
        rule.shape.operands[0] = value.into();
        Some(rule)
    };
    let mut more: Vec<_> = rules.iter().filter_map(on_truth).collect();
    more.sort_by_key(|rule| rule.price);
    let mut seen = FxHashSet::default();
    rules.extend(
        more.into_iter().filter(|rule| seen.insert((rule.shape.head, rule.shape.vt, rule.code.condition(machine)))),
    );
}
