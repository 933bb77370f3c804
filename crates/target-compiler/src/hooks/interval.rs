//! Recognizes the predicates that only test a range, so that they need not be run.

use base::IdxVec;
use target::hooks::{Expr, ExprId, Interval, Operator, Query};

struct Recognizer<'a> {
    exprs: &'a IdxVec<ExprId, Expr>,
    argument_count: usize,
    /// A variable that the hook starts by setting, and its value.
    alias: Option<(u8, ExprId)>,
}

pub fn recognize(exprs: &IdxVec<ExprId, Expr>, mut body: ExprId, argument_count: usize) -> Option<Interval> {
    let mut alias = None;
    if let Expr::Then(first, rest) = exprs[body]
        && let Expr::Assign(local, value) = exprs[first]
    {
        Recognizer { exprs, argument_count, alias }.subject(value).filter(|_| usize::from(local) >= argument_count)?;
        (alias, body) = (Some((local, value)), rest);
    }
    let Expr::Return(test) = exprs[body] else { return None };
    Recognizer { exprs, argument_count, alias }.test(test)
}

impl Recognizer<'_> {
    fn constant(&self, id: ExprId) -> Option<i64> {
        if let Expr::Constant(value) = self.exprs[id] { Some(value) } else { None }
    }

    /// Every value of an argument, or of the constant that it is.
    fn subject(&self, id: ExprId) -> Option<Interval> {
        match (self.exprs[id], self.alias) {
            (Expr::Local(local), Some((alias, value))) if local == alias => self.subject(value),
            (Expr::Local(argument), _) if usize::from(argument) < self.argument_count => {
                Some(Interval { argument, is_node: false, min: i64::MIN, max: i64::MAX })
            }
            (Expr::Query(Query::Value, node, _), _) => self.subject(node).map(|all| Interval { is_node: true, ..all }),
            _ => None,
        }
    }

    fn test(&self, id: ExprId) -> Option<Interval> {
        match self.exprs[id] {
            Expr::Choose(left, right, otherwise) if self.constant(otherwise) == Some(0) => {
                let (left, right) = (self.test(left)?, self.test(right)?);
                let both = Interval { min: left.min.max(right.min), max: left.max.min(right.max), ..left };
                ((left.argument, left.is_node) == (right.argument, right.is_node)).then_some(both)
            }
            Expr::Binary(operator, left, right) => match (self.subject(left), self.constant(right)) {
                (Some(all), Some(bound)) => compared(operator, bound).map(|(min, max)| Interval { min, max, ..all }),
                (None, Some(0)) if operator == Operator::Equal => complement(self.test(left)?),
                _ if operator == Operator::SignedLess => {
                    Some(Interval { min: self.constant(left)?.checked_add(1)?, ..self.subject(right)? })
                }
                _ => None,
            },
            _ => None,
        }
    }
}

/// The values for which `value OPERATOR bound` holds.
fn compared(operator: Operator, bound: i64) -> Option<(i64, i64)> {
    match (operator, bound) {
        (Operator::Equal, _) => Some((bound, bound)),
        (Operator::SignedLess, _) => Some((i64::MIN, bound.checked_sub(1)?)),
        (Operator::UnsignedLess, 0..) => Some((0, bound - 1)),
        (Operator::FitsSigned, 1..=64) => Some((i64::MIN >> (64 - bound), i64::MAX >> (64 - bound))),
        (Operator::FitsUnsigned, 0..=63) => Some((0, i64::MAX >> (63 - bound))),
        _ => None,
    }
}

fn complement(of: Interval) -> Option<Interval> {
    match (of.min, of.max) {
        (i64::MIN, max) => Some(Interval { min: max.checked_add(1)?, max: i64::MAX, ..of }),
        (min, i64::MAX) => Some(Interval { min: i64::MIN, max: min - 1, ..of }),
        _ => None,
    }
}
