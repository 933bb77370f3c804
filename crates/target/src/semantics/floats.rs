//! Floating-point operations on bits, as IEEE 754 defines them, with their rounding and their exceptions.

use std::cmp::Ordering;

use ops::{CondCode, Kind, Op, Vt};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};
use serde::{Deserialize, Serialize};

/// A mode of rounding is numbered as in C's `FLT_ROUNDS`: to zero, to the nearest even, up, down, to the nearest away.
pub const ROUNDING_BITS: u32 = 3;
pub const NEAREST_EVEN: i64 = 1;
/// From the lowest bit, the exceptions are: invalid, division by zero, overflow, underflow and inexact.
pub const STATUS_BITS: u32 = 5;

/// A generic operation on scalars. A conversion to an integer saturates, and gives 0 for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FloatOp {
    pub op: Op,
    /// The type of the operands, and that of the result. An integer has at most 128 bits.
    pub from: Vt,
    pub to: Vt,
    /// For a `SetCc`.
    pub condition: Option<CondCode>,
}

/// Calls a generic function with the format of a type.
macro_rules! in_format {
    ($vt:expr, $function:ident($($argument:expr),*)) => {
        match ($vt.kind(), $vt.bits()) {
            (Kind::BFloat, _) => $function::<BFloat>($($argument),*),
            (_, 16) => $function::<Half>($($argument),*),
            (_, 32) => $function::<Single>($($argument),*),
            (_, 64) => $function::<Double>($($argument),*),
            (_, 80) => $function::<X87DoubleExtended>($($argument),*),
            _ => $function::<Quad>($($argument),*),
        }
    };
}

impl FloatOp {
    /// How many operands `op` takes besides the mode, if it computes within one format.
    pub fn arity(op: Op) -> Option<usize> {
        match op {
            Op::FRecipEstimate | Op::FMulAdd => None,
            Op::Fma => Some(3),
            Op::FNeg | Op::FAbs | Op::FSqrt => Some(1),
            _ if (Op::FFloor..=Op::FRoundEven).contains(&op) => Some(1),
            _ => (Op::FAdd..=Op::FMaximum).contains(&op).then_some(2),
        }
    }

    /// The bits of the result and the exceptions, for the operands and then the mode.
    pub fn evaluate(self, operands: &[u128]) -> (u128, u8) {
        let round = match operands[operands.len() - 1] {
            0 => Round::TowardZero,
            2 => Round::TowardPositive,
            3 => Round::TowardNegative,
            4 => Round::NearestTiesToAway,
            _ => Round::NearestTiesToEven,
        };
        let exact = |position: usize| in_format!(self.from, widened(operands[position]));
        let StatusAnd { value, status } = match (self.op, self.condition) {
            (_, Some(condition)) => compare(condition, exact(0), exact(1)),
            (Op::SintToFp | Op::UintToFp, _) => in_format!(self.to, from_integer(self, operands[0], round)),
            (Op::FpExtend | Op::FpRound, _) => in_format!(self.to, narrowed(exact(0), round)),
            _ if self.to.is_int() => to_integer(self, exact(0).value, round),
            _ => in_format!(self.to, arithmetic(self.op, operands, round)),
        };
        let is_in_doubt = status == Status::INEXACT && self.to.is_float() && self.to.bits() <= 64;
        let missed =
            is_in_doubt.then(|| in_format!(self.to, at_an_edge(value, round, || self.widely(operands, round))));
        (value, (status | missed.unwrap_or(Status::OK)).bits())
    }

    /// The result in the widest format, whose exponent does not run out.
    fn widely(self, operands: &[u128], round: Round) -> Quad {
        let exact = |&bits: &u128| in_format!(self.from, widened(bits)).value.to_bits();
        Quad::from_bits(match self.op {
            Op::SintToFp | Op::UintToFp => from_integer::<Quad>(self, operands[0], round).value,
            Op::FpExtend | Op::FpRound => exact(&operands[0]),
            op => arithmetic::<Quad>(op, &operands.iter().map(exact).collect::<Vec<_>>(), round).value,
        })
    }
}

/// What the library does not report of a result that has been rounded to the largest or the smallest normal number.
/// IEEE 754 asks what it would have been if the exponent had no bounds.
fn at_an_edge<F: Float>(result: u128, round: Round, exact: impl FnOnce() -> Quad) -> Status
where
    Quad: FloatConvert<F>,
{
    let magnitude = F::from_bits(result).abs();
    let (scale, status) = match magnitude {
        _ if magnitude == F::largest() => (-1, Status::OVERFLOW),
        _ if magnitude == F::smallest_normalized() => (1, Status::UNDERFLOW),
        _ => return Status::OK,
    };
    let unbounded = F::from_bits(narrowed::<F>(Status::OK.and(exact().scalbn(scale)), round).value);
    if unbounded.abs() == magnitude.scalbn(scale) { Status::OK } else { status }
}

