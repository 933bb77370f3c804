//! The public interface.

use std::collections::HashMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::Path;

use base::{Diagnostic, Source};
use link::Input;
use mc::{Format, Output};

use crate::host::{self, Loaded};
use crate::targets::{self, BuiltIn};

/// Why something could not be done. It displays as the command line prints it, with the source line.
#[derive(Clone, Debug)]
pub struct Error(Diagnostic);

impl Error {
    /// What is wrong, on one line and without its place.
    pub fn message(&self) -> &str {
        self.0.message()
    }

    /// The file, the line and the column, which count from 1.
    pub fn location(&self) -> Option<(&str, u32, u32)> {
        self.0.location().map(|at| (at.file.as_str(), at.line, at.column))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}

/// LLVM IR, as text or bitcode. It is parsed and checked when it is compiled.
#[derive(Clone, Debug)]
pub struct Module(Source);

impl Module {
    /// Errors call the module `name`.
    pub fn new(name: impl Into<String>, text: impl Into<Vec<u8>>) -> Self {
        Self(Source::new(name, text))
    }
}

/// How to compile. The default is what the command line does without flags.
#[derive(Clone, Debug, Default)]
pub struct Options {
    cpu: Option<String>,
    jobs: Option<NonZeroUsize>,
    is_pic: Option<bool>,
    is_loaded: bool,
}

impl Options {
    /// The CPU for functions that name none of their own. `native` is this machine's.
    #[must_use]
    pub fn cpu(self, name: impl Into<String>) -> Self {
        Self { cpu: Some(name.into()), ..self }
    }

    /// How many functions are compiled at once. The output does not depend on it.
    #[must_use]
    pub fn jobs(self, jobs: NonZeroUsize) -> Self {
        Self { jobs: Some(jobs), ..self }
    }

    /// Whether the code is position-independent. By default it is, if the target has an operating system.
    #[must_use]
    pub fn position_independent(self, is_pic: bool) -> Self {
        Self { is_pic: Some(is_pic), ..self }
    }
}

/// A loaded description. Threads may share it.
pub struct Target(target::Target);

impl Target {
    /// The built-in target for this machine.
    pub fn host() -> Result<Self, Error> {
        BuiltIn::for_triple(std::env::consts::ARCH).and_then(BuiltIn::load).map(Self).map_err(Error)
    }

    /// A built-in target, by the name that `dagsmith target list` prints.
    pub fn built_in(name: &str) -> Result<Self, Error> {
        BuiltIn::named(name).and_then(BuiltIn::load).map(Self).map_err(Error)
    }

    /// The target that a `.td` file describes.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let records = Source::read(path.as_ref()).and_then(|source| targets::source_records(source, &[], &[]));
        records.and_then(|records| target_compiler::compile(&records)).map(Self).map_err(Error)
    }

    /// An ELF object.
    pub fn compile(&self, module: &Module, options: &Options) -> Result<Vec<u8>, Error> {
        self.output(module, options, Format::Object).and_then(|output| output.into_bytes(&self.0)).map_err(Error)
    }

    /// Assembly.
    pub fn compile_to_text(&self, module: &Module, options: &Options) -> Result<String, Error> {
        let bytes = self.output(module, options, Format::Assembly).and_then(|output| output.into_bytes(&self.0));
        bytes.map(|bytes| String::from_utf8_lossy(&bytes).into()).map_err(Error)
    }

    /// Compiles and links modules into this process, without running any of them. The target must be for this machine,
    /// and the system must be Linux.
    ///
    /// What the modules only declare is looked up among `imports`, and then in the C library.
    pub fn load(&self, modules: &[Module], options: &Options, imports: &[(&str, *const ())]) -> Result<Program, Error> {
        let imports: HashMap<_, _> =
            imports.iter().map(|(name, address)| (name.as_bytes(), address.expose_provenance())).collect();
        let options = &Options { is_loaded: true, is_pic: Some(true), ..options.clone() };
        let input = |module: &Module| {
            Ok(Input::new(&module.0.name, self.output(module, options, Format::Object)?.into_object()?))
        };
        let inputs = host::require(&self.0).and_then(|()| modules.iter().map(input).collect());
        inputs
            .and_then(|inputs| Loaded::load(&self.0, inputs, &|name| imports.get(name).copied()))
            .map(Program)
            .map_err(Error)
    }

    fn output(&self, module: &Module, options: &Options, format: Format) -> base::Result<Output> {
        let defaults = codegen::module::Options::new(&self.0);
        let options = codegen::module::Options {
            format,
            features: targets::features(&self.0, options.cpu.as_deref())?,
            is_pic: options.is_pic.unwrap_or(defaults.is_pic),
            jobs: options.jobs.unwrap_or(defaults.jobs),
            is_loaded: options.is_loaded,
            ..defaults
        };
        Ok(crate::text::compile(&module.0, &self.0, options)?.output)
    }
}

/// Code and data in this process. Its addresses are valid until it is dropped.
pub struct Program(Loaded);

impl Program {
    /// The address of a function or a variable that is neither `internal` nor `private`. To call a function,
    /// [transmute](std::mem::transmute) it to the `extern "C" fn` of its signature.
    pub fn address(&self, name: &str) -> Option<*const ()> {
        self.0.address(name.as_bytes()).map(std::ptr::with_exposed_provenance)
    }

    /// Runs the global constructors, and lets exceptions unwind through the code. Dropping the program then runs the
    /// destructors. Modules that have neither need no call of this.
    ///
    /// # Safety
    ///
    /// The constructors and destructors must be sound to run, and compiled for a CPU that this machine is.
    #[allow(unsafe_code)]
    pub unsafe fn start(&mut self) {
        // SAFETY: the caller promises the same.
        unsafe { self.0.start() }
    }
}
