//! The combines: rewrites that pay on any target. Each node meets them once, just before it is legalized.
//!
//! This file is the table that leads from an operation to its rules. A rule must lead to something simpler, and must
//! not undo an expansion.

pub mod address;
mod division;
mod float;
mod integer;
mod memory;
mod select;
mod vector;

use ops::Op;

use crate::dag::{Node, Value};
use crate::legalize::Legalizer;
use crate::legalize::vector::compress::lower_compress;
use crate::legalize::vector::groups::lower_group;
use crate::legalize::vector::packing::lower_truncation;
use crate::legalize::vector::regroup::{rearrange, rearrange_from_memory};

/// The rules for a node whose operands are still as the builder made them. They are for what would be hard to
/// recognize once the operands have been expanded, and no node that an expansion makes meets them.
#[inline]
pub fn combine_as_built(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    match out.dag[value].op {
        Op::FMulAdd => float::combine_negation(out, value),
        Op::FMinNum | Op::FMaxNum | Op::FMinimumNum | Op::FMaximumNum => float::combine_extreme(out, value),
        Op::Shuffle | Op::Rearrange => rearrange_from_memory(out, value),
        _ => None,
    }
}

/// The rules for a node whose operands have been legalized. Gives a simpler value of the same type, if there is one.
#[inline]
pub fn combine(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let Node { op, vt, .. } = out.dag[value];
    match (op, out.dag.operands(value)) {
        (Op::Load, &[address]) => memory::combine_load(out, value, address),
        (Op::Store, &[stored, address]) => memory::combine_store(out, value, stored, address),
        (Op::Add, &[left, right]) => address::combine_add(out, value, left, right),
        (Op::Mul, &[left, _]) if vt.is_vector() => vector::combine_vector_multiply(out, value, left),
        (Op::Mul, &[left, right]) => address::combine_scaled_product(out, left, right),
        (Op::SDiv | Op::UDiv | Op::SRem | Op::URem, &[left, right]) => {
            division::divide_by_constant(out, value, left, right)
        }
        (Op::And, &[left, right]) => integer::combine_and(out, left, right),
        (Op::Or, &[left, right]) => address::combine_disjoint_or(out, value, left, right),
        (Op::Xor, &[left, right]) => {
            integer::combine_xor(out, left, right).or_else(|| select::combine_mask_not(out, left, right))
        }
        (Op::Shl | Op::Srl | Op::Sra, &[left, right]) => integer::combine_shift(out, value, left, right),
        (Op::Fshl | Op::Fshr, &[high, low, amount]) => integer::combine_funnel_shift(out, op, high, low, amount),
        (Op::Truncate | Op::TruncateSSat | Op::TruncateSUSat | Op::TruncateUSat, &[input]) if vt.is_vector() => {
            lower_truncation(out, value, input)
        }
        (Op::GroupSumU | Op::GroupSumS | Op::GroupDotU | Op::GroupDotS | Op::GroupDotUS, _) if !vt.is_scalable() => {
            lower_group(out, value)
        }
        (Op::Rearrange, _) => Some(rearrange(out, value)),
        (Op::UintToFp, &[input]) if vt.is_vector() => vector::combine_unsigned_conversion(out, value, input),
        (Op::Truncate | Op::ZeroExtend | Op::SignExtend | Op::AnyExtend, &[input]) if !vt.is_vector() => {
            integer::combine_resize(out, value, input)
        }
        (Op::SignExtendInReg, &[input]) => integer::combine_sign_extend_in_reg(out, value, input),
        (Op::SetCc, &[left, right]) if vt.is_vector() => float::combine_nan_test(out, value, left, right),
        (Op::SetCc, &[left, right]) => select::combine_comparison(out, value, left, right),
        (Op::Select, &[condition, chosen, otherwise]) => select::combine_select(out, condition, chosen, otherwise),
        (Op::VSelect, &[mask, chosen, otherwise]) => select::combine_blend(out, mask, chosen, otherwise),
        (Op::FAdd, &[left, right]) => float::combine_float_add(out, value, left, right),
        (Op::Shuffle, &[first, second]) => vector::combine_shuffle(out, value, first, second),
        (Op::Compress | Op::Decompress, &[data, mask]) => lower_compress(out, value, data, mask),
        (Op::InsertElement, &[vector, scalar, lane]) => vector::combine_insert(out, value, vector, scalar, lane),
        _ => None,
    }
}

fn has_one_use(out: &Legalizer<'_, '_>, value: Value) -> bool {
    out.uses(value).count == 1
}

/// `x` and `c`, if the value is `x op c` for a constant `c`.
fn with_constant(out: &Legalizer<'_, '_>, value: Value, op: Op) -> Option<(Value, i64)> {
    let [left, right] = out.dag.as_op(value, op)?;
    Some((left, out.dag.signed(right).filter(|_| out.dag.vt(value).bits() <= 64)?))
}
