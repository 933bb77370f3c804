//! Loads and stores, and `memcpy` and its kin.

use base::Result;
use ir::{Call, Inst, Memory, Operand, Type};
use ops::{Access, Extension, Op, Ordering, Vt};
use smallvec::SmallVec;

use super::Builder;
use crate::dag::Values;
use crate::dag::memcpy::Block;
use crate::dag::{Emit, Value};

/// The most stores that replace a call: for speed, and where size counts.
const MOST_INLINE_STORES: [usize; 2] = [8, 4];

impl Builder<'_, '_> {
    #[inline]
    pub(super) fn access(&self, vt: Vt, pointer: Type, memory: Memory) -> Access {
        let Memory { align_log2, volatile, ordering, .. } = memory;
        Access {
            memory: vt,
            align_log2,
            volatile,
            ordering,
            address_space: pointer.address_space() as u16,
            is_separate: pointer != Type::PTR && self.is_separate(pointer),
            ..Access::default()
        }
    }

    #[inline]
    pub(super) fn load(&mut self, inst: Inst, from: Operand, memory: Memory) -> Result<()> {
        let ty = self.body.instructions[inst].ty;
        let address = self.accessed(from, memory.align_log2)?;
        let access = Access { owner: self.owner(from), ..self.access(self.vt(ty), from.ty, memory) };
        let leaves = match self.body.mask(inst).map(|mask| self.value(mask)).transpose()? {
            Some(mask) if !self.dag.vt(mask).is_vector() => {
                let types: SmallVec<[Vt; 4]> = self.leaf_types(ty).iter().map(|leaf| self.vt(leaf.0)).collect();
                self.only_if(mask, &types, |builder| builder.read(ty, address, None, access))?
            }
            mask => self.read(ty, address, mask, access)?,
        };
        self.define(inst, &leaves);
        Ok(())
    }

    #[inline]
    pub(super) fn read(&mut self, ty: Type, address: Value, mask: Option<Value>, access: Access) -> Result<Values> {
        let vt = access.memory;
        let value = if ty.is_compound() {
            let types = self.leaves_in_memory(ty)?;
            let load = |(leaf, offset): (Type, u64)| {
                let vt = self.vt(leaf);
                let address = self.member_address(ty, address, offset);
                self.dag.load(vt, address, access.piece(vt, offset))
            };
            return Ok(types.into_iter().map(load).collect());
        } else if self.dag.vt(address).is_vector() {
            let fill = self.dag.undef(vt);
            self.gather(address, mask, fill, access)
        } else if access.ordering == Ordering::NotAtomic {
            self.dag.load(vt, address, access)
        } else {
            self.atomic(Op::AtomicLoad, vt, &[address], access)?
        };
        Ok(Values::from_slice(&[value]))
    }

    #[inline]
    pub(super) fn store(&mut self, inst: Inst, value: Operand, to: Operand, memory: Memory) -> Result<()> {
        let leaves = self.leaves(value)?;
        let address = self.accessed(to, memory.align_log2)?;
        let access = Access { owner: self.owner(to), ..self.access(self.vt(value.ty), to.ty, memory) };
        match self.body.mask(inst).map(|mask| self.value(mask)).transpose()? {
            Some(mask) if !self.dag.vt(mask).is_vector() => {
                self.only_if(mask, &[], |builder| {
                    builder.write(value.ty, &leaves, address, None, access)?;
                    Ok(Values::new())
                })?;
            }
            mask => self.write(value.ty, &leaves, address, mask, access)?,
        }
        Ok(())
    }

    #[inline]
    fn write(&mut self, ty: Type, leaves: &[Value], address: Value, mask: Option<Value>, access: Access) -> Result<()> {
        if ty.is_compound() {
            for (&leaf, (_, offset)) in leaves.iter().zip(self.leaves_in_memory(ty)?) {
                let address = self.member_address(ty, address, offset);
                self.dag.store(leaf, address, access.piece(self.dag.vt(leaf), offset));
            }
        } else if self.dag.vt(address).is_vector() {
            self.scatter(leaves[0], address, mask, access);
        } else if access.ordering == Ordering::NotAtomic {
            self.masked_store(leaves[0], address, mask, access);
        } else {
            let bits = self.as_integer(leaves[0]);
            self.atomic(Op::AtomicStore, Vt::NONE, &[bits, address], access)?;
        }
        Ok(())
    }

