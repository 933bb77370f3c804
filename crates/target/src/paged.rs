//! A pool of runs that is unpacked page by page. A module uses few of a target's patterns and encodings.
//!
//! A run lies within one page. Each page starts at a multiple of [`GRAIN`], so some positions stay unused.

use std::ops::Index;

use base::{Idx, Slice};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Lazy;

const GRAIN: usize = 256;
/// A page with so many items takes no further run.
const FULL: usize = 3 * GRAIN / 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "T: Serialize + DeserializeOwned")]
pub struct Paged<T: DeserializeOwned> {
    /// Each with the position of its first item.
    pages: Vec<(u32, Lazy<Vec<T>>)>,
    /// The page that holds each grain.
    directory: Vec<u32>,
}

impl<T: DeserializeOwned> Default for Paged<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), directory: Vec::new() }
    }
}

impl<T: DeserializeOwned> Paged<T> {
    /// Appends the run that `make` gives, once it is told where that starts.
    pub fn append<Run: IntoIterator<Item = T>>(&mut self, make: impl FnOnce(usize) -> Run) -> Slice {
        if self.pages.last().is_none_or(|(_, items)| items.len() >= FULL) {
            self.pages.push(((GRAIN * self.directory.len()) as u32, Lazy::default()));
        }
        let page = self.pages.len() - 1;
        let (first, items) = &mut self.pages[page];
        let start = *first as usize + items.len();
        items.extend(make(start));
        let end = *first as usize + items.len();
        self.directory.resize(end.div_ceil(GRAIN), page as u32);
        Slice { start: start as u32, len: (end - start) as u32 }
    }

    /// The items of the page that holds a position, and the position of the first. No page has no items.
    #[inline]
    pub fn page(&self, position: usize) -> (&[T], usize) {
        let page = self.directory.get(position / GRAIN).map(|&page| &self.pages[page as usize]);
        page.map_or((&[], 0), |(first, items)| (items, *first as usize))
    }

    #[inline]
    pub fn run(&self, run: Slice) -> &[T] {
        let (items, first) = self.page(run.start as usize);
        items.get(run.range().start - first..run.range().end - first).unwrap_or_default()
    }

    #[inline]
    pub fn get(&self, id: impl Idx) -> Option<&T> {
        let (items, first) = self.page(id.index());
        items.get(id.index() - first)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flat_map(|(_, items)| items.iter())
    }

    pub fn entries<I: Idx>(&self) -> impl Iterator<Item = (I, &T)> {
        self.pages.iter().flat_map(|(first, items)| (*first as usize..).map(I::new).zip(items.iter()))
    }
}

impl<T: DeserializeOwned, I: Idx> Index<I> for Paged<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        self.get(id).expect("an item is there")
    }
}
