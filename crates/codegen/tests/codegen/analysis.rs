//! Loops and frequencies of plain graphs.

use dagsmith_codegen::analysis::Flow;

fn analyze(successors: &[Vec<usize>]) -> Flow {
    let mut flow = Flow::default();
    flow.analyze(successors.len(), |block| successors[block].iter().map(|&to| (to, 1)));
    flow
}

fn frequencies(flow: &Flow) -> Vec<f32> {
    (0..flow.graph.block_count()).map(|block| (flow.frequency(block) * 10.0).round() / 10.0).collect()
}

fn depths(flow: &Flow) -> Vec<u32> {
    (0..flow.graph.block_count()).map(|block| flow.loops.depth(block)).collect()
}

#[test]
fn nested_loops_multiply() {
    let flow = analyze(&[vec![1], vec![2], vec![2, 3], vec![1, 4], vec![], vec![4]]);
    assert_eq!(depths(&flow), [0, 1, 2, 1, 0, 0]);
    assert_eq!(frequencies(&flow), [1.0, 32.0, 1024.0, 32.0, 1.0, 0.0]);
    assert_eq!(flow.loops.position(5), None);
}

#[test]
fn deliberate_weights_outrank_the_loop_heuristic() {
    let successors = [vec![(1, 1)], vec![(1, 1), (2, 99)], vec![]];
    let mut flow = Flow::default();
    flow.analyze(3, |block| successors[block].iter().copied());
    assert_eq!(frequencies(&flow), [1.0, 1.0, 1.0]);
}

#[test]
fn flow_into_the_side_of_a_loop_is_kept() {
    let flow = analyze(&[vec![1, 2], vec![2], vec![1, 3], vec![]]);
    assert_eq!(depths(&flow), [0, 1, 1, 0]);
    assert!(!flow.loops.all().first().unwrap().is_reducible);
    assert_eq!(frequencies(&flow)[3], 1.0);
}

#[test]
fn a_very_deep_nest_stays_finite() {
    const DEPTH: usize = 50_000;
    let opening = (0..DEPTH).map(|block| vec![block + 1]);
    let closing = (0..DEPTH).map(|level| vec![DEPTH - 1 - level, DEPTH + level + 1]);
    let flow = analyze(&opening.chain(closing).chain([vec![]]).collect::<Vec<_>>());
    assert_eq!(flow.loops.depth(DEPTH), DEPTH as u32);
    assert!((0..=2 * DEPTH).all(|block| flow.frequency(block).is_normal()));
}

#[test]
fn only_back_edges_go_back_in_random_graphs() {
    let mut seed = 1u64;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % limit
    };
    for _ in 0..2000 {
        let blocks = 1 + below(14);
        let successors: Vec<Vec<_>> = (0..blocks).map(|_| (0..below(4)).map(|_| below(blocks)).collect()).collect();
        let Flow { graph, loops, .. } = analyze(&successors);
        for edge in loops.order().iter().flat_map(|&block| graph.successors(block as usize)) {
            let (from, to) = (edge.from as usize, edge.to as usize);
            let goes_back = loops.position(to).unwrap() <= loops.position(from).unwrap();
            assert_eq!(goes_back, loops.headed_by(to).is_some_and(|id| loops.contains(id, from)), "{successors:?}");
        }
    }
}
