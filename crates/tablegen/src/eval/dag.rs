//! The operators on dags. A dag's parts are pairs of a value and its name, and the first is the operator.

use base::Span;

use super::{Folded, LONGEST};
use crate::operator::DagOp;
use crate::store::Store;
use crate::term::Term;
use crate::types::Type;

impl Store {
    pub(super) fn fold_dag(&mut self, op: DagOp, operands: &[Term], ty: Type, span: Span) -> Folded {
        if op == DagOp::Build {
            return self.build_dag(operands[0], operands[1], operands[2], span);
        }
        let Some(parts) = self.as_dag(operands[0]) else { return Ok(None) };
        let place = match op {
            DagOp::Build | DagOp::Concat => return self.concat_dags(parts.to_vec(), operands[1], span),
            DagOp::GetOperator | DagOp::SetOperator => Some(0),
            DagOp::GetOperatorName | DagOp::SetOperatorName => Some(1),
            DagOp::GetArgument | DagOp::SetArgument => self.find_argument(parts, operands[1])?,
            DagOp::GetName | DagOp::SetName => self.find_argument(parts, operands[1])?.map(|place| place + 1),
        };
        let Some(place) = place else { return Ok(None) };
        let part = parts[place];
        match op {
            DagOp::GetOperator | DagOp::GetArgument if !self.is_value(part) && self.type_of(part) != ty => Ok(None),
            DagOp::GetOperator => self.convert(part, ty).map(Some).ok_or_else(|| self.mismatch(part, ty)),
            DagOp::GetArgument if !self.converts(self.type_of(part), ty) => Ok(Some(Term::UNSET)),
            DagOp::GetArgument | DagOp::GetOperatorName | DagOp::GetName => Ok(Some(part)),
            _ => {
                let mut parts = parts.to_vec();
                parts[place] = operands[operands.len() - 1];
                if op == DagOp::SetOperator {
                    parts[1] = Term::UNSET;
                }
                Ok(Some(self.dag(&parts, span)))
            }
        }
    }

    /// The place among `parts` of the argument that has this index or name.
    fn find_argument(&self, parts: &[Term], key: Term) -> Result<Option<usize>, String> {
        let mut places = (2..parts.len()).step_by(2);
        let place = match (self.as_int(key), self.as_sym(key)) {
            (Some(index), _) => usize::try_from(index).ok().and_then(|index| places.nth(index)),
            (_, Some(name)) => places.find(|&place| self.as_sym(parts[place + 1]) == Some(name)),
            _ => return Ok(None),
        };
        place.map(Some).ok_or_else(|| format!("the dag has no argument {}", self.show_briefly(key)))
    }

    fn build_dag(&mut self, operator: Term, values: Term, names: Term, span: Span) -> Folded {
        let lists = [values, names].map(|list| self.as_list(list));
        let len = match lists {
            [Some(values), Some(names)] if values.len() != names.len() => {
                return Err(format!("there are {} arguments but {} names", values.len(), names.len()));
            }
            [Some(list), Some(_)] => list.len(),
            [Some(list), None] if self.is_unset(names) => list.len(),
            [None, Some(list)] if self.is_unset(values) => list.len(),
            _ => return Ok(None),
        };
        let arguments = (0..len).flat_map(|index| lists.map(|list| list.map_or(Term::UNSET, |list| list[index])));
        let parts: Vec<_> = [operator, Term::UNSET].into_iter().chain(arguments).collect();
        Ok(Some(self.dag(&parts, span)))
    }

    fn concat_dags(&mut self, mut parts: Vec<Term>, other: Term, span: Span) -> Folded {
        let Some(other) = self.as_dag(other) else { return Ok(None) };
        if !self.is_value(parts[0]) || !self.is_value(other[0]) {
            return Ok(None);
        }
        for place in 0..2 {
            if self.is_unset(parts[place]) {
                parts[place] = other[place];
            }
        }
        if !self.is_unset(other[0]) && !self.same(parts[0], other[0]) {
            let [left, right] = [parts[0], other[0]].map(|operator| self.show_briefly(operator));
            return Err(format!("cannot join dags with different operators, `{left}` and `{right}`"));
        }
        if parts.len() + other.len() > LONGEST {
            return Err("the dag has too many arguments".into());
        }
        parts.extend(&other[2..]);
        Ok(Some(self.dag(&parts, span)))
    }
}
