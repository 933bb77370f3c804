//! `dagsmith link`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ::link::{Image, ImageFormat, Input};
use base::{Diagnostic, Result};
use mc::{Contents, Disassembler, Object};
use target::Target;
use target::system::Memory;

use super::options::{MemoryOptions, TargetOptions};
use super::{files, report};
use crate::bare;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub(super) enum Format {
    /// An executable with its symbols
    #[default]
    Elf,
    /// The bytes alone
    Bin,
    /// Intel HEX
    Ihex,
    /// For Verilog's $readmemh
    Readmemh,
    /// For Verilog's $readmemb
    Readmemb,
    /// Quartus
    Mif,
    /// Xilinx
    Coe,
    /// A Logisim ROM or RAM
    Logisim,
    /// An array in C
    C,
    /// Addresses, bytes, symbols and instructions
    Listing,
}

/// Link objects for a bare machine, with its start-up code and what they use of the runtime
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  dagsmith link main.o --target mycpu.td -o main.elf\n  \
                        dagsmith link main.o --target mycpu.td --format readmemh --word-bits 16 -o rom.hex")]
pub(super) struct Link {
    /// Objects and archives
    #[arg(required = true)]
    objects: Vec<PathBuf>,
    /// The file to write, or `-`
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    machine: TargetOptions,
    #[command(flatten)]
    memory: MemoryOptions,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The width of a word, in the formats that list words [default: that of a pointer]
    #[arg(long, value_name = "BITS", value_parser = word_bits)]
    word_bits: Option<u32>,
    /// Write only what goes into the memory of this name
    #[arg(long, value_name = "MEMORY")]
    only: Option<String>,
    /// Write where each section and symbol went
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Keep the sections that nothing uses
    #[arg(long)]
    keep_unused: bool,
    /// Do not report the use of each memory and the deepest stack
    #[arg(short, long)]
    quiet: bool,
}

fn word_bits(text: &str) -> std::result::Result<u32, &'static str> {
    text.parse()
        .ok()
        .filter(|bits| (8..=64).contains(bits) && bits % 8 == 0)
        .ok_or("it must be a multiple of 8, up to 64")
}

/// Writes a program and perhaps its map, or neither.
pub(super) fn write(output: &Path, bytes: &[u8], map_file: Option<&Path>, map: &str) -> Result<()> {
    if map_file.is_some_and(|path| files::collide(path, output)) {
        return Err(Diagnostic::error(format!("{} cannot hold both the program and its map", output.display())));
    }
    files::protect_inputs(output)?;
    map_file.into_iter().try_for_each(|path| files::write(path, map.as_bytes()))?;
    files::write(output, bytes)
}

pub(super) fn warn_of_lost_debug(inputs: &[Input]) {
    for (name, why) in inputs.iter().filter_map(|input| Some((&input.name, input.object.lost_debug.as_ref()?))) {
        report::show(&Diagnostic::warning(format!("the debug information of {name} is left out: {why}")));
    }
}

impl Link {
    pub fn run(self) -> Result<ExitCode> {
        if self.only.is_some() && matches!(self.format, Format::Elf | Format::Listing) {
            return Err(Diagnostic::error("`--only` needs the `--format` of an image, such as `bin`"));
        }
        if self.word_bits.is_some() && matches!(self.format, Format::Elf | Format::Listing) {
            return Err(Diagnostic::error("`--word-bits` needs the `--format` of an image, such as `readmemh`"));
        }
        let target = self.machine.load(None)?;
        let mut inputs = Vec::new();
        for path in &self.objects {
            inputs.extend(Input::read(&files::read(path)?, &target)?);
        }
        warn_of_lost_debug(&inputs);
        let (memories, features) = (self.memory.of(&target), self.machine.features(&target)?);
        let request = bare::Request { keeps_all: self.keep_unused, ..bare::Request::new(features, memories) };
        let linked = bare::link(&target, inputs, &request)?;
        let bytes = self.encode(&linked.executable, &target, memories)?;
        write(&self.output, &bytes, self.map.as_deref(), &linked.map)?;
        if !self.quiet {
            eprint!("{}", ::link::report(&linked, memories));
        }
        Ok(ExitCode::SUCCESS)
    }

    fn encode(&self, executable: &Object, target: &Target, memories: &[Memory]) -> Result<Vec<u8>> {
        let format = match self.format {
            Format::Elf => return executable.to_elf(target),
            Format::Listing => {
                let mut text = Vec::new();
                let written =
                    Disassembler::new(target, self.machine.features_or_all(target)?, executable).write(true, &mut text);
                return written.map(|()| text).map_err(|why| Diagnostic::error(why.to_string()));
            }
            Format::Bin => ImageFormat::Binary,
            Format::Ihex => ImageFormat::IntelHex,
            Format::Readmemh => ImageFormat::ReadMemH,
            Format::Readmemb => ImageFormat::ReadMemB,
            Format::Mif => ImageFormat::Mif,
            Format::Coe => ImageFormat::Coe,
            Format::Logisim => ImageFormat::Logisim,
            Format::C => ImageFormat::CArray,
        };
        self.image(executable, target, memories)?
            .write(format, self.word_bits.unwrap_or(target.pointer_bits) as usize / 8)
    }

    fn image(&self, executable: &Object, target: &Target, memories: &[Memory]) -> Result<Image> {
        let names = memories.iter().map(|memory| memory.name.as_str());
        let memory = match &self.only {
            Some(name) => memories.iter().find(|memory| memory.name == *name),
            None => memories.iter().find(|memory| memory.has_code),
        };
        let name = self.only.as_deref().unwrap_or_default();
        let memory =
            memory.ok_or_else(|| Diagnostic::error(format!("there is no memory `{name}`")).suggest(name, names))?;
        let is_in_it = |it: &Contents| {
            memory.holds(it.load_address) && if it.section.is_code() { memory.has_code } else { memory.has_data }
        };
        if self.only.is_none()
            && !memory.has_data
            && !executable.sections.iter().all(|it| it.bytes.is_empty() || is_in_it(it))
        {
            return Err(Diagnostic::error("code and data have separate memories, which one image cannot hold")
                .note("`--only` writes one memory at a time"));
        }
        Image::of(executable, memory.origin, target.is_big_endian, |contents| self.only.is_none() || is_in_it(contents))
    }
}
