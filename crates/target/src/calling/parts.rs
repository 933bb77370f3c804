//! How a value is broken up for a call.
//!
//! The rules are LLVM's, and they go by the types that the convention passes whole. Those need not be the types that
//! the description computes with, so that code for CPUs of different abilities, and of other compilers, can agree.

use ops::Vt;
use smallvec::{SmallVec, smallvec};

use super::Machine;
use crate::Target;

/// A value is a row of *chunks*, and each chunk is as many *parts* as the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Breakdown {
    /// A scalar is its own chunk. That of a vector is one lane, or a vector that may have more or wider lanes.
    pub chunk: Vt,
    pub part: Vt,
    /// Of all chunks together.
    pub count: usize,
}

pub(super) struct Breaker<'a, M> {
    pub target: &'a Target,
    pub machine: &'a mut M,
}

impl<M: Machine> Breaker<'_, M> {
    pub fn break_up(&mut self, vt: Vt) -> Breakdown {
        if !vt.is_vector() {
            let parts = self.scalar_parts(vt);
            // The legalizer rounds an integer up to a power of two, but the parts that hold none of it are not passed.
            return Breakdown { chunk: vt, part: parts[0], count: vt.bits().div_ceil(parts[0].bits()) as usize };
        }
        if vt.is_scalable() {
            let parts = self.machine.part_types(vt);
            return Breakdown { chunk: parts[0], part: parts[0], count: parts.len() };
        }
        let chunk = self.chunk(vt);
        let parts = if chunk.is_vector() { smallvec![chunk] } else { self.scalar_parts(chunk) };
        Breakdown { chunk, part: parts[0], count: vt.lanes().div_ceil(chunk.lanes()) as usize * parts.len() }
    }

    fn scalar_parts(&mut self, vt: Vt) -> SmallVec<[Vt; 4]> {
        if vt.is_float() && self.is_whole(vt) {
            return smallvec![vt];
        }
        match vt.is_float().then(|| self.stated(vt)).flatten() {
            Some(part) => smallvec![part; vt.bits().div_ceil(part.bits()) as usize],
            None => self.machine.part_types(vt.as_int()),
        }
    }

    fn is_whole(&mut self, vt: Vt) -> bool {
        let (lists, features) = (&self.target.calling.passed_types, self.machine.features());
        if lists.is_empty() {
            return *self.machine.part_types(vt) == [vt];
        }
        lists.iter().any(|list| list.condition.holds(features) && list.types.contains(&vt))
    }

    /// What a `PassedAs` record says.
    fn stated(&mut self, vt: Vt) -> Option<Vt> {
        let features = self.machine.features();
        let mut rules = self.target.calling.passed_as.iter();
        rules.find(|rule| rule.whole == vt && rule.condition.holds(features)).map(|rule| rule.chunk)
    }

    fn chunk(&mut self, vt: Vt) -> Vt {
        if let Some(chunk) = self.stated(vt) {
            return chunk;
        }
        candidates(vt).into_iter().find(|&it| self.is_whole(it)).unwrap_or(vt.element())
    }
}

/// The vectors that a vector may travel in, best first. Failing all, it goes lane by lane.
fn candidates(vt: Vt) -> Vec<Vt> {
    let (lanes, rounded) = (vt.lanes(), vt.lanes().next_power_of_two());
    let longer = (rounded.ilog2()..=Vt::MAX_LANES.ilog2()).map(|log2| vt.with_lanes(1 << log2));
    if lanes == 1 {
        return vec![vt];
    }
    if lanes != rounded {
        return longer.take(if vt.is_int() { 1 } else { usize::MAX }).chain([vt.with_lanes(1)]).collect();
    }
    let wider = [8, 16, 32, 64].into_iter().filter(|&bits| vt.is_int() && bits > vt.bits());
    let shorter = (0..lanes.ilog2()).rev().map(|log2| vt.with_lanes(1 << log2));
    longer.chain(wider.map(|bits| vt.with_bits(bits))).chain(shorter).collect()
}
