//! The wrapper of rustc.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::UNIX_EPOCH;

use base::{Diagnostic, Result, Source};

use super::units::Settings;
use super::{INNER_WRAPPER, LINKER, TOOLS, archive, exit_code, link_to_self, linker, status_of, with_response_files};
use crate::cli::files;

/// The options that only LLVM's passes carry out.
const FOR_PASSES: [&str; 5] =
    ["instrument-coverage", "profile-generate", "profile-use", "passes", "no-prepopulate-passes"];

/// The words after the name of rustc.
struct Arguments(Vec<String>);

impl Arguments {
    /// The values of `--flag value` or `--flag=value`, or for a letter `-Fvalue`.
    fn values<'a>(&'a self, flag: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
        self.0.iter().enumerate().filter_map(move |(at, word)| match word.strip_prefix(flag)? {
            "" => self.0.get(at + 1).map(String::as_str),
            joined if flag.starts_with("--") => joined.strip_prefix('='),
            joined => Some(joined),
        })
    }

    fn lists(&self, flag: &str, item: &str) -> bool {
        self.values(flag).flat_map(|list| list.split(',')).any(|it| it.split('=').next() == Some(item))
    }

    /// The last value of `-C name`, which is empty if it has none.
    fn option(&self, name: &str) -> Option<&str> {
        let options =
            self.values("-C").chain(self.values("--codegen")).map(|it| it.split_once('=').unwrap_or((it, "")));
        options.rev().find(|(key, _)| key.replace('_', "-") == name).map(|(_, value)| value)
    }

    fn is_off(&self, name: &str) -> bool {
        matches!(self.option(name), Some("n" | "no" | "off" | "false"))
    }

    fn makes_code(&self) -> bool {
        let is_query = self.values("--print").any(|it| !matches!(it, "native-static-libs" | "link-args"));
        !is_query && self.lists("--emit", "link") && !self.lists("--emit", "obj")
    }

    /// The libraries that rustc makes, each with whether only rustc and we read it.
    fn archives(&self) -> Vec<(PathBuf, bool)> {
        let (Some(folder), Some(name)) =
            (self.values("--out-dir").next_back(), self.values("--crate-name").next_back())
        else {
            return Vec::new();
        };
        let stem = format!("lib{name}{}", self.option("extra-filename").unwrap_or_default());
        let kinds = [("lib", "rlib"), ("rlib", "rlib"), ("staticlib", "a")].into_iter();
        let made = kinds.filter(|(kind, _)| self.lists("--crate-type", kind));
        made.map(|(_, extension)| (Path::new(folder).join(format!("{stem}.{extension}")), extension == "rlib"))
            .collect()
    }

    /// The flags that have rustc make the IR that we want, and whether that is still to be optimized.
    fn pipeline(&self) -> (Vec<String>, bool) {
        let level = self.option("opt-level").unwrap_or(if self.0.iter().any(|it| it == "-O") { "3" } else { "0" });
        let is_ours = matches!(level, "0" | "1");
        let mut flags = vec!["-Clinker-plugin-lto".into(), "-Csplit-debuginfo=off".into()];
        if self.option("lto").is_some() && !self.is_off("lto") {
            // rustc would leave the thin kind to a plugin of the linker.
            flags.push("-Clto=fat".into());
        }
        if FOR_PASSES.iter().all(|name| self.option(name).is_none()) {
            flags.extend((level != "0").then(|| "-Cno-prepopulate-passes".into()));
            // The usual passes would leave their second half to that plugin.
            flags.extend((!is_ours).then(|| format!("-Cpasses=default<O{level}>")));
        }
        // Nothing is inlined from one unit into another. An incremental build wants many all the same.
        if !is_ours || self.option("incremental").is_none() {
            flags.push("-Ccodegen-units=1".into());
        }
        (flags, is_ours && !(level == "0" && self.runs_only_in_builds()))
    }

    /// Whether it is a build script or has procedural macros. They seldom run for as long as optimizing them takes.
    fn runs_only_in_builds(&self) -> bool {
        self.lists("--crate-type", "proc-macro")
            || self.values("--crate-name").any(|it| it.starts_with("build_script_"))
    }

    /// rustc keeps the bitcode of an incremental build, and we keep what we made of it beside that.
    fn cache(&self) -> Option<PathBuf> {
        let name =
            [self.values("--crate-name").next_back()?, self.option("extra-filename").unwrap_or_default()].concat();
        Some(Path::new(self.option("incremental")?).join(format!("dagsmith-{name}")))
    }
}

/// `words` are the compiler and its arguments.
pub(in crate::cli) fn run(words: Vec<OsString>) -> Result<ExitCode> {
    let mut all = env::var_os(INNER_WRAPPER).into_iter().chain(words.iter().cloned());
    let mut rustc = Command::new(all.next().ok_or_else(|| Diagnostic::error("only `dagsmith cargo` runs this"))?);
    rustc.args(all);
    let words = with_response_files(words, str::to_owned)?;
    let arguments = Arguments(words.iter().map(|word| word.to_string_lossy().into()).collect());
    if !arguments.makes_code() {
        let status = status_of(&mut rustc)?;
        if status.success() && arguments.0.iter().any(|word| word == "-vV") {
            // cargo builds anew when this answer changes.
            files::print(|out| writeln!(out, "dagsmith: {}", identity()))?;
        }
        return Ok(exit_code(status));
    }
    let (flags, optimizes) = arguments.pipeline();
    let is_pic = !matches!(arguments.option("relocation-model"), Some("static" | "dynamic-no-pic"));
    let settings = Settings { optimizes, is_pic, cache: arguments.cache() };
    let real_linker = Path::new(arguments.option("linker").unwrap_or("cc"));
    // rustc goes by the end of a linker's name to know which flags it takes.
    let name = format!("{LINKER}-{}", real_linker.file_name().unwrap_or_default().display());
    let tools = env::var_os(TOOLS).ok_or_else(|| Diagnostic::error("only `dagsmith cargo` runs this"))?;
    let mut linker_flag = OsString::from("-Clinker=");
    linker_flag.push(link_to_self(tools.as_ref(), name.as_ref())?);
    linker::prepare(&mut rustc, real_linker, &settings);
    let status = status_of(rustc.args(flags).arg(linker_flag))?;
    // Where cargo lets rustc keep bitcode, optimization at link time may want it. What is left, we compile as the linker.
    let keeps_bitcode = !arguments.is_off("embed-bitcode");
    for (path, _) in
        arguments.archives().into_iter().filter(|&(_, is_rlib)| status.success() && !(is_rlib && keeps_bitcode))
    {
        let library = Source::new(path.display().to_string(), read(&path)?);
        archive::compile(&library, &settings)?.map_or(Ok(()), |compiled| files::write(&path, &compiled))?;
    }
    Ok(exit_code(status))
}

/// Not as an input, which could not be replaced.
fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|why| Diagnostic::error(format!("cannot read {}: {why}", path.display())))
}

/// What tells this build of dagsmith from others.
pub(super) fn identity() -> String {
    let changed = env::current_exe().and_then(|path| path.metadata()?.modified()).unwrap_or(UNIX_EPOCH);
    format!("{} {}", env!("CARGO_PKG_VERSION"), changed.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs())
}