    fn leaves_in_memory(&self, ty: Type) -> Result<SmallVec<[(Type, u64); 4]>> {
        let leaves = self.leaf_types(ty);
        if self.scope.is_scalable(ty) && !leaves.iter().all(|leaf| leaf.0.is_scalable()) {
            return super::unsupported("an aggregate in memory that mixes scalable vectors with other members");
        }
        Ok(leaves)
    }

    fn member_address(&mut self, ty: Type, address: Value, offset: u64) -> Value {
        let offset = self.in_units_of(ty, offset);
        self.dag.binary(Op::Add, address, offset)
    }

    /// The block that a call of `memcpy` or `memset` touches, if its size is known. `pointers` come first.
    fn fixed_block(&self, call: &Call<'_>, arguments: &[Operand], pointers: usize) -> Option<Block> {
        let size = self.scope.bits(arguments[2])?.low_u128().try_into().ok()?;
        let align = |position: usize| 1 << self.body.argument_attributes(call)[position].align_log2.unwrap_or(0);
        let is_volatile = self.scope.integer(arguments[3]) != Some(0);
        Some(Block { size, align: (0..pointers).map(align).min()?, is_volatile })
    }

    fn is_short(&self, block: Block) -> bool {
        self.mover.is_short(block, MOST_INLINE_STORES[usize::from(self.is_small())])
    }

    fn length(&mut self, operand: Operand) -> Result<(Value, Extension)> {
        let length = self.value(operand)?;
        Ok((self.dag.resize(length, self.dag.pointer, Extension::Zero), Extension::Any))
    }

    pub(super) fn copy(
        &mut self,
        call: &Call<'_>,
        arguments: &[Operand],
        may_overlap: bool,
        is_inline: bool,
    ) -> Result<()> {
        let to = self.pointer(arguments[0])?;
        let from = self.pointer(arguments[1])?;
        if arguments[..2].iter().any(|pointer| self.is_separate(pointer.ty)) {
            return self.copy_between_spaces([to, from], arguments);
        }
        match self.fixed_block(call, arguments, 2).filter(|&block| is_inline || self.is_short(block)) {
            Some(block) => {
                let align_log2 = block.align.ilog2() as u8;
                let (to, from) = match self.dag.word_shift {
                    0 => (to, from),
                    _ => (self.accessed(arguments[0], align_log2)?, self.accessed(arguments[1], align_log2)?),
                };
                if may_overlap {
                    self.mover.shift(self.dag, to, from, block)
                } else {
                    self.mover.copy(self.dag, to, from, block)
                }
            }
            None => {
                let arguments = [(to, Extension::Any), (from, Extension::Any), self.length(arguments[2])?];
                self.runtime(if may_overlap { "memmove" } else { "memcpy" }, &arguments, Vt::NONE)?;
            }
        }
        Ok(())
    }

    pub(super) fn fill(&mut self, call: &Call<'_>, arguments: &[Operand], is_inline: bool) -> Result<()> {
        let to = self.pointer(arguments[0])?;
        if self.is_separate(arguments[0].ty) {
            return Err(base::Diagnostic::error("the memory that holds the program cannot be filled"));
        }
        let byte = self.value(arguments[1])?;
        match self.fixed_block(call, arguments, 1).filter(|&block| is_inline || self.is_short(block)) {
            Some(block) => {
                let to =
                    if self.dag.word_shift == 0 { to } else { self.accessed(arguments[0], block.align.ilog2() as u8)? };
                self.mover.fill(self.dag, to, byte, block);
            }
            None => {
                let byte = self.dag.resize(byte, self.c_int(), Extension::Zero);
                let arguments = [(to, Extension::Any), (byte, Extension::Sign), self.length(arguments[2])?];
                self.runtime("memset", &arguments, Vt::NONE)?;
            }
        }
        Ok(())
    }
}
