//! Runs the cases, and reduces the first that fails to a report.

use std::collections::BTreeSet;
use std::ops::Range;

use base::Result;
use codegen::module::matches;
use codegen::patterns::cite;
use ir::Module;

use super::Case;
use super::program::program;
use crate::{Subject, interpret};

/// How many cases share a program where memory is no concern.
const BATCH: usize = 16;

pub struct Report {
    pub passed: usize,
    /// The seeds of the cases that failed.
    pub failed: Vec<u64>,
    /// The first of them as a small program, with what is wrong and the patterns to suspect. Empty if none failed.
    pub first_failure: String,
}

/// Makes another module of a program, which must then behave alike.
pub type Transformation<'a> = &'a dyn for<'m> Fn(&'m Module<'m>) -> Result<Module<'m>>;

/// Runs the case of each seed. The interpreter gets it as it is, and the compiler after `transformation`.
pub fn test(subject: &Subject<'_>, seeds: Range<u64>, transformation: Option<Transformation<'_>>) -> Result<Report> {
    subject.runner.require_machine()?;
    let bench = Bench { subject, transformation };
    let cases: Vec<Case> = seeds.map(Case::new).collect();
    let mut passed = Vec::new();
    let mut failed = Vec::new();
    for batch in cases.chunks(if subject.target.pointer_bits > 32 { BATCH } else { 1 }) {
        let is_sound = batch.len() > 1 && bench.fault(batch)?.is_none();
        for case in batch {
            if is_sound || bench.fault(std::slice::from_ref(case))?.is_none() { &mut passed } else { &mut failed }
                .push(case.clone());
        }
    }
    let first_failure = failed.first().map(|case| bench.report(case, &passed)).transpose()?.unwrap_or_default();
    Ok(Report { passed: passed.len(), failed: failed.iter().map(|case| case.seed).collect(), first_failure })
}

struct Bench<'t> {
    subject: &'t Subject<'t>,
    transformation: Option<Transformation<'t>>,
}

impl Bench<'_> {
    /// What is wrong with the program of these cases, if anything.
    fn fault(&self, cases: &[Case]) -> Result<Option<String>> {
        let module = program(cases, self.subject)?;
        let wanted = interpret(&module)?;
        let outcome = match self.transformation {
            Some(transform) => self.subject.run(transform(&module)?)?,
            None => self.subject.run(module)?,
        };
        let printed = match outcome {
            Ok(printed) => printed,
            Err(complaint) => return Ok(Some(complaint)),
        };
        let agrees = wanted.len() == printed.len()
            && wanted.iter().zip(&printed).all(|(wanted, &printed)| wanted.is_none_or(|wanted| wanted == printed));
        let digit = |letter: Option<u8>| match letter {
            Some(b'\n') => '\n',
            _ => letter.and_then(|letter| char::from_digit(letter.wrapping_sub(b'a').into(), 16)).unwrap_or('?'),
        };
        let wanted: String = wanted.into_iter().map(digit).collect();
        let printed: String = printed.into_iter().map(Some).map(digit).collect();
        Ok((!agrees).then(|| format!("the bytes of each value should be:\n{wanted}but they are:\n{printed}")))
    }

    /// The patterns that a case is compiled with.
    fn patterns(&self, case: &Case) -> Result<BTreeSet<String>> {
        let module = program(std::slice::from_ref(case), self.subject)?;
        // The case comes first.
        let used = matches(&module, self.subject.target, self.subject.options())?
            .into_iter()
            .take(1)
            .flat_map(|(used, _)| used);
        Ok(used.map(|pattern| cite(self.subject.target, pattern)).collect())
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
        let text = ir::print(&program(&small, self.subject)?)?;
        let fault = self.fault(&small)?.unwrap_or_default();
        Ok(format!(
            "{text}\nseed {} fails; {fault}{}",
            case.seed,
            suspects.iter().take(3).map(suspect).collect::<String>()
        ))
    }
}
