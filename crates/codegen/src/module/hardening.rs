//! Reads which protections and which instrumentation the IR asks for, and writes what a module needs for them once.

use base::{BitSet, Diagnostic, Idx, Result};
use ir::{Body, Call, Callee, GlobalId, Inst, Item, Linkage, Module, Opcode, Traits};
use mc::{Attribute, Binding, Directive, Section, Stream, SymbolType, Value, Visibility};
use target::frame::Purpose;
use target::hardening::{
    ATTRIBUTES, BRANCH_TARGETS, BRANCH_TRACKING, MODULE_FLAGS, Measure, RETURN_SIGNING, RETURN_THUNK,
};
use target::{Feature, FeatureSet, Target};

use super::Context;
use super::function::Compiled;
use super::initializer::Writer;
use crate::function::Origin;
use crate::function::hardening::{CallNote, Clearing, Entry, EntryData, Plan, Profiling, Signing};

/// The most no-ops on either side of a symbol. It is clang's limit too.
const MOST_PATCH_SPACE: u32 = 65535;

/// What the flags of a module ask for.
pub(super) struct Protections {
    features: FeatureSet,
    /// If indirect branches are tracked, the globals that are mentioned other than as a callee.
    address_taken: Option<BitSet>,
    has_type_hashes: bool,
    signing: Signing,
}

/// Whether a function has the attribute `key`, with a value that asks for something.
fn asks_for(attributes: &ir::FunctionAttributes<'_>, key: &str) -> bool {
    attributes.string(key).is_some_and(|value| !matches!(value, "false" | "none" | "0"))
}

fn feature_for(target: &Target, request: &str) -> std::result::Result<Feature, String> {
    let feature = target.frame.hardening.feature_for(request);
    feature.ok_or_else(|| format!("target `{}` has no `ProtectionFeature` for `{request}`", target.name))
}

impl Protections {
    pub fn new(module: &Module<'_>, target: &Target) -> Result<Self> {
        let is_on = |flag: &str| module.flag(flag).is_some_and(|value| value != 0);
        let mut features = FeatureSet::default();
        for flag in MODULE_FLAGS.into_iter().filter(|flag| is_on(flag)) {
            let feature = feature_for(target, flag).map_err(|message| module.flag_error(flag, message))?;
            features = target.features.enable(features, feature);
        }
        let address_taken = (is_on(BRANCH_TRACKING) || is_on(BRANCH_TARGETS)).then(|| module.mentioned_as_values());
        let signing = match (is_on(RETURN_SIGNING), is_on("sign-return-address-all")) {
            (false, _) => Signing::Never,
            (true, false) => Signing::IfSaved,
            (true, true) => Signing::Always,
        };
        Ok(Self { features, address_taken, has_type_hashes: is_on("kcfi"), signing })
    }
}

/// The elements of a global's metadata, which must be `N` integers of 32 bits.
fn words<const N: usize>(module: &Module<'_>, id: GlobalId, kind: &str) -> Result<Option<[u32; N]>> {
    let Some(node) = module.globals[id].attachment(kind) else { return Ok(None) };
    let word = |(_, item): (_, Item<'_>)| match item {
        Item::Int(value) if (i32::MIN.into()..=u32::MAX.into()).contains(&value) => Some(value as u32),
        _ => None,
    };
    let words: Option<Vec<u32>> = module.node(node).items.into_iter().map(word).collect();
    let words = words.and_then(|words| words.try_into().ok());
    words.map(Some).ok_or_else(|| module.node_error(node, format!("`!{kind}` must be a list of {N} `i32`")))
}

fn clearing(value: &str) -> Option<Clearing> {
    (value != "skip").then(|| Clearing {
        only_used: value.starts_with("used"),
        only_general: value.contains("-gpr"),
        only_arguments: value.ends_with("-arg"),
    })
}

/// Whether an attribute of this name puts something at a function's entry.
fn concerns_entry(key: &[u8]) -> bool {
    key.starts_with(b"patchable-") || matches!(key, b"fentry-call" | b"mnop-mcount" | b"mrecord-mcount")
}

fn patch_count(attributes: &ir::FunctionAttributes<'_>, key: &str) -> Result<u32> {
    let count = attributes.string(key).map_or(Some(0), |text| text.parse().ok());
    let count = count.filter(|&count| count <= MOST_PATCH_SPACE);
    count.ok_or_else(|| Diagnostic::error(format!("`{key}` must be a number up to {MOST_PATCH_SPACE}")))
}

