//! Addresses, and the instructions that touch memory.

use base::Result;
use ops::{Op, Ordering};

use super::{Parser, Tok};
use crate::{Compound, Memory, Opcode, Operand, Type, Update, Value};

const LOAD_SPELLING: &str = "a load names its result first: `load <4 x float>, <4 x ptr> %p`";

impl Parser<'_, '_> {
    /// The operands of `getelementptr`, reduced to a constant offset and scaled indices.
    pub(super) fn address(&mut self, start: u32) -> Result<Type> {
        let source = self.sized_type()?;
        let base = self.push_next()?;
        self.require(base.is_pointer(), start, "the base of `getelementptr` must be a pointer, or a vector of them")?;
        let offset_slot = self.stack.len();
        self.stack.push(Operand::new(Type::I64, Value::Int(0)));
        let (mut lanes, mut offset, mut indexed) = (base.lanes(), 0i64, None);
        while self.eat_operand_comma() {
            self.eat_word("inrange");
            let at = self.here();
            let index = self.typed_operand()?;
            self.require(index.ty.is_int(), at, "an index must be an integer, or a vector of them")?;
            if index.ty.is_vector() {
                self.require(lanes == 0 || lanes == index.ty.lanes(), at, "the lane counts must agree")?;
                lanes = index.ty.lanes();
            }
            let (inner, bytes) = match indexed {
                None => (source, self.step(index, source)),
                Some(outer) => self.step_into(outer, index, at)?,
            };
            (indexed, offset) = (Some(inner), offset.wrapping_add(bytes));
        }
        self.stack[offset_slot].value = self.integer(Type::I64, offset);
        Ok(base.with_lanes(lanes))
    }

    /// The bytes of `index` elements if that is a constant. Otherwise the index and its stride become operands.
    #[inline]
    fn step(&mut self, index: Operand, element: Type) -> i64 {
        let stride = self.scope().size(element) as i64;
        if let Some(constant) = self.scope().uniform_integer(index) {
            return constant.wrapping_mul(stride);
        }
        self.stack.push(index);
        self.push_integer(Type::I64, stride);
        0
    }

    fn step_into(&mut self, outer: Type, index: Operand, at: u32) -> Result<(Type, i64)> {
        let scope = self.scope();
        let element = match scope.compound(outer) {
            Some(&Compound::Array { element, .. }) => element,
            None if outer.is_vector() => outer.element(),
            _ => {
                let field = scope.uniform_integer(index).filter(|_| index.ty.element() == Type::I32);
                return match field.and_then(|field| scope.member(outer, field as u64)) {
                    Some((field, offset)) => Ok((field, offset as i64)),
                    None => self.error(self.since(at), format!("{} has no such member", self.spell(outer))),
                };
            }
        };
        Ok((element, self.step(index, element)))
    }

