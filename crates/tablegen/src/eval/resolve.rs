//! The walk over a term, and the operators that decide which of their operands are evaluated.

use base::{Result, Slice, Span};

use super::{Evaluator, Pass, Progress};
use crate::operator::{Arithmetic, Op};
use crate::store::Sym;
use crate::term::{COMPLETION, LOCALS, Local, Node, Term};
use crate::types::Type;

impl Evaluator {
    /// `term` under the current bindings: the same term, if nothing in it changes.
    #[inline]
    pub(super) fn resolve(&mut self, term: Term) -> Result<Term> {
        let offered = if self.is_completing() { LOCALS | COMPLETION } else { LOCALS };
        if self.store.terms[term].waits & offered == 0 { Ok(term) } else { self.visit(term) }
    }

    /// Makes an operation, and folds it if its operands allow.
    pub fn apply(&mut self, op: Op, operands: &[Term], ty: Type, span: Span) -> Result<Term> {
        let term = self.store.op(op, operands, ty, span);
        if matches!(op, Op::If | Op::Cond | Op::Foreach(_) | Op::Filter(_) | Op::Foldl(..)) {
            return self.visit(term);
        }
        self.check_limits(term, span)?;
        Ok(self.fold(op, operands, ty, span)?.unwrap_or(term))
    }

    fn visit(&mut self, term: Term) -> Result<Term> {
        self.depth += 1;
        let resolved = match self.store.node(term) {
            Node::Local(local) => Ok(self.bindings[local].some().unwrap_or(term)),
            Node::Var(name) => self.resolve_var(term, name),
            Node::BitOf(..) => self.resolve_bit(term, &mut (Term::NONE, Term::NONE)),
            Node::Bits(bits) => self.resolve_bits(term, bits),
            Node::List(items) => self.resolve_parts(term, items, Node::List),
            Node::Dag(parts) => self.resolve_parts(term, parts, Node::Dag),
            Node::Op(op, operands) => self.resolve_op(term, op, operands),
            _ => Ok(term),
        };
        self.depth -= 1;
        resolved
    }

    fn resolve_var(&mut self, var: Term, name: Sym) -> Result<Term> {
        let Pass::Completion(Some(id), _) = self.pass else { return Ok(var) };
        let Some(index) = self.store.records[id].position(name) else {
            let own_name = self.store.records[id].name;
            return Ok(if name == Sym::NAME { self.store.word(own_name, false, self.store.span(var)) } else { var });
        };
        let Some(value) = self.resolve_field(index)? else { return Ok(var) };
        Ok(match self.store.node(value) {
            Node::Unset => var,
            Node::Bits(bits) if self.keeps_unset_bits => {
                let mut bits = self.store.items(bits).to_vec();
                for (index, bit) in bits.iter_mut().enumerate() {
                    if self.store.is_unset(*bit) {
                        *bit = self.store.bit_of(var, index as u32);
                    }
                }
                self.store.bits(&bits, self.store.span(value))
            }
            _ => value,
        })
    }

    /// The final value of a field of the def that is being completed: none, if it depends on itself.
    pub(super) fn resolve_field(&mut self, index: usize) -> Result<Option<Term>> {
        let Pass::Completion(Some(id), progress) = &mut self.pass else { return Ok(None) };
        let (id, field) = (*id, self.store.records[*id].fields[index]);
        match progress[index] {
            Progress::Resolving => return Ok(None),
            Progress::Done => return Ok(Some(field.value)),
            Progress::Waiting => progress[index] = Progress::Resolving,
        }
        let outer = std::mem::take(&mut self.keeps_unset_bits);
        let value = self.resolve_value_of(&field)?;
        self.keeps_unset_bits = outer;
        self.store.records[id].fields[index].value = value;
        if let Pass::Completion(_, progress) = &mut self.pass {
            progress[index] = Progress::Done;
        }
        Ok(Some(value))
    }

    /// `last` remembers a whole and its resolution, since neighbouring bits mostly share one.
    fn resolve_bit(&mut self, bit: Term, last: &mut (Term, Term)) -> Result<Term> {
        let (whole, index) =
            if let Node::BitOf(whole, index) = self.store.node(bit) { (whole, index) } else { (bit, 0) };
        if whole != last.0 {
            *last = (whole, self.resolve(whole)?);
        }
        Ok(if last.1 == whole { bit } else { self.store.bit_of(last.1, index) })
    }

    fn resolve_bits(&mut self, term: Term, bits: Slice) -> Result<Term> {
        let outer = std::mem::replace(&mut self.keeps_unset_bits, true);
        let (mark, mut last) = (self.stack.len(), (Term::NONE, Term::NONE));
        for at in bits.range() {
            let bit = self.resolve_bit(self.store.pool[at], &mut last)?;
            self.stack.push(bit);
        }
        self.keeps_unset_bits = outer;
        Ok(self.rebuild(term, bits, mark, Node::Bits))
    }

    fn resolve_parts(&mut self, term: Term, parts: Slice, node: fn(Slice) -> Node) -> Result<Term> {
        self.check_limits(term, self.store.span(term))?;
        let mark = self.stack.len();
        self.push_rest(parts, mark)?;
        Ok(self.rebuild(term, parts, mark, node))
    }

    /// Resolves onto the stack those of `parts` that are not yet there, above `mark`.
    fn push_rest(&mut self, parts: Slice, mark: usize) -> Result<()> {
        for at in parts.range().skip(self.stack.len() - mark) {
            let part = self.resolve(self.store.pool[at])?;
            self.stack.push(part);
        }
        Ok(())
    }

