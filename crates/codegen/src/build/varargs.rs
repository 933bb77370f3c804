//! `va_start`, `va_copy` and `va_arg`. The fields of a `va_list` are those of [`abi::va_list_fields`].

use base::{Diagnostic, Result};
use ir::{Inst, Operand, Type};
use ops::{Access, CondCode, Extension, Op, Vt};
use smallvec::{SmallVec, smallvec};
use target::FeatureSet;
use target::calling::{Assignment, Bank, ConventionId, Machine, Passed, Place, SaveArea, VaField, VarArgs};

use super::{Builder, unsupported};
use crate::abi;
use crate::dag::Values;
use crate::dag::{Emit, Jump, Value};
use crate::function::SignatureId;
use crate::patterns::Rules;

/// What a variable argument takes of the stack.
#[derive(Clone, Copy)]
struct Room {
    size: u64,
    align: u64,
    /// Whether its address is there in its place.
    is_indirect: bool,
}

impl Room {
    fn declared(size: u64, align: u64, variadic: &VarArgs) -> Self {
        let size = size.next_multiple_of(variadic.slot_size.into());
        let align = align.min(variadic.max_align.into());
        Self { size, align, is_indirect: false }
    }
}

fn position_of(variadic: &VarArgs, field: VaField) -> usize {
    variadic.fields().iter().position(|&known| known == field).expect("a `va_list` has the fields that `va_arg` needs")
}

/// As much of a CPU as a convention needs to know to place a scalar.
struct Scalars<'t>(Rules<'t>);

impl Machine for Scalars<'_> {
    fn features(&self) -> FeatureSet {
        self.0.features
    }

    fn part_types(&mut self, vt: Vt) -> SmallVec<[Vt; 4]> {
        let mut integers = self.0.legal_types().filter(|legal| legal.is_scalar_int());
        let word = integers.clone().next_back().unwrap_or(vt);
        match integers.find(|legal| legal.bits() >= vt.bits()) {
            _ if self.0.is_legal(vt) => smallvec![vt],
            Some(holder) => smallvec![holder],
            None => smallvec![word; (vt.bits().next_power_of_two() / word.bits()) as usize],
        }
    }
}

