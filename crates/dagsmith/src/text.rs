//! Hands the text of a module to the code generator.

use std::num::NonZeroUsize;
use std::time::Instant;

use base::{Diagnostic, Result, Source};
use codegen::module::{self, Options, Outcome, Timings, Workshop};
use target::Target;

/// A thread needs fresh memory and has to learn the target, which takes as long as compiling about this much.
const BYTES_FOR_THREAD: usize = 48 << 10;

/// With no more threads than the module is worth.
pub(crate) fn with_threads_for<'a>(source: &Source, options: Options<'a>) -> Options<'a> {
    let worth = NonZeroUsize::MIN.saturating_add(source.bytes.len() / BYTES_FOR_THREAD);
    Options { jobs: options.jobs.min(worth), ..options }
}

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

/// The same with `--optimize`.
pub(crate) fn optimize_and_compile(source: &Source, target: &Target, options: Options) -> Result<Outcome> {
    let start = Instant::now();
    let parsed = parse(source, target)?;
    let parsing = start.elapsed();
    let (mut optimized, warnings) = optimize(&parsed, target, options)?;
    let optimizing = start.elapsed() - parsing;
    let mut outcome = module::compile(&mut optimized, target, options)?;
    outcome.warnings.splice(..0, warnings);
    if options.checks.times_passes {
        outcome.timings.add(Timings::MODULE, parsing);
        outcome.timings.add("(read and optimize)", optimizing);
    }
    Ok(outcome)
}

/// For one of many modules that a thread compiles.
pub(crate) fn compile_in(
    workshop: &mut Workshop<'_>,
    module: &ir::Module<'_>,
    options: Options,
    optimizes: bool,
) -> Result<Outcome> {
    if !optimizes {
        return module::compile_in(workshop, module, options);
    }
    let (optimized, warnings) = optimize(module, workshop.target, options)?;
    let mut outcome = module::compile_in(workshop, &optimized, options)?;
    outcome.warnings.splice(..0, warnings);
    Ok(outcome)
}

/// With the warnings about the module, which the optimized one does not give again.
pub(crate) fn optimize<'m>(
    module: &'m ir::Module<'m>,
    target: &Target,
    options: Options,
) -> Result<(ir::Module<'m>, Vec<Diagnostic>)> {
    let features = &target.features;
    let implies_features = &|cpu: &str, list: &str| {
        let known = features.of_processor(cpu).ok().zip(features.changes(list).ok());
        known.is_some_and(|(own, changes)| changes.applied_to(own) == own)
    };
    optimize::optimize(
        module,
        optimize::Options { jobs: options.jobs, strict_masks: options.strict_masks, implies_features },
    )
}
