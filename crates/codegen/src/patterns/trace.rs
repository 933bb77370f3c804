//! Why a pattern matched, and why others did not.
//!
//! A decision tree lies in preorder, and a step's `otherwise` is the end of its subtree. So the tests that a pattern
//! passed are the steps whose subtrees hold its `Accept`, and a failed step stopped the patterns in its own.

use std::cell::RefCell;

use ops::{Op, Vt};
use target::selection::{Make, StepId, Test};
use target::{PatternId, Target};

use super::{Admitted, Matcher, Policy, View};
use crate::dag::{Dag, Printer, Value};

/// How many near misses are worth reading.
const MOST_MISSES: usize = 4;

/// One test, as it was put to a node.
#[derive(Clone, Copy)]
pub struct Event {
    pub step: StepId,
    /// The frame of the selector, or 0.
    pub base: u8,
    pub subject: Value,
    pub holds: bool,
}

struct Recorder<'p, P> {
    policy: &'p P,
    events: RefCell<Vec<Event>>,
}

impl<P: Policy> Policy for Recorder<'_, P> {
    const SEES_EVERY_STEP: bool = true;

    fn admit(&self, dag: &Dag, operand: Admitted, op: Op, in_selector: bool) -> Option<Admitted> {
        self.policy.admit(dag, operand, op, in_selector)
    }

    fn observe(&self, event: impl FnOnce() -> Event) {
        self.events.borrow_mut().push(event());
    }
}

/// Takes in whatever has the right operation.
pub struct Anything;

impl Policy for Anything {
    fn admit(&self, dag: &Dag, operand: Admitted, op: Op, _in_selector: bool) -> Option<Admitted> {
        (dag[operand.value].op == op).then_some(operand)
    }
}

/// A match that was watched.
pub struct Trace<'a> {
    printer: Printer<'a>,
    view: &'a View<'a>,
    matcher: Matcher,
    events: Vec<Event>,
    winner: Option<PatternId>,
    /// The next pattern that would have matched.
    runner_up: Option<PatternId>,
}

/// A pattern as it was written, with its place.
pub fn cite(target: &Target, pattern: PatternId) -> String {
    let pattern = target.selection.headings[pattern];
    if pattern.origin.is_derived(&target.strings) {
        return format!(
            "{}, derived: line {} of `target patterns`",
            &target.strings[pattern.text], pattern.origin.line
        );
    }
    format!("{} at {}:{}", &target.strings[pattern.text], &target.strings[pattern.origin.file], pattern.origin.line)
}

impl<'a> Trace<'a> {
    pub fn take(printer: Printer<'a>, view: &'a View<'a>, policy: &impl Policy, start: StepId, root: Value) -> Self {
        let target = printer.target;
        let recorder = Recorder { policy, events: RefCell::default() };
        let mut matcher = Matcher::default();
        let winner = matcher.run(target, view, &recorder, start, root);
        let events = recorder.events.into_inner();
        let accepted =
            events.last().filter(|_| winner.is_some()).map(|event| target.selection.steps[event.step].otherwise);
        let runner_up = accepted.and_then(|next| matcher.next(target, view, policy, next));
        Self { printer, view, matcher, events, winner, runner_up: runner_up.filter(|&other| Some(other) != winner) }
    }

    fn step(&self, event: &Event) -> target::selection::Step {
        self.printer.target.selection.steps[event.step]
    }

    /// The tests that were passed on the way to the event at `position`, in its own frame.
    fn path(&self, position: usize) -> impl Iterator<Item = &Event> {
        let last = self.events[position];
        let start =
            self.events[..position].iter().rposition(|event| event.base < last.base).map_or(0, |outer| outer + 1);
        let leads_there = move |event: &&Event| {
            event.base == last.base && event.holds && event.step < last.step && last.step < self.step(event).otherwise
        };
        self.events[start..position].iter().filter(leads_there)
    }

    /// What each predicate, transform and selector of the winning pattern took and gave.
    pub fn workings(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(winner) = self.winner {
            self.describe(winner, 0, self.events.len() - 1, "", &mut lines);
        }
        lines
    }

    fn describe(&self, pattern: PatternId, base: u8, accepted: usize, indent: &str, lines: &mut Vec<String>) {
        let target = self.printer.target;
        let selection = &self.printer.target.selection;
        for event in self.path(accepted) {
            let subject = self.printer.operand(event.subject);
            match self.step(event).test {
                Test::Hook { hook, .. } | Test::Guard { hook, .. } => {
                    lines.push(format!(
                        "{indent}the predicate at {} holds for {subject}",
                        target.hooks.list[hook].location
                    ));
                }
                Test::Fits { kind, .. } => {
                    lines.push(format!("{indent}{subject} fits `{}`", target.operands[kind].name))
                }
                Test::Select { selector, frame, .. } => {
                    let frame = base + frame;
                    let name = &target.strings[selection.selectors[selector].name];
                    let case = self.matcher.case(frame);
                    lines.push(format!(
                        "{indent}{name} takes {subject} as {}, and gives {}",
                        cite(target, case),
                        self.results(case, frame)
                    ));
                    let is_own = |other: &Event| {
                        other.base == frame && matches!(self.step(other).test, Test::Accept(id) if id == case)
                    };
                    if let Some(position) = self.events[..accepted].iter().rposition(is_own) {
                        self.describe(case, frame, position, &format!("{indent}  "), lines);
                    }
                }
                _ => {}
            }
        }
        for &make in selection.program_of(pattern) {
            if let (Make::Transform(slot, hook), Some(result)) = (make, self.made(make, base)) {
                let place = &target.hooks.list[hook].location;
                let input = self.printer.operand(self.matcher.slot(base, slot));
                lines.push(format!("{indent}the transform at {place} turns {input} into {result}"));
            }
        }
    }

