//! Operands of inline assembly that are in memory.

use ops::{Access, Op, Vt};

use super::Statement;
use super::template::Spelling;
use crate::build::Builder;
use crate::dag::Value;
use crate::function::Referent;
use crate::function::assembly::Input;

impl Builder<'_, '_> {
    pub(super) fn base_and_offset(&self, mut address: Value) -> (Value, i64) {
        let mut offset = 0i64;
        while let (Op::Add, &[base, step]) = (self.dag[address].op, self.dag.operands(address))
            && let Some(step) = self.dag.signed(step)
        {
            (address, offset) = (base, offset.wrapping_add(step));
        }
        (address, offset)
    }

    /// Whether a global lies at a fixed distance from the code, within the usual reach.
    fn is_near(&self, global: Value) -> bool {
        let address = &self.dag.info.addresses[self.dag[global].address()];
        address.is_local && !address.is_far && address.tls.is_none()
    }

    /// Operands at constant distances from one another share a register, and one at a near symbol needs none.
    pub(super) fn memory_operand(
        &mut self,
        statement: &mut Statement,
        address: Value,
        space: u32,
        has_offset: bool,
    ) -> Spelling {
        let address = crate::dag::words::word_address(self.dag, address);
        let (syntax, (mut base, mut offset)) = (&self.target.inline_asm, self.base_and_offset(address));
        let has_offset = has_offset && syntax.memory_syntax.contains("$offset");
        if self.dag[base].op == Op::GlobalAddress {
            let id = self.dag[base].address();
            offset = offset.wrapping_add(self.dag[base].number());
            let is_written = has_offset && space == 0 && !statement.is_intel && !syntax.symbol_syntax.is_empty();
            if let Referent::Symbol(symbol) = self.dag.info.addresses[id].referent
                && is_written
                && self.is_near(base)
                && offset.unsigned_abs() < self.target.tuning.symbol_offset_reach.into()
            {
                return Spelling::AtSymbol(mc::Value::from(symbol).plus(offset));
            }
            base = self.dag.with_symbol_offset(base, 0);
        }
        // Half of the range is left for the text to add to, or for the object's own offset in the frame.
        let reach = if has_offset { 1i64 << syntax.offset_bits >> 2 } else { 0 };
        if !(-reach..reach).contains(&offset) {
            (base, offset) = (address, 0);
        }
        let reaches_frame =
            has_offset && (syntax.offset_bits == 0 || syntax.offset_bits >= self.dag.pointer.bits().min(32));
        Spelling::Memory(statement.add_input(Input::Memory { offset, reaches_frame }, base), space)
    }

    pub(super) fn asm_slot(&mut self, vt: Vt) -> (Value, Access) {
        let size = u64::from(vt.bytes().next_power_of_two());
        let object = self.dag.info.local_object(size, size);
        (self.dag.frame_address(object), Access::new(vt, size))
    }
}
