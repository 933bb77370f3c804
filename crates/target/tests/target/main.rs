//! What a compiled description answers.

mod calling;
mod encoding;
mod features;
mod fields;
mod pages;

use base::Source;
use dagsmith_target::Target;
use proptest::test_runner::{Config as ProptestConfig, RngSeed};

const M16: &str = include_str!("../../../../targets/m16.td");

fn compile(description: &str) -> Target {
    let folders = tablegen::SearchPath(vec![concat!(env!("CARGO_MANIFEST_DIR"), "/../../targets").into()]);
    target_compiler::compile(&tablegen::parse(Source::new("cpu.td", description), &folders).unwrap()).unwrap()
}

/// The same cases in every run.
fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}
