//! Nodes with a result or an operand of an illegal type.

mod float;
mod halve;
mod promote;
mod stored;

use ops::{Op, Vt};

use super::forms::Action;
use super::{Legalizer, Values};
use crate::dag::{Emit, Value};

pub(super) use self::float::by_call;

impl Legalizer<'_, '_> {
    /// Returns a value of the node's type that has a form.
    pub(super) fn lower_types(&mut self, value: Value) -> Value {
        let (op, vt) = (self.dag[value].op, self.dag.vt(value));
        if let Some(operands @ [condition, ..]) = self.dag.as_op::<3>(value, Op::Select)
            && self.dag.vt(condition) == Vt::I1
            && !self.is_legal(Vt::I1)
        {
            return self.select_on_truth(value, operands);
        }
        if op == Op::Pin {
            let parts = self.parts(self.dag.operand(value, 0));
            let pins: Values = parts.into_iter().map(|part| self.pinned(part)).collect();
            return self.assemble_from(vt, &mut pins.into_iter(), true);
        }
        let inputs = || self.dag.operands(value).iter().map(|&operand| self.dag.vt(operand));
        let result = if vt.is_vector() || inputs().any(Vt::is_vector) {
            self.lower_vector(value)
        } else if [vt].into_iter().chain(inputs()).any(|vt| vt.is_float() && !self.is_legal(vt)) {
            self.soften(value)
        } else {
            // A comparison is dealt with by its operands first, and so is what makes something narrower.
            let from_input = inputs().map(|input| self.action(input)).find(|&action| action != Action::Legal);
            let from_result = Some(self.action(vt)).filter(|&action| action != Action::Legal);
            let is_narrowing = op.is_test() || op == Op::Truncate;
            match if is_narrowing { from_input.or(from_result) } else { from_result.or(from_input) } {
                Some(Action::Halve(_)) => self.compute_in_memory(value).or_else(|| self.halve(value)),
                _ => self.promote(value),
            }
        };
        result.unwrap_or_else(|| self.unsupported(value))
    }
}
