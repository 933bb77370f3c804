//! Adding a number to an address: for the stack pointer, for far parts of a frame, and for the address of an object.

use ops::Op;
use target::Reg;
use target::frame::Purpose;

use super::transfers::Copy;
use super::{End, only};
use crate::facts::Facts;
use crate::model::code::{Argument, Output, Step};
use crate::model::machine::Machine;
use crate::model::shape::Source;
use crate::select::chains::Holder;
use crate::select::constants::Constants;
use crate::select::modes::is_exact;
use crate::select::modifiers::guarded;
use crate::select::rules::{Rule, operands_of};
use crate::text::{Pseudo, Text};

/// An instruction that joins a register with a number, or with another register.
struct Binary {
    step: Step,
    /// Its free number, if it has one.
    number: Option<Holder>,
    /// The variable of the input that is tied to the output, or else of the first.
    first: u8,
    to: End,
    from: End,
    other: Option<End>,
    is_tied: bool,
}

fn binaries(machine: &Machine<'_>, rules: &[Rule], op: Op) -> Vec<Binary> {
    let binary = |rule: &Rule| {
        let (step, [left, right]) = (&rule.code.0[0], operands_of(rule, op)?);
        let number = match right.source {
            Source::Constant(view) => Some(Holder::new(step, view).filter(|_| view.factor().is_some())?),
            Source::Register => None,
            _ => return None,
        };
        let is_tied = |variable| match step.output {
            Some(Output::Cell(cell)) => step.fixed.iter().any(|entry| entry.0 == cell),
            _ => step.arguments.iter().zip(machine.slots(step.id)).any(|(argument, slot)| {
                slot.tied_to.is_some() && matches!(argument, Argument::Leaf(leaf) if leaf.variable == variable)
            }),
        };
        let [first, second] = if number.is_none() && is_tied(right.variable) { [right, left] } else { [left, right] }
            .map(|it| it.variable);
        let (to, from) = (End::of_output(machine, step)?, End::of_input(machine, step, first)?);
        let other = End::of_input(machine, step, second).filter(|_| number.is_none());
        rule.clone().confirmed(machine).map(|_| Binary {
            step: step.clone(),
            number,
            first,
            to,
            from,
            other,
            is_tied: is_tied(first),
        })
    };
    let mut all: Vec<Binary> = Vec::new();
    for new in rules.iter().filter_map(binary) {
        all.extend((!all.iter().any(|old| old.includes(machine, &new))).then_some(new));
    }
    all
}

/// The operand for a number, after any step that tests it.
fn number(text: &mut Text<'_>, holder: &Holder, value: &str) -> (Vec<String>, String) {
    guarded(text, holder.view, is_exact(text.machine, holder.step.id, holder.at, holder.view), value)
}

impl Binary {
    fn print(&self, text: &mut Text<'_>, to: &str, from: &str, other: &str) -> Vec<String> {
        let (mut steps, other) = self.number.as_ref().map_or((Vec::new(), other.into()), |it| number(text, it, other));
        steps.push(text.flat(&self.step, |at, argument| match argument {
            _ if self.step.output == Some(Output::Operand(at)) => to.into(),
            Argument::Leaf(leaf) if leaf.variable == self.first => from.into(),
            _ => other.clone(),
        }));
        steps
    }

    /// Whether it can do all that the other can.
    fn includes(&self, machine: &Machine<'_>, other: &Self) -> bool {
        let has_operand = match (&self.number, &other.number, self.other.zip(other.other)) {
            (Some(own), Some(theirs), _) => own.view.includes(&theirs.view),
            (.., ends) => ends.is_some_and(|(own, theirs)| own.includes(machine, theirs)),
        };
        let has_ends = self.to.includes(machine, other.to) && self.from.includes(machine, other.from);
        has_operand && has_ends && self.is_tied <= other.is_tied && machine.is_basic(self.step.id)
    }

    /// Whether it can work on this register in place.
    fn updates(&self, machine: &Machine<'_>, reg: Reg) -> bool {
        self.to.contains(machine, reg) && self.from.contains(machine, reg)
    }
}

struct Adder<'a> {
    sums: Vec<Binary>,
    copy: Option<&'a Copy>,
    constants: &'a Constants,
}

