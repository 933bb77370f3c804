//! The operators on numbers, types and records.

use base::{Diagnostic, Result, Span};

use super::{Evaluator, Folded};
use crate::files::NOWHERE;
use crate::operator::{Arithmetic, Comparison, Op};
use crate::store::{Store, Sym};
use crate::term::{Node, Term};
use crate::types::Type;

impl Evaluator {
    /// The value of an operation whose operands are resolved, if it has one yet.
    pub(super) fn fold(&mut self, op: Op, operands: &[Term], ty: Type, span: Span) -> Result<Option<Term>> {
        if let Op::Instance(class) = op {
            let is_ready = operands.iter().all(|&operand| self.store.is_value(operand));
            return is_ready.then(|| self.instantiate(class, operands, span)).transpose();
        }
        Ok(self.compute(op, operands, ty, span).unwrap_or(None))
    }

    /// The error for a term that has no value, at the innermost part that is to blame.
    pub(super) fn unresolved(&mut self, whole: Term, fallback: Span, what: &str) -> Diagnostic {
        let term = self.store.culprit(whole);
        let span = if self.store.span(term) == NOWHERE { fallback } else { self.store.span(term) };
        let mut why = "has no value";
        match self.store.node(term) {
            Node::Var(_) => why = "is not set, or depends on itself",
            Node::Op(op, operands) if !operands.is_empty() => {
                let operands = self.store.items(operands).to_vec();
                if let Err(complaint) = self.compute(op, &operands, self.store.type_of(term), span) {
                    return self.store.error(span, complaint);
                }
            }
            _ => {}
        }
        self.store.error(span, format!("cannot resolve {what}: `{}` {why}", self.store.show_briefly(term)))
    }

    fn compute(&mut self, op: Op, operands: &[Term], ty: Type, span: Span) -> Folded {
        let (is_final, store, first) = (self.is_completing(), &mut self.store, operands[0]);
        let number = match op {
            Op::Text(op) => return store.fold_text(op, operands, span),
            Op::List(op) => return store.fold_list(op, operands, ty, span),
            Op::Dag(op) => return store.fold_dag(op, operands, ty, span),
            Op::Cast => return store.cast(first, ty, span),
            Op::Convert => return store.finish_conversion(first, ty),
            Op::Subst => return store.substitute(operands, span),
            Op::Field(name) => return store.read_field(first, name),
            Op::Instances if is_final => return store.instances(first, ty, span),
            Op::Compare(how) => {
                let holds = store.compare(how, first, operands[1]);
                return Ok(holds.map(|holds| store.add(Node::Bit(holds), Type::BIT, span)));
            }
            Op::Cond if operands.iter().step_by(2).all(|&condition| store.as_int(condition) == Some(0)) => {
                return Err("no condition of this `!cond` holds".into());
            }
            Op::Arithmetic(op) => {
                let known = store.as_int(first).zip(operands.get(1).map_or(Some(0), |&second| store.as_int(second)));
                known.map(|(a, b)| calculate(op, a, b)).transpose()?
            }
            Op::Size => store.size(first).map(|size| size as i64),
            Op::Empty => store.size(first).map(|size| (size == 0).into()),
            Op::Initialized => store.is_value(first).then(|| (!store.is_unset(first)).into()),
            Op::Isa(wanted) => store.has_type(first, wanted).map(i64::from),
            Op::Exists(wanted) => store.as_sym(first).and_then(|name| match store.defs.get(&name) {
                Some(&def) => Some(store.is_a(store.records[def].ty, wanted).into()),
                None => is_final.then_some(0),
            }),
            _ => None,
        };
        Ok(number.map(|number| store.int(number, span)))
    }
}

fn calculate(op: Arithmetic, a: i64, b: i64) -> std::result::Result<i64, String> {
    Ok(match op {
        Arithmetic::Add => a.wrapping_add(b),
        Arithmetic::Sub => a.wrapping_sub(b),
        Arithmetic::Mul => a.wrapping_mul(b),
        Arithmetic::Div => a.checked_div(b).ok_or_else(|| format!("cannot divide {a} by {b}"))?,
        Arithmetic::And => a & b,
        Arithmetic::Or => a | b,
        Arithmetic::Xor => a ^ b,
        Arithmetic::Not => (a == 0).into(),
        Arithmetic::LogTwo => a.checked_ilog2().ok_or_else(|| format!("{a} has no logarithm"))?.into(),
        _ if !(0..64).contains(&b) => return Err(format!("cannot shift by {b}: the amount must be from 0 to 63")),
        Arithmetic::Shl => a << b,
        Arithmetic::Sra => a >> b,
        Arithmetic::Srl => (a as u64 >> b) as i64,
    })
}

