//! Runs the checkers' programs wherever the target's code can run.

use std::path::Path;
use std::process::Command;

use ::link::Input;
use base::{Diagnostic, Result, Source};
use check::{Printed, Subject};
use mc::Output;
use target::{FeatureSet, Target};

use crate::clang;

/// Enough for any test, and few enough to end a loop that a wrong pattern made endless.
const MOST_STEPS: u64 = 50_000_000;

pub(super) struct Runner<'t> {
    pub target: &'t Target,
    pub features: FeatureSet,
    /// A program that links and runs an object.
    pub program: Option<&'t Path>,
}

fn unable(why: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot run a test program: {why}"))
}

impl check::Runner for Runner<'_> {
    fn require_machine(&self) -> Result<()> {
        let system = &self.target.system;
        let found = match self.program {
            Some(_) => Ok(()),
            None if self.target.object.is_hosted => crate::host::require(self.target),
            None if system.console_port.is_some() => Ok(()),
            None => Err(Diagnostic::error(format!("{} has no `System` with a `ConsolePort`", self.target.name))),
        };
        found.map_err(|error| error.note("`--runner` names a program that can run its objects"))
    }

    fn is_host(&self) -> bool {
        crate::host::require(self.target).is_ok()
    }

    fn loads_objects(&self) -> bool {
        self.program.is_none() && self.target.object.is_hosted
    }

    fn has_front_end(&self) -> bool {
        clang::find().is_ok()
    }

    fn run_c(&self, source: &str, flags: &[String]) -> Result<Printed> {
        let folder = tempfile::tempdir().map_err(unable)?;
        std::fs::write(folder.path().join("check.c"), source).map_err(unable)?;
        let mut command = Command::new(clang::find()?);
        command.args(clang::flags_for(self.target, None, None, folder.path())?).args(flags);
        command.args(["-w", "-fno-stack-protector", "-S", "-emit-llvm", "-o", "-"]).arg(folder.path().join("check.c"));
        let made = command.output().map_err(unable)?;
        if !made.status.success() {
            return Ok(Err(String::from_utf8_lossy(&made.stderr).into_owned()));
        }
        let source = Source::new("check.c (as IR)", made.stdout);
        self.subject().run(crate::text::parse(&source, self.target)?)
    }

    fn run(&self, name: &str, object: Output) -> Result<Printed> {
        if self.program.is_none() && !self.target.object.is_hosted {
            return Ok(self.simulate(name, object).map_err(|error| error.render(false)));
        }
        match object.into_bytes(self.target) {
            Ok(object) => self.execute(&object),
            Err(error) => Ok(Err(error.render(false))),
        }
    }
}

impl Runner<'_> {
    pub fn subject(&self) -> Subject<'_> {
        Subject { target: self.target, features: self.features, runner: self }
    }

    fn simulate(&self, name: &str, object: Output) -> Result<Vec<u8>> {
        let Self { target, features, .. } = *self;
        let memories = &target.system.memories;
        let inputs = vec![Input::new(name, object.into_object()?)];
        let linked = crate::bare::link(target, inputs, &crate::bare::Request::new(features, memories))?;
        let mut console = Vec::new();
        let options = sim::Options { step_limit: Some(MOST_STEPS), ..sim::Options::default() };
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
