//! `va_start`, `va_copy` and `va_arg`. The fields of a `va_list` are those of [`abi::va_list_fields`].

use base::{Diagnostic, Result};
use ir::{Inst, Operand, Type};
use ops::{Access, CondCode, Extension, Op, Vt};
use target::calling::{ConventionId, SaveArea, VarArgs};

use super::{Builder, unsupported};
use crate::abi::{self, SignatureId, Values};
use crate::dag::{Emit, Jump, Value};

/// The positions of the fields where there is a save area.
const NEXT_INTEGER: usize = 0;
const NEXT_VECTOR: usize = 1;
const NEXT_ON_STACK: usize = 2;
const SAVE_AREA: usize = 3;

impl<'a> Builder<'a, '_> {
    fn own_convention(&self) -> ConventionId {
        self.dag.tables.abi.signatures[SignatureId::OWN].convention
    }

    fn var_args(&self) -> Result<&'a VarArgs> {
        let variadic = self.target.calling.conventions[self.own_convention()].variadic.as_ref();
        variadic.ok_or_else(|| Diagnostic::error("the calling convention has no `Variadic`, so it has no `va_list`"))
    }

    fn field(&mut self, list: Value, position: usize) -> (Value, Access) {
        let fields = abi::va_list_fields(self.target, self.own_convention());
        let offset: u32 = fields[..position].iter().map(|field| field.bytes()).sum();
        let access = Access::new(fields[position], self.scope.align(Type::PTR)).piece(fields[position], offset.into());
        (self.dag.offset(list, offset.into()), access)
    }

    fn read_field(&mut self, list: Value, position: usize) -> Value {
        let (address, access) = self.field(list, position);
        self.dag.load(access.memory, address, access)
    }

    fn write_field(&mut self, list: Value, position: usize, value: Value) {
        let (address, access) = self.field(list, position);
        self.dag.store(value, address, access);
    }

    pub(super) fn va_start(&mut self, list: Value) -> Result<()> {
        self.var_args()?;
        if !self.function.variadic {
            return Err(Diagnostic::error("`va_start` needs a function with variable arguments"));
        }
        for (position, value) in self.va_list.clone().into_iter().enumerate() {
            self.write_field(list, position, value);
        }
        Ok(())
    }

    pub(super) fn va_copy(&mut self, to: Value, from: Value) -> Result<()> {
        self.var_args()?;
        for position in 0..abi::va_list_fields(self.target, self.own_convention()).len() {
            let value = self.read_field(from, position);
            self.write_field(to, position, value);
        }
        Ok(())
    }

    pub(super) fn va_arg(&mut self, inst: Inst, list: Operand) -> Result<()> {
        let (variadic, list, mut leaves) = (self.var_args()?, self.pointer(list)?, Values::new());
        for (ty, _) in self.leaf_types(self.body.instructions[inst].ty) {
            let (vt, slot) = (self.vt(ty), variadic.slot_size);
            let address = match &variadic.save_area {
                Some(area) => self.next_in_save_area(list, ty, variadic, area)?,
                None => self.next_on_stack(list, 0, ty, variadic),
            };
            // A narrow integer fills its slot, which matters where the high bytes come first.
            let stored = if vt.is_scalar_int() && vt.bytes() < slot { Vt::int(slot * 8) } else { vt };
            let value = self.dag.load(stored, address, Access::new(stored, self.scope.align(ty).min(slot.into())));
            leaves.push(self.dag.resize(value, vt, Extension::Any));
        }
        self.define(inst, &leaves);
        Ok(())
    }

    /// Steps the pointer in a field over one argument, and returns that argument's address.
    fn next_on_stack(&mut self, list: Value, field: usize, ty: Type, variadic: &VarArgs) -> Value {
        let (mut address, slot) = (self.read_field(list, field), u64::from(variadic.slot_size));
        let align = self.scope.align(ty).min(variadic.max_align.into());
        if align > slot {
            let raised = self.dag.offset(address, align as i64 - 1);
            address = self.dag.with(Op::And, raised, -(align as i64));
        }
        let next = self.dag.offset(address, self.scope.size(ty).next_multiple_of(slot) as i64);
        self.write_field(list, field, next);
        address
    }

    fn next_in_save_area(&mut self, list: Value, ty: Type, variadic: &VarArgs, area: &SaveArea) -> Result<Value> {
        let (vt, slot, vector) = (self.vt(ty), variadic.slot_size, area.vector_type.bytes());
        let integers_end = variadic.registers.len() as u32 * slot;
        let (field, size, end) = if vt.is_scalar_int() && vt.bytes() <= 2 * slot {
            (NEXT_INTEGER, vt.bytes().next_multiple_of(slot), integers_end)
        } else if vt.total_bits().is_power_of_two() && vt.bytes() <= vector && !vt.is_scalar_int() {
            (NEXT_VECTOR, vector, integers_end.next_multiple_of(vector) + area.vector_registers.len() as u32 * vector)
        } else if vt.is_float() && !vt.is_vector() {
            return Ok(self.next_on_stack(list, NEXT_ON_STACK, ty, variadic));
        } else {
            return unsupported(format_args!("`va_arg` of {}", self.scope.spell(ty)));
        };
        let offset = self.read_field(list, field);
        let (saved, stacked, (found, address)) =
            (self.dag.add_block(&[]), self.dag.add_block(&[]), self.dag.block_taking(self.dag.pointer));
        let fits = self.dag.compare_with(CondCode::Le, offset, i64::from(end) - i64::from(size));
        self.dag.branch(fits, Jump::to(saved, &[]), Jump::to(stacked, &[]));
        self.dag.enter(saved);
        let (next, base) = (self.dag.offset(offset, size.into()), self.read_field(list, SAVE_AREA));
        self.write_field(list, field, next);
        let offset = self.dag.resize(offset, self.dag.pointer, Extension::Zero);
        let in_area = self.dag.binary(Op::Add, base, offset);
        self.dag.jump(found, &[in_area]);
        self.dag.enter(stacked);
        let on_stack = self.next_on_stack(list, NEXT_ON_STACK, ty, variadic);
        self.dag.jump(found, &[on_stack]);
        self.dag.enter(found);
        Ok(address)
    }
}
