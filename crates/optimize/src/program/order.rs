//! Ranks the functions so that each comes after those that it names, as far as cycles allow.

use base::{BitSet, Idx, IdxVec};
use ir::{GlobalId, Module};

use super::globals::Uses;

pub struct Ranking {
    /// Those that name no other come first, so that threads seldom wait.
    pub order: Vec<GlobalId>,
    /// `u32::MAX` for a global that is not in the order.
    pub ranks: IdxVec<GlobalId, u32>,
    /// The functions that an earlier one names.
    pub in_cycles: BitSet,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Open,
    /// With the length of the longest chain of functions below it.
    Done(u32),
}

pub fn rank<'u>(module: &Module<'_>, wanted: &BitSet, uses_of: impl Fn(GlobalId) -> Option<&'u Uses>) -> Ranking {
    let mut states: IdxVec<GlobalId, State> = vec![State::Unseen; module.globals.len()].into();
    let (mut in_cycles, mut heights) = (BitSet::default(), Vec::new());
    let mut stack: Vec<(GlobalId, std::slice::Iter<'_, _>)> = Vec::new();
    for root in module.bodies().filter(|root| wanted.contains(root.index())) {
        let mut next = Some(root);
        loop {
            match next.and_then(|id| Some((id, uses_of(id)?, states[id]))) {
                Some((id, uses, State::Unseen)) => {
                    states[id] = State::Open;
                    stack.push((id, uses.iter()));
                }
                Some((id, _, State::Open)) => _ = in_cycles.insert(id.index()),
                _ => {}
            }
            let Some((id, rest)) = stack.last_mut() else { break };
            next = rest.next().map(|named| named.0);
            if next.is_none() {
                let below =
                    |&(named, _): &(GlobalId, _)| if let State::Done(height) = states[named] { height + 1 } else { 0 };
                let height = uses_of(*id).into_iter().flatten().map(below).max().unwrap_or(0);
                states[*id] = State::Done(height);
                heights.push((height, std::cmp::Reverse(uses_of(*id).map_or(0, Vec::len)), *id));
                stack.pop();
            }
        }
    }
    heights.sort_by_key(|&(height, size, _)| (height, size));
    let order: Vec<GlobalId> = heights.into_iter().map(|entry| entry.2).collect();
    let mut ranks: IdxVec<GlobalId, u32> = vec![u32::MAX; module.globals.len()].into();
    (0..).zip(&order).for_each(|(rank, &id)| ranks[id] = rank);
    Ranking { order, ranks, in_cycles }
}
