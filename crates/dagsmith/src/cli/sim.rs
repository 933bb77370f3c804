//! `dagsmith sim`

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use base::{Diagnostic, Result};
use mc::{Object, Place};
use sim::{Machine, Options, Stop, Stream};
use target::Target;
use target::system::Memory;

use super::options::{MemoryOptions, TargetOptions, address};
use super::{disasm, files};

/// Simulate an ELF file or a raw image. The console is standard input and output; the status is the program's
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dagsmith sim main.elf --target mycpu.td\n  dagsmith sim rom.bin --target mycpu.td --trace trace.txt"
)]
pub(super) struct Sim {
    /// The file, or `-`
    image: PathBuf,
    /// The address of the first byte of a raw image [default: the origin of the memory for code]
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    origin: Option<u64>,
    #[command(flatten)]
    machine: TargetOptions,
    #[command(flatten)]
    memory: MemoryOptions,
    #[command(flatten)]
    watch: Watch,
}

/// What to observe of a simulation. All of it goes to standard error.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Simulation")]
pub(super) struct Watch {
    /// Fail after this many instructions
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// Print the registers each time that this symbol or address is reached
    #[arg(long = "break", value_name = "WHERE")]
    breakpoints: Vec<String>,
    /// Write a line for each instruction, with the registers and the memory that it wrote; `-` is standard error
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Print the numbers of instructions and cycles
    #[arg(long)]
    count: bool,
    /// Print them for each function
    #[arg(long)]
    profile: bool,
}

impl Sim {
    pub fn run(self) -> Result<ExitCode> {
        let target = self.machine.load(None)?;
        let memories = self.memory.of(&target);
        let origin = self.origin.or(memories.iter().find(|memory| memory.has_code).map(|memory| memory.origin));
        let image = disasm::read_image(&self.image, &target, origin)?;
        self.watch.simulate(&target, &self.machine, memories, &image)
    }
}

impl Watch {
    pub fn simulate(
        &self,
        target: &Target,
        cpu: &TargetOptions,
        memories: &[Memory],
        image: &Object,
    ) -> Result<ExitCode> {
        let breakpoints = self.breakpoints.iter().map(|place| locate(place, image)).collect::<Result<_>>()?;
        let mut trace = self.open_trace()?;
        let (features, decodes) = (cpu.features(target)?, Some(cpu.features_or_all(target)?));
        let mut input = Stream::new(io::stdin(), io::stdin().is_terminal());
        let (trace, input) = (trace.as_mut().map(|out| out as _), Some(&mut input as _));
        let options = Options { step_limit: self.max_steps, breakpoints, decodes, trace, input, is_led: false };
        let out = io::stdout().lock();
        let mut console: Box<dyn Write> = if out.is_terminal() { Box::new(out) } else { Box::new(BufWriter::new(out)) };
        let mut machine = Machine::new(target, features, memories, image, &mut console, options)?;
        let status = loop {
            match machine.run() {
                Ok(Stop::Exit(status)) => break Ok(ExitCode::from(status as u8)),
                Ok(_) => eprintln!("{}\n  {}", machine.position(), machine.registers()),
                Err(fault) => break Err(fault),
            }
        };
        if self.count || self.profile {
            let rows = machine.profile();
            let total = rows
                .iter()
                .fold(("in all".into(), 0, 0), |sum: (String, _, _), row| (sum.0, sum.1 + row.1, sum.2 + row.2));
            eprintln!("{:>14} {:>14}", "instructions", "cycles");
            for (name, count, cycles) in rows.into_iter().filter(|_| self.profile).chain([total]) {
                eprintln!("{count:14} {cycles:14}  {name}");
            }
        }
        status
    }

    fn open_trace(&self) -> Result<Option<BufWriter<Box<dyn Write>>>> {
        let Some(path) = &self.trace else { return Ok(None) };
        let out: Box<dyn Write> =
            if path == files::STANDARD { Box::new(io::stderr()) } else { Box::new(files::create(path)?) };
        Ok(Some(BufWriter::new(out)))
    }
}

/// The address of a symbol, or an address as it is.
fn locate(place: &str, image: &Object) -> Result<u64> {
    let named = image.entries().find_map(|(_, name, info)| match info.place {
        Place::At { section, offset } if name == place.as_bytes() => {
            Some(image.sections[section as usize].address.wrapping_add(offset))
        }
        _ => None,
    });
    named.or_else(|| address(place).ok()).ok_or_else(|| {
        let names = image.entries().filter_map(|(_, name, _)| str::from_utf8(name).ok());
        Diagnostic::error(format!("the image has no symbol `{place}`")).suggest(place, names)
    })
}
