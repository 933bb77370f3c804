//! Whether one form of an instruction is a jump, a call or a return, or does nothing.
//!
//! A call need not keep the very address at which execution goes on. It is right if the return, given what it keeps,
//! goes there.

use logic::Term;
use ops::Op;
use target::{InstFlags, Reg};

use super::forms::{Form, any_number};
use crate::model::code::{Argument, Run, Step};
use crate::model::domain::{Domain, Unknown};
use crate::model::formula::{Input, NodeId};
use crate::model::machine::{InstId, Machine};
use crate::model::proofs::Proofs;
use crate::model::shape::{Leaf, Source};

/// One form of an instruction that jumps, on terms.
struct Trial<'a> {
    machine: &'a Machine<'a>,
    form: &'a Form,
    run: Run<'a, Proofs>,
}

impl<'a> Trial<'a> {
    fn new(machine: &'a Machine<'a>, form: &'a Form, inputs: Vec<Term>) -> Self {
        Self { machine, form, run: Run::new(machine, &machine.proofs, inputs) }
    }

    fn is(&self, node: NodeId, wanted: Term) -> bool {
        self.machine.proofs.are_equal(self.run.node(&self.form.step, node), wanted)
    }

    /// The stack pointer before it, plus `amount`.
    fn stack(&self, amount: i64) -> Term {
        let (proofs, cell) = (&self.machine.proofs, self.machine.stack_cell().unwrap_or_default());
        proofs.with(Op::Add, &proofs.unknown(Unknown::Cell(0, cell), self.machine.target.pointer_bits), amount)
    }

    /// Whether it surely goes to `target`, adds `rise` to the stack pointer, and changes no more than flags and `link`.
    fn goes(&self, target: Term, rise: i64, link: Option<usize>) -> bool {
        let (machine, instruction) = (self.machine, &self.machine.instructions[self.form.step.id]);
        let is_fine = |&(cell, node): &(usize, NodeId)| match Some(cell) == machine.stack_cell() {
            true => self.is(node, self.stack(rise)),
            false => machine.is_flags(cell) || Some(cell) == link,
        };
        instruction.next.is_some_and(|next| self.is(next, target))
            && instruction.faults.is_none_or(|faults| self.is(faults, machine.proofs.number(1, 0)))
            && instruction.changes.iter().all(is_fine)
            && (rise == 0 || machine.stack_cell().and_then(|cell| instruction.change(cell)).is_some())
    }

    /// The label, register or word in memory that it is meant to go to.
    fn target(&self) -> Option<Term> {
        let (machine, step) = (self.machine, &self.form.step);
        let instruction = &machine.instructions[step.id];
        let has_mode = instruction.accesses.first().is_some_and(|it| it.mode.is_some_and(|mode| !mode.is_on_stack));
        let is_link = |entry: &(usize, Argument)| Some(entry.0) == machine.link_cell();
        match (&self.form.leaves[..], step.arguments.contains(&Argument::Label)) {
            ([], true) => Some(machine.code_address(&machine.proofs, Unknown::Label)),
            ([leaf], false) if leaf.source == Source::Code && !step.fixed.iter().any(is_link) => {
                Some(leaf.passed(machine, &machine.proofs))
            }
            ([leaf @ Leaf { source: Source::Memory(part, _), .. }], false)
                if has_mode && part.bits == leaf.vt.bits() =>
            {
                Some(leaf.passed(machine, &machine.proofs))
            }
            _ => None,
        }
    }
}

/// The form with its one output, if it has any, in `reg` or else in a register that is always zero.
fn writing(machine: &Machine<'_>, form: &Form, reg: Option<Reg>) -> Option<Form> {
    let (mut form, slots) = (form.clone(), machine.slots(form.step.id));
    for (at, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.is_def) {
        let named =
            reg.map(|reg| Some(reg).filter(|&reg| at == 0 && machine.target.registers[slot.class].contains(reg)));
        let reg = named.unwrap_or_else(|| machine.zero_for(form.step.id, at)).filter(|_| slot.tied_to.is_none())?;
        form.step.arguments[at] = Argument::Register(reg);
    }
    Some(form)
}

pub fn jump(machine: &Machine<'_>, form: &Form) -> Option<Form> {
    let trial = Trial::new(machine, form, Vec::new());
    let is_jump = machine.instructions[form.step.id].store().is_none() && trial.goes(trial.target()?, 0, None);
    writing(machine, form, None).filter(|_| is_jump)
}

