//! Operands of inline assembly that are on a stack of registers, which the allocator does not manage.

use base::{Diagnostic, Result};
use ops::{Flags, Vt};
use target::Reg;

use crate::build::Builder;
use crate::dag::{Emit, Value};
use crate::dag::{Payload, Values};

/// What one statement does with the stack. A depth of 0 is the top.
#[derive(Default)]
pub(super) struct StackUse {
    /// Each with its depth, and whether an output takes its place.
    pub inputs: Vec<(usize, Value, bool)>,
    /// Each with its depth, its position among the results, and its type.
    pub outputs: Vec<(usize, usize, Vt)>,
}

impl Builder<'_, '_> {
    /// The depth of the register that `{name}` names.
    pub(super) fn stack_depth(&self, name: &str) -> Option<usize> {
        let reg = self.target.registers.named(name)?;
        self.target.inline_asm.register_stack.iter().position(|&own| own == reg)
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
        let outputs = stack.outputs.iter().map(|output| (output.0, output.2)).enumerate();
        if !inputs.chain(outputs).all(|(wanted, (depth, vt))| depth == wanted && vt.is_float() && !vt.is_vector()) {
            return Err(Diagnostic::error("a stack of registers takes floating-point operands, from its top down"));
        }
        let held: Values =
            stack.inputs.iter().map(|it| self.convert(it.1, self.target.inline_asm.stack_type)).collect();
        held.into_iter().rev().try_for_each(|value| self.stack_node("regstack_push", Vt::NONE, &[value]).map(drop))
    }

    /// Empties the stack, and puts the outputs among the other results.
    pub(super) fn pop_outputs(&mut self, stack: &StackUse, clobbers: &[Reg], results: &mut Values) -> Result<()> {
        let syntax = &self.target.inline_asm;
        let left = stack.inputs.iter().filter(|input| !input.2 && !clobbers.contains(&syntax.register_stack[input.0]));
        let count = stack.outputs.len() + left.count();
        let popped = (0..count).map(|_| self.stack_node("regstack_pop", syntax.stack_type, &[]));
        let mut outputs: Vec<_> = stack.outputs.iter().zip(popped.collect::<Result<Values>>()?).collect();
        outputs.sort_by_key(|(output, _)| output.1);
        for (&(_, position, vt), value) in outputs {
            results.insert(position, self.convert(value, vt));
        }
        Ok(())
    }
}
