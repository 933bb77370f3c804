//! Pointers into address spaces other than the default.

use base::{Diagnostic, Result};
use ir::{Operand, Type};
use ops::{Extension, Flags};
use target::addressing::AddressSpace;

use super::Builder;
use crate::dag::{Emit, Payload, Value};

impl<'a> Builder<'a, '_> {
    pub(super) fn address_space(&self, pointer: Type) -> Result<&'a AddressSpace> {
        let target = self.target;
        let number = pointer.address_space();
        let lacking = || Diagnostic::error(format!("target `{}` has no address space {number}", target.name));
        target.addressing.space(number).ok_or_else(lacking)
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