    pub(super) fn alloca(&mut self, start: u32) -> Result<(Opcode, Type)> {
        if matches!(self.word(), b"inalloca" | b"swifterror") {
            return self.unsupported(&format!("`{}`", self.shown(self.lexer.token)));
        }
        let element = self.sized_type()?;
        let mut align_log2 = self.scope().align(element).trailing_zeros() as u8;
        let (mut count, mut space) = (Operand::new(Type::I32, Value::Int(1)), 0);
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align_log2 = self.alignment()?;
            } else if let Some(given) = self.address_space()? {
                space = given;
            } else {
                count = self.typed_operand()?;
            }
        }
        self.require(count.ty.is_scalar_int(), start, "the number of elements must be an integer")?;
        self.stack.push(count);
        Ok((Opcode::Alloca { element, align_log2 }, Type::pointer(space)))
    }

    pub(super) fn load(&mut self, start: u32) -> Result<(Opcode, Type)> {
        let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let ty = self.sized_type()?;
        if matches!(self.lexer.token.kind, Tok::Local | Tok::Global) {
            return Err(self.unexpected("`,`").note(LOAD_SPELLING));
        }
        let address = self.push_next()?;
        let memory = self.access(ty, address, atomic, volatile, start)?;
        let releases = matches!(memory.ordering, Ordering::Release | Ordering::AcquireRelease);
        self.require(!releases, start, "a load cannot release")?;
        Ok((Opcode::Load(memory), ty))
    }

    pub(super) fn store_instruction(&mut self, start: u32) -> Result<Opcode> {
        let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let ty = self.sized_type()?;
        self.push(ty)?;
        let address = self.push_next()?;
        let memory = self.access(ty, address, atomic, volatile, start)?;
        let acquires = matches!(memory.ordering, Ordering::Acquire | Ordering::AcquireRelease);
        self.require(!acquires, start, "a store cannot acquire")?;
        Ok(Opcode::Store(memory))
    }

    /// The ordering and the alignment after the operands.
    #[inline]
    fn access(&mut self, ty: Type, address: Type, atomic: bool, volatile: bool, start: u32) -> Result<Memory> {
        self.require(address.is_pointer(), start, "the address must be a pointer, or a vector of them")?;
        let mut memory = if atomic { self.synchronization()? } else { Memory::default() };
        memory.volatile = volatile;
        let unit = if address.is_vector() { ty.element() } else { ty };
        memory.align_log2 = match self.trailing_alignment()? {
            Some(given) => given,
            None if atomic => return self.error(self.since(start), "an atomic access must state its alignment"),
            None => self.scope().align(unit).trailing_zeros() as u8,
        };
        if address.is_vector() {
            self.check_lanes(ty, address, atomic, start)?;
        } else if atomic {
            self.check_atomic(ty, start)?;
        }
        Ok(memory)
    }

    fn check_lanes(&self, ty: Type, address: Type, atomic: bool, start: u32) -> Result<()> {
        if ty.lanes() != address.lanes() {
            let (ty, address) = (self.spell(ty), self.spell(address));
            return self.error(self.since(start), format!("the lane counts of {ty} and {address} must agree"));
        }
        self.require(!atomic, start, "a gather or a scatter cannot be atomic")?;
        let whole_bytes = self.layout.element_bits(ty).is_multiple_of(8);
        self.require(whole_bytes, start, "the elements of a gather or a scatter must be whole bytes wide")
    }

    fn check_atomic(&self, ty: Type, start: u32) -> Result<()> {
        let bits = if ty.is_primitive() { self.layout.total_bits(ty) } else { 0 };
        self.require(bits >= 8 && bits.is_power_of_two(), start, "an atomic access takes 1, 2, 4, 8, ... bytes")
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
        let ordering = self.keyword(|word| match word {
            b"unordered" => Some(Ordering::Unordered),
            b"monotonic" => Some(Ordering::Monotonic),
            b"acquire" => Some(Ordering::Acquire),
            b"release" => Some(Ordering::Release),
            b"acq_rel" => Some(Ordering::AcquireRelease),
            b"seq_cst" => Some(Ordering::SequentiallyConsistent),
            _ => None,
        });
        ordering.ok_or_else(|| self.unexpected("an ordering"))
    }

    /// The end of `cmpxchg` and `atomicrmw`.
    fn exchange(&mut self, memory: Memory, ty: Type, address: Type, start: u32) -> Result<Memory> {
        self.require(address.is_scalar_pointer(), start, "the address of an atomic instruction must be one pointer")?;
        self.require(memory.ordering != Ordering::Unordered, start, "this instruction cannot be unordered")?;
        self.check_atomic(ty, start)?;
        let natural = self.layout.store_size(ty).trailing_zeros() as u8;
        Ok(Memory { align_log2: self.trailing_alignment()?.unwrap_or(natural), ..memory })
    }

    pub(super) fn compare_exchange(&mut self, start: u32) -> Result<(Opcode, Type)> {
        self.eat_word("weak");
        let volatile = self.eat_word("volatile");
        let (address, ty, new) = (self.push_typed()?, self.push_next()?, self.push_next()?);
        let fits = ty == new && (ty.is_scalar_int() || ty.is_scalar_pointer());
        self.require(fits, start, "`cmpxchg` takes two integers or two pointers of one type")?;
        let mut memory = Memory { volatile, ..self.synchronization()? };
        memory.ordering = match (memory.ordering, self.ordering()?) {
            (_, Ordering::Unordered | Ordering::Release | Ordering::AcquireRelease) => {
                return self.error(self.since(start), "a failed `cmpxchg` cannot have this ordering");
            }
            (Ordering::Release, Ordering::Acquire) => Ordering::AcquireRelease,
            (success, failure) => success.max(failure),
        };
        let memory = self.exchange(memory, ty, address, start)?;
        let pair = Compound::Struct { fields: [ty, Type::I1].into_iter().collect(), packed: false };
        Ok((Opcode::CompareExchange(memory), self.intern(pair)))
    }

    pub(super) fn atomic_update(&mut self, start: u32) -> Result<(Opcode, Type)> {
        let volatile = self.eat_word("volatile");
        let is_float = self.word().starts_with(b"f");
        let update = self.keyword(update).ok_or_else(|| self.unexpected("an operation"))?;
        let (address, ty) = (self.push_typed()?, self.push_next()?);
        let fits = update == Update::Exchange || if is_float { ty.is_float() } else { ty.is_scalar_int() };
        self.require(fits, start, "this operation does not apply to the type")?;
        let memory = Memory { volatile, ..self.synchronization()? };
        Ok((Opcode::AtomicUpdate(update, self.exchange(memory, ty, address, start)?), ty))
    }
}

fn update(word: &[u8]) -> Option<Update> {
    Some(Update::Apply(match word {
        b"xchg" => return Some(Update::Exchange),
        b"nand" => return Some(Update::Nand),
        b"uinc_wrap" => return Some(Update::IncrementWrap),
        b"udec_wrap" => return Some(Update::DecrementWrap),
        b"usub_cond" => return Some(Update::SubtractIfAbove),
        b"usub_sat" => Op::USubSat,
        b"add" => Op::Add,
        b"sub" => Op::Sub,
        b"and" => Op::And,
        b"or" => Op::Or,
        b"xor" => Op::Xor,
        b"max" => Op::SMax,
        b"min" => Op::SMin,
        b"umax" => Op::UMax,
        b"umin" => Op::UMin,
        b"fadd" => Op::FAdd,
        b"fsub" => Op::FSub,
        b"fmax" => Op::FMaxNum,
        b"fmin" => Op::FMinNum,
        b"fmaximum" => Op::FMaximum,
        b"fminimum" => Op::FMinimum,
        b"fmaximumnum" => Op::FMaximumNum,
        b"fminimumnum" => Op::FMinimumNum,
        _ => return None,
    }))
}
