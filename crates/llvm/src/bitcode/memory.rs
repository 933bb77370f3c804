//! Addresses, and the instructions that touch memory.

use base::{Result, Slice};
use ir::typing::{self, Step};
use ir::{Interner, Memory, Opcode, Operand, Type, Value, WrittenAddress};

use super::body::BodyReader;
use super::stream::Fields;
use super::{codes, damaged, types, unsupported};

/// The number of the scope `singlethread`.
const SINGLE_THREAD: u64 = 0;

/// A `getelementptr`, while it is reduced to a constant offset and scaled indices at the end of a pool's operands.
pub(super) struct Address {
    source: Type,
    /// That of the base, with the lanes of the indices so far.
    ty: Type,
    outer: Option<Type>,
    offset: i64,
    offset_slot: usize,
}

impl Address {
    #[inline]
    pub fn start(interner: &mut Interner<'_>, source: Type, base: Operand) -> Result<Self> {
        if !source.is_primitive() {
            interner.require_size(source)?;
        }
        typing::gep_base(base.ty)?;
        interner.own.operands.extend([base, Operand::new(Type::I64, Value::Int(0))]);
        Ok(Self { source, ty: base.ty, outer: None, offset: 0, offset_slot: interner.own.operands.len() - 1 })
    }

    #[inline]
    pub fn step(&mut self, interner: &mut Interner<'_>, index: Operand) -> Result<()> {
        self.ty = typing::gep_index(index.ty, self.ty)?;
        let (inner, step) = typing::gep_step(interner.scope(), self.source, self.outer, index)?;
        match step {
            Step::Bytes(bytes) => self.offset = self.offset.wrapping_add(bytes),
            Step::Stride(stride) => {
                let stride = Operand::new(Type::I64, interner.integer(Type::I64, stride));
                interner.own.operands.extend([index, stride]);
            }
            Step::Scaled(stride) => interner.own.operands.extend([index, stride]),
        }
        self.outer = Some(inner);
        Ok(())
    }

    /// Gives the type.
    #[inline]
    pub fn finish(self, interner: &mut Interner<'_>) -> Type {
        interner.own.operands[self.offset_slot].value = interner.integer(Type::I64, self.offset);
        self.ty
    }
}

/// An ordering and a scope.
fn synchronization(fields: &mut Fields<'_>) -> Result<Memory> {
    let [ordering, scope] = fields.take_array()?;
    Ok(Memory { ordering: codes::ordering(ordering)?, single_thread: scope == SINGLE_THREAD, ..Memory::default() })
}

#[inline]
fn stated_alignment(code: u64) -> Result<u8> {
    codes::alignment(code)?.ok_or_else(|| damaged("an access has no alignment"))
}

impl BodyReader<'_, '_> {
    pub fn address(&mut self, fields: &mut Fields<'_>) -> Result<Type> {
        let (source, base) = (self.ty(fields)?, self.operand(fields)?);
        let mut address = Address::start(&mut self.interner(), source, base)?;
        while !fields.is_empty() {
            let index = self.operand(fields)?;
            address.step(&mut self.interner(), index)?;
        }
        Ok(address.finish(&mut self.interner()))
    }

    /// Keeps the indices of the `getelementptr` that comes next. They are not among its operands.
    pub fn keep_written_address(&mut self, mut fields: Fields<'_>) -> Result<()> {
        let (_flags, source, _base) = (fields.take()?, self.ty(&mut fields)?, self.operand(&mut fields)?);
        let first = self.body.pool.operands.len();
        while !fields.is_empty() {
            self.push_any(&mut fields)?;
        }
        let (inst, indices) = (self.body.instructions.next_id(), Slice::since(first, &self.body.pool.operands));
        self.body.written_addresses.push(WrittenAddress { inst, source, indices });
        Ok(())
    }

    pub fn alloca(&mut self, fields: &mut Fields<'_>) -> Result<(Opcode, Type)> {
        let (element, count_type) = (self.sized_type(fields)?, self.ty(fields)?);
        let [count, packed] = fields.take_array()?;
        // The alignment has bits 0 to 4 and 8 to 10.
        for (bit, word) in [(5, "`inalloca`"), (7, "`swifterror`")] {
            if packed >> bit & 1 != 0 {
                return Err(unsupported(word));
            }
        }
        let align_log2 = stated_alignment((packed & 31) | ((packed >> 3) & 0xe0))?;
        let count = self.numbered(count as u32, count_type)?;
        typing::alloca_count(self.push(count))?;
        let space = fields.take().unwrap_or(self.bitcode.stack_space);
        Ok((Opcode::Alloca { element, align_log2 }, types::pointer(space)?))
    }

    #[inline]
    pub fn load(&mut self, fields: &mut Fields<'_>, is_atomic: bool) -> Result<(Opcode, Type)> {
        let (address, ty) = (self.push_any(fields)?, self.sized_type(fields)?);
        let memory = self.access(ty, address, is_atomic, fields)?;
        typing::load_ordering(memory.ordering).map(|()| (Opcode::Load(memory), ty))
    }

    #[inline]
    pub fn store(&mut self, fields: &mut Fields<'_>, is_atomic: bool) -> Result<Opcode> {
        let (address, ty) = (self.operand(fields)?, self.push_any(fields)?);
        self.push(address);
        self.require_size(ty)?;
        let memory = self.access(ty, address.ty, is_atomic, fields)?;
        typing::store_ordering(memory.ordering).map(|()| Opcode::Store(memory))
    }

    #[inline]
    fn access(&self, ty: Type, address: Type, is_atomic: bool, fields: &mut Fields<'_>) -> Result<Memory> {
        typing::address(address)?;
        typing::access(self.scope(), ty, address, is_atomic)?;
        let [alignment, volatile] = fields.take_array()?;
        let memory = if is_atomic { synchronization(fields)? } else { Memory::default() };
        Ok(Memory { align_log2: stated_alignment(alignment)?, volatile: volatile != 0, ..memory })
    }

    pub fn fence(&self, fields: &mut Fields<'_>) -> Result<Opcode> {
        let memory = synchronization(fields)?;
        typing::fence(memory.ordering).map(|()| Opcode::Fence(memory))
    }

    pub fn compare_exchange(&mut self, fields: &mut Fields<'_>) -> Result<(Opcode, Type)> {
        let (address, ty) = (self.push_any(fields)?, self.push_any(fields)?);
        typing::compare_exchange(ty, self.push_of(ty, fields)?)?;
        let (volatile, memory) = (fields.take()? != 0, synchronization(fields)?);
        let [failure, _weak, alignment] = fields.take_array()?;
        let ordering = typing::exchange_ordering(memory.ordering, codes::ordering(failure)?)?;
        typing::exchange(self.scope(), ty, address, ordering)?;
        let memory = Memory { align_log2: stated_alignment(alignment)?, volatile, ordering, ..memory };
        Ok((Opcode::CompareExchange(memory), self.interner().exchange_result(ty)))
    }

    pub fn atomic_update(&mut self, fields: &mut Fields<'_>) -> Result<(Opcode, Type)> {
        let (address, ty) = (self.push_any(fields)?, self.push_any(fields)?);
        let (update, volatile, memory) =
            (codes::update(fields.take()?)?, fields.take()? != 0, synchronization(fields)?);
        typing::atomic_update(update, ty)?;
        typing::exchange(self.scope(), ty, address, memory.ordering)?;
        let memory = Memory { align_log2: stated_alignment(fields.take()?)?, volatile, ..memory };
        Ok((Opcode::AtomicUpdate(update, memory), ty))
    }
}
