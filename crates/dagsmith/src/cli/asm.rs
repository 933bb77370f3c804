//! `dagsmith asm`

use std::path::PathBuf;
use std::process::ExitCode;

use base::{Result, Source};
use mc::{Format, Module, Object, Stream, Symbols};
use target::{FeatureSet, Target};

use super::files;
use super::options::TargetOptions;

/// Assemble a file, in the syntax of the GNU assembler
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dagsmith asm start.s --target m16 -o start.o")]
pub(super) struct Asm {
    /// The assembly, or `-`
    input: PathBuf,
    /// The object to write, or `-`
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Another folder for `.include` and `.incbin`
    #[arg(short = 'I', value_name = "DIR")]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    machine: TargetOptions,
}

impl Asm {
    pub fn run(self) -> Result<ExitCode> {
        let target = self.machine.load(None)?;
        let features = self.machine.features_or_all(&target)?;
        let object = assemble(files::read(&self.input)?, &target, features, &self.folders)?;
        files::write(&self.output, &object.to_elf(&target)?)?;
        Ok(ExitCode::SUCCESS)
    }
}

pub(super) fn assemble(source: Source, target: &Target, features: FeatureSet, folders: &[PathBuf]) -> Result<Object> {
    let symbols = Symbols::default();
    let mut stream = Stream::new(target, &symbols, Format::Object);
    stream.begin(0, features);
    stream.assemble(source, folders)?;
    let mut module = Module::new(target, Symbols::default(), Format::Object);
    module.append(stream.finish()?)?;
    module.finish()?.into_object()
}
