//! The generic expansions: ways to compute an operation from others.
//!
//! Each looks only at types, so that what it cost on trial is what it costs anywhere. What depends on a constant
//! operand is a *shortcut*, which is asked first.

pub mod arithmetic;
mod atomic;
mod bits;
pub mod compare;
pub mod constants;
mod division;
pub mod float;
mod format;
pub mod idioms;
mod lanes;
pub mod libcall;
pub mod memory;
mod scalable;
pub mod shift;
pub mod strict;

use ops::{Op, Vt};

use self::libcall::by_call;
use crate::dag::{Emit, Value};
use crate::legalize::Legalizer;
use crate::legalize::vector::lanewise::{by_halves, lane_by_lane};
use crate::legalize::vector::masks::mask_bits_by_lanes;
use crate::legalize::vector::shuffle::swap_bytes_by_shuffle;
use crate::legalize::vector::vector_shortcut;
use crate::legalize::vector::widths::{extend_by_interleaving, resize_by_parts};

pub type Expansion = fn(&mut Legalizer<'_, '_>, Value) -> Option<Value>;

/// The operation, the type and the first operands of a node.
fn parts<const N: usize>(out: &Legalizer<'_, '_>, value: Value) -> Option<(Op, Vt, [Value; N])> {
    Some((out.dag[value].op, out.dag.vt(value), *out.dag.operands(value).first_chunk()?))
}

/// The ways that work for any type. The first never leads back to its own operation.
fn general(op: Op) -> &'static [Expansion] {
    use Op::*;
    match op {
        Mul => &[by_call, arithmetic::multiply_loop],
        MulHu | MulHs => &[arithmetic::high_by_widening, arithmetic::high_by_halves, arithmetic::high_by_other_sign],
        SDiv | UDiv => &[by_call, division::divide_loop, division::by_floating_point, division::narrow_if_small],
        SRem | URem => &[by_call, division::remainder_by_division],
        Rotl | Rotr => &[shift::rotate_by_shifts, shift::rotate_other_way],
        Fshl | Fshr => &[shift::funnel_by_shifts],
        SMin | SMax | UMin | UMax => &[arithmetic::extreme_by_select, arithmetic::extreme_by_saturation],
        AverageUp | AverageDown | SAverageUp | SAverageDown => &[idioms::average_by_bits, idioms::average_by_other],
        UDistance | SDistance => &[idioms::distance_by_extremes, idioms::distance_by_saturation],
        MulRound => &[idioms::round_by_widening],
        TruncateSSat | TruncateSUSat | TruncateUSat => &[idioms::saturate_by_bounds, idioms::saturate_in_steps],
        Abs => &[arithmetic::abs_by_sign, arithmetic::abs_by_max],
        SAddSat | UAddSat | SSubSat | USubSat => &[arithmetic::saturate_by_overflow, arithmetic::saturate_by_extremes],
        SShlSat | UShlSat => &[arithmetic::saturate_shift],
        SAddO | UAddO | SSubO | USubO | SMulO | UMulO => &[arithmetic::overflow],
        FNeg | FAbs | FCopySign => &[float::by_bits],
        FMulAdd => &[float::unfused, float::fused],
        FMinimum | FMaximum => &[float::propagating_extreme],
        FMinimumNum | FMaximumNum => &[float::extreme_number],
        FpToSintSat | FpToUintSat => &[float::saturating_conversion],
        AtomicLoad | AtomicStore | AtomicCmpSwap => &[atomic::as_two_words, atomic::by_call, atomic::within_word],
        AtomicSwap | AtomicAdd | AtomicSub | AtomicAnd | AtomicOr | AtomicXor | AtomicNand | AtomicMin | AtomicMax
        | AtomicUMin | AtomicUMax => &[atomic::by_exchange_loop, atomic::by_negation],
        _ => &[],
    }
}

