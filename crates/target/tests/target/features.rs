//! Lists of features, and the CPUs that have them.

use std::sync::LazyLock;

use dagsmith_target::{FeatureSet, Features};
use proptest::prelude::*;

const NAMES: [&str; 4] = ["float", "vector", "wide", "bits"];

static FEATURES: LazyLock<Features> = LazyLock::new(|| {
    let description = r#"include "prelude.td"
        def Toy : Target { let PointerWidth = 32; }
        def HasFloat : SubtargetFeature<"float">;
        def HasVector : SubtargetFeature<"vector", "", [HasFloat]>;
        def HasWide : SubtargetFeature<"wide", "", [HasVector]>;
        def HasBits : SubtargetFeature<"bits">;
        def : Processor<"small", []>;
        def : Processor<"large", [HasWide]>;"#;
    crate::compile(description).features
});

fn names(set: FeatureSet) -> Vec<&'static str> {
    NAMES.into_iter().filter(|name| set.has(FEATURES.named(name).unwrap())).collect()
}

fn changed(cpu: &str, list: &str) -> FeatureSet {
    FEATURES.changes(list).unwrap().applied_to(FEATURES.of_processor(cpu).unwrap())
}

#[test]
fn a_feature_brings_what_it_implies_and_takes_what_needs_it() {
    assert_eq!(names(changed("large", "")), ["float", "vector", "wide"]);
    assert_eq!(names(changed("small", "+vector")), ["float", "vector"]);
    assert_eq!(names(changed("large", "-vector, +bits")), ["float", "bits"]);
    assert_eq!(names(changed("large", "-float,+vector")), ["float", "vector"]);
}

#[test]
fn an_unknown_cpu_is_answered_with_the_known_ones() {
    let message = FEATURES.of_processor("larg").unwrap_err().render(false);
    assert!(message.contains("did you mean `large`") && message.contains("small"), "{message}");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_list_acts_from_left_to_right(items in prop::collection::vec("[+-](float|vector|wide|bits)", 0..8)) {
        for cpu in ["small", "large"] {
            let one_by_one = items.iter().fold(changed(cpu, ""), |set, item| FEATURES.apply(set, item));
            let all_at_once = changed(cpu, &items.join(","));
            prop_assert_eq!(names(all_at_once), names(one_by_one));
            let has = |name| names(all_at_once).contains(&name);
            prop_assert!(has("wide") <= has("vector") && has("vector") <= has("float"));
        }
    }
}
