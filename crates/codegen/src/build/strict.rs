//! Floating point in a function that can see the rounding mode and the exceptions.
//!
//! There, each operation that rounds or may raise an exception is a `Constrained` node, whether or not the IR spells
//! it as a constrained intrinsic, and its inactive lanes get operands on which it raises none.

use base::Result;
use ir::{Cast, Inst, Opcode, Operand};
use ops::{Constraint, Flags, Op, Vt};

use super::Builder;
use crate::dag::lanes::fold_lanes;
use crate::dag::{Emit, Value};
use crate::dag::{Payload, Values};

impl Builder<'_, '_> {
    /// What an instruction other than a call computes, if it may raise an exception.
    pub(super) fn constraint_of(&self, inst: Inst) -> Option<Constraint> {
        match self.body.instructions[inst].opcode {
            Opcode::Arithmetic(op) | Opcode::Cast(Cast::Plain(op)) if op.may_raise() => Some(Constraint::Compute(op)),
            Opcode::Compare(code) if self.body.operands(inst)[0].ty.is_float() => {
                Some(Constraint::Compare { code, signals: false })
            }
            _ => None,
        }
    }

    pub(super) fn constrained(&mut self, inst: Inst, constraint: Constraint, operands: &[Operand]) -> Result<Value> {
        let vt = self.vt(self.body.instructions[inst].ty);
        let values = self.calm_values(inst, operands)?;
        Ok(self.dag.node(Op::Constrained, vt, &values, Payload::constraint(constraint), Flags::NONE))
    }

    /// The node of an operation, which is constrained if the function needs that.
    pub(super) fn operation(&mut self, op: Op, vt: Vt, operands: &[Value], flags: Flags) -> Value {
        if self.dag.is_strict && op.may_raise() {
            return self.dag.node(
                Op::Constrained,
                vt,
                operands,
                Payload::constraint(Constraint::Compute(op)),
                Flags::NONE,
            );
        }
        self.dag.op_with_flags(op, vt, operands, flags)
    }

    /// The operands of `inst`. In strict code their inactive lanes hold a quiet NaN, which all arithmetic passes on in
    /// silence, or zero where an integer goes in or comes out.
    pub(super) fn calm_values(&mut self, inst: Inst, operands: &[Operand]) -> Result<Values> {
        let mut values = operands.iter().map(|&operand| self.value(operand)).collect::<Result<Values>>()?;
        let Some(mask) = self.body.mask(inst).filter(|_| self.dag.is_strict) else { return Ok(values) };
        let mask = self.value(mask)?;
        let gives_integers = self.body.instructions[inst].ty.is_int();
        let has_lanes = self.dag.vt(mask).is_vector();
        for value in &mut values {
            let vt = self.dag.vt(*value);
            if vt.is_vector() || !has_lanes {
                let calm = self.float_or_zero(vt, if gives_integers { 0.0 } else { f64::NAN });
                *value = self.dag.select(mask, *value, calm);
            }
        }
        Ok(values)
    }

    fn float_or_zero(&mut self, vt: Vt, number: f64) -> Value {
        if vt.is_float() { self.float(vt, number) } else { self.dag.int(vt, 0) }
    }

    /// A reduction, one lane after another, since a quicker one computes in lanes that it does not need.
    pub(super) fn strict_reduction(&mut self, join: Op, start: Option<Value>, vector: Value) -> Value {
        let vt = self.dag.vt(vector);
        if vt.is_scalable() {
            let payload = Payload::constraint(Constraint::Compute(join));
            return fold_lanes(self.dag, start, vector, |dag, total, next| {
                dag.node(Op::Constrained, vt.element(), &[total, next], payload, Flags::NONE)
            });
        }
        let (start, first) = start.map_or_else(|| (self.dag.extract(vector, 0), 1), |start| (start, 0));
        (first..vt.lanes()).fold(start, |total, lane| {
            let next = self.dag.extract(vector, lane);
            self.operation(join, vt.element(), &[total, next], Flags::NONE)
        })
    }

    /// A node that the description declares. In strict code it keeps its place if it has to do with floating point.
    pub(super) fn described_node(&mut self, op: Op, vt: Vt, operands: &[Value], payload: Payload) -> Value {
        let is_real = |value: &Value| self.dag.vt(*value).is_float();
        if !self.dag.is_strict || vt == Vt::NONE || !(vt.is_float() || operands.iter().any(is_real)) {
            return self.dag.node(op, vt, operands, payload, Flags::NONE);
        }
        let pin = |&operand: &Value| {
            let is_immediate = self.dag.vt(operand).is_scalar_int() && self.dag.is_constant(operand);
            if is_immediate { operand } else { self.dag.pinned(operand) }
        };
        let operands: Values = operands.iter().map(pin).collect();
        let result = self.dag.node(op, vt, &operands, payload, Flags::NONE);
        self.dag.pinned(result)
    }
}
