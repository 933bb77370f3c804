//! The `!` operators: their syntax and their types.

use base::{Result, Span};

use super::{Parser, Scope};
use crate::operator::{Arithmetic, Comparison, DagOp, ListOp, Op, TextOp};
use crate::term::Term;
use crate::types::Type;

type Operand = (Term, Span);

/// What an operator takes: the types of its operands, of which the first `least` are required.
struct Signature {
    takes: &'static [Type],
    least: usize,
    /// Whether it takes any number of further operands, and nests to the right.
    chains: bool,
}

impl Signature {
    fn of(op: Op) -> Self {
        use Type as T;
        let exactly = |takes: &'static [Type]| Self { takes, least: takes.len(), chains: false };
        let chain = |takes| Self { takes, least: 2, chains: true };
        let at_least = |least, takes| Self { takes, least, chains: false };
        match op {
            Op::Arithmetic(Arithmetic::Not | Arithmetic::LogTwo) => exactly(&[T::INT]),
            Op::Arithmetic(Arithmetic::Add | Arithmetic::Mul | Arithmetic::And | Arithmetic::Or | Arithmetic::Xor) => {
                chain(&[T::INT])
            }
            Op::Arithmetic(_) => exactly(&[T::INT, T::INT]),
            Op::Compare(_) => exactly(&[T::ANY, T::ANY]),
            Op::Text(TextOp::Concat) => chain(&[T::STRING]),
            Op::Text(TextOp::Interleave) => exactly(&[T::LIST, T::STRING]),
            Op::Text(TextOp::Substr) => at_least(2, &[T::STRING, T::INT, T::INT]),
            Op::Text(TextOp::Find) => at_least(2, &[T::STRING, T::STRING, T::INT]),
            Op::Text(TextOp::Match) => exactly(&[T::STRING, T::STRING]),
            Op::Text(TextOp::ToLower | TextOp::ToUpper) | Op::Exists(_) => exactly(&[T::STRING]),
            Op::List(ListOp::Concat) => chain(&[T::LIST]),
            Op::List(ListOp::Splat) => exactly(&[T::ANY, T::INT]),
            Op::List(ListOp::Remove) => exactly(&[T::LIST, T::LIST]),
            Op::List(ListOp::Range) => at_least(1, &[T::ANY, T::INT, T::INT]),
            Op::List(_) => exactly(&[T::LIST]),
            Op::Dag(DagOp::Build) => exactly(&[T::ANY, T::LIST, T::STRINGS]),
            Op::Dag(DagOp::Concat) => chain(&[T::DAG]),
            Op::Dag(DagOp::GetOperator | DagOp::GetOperatorName) => exactly(&[T::DAG]),
            Op::Dag(DagOp::SetOperator) => exactly(&[T::DAG, T::RECORD]),
            Op::Dag(DagOp::SetOperatorName) => exactly(&[T::DAG, T::STRING]),
            Op::Dag(DagOp::GetArgument) => exactly(&[T::DAG, T::ANY]),
            Op::Dag(DagOp::GetName) => exactly(&[T::DAG, T::INT]),
            Op::Dag(DagOp::SetArgument) => exactly(&[T::DAG, T::ANY, T::ANY]),
            Op::Dag(DagOp::SetName) => exactly(&[T::DAG, T::ANY, T::STRING]),
            Op::If => exactly(&[T::INT, T::ANY, T::ANY]),
            Op::Subst => exactly(&[T::ANY, T::ANY, T::ANY]),
            Op::Instances => at_least(0, &[T::STRING]),
            _ => exactly(&[T::ANY]),
        }
    }
}

