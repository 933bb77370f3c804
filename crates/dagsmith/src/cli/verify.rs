//! `dagsmith verify` and `dagsmith lower`, which need no target.

use std::path::PathBuf;
use std::process::ExitCode;

use base::Result;
use ir::DataLayout;

use super::{files, report};

/// Parse and check LLVM IR, with the rules of masks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dagsmith verify kernel.ll")]
pub(super) struct Verify {
    /// The IR, as text, or `-`
    input: PathBuf,
    /// Reject `unmask`
    #[arg(long)]
    strict_masks: bool,
}

/// Rewrite gathers, scatters, `applymask` and `unmask` into IR that stock LLVM takes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dagsmith lower kernel.ll -o - | llc -mtriple=aarch64")]
pub(super) struct Lower {
    #[command(flatten)]
    checks: Verify,
    /// The IR to write, or `-`
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Verify {
    pub fn run(self) -> Result<ExitCode> {
        let source = files::read(&self.input)?;
        let module = llvm::parse(&source, &DataLayout::default())?;
        ir::verify(&module, self.strict_masks, report::show)?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Lower {
    pub fn run(self) -> Result<ExitCode> {
        let source = files::read(&self.checks.input)?;
        files::write(&self.output, &llvm::lower(&source, self.checks.strict_masks, report::show)?)?;
        Ok(ExitCode::SUCCESS)
    }
}
