//! Folds `float` and `double`.
//!
//! Only operations that IEEE 754 defines exactly are folded, and only on numbers that every CPU treats alike: no NaN
//! and no denormal number goes in or comes out. A function that can see the rounding mode has no such nodes.

use std::num::FpCategory;

use ir::Type;
use ops::{Op, low_mask};

use super::Simplifier;
use crate::graph::{Kind, Value};

const SINGLE: Type = Type::float(32);
const DOUBLE: Type = Type::float(64);

fn is_ordinary(category: FpCategory) -> bool {
    !matches!(category, FpCategory::Nan | FpCategory::Subnormal)
}

impl Simplifier<'_, '_> {
    /// A `double` holds every `float` exactly.
    fn float(&self, value: Value) -> Option<f64> {
        let Kind::Float(bits) = self.function[value].kind else { return None };
        match self.function[value].ty {
            SINGLE => Some(f32::from_bits(bits as u32)).filter(|it| is_ordinary(it.classify())).map(f64::from),
            _ => Some(f64::from_bits(bits)).filter(|it| is_ordinary(it.classify())),
        }
    }

    /// Rounding twice does no harm to these operations, since a `double` has over twice the digits.
    fn rounded(&mut self, ty: Type, number: f64) -> Option<Value> {
        let (bits, category) = match ty {
            SINGLE => ((number as f32).to_bits().into(), (number as f32).classify()),
            DOUBLE => (number.to_bits(), number.classify()),
            _ => return None,
        };
        is_ordinary(category).then(|| self.function.constant(Kind::Float(bits), ty))
    }

    pub(super) fn fold_float(&mut self, value: Value) -> Option<Value> {
        let (kind, ty) = (self.function[value].kind, self.function[value].ty);
        let [first, last] =
            [0, self.function[value].operands.len as usize - 1].map(|at| self.function.operand(value, at));
        let Kind::Apply(op) = kind else {
            let Kind::Compare(code) = kind else { return None };
            let holds = code.holds(self.float(first)?.partial_cmp(&self.float(last)?));
            return Some(self.function.truth(holds));
        };
        let Some(left) = self.float(first).filter(|_| op != Op::Bitcast) else {
            return self.convert_constant(op, ty, first).or_else(|| self.by_constant(op, value, first, last));
        };
        let result = match (op, self.float(last)?) {
            (Op::FAdd, right) => left + right,
            (Op::FSub, right) => left - right,
            (Op::FMul, right) => left * right,
            (Op::FDiv, right) => left / right,
            (Op::FNeg, _) => -left,
            (Op::FAbs, _) => left.abs(),
            (Op::FSqrt, _) => left.sqrt(),
            (Op::FFloor, _) => left.floor(),
            (Op::FCeil, _) => left.ceil(),
            (Op::FTrunc, _) => left.trunc(),
            (Op::FCopySign, right) => left.copysign(right),
            (Op::FpExtend | Op::FpRound, _) => left,
            (Op::FpToSint | Op::FpToUint, _) if ty.bits() <= 64 => {
                let least = if op == Op::FpToSint { -1 << (ty.bits() - 1) } else { 0 };
                let whole = Some(left as i128).filter(|whole| (least..least + (1 << ty.bits())).contains(whole))?;
                return Some(self.function.number(ty, whole as i64));
            }
            _ => return None,
        };
        self.rounded(ty, result)
    }

    fn convert_constant(&mut self, op: Op, ty: Type, operand: Value) -> Option<Value> {
        let from = self.function[operand].ty;
        let number = match (op, self.function[operand].kind) {
            (Op::Bitcast, Kind::Float(bits)) if ty.is_scalar_int() => {
                return Some(self.function.number(ty, bits as i64));
            }
            (Op::Bitcast, Kind::Int(bits)) if [SINGLE, DOUBLE].contains(&ty) => {
                return Some(self.function.constant(Kind::Float(bits as u64 & low_mask(ty.bits())), ty));
            }
            (Op::SintToFp, Kind::Int(number)) => i128::from(number),
            (Op::UintToFp, Kind::Int(number)) if from.bits() <= 64 => (number as u64 & low_mask(from.bits())).into(),
            _ => return None,
        };
        self.rounded(ty, if ty == SINGLE { (number as f32).into() } else { number as f64 })
    }

    /// A division by a power of two is a product.
    fn by_constant(&mut self, op: Op, value: Value, left: Value, right: Value) -> Option<Value> {
        let is_power_of_two =
            |number: &f64| number.is_normal() && number.to_bits() & low_mask(f64::MANTISSA_DIGITS - 1) == 0;
        let divisor = (op == Op::FDiv).then(|| self.float(right)).flatten().filter(is_power_of_two)?;
        let factor = self.rounded(self.function[value].ty, divisor.recip())?;
        Some(self.make_with(
            Kind::Apply(Op::FMul),
            self.function[value].ty,
            &[left, factor],
            self.function[value].flags,
        ))
    }
}
