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
        let (mut words, mut word, mut rest) = (self.words.iter().enumerate(), 0, 0u64);
        std::iter::from_fn(move || {
            while rest == 0 {
                (word, rest) = words.next().map(|(word, &bits)| (word, bits))?;
            }
            let item = word * 64 + rest.trailing_zeros() as usize;
            rest &= rest - 1;
            Some(item)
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
