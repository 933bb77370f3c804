//! The first of the places where threads have found a fault, whichever thread was quickest.

use std::sync::atomic::{AtomicU32, Ordering};

pub(crate) struct Earliest(AtomicU32);

impl Default for Earliest {
    fn default() -> Self {
        Self(u32::MAX.into())
    }
}

impl Earliest {
    pub fn note(&self, place: u32) {
        self.0.fetch_min(place, Ordering::Relaxed);
    }

    pub fn get(&self) -> Option<u32> {
        Some(self.0.load(Ordering::Relaxed)).filter(|&place| place != u32::MAX)
    }
}
