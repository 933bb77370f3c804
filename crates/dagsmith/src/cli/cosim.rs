//! `dagsmith cosim`

use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::ExitCode;

use base::{Diagnostic, Result};
use debugger::{Info, Symbols};
use sim::{Difference, Ending, Machine, Options};

use super::options::{MemoryOptions, TargetOptions, address};
use super::{disasm, files};

/// Hold a trace from your hardware against the simulator, and stop at the first difference
#[derive(clap::Args)]
#[command(after_help = "A line of the trace is an address and what the instruction there wrote, in hexadecimal:\n  \
                        0104 r1=002a [fefa]=0008\n\n\
                        Example:\n  vvp bench.vvp | dagsmith cosim main.elf - --target mycpu.td")]
pub(super) struct Cosim {
    /// The program that the hardware ran, as an ELF file or a raw image
    image: PathBuf,
    /// The trace, or `-`
    trace: PathBuf,
    /// The address of the first byte of a raw image [default: the origin of the memory for code]
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    origin: Option<u64>,
    /// Accept a trace that ends before the program does
    #[arg(long)]
    partial: bool,
    #[command(flatten)]
    machine: TargetOptions,
    #[command(flatten)]
    memory: MemoryOptions,
}

impl Cosim {
    pub fn run(self) -> Result<ExitCode> {
        let target = self.machine.load(None)?;
        let memories = self.memory.of(&target);
        let origin = self.origin.or(memories.iter().find(|memory| memory.has_code).map(|memory| memory.origin));
        let image = disasm::read_image(&self.image, &target, origin)?;
        let (features, decodes) = (self.machine.features(&target)?, Some(self.machine.features_or_all(&target)?));
        let (options, mut console) = (Options { decodes, is_led: true, ..Options::default() }, io::sink());
        let mut machine = Machine::new(&target, features, memories, &image, &mut console, options)?;
        let (name, mut trace) = self.open()?;
        let outcome = machine.follow(&name, &mut trace);
        let count = machine.executed();
        let Difference { error, address } = match outcome {
            Ok(Ending::Exit(status)) => return agreement(count, &format!("the program ends with the status {status}")),
            Ok(Ending::Early) if self.partial && count > 0 => return agreement(count, "the trace ends there"),
            Ok(Ending::Early) => {
                let error =
                    Diagnostic::error(format!("{name} ends after {count} instructions, before the program does"));
                Difference { error: error.note("`--partial` accepts that"), address: Some(machine.pc()) }
            }
            Err(difference) => difference,
        };
        let Some(address) = address else { return Err(error) };
        let (instruction, symbols) = (machine.describe(address), Symbols::new(&image));
        let source = Info::read(&target, &symbols).source_of(address);
        Err(match source {
            Some(line) => error.note_at(line, instruction),
            None => error.note(instruction),
        })
    }

    fn open(&self) -> Result<(String, Box<dyn BufRead>)> {
        if self.trace.as_os_str() == files::STANDARD {
            return Ok(("the trace".into(), Box::new(io::stdin().lock())));
        }
        let name = self.trace.display().to_string();
        let file =
            std::fs::File::open(&self.trace).map_err(|why| Diagnostic::error(format!("cannot read {name}: {why}")))?;
        Ok((name, Box::new(BufReader::new(file))))
    }
}

fn agreement(count: u64, ending: &str) -> Result<ExitCode> {
    files::print(|out| writeln!(out, "{count} instructions agree, and {ending}")).map(|()| ExitCode::SUCCESS)
}
