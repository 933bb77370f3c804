//! Runs a program of IR wherever the target's code can run.

use std::path::Path;
use std::process::Command;

use base::{Diagnostic, Result, Source};
use codegen::module::{Options, compile};
use link::Input;
use target::{FeatureSet, Target};

/// Enough for any test, and few enough to end a loop that a wrong pattern made endless.
const MOST_STEPS: u64 = 50_000_000;

/// What a program printed, or what went wrong with it.
pub type Printed = std::result::Result<Vec<u8>, String>;

pub struct Runner<'t> {
    pub target: &'t Target,
    pub features: FeatureSet,
    /// A program that links and runs an object.
    pub program: Option<&'t Path>,
}

fn unable(why: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot run a test program: {why}"))
}

impl Runner<'_> {
    pub fn require_machine(&self) -> Result<()> {
        let system = &self.target.system;
        let found = match self.program {
            Some(_) => Ok(()),
            None if self.target.object.is_hosted => crate::targets::require_host(self.target),
            None if system.console_port.is_some() && !system.behaviours.is_empty() => Ok(()),
            None => Err(Diagnostic::error(format!("{} has no `System` with a `ConsolePort`", self.target.name))),
        };
        found.map_err(|error| error.note("`--runner` names a program that can run its objects"))
    }

    pub fn options(&self) -> Options<'static> {
        Options { features: self.features, checks_allocation: true, ..Options::new(self.target) }
    }

    pub fn run(&self, source: &Source) -> Result<Printed> {
        if self.program.is_none() && !self.target.object.is_hosted {
            return Ok(self.simulate(source).map_err(|error| error.render(false)));
        }
        let options = Options { is_loaded: self.program.is_none(), ..self.options() };
        match compile(source, self.target, options).and_then(|outcome| outcome.output.into_bytes(self.target)) {
            Ok(object) => self.execute(&object),
            Err(error) => Ok(Err(error.render(false))),
        }
    }

    fn simulate(&self, source: &Source) -> Result<Vec<u8>> {
        let (target, features, memories) = (self.target, self.features, &self.target.system.memories);
        let output = compile(source, target, self.options())?.output;
        let inputs = vec![Input::new(source.name.clone(), output.into_object()?)];
        let linked = crate::bare::link(target, inputs, &crate::bare::Request::new(features, memories))?;
        let (mut console, options) =
            (Vec::new(), sim::Options { step_limit: Some(MOST_STEPS), ..sim::Options::default() });
        let stop = sim::Machine::new(target, features, memories, &linked.executable, &mut console, options)?.run()?;
        if stop == sim::Stop::Exit(0) { Ok(console) } else { Err(Diagnostic::error("its status is not 0")) }
    }

    /// In a process of its own, since it may crash.
    fn execute(&self, object: &[u8]) -> Result<Printed> {
        let folder = tempfile::tempdir().map_err(unable)?;
        let path = folder.path().join("case.o");
        std::fs::write(&path, object).map_err(unable)?;
        let outcome = match self.program {
            Some(program) => Command::new(program).arg(&path).output(),
            None => Command::new(std::env::current_exe().map_err(unable)?).arg("run").arg(&path).output(),
        };
        let outcome = outcome.map_err(unable)?;
        let complaint = || format!("{}\n{}", outcome.status, String::from_utf8_lossy(&outcome.stderr));
        Ok(if outcome.status.success() { Ok(outcome.stdout) } else { Err(complaint()) })
    }
}
