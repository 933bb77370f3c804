//! Optional parts of an instruction set, the CPUs that have them, and conditions on them.

use base::{Diagnostic, IdxVec, Result, index};
use serde::{Deserialize, Serialize};

use crate::{Feature, FeatureSet};

index!(
    /// A list of `Predicate`s, as one [`Condition`].
    pub struct Requirement(u16);
);

impl Requirement {
    /// The empty list.
    pub const ALWAYS: Self = Self(0);
}

/// Holds where all of `on` are there and none of `off` is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Condition {
    pub on: FeatureSet,
    pub off: FeatureSet,
}

impl Condition {
    #[inline]
    pub fn holds(&self, features: FeatureSet) -> bool {
        features.has_all(self.on) && !features.has_any(self.off)
    }

    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self { on: self.on.union(other.on), off: self.off.union(other.off) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FeatureInfo {
    pub name: String,
    pub description: String,
    /// The feature itself and all that it implies, directly or not.
    pub closure: FeatureSet,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Processor {
    pub name: String,
    pub features: FeatureSet,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Features {
    pub list: IdxVec<Feature, FeatureInfo>,
    pub processors: Vec<Processor>,
    /// The features of the default processor.
    pub default: FeatureSet,
    pub conditions: IdxVec<Requirement, Condition>,
    /// The prelude's `FeaturePIC`.
    pub pic: Feature,
    /// The prelude's `FeatureOptSize`.
    pub opt_size: Feature,
}

impl Features {
    #[inline]
    pub fn meets(&self, features: FeatureSet, requirement: Requirement) -> bool {
        requirement == Requirement::ALWAYS || self.conditions[requirement].holds(features)
    }

    pub fn named(&self, name: &str) -> Option<Feature> {
        self.list.entries().find(|(_, info)| info.name == name).map(|(feature, _)| feature)
    }

    /// The features of a CPU.
    pub fn of_processor(&self, name: &str) -> Result<FeatureSet> {
        let found = self.processors.iter().find(|processor| processor.name == name);
        found.map(|processor| processor.features).ok_or_else(|| {
            let names: Vec<&str> = self.processors.iter().map(|processor| &*processor.name).collect();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            Diagnostic::error(format!("unknown CPU `{name}`"))
                .suggest(name, names)
                .note(format!("the CPUs of this target are: {known}"))
        })
    }

    /// Turns on a feature and what it implies.
    pub fn enable(&self, features: FeatureSet, feature: Feature) -> FeatureSet {
        features.union(self.list[feature].closure)
    }

    /// Turns off a feature and what implies it.
    pub fn disable(&self, features: FeatureSet, feature: Feature) -> FeatureSet {
        let dependents = self.list.entries().filter(|(_, info)| info.closure.has(feature));
        features.minus(dependents.fold(FeatureSet::default(), |set, (dependent, _)| set.with(dependent)))
    }

    /// Applies a list such as `+a,-b`, from left to right. Names that the description lacks are ignored.
    pub fn apply(&self, features: FeatureSet, changes: &str) -> FeatureSet {
        changes.split(',').map(str::trim).fold(features, |features, change| {
            match self.named(change.trim_start_matches(['+', '-'])) {
                Some(feature) if change.starts_with('-') => self.disable(features, feature),
                Some(feature) => self.enable(features, feature),
                None => features,
            }
        })
    }

    /// What some processor has, for tools that are to take any instruction.
    pub fn of_any_processor(&self) -> FeatureSet {
        self.processors.iter().fold(self.default, |all, processor| all.union(processor.features))
    }

    /// What keeps `features` from meeting the requirement, as a list such as `+a,-b`.
    pub fn shortfall(&self, features: FeatureSet, requirement: Requirement) -> String {
        let Condition { on, off } = self.conditions[requirement];
        let change = |(feature, info): (Feature, &FeatureInfo)| match features.has(feature) {
            false if on.has(feature) => Some(format!("+{}", info.name)),
            true if off.has(feature) => Some(format!("-{}", info.name)),
            _ => None,
        };
        self.list.entries().filter_map(change).collect::<Vec<_>>().join(",")
    }
}
