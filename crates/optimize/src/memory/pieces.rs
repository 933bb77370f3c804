//! Takes values out of the bits of a variable, and puts them in.

use base::Wide;
use ir::Type;
use ops::Op;

use super::slots::Extent;
use crate::graph::{Function, Kind, Value};

impl Function<'_> {
    fn int_like(&self, ty: Type) -> Type {
        Type::int(self.module.layout.total_bits(ty))
    }

    /// The same bits, in a type of the same width.
    pub fn reinterpret(&mut self, value: Value, to: Type) -> Value {
        let from = self[value].ty;
        match (from.is_pointer(), to.is_pointer()) {
            _ if from == to => value,
            (true, _) => {
                let bits = self.emit(Kind::PointerToInt, self.int_like(from), &[value]);
                self.reinterpret(bits, to)
            }
            (_, true) => {
                let bits = self.reinterpret(value, self.int_like(to));
                self.emit(Kind::IntToPointer, to, &[bits])
            }
            _ => self.emit(Kind::Apply(Op::Bitcast), to, &[value]),
        }
    }

    /// How far up in the integer of a part the bits of an access are.
    fn shift_within(&self, part: Extent, access: Extent) -> u32 {
        8 * if self.module.layout.big_endian { part.end() - access.end() } else { access.start - part.start }
    }

    fn shifted(&mut self, op: Op, value: Value, amount: u32) -> Value {
        if amount == 0 {
            return value;
        }
        let amount = self.number(self[value].ty, amount.into());
        self.emit(Kind::Apply(op), self[value].ty, &[value, amount])
    }

    pub(super) fn extract_bits(&mut self, whole: Value, part: Extent, access: Extent) -> Value {
        if self.int_like(part.ty) == self.int_like(access.ty) {
            return self.reinterpret(whole, access.ty);
        }
        let low = self.shifted(Op::Srl, whole, self.shift_within(part, access));
        let bits = self.resize(low, self.int_like(access.ty), Op::ZeroExtend);
        self.reinterpret(bits, access.ty)
    }

    /// `old` gives what the part held, if that is needed.
    pub(super) fn insert_bits(
        &mut self,
        value: Value,
        part: Extent,
        access: Extent,
        old: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if self.int_like(part.ty) == self.int_like(access.ty) {
            return self.reinterpret(value, part.ty);
        }
        let bits = self.reinterpret(value, self.int_like(access.ty));
        let wide = self.resize(bits, part.ty, Op::ZeroExtend);
        if access.size == part.size {
            return wide;
        }
        let shift = self.shift_within(part, access);
        let placed = self.shifted(Op::Shl, wide, shift);
        let others = Wide::from_i64(8 * access.size, -1).zero_extended(part.ty.bits()).shifted_left(shift).not();
        let operands = [old(self), self.with_bits(part.ty, &others)];
        let kept = self.emit(Kind::Apply(Op::And), part.ty, &operands);
        self.emit(Kind::Apply(Op::Or), part.ty, &[kept, placed])
    }

    /// The value that has this in every byte.
    pub(super) fn filled(&mut self, ty: Type, byte: u8) -> Value {
        if byte == 0 {
            return self.zero(ty);
        }
        let int = self.int_like(ty);
        let bits = self.with_bits(int, &Wide::from_words(int.bits(), std::iter::repeat(u64::from_ne_bytes([byte; 8]))));
        self.reinterpret(bits, ty)
    }
}
