//! Dominators against their definition, on random graphs.

use base::Source;
use dagsmith_llvm::parse;
use ir::{Block, Body, DataLayout};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const BLOCKS: usize = 12;

/// Whether the entry reaches `goal` without passing `avoided`.
fn reaches(edges: &[[usize; 2]], goal: usize, avoided: usize) -> bool {
    let (mut seen, mut pending) = ([false; BLOCKS], vec![0]);
    while let Some(block) = pending.pop() {
        if block != avoided && !std::mem::replace(&mut seen[block], true) {
            pending.extend(edges[block]);
        }
    }
    seen[goal]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_dominator_is_on_every_path(edges in prop::collection::vec([1..BLOCKS, 1..BLOCKS], BLOCKS)) {
        let block = |(at, [left, right]): (usize, &[usize; 2])| format!("b{at}: br i1 %c, label %b{left}, label %b{right}\n");
        let blocks: String = edges.iter().enumerate().map(block).collect();
        let source = Source::new("graph.ll", format!("define void @f(i1 %c) {{\n{blocks}}}"));
        let module = parse(&source, &DataLayout::default()).unwrap();
let mut body = Body::default();
        body.read(&module, module.order[0], false).unwrap();
        for (outer, inner) in (0..BLOCKS * BLOCKS).map(|pair| (pair / BLOCKS, pair % BLOCKS)) {
            prop_assert_eq!(body.cfg.dominates(Block(outer as u32), Block(inner as u32)), !reaches(&edges, inner, outer));
        }
    }
}
