//! Random statements under a mask.

use ir::{Operand, Type};
use ops::Op;

use super::generator::{Generator, SCRATCH_BYTES};
use crate::building::{NumberType, Shorthands, aligned_to};

impl Generator<'_> {
    /// A gather, a scatter, a division or a reduction under a mask.
    pub fn masked(&mut self, ty: Type, compared: Type) -> Operand {
        let mask = if self.random.one_in(3) { self.tail_mask(compared) } else { self.condition(compared) };
        let value = self.variable(ty);
        let fill = self.operand(ty);
        let result = match self.random.below(8) {
            0 if ty.is_int() => {
                let masked = self.code.apply_mask(value, mask);
                let reduced = if self.random.one_in(2) { masked } else { mask };
                return self.reduction(reduced);
            }
            1 if ty.is_int() => self.masked_division(value, mask),
            0..4 => return self.scatter(value, mask),
            _ => self.gather(ty, mask),
        };
        self.code.unmask(result, Some(fill))
    }

    /// One number beside the number of each lane, as at the end of an array. It often leaves all lanes on, or none.
    fn tail_mask(&mut self, ty: Type) -> Operand {
        let any = self.input(ty.element());
        let left = self.code.binary_with(Op::And, any, 2 * i64::from(ty.lanes().next_power_of_two()) - 1);
        let left = self.splat(left, ty);
        let lanes = self.lane_numbers(ty);
        self.compare(left, lanes)
    }

    /// The inactive lanes divide by zero.
    fn masked_division(&mut self, value: Operand, mask: Operand) -> Operand {
        let masked = self.code.apply_mask(value, mask);
        let divisor = self.divisor(value.ty);
        let zeros = self.code.int(value.ty, 0);
        let dangerous = self.code.select(mask, divisor, zeros);
        self.code.binary(self.random.pick(&[Op::SDiv, Op::UDiv, Op::SRem, Op::URem]), masked, dangerous)
    }

    fn gather(&mut self, ty: Type, mask: Operand) -> Operand {
        let pointers = self.pointers(ty, mask);
        self.code.plain_load(ty, pointers)
    }

    /// Returns some of what is in memory afterwards.
    fn scatter(&mut self, value: Operand, mask: Operand) -> Operand {
        let ty = value.ty;
        let has_room = u64::from(ty.bytes()) <= SCRATCH_BYTES;
        let pointers = self.pointers(ty, mask);
        let load = |this: &mut Self| this.code.load(ty, this.scratch, aligned_to(1));
        // The values may come from the very place that they go to.
        let value = if has_room && ty.is_int() && self.random.one_in(2) { load(self) } else { value };
        self.code.plain_store(value, pointers);
        if has_room && self.random.one_in(2) {
            return load(self);
        }
        let all_on = self.code.int(mask.ty, 1);
        self.gather(ty, all_on)
    }

    /// Addresses of elements in the scratch memory, under `mask`.
    fn pointers(&mut self, ty: Type, mask: Operand) -> Operand {
        let shape = ty.with_bits(self.random.pick(&[8, 16, 32, 32, 64]));
        let stride = self.random.below(10);
        let room = (SCRATCH_BYTES / u64::from(ty.element().bytes())).min(64);
        let mut indices = if stride < 4 {
            self.lanes(shape, |_, lane| (lane * stride % room) as i64)
        } else {
            let any = self.input(shape);
            self.code.binary_with(Op::And, any, room as i64 - 1)
        };
        if stride >= 6 && u64::from(shape.bytes()) <= SCRATCH_BYTES {
            indices = self.reloaded(indices, mask);
        }
        self.pointers_at(ty, indices, mask)
    }

    fn pointers_at(&mut self, ty: Type, indices: Operand, mask: Operand) -> Operand {
        let all = self.code.gep(ty.element(), self.scratch, &[indices]);
        self.code.apply_mask(all, mask)
    }

    /// Indices that have been through memory, perhaps under `mask`. That memory may have changed since.
    fn reloaded(&mut self, indices: Operand, mask: Operand) -> Operand {
        let ty = indices.ty;
        self.code.store(indices, self.scratch, aligned_to(1));
        let mut address = self.scratch;
        if self.random.one_in(2) {
            let lanes = self.lane_numbers(ty.with_bits(32));
            address = self.pointers_at(ty, lanes, mask);
        }
        let loaded = self.code.load(ty, address, aligned_to(1));
        if self.random.one_in(4) {
            let one = self.code.int(Type::I8, 1);
            self.code.plain_store(one, self.scratch);
        }
        if self.random.one_in(3) { self.code.convert(Op::ZeroExtend, loaded, ty.with_bits(64)) } else { loaded }
    }
}