fn profiling(attributes: &ir::FunctionAttributes<'_>) -> Result<Option<Profiling>> {
    let [is_disabled, is_listed] = ["mnop-mcount", "mrecord-mcount"].map(|key| attributes.string(key).is_some());
    match attributes.string("fentry-call") {
        Some("true") => Ok(Some(Profiling { is_disabled, is_listed })),
        _ if is_disabled || is_listed => {
            Err(Diagnostic::error("`mnop-mcount` and `mrecord-mcount` need `fentry-call`"))
        }
        _ => Ok(None),
    }
}

impl Context<'_, '_> {
    /// Adds the features that stand for the protections of a function.
    pub(super) fn with_protections(
        &self,
        features: FeatureSet,
        attributes: &ir::FunctionAttributes<'_>,
    ) -> Result<FeatureSet> {
        let thunk = attributes.traits.has(Traits::RETURN_THUNK).then_some(RETURN_THUNK);
        let mut requests = ATTRIBUTES.into_iter().filter(|key| asks_for(attributes, key)).chain(thunk);
        requests.try_fold(features.union(self.protections.features), |features, request| {
            Ok(self.target.features.enable(features, feature_for(self.target, request).map_err(Diagnostic::error)?))
        })
    }

    pub(super) fn hardening(&self, function: &ir::Function<'_>, body: &Body<'_>, features: FeatureSet) -> Result<Plan> {
        let id = body.function;
        let is_asked = |key| self.target.frame.hardening.feature_for(key).is_some_and(|it| features.has(it));
        let tracks_branches = self.protections.address_taken.is_some() || is_asked(BRANCH_TARGETS);
        let signing = match is_asked(RETURN_SIGNING).then(|| function.attributes.string(RETURN_SIGNING)) {
            None => Signing::Never,
            Some(Some("all")) => Signing::Always,
            Some(_) => self.protections.signing.max(Signing::IfSaved),
        };
        let has_entry = tracks_branches
            || self.protections.has_type_hashes
            || function.prefix.or(function.prologue).is_some()
            || ["func_sanitize", "kcfi_type"].iter().any(|kind| self.module.globals[id].attachment(kind).is_some())
            || function.attributes.strings.keys().any(concerns_entry);
        Ok(Plan {
            tracks_branches,
            signing,
            clearing: function.attributes.string("zero-call-used-regs").and_then(clearing),
            calls: call_notes(body, tracks_branches),
            entry: has_entry.then(|| self.entry(id, function, features, tracks_branches)).transpose()?,
        })
    }

    fn entry(
        &self,
        id: GlobalId,
        function: &ir::Function<'_>,
        features: FeatureSet,
        is_tracked: bool,
    ) -> Result<Entry> {
        let attributes = &function.attributes;
        let may_be_reached = |address_taken: &BitSet| {
            address_taken.contains(id.index())
                || !matches!(self.module.globals[id].linkage, Linkage::Private | Linkage::Internal)
                || features.has_any(self.target.frame.hardening.indirect_calls)
        };
        let type_hash = words(self.module, id, "kcfi_type")?.map(|[hash]| hash);
        let patch_before = patch_count(attributes, "patchable-function-prefix")?;
        let usual_patch = self.module.flag("kcfi-offset").and_then(|count| u16::try_from(count).ok());
        let section = attributes.strings.bytes("patchable-function-entry-section").filter(|name| !name.is_empty());
        Ok(Entry {
            is_marked: is_tracked
                && self.protections.address_taken.as_ref().is_none_or(may_be_reached)
                && !attributes.traits.has(Traits::NO_CF_CHECK),
            has_room_for_hash: self.protections.has_type_hashes || type_hash.is_some(),
            type_hash,
            patch_before_callees: usual_patch.map_or(patch_before, u32::from),
            patch_before,
            patch_after: patch_count(attributes, "patchable-function-entry")?,
            patch_section: section.unwrap_or(b"__patchable_function_entries").to_vec(),
            is_hot_patchable: attributes.string("patchable-function").is_some(),
            profiling: profiling(attributes)?,
        })
    }

    pub(super) fn entry_data(
        &self,
        id: GlobalId,
        function: &ir::Function<'_>,
        which: EntryData,
        stream: &mut Stream<'_>,
    ) -> Result<()> {
        match which {
            EntryData::Prefix => function.prefix.map_or(Ok(()), |data| Writer::write(self, stream, data)),
            EntryData::Prologue => function.prologue.map_or(Ok(()), |data| Writer::write(self, stream, data)),
            EntryData::Signature => write_words(stream, words::<2>(self.module, id, "func_sanitize")?.iter().flatten()),
            EntryData::Linkage(symbol) => self.declare_as(stream, id, symbol, None),
        }
    }

