//! What each of many things is at each time, kept as its changes.

use std::ops::Range;

/// The most entries that the states of a data flow may have together. Past it, some variables go without a place.
const MOST_ENTRIES: usize = 1 << 22;

pub const ALWAYS: Range<u32> = 0..u32::MAX;

/// Keys count from 0. It is written in the order of time, and then sealed to be read.
pub struct Timelines<T> {
    /// A key, and what it is from a time on.
    changes: Vec<(u32, u32, Option<T>)>,
    latest: Vec<Option<T>>,
    /// Once sealed, where the changes of each key start.
    starts: Vec<u32>,
}

impl<T: Copy + PartialEq> Timelines<T> {
    pub fn new(keys: usize) -> Self {
        Self { changes: Vec::with_capacity(2 * keys), latest: vec![None; keys], starts: Vec::new() }
    }

    pub fn latest(&self, key: u32) -> Option<T> {
        self.latest[key as usize]
    }

    pub fn set(&mut self, key: u32, time: u32, state: Option<T>) {
        if std::mem::replace(&mut self.latest[key as usize], state) != state {
            self.changes.push((key, time, state));
        }
    }

    /// Sorts the changes by their keys, by counting.
    pub fn seal(&mut self) {
        self.starts = vec![0; self.latest.len() + 1];
        self.changes.iter().for_each(|change| self.starts[change.0 as usize] += 1);
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        for change in self.changes.clone().into_iter().rev() {
            self.starts[change.0 as usize] -= 1;
            self.changes[self.starts[change.0 as usize] as usize] = change;
        }
    }

    /// Narrows `lasting` to the times at which the answer is the same.
    pub fn at(&self, key: u32, time: u32, lasting: &mut Range<u32>) -> Option<T> {
        let changes = &self.changes[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize];
        let (past, future) = changes.split_at(changes.partition_point(|change| change.1 <= time));
        lasting.end = lasting.end.min(future.first().map_or(u32::MAX, |next| next.1));
        let &(_, since, state) = past.last()?;
        lasting.start = lasting.start.max(since);
        state
    }
}

/// Keeps of a sorted list what another has too, and says whether it lost anything.
pub fn intersect<T: Ord>(kept: &mut Vec<T>, other: &[T]) -> bool {
    let (before, mut other) = (kept.len(), other.iter().peekable());
    kept.retain(|item| {
        while other.next_if(|next| *next < item).is_some() {}
        other.peek() == Some(&item)
    });
    kept.len() != before
}

/// Shows what only one of two sorted lists has.
pub fn differences<T: Ord>(mut one: &[T], mut other: &[T], mut see: impl FnMut(&T)) {
    while let ([a, after_a @ ..], [b, after_b @ ..]) = (one, other) {
        if a == b {
            (one, other) = (after_a, after_b);
        } else if a < b {
            see(a);
            one = after_a;
        } else {
            see(b);
            other = after_b;
        }
    }
    one.iter().chain(other).for_each(see);
}

/// Drops the middle of a state that is too large to be kept for each of so many blocks.
pub fn thin_out<T>(state: &mut Vec<T>, blocks: usize) {
    let half = (MOST_ENTRIES / blocks / 2).max(16);
    if state.len() > 2 * half {
        state.drain(half..state.len() - half);
    }
}
