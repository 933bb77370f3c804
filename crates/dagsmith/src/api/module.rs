//! A module, from text, bitcode or a builder.

use std::fmt;
use std::sync::Arc;

use base::{Result, Source};
use ir::DataLayout;

use super::{Error, Warning};

/// LLVM IR. Text and bitcode are parsed and checked when they are compiled.
#[derive(Clone)]
pub struct Module(Form);

#[derive(Clone)]
enum Form {
    Written(Source),
    Built(Arc<ir::Module<'static>>),
}

impl Module {
    /// From text or bitcode. Errors call the module `name`.
    pub fn new(name: impl Into<String>, text: impl Into<Vec<u8>>) -> Self {
        Self(Form::Written(Source::new(name, text)))
    }

    pub(super) fn built(module: ir::Module<'static>) -> Self {
        Self(Form::Built(Arc::new(module)))
    }

    /// Checks all of the module, the rules of masks included, without compiling it.
    pub fn verify(&self) -> std::result::Result<Vec<Warning>, Error> {
        let mut warnings = Vec::new();
        let verify =
            |module: &ir::Module<'_>| ir::verify(module, false, |it| warnings.push(Warning(Error(it.clone()))));
        self.open(&DataLayout::default(), verify).map(|()| warnings).map_err(Error)
    }

    /// The module as IR that stock LLVM takes: without masks, and without loads and stores through vectors of pointers.
    /// It is text, unless the module is bitcode.
    pub fn lower(&self) -> std::result::Result<Vec<u8>, Error> {
        let lower = |source: &Source| llvm::lower(source, false, |_| {});
        match &self.0 {
            Form::Written(source) => lower(source),
            Form::Built(module) => ir::print(module).and_then(|text| lower(&Source::new(module.name, text))),
        }
        .map_err(Error)
    }

    /// What dagsmith has understood of the module, as text.
    pub fn to_text(&self) -> std::result::Result<String, Error> {
        self.open(&DataLayout::default(), ir::print).map_err(Error)
    }

    pub(super) fn name(&self) -> &str {
        match &self.0 {
            Form::Written(source) => &source.name,
            Form::Built(module) => module.name,
        }
    }

    /// `layout` holds if the module states none.
    pub(super) fn open<T>(&self, layout: &DataLayout, with: impl FnOnce(&ir::Module<'_>) -> Result<T>) -> Result<T> {
        match &self.0 {
            Form::Written(source) => with(&llvm::parse(source, layout)?),
            Form::Built(module) => with(module),
        }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Module").field(&self.name()).finish()
    }
}
