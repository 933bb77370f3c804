//! A few instructions on the values that a pattern binds, and what they compute.
//!
//! This follows the compiler: between two steps that are not glued, anything may happen to flags and registers.

use ops::Op;
use target::{Condition, Reg, Slot};

use super::domain::{Domain, Unknown};
use super::formula::{Input, NodeId};
use super::machine::{InstId, Machine};
use super::shape::Leaf;

/// Some bits of a constant or an address, as a modifier takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    /// It is added first, to make up for the signs of lower pieces.
    pub bias: i64,
    pub shift: u32,
    pub bits: u32,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Leaf(Leaf),
    /// The value of an earlier step.
    Step(usize),
    Number(i64),
    /// This very register, or `NONE` for an absent one. In a run it reads as zero.
    Register(Reg),
    /// Of the first variable.
    Piece(Piece),
    Label,
    /// A part of an address, an output, or a register that does not matter.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    Operand(usize),
    Cell(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub id: InstId,
    /// One for each flat operand.
    pub arguments: Vec<Argument>,
    /// What must be in the cells that the semantics name.
    pub fixed: Vec<(usize, Argument)>,
    /// One for each access.
    pub accessed: Vec<Leaf>,
    pub output: Option<Output>,
    /// Whether it reads what the step before it has left in the flags.
    pub is_glued: bool,
}

impl Step {
    /// It has no output, and touches no register that it does not name.
    pub fn new(id: InstId, arguments: Vec<Argument>) -> Self {
        Self { id, arguments, fixed: Vec::new(), accessed: Vec::new(), output: None, is_glued: false }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Argument> {
        self.arguments.iter().chain(self.fixed.iter().map(|entry| &entry.1)).copied()
    }

    pub fn replace(&mut self, new: impl Fn(Argument) -> Argument) {
        let all = self.arguments.iter_mut().chain(self.fixed.iter_mut().map(|entry| &mut entry.1));
        all.for_each(|argument| *argument = new(*argument));
    }

    /// Whether its operands say all that it takes and gives.
    pub fn is_explicit(&self) -> bool {
        self.fixed.is_empty() && !matches!(self.output, Some(Output::Cell(_)))
    }

    pub fn price(&self, machine: &Machine<'_>) -> Price {
        let (target, slots) = (machine.target, machine.slots(self.id));
        // A value that must be in one register probably has to be copied there.
        let is_narrow = |slot: &Slot| target.registers.classes.get(slot.class).is_some_and(|it| it.order.len() == 1);
        let is_bound = !self.is_explicit() || slots.iter().any(is_narrow);
        let copies = u32::from(is_bound) + u32::from(slots.iter().any(|slot| slot.tied_to.is_some()));
        let cost = u32::from(target.instructions[machine.instructions[self.id].opcode].cost).max(1);
        let number = |at| match self.arguments[at] {
            Argument::Number(number) => Some(number),
            _ => None,
        };
        Price { cost, bytes: machine.bytes(self.id, number), copies }
    }
}

/// The earlier fields count first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Price {
    pub cost: u32,
    pub bytes: u32,
    pub copies: u32,
}

impl std::ops::Add for Price {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { cost: self.cost + other.cost, bytes: self.bytes + other.bytes, copies: self.copies + other.copies }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Code(pub Vec<Step>);

impl From<Step> for Code {
    fn from(step: Step) -> Self {
        Self(vec![step])
    }
}

impl Code {
    pub fn glued(setter: &Step, reader: &Step) -> Self {
        Self(vec![setter.clone(), Step { is_glued: true, ..reader.clone() }])
    }

    /// Appends other code, whose first variables become `inputs`. Returns its value.
    pub fn append(&mut self, other: &Self, inputs: &[Argument]) -> Argument {
        let start = self.0.len();
        self.0.extend_from_slice(&other.0);
        for step in &mut self.0[start..] {
            step.replace(|argument| match argument {
                Argument::Leaf(leaf) => inputs.get(usize::from(leaf.variable)).copied().unwrap_or(argument),
                Argument::Step(step) => Argument::Step(start + step),
                _ => argument,
            });
        }
        Argument::Step(self.0.len() - 1)
    }

    pub fn only(&self) -> Option<&Step> {
        self.0.first().filter(|_| self.0.len() == 1)
    }

    /// A bit for each variable that it reads.
    pub fn variables(&self) -> u32 {
        let bit = |argument| if let Argument::Leaf(leaf) = argument { 1 << leaf.variable } else { 0 };
        self.0.iter().flat_map(Step::inputs).map(bit).fold(0, |all, one| all | one)
    }

    pub fn price(&self, machine: &Machine<'_>) -> Price {
        let is_wasted = |pair: &&[Step]| pair[1].is_glued && pair[0].output.is_some();
        let copies = self.0.windows(2).filter(is_wasted).count() as u32;
        self.0.iter().fold(Price { copies, ..Price::default() }, |sum, step| sum + step.price(machine))
    }

