//! The generic expansions: ways to compute an operation from others.
//!
//! Each looks only at types, so that what it cost on trial is what it costs anywhere. What depends on a constant
//! operand is a *shortcut*, which is asked first.

mod arithmetic;
mod atomic;
mod bits;
mod compare;
mod division;
mod float;
mod format;
mod memory;
mod shift;

use ops::{Op, Vt};

pub(super) use self::arithmetic::{exact_operation, multiply_by_constant};
pub(super) use self::float::{numbers_for_nans, ordered_extreme, outermost, unfused, wide_conversion};
pub(super) use self::format::Format;
pub(super) use self::memory::through_memory;
pub(super) use self::shift::shift_loop;
use super::types::by_call;
use super::{Legalizer, vector};
use crate::dag::{Emit, Value};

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
        Ctpop => &[bits::count_in_parallel, bits::count_loop],
        Ctlz | Cttz => &[bits::zeros_if_any, bits::zeros_by_count],
        CtlzZeroUndef | CttzZeroUndef => &[bits::zeros_even_of_zero, bits::zeros_by_count],
        Bswap | BitReverse => &[bits::reverse_by_swaps, vector::swap_bytes_by_shuffle],
        Truncate | AnyExtend | ZeroExtend | SignExtend => {
            &[bits::resize_in_register, bits::resize_in_memory, vector::resize_by_parts]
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
        ZeroExtendLow | SignExtendLow => &[vector::extend_by_interleaving],
        MaskBits => &[vector::mask_bits_by_lanes],
        AtomicFence | Prefetch | Trap | DebugTrap => &[hint_or_trap],
        _ => &[],
    }
}

/// Every way to expand a node of a legal type.
pub(super) fn expansions(op: Op, vt: Vt) -> impl Iterator<Item = Expansion> + use<> {
    let by_shape: &[Expansion] = match op.is_lanewise() {
        true if vt.is_vector() => &[vector::by_halves, arithmetic::in_wider_type, vector::lane_by_lane],
        true => &[arithmetic::in_wider_type],
        false => &[],
    };
    general(op).iter().chain(particular(op)).chain(by_shape).copied()
}

/// Expands a node whose type is not legal into others of that type.
pub(super) fn for_any_type(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    general(out.dag[value].op).iter().find_map(|expansion| expansion(out, value))
}

pub(super) fn unsigned_conversion(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    float::unsigned_by_signed(out, value)
}

fn hint_or_trap(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    Some(match out.dag[value].op {
        Op::AtomicFence => out.call("__sync_synchronize", &[], ops::Extension::Any, Vt::NONE),
        Op::Trap => out.call("abort", &[], ops::Extension::Any, Vt::NONE),
        Op::DebugTrap => out.op(Op::Trap, Vt::NONE, &[]),
        _ => out.undef(Vt::NONE),
    })
}

impl Legalizer<'_, '_> {
    /// An expansion for this very node, which no pattern covers.
    pub(super) fn shortcut(&mut self, value: Value) -> Option<Value> {
        match self.dag[value].op {
            Op::SetCc => compare::by_variant(self, value),
            Op::Mul => arithmetic::multiply_by_constant(self, value),
            Op::Shl | Op::Srl | Op::Sra => shift::by_constant(self, value),
            Op::Rotl | Op::Rotr | Op::Fshl | Op::Fshr => shift::funnel_by_constant(self, value),
            // Floating point would raise the inexact exception.
            Op::SDiv | Op::UDiv if self.dag.is_strict && self.dag.vt(value).is_vector() => {
                vector::lane_by_lane(self, value)
            }
            _ => self.vector_shortcut(value),
        }
    }

    /// A load or a store in aligned parts, if the CPU needs that.
    #[inline]
    pub(super) fn realigned(&mut self, value: Value) -> Option<Value> {
        let access = self.dag.access(value);
        if access.align() >= access.memory.element().bytes().into() {
            return None;
        }
        if access.memory.is_scalar_int() { memory::in_two(self, value) } else { memory::as_other_type(self, value) }
    }
}
