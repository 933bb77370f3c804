//! Rules as patterns.

use ops::{CondCode, Op, low_mask};

use super::constants::Constants;
use super::modes::{Modes, counts_bytes, is_direct, selected};
use super::modifiers::divided;
use super::rules::Rule;
use crate::facts::Facts;
use crate::model::code::{Argument, Code, Output, Step};
use crate::model::shape::{Head, Leaf, ModeId, Part, Shape, Source};
use crate::model::view::View;
use crate::text::{Pseudo, Text, application};

/// What stands for the condition and for its number while patterns that differ only in those are joined.
const CONDITION: &str = "@CONDITION@";
const NUMBER: &str = "@NUMBER@";

pub struct Printer<'a, 'm> {
    pub text: &'a mut Text<'m>,
    pub modes: &'a Modes,
    pub constants: &'a Constants,
}

/// A pattern, for one condition or several.
struct Line {
    source: String,
    result: String,
    ending: String,
    conditions: Vec<(CondCode, i64)>,
}

pub fn name(variable: u8) -> String {
    format!("${}", ["a", "b", "c", "d"].get(usize::from(variable)).unwrap_or(&"to"))
}

fn node_name(op: Op) -> String {
    let short = [
        (Op::ZeroExtend, "zext"),
        (Op::SignExtend, "sext"),
        (Op::AnyExtend, "anyext"),
        (Op::Truncate, "trunc"),
        (Op::Bitcast, "bitconvert"),
        (Op::FpExtend, "fpextend"),
        (Op::FpRound, "fpround"),
    ];
    short.into_iter().find(|entry| entry.0 == op).map_or_else(|| op.name().to_lowercase(), |entry| entry.1.into())
}

/// The section that a rule belongs to, and its place there. Of two that match as much, the earlier wins.
fn rank(rule: &Rule) -> (usize, Option<Op>) {
    let nodes = rule.shape.nodes();
    let has_load = rule.shape.leaves().any(|leaf| matches!(leaf.source, Source::Memory(..)));
    let op = nodes.iter().find_map(|node| if let Head::Op(op) = node.head { Some(op) } else { None });
    match rule.shape.head {
        Head::Branch => (4, None),
        Head::Compare(_) => (3, None),
        Head::Store { .. } => (2, op),
        _ => (usize::from(has_load), op),
    }
}

impl Printer<'_, '_> {
    pub fn rules(&mut self, rules: &[Rule]) {
        for (section, title) in ["Values", "Loads", "Stores", "Comparisons", "Branches"].into_iter().enumerate() {
            let mut own: Vec<_> = rules.iter().filter(|rule| rank(rule).0 == section).collect();
            own.sort_by_key(|rule| (rank(rule).1, rule.price));
            let mut lines: Vec<Line> = Vec::new();
            for line in own.into_iter().map(|rule| self.line(rule)).collect::<Vec<_>>() {
                match lines.iter_mut().find(|known| (&known.source, &known.result) == (&line.source, &line.result)) {
                    Some(known) => known.conditions.extend(line.conditions),
                    None => lines.push(line),
                }
            }
            self.text.section(title);
            lines.into_iter().for_each(|line| self.write(line));
        }
    }

    fn write(&mut self, Line { mut source, mut result, ending, mut conditions }: Line) {
        conditions.sort_by_key(|&(code, _)| code as u8);
        conditions.dedup_by_key(|entry| entry.0);
        let (codes, numbers): (Vec<_>, Vec<_>) =
            conditions.iter().map(|it| (it.0.name().to_owned(), it.1.to_string())).unzip();
        let (condition, number) = match conditions.len() {
            0 | 1 => (codes.concat(), numbers.concat()),
            _ => {
                let body = format!("Conditions<[{}], [{}]>;", codes.join(", "), numbers.join(", "));
                (format!("{}:$cc", self.text.define("conditions", &body)), "$cc".into())
            }
        };
        (source, result) = (source.replace(CONDITION, &condition), result.replace(NUMBER, &number));
        self.text.line(format!("def : Pat<{source}, {result}>{ending}"));
    }

    fn line(&mut self, rule: &Rule) -> Line {
        let (machine, mut code) = (self.text.machine, rule.code.clone());
        let condition =
            rule.shape.nodes().iter().find_map(|it| if let Head::Compare(code) = it.head { Some(code) } else { None });
        let last = code.0.len() - 1;
        let is_named = |&at: &usize| machine.immediate(code.0[last].id, at).is_some_and(|it| !it.names.is_empty());
        let named = (0..code.0[last].arguments.len()).find(is_named).filter(|_| condition.is_some());
        let number = named.map(|at| std::mem::replace(&mut code.0[last].arguments[at], Argument::Other));
        let number = if let Some(Argument::Number(number)) = number { number } else { 0 };
        // A test of a constant makes a pattern no better, so that its cost decides.
        let tests = |shape: &Shape| match (shape.head, shape.leaf().map(|leaf| leaf.source)) {
            (Head::Number(_), _) | (_, Some(Source::Low(Part { is_signed: false, .. }))) => 2,
            (_, Some(Source::Constant(view))) => i32::from(view.predicate().or(view.transform()).is_some()),
            _ => 0,
        };
        let ending = ending(rule.shape.nodes().into_iter().map(tests).sum());
        Line {
            source: self.shape(rule, &rule.shape, true),
            result: self.code(&rule.shape, &code),
            ending: ending + if rule.is_only_tested { " // tested, but not proved" } else { "" },
            conditions: Vec::from_iter(condition.map(|code| (code, number))),
        }
    }

