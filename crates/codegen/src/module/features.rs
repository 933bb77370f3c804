//! Which features and which ABI each function is compiled with, and what the file says of them.
//!
//! A module has one ABI. Where nobody chooses it, it is the best one that all functions have the features for.

use base::{IdxVec, Result};
use ir::{FunctionAttributes, GlobalId, Item, Module, Traits};
use rustc_hash::FxHashMap;
use target::{FeatureSet, Target};

use super::Options;

const ABI_FLAG: &str = "target-abi";

pub(super) struct ModuleFeatures<'m> {
    of_function: IdxVec<GlobalId, FeatureSet>,
    /// What all of the module may use, with its ABI.
    pub common: FeatureSet,
    /// What some of it may use.
    pub any: FeatureSet,
    /// The front end's own list of the extensions, if that says all that there is to say.
    pub listed: Option<&'m str>,
}

impl<'m> ModuleFeatures<'m> {
    pub fn new(module: &'m Module<'_>, target: &Target, options: Options<'_>) -> Result<Self> {
        let features = &target.features;
        let reader = Reader::new(module, target, options)?;
        let stated = reader.functions()?;
        let shared = stated.iter().filter_map(|it| it.1).reduce(FeatureSet::intersection);
        let unstated = match (reader.of_flag, shared) {
            (None, Some(shared)) if reader.spells_out => shared,
            _ => options.changes.applied_to(reader.without_cpu),
        };
        let each = || stated.iter().map(|it| it.1.unwrap_or(unstated));
        let common = each().reduce(FeatureSet::intersection).filter(|_| reader.of_flag.is_none()).unwrap_or(unstated);
        let common = features.with_default_abi(common.union(reader.abi));
        let mut of_function: IdxVec<GlobalId, FeatureSet> = module.globals.iter().map(|_| common).collect();
        let abi = common.intersection(features.abi_features());
        for (&(id, _), own) in stated.iter().zip(each()) {
            let global = &module.globals[id];
            features.check_abi(own.union(abi)).map_err(|error| error.at(module.locate(global.at)))?;
            of_function[id] = global.function().map_or(own, |it| reader.with_modes(own, it)).union(abi);
        }
        features.check_abi(common).map_err(|error| module.flag_error(ABI_FLAG, error.message()))?;
        let listed = reader.listed.filter(|_| reader.of_flag.is_some_and(|it| it.union(abi) == common));
        Ok(Self { of_function, common, any: each().fold(common, FeatureSet::union), listed })
    }

    pub fn of(&self, function: GlobalId) -> FeatureSet {
        self.of_function[function]
    }
}

/// What the module's flags and the options say.
struct Reader<'a, 'm, 's> {
    module: &'m Module<'s>,
    target: &'a Target,
    options: Options<'a>,
    /// The module's CPUs and features are those of another architecture.
    is_foreign: bool,
    /// The ABI that is chosen, or nothing. No other set here has one.
    abi: FeatureSet,
    /// The extensions that a flag lists, as features and as its only text.
    of_flag: Option<FeatureSet>,
    listed: Option<&'m str>,
    /// A front end that chooses an ABI also names every extension, so the default CPU must add none.
    spells_out: bool,
    /// What a function starts from that names no CPU.
    without_cpu: FeatureSet,
}

fn architecture(triple: &str) -> &str {
    triple.split('-').next().unwrap_or(triple)
}

impl<'a, 'm, 's> Reader<'a, 'm, 's> {
    fn new(module: &'m Module<'s>, target: &'a Target, options: Options<'a>) -> Result<Self> {
        let is_ours = |triple: &str| target.triples.iter().any(|own| architecture(own) == architecture(triple));
        let is_foreign = module.header.triple.as_ref().is_some_and(|(triple, _)| !is_ours(triple));
        let abi = options.features.intersection(target.features.abi_features());
        let without_cpu = options.features.minus(abi);
        let of_flag = None;
        let listed = None;
        let spells_out = false;
        let mut reader = Self { module, target, options, is_foreign, abi, of_flag, listed, spells_out, without_cpu };
        if !is_foreign {
            reader.read_abi()?;
            reader.read_extensions()?;
        }
        Ok(reader)
    }

