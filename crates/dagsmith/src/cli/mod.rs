//! The command line. Each command has a file, with its arguments and a `run`.

mod asm;
mod disasm;
mod compile;
mod files;
mod link;
mod sim;
mod options;
mod report;
mod target;
mod verify;

use std::process::ExitCode;

use base::Result;
use clap::{Parser, Subcommand};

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
    Asm(asm::Asm),
    Disasm(disasm::Disasm),
    Link(link::Link),
    Sim(sim::Sim),
    #[command(subcommand)]
    Target(target::Command),
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Compile(command) => command.run(),
            Self::Verify(command) => command.run(),
            Self::Lower(command) => command.run(),
            Self::Asm(command) => command.run(),
            Self::Disasm(command) => command.run(),
            Self::Link(command) => command.run(),
            Self::Sim(command) => command.run(),
            Self::Target(command) => command.run(),
        }
    }
}

/// Carries out the process's arguments.
pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) => return ExitCode::from(u8::from(usage.print().is_err() || usage.use_stderr())),
    };
    report::choose(cli.message_format);
    cli.command.run().unwrap_or_else(|error| {
        report::show(&error);
        ExitCode::FAILURE
    })
}
