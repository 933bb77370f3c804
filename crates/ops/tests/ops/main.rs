//! Operations, conditions and types, against Rust's own arithmetic.

mod conditions;
mod integers;
mod types;

use proptest::test_runner::{Config as ProptestConfig, RngSeed};

/// The same cases in every run.
fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}
