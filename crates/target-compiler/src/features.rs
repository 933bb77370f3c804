//! Features and processors.

use base::Result;
use tablegen::Value;
use target::{Condition, FeatureInfo, FeatureSet, Processor};

use crate::{Compiler, Numbered};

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
        compiler.target.features.list.push(info);
    }
    for record in compiler.records.derived_from("Processor") {
        let name = record.field("Name")?.str()?.to_owned();
        let features = compiler.feature_closure(record.field("Features")?)?;
        compiler.target.features.processors.push(Processor { name, features });
    }
    let machine = compiler.machine()?;
    let default = machine.field("DefaultProcessor")?;
    let features = &mut compiler.target.features;
    features.default = match default.str()? {
        "" => features.processors.first().map_or_else(FeatureSet::default, |processor| processor.features),
        name => features.of_processor(name).map_err(|error| error.at(default.location()))?,
    };
    let builtin = |name| features.named(name).ok_or_else(|| machine.error("the description must include `prelude.td`"));
    (features.pic, features.opt_size) = (builtin("pic")?, builtin("optsize")?);
    features.conditions.push(Condition::default());
    Ok(())
}
