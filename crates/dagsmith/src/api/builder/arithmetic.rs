//! Operations on numbers. A vector is worked on lane by lane.

use ir::{Cast, Operand, mangled};
use ops::{CondCode, Op};

use super::{Builder, Code, Type, Value};

/// An operation on two values of one type. Integers wrap around, and count as signed unless the name says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    DivideUnsigned,
    Remainder,
    RemainderUnsigned,
    And,
    Or,
    Xor,
    /// The amount of any shift must be less than the width.
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    /// Of a number and a NaN, it is the number.
    Min,
    Max,
    MinUnsigned,
    MaxUnsigned,
}

/// An operation on one value. [`Builder::intrinsic`] has the rarer ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Unary {
    Negate,
    Not,
    Abs,
    Sqrt,
    Floor,
    Ceil,
}

/// A comparison. With a NaN, only `NotEqual` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Compare {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    LessUnsigned,
    LessOrEqualUnsigned,
    GreaterUnsigned,
    GreaterOrEqualUnsigned,
}

pub(super) const NOT_FOR_FLOATS: &str = "this operation does not apply to floating-point numbers";

impl Binary {
    /// What it is for integers, and for floats.
    pub(super) fn operation(self, is_float: bool) -> Option<Op> {
        let (integer, float) = match self {
            Self::Add => (Op::Add, Some(Op::FAdd)),
            Self::Subtract => (Op::Sub, Some(Op::FSub)),
            Self::Multiply => (Op::Mul, Some(Op::FMul)),
            Self::Divide => (Op::SDiv, Some(Op::FDiv)),
            Self::DivideUnsigned => (Op::UDiv, None),
            Self::Remainder => (Op::SRem, Some(Op::FRem)),
            Self::RemainderUnsigned => (Op::URem, None),
            Self::And => (Op::And, None),
            Self::Or => (Op::Or, None),
            Self::Xor => (Op::Xor, None),
            Self::ShiftLeft => (Op::Shl, None),
            Self::ShiftRight => (Op::Sra, None),
            Self::ShiftRightUnsigned => (Op::Srl, None),
            Self::Min => (Op::SMin, Some(Op::FMinNum)),
            Self::Max => (Op::SMax, Some(Op::FMaxNum)),
            Self::MinUnsigned => (Op::UMin, None),
            Self::MaxUnsigned => (Op::UMax, None),
        };
        if is_float { float } else { Some(integer) }
    }
}

impl Code<'_> {
    /// Calls `llvm.NAME` for the type of the last argument that is a vector, or else of the first.
    pub(super) fn overloaded(&mut self, name: &str, result: ir::Type, arguments: &[Operand]) -> Operand {
        let ty = arguments.iter().rfind(|it| it.ty.is_vector()).unwrap_or(&arguments[0]).ty;
        if !ty.is_primitive() {
            return self.refused("this takes numbers, or vectors of them");
        }
        self.ir.intrinsic(format!("llvm.{name}.{}", mangled(ty)), result, arguments)
    }

    pub(super) fn not(&mut self, value: Operand) -> Operand {
        let ones = self.ir.int(value.ty, -1);
        self.ir.binary(Op::Xor, value, ones)
    }
}

impl Builder {
    /// Joins two values.
    pub fn binary(&mut self, operation: Binary, left: Value, right: Value) -> Value {
        self.compute(|code| {
            let [left, right] = [left, right].map(|value| code.operand(value));
            match operation.operation(left.ty.is_float()) {
                None => code.refused(NOT_FOR_FLOATS),
                Some(op @ (Op::SDiv | Op::UDiv | Op::SRem | Op::URem)) => {
                    code.masked(&[right], |code, right| code.ir.binary(op, left, right[0]))
                }
                Some(Op::SMin) => code.overloaded("smin", left.ty, &[left, right]),
                Some(Op::SMax) => code.overloaded("smax", left.ty, &[left, right]),
                Some(Op::UMin) => code.overloaded("umin", left.ty, &[left, right]),
                Some(Op::UMax) => code.overloaded("umax", left.ty, &[left, right]),
                Some(Op::FMinNum) => code.overloaded("minnum", left.ty, &[left, right]),
                Some(Op::FMaxNum) => code.overloaded("maxnum", left.ty, &[left, right]),
                Some(op) => code.ir.binary(op, left, right),
            }
        })
    }

