//! `dagsmith sim`

mod debugging;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use base::{Diagnostic, Result, Source};
use debugger::{Halt, Session, Symbols};
use mc::Object;
use sim::{Input, Machine, Options, Stream};
use target::Target;
use target::system::Memory;

use self::debugging::{Remote, SharedInput};
use super::options::{MemoryOptions, TargetOptions, address};
use super::{disasm, files};

/// Simulate an ELF file or a raw image. The console is standard input and output; the status is the program's
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dagsmith sim main.elf --target mycpu.td\n  dagsmith sim rom.bin --target mycpu.td --trace trace.txt\n  \
                  dagsmith sim main.elf --target mycpu.td --debug"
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

/// What to observe of a simulation. All but the prompt goes to standard error.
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
    /// Stop before the first instruction, and take commands at a prompt
    #[arg(long, conflicts_with_all = ["gdb", "breakpoints"])]
    debug: bool,
    /// Wait for gdb on this port of 127.0.0.1; with `-` it is on standard input and output, and the console writes to
    /// standard error
    #[arg(long, value_name = "PORT", value_parser = debugging::remote, conflicts_with = "breakpoints")]
    gdb: Option<Remote>,
    /// What the console reads [default: standard input]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Let the stack run into other data
    #[arg(long)]
    no_stack_check: bool,
}

impl Sim {
    pub fn run(self) -> Result<ExitCode> {
        if self.image == *files::STANDARD && self.watch.takes_standard_input() {
            return Err(Diagnostic::error("standard input cannot have both the image and the debugger's commands"));
        }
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
        let (mut input, mut console) = (self.open_input()?, self.open_console());
        let mut trace = self.open_trace()?;
        let (features, decodes) = (cpu.features(target)?, Some(cpu.features_or_all(target)?));
        let (trace, input) = (trace.as_mut().map(|out| out as _), input.as_mut().map(|input| &mut **input as _));
        let options = Options { step_limit: self.max_steps, breakpoints, decodes, trace, input, is_led: false };
        let machine = Machine::new(target, features, memories, image, &mut console, options)?;
        let mut session = Session::new(target, memories, image, machine);
        session.checks_stack = !self.no_stack_check;
        let status = self.supervise(&mut session);
        if self.count || self.profile {
            self.print_counts(session.machine.profile());
        }
        status
    }

    /// A debugger has shown a fault already.
    fn supervise(&self, session: &mut Session<'_>) -> Result<ExitCode> {
        let left_at = match self.gdb {
            Some(remote) => debugging::serve(session, remote)?,
            None if self.debug => debugging::converse(session)?,
            None => Some(Halt::Paused),
        };
        match left_at {
            None => return Ok(ExitCode::SUCCESS),
            Some(Halt::Exit(status)) => return Ok(ExitCode::from(status as u8)),
            Some(Halt::Fault(..)) => return Ok(ExitCode::FAILURE),
            Some(_) => {}
        }
        loop {
            match session.resume(u64::MAX) {
                Halt::Exit(status) => return Ok(ExitCode::from(status as u8)),
                Halt::Fault(fault, _) => return Err(fault),
                _ => eprintln!("{}\n  {}", session.machine.position(), session.machine.registers()),
            }
        }
    }

    fn print_counts(&self, rows: Vec<(String, u64, u64)>) {
        let total =
            rows.iter().fold(("in all".into(), 0, 0), |sum: (String, _, _), row| (sum.0, sum.1 + row.1, sum.2 + row.2));
        eprintln!("{:>14} {:>14}", "instructions", "cycles");
        for (name, count, cycles) in rows.into_iter().filter(|_| self.profile).chain([total]) {
            eprintln!("{count:14} {cycles:14}  {name}");
        }
    }

    fn takes_standard_input(&self) -> bool {
        self.debug || self.gdb == Some(Remote::Pipe)
    }

    fn open_input(&self) -> Result<Option<Box<dyn Input>>> {
        Ok(match self.input.as_ref().filter(|&path| path != files::STANDARD) {
            Some(path) => {
                Some(Box::new(Stream::new(io::Cursor::new(Source::read_or_take_exactly(path)?.bytes), false)))
            }
            None if self.debug => Some(Box::new(SharedInput)),
            None if self.takes_standard_input() => None,
            None => Some(Box::new(Stream::new(io::stdin(), io::stdin().is_terminal()))),
        })
    }

    fn open_console(&self) -> Box<dyn Write> {
        match io::stdout().lock() {
            _ if self.gdb == Some(Remote::Pipe) => Box::new(BufWriter::new(io::stderr())),
            out if out.is_terminal() => Box::new(out),
            out => Box::new(BufWriter::new(out)),
        }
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
    let symbols = Symbols::new(image);
    let found = symbols.address(place).or_else(|| address(place).ok());
    found.ok_or_else(|| Diagnostic::error(format!("the image has no symbol `{place}`")).suggest(place, symbols.names()))
}
