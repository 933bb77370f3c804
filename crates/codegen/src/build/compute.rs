//! The instructions that only compute a primitive value, and the constant expressions that do the same.

use base::Result;
use ir::{Cast, Opcode, Operand, Type};
use ops::{Extension, Flags, Op, Vt};

use super::Builder;
use crate::dag::{Emit, Payload, Value};

impl Builder<'_, '_> {
    #[inline]
    pub(super) fn compute(&mut self, opcode: Opcode, flags: Flags, ty: Type, operands: &[Operand]) -> Result<Value> {
        let vt = self.vt(ty);
        match opcode {
            Opcode::Address => return self.address(vt, operands),
            Opcode::Shuffle => return self.shuffle(operands),
            _ => {}
        }
        let values: [Value; 3] = self.values(operands)?;
        let [first, second, third] = values;
        Ok(match opcode {
            Opcode::Arithmetic(op) | Opcode::Cast(Cast::Plain(op)) => {
                self.dag.op_with_flags(op, vt, &values[..operands.len()], flags)
            }
            Opcode::Compare(code) => self.dag.node(Op::SetCc, vt, &[first, second], Payload::condition(code), flags),
            Opcode::Always(truth) => self.dag.int(vt, truth.into()),
            Opcode::Select => self.select(vt, values, flags),
            Opcode::ExtractElement => {
                let lane = self.dag.resize(second, self.dag.pointer, Extension::Zero);
                self.dag.op(Op::ExtractElement, vt, &[first, lane])
            }
            Opcode::InsertElement => self.insert_element(first, second, third),
            Opcode::Cast(Cast::AddressSpace) => self.dag.resize(first, vt, self.widening(operands[0].ty)?),
            _ => self.dag.resize(first, vt, Extension::Zero),
        })
    }

    /// LLVM writes `&&` and `||` as selects, only to stop poison. A node has no such thing.
    fn select(&mut self, vt: Vt, [condition, chosen, otherwise]: [Value; 3], flags: Flags) -> Value {
        let is_logical = self.dag.vt(condition) == vt;
        match (self.dag.signed(chosen), self.dag.signed(otherwise)) {
            (_, Some(0)) if is_logical => self.dag.binary(Op::And, condition, chosen),
            (Some(-1), _) if is_logical => self.dag.binary(Op::Or, condition, otherwise),
            _ => {
                let op = if self.dag.vt(condition).is_vector() { Op::VSelect } else { Op::Select };
                self.dag.op_with_flags(op, vt, &[condition, chosen, otherwise], flags)
            }
        }
    }
}
