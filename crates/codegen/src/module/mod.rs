//! A whole module: its functions in parallel, its data, and the parts joined in the order of the source.
//!
//! Each function is parsed, compiled and encoded by one thread, into a part that depends on nothing but the module.
//! So the output, and which error is reported, are the same for any number of threads.

mod call_graph;
mod data;
mod debug;
mod explain;
mod features;
mod forbidden;
mod function;
mod hardening;
mod initializer;
mod reach;
mod records;
mod reentry;
mod sections;
mod symbols;
mod usage;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use base::{Diagnostic, Result};
use ir::{DataLayout, GlobalId, Module, Position};
use mc::{Format, Output, Part, Stream};
use smallvec::SmallVec;
use target::{Changes, FeatureSet, Target};

pub use self::explain::{explain, matches};
use self::features::ModuleFeatures;
use self::function::{Compiled, Worker};
use self::hardening::Protections;
use self::reach::Reach;
use self::reentry::Reentry;
use self::sections::NamedSections;
use self::symbols::Globals;
pub use crate::watch::{Checks, Timings};
pub use crate::workshop::Workshop;

/// Deep expansions recurse, and a thread's default is small.
pub const STACK_BYTES: usize = 32 << 20;

/// Finding this out reads several files.
static CORES: LazyLock<NonZeroUsize> =
    LazyLock::new(|| std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN));

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub format: Format,
    /// For the functions that name no CPU of their own. An ABI among them is that of the module.
    pub features: FeatureSet,
    /// For all functions, after their own.
    pub changes: Changes,
    pub is_pic: bool,
    /// In place of the module's own.
    pub code_model: Option<ir::CodeModel>,
    /// Whether the code goes into a running process, where what it declares may be far away, and where there is no
    /// room left next to the thread pointer.
    pub is_loaded: bool,
    pub jobs: NonZeroUsize,
    pub strict_masks: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    /// Whether a section that holds one symbol is named after it.
    pub unique_section_names: bool,
    /// Whether variables that start as zeros go into a section that takes no room in the file.
    pub zeros_in_bss: bool,
    /// Where inline assembly finds the files that it includes.
    pub assembler_folders: &'a [PathBuf],
    /// The file in which a debugger is to look for the sections whose names end in `.dwo`.
    pub split_debug_file: Option<&'a str>,
    /// In place of the module's own.
    pub dwarf_version: Option<u16>,
    pub reports_stack_usage: bool,
    /// Whether every function gets an unwind table.
    pub unwinds_all: bool,
    /// Whether functions that cannot be re-entered get static frames, if the description has those.
    pub has_static_frames: bool,
    /// String attributes for the functions that have none of that name.
    pub default_attributes: &'a [(&'a str, &'a str)],
    pub checks: Checks,
}

impl Options<'_> {
    /// An object for the default CPU, position-independent if the target has an operating system, from all cores.
    pub fn new(target: &Target) -> Self {
        Self {
            format: Format::Object,
            features: target.features.default,
            changes: Changes::default(),
            is_pic: target.object.is_hosted,
            code_model: None,
            is_loaded: false,
            jobs: *CORES,
            strict_masks: false,
            function_sections: false,
            data_sections: false,
            unique_section_names: true,
            zeros_in_bss: true,
            assembler_folders: &[],
            split_debug_file: None,
            dwarf_version: None,
            reports_stack_usage: false,
            unwinds_all: false,
            has_static_frames: true,
            default_attributes: &[],
            checks: Checks::default(),
        }
    }
}

/// What [`compile`] gives.
pub struct Outcome {
    pub output: Output,
    pub warnings: Vec<Diagnostic>,
    pub timings: Timings,
    /// The text of a `.su` file, if the options ask for it.
    pub stack_usage: String,
}

/// What every thread reads.
struct Context<'a, 's> {
    module: &'a Module<'s>,
    target: &'a Target,
    options: Options<'a>,
    reach: Reach,
    features: ModuleFeatures<'a>,
    globals: Globals,
    named_sections: NamedSections,
    /// What the module's own assembly defines for that of its functions.
    definitions: mc::Definitions,
    has_forbidden_functions: bool,
    debug: Option<crate::debug::Shared>,
    protections: Protections,
    reentry: Reentry,
}