impl Parser<'_> {
    /// What follows the operator at `start`.
    pub(super) fn bang(&mut self, op: Op, start: Span) -> Result<Term> {
        let named = match op {
            Op::Cast | Op::Isa(_) | Op::Exists(_) | Op::Instances | Op::Dag(DagOp::GetArgument) => {
                self.type_argument()?
            }
            Op::Dag(DagOp::GetOperator) if self.is_at(b'<') => self.type_argument()?,
            _ => Type::RECORD,
        };
        self.expect(b'(')?;
        let op = match op {
            Op::Foreach(_) | Op::Filter(_) => return self.comprehension(op, start),
            Op::Foldl(..) => return self.foldl(start),
            Op::Cond => return self.cond(start),
            Op::Isa(_) => Op::Isa(named),
            Op::Exists(_) => Op::Exists(named),
            _ => op,
        };
        let (operands, span) = (self.separated(b')', Self::spanned_value)?, self.since(start));
        let signature = Signature::of(op);
        self.check_operands(op, &signature, &operands, span)?;
        let ty = self.result_type(op, &operands, named)?;
        let terms: Vec<_> = operands.iter().map(|&(term, _)| term).collect();
        match (op, &terms[..]) {
            (_, [others @ .., last]) if signature.chains => {
                others.iter().try_rfold(*last, |right, &left| self.eval.apply(op, &[left, right], ty, span))
            }
            (Op::List(ListOp::Range), _) => self.range(&operands, span),
            (Op::List(ListOp::Flatten), &[list]) if ty == self.type_of(list) => Ok(list),
            (Op::Instances, _) => {
                let pattern = terms.first().copied().unwrap_or_else(|| self.store().string("", span));
                let instances = self.eval.apply(op, &[pattern], ty, span)?;
                if self.is_in_record() || !self.pending.is_empty() {
                    Ok(instances)
                } else {
                    self.eval.settle(instances)
                }
            }
            _ => self.eval.apply(op, &terms, ty, span),
        }
    }

    fn check_operands(&self, op: Op, signature: &Signature, operands: &[Operand], span: Span) -> Result<()> {
        let &Signature { takes, least, chains } = signature;
        if operands.len() < least || operands.len() > takes.len() && !chains {
            let count = match takes.len() {
                _ if chains => format!("{least} or more operands"),
                most if most > least => format!("{least} to {most} operands"),
                1 => "one operand".into(),
                most => format!("{most} operands"),
            };
            return Err(self.error(span, format!("`!{}` takes {count}", op.spelling())));
        }
        operands.iter().zip(takes.iter().cycle()).try_for_each(|(&operand, &ty)| self.check_type(operand, &[ty]))
    }

    /// The operand must convert to one of `allowed`.
    fn check_type(&self, (term, span): Operand, allowed: &[Type]) -> Result<()> {
        let store = &self.eval.store;
        if allowed.iter().any(|&ty| store.converts(store.type_of(term), ty)) {
            return Ok(());
        }
        Err(self.error(span, store.mismatch(term, allowed[0])))
    }

    fn item_type(&self, list: Term) -> Type {
        self.eval.store.types.item(self.type_of(list)).unwrap_or(Type::ANY)
    }

    /// `named` is the type in angle brackets.
    fn result_type(&mut self, op: Op, operands: &[Operand], named: Type) -> Result<Type> {
        Ok(match op {
            Op::Compare(how) => {
                let allowed = [Type::INT, Type::STRING, Type::RECORD];
                let allowed = if matches!(how, Comparison::Eq | Comparison::Ne) { &allowed[..] } else { &allowed[..2] };
                self.check_type(operands[0], allowed)?;
                let left = self.type_of(operands[0].0);
                let kinds: Vec<_> = allowed.iter().copied().filter(|&ty| self.eval.store.converts(left, ty)).collect();
                self.check_type(operands[1], &kinds).map(|()| Type::BIT)?
            }
            Op::Size | Op::Empty => {
                self.check_type(operands[0], &[Type::LIST, Type::STRING, Type::DAG]).map(|()| Type::INT)?
            }
            Op::Text(TextOp::Interleave) => {
                self.check_type(operands[0], &[Type::STRINGS, Type::INTS]).map(|()| Type::STRING)?
            }
            Op::Text(TextOp::Match) => Type::BIT,
            Op::Text(TextOp::Find) => Type::INT,
            Op::Text(_) | Op::Dag(DagOp::GetName | DagOp::GetOperatorName) => Type::STRING,
            Op::List(ListOp::Concat | ListOp::Remove | ListOp::Tail) => self.common_type(operands)?,
            Op::List(ListOp::Head) => self.item_type(operands[0].0),
            Op::List(ListOp::Flatten) => {
                let (whole, item) = (self.type_of(operands[0].0), self.item_type(operands[0].0));
                if self.eval.store.types.item(item).is_some() { item } else { whole }
            }
            Op::List(ListOp::Splat) => self.eval.store.types.list_of(self.type_of(operands[0].0)),
            Op::List(_) => Type::INTS,
            Op::Cast | Op::Dag(DagOp::GetOperator | DagOp::GetArgument) => named,
            Op::Dag(_) => Type::DAG,
            Op::Instances => self.store().types.list_of(named),
            Op::If => self.common_type(&operands[1..])?,
            Op::Subst => self.type_of(operands[2].0),
            _ => Type::INT,
        })
    }

    /// Spells out the start, the end and the step of `!range`.
    fn range(&mut self, operands: &[Operand], span: Span) -> Result<Term> {
        let [zero, one] = [0, 1].map(|number| self.eval.store.int(number, span));
        let first = operands[0].0;
        let bounds = if operands.len() == 1 && self.eval.store.types.item(self.type_of(first)).is_some() {
            [zero, self.eval.apply(Op::Size, &[first], Type::INT, span)?, one]
        } else {
            self.check_type(operands[0], &[Type::INT])?;
            operands.get(1).map_or([zero, first, one], |end| [first, end.0, operands.get(2).map_or(one, |step| step.0)])
        };
        self.eval.apply(Op::List(ListOp::Range), &bounds, Type::INTS, span)
    }

    /// A value and its comma.
    fn leading_operand(&mut self, allowed: &[Type]) -> Result<Term> {
        let operand = self.spanned_value()?;
        self.check_type(operand, allowed)?;
        self.expect(b',').map(|()| operand.0)
    }

    /// `!foreach` and `!filter`.
    fn comprehension(&mut self, op: Op, start: Span) -> Result<Term> {
        let is_filter = matches!(op, Op::Filter(_));
        let (name, name_span) = self.name("the name of a variable")?;
        self.expect(b',')?;
        let sequence = self.leading_operand(if is_filter { &[Type::LIST] } else { &[Type::LIST, Type::DAG] })?;
        let (sequence_type, item_type) = (self.type_of(sequence), self.item_type(sequence));
        let (item, body) = self.within(Scope::default(), |this| {
            let (item, _) = this.define_local(name, item_type, name_span)?;
            Ok((item, this.value_of_type(if is_filter { Type::INT } else { Type::ANY })?))
        })?;
        self.expect(b')')?;
        let keeps_type = is_filter || sequence_type == Type::DAG;
        let ty = if keeps_type { sequence_type } else { self.eval.store.types.list_of(self.type_of(body)) };
        let op = if is_filter { Op::Filter(item) } else { Op::Foreach(item) };
        self.eval.apply(op, &[sequence, body], ty, self.since(start))
    }

    fn foldl(&mut self, start: Span) -> Result<Term> {
        let (first, list) = (self.leading_operand(&[Type::ANY])?, self.leading_operand(&[Type::LIST])?);
        let types = (self.type_of(first), self.item_type(list));
        let (sum, item, body) = self.within(Scope::default(), |this| {
            let mut variable = |ty| {
                let (name, span) = this.name("the name of a variable")?;
                this.expect(b',')?;
                this.define_local(name, ty, span).map(|(local, _)| local)
            };
            let (sum, item) = (variable(types.0)?, variable(types.1)?);
            Ok((sum, item, this.spanned_value()?))
        })?;
        self.expect(b')')?;
        let ty = self.common_type(&[(first, start), body])?;
        self.eval.apply(Op::Foldl(sum, item), &[first, list, body.0], ty, self.since(start))
    }

    fn cond(&mut self, start: Span) -> Result<Term> {
        let cases = self.separated(b')', |this| {
            let condition = this.value_of_type(Type::INT)?;
            this.expect(b':')?;
            Ok((condition, this.spanned_value()?))
        })?;
        if cases.is_empty() {
            return Err(self.error(self.since(start), "`!cond` takes at least one case"));
        }
        let ty = self.common_type(&cases.iter().map(|&(_, value)| value).collect::<Vec<_>>())?;
        let operands: Vec<_> = cases.into_iter().flat_map(|(condition, (value, _))| [condition, value]).collect();
        self.eval.apply(Op::Cond, &operands, ty, self.since(start))
    }
}
