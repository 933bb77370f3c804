//! What the fuzz targets share. Each passes if it neither panics, hangs nor runs out of memory.

use std::path::Path;
use std::sync::LazyLock;

use base::{Result, Source};
use tablegen::Includes;
use target::Target;

fn project(path: &str) -> Result<Source> {
    Source::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path))
}

/// The files in `targets/`, and no others.
pub struct BuiltIn;

impl Includes for BuiltIn {
    fn find(&self, name: &str, from: &Path) -> Result<Option<Source>> {
        let from = from.to_string_lossy();
        let beside = from.split_once("/targets/").and_then(|(_, path)| path.rsplit_once('/'));
        let paths = beside.map(|(folder, _)| format!("{folder}/{name}")).into_iter().chain([name.into()]);
        Ok(paths.filter(|_| !name.contains("..")).find_map(|path| project(&format!("targets/{path}")).ok()))
    }
}

pub fn describe(source: Source) -> Result<Target> {
    let records = tablegen::parse(source.clone(), &BuiltIn)?;
    let written = target_compiler::compile(&records)?;
    if derive::reason_not_to(&records, &written).is_some() {
        return Ok(written);
    }
    let derived = Source::new(target::DERIVED_FILE, derive::derive(&records, &written));
    target_compiler::compile(&tablegen::parse_all(vec![source, derived], &BuiltIn, &[])?)
}

/// The last two are bare machines.
pub static TARGETS: LazyLock<[Target; 4]> = LazyLock::new(|| {
    let paths = ["targets/x86_64.td", "targets/riscv64.td", "targets/m16.td", "examples/msp430.td"];
    paths.map(|path| project(path).and_then(describe).unwrap())
});

/// The first byte chooses a target. The rest is the input.
pub fn split(data: &[u8]) -> (&'static Target, Source) {
    let (choice, rest) = data.split_first().unwrap_or((&0, &[]));
    (&TARGETS[usize::from(*choice) % TARGETS.len()], Source::new("input", rest))
}

/// Showing an error must work too.
pub fn shown<T>(outcome: Result<T>) -> Option<T> {
    outcome.map_err(|error| error.render(false)).ok()
}
