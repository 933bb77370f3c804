//! The command line and the library, as their users meet them.

mod abis;
mod assembler;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod bitcode;
mod boards;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod cargo;
mod commands;
#[cfg(unix)]
mod conformance;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod debugging;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod debugging_firmware;
mod derivation;
mod descriptions;
#[cfg(target_os = "linux")]
mod driver;
mod explain;
mod growth;
mod hardware;
#[cfg(target_os = "linux")]
mod host;
mod input;
#[cfg(target_os = "linux")]
mod jit;
#[cfg(target_os = "linux")]
mod language;
#[cfg(target_os = "linux")]
mod layout;
#[cfg(target_os = "linux")]
mod library;
mod linker;
mod model;
#[cfg(target_os = "linux")]
mod narrow;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod optimizer;
mod pipeline;
mod prelude;
mod printing;
mod programs;
mod proofs;
mod released;
mod scalable;
mod selection;
mod semantics;
mod simulator;
#[path = "../files/variants.rs"]
mod variants;
mod vocabulary;
#[cfg(target_os = "linux")]
mod words;

use std::path::{Path, PathBuf};
use std::process::Command;

/// A temporary folder to run commands in.
struct Place(tempfile::TempDir);

struct Ran {
    status: Option<i32>,
    out: String,
    err: String,
}

/// A file of the repository.
fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

impl Place {
    /// With these files in it.
    fn with(files: &[(&str, &str)]) -> Self {
        let place = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| place.write(name, text));
        place
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Runs dagsmith, with an empty `PATH`, on arguments that blanks separate.
    fn run(&self, arguments: &str) -> Ran {
        self.run_in(Command::new(env!("CARGO_BIN_EXE_dagsmith")).env("PATH", ""), arguments)
    }

    /// The same with the tools of this machine, such as clang.
    fn run_with_tools(&self, arguments: &str) -> Ran {
        self.run_in(&mut Command::new(env!("CARGO_BIN_EXE_dagsmith")), arguments)
    }

    fn run_in(&self, command: &mut Command, arguments: &str) -> Ran {
        let output = command.args(arguments.split_whitespace()).current_dir(self.0.path()).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ran { status: output.status.code(), out, err }
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.status, Some(0), "dagsmith {arguments}\n{}", ran.err);
        ran.out
    }

    /// The standard error of a command that must fail with status 1.
    #[track_caller]
    fn error(&self, arguments: &str) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.status, Some(1), "dagsmith {arguments}\n{}", ran.err);
        ran.err
    }
}
