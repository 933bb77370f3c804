//! The type actions: what becomes of a node with a result or an operand of an illegal type.
//!
//! Each [`Action`](crate::legalize::Action) on scalars has a file, with a `match` on the operation. An operation that
//! has no arm there gets the expansions that work for any type.

pub mod halve;
pub mod promote;
mod soften;
pub mod stored;

use ops::{Op, Vt};

use self::halve::halve;
use self::promote::promote;
use self::soften::soften;
use self::stored::compute_in_memory;
use crate::dag::{Emit, Value};
use crate::legalize::branches::select_on_truth;
use crate::legalize::vector::lower_vector;
use crate::legalize::{Action, Legalizer, Values};

/// Returns a value of the node's type that has a form.
pub fn lower_types(out: &mut Legalizer<'_, '_>, value: Value) -> Value {
    let op = out.dag[value].op;
    let vt = out.dag.vt(value);
    if let Some(operands @ [condition, ..]) = out.dag.as_op::<3>(value, Op::Select)
        && out.dag.vt(condition) == Vt::I1
        && !out.is_legal(Vt::I1)
    {
        return select_on_truth(out, value, operands);
    }
    if op == Op::Pin {
        let parts = out.parts(out.dag.operand(value, 0));
        let pins: Values = parts.into_iter().map(|part| out.pinned(part)).collect();
        return out.assemble_from(vt, &mut pins.into_iter(), true);
    }
    let inputs = || out.dag.operands(value).iter().map(|&operand| out.dag.vt(operand));
    let result = if vt.is_vector() || inputs().any(Vt::is_vector) {
        lower_vector(out, value)
    } else if [vt].into_iter().chain(inputs()).any(|vt| vt.is_float() && !out.is_legal(vt)) {
        soften(out, value)
    } else {
        // A comparison is dealt with by its operands first, and so is what makes something narrower.
        let from_input = inputs().map(|input| out.action(input)).find(|&action| action != Action::Legal);
        let from_result = Some(out.action(vt)).filter(|&action| action != Action::Legal);
        let is_narrowing = op.is_test() || op == Op::Truncate;
        match if is_narrowing { from_input.or(from_result) } else { from_result.or(from_input) } {
            Some(Action::Halve(_)) => compute_in_memory(out, value).or_else(|| halve(out, value)),
            _ => promote(out, value),
        }
    };
    result.unwrap_or_else(|| out.unsupported(value))
}
