//! The C library: picolibc, and the files in `runtime/c` that join it to the templates.
//!
//! A file is compiled when a program lacks one of its symbols. clang's part of that is the slow one, and only its IR is
//! cached, under a name that covers all that clang sees. So a change to a description can never meet stale code.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock};
use std::thread;

use base::{Diagnostic, Result, Source};
use link::{Input, Inputs};
use mc::{Object, Place};
use target::Target;
use tempfile::TempDir;

use super::cache::{self, File};
use crate::bare::Request;
use crate::clang;
use crate::targets::RUNTIME;

/// Where the files of `runtime/` are, beside picolibc's.
const OWN: &str = "dagsmith/";
const FLAGS: &str = "-Os -S -emit-llvm -o - -w -fno-builtin -fno-common -fno-stack-protector -ffp-contract=off \
    -fno-exceptions -fno-rtti -fno-pic -D_LIBC -Ilibc/stdio -Ilibc/locale -Ilibm/common";
/// They would change what clang makes, but not the names in the cache.
const IGNORED_VARIABLES: [&str; 4] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS"];

fn own_files(folder: &str) -> impl Iterator<Item = File> {
    RUNTIME
        .0
        .iter()
        .filter(move |it| it.0.starts_with(folder))
        .map(|(name, bytes)| (format!("{OWN}{name}"), bytes.to_vec()))
}

/// The flags that let clang find the headers. Those are in the user's cache, so that dependency files stay true, or
/// failing that in `scratch`.
pub(crate) fn header_flags(target: &Target, scratch: &Path) -> Result<[OsString; 5]> {
    let mut files: Vec<_> = own_files("include/").collect();
    let name = format!("include-{}", cache::digest((clib::HEADERS.hash, &files)));
    files.extend(clib::HEADERS.unpack());
    let unpack = |parent: &Path| cache::unpack(&parent.join(&name), &files).map(|()| parent.join(&name));
    let folder = cache::folder().and_then(|cache| unpack(&cache).ok()).map_or_else(|| unpack(scratch), Ok)?;
    let [own, picolibc] = [OWN, "libc"].map(|part| folder.join(part).join("include").into());
    let jump_buffer = format!("-D__DAGSMITH_JMP_BUF_WORDS={}", super::machine::jump_buffer_words(target));
    Ok(["-idirafter".into(), own, "-idirafter".into(), picolibc, jump_buffer.into()])
}

/// For each symbol, the files that define it on some target. A name may end in `*`.
fn index() -> BTreeMap<&'static str, Vec<String>> {
    let mut index: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let texts = |start: &'static str| {
        let files = RUNTIME.0.iter().filter(move |it| it.0.starts_with(start));
        files.flat_map(|(name, bytes)| str::from_utf8(bytes).unwrap_or_default().lines().map(move |line| (name, line)))
    };
    let own = texts("c/").filter_map(|(file, line)| Some((format!("{OWN}{file}"), line.strip_prefix("// Defines: ")?)));
    let listed = texts("members.txt").filter(|it| !it.1.starts_with('#')).filter_map(|it| it.1.split_once(' '));
    for (file, names) in own.chain(listed.map(|(file, names)| (file.to_owned(), names))) {
        names.split_whitespace().for_each(|name| index.entry(name).or_default().push(file.clone()));
    }
    index
}

pub(super) struct Library<'a> {
    target: &'a Target,
    request: &'a Request<'a>,
    index: OnceLock<BTreeMap<&'static str, Vec<String>>>,
    front_end: Option<FrontEnd>,
    compiled: BTreeMap<String, Object>,
}

impl<'a> Library<'a> {
    pub fn new(target: &'a Target, request: &'a Request<'a>) -> Self {
        Self { target, request, index: OnceLock::new(), front_end: None, compiled: BTreeMap::new() }
    }

    /// Links the files that define these symbols. Returns whether there were any.
    pub fn supply(&mut self, missing: &BTreeSet<String>, inputs: &mut Inputs<'_>) -> Result<bool> {
        loop {
            let next = missing.iter().filter_map(|name| Some((self.candidate(name)?.to_owned(), name.as_str())));
            let (ready, waiting): (BTreeMap<_, _>, BTreeMap<_, _>) =
                next.partition(|it| self.compiled.contains_key(&it.0));
            if waiting.is_empty() {
                for file in ready.keys() {
                    let name =
                        file.strip_prefix(OWN).map_or(format!("picolibc({file})"), |it| format!("the runtime({it})"));
                    inputs.add(Input::fallback(name, self.compiled[file].clone()));
                }
                return Ok(!ready.is_empty());
            }
            self.compile(&waiting)?;
        }
    }