    /// Writes the thunks that the functions may call, and the note that says how the code is protected.
    pub(super) fn protection_support(&self, stream: &mut Stream<'_>, functions: &[Compiled]) -> Result<()> {
        let mut feature_sets: Vec<_> = functions.iter().filter(|it| it.part.is_some()).map(|it| it.features).collect();
        feature_sets.dedup();
        for (index, name) in (0..=u8::MAX).zip(&self.target.frame.hardening.thunks) {
            let sequences = self.target.frame.sequences(Purpose::Hardening(Measure::Thunk(index)));
            let wants_it =
                |set: &&FeatureSet| sequences.iter().any(|it| self.target.features.meets(**set, it.requires));
            let is_defined =
                self.module.global_named(name.as_bytes()).is_some_and(|id| self.module.globals[id].is_defined());
            if let Some(&features) = feature_sets.iter().find(wants_it).filter(|_| !is_defined) {
                self.thunk(stream, index, name.as_bytes(), features)?;
            }
        }
        self.property_note(stream)
    }

    fn thunk(&self, stream: &mut Stream<'_>, index: u8, name: &[u8], features: FeatureSet) -> Result<()> {
        let symbol = stream.named(name);
        let end = stream.label();
        let section = Section::TEXT.suffixed(name).in_group(name);
        let log2 = self.target.frame.layout.function_alignment.ilog2() as u8;
        let opening = [
            Directive::Section(&section),
            Directive::Attribute(symbol, Attribute::Binding(Binding::Weak)),
            Directive::Attribute(symbol, Attribute::Visibility(Visibility::Hidden)),
            Directive::Attribute(symbol, Attribute::Type(SymbolType::Function)),
            Directive::Align { log2, fill: None, max_skip: None },
            Directive::Label(symbol),
        ];
        opening.into_iter().try_for_each(|directive| stream.directive(directive))?;
        crate::emit::thunk(self.target, features, index, stream).map_err(|failure| failure.diagnostic)?;
        stream.directive(Directive::Label(end))?;
        stream.directive(Directive::Size(symbol, Value::difference(end, symbol)))
    }

    fn property_note(&self, stream: &mut Stream<'_>) -> Result<()> {
        let properties = self.target.frame.hardening.properties.chunk_by(|a, b| a.kind == b.kind).map(|property| {
            let granted = property.iter().filter(|bits| self.protections.features.has(bits.feature));
            (property[0].kind, granted.fold(0, |mask, bits| mask | bits.mask))
        });
        stream.property_note(properties.filter(|&(_, mask)| mask != 0))
    }
}

fn write_words<'w>(stream: &mut Stream<'_>, words: impl IntoIterator<Item = &'w u32>) -> Result<()> {
    words
        .into_iter()
        .try_for_each(|&it| stream.directive(Directive::Data { size: 4, value: Value::constant(it.into()) }))
}

fn call_notes(body: &Body<'_>, tracks_branches: bool) -> Vec<CallNote> {
    let tracked = if tracks_branches { Traits::RETURNS_TWICE | Traits::NO_CF_CHECK } else { Traits::NONE };
    let needs_note = |call: &Call<'_>| call.traits.has(tracked | Traits::NO_MERGE) || call.type_hash.is_some();
    if !body.calls.iter().any(needs_note) {
        return Vec::new();
    }
    let note = |(inst, instruction): (Inst, &ir::Instruction)| {
        let (Opcode::Call(call) | Opcode::Invoke(call)) = instruction.opcode else { return None };
        let call = Some(&body.calls[call]).filter(|call| needs_note(call))?;
        let is_indirect = matches!(call.callee, Callee::Operand) && body.operands(inst)[0].global().is_none();
        Some(CallNote {
            origin: Origin(inst.0),
            returns_twice: call.traits.has(Traits::RETURNS_TWICE),
            is_untracked: is_indirect && call.traits.has(Traits::NO_CF_CHECK),
            is_distinct: call.traits.has(Traits::NO_MERGE),
            type_hash: call.type_hash.filter(|_| is_indirect),
        })
    };
    body.instructions.entries().filter_map(note).collect()
}
