//! `dagsmith explain`

use std::path::PathBuf;
use std::process::ExitCode;

use base::Result;

use super::compile::CodeOptions;
use super::files;
use super::options::TargetOptions;
use crate::explain;

/// Show how each instruction came to be, as text or as one HTML page
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dagsmith explain f.ll --target mycpu.td\n  dagsmith explain big.ll --function main -o main.html"
)]
pub(super) struct Explain {
    /// The IR, as text, or `-`
    input: PathBuf,
    /// The one function to explain [default: all]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// The file to write: a page if its name ends in .html, else text
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    machine: TargetOptions,
    #[command(flatten)]
    code: CodeOptions,
}

impl Explain {
    pub fn run(self) -> Result<ExitCode> {
        let source = files::read(&self.input)?;
        let target = self.machine.load_for(&source)?;
        let options = self.code.options(&target, &self.machine, mc::Format::Assembly)?;
        let explain =
            |module: &ir::Module<'_>| codegen::module::explain(module, &target, options, self.function.as_deref());
        let stories = self.code.with_module(&source, &target, options, explain)?;
        let is_page =
            self.output.extension().is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm"));
        let text = if is_page { explain::page(&stories, &source.name, &target.name)? } else { explain::text(&stories) };
        files::write(&self.output, text.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}
