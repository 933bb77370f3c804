//! What the test at the end of a loop says about its mask: a turn that another follows has no lane past the end.

use ops::{CondCode, Flags, Op};

use crate::dag::{Comparison, Dag, Value};
use crate::loops::induction::Round;

/// A loop goes on if `counter + step`, which does not wrap and is the next count, is below `limit`.
#[derive(Clone, Copy)]
pub struct Bound {
    counter: Value,
    step: i64,
    pub limit: Value,
    is_signed: bool,
}

impl Bound {
    /// For a loop that goes on if `condition` is `if_true`.
    pub fn of(dag: &Dag, round: Round, condition: Value, if_true: bool) -> Option<Self> {
        let Comparison { code, left, right } = dag.comparison(condition)?;
        let code = if if_true { code } else { code.inverted(dag.vt(left).is_float()) };
        let (next, limit) = match code {
            CondCode::Lt | CondCode::Ult => (left, right),
            CondCode::Gt | CondCode::Ugt => (right, left),
            _ => return None,
        };
        let [counter, step] = dag.as_op(next, Op::Add)?;
        let (step, is_signed) = (dag.signed(step).filter(|&step| step > 0)?, code.is_signed());
        let is_exact = dag[next].flags.has(if is_signed { Flags::NO_SIGNED_WRAP } else { Flags::NO_UNSIGNED_WRAP });
        let mut updates = dag.parameters(round.header).iter().zip(dag.arguments(&dag.edge_pool[round.back.1]));
        (is_exact && updates.any(|update| update == (&counter, &next))).then_some(Self {
            counter,
            step,
            limit,
            is_signed,
        })
    }

    /// Whether a test that has held in one turn holds in the next, if that is not the last. The limit must not change.
    pub fn keeps_true(self, dag: &Dag, test: Value) -> bool {
        let Some(Comparison { code, left, right }) = dag.comparison(test) else { return false };
        let is = |value: Value, wanted: Value| unresized(dag, value) == wanted;
        let is_within_step = |number: Value| dag.signed(number).is_some_and(|it| (0..=self.step).contains(&it));
        let shortened = if self.is_signed { Op::SSubSat } else { Op::USubSat };
        match code {
            // What is left only shrinks, so it does not wrap if it has not yet.
            CondCode::Gt | CondCode::Ugt if is_within_step(right) => dag
                .as_op(unresized(dag, left), Op::Sub)
                .is_some_and(|[limit, counter]| is(limit, self.limit) && is(counter, self.counter)),
            CondCode::Lt | CondCode::Ult if code.is_signed() == self.is_signed && is(left, self.counter) => dag
                .as_op(right, shortened)
                .is_some_and(|[limit, farthest]| is(limit, self.limit) && is_within_step(farthest)),
            _ => false,
        }
    }
}

/// The value itself, where it has been extended and cut to its own width again.
fn unresized(dag: &Dag, value: Value) -> Value {
    let inner = dag.as_op(value, Op::Truncate).and_then(|[wide]| {
        matches!(dag[wide].op, Op::SignExtend | Op::ZeroExtend | Op::AnyExtend).then(|| dag.operand(wide, 0))
    });
    inner.filter(|&inner| dag.vt(inner) == dag.vt(value)).unwrap_or(value)
}
