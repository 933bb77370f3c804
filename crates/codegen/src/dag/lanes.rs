//! Nodes about the lanes of a vector, whether their number is fixed or only the running CPU knows it.

use ops::{CondCode, Extension, Op, Vt};
use smallvec::SmallVec;

use super::{Dag, Emit, Jump, Value, Values};
use crate::function::Block;

/// `number` times `vscale`.
pub fn times_vscale(out: &mut impl Emit, number: i64) -> Value {
    let factor = out.index(number);
    if number == 0 { factor } else { out.unary(Op::VScale, factor) }
}

/// A number that grows with `vscale` if `vt` does.
pub fn scaled_like(out: &mut impl Emit, vt: Vt, number: u32) -> Value {
    if vt.is_scalable() { times_vscale(out, number.into()) } else { out.index(number.into()) }
}

pub fn lane_count(out: &mut impl Emit, vt: Vt) -> Value {
    scaled_like(out, vt, vt.min_lanes())
}

/// 0, 1, 2 and so on.
pub fn steps(out: &mut impl Emit, vt: Vt) -> Value {
    if vt.is_scalable() {
        return out.op(Op::StepVector, vt, &[]);
    }
    let lanes: SmallVec<[Value; 16]> = (0..vt.lanes()).map(|lane| out.int(vt.element(), lane.into())).collect();
    out.op(Op::BuildVector, vt, &lanes)
}

/// The mask for a `vt` whose first `count` lanes are on. It has at least so many.
pub fn lanes_below(out: &mut impl Emit, vt: Vt, count: Value) -> Value {
    let count = out.resize(count, out.dag().pointer, Extension::Zero);
    if vt.is_scalable() { out.op(Op::LanesBelow, vt.with_bits(1), &[count]) } else { compare_steps(out, vt, count) }
}

/// The same by comparing the number of each lane.
pub fn compare_steps(out: &mut impl Emit, vt: Vt, count: Value) -> Value {
    let count = out.resize(count, Vt::I32, Extension::Zero);
    let [positions, ends] = [steps(out, vt.with_bits(32)), out.splat_like(count, vt)];
    out.compare(CondCode::Ult, positions, ends)
}

/// The lane of a vector at a variable index.
pub fn lane_at(out: &mut impl Emit, vector: Value, index: Value) -> Value {
    out.op(Op::ExtractElement, out.type_of(vector).element(), &[vector, index])
}

pub fn with_lane_at(out: &mut impl Emit, vector: Value, scalar: Value, index: Value) -> Value {
    out.op(Op::InsertElement, out.type_of(vector), &[vector, scalar, index])
}

/// What `then` gives if `condition` holds, and else `otherwise`, with a branch between them.
pub fn if_else<E: Emit>(
    out: &mut E,
    condition: Value,
    otherwise: &[Value],
    then: impl FnOnce(&mut E) -> Values,
) -> Values {
    let (active, []) = out.block([]);
    let (done, results) = block_like(out, otherwise);
    out.branch(condition, Jump::to(active, &[]), Jump::to(done, otherwise));
    out.enter(active);
    let made = then(out);
    out.jump(done, &made);
    out.enter(done);
    results
}

/// A block with a parameter for each of the values.
fn block_like(out: &mut impl Emit, values: &[Value]) -> (Block, Values) {
    let types: SmallVec<[Vt; 4]> = values.iter().map(|&value| out.type_of(value)).collect();
    let block = out.dag_mut().add_block(&types);
    (block, Values::from_slice(out.dag().parameters(block)))
}

/// A loop with a round for each lane, in order. Its body is what is made between `open` and `close`.
pub struct LaneLoop {
    pub index: Value,
    /// What the round before has left.
    pub carried: Values,
    head: Block,
    count: Value,
}

impl LaneLoop {
    pub fn open(out: &mut impl Emit, vt: Vt, start: &[Value]) -> Self {
        let count = lane_count(out, vt);
        let mut arguments = Values::from_slice(start);
        arguments.push(out.index(0));
        let (head, mut carried) = block_like(out, &arguments);
        out.jump(head, &arguments);
        out.enter(head);
        Self { index: carried.pop().expect("the index is the last parameter"), carried, head, count }
    }

    /// Gives what the last round has left.
    pub fn close(self, out: &mut impl Emit, left: &[Value]) -> Values {
        let next = out.with(Op::Add, self.index, 1);
        let goes_on = out.compare(CondCode::Ult, next, self.count);
        let (done, results) = block_like(out, left);
        let arguments: Values = left.iter().copied().chain([next]).collect();
        out.branch(goes_on, Jump::to(self.head, &arguments).weighing(128), Jump::to(done, left));
        out.enter(done);
        results
    }
}

/// The vector of type `vt` whose lanes `compute` makes of those of the operands, in a loop.
pub fn map_lanes<E: Emit>(
    out: &mut E,
    vt: Vt,
    operands: &[Value],
    compute: impl FnOnce(&mut E, &[Value]) -> Value,
) -> Value {
    let nothing = out.undef(vt);
    let each = LaneLoop::open(out, vt, &[nothing]);
    let scalars: Values = operands.iter().map(|&operand| lane_at(out, operand, each.index)).collect();
    let scalar = compute(out, &scalars);
    let so_far = with_lane_at(out, each.carried[0], scalar, each.index);
    each.close(out, &[so_far])[0]
}

/// Joins the lanes of a vector in order, after `start` if there is one, in a loop.
pub fn fold_lanes<E: Emit>(
    out: &mut E,
    start: Option<Value>,
    vector: Value,
    join: impl FnOnce(&mut E, Value, Value) -> Value,
) -> Value {
    let vt = out.type_of(vector);
    let first = start.unwrap_or_else(|| out.undef(vt.element()));
    let each = LaneLoop::open(out, vt, &[first]);
    let lane = lane_at(out, vector, each.index);
    let total = if start.is_some() {
        join(out, each.carried[0], lane)
    } else {
        let is_later = out.compare_with(CondCode::Ne, each.index, 0);
        if_else(out, is_later, &[lane], |out| Values::from_slice(&[join(out, each.carried[0], lane)]))[0]
    };
    each.close(out, &[total])[0]
}

impl Dag {
    /// The count beyond which a mask is certainly off, and what else it depends on.
    pub fn length_of_mask(&self, mask: Value) -> Option<(Value, Option<Value>)> {
        let count = |mask| self.as_op(mask, Op::LanesBelow).map(|[count]| count);
        match self.as_op(mask, Op::And) {
            Some([rest, first]) => Some((count(first)?, Some(rest))),
            None => Some((count(mask)?, None)),
        }
    }
}
