//! Operands of inline assembly that are on a stack of registers, which the allocator does not manage.

use base::{Diagnostic, Result};
use ops::{Flags, Vt};
use target::Reg;

use super::Entry;
use super::choices::{Choices, register_name};
use super::places::Place;
use crate::build::Builder;
use crate::dag::{Emit, Payload, Value, Values};

/// What one statement does with the stack. A depth of 0 is the top.
#[derive(Default)]
pub(super) struct StackUse {
    /// Each with its depth, and whether an output takes its place.
    inputs: Vec<(usize, Value, bool)>,
    /// Each with its depth and its type.
    pub outputs: Vec<(usize, Vt)>,
    /// The depths of the inputs that could have been anywhere, so that the assembly cannot pop them.
    kept: Vec<usize>,
}

impl StackUse {
    /// Gives each operand that may be at any depth the first that is free.
    pub fn new(entries: &[Entry<'_>], places: &mut [Place]) -> Self {
        let mut kept = Vec::new();
        for (number, entry) in entries.iter().enumerate() {
            let Place::Stacked(None) = places[number] else { continue };
            let rivals = entries.iter().zip(&*places).filter(|it| it.0.choices.is_output == entry.choices.is_output);
            let depth_of =
                |place: &Place| match if let Place::Tied(other) = *place { places.get(other)? } else { place } {
                    &Place::Stacked(depth) => depth,
                    _ => None,
                };
            let taken: Vec<usize> = rivals.filter_map(|(_, place)| depth_of(place)).collect();
            let free = (0..).find(|depth| !taken.contains(depth));
            kept.extend(free.filter(|_| !entry.choices.is_output));
            places[number] = Place::Stacked(free);
        }
        Self { kept, ..Self::default() }
    }

    /// How many values the assembly leaves.
    pub fn height_after(&self, registers: &[Reg], clobbers: &[Reg]) -> usize {
        let is_left = |&&(depth, _, is_replaced): &&(usize, Value, bool)| {
            self.kept.contains(&depth) || !is_replaced && !clobbers.contains(&registers[depth])
        };
        self.outputs.len() + self.inputs.iter().filter(is_left).count()
    }

    pub fn push(&mut self, depth: usize, value: Value, is_replaced: bool) {
        self.inputs.push((depth, value, is_replaced));
    }
}

impl Builder<'_, '_> {
    /// Whether the operand is on the stack, and at which depth if that is fixed.
    pub(super) fn stack_depth(&self, choices: &Choices<'_>) -> Option<Option<usize>> {
        let syntax = &self.target.inline_asm;
        let depth = |code: &&str| {
            let listed = || syntax.fixed_registers.iter().find(|entry| entry.0 == *code)?.1.first().copied();
            let reg = register_name(code).and_then(|name| self.target.registers.named(name)).or_else(listed)?;
            syntax.register_stack.iter().position(|&own| own == reg)
        };
        choices.codes.iter().find_map(depth).map(Some).or(choices.allows(&[&syntax.stack_letter]).then_some(None))
    }

    fn stack_node(&mut self, name: &str, vt: Vt, operands: &[Value]) -> Result<Value> {
        let missing = || Diagnostic::error(format!("`AsmRegisterStack` needs a pattern for `{name}`"));
        let (op, payload) = Payload::declared_node(self.target, name).ok_or_else(missing)?;
        Ok(self.dag.node(op, vt, operands, payload, Flags::NONE))
    }

    pub(super) fn push_inputs(&mut self, stack: &mut StackUse) -> Result<()> {
        stack.inputs.sort_by_key(|input| input.0);
        stack.outputs.sort_by_key(|output| output.0);
        let inputs = stack.inputs.iter().map(|input| (input.0, self.dag.vt(input.1))).enumerate();
        let outputs = stack.outputs.iter().copied().enumerate();
        if !inputs.chain(outputs).all(|(wanted, (depth, vt))| depth == wanted && vt.is_float() && !vt.is_vector()) {
            return Err(Diagnostic::error("a stack of registers takes floating-point operands, from its top down"));
        }
        let held: Values =
            stack.inputs.iter().map(|it| self.convert(it.1, self.target.inline_asm.stack_type)).collect();
        held.into_iter().rev().try_for_each(|value| self.stack_node("regstack_push", Vt::NONE, &[value]).map(drop))
    }

    /// From the top down, so the outputs come first.
    pub(super) fn pop_values(&mut self, count: usize) -> Result<Values> {
        (0..count).map(|_| self.stack_node("regstack_pop", self.target.inline_asm.stack_type, &[])).collect()
    }
}
