//! Compiles the units of bitcode that rustc makes of one crate.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use base::{Result, Source};
use codegen::module::{Options, STACK_BYTES, Workshop};
use mc::{Contents, Object, Section};
use target::Target;

use crate::cli::options::TargetOptions;
use crate::cli::{files, report};

/// A thread needs fresh memory and has to learn the target, while cargo has other work for the cores.
const BYTES_FOR_THREAD: usize = 1 << 20;

pub(super) struct Settings {
    pub optimizes: bool,
    pub is_pic: bool,
    /// A folder of the objects that the crate's last build had.
    pub cache: Option<PathBuf>,
}

/// An object for each unit.
pub(super) fn compile(units: &[Source], settings: &Settings) -> Result<Vec<Vec<u8>>> {
    let Some(folder) = settings.cache.as_deref() else {
        return compile_all(&units.iter().collect::<Vec<_>>(), settings);
    };
    let identity = super::rustc::identity();
    let path_of = |unit: &Source| {
        let mut hasher = DefaultHasher::new();
        (&identity, settings.optimizes, settings.is_pic, &unit.bytes).hash(&mut hasher);
        folder.join(format!("{:016x}-{}.o", hasher.finish(), unit.bytes.len()))
    };
    let paths: Vec<_> = units.iter().map(path_of).collect();
    let mut objects: Vec<_> = paths.iter().map(|path| std::fs::read(path).unwrap_or_default()).collect();
    let changed: Vec<_> = (0..units.len()).filter(|&at| objects[at].is_empty()).collect();
    let compiled = compile_all(&changed.iter().map(|&at| &units[at]).collect::<Vec<_>>(), settings)?;
    std::fs::create_dir_all(folder).map_err(|why| files::unwritable(folder, &why))?;
    for (at, object) in changed.into_iter().zip(compiled) {
        files::write(&paths[at], &object)?;
        objects[at] = object;
    }
    forget_others(folder, &paths.iter().collect());
    Ok(objects)
}

fn forget_others(folder: &Path, kept: &HashSet<&PathBuf>) {
    let all = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    all.filter(|path| !kept.contains(path)).for_each(|path| _ = std::fs::remove_file(path));
}

/// The cores are shared out among the units, and within a unit only if there are few.
fn compile_all(units: &[&Source], settings: &Settings) -> Result<Vec<Vec<u8>>> {
    let Some(first) = units.first() else { return Ok(Vec::new()) };
    let target = &TargetOptions::default().load_for(first)?;
    let defaults = Options::new(target);
    let bytes: usize = units.iter().map(|unit| unit.bytes.len()).sum();
    let cores = defaults.jobs.get().min(1 + bytes / BYTES_FOR_THREAD);
    let threads = cores.min(units.len());
    let jobs = NonZeroUsize::new(cores / threads).unwrap_or(NonZeroUsize::MIN);
    let options = Options { jobs, is_pic: settings.is_pic, function_sections: true, data_sections: true, ..defaults };
    let mut queue: Vec<_> = (0..units.len()).collect();
    queue.sort_by_key(|&at| std::cmp::Reverse(units[at].bytes.len()));
    let next = AtomicUsize::new(0);
    let work = || {
        let mut workshop = Workshop::new(target);
        let taken = std::iter::from_fn(|| queue.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.map(|&at| (at, compile_unit(units[at], target, &mut workshop, options, settings))).collect::<Vec<_>>()
    };
    let mut done = std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..threads).filter_map(spawn).collect();
        let theirs = others.into_iter().flat_map(|it| it.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
        work().into_iter().chain(theirs).collect::<Vec<_>>()
    });
    done.sort_by_key(|entry| entry.0);
    done.into_iter().map(|entry| entry.1).collect()
}

fn compile_unit(
    unit: &Source,
    target: &Target,
    workshop: &mut Workshop<'_>,
    options: Options,
    settings: &Settings,
) -> Result<Vec<u8>> {
    let outcome = crate::text::compile_in(workshop, &crate::text::parse(unit, target)?, options, settings.optimizes)?;
    outcome.warnings.iter().for_each(report::show);
    let mut object = outcome.output.into_object()?;
    sign(&mut object);
    object.to_elf(target)
}

/// Names dagsmith in `.comment`.
fn sign(object: &mut Object) {
    let sections = &mut object.sections;
    let at = sections.iter().position(|it| it.section == Section::COMMENT).unwrap_or_else(|| {
        sections.push(Contents { bytes: vec![0], ..Contents::new(Section::COMMENT) });
        sections.len() - 1
    });
    sections[at].bytes.extend(concat!("dagsmith ", env!("CARGO_PKG_VERSION"), "\0").bytes());
    sections[at].size = sections[at].bytes.len() as u64;
}
