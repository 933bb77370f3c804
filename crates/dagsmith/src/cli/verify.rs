//! `dagsmith verify` and `dagsmith lower`, which need no target.

use std::path::PathBuf;
use std::process::ExitCode;

use base::Result;
use ir::{Body, DataLayout, Module};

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
        self.each_body(&Module::parse(&source, &DataLayout::default())?, |_| ())?;
        Ok(ExitCode::SUCCESS)
    }

    fn each_body<'s>(&self, module: &Module<'s>, mut visit: impl FnMut(&Body<'s>)) -> Result<()> {
        let mut body = Body::default();
        for function in module.bodies() {
            body.read(module, function, self.strict_masks)?;
            body.warnings.iter().for_each(report::show);
            visit(&body);
        }
        Ok(())
    }
}

impl Lower {
    pub fn run(self) -> Result<ExitCode> {
        let source = files::read(&self.checks.input)?;
        let module = Module::parse(&source, &DataLayout::default())?;
        let mut lowering = ir::Lowering::new(&module);
        self.checks.each_body(&module, |body| lowering.add(body))?;
        files::write(&self.output, &lowering.finish())?;
        Ok(ExitCode::SUCCESS)
    }
}
