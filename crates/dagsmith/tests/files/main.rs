//! Runs each `.ll` file below this folder as its header says. docs/contributing.md has the format.

mod case;
mod generated;
mod machine;
mod text;
mod variants;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};

use libtest_mimic::{Arguments, Failed, Trial};

use self::case::Case;

/// Machines that run random programs against the reference interpreter, with the seeds. Those that RVV passes over
/// convert vectors to integers, on which qemu 7.2 aborts in `decode_save_opc`.
const RANDOM_BATCHES: [(&str, Range<u32>); 5] =
    [("riscv64", 300..332), ("rvv", 401..411), ("rvv", 412..419), ("rvv512", 420..432), ("avx2", 500..532)];

fn main() -> ExitCode {
    let file = |path: PathBuf| {
        let name = path.strip_prefix(folder()).unwrap().with_extension("").display().to_string();
        Trial::test(name, move || Case::new(path).run())
    };
    let batch = |(name, seeds): (&'static str, Range<u32>)| {
        Trial::test(format!("random/{name}/{}", seeds.start), move || machine::run_random_programs(name, seeds))
    };
    let semantics = [
        Trial::test("instructions/native", machine::run_native_instructions),
        Trial::test("instructions/riscv64", machine::run_riscv_instructions),
    ];
    let trials = RANDOM_BATCHES
        .into_iter()
        .map(batch)
        .chain(semantics)
        .chain(generated::trials())
        .chain(modules_under(&folder()).into_iter().map(file));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files")
}

/// A file that tests share, and that is no test itself.
fn support(name: &str) -> PathBuf {
    folder().join("support").join(name)
}

fn modules_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| *path != support(""));
    paths.sort();
    let is_module = |path: &PathBuf| path.extension().is_some_and(|it| it == "ll");
    paths.into_iter().flat_map(|it| if it.is_dir() { modules_under(&it) } else { vec![it] }).filter(is_module).collect()
}

/// dagsmith with these words, in the root of the repository, where it can find no other tool.
fn dagsmith(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dagsmith"));
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")).env("PATH", "");
    command.args(words.split_whitespace());
    command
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

/// The standard output of a command that must succeed.
fn output_of(command: &mut Command) -> Result<String, Failed> {
    Ok(String::from_utf8(finish(command, 0)?.stdout)?)
}
