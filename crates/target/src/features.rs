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

/// What a list such as `+a,-b` does to any set of features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Changes {
    pub on: FeatureSet,
    pub off: FeatureSet,
}

impl Changes {
    pub fn applied_to(self, features: FeatureSet) -> FeatureSet {
        features.minus(self.off).union(self.on)
    }

    #[must_use]
    fn then(self, later: Self) -> Self {
        Self { on: later.applied_to(self.on), off: self.off.union(later.off) }
    }
}

/// Features that front ends name, and that the description has no use for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FeatureGroup {
    pub can_be_on: bool,
    pub can_be_off: bool,
    /// What comes with each of them.
    pub implies: FeatureSet,
    /// What goes with each of them.
    pub needed_by: FeatureSet,
}

/// A `FeaturesByAttribute` record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AttributeRule {
    pub condition: Condition,
    pub attribute: String,
    /// The values that count, or none if all do.
    pub values: Vec<String>,
    pub at_most: Option<u32>,
    pub changes: Changes,
}

impl AttributeRule {
    fn accepts(&self, value: &str) -> bool {
        (self.values.is_empty() || self.values.iter().any(|known| known == value))
            && self.at_most.is_none_or(|most| value.parse().is_ok_and(|number: u32| number <= most))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Features {
    pub list: IdxVec<Feature, FeatureInfo>,
    pub processors: Vec<Processor>,
    /// CPUs that can be named, but are not listed.
    pub other_processors: Vec<Processor>,
    pub groups: Vec<FeatureGroup>,
    /// Sorted names, each with its position in `groups`. One that ends in `*` stands for any that starts so.
    pub grouped: Vec<(String, usize)>,
    /// The starts of the names that are never ignored.
    pub protective: Vec<String>,
    pub attribute_rules: Vec<AttributeRule>,
    /// The features that stand for an ABI, each with what it needs. The first that fits is the default.
    pub abis: Vec<(Feature, FeatureSet)>,
    /// What every CPU has.
    pub baseline: FeatureSet,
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
        let found = self.processors.iter().chain(&self.other_processors).find(|processor| processor.name == name);
        found.map(|processor| processor.features).ok_or_else(|| {
            let names: Vec<&str> = self.processors.iter().map(|processor| &*processor.name).collect();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            Diagnostic::error(format!("unknown CPU `{name}`"))
                .suggest(name, names)
                .note(format!("the CPUs of this target are: {known}"))
        })
    }

    /// The features of the CPU that stands for any.
    pub fn generic(&self) -> FeatureSet {
        self.of_processor("generic").unwrap_or(self.default)
    }

    /// Whether the description accounts for every name, so that an unknown one is a mistake.
    pub fn is_closed(&self) -> bool {
        !self.groups.is_empty()
    }

    /// Turns on a feature and what it implies.
    pub fn enable(&self, features: FeatureSet, feature: Feature) -> FeatureSet {
        features.union(self.list[feature].closure)
    }

    /// Some features and all that imply one of them.
    pub fn dependents(&self, features: FeatureSet) -> FeatureSet {
        let dependents = self.list.entries().filter(|(_, info)| info.closure.has_any(features));
        dependents.fold(features, |set, (dependent, _)| set.with(dependent))
    }

    /// Reads a list such as `+a,-b`, from left to right.
    pub fn changes(&self, list: &str) -> Result<Changes> {
        let mut items = list.split(',').map(str::trim).filter(|item| !item.is_empty());
        items.try_fold(Changes::default(), |earlier, item| Ok(earlier.then(self.change(item, earlier)?)))
    }

    /// Applies such a list, and passes over what [`Self::changes`] refuses.
    pub fn apply(&self, features: FeatureSet, list: &str) -> FeatureSet {
        let changes = list.split(',').filter_map(|item| self.changes(item).ok());
        changes.fold(features, |features, change| change.applied_to(features))
    }

    fn change(&self, item: &str, earlier: Changes) -> Result<Changes> {
        let (name, is_on, none) = (item.trim_start_matches(['+', '-']), !item.starts_with('-'), Changes::default());
        let (mut own, mut implied) = <(FeatureSet, FeatureSet)>::default();
        for (feature, info) in self.list.entries().filter(|(_, info)| info.name == name) {
            (own, implied) = (own.with(feature), implied.union(info.closure));
        }
        if own != FeatureSet::default() && !own.has_any(self.abi_features()) {
            return Ok(if is_on {
                Changes { on: implied, ..none }
            } else {
                Changes { off: self.dependents(own), ..none }
            });
        }
        match self.group_of(name) {
            Some(group) if is_on && group.can_be_on => Ok(Changes { on: group.implies, ..none }),
            // Older front ends turn on an extension and then turn off the parts that it was later divided into.
            Some(group) if !is_on && group.can_be_off => Ok(Changes { off: group.needed_by.minus(earlier.on), ..none }),
            Some(_) if is_on => Err(Diagnostic::error(format!("the target feature `{name}` is not supported"))),
            Some(_) => Err(Diagnostic::error(format!("the target feature `{name}` cannot be turned off"))),
            None if self.is_closed() => {
                let names = self.list.iter().map(|info| &*info.name).chain(self.grouped.iter().map(|it| &*it.0));
                Err(Diagnostic::error(format!("unknown target feature `{name}`")).suggest(name, names))
            }
            None if is_on && self.protective.iter().any(|start| name.starts_with(start)) => {
                Err(Diagnostic::error(format!("the target feature `{name}` is not supported")))
            }
            None => Ok(none),
        }
    }

    fn group_of(&self, name: &str) -> Option<&FeatureGroup> {
        let exact = self.grouped.binary_search_by(|(known, _)| known.as_str().cmp(name)).ok();
        let covers =
            |(known, _): &(String, usize)| known.strip_suffix('*').is_some_and(|start| name.starts_with(start));
        let position = exact.or_else(|| self.grouped.iter().rposition(covers))?;
        self.groups.get(self.grouped[position].1)
    }

    /// What the string attributes of a function make of its features.
    pub fn with_attributes<'a>(&self, features: FeatureSet, value: impl Fn(&str) -> Option<&'a str>) -> FeatureSet {
        self.attribute_rules.iter().fold(features, |features, rule| {
            let applies = rule.condition.holds(features) && value(&rule.attribute).is_some_and(|it| rule.accepts(it));
            if applies { rule.changes.applied_to(features) } else { features }
        })
    }

