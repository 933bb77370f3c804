//! Exits that leave the stack pointer elsewhere than the entry found it, because the callee pops its arguments.
//!
//! The end of a function's arguments stays where it is. A tail call lays its own arguments out down from there, and a
//! return is a tail call without any. The return address moves to just below them, and the epilogue ends at it. So the
//! exit itself is an ordinary return or jump, which every protection knows.

use ops::Access;

use super::Lowering;
use crate::dag::Value;
use crate::function::{Placement, StackObject};

/// The address of something at `offset` from the top.
pub(super) fn incoming<'t>(l: &mut impl Lowering<'t>, offset: i64, size: u64, align: u64) -> Value {
    let object = l.dag_mut().info.objects.push(StackObject { size, align, placement: Placement::Incoming(offset) });
    l.dag_mut().frame_address(object)
}

/// Runs `place`, which may overwrite the return address, and then puts that `rise` bytes higher than it was.
pub(super) fn moving_top<'t, L: Lowering<'t>, T>(l: &mut L, rise: i32, place: impl FnOnce(&mut L) -> T) -> T {
    let pushed = i64::from(l.target().frame.layout.pushed_by_call);
    let pointer = l.dag().pointer;
    if rise == 0 {
        return place(l);
    }
    l.dag_mut().info.abi.moves_top = true;
    if pushed != 0 && pushed != pointer.bytes().into() {
        l.fail(base::Diagnostic::error("`CalleePops` needs calls that push one pointer, or nothing"));
    }
    let access = Access::new(pointer, pointer.bytes().into());
    let [old, new] = [0, rise].map(|by| incoming(l, i64::from(by) - pushed, pushed as u64, access.align()));
    let address = (pushed != 0).then(|| l.load(pointer, old, Access { volatile: true, ..access }));
    let placed = place(l);
    if let Some(address) = address {
        l.store(address, new, access);
    }
    placed
}
