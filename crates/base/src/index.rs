//! Typed indices, and the vectors that they index.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut, Range};

use serde::{Deserialize, Serialize};

/// A small integer that names one kind of thing. Declare one with [`index!`](crate::index).
pub trait Idx: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares a typed index: `index!(pub struct Block(u32));`. `NONE` is its largest value.
#[macro_export]
macro_rules! index {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident($int:ty);) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(pub $int);

        impl $name {
            pub const NONE: Self = Self(<$int>::MAX);

            /// `None` for [`Self::NONE`].
            #[inline]
            pub fn some(self) -> Option<Self> {
                (self != Self::NONE).then_some(self)
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::NONE
            }
        }

        impl $crate::Idx for $name {
            #[inline]
            fn new(index: usize) -> Self {
                debug_assert!(index < <$int>::MAX as usize);
                Self(index as $int)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl ::std::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                write!(f, "{}{}", stringify!($name), self.0)
            }
        }

        impl $crate::serde::Serialize for $name {
            fn serialize<S: $crate::serde::Serializer>(&self, out: S) -> ::std::result::Result<S::Ok, S::Error> {
                $crate::serde::Serialize::serialize(&self.0, out)
            }
        }

        impl<'de> $crate::serde::Deserialize<'de> for $name {
            fn deserialize<D: $crate::serde::Deserializer<'de>>(from: D) -> ::std::result::Result<Self, D::Error> {
                <$int as $crate::serde::Deserialize>::deserialize(from).map(Self)
            }
        }
    };
}

/// A vector that is indexed by `I`. It derefs to a `Vec` for everything but indexing and pushing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct IdxVec<I, T> {
    items: Vec<T>,
    #[serde(skip)]
    key: PhantomData<fn(I)>,
}

impl<I: Idx, T> IdxVec<I, T> {
    pub const fn new() -> Self {
        Self { items: Vec::new(), key: PhantomData }
    }

    #[inline]
    pub fn push(&mut self, item: T) -> I {
        let id = self.next_id();
        self.items.push(item);
        id
    }

    /// The index that the next `push` returns.
    #[inline]
    pub fn next_id(&self) -> I {
        I::new(self.items.len())
    }

    #[inline]
    pub fn get(&self, id: I) -> Option<&T> {
        self.items.get(id.index())
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + use<I, T> {
        (0..self.items.len()).map(I::new)
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (I, &T)> + ExactSizeIterator {
        self.items.iter().enumerate().map(|(index, item)| (I::new(index), item))
    }

    pub fn into_vec(self) -> Vec<T> {
        self.items
    }

    /// Makes it `len` copies of `value`, keeping the allocation.
    pub fn reset(&mut self, len: usize, value: T)
    where
        T: Clone,
    {
        self.items.clear();
        self.items.resize(len, value);
    }
}

impl<I: Idx, T> Default for IdxVec<I, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<I, T> From<Vec<T>> for IdxVec<I, T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, key: PhantomData }
    }
}

impl<I, T> FromIterator<T> for IdxVec<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<I, T> Deref for IdxVec<I, T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<I, T> DerefMut for IdxVec<I, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.items
    }
}

impl<I: Idx, T> Index<I> for IdxVec<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.items[id.index()]
    }
}

impl<I: Idx, T> IndexMut<I> for IdxVec<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.items[id.index()]
    }
}

/// A run of items in a shared pool: a list that costs no allocation of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slice {
    pub start: u32,
    pub len: u32,
}

impl Slice {
    /// Appends `items` to `pool` and returns where they went.
    #[inline]
    pub fn append<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = pool.len();
        pool.extend(items);
        Self::since(start, pool)
    }

    /// Everything that `pool` gained since it had `start` items.
    #[inline]
    pub fn since<T>(start: usize, pool: &[T]) -> Self {
        Self { start: start as u32, len: (pool.len() - start) as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    #[inline]
    pub fn of<T>(self, pool: &[T]) -> &[T] {
        &pool[self.range()]
    }

    #[inline]
    pub fn of_mut<T>(self, pool: &mut [T]) -> &mut [T] {
        &mut pool[self.range()]
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}
