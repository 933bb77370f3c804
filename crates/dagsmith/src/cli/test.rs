//! `dagsmith target test`

use std::process::ExitCode;

use base::{Diagnostic, Result};
use check::conformance;
use check::differential::{Report, Transformation, test};
use codegen::module::Options;
use target::{Opcode, Target};

use super::runner::Runner;
use super::target::Machine;
use super::{files, report};

/// Run random programs on a target, and hold them against the reference interpreter
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dagsmith target test mycpu.td\n  dagsmith target test mycpu.td --seed 1000 --count 5000\n  \
                  dagsmith target test mycpu.td --instructions --runner ./run-on-board"
)]
pub(super) struct Test {
    #[command(flatten)]
    machine: Machine,
    /// The seed of the first case
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// How many cases to run, or with `--instructions` how many of each
    #[arg(long, default_value_t = 50)]
    count: u32,
    /// Put each program through the optimizer first
    #[arg(long, conflicts_with = "instructions")]
    optimize: bool,
    /// Instead, run each instruction on random states and hold it against its `Semantics`. With a list, only those
    /// whose names start with one of its words
    #[arg(long, value_name = "NAMES", num_args = 0.., require_equals = true, value_delimiter = ',')]
    instructions: Option<Vec<String>>,
    /// Leave out the instructions with these names, which the machine is known to get wrong
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "instructions")]
    except: Vec<String>,
}

impl Test {
    pub fn run(self) -> Result<ExitCode> {
        let target = self.machine.description.load()?;
        let runner = self.machine.runner(&target)?;
        if let Some(names) = &self.instructions {
            return self.run_instructions(&runner, names);
        }
        let first = u64::from(self.seed);
        let optimize: Transformation<'_> =
            &|module| Ok(crate::text::optimize(module, &target, Options::new(&target))?.0);
        let seeds = first..first + u64::from(self.count);
        let Report { passed, failed, first_failure } =
            test(&runner.subject(), seeds, self.optimize.then_some(optimize))?;
        let seeds: String = failed.iter().map(|seed| format!(" {seed}")).collect();
        let seeds = if failed.is_empty() { seeds } else { format!("the seeds that fail:{seeds}\n") };
        files::print(|out| writeln!(out, "{first_failure}{seeds}{passed} passed, {} failed", failed.len()))?;
        Ok(if failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    /// The instructions that are asked for: those that are excepted, and the others.
    fn chosen(&self, target: &Target, starts: &[String]) -> Result<(Vec<Opcode>, Vec<Opcode>)> {
        let names = || target.instructions.list.ids().map(|opcode| target.opcode_name(opcode));
        if let Some(start) = starts.iter().find(|start| !names().any(|name| name.starts_with(*start))) {
            return Err(
                Diagnostic::error(format!("the name of no instruction starts with `{start}`")).suggest(start, names())
            );
        }
        if let Some(name) = self.except.iter().find(|name| target.opcode_named(name).is_none()) {
            return Err(Diagnostic::error(format!("no instruction is named `{name}`")).suggest(name, names()));
        }
        let is_asked =
            |&opcode: &Opcode| starts.is_empty() || starts.iter().any(|it| target.opcode_name(opcode).starts_with(it));
        let is_excepted = |&opcode: &Opcode| self.except.iter().any(|name| name == target.opcode_name(opcode));
        Ok(target.instructions.list.ids().filter(is_asked).partition(is_excepted))
    }

    fn run_instructions(&self, runner: &Runner<'_>, names: &[String]) -> Result<ExitCode> {
        let target = runner.target;
        if runner.program.is_none() && !target.object.is_hosted {
            return Err(Diagnostic::error("the simulator does what the `Semantics` say, so it cannot test them")
                .note("`--runner` names a program that runs an object on the real CPU, or on a model of it"));
        }
        let (excepted, opcodes) = self.chosen(target, names)?;
        let outcome = conformance::test(&runner.subject(), &opcodes, self.seed.into(), self.count.max(1) as usize)?;
        let conformance::Report { agreed, trials, findings, mut not_run, unstated } = outcome;
        if !excepted.is_empty() {
            not_run.insert("`--except` names them".into(), excepted);
        }
        findings.iter().for_each(report::show);
        files::print(|out| {
            for (reason, opcodes) in &not_run {
                let names: Vec<_> = opcodes.iter().map(|&opcode| target.opcode_name(opcode)).collect();
                writeln!(out, "not run, since {reason}: {}", names.join(" "))?;
            }
            let (wrong, skipped) = (findings.len(), not_run.values().map(Vec::len).sum::<usize>());
            write!(out, "{agreed} instructions passed {trials} trials, {wrong} failed, {skipped} were not run")?;
            writeln!(out, ", and {unstated} have no `Semantics`")
        })?;
        Ok(if findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