    pub fn condition(&self, machine: &Machine<'_>) -> Condition {
        self.0.iter().fold(Condition::default(), |all, step| all.and(machine.condition(step.id)))
    }
}

/// Code that is being executed.
pub struct Run<'a, D: Domain> {
    machine: &'a Machine<'a>,
    domain: &'a D,
    /// What the first variables are, if not unknown.
    inputs: Vec<D::Value>,
    /// For each step: where it goes, or else what it stores, or else its output.
    values: Vec<Option<D::Value>>,
    cells: Vec<(usize, D::Value)>,
    pub faults: Option<D::Value>,
}

impl<'a, D: Domain> Run<'a, D> {
    pub fn new(machine: &'a Machine<'a>, domain: &'a D, inputs: Vec<D::Value>) -> Self {
        Self { machine, domain, inputs, values: Vec::new(), cells: Vec::new(), faults: None }
    }

    pub fn of(machine: &'a Machine<'a>, domain: &'a D, inputs: Vec<D::Value>, code: &Code) -> Self {
        let mut run = Self::new(machine, domain, inputs);
        for (position, step) in code.0.iter().enumerate() {
            run.step(step, code.0.get(position + 1).is_some_and(|next| next.is_glued));
        }
        run
    }

    /// The same run, with one more step that is glued to the last.
    pub fn then(&self, reader: &Step) -> Self {
        let (inputs, values, cells) = (self.inputs.clone(), self.values.clone(), self.cells.clone());
        let mut run = Self { inputs, values, cells, faults: self.faults.clone(), ..*self };
        run.step(reader, false);
        run
    }

    /// What the last step has left in a cell, if it kept its cells and wrote that one.
    pub fn cell(&self, cell: usize) -> Option<&D::Value> {
        self.cells.iter().find(|entry| entry.0 == cell).map(|entry| &entry.1)
    }

    pub fn value(&self) -> Option<&D::Value> {
        self.values.last()?.as_ref()
    }

    fn leaf(&self, leaf: Leaf) -> D::Value {
        self.inputs.get(usize::from(leaf.variable)).cloned().unwrap_or_else(|| leaf.passed(self.machine, self.domain))
    }

    fn argument(&self, argument: Argument, bits: u32) -> Option<D::Value> {
        let (machine, domain) = (self.machine, self.domain);
        Some(match argument {
            Argument::Leaf(leaf) => self.leaf(leaf),
            Argument::Step(step) => self.values[step].clone()?,
            Argument::Number(number) => domain.number(bits, number),
            Argument::Register(_) => domain.number(bits, 0),
            Argument::Piece(Piece { bias, shift, bits: width, is_signed }) => {
                let shifted = domain.with(Op::Sra, &domain.with(Op::Add, &self.inputs[0], bias), shift.into());
                domain.extend(&domain.resize(&shifted, 64, true), width, bits, is_signed)
            }
            Argument::Label => machine.code_address(domain, Unknown::Label),
            Argument::Other => return None,
        })
    }

    fn input(&self, step: &Step, input: Input, bits: u32) -> D::Value {
        let (machine, domain, position) = (self.machine, self.domain, self.values.len() as u8);
        let junk = |number| domain.unknown(Unknown::Junk(position + 4, number), bits);
        match input {
            Input::Operand(at) => self.argument(step.arguments[at], bits).unwrap_or_else(|| junk(at)),
            Input::Cell(cell) => {
                let fixed = step.fixed.iter().find(|entry| entry.0 == cell).and_then(|it| self.argument(it.1, bits));
                fixed
                    .or_else(|| self.cell(cell).cloned())
                    .unwrap_or_else(|| domain.unknown(Unknown::Cell(position, cell), bits))
            }
            Input::ThisPc => machine.this_pc(domain, step.id),
            Input::NextPc => machine.next_pc(domain),
            Input::Loaded(access) => self.leaf(step.accessed[access]),
            Input::Undefined(number) => junk(target::MAX_OPERANDS + number),
        }
    }

    /// What any node of a step's formula would be, if that came next.
    pub fn node(&self, step: &Step, node: NodeId) -> D::Value {
        let formula = &self.machine.instructions[step.id].formula;
        formula.on(self.domain, |input, bits| self.input(step, input, bits)).get(node)
    }

    /// `keeps_cells` says that the next step is glued to this one.
    pub fn step(&mut self, step: &Step, keeps_cells: bool) {
        let instruction = &self.machine.instructions[step.id];
        let mut nodes = instruction.formula.on(self.domain, |input, bits| self.input(step, input, bits));
        let output = step.output.and_then(|output| match output {
            Output::Operand(at) => instruction.result(at),
            Output::Cell(cell) => instruction.change(cell),
        });
        let value = instruction.next.or_else(|| instruction.store()?.stored).or(output).map(|node| nodes.get(node));
        let faults = instruction.faults.map(|node| nodes.get(node));
        let changes = instruction.changes.iter().filter(|_| keeps_cells);
        self.cells = changes.map(|&(cell, node)| (cell, nodes.get(node))).collect();
        self.faults =
            self.faults.take().into_iter().chain(faults).reduce(|any, one| self.domain.int(Op::Or, &any, &one));
        self.values.push(value);
    }
}