/// The layout of a module that states none: types are aligned to their size, or on a small machine to a pointer.
pub fn default_layout(target: &Target) -> DataLayout {
    let order = if target.is_big_endian { 'E' } else { 'e' };
    let pointer = target.pointer_bits;
    let most = if pointer < 32 { 1 << pointer.max(8).ilog2() } else { 128 };
    let sizes = [16, 32, 64, 128].map(|bits: u32| format!("-i{bits}:{0}-f{bits}:{0}", bits.min(most))).concat();
    let narrow = target.addressing.spaces.iter().filter(|space| space.bits != 0);
    let spaces: String =
        narrow.flat_map(|it| it.numbers.clone().map(|number| format!("-p{number}:{0}:{0}", it.bits))).collect();
    DataLayout::parse(&format!("{order}-p:{pointer}:{}{spaces}{sizes}", pointer.next_power_of_two().min(most)))
        .unwrap_or_default()
}

/// Fails if the module states a layout that is not the target's.
fn check_layout(module: &Module<'_>, target: &Target) -> Result<()> {
    target.check_compilable()?;
    let Some((layout, at)) = &module.header.layout else { return Ok(()) };
    let stated = (layout.pointer_bits(), layout.big_endian);
    let wanted = (target.pointer_bits, target.is_big_endian);
    if stated == wanted {
        return Ok(());
    }
    let describe =
        |(bits, is_big)| format!("{bits}-bit pointers and is {}-endian", if is_big { "big" } else { "little" });
    let error = module.error(*at, format!("this module has {}", describe(stated)));
    Err(error.note(format!("target `{}` has {}", target.name, describe(wanted))))
}

/// From a module to an object or to assembly. The module gains the default attributes.
pub fn compile(module: &mut Module<'_>, target: &Target, options: Options) -> Result<Outcome> {
    options.default_attributes.iter().for_each(|(key, value)| module.give_default_attribute(key, value));
    compile_in(&mut Workshop::new(target), module, options)
}

/// The same without default attributes. What this thread compiles, it compiles in `workshop`.
pub fn compile_in(workshop: &mut Workshop<'_>, module: &Module<'_>, options: Options) -> Result<Outcome> {
    let (target, mut timings) = (workshop.target, Timings::start(options.checks.times_passes));
    let (mut context, opening) = Context::new(module, target, options)?;
    timings.lap(Timings::MODULE);
    let mut functions = context.compile_functions(workshop, &mut timings)?;
    let reported = functions.iter().filter(|_| options.reports_stack_usage);
    let stack_usage = reported.filter_map(|function| context.stack_usage(function)).collect();
    let closing = context.closing(&mut context.stream(), &mut functions)?;
    context.module.bodies.check_nodes(context.module, false)?;
    timings.lap("(write data)");
    let mut joined = mc::Module::new(target, std::mem::take(&mut context.globals.symbols), options.format);
    let mut warnings = Vec::new();
    let in_file = |error: Diagnostic| error.at(module.locate(Position::NONE));
    opening.into_iter().try_for_each(|part| joined.append(part)).map_err(in_file)?;
    for function in functions {
        warnings.extend(function.warnings);
        let at_function = |error: Diagnostic| error.at(module.locate(module.globals[function.id].at));
        function.part.into_iter().try_for_each(|part| joined.append(part)).map_err(at_function)?;
    }
    warnings.append(&mut joined.warnings);
    let mut output = joined.append(closing).and_then(|()| joined.finish()).map_err(in_file)?;
    if let Output::Object(object) = &mut output {
        object.elf_flags = target.object.header_flags(context.features.any);
    }
    timings.lap("(join)");
    Ok(Outcome { output, warnings, timings, stack_usage })
}

