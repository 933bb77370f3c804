//! The ways to give an instruction its inputs: variables, constants, zero registers and what it loads.

use ops::Vt;
use target::{Immediate, RegClass};

use crate::model::code::{Argument, Output, Step};
use crate::model::formula::Input;
use crate::model::instruction::Instruction;
use crate::model::machine::{InstId, Machine, Role};
use crate::model::shape::{Leaf, ModeId, Part, Source};
use crate::model::view::View;

/// An instruction with more ways than this has the first of them tried.
const MOST_FORMS: usize = 400;
/// An operand with no more values than this may be a condition, so a reader of flags is tried with all of them.
const FEW_VALUES: i64 = 16;
/// The variable that names the address of a store, unless a load has the same.
const STORED: u8 = 7;

#[derive(Clone)]
pub struct Form {
    pub step: Step,
    pub leaves: Vec<Leaf>,
    /// The type of its output.
    pub vt: Option<Vt>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Pattern,
    /// On real registers, of any class. The stack pointer and the link register are then values too.
    Sequence,
    /// A jump, a call or a return. Registers hold addresses of code, and the stack may be pushed and popped.
    Control,
}

#[derive(Clone, Copy)]
pub struct Choices<'a> {
    pub vt: Vt,
    pub purpose: Use,
    /// What is tried in each immediate.
    pub numbers: &'a [i64],
    /// Whether one immediate may hold any constant instead.
    pub has_constant: bool,
    /// The variables are numbered from here, up to but not including the end.
    pub variables: (u8, u8),
    /// Whether they may come in any order, and not just by their first use.
    pub is_unordered: bool,
}