impl Adder<'_> {
    /// The ways to put a number in a register, the shortest first.
    fn settings(&self, text: &mut Text<'_>, to: &str, value: &str) -> Vec<Vec<String>> {
        let mut ways = Vec::new();
        let loaders = &self.constants.loaders;
        let is_new = |&(at, it): &(usize, &Holder)| {
            it.view.factor().is_some()
                && it.view.scale == 0
                && !loaders[..at].iter().any(|old| old.view.includes(&it.view))
        };
        for (_, loader) in loaders.iter().enumerate().filter(is_new) {
            let (mut steps, operand) = number(text, loader, value);
            steps.push(text.flat(&loader.step, |at, _| if at == loader.at { operand.clone() } else { to.into() }));
            ways.push(steps);
        }
        ways.extend(self.constants.builders.iter().map(|builder| vec![format!("({} {to}, {value})", builder.name)]));
        ways
    }

    fn has_any_number(&self) -> bool {
        let has_sum = self.sums.iter().any(|sum| sum.other.is_some() && sum.step.is_explicit());
        let has_total = self.constants.loaders.iter().any(|it| it.view.is_total())
            || self.constants.builders.iter().any(|it| it.is_total);
        has_sum && has_total
    }

    /// The ways to set `to` to `from` plus `amount`, the shortest first. `scratch` may be `to`, unless `from` is.
    fn ways(&self, text: &mut Text<'_>, [to, from, amount, scratch]: [&str; 4]) -> Vec<Vec<String>> {
        let (machine, mut ways) = (text.machine, Vec::new());
        let pointer = machine.target.frame.layout.stack_pointer;
        let copy = |text: &mut Text<'_>, to, from| {
            Vec::from_iter(self.copy.filter(|_| to != from).map(|it| it.print(text, to, from)))
        };
        let explicit =
            || self.sums.iter().filter(|sum| matches!(sum.to, End::Class(_)) && (!sum.is_tied || self.copy.is_some()));
        for sum in explicit().filter(|sum| sum.number.is_some() && !sum.is_tied) {
            let guard = match sum.from {
                End::Register(reg) => vec![only(text, &machine.target.registers[reg].name, &[reg], from)],
                End::Class(_) => Vec::new(),
            };
            ways.push([guard, sum.print(text, to, from, amount)].concat());
        }
        for sum in explicit().filter(|sum| sum.number.is_some() && sum.step.is_explicit()) {
            if sum.is_tied || !sum.from.contains(machine, pointer) {
                ways.push([copy(text, to, from), sum.print(text, to, to, amount)].concat());
            }
        }
        let is_total =
            |sum: &Binary| sum.number.as_ref().is_some_and(|it| it.view.is_total()) && sum.updates(machine, pointer);
        if explicit().any(is_total) {
            return ways;
        }
        let takes_stack = |sum: &&Binary| {
            if sum.is_tied { sum.other } else { Some(sum.from) }.is_some_and(|it| it.contains(machine, pointer))
        };
        let mut by_register: Vec<_> = explicit().filter(|sum| sum.other.is_some() && sum.step.is_explicit()).collect();
        by_register.sort_by_key(|sum| !takes_stack(sum));
        for sum in by_register.into_iter().take(1) {
            for setting in self.settings(text, scratch, amount) {
                ways.push(match sum.is_tied {
                    true => [setting, sum.print(text, scratch, scratch, from), copy(text, to, scratch)].concat(),
                    false => [setting, sum.print(text, to, from, scratch)].concat(),
                });
            }
        }
        ways
    }

    /// The ways to join the stack pointer with `$imm` in place.
    fn updates(&self, text: &mut Text<'_>, binaries: &[Binary]) -> Vec<Vec<String>> {
        let (machine, layout) = (text.machine, &text.machine.target.frame.layout);
        let pointer = text.register(layout.stack_pointer);
        let fit = || binaries.iter().filter(|it| it.updates(machine, layout.stack_pointer));
        let mut ways: Vec<_> =
            fit().filter(|it| it.number.is_some()).map(|it| it.print(text, &pointer, &pointer, "$imm")).collect();
        let is_total = fit().any(|it| it.number.as_ref().is_some_and(|it| it.view.is_total()));
        if let Some(binary) = fit().find(|it| matches!(it.other, Some(End::Class(_)))).filter(|_| !is_total) {
            for setting in self.settings(text, "$scratch", "$imm") {
                ways.push([setting, binary.print(text, &pointer, &pointer, "$scratch")].concat());
            }
        }
        ways
    }

    fn frame_address(&self, text: &mut Text<'_>) -> Option<String> {
        let (machine, layout) = (text.machine, &text.machine.target.frame.layout);
        let is_plain = |sum: &&Binary| {
            let is_bytes =
                |it: &Holder| it.at == 2 && it.view.factor() == Some(1) && is_exact(machine, it.step.id, 2, it.view);
            sum.number.as_ref().is_some_and(is_bytes) && sum.step.is_explicit() && machine.slots(sum.step.id).len() == 3
        };
        let is_direct = |sum: &&Binary| !sum.is_tied && sum.from.contains(machine, layout.stack_pointer);
        let direct = self
            .sums
            .iter()
            .filter(is_plain)
            .filter(is_direct)
            .max_by_key(|sum| sum.number.as_ref().map(|it| it.view.top()));
        if let Some(sum) = direct {
            return Some(text.instruction(sum.step.id));
        }
        let steps = || self.sums.iter().map(|sum| &sum.step).chain(self.constants.loaders.iter().map(|it| &it.step));
        let classes =
            self.sums.iter().filter_map(|sum| if let End::Class(class) = sum.to { Some(class) } else { None });
        let classes = self.constants.builders.iter().map(|builder| builder.class).chain(classes);
        let class = classes.filter(|&class| machine.holds(class, machine.pointer())).min_by_key(|&class| {
            let count = machine.target.registers[class].order.len();
            (count < 2, count)
        })?;
        let total = self.sums.iter().filter_map(|sum| sum.number.as_ref()).any(|it| it.view.is_total())
            || self.has_any_number();
        let preserved =
            machine.target.calling.conventions.iter().flat_map(|convention| convention.callee_saved.iter().copied());
        let mut bases: Vec<_> =
            [layout.stack_pointer, layout.frame_pointer].into_iter().filter_map(Reg::some).chain(preserved).collect();
        bases.sort_unstable();
        bases.dedup();
        let (vt, bits) = (machine.pointer(), machine.target.pointer_bits);
        let pseudo = Pseudo {
            outputs: vec![format!("{}:$dst", text.class(class))],
            inputs: vec![
                format!("{}:$base", text.class_of("any_base", &bases, bits)),
                format!("{}:$offset", text.define(&format!("{vt}_operand"), &format!("Operand<{vt}>;"))),
            ],
            cost: 2,
            facts: Facts {
                uses: Vec::new(),
                ..Facts::of_all(machine, steps().filter(|it| it.is_explicit()).map(|it| it.id))
            },
            expansions: Some(self.ways(text, ["$dst", "$base", "$offset", "$dst"])).filter(|_| total)?,
            ..Pseudo::default()
        };
        Some(text.pseudo("frame_address", pseudo))
    }
}

