//! What keeps a chain of insertions into a large aggregate or vector from costing the square of its length.
//!
//! All values of a chain share one run of a pool, which is right for just one of them. Each of the others has a
//! [`Difference`], and those lead to that one. To read a value, the differences on the way are applied and turned round.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::dag::Value;
use crate::dag::Values;

/// A run that is no longer than this is simply copied.
pub const LONGEST_COPIED: u32 = 32;

#[derive(Default)]
pub struct Versions<Key>(FxHashMap<Key, Difference<Key>>);

/// A value is `next`, but for these items.
struct Difference<Key> {
    next: Key,
    start: usize,
    items: Values,
}

impl<Key: Copy + Eq + Hash> Versions<Key> {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Makes the run of `wanted` right for it, until another value of its chain is made or restored.
    #[inline]
    pub fn restore(&mut self, wanted: Key, pool: &mut [Value]) {
        if !self.0.is_empty() {
            self.turn_round(wanted, pool);
        }
    }

    fn turn_round(&mut self, wanted: Key, pool: &mut [Value]) {
        let mut way = Vec::new();
        let mut at = wanted;
        while let Some(difference) = self.0.remove(&at) {
            way.push((std::mem::replace(&mut at, difference.next), difference));
        }
        for (version, Difference { next, start, items }) in way.into_iter().rev() {
            self.insert(next, version, start, items, pool);
        }
    }

    /// Makes `next`, which is `current` with other items from `start` on. `current` must have been restored.
    pub fn insert(&mut self, current: Key, next: Key, start: usize, mut items: Values, pool: &mut [Value]) {
        pool[start..][..items.len()].swap_with_slice(&mut items);
        self.0.insert(current, Difference { next, start, items });
    }
}
