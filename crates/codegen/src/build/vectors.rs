//! Moving lanes: insertions, shuffles, and the intrinsics that are shuffles.

use base::Result;
use ir::{Intrinsic, Operand, Type};
use ops::{CondCode, Extension, Flags, Op, Vt};
use smallvec::SmallVec;

use super::Builder;
use crate::dag::lanes::steps;
use crate::dag::{Emit, Value};
use crate::dag::{Payload, Values};

type LaneNumbers = SmallVec<[i64; 32]>;

impl Builder<'_, '_> {
    pub(super) fn insert_element(&mut self, vector: Value, scalar: Value, lane: Value) -> Value {
        let vt = self.dag.vt(vector);
        if vt.is_scalable() {
            let lane = self.lane_number(lane);
            return self.dag.op(Op::InsertElement, vt, &[vector, scalar, lane]);
        }
        let known = self.dag.unsigned(lane);
        if known.is_some_and(|lane| lane >= vt.lanes().into()) {
            return self.dag.undef(vt);
        }
        let lane = self.dag.resize(lane, self.dag.pointer, Extension::Zero);
        let is_last = self.dag.unsigned(lane) == Some(u64::from(vt.lanes()) - 1);
        match is_last.then(|| self.inserted_lanes(vector)).flatten() {
            Some(mut scalars) => {
                scalars.push(scalar);
                self.dag.op(Op::BuildVector, vt, &scalars)
            }
            None => self.dag.op(Op::InsertElement, vt, &[vector, scalar, lane]),
        }
    }

    /// All lanes but the last, if the vector was just made by inserting them in order.
    fn inserted_lanes(&self, mut vector: Value) -> Option<Vec<Value>> {
        let lanes = (0..u64::from(self.dag.vt(vector).lanes()) - 1).rev().map(|lane| {
            let [before, scalar, at] = self.dag.as_op(vector, Op::InsertElement)?;
            let is_next = self.dag.unsigned(at) == Some(lane) && self.dag[vector].block == self.dag.current;
            vector = before;
            is_next.then_some(scalar)
        });
        let mut scalars: Vec<Value> = lanes.collect::<Option<_>>()?;
        scalars.reverse();
        Some(scalars)
    }

    pub(super) fn shuffle(&mut self, operands: &[Operand]) -> Result<Value> {
        let [first, second] = self.values(operands)?;
        if operands[2].ty.is_scalable() {
            let inserted =
                self.dag.as_op(first, Op::InsertElement).filter(|&[_, _, at]| self.dag.signed(at) == Some(0));
            let scalar = inserted.map_or_else(|| self.dag.extract(first, 0), |[_, scalar, _]| scalar);
            return Ok(self.dag.splat_like(scalar, self.vt(operands[2].ty)));
        }
        let scope = self.scope;
        let lane = |at: u32| scope.element(operands[2], at.into()).and_then(|lane| scope.integer(lane)).unwrap_or(-1);
        let lanes: LaneNumbers = (0..operands[2].ty.lanes()).map(lane).collect();
        // This is how the IR spells a splat.
        if let Some([_, scalar, at]) = self.dag.as_op(first, Op::InsertElement)
            && lanes.iter().all(|&lane| lane < 0 || Some(lane) == self.dag.signed(at))
        {
            return Ok(self.dag.splat(scalar, lanes.len() as u32));
        }
        Ok(self.dag.shuffle(first, second, &lanes))
    }

    pub(super) fn rearrange(
        &mut self,
        first: Value,
        second: Option<Value>,
        count: u32,
        source: impl Fn(i64) -> i64,
    ) -> Value {
        let second = second.unwrap_or_else(|| self.dag.undef(self.dag.vt(first)));
        self.dag.shuffle(first, second, &(0..count.into()).map(source).collect::<LaneNumbers>())
    }

    /// The lanes of the fields in turn. Each shuffle brings one more in.
    fn interleave(&mut self, vt: Vt, fields: &[Operand]) -> Result<Value> {
        let [first, second] = self.values(fields)?;
        let (count, each) = (fields.len() as i64, i64::from(self.dag.vt(first).lanes()));
        let source = |lane: i64| if lane % count < 2 { lane / count + lane % count * each } else { -1 };
        let mut all = self.rearrange(first, Some(second), vt.lanes(), source);
        for (position, &field) in (2..).zip(&fields[2..]) {
            let field = self.value(field)?;
            let spread = self.rearrange(field, None, vt.lanes(), |lane| lane / count);
            all = self.rearrange(all, Some(spread), vt.lanes(), |lane| {
                lane + if lane % count == position { count * each } else { 0 }
            });
        }
        Ok(all)
    }

    pub(super) fn vector_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Operand]) -> Result<Values> {
        if self.scope.is_scalable(ty) || arguments.iter().any(|argument| argument.ty.is_scalable()) {
            return self.scalable_intrinsic(intrinsic, ty, arguments);
        }
        let [first, second, _] = self.values(arguments)?;
        let vt = self.vt(ty);
        let immediate = arguments.last().and_then(|&last| self.scope.integer(last));
        let constant = || immediate.expect("the intrinsic's signature asks for a constant");
        let count = arguments.first().map_or(0, |argument| i64::from(argument.ty.lanes()));
        let result =
            match intrinsic {
                Intrinsic::Reverse => self.rearrange(first, None, vt.lanes(), |lane| count - 1 - lane),
                Intrinsic::Splice => {
                    self.rearrange(first, Some(second), vt.lanes(), |lane| constant().rem_euclid(count) + lane)
                }
                Intrinsic::ExtractVector => self.rearrange(first, None, vt.lanes(), |lane| constant() + lane),
                Intrinsic::InsertVector => {
                    let part = constant()..constant() + i64::from(arguments[1].ty.lanes());
                    let moved = self.rearrange(second, None, vt.lanes(), |lane| {
                        if part.contains(&lane) { lane - part.start } else { -1 }
                    });
                    self.rearrange(first, Some(moved), vt.lanes(), |lane| {
                        if part.contains(&lane) { count + lane } else { lane }
                    })
                }
                Intrinsic::Interleave(_) => self.interleave(vt, arguments)?,
                Intrinsic::Deinterleave(fields) => {
                    let fields = i64::from(fields);
                    let field = |own| self.rearrange(first, None, (count / fields) as u32, |lane| fields * lane + own);
                    return Ok((0..fields).map(field).collect());
                }
                Intrinsic::ActiveLaneMask => {
                    let start = self.dag.splat(first, vt.lanes());
                    let end = self.dag.splat(second, vt.lanes());
                    let numbers = self.dag.vt(start);
                    let steps = steps(self.dag, numbers);
                    let positions = self.dag.binary(Op::UAddSat, start, steps);
                    self.dag.compare(CondCode::Ult, positions, end)
                }
                Intrinsic::CountTrailingLanes => {
                    let numbers = vt.with_lanes(count as u32);
                    let is_set = self.dag.compare_with(CondCode::Ne, first, 0);
                    let steps = steps(self.dag, numbers);
                    let none = self.dag.int(numbers, count);
                    let candidates = self.dag.select(is_set, steps, none);
                    self.dag.node(Op::Reduce, vt, &[candidates], Payload::reduction(Op::UMin), Flags::NONE)
                }
                _ => steps(self.dag, vt),
            };
        Ok(Values::from_slice(&[result]))
    }
}
