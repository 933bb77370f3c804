//! Addresses, and the instructions that touch memory.

use base::{Result, Slice};
use ops::Ordering;

use super::{Parser, Tok};
use ir::typing::{self, Step};
use ir::{Memory, Opcode, Operand, Type, Value, keywords};

const LOAD_SPELLING: &str = "a load names its result first: `load <4 x float>, <4 x ptr> %p`";

impl Parser<'_, '_> {
    /// The operands of `getelementptr`, reduced to a constant offset and scaled indices.
    pub(super) fn address(&mut self, start: u32) -> Result<Type> {
        let source = self.sized_type()?;
        let base = self.push_next()?;
        self.check(typing::gep_base(base), start)?;
        let offset_slot = self.stack.len();
        self.stack.push(Operand::new(Type::I64, Value::Int(0)));
        let mut ty = base;
        let mut offset = 0i64;
        let mut outer = None;
        let mut written = (self.written_addresses.is_some() && self.depth == 0).then(Vec::new);
        while self.eat_operand_comma() {
            self.eat_word("inrange");
            let at = self.here();
            let index = self.typed_operand()?;
            ty = self.check(typing::gep_index(index.ty, ty), at)?;
            let (inner, step) = self.check(typing::gep_step(self.scope(), source, outer, index), at)?;
            match step {
                Step::Bytes(bytes) => offset = offset.wrapping_add(bytes),
                Step::Stride(stride) => {
                    self.stack.push(index);
                    self.push_integer(Type::I64, stride);
                }
                Step::Scaled(stride) => self.stack.extend([index, stride]),
            }
            outer = Some(inner);
            if let Some(written) = &mut written {
                written.push(index);
            }
        }
        if let (Some(indices), Some(all)) = (written, &mut self.written_addresses) {
            all.push((source, Slice::append(&mut self.pool.operands, indices)));
        }
        self.stack[offset_slot].value = self.interner().integer(Type::I64, offset);
        Ok(ty)
    }

    pub(super) fn alloca(&mut self, start: u32) -> Result<(Opcode, Type)> {
        if matches!(self.word(), b"inalloca" | b"swifterror") {
            return self.unsupported(&format!("`{}`", self.shown(self.lexer.token)));
        }
        let element = self.sized_type()?;
        let mut align_log2 = self.scope().align(element).trailing_zeros() as u8;
        let mut count = Operand::new(Type::I32, Value::Int(1));
        let mut space = 0;
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align_log2 = self.alignment()?;
            } else if let Some(given) = self.address_space()? {
                space = given;
            } else {
                count = self.typed_operand()?;
            }
        }
        self.check(typing::alloca_count(count.ty), start)?;
        self.stack.push(count);
        Ok((Opcode::Alloca { element, align_log2 }, Type::pointer(space)))
    }

    pub(super) fn load(&mut self, start: u32) -> Result<(Opcode, Type)> {
        let atomic = self.eat_word("atomic");
        let volatile = self.eat_word("volatile");
        let ty = self.sized_type()?;
        if matches!(self.lexer.token.kind, Tok::Local | Tok::Global) {
            return Err(self.unexpected("`,`").note(LOAD_SPELLING));
        }
        let address = self.push_next()?;
        let memory = self.access(ty, address, atomic, volatile, start)?;
        self.check(typing::load_ordering(memory.ordering), start)?;
        Ok((Opcode::Load(memory), ty))
    }

    pub(super) fn store_instruction(&mut self, start: u32) -> Result<Opcode> {
        let atomic = self.eat_word("atomic");
        let volatile = self.eat_word("volatile");
        let ty = self.sized_type()?;
        self.push(ty)?;
        let address = self.push_next()?;
        let memory = self.access(ty, address, atomic, volatile, start)?;
        self.check(typing::store_ordering(memory.ordering), start)?;
        Ok(Opcode::Store(memory))
    }

    /// The ordering and the alignment after the operands.
    #[inline]
    fn access(&mut self, ty: Type, address: Type, atomic: bool, volatile: bool, start: u32) -> Result<Memory> {
        self.check(typing::address(address), start)?;
        let mut memory = if atomic { self.synchronization()? } else { Memory::default() };
        memory.volatile = volatile;
        let unit = if address.is_vector() { ty.element() } else { ty };
        memory.align_log2 = match self.trailing_alignment()? {
            Some(given) => given,
            None if atomic => return self.error(self.since(start), "an atomic access must state its alignment"),
            None => self.scope().align(unit).trailing_zeros() as u8,
        };
        self.check(typing::access(self.scope(), ty, address, atomic), start).map(|()| memory)
    }

    #[inline]
    fn trailing_alignment(&mut self) -> Result<Option<u8>> {
        if !self.eat_operand_comma() {
            return Ok(None);
        }
        self.expect_word("align")?;
        self.alignment().map(Some)
    }

    /// A scope, if there is one, and an ordering.
    pub(super) fn synchronization(&mut self) -> Result<Memory> {
        let single_thread = self.eat_word("syncscope") && *self.parenthesized(Self::string)? == *b"singlethread";
        Ok(Memory { ordering: self.ordering()?, single_thread, ..Memory::default() })
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.keyword(keywords::ordering).ok_or_else(|| self.unexpected("an ordering"))
    }

    /// The end of `cmpxchg` and `atomicrmw`.
    fn exchange(&mut self, memory: Memory, ty: Type, address: Type, start: u32) -> Result<Memory> {
        self.check(typing::exchange(self.scope(), ty, address, memory.ordering), start)?;
        let natural = self.layout.store_size(ty).trailing_zeros() as u8;
        Ok(Memory { align_log2: self.trailing_alignment()?.unwrap_or(natural), ..memory })
    }

    pub(super) fn compare_exchange(&mut self, start: u32) -> Result<(Opcode, Type)> {
        self.eat_word("weak");
        let volatile = self.eat_word("volatile");
        let address = self.push_typed()?;
        let ty = self.push_next()?;
        let new = self.push_next()?;
        self.check(typing::compare_exchange(ty, new), start)?;
        let mut memory = Memory { volatile, ..self.synchronization()? };
        let failure = self.ordering()?;
        memory.ordering = self.check(typing::exchange_ordering(memory.ordering, failure), start)?;
        let memory = self.exchange(memory, ty, address, start)?;
        Ok((Opcode::CompareExchange(memory), self.interner().exchange_result(ty)))
    }

    pub(super) fn atomic_update(&mut self, start: u32) -> Result<(Opcode, Type)> {
        let volatile = self.eat_word("volatile");
        let update = self.keyword(keywords::update).ok_or_else(|| self.unexpected("an operation"))?;
        let address = self.push_typed()?;
        let ty = self.push_next()?;
        let [lane, address] = self.check(typing::atomic_lanes(self.scope(), ty, address), start)?;
        self.check(typing::atomic_update(update, lane), start)?;
        let memory = Memory { volatile, ..self.synchronization()? };
        Ok((Opcode::AtomicUpdate(update, self.exchange(memory, lane, address, start)?), ty))
    }
}
