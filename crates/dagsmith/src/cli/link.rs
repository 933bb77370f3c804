//! `dagsmith link`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ::link::{Image, ImageFormat, Input, Linked};
use base::{Diagnostic, Result};
use mc::Disassembler;
use target::{FeatureSet, Target};

use super::options::{MemoryOptions, TargetOptions, address};
use super::script::ScriptOptions;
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
    /// Motorola's S-records
    Srec,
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
    #[command(flatten)]
    script: ScriptOptions,
    #[command(flatten)]
    image: ImageOptions,
    /// Write where each section and symbol went
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Keep the sections that nothing uses, as under a script with SECTIONS
    #[arg(long)]
    keep_unused: bool,
    /// Drop them even under such a script
    #[arg(long, conflicts_with = "keep_unused")]
    gc_sections: bool,
    /// Do not report the use of each memory and the deepest stack
    #[arg(short, long)]
    quiet: bool,
}

/// In what form a program is written.
#[derive(clap::Args)]
pub(super) struct ImageOptions {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The width of a word, in the formats that list words [default: that of a pointer, or of what an address holds]
    #[arg(long, value_name = "BITS", value_parser = word_bits)]
    word_bits: Option<u32>,
    /// The byte in the gaps of an image [default: 0]
    #[arg(long, value_name = "BYTE", value_parser = byte)]
    fill: Option<u8>,
    /// Write only what goes into the memory of this name
    #[arg(long, value_name = "MEMORY")]
    only: Option<String>,
}

fn word_bits(text: &str) -> std::result::Result<u32, &'static str> {
    text.parse().ok().filter(|bits| (8..=64).contains(bits)).ok_or("it must be a number from 8 to 64")
}

fn byte(text: &str) -> std::result::Result<u8, String> {
    address(text)?.try_into().map_err(|_| "it must be at most 0xff".into())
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
        self.image.check()?;
        let target = self.machine.load(None)?;
        let (script, mut inputs) = self.script.read(&target)?;
        for path in &self.objects {
            inputs.extend(Input::read(&files::read(path)?, &target)?);
        }
        warn_of_lost_debug(&inputs);
        let keeps_all = (self.keep_unused || self.gc_sections).then_some(self.keep_unused);
        let usual = bare::Request::new(self.machine.features(&target)?, self.memory.of(&target));
        let request = bare::Request { script, keeps_all, ..usual };
        let linked = bare::link(&target, inputs, &request)?;
        let bytes = self.image.encode(
            &linked,
            &target,
            self.machine.features_or_all(&target)?,
            request.script.has_sections(),
        )?;
        write(&self.output, &bytes, self.map.as_deref(), &linked.map)?;
        if !self.quiet {
            eprint!("{}", ::link::report(&linked));
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl ImageOptions {
    pub fn check(&self) -> Result<()> {
        let is_image = !matches!(self.format, Format::Elf | Format::Listing);
        let message = match self {
            Self { only: Some(_), .. } if !is_image => "`--only` needs the `--format` of an image, such as `bin`",
            Self { fill: Some(_), .. } if !is_image => "`--fill` needs the `--format` of an image, such as `bin`",
            Self { word_bits: Some(_), .. } if !is_image => {
                "`--word-bits` needs the `--format` of an image, such as `readmemh`"
            }
            Self { word_bits: Some(9..), format: Format::Srec, .. } => {
                "S-records hold bytes, so `--word-bits` cannot apply"
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::error(message))
    }

    /// A listing decodes the instructions of `features`.
    pub fn encode(&self, linked: &Linked, target: &Target, features: FeatureSet, is_scripted: bool) -> Result<Vec<u8>> {
        let format = match self.format {
            Format::Elf => return linked.executable.to_elf(target),
            Format::Listing => {
                let mut text = Vec::new();
                let written = Disassembler::new(target, features, &linked.executable).write(true, &mut text);
                return written.map(|()| text).map_err(|why| Diagnostic::error(why.to_string()));
            }
            Format::Bin => ImageFormat::Binary,
            Format::Ihex if self.word_bits > Some(8) => ImageFormat::IntelHexOfWords,
            Format::Ihex => ImageFormat::IntelHex,
            Format::Srec => ImageFormat::SRecords,
            Format::Readmemh => ImageFormat::ReadMemH,
            Format::Readmemb => ImageFormat::ReadMemB,
            Format::Mif => ImageFormat::Mif,
            Format::Coe => ImageFormat::Coe,
            Format::Logisim => ImageFormat::Logisim,
            Format::C => ImageFormat::CArray,
        };
        let image = self.image(linked, target, is_scripted)?;
        let word = image.word;
        let bits =
            self.word_bits.unwrap_or(if word.is_byte() { 8 * u32::from(target.pointer_bytes()) } else { word.bits });
        match () {
            () if word.is_whole_bytes() && !bits.is_multiple_of(8) => {
                Err(Diagnostic::error("`--word-bits` must be a multiple of 8"))
            }
            () if !word.is_whole_bytes() && bits != word.bits => {
                Err(Diagnostic::error(format!("the memory has {}, so `--word-bits` must be that", word.describe())))
            }
            () => image.write(format, bits.div_ceil(8) as usize),
        }
    }

    fn image<'a>(&self, linked: &'a Linked, target: &Target, is_scripted: bool) -> Result<Image<'a>> {
        let memories = || linked.memories.iter().map(|(memory, _)| memory);
        let find = |name: &String| {
            let unknown = || Diagnostic::error(format!("there is no memory `{name}`"));
            let names = memories().map(|memory| memory.name.as_str());
            memories().position(|memory| memory.name == *name).ok_or_else(|| unknown().suggest(name, names))
        };
        let only = self.only.as_ref().map(find).transpose()?;
        let loaded = linked.executable.sections.iter().zip(&linked.loads);
        let (sections, loads): (Vec<_>, Vec<&::link::Load>) =
            loaded.filter(|(it, load)| !it.bytes.is_empty() && (only.is_none() || load.memory == only)).unzip();
        if loads.iter().any(|load| load.is_apart != loads[0].is_apart) {
            return Err(Diagnostic::error("code and data have separate memories, which one image cannot hold")
                .note("`--only` writes one memory at a time"));
        }
        // Under a script, an image starts where objcopy's would.
        let origin = match only {
            Some(index) => Some(linked.memories[index].0.origin),
            None if is_scripted => sections.iter().map(|it| it.load_address).min(),
            None => memories().find(|memory| memory.has_code).map(|memory| memory.origin),
        };
        let (filler, entry) = (self.fill.unwrap_or(0), linked.executable.entry.unwrap_or(0));
        let unused = only.map_or(target.addressing.code_word, |index| target.word_in(&linked.memories[index].0));
        let word = sections.first().map_or(unused, |it| it.section.word(target));
        if sections.iter().any(|it| it.section.word(target) != word) {
            return Err(Diagnostic::error("code and data have words of different widths, which one image cannot hold")
                .note("`--only` writes one memory at a time"));
        }
        Ok(Image { origin: origin.unwrap_or(0), sections, filler, entry, is_big_endian: target.is_big_endian, word })
    }
}
