//! Loads and stores that have a mask or a vector of addresses.
//!
//! An access that may be switched off is a masked intrinsic, or else goes to a scratch slot when it is off.

use base::{Diagnostic, Result, Slice};
use ir::{
    Attributes, Body, Call, Callee, Cast, Inst, Intrinsic, Memory, Module, Opcode, Operand, Type, Value, mangled,
};

use super::rewrite::{Change, Rewriter};

#[derive(Clone, Copy)]
struct Access {
    ty: Type,
    /// What a store writes.
    value: Option<Operand>,
    address: Operand,
    memory: Memory,
}

/// A volatile access is written out lane by lane, which takes a known number of them.
pub(super) fn check_lane_counts(module: &Module<'_>, body: &Body<'_>) -> Result<()> {
    for (inst, instruction) in body.instructions.entries() {
        if let Opcode::Load(memory) | Opcode::Store(memory) = instruction.opcode
            && memory.volatile
            && body.operands(inst).last().copied().into_iter().chain(body.mask(inst)).any(|it| it.ty.is_scalable())
        {
            let error = Diagnostic::error("LLVM has no volatile access to single lanes of a scalable vector");
            return Err(error.at(module.locate(instruction.at)));
        }
    }
    Ok(())
}

impl Rewriter<'_, '_> {
    pub(super) fn access(&mut self, inst: Inst, memory: Memory, mask: Option<Operand>) -> Change {
        let operands = self.body.operands(inst);
        let last = operands.len() - 1;
        let value = (last == 1).then(|| operands[0]);
        let ty = value.map_or(self.body.instructions[inst].ty, |value| value.ty);
        let access = Access { ty, value, address: operands[last], memory };
        let flags = ty.with_element(Type::I1);
        let lanes = match mask {
            Some(mask) if mask.ty.is_vector() => mask,
            Some(mask) if !access.address.ty.is_vector() => {
                let slot = self.slot(ty, access);
                return Change::SetOperands(vec![(last, self.select(mask, access.address, slot))]);
            }
            Some(mask) => {
                let [on, off] = [-1, 0].map(|truth| self.int(flags, truth));
                self.select(mask, on, off)
            }
            None => self.int(flags, -1),
        };
        Change::Replace(if memory.volatile {
            self.lane_by_lane(access, lanes)
        } else {
            self.masked_intrinsic(access, lanes)
        })
    }

    /// Where an access of type `ty` goes when it is switched off.
    fn slot(&mut self, ty: Type, access: Access) -> Operand {
        let start = self.before.len();
        let pointer = access.address.ty.element();
        let align_log2 = access.memory.align_log2.max(self.body.scope(self.module).align(ty).ilog2() as u8);
        let one = self.int(Type::I32, 1);
        let mut slot = self.emit(Opcode::Alloca { element: ty, align_log2 }, Type::PTR, &[one]);
        if pointer != Type::PTR {
            slot = self.emit(Opcode::Cast(Cast::AddressSpace), pointer, &[slot]);
        }
        self.slots.extend(self.before.drain(start..));
        slot
    }

    /// The form with the alignment as an argument, which LLVM 22 still reads.
    fn masked_intrinsic(&mut self, access: Access, mask: Operand) -> Inst {
        let Access { ty, value, address, memory } = access;
        let align = self.int(Type::I32, 1 << memory.align_log2);
        let (kind, intrinsic, result, arguments) = match value {
            None => ("gather", Intrinsic::Gather, ty, [address, align, mask, Operand::new(ty, Value::Undef)]),
            Some(value) if address.ty.is_vector() => {
                ("scatter", Intrinsic::Scatter, Type::VOID, [value, address, align, mask])
            }
            Some(value) => ("store", Intrinsic::MaskedStore, Type::VOID, [value, address, align, mask]),
        };
        let mut name = format!("llvm.masked.{kind}.{}.{}", mangled(ty), mangled(address.ty));
        if (self.is_taken)(&name) {
            // LLVM takes any suffix.
            name += ".lowered";
        }
        let attributes = Slice::append(&mut self.body.attributes, arguments.map(|_| Attributes::default()));
        let call = self
            .body
            .calls
            .push(Call { arguments: attributes, ..Call::new(Callee::Intrinsic(intrinsic, name.into())) });
        let callee = Operand::new(Type::pointer(self.module.layout.program_space), Value::Undef);
        self.make(Opcode::Call(call), result, &[&[callee], &arguments[..]].concat())
    }

    /// A volatile access for each lane, in order. Returns the last instruction, which has no place yet.
    fn lane_by_lane(&mut self, access: Access, mask: Operand) -> Inst {
        let slot = self.slot(access.ty.element(), access);
        let mut last = self.lane(access, mask, slot, 0, Operand::new(access.ty, Value::Undef));
        for lane in 1..access.ty.lanes() {
            let so_far = self.place(last);
            last = self.lane(access, mask, slot, lane, so_far);
        }
        last
    }

    /// The store of one lane, or its insertion into the lanes loaded `so_far`.
    fn lane(&mut self, access: Access, mask: Operand, slot: Operand, lane: u32, so_far: Operand) -> Inst {
        let element = access.ty.element();
        let index = self.int(Type::I32, lane.into());
        let mut memory = access.memory;
        let own = if access.address.ty.is_vector() {
            self.emit(Opcode::ExtractElement, slot.ty, &[access.address, index])
        } else {
            let offset = u64::from(lane) * self.module.layout.store_size(element);
            memory.align_log2 = memory.align_log2.min(offset.trailing_zeros() as u8);
            let offset = self.int(Type::I32, offset as i64);
            self.emit(Opcode::Address, slot.ty, &[access.address, offset])
        };
        let is_on = self.emit(Opcode::ExtractElement, Type::I1, &[mask, index]);
        let address = self.select(is_on, own, slot);
        if let Some(value) = access.value {
            let scalar = self.emit(Opcode::ExtractElement, element, &[value, index]);
            return self.make(Opcode::Store(memory), Type::VOID, &[scalar, address]);
        }
        let scalar = self.emit(Opcode::Load(memory), element, &[address]);
        self.make(Opcode::InsertElement, access.ty, &[so_far, scalar, index])
    }
}
