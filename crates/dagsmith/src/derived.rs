//! Compiles a description together with what is derived from its semantics, and keeps the result in the user's cache.

use std::path::{Path, PathBuf};
use std::{env, fs};

use base::{Diagnostic, Result, Source};
use tablegen::{Includes, Records};
use target::Target;

use crate::runtime::cache;

/// Every edit of a description leaves an entry, so the oldest are removed.
const MOST_ENTRIES: usize = 64;

/// `warn` gets what the description's `dump` statements print.
pub(crate) fn compile(source: Source, includes: &dyn Includes, warn: impl FnMut(&Diagnostic)) -> Result<Target> {
    let records = tablegen::parse(source.clone(), includes)?;
    records.warnings().iter().for_each(warn);
    let entry = entry(&records);
    if let Some(target) = entry.as_deref().and_then(cache::load).and_then(|tables| Target::from_bytes(&tables).ok()) {
        return Ok(target);
    }
    let written = target_compiler::compile(&records)?;
    if derive::reason_not_to(&records, &written).is_some() {
        return Ok(written);
    }
    let derived = Source::new(target::DERIVED_FILE, derive::derive(&records, &written));
    let target = target_compiler::compile(&tablegen::parse_all(vec![source, derived], includes, &[])?)?;
    if let Some(entry) = entry {
        cache::store(&entry, &target.to_bytes()?);
        remove_oldest(entry.parent().unwrap_or(&entry));
    }
    Ok(target)
}

/// What is derived for a description, as TableGen.
pub(crate) fn text(records: &Records) -> Result<String> {
    let written = target_compiler::compile(records)?;
    Ok(match derive::reason_not_to(records, &written) {
        Some(reason) => format!("// Nothing is derived for {}, because {reason}.\n", written.name),
        None => derive::derive(records, &written),
    })
}

/// Its name depends on every file of the description, and on this very program, whose tables no other can read.
fn entry(records: &Records) -> Option<PathBuf> {
    if records.derived_from("NoDerivation").len() > 0 {
        return None;
    }
    let path = env::current_exe().ok()?;
    let program = fs::metadata(&path).ok()?;
    let files: Vec<_> = records.sources().map(|source| (&source.name, &source.bytes)).collect();
    let name = cache::digest((path, program.len(), program.modified().ok()?, files));
    Some(cache::folder()?.join("targets").join(name))
}

fn remove_oldest(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries: Vec<_> =
        entries.filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, it.path()))).collect();
    entries.sort_unstable();
    for (_, path) in entries.iter().rev().skip(MOST_ENTRIES) {
        // Another process may have been quicker.
        fs::remove_file(path).ok();
    }
}
