//! `dagsmith asm`

use std::path::PathBuf;
use std::process::ExitCode;

use base::Result;

use super::files;
use super::options::TargetOptions;

/// Assemble a file, in the syntax of the GNU assembler
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dagsmith asm start.s --target mycpu.td -o start.o")]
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
        let (object, warnings) =
            mc::assemble_all(vec![files::read(&self.input)?], &target, features, &self.folders, None)?;
        warnings.iter().for_each(super::report::show);
        files::write(&self.output, &object.to_elf(&target)?)?;
        Ok(ExitCode::SUCCESS)
    }
}
