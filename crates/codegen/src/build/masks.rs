//! Where a mask becomes an operand: in memory accesses, divisions, reductions, `unmask` and strict floating point.
//!
//! Everything else runs on all lanes, and leaves whatever it computes in the inactive ones. A mask of `None` is all true.

use base::Result;
use ir::{Call, Inst, Intrinsic, Memory, Opcode, Operand};
use ops::{Access, Flags, Op, Vt};

use super::{Builder, unsupported};
use crate::dag::{Emit, Value};
use crate::dag::{Payload, Values};

impl Builder<'_, '_> {
    /// `applymask` and `unmask`.
    pub(super) fn change_mask(&mut self, inst: Inst) -> Result<()> {
        let operands = self.body.operands(inst);
        let mut leaves = self.leaves(operands[0])?;
        let fills = self.body.instructions[inst].opcode == Opcode::Unmask && operands[1].value != ir::Value::Undef;
        if let Some(mask) = self.body.mask(inst).filter(|_| fills) {
            let mask = self.value(mask)?;
            for (leaf, fill) in leaves.iter_mut().zip(self.leaves(operands[1])?) {
                *leaf = self.merge(mask, *leaf, fill);
            }
        }
        self.define(inst, &leaves);
        Ok(())
    }

    /// A load under the same mask takes the fill itself, if the load's other users may then see it in inactive lanes.
    fn merge(&mut self, mask: Value, value: Value, fill: Value) -> Value {
        let takes_fill = matches!(self.dag[value].op, Op::Gather | Op::MaskedLoad)
            && self.dag[fill].op.floats()
            && matches!(self.dag.operands(value), &[.., own, old] if own == mask && self.dag[old].op == Op::Undef);
        if let Some(old) = self.dag.operands_mut(value).last_mut().filter(|_| takes_fill) {
            *old = fill;
            return value;
        }
        match self.dag.signed(fill) {
            Some(0) if self.dag.vt(fill) == self.dag.vt(mask) => self.dag.binary(Op::And, mask, value),
            _ => self.dag.select(mask, value, fill),
        }
    }

    /// Inactive lanes divide by one.
    pub(super) fn masked_division(&mut self, op: Op, operands: &[Operand], mask: Operand) -> Result<Value> {
        let (operands, mask) = (self.values(operands)?, self.value(mask)?);
        Ok(self.guarded_division(op, operands, mask))
    }

    pub(super) fn guarded_division(&mut self, op: Op, [dividend, mut divisor]: [Value; 2], mask: Value) -> Value {
        let vt = self.dag.vt(divisor);
        let lane = |lane| self.dag.constant_lane(divisor, lane as usize).or_else(|| self.dag.signed(divisor));
        if !(0..vt.min_lanes()).all(|at| lane(at).is_some_and(|number| !matches!(number, 0 | -1))) {
            let one = self.dag.int(vt, 1);
            let op = if self.dag.vt(mask).is_vector() { Op::VSelect } else { Op::Select };
            divisor = self.dag.op_with_flags(op, vt, &[mask, divisor, one], Flags::GUARD);
        }
        self.dag.binary(op, dividend, divisor)
    }

    pub(super) fn reduce(&mut self, inst: Inst, join: Op, arguments: &[Operand]) -> Result<Value> {
        let vector = self.value(arguments[arguments.len() - 1])?;
        let mask = self.body.mask(inst).filter(|mask| mask.ty.is_vector()).map(|mask| self.value(mask)).transpose()?;
        let start = if let &[start, _] = arguments { Some(self.value(start)?) } else { None };
        Ok(self.reduce_lanes(join, start, vector, mask, self.body.instructions[inst].flags))
    }

    /// Inactive lanes hold the identity.
    pub(super) fn reduce_lanes(
        &mut self,
        join: Op,
        start: Option<Value>,
        mut vector: Value,
        mask: Option<Value>,
        flags: Flags,
    ) -> Value {
        let vt = self.dag.vt(vector);
        if let Some(mask) = mask {
            let identity = self.identity(join, vt, flags);
            vector = self.dag.select(mask, vector, identity);
        }
        if self.dag.is_strict && vt.is_float() {
            return self.strict_reduction(join, start, vector);
        }
        let payload = Payload::reduction(join);
        if let Some(start) = start.filter(|_| matches!(join, Op::FAdd | Op::FMul) && !flags.has(Flags::REASSOCIATE)) {
            return self.dag.node(Op::ReduceInOrder, vt.element(), &[start, vector], payload, flags);
        }
        let joined = self.dag.node(Op::Reduce, vt.element(), &[vector], payload, flags);
        start.map_or(joined, |start| self.dag.op_with_flags(join, vt.element(), &[start, joined], flags))
    }

