//! Instructions that store or load a register and move the stack pointer.

use ops::Op;
use target::Reg;
use target::frame::Purpose;

use super::End;
use crate::model::code::{Argument, Step};
use crate::model::domain::Domain;
use crate::model::formula::{Input, Node, NodeId};
use crate::model::machine::{InstId, Machine};
use crate::text::Text;

/// The operands other than the stack pointer and a number are the register.
struct Transfer {
    step: Step,
    value: End,
}

/// `base` is the input operand that is given the stack pointer, if any is, and `number` is in every immediate.
fn transfer(machine: &Machine<'_>, id: InstId, base: Option<usize>, number: i64, is_push: bool) -> Option<Transfer> {
    let (instruction, slots, proofs) = (&machine.instructions[id], machine.slots(id), &machine.proofs);
    let ([access], stack, pointer) =
        (&instruction.accesses[..], machine.stack_cell()?, machine.target.frame.layout.stack_pointer)
    else {
        return None;
    };
    let is_base = |at: usize| base.is_some_and(|base| base == at || slots[at].tied_to == Some(base as u8));
    let argument = |at: usize| match machine.immediate(id, at) {
        Some(immediate) => immediate.field(number).filter(|&it| it == number).map(Argument::Number),
        None if is_base(at) => {
            machine.target.registers[slots[at].class].contains(pointer).then_some(Argument::Register(pointer))
        }
        None => Some(Argument::Other),
    };
    let arguments: Vec<_> = (0..slots.len()).map(argument).collect::<Option<_>>()?;
    let input = |input, bits| match input {
        Input::Operand(at) if arguments[at] == Argument::Number(number) => proofs.number(bits, number),
        Input::Operand(at) if is_base(at) => machine.arbitrary(proofs, Input::Cell(stack), bits),
        _ => machine.arbitrary(proofs, input, bits),
    };
    let is = |node: NodeId, input_of: Input, plus: i64| {
        let wanted = proofs.with(Op::Add, &input(input_of, instruction.formula.bits(node)), plus);
        proofs.are_equal(instruction.formula.on(proofs, input).get(node), wanted)
    };
    let results = instruction.results.iter().map(|&(at, node)| (is_base(at), End::Class(slots[at].class), node));
    let changes = instruction.changes.iter().filter(|change| !machine.is_flags(change.0));
    let changes = changes.map(|&(cell, node)| (cell == stack, End::Register(machine.layout.cells[cell].reg), node));
    let (moves, others): (Vec<_>, Vec<_>) = results.chain(changes).partition(|write| write.0);
    let step = i64::from(machine.addresses(access.bits)) * if is_push { -1 } else { 1 };
    let value = match (&moves[..], &others[..], access.stored) {
        ([_], [], Some(stored)) if is_push => {
            let source = instruction
                .formula
                .nodes
                .iter()
                .filter_map(|it| if let Node::Input(input) = it.0 { Some(input) } else { None });
            source.filter(|&it| is(stored, it, 0)).find_map(|source| match source {
                Input::Operand(at) if arguments[at] == Argument::Other => Some(End::Class(slots[at].class)),
                Input::Cell(cell) if cell != stack => machine.layout.cells[cell].reg.some().map(End::Register),
                _ => None,
            })?
        }
        ([_], &[(_, end, node)], None) if !is_push && instruction.formula.bits(node) == access.bits => {
            is(node, Input::Loaded(0), 0).then_some(end)?
        }
        _ => return None,
    };
    let is_right = is(moves[0].2, Input::Cell(stack), step) && is(access.address, Input::Cell(stack), step.min(0));
    let is_whole = value.members(machine).iter().all(|&reg| machine.target.register_bits(reg) == access.bits);
    let is_bound =
        arguments.iter().filter(|&&it| it == Argument::Other).count() == usize::from(matches!(value, End::Class(_)));
    let step = Step::new(id, arguments.clone());
    (is_right && is_whole && is_bound).then_some(Transfer { step, value })
}

fn transfers(machine: &Machine<'_>, bits: u32, is_push: bool) -> Vec<Transfer> {
    let mut found = Vec::new();
    for (id, instruction) in
        machine.usable().filter(|&(id, it)| it.next.is_none() && it.faults.is_none() && machine.is_basic(id))
    {
        if matches!(&instruction.accesses[..], [only] if only.bits == bits && only.stored.is_some() == is_push) {
            let inputs =
                machine.slots(id).iter().enumerate().filter(|(_, slot)| !slot.is_def && slot.class.some().is_some());
            let bases = [None].into_iter().chain(inputs.map(|(at, _)| Some(at)));
            let mut ways =
                bases.flat_map(|base| [0, 1, -1].map(|sign| (base, sign * i64::from(machine.addresses(bits)))));
            found.extend(ways.find_map(|(base, number)| transfer(machine, id, base, number, is_push)));
        }
    }
    found.sort_by_key(|transfer| transfer.step.price(machine));
    found
}

/// A push and a pop for each set of registers that has both.
fn pairs(machine: &Machine<'_>, bits: u32) -> Vec<(End, [Step; 2])> {
    let (pops, mut pairs) = (transfers(machine, bits, false), Vec::<(End, _)>::new());
    for push in transfers(machine, bits, true) {
        for pop in &pops {
            let both = [(push.value, pop.value), (pop.value, push.value)]
                .into_iter()
                .find(|(it, other)| other.includes(machine, *it));
            let new = both.map(|both| both.0).filter(|&end| pairs.iter().all(|known| !known.0.includes(machine, end)));
            pairs.extend(new.map(|end| (end, [push.step.clone(), pop.step.clone()])));
        }
    }
    pairs
}

pub(super) fn can_push(machine: &Machine<'_>, reg: Reg, bits: u32) -> bool {
    pairs(machine, bits).iter().any(|pair| pair.0.contains(machine, reg))
}

pub(super) fn derive(text: &mut Text<'_>, bits: u32) {
    // A description that has its own spills has chosen what its prologues are like.
    if [Purpose::Push, Purpose::Pop, Purpose::Spill].into_iter().any(|purpose| text.has_written(purpose)) {
        return;
    }
    for (end, steps) in pairs(text.machine, bits) {
        for (class, step) in ["PushRegister", "PopRegister"].into_iter().zip(steps) {
            let (name, step) = (end.name(text, bits), text.flat(&step, |_, _| "$reg".into()));
            text.sequence(class, &[&name], &[step]);
        }
    }
}
