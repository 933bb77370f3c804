//! The interpreter of hooks.

use super::{Expr, ExprId, MAX_LOCALS, Nodes, Operator};

/// Far more than a loop over every bit of every lane takes.
const STEP_LIMIT: u32 = 1_000_000;

/// Evaluation has ended, and the machine holds the outcome. So the value of an expression fits in registers.
struct Exit;

struct Machine<'a> {
    exprs: &'a [Expr],
    nodes: &'a dyn Nodes,
    locals: [i64; MAX_LOCALS],
    steps_left: u32,
    outcome: Result<i64, &'static str>,
}

/// The value of a hook, or a phrase that says what it did wrong.
pub fn evaluate(exprs: &[Expr], body: ExprId, arguments: &[i64], nodes: &dyn Nodes) -> Result<i64, &'static str> {
    let outcome = Err("ends without a `return`");
    let mut machine = Machine { exprs, nodes, locals: [0; MAX_LOCALS], steps_left: STEP_LIMIT, outcome };
    machine.locals.iter_mut().zip(arguments).for_each(|(local, &argument)| *local = argument);
    _ = machine.value(body);
    machine.outcome
}

impl Machine<'_> {
    /// Half of all expressions are leaves, which cost no call.
    #[inline(always)]
    fn value(&mut self, id: ExprId) -> Result<i64, Exit> {
        match self.exprs[id.0 as usize] {
            Expr::Constant(value) => Ok(value),
            Expr::Local(local) => Ok(self.locals[usize::from(local)]),
            _ => self.compound(id),
        }
    }

    #[inline]
    fn step(&mut self) -> Result<(), Exit> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or_else(|| self.end(Err("never ends")))?;
        Ok(())
    }

    #[inline]
    fn end(&mut self, outcome: Result<i64, &'static str>) -> Exit {
        self.outcome = outcome;
        Exit
    }

    fn compound(&mut self, id: ExprId) -> Result<i64, Exit> {
        self.step()?;
        Ok(match self.exprs[id.0 as usize] {
            Expr::Constant(_) | Expr::Local(_) => unreachable!("a leaf is no compound"),
            Expr::Assign(local, value) => {
                let value = self.value(value)?;
                self.locals[usize::from(local)] = value;
                value
            }
            Expr::Binary(operator, left, right) => {
                operator.apply(self.value(left)?, self.value(right)?).ok_or_else(|| self.end(Err("divides by zero")))?
            }
            Expr::Choose(condition, yes, no) => {
                let chosen = if self.value(condition)? != 0 { yes } else { no };
                self.value(chosen)?
            }
            Expr::Then(first, second) => self.value(first).and_then(|_| self.value(second))?,
            Expr::While(condition, body) => {
                while self.value(condition)? != 0 {
                    self.step()?;
                    self.value(body)?;
                }
                0
            }
            Expr::Return(value) => return self.value(value).and_then(|value| Err(self.end(Ok(value)))),
            Expr::Query(query, node, argument) => {
                query.ask(self.nodes, self.value(node)?, self.value(argument)?).map_err(|fault| self.end(Err(fault)))?
            }
            Expr::HasFeature(feature) => self.nodes.features().has(feature).into(),
        })
    }
}

impl Operator {
    /// `None` for a division by zero. A shift by 64 or more shifts everything out.
    #[inline]
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        let (unsigned, count) = (left as u64, (right as u64).min(64) as u32);
        let signed_part = || left.unbounded_shl(64 - count).unbounded_shr(64 - count);
        let unsigned_part = || unsigned.unbounded_shl(64 - count).unbounded_shr(64 - count);
        Some(match self {
            Self::Add => left.wrapping_add(right),
            Self::Sub => left.wrapping_sub(right),
            Self::Mul => left.wrapping_mul(right),
            Self::SignedDiv => (right != 0).then(|| left.wrapping_div(right))?,
            Self::SignedRem => (right != 0).then(|| left.wrapping_rem(right))?,
            Self::UnsignedDiv => unsigned.checked_div(right as u64)? as i64,
            Self::UnsignedRem => unsigned.checked_rem(right as u64)? as i64,
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left.unbounded_shl(count),
            Self::SignedShiftRight => left.unbounded_shr(count),
            Self::UnsignedShiftRight => unsigned.unbounded_shr(count) as i64,
            Self::Equal => (left == right).into(),
            Self::SignedLess => (left < right).into(),
            Self::UnsignedLess => (unsigned < right as u64).into(),
            Self::SignExtend => signed_part(),
            Self::ZeroExtend => unsigned_part() as i64,
            Self::FitsSigned => (signed_part() == left).into(),
            Self::FitsUnsigned => (unsigned_part() == unsigned).into(),
            Self::CountOnes => unsigned_part().count_ones().into(),
            Self::TrailingZeros => unsigned.trailing_zeros().min(count).into(),
            Self::LeadingZeros => (unsigned_part().leading_zeros() - (64 - count)).into(),
        })
    }
}
