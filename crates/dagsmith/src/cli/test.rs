//! `dagsmith target test`

use std::process::ExitCode;

use base::Result;
use check::differential::{Report, test};

use super::files;
use super::target::Machine;

/// Run random programs on a target, and hold them against the reference interpreter
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dagsmith target test mycpu.td\n  dagsmith target test mycpu.td --seed 1000 --count 5000"
)]
pub(super) struct Test {
    #[command(flatten)]
    machine: Machine,
    /// The seed of the first case
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// How many cases to run
    #[arg(long, default_value_t = 50)]
    count: u32,
}

impl Test {
    pub fn run(self) -> Result<ExitCode> {
        let target = self.machine.description.load()?;
        let runner = self.machine.runner(&target)?;
        let first = u64::from(self.seed);
        let Report { passed, failed, first_failure } = test(&runner.subject(), first..first + u64::from(self.count))?;
        let seeds: String = failed.iter().map(|seed| format!(" {seed}")).collect();
        let seeds = if failed.is_empty() { seeds } else { format!("the seeds that fail:{seeds}\n") };
        files::print(|out| writeln!(out, "{first_failure}{seeds}{passed} passed, {} failed", failed.len()))?;
        Ok(if failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
