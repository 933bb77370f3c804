//! The kinds of statement that random functions are made of. None has undefined behaviour.

use ir::{Operand, Type, mangled};
use ops::{CondCode, Op};

use super::generator::{Generator, SCRATCH_BYTES};
use crate::building::{I16, NumberType, Shorthands, aligned_to};

/// The types that one function draws from, so that its values meet.
pub struct Theme {
    pub integers: Vec<Type>,
    pub floats: Vec<Type>,
    /// 0 is a scalar.
    pub lanes: Vec<u32>,
    /// Whether the C library's mathematics is there.
    pub has_libm: bool,
}

const FLOAT_PREDICATES: [CondCode; 14] = {
    use CondCode::{Oeq, Oge, Ogt, Ole, Olt, One, Ord, Ueq, Uge, Ugt, Ule, Ult, Une, Uno};
    [Oeq, One, Olt, Ole, Ogt, Oge, Ord, Uno, Ueq, Une, Ult, Ule, Ugt, Uge]
};

impl Generator<'_> {
    /// Builds one statement, and returns the value that it makes.
    pub fn statement(&mut self, theme: &Theme, depth: u32) -> Operand {
        let lanes = self.random.pick(&theme.lanes);
        let integer = self.random.pick(&theme.integers).with_lanes(lanes);
        let float = self.random.pick(&theme.floats).with_lanes(lanes);
        let any = if self.random.one_in(4) { float } else { integer };
        let other = self.random.pick(&theme.integers).with_lanes(lanes);
        match self.random.below(if depth == 0 { 24 } else { 20 }) {
            0..=3 => self.arithmetic(integer),
            4 => self.shift(integer),
            5 => self.division(integer),
            6 | 7 => self.integer_intrinsic(integer),
            8 => self.comparison(any),
            9 | 10 => self.selection(any, if lanes % 3 == 2 { other.element() } else { other }),
            11 => self.resize(integer, other),
            12 if integer.bits() <= 64 => self.widened_arithmetic(integer),
            13 => self.bitcast(any),
            14 if float.is_float() && self.random.one_in(5) => self.multiply_add(float),
            14 if float.is_float() => self.float_arithmetic(float, theme.has_libm),
            15 if float.is_float() => self.conversion(float, integer, theme.floats[0].with_lanes(lanes)),
            16 | 17 if lanes > 0 => self.lane_operation(any, theme),
            18 | 23 if lanes > 0 && any.bits().is_power_of_two() && any.bits() >= 8 => self.masked(any, other),
            19 => self.through_memory(any),
            20 => self.diamond(any, theme),
            21 => self.counted_loop(any, theme),
            22 => self.call(any, theme),
            _ => self.arithmetic(integer),
        }
    }

    fn arithmetic(&mut self, ty: Type) -> Operand {
        let op = self.random.pick(&[Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor]);
        let mut operands = [self.variable(ty), self.operand(ty)];
        operands.rotate_left(usize::from(self.random.one_in(5)));
        self.code.binary(op, operands[0], operands[1])
    }

    /// Arithmetic as C does it on narrow types: in wider ones, and cut down again.
    fn widened_arithmetic(&mut self, ty: Type) -> Operand {
        let wide = ty.with_bits(ty.bits() * self.random.pick(&[2, 2, 4]));
        let [left, right] = [(); 2].map(|()| {
            let extension = self.random.pick(&[Op::ZeroExtend, Op::ZeroExtend, Op::SignExtend]);
            let narrow = self.operand(ty);
            self.code.convert(extension, narrow, wide)
        });
        let op = self.random.pick(&[Op::Mul, Op::Mul, Op::Add, Op::And, Op::Sub]);
        let mut result = self.code.binary(op, left, right);
        let usual = if op == Op::Mul { ty.bits().into() } else { 1 };
        let amount = if self.random.one_in(3) { self.random.below(wide.bits().into()) as i64 } else { usual };
        if op == Op::Add {
            result = self.code.binary_with(Op::Add, result, 1);
        } else if op == Op::Sub {
            let is_least_poison = self.code.zero(Type::I1);
            result = self.code.overloaded("abs", wide, &[result, is_least_poison]);
        }
        result = self.code.binary_with(self.random.pick(&[Op::Srl, Op::Sra]), result, amount);
        for name in ["smax", "smin", "umin"] {
            if self.random.one_in(5) {
                let bound = self.notable(ty.bits() + 1);
                let bound = self.code.int(wide, bound);
                result = self.code.overloaded(name, wide, &[result, bound]);
            }
        }
        self.code.convert(Op::Truncate, result, ty)
    }

    fn shift_amount(&mut self, ty: Type) -> Operand {
        let bits = u64::from(ty.bits());
        match self.random.below(4) {
            0 => self.lanes(ty, |random, _| random.below(bits) as i64),
            1 => self.code.int(ty, self.random.below(bits) as i64),
            kind => {
                let shape = if kind == 2 { ty.element() } else { ty };
                let any = self.input(shape);
                let amount = self.code.binary_with(Op::And, any, (1 << bits.ilog2()) - 1);
                if shape == ty { amount } else { self.splat(amount, ty) }
            }
        }
    }

    pub fn splat(&mut self, scalar: Operand, ty: Type) -> Operand {
        let undefined = self.code.undef(ty);
        let first = self.insert_at(undefined, scalar, 0);
        let zeros = self.code.zero(ty.with_bits(32));
        self.code.shuffle(first, undefined, zeros)
    }

    fn insert_at(&mut self, vector: Operand, scalar: Operand, lane: u64) -> Operand {
        let lane = self.code.int(Type::I32, lane as i64);
        self.code.insert_element(vector, scalar, lane)
    }

    fn shift(&mut self, ty: Type) -> Operand {
        let op = self.random.pick(&[Op::Shl, Op::Srl, Op::Sra]);
        let input = self.operand(ty);
        let amount = self.shift_amount(ty);
        self.code.binary(op, input, amount)
    }

    /// Neither 0 nor -1.
    pub fn divisor(&mut self, ty: Type) -> Operand {
        if self.random.one_in(2) {
            let number = self.notable(ty.bits());
            return self.code.int(ty, if matches!(number, -1 | 0) { 1 } else { number });
        }
        let any = self.input(ty);
        let amount = self.shift_amount(ty);
        let small = self.code.binary(Op::Sra, any, amount);
        let odd = self.code.binary_with(Op::Or, small, 1);
        self.code.binary_with(Op::And, odd, !2)
    }

    fn division(&mut self, ty: Type) -> Operand {
        if ty.bits() < 2 {
            return self.arithmetic(ty);
        }
        let op = self.random.pick(&[Op::UDiv, Op::SDiv, Op::URem, Op::SRem]);
        let dividend = self.variable(ty);
        let divisor = self.divisor(ty);
        self.code.binary(op, dividend, divisor)
    }

    fn integer_intrinsic(&mut self, ty: Type) -> Operand {
        let first = self.variable(ty);
        let second = self.operand(ty);
        let flag = self.code.int(Type::I1, self.random.below(2) as i64);
        let (names, arguments): (&[&str], _) = match self.random.below(8) {
            0 if ty.bits().is_multiple_of(16) => (&["bswap"], vec![first]),
            0 | 1 => (&["ctpop", "bitreverse"], vec![first]),
            2 => (&["ctlz", "cttz", "abs"], vec![first, flag]),
            3 => (&["fshl", "fshr"], vec![first, if self.random.one_in(2) { first } else { second }, self.operand(ty)]),
            4 => (&["sshl.sat", "ushl.sat"], vec![first, self.shift_amount(ty)]),
            5 => return self.overflow(first, second),
            _ => {
                (&["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"], vec![first, second])
            }
        };
        self.code.overloaded(self.random.pick(names), ty, &arguments)
    }

    fn overflow(&mut self, left: Operand, right: Operand) -> Operand {
        let name = self.random.pick(&["sadd", "uadd", "ssub", "usub", "smul", "umul"]);
        let pair = self.code.with_overflow(name, left, right);
        self.code.extract_value(pair, &[u64::from(!self.random.one_in(4))])
    }

    pub fn compare(&mut self, left: Operand, right: Operand) -> Operand {
        let predicates: &[_] = if left.ty.is_float() { &FLOAT_PREDICATES } else { &CondCode::INTEGER };
        self.code.compare(self.random.pick(predicates), left, right)
    }

    fn comparison(&mut self, ty: Type) -> Operand {
        let left = self.variable(ty);
        let right = self.operand(ty);
        self.compare(left, right)
    }

    /// A truth value that is never undefined.
    pub fn condition(&mut self, ty: Type) -> Operand {
        let left = self.input(ty);
        let right = if self.random.one_in(2) { self.constant(ty) } else { self.input(ty) };
        let first = self.compare(left, right);
        if !self.random.one_in(3) {
            return first;
        }
        let op = self.random.pick(&[Op::And, Op::Or, Op::Xor]);
        let second = self.condition(ty);
        self.code.binary(op, first, second)
    }

    fn selection(&mut self, ty: Type, compared: Type) -> Operand {
        let chosen = self.operand(ty);
        let otherwise = self.operand(ty);
        let condition = match self.random.below(3) {
            0 => self.compare(chosen, otherwise),
            1 => self.comparison(compared),
            _ => self.variable(compared.with_bits(1)),
        };
        self.code.select(condition, chosen, otherwise)
    }

    fn resize(&mut self, from: Type, to: Type) -> Operand {
        let from = if self.random.one_in(5) { from.with_bits(1) } else { from };
        let op =
            if to.bits() < from.bits() { Op::Truncate } else { self.random.pick(&[Op::ZeroExtend, Op::SignExtend]) };
        let input = self.variable(from);
        self.code.convert(op, input, to)
    }

    fn bitcast(&mut self, ty: Type) -> Operand {
        let total = ty.total_bits();
        let is_backward = self.random.one_in(2);
        let bits = self.random.pick(&[1, 8, 16, 32, 64, total]);
        let other = if total.is_multiple_of(bits) && total / bits <= 32 && bits != total {
            Type::int(bits).with_lanes(total / bits)
        } else {
            Type::int(total)
        };
        let (from, to) = if total > 512 {
            (ty, ty.with_bits(ty.bits()))
        } else if is_backward {
            (other, ty)
        } else {
            (ty, other)
        };
        let input = self.variable(from);
        self.code.convert(Op::Bitcast, input, to)
    }

    fn maybe_negated(&mut self, number: Operand) -> Operand {
        if self.random.one_in(3) { self.code.unary(Op::FNeg, number) } else { number }
    }

    fn float_arithmetic(&mut self, ty: Type, has_libm: bool) -> Operand {
        let first = self.variable(ty);
        let second = self.operand(ty);
        let kinds = if has_libm && ty.bits() <= 64 { 9 } else { 6 };
        let (names, arguments): (&[&str], _) = match self.random.below(kinds) {
            0 => return self.code.unary(Op::FNeg, first),
            1 => (&["fabs"], vec![first]),
            2 => (&["copysign", "minimum", "maximum"], vec![first, second]),
            6 => (&["floor", "ceil", "trunc", "rint", "round"], vec![first]),
            7 => (&["minnum", "maxnum"], vec![first, second]),
            8 => (&["fma"], [first, second, self.operand(ty)].map(|term| self.maybe_negated(term)).into()),
            _ => return self.code.binary(self.random.pick(&[Op::FAdd, Op::FSub, Op::FMul, Op::FDiv]), first, second),
        };
        self.code.overloaded(self.random.pick(names), ty, &arguments)
    }

    /// Of small whole numbers, so that it does not matter whether it is fused.
    fn multiply_add(&mut self, ty: Type) -> Operand {
        let small = |this: &mut Self| {
            let byte = this.input(ty.with_bits(8));
            let number = this.code.convert(Op::SintToFp, byte, ty);
            this.maybe_negated(number)
        };
        let terms = [(); 3].map(|()| {
            let [first, second] = [small(self), small(self)];
            if self.random.one_in(3) { self.code.binary(Op::FMul, first, second) } else { first }
        });
        self.code.overloaded("fmuladd", ty, &terms)
    }

    fn conversion(&mut self, float: Type, integer: Type, other: Type) -> Operand {
        let integer = if integer.bits() > 64 { integer.with_bits(64) } else { integer };
        let kind = self.random.below(7) as usize;
        let input = self.variable(if kind < 2 { integer } else { float });
        match kind {
            0 | 1 => self.code.convert([Op::SintToFp, Op::UintToFp][kind], input, float),
            2 | 3 => self.code.convert([Op::FpToSint, Op::FpToUint][kind - 2], input, integer),
            4 | 5 => {
                let name = format!("{}.sat.{}", ["fptosi", "fptoui"][kind - 4], mangled(integer));
                self.code.overloaded(&name, integer, &[input])
            }
            _ => self.code.convert(if other.bits() < float.bits() { Op::FpRound } else { Op::FpExtend }, input, other),
        }
    }

    fn lane_operation(&mut self, ty: Type, theme: &Theme) -> Operand {
        let vector = self.variable(ty);
        let count = u64::from(ty.lanes());
        let lane = if self.random.one_in(3) {
            let any = self.input(I16);
            self.code.binary_with(Op::And, any, (1 << count.ilog2()) - 1)
        } else {
            self.code.int(Type::I32, self.random.below(count) as i64)
        };
        match self.random.below(7) {
            0 => self.code.extract_element(vector, lane),
            1 => {
                let scalar = self.operand(ty.element());
                self.code.insert_element(vector, scalar, lane)
            }
            2 if ty.is_int() => self.reduction(vector),
            3 if count <= 8 => (0..count).fold(vector, |vector, lane| {
                let scalar = self.operand(ty.element());
                self.insert_at(vector, scalar, lane)
            }),
            _ => self.shuffle(vector, theme),
        }
    }

    fn shuffle(&mut self, vector: Operand, theme: &Theme) -> Operand {
        let count = u64::from(vector.ty.lanes());
        let other = self.operand(vector.ty);
        let lanes = self.random.pick(&theme.lanes).max(1);
        let start = self.random.below(count);
        let step = self.random.below(5);
        let limit = count << self.random.below(2);
        let sources = self.lanes(Type::I32.with_lanes(lanes), |random, lane| {
            (if step < 3 { (start + lane * step) % limit } else { random.below(limit) }) as i64
        });
        self.code.shuffle(vector, other, sources)
    }

    pub fn reduction(&mut self, vector: Operand) -> Operand {
        let name = self.random.pick(&["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]);
        self.code.overloaded(&format!("vector.reduce.{name}"), vector.ty.element(), &[vector])
    }

    fn through_memory(&mut self, ty: Type) -> Operand {
        let mut value = self.operand(ty);
        let align = self.random.pick(&[1, 2, 8]);
        if u64::from(ty.bytes()) + 64 > SCRATCH_BYTES {
            return self.variable(ty);
        }
        let address = self.code.offset(self.scratch, (self.random.below(8) * align) as usize);
        let is_whole = ty.total_bits().is_multiple_of(8);
        if is_whole && ty.is_int() && self.random.one_in(2) {
            let old = self.code.load(ty, address, aligned_to(align));
            value = self.code.binary(self.random.pick(&[Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor]), old, value);
        }
        self.code.store(value, address, aligned_to(align));
        let loaded = self.code.load(ty, address, aligned_to(align));
        if !is_whole {
            // The rest of its last byte is open, so it must not stay for others to read.
            let zeros = self.code.int(Type::I8.with_lanes(ty.bytes()), 0);
            self.code.store(zeros, address, aligned_to(1));
        }
        loaded
    }
}