    /// `is_alone` says that nothing around it gives it its type.
    fn shape(&mut self, rule: &Rule, shape: &Shape, is_alone: bool) -> String {
        let is_store = matches!(shape.head, Head::Store { .. });
        let operands: Vec<_> = shape.operands.iter().map(|operand| self.shape(rule, operand, is_store)).collect();
        let (vt, list) = (shape.vt, operands.join(", "));
        let typed = |text: String| if is_alone { format!("({vt} {text})") } else { text };
        match shape.head {
            Head::Leaf(leaf) => match leaf.source {
                Source::Register | Source::Code => format!("{vt}:{}", name(leaf.variable)),
                Source::Low(part) if part.is_signed => {
                    format!("(sext_inreg {vt}:{}, i{})", name(leaf.variable), part.bits)
                }
                Source::Low(part) => format!("(and {vt}:{}, {})", name(leaf.variable), low_mask(part.bits)),
                Source::Constant(_) => typed(format!("{}:{}", self.constant(rule, leaf), name(leaf.variable))),
                Source::Memory(part, mode) => {
                    let extension = if part.is_signed { "sext" } else { "zext" };
                    let node =
                        if part.bits == vt.bits() { "load".into() } else { format!("{extension}loadi{}", part.bits) };
                    format!("({vt} ({node} {}))", self.address(leaf.variable, mode))
                }
            },
            Head::Number(number) => typed(number.to_string()),
            Head::Op(op) if shape.operands.iter().all(|it| it.vt != vt) => format!("({vt} ({} {list}))", node_name(op)),
            Head::Op(op) => format!("({} {list})", node_name(op)),
            Head::Compare(_) => typed(format!("(setcc {list}, {CONDITION})")),
            Head::SignExtend(bits) => format!("(sext_inreg {list}, i{bits})"),
            Head::Branch => format!("(brcond {list}, bb:$label)"),
            Head::Store { bits, variable, mode } => {
                let node = if bits == vt.bits() { "store".into() } else { format!("truncstorei{bits}") };
                format!("({node} {list}, {})", self.address(variable, mode))
            }
        }
    }

    /// An operand that holds any number also holds any symbol, if the linker can put it there.
    fn constant(&mut self, rule: &Rule, leaf: Leaf) -> String {
        let machine = self.text.machine;
        let Some(view) = leaf.view() else { return String::new() };
        let is_it = |argument: &Argument| matches!(argument, Argument::Leaf(it) if it.variable == leaf.variable);
        let is_linked = |step: &Step| {
            let fits = |at| machine.reach(step.id, at) == Some(u64::MAX) && machine.reaches_all(step.id, at, false);
            step.arguments.iter().position(is_it).is_some_and(fits)
        };
        let is_whole = view.is_total() && view.factor() == Some(1) && leaf.vt == machine.pointer();
        if is_whole && self.constants.has_symbols && rule.code.0.iter().any(is_linked) {
            return self.text.define("constant", "PatFrags<(ops), [(imm), (globaladdr)]>;");
        }
        self.text.constant(view, true)
    }

    pub fn address(&mut self, variable: u8, mode: ModeId) -> String {
        let kind = mode.some().map(|mode| self.modes.selector(self.text, self.constants, mode, false));
        format!("{}:{}", kind.unwrap_or_else(|| self.text.machine.pointer().to_string()), name(variable))
    }

    /// A step that only the next one uses is written inside that.
    pub fn code(&mut self, shape: &Shape, code: &Code) -> String {
        let uses = |position| code.0.iter().flat_map(Step::inputs).filter(|&it| it == Argument::Step(position)).count();
        let (mut parts, mut inner) = (Vec::new(), None);
        for (position, step) in code.0.iter().enumerate() {
            let text = self.step(shape, step, inner.take().map(|text| (position - 1, text)));
            let is_inner =
                code.0.get(position + 1).is_some_and(|next| next.inputs().any(|it| it == Argument::Step(position)));
            match uses(position) {
                0 => parts.push(text),
                1 if is_inner => inner = Some(text),
                _ => parts.push(format!("{text}:$t{position}")),
            }
        }
        if parts.len() == 1 { parts.concat() } else { application("seq", &parts) }
    }