/// The ways that need a legal type.
fn particular(op: Op) -> &'static [Expansion] {
    use Op::*;
    match op {
        Add | Sub => &[arithmetic::by_opposite, arithmetic::subtract_by_complement],
        And | Or | Xor => &[bits::by_complements, bits::by_sums],
        Shl | Srl | Sra => &[shift::by_other_sign, shift::shift_loop, shift::bit_by_bit],
        Ctpop => &[bits::count_in_parallel, bits::count_by_product, bits::count_loop],
        Ctlz | Cttz => &[bits::zeros_if_any, bits::zeros_by_count],
        CtlzZeroUndef => &[bits::zeros_even_of_zero, bits::zeros_by_count],
        CttzZeroUndef => &[bits::zeros_even_of_zero, bits::zeros_by_count, bits::zeros_by_table],
        Bswap | BitReverse => &[bits::reverse_by_swaps, swap_bytes_by_shuffle],
        Truncate | AnyExtend | ZeroExtend | SignExtend => {
            &[bits::resize_in_register, bits::resize_in_memory, resize_by_parts]
        }
        SignExtendInReg => &[bits::sign_by_shifts, bits::sign_by_subtraction],
        Select | VSelect => &[compare::select_by_masks, compare::select_by_branch, compare::select_each_lane],
        SetCc => &[compare::by_branch],
        Bitcast => &[memory::reinterpret],
        Load => &[
            memory::other_extension,
            memory::load_narrower_type,
            memory::as_other_type,
            memory::in_two,
            memory::within_word,
        ],
        Store => &[memory::store_narrower_type, memory::as_other_type, memory::in_two, memory::within_word],
        FMinNum | FMaxNum => &[by_call, float::numeric_extreme],
        SintToFp | UintToFp | FpToSint | FpToUint => {
            &[by_call, float::by_wider_integer, float::unsigned_by_signed, float::by_significands]
        }
        FRound => &[by_call, float::round_by_truncation],
        FAdd | FSub | FMul | FDiv | FRem | Fma | FSqrt | FFloor | FCeil | FTrunc | FRint | FNearbyInt | FRoundEven
        | FpExtend | FpRound => &[by_call],
        ZeroExtendLow | SignExtendLow => &[extend_by_interleaving],
        MaskBits => &[mask_bits_by_lanes],
        AtomicFence | Prefetch | Trap | DebugTrap => &[hint_or_trap],
        _ => &[],
    }
}

/// The ways that only vectors have.
fn for_vectors(op: Op) -> &'static [Expansion] {
    use Op::*;
    match op {
        Mul | MulHu | MulHs => &[lanes::by_pairs],
        Shl | Srl | Sra => &[lanes::by_pairs, lanes::shift_by_bits, lanes::shift_by_product],
        Ctpop => &[lanes::by_half_bytes, lanes::count_by_bytes],
        Ctlz | Cttz | CtlzZeroUndef | CttzZeroUndef => &[lanes::by_half_bytes, lanes::zeros_by_halves],
        BitReverse => &[lanes::by_half_bytes],
        _ => &[],
    }
}

/// Every way to expand a node of a legal type.
pub fn expansions(op: Op, vt: Vt) -> impl Iterator<Item = Expansion> + use<> {
    let by_shape: &[Expansion] = match op.is_lanewise() {
        true if vt.is_scalable() => &[arithmetic::in_wider_type, crate::legalize::scalable::by_loop],
        true if vt.is_vector() => &[by_halves, arithmetic::in_wider_type, lane_by_lane],
        true => &[arithmetic::in_wider_type],
        false => &[],
    };
    let (first, second) =
        if vt.is_scalable() { (scalable::expansions(op), &[][..]) } else { (general(op), particular(op)) };
    let by_lanes = if vt.is_vector() && !vt.is_scalable() { for_vectors(op) } else { &[] };
    first.iter().chain(second).chain(by_lanes).chain(by_shape).copied()
}

/// Expands a node whose type is not legal into others of that type.
pub fn for_any_type(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    general(out.dag[value].op).iter().find_map(|expansion| expansion(out, value))
}

fn hint_or_trap(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    Some(match out.dag[value].op {
        Op::AtomicFence => out.call("__sync_synchronize", &[], ops::Extension::Any, Vt::NONE),
        Op::Trap => out.call("abort", &[], ops::Extension::Any, Vt::NONE),
        Op::DebugTrap => out.op(Op::Trap, Vt::NONE, &[]),
        _ => out.undef(Vt::NONE),
    })
}

/// An expansion for this very node, which no pattern covers.
pub fn shortcut(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    match out.dag[value].op {
        _ if out.dag.has_scalable && crate::legalize::scalable::is_own(out.dag, value) => {
            scalable::shortcut(out, value)
        }
        Op::SetCc => compare::by_variant(out, value),
        Op::Mul => arithmetic::multiply_by_constant(out, value),
        Op::Shl | Op::Srl | Op::Sra => shift::by_constant(out, value),
        Op::Rotl | Op::Rotr | Op::Fshl | Op::Fshr => shift::funnel_by_constant(out, value),
        Op::Ctlz | Op::Cttz | Op::CtlzZeroUndef | Op::CttzZeroUndef => lanes::zeros_by_conversion(out, value),
        // Floating point would raise the inexact exception.
        Op::SDiv | Op::UDiv if out.dag.is_strict && out.dag.vt(value).is_vector() => lane_by_lane(out, value),
        _ => vector_shortcut(out, value),
    }
}

/// A load or a store in aligned parts, if the CPU needs that.
#[inline]
pub fn split_unaligned(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let access = out.dag.access(value);
    if access.align() >= access.memory.element().bytes().into() {
        return None;
    }
    if access.memory.is_scalar_int() { memory::in_two(out, value) } else { memory::as_other_type(out, value) }
}
