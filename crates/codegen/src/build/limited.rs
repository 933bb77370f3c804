//! `llvm.vp.*`: operations on the lanes that are in a mask and below a length.
//!
//! The length becomes a part of the mask, where a pattern can find it again. Inactive lanes are mostly poison, so only
//! accesses, divisions, merges and reductions look at either.

use base::Result;
use ir::{Call, Inst, Intrinsic, Limited, Memory, Operand};
use ops::{Access, Extension, Flags, Op, Vt};

use super::{Builder, unsupported};
use crate::dag::lanes::{lane_count, lanes_below};
use crate::dag::{Emit, Payload, Value, Values};

impl Builder<'_, '_> {
    /// The lanes of `mask` that are below `length`.
    fn active_lanes(&mut self, mask: Operand, length: Operand) -> Result<Value> {
        let [mask, length] = self.values(&[mask, length])?;
        let length = self.lane_number(length);
        let vt = self.dag.vt(mask);
        let first = lanes_below(self.dag, vt, length);
        Ok(self.dag.binary(Op::And, mask, first))
    }

    /// An unsigned number with the type of a pointer.
    pub(super) fn lane_number(&mut self, number: Value) -> Value {
        let bits = self.dag.vt(number).bits();
        let wide = self.dag.as_op(number, Op::Truncate).map(|[wide]| wide);
        let wide = wide.filter(|&wide| self.dag.fits_unsigned(wide, bits)).unwrap_or(number);
        self.dag.resize(wide, self.dag.pointer, Extension::Zero)
    }

    /// One generic operation.
    pub(super) fn predicated(&mut self, inst: Inst, op: Op, arguments: &[Operand]) -> Result<Value> {
        let instruction = &self.body.instructions[inst];
        let (operands, active) = arguments.split_at(arguments.len() - 2);
        let vt = self.vt(instruction.ty);
        let count = operands.iter().filter(|it| it.ty.is_vector()).count();
        if count == 0 {
            return unsupported("`llvm.vp.*` on scalars");
        }
        let mut values: [Value; 3] = self.values(operands)?;
        match op {
            Op::SignExtend => return Ok(self.dag.resize(values[0], vt, Extension::Sign)),
            Op::ZeroExtend | Op::Truncate => return Ok(self.dag.resize(values[0], vt, Extension::Zero)),
            Op::FpExtend | Op::FpRound => return Ok(self.convert(values[0], vt)),
            Op::SDiv | Op::UDiv | Op::SRem | Op::URem => {
                let is_active = self.active_lanes(active[0], active[1])?;
                return Ok(self.guarded_division(op, [values[0], values[1]], is_active));
            }
            Op::Fshl | Op::Fshr if values[0] == values[1] => {
                values[1] = values[2];
                return Ok(self.dag.op(if op == Op::Fshl { Op::Rotl } else { Op::Rotr }, vt, &values[..2]));
            }
            _ => {}
        }
        Ok(self.operation(op, vt, &values[..count], instruction.flags))
    }

    pub(super) fn limited(
        &mut self,
        inst: Inst,
        call: &Call<'_>,
        limited: Limited,
        arguments: &[Operand],
    ) -> Result<Values> {
        let ir::Instruction { ty, flags, .. } = self.body.instructions[inst];
        let (vt, last) = (self.vt(ty), arguments.len() - 1);
        let [first, second, third] = self.values(arguments)?;
        let result = match limited {
            Limited::Merge => {
                let is_active = self.active_lanes(arguments[0], arguments[last])?;
                self.dag.select(is_active, second, third)
            }
            Limited::Select => self.dag.select(first, second, third),
            Limited::Compare(code) => self.dag.node(Op::SetCc, vt, &[first, second], Payload::condition(code), flags),
            Limited::Splat => self.dag.splat_like(first, vt),
            Limited::IsFpClass => self.is_class(first, self.scope.integer(arguments[1]).unwrap_or(0)),
            Limited::Math(name) => return self.float_intrinsic(Intrinsic::Math(name), &[vt], &[first]),
            Limited::Reduce(join) => {
                let is_active = self.active_lanes(arguments[2], arguments[3])?;
                self.reduce_lanes(join, Some(first), second, Some(is_active), flags)
            }
            Limited::CountTrailingLanes => {
                let [is_active, length] = [self.active_lanes(arguments[2], arguments[3])?, self.value(arguments[3])?];
                self.first_set_lane(vt, first, is_active, length)
            }
            Limited::Reverse => {
                let length = self.lane_number(third);
                self.movement(Op::ReverseFirst, vt, &[first, length])
            }
            Limited::Splice => self.limited_splice([first, second, third], arguments[4])?,
            _ => return self.limited_access(call, limited, vt, arguments),
        };
        Ok(Values::from_slice(&[result]))
    }