/// The form as a call, with what it keeps for the return.
pub fn call(machine: &Machine<'_>, form: &Form) -> Option<(Form, Term)> {
    let (layout, instruction) = (&machine.target.frame.layout, &machine.instructions[form.step.id]);
    let (trial, pushed) =
        (Trial::new(machine, form, Vec::new()), i64::from(machine.addresses(8 * layout.pushed_by_call)));
    let kept = match (&instruction.accesses[..], layout.link_register.some()) {
        ([], Some(_)) if pushed == 0 => instruction.result(0).or_else(|| instruction.change(machine.link_cell()?))?,
        ([store], None) if store.bits == 8 * layout.pushed_by_call && trial.is(store.address, trial.stack(-pushed)) => {
            store.stored?
        }
        _ => return None,
    };
    let is_call = trial.goes(trial.target()?, -pushed, machine.link_cell());
    Some((writing(machine, form, Some(layout.link_register)).filter(|_| is_call)?, trial.run.node(&form.step, kept)))
}

/// The form as the return from a call that has kept this.
pub fn exit(machine: &Machine<'_>, form: &Form, kept: Term) -> Option<Step> {
    let (layout, instruction) = (&machine.target.frame.layout, &machine.instructions[form.step.id]);
    let (trial, pushed) =
        (Trial::new(machine, form, vec![kept]), i64::from(machine.addresses(8 * layout.pushed_by_call)));
    let &[leaf] = &form.leaves[..] else { return None };
    let mut step = writing(machine, form, None)?.step;
    let reads_it = match (&instruction.accesses[..], layout.link_register.some()) {
        ([], Some(link)) => {
            let mut slots = step.arguments.iter().zip(machine.slots(step.id));
            step.fixed.iter().all(|entry| Some(entry.0) == machine.link_cell())
                && slots.all(|(&it, slot)| {
                    it != Argument::Leaf(leaf) || machine.target.registers[slot.class].contains(link)
                })
        }
        ([load], None) => {
            load.stored.is_none() && load.bits == 8 * layout.pushed_by_call && trial.is(load.address, trial.stack(0))
        }
        _ => false,
    };
    let is_exit = reads_it && leaf.view().is_none() && trial.goes(machine.next_pc(&machine.proofs), pushed, None);
    step.fixed.clear();
    step.replace(|it| if it == Argument::Leaf(leaf) { Argument::Register(layout.link_register) } else { it });
    (is_exit && !step.arguments.contains(&Argument::Label)).then_some(step)
}

/// An instruction with numbers for its immediates, and registers that are zero, or else all the same.
pub fn idle(machine: &Machine<'_>, id: InstId) -> Option<Step> {
    let argument = |(at, slot): (usize, &target::Slot)| match machine.immediate(id, at) {
        Some(immediate) => any_number(immediate).filter(|_| !immediate.is_pc_relative).map(Argument::Number),
        None => machine
            .zero_for(id, at)
            .or(machine.target.registers[slot.class].order.first().copied())
            .map(Argument::Register),
    };
    let arguments = machine.slots(id).iter().enumerate().map(argument).collect::<Option<_>>()?;
    Some(Step::new(id, arguments))
}

pub fn nop(machine: &Machine<'_>, id: InstId) -> Option<Step> {
    let (instruction, proofs, step) = (&machine.instructions[id], &machine.proofs, idle(machine, id)?);
    let value = |input, bits| match input {
        Input::Operand(at) => match step.arguments[at] {
            Argument::Register(reg) if machine.zero_for(id, at) != Some(reg) => {
                proofs.unknown(Unknown::Junk(0, reg.0.into()), bits)
            }
            Argument::Number(number) => proofs.number(bits, number),
            _ => proofs.number(bits, 0),
        },
        _ => machine.arbitrary(proofs, input, bits),
    };
    let is_kept = |&(at, node): &(usize, NodeId)| {
        let before = value(Input::Operand(at), instruction.formula.bits(node));
        machine.zero_for(id, at).is_some() || proofs.are_equal(instruction.formula.on(proofs, value).get(node), before)
    };
    let is_quiet = instruction.is_pure() && instruction.changes.is_empty() && instruction.faults.is_none();
    (is_quiet && !machine.is(id, InstFlags::DELAY_SLOT) && instruction.results.iter().all(is_kept))
        .then_some(step.clone())
}