    fn step(&mut self, shape: &Shape, step: &Step, inner: Option<(usize, String)>) -> String {
        let machine = self.text.machine;
        let mode_of = |variable| {
            shape.nodes().iter().find_map(|node| match node.head {
                Head::Leaf(Leaf { variable: own, source: Source::Memory(_, mode), .. })
                | Head::Store { variable: own, mode, .. }
                    if own == variable =>
                {
                    mode.some()
                }
                _ => None,
            })
        };
        let mut addresses = Vec::new();
        for (position, (access, leaf)) in machine.instructions[step.id].accesses.iter().zip(&step.accessed).enumerate()
        {
            let found = access.mode.zip(mode_of(leaf.variable)).filter(|_| !step.accessed[..position].contains(leaf));
            addresses.extend(found.map(|(address, mode)| (address, self.modes.0[mode].mode, leaf.variable)));
        }
        let is_direct = addresses.iter().all(|(address, mode, _)| is_direct(machine, step, address, *mode));
        let given: Vec<_> =
            addresses.iter().map(|(address, _, variable)| (selected(step, address), *variable)).collect();
        let inputs = (0..step.arguments.len()).filter(|&at| !machine.slots(step.id)[at].is_def);
        let others = inputs.clone().filter(|at| given.iter().all(|(all, _)| !all.contains(at)));
        let order: Vec<_> =
            if is_direct { inputs.collect() } else { others.chain(given.iter().flat_map(|it| it.0.clone())).collect() };
        let operand = |argument| match argument {
            Argument::Leaf(leaf) => name(leaf.variable),
            Argument::Step(at) => inner.clone().filter(|it| it.0 == at).map_or_else(|| format!("$t{at}"), |it| it.1),
            Argument::Number(number) => number.to_string(),
            Argument::Register(reg) => self.text.register(reg),
            Argument::Label => "$label".into(),
            Argument::Piece(_) | Argument::Other => "(IMPLICIT_DEF)".into(),
        };
        let flat = order.iter().filter_map(|&at| match given.iter().find(|(all, _)| all.contains(&at)) {
            Some((all, variable)) => (all[0] == at).then(|| name(*variable)),
            None if step.arguments[at] == Argument::Other && machine.immediate(step.id, at).is_some() => {
                Some(NUMBER.into())
            }
            None => Some(operand(step.arguments[at])),
        });
        let register = |cell: usize| self.text.register(machine.layout.cells[cell].reg);
        let fixed =
            step.fixed.iter().map(|&(cell, argument)| format!("(inreg {}, {})", register(cell), operand(argument)));
        let operands: Vec<_> = flat.chain(fixed).collect();
        let output = step.output.and_then(|output| match output {
            Output::Operand(at) => (at > 0).then(|| at.to_string()),
            Output::Cell(cell) => Some(register(cell)),
        });
        let in_bytes =
            addresses.iter().filter(|it| counts_bytes(it.1)).filter_map(|it| it.0.offset).collect::<Vec<_>>();
        let operator = if is_direct { self.text.instruction(step.id) } else { self.wrapper(step, &order, &in_bytes) };
        let text = application(&operator, &operands);
        output.map_or(text.clone(), |output| format!("(outreg {output}, {text})"))
    }

    /// The instruction with its inputs in another order, and with offsets in bytes.
    fn wrapper(&mut self, step: &Step, order: &[usize], in_bytes: &[(usize, View)]) -> String {
        let (machine, text) = (self.text.machine, &mut *self.text);
        let slots = machine.slots(step.id);
        let view = |at| in_bytes.iter().find(|entry| entry.0 == at).map(|entry| entry.1);
        let mut declare = |at: usize| {
            let kind = view(at).map(|view| text.range(view.top(), view.zeros(), view.is_signed));
            format!("{}:$o{at}", kind.unwrap_or_else(|| text.kind(slots[at].kind)))
        };
        let outputs = (0..slots.len()).filter(|&at| slots[at].is_def).map(&mut declare).collect();
        let inputs = order.iter().map(|&at| declare(at)).collect();
        let constraint = |(at, slot): (usize, &target::Slot)| match slot.tied_to.filter(|_| slot.is_def) {
            Some(other) => Some(format!("$o{at} = $o{other}")),
            None => slot.is_early_clobber.then(|| format!("@earlyclobber $o{at}")),
        };
        let open = Step { arguments: vec![Argument::Other; slots.len()], ..step.clone() };
        let factor = |at| view(at).and_then(|view| view.factor()).unwrap_or(1);
        let names: Vec<_> = (0..slots.len()).map(|at| divided(text, &format!("$o{at}"), factor(at))).collect();
        let real = text.flat(&open, |at, _| names[at].clone());
        let pseudo = Pseudo {
            outputs,
            inputs,
            constraints: slots.iter().enumerate().filter_map(constraint).collect(),
            cost: step.price(machine).cost,
            facts: Facts::of_all(machine, [step.id]),
            needs: vec![step.id],
            expansions: vec![vec![real]],
        };
        text.pseudo(machine.target.opcode_name(machine.instructions[step.id].opcode), pseudo)
    }
}

/// The end of a pattern with so many tests of constants.
pub fn ending(tests: i32) -> String {
    if tests == 0 { ";".into() } else { format!(" {{ let AddedComplexity = -{tests}; }}") }
}
