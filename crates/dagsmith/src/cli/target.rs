//! `dagsmith target`

use std::path::PathBuf;
use std::process::ExitCode;

use base::Result;

use super::options::TargetOptions;
use super::{files, report};
use crate::targets::{self, BuiltIn};

/// List, start, check and inspect target descriptions
#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the built-in targets and their CPUs
    #[command(after_help = "Example:\n  dagsmith target list")]
    List,
    Check(Check),
    Records(Records),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::List => list(),
            Self::Check(check) => return check.run(),
            Self::Records(records) => records.run(),
        }
        .map(|()| ExitCode::SUCCESS)
    }
}

fn list() -> Result<()> {
    BuiltIn::all().iter().try_for_each(|built_in| {
        let processors = built_in.load()?.features.processors;
        let names: Vec<_> = processors.iter().map(|processor| processor.name.as_str()).collect();
        files::print(|out| writeln!(out, "{}", format!("{:10} {}", built_in.name, names.join(" ")).trim_end()))
    })
}

/// Say what a description lacks or gets wrong
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dagsmith target check mycpu.td")]
pub(super) struct Check {
    /// A built-in target, or the path of a .td file
    target: String,
    /// Another folder in which to look for included files
    #[arg(short = 'I', long, value_name = "DIR")]
    include_dir: Vec<PathBuf>,
}

impl Check {
    fn run(self) -> Result<ExitCode> {
        TargetOptions { target: Some(self.target), cpu: None, include_dir: self.include_dir }.load(None)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Print the records of any TableGen file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dagsmith target records --json -I include mycpu.td")]
pub(super) struct Records {
    /// A built-in target, or the path of a .td file
    file: String,
    /// Print JSON, as `llvm-tblgen --dump-json` does
    #[arg(long)]
    json: bool,
    /// Another folder in which to look for included files
    #[arg(short = 'I', long, value_name = "DIR")]
    include_dir: Vec<PathBuf>,
    /// Define a macro for `#ifdef`
    #[arg(short = 'D', value_name = "NAME")]
    define: Vec<String>,
}

impl Records {
    fn run(self) -> Result<()> {
        let records = targets::records(&self.file, &self.include_dir, &self.define)?;
        records.warnings().iter().for_each(report::show);
        files::print(|out| match self.json {
            true => records.write_json(out),
            false => records.defs().try_for_each(|def| write!(out, "def {}", def.listing())),
        })
    }
}