impl Store {
    /// The innermost part of `term` that has no value, also in the fields that it reads.
    fn culprit(&self, mut term: Term) -> Term {
        for _ in 0..crate::DEEPEST {
            let node = self.node(term);
            let read = match (node, self.parts(&node).first().map(|&record| self.node(record))) {
                (Node::Op(Op::Field(name), _), Some(Node::Def(id))) => self.records[id].field(name).map(|it| it.value),
                _ => None,
            };
            let mut parts = self.parts(&node).iter().copied().chain(read);
            let Some(part) = parts.find(|&part| !self.is_value(part)) else { break };
            term = part;
        }
        term
    }

    pub(super) fn compare(&self, how: Comparison, a: Term, b: Term) -> Option<bool> {
        let order = match (self.node(a), self.node(b)) {
            (Node::Def(a), Node::Def(b)) => a.cmp(&b),
            (Node::Str { text: a, .. }, Node::Str { text: b, .. }) => self.text(a).cmp(self.text(b)),
            _ => self.as_int(a)?.cmp(&self.as_int(b)?),
        };
        Some(match how {
            Comparison::Eq => order.is_eq(),
            Comparison::Ne => order.is_ne(),
            Comparison::Lt => order.is_lt(),
            Comparison::Le => order.is_le(),
            Comparison::Gt => order.is_gt(),
            Comparison::Ge => order.is_ge(),
        })
    }

    fn size(&self, term: Term) -> Option<usize> {
        match self.node(term) {
            Node::List(items) => Some(items.len as usize),
            Node::Dag(parts) => Some(parts.len as usize / 2 - 1),
            _ => self.as_str(term).map(str::len),
        }
    }

    /// An expression may still turn out to be a def of a narrower class, or a leaf of a dag of any type.
    fn has_type(&self, term: Term, wanted: Type) -> Option<bool> {
        let ty = self.type_of(term);
        let may_narrow = self.types.is_record(wanted) || ty == Type::DAG;
        let is_open = matches!(self.node(term), Node::Var(_) | Node::Local(_) | Node::Op(..));
        match self.is_a(ty, wanted) {
            _ if ty == Type::ANY => None,
            false if is_open && may_narrow => None,
            verdict => Some(verdict),
        }
    }

    fn cast(&mut self, term: Term, wanted: Type, span: Span) -> Folded {
        match self.node(term) {
            Node::Def(id) if wanted == Type::STRING => Ok(Some(self.word(self.records[id].name, false, span))),
            Node::Int(_) | Node::Bit(_) | Node::Bits(_) if wanted == Type::STRING => {
                Ok(self.as_int(term).map(|number| self.string(&number.to_string(), span)))
            }
            Node::Str { text, .. } if self.types.is_record(wanted) => {
                let id = *self.defs.get(&text).ok_or_else(|| format!("there is no def `{}`", self.text(text)))?;
                let def = self.def(id, span);
                self.finish_conversion(def, wanted)
            }
            _ => self.finish_conversion(term, wanted),
        }
    }

    fn finish_conversion(&mut self, term: Term, wanted: Type) -> Folded {
        let ty = self.type_of(term);
        let is_spelled_out = matches!(self.node(term), Node::List(_))
            || matches!(self.node(term), Node::Bits(_)) && wanted == Type::BIT
            || ty == Type::BIT && self.types.width(wanted).is_some();
        if self.is_value(term) || is_spelled_out {
            return self.convert(term, wanted).map(Some).ok_or_else(|| self.mismatch(term, wanted));
        }
        Ok((ty != Type::ANY && self.is_a(ty, wanted)).then_some(term))
    }

    fn read_field(&self, record: Term, name: Sym) -> Folded {
        let missing = || format!("`{}` has no field `{}`", self.show_briefly(record), self.text(name));
        match self.node(record) {
            Node::Def(id) => {
                let value = self.records[id].field(name).ok_or_else(missing)?.value;
                Ok(self.is_value(value).then_some(value))
            }
            _ if self.is_value(record) => Err(missing()),
            _ => Ok(None),
        }
    }

    fn instances(&mut self, pattern: Term, list_type: Type, span: Span) -> Folded {
        let Some(pattern) = self.as_str(pattern) else { return Ok(None) };
        let (pattern, wanted) = (super::text::regex(pattern)?, self.types.item(list_type).unwrap_or(Type::RECORD));
        let mut found = self.order.clone();
        found.retain(|&def| self.is_a(self.records[def].ty, wanted) && pattern.is_match(self.name(def)));
        found.sort_by_cached_key(|&def| natural_key(self.name(def)));
        let defs: Vec<_> = found.into_iter().map(|def| self.def(def, span)).collect();
        Ok(Some(self.list(&defs, list_type, span)))
    }
}

/// Sorts `R2` before `R10`: each run of digits counts as a `0` and its length, and then as itself.
fn natural_key(name: &str) -> Vec<usize> {
    let mut key = Vec::new();
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend([b'0'.into(), run.len()]);
        }
        key.extend(run.iter().map(|&byte| usize::from(byte)));
    }
    key
}
