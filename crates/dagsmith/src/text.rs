//! Hands the text of a module to the code generator.

use std::time::Instant;

use base::{Result, Source};
use codegen::module::{self, Options, Outcome, Timings};
use target::Target;

/// Reads all but the bodies. A module that states no layout gets the target's.
pub(crate) fn parse<'s>(source: &'s Source, target: &Target) -> Result<ir::Module<'s>> {
    llvm::parse(source, &module::default_layout(target))
}

pub(crate) fn compile(source: &Source, target: &Target, options: Options) -> Result<Outcome> {
    let start = options.checks.times_passes.then(Instant::now);
    let mut parsed = parse(source, target)?;
    let parsing = start.map(|start| start.elapsed());
    let mut outcome = module::compile(&mut parsed, target, options)?;
    if let Some(parsing) = parsing {
        outcome.timings.add(Timings::MODULE, parsing);
    }
    Ok(outcome)
}
