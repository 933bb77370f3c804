//! A set of small integers.

use serde::{Deserialize, Serialize};

/// A dense set that grows as needed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BitSet {
    words: Vec<u64>,
}

impl BitSet {
    pub fn clear(&mut self) {
        self.words.clear();
    }

    #[inline]
    pub fn contains(&self, item: usize) -> bool {
        self.words.get(item / 64).is_some_and(|word| word >> (item % 64) & 1 != 0)
    }

    /// Returns whether the item is new.
    #[inline]
    pub fn insert(&mut self, item: usize) -> bool {
        if item / 64 >= self.words.len() {
            self.words.resize(item / 64 + 1, 0);
        }
        let is_new = !self.contains(item);
        self.words[item / 64] |= 1 << (item % 64);
        is_new
    }

    #[inline]
    pub fn remove(&mut self, item: usize) {
        if let Some(word) = self.words.get_mut(item / 64) {
            *word &= !(1 << (item % 64));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The items, in increasing order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(index, &word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| index * 64 + rest.trailing_zeros() as usize)
        })
    }
}

impl FromIterator<usize> for BitSet {
    fn from_iter<Items: IntoIterator<Item = usize>>(items: Items) -> Self {
        let mut set = Self::default();
        for item in items {
            set.insert(item);
        }
        set
    }
}
