//! The whole module: its functions in three stages, and the globals that are left.
//!
//! 1. Each function is read and reduced by itself.
//! 2. Callees before their callers, each inlines what is worth it, is reduced again, and loses needless branches.
//! 3. Those that are still needed get the passes for speed.
//!
//! The functions are ranked once, and one looks only into those of a lower rank, waiting for them if it must. For a call
//! that closes a cycle, it takes the callee as the first stage left it. So nothing depends on the number of threads.

mod callee;
mod compatible;
mod globals;
mod inline;
mod optimized;
mod order;
mod splice;
mod threads;

use std::sync::{Mutex, OnceLock, PoisonError};

use base::{Diagnostic, Idx, IdxVec, Result};
use ir::{Body, GlobalId, Module, Traits};

use self::callee::Profile;
pub use self::callee::is_bound_to_frame;
pub use self::globals::Globals;
use self::globals::{Uses, needed, uses};
use self::inline::Inliner;
use self::threads::Threads;
use crate::Options;
use crate::graph::{ENTRY, Function, Kind};
use crate::passes::{Arenas, Passes};
use crate::transfer::{Locations, NewMetadata, import};

/// How often the calls that inlining has brought in are looked at.
const MOST_ROUNDS: usize = 8;
/// A function that closes a cycle of calls is inlined only if it is no larger, or is `alwaysinline`.
const LARGEST_EARLY: u32 = 40;

type ByGlobal<T> = IdxVec<GlobalId, Option<T>>;

fn by_global<T>(module: &Module<'_>, entries: impl IntoIterator<Item = (GlobalId, T)>) -> ByGlobal<T> {
    let mut all: ByGlobal<T> = module.globals.iter().map(|_| None).collect();
    entries.into_iter().for_each(|(id, entry)| all[id] = Some(entry));
    all
}

pub fn optimize<'m>(module: &'m Module<'m>, options: Options<'_>) -> Result<(Module<'m>, Vec<Diagnostic>)> {
    let threads = Threads { module, jobs: options.jobs };
    let mut globals = Globals::new(module);
    let mut warnings = Vec::new();

    let read = |(arenas, body): &mut (Arenas, Body<'m>), id| {
        body.keeps_access_tags = true;
        body.read(module, id, options.strict_masks)?;
        let mut passes = Passes::new(import(module, body, &mut arenas.flow), &globals, arenas);
        passes.reduce(false);
        let function = passes.finish();
        Ok((uses(&function), function, std::mem::take(&mut body.warnings)))
    };
    let functions = threads.map(module.bodies().collect(), true, read)?;
    let functions = by_global(
        module,
        functions.into_iter().map(|(uses, function, own)| {
            warnings.extend(own);
            (function.id, (function, uses))
        }),
    );

    let wanted = globals.survey(|id| functions[id].as_ref().map(|(function, uses)| (function, uses)));
    let ranking = order::rank(module, &wanted, |id| functions[id].as_ref().map(|it| &it.1));
    let functions = inline_all(&threads, &globals, functions, &ranking, options)?;

    let wanted = needed(module, |id| functions[id].as_ref().map(|it| &it.1), |_, _| {});
    let left = module.bodies().filter(|&id| wanted.contains(id.index()) && module.globals[id].is_defined()).collect();
    let functions = Shelf::new(functions);
    let complete = |(arenas, locations): &mut (Arenas, Locations), id| {
        let passes = Passes::new(functions.take(id), &globals, arenas);
        let mut function = passes.complete();
        Ok((id, (uses(&function), NewMetadata::make(&mut function, locations), function)))
    };
    let finished = by_global(module, threads.map(left, true, complete)?);
    let wanted = needed(module, |id| finished[id].as_ref().map(|it| &it.0), |_, _| {});
    let finished = finished.into_vec().into_iter().flatten().map(|(_, metadata, function)| (function, metadata));
    Ok((optimized::module(module, &wanted, finished)?, warnings))
}

/// Functions that threads take away, each once.
struct Shelf<'m>(IdxVec<GlobalId, Mutex<Option<Function<'m>>>>);

