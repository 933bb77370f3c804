//! `dagsmith run`

use std::ffi::{CString, OsString};
use std::path::PathBuf;
use std::process::ExitCode;

use ::link::Input;
use base::{Diagnostic, Result, Source};
use mc::Format;
use target::Target;

use super::compile::CodeOptions;
use super::files;
use super::options::{MemoryOptions, TargetOptions};
use super::sim::Watch;
use crate::bare;
use crate::host::{self, Loaded};

/// Compile, link and run: in memory on this machine, or else in the target's simulator
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dagsmith run main.ll util.ll -- --verbose\n  dagsmith run --target mycpu.td main.ll --profile"
)]
pub(super) struct Run {
    /// LLVM IR, assembly (.s), objects or archives
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// For the program's `main`, on this machine
    #[arg(last = true)]
    arguments: Vec<OsString>,
    #[command(flatten)]
    machine: TargetOptions,
    #[command(flatten)]
    code: CodeOptions,
    #[command(flatten)]
    memory: MemoryOptions,
    #[command(flatten)]
    watch: Watch,
}

fn is_assembly(source: &Source) -> bool {
    source.name.ends_with(".s")
}

impl Run {
    pub fn run(mut self) -> Result<ExitCode> {
        let sources = self.inputs.iter().map(|path| files::read(path)).collect::<Result<Vec<_>>>()?;
        let first_module = sources.iter().find(|source| !is_assembly(source) && !Input::is_binary(source));
        let target = first_module.map_or_else(|| self.machine.load(None), |module| self.machine.load_for(module))?;
        if target.object.is_hosted {
            host::require(&target)?;
            self.code.is_loaded = true;
            self.machine.cpu.get_or_insert_with(|| "native".into());
        } else {
            (self.code.function_sections, self.code.data_sections) = (true, true);
        }
        let inputs = sources.into_iter().map(|source| self.inputs_in(source, &target)).collect::<Result<Vec<_>>>()?;
        let inputs = inputs.into_iter().flatten().collect();
        if target.object.is_hosted { self.execute(&target, inputs) } else { self.simulate(&target, inputs) }
    }

    fn inputs_in(&self, source: Source, target: &Target) -> Result<Vec<Input>> {
        let name = source.name.clone();
        let object = if Input::is_binary(&source) {
            return Input::read(&source, target);
        } else if is_assembly(&source) {
            mc::assemble(source, target, self.machine.features_or_all(target)?, &[])?
        } else {
            self.code.compile(&source, target, &self.machine, Format::Object)?.into_object()?
        };
        Ok(vec![Input::new(name, object)])
    }

    fn execute(self, target: &Target, inputs: Vec<Input>) -> Result<ExitCode> {
        if self.watch != Watch::default() {
            return Err(Diagnostic::error("the options for a simulation need a target without an operating system"));
        }
        let words = [self.inputs[0].clone().into()].into_iter().chain(self.arguments);
        let arguments: Vec<_> = words.filter_map(|word| CString::new(word.into_encoded_bytes()).ok()).collect();
        Err(Loaded::load(target, inputs, &|_| None, host::Observers::present())?.exec(&arguments))
    }

    fn simulate(self, target: &Target, inputs: Vec<Input>) -> Result<ExitCode> {
        if !self.arguments.is_empty() {
            return Err(Diagnostic::error("a program on a bare machine takes no arguments"));
        }
        let memories = self.memory.of(target);
        let linked = bare::link(target, inputs, &bare::Request::new(self.machine.features(target)?, memories))?;
        self.watch.simulate(target, &self.machine, memories, &linked.executable)
    }
}
