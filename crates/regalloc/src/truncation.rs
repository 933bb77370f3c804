//! Instructions that preserve only the low part of some registers, as calls may.
//!
//! Such an instruction is taken to destroy those registers if a value that could be in them, and is too large for the
//! part, lives across it. Otherwise it is taken to leave them alone.

use crate::function::Function;
use crate::liveness::Liveness;
use crate::machine::{Machine, RegSet};

pub fn settle(machine: &Machine, function: &mut Function, liveness: &Liveness) {
    let Some(bytes) = function.truncations.iter().map(|it| it.bytes).min() else { return };
    let regs = function.truncations.iter().fold(RegSet::EMPTY, |all, it| all | it.regs);
    // The points at which a large value is live.
    let mut points = Vec::new();
    for (value, info) in function.values.entries() {
        let class = machine.class(info.class);
        if class.size > bytes && class.members.meets(regs) {
            points.resize(function.point_count().div_ceil(64) as usize, 0);
            liveness.extent(value).iter().for_each(|chunk| points[chunk.word as usize] |= chunk.bits);
        }
    }
    for index in 0..function.truncations.len() {
        let truncation = function.truncations[index];
        let after = 2 * truncation.inst + 1;
        if points.get(after as usize / 64).is_some_and(|word| word >> (after % 64) & 1 != 0) {
            function.spoil(truncation.inst as usize, truncation.regs);
        }
    }
}