impl<'m> Shelf<'m> {
    fn new(functions: ByGlobal<(Function<'m>, Uses)>) -> Self {
        Self(functions.into_vec().into_iter().map(|entry| Mutex::new(entry.map(|it| it.0))).collect())
    }

    fn take(&self, id: GlobalId) -> Function<'m> {
        self.0[id].lock().unwrap_or_else(PoisonError::into_inner).take().expect("each function is taken once")
    }
}

/// Lets those that wait for a function go on, even if it has failed.
struct Release<'a, T>(&'a OnceLock<Option<T>>);

impl<T> Drop for Release<'_, T> {
    fn drop(&mut self) {
        self.0.get_or_init(|| None);
    }
}

fn inline_all<'m>(
    threads: &Threads<'m>,
    globals: &Globals<'m>,
    functions: ByGlobal<(Function<'m>, Uses)>,
    ranking: &order::Ranking,
    options: Options<'_>,
) -> Result<ByGlobal<(Function<'m>, Uses)>> {
    let is_kept = |function: &&Function<'m>| function.is(Traits::ALWAYS_INLINE) || function.size() <= LARGEST_EARLY;
    let early =
        ranking.in_cycles.iter().filter_map(|id| functions[GlobalId::new(id)].as_ref().map(|it| &it.0).filter(is_kept));
    let early = early.map(|function| (function.id, Profile { has_open_calls: true, ..Profile::new(function.clone()) }));
    let early = by_global(threads.module, early);
    let done: IdxVec<GlobalId, OnceLock<Option<Profile<'m>>>> = functions.iter().map(|_| OnceLock::new()).collect();
    let functions = Shelf::new(functions);
    let work = |arenas: &mut Arenas, id: GlobalId| {
        let release = Release(&done[id]);
        let profile_of = |callee| {
            if ranking.ranks[callee] < ranking.ranks[id] {
                done[callee].wait().as_ref()
            } else {
                early[callee].as_ref()
            }
        };
        let inliner = Inliner { globals, profile_of: &profile_of, implies_features: options.implies_features };
        let profile = Profile::new(inline_into(functions.take(id), &inliner, arenas));
        let uses = uses(&profile.function);
        release.0.get_or_init(|| Some(profile));
        Ok((id, uses))
    };
    let all_uses = threads.map(ranking.order.clone(), false, work)?;
    let mut done = done;
    let with_function = |(id, uses): (GlobalId, Uses)| Some((id, (done[id].take()??.function, uses)));
    Ok(by_global(threads.module, all_uses.into_iter().filter_map(with_function)))
}

fn inline_into<'m>(mut function: Function<'m>, inliner: &Inliner<'_, 'm>, arenas: &mut Arenas) -> Function<'m> {
    let globals = inliner.globals;
    let loads_constant = |value| match function[value].kind {
        Kind::Load { .. } => {
            matches!(function[function.operand(value, 0)].kind, Kind::Global(id, _) if globals.constant(id).is_some())
        }
        _ => false,
    };
    let mut has_changed = function.listed().any(loads_constant);
    has_changed |= bind_arguments(&mut function, globals);
    let mut passes = Passes::new(function, globals, arenas);
    if has_changed {
        passes.reduce(false);
    }
    for _ in 0..MOST_ROUNDS {
        let progress = inliner.run(&mut passes.function, passes.flow);
        if progress.has_changed {
            passes.reduce(true);
        }
        has_changed |= progress.has_changed;
        if !progress.has_new_calls {
            break;
        }
    }
    has_changed |= passes.straighten();
    if has_changed { passes.finish() } else { passes.function }
}

/// Replaces the parameters for which all calls pass the same constant. Returns whether there are any.
fn bind_arguments(function: &mut Function<'_>, globals: &Globals<'_>) -> bool {
    let constants =
        if function.is(Traits::NO_OPTIMIZE | Traits::NAKED) { &[] } else { globals.constant_arguments(function.id) };
    for (position, kind) in constants.iter().enumerate().filter_map(|(position, kind)| Some((position, (*kind)?))) {
        let parameter = function.blocks[ENTRY].parameters[position];
        function.cursor = ENTRY;
        function.blocks[ENTRY].parameters[position] = function.repeat(parameter);
        let constant = function.constant(kind, function[parameter].ty);
        function.replace(parameter, constant);
    }
    constants.iter().any(Option::is_some)
}
