//! Atomic instructions. Their nodes work on integers, and what has no node of its own is a compare-and-swap loop.

use base::Result;
use ir::{Inst, Memory, Operand, Type, Update};
use ops::{Access, CondCode, Extension, Flags, Op, Ordering, Vt};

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

/// Whether an instruction, or a routine for one size, may do the access. Either may fault or tear if it is misaligned.
fn is_natural(access: Access) -> bool {
    const LARGEST: u32 = 16;
    access.memory.bytes() <= LARGEST && access.align() >= access.memory.bytes().into()
}

impl Builder<'_, '_> {
    pub(super) fn as_integer(&mut self, value: Value) -> Value {
        self.dag.bitcast(value, Vt::int(self.dag.vt(value).total_bits()))
    }

    /// A node on the integer of the access's size, with its result as `vt`.
    pub(super) fn atomic(&mut self, op: Op, vt: Vt, operands: &[Value], access: Access) -> Result<Value> {
        let memory = Vt::int(access.memory.total_bits());
        let access = Access { memory, ..access };
        let node = if is_natural(access) {
            self.dag.memory(op, if vt == Vt::NONE { vt } else { memory }, operands, access)
        } else {
            self.atomic_by_library(op, operands, access)?
        };
        Ok(self.dag.bitcast(node, vt))
    }

    /// A load, a store or a compare-and-swap by the routines for any size and alignment, which take values in memory.
    fn atomic_by_library(&mut self, op: Op, operands: &[Value], access: Access) -> Result<Value> {
        let vt = access.memory;
        let size = u64::from(access.memory.bytes());
        let (name, address, given, orderings) = match op {
            Op::AtomicLoad => ("__atomic_load", operands[0], &[self.dag.undef(vt)][..], 1),
            Op::AtomicStore => ("__atomic_store", operands[1], &operands[..1], 1),
            _ => ("__atomic_compare_exchange", operands[0], &operands[1..], 2),
        };
        let in_slot = Access::new(vt, size.min(self.target.frame.layout.stack_alignment.into()));
        let mut arguments = vec![self.dag.index(size as i64), address];
        for &value in given {
            let slot = self.dag.info.local_object(size, in_slot.align());
            let slot = self.dag.frame_address(slot);
            self.dag.store(value, slot, in_slot);
            arguments.push(slot);
        }
        let old = arguments[2];
        let ordering = self.dag.int(self.c_int(), access.ordering.in_library());
        arguments.extend(std::iter::repeat_n(ordering, orderings));
        let arguments: Vec<_> = arguments.into_iter().map(|argument| (argument, Extension::Sign)).collect();
        let call = self.runtime(name, &arguments, Vt::NONE)?;
        Ok(if op == Op::AtomicStore { call } else { self.dag.load(vt, old, in_slot) })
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
        let address = self.pointer(operands[0])?;
        let [expected, new] = self.values(&operands[1..])?;
        let access = self.access(self.dag.vt(new), operands[0].ty, memory);
        let old = self.atomic(Op::AtomicCmpSwap, access.memory, &[address, expected, new], access)?;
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
        let address = self.pointer(at)?;
        let operand = self.value(operand)?;
        let vt = self.dag.vt(operand);
        let access = self.access(self.dag.vt(operand), at.ty, memory);
        if let Some(op) = node_for(update).filter(|_| is_natural(access)) {
            let bits = self.as_integer(operand);
            return self.atomic(op, vt, &[address, bits], access);
        }
        let int = Vt::int(vt.total_bits());
        let first = self.atomic(Op::AtomicLoad, int, &[address], Access { ordering: Ordering::Monotonic, ..access })?;
        let (retry, [expected]) = self.dag.block([int]);
        let (done, []) = self.dag.block([]);
        self.dag.jump(retry, &[first]);
        self.dag.enter(retry);
        let old = self.dag.bitcast(expected, vt);
        let new = self.updated(update, old, operand);
        let new = self.as_integer(new);
        let found = self.atomic(Op::AtomicCmpSwap, int, &[address, expected, new], access)?;
        let failed = self.dag.compare(CondCode::Ne, found, expected);
        self.dag.branch(failed, Jump::to(retry, &[found]).weighing(1), Jump::to(done, &[]));
        self.dag.enter(done);
        Ok(old)
    }

    fn updated(&mut self, update: Update, old: Value, operand: Value) -> Value {
        let (wraps, wrapped, stepped) = match update {
            Update::Apply(op) => return self.operation(op, self.dag.vt(old), &[old, operand], Flags::NONE),
            Update::Exchange => return operand,
            Update::Nand => {
                let both = self.dag.binary(Op::And, old, operand);
                return self.dag.not(both);
            }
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
