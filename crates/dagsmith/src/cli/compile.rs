//! `dagsmith compile`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use base::{Result, Source};
use clap::builder::{PossibleValue, PossibleValuesParser};
use codegen::module::{Checks, Options};
use codegen::pipeline::PASSES;
use mc::{Format, Output};
use target::Target;

use super::options::TargetOptions;
use super::{files, report};

/// Compile LLVM IR to an object or to assembly
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clang -O2 -S -emit-llvm hello.c && dagsmith compile hello.ll -o hello.o")]
pub(super) struct Compile {
    /// The IR, as text, or `-`
    input: PathBuf,
    /// The file to write, or `-`
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// What to write
    #[arg(long, value_enum, default_value = "obj")]
    emit: Emit,
    #[command(flatten)]
    machine: TargetOptions,
    #[command(flatten)]
    code: CodeOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Emit {
    /// An ELF object
    Obj,
    /// Assembly
    Asm,
    /// The IR as text, as the code generator gets it
    Llvm,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum RelocationModel {
    /// Position-independent code
    Pic,
    /// Code for fixed addresses
    Static,
}

/// The options of every command that compiles.
#[derive(clap::Args, Clone, Default)]
pub(super) struct CodeOptions {
    /// Optimize the IR first, for a front end that has not
    #[arg(long)]
    pub optimize: bool,
    /// How many functions to compile at once [default: one for each core, unless the module is small]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// [default: pic if the target has an operating system]
    #[arg(long, value_enum, value_name = "MODEL")]
    pub relocation_model: Option<RelocationModel>,
    /// Give each function a section of its own
    #[arg(long)]
    pub function_sections: bool,
    /// Give each variable a section of its own
    #[arg(long)]
    pub data_sections: bool,
    /// Reject `unmask`
    #[arg(long)]
    pub strict_masks: bool,
    /// Verify the result of every pass, the allocation of registers too, which takes a few times as long
    #[arg(long, visible_alias = "verify-each")]
    pub check_allocation: bool,
    /// Print where the time went
    #[arg(long)]
    pub time_passes: bool,
    /// Print each function to standard error as this pass leaves it
    #[arg(long, value_name = "PASS", value_parser = pass_names())]
    pub print_after: Option<String>,
    #[arg(skip)]
    pub is_loaded: bool,
}

fn pass_names() -> PossibleValuesParser {
    PossibleValuesParser::new(PASSES.map(|(name, help)| PossibleValue::new(name).help(help)))
}

impl CodeOptions {
    fn checks(&self) -> Checks {
        let printed = PASSES.iter().find(|pass| Some(pass.0) == self.print_after.as_deref());
        Checks {
            times_passes: self.time_passes,
            verifies: self.check_allocation || Checks::default().verifies,
            print_after: printed.map(|pass| (pass.0, (|text| eprint!("{text}")) as fn(&str))),
        }
    }

    pub fn options(&self, target: &Target, machine: &TargetOptions, format: Format) -> Result<Options<'static>> {
        let defaults = Options::new(target);
        Ok(Options {
            format,
            features: machine.features(target)?,
            is_pic: self.relocation_model.map_or(defaults.is_pic, |model| model == RelocationModel::Pic),
            is_loaded: self.is_loaded,
            // One thread prints the functions in their order.
            jobs: if self.print_after.is_some() { NonZeroUsize::MIN } else { self.jobs.unwrap_or(defaults.jobs) },
            strict_masks: self.strict_masks,
            function_sections: self.function_sections,
            data_sections: self.data_sections,
            checks: self.checks(),
            ..defaults
        })
    }

    /// Compiles a module, and prints its warnings.
    pub fn compile(&self, source: &Source, target: &Target, machine: &TargetOptions, format: Format) -> Result<Output> {
        let compile = if self.optimize { crate::text::optimize_and_compile } else { crate::text::compile };
        let options = self.options(target, machine, format)?;
        let options = if self.jobs.is_some() { options } else { crate::text::with_threads_for(source, options) };
        let outcome = compile(source, target, options)?;
        outcome.warnings.iter().for_each(report::show);
        if self.time_passes {
            eprint!("{}", outcome.timings);
        }
        Ok(outcome.output)
    }

    /// Shows `look` the module that the code generator would get.
    pub fn with_module<T>(
        &self,
        source: &Source,
        target: &Target,
        options: Options,
        look: impl FnOnce(&ir::Module<'_>) -> Result<T>,
    ) -> Result<T> {
        let parsed = crate::text::parse(source, target)?;
        if !self.optimize {
            return look(&parsed);
        }
        let (optimized, warnings) = crate::text::optimize(&parsed, target, options)?;
        warnings.iter().for_each(report::show);
        look(&optimized)
    }
}

impl Compile {
    pub fn run(self) -> Result<ExitCode> {
        let source = files::read(&self.input)?;
        let target = self.machine.load_for(&source)?;
        let format = if self.emit == Emit::Asm { Format::Assembly } else { Format::Object };
        let bytes = if self.emit == Emit::Llvm {
            let options = self.code.options(&target, &self.machine, format)?;
            self.code.with_module(&source, &target, options, ir::print)?.into_bytes()
        } else {
            self.code.compile(&source, &target, &self.machine, format)?.into_bytes(&target)?
        };
        files::write(&self.output, &bytes)?;
        // The process is about to end, which frees it all at once.
        std::mem::forget((source, target));
        Ok(ExitCode::SUCCESS)
    }
}
