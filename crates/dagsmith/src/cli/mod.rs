//! The command line. Each command has a file, with its arguments and a `run`.

mod asm;
mod cargo;
mod cc;
mod compile;
mod cosim;
mod disasm;
mod explain;
mod files;
mod flags;
mod link;
mod llc;
mod options;
mod patterns;
mod product;
mod proofs;
mod report;
mod run;
mod runner;
mod samples;
mod script;
mod sim;
mod target;
mod test;
mod verify;

use std::ffi::OsString;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::process::ExitCode;

use base::{Diagnostic, Result};
use clap::{CommandFactory, Parser, Subcommand};

/// A compiler back end for LLVM IR, whose targets are TableGen files.
#[derive(Parser)]
#[command(name = "dagsmith", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How errors and warnings are printed
    #[arg(long, global = true, value_enum, default_value_t, value_name = "FORMAT")]
    message_format: report::Format,
}

#[derive(Subcommand)]
enum Command {
    Compile(compile::Compile),
    Verify(verify::Verify),
    Lower(verify::Lower),
    Explain(explain::Explain),
    Asm(asm::Asm),
    Disasm(disasm::Disasm),
    Link(link::Link),
    Sim(sim::Sim),
    Cosim(cosim::Cosim),
    Run(run::Run),
    Llc(llc::Llc),
    /// A C compiler with the usual flags: clang's front end, then dagsmith
    Cc(cc::Cc),
    /// The same for C++
    #[command(name = "c++")]
    Cxx(cc::Cc),
    /// Run cargo, with dagsmith as the back end
    Cargo(cargo::Cargo),
    #[command(name = cargo::WRAPPER, hide = true)]
    Rustc(cargo::Cargo),
    #[command(name = cargo::LINKER, hide = true)]
    RustLinker(cargo::Cargo),
    /// Print the completions for a shell
    #[command(after_help = "Example:\n  source <(dagsmith completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
    /// Print the copyright notices of picolibc, the C library for bare machines
    #[command(after_help = "Example:\n  dagsmith notices > NOTICES.txt")]
    Notices,
    #[command(subcommand)]
    Target(target::Command),
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Compile(command) => command.run(),
            Self::Verify(command) => command.run(),
            Self::Lower(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Asm(command) => command.run(),
            Self::Disasm(command) => command.run(),
            Self::Link(command) => command.run(),
            Self::Sim(command) => command.run(),
            Self::Cosim(command) => command.run(),
            Self::Run(command) => command.run(),
            Self::Llc(command) => command.run(),
            Self::Cc(command) => command.run(false),
            Self::Cxx(command) => command.run(true),
            Self::Cargo(command) => command.run(),
            Self::Rustc(command) => cargo::rustc::run(command.arguments),
            Self::RustLinker(command) => cargo::linker::run(command.arguments),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "dagsmith", &mut script);
                files::print(|out| out.write_all(&script)).map(|()| ExitCode::SUCCESS)
            }
            Self::Notices => {
                files::print(|out| clib::NOTICES.unpack().iter().try_for_each(|(_, text)| out.write_all(text)))?;
                Ok(ExitCode::SUCCESS)
            }
            Self::Target(command) => command.run(),
        }
    }
}

/// The arguments as clap takes them. The commands that stand in for other tools have those tools' flags, and
/// answer to their names.
fn words(mut words: Vec<OsString>) -> Vec<OsString> {
    let called = words.first().and_then(|path| Path::new(path).file_name()?.to_str()).unwrap_or_default();
    let called = called.strip_suffix(std::env::consts::EXE_SUFFIX).unwrap_or(called);
    let tool = ["cc", "c++", "llc"].into_iter().find(|&tool| called.split('-').any(|part| part == tool));
    let role = [cargo::WRAPPER, cargo::LINKER].into_iter().find(|role| called.starts_with(role));
    if let Some(tool) = role.or(tool) {
        words.splice(..1, ["dagsmith".into(), tool.into()]);
    }
    match words.get(1).and_then(|command| command.to_str()) {
        Some("cc" | "c++" | "cargo" | cargo::WRAPPER | cargo::LINKER) if words[2..] != ["--help"] => {
            words.insert(2, "--".into())
        }
        Some("llc") => return llc::respell(&words),
        _ => {}
    }
    words
}

/// Carries out the process's arguments.
pub fn main() -> ExitCode {
    let cli = match Cli::try_parse_from(words(std::env::args_os().collect())) {
        Ok(cli) => cli,
        Err(usage) => return ExitCode::from(u8::from(usage.print().is_err() || usage.use_stderr())),
    };
    base::inputs::watch();
    report::choose(cli.message_format);
    let internal = |_| Err(Diagnostic::error("internal error").with_call_to_report());
    std::panic::catch_unwind(AssertUnwindSafe(|| cli.command.run())).unwrap_or_else(internal).unwrap_or_else(|error| {
        report::show(&error);
        ExitCode::FAILURE
    })
}
