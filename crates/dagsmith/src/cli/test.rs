//! `dagsmith target test`

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use base::{Diagnostic, Result, Source};
use target::Target;

use super::compile::CodeOptions;
use super::files;
use super::options::TargetOptions;
use crate::differential::{Case, expected, program};

/// Enough for any case, and few enough to end a loop that a wrong pattern made endless.
const MOST_STEPS: &str = "50000000";
/// How many cases share a program where memory is no concern.
const BATCH: usize = 16;

/// Run random programs on a target, and hold them against the reference interpreter
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dagsmith target test mycpu.td\n  dagsmith target test mycpu.td --seed 1000 --count 5000"
)]
pub(super) struct Test {
    /// A built-in name or a .td file
    target: String,
    /// The CPU to compile for
    #[arg(long)]
    cpu: Option<String>,
    /// The seed of the first case
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// How many cases to run
    #[arg(long, default_value_t = 50)]
    count: u32,
    /// A program that links and runs the object that it is given [default: `dagsmith run`]
    #[arg(long, value_name = "PROGRAM")]
    runner: Option<PathBuf>,
}

struct Bench<'t> {
    test: &'t Test,
    machine: TargetOptions,
    target: Target,
    folder: tempfile::TempDir,
}

impl Test {
    pub fn run(self) -> Result<ExitCode> {
        let machine =
            TargetOptions { target: Some(self.target.clone()), cpu: self.cpu.clone(), ..TargetOptions::default() };
        let folder =
            tempfile::tempdir().map_err(|why| Diagnostic::error(format!("cannot make a temporary folder: {why}")))?;
        let bench = Bench { test: &self, target: machine.load(None)?, machine, folder };
        if bench.target.object.is_hosted && self.runner.is_none() {
            crate::targets::require_host(&bench.target)
                .map_err(|error| error.note("`--runner` names a program that can run its objects"))?;
        }
        let cases: Vec<Case> =
            (0..self.count.into()).map(|offset: u64| Case::new(u64::from(self.seed) + offset)).collect();
        let (mut passed, mut failed) = (Vec::new(), Vec::new());
        for batch in cases.chunks(if bench.target.pointer_bits > 32 { BATCH } else { 1 }) {
            let is_sound = batch.len() > 1 && bench.fault(batch)?.is_none();
            for case in batch {
                if is_sound || bench.fault(std::slice::from_ref(case))?.is_none() { &mut passed } else { &mut failed }
                    .push(case.clone());
            }
        }
        let report = failed.first().map(|case| bench.report(case, &passed)).transpose()?.unwrap_or_default();
        let seeds: String = failed.iter().map(|case| format!(" {}", case.seed)).collect();
        let seeds = if failed.is_empty() { seeds } else { format!("the seeds that fail:{seeds}\n") };
        files::print(|out| writeln!(out, "{report}{seeds}{} passed, {} failed", passed.len(), failed.len()))?;
        Ok(if failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Bench<'_> {
    /// What is wrong with the program of these cases, if anything.
    fn fault(&self, cases: &[Case]) -> Result<Option<String>> {
        let source = program(cases, &self.target);
        let wanted = expected(&source, &self.target)?;
        let printed = match self.execute(&source)? {
            Ok(printed) => printed,
            Err(complaint) => return Ok(Some(complaint)),
        };
        let agrees = wanted.len() == printed.len()
            && wanted.iter().zip(&printed).all(|(wanted, &printed)| wanted.is_none_or(|wanted| wanted == printed));
        let digit = |letter: Option<u8>| match letter {
            Some(b'\n') => '\n',
            _ => letter.and_then(|letter| char::from_digit(letter.wrapping_sub(b'a').into(), 16)).unwrap_or('?'),
        };
        let (wanted, printed): (String, String) =
            (wanted.into_iter().map(digit).collect(), printed.into_iter().map(Some).map(digit).collect());
        Ok((!agrees).then(|| format!("the bytes of each value should be:\n{wanted}but they are:\n{printed}")))
    }

    /// What the compiled program prints, or what went wrong. It runs in a process of its own, since it may crash.
    fn execute(&self, source: &Source) -> Result<std::result::Result<Vec<u8>, String>> {
        let (input, object) = (self.folder.path().join(&source.name), self.folder.path().join("case.o"));
        files::write(&input, &source.bytes)?;
        let unable = |why: std::io::Error| Diagnostic::error(format!("cannot run a case: {why}"));
        let mut own = Command::new(std::env::current_exe().map_err(unable)?);
        own.arg(if self.test.runner.is_some() { "compile" } else { "run" }).arg(&input).args([
            "-j1",
            "--target",
            &self.test.target,
        ]);
        own.args(self.test.cpu.iter().flat_map(|cpu| ["--cpu", cpu]));
        match &self.test.runner {
            Some(_) => own.arg("-o").arg(&object),
            None if self.target.object.is_hosted => &mut own,
            None => own.args(["--max-steps", MOST_STEPS]),
        };
        let mut outcome = own.output().map_err(unable)?;
        if let Some(runner) = self.test.runner.as_ref().filter(|_| outcome.status.success()) {
            outcome = Command::new(runner).arg(&object).output().map_err(unable)?;
        }
        Ok(if outcome.status.success() {
            Ok(outcome.stdout)
        } else {
            Err(format!("{}\n{}", outcome.status, String::from_utf8_lossy(&outcome.stderr)))
        })
    }

    /// The patterns that a case is compiled with.
    fn patterns(&self, case: &Case) -> Result<BTreeSet<String>> {
        let options = CodeOptions::default().options(&self.target, &self.machine, mc::Format::Assembly)?;
        let source = program(std::slice::from_ref(case), &self.target);
        let stories = codegen::module::explain(&source, &self.target, options, Some(&format!("case{}", case.seed)))
            .unwrap_or_default();
        let notes = stories
            .into_iter()
            .flat_map(|story| story.stages)
            .flat_map(|stage| stage.lines)
            .flat_map(|line| line.notes);
        Ok(notes.filter_map(|note| note.strip_prefix("matches ").map(str::to_owned)).collect())
    }

    /// The smallest program that still fails, and the patterns of it that the fewest sound cases use.
    fn report(&self, case: &Case, passed: &[Case]) -> Result<String> {
        let small = [case
            .clone()
            .shrunk(|smaller| self.fault(std::slice::from_ref(smaller)).is_ok_and(|fault| fault.is_some()))];
        let sound = passed.iter().take(50).map(|case| self.patterns(case)).collect::<Result<Vec<_>>>()?;
        let uses = |pattern: &String| sound.iter().filter(|patterns| patterns.contains(pattern)).count();
        let mut suspects: Vec<String> = self.patterns(&small[0])?.into_iter().collect();
        suspects.sort_by_cached_key(uses);
        let suspect = |pattern: &String| {
            format!("suspect {pattern}, which {} of {} sound cases use\n", uses(pattern), sound.len())
        };
        let (text, fault) = (program(&small, &self.target).bytes, self.fault(&small)?.unwrap_or_default());
        Ok(format!(
            "{}\nseed {} fails; {fault}{}",
            String::from_utf8_lossy(&text),
            case.seed,
            suspects.iter().take(3).map(suspect).collect::<String>()
        ))
    }
}
