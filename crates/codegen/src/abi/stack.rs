//! Moving the stack pointer after the prologue.

use ops::{Access, CondCode, Op};
use target::Target;

use super::{set_stack_pointer, stack_pointer};
use crate::dag::{Emit, Jump, Value};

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