    /// `term` with the parts that lie on the stack above `mark`.
    fn rebuild(&mut self, term: Term, old: Slice, mark: usize, node: impl Fn(Slice) -> Node) -> Term {
        if self.stack[mark..] == *self.store.items(old) {
            self.stack.truncate(mark);
            return term;
        }
        let parts = Slice::append(&mut self.store.pool, self.stack.drain(mark..));
        self.store.add(node(parts), self.store.type_of(term), self.store.span(term))
    }

    fn resolve_op(&mut self, term: Term, op: Op, operands: Slice) -> Result<Term> {
        let (ty, span, mark) = (self.store.type_of(term), self.store.span(term), self.stack.len());
        self.check_limits(term, span)?;
        let mut outcome = self.steer(op, operands, ty, span)?;
        if outcome.is_none() {
            self.push_rest(operands, mark)?;
            let resolved: smallvec::SmallVec<[Term; 8]> = self.stack[mark..].into();
            outcome = self.fold(op, &resolved, ty, span)?;
        }
        let Some(value) = outcome else { return Ok(self.rebuild(term, operands, mark, |parts| Node::Op(op, parts))) };
        self.stack.truncate(mark);
        Ok(value)
    }

    /// Resolves an operand, and leaves it on the stack.
    fn operand(&mut self, operands: Slice, index: usize) -> Result<Term> {
        let operand = self.resolve(self.store.items(operands)[index])?;
        self.stack.push(operand);
        Ok(operand)
    }

    /// Evaluates an operator that does not need all its operands resolved first. Those that it did resolve stay on
    /// the stack.
    fn steer(&mut self, op: Op, operands: Slice, ty: Type, span: Span) -> Result<Option<Term>> {
        let last = self.store.items(operands).last().copied().unwrap_or_default();
        match op {
            Op::If => {
                let condition = self.operand(operands, 0)?;
                let Some(condition) = self.store.as_int(condition) else { return Ok(None) };
                self.resolve(self.store.items(operands)[if condition != 0 { 1 } else { 2 }]).map(Some)
            }
            Op::Cond => self.choose(operands, ty),
            Op::Arithmetic(which @ (Arithmetic::And | Arithmetic::Or)) => {
                let (first, decisive) = (self.operand(operands, 0)?, if which == Arithmetic::And { 0 } else { -1 });
                Ok((self.store.as_int(first) == Some(decisive)).then(|| self.store.int(decisive, span)))
            }
            Op::Foreach(item) => {
                let sequence = self.operand(operands, 0)?;
                self.map(item, sequence, last, ty, span)
            }
            Op::Filter(item) => {
                let list = self.operand(operands, 0)?;
                self.filter(item, list, last, span)
            }
            Op::Foldl(sum, item) => {
                let (start, list) = (self.operand(operands, 0)?, self.operand(operands, 1)?);
                let Node::List(items) = self.store.node(list) else { return Ok(None) };
                let step = |so_far, at| self.resolve_with(&[(sum, so_far), (item, self.store.pool[at])], last);
                items.range().try_fold(start, step).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn resolve_with(&mut self, bindings: &[(Local, Term)], body: Term) -> Result<Term> {
        self.scoped(|this| {
            bindings.iter().for_each(|&(local, value)| this.bind(local, value));
            this.resolve(body)
        })
    }

    fn choose(&mut self, cases: Slice, ty: Type) -> Result<Option<Term>> {
        for index in (0..cases.len as usize).step_by(2) {
            let (condition, value) = (self.operand(cases, index)?, self.store.items(cases)[index + 1]);
            match self.store.as_int(condition) {
                None => break,
                // A case that is ruled out is never needed again.
                Some(0) => self.stack.push(Term::UNSET),
                Some(_) => {
                    let value = self.resolve(value)?;
                    return Ok(Some(self.store.convert(value, ty).unwrap_or(value)));
                }
            }
        }
        Ok(None)
    }

    /// `!foreach`. In a dag it reaches the operator, and the leaves of the dags within.
    fn map(&mut self, item: Local, sequence: Term, body: Term, ty: Type, span: Span) -> Result<Option<Term>> {
        match self.store.node(sequence) {
            Node::List(items) => {
                let mapped = items.range().map(|at| self.resolve_with(&[(item, self.store.pool[at])], body));
                let mapped = mapped.collect::<Result<Vec<_>>>()?;
                Ok(Some(self.store.list(&mapped, ty, span)))
            }
            Node::Dag(parts) => {
                let mut parts = self.store.items(parts).to_vec();
                for part in parts.iter_mut().step_by(2) {
                    let inner =
                        if self.store.as_dag(*part).is_some() { self.map(item, *part, body, ty, span)? } else { None };
                    *part = inner.map_or_else(|| self.resolve_with(&[(item, *part)], body), Ok)?;
                }
                Ok(Some(self.store.dag(&parts, self.store.span(sequence))))
            }
            _ => Ok(None),
        }
    }

    fn filter(&mut self, item: Local, list: Term, condition: Term, span: Span) -> Result<Option<Term>> {
        let Node::List(items) = self.store.node(list) else { return Ok(None) };
        let mut kept = Vec::new();
        for at in items.range() {
            let candidate = self.store.pool[at];
            let verdict = self.resolve_with(&[(item, candidate)], condition)?;
            let Some(verdict) = self.store.as_int(verdict) else { return Ok(None) };
            kept.extend((verdict != 0).then_some(candidate));
        }
        Ok(Some(self.store.list(&kept, self.store.type_of(list), span)))
    }
}
