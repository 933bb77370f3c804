//! Products and quotients of fixed-point numbers, computed exactly at twice the width.

use base::{Diagnostic, Result};
use ir::Operand;
use ops::{CondCode, Extension, Op};

use super::{Builder, unsupported};
use crate::dag::{Emit, Value};

/// Twice this is the widest integer.
const WIDEST: u32 = 1 << 14;

impl Builder<'_, '_> {
    /// Rounds down, as `llc` does.
    pub(super) fn fixed_point(
        &mut self,
        op: Op,
        signed: bool,
        saturates: bool,
        arguments: &[Operand],
    ) -> Result<Value> {
        let operands: [Value; 2] = self.values(arguments)?;
        let vt = self.dag.vt(operands[0]);
        let scales = 0..=i64::from(vt.bits() - u32::from(signed));
        let scale = self.scope.integer(arguments[2]).filter(|scale| scales.contains(scale));
        let scale = scale.ok_or_else(|| Diagnostic::error(format!("the scale must be from 0 to {}", scales.end())))?;
        if vt.bits() > WIDEST {
            return unsupported(format_args!("fixed-point numbers of more than {WIDEST} bits"));
        }
        let wide = vt.with_bits(2 * vt.bits());
        let extension = if signed { Extension::Sign } else { Extension::Zero };
        let [left, right] = operands.map(|operand| self.dag.resize(operand, wide, extension));
        let mut exact = if op == Op::Mul {
            let product = self.dag.binary(Op::Mul, left, right);
            self.dag.with(if signed { Op::Sra } else { Op::Srl }, product, scale)
        } else {
            let scaled = self.dag.with(Op::Shl, left, scale);
            if signed { self.floored_quotient(scaled, right) } else { self.dag.binary(Op::UDiv, scaled, right) }
        };
        if saturates {
            let most = self.dag.ones(wide, vt.bits() - u32::from(signed));
            exact = self.dag.binary(if signed { Op::SMin } else { Op::UMin }, exact, most);
            if signed {
                let least = self.dag.not(most);
                exact = self.dag.binary(Op::SMax, exact, least);
            }
        }
        Ok(self.dag.resize(exact, vt, Extension::Any))
    }

    fn floored_quotient(&mut self, dividend: Value, divisor: Value) -> Value {
        let quotient = self.dag.binary(Op::SDiv, dividend, divisor);
        let undone = self.dag.binary(Op::Mul, quotient, divisor);
        let signs = self.dag.binary(Op::Xor, dividend, divisor);
        let is_inexact = self.dag.compare(CondCode::Ne, undone, dividend);
        let is_negative = self.dag.compare_with(CondCode::Lt, signs, 0);
        let was_raised = self.dag.binary(Op::And, is_inexact, is_negative);
        let excess = self.dag.resize(was_raised, self.dag.vt(quotient), Extension::Zero);
        self.dag.binary(Op::Sub, quotient, excess)
    }
}
