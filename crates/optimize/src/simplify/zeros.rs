//! The bits of an integer that are known to be zero.
//!
//! It does not look at promises such as `nsw`, which value numbering may take back after they have been used.

use ops::{Op, low_mask, sign_extend};

use super::Simplifier;
use crate::graph::{Kind, Value};

impl Simplifier<'_, '_> {
    /// None are set beyond the width.
    #[inline]
    pub(super) fn zeros(&self, value: Value) -> u64 {
        match self.function[value].kind {
            Kind::Int(number) if self.function[value].ty.is_int() => {
                !number as u64 & low_mask(self.function[value].ty.bits())
            }
            _ => self.known(value).zeros,
        }
    }

    pub(super) fn find_zeros(&self, value: Value) -> u64 {
        let function = &*self.function;
        let node = &function[value];
        if !node.ty.is_scalar_int() || node.ty.bits() > 64 {
            return 0;
        }
        let zeros = |position| self.zeros(function.operand(value, position));
        match node.kind {
            Kind::Select => zeros(1) & zeros(2),
            Kind::Apply(op) if node.operands.len <= 2 && !op.is_test() => {
                let last = function.operand(value, node.operands.len as usize - 1);
                let from = Some(function[last].ty).filter(|ty| ty.is_scalar_int() && ty.bits() <= 64);
                from.map_or(0, |from| {
                    zeros_of(op, from.bits(), [zeros(0), self.zeros(last)], function.int(last))
                        & low_mask(node.ty.bits())
                })
            }
            _ => 0,
        }
    }
}

/// For operands of `bits` with these zeros, of which the last may be a known number.
fn zeros_of(op: Op, bits: u32, [left, right]: [u64; 2], number: Option<i64>) -> u64 {
    let [greatest, other_greatest] = [left, right].map(|zeros| !zeros & low_mask(bits));
    let above = |greatest: u64| !low_mask(64 - greatest.leading_zeros());
    let amount = number.and_then(|it| u32::try_from(it).ok()).filter(|&it| it < bits);
    let [low, other_low] = [left, right].map(u64::trailing_ones);
    match (op, amount) {
        (Op::And, _) => left | right,
        (Op::Or | Op::Xor | Op::UMax | Op::SMin | Op::SMax, _) => left & right,
        (Op::UMin, _) => above(greatest.min(other_greatest)),
        (Op::Shl, Some(amount)) => left << amount | low_mask(amount),
        (Op::Shl, None) => low_mask(low),
        (Op::Srl, Some(amount)) => !(greatest >> amount),
        (Op::Sra, Some(amount)) => (sign_extend(left as i64, bits) >> amount) as u64,
        (Op::Srl, None) => above(greatest),
        (Op::UDiv, _) => above(greatest / number.map_or(1, |it| (it as u64 & low_mask(bits)).max(1))),
        (Op::URem, _) => above(greatest.min(other_greatest)),
        (Op::Add, _) => above(greatest.saturating_add(other_greatest)) | low_mask(low.min(other_low)),
        (Op::Sub, _) => low_mask(low.min(other_low)),
        (Op::Mul, _) => above(greatest.saturating_mul(other_greatest)) | low_mask(low + other_low),
        (Op::Truncate, _) => left,
        (Op::ZeroExtend, _) => !greatest,
        (Op::SignExtend, _) => sign_extend(left as i64, bits) as u64,
        (Op::Ctpop | Op::Ctlz | Op::Cttz, _) => above(bits.into()),
        (Op::CtlzZeroUndef | Op::CttzZeroUndef, _) => above(u64::from(bits) - 1),
        _ => 0,
    }
}
