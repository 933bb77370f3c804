//! The intrinsics that move or count the lanes of a vector of any length, and the accesses to interleaved records.

use base::Result;
use ir::{Intrinsic, Operand, Type};
use ops::{Access, CondCode, Extension, Flags, Op, Vt};

use super::{Builder, unsupported};
use crate::dag::lanes::{LaneLoop, if_else, lane_at, lane_count, lanes_below, steps, times_vscale, with_lane_at};
use crate::dag::{Emit, Payload, Value, Values};
use crate::patterns::{Anything, Matcher, View};

/// How many nodes may lie between a load and the `deinterleave` that takes it in.
const NEAR: usize = 64;

impl Builder<'_, '_> {
    /// `number`, times `vscale` if `ty` is scalable.
    pub(super) fn in_units_of(&mut self, ty: Type, number: u64) -> Value {
        if self.scope.is_scalable(ty) { times_vscale(self.dag, number as i64) } else { self.dag.index(number as i64) }
    }

    /// The intrinsics that are shuffles if their vectors have a fixed length.
    pub(super) fn scalable_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        arguments: &[Operand],
    ) -> Result<Values> {
        let values = arguments.iter().map(|&argument| self.value(argument)).collect::<Result<Values>>()?;
        let vt = self.vt(ty);
        let constant = arguments.last().and_then(|&last| self.scope.integer(last)).unwrap_or(0);
        let result = match intrinsic {
            Intrinsic::Reverse => self.dag.op(Op::Reverse, vt, &values),
            Intrinsic::Splice => {
                let distance = self.dag.index(constant.abs());
                self.slide([values[0], values[1]], distance, constant < 0)
            }
            Intrinsic::ExtractVector | Intrinsic::InsertVector => {
                let op = if values.len() == 2 { Op::ExtractSubvector } else { Op::InsertSubvector };
                let first = self.dag.index(constant);
                self.dag.op(op, vt, &[&values[..values.len() - 1], &[first]].concat())
            }
            Intrinsic::Interleave(_) => self.dag.op(Op::Interleave, vt, &values),
            Intrinsic::Deinterleave(count) => return Ok(self.fields(arguments[0], values[0], count.into())),
            Intrinsic::ActiveLaneMask if self.dag.vt(values[0]) <= self.dag.pointer => {
                let bounds = [values[0], values[1]].map(|bound| self.lane_number(bound));
                self.dag.op(Op::ActiveLaneMask, vt, &bounds)
            }
            Intrinsic::ActiveLaneMask => {
                let count = lane_count(self.dag, vt);
                let count = self.dag.resize(count, self.dag.vt(values[0]), Extension::Zero);
                let left = self.dag.binary(Op::USubSat, values[1], values[0]);
                let length = self.dag.binary(Op::UMin, left, count);
                lanes_below(self.dag, vt, length)
            }
            Intrinsic::CountTrailingLanes => {
                let shape = self.dag.vt(values[0]);
                let [all, count] = [self.dag.int(shape.with_bits(1), -1), lane_count(self.dag, shape)];
                self.first_set_lane(vt, values[0], all, count)
            }
            _ => steps(self.dag, vt),
        };
        Ok(Values::from_slice(&[result]))
    }

    /// Those that are built alike for any length.
    pub(super) fn lane_intrinsic(
        &mut self,
        inst: ir::Inst,
        intrinsic: Intrinsic,
        arguments: &[Operand],
    ) -> Result<Values> {
        let ir::Instruction { ty, flags, .. } = self.body.instructions[inst];
        let vt = self.vt(ty);
        let [first, second, third] = self.values(arguments)?;
        let result = match intrinsic {
            Intrinsic::VScale => {
                self.dag.has_scalable = true;
                let vscale = times_vscale(self.dag, 1);
                self.dag.resize(vscale, vt, Extension::Zero)
            }
            Intrinsic::VectorLength => self.vector_length(vt, [first, second, third]),
            Intrinsic::Slide { is_from_end } => self.slide([first, second], third, is_from_end),
            Intrinsic::PartialReduce(op) => self.partial_reduction(op, first, second, flags),
            Intrinsic::Compress => self.compress_by_loop(first, second, third),
            Intrinsic::LastActive => self.last_active(first, second, third),
            Intrinsic::Histogram(op) => return Ok(self.histogram(op, first, second, third)),
            _ => unreachable!("{intrinsic:?} has nothing to do with lanes"),
        };
        Ok(Values::from_slice(&[result]))
    }

    fn vector_length(&mut self, vt: Vt, [count, lanes, is_scalable]: [Value; 3]) -> Value {
        let lanes = self.lane_number(lanes);
        let (count, pointer) = match self.dag.pointer {
            pointer if self.dag.vt(count) > pointer => {
                let most = self.dag.ones(self.dag.vt(count), pointer.bits());
                (self.dag.binary(Op::UMin, count, most), pointer)
            }
            pointer => (count, pointer),
        };
        let count = self.lane_number(count);
        let op = if self.dag.signed(is_scalable) == Some(0) { Op::UMin } else { Op::VectorLength };
        let length = self.movement(op, pointer, &[count, lanes]);
        self.dag.resize(length, vt, Extension::Zero)
    }

    fn slide(&mut self, [first, second]: [Value; 2], distance: Value, is_from_end: bool) -> Value {
        let vt = self.dag.vt(first);
        let [mut distance, count] = [self.lane_number(distance), lane_count(self.dag, vt)];
        if self.dag.unsigned(distance).is_none_or(|distance| distance > vt.min_lanes().into()) {
            distance = self.dag.binary(Op::UMin, distance, count);
        }
        let start = if is_from_end { self.dag.binary(Op::Sub, count, distance) } else { distance };
        self.movement(Op::Splice, vt, &[first, second, start])
    }

    fn partial_reduction(&mut self, op: Op, start: Value, long: Value, flags: Flags) -> Value {
        let (vt, whole) = (self.dag.vt(start), self.dag.vt(long));
        if let Some(sums) = (op == Op::Add && vt.is_scalable()).then(|| self.grouped_products(vt, long)).flatten() {
            return self.dag.binary(Op::Add, start, sums);
        }
        (0..whole.min_lanes()).step_by(vt.min_lanes() as usize).fold(start, |sum, first| {
            let part = if vt.is_scalable() {
                let first = self.dag.index(first.into());
                self.dag.op(Op::ExtractSubvector, vt, &[long, first])
            } else {
                self.rearrange(long, None, vt.lanes(), |lane| i64::from(first) + lane)
            };
            self.operation(op, vt, &[sum, part], flags)
        })
    }

    /// The sums of neighbours among `terms`, if those are extended lanes or their products, and a pattern covers that.
    fn grouped_products(&mut self, vt: Vt, terms: Value) -> Option<Value> {
        let factors: Option<[Value; 2]> = self.dag.as_op(terms, Op::Mul);
        let first = factors.map_or(terms, |factors| factors[0]);
        let kinds = [(Op::ZeroExtend, Op::GroupDotU), (Op::SignExtend, Op::GroupDotS)];
        let (extension, op) = kinds.into_iter().find(|kind| self.dag[first].op == kind.0)?;
        let left = self.dag.operand(first, 0);
        let narrow = self.dag.vt(left);
        let right = match factors {
            Some([_, second]) => self.dag.as_op(second, extension).map(|[right]| right)?,
            None => self.dag.int(narrow, 1),
        };
        (self.dag.vt(right) == narrow && self.rules.is_legal(narrow) && self.rules.is_legal(vt)).then_some(())?;
        let trial = self.dag.make(op, vt, &[left, right], Payload::NONE, Flags::NONE);
        let view = View { dag: self.dag, features: self.rules.features, uses: None };
        Matcher::default().run(self.target, &view, &Anything, self.rules.starts(self.dag, trial)[0], trial)?;
        Some(self.dag.op(op, vt, &[left, right]))
    }

    /// The number of the first active lane that is not zero, or else `none`.
    pub(super) fn first_set_lane(&mut self, vt: Vt, vector: Value, active: Value, none: Value) -> Value {
        let numbers = self.dag.vt(vector).with_bits(32);
        let is_set = if numbers.with_bits(1) == self.dag.vt(vector) {
            vector
        } else {
            self.dag.compare_with(CondCode::Ne, vector, 0)
        };
        let is_set = self.dag.binary(Op::And, is_set, active);
        let none = self.dag.resize(none, Vt::I32, Extension::Zero);
        let [own, none] = [steps(self.dag, numbers), self.dag.splat_like(none, numbers)];
        let candidates = self.dag.select(is_set, own, none);
        let least = self.dag.node(Op::Reduce, Vt::I32, &[candidates], Payload::reduction(Op::UMin), Flags::NONE);
        self.dag.resize(least, vt, Extension::Zero)
    }

    fn last_active(&mut self, vector: Value, mask: Value, none: Value) -> Value {
        let numbers = self.dag.vt(vector).with_bits(32);
        let [own, zero] = [steps(self.dag, numbers), self.dag.int(numbers, 0)];
        let candidates = self.dag.select(mask, own, zero);
        let last = self.dag.node(Op::Reduce, Vt::I32, &[candidates], Payload::reduction(Op::UMax), Flags::NONE);
        let last = self.lane_number(last);
        let any = self.dag.node(Op::Reduce, Vt::I1, &[mask], Payload::reduction(Op::Or), Flags::NONE);
        let lane = lane_at(self.dag, vector, last);
        self.dag.select(any, lane, none)
    }

    /// Runs `body` for each active lane, with its index and with what the last one has left.
    fn over_active_lanes(
        &mut self,
        mask: Value,
        start: &[Value],
        body: impl FnOnce(&mut crate::dag::Dag, Value, &[Value]) -> Values,
    ) -> Values {
        let vt = self.dag.vt(mask);
        let each = LaneLoop::open(self.dag, vt, start);
        let is_on = lane_at(self.dag, mask, each.index);
        let left = if_else(self.dag, is_on, &each.carried, |dag| body(dag, each.index, &each.carried));
        each.close(self.dag, &left)
    }

    fn compress_by_loop(&mut self, vector: Value, mask: Value, rest: Value) -> Value {
        let first = self.dag.index(0);
        self.over_active_lanes(mask, &[rest, first], |dag, index, carried| {
            let lane = lane_at(dag, vector, index);
            Values::from_slice(&[with_lane_at(dag, carried[0], lane, carried[1]), dag.with(Op::Add, carried[1], 1)])
        })[0]
    }

    fn histogram(&mut self, op: Op, addresses: Value, operand: Value, mask: Value) -> Values {
        let vt = self.dag.vt(operand);
        let access = Access::new(vt, 1 << vt.bytes().trailing_zeros());
        self.over_active_lanes(mask, &[], |dag, index, _| {
            let address = lane_at(dag, addresses, index);
            let old = dag.load(vt, address, access);
            let new = dag.binary(op, old, operand);
            dag.store(new, address, access);
            Values::new()
        })
    }

    /// `llvm.masked.expandload`, which gives its result, or `llvm.masked.compressstore`.
    pub(super) fn packed_access(&mut self, is_load: bool, [data, first, mask]: [Value; 3], access: Access) -> Values {
        let element = access.memory.element();
        let access = access.piece(element, element.bytes().into());
        let mut left = self.over_active_lanes(mask, &[data, first], |dag, index, carried| {
            let mut vector = carried[0];
            if is_load {
                let lane = dag.load(element, carried[1], access);
                vector = with_lane_at(dag, vector, lane, index);
            } else {
                let lane = lane_at(dag, vector, index);
                dag.store(lane, carried[1], access);
            }
            Values::from_slice(&[vector, dag.offset(carried[1], element.bytes().into())])
        });
        left.truncate(is_load.into());
        left
    }

    /// The vectors of `count` interleaved fields. If they have just been loaded together, they are loaded apart.
    fn fields(&mut self, operand: Operand, whole: Value, count: u32) -> Values {
        let vt = self.dag.vt(whole).with_min_lanes(self.dag.vt(whole).min_lanes() / count);
        let is_private = operand.local().is_some_and(|inst| self.scratch.survey.uses[inst] == 1);
        let Some((address, mask)) = is_private.then(|| self.loaded_records(whole, vt, count)).flatten() else {
            let field = |position: u32| {
                let position = self.dag.index(position.into());
                self.dag.op(Op::Field, vt, &[whole, position])
            };
            return (0..count).map(field).collect();
        };
        let access = segments(self.dag.access(whole), vt, count);
        let first = self.dag.memory(Op::SegmentLoad, vt, &[address, mask], access);
        [first].into_iter().chain((1..count).map(|position| self.dag.result(first, position as usize, vt))).collect()
    }

    /// The address and the mask of the records that a load has read, if it could as well run here.
    fn loaded_records(&mut self, load: Value, vt: Vt, count: u32) -> Option<(Value, Value)> {
        let (address, mask) = match (self.dag[load].op, self.dag.operands(load)) {
            (Op::Load, &[address]) => (address, None),
            (Op::MaskedLoad, &[address, mask, fill]) if self.dag[fill].op == Op::Undef => (address, Some(mask)),
            _ => return None,
        };
        let earlier = self.dag.listed(self.dag.current).iter().rev().take(NEAR);
        let writes = |&&node: &&Value| self.dag.has_effect(node) && self.dag[node].op != Op::SegmentLoad;
        let is_recent = earlier.take_while(|node| !writes(node)).any(|&node| node == load);
        (is_recent && vt.bits().is_multiple_of(8)).then_some(())?;
        Some((address, self.mask_of_records(mask, vt, count)?))
    }

    /// Stores interleaved fields without first interleaving them, if the value is such, and says whether it is.
    pub(super) fn store_records(&mut self, value: Value, address: Value, mask: Option<Value>, access: Access) -> bool {
        if self.dag[value].op != Op::Interleave || !access.is_simple() || !access.memory.bits().is_multiple_of(8) {
            return false;
        }
        let mut operands = Values::from_slice(self.dag.operands(value));
        let (vt, count) = (self.dag.vt(operands[0]), operands.len() as u32);
        let Some(mask) = self.mask_of_records(mask, vt, count) else { return false };
        operands.extend([address, mask]);
        self.dag.memory(Op::SegmentStore, Vt::NONE, &operands, segments(access, vt, count));
        true
    }

    /// The mask with a lane for each record, if `mask` treats all the fields of a record alike.
    fn mask_of_records(&mut self, mask: Option<Value>, vt: Vt, count: u32) -> Option<Value> {
        let Some(mask) = mask else { return Some(self.dag.int(vt.with_bits(1), -1)) };
        match (self.dag[mask].op, self.dag.operands(mask)) {
            (Op::Interleave, all @ &[first, ..]) => (all == &[first; 8][..count as usize]).then_some(first),
            (Op::And, &[left, right]) => {
                let left = self.mask_of_records(Some(left), vt, count)?;
                let right = self.mask_of_records(Some(right), vt, count)?;
                Some(self.dag.binary(Op::And, left, right))
            }
            (Op::LanesBelow, &[length]) => {
                let records = self.quotient(length, count)?;
                Some(lanes_below(self.dag, vt, records))
            }
            _ => None,
        }
    }

    /// The number of which `length` was made by multiplying with `count`.
    fn quotient(&mut self, length: Value, count: u32) -> Option<Value> {
        let product = self.dag.as_op(length, Op::ZeroExtend).map_or(length, |[narrow]| narrow);
        let (op, right) = if count.is_power_of_two() { (Op::Shl, count.ilog2()) } else { (Op::Mul, count) };
        let [factor, constant] = self.dag.as_op(product, op)?;
        let is_exact = self.dag.fits_unsigned(factor, self.dag.vt(factor).bits().saturating_sub(3));
        (is_exact && self.dag.unsigned(constant) == Some(right.into())).then(|| self.lane_number(factor))
    }

    /// Fails for what no calling convention can do with a value whose size is not known.
    pub(super) fn check_passed(&self, attributes: impl IntoIterator<Item = ir::Attributes>) -> Result<()> {
        let is_copied = |it: ir::Attributes| it.marks.has(ir::Marks::BY_VAL) && self.scope.is_scalable(it.pointee);
        if attributes.into_iter().any(is_copied) { unsupported("`byval` for a scalable type") } else { Ok(()) }
    }
}

/// The access to records of `count` fields, from that to all their lanes.
fn segments(whole: Access, field: Vt, count: u32) -> Access {
    Access { scale: count as u8, ..whole.piece(field, field.element().bytes().into()) }
}
