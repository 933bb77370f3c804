//! Runs each `.ll` file below this folder as its header says. docs/contributing.md has the format.

mod machine;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};

use libtest_mimic::{Arguments, Failed, Trial};
use regex_lite::RegexBuilder;

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap().with_extension("").display().to_string();
        Trial::test(name, move || Case::new(path).run())
    };
    libtest_mimic::run(&Arguments::from_args(), modules_under(&root).into_iter().map(trial).collect()).exit_code()
}

fn modules_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let is_module = |path: &PathBuf| path.extension().is_some_and(|it| it == "ll");
    paths.into_iter().flat_map(|it| if it.is_dir() { modules_under(&it) } else { vec![it] }).filter(is_module).collect()
}

struct Case {
    path: PathBuf,
    scratch: tempfile::TempDir,
}

/// Runs a command to its end, and fails unless it has this status.
fn finish(command: &mut Command, status: i32) -> Result<Output, Failed> {
    let output = command.output().map_err(|why| format!("{command:?}: {why}; .ci/install installs it"))?;
    let said = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes)).concat();
    if output.status.code() == Some(status) {
        Ok(output)
    } else {
        Err(format!("{command:?}\n{}\n{said}", output.status).into())
    }
}

/// The part of some assembly from the label of a function to its size.
fn function<'t>(assembly: &'t str, name: &str) -> Result<&'t str, Failed> {
    let (_, rest) = assembly.split_once(&format!("\n{name}:")).ok_or(format!("no `{name}` in\n{assembly}"))?;
    Ok(rest.split(".size").next().unwrap_or(rest))
}

impl Case {
    fn new(path: PathBuf) -> Self {
        Self { path, scratch: tempfile::tempdir().unwrap() }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// dagsmith with these words and the module, in the root of the repository.
    fn dagsmith(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dagsmith"));
        command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")).env("PATH", "");
        command.args(words.split_whitespace()).arg(&self.path);
        command
    }

    fn run(&self) -> Result<(), Failed> {
        let (text, mut printed, mut checks) = (std::fs::read_to_string(&self.path)?, String::new(), 0);
        for (key, value) in text.lines().filter_map(|line| line.strip_prefix(";; ")?.split_once(':')) {
            let (value, (key, scope)) = (value.trim(), key.split_once(' ').unwrap_or((key, "")));
            match key {
                "run" => machine::run(self, value)?,
                "compile" | "error" | "warning" => printed = self.compile(key, value)?,
                "object" => printed = self.object(value)?,
                "has" | "lacks" => {
                    let part = if scope.is_empty() { &printed } else { function(&printed, scope)? };
                    if RegexBuilder::new(value).multi_line(true).build()?.is_match(part) != (key == "has") {
                        return Err(format!("`{key} {scope}: {value}` does not hold of\n{part}").into());
                    }
                }
                _ => return Err(format!("unknown header `{key}`").into()),
            }
            checks += usize::from(matches!(key, "run" | "has" | "lacks"));
        }
        if checks == 0 { Err("this file checks nothing".into()) } else { Ok(()) }
    }

    /// The assembly, or the messages.
    fn compile(&self, kind: &str, flags: &str) -> Result<String, Failed> {
        let output = finish(&mut self.dagsmith(&format!("compile --emit asm -o - {flags}")), (kind == "error").into())?;
        Ok(String::from_utf8(if kind == "compile" { output.stdout } else { output.stderr })?)
    }

    /// What `readelf` shows of the object.
    fn object(&self, flags: &str) -> Result<String, Failed> {
        finish(self.dagsmith(&format!("compile {flags}")).arg("-o").arg(self.file("shown.o")), 0)?;
        Ok(String::from_utf8(finish(Command::new("readelf").arg("-Wa").arg(self.file("shown.o")), 0)?.stdout)?)
    }
}
