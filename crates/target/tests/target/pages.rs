//! Pools that are unpacked page by page.

use dagsmith_target::Paged;
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn each_run_is_whole_and_where_it_was_told(lengths in prop::collection::vec(0..300usize, 0..20)) {
        let mut pool = Paged::default();
        let runs: Vec<_> = lengths.iter().map(|&length| pool.append(|start| start..start + length)).collect();
        for (run, &length) in runs.into_iter().zip(&lengths) {
            prop_assert_eq!(pool.run(run).len(), length);
            prop_assert!(pool.run(run).iter().copied().eq(run.range()));
        }
        prop_assert_eq!(pool.iter().count(), lengths.iter().sum::<usize>());
    }
}