    fn read_abi(&mut self) -> Result<()> {
        let module = self.module;
        let features = &self.target.features;
        let Some(name) = module.flag_text(ABI_FLAG).filter(|_| !features.abis.is_empty()) else { return Ok(()) };
        let abi = features.with_abi(self.abi, name).map_err(|error| module.flag_error(ABI_FLAG, error.message()))?;
        if let Some(other) = features.abi_of(self.abi).filter(|_| abi != self.abi) {
            let message = format!("this module is for the ABI `{name}`, not for `{}`", features.list[other].name);
            return Err(module.flag_error(ABI_FLAG, message));
        }
        (self.abi, self.spells_out) = (abi, self.without_cpu == features.default);
        Ok(())
    }

    fn read_extensions(&mut self) -> Result<()> {
        let module = self.module;
        let features = &self.target.features;
        let Some(format) = self.target.object.extension_list() else { return Ok(()) };
        let Some(&Item::Node(lists)) = module.flag_item(&format.module_flag) else { return Ok(()) };
        let lists = module.node(lists).items;
        let mut all = features.baseline;
        for (_, item) in &lists {
            let list = if let Item::String(text) = item { str::from_utf8(text).unwrap_or_default() } else { "" };
            let named = format.features(features, list);
            all = all.union(named.map_err(|error| module.flag_error(&format.module_flag, error.message()))?);
        }
        if let [(_, Item::String(std::borrow::Cow::Borrowed(text)))] = lists[..] {
            self.listed = str::from_utf8(text).ok();
        }
        self.without_cpu = if self.without_cpu == features.default { all } else { all.union(self.without_cpu) };
        self.of_flag = Some(all);
        Ok(())
    }

    /// Each function that is compiled, with its features if it states any.
    fn functions(&self) -> Result<Vec<(GlobalId, Option<FeatureSet>)>> {
        // Functions share a few groups of attributes, so a long list is known by where it is. Groups share lists too.
        let (mut known, mut by_text) = (FxHashMap::default(), FxHashMap::default());
        let defined = self.module.globals.entries().filter(|(_, global)| global.is_defined());
        let functions = defined.filter_map(|(id, global)| Some((id, global.at, &global.function()?.attributes)));
        let read = |(id, at, attributes): (GlobalId, _, &'m FunctionAttributes<'s>)| {
            let [cpu, changes] = ["target-cpu", "target-features"].map(|key| attributes.string(key));
            if self.is_foreign || cpu.or(changes).is_none() {
                return Ok((id, None));
            }
            let read = || by_text.entry((cpu, changes)).or_insert_with(|| self.stated(cpu, changes)).clone();
            let features = known.entry((cpu, changes.map(std::ptr::from_ref))).or_insert_with(read);
            features.clone().map(|it| (id, Some(it))).map_err(|error| error.at(self.module.locate(at)))
        };
        functions.map(read).collect()
    }

    fn stated(&self, cpu: Option<&str>, changes: Option<&str>) -> Result<FeatureSet> {
        let features = &self.target.features;
        let base = match cpu.filter(|cpu| !cpu.is_empty()).map(|cpu| features.of_processor(cpu)) {
            Some(Ok(known)) => known,
            // The CPU of a newer front end, which lists what it has.
            Some(Err(_)) if features.is_closed() && changes.is_some_and(|it| !it.is_empty()) => features.generic(),
            Some(Err(error)) if features.is_closed() => return Err(error),
            None if self.spells_out && self.of_flag.is_none() => features.generic(),
            _ => self.without_cpu,
        };
        Ok(self.options.changes.applied_to(features.changes(changes.unwrap_or_default())?.applied_to(base)))
    }

    /// Adds the features that are no part of the CPU.
    fn with_modes(&self, features: FeatureSet, function: &ir::Function<'_>) -> FeatureSet {
        let modes = &self.target.features;
        let calling = &self.target.calling;
        let attributes = &function.attributes;
        let convention = function.convention.map_or(calling.default_convention(), |keyword| calling.named(keyword));
        let features = convention.map_or(features, |id| features.union(calling.conventions[id].features));
        let mut features = modes.with_attributes(features, |key| attributes.string(key).filter(|_| !self.is_foreign));
        for (mode, is_on) in [(modes.pic, self.options.is_pic), (modes.opt_size, attributes.traits.has(Traits::SMALL))]
        {
            features = if is_on { features.with(mode) } else { features };
        }
        features
    }
}
