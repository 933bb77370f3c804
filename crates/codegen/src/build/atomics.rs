//! Atomic instructions. Their nodes work on integers, and what has no node of its own is a compare-and-swap loop.

use base::Result;
use ir::{Inst, Memory, Operand, Type, Update};
use ops::{Access, CondCode, Op, Ordering, Vt};

use super::Builder;
use crate::dag::{Emit, Jump, Value};

fn node_for(update: Update) -> Option<Op> {
    Some(match update {
        Update::Exchange => Op::AtomicSwap,
        Update::Nand => Op::AtomicNand,
        Update::Apply(Op::Add) => Op::AtomicAdd,
        Update::Apply(Op::Sub) => Op::AtomicSub,
        Update::Apply(Op::And) => Op::AtomicAnd,
        Update::Apply(Op::Or) => Op::AtomicOr,
        Update::Apply(Op::Xor) => Op::AtomicXor,
        Update::Apply(Op::SMin) => Op::AtomicMin,
        Update::Apply(Op::SMax) => Op::AtomicMax,
        Update::Apply(Op::UMin) => Op::AtomicUMin,
        Update::Apply(Op::UMax) => Op::AtomicUMax,
        _ => return None,
    })
}

impl Builder<'_, '_> {
    pub(super) fn as_integer(&mut self, value: Value) -> Value {
        self.dag.bitcast(value, Vt::int(self.dag.vt(value).total_bits()))
    }

    /// A node on the integer of the access's size, with its result as `vt`.
    pub(super) fn atomic(&mut self, op: Op, vt: Vt, operands: &[Value], access: Access) -> Value {
        let memory = Vt::int(access.memory.total_bits());
        let node = self.dag.memory(op, if vt == Vt::NONE { vt } else { memory }, operands, Access { memory, ..access });
        self.dag.bitcast(node, vt)
    }

    pub(super) fn fence(&mut self, memory: Memory) -> Result<()> {
        // No access is ever moved across a node with an effect, which is all that a signal handler needs.
        let ordering = if memory.single_thread { Ordering::Acquire } else { memory.ordering };
        self.dag.memory(
            Op::AtomicFence,
            Vt::NONE,
            &[],
            self.access(Vt::NONE, Type::PTR, Memory { ordering, ..memory }),
        );
        Ok(())
    }

    pub(super) fn compare_exchange(&mut self, inst: Inst, memory: Memory) -> Result<()> {
        let operands = self.body.operands(inst);
        let (address, [expected, new]) = (self.pointer(operands[0])?, self.values(&operands[1..])?);
        let access = self.access(self.dag.vt(new), operands[0].ty, memory);
        let old = self.atomic(Op::AtomicCmpSwap, access.memory, &[address, expected, new], access);
        let succeeded = self.dag.compare(CondCode::Eq, old, expected);
        self.define(inst, &[old, succeeded]);
        Ok(())
    }

    pub(super) fn atomic_update(
        &mut self,
        at: Operand,
        operand: Operand,
        update: Update,
        memory: Memory,
    ) -> Result<Value> {
        let (address, operand) = (self.pointer(at)?, self.value(operand)?);
        let (vt, access) = (self.dag.vt(operand), self.access(self.dag.vt(operand), at.ty, memory));
        if let Some(op) = node_for(update) {
            let bits = self.as_integer(operand);
            return Ok(self.atomic(op, vt, &[address, bits], access));
        }
        let int = Vt::int(vt.total_bits());
        let first = self.atomic(Op::AtomicLoad, int, &[address], Access { ordering: Ordering::Monotonic, ..access });
        let ((retry, [expected]), (done, [])) = (self.dag.block([int]), self.dag.block([]));
        self.dag.jump(retry, &[first]);
        self.dag.enter(retry);
        let old = self.dag.bitcast(expected, vt);
        let new = self.updated(update, old, operand);
        let new = self.as_integer(new);
        let found = self.atomic(Op::AtomicCmpSwap, int, &[address, expected, new], access);
        let failed = self.dag.compare(CondCode::Ne, found, expected);
        self.dag.branch(failed, Jump::to(retry, &[found]).weighing(1), Jump::to(done, &[]));
        self.dag.enter(done);
        Ok(old)
    }

    fn updated(&mut self, update: Update, old: Value, operand: Value) -> Value {
        let (wraps, wrapped, stepped) = match update {
            Update::Apply(op) => return self.dag.binary(op, old, operand),
            Update::IncrementWrap => (
                self.dag.compare(CondCode::Uge, old, operand),
                self.dag.int(self.dag.vt(old), 0),
                self.dag.offset(old, 1),
            ),
            Update::DecrementWrap => {
                let less = self.dag.offset(old, -1);
                (self.dag.compare(CondCode::Uge, less, operand), operand, less)
            }
            _ => (self.dag.compare(CondCode::Ult, old, operand), old, self.dag.binary(Op::Sub, old, operand)),
        };
        self.dag.select(wraps, wrapped, stepped)
    }
}
