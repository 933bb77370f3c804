//! `dagsmith cargo`: cargo, with this program as the wrapper of rustc and as its linker.
//!
//! rustc is told to leave bitcode where it would put machine code. As the wrapper, we then compile the members of each
//! library that it has made. As the linker, we compile a program's objects before the real linker gets them.

mod archive;
pub(super) mod linker;
pub(super) mod rustc;
mod units;

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus, Stdio};

use base::{Diagnostic, Result};

use super::files;

/// How the names start under which this program takes the two roles.
pub(super) const WRAPPER: &str = "dagsmith-rustc";
pub(super) const LINKER: &str = "dagsmith-linker";
/// The variable for the user's own wrapper, which then runs rustc for us.
const INNER_WRAPPER: &str = "DAGSMITH_RUSTC_WRAPPER";
/// The variable for the folder of the links to this program.
const TOOLS: &str = "DAGSMITH_CARGO_TOOLS";
/// Ours, within cargo's folder for what it builds.
const FOLDER: &str = "dagsmith";

#[derive(clap::Args)]
#[command(
    after_help = "It builds in target/dagsmith.\n\nExamples:\n  dagsmith cargo test\n  dagsmith cargo run --release"
)]
pub(super) struct Cargo {
    /// Any command of cargo's, with its flags
    #[arg(allow_hyphen_values = true)]
    pub arguments: Vec<OsString>,
}

impl Cargo {
    pub fn run(mut self) -> Result<ExitCode> {
        let scratch =
            tempfile::tempdir().map_err(|why| Diagnostic::error(format!("cannot make temporary files: {why}")))?;
        let mut cargo = Command::new("cargo");
        let folder = self.take_target_folder()?.map(own_folder);
        if let Some(folder) = &folder {
            cargo.env("CARGO_TARGET_DIR", folder).env("CARGO_BUILD_BUILD_DIR", folder);
        }
        // cargo wants to make its folder itself, with the tags that keep backups out of it.
        let tools = folder.filter(|it| it.is_dir()).map_or(scratch.path().into(), |it| it.join(".tools"));
        let wrapper = link_to_self(&tools, WRAPPER.as_ref())?;
        let theirs = env::var_os("RUSTC_WRAPPER").or_else(|| env::var_os("CARGO_BUILD_RUSTC_WRAPPER"));
        if let Some(theirs) = theirs.filter(|it| !it.is_empty() && !Path::new(it).ends_with(WRAPPER)) {
            cargo.env(INNER_WRAPPER, theirs);
        }
        status_of(cargo.env("RUSTC_WRAPPER", wrapper).env(TOOLS, tools).args(&self.arguments)).map(exit_code)
    }

    /// The words that are cargo's, and not for the program that it runs.
    fn own(&self) -> &[OsString] {
        self.arguments.split(|word| word == "--").next().unwrap_or_default()
    }

    /// Each place of a flag, with its value and the number of its words.
    fn find(&self, flag: &str) -> Vec<(usize, OsString, usize)> {
        let at = |(at, word): (usize, &OsString)| match word.to_str()?.strip_prefix(flag)? {
            "" => Some((at, self.own().get(at + 1)?.clone(), 2)),
            joined => Some((at, joined.strip_prefix('=')?.into(), 1)),
        };
        self.own().iter().enumerate().filter_map(at).collect()
    }

    /// Where cargo would build. Outside of a package, it has no such folder.
    fn take_target_folder(&mut self) -> Result<Option<PathBuf>> {
        let absolute =
            |path: OsString| std::path::absolute(&path).map_err(|why| files::unwritable(path.as_ref(), &why));
        if let Some((at, folder, count)) = self.find("--target-dir").pop() {
            self.arguments.drain(at..at + count);
            return absolute(folder).map(Some);
        }
        let mut query = Command::new("cargo");
        query.args(self.own().first().filter(|word| word.as_encoded_bytes().starts_with(b"+")));
        query.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
        for flag in ["--manifest-path", "--config"] {
            self.find(flag).into_iter().for_each(|(_, value, _)| _ = query.arg(flag).arg(value));
        }
        // `cargo install --path` builds in the folder of that package.
        if let Some((_, package, _)) = self.find("--path").pop().filter(|_| self.own().iter().any(|it| it == "install"))
        {
            query.current_dir(package);
        }
        let printed = query.stderr(Stdio::null()).output().map(|it| it.stdout).unwrap_or_default();
        let answer: serde_json::Value = serde_json::from_slice(&printed).unwrap_or_default();
        let stated =
            answer["target_directory"].as_str().map(OsString::from).or_else(|| env::var_os("CARGO_TARGET_DIR"));
        stated.map(absolute).transpose()
    }
}

/// A build script may run us again, with our folder as cargo's.
fn own_folder(theirs: PathBuf) -> PathBuf {
    let is_ours = env::var_os(TOOLS).is_some() && theirs.ends_with(FOLDER);
    if is_ours { theirs } else { theirs.join(FOLDER) }
}

/// Other builds may be using the link, so a stale one is replaced in one step.
fn link_to_self(folder: &Path, name: &OsStr) -> Result<PathBuf> {
    #[cfg(windows)]
    use std::fs::hard_link as link;
    #[cfg(unix)]
    use std::os::unix::fs::symlink as link;
    let path = folder.join(name);
    let make = || {
        let program = env::current_exe()?;
        if !same_file::is_same_file(&path, &program).unwrap_or(false) {
            std::fs::create_dir_all(folder)?;
            tempfile::Builder::new().make_in(folder, |draft| link(&program, draft))?.persist(&path)?;
        }
        Ok(())
    };
    make().map_err(|why| files::unwritable(&path, &why)).map(|()| path)
}

fn status_of(command: &mut Command) -> Result<ExitStatus> {
    command.status().map_err(|why| Diagnostic::error(format!("cannot run {}: {why}", command.get_program().display())))
}

fn exit_code(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ExitCode::from(128 + signal as u8);
    }
    ExitCode::from(status.code().unwrap_or(1) as u8)
}

/// A line for each word, in a file whose name follows an `@`.
fn with_response_files(words: Vec<OsString>, unescape: fn(&str) -> String) -> Result<Vec<OsString>> {
    let mut all = Vec::new();
    for word in words {
        match word.to_str().and_then(|word| word.strip_prefix('@')) {
            Some(path) => {
                let file = files::read(path.as_ref())?;
                all.extend(String::from_utf8_lossy(&file.bytes).lines().map(|line| unescape(line).into()));
            }
            None => all.push(word),
        }
    }
    Ok(all)
}
