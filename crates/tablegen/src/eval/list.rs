//! The operators on lists.

use base::Span;

use super::{Folded, LONGEST};
use crate::operator::{Comparison, ListOp};
use crate::store::Store;
use crate::term::Term;
use crate::types::Type;

fn checked_length(len: i128) -> Result<usize, String> {
    let len = usize::try_from(len).ok().filter(|&len| len <= LONGEST);
    len.ok_or_else(|| format!("a list must have from 0 to {LONGEST} items"))
}

fn item_at(items: &[Term], index: i64) -> Result<Term, String> {
    let item = usize::try_from(index).ok().and_then(|index| items.get(index));
    item.copied().ok_or_else(|| format!("there is no item {index} in a list of {}", items.len()))
}

impl Store {
    pub(super) fn fold_list(&mut self, op: ListOp, operands: &[Term], ty: Type, span: Span) -> Folded {
        let list = |index: usize| operands.get(index).and_then(|&operand| self.as_list(operand));
        let number = |index: usize| operands.get(index).and_then(|&operand| self.as_int(operand));
        let items = match (op, list(0), list(1)) {
            (ListOp::Head, Some([]), _) | (ListOp::Tail, Some([]), _) => return Err("the list is empty".into()),
            (ListOp::Head, Some(items), _) => return Ok(Some(items[0])),
            (ListOp::Item, Some(items), _) => return number(1).map(|index| item_at(items, index)).transpose(),
            (ListOp::Tail, Some(items), _) => Some(items[1..].to_vec()),
            (ListOp::Concat, Some(left), Some(right)) => Some(joined(&[left, right])?),
            (ListOp::Flatten, Some(lists), _) => {
                let lists: Option<Vec<_>> = lists.iter().map(|&list| self.as_list(list)).collect();
                lists.map(|lists| joined(&lists)).transpose()?
            }
            (ListOp::Slice, Some(items), Some(indices)) => {
                let picked = indices.iter().map(|&index| self.as_int(index).map(|index| item_at(items, index)));
                picked.collect::<Option<Result<_, _>>>().transpose()?
            }
            (ListOp::Remove, Some(items), Some(unwanted)) => {
                let equal = |a, b| self.compare(Comparison::Eq, a, b) == Some(true);
                let kept = items.iter().copied().filter(|&item| !unwanted.iter().any(|&other| equal(item, other)));
                operands.iter().all(|&list| self.is_value(list)).then(|| kept.collect())
            }
            (ListOp::Splat, ..) => {
                number(1).map(|count| checked_length(count.into())).transpose()?.map(|count| vec![operands[0]; count])
            }
            (ListOp::Range | ListOp::Through, ..) => match (number(0), number(1)) {
                (Some(first), Some(last)) if op == ListOp::Through => {
                    let step = if first <= last { 1 } else { -1 };
                    Some(self.count(first, i128::from(last) + i128::from(step), step, span)?)
                }
                (Some(start), Some(end)) => {
                    number(2).map(|step| self.count(start, end.into(), step, span)).transpose()?
                }
                _ => None,
            },
            _ => None,
        };
        Ok(items.map(|items| self.list(&items, ty, span)))
    }

    /// The numbers from `start` up to `end`, which is left out.
    fn count(&mut self, start: i64, end: i128, step: i64, span: Span) -> Result<Vec<Term>, String> {
        if step == 0 {
            return Err("the step of a range cannot be 0".into());
        }
        let (distance, stride) = (end - i128::from(start), i128::from(step));
        let len = checked_length(((distance + stride - stride.signum()) / stride).max(0))?;
        Ok((0..len as i64).map(|index| self.int(start.wrapping_add(index.wrapping_mul(step)), span)).collect())
    }
}

fn joined(lists: &[&[Term]]) -> Result<Vec<Term>, String> {
    checked_length(lists.iter().map(|list| list.len() as i128).sum())?;
    Ok(lists.concat())
}
