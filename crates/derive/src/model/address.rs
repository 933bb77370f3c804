//! Finds out how the operands of an instruction make up the address that it accesses.

use logic::Term;
use ops::Op;

use super::domain::{Domain, Unknown};
use super::formula::Input;
use super::instruction::Instruction;
use super::machine::{InstId, Machine};
use super::view::View;

/// The largest power of two that an index is multiplied by.
const MOST_SCALE: u32 = 4;

/// A sum. The numbers are those of flat operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Address {
    /// Whether the stack pointer is its base, though no operand says so.
    pub is_on_stack: bool,
    pub base: Option<usize>,
    /// With the amount by which it is shifted left.
    pub index: Option<(usize, u32)>,
    pub offset: Option<(usize, View)>,
}

impl Address {
    /// In the order in which a selector gives them.
    pub fn operands(&self) -> Vec<usize> {
        self.base.into_iter().chain(self.index.map(|it| it.0)).chain(self.offset.map(|it| it.0)).collect()
    }
}

/// Sets the mode of each access. A fault that only a misaligned address causes is then forgotten.
pub(super) fn classify(machine: &mut Machine<'_>, id: InstId) {
    let instruction = &machine.instructions[id];
    if instruction.obstacle.is_some() {
        return;
    }
    let found: Vec<_> = (0..instruction.accesses.len()).map(|access| find(machine, id, access)).collect();
    let is_never_abandoned = instruction.faults.is_some_and(|faults| {
        let proofs = &machine.proofs;
        let given = proofs.terms.all(found.iter().flatten().map(|found| found.1));
        let faults = instruction.formula.on(proofs, |input, bits| value(machine, id, input, bits)).get(faults);
        !found.is_empty() && proofs.settle(given, proofs.terms.not(faults)).is_proved()
    });
    let instruction = &mut machine.instructions[id];
    instruction.faults = instruction.faults.filter(|_| !is_never_abandoned);
    instruction.accesses.iter_mut().zip(found).for_each(|(access, found)| access.mode = found.map(|found| found.0));
}

fn value(machine: &Machine<'_>, id: InstId, input: Input, bits: u32) -> Term {
    let proofs = &machine.proofs;
    match input {
        Input::Operand(at) if let Some(immediate) = machine.immediate(id, at) => {
            View::plain(immediate.range, 64).operand(proofs, &proofs.unknown(Unknown::Variable(at as u8), 64))
        }
        _ => machine.arbitrary(proofs, input, bits),
    }
}

/// The mode, and what the compiler promises of the operands.
fn find(machine: &Machine<'_>, id: InstId, access: usize) -> Option<(Address, Term)> {
    let (instruction, proofs, bits) = (&machine.instructions[id], &machine.proofs, machine.target.pointer_bits);
    let (access, terms) = (&instruction.accesses[access], &proofs.terms);
    let actual = instruction.formula.on(proofs, |input, bits| value(machine, id, input, bits)).get(access.address);
    let operand = |at| value(machine, id, Input::Operand(at), bits);
    let alignment =
        if machine.target.selection.unaligned.is_empty() { machine.addresses(access.bits.min(bits)).max(1) } else { 1 };
    candidates(machine, id, instruction, access.address)?.into_iter().find_map(|mode| {
        let stack =
            machine.stack_cell().filter(|_| mode.is_on_stack).map(|cell| value(machine, id, Input::Cell(cell), bits));
        let index = mode.index.map(|(at, scale)| proofs.with(Op::Shl, &operand(at), scale.into()));
        let (offset, is_left_out) = mode.offset.map(|(at, view)| view.constant(proofs, &operand(at))).unzip();
        let parts = [stack, mode.base.map(operand), index, offset];
        let sum = terms.sum(&parts.into_iter().flatten().collect::<Vec<_>>());
        let is_aligned = terms.is_zero(proofs.with(Op::And, &sum, (1 << alignment.ilog2()) - 1));
        let given = terms.all(is_left_out.map(|it| terms.not(it)).into_iter().chain([is_aligned]));
        proofs.settle(given, terms.eq(actual, sum)).is_proved().then_some((mode, given))
    })
}

/// The modes that have just the inputs of an address, the likeliest first.
fn candidates(
    machine: &Machine<'_>,
    id: InstId,
    instruction: &Instruction,
    address: super::formula::NodeId,
) -> Option<Vec<Address>> {
    let (mut registers, mut numbers, mut mode) = (Vec::new(), Vec::new(), Address::default());
    let bits = machine.target.pointer_bits;
    let is_pointer = |at: usize| {
        let first = machine.target.registers[machine.slots(id)[at].class].members.first();
        first.is_some_and(|&reg| machine.target.register_bits(reg) == bits)
    };
    for input in instruction.formula.inputs([address]) {
        match input {
            Input::Operand(at) => match machine.immediate(id, at) {
                None if is_pointer(at) => registers.push(at),
                Some(it) if it.values.is_empty() && it.names.is_empty() && !it.is_pc_relative => numbers.push((at, it)),
                _ => return None,
            },
            Input::Cell(cell) if Some(cell) == machine.stack_cell() => mode.is_on_stack = true,
            _ => return None,
        }
    }
    registers.sort_unstable();
    let sums = match registers[..] {
        [] if mode.is_on_stack || !numbers.is_empty() => vec![mode],
        [base] if !mode.is_on_stack => vec![Address { base: Some(base), ..mode }],
        [first, second] if !mode.is_on_stack => (0..=MOST_SCALE)
            .flat_map(|scale| [(first, second, scale), (second, first, scale)])
            .map(|(base, index, scale)| Address { base: Some(base), index: Some((index, scale)), ..mode })
            .collect(),
        _ => return None,
    };
    match numbers[..] {
        [] => Some(sums),
        [(at, immediate)] => {
            let plain = View::plain(immediate.range, bits);
            let views = plain.usual().filter(|view| view.factor().is_some() && view.scale <= MOST_SCALE);
            // An unsigned operand that the semantics extend with its sign still holds small offsets.
            let views = views.chain(plain.narrowed(plain.bits.max(2) - 1, false));
            Some(
                views
                    .flat_map(|view| sums.iter().map(move |&sum| Address { offset: Some((at, view)), ..sum }))
                    .collect(),
            )
        }
        _ => None,
    }
}