impl Choices<'_> {
    pub fn new(vt: Vt, purpose: Use) -> Self {
        Self { vt, purpose, numbers: &[0], has_constant: vt.is_int(), variables: (0, 4), is_unordered: false }
    }

    /// The forms of all usable instructions that `is_wanted` accepts.
    pub fn all(&self, machine: &Machine<'_>, is_wanted: impl Fn(&Instruction) -> bool) -> Vec<Form> {
        machine.usable().filter(|(_, it)| is_wanted(it)).flat_map(|(id, _)| self.forms(machine, id)).collect()
    }

    pub fn forms(&self, machine: &Machine<'_>, id: InstId) -> Vec<Form> {
        let instruction = &machine.instructions[id];
        let mut inputs = instruction.formula.inputs(instruction.values());
        inputs.sort_by_key(|input| if let Input::Operand(at) = *input { at } else { usize::MAX });
        inputs.dedup();
        let Some(start) = self.start(machine, id, &inputs) else { return Vec::new() };
        let mut forms = vec![start];
        for &input in &inputs {
            forms = forms.iter().flat_map(|form| self.bind(machine, form, input)).take(MOST_FORMS).collect();
        }
        let outputs = self.outputs(machine, id);
        let with = |form: &Form, &(output, vt)| Form { step: Step { output, ..form.step.clone() }, vt, ..form.clone() };
        forms.iter().flat_map(|form| outputs.iter().map(|output| with(form, output))).collect()
    }

    /// The type of a value in a register of the class.
    fn type_in(&self, machine: &Machine<'_>, class: RegClass) -> Option<Vt> {
        let first = machine.target.registers[class].members.first();
        let is_as_wide = first.is_some_and(|&reg| machine.target.register_bits(reg) == self.vt.bits());
        if self.purpose == Use::Sequence { is_as_wide.then_some(self.vt) } else { machine.type_in(class, self.vt) }
    }

    fn type_of_cell(&self, machine: &Machine<'_>, cell: usize) -> Option<Vt> {
        let is_link = Some(cell) == machine.link_cell();
        let vt = match (machine.roles[cell], self.purpose) {
            (Role::Stack, Use::Sequence) => machine.pointer(),
            (_, Use::Sequence | Use::Control) if is_link => machine.pointer(),
            (Role::Value(vt), _) => vt,
            _ => return None,
        };
        (machine.layout.cells[cell].bits == vt.bits()).then_some(vt)
    }

    /// The form with its loads, and with something in each operand that does not matter.
    fn start(&self, machine: &Machine<'_>, id: InstId, inputs: &[Input]) -> Option<Form> {
        let (instruction, slots) = (&machine.instructions[id], machine.slots(id));
        let is_allowed =
            |&(cell, _): &(usize, _)| machine.is_flags(cell) || matches!(machine.roles[cell], Role::Value(_));
        let is_in_pattern = self.purpose == Use::Pattern;
        if instruction.results.iter().any(|&(at, _)| !slots[at].is_def)
            || is_in_pattern && !instruction.changes.iter().all(is_allowed)
            || is_in_pattern
                && slots.iter().any(|slot| slot.class.some().is_some_and(|it| self.type_in(machine, it).is_none()))
        {
            return None;
        }
        let idle =
            |at| machine.immediate(id, at).map_or(Some(Argument::Other), |it| any_number(it).map(Argument::Number));
        let arguments = (0..slots.len()).map(idle).collect::<Option<_>>()?;
        let step = Step::new(id, arguments);
        let mut form = Form { step, leaves: Vec::new(), vt: None };
        (0..instruction.accesses.len()).try_for_each(|access| self.access(machine, &mut form, access, inputs))?;
        Some(form)
    }

    fn access(&self, machine: &Machine<'_>, form: &mut Form, position: usize, inputs: &[Input]) -> Option<()> {
        let instruction = &machine.instructions[form.step.id];
        let access = &instruction.accesses[position];
        let is_load = access.stored.is_none();
        let is_whole = access.bits == self.vt.bits();
        let fits = is_whole || matches!(access.bits, 8 | 16 | 32) && access.bits < self.vt.bits() && self.vt.is_int();
        if !fits || is_load && !inputs.contains(&Input::Loaded(position)) {
            return None;
        }
        let same = instruction.accesses[..position]
            .iter()
            .position(|it| (it.address, it.bits) == (access.address, access.bits));
        if let Some(load) = same {
            form.step.accessed.push(form.step.accessed[load]);
            return (!is_load).then_some(());
        }
        let is_pushed =
            instruction.formula.inputs([access.address]) == Vec::from_iter(machine.stack_cell().map(Input::Cell));
        if self.purpose != Use::Control || !is_pushed {
            let mode = access.mode.filter(|mode| !mode.is_on_stack || self.purpose == Use::Sequence)?;
            let earlier = instruction.accesses[..position].iter().filter_map(|it| it.mode).flat_map(|it| it.operands());
            let taken: Vec<_> = earlier.map(Input::Operand).chain(inputs.iter().copied()).collect();
            for at in mode.operands() {
                form.step.arguments[at] = Some(Argument::Other).filter(|_| !taken.contains(&Input::Operand(at)))?;
            }
        }
        let source = Source::Memory(Part { bits: access.bits, is_signed: false }, ModeId::NONE);
        let variable = if is_load { self.next_variable(form)? } else { STORED };
        let leaf = Leaf { variable, vt: self.vt, source };
        form.leaves.extend(is_load.then_some(leaf));
        form.step.accessed.push(leaf);
        Some(())
    }

    fn next_variable(&self, form: &Form) -> Option<u8> {
        (self.variables.0..self.variables.1).find(|&variable| form.leaves.iter().all(|leaf| leaf.variable != variable))
    }

    fn bind(&self, machine: &Machine<'_>, form: &Form, input: Input) -> Vec<Form> {
        let id = form.step.id;
        let arguments = match input {
            Input::Operand(at) if let Some(immediate) = machine.immediate(id, at) => {
                self.immediates(machine, form, at, immediate)
            }
            // An output that is read without being tied holds anything.
            Input::Operand(at) if machine.slots(id)[at].is_def => return vec![form.clone()],
            Input::Operand(at) => {
                let slot = machine.slots(id)[at];
                let zero = machine.zero_for(id, at).filter(|_| slot.tied_to.is_none()).map(Argument::Register);
                let variables = self.type_in(machine, slot.class).map(|vt| self.registers(form, vt));
                variables.into_iter().flatten().chain(zero).collect()
            }
            Input::Cell(cell) if let Some(vt) = self.type_of_cell(machine, cell) => self.registers(form, vt),
            _ => return vec![form.clone()],
        };
        let bound = |argument| {
            let mut form = form.clone();
            match input {
                Input::Cell(cell) => form.step.fixed.push((cell, argument)),
                Input::Operand(at) => form.step.arguments[at] = argument,
                _ => {}
            }
            if let Argument::Leaf(leaf) = argument
                && !form.leaves.contains(&leaf)
            {
                form.leaves.push(leaf);
            }
            form
        };
        arguments.into_iter().map(bound).collect()
    }

    fn registers(&self, form: &Form, vt: Vt) -> Vec<Argument> {
        let source = if self.purpose == Use::Control { Source::Code } else { Source::Register };
        let leaf = |variable| Leaf { variable, vt, source };
        let is_free = |&new: &Leaf| form.leaves.iter().all(|&old| old.variable != new.variable || old == new);
        let all = (self.variables.0..self.variables.1).map(leaf).filter(is_free);
        let next = self.next_variable(form);
        let known = all.filter(|it| Some(it.variable) != next && (self.is_unordered || form.leaves.contains(it)));
        next.map(leaf).into_iter().chain(known).map(Argument::Leaf).collect()
    }

    fn immediates(&self, machine: &Machine<'_>, form: &Form, at: usize, immediate: &Immediate) -> Vec<Argument> {
        let (id, range) = (form.step.id, immediate.range);
        let instruction = &machine.instructions[id];
        let has_label = form.step.arguments.contains(&Argument::Label);
        if immediate.is_pc_relative {
            return Vec::from_iter((!has_label && instruction.next.is_some()).then_some(Argument::Label));
        }
        let listed: Vec<i64> = match immediate.names.len() as i64 {
            0 => immediate.values.clone(),
            count => (0..count).filter(|&number| immediate.fits(number)).collect(),
        };
        if !listed.is_empty() {
            return listed.into_iter().map(Argument::Number).collect();
        }
        let is_few = range.bits < 8 && range.max() - range.min() < FEW_VALUES && reads_flags(machine, instruction);
        let tried = if is_few { (range.min()..=range.max()).collect() } else { self.numbers.to_vec() };
        let mut numbers: Vec<_> = tried.into_iter().filter_map(|number| immediate.field(number)).collect();
        numbers.sort_unstable_by_key(|number| (number.unsigned_abs(), *number));
        numbers.dedup();
        let is_free = self.has_constant && form.leaves.iter().all(|leaf| leaf.view().is_none());
        if is_free && !instruction.accesses.is_empty() {
            numbers.clear();
        }
        let source = Source::Constant(View::plain(range, self.vt.bits()));
        let constant =
            self.next_variable(form).filter(|_| is_free).map(|variable| Leaf { variable, vt: self.vt, source });
        let is_target = instruction.next.is_some() && !has_label && machine.reaches_all(id, at, true);
        let others = constant.map(Argument::Leaf).into_iter().chain(is_target.then_some(Argument::Label));
        others.chain(numbers.into_iter().map(Argument::Number)).collect()
    }

    fn outputs(&self, machine: &Machine<'_>, id: InstId) -> Vec<(Option<Output>, Option<Vt>)> {
        let (instruction, slots) = (&machine.instructions[id], machine.slots(id));
        if instruction.next.is_some() || instruction.store().is_some() {
            let is_fine = self.purpose == Use::Control || slots.iter().all(|slot| !slot.is_def);
            return Vec::from_iter(is_fine.then_some((None, None)));
        }
        let operands =
            instruction.results.iter().map(|&(at, _)| (Output::Operand(at), self.type_in(machine, slots[at].class)));
        let cells = instruction.changes.iter().map(|&(cell, _)| (Output::Cell(cell), self.type_of_cell(machine, cell)));
        let typed: Vec<_> =
            operands.chain(cells).filter(|it| it.1.is_some()).map(|(output, vt)| (Some(output), vt)).collect();
        if typed.is_empty() { vec![(None, None)] } else { typed }
    }
}

pub fn any_number(immediate: &Immediate) -> Option<i64> {
    let tried = [immediate.default, 0, 1 << immediate.range.shift].into_iter().chain(immediate.values.iter().copied());
    tried.chain(0..immediate.names.len() as i64).find(|&number| immediate.fits(number))
}

/// Whether its value, or where it goes, depends on flags.
pub fn reads_flags(machine: &Machine<'_>, instruction: &Instruction) -> bool {
    let in_registers = instruction.changes.iter().filter(|change| !machine.is_flags(change.0));
    let roots = instruction.results.iter().chain(in_registers).map(|entry| entry.1).chain(instruction.next);
    instruction.formula.inputs(roots).iter().any(|input| matches!(*input, Input::Cell(cell) if machine.is_flags(cell)))
}

/// Whether it may come before one that reads flags.
pub fn sets_flags(machine: &Machine<'_>, instruction: &Instruction) -> bool {
    let changes_flags = instruction.changes.iter().any(|change| machine.is_flags(change.0));
    changes_flags && instruction.next.is_none() && instruction.store().is_none() && !reads_flags(machine, instruction)
}
