//! Programs for bare machines: objects, start-up code and the runtime, linked.

use std::ffi::OsString;

use base::{Result, Source};
use link::{ENTRY, Input, Inputs, Linked, Name, Roots, Script};
use target::system::Memory;
use target::{FeatureSet, Target};

pub(crate) struct Request<'a> {
    /// For the start-up code and the runtime.
    pub features: FeatureSet,
    pub memories: &'a [Memory],
    pub script: Script,
    /// Whether sections that nothing uses are kept, if the user says.
    pub keeps_all: Option<bool>,
    /// Whether a program without a `_start` of its own gets the description's.
    pub has_startup: bool,
    pub has_runtime: bool,
    /// Where the program starts, if not at `_start`.
    pub entry: Option<String>,
    /// Symbols that count as used.
    pub roots: Vec<String>,
    /// What the C library is compiled with, besides the description's flags.
    pub clang_flags: Vec<OsString>,
}

impl<'a> Request<'a> {
    pub fn new(features: FeatureSet, memories: &'a [Memory]) -> Self {
        let (script, keeps_all, entry, roots, clang_flags) = Default::default();
        Self { features, memories, script, keeps_all, has_startup: true, has_runtime: true, entry, roots, clang_flags }
    }
}

pub(crate) fn link(target: &Target, given: Vec<Input>, request: &Request<'_>) -> Result<Linked> {
    let script = &request.script;
    let stated = request.entry.as_deref().map(Name::from).or(script.entry.clone());
    let entry = stated.as_ref().map_or(ENTRY, |name| &name.text);
    // Scripts are written for ld, which drops nothing unless it is told to. So they may not `KEEP` their vectors.
    let keeps_all = request.keeps_all.unwrap_or(script.has_sections());
    let roots = Roots { entry, symbols: &request.roots, keeps_all, script };
    let mut inputs = Inputs::new(target);
    request.roots.iter().for_each(|name| inputs.require(name.as_bytes()));
    given.into_iter().for_each(|input| inputs.add(input));
    inputs.add_script(script);
    inputs.require(entry.as_bytes());
    if request.has_startup && !inputs.has(ENTRY.as_bytes()) && (entry == ENTRY || !script.has_sections()) {
        let startup = Source::new("<Startup>", target.system.startup.as_str());
        inputs.add(Input::fallback("the start-up code", mc::assemble(startup, target, request.features, &[])?));
    }
    if request.has_runtime && !target.system.routines.is_empty() {
        let routines = Source::new("<RuntimeAssembly>", target.system.routines.as_str());
        inputs
            .add(Input::fallback("the description's routines", mc::assemble(routines, target, request.features, &[])?));
    }
    if request.has_runtime {
        inputs = crate::runtime::complete(target, request, &inputs, roots)?;
    }
    if let Some(name) = stated.as_ref().filter(|_| !inputs.has(entry.as_bytes())) {
        return Err(script.error(name.site, format!("the entry `{entry}` is not defined")));
    }
    link::link(target, inputs.linked(), request.memories, roots)
}
