//! Pointers into address spaces other than the default.

use base::{Diagnostic, Result};
use ir::{Operand, Type};
use ops::{CondCode, Extension, Flags, Op, Vt};
use target::addressing::AddressSpace;

use super::Builder;
use crate::dag::{Emit, Jump, Payload, Value};

impl<'a> Builder<'a, '_> {
    pub(super) fn address_space(&self, pointer: Type) -> Result<&'a AddressSpace> {
        let target = self.target;
        let number = pointer.address_space();
        let lacking = || Diagnostic::error(format!("target `{}` has no address space {number}", target.name));
        target.addressing.space(number).ok_or_else(lacking)
    }

    /// Whether a pointer of this type is into a memory of its own.
    pub(super) fn is_separate(&self, pointer: Type) -> bool {
        self.target.addressing.space(pointer.address_space()).is_some_and(AddressSpace::is_separate)
    }

    /// A `memcpy` with a pointer into such a memory, which the C library cannot take.
    pub(super) fn copy_between_spaces(&mut self, [to, from]: [Value; 2], arguments: &[Operand]) -> Result<()> {
        let volatile = self.scope.integer(arguments[3]) != Some(0);
        let memory = ir::Memory { align_log2: 0, volatile, ordering: ops::Ordering::NotAtomic, single_thread: false };
        let [writing, reading] = [0, 1].map(|position| self.access(Vt::I8, arguments[position].ty, memory));
        let length = self.value(arguments[2])?;
        let dag = &mut *self.dag;
        let length = dag.resize(length, dag.pointer, Extension::Zero);
        let end = dag.binary(Op::Add, from, length);
        let (body, [destination, source]) = dag.block([dag.pointer; 2]);
        let (done, []) = dag.block([]);
        let has_bytes = dag.compare_with(CondCode::Ne, length, 0);
        dag.branch(has_bytes, Jump::to(body, &[to, from]), Jump::to(done, &[]));
        dag.enter(body);
        let byte = dag.load(Vt::I8, source, reading);
        dag.store(byte, destination, writing);
        let next = [destination, source].map(|address| dag.offset(address, 1));
        let goes_on = dag.compare(CondCode::Ne, next[1], end);
        dag.branch(goes_on, Jump::to(body, &next), Jump::to(done, &[]));
        dag.enter(done);
        Ok(())
    }

    /// How a pointer of this type becomes a wider one.
    pub(super) fn widening(&self, pointer: Type) -> Result<Extension> {
        Ok(if self.address_space(pointer)?.is_signed { Extension::Sign } else { Extension::Zero })
    }

    /// A pointer as an address, which has one width in all address spaces.
    #[inline]
    pub(super) fn pointer(&mut self, operand: Operand) -> Result<Value> {
        if operand.ty == Type::PTR {
            return self.value(operand);
        }
        let offset = self.offset_in_space(operand)?;
        Ok(self.in_space(offset, operand.ty.address_space()))
    }

    /// A pointer as the distance from the start of its address space, with the width of an address.
    pub(super) fn offset_in_space(&mut self, operand: Operand) -> Result<Value> {
        let value = self.value(operand)?;
        let extension = self.widening(operand.ty)?;
        Ok(self.dag.resize(value, self.dag.vt(value).with_element(self.dag.pointer), extension))
    }

    /// A description gives an address space a start of its own by a node called `address_space.N`.
    pub(super) fn in_space(&mut self, address: Value, space: u32) -> Value {
        match (space != 0).then(|| Payload::declared_node(self.target, &format!("address_space.{space}"))).flatten() {
            Some((op, payload)) => self.dag.node(op, self.dag.vt(address), &[address], payload, Flags::NONE),
            None => address,
        }
    }
}
