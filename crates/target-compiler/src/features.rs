//! Features and processors.

use base::Result;
use tablegen::{Record, Value};
use target::{AttributeRule, Changes, Condition, FeatureGroup, FeatureInfo, FeatureSet, Processor};

use crate::{Compiler, Numbered, bounded, strings};

impl Compiler<'_> {
    /// Exactly the features of a list, without those that they imply.
    pub fn feature_set(&self, list: Value<'_>) -> Result<FeatureSet> {
        list.list()?.iter().try_fold(FeatureSet::default(), |set, item| Ok(set.with(self.features.get(item)?)))
    }

    fn feature_closure(&self, list: Value<'_>) -> Result<FeatureSet> {
        let known = &self.target.features.list;
        let closures = self.features.list(list)?.into_iter().filter_map(|feature| known.get(feature));
        Ok(closures.fold(FeatureSet::default(), |set, info| set.union(info.closure)))
    }

    fn feature_dependents(&self, list: Value<'_>) -> Result<FeatureSet> {
        Ok(self.target.features.dependents(self.feature_set(list)?))
    }

    fn processor_features(&self, record: Record<'_>) -> Result<FeatureSet> {
        Ok(self.feature_closure(record.field("Features")?)?.union(self.target.features.baseline))
    }
}

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    compiler.features = Numbered::of_class(compiler.records, "SubtargetFeature", "a feature", FeatureSet::CAPACITY)?;
    // A def can only name earlier ones, so one pass closes the implications.
    for (feature, record) in compiler.features.records.entries() {
        let info = FeatureInfo {
            name: record.field("Name")?.str()?.to_owned(),
            description: record.field("Description")?.str()?.to_owned(),
            closure: compiler.feature_closure(record.field("Implies")?)?.with(feature),
        };
        if record.is_a("BaselineFeature") {
            compiler.target.features.baseline = compiler.target.features.baseline.union(info.closure);
        }
        if record.is_a("TargetABI") {
            let needs = compiler.feature_set(record.field("Needs")?)?;
            compiler.target.features.abis.push((feature, needs));
        }
        compiler.target.features.list.push(info);
    }
    processors(compiler)?;
    groups(compiler)?;
    attribute_rules(compiler)?;
    let machine = compiler.machine()?;
    let default = machine.field("DefaultProcessor")?;
    let features = &mut compiler.target.features;
    features.default = match default.str()? {
        "" => features.processors.first().map_or(features.baseline, |processor| processor.features),
        name => features.of_processor(name).map_err(|error| error.at(default.location()))?,
    };
    let builtin = |name| features.named(name).ok_or_else(|| machine.error("the description must include `prelude.td`"));
    (features.pic, features.opt_size) = (builtin("pic")?, builtin("optsize")?);
    features.conditions.push(Condition::default());
    Ok(())
}

fn processors(compiler: &mut Compiler<'_>) -> Result<()> {
    for record in compiler.records.derived_from("Processor") {
        let (name, features) = (record.field("Name")?.str()?.to_owned(), compiler.processor_features(record)?);
        compiler.target.features.processors.push(Processor { name, features });
    }
    for record in compiler.records.derived_from("UnlistedProcessors") {
        let (names, features) = (strings(record.field("Names")?)?, compiler.processor_features(record)?);
        compiler.target.features.other_processors.extend(names.into_iter().map(|name| Processor { name, features }));
    }
    Ok(())
}

fn groups(compiler: &mut Compiler<'_>) -> Result<()> {
    for record in compiler.records.derived_from("ProtectiveFeatures") {
        compiler.target.features.protective.extend(strings(record.field("Starts")?)?);
    }
    for (record, position) in compiler.records.derived_from("ForeignFeatures").zip(0..) {
        let group = FeatureGroup {
            can_be_on: record.field("CanBeOn")?.bool()?,
            can_be_off: record.field("CanBeOff")?.bool()?,
            implies: compiler.feature_closure(record.field("Implies")?)?,
            needed_by: compiler.feature_dependents(record.field("NeededBy")?)?,
        };
        let features = &mut compiler.target.features;
        features.groups.push(group);
        for name in strings(record.field("Names")?)? {
            match features.grouped.binary_search_by(|(known, _)| known.cmp(&name)) {
                Ok(_) => return Err(record.error(format!("the feature `{name}` is listed twice"))),
                Err(at) => features.grouped.insert(at, (name, position)),
            }
        }
    }
    Ok(())
}

fn attribute_rules(compiler: &mut Compiler<'_>) -> Result<()> {
    for record in compiler.records.derived_from("FeaturesByAttribute") {
        let rule = AttributeRule {
            condition: compiler.condition(record.field("Predicates")?)?,
            attribute: record.field("Attribute")?.str()?.to_owned(),
            values: strings(record.field("Values")?)?,
            at_most: record.field("AtMost")?.if_set().map(|most| bounded(most, 0, u32::MAX)).transpose()?,
            changes: Changes {
                on: compiler.feature_closure(record.field("On")?)?,
                off: compiler.feature_dependents(record.field("Off")?)?,
            },
        };
        compiler.target.features.attribute_rules.push(rule);
    }
    Ok(())
}
