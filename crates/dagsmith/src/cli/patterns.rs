//! `dagsmith target patterns`

use std::path::PathBuf;

use base::Result;

use super::{files, report};
use crate::{derived, targets};

/// Print what is derived from the semantics of a description's instructions, as TableGen
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dagsmith target patterns mycpu.td")]
pub(super) struct Patterns {
    /// A built-in target, the path of a .td file, or `-`
    target: PathBuf,
    /// Another folder in which to look for included files
    #[arg(short = 'I', long, value_name = "DIR")]
    include_dir: Vec<PathBuf>,
}

impl Patterns {
    pub fn run(self) -> Result<()> {
        let records = targets::records(&self.target, &self.include_dir, &[])?;
        records.warnings().iter().for_each(report::show);
        let text = derived::text(&records)?;
        files::print(|out| out.write_all(text.as_bytes()))
    }
}
