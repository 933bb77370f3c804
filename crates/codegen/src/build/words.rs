//! Addresses in a memory that counts words; see [`crate::dag::words`].
//!
//! Only the IR knows that an address is in bounds, and so that its word follows from that of its base. Such an address
//! is computed both as a byte pointer and in words, and whichever nobody needs is dead.

use base::Result;
use ir::{Inst, Operand};
use ops::{Extension, Flags, Op};
use target::Reg;

use super::Builder;
use crate::dag::words::{self, Place};
use crate::dag::{Emit, Payload, Value};

impl Builder<'_, '_> {
    #[cold]
    pub(super) fn note_place(&mut self, inst: Inst, operands: &[Operand]) -> Result<()> {
        let (instruction, shift, last) = (self.body.instructions[inst], self.dag.word_shift, self.dag.word_bytes() - 1);
        let number = |operand: Operand| self.scope.integer(operand).expect("offsets and strides are constants");
        let terms: Vec<_> = operands[2..].chunks_exact(2).map(|pair| (pair[0], number(pair[1]))).collect();
        let offset = ops::sign_extend(number(operands[1]), self.dag.pointer.bits());
        let is_plain = instruction.flags.has(Flags::IN_BOUNDS) && instruction.ty == ir::Type::PTR;
        if !is_plain || terms.iter().any(|&(_, stride)| stride & last != 0) {
            return Ok(());
        }
        let base = self.value(operands[0])?;
        let Place { mut word, byte } = self.place_of(operands[0], base);
        if byte.is_none() && offset & last != 0 {
            return Ok(());
        }
        for (index, stride) in terms {
            let index = self.value(index)?;
            let index = self.dag.resize(index, self.dag.pointer, Extension::Sign);
            let scaled = self.dag.with(Op::Mul, index, stride >> shift);
            word = self.dag.binary(Op::Add, word, scaled);
        }
        let total = offset + byte.unwrap_or(0);
        let place = Place { word: self.dag.offset(word, total >> shift), byte: byte.map(|_| total & last) };
        self.scratch.places.insert(inst, place);
        Ok(())
    }

    fn place_of(&mut self, pointer: Operand, value: Value) -> Place {
        let known = pointer.local().and_then(|inst| self.scratch.places.get(&inst).copied());
        known.unwrap_or_else(|| words::place(self.dag, value))
    }

    /// The pointer for an access with this alignment.
    #[inline]
    pub(super) fn accessed(&mut self, pointer: Operand, align_log2: u8) -> Result<Value> {
        let value = self.pointer(pointer)?;
        Ok(if self.dag.word_shift == 0 { value } else { self.accessed_in_words(pointer, value, align_log2) })
    }

    #[cold]
    fn accessed_in_words(&mut self, pointer: Operand, value: Value, align_log2: u8) -> Value {
        if pointer.ty != ir::Type::PTR {
            return value;
        }
        let Place { word, byte } = self.place_of(pointer, value);
        let Some(byte) = byte.or((u32::from(align_log2) >= self.dag.word_shift).then_some(0)) else { return value };
        let start = words::byte_pointer(self.dag, word);
        self.dag.offset(start, byte)
    }

    fn points_into_stack(&self, register: Reg) -> bool {
        let layout = &self.target.frame.layout;
        [layout.stack_pointer, layout.frame_pointer, layout.base_pointer].contains(&register)
    }

    /// What C sees in a reserved register. One that points into the stack reads as a pointer.
    pub(super) fn read_register(&mut self, register: Reg) -> Value {
        let value = self.dag.node(Op::ReadRegister, self.dag.pointer, &[], Payload::register(register), Flags::NONE);
        if self.points_into_stack(register) { self.dag.with(Op::Shl, value, self.dag.word_shift.into()) } else { value }
    }

    pub(super) fn write_register(&mut self, register: Reg, value: Value) {
        let value = if self.points_into_stack(register) { words::word_address(self.dag, value) } else { value };
        self.dag.node(Op::WriteRegister, ops::Vt::NONE, &[value], Payload::register(register), Flags::NONE);
    }
}