impl<'a> Builder<'a, '_> {
    fn own_convention(&self) -> ConventionId {
        self.dag.info.abi.signatures[SignatureId::OWN].convention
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
        if self.scope.is_scalable(self.body.instructions[inst].ty) {
            return super::unsupported("`va_arg` for a scalable type");
        }
        let variadic = self.var_args()?;
        let list = self.pointer(list)?;
        let mut leaves = Values::new();
        for (ty, _) in self.leaf_types(self.body.instructions[inst].ty) {
            let vt = self.vt(ty);
            let slot = u64::from(variadic.slot_size);
            let mut room = Room::declared(self.scope.size(ty), self.scope.align(ty), variadic);
            let mut address = match &variadic.save_area {
                Some(area) => self.next_in_save_area(list, ty, variadic, area)?,
                None => {
                    room = self.room_by_convention(ty, variadic).unwrap_or(room);
                    self.next_on_stack(list, room, variadic)
                }
            };
            // A narrow integer fills its slots, which matters where the high bytes come first.
            let mut stored = if vt.is_scalar_int() { Vt::int(room.size as u32 * 8).max(vt) } else { vt };
            if room.is_indirect {
                (address, stored) = (self.dag.load(self.dag.pointer, address, Access::new(self.dag.pointer, slot)), vt);
            }
            let value = self.dag.load(stored, address, Access::new(stored, self.scope.align(ty).min(slot)));
            leaves.push(self.dag.resize(value, vt, Extension::Any));
        }
        self.define(inst, &leaves);
        Ok(())
    }

    /// Asks the convention where a caller puts a scalar, once the registers are used up and the stack is as badly
    /// aligned as it can be.
    fn room_by_convention(&self, ty: Type, variadic: &VarArgs) -> Option<Room> {
        const LARGEST_ALIGNMENT: u32 = 64;
        const MOST_FILLERS: usize = 256;
        let target = self.target;
        let vt = Some(self.vt(ty)).filter(|vt| !vt.is_vector())?;
        let slot = variadic.slot_size;
        let mut machine = Scalars(Rules::new(target, self.features));
        let mut assignment = Assignment::new(0);
        let actions = target.calling.conventions[self.own_convention()].arguments;
        let mut pass = |assignment: &mut Assignment, vt, is_pointer| {
            let value = Passed { vt, is_pointer, is_unnamed: true, ..Passed::default() };
            assignment.add(target, &mut machine, actions, true, value)
        };
        (0..MOST_FILLERS).find(|_| {
            pass(&mut assignment, Vt::int(slot * 8), false) && assignment.stack_bytes % LARGEST_ALIGNMENT == slot
        })?;
        let before = assignment.stack_bytes;
        let passing = *pass(&mut assignment, vt, ty.is_scalar_pointer()).then(|| assignment.values.last())??;
        let Place::Stack(offset) = assignment.pieces_of(passing).first()?.place else { return None };
        let start = offset - offset % slot;
        let size = (assignment.stack_bytes - start).next_multiple_of(slot);
        let align = start - before + slot;
        Some(Room { size: size.into(), align: align.into(), is_indirect: passing.is_indirect })
    }

    /// Steps the list over one argument on the stack, and returns that argument's address.
    fn next_on_stack(&mut self, list: Value, room: Room, variadic: &VarArgs) -> Value {
        let field = position_of(variadic, VaField::NextOnStack);
        let mut address = self.read_field(list, field);
        if room.align > variadic.slot_size.into() {
            let raised = self.dag.offset(address, room.align as i64 - 1);
            address = self.dag.with(Op::And, raised, -(room.align as i64));
        }
        let next = self.dag.offset(address, room.size as i64);
        self.write_field(list, field, next);
        address
    }

    fn next_in_save_area(&mut self, list: Value, ty: Type, variadic: &VarArgs, area: &SaveArea) -> Result<Value> {
        let vt = self.vt(ty);
        let slot = variadic.slot_size;
        let vector = area.vector_type.bytes();
        let room = Room::declared(self.scope.size(ty), self.scope.align(ty), variadic);
        let (bank, size) = if vt.is_scalar_int() && vt.bytes() <= 2 * slot {
            (Bank::Integers, vt.bytes().next_multiple_of(slot))
        } else if vt.total_bits().is_power_of_two() && vt.bytes() <= vector && !vt.is_scalar_int() {
            (Bank::Vectors, vector)
        } else if vt.is_float() && !vt.is_vector() {
            return Ok(self.next_on_stack(list, room, variadic));
        } else {
            return unsupported(format_args!("`va_arg` of {}", self.scope.spell(ty)));
        };
        let field = position_of(variadic, VaField::Next(bank));
        let (origin, start) = variadic.origin_of(bank);
        let mut offset = self.read_field(list, field);
        if area.aligns_pairs && bank == Bank::Integers && size > slot {
            let raised = self.dag.offset(offset, i64::from(size) - 1);
            offset = self.dag.with(Op::And, raised, -i64::from(size));
            self.write_field(list, field, offset);
        }
        let saved = self.dag.add_block(&[]);
        let stacked = self.dag.add_block(&[]);
        let (found, address) = self.dag.block_taking(self.dag.pointer);
        let fits = self.dag.compare_with(CondCode::Le, offset, variadic.end_of(bank) - start - i64::from(size));
        self.dag.branch(fits, Jump::to(saved, &[]), Jump::to(stacked, &[]));
        self.dag.enter(saved);
        let next = self.dag.offset(offset, size.into());
        let base = self.read_field(list, position_of(variadic, origin));
        self.write_field(list, field, next);
        let offset =
            self.dag.resize(offset, self.dag.pointer, if start == 0 { Extension::Zero } else { Extension::Sign });
        let in_area = self.dag.binary(Op::Add, base, offset);
        self.dag.jump(found, &[in_area]);
        self.dag.enter(stacked);
        let on_stack = self.next_on_stack(list, room, variadic);
        self.dag.jump(found, &[on_stack]);
        self.dag.enter(found);
        Ok(address)
    }
}
