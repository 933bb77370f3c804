//! Which features a function is compiled with.

use ir::{FunctionAttributes, Traits};
use target::FeatureSet;

use super::Context;

fn architecture(triple: &str) -> &str {
    triple.split('-').next().unwrap_or(triple)
}

impl Context<'_, '_> {
    /// Whether the module's CPUs and features are those of another architecture.
    fn is_foreign(&self) -> bool {
        let is_ours = |triple: &str| self.target.triples.iter().any(|own| architecture(own) == architecture(triple));
        self.module.header.triple.as_ref().is_some_and(|(triple, _)| !is_ours(triple))
    }

    /// What `target-cpu` and `target-features` make of the default. An unknown CPU says nothing: its features follow it.
    pub(super) fn stated_features(&self, cpu: Option<&str>, changes: Option<&str>) -> FeatureSet {
        let (features, default) = (&self.target.features, self.options.features);
        if self.is_foreign() {
            return default;
        }
        let base = cpu.and_then(|cpu| features.of_processor(cpu).ok()).unwrap_or(default);
        features.apply(base, changes.unwrap_or_default())
    }

    /// Adds the features that are no part of the CPU.
    pub(super) fn with_modes(&self, mut features: FeatureSet, attributes: &FunctionAttributes<'_>) -> FeatureSet {
        let modes = &self.target.features;
        features = features.union(self.reach.model.features);
        for (mode, is_on) in [(modes.pic, self.options.is_pic), (modes.opt_size, attributes.traits.has(Traits::SMALL))]
        {
            features = if is_on { features.with(mode) } else { features };
        }
        features
    }
}
