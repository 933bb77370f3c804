//! Moving the stack pointer after the prologue.

use ops::{Access, CondCode, Op};
use target::frame::Purpose;
use target::{Reg, Target};

use super::{set_stack_pointer, stack_pointer};
use crate::dag::{Emit, Jump, Value};
use crate::function::FrameObject;

/// Lowers the stack pointer by at least `bytes`, to a multiple of `align`. Returns its old value and its new one.
pub fn grow_stack(out: &mut impl Emit, target: &Target, bytes: Value, align: u64) -> [Value; 2] {
    let policy = &out.dag().info.frame;
    let align = align.max(policy.call_align);
    let probes = policy.probes;
    let top = stack_pointer(out, target);
    let lowered = out.binary(Op::Sub, top, bytes);
    let bottom = out.with(Op::And, lowered, -(align as i64));
    match probes {
        Some(probes) => descend(out, target, [top, bottom], probes.interval),
        None => set_stack_pointer(out, target, bottom),
    }
    [top, bottom]
}

/// Touches the stack at both ends and at each interval between, so that it cannot step over its guard. A size that
/// wraps around the address space runs into the guard too.
fn descend(out: &mut impl Emit, target: &Target, [top, bottom]: [Value; 2], interval: i64) {
    let pointer = out.dag().pointer;
    let (step, [at]) = out.block([pointer]);
    let (done, []) = out.block([]);
    out.jump(step, &[top]);
    out.enter(step);
    touch(out, target, at);
    let left = out.binary(Op::Sub, at, bottom);
    let next = out.offset(at, -interval);
    let is_far = out.compare_with(CondCode::Ugt, left, interval);
    out.branch(is_far, Jump::to(step, &[next]), Jump::to(done, &[]));
    out.enter(done);
    touch(out, target, bottom);
}

fn touch(out: &mut impl Emit, target: &Target, at: Value) {
    let pointer = out.dag().pointer;
    set_stack_pointer(out, target, at);
    out.load(pointer, at, Access { volatile: true, ..Access::new(pointer, pointer.bytes().into()) });
}

/// A new object of the frame, and its address. Where the frame may not or cannot be realigned, that lies within a
/// larger object.
pub fn aligned_object(out: &mut impl Emit, target: &Target, size: u64, align: u64) -> (FrameObject, Value) {
    let (policy, frame) = (&out.dag().info.frame, &target.frame);
    let can_realign = || frame.layout.frame_pointer != Reg::NONE && !frame.sequences(Purpose::AlignStack).is_empty();
    let is_granted = align <= policy.entry_align || policy.may_realign && can_realign();
    let granted = if is_granted { align } else { policy.entry_align };
    let object = out.dag_mut().info.local_object(size + align - granted, granted);
    let start = out.dag_mut().frame_address(object);
    if granted == align {
        return (object, start);
    }
    let inside = out.offset(start, (align - granted) as i64);
    (object, out.with(Op::And, inside, -(align as i64)))
}
