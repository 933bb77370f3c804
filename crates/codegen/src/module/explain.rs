//! Compiles functions while keeping their stories.

use base::{Diagnostic, Result};
use ir::{GlobalId, Module};
use target::{PatternId, Target};

use super::function::Worker;
use super::{Context, Options};
use crate::explain::{Narrator, Story};

/// The story of each function that the module defines, or of the one with this name.
pub fn explain(module: &Module<'_>, target: &Target, options: Options, function: Option<&str>) -> Result<Vec<Story>> {
    let (context, _) = Context::new(module, target, options)?;
    let name = |id: GlobalId| String::from_utf8_lossy(&module.globals[id].name).into_owned();
    let defined: Vec<GlobalId> = module.bodies().filter(|&id| module.globals[id].is_defined()).collect();
    let wanted = function.map(|name| name.trim_start_matches('@'));
    if let Some(wanted) = wanted.filter(|&wanted| defined.iter().all(|&id| name(id) != wanted)) {
        let names: Vec<String> = defined.iter().map(|&id| name(id)).collect();
        let error = Diagnostic::error(format!("{} defines no function `{wanted}`", module.name));
        return Err(error.suggest(wanted, names.iter().map(String::as_str)));
    }
    let workshop = &mut super::Workshop::new(target);
    let mut worker = Worker::new(&context, workshop);
    let tell = |id: GlobalId| {
        worker.pipeline.watch.narrator = Some(Narrator::default());
        worker.pipeline.workshop.select.story = Some((Vec::new(), context.globals.symbols.clone()));
        worker.compile(id)?;
        let stages = worker.pipeline.watch.narrator.take().unwrap_or_default().stages;
        Ok(Story { function: module.globals[id].display_name().into_owned(), stages })
    };
    defined.iter().copied().filter(|&id| wanted.is_none_or(|wanted| name(id) == wanted)).map(tell).collect()
}

/// For each function with a body, the patterns and the cases of selectors that it uses, and whether it compiles.
pub fn matches(module: &Module<'_>, target: &Target, options: Options) -> Result<Vec<(Vec<PatternId>, Result<()>)>> {
    let (context, _) = Context::new(module, target, options)?;
    let workshop = &mut super::Workshop::new(target);
    let mut worker = Worker::new(&context, workshop);
    let compile = |id| {
        worker.pipeline.workshop.select.used = Some(Vec::new());
        let outcome = worker.compile(id).map(drop);
        (worker.pipeline.workshop.select.used.take().unwrap_or_default(), outcome)
    };
    Ok(module.bodies().map(compile).collect())
}
