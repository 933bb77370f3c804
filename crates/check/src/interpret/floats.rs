//! Floating-point operations. Every format is exact in the widest, and is rounded from there only once.

use std::cmp::Ordering;

use base::Wide;
use ops::Op;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::Lane;
use ir::Type;

/// Calls a generic function with the format of a type.
macro_rules! in_format {
    ($ty:expr, $function:ident($($argument:expr),*)) => {
        match $ty.bits() {
            16 if $ty == Type::BFLOAT => $function::<BFloat>($($argument),*),
            16 => $function::<Half>($($argument),*),
            32 => $function::<Single>($($argument),*),
            64 => $function::<Double>($($argument),*),
            80 => $function::<X87DoubleExtended>($($argument),*),
            _ => $function::<Quad>($($argument),*),
        }
    };
}

fn widened<F: FloatConvert<Quad>>(bits: &Wide) -> Quad {
    F::from_bits(bits.low_u128()).convert(&mut false).value
}

fn result<F: Float>(value: F) -> Lane {
    (!value.is_nan()).then(|| Wide::from_u128(F::BITS as u32, value.to_bits()))
}

fn narrowed<F: Float>(value: Quad) -> Lane
where
    Quad: FloatConvert<F>,
{
    result::<F>(value.convert(&mut false).value)
}

fn from_integer<F: Float>(value: &Wide, is_signed: bool) -> Lane {
    let converted = match is_signed {
        _ if value.bits() > 128 => return None,
        true => F::from_i128(value.sign_extended(128).low_u128() as i128),
        false => F::from_u128(value.low_u128()),
    };
    result(converted.value)
}

fn to_integer(op: Op, value: Quad, bits: u32) -> Lane {
    let converted = match op {
        _ if bits > 128 => return None,
        // The crate has no room for a sign alone.
        Op::FpToSintSat if bits == 1 => value.to_i128(2).map(|number| number.clamp(-1, 0) as u128),
        Op::FpToSint if bits == 1 => {
            let whole = to_integer(op, value, 2)?;
            return (whole.bit(0) == whole.bit(1)).then(|| whole.zero_extended(1));
        }
        Op::FpToSint | Op::FpToSintSat => value.to_i128(bits as usize).map(|number| number as u128),
        _ => value.to_u128(bits as usize),
    };
    let is_defined = matches!(op, Op::FpToSintSat | Op::FpToUintSat) || !converted.status.contains(Status::INVALID_OP);
    is_defined.then(|| Wide::from_u128(bits, converted.value))
}

pub fn order(ty: Type, left: &Wide, right: &Wide) -> Option<Ordering> {
    in_format!(ty, widened(left)).partial_cmp(&in_format!(ty, widened(right)))
}

pub fn apply(op: Op, from: Type, to: Type, inputs: &[Wide]) -> Lane {
    match op {
        Op::SintToFp | Op::UintToFp => in_format!(to, from_integer(&inputs[0], op == Op::SintToFp)),
        Op::FpExtend | Op::FpRound => in_format!(to, narrowed(in_format!(from, widened(&inputs[0])))),
        _ if to.is_int() => to_integer(op, in_format!(from, widened(&inputs[0])), to.bits()),
        _ => in_format!(to, arithmetic(op, inputs)),
    }
}

fn arithmetic<F: Float>(op: Op, inputs: &[Wide]) -> Lane {
    let inputs: Vec<F> = inputs.iter().map(|input| F::from_bits(input.low_u128())).collect();
    let rounded = |round| inputs[0].round_to_integral(round).value;
    result(match (op, &inputs[..]) {
        (Op::Freeze, &[value]) => value,
        (Op::FNeg, &[value]) => -value,
        (Op::FAbs, &[value]) => value.abs(),
        (Op::FFloor, _) => rounded(Round::TowardNegative),
        (Op::FCeil, _) => rounded(Round::TowardPositive),
        (Op::FTrunc, _) => rounded(Round::TowardZero),
        (Op::FRound, _) => rounded(Round::NearestTiesToAway),
        (Op::FRint | Op::FNearbyInt | Op::FRoundEven, _) => rounded(Round::NearestTiesToEven),
        (Op::FAdd, &[left, right]) => (left + right).value,
        (Op::FSub, &[left, right]) => (left - right).value,
        (Op::FMul, &[left, right]) => (left * right).value,
        (Op::FDiv, &[left, right]) => (left / right).value,
        (Op::FRem, &[left, right]) => left.c_fmod(right).value,
        (Op::FCopySign, &[left, right]) => left.copy_sign(right),
        (Op::FMinimum, &[left, right]) => left.minimum(right),
        (Op::FMaximum, &[left, right]) => left.maximum(right),
        (Op::FMinNum | Op::FMaxNum, &[left, right])
            if left.is_signaling() || right.is_signaling() || left.is_zero() && right.is_zero() =>
        {
            return None;
        }
        (Op::FMinimumNum | Op::FMaximumNum, &[number, other] | &[other, number]) if other.is_nan() => number,
        (Op::FMinimumNum, &[left, right]) => left.minimum(right),
        (Op::FMaximumNum, &[left, right]) => left.maximum(right),
        (Op::FMinNum, &[left, right]) => left.min(right),
        (Op::FMaxNum, &[left, right]) => left.max(right),
        (Op::Fma, &[left, right, addend]) => left.mul_add(right, addend).value,
        // It may be fused or not, so it is known only where that makes no difference.
        (Op::FMulAdd, &[left, right, addend]) => Some(left.mul_add(right, addend).value)
            .filter(|fused| fused.bitwise_eq(((left * right).value + addend).value))?,
        _ => return None,
    })
}
