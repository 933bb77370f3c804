//! The constructors of terms, which normalize as they go.
//!
//! The aim is that two ways to write one computation become one term, so that most proofs need no solver. Whatever only
//! moves bits (extensions, truncations, constant shifts and masks) becomes a concatenation of slices. Truncations sink
//! to the leaves, so it does not matter how wide an expression was computed. Sums are flat and sorted. Any rule may be
//! left out without making a proof wrong, but each rule must hold for all inputs, which the tests check at random.

mod arithmetic;
mod bitwise;
mod comparisons;
mod slices;
mod sums;

pub(crate) use sums::Linear;
