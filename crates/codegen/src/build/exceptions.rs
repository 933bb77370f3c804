//! Landing pads, and what the personality routine must be told about them.

use base::{Diagnostic, Result};
use ir::{Inst, Opcode, Operand};
use ops::{Extension, Op, Vt};

use super::Builder;
use crate::abi;
use crate::dag::{Emit, Value};
use crate::dag::{Payload, Values};
use crate::function::Arrival;
use crate::function::Block;
use crate::function::LandingPad;

impl Builder<'_, '_> {
    /// The selector that stands for a type info.
    pub(super) fn type_number(&mut self, info: Operand) -> Result<u32> {
        if info.global().is_none() && info.value != ir::Value::Int(0) {
            return Err(Diagnostic::error("the type of an exception must be a global or `null`"));
        }
        let types = &mut self.dag.info.exceptions.types;
        let position = types.iter().position(|&known| known == info.global()).unwrap_or_else(|| {
            types.push(info.global());
            types.len() - 1
        });
        Ok(position as u32 + 1)
    }

    /// The selector of a clause: positive for a type to catch, negative for a list of those that may pass.
    fn selector(&mut self, clause: Operand) -> Result<i32> {
        if !clause.ty.is_compound() {
            return Ok(self.type_number(clause)? as i32);
        }
        let scope = self.scope;
        let start = self.dag.info.exceptions.filters.len();
        for info in (0..).map_while(|index| scope.element(clause, index)) {
            let number = self.type_number(info)?;
            self.dag.info.exceptions.filters.push(number);
        }
        self.dag.info.exceptions.filters.push(0);
        Ok(-1 - start as i32)
    }

    /// Makes the current block a pad with the clauses of `inst`, and returns the exception and its selector.
    fn receive_exception(&mut self, inst: Inst) -> Result<[Value; 2]> {
        let block = self.dag.current;
        let is_cleanup = self.body.instructions[inst].opcode == Opcode::LandingPad { cleanup: true };
        let selectors = self.body.operands(inst).iter().map(|&clause| self.selector(clause)).collect::<Result<_>>()?;
        self.dag.info.exceptions.pads.push(LandingPad { block, is_cleanup, selectors });
        self.dag.blocks[block].is_landing_pad = true;
        let node = self.arrival(Arrival::Exception);
        Ok([0, 1].map(|position| self.dag.result(node, position, self.dag.pointer)))
    }

    /// Fills the pad of one `invoke`, which leads to `to`. `stack` is the stack pointer before the call, if it may move.
    pub(super) fn pad_on_edge(&mut self, pad: Block, to: ir::Block, stack: Option<Value>) -> Result<()> {
        self.dag.enter(pad);
        let received = self.pad_of(to).map(|inst| self.receive_exception(inst)).transpose()?;
        stack.into_iter().for_each(|stack| abi::set_stack_pointer(self.dag, self.target, stack));
        let mut exit = self.exit(to, 1)?;
        exit.arguments.extend(received.into_iter().flatten());
        self.dag.jump(exit.to, &exit.arguments);
        Ok(())
    }

    pub(super) fn landing_pad(&mut self, inst: Inst) -> Result<()> {
        let types = self.leaf_types(self.body.instructions[inst].ty);
        if types.len() > 2 || !types.iter().all(|leaf| self.vt(leaf.0).is_scalar_int()) {
            return Err(Diagnostic::error("a landing pad must give a pointer and an integer"));
        }
        let parameters = self.dag.parameters(self.dag.current).last_chunk().copied();
        let received = match parameters.filter(|_| self.has_pads_on_its_edges(self.current)) {
            Some(received) => received,
            None => self.receive_exception(inst)?,
        };
        let resize =
            |(leaf, value): (&(ir::Type, u64), Value)| self.dag.resize(value, self.vt(leaf.0), Extension::Zero);
        let leaves: Values = types.iter().zip(received).map(resize).collect();
        self.define(inst, &leaves);
        self.fetch_parked();
        Ok(())
    }

    pub(super) fn resume(&mut self, exception: Operand) -> Result<()> {
        let Some(&exception) = self.leaves(exception)?.first() else {
            return Err(Diagnostic::error("`resume` needs the value of a landing pad"));
        };
        let call = self.runtime("_Unwind_Resume", &[(exception, Extension::Any)], Vt::NONE)?;
        let signature = self.dag[call].signature();
        self.dag.info.abi.signatures[signature].may_unwind = true;
        self.dag.end(Op::Unreachable, &[], Payload::NONE, &[]);
        Ok(())
    }
}
