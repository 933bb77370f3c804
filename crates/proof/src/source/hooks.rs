//! Runs hooks on terms. Both arms of a choice are run, each while the truth value `active` says that it counts.

use logic::{Term, Terms};
use ops::Op;
use target::HookId;
use target::hooks::{Expr, ExprId, MAX_LOCALS, Operator};

use super::{NodeId, Source};
use crate::attempt::{Step, beyond};

/// Enough for a loop over each bit of a number, or over each lane of a vector.
const MOST_TURNS: u32 = 130;

struct Run<'r, 'a> {
    source: &'r mut Source<'a>,
    locals: Vec<Term>,
    active: Term,
    result: Term,
    /// Whether it has returned without a fault.
    has_returned: Term,
}

impl Source<'_> {
    /// What a hook returns, and whether it does.
    pub fn run_hook(&mut self, hook: HookId, arguments: &[Term]) -> Step<(Term, Term)> {
        let t = self.t;
        let locals = arguments.iter().copied().chain(std::iter::repeat(t.zero(64))).take(MAX_LOCALS).collect();
        let (active, result, has_returned) = (t.truth(true), t.zero(64), t.truth(false));
        let mut run = Run { source: self, locals, active, result, has_returned };
        run.value(t.target.hooks.list[hook].body)?;
        Ok((run.result, run.has_returned))
    }

    pub(super) fn predicate(&mut self, hook: HookId, arguments: &[Term]) -> Step<Term> {
        let (result, has_returned) = self.run_hook(hook, arguments)?;
        Ok(self.t.and(has_returned, self.t.is_nonzero(result)))
    }

    /// The arguments `N` and `Imm` of a hook on one node.
    pub fn arguments(&mut self, id: NodeId) -> [Term; 2] {
        [self.t.number(64, id as i64), self.number_in(id).unwrap_or_else(|| self.t.zero(64))]
    }

    pub(super) fn holds_of(&mut self, hook: HookId, id: NodeId) -> Step<Term> {
        let arguments = self.arguments(id);
        self.predicate(hook, &arguments)
    }
}

impl Run<'_, '_> {
    fn value(&mut self, id: ExprId) -> Step<Term> {
        let t = self.source.t;
        let zero = t.zero(64);
        Ok(match t.target.hooks.exprs[id] {
            _ if t.value(self.active) == Some(0) => zero,
            Expr::Constant(number) => t.number(64, number),
            Expr::Local(local) => self.locals[usize::from(local)],
            Expr::Assign(local, value) => {
                let value = self.value(value)?;
                let local = &mut self.locals[usize::from(local)];
                *local = t.choose(self.active, value, *local);
                value
            }
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                let divides = [Operator::SignedDiv, Operator::SignedRem, Operator::UnsignedDiv, Operator::UnsignedRem];
                if divides.contains(&operator) {
                    self.active = t.and(self.active, t.is_nonzero(right));
                }
                apply(t, operator, left, right)
            }
            Expr::Choose(condition, yes, no) => self.choose(condition, yes, no)?,
            Expr::Then(first, second) => self.value(first).and_then(|_| self.value(second))?,
            Expr::While(condition, body) => self.repeat(condition, body).map(|()| zero)?,
            Expr::Return(value) => {
                let value = self.value(value)?;
                let is_first = t.value(self.has_returned) == Some(0);
                self.result = if is_first { value } else { t.choose(self.active, value, self.result) };
                self.has_returned = t.or(self.has_returned, std::mem::replace(&mut self.active, t.truth(false)));
                zero
            }
            Expr::Query(query, node, argument) => {
                let (node, argument) = (self.value(node)?, self.value(argument)?);
                let answer = self.source.ask(query, node, argument)?;
                self.active = t.and(self.active, t.truth(answer.is_some()));
                answer.unwrap_or(zero)
            }
            Expr::HasFeature(feature) => {
                let condition = t.condition();
                let is_known = condition.on.has(feature) || condition.off.has(feature);
                t.number(64, (if is_known { condition.on.has(feature) } else { t.pick_feature(feature)? }).into())
            }
        })
    }

    fn choose(&mut self, condition: ExprId, yes: ExprId, no: ExprId) -> Step<Term> {
        let t = self.source.t;
        let holds = t.is_nonzero(self.value(condition)?);
        let before = self.active;
        let mut arm = |guard, body| {
            let entered = t.and(before, guard);
            self.active = entered;
            self.value(body).map(|value| (value, self.active, self.active == entered))
        };
        let ((yes, after_yes, yes_ends), (no, after_no, no_ends)) = (arm(holds, yes)?, arm(t.not(holds), no)?);
        self.active = if yes_ends && no_ends { before } else { t.or(after_yes, after_no) };
        Ok(t.choose(holds, yes, no))
    }

    fn repeat(&mut self, condition: ExprId, body: ExprId) -> Step {
        let t = self.source.t;
        let mut has_left = t.truth(false);
        for _ in 0..MOST_TURNS {
            let holds = t.is_nonzero(self.value(condition)?);
            has_left = t.or(has_left, t.and(self.active, t.not(holds)));
            self.active = t.and(self.active, holds);
            if t.value(self.active) == Some(0) {
                break;
            }
            self.value(body)?;
        }
        if !t.follows(t.not(self.active)) {
            return beyond("has a hook with a long loop");
        }
        self.active = has_left;
        Ok(())
    }
}

/// As [`Operator::apply`].
fn apply(t: &Terms, operator: Operator, left: Term, right: Term) -> Term {
    let width = t.number(64, 64);
    let count = t.choose(t.ult(right, width), right, width);
    let unused = t.sub(width, count);
    let (signed_part, unsigned_part) = (|| t.sra(t.shl(left, unused), unused), || t.srl(t.shl(left, unused), unused));
    let counted = |op, value| t.operation(op, 64, &[value]).expect("it is an operation on integers").value;
    let result = match operator {
        Operator::Add => t.add(left, right),
        Operator::Sub => t.sub(left, right),
        Operator::Mul => t.mul(left, right),
        Operator::SignedDiv => t.sdiv(left, right),
        Operator::SignedRem => t.srem(left, right),
        Operator::UnsignedDiv => t.udiv(left, right),
        Operator::UnsignedRem => t.urem(left, right),
        Operator::And => t.and(left, right),
        Operator::Or => t.or(left, right),
        Operator::Xor => t.xor(left, right),
        Operator::ShiftLeft => t.shl(left, right),
        Operator::SignedShiftRight => t.sra(left, right),
        Operator::UnsignedShiftRight => t.srl(left, right),
        Operator::Equal => t.eq(left, right),
        Operator::SignedLess => t.slt(left, right),
        Operator::UnsignedLess => t.ult(left, right),
        Operator::SignExtend => signed_part(),
        Operator::ZeroExtend => unsigned_part(),
        Operator::FitsSigned => t.eq(signed_part(), left),
        Operator::FitsUnsigned => t.eq(unsigned_part(), left),
        Operator::CountOnes => counted(Op::Ctpop, unsigned_part()),
        Operator::TrailingZeros => counted(Op::Cttz, t.or(left, t.shl(t.number(64, 1), count))),
        Operator::LeadingZeros => t.sub(counted(Op::Ctlz, unsigned_part()), unused),
    };
    t.zext(result, 64)
}