    /// The first vector's lanes move to its end, where those of the second follow.
    fn limited_splice(&mut self, [first, second, start]: [Value; 3], length: Operand) -> Result<Value> {
        let vt = self.dag.vt(first);
        let length = self.value(length)?;
        let [length, nothing, count] = [self.lane_number(length), self.dag.undef(vt), lane_count(self.dag, vt)];
        let at_end = self.movement(Op::Splice, vt, &[nothing, first, length]);
        let origin = if self.dag.signed(start) < Some(0) { count } else { self.dag.binary(Op::Sub, count, length) };
        let start = self.dag.resize(start, self.dag.pointer, Extension::Sign);
        let start = self.dag.binary(Op::Add, origin, start);
        Ok(self.movement(Op::Splice, vt, &[at_end, second, start]))
    }

    fn limited_access(&mut self, call: &Call<'_>, kind: Limited, result: Vt, arguments: &[Operand]) -> Result<Values> {
        let is_load = result != Vt::NONE;
        let (at, last) = (usize::from(!is_load), arguments.len() - 1);
        let data = if is_load { self.dag.undef(result) } else { self.value(arguments[0])? };
        let vt = self.dag.vt(data);
        if !vt.bits().is_multiple_of(8) {
            return unsupported("masked accesses to elements that are not whole bytes");
        }
        let natural = vt.element().bytes().trailing_zeros() as u8;
        let align_log2 = self.body.argument_attributes(call)[at].align_log2.unwrap_or(natural);
        let access = self.access(vt, arguments[at].ty, Memory { align_log2, ..Memory::default() });
        let address = self.pointer(arguments[at])?;
        let mask = self.active_lanes(arguments[last - 1], arguments[last])?;
        let mut results = Values::new();
        match kind {
            Limited::Load => results.push(self.masked_load(address, Some(mask), data, access)),
            Limited::Store => self.masked_store(data, address, Some(mask), access),
            Limited::Gather => results.push(self.gather(address, Some(mask), data, access)),
            Limited::Scatter => self.scatter(data, address, Some(mask), access),
            _ => {
                let stride = self.value(arguments[at + 1])?;
                let stride = self.dag.resize(stride, self.dag.pointer, Extension::Sign);
                let node = self.strided(is_load, data, [address, stride, mask], access);
                results.extend(is_load.then_some(node));
            }
        }
        Ok(results)
    }

    /// `place` is the address, the stride and the mask.
    pub(super) fn strided(&mut self, is_load: bool, data: Value, place: [Value; 3], access: Access) -> Value {
        let [address, stride, mask] = place;
        self.dag.has_scalable = true;
        match is_load {
            true => self.dag.memory(Op::StridedLoad, access.memory, &[address, stride, mask, data], access),
            false => self.dag.memory(Op::StridedStore, Vt::NONE, &[data, address, stride, mask], access),
        }
    }

    /// A node that only the legalizer's part for scalable vectors knows, though its type may be fixed.
    pub(super) fn movement(&mut self, op: Op, vt: Vt, operands: &[Value]) -> Value {
        self.dag.has_scalable = true;
        self.dag.op_with_flags(op, vt, operands, Flags::NONE)
    }
}