    fn identity(&mut self, join: Op, vt: Vt, flags: Flags) -> Value {
        match (join, join.float_identity(flags)) {
            (_, Some(number)) => self.float(vt, number),
            (Op::And | Op::UMin, _) => self.dag.int(vt, -1),
            (Op::SMax | Op::SMin, _) => {
                let least = base::Wide::from_i64(vt.bits(), 1).shifted_left(vt.bits() - 1);
                self.bit_pattern(vt, &if join == Op::SMax { least } else { least.not() })
            }
            _ => self.dag.int(vt, (join == Op::Mul).into()),
        }
    }

    fn all_on(&mut self, mask: Option<Value>, vt: Vt) -> Value {
        mask.unwrap_or_else(|| self.dag.int(vt.with_bits(1), -1))
    }

    pub(super) fn masked_load(&mut self, address: Value, mask: Option<Value>, fill: Value, access: Access) -> Value {
        match mask.filter(|&mask| self.dag.signed(mask) != Some(-1)) {
            Some(mask) => self.dag.memory(Op::MaskedLoad, access.memory, &[address, mask, fill], access),
            None => self.dag.load(access.memory, address, access),
        }
    }

    #[inline]
    pub(super) fn masked_store(&mut self, value: Value, address: Value, mask: Option<Value>, access: Access) {
        match mask.filter(|&mask| self.dag.signed(mask) != Some(-1)) {
            mask if self.dag.has_scalable && self.store_records(value, address, mask, access) => return,
            Some(mask) => self.dag.memory(Op::MaskedStore, Vt::NONE, &[value, address, mask], access),
            None => self.dag.store(value, address, access),
        };
    }

    pub(super) fn gather(&mut self, addresses: Value, mask: Option<Value>, fill: Value, access: Access) -> Value {
        let vt = access.memory;
        let lanes = self.lanes(addresses);
        if !access.volatile {
            if let Some(first) = self.contiguous(lanes, vt.element().bytes()) {
                return self.masked_load(first, mask, fill, access);
            }
            if mask.is_none()
                && let Some(only) = self.contiguous(lanes, 0)
            {
                let element = self.dag.load(vt.element(), only, access.piece(vt.element(), 0));
                return self.dag.splat_like(element, vt);
            }
        }
        let mask = self.all_on(mask, vt);
        if let Some(stride) = self.scalable_stride(lanes) {
            return self.strided(true, fill, [lanes.base, stride, mask], access);
        }
        self.dag.memory(
            Op::Gather,
            vt,
            &[lanes.base, lanes.indices, mask, fill],
            Access { scale: lanes.scale, ..access },
        )
    }

    pub(super) fn scatter(&mut self, value: Value, addresses: Value, mask: Option<Value>, access: Access) {
        let vt = access.memory;
        let lanes = self.lanes(addresses);
        if !access.volatile
            && let Some(first) = self.contiguous(lanes, vt.element().bytes())
        {
            return self.masked_store(value, first, mask, access);
        }
        let operands = [value, lanes.base, lanes.indices, self.all_on(mask, vt)];
        self.dag.memory(Op::Scatter, Vt::NONE, &operands, Access { scale: lanes.scale, ..access });
    }

    /// `llvm.masked.*`. Before LLVM 22 the alignment was an argument, and since then it is an attribute.
    pub(super) fn masked_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        call: &Call<'_>,
        arguments: &[Operand],
    ) -> Result<Values> {
        let is_load = matches!(intrinsic, Intrinsic::MaskedLoad | Intrinsic::Gather | Intrinsic::ExpandLoad);
        let at = usize::from(!is_load);
        let last = arguments.len() - 1;
        let (data, mask) =
            if is_load { (arguments[last], arguments[last - 1]) } else { (arguments[0], arguments[last]) };
        let vt = self.vt(data.ty);
        if !vt.bits().is_multiple_of(8) {
            return unsupported("masked accesses to elements that are not whole bytes");
        }
        let stated =
            self.scope.integer(arguments[at + 1]).filter(|&align| align > 0).map(|it| it.trailing_zeros() as u8);
        let align_log2 = stated.or(self.body.argument_attributes(call)[at].align_log2).unwrap_or(0);
        let access = self.access(vt, arguments[at].ty, Memory { align_log2, ..Memory::default() });
        let address = self.pointer(arguments[at])?;
        let [data, mask] = self.values(&[data, mask])?;
        let mut results = Values::new();
        match intrinsic {
            Intrinsic::MaskedLoad => results.push(self.masked_load(address, Some(mask), data, access)),
            Intrinsic::MaskedStore => self.masked_store(data, address, Some(mask), access),
            Intrinsic::Gather => results.push(self.gather(address, Some(mask), data, access)),
            Intrinsic::Scatter => self.scatter(data, address, Some(mask), access),
            _ if vt.is_scalable() => results = self.packed_access(is_load, [data, address, mask], access),
            Intrinsic::ExpandLoad => results.push(self.expanding_load(address, mask, data, access)),
            _ => self.compressing_store(data, address, mask, access),
        }
        Ok(results)
    }
}
