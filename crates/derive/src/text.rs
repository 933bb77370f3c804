//! The TableGen that is derived: its names, its helper records and its sections.

use base::{BitSet, Idx};
use ops::Op;
use rustc_hash::{FxHashMap, FxHashSet};
use tablegen::Records;
use target::frame::Purpose;
use target::{OperandKind, Reg, RegClass};

use crate::facts::{Facts, Holder};
use crate::model::code::{Argument, Step};
use crate::model::machine::{InstId, Machine};
use crate::model::view::View;

const KEYWORDS: &str = "assert bit bits class code dag def defm defset deftype defvar dump else false field foreach if in \
                        include int let list multiclass string then true";

pub struct Text<'m> {
    pub machine: &'m Machine<'m>,
    pub records: &'m Records,
    /// Each comes after those that it names.
    definitions: Vec<String>,
    names: FxHashMap<String, String>,
    taken: FxHashSet<String>,
    sections: Vec<(&'static str, Vec<String>)>,
    /// The instructions that have been named.
    pub used: BitSet,
    /// What a compiler needs, and neither was written nor could be derived.
    pub gaps: Vec<String>,
}

/// An instruction of the compiler's own, which becomes real ones once it has its registers.
#[derive(Default)]
pub struct Pseudo {
    pub outputs: Vec<String>,
    pub inputs: Vec<String>,
    pub constraints: Vec<String>,
    pub cost: u32,
    pub facts: Facts,
    /// It exists where all of these do.
    pub needs: Vec<InstId>,
    /// The first whose operands fit is used.
    pub expansions: Vec<Vec<String>>,
}

impl<'m> Text<'m> {
    pub fn new(machine: &'m Machine<'m>, records: &'m Records) -> Self {
        let (definitions, names, taken, sections, used, gaps) = Default::default();
        Self { machine, records, definitions, names, taken, sections, used, gaps }
    }

    pub fn has_written_pattern(&self, op: Op) -> bool {
        self.machine.target.selection.roots.iter().any(|root| root.op == op && root.patterns.some().is_some())
    }

    pub fn has_written(&self, purpose: Purpose) -> bool {
        !self.machine.target.frame.sequences(purpose).is_empty()
    }

    pub fn section(&mut self, title: &'static str) {
        self.sections.push((title, Vec::new()));
    }

    pub fn line(&mut self, line: String) {
        let lines = self.sections.last_mut().map(|section| &mut section.1);
        lines.filter(|lines| !lines.contains(&line)).into_iter().for_each(|lines| lines.push(line.clone()));
    }

    pub fn sequence(&mut self, class: &str, arguments: &[&str], steps: &[String]) {
        let arguments: String = arguments.iter().map(|argument| format!("{argument}, ")).collect();
        self.line(format!("def : {class}<{arguments}[{}]>;", steps.join(", ")));
    }

    pub fn defined(&self, body: &str) -> Option<String> {
        self.names.get(body).cloned()
    }

    /// The name of a def with this body, in which `@NAME@` stands for that name.
    pub fn define(&mut self, hint: &str, body: &str) -> String {
        self.defined(body).unwrap_or_else(|| {
            let hint: String = hint.chars().map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect();
            let mut names = (1..)
                .map(|number| if number == 1 { format!("derived_{hint}") } else { format!("derived_{hint}_{number}") });
            let name = names
                .find(|name| self.records.def(name).is_none() && self.taken.insert(name.clone()))
                .unwrap_or_default();
            self.definitions.push(format!("def {name} : {}", body.replace("@NAME@", &name)));
            self.names.insert(body.to_owned(), name.clone());
            name
        })
    }

    pub fn instruction(&mut self, id: InstId) -> String {
        self.used.insert(id.index());
        self.name_of(id)
    }

    /// It does not count as a use.
    pub fn name_of(&self, id: InstId) -> String {
        reference("Instruction", self.machine.target.opcode_name(self.machine.instructions[id].opcode))
    }

    pub fn register(&self, reg: Reg) -> String {
        reg.some().map_or("zero_reg".into(), |reg| reference("Register", &self.machine.target.registers[reg].name))
    }

    pub fn class(&self, class: RegClass) -> String {
        reference("RegisterClass", &self.machine.target.registers[class].name)
    }

    pub fn kind(&self, kind: OperandKind) -> String {
        let record = self.records.derived_from("DAGOperand").nth(kind.index());
        reference("DAGOperand", record.map_or("", |record| record.name()))
    }

    /// A class of these registers, which the allocator does not use.
    pub fn class_of(&mut self, hint: &str, members: &[Reg], bits: u32) -> String {
        let members: Vec<_> = members.iter().map(|&reg| self.register(reg)).collect();
        let body = format!("{{ let Size = {bits}; let isAllocatable = false; }}");
        self.define(hint, &format!("RegisterClass<\"\", [], {bits}, (add {})> {body}", members.join(", ")))
    }

    /// An operand for numbers of `bits`, of which the low `zeros` are zero.
    pub fn range(&mut self, bits: u32, zeros: u32, is_signed: bool) -> String {
        let class = if is_signed { "SImm" } else { "UImm" };
        let hint = format!("{}{bits}_operand", class.to_lowercase());
        self.define(&hint, &format!("{class}<{}, {bits}, {zeros}>;", self.machine.pointer()))
    }

