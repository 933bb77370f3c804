//! What the frame of an `optnone` function keeps, so that a debugger finds each variable all the time.
//!
//! It does not depend on debug information, which must not change the code.

use base::{BitSet, Idx};
use ir::{Inst, Marks, Opcode, Traits};

use super::Builder;
use crate::dag::{Emit, Value};
use crate::function::FrameObject;

impl Builder<'_, '_> {
    fn keeps_variables(&self) -> bool {
        self.function.attributes.traits.has(Traits::NO_OPTIMIZE) && !self.dag.info.frame.is_naked
    }

    /// Gives an object room even if no code mentions it.
    pub(super) fn keep_object(&mut self, object: FrameObject) {
        if self.keeps_variables() {
            self.dag.info.frame.kept.push(object);
        }
    }

    /// Stores the address of a variable that is not at a fixed place in the frame.
    pub(super) fn keep_address(&mut self, inst: Inst, address: Value) {
        if self.keeps_variables() && self.dag.vt(address) == self.dag.pointer {
            let word = self.volatile_word();
            let home = self.dag.info.local_object(self.dag.pointer.bytes().into(), 1 << word.align_log2);
            let slot = self.dag.frame_address(home);
            self.dag.store(address, slot, word);
            self.scratch.homes.insert(inst, home);
        }
    }

    /// A front end stores each parameter, unless that is the address of a variable.
    pub(super) fn keep_addresses_of_arguments(&mut self) {
        if !self.keeps_variables() {
            return;
        }
        let (body, function) = (self.body, self.function);
        let is_store = |&inst: &Inst| matches!(body.instructions[inst].opcode, Opcode::Store(_));
        let values = body.blocks[ir::Block(0)].insts().filter(is_store).filter_map(|it| body.operands(it)[0].local());
        let stored: BitSet = values.map(Idx::index).collect();
        for (inst, parameter) in (0..).map(Inst).zip(&function.parameters) {
            let marks = parameter.attributes.marks;
            let is_variable = marks.has(Marks::SRET) || !stored.contains(inst.index()) && !marks.has(Marks::BY_VAL);
            if is_variable && parameter.ty.is_pointer() && !parameter.ty.is_vector() {
                self.keep_address(inst, self.scratch.values[inst]);
            }
        }
    }
}
