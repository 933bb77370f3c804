//! The linker that rustc runs.

use std::env;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use base::{Diagnostic, Result};

use super::units::{self, Settings};
use super::{archive, exit_code, status_of, with_response_files};
use crate::cli::files;

/// The variables by which the wrapper speaks to the linker.
const REAL_LINKER: &str = "DAGSMITH_LINKER";
const OPTIMIZES: &str = "DAGSMITH_LINKER_OPTIMIZES";
const IS_PIC: &str = "DAGSMITH_LINKER_PIC";
const CACHE: &str = "DAGSMITH_LINKER_CACHE";

pub(super) fn prepare(rustc: &mut Command, real_linker: &Path, settings: &Settings) {
    rustc
        .env(REAL_LINKER, real_linker)
        .env(CACHE, settings.cache.as_ref().map(|it| it.join("linked")).unwrap_or_default());
    rustc.env(OPTIMIZES, settings.optimizes.to_string()).env(IS_PIC, settings.is_pic.to_string());
}

pub(in crate::cli) fn run(words: Vec<OsString>) -> Result<ExitCode> {
    let real_linker = env::var_os(REAL_LINKER).ok_or_else(|| Diagnostic::error("only `dagsmith cargo` runs this"))?;
    let [optimizes, is_pic] = [OPTIMIZES, IS_PIC].map(|name| env::var_os(name).is_some_and(|it| it == "true"));
    let settings =
        Settings { optimizes, is_pic, cache: env::var_os(CACHE).filter(|it| !it.is_empty()).map(PathBuf::from) };
    let scratch =
        tempfile::tempdir().map_err(|why| Diagnostic::error(format!("cannot make temporary files: {why}")))?;
    let is_long = words.iter().any(|word| word.as_encoded_bytes().starts_with(b"@"));
    let mut words: Vec<_> = with_response_files(words, unescaped)?.into_iter().filter_map(without_plugin).collect();
    compile_inputs(&mut words, &settings, scratch.path())?;
    if is_long {
        let path = scratch.path().join("arguments");
        files::write(&path, words.iter().map(|word| escaped(&word.to_string_lossy())).collect::<String>().as_bytes())?;
        words = vec![[OsString::from("@"), path.into()].into_iter().collect()];
    }
    status_of(Command::new(real_linker).args(words)).map(exit_code)
}

/// Replaces each file that has bitcode by one in `scratch`.
fn compile_inputs(words: &mut [OsString], settings: &Settings, scratch: &Path) -> Result<()> {
    let (mut places, mut objects, mut compiled) = (Vec::new(), Vec::new(), Vec::new());
    for (at, path) in words.iter().map(Path::new).enumerate().filter(|&(at, _)| at == 0 || words[at - 1] != "-o") {
        match path.extension().and_then(|it| it.to_str()) {
            Some("o") if start_of(path, 4).is_some_and(|start| llvm::is_bitcode(&start)) => {
                places.push(at);
                objects.push(files::read(path)?);
            }
            Some("rlib") if archive::has_bitcode(path) => {
                let uncached = Settings { cache: None, ..*settings };
                compiled.extend(archive::compile(&files::read(path)?, &uncached)?.map(|library| (at, library)));
            }
            _ => {}
        }
    }
    for (at, bytes) in places.into_iter().zip(units::compile(&objects, settings)?).chain(compiled) {
        let path = scratch.join(format!("{at}-{}", Path::new(&words[at]).file_name().unwrap_or_default().display()));
        std::fs::write(&path, bytes).map_err(|why| files::unwritable(&path, &why))?;
        words[at] = path.into();
    }
    Ok(())
}

fn start_of(path: &Path, count: usize) -> Option<Vec<u8>> {
    let mut start = vec![0; count];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).ok().map(|()| start)
}

/// A word without what it says to LLVM's plugin, unless nothing is left.
fn without_plugin(word: OsString) -> Option<OsString> {
    let is_for_plugin = |part: &str| part.starts_with("-plugin-opt=");
    let Some(text) = word.to_str() else { return Some(word) };
    let Some(parts) = text.strip_prefix("-Wl,") else { return (!is_for_plugin(text)).then_some(word) };
    let others: Vec<_> = parts.split(',').filter(|part| !is_for_plugin(part)).collect();
    (!others.is_empty()).then(|| format!("-Wl,{}", others.join(",")).into())
}

/// A line of a file of arguments.
fn escaped(word: &str) -> String {
    word.chars()
        .flat_map(|it| matches!(it, '\\' | ' ' | '"' | '\'').then_some('\\').into_iter().chain([it]))
        .chain(['\n'])
        .collect()
}

fn unescaped(line: &str) -> String {
    let mut letters = line.chars();
    std::iter::from_fn(|| letters.next().and_then(|it| if it == '\\' { letters.next() } else { Some(it) })).collect()
}