    /// The first file that defines a symbol, or may turn out to.
    fn candidate(&self, name: &str) -> Option<&str> {
        let index = self.index.get_or_init(index);
        let by_start = || index.get(format!("{}*", name.get(..PREFIX_LENGTH)?).as_str());
        let defines = |object: &Object| {
            object
                .entries()
                .any(|(_, own, info)| own == name.as_bytes() && info.is_global() && info.place != Place::Undefined)
        };
        let files = index.get(name).or_else(by_start)?;
        files.iter().find(|&file| self.compiled.get(file).is_none_or(defines)).map(String::as_str)
    }

    /// `files` has a symbol that each is wanted for.
    fn compile(&mut self, files: &BTreeMap<String, &str>) -> Result<()> {
        let (target, features) = (self.target, self.request.features);
        let reason = |name: &str| format!("the program uses `{name}`, which is compiled from the C library's source");
        let front_end = match &mut self.front_end {
            Some(front_end) => front_end,
            none => none.insert(
                FrontEnd::new(target, &self.request.clang_flags)
                    .map_err(|error| files.values().take(1).fold(error, |error, name| error.note(reason(name))))?,
            ),
        };
        let (queue, results) = (Mutex::new(files.iter()), Mutex::new(BTreeMap::new()));
        let work = || {
            while let Some((file, name)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
                let source = front_end.translate(file).map(|text| Source::new(format!("{file} (as IR)"), text));
                let object = source.and_then(|source| super::compile(&source, target, features));
                if let Ok(mut results) = results.lock() {
                    results.insert(file.clone(), object.map_err(|error| error.note(reason(name))));
                }
            }
        };
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(files.len());
        thread::scope(|scope| {
            (1..threads).for_each(|_| drop(thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work)));
            work();
        });
        for (file, object) in results.into_inner().unwrap_or_default() {
            self.compiled.insert(file, object?);
        }
        Ok(())
    }
}

/// That of the names which end in `*`, without it.
const PREFIX_LENGTH: usize = "_Znw".len();
/// As much as the main thread has.
const STACK_SIZE: usize = 8 << 20;

/// clang, set up for one target.
struct FrontEnd {
    clang: PathBuf,
    flags: Vec<OsString>,
    /// Where its results are kept.
    cache: Option<PathBuf>,
    scratch: TempDir,
    /// Whether the sources are in `scratch`, which they need not be while the cache has everything.
    unpacked: OnceLock<Result<()>>,
}

impl FrontEnd {
    fn new(target: &Target, more_flags: &[OsString]) -> Result<Self> {
        let failed = |why| Diagnostic::error(format!("cannot make temporary files: {why}"));
        let (clang, scratch) = (clang::find()?, tempfile::tempdir().map_err(failed)?);
        // It runs in another folder.
        let clang = std::path::absolute(&clang).ok().filter(|_| clang.components().count() > 1).unwrap_or(clang);
        let mut flags = clang::flags_for_bare(target, None, scratch.path())?;
        flags.extend(FLAGS.split_whitespace().map(OsString::from).chain(more_flags.iter().cloned()));
        let version = run(Command::new(&clang).arg("--version"))?;
        let key = cache::digest((version, &flags, clib::SOURCES.hash, own_files("c/").collect::<Vec<_>>()));
        let is_lasting = !flags.iter().any(|flag| Path::new(flag).starts_with(scratch.path()));
        let cache = cache::folder().filter(|_| is_lasting).map(|folder| folder.join(format!("library-{key}")));
        Ok(Self { clang, flags, cache, scratch, unpacked: OnceLock::new() })
    }

    /// The IR of a file.
    fn translate(&self, file: &str) -> Result<Vec<u8>> {
        let entry = self.cache.as_ref().map(|folder| folder.join(format!("{}.ll", file.replace('/', "-"))));
        if let Some(text) = entry.as_deref().and_then(cache::load) {
            return Ok(text);
        }
        let sources = || own_files("c/").chain(clib::SOURCES.unpack()).collect::<Vec<_>>();
        self.unpacked.get_or_init(|| cache::unpack(self.scratch.path(), &sources())).clone()?;
        let mut command = Command::new(&self.clang);
        for variable in IGNORED_VARIABLES {
            command.env_remove(variable);
        }
        let standard = if file.ends_with(".c") { "-std=gnu17" } else { "-std=c++17" };
        let text = run(command.current_dir(self.scratch.path()).args(&self.flags).args([standard, file]))?;
        entry.inspect(|path| cache::store(path, &text));
        Ok(text)
    }
}

/// The standard output of a command that must succeed.
fn run(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|why| Diagnostic::error(format!("cannot run {program}: {why}")))?;
    if !output.status.success() {
        let error = Diagnostic::error(format!("{program} has failed ({})", output.status));
        return Err(error.note(String::from_utf8_lossy(&output.stderr).trim_end()));
    }
    Ok(output.stdout)
}