    /// The features that stand for an ABI.
    pub fn abi_features(&self) -> FeatureSet {
        self.abis.iter().fold(FeatureSet::default(), |set, &(abi, _)| set.with(abi))
    }

    /// The ABI that has been chosen, if any.
    pub fn abi_of(&self, features: FeatureSet) -> Option<Feature> {
        self.abis.iter().map(|&(abi, _)| abi).find(|&abi| features.has(abi))
    }

    /// Chooses an ABI. Where the description names none, it has only one, whatever front ends call it.
    pub fn with_abi(&self, features: FeatureSet, name: &str) -> Result<FeatureSet> {
        let names = || self.abis.iter().map(|&(abi, _)| &*self.list[abi].name);
        match names().position(|known| known == name) {
            Some(position) => Ok(features.minus(self.abi_features()).with(self.abis[position].0)),
            None if self.abis.is_empty() => Ok(features),
            None => Err(Diagnostic::error(format!("the ABI `{name}` is not supported"))
                .note(format!("the ABIs of this target are: {}", names().collect::<Vec<_>>().join(", ")))),
        }
    }

    /// Chooses the first ABI that the features allow, unless one is chosen.
    pub fn with_default_abi(&self, features: FeatureSet) -> FeatureSet {
        let fitting = self.abis.iter().find(|(_, needs)| features.has_all(*needs));
        fitting.filter(|_| self.abi_of(features).is_none()).map_or(features, |&(abi, _)| features.with(abi))
    }

    /// Fails if the chosen ABI needs a feature that is missing.
    pub fn check_abi(&self, features: FeatureSet) -> Result<()> {
        let Some(&(abi, needs)) = self.abis.iter().find(|(abi, _)| features.has(*abi)) else { return Ok(()) };
        let missing = self.list.entries().find(|&(feature, _)| needs.has(feature) && !features.has(feature));
        missing.map_or(Ok(()), |(_, missing)| {
            Err(Diagnostic::error(format!("the ABI `{}` needs the feature `{}`", self.list[abi].name, missing.name)))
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