/// Every format is exact in the widest. The status says whether the number was a signaling NaN.
fn widened<F: FloatConvert<Quad>>(bits: u128) -> StatusAnd<Quad> {
    let number = F::from_bits(bits);
    invalid_if(number.is_signaling()).and(number.convert(&mut false).value)
}

fn narrowed<F: Float>(number: StatusAnd<Quad>, round: Round) -> StatusAnd<u128>
where
    Quad: FloatConvert<F>,
{
    let result: StatusAnd<F> = number.value.convert_r(round, &mut false);
    (number.status | result.status).and(result.value.to_bits())
}

fn invalid_if(is_invalid: bool) -> Status {
    if is_invalid { Status::INVALID_OP } else { Status::OK }
}

/// As in C, only a test for order is invalid for a quiet NaN.
fn compare(condition: CondCode, left: StatusAnd<Quad>, right: StatusAnd<Quad>) -> StatusAnd<u128> {
    let order = left.value.partial_cmp(&right.value);
    let asks_order = condition.holds(Some(Ordering::Less)) != condition.holds(Some(Ordering::Greater));
    (left.status | right.status | invalid_if(asks_order && order.is_none())).and(condition.holds(order).into())
}

fn from_integer<F: Float>(op: FloatOp, bits: u128, round: Round) -> StatusAnd<u128> {
    let unused = 128 - op.from.bits();
    match op.op {
        Op::SintToFp => F::from_i128_r((bits as i128) << unused >> unused, round).map(F::to_bits),
        _ => F::from_u128_r(bits, round).map(F::to_bits),
    }
}

fn to_integer(op: FloatOp, number: Quad, round: Round) -> StatusAnd<u128> {
    let bits = op.to.bits() as usize;
    match op.op {
        Op::FpToSint | Op::FpToSintSat => number.to_i128_r(bits.max(2), round, &mut false).map(|it| it as u128),
        _ => number.to_u128_r(bits, round, &mut false),
    }
}

fn arithmetic<F: Float>(op: Op, operands: &[u128], round: Round) -> StatusAnd<u128> {
    let [a, b, c] = [0, 1, 2].map(|position| F::from_bits(operands.get(position).copied().unwrap_or(0)));
    let quietly = |round| {
        let result = a.round_to_integral(round);
        (result.status - Status::INEXACT).and(result.value)
    };
    let chosen = |number| invalid_if(a.is_signaling() || b.is_signaling()).and(number);
    let (least, greatest) = (|| a.minimum(b), || a.maximum(b));
    let result = match op {
        Op::FAdd => a.add_r(b, round),
        Op::FSub => a.sub_r(b, round),
        Op::FMul => a.mul_r(b, round),
        Op::FDiv => a.div_r(b, round),
        Op::FRem => a.c_fmod(b),
        Op::Fma => a.mul_add_r(b, c, round),
        Op::FSqrt => square_root(a, round),
        Op::FNeg => Status::OK.and(-a),
        Op::FAbs => Status::OK.and(a.abs()),
        Op::FCopySign => Status::OK.and(a.copy_sign(b)),
        Op::FFloor => quietly(Round::TowardNegative),
        Op::FCeil => quietly(Round::TowardPositive),
        Op::FTrunc => quietly(Round::TowardZero),
        Op::FRound => quietly(Round::NearestTiesToAway),
        Op::FRoundEven => quietly(Round::NearestTiesToEven),
        Op::FNearbyInt => quietly(round),
        Op::FRint => a.round_to_integral(round),
        Op::FMinimum => chosen(least()),
        Op::FMaximum => chosen(greatest()),
        _ if a.is_nan() != b.is_nan() => chosen(if a.is_nan() { b } else { a }),
        Op::FMinNum | Op::FMinimumNum => chosen(least()),
        _ => chosen(greatest()),
    };
    result.map(F::to_bits)
}

/// Takes the root of the significand two bits at a time, and leaves the rounding to a conversion from an integer.
fn square_root<F: Float>(number: F, round: Round) -> StatusAnd<F> {
    if number.is_nan() {
        return number.add_r(number, round);
    }
    if number.is_zero() || number.is_pos_infinity() {
        return Status::OK.and(number);
    }
    if number.is_negative() {
        return Status::INVALID_OP.and(F::NAN);
    }
    // The number is `scaled * 4^half`, where `scaled` is from 1 to 4.
    let half = number.ilogb() >> 1;
    let places = F::PRECISION as i32 - 1;
    let significand = number.scalbn(-2 * half).scalbn(places).to_u128(128).value;
    let (mut root, mut rest, mut digits) = (0u128, 0u128, significand << (126 - places));
    for _ in 0..places + 2 {
        (root, rest, digits) = (root << 1, rest << 2 | digits >> 126, digits << 2);
        if rest > 2 * root {
            (root, rest) = (root + 1, rest - 2 * root - 1);
        }
    }
    let sticky = root << 1 | u128::from(rest != 0);
    F::from_u128_r(sticky, round).map(|root| root.scalbn(half - places - 2))
}