impl<'a, 's> Context<'a, 's> {
    /// With the part that comes before the functions, if anything does.
    fn new(module: &'a Module<'s>, target: &'a Target, options: Options<'a>) -> Result<(Self, Option<Part>)> {
        check_layout(module, target)?;
        let reach = Reach::new(module, target, options)?;
        let mut context = Self {
            module,
            target,
            options,
            features: ModuleFeatures::new(module, target, options)?,
            globals: Globals::new(module, &reach)?,
            reach,
            named_sections: NamedSections::default(),
            definitions: mc::Definitions::default(),
            has_forbidden_functions: forbidden::has_forbidden_functions(module),
            debug: None,
            protections: Protections::new(module, target)?,
            reentry: Reentry::default(),
        };
        context.reentry = Reentry::new(module, target, &mut context.globals.symbols);
        let form = crate::debug::Form {
            version: options.dwarf_version,
            is_split: options.split_debug_file.is_some(),
            is_assembly: options.format == Format::Assembly,
        };
        context.debug = crate::debug::Shared::new(module, target, &context.globals.symbol, form);
        context.debug.iter_mut().for_each(|shared| context.reentry.show_to(shared));
        context.named_sections = context.gather_named_sections()?;
        let opening = context.has_opening().then(|| context.opening(&mut context.stream())).transpose()?;
        let (opening, definitions) = opening.unzip();
        context.definitions = definitions.unwrap_or_default();
        Ok((context, opening))
    }

    fn stream(&self) -> Stream<'_> {
        let mut stream = Stream::new(self.target, &self.globals.symbols, self.options.format);
        (stream.folders, stream.inherited) = (self.options.assembler_folders, Some(&self.definitions));
        stream
    }

    /// In the order of the source.
    fn compile_functions(&self, workshop: &mut Workshop<'_>, timings: &mut Timings) -> Result<Vec<Compiled>> {
        let mut queue: SmallVec<[(usize, GlobalId); 8]> = self.module.bodies().enumerate().collect();
        let threads = self.options.jobs.get().min(queue.len());
        if queue.len() > 1 && self.options.checks.print_after.is_none() {
            // The largest first, so that no thread is left alone with one at the end, and few seats need much memory.
            queue.sort_by_cached_key(|&(_, id)| std::cmp::Reverse(self.module.bodies.size(id)));
        }
        let next = AtomicUsize::new(0);
        let first_failure = AtomicUsize::new(usize::MAX);
        let work = |workshop: &mut Workshop<'_>| {
            let mut worker = Worker::new(self, workshop);
            worker.pipeline.bodies[0].reuse();
            let mut done = Vec::with_capacity(queue.len() / threads.max(1));
            let taken = std::iter::from_fn(|| queue.get(next.fetch_add(1, Ordering::Relaxed)).copied());
            let wanted = taken.filter(|&(position, _)| position < first_failure.load(Ordering::Relaxed));
            worker.compile_all(wanted, |position, outcome| {
                first_failure.fetch_min(if outcome.is_ok() { usize::MAX } else { position }, Ordering::Relaxed);
                done.push((position, outcome));
            });
            worker.pipeline.bodies[0].release();
            (done, worker.pipeline.watch.timings)
        };
        let mut all = Vec::with_capacity(queue.len());
        std::thread::scope(|scope| {
            let apart = || work(&mut Workshop::new(self.target));
            let spawn = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, apart).ok();
            // A new thread may wait a whole tick behind its parent, so the parent only works if it must.
            let others: Vec<_> = (0..threads).filter(|_| threads > 1).filter_map(spawn).collect();
            let own = others.is_empty().then(|| work(workshop));
            let join = |other: std::thread::ScopedJoinHandle<'_, _>| {
                other.join().unwrap_or_else(|it| std::panic::resume_unwind(it))
            };
            for (done, spent) in own.into_iter().chain(others.into_iter().map(join)) {
                all.extend(done);
                timings.absorb(&spent);
            }
        });
        all.sort_unstable_by_key(|entry| entry.0);
        all.into_iter().map(|entry| entry.1).collect()
    }
}
