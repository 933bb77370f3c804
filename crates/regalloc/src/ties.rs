//! Prepares two-address instructions, so that a result can take the register of an operand that dies.

use base::IdxVec;

use crate::function::{Constraint, Function, Operand, Role, Value};
use crate::liveness::Liveness;
use crate::machine::Machine;

#[derive(Default)]
pub struct Ties {
    /// The block parameter that a value is passed to, directly or after two-address instructions have updated it.
    destination: IdxVec<Value, Value>,
    /// The value at the start of the chain of two-address instructions that made a value, each from one that died.
    origin: IdxVec<Value, Value>,
}

impl Ties {
    pub fn settle(&mut self, machine: &Machine, function: &mut Function, liveness: &mut Liveness) {
        self.find_destinations(function, liveness);
        self.origin.clear();
        self.origin.extend(function.values.ids());
        for at in 0..liveness.joining.len() {
            let index = liveness.joining[at] as usize;
            let inst = function.insts[index];
            let point = 2 * index as u32;
            if let Some((tied, other)) = inst.commutable {
                let (tied, other) = (usize::from(tied), usize::from(other));
                if self.prefers_other(function, liveness, index as u32, tied, other) {
                    let operands = inst.operands.of_mut(&mut function.operands);
                    (operands[tied].value, operands[other].value) = (operands[other].value, operands[tied].value);
                }
            }
            let operands = inst.operands.of_mut(&mut function.operands);
            for position in 0..operands.len() {
                let Operand { value, constraint: Constraint::Tied(def), .. } = operands[position] else { continue };
                if liveness.may_be_live(value, point + 1) {
                    continue;
                }
                self.origin[operands[usize::from(def)].value] = self.origin[value];
                if read_from_result(machine, operands, value, def) {
                    liveness.remove(value, point);
                }
            }
        }
    }

    fn find_destinations(&mut self, function: &Function, liveness: &Liveness) {
        self.destination.reset(function.values.len(), Value::NONE);
        for edge in function.edges.iter().filter(|edge| edge.to <= edge.from) {
            for (argument, parameter) in function.bindings(edge) {
                self.destination[argument] = function.operands[parameter].value;
            }
        }
        for inst in liveness.joining.iter().rev().map(|&inst| &function.insts[inst as usize]) {
            let Some((tied, other)) = inst.commutable else { continue };
            let operands = inst.operands.of(&function.operands);
            let Constraint::Tied(def) = operands[usize::from(tied)].constraint else { continue };
            if let Some(destination) = self.destination[operands[usize::from(def)].value].some() {
                for source in [tied, other] {
                    self.destination[operands[usize::from(source)].value] = destination;
                }
            }
        }
    }

    /// Whether the result had better overwrite the use at `other` than the one at `tied`.
    fn prefers_other(&self, function: &Function, liveness: &Liveness, inst: u32, tied: usize, other: usize) -> bool {
        let operands = function.operands_of(inst);
        let Constraint::Tied(def) = operands[tied].constraint else { return false };
        let destination = self.destination[operands[usize::from(def)].value];
        let merit = |value: Value| {
            let dies = !liveness.may_be_live(value, 2 * inst + 1) && function.values[value].remat_cost.is_none();
            (dies, dies && self.origin[value] == destination)
        };
        merit(operands[other].value) > merit(operands[tied].value)
    }
}

/// Ties the other uses of `value` to `def` too, since its register holds the value on entry. Returns whether that
/// leaves no use that needs the value in a register of its own.
fn read_from_result(machine: &Machine, operands: &mut [Operand], value: Value, def: u16) -> bool {
    let result = operands[usize::from(def)];
    let Some(result_class) = result.class() else { return false };
    let mut all_tied = true;
    for position in 0..operands.len() {
        let operand = operands[position];
        let Some(class) = operand.class().filter(|_| operand.role == Role::Use && operand.value == value) else {
            continue;
        };
        let fits = (machine.class(result_class).members - machine.class(class).members).is_empty();
        if fits && result.role == Role::Def {
            operands[position].constraint = Constraint::Tied(def);
            operands[usize::from(def)].constraint = Constraint::Class(result_class);
        } else {
            all_tied = false;
        }
    }
    all_tied
}