    /// What matches the constants of a view. If it `transforms`, it gives the operand's number for them.
    pub fn constant(&mut self, view: View, transforms: bool) -> String {
        let transform = view.transform().filter(|_| transforms);
        let transform = transform.map(|number| format!(", SDNodeXForm<imm, [{{ return {number}; }}]>"));
        match (view.predicate(), transform) {
            (None, None) => "imm".into(),
            (predicate, transform) => {
                let (predicate, transform) = (predicate.unwrap_or("true".into()), transform.unwrap_or_default());
                self.define(&view.name(), &format!("ImmLeaf<i{}, [{{ return {predicate}; }}]{transform}>;", view.width))
            }
        }
    }

    /// A step of a sequence that has no code, and lets the sequence be used only if `value` is of this kind.
    pub fn guard(&mut self, kind: &str, value: &str) -> String {
        let pseudo =
            Pseudo { inputs: vec![format!("{kind}:$value")], expansions: vec![Vec::new()], ..Pseudo::default() };
        format!("({} {value})", self.pseudo(&format!("only_{}", kind.trim_start_matches("derived_")), pseudo))
    }

    pub fn holder(&mut self, holder: Holder) -> String {
        match holder {
            Holder::Register(reg) => self.register(reg),
            Holder::State(cell) => {
                let name = &self.machine.layout.cells[cell].name;
                self.define(name, &format!("Register<\"\">; // It stands for the state {name:?} in `Defs` and `Uses`."))
            }
        }
    }

    /// The `let`s that state these facts.
    pub fn fields(&mut self, facts: &Facts) -> String {
        let mut fields: String = facts.flag_names().map(|name| format!(" let {name} = true;")).collect();
        for (field, holders) in [("Defs", &facts.defs), ("Uses", &facts.uses)].into_iter().filter(|it| !it.1.is_empty())
        {
            let names: Vec<_> = holders.iter().map(|&holder| self.holder(holder)).collect();
            fields += &format!(" let {field} = [{}];", names.join(", "));
        }
        fields
    }

    pub fn pseudo(&mut self, hint: &str, pseudo: Pseudo) -> String {
        let list = |operator: &str, operands: &[String]| {
            format!("({})", format!("{operator} {}", operands.join(", ")).trim_end())
        };
        let mut body = format!(
            "Instruction {{\n  let OutOperandList = {};\n  let InOperandList = {};\n  let isPseudo = true; let Cost = {};{}\n",
            list("outs", &pseudo.outputs),
            list("ins", &pseudo.inputs),
            pseudo.cost,
            self.fields(&pseudo.facts)
        );
        if !pseudo.constraints.is_empty() {
            body += &format!("  let Constraints = \"{}\";\n", pseudo.constraints.join(", "));
        }
        let optional = pseudo.needs.iter().filter(|&&id| self.machine.condition(id) != Default::default());
        let lists: Vec<_> = optional.map(|&id| format!("{}.Predicates", self.name_of(id))).collect();
        if !lists.is_empty() {
            body += &format!("  let Predicates = !listconcat([]<Predicate>, {});\n", lists.join(", "));
        }
        let expansions =
            pseudo.expansions.iter().map(|steps| format!("\ndef : Expansion<@NAME@, [{}]>;", steps.join(", ")));
        self.define(hint, &format!("{body}}}{}", expansions.collect::<String>()))
    }

    /// A step with all its flat operands. `name` gives those that are neither numbers nor particular registers.
    pub fn flat(&mut self, step: &Step, name: impl Fn(usize, Argument) -> String) -> String {
        let operand = |(at, &argument): (usize, &Argument)| match argument {
            Argument::Number(number) => number.to_string(),
            Argument::Register(reg) => self.register(reg),
            _ => name(at, argument),
        };
        let operands: Vec<_> = step.arguments.iter().enumerate().map(operand).collect();
        application(&self.instruction(step.id), &operands)
    }

    pub fn finish(self, head: &str, tail: &str) -> String {
        let gaps = self.gaps.iter().map(|gap| format!("def : NotDerived<\"{}\">;", gap.replace(['"', '\\'], "'")));
        let sections =
            [("Not derived", gaps.collect()), ("Definitions", self.definitions)].into_iter().chain(self.sections);
        let sections = sections.filter(|section| !section.1.is_empty());
        let text: String =
            sections.map(|(title, lines)| format!("\n//===--- {title} ---===//\n\n{}\n", lines.join("\n"))).collect();
        format!("{head}{text}{tail}")
    }
}

pub fn application(operator: &str, operands: &[String]) -> String {
    if operands.is_empty() { format!("({operator})") } else { format!("({operator} {})", operands.join(", ")) }
}

/// How TableGen can name a def.
pub fn reference(class: &str, name: &str) -> String {
    let is_word = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !KEYWORDS.split(' ').any(|keyword| keyword == name);
    let escaped = || name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    if is_word { name.to_owned() } else { format!("!cast<{class}>(\"{}\")", escaped()) }
}

/// A list with commas, on lines that start with `indent` after the first.
pub fn wrapped(names: &[String], indent: &str) -> String {
    const WIDTH: usize = 92;
    let mut lines = vec![String::new()];
    for name in names {
        match lines.last_mut() {
            Some(line) if line.is_empty() => *line += name,
            Some(line) if line.len() + name.len() < WIDTH => *line += &format!(", {name}"),
            _ => lines.push(name.clone()),
        }
    }
    lines.join(&format!(",\n{indent}"))
}
