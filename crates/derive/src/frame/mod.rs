//! The sequences on real registers: copies, spills, pushes and additions to addresses.
//!
//! Each is put together from instructions that have been proved to copy, load, store or add. Where it is known only at
//! compile time whether an operand fits, all the ways are listed, and the compiler takes the first that does.

mod additions;
mod pushes;
mod transfers;

use ops::Vt;
use target::{Reg, RegClass};

use crate::model::code::{Argument, Output, Step};
use crate::model::machine::Machine;
use crate::select::constants::Constants;
use crate::select::forms::Use;
use crate::select::goals::Goals;
use crate::select::rules::{Rule, singles};
use crate::text::Text;

/// Where an instruction takes a value, or leaves one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Class(RegClass),
    /// Its semantics name the register.
    Register(Reg),
}

impl End {
    fn of_input(machine: &Machine<'_>, step: &Step, variable: u8) -> Option<Self> {
        let is_it = |argument: &Argument| matches!(argument, Argument::Leaf(leaf) if leaf.variable == variable);
        let operand = step.arguments.iter().position(is_it).map(|at| Self::Class(machine.slots(step.id)[at].class));
        operand.or_else(|| {
            step.fixed
                .iter()
                .find(|entry| is_it(&entry.1))
                .map(|entry| Self::Register(machine.layout.cells[entry.0].reg))
        })
    }

    fn of_output(machine: &Machine<'_>, step: &Step) -> Option<Self> {
        Some(match step.output? {
            Output::Operand(at) => Self::Class(machine.slots(step.id)[at].class),
            Output::Cell(cell) => Self::Register(machine.layout.cells[cell].reg),
        })
    }

    fn members(self, machine: &Machine<'_>) -> Vec<Reg> {
        match self {
            Self::Class(class) => machine.target.registers[class].members.clone(),
            Self::Register(reg) => vec![reg],
        }
    }

    fn contains(self, machine: &Machine<'_>, reg: Reg) -> bool {
        self.members(machine).contains(&reg)
    }

    fn includes(self, machine: &Machine<'_>, other: Self) -> bool {
        other.members(machine).into_iter().all(|reg| self.contains(machine, reg))
    }

    /// A class with these registers, whose size is `bits`. The compiler finds a sequence by that.
    fn name(self, text: &mut Text<'_>, bits: u32) -> String {
        let registers = &text.machine.target.registers;
        match self {
            Self::Class(class) if 8 * registers[class].spill_size == bits => text.class(class),
            Self::Class(class) => text.class_of(&registers[class].name, &registers[class].members, bits),
            Self::Register(reg) => text.class_of(&registers[reg].name, &[reg], bits),
        }
    }
}

/// A step that lets a sequence be used only if `value` is one of these registers.
fn only(text: &mut Text<'_>, hint: &str, regs: &[Reg], value: &str) -> String {
    let class = text.class_of(hint, regs, text.machine.target.pointer_bits);
    text.guard(&class, value)
}

/// Whether it writes nothing but its output and flags, and needs no register that does not matter.
fn is_clean(machine: &Machine<'_>, step: &Step) -> bool {
    let (instruction, slots) = (&machine.instructions[step.id], machine.slots(step.id));
    let addresses: Vec<_> =
        instruction.accesses.iter().filter_map(|access| access.mode).flat_map(|it| it.operands()).collect();
    let is_known = |(at, argument): (usize, &Argument)| {
        *argument != Argument::Other || step.output == Some(Output::Operand(at)) || addresses.contains(&at)
    };
    instruction.changes.iter().all(|&(cell, _)| machine.is_flags(cell) || step.output == Some(Output::Cell(cell)))
        && step.arguments.iter().enumerate().all(is_known)
        && slots.iter().filter(|slot| slot.is_def).count() <= 1
}

/// The candidates for values of so many bits, the cheapest first.
fn candidates(machine: &Machine<'_>, goals: &Goals, bits: u32) -> Vec<Rule> {
    let mut rules = singles(machine, goals, Vt::int(bits), Use::Sequence);
    rules.retain(|rule| rule.shape.vt == Vt::int(bits) && is_clean(machine, &rule.code.0[0]));
    rules.sort_by_key(|rule| rule.price);
    rules
}

pub fn derive(text: &mut Text<'_>, goals: &Goals, constants: &Constants) {
    let machine = text.machine;
    let mut widths: Vec<_> = machine.types().iter().map(|vt| vt.bits()).collect();
    widths.sort_unstable();
    widths.dedup();
    text.section("Copies, spills and the stack");
    for bits in widths {
        let rules = candidates(machine, goals, bits);
        let copies = transfers::copies(text, &rules, bits);
        if machine.stack_cell().is_some() {
            transfers::spills(text, &rules, &copies, bits);
            pushes::derive(text, bits);
            if bits == machine.target.pointer_bits {
                additions::derive(text, &rules, &copies, constants);
            }
        }
    }
}
