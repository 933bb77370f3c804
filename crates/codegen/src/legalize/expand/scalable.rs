//! The expansions for a node of legal scalable types: those that never count lanes, and a few that only such vectors need,
//! since they cannot fall back on a few scalar instructions.

use ops::{CondCode, Op, Vt};

use super::format::Format;
use super::{Expansion, arithmetic, bits, compare, division, float, idioms, parts, shift};
use crate::dag::{Emit, Value};
use crate::legalize::Legalizer;

pub fn expansions(op: Op) -> &'static [Expansion] {
    use Op::*;
    match op {
        MulHu | MulHs => &[arithmetic::high_by_widening, arithmetic::high_by_halves, arithmetic::high_by_other_sign],
        SRem | URem => &[division::remainder_by_division],
        Rotl | Rotr => &[shift::rotate_by_shifts, shift::rotate_other_way],
        Fshl | Fshr => &[shift::funnel_by_shifts],
        SMin | SMax | UMin | UMax => &[arithmetic::extreme_by_select],
        AverageUp | AverageDown | SAverageUp | SAverageDown => &[idioms::average_by_bits],
        UDistance | SDistance => &[idioms::distance_by_extremes],
        MulRound => &[idioms::round_by_widening],
        TruncateSSat | TruncateSUSat | TruncateUSat => &[idioms::saturate_by_bounds, idioms::saturate_in_steps],
        Abs => &[arithmetic::abs_by_sign, arithmetic::abs_by_max],
        SAddSat | UAddSat | SSubSat | USubSat => &[arithmetic::saturate_by_overflow, arithmetic::saturate_by_extremes],
        SShlSat | UShlSat => &[arithmetic::saturate_shift],
        SAddO | UAddO | SSubO | USubO | SMulO | UMulO => &[arithmetic::overflow],
        And | Or | Xor => &[bits::by_complements],
        Ctpop => &[bits::count_in_parallel, count_by_product],
        Ctlz | Cttz => &[bits::zeros_if_any, bits::zeros_by_count],
        CtlzZeroUndef | CttzZeroUndef => &[bits::zeros_even_of_zero, bits::zeros_by_count],
        Bswap | BitReverse => &[bits::reverse_by_swaps],
        Truncate | AnyExtend | ZeroExtend | SignExtend => &[bits::resize_in_register, resize_in_steps],
        SignExtendInReg => &[bits::sign_by_shifts],
        FNeg | FAbs | FCopySign => &[float::by_bits],
        FMulAdd => &[float::unfused, float::fused],
        FMinNum | FMaxNum => &[float::numeric_extreme],
        FMinimum | FMaximum => &[float::propagating_extreme],
        FMinimumNum | FMaximumNum => &[float::extreme_number],
        FpToSintSat | FpToUintSat => &[float::saturating_conversion],
        SintToFp | UintToFp | FpToSint | FpToUint => {
            &[float::by_wider_integer, float::unsigned_by_signed, by_narrower_float]
        }
        FpExtend => &[by_narrower_float],
        FFloor | FCeil | FTrunc | FRint | FNearbyInt | FRound | FRoundEven => &[round_by_sum],
        _ => &[],
    }
}

/// An expansion for this very node.
pub fn shortcut(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    match out.dag[value].op {
        Op::SetCc => compare::by_variant(out, value),
        Op::Rotl | Op::Rotr | Op::Fshl | Op::Fshr => shift::funnel_by_constant(out, value),
        _ => None,
    }
}

/// Counts within each byte, and lets one product add those up.
fn count_by_product(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [input]) = parts(out, value).filter(|(_, vt, _)| vt.bits() > 16)?;
    let repeated = |byte: i64| byte * 0x0101_0101_0101_0101;
    let odd = out.with(Op::Srl, input, 1);
    let odd = out.with(Op::And, odd, repeated(0x55));
    let pairs = out.binary(Op::Sub, input, odd);
    let upper = out.with(Op::Srl, pairs, 2);
    let [low, high] = [pairs, upper].map(|half| out.with(Op::And, half, repeated(0x33)));
    let nibbles = out.binary(Op::Add, low, high);
    let upper = out.with(Op::Srl, nibbles, 4);
    let bytes = out.binary(Op::Add, nibbles, upper);
    let bytes = out.with(Op::And, bytes, repeated(0x0f));
    let total = out.with(Op::Mul, bytes, repeated(1));
    Some(out.with(Op::Srl, total, i64::from(vt.bits()) - 8))
}

fn resize_in_steps(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input]) = parts(out, value)?;
    let (narrow, wide) = (vt.bits().min(out.type_of(input).bits()), vt.bits().max(out.type_of(input).bits()));
    let halfway = (narrow > 1 && wide > 2 * narrow).then(|| out.op(op, vt.with_bits(wide / 2), &[input]))?;
    Some(out.op(op, vt, &[halfway]))
}

/// A conversion from floating point to something wider, after an exact step to twice the width.
fn by_narrower_float(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input]) = parts(out, value)?;
    let from = out.type_of(input);
    let middle = Some(from.with_element(Vt::float(2 * from.bits()))).filter(|&middle| middle != vt)?;
    (from.is_float() && middle.bits() <= vt.bits() && out.is_legal(middle)).then_some(())?;
    let wider = out.op(Op::FpExtend, middle, &[input]);
    Some(out.op(op, vt, &[wider]))
}

/// Adding and subtracting the least number without a fraction rounds. The result is then put right by one.
fn round_by_sum(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [input]) = parts(out, value)?;
    let format = Format::of(vt);
    let [whole, one] = [format.significand, 0].map(|power| out.float_constant(vt, format.power_of_two(power)));
    let size = out.unary(Op::FAbs, input);
    let number = if matches!(op, Op::FTrunc | Op::FRound) { size } else { input };
    let bias = if number == size { whole } else { out.binary(Op::FCopySign, whole, input) };
    let sum = out.binary(Op::FAdd, number, bias);
    let mut rounded = out.binary(Op::FSub, sum, bias);
    if !matches!(op, Op::FRint | Op::FNearbyInt | Op::FRoundEven) {
        let (code, step) = if op == Op::FCeil { (CondCode::Olt, Op::FAdd) } else { (CondCode::Ogt, Op::FSub) };
        let [is_past, mended] = [out.compare(code, rounded, number), out.binary(step, rounded, one)];
        rounded = out.select(is_past, mended, rounded);
    }
    if op == Op::FRound {
        let fraction = out.binary(Op::FSub, size, rounded);
        let doubled = out.binary(Op::FAdd, fraction, fraction);
        let [is_nearer, above] = [out.compare(CondCode::Oge, doubled, one), out.binary(Op::FAdd, rounded, one)];
        rounded = out.select(is_nearer, above, rounded);
    }
    let signed = out.binary(Op::FCopySign, rounded, input);
    let has_fraction = out.compare(CondCode::Olt, size, whole);
    Some(out.select(has_fraction, signed, input))
}
