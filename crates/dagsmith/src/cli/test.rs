//! `dagsmith target test`

use std::collections::BTreeSet;
use std::process::ExitCode;

use base::Result;
use codegen::module::matches;
use codegen::rules::cite;

use super::files;
use super::target::Machine;
use crate::differential::{Case, Runner, expected, program};

/// How many cases share a program where memory is no concern.
const BATCH: usize = 16;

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

struct Bench<'t> {
    runner: Runner<'t>,
}

impl Test {
    pub fn run(self) -> Result<ExitCode> {
        let target = self.machine.description.load()?;
        let bench = Bench { runner: self.machine.runner(&target)? };
        bench.runner.require_machine()?;
        let cases: Vec<Case> =
            (0..self.count.into()).map(|offset: u64| Case::new(u64::from(self.seed) + offset)).collect();
        let (mut passed, mut failed) = (Vec::new(), Vec::new());
        for batch in cases.chunks(if target.pointer_bits > 32 { BATCH } else { 1 }) {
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
        let source = program(cases, self.runner.target);
        let wanted = expected(&source, self.runner.target)?;
        let printed = match self.runner.run(&source)? {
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

    /// The patterns that a case is compiled with.
    fn patterns(&self, case: &Case) -> Result<BTreeSet<String>> {
        let source = program(std::slice::from_ref(case), self.runner.target);
        // The case comes first.
        let used =
            matches(&source, self.runner.target, self.runner.options())?.into_iter().take(1).flat_map(|(used, _)| used);
        Ok(used.map(|pattern| cite(self.runner.target, pattern)).collect())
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
        let (text, fault) = (program(&small, self.runner.target).bytes, self.fault(&small)?.unwrap_or_default());
        Ok(format!(
            "{}\nseed {} fails; {fault}{}",
            String::from_utf8_lossy(&text),
            case.seed,
            suspects.iter().take(3).map(suspect).collect::<String>()
        ))
    }
}