    /// The operands and the instructions that a selector's case makes.
    fn results(&self, case: PatternId, base: u8) -> String {
        let target = self.printer.target;
        let mut stack = Vec::new();
        let mut before = String::new();
        for &make in target.selection.program_of(case) {
            match make {
                Make::Inst(opcode, count) => {
                    let operands = stack.split_off(stack.len().saturating_sub(count.into())).join(", ");
                    stack.push(format!("({} {operands})", target.opcode_name(opcode)));
                }
                Make::Drop => before.extend(stack.pop().map(|instruction| instruction + ", then ")),
                Make::Results(frame) => stack
                    .extend(self.results(self.matcher.case(base + frame), base + frame).split(", ").map(str::to_owned)),
                _ => stack.extend(self.made(make, base)),
            }
        }
        before + &stack.join(", ")
    }

    fn made(&self, make: Make, base: u8) -> Option<String> {
        let target = self.printer.target;
        let node = |slot| self.matcher.slot(base, slot);
        Some(match make {
            Make::Node(slot) | Make::Frame(slot) => self.printer.operand(node(slot)).to_string(),
            Make::Transform(slot, hook) => {
                target.hooks.run(hook, &self.view.arguments(node(slot)), self.view).ok()?.to_string()
            }
            Make::Attribute(slot, table) => table
                .of(&target.selection.numbers)
                .get(super::attribute(self.view.dag, node(slot)) as usize)?
                .to_string(),
            Make::Number(number) => number.to_string(),
            Make::Reg(reg) => format!("${}", target.registers.list.get(reg).map_or("noreg", |reg| &reg.asm_name)),
            _ => return None,
        })
    }

    /// The patterns that came closest, each with what stopped it.
    pub fn near_misses(&self) -> Vec<String> {
        let target = self.printer.target;
        let steps = &self.printer.target.selection.steps;
        let mut failures: Vec<usize> =
            (0..self.events.len()).filter(|&at| self.events[at].base == 0 && !self.events[at].holds).collect();
        // A wrong operation says least about what the pattern's author had in mind.
        let is_vague = |event: &Event| matches!(self.step(event).test, Test::Open { op, .. } if self.view.dag[event.subject].op != op);
        failures.sort_by_cached_key(|&at| (is_vague(&self.events[at]), std::cmp::Reverse(self.path(at).count())));
        let miss = |&at: &usize| {
            let event = &self.events[at];
            let (page, first) = steps.page(event.step.0 as usize);
            let stopped = page[event.step.0 as usize - first..].iter().find_map(|step| match step.test {
                Test::Accept(pattern) => Some(pattern),
                _ => None,
            });
            stopped
                .filter(|&stopped| Some(stopped) != self.winner)
                .map(|stopped| format!("{}: {}", cite(target, stopped), self.reason(event)))
        };
        let mut misses: Vec<String> = failures.iter().filter_map(miss).collect();
        misses.dedup();
        misses.truncate(MOST_MISSES);
        if let (Some(winner), Some(other)) = (self.winner, self.runner_up) {
            let [own, theirs] = [winner, other].map(|pattern| target.selection.patterns[pattern].cost);
            let why = if theirs > own {
                format!("costs {theirs}, not {own}")
            } else {
                "covers less or comes later".to_owned()
            };
            misses.push(format!("{}: it matches too, but {why}", cite(target, other)));
        }
        misses
    }

    fn reason(&self, event: &Event) -> String {
        let target = self.printer.target;
        let dag = self.view.dag;
        let subject = self.printer.operand(event.subject);
        let uses = self.view.uses.map_or(0, |uses| uses.of(event.subject).count);
        match self.step(event).test {
            Test::Open { op, .. } if dag[event.subject].op != op => {
                format!("{subject} is not a `{}`", op.name().to_lowercase())
            }
            Test::Open { .. } if uses > 1 => format!("{subject} has {uses} uses"),
            Test::Open { op: Op::Load, .. } => {
                format!("{subject} cannot move past the effects in between, or a shared node leads to it")
            }
            Test::Open { .. } => format!("{subject} must stay where it is"),
            Test::Type { vt, .. } => format!("{subject} has type {}, not {vt}", dag.vt(event.subject)),
            Test::Memory { test, .. } if test.memory != Vt::NONE && test.memory != dag.access(event.subject).memory => {
                format!("{subject} accesses {}, not {}", dag.access(event.subject).memory, test.memory)
            }
            Test::Memory { .. } => format!("{subject} differs in its width, extension, alignment or ordering"),
            Test::Data { .. } | Test::Attribute { .. } => format!("{subject} has another condition, width or scale"),
            Test::Number { number, .. } => format!("{subject} is not {number}"),
            Test::Fits { kind, .. } => format!("{subject} does not fit `{}`", target.operands[kind].name),
            Test::Hook { hook, .. } | Test::Guard { hook, .. } => {
                format!("the predicate at {} fails for {subject}", target.hooks.list[hook].location)
            }
            Test::Same { .. } => format!("{subject} is not the node that its name already stands for"),
            Test::Lanes { .. } => "it cannot give these lanes".to_owned(),
            Test::Requires(requirement) => {
                format!("it needs the features {}", target.features.shortfall(self.view.features, requirement))
            }
            Test::Select { selector, .. } => {
                format!("no case of {} takes {subject}", &target.strings[target.selection.selectors[selector].name])
            }
            Test::NotRoot { .. } | Test::Accept(_) => format!("{subject} would be its own operand"),
        }
    }
}
