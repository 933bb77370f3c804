//! Programs for bare machines: objects, start-up code and the runtime, linked.

use std::ffi::OsString;

use base::{Diagnostic, Result, Source};
use link::{ENTRY, Input, Inputs, Linked, Roots};
use target::system::Memory;
use target::{FeatureSet, Target};

pub(crate) struct Request<'a> {
    /// For the start-up code and the runtime.
    pub features: FeatureSet,
    pub memories: &'a [Memory],
    /// Whether sections that nothing uses are kept.
    pub keeps_all: bool,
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
        let (entry, roots, clang_flags) = Default::default();
        Self { features, memories, keeps_all: false, has_startup: true, has_runtime: true, entry, roots, clang_flags }
    }
}

pub(crate) fn link(target: &Target, given: Vec<Input>, request: &Request<'_>) -> Result<Linked> {
    let entry = request.entry.as_deref().unwrap_or(ENTRY);
    let roots = Roots { entry, symbols: &request.roots, keeps_all: request.keeps_all };
    let mut inputs = Inputs::new(target);
    request.roots.iter().for_each(|name| inputs.require(name.as_bytes()));
    given.into_iter().for_each(|input| inputs.add(input));
    inputs.require(entry.as_bytes());
    if request.has_startup && !inputs.has(ENTRY.as_bytes()) {
        let startup = Source::new("<Startup>", target.system.startup.as_str());
        inputs.add(Input::fallback("the start-up code", mc::assemble(startup, target, request.features, &[])?));
    }
    if request.has_runtime {
        inputs = crate::runtime::complete(target, request, &inputs, roots)?;
    }
    if request.entry.is_some() && !inputs.has(entry.as_bytes()) {
        return Err(Diagnostic::error(format!("the entry `{entry}` is not defined")));
    }
    link::link(target, inputs.linked(), request.memories, roots)
}
