//! Applies the rules.

use ir::Type;
use ops::{Op, low_mask, sign_extend};

use super::Simplifier;
use crate::graph::{Kind, Value};
use crate::rules::{Head, MOST_NAMES, MOST_WIDTHS, Rule, Shape, Term, index, signature};

/// What the names and the widths of a rule stand for.
struct Bindings {
    values: [Value; MOST_NAMES],
    widths: [u8; MOST_WIDTHS],
}

fn head_of(kind: Kind) -> Option<Head> {
    match kind {
        Kind::Apply(op) => Some(Head::Apply(op)),
        Kind::Compare(code) => Some(Head::Compare(code)),
        Kind::Select => Some(Head::Select),
        _ => None,
    }
}

impl Simplifier<'_, '_> {
    pub(super) fn rewrite(&mut self, value: Value) -> Option<Value> {
        let function = &*self.function;
        let class = |&operand: &Value| match function[operand].kind {
            Kind::Int(_) => signature::CONSTANT,
            kind => head_of(kind).map_or(signature::OTHER, Head::number),
        };
        let own = signature::of(function.operands(value).iter().map(class));
        for (signature, rule) in index().of(head_of(function[value].kind)?) {
            if signature.admits(own)
                && let Some(bindings) = self.bind(rule, value)
            {
                return Some(self.build(&rule.result, &bindings));
            }
        }
        None
    }

    fn bind(&self, rule: &Rule, value: Value) -> Option<Bindings> {
        let mut bindings = Bindings { values: [Value::NONE; MOST_NAMES], widths: [0; MOST_WIDTHS] };
        bindings.widths[0] = 1;
        let applies = self.matches(&rule.pattern, value, &mut bindings)
            && rule.conditions.iter().all(|condition| self.evaluate(condition, &bindings) == Some(-1));
        applies.then_some(bindings)
    }

    fn matches(&self, term: &Term, value: Value, bindings: &mut Bindings) -> bool {
        let node = &self.function[value];
        let mut name = |name: u8| {
            [Value::NONE, value].contains(&std::mem::replace(&mut bindings.values[usize::from(name)], value))
        };
        let has_shape = match term.shape {
            Shape::Variable(number) => name(number),
            Shape::Constant(number) => matches!(node.kind, Kind::Int(_)) && name(number),
            Shape::Number(number) => node.kind == Kind::Int(sign_extend(number, node.ty.bits())),
            Shape::Least => node.kind == Kind::Int(i64::MIN >> 64u32.saturating_sub(node.ty.bits())),
            Shape::Operation { head, flags, is_private } => {
                head_of(node.kind) == Some(head) && node.flags.has(flags) && (!is_private || node.uses <= 1)
            }
            Shape::Query(_) => false,
        };
        let bits = node.ty.bits() as u8;
        has_shape
            && node.ty.is_scalar_int()
            && node.ty.bits() <= 64
            && [0, bits].contains(&std::mem::replace(&mut bindings.widths[usize::from(term.width)], bits))
            && term
                .operands
                .iter()
                .enumerate()
                .all(|(at, inner)| self.matches(inner, self.function.operand(value, at), bindings))
    }

    fn evaluate(&self, term: &Term, bindings: &Bindings) -> Option<i64> {
        let width = |term: &Term| u32::from(bindings.widths[usize::from(term.width)]);
        let named = |term: &Term| match term.shape {
            Shape::Variable(name) | Shape::Constant(name) => bindings.values[usize::from(name)],
            _ => Value::NONE,
        };
        let at = |position: usize| self.evaluate(&term.operands[position], bindings);
        let result = match term.shape {
            Shape::Variable(_) => return None,
            Shape::Constant(_) => self.function.int(named(term))?,
            Shape::Number(number) => number,
            Shape::Least => 1 << (width(term) - 1),
            Shape::Query(query) => query.answer(width(&term.operands[0]), || self.zeros(named(&term.operands[0]))),
            Shape::Operation { head, .. } => match (head, term.operands.len(), width(&term.operands[0])) {
                (Head::Select, ..) => at(if at(0)? != 0 { 1 } else { 2 })?,
                (Head::Compare(code), ..) => code.compare(at(0)?, at(1)?).into(),
                (Head::Apply(Op::ZeroExtend), _, bits) => at(0)? & low_mask(bits) as i64,
                (Head::Apply(Op::SignExtend | Op::Truncate), ..) => at(0)?,
                (Head::Apply(op), 1, bits) => ops::evaluate(op, bits, &[at(0)?])?,
                (Head::Apply(op), _, bits) => ops::evaluate(op, bits, &[at(0)?, at(1)?])?,
            },
        };
        Some(sign_extend(result, width(term)))
    }

    fn build(&mut self, term: &Term, bindings: &Bindings) -> Value {
        let ty = Type::int(bindings.widths[usize::from(term.width)].into());
        let (head, flags) = match term.shape {
            Shape::Variable(name) | Shape::Constant(name) => return bindings.values[usize::from(name)],
            Shape::Operation { head, flags, .. } if !term.is_constant => (head, flags),
            _ => return self.function.number(ty, self.evaluate(term, bindings).unwrap_or(0)),
        };
        let mut operands = [Value::NONE; 3];
        term.operands.iter().zip(&mut operands).for_each(|(inner, operand)| *operand = self.build(inner, bindings));
        let from = self.function[operands[0]].ty;
        let kind = match head {
            Head::Apply(Op::ZeroExtend | Op::SignExtend | Op::Truncate) if from == ty => return operands[0],
            Head::Apply(Op::ZeroExtend | Op::SignExtend) if from.bits() > ty.bits() => {
                return self.make(Kind::Apply(Op::Truncate), ty, &operands[..1]);
            }
            Head::Apply(op) => Kind::Apply(op),
            Head::Compare(code) => Kind::Compare(code),
            Head::Select => Kind::Select,
        };
        self.make_with(kind, ty, &operands[..term.operands.len()], flags)
    }
}
