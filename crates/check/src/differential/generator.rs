//! The state of one random function, and the values that its statements start from.
//!
//! A seed must keep its meaning, so the order in which random numbers are drawn must not change.

use ir::{FunctionBuilder, Operand, Type};
use ops::Op;

use crate::building::{NumberType, Shorthands, aligned_to};
use crate::random::Random;

/// The bytes that inputs are loaded from. No load starts in the second half.
pub const DATA_BYTES: u64 = 1024;
/// The bytes that statements store to.
pub const SCRATCH_BYTES: u64 = 512;

pub struct Generator<'b> {
    pub code: FunctionBuilder<'b, 'static>,
    pub random: Random,
    /// The values that may be used here.
    pub values: Vec<Operand>,
    pub data: Operand,
    pub scratch: Operand,
}

impl Generator<'_> {
    /// A vector of integers with these lanes, or a scalar that is the first.
    pub fn lanes(&mut self, ty: Type, mut lane: impl FnMut(&mut Random, u64) -> i64) -> Operand {
        let numbers = (0..ty.lanes().max(1)).map(|index| lane(&mut self.random, index.into()));
        let lanes: Vec<_> = numbers.map(|number| self.code.int(ty.element(), number)).collect();
        self.joined(ty, &lanes)
    }

    /// The vector of 0, 1, 2 and so on.
    pub fn lane_numbers(&mut self, ty: Type) -> Operand {
        self.lanes(ty, |_, lane| lane as i64)
    }

    fn joined(&mut self, ty: Type, lanes: &[Operand]) -> Operand {
        if ty.is_vector() { self.code.aggregate(ty, lanes) } else { lanes[0] }
    }

    /// A number of the kind that compilers treat specially.
    pub fn notable(&mut self, bits: u32) -> i64 {
        let power = 1i64 << self.random.below(bits.min(64).into());
        let choices = [
            0,
            1,
            -1,
            power,
            power.wrapping_sub(1),
            power.wrapping_neg(),
            self.random.below(300) as i64 - 40,
            self.random.next() as i64,
        ];
        ops::sign_extend(self.random.pick(&choices), bits)
    }

    pub fn constant(&mut self, ty: Type) -> Operand {
        let is_uniform = !self.random.one_in(3);
        let first = self.notable(ty.bits());
        let lane = |_| {
            let number = if is_uniform { first } else { self.notable(ty.bits()) };
            match ty.is_float() {
                // Every format holds it exactly.
                true => self.code.float(ty.element(), (number % 1024) as f64 / 4.0),
                false => self.code.int(ty.element(), number),
            }
        };
        let lanes: Vec<_> = (0..ty.lanes().max(1)).map(lane).collect();
        self.joined(ty, &lanes)
    }

    /// A constant that may show to be one only when its type has been taken apart.
    fn late_constant(&mut self, ty: Type) -> Operand {
        let constant = self.constant(ty);
        if !ty.is_int() || self.random.one_in(2) {
            return constant;
        }
        let wide = ty.with_bits(ty.bits() + 64);
        let any = self.input(ty.with_bits(8));
        let [high, low] = [any, constant].map(|part| self.code.convert(Op::ZeroExtend, part, wide));
        let raised = self.code.binary_with(Op::Shl, high, i64::from(ty.bits()) + 56);
        let both = self.code.binary(Op::Or, raised, low);
        self.code.convert(Op::Truncate, both, ty)
    }

    /// A value with every bit defined, which the compiler mostly cannot know.
    pub fn input(&mut self, ty: Type) -> Operand {
        if self.random.one_in(16) {
            return self.late_constant(ty);
        }
        if ty.is_float() && (!matches!(ty.bits(), 32 | 64) || !self.random.one_in(4)) {
            let whole = self.input(ty.with_bits(16));
            return self.code.convert(Op::SintToFp, whole, ty);
        }
        let stored = in_whole_bytes(ty);
        let align = self.random.pick(&[1, 4, 16, 16]);
        let offset = self.random.below(DATA_BYTES / 2 / align) * align;
        let last = DATA_BYTES.saturating_sub(stored.bytes().into()) / align * align;
        let address = self.code.offset(self.data, offset.min(last) as usize);
        let loaded = self.code.load(stored, address, aligned_to(align));
        self.code.convert(Op::Truncate, loaded, ty)
    }

    /// An earlier value if there is one, and now and then an input.
    pub fn variable(&mut self, ty: Type) -> Operand {
        let known: Vec<Operand> = self.values.iter().filter(|value| value.ty == ty).copied().collect();
        if known.is_empty() || self.random.one_in(4) { self.input(ty) } else { self.random.pick(&known) }
    }

    pub fn operand(&mut self, ty: Type) -> Operand {
        if self.random.one_in(3) { self.constant(ty) } else { self.variable(ty) }
    }
}

/// The narrowest type that holds `ty`, and has no open bits in memory.
pub fn in_whole_bytes(ty: Type) -> Type {
    if ty.is_float() { ty } else { ty.with_bits(ty.bits().next_power_of_two().max(8)) }
}
