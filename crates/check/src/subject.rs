//! What is being checked, and how its programs are run.

use base::Result;
use codegen::module::{Options, compile};
use ir::Module;
use mc::Output;
use target::{FeatureSet, Target};

/// What a program printed, or what went wrong with it.
pub type Printed = std::result::Result<Vec<u8>, String>;

/// Links and runs compiled programs: in a simulator, on this machine, or wherever else the caller can.
pub trait Runner {
    /// Fails, with the reason, if the target's code cannot be run at all.
    fn require_machine(&self) -> Result<()>;

    /// Whether the target is the machine that dagsmith runs on.
    fn is_host(&self) -> bool;

    /// Whether objects go to dagsmith's loader, and not to a linker.
    fn loads_objects(&self) -> bool;

    /// Whether there is a compiler from C to IR.
    fn has_front_end(&self) -> bool;

    /// Compiles a program in C as `cc` would with these flags, and runs it.
    fn run_c(&self, source: &str, flags: &[String]) -> Result<Printed>;

    /// Runs the `main` of an object. An error is the runner's own failure, and not the program's.
    fn run(&self, name: &str, object: Output) -> Result<Printed>;
}

/// A target with one set of features, and where its code runs.
pub struct Subject<'t> {
    pub target: &'t Target,
    pub features: FeatureSet,
    pub runner: &'t dyn Runner,
}

impl Subject<'_> {
    pub(crate) fn options(&self) -> Options<'static> {
        Options {
            features: self.features,
            checks: codegen::module::Checks { verifies: true, ..Default::default() },
            ..Options::new(self.target)
        }
    }

    /// Compiles a module, and runs its `main`.
    pub fn run(&self, mut module: Module<'_>) -> Result<Printed> {
        let options = Options { is_loaded: self.runner.loads_objects(), ..self.options() };
        let name = module.name;
        match compile(&mut module, self.target, options) {
            Ok(outcome) => self.runner.run(name, outcome.output),
            Err(error) => Ok(Err(error.render(false))),
        }
    }
}