    /// Changes one value.
    pub fn unary(&mut self, operation: Unary, value: Value) -> Value {
        self.compute(|code| {
            let value = code.operand(value);
            match (operation, value.ty.is_float()) {
                (Unary::Negate, true) => code.ir.unary(Op::FNeg, value),
                (Unary::Negate, false) => {
                    let zero = code.ir.zero(value.ty);
                    code.ir.binary(Op::Sub, zero, value)
                }
                (Unary::Not, true) => code.refused(NOT_FOR_FLOATS),
                (Unary::Not, false) => code.not(value),
                (Unary::Abs, true) => code.overloaded("fabs", value.ty, &[value]),
                (Unary::Abs, false) => {
                    let least_is_poison = code.ir.int(ir::Type::I1, 0);
                    code.overloaded("abs", value.ty, &[value, least_is_poison])
                }
                (Unary::Sqrt, _) => code.overloaded("sqrt", value.ty, &[value]),
                (Unary::Floor, _) => code.overloaded("floor", value.ty, &[value]),
                (Unary::Ceil, _) => code.overloaded("ceil", value.ty, &[value]),
            }
        })
    }

    /// Gives a truth value, or for vectors a mask.
    pub fn compare(&mut self, comparison: Compare, left: Value, right: Value) -> Value {
        use CondCode::{Eq, Ge, Gt, Le, Lt, Ne, Oeq, Oge, Ogt, Ole, Olt, Uge, Ugt, Ule, Ult, Une};
        let codes: &[CondCode] = if left.ty().is_float() {
            &[Oeq, Une, Olt, Ole, Ogt, Oge]
        } else {
            &[Eq, Ne, Lt, Le, Gt, Ge, Ult, Ule, Ugt, Uge]
        };
        self.compute(|code| match ([left, right].map(|value| code.operand(value)), codes.get(comparison as usize)) {
            ([left, right], Some(&condition)) => code.ir.compare(condition, left, right),
            (_, None) => code.refused(NOT_FOR_FLOATS),
        })
    }

    /// One of two values. With a mask as the condition, each lane chooses for itself.
    pub fn select(&mut self, condition: Value, chosen: Value, otherwise: Value) -> Value {
        self.compute(|code| {
            let [condition, chosen, otherwise] = [condition, chosen, otherwise].map(|value| code.operand(value));
            code.ir.select(condition, chosen, otherwise)
        })
    }

    /// Converts a number or a pointer as a cast in C does. `is_signed` is about the integers among the two types.
    pub fn convert(&mut self, value: Value, to: Type, is_signed: bool) -> Value {
        let (from, to) = (value.operand.ty, to.0);
        let by_sign = |signed, unsigned| Cast::Plain(if is_signed { signed } else { unsigned });
        let cast = match (from.is_float(), to.is_float()) {
            _ if from == to => return value,
            _ if from.is_pointer() => Cast::PointerToInt,
            _ if to.is_pointer() => Cast::IntToPointer,
            (false, false) if from.bits() > to.bits() => Cast::Plain(Op::Truncate),
            (false, false) => by_sign(Op::SignExtend, Op::ZeroExtend),
            (false, true) => by_sign(Op::SintToFp, Op::UintToFp),
            (true, false) => by_sign(Op::FpToSint, Op::FpToUint),
            (true, true) => Cast::Plain(if from.bits() > to.bits() { Op::FpRound } else { Op::FpExtend }),
        };
        self.cast(cast, value, to)
    }

    /// The same bits as another type of that size.
    pub fn bitcast(&mut self, value: Value, to: Type) -> Value {
        self.cast(Cast::Plain(Op::Bitcast), value, to.0)
    }

    fn cast(&mut self, cast: Cast, value: Value, to: ir::Type) -> Value {
        self.compute(|code| {
            let value = code.operand(value);
            code.ir.cast(cast, value, to)
        })
    }
}