pub(super) fn derive(text: &mut Text<'_>, rules: &[Rule], copies: &[Copy], constants: &Constants) {
    let (machine, pointer) = (text.machine, text.machine.target.frame.layout.stack_pointer);
    let reaches_stack =
        |copy: &&Copy| copy.is_explicit() && copy.to.contains(machine, pointer) && copy.from.contains(machine, pointer);
    let adder = Adder { sums: binaries(machine, rules, Op::Add), copy: copies.iter().find(reaches_stack), constants };
    if !text.has_written(Purpose::AddImmediate) {
        let ways = adder.ways(text, ["$dst", "$src", "$imm", "$scratch"]);
        ways.iter().for_each(|steps| text.sequence("AddImmediate", &[], steps));
        if ways.is_empty() {
            text.gaps
                .push("`AddImmediate`: no instruction adds a number or a register to the stack pointer's class".into());
        }
        let is_better = adder.sums.iter().any(|sum| sum.is_tied && sum.updates(machine, pointer));
        if is_better && !text.has_written(Purpose::AdjustStack) {
            adder.updates(text, &adder.sums).iter().for_each(|steps| text.sequence("AdjustStack", &[], steps));
        }
    }
    if !text.has_written(Purpose::AlignStack) {
        // The mask is negative.
        let mut masks = binaries(machine, rules, Op::And);
        masks.retain(|it| it.number.as_ref().is_none_or(|it| it.view.number_for(-16).is_some()));
        adder.updates(text, &masks).iter().for_each(|steps| text.sequence("AlignStack", &[], steps));
    }
    if !text.has_written_pattern(Op::FrameIndex) {
        let Some(name) = adder.frame_address(text) else {
            return text.gaps.push(
                "the address of a stack object: nothing adds any offset to the stack pointer in another register"
                    .into(),
            );
        };
        let fits =
            adder.sums.iter().filter(|sum| text.name_of(sum.step.id) == name).find_map(|sum| sum.number.as_ref());
        let offset = fits.map_or("imm".into(), |holder| text.constant(holder.view, false));
        text.line(format!("def : Pat<(frameindex:$object), ({name} $object, 0)>;"));
        text.line(format!("def : Pat<(add frameindex:$object, {offset}:$offset), ({name} $object, $offset)>;"));
    }
}
