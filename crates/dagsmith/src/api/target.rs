//! A target, and compiling for it.

use std::collections::HashMap;
use std::path::Path;

use base::Source;
use codegen::module::{Outcome, Workshop};
use link::Input;
use mc::Format;

use super::options::Settled;
use super::{Error, Module, Options, Program, Report};
use crate::host::{self, Loaded};
use crate::targets::{self, BuiltIn};

/// A loaded description. Threads may share it.
pub struct Target {
    pub(super) tables: target::Target,
    /// That of a module which states none.
    pub(super) layout: ir::DataLayout,
}

impl Target {
    fn new(tables: target::Target) -> Self {
        Self { layout: codegen::module::default_layout(&tables), tables }
    }

    /// The built-in target for this machine.
    pub fn host() -> Result<Self, Error> {
        BuiltIn::for_triple(std::env::consts::ARCH).and_then(BuiltIn::load).map(Self::new).map_err(Error)
    }

    /// A built-in target, by the name that `dagsmith target list` prints.
    pub fn built_in(name: &str) -> Result<Self, Error> {
        BuiltIn::named(name).and_then(BuiltIn::load).map(Self::new).map_err(Error)
    }

    /// The target that a `.td` file describes.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        Source::read(path.as_ref())
            .and_then(|source| targets::compile(source, &[], |_| ()))
            .map(Self::new)
            .map_err(Error)
    }

    /// An ELF object.
    pub fn compile(&self, module: &Module, options: &Options) -> Result<Vec<u8>, Error> {
        self.compile_and_report(module, options).map(|(object, _)| object)
    }

    /// An ELF object, with the warnings and the sizes of its functions.
    pub fn compile_and_report(&self, module: &Module, options: &Options) -> Result<(Vec<u8>, Report), Error> {
        let compile = || {
            let Outcome { output, warnings, .. } = self.outcome(module, options.settled(&self.tables)?)?;
            let (object, mut report) = (output.into_object()?, Report::default());
            report.add(warnings, &object);
            Ok((object.to_elf(&self.tables)?, report))
        };
        compile().map_err(Error)
    }

    /// Assembly.
    pub fn compile_to_text(&self, module: &Module, options: &Options) -> Result<String, Error> {
        let mut options = options.settled(&self.tables).map_err(Error)?;
        options.code.format = Format::Assembly;
        let bytes = self.outcome(module, options).and_then(|outcome| outcome.output.into_bytes(&self.tables));
        bytes.map(|bytes| String::from_utf8_lossy(&bytes).into()).map_err(Error)
    }

    /// Compiles and links modules into this process, without running any of them. The target must be for this machine,
    /// and the system must be Linux. A [`Jit`](crate::Jit) can take further modules later.
    ///
    /// What the modules only declare is looked up among `imports`, and then in the C library.
    pub fn load(&self, modules: &[Module], options: &Options, imports: &[(&str, *const ())]) -> Result<Program, Error> {
        let imports: HashMap<_, _> =
            imports.iter().map(|(name, address)| (name.as_bytes(), address.expose_provenance())).collect();
        let load = || {
            host::require(&self.tables)?;
            let observers = options.observers();
            let options = options.settled(&self.tables)?.loaded(observers);
            let input =
                |module: &Module| Ok(Input::new(module.name(), self.outcome(module, options)?.output.into_object()?));
            let inputs = modules.iter().map(input).collect::<base::Result<_>>()?;
            Loaded::load(&self.tables, inputs, &|name| imports.get(name).copied(), observers)
        };
        load().map(Program).map_err(Error)
    }

    fn outcome(&self, module: &Module, options: Settled) -> base::Result<Outcome> {
        module.open(&self.layout, |module| options.compile(&mut Workshop::new(&self.tables), module))
    }
}
