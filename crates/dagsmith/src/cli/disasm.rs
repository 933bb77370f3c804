//! `dagsmith disasm`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use base::{Diagnostic, Result, Source};
use mc::{Contents, Disassembler, Object, Section};
use target::Target;

use super::files;
use super::options::{TargetOptions, address};

/// Disassemble an ELF file or a raw image
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dagsmith disasm main.o\n  dagsmith disasm rom.bin --target mycpu.td --origin 0x100"
)]
pub(super) struct Disasm {
    /// The file, or `-`
    input: PathBuf,
    /// The address of the first byte of a raw image [default: the origin of the memory for code]
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    origin: Option<u64>,
    #[command(flatten)]
    machine: TargetOptions,
}

impl Disasm {
    pub fn run(self) -> Result<ExitCode> {
        let target = self.machine.load(None)?;
        let object = read_image(&self.input, &target, self.origin)?;
        let disassembler = Disassembler::new(&target, self.machine.features_or_all(&target)?, &object);
        files::print(|out| disassembler.write(false, out))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// An ELF file, or else raw bytes, as one section of code that starts at its first byte.
pub(super) fn read_image(path: &Path, target: &Target, origin: Option<u64>) -> Result<Object> {
    let file = Source::read_or_take_exactly(path)?;
    if Object::is_elf(&file.bytes) {
        return Object::from_elf(&file, target);
    }
    let address = origin.unwrap_or_else(|| target.system.code_origin());
    let (word, length) = (target.addressing.code_word, file.bytes.len() as u64);
    if !length.is_multiple_of(word.bytes()) {
        let (name, bytes) = (path.display(), word.bytes());
        return Err(Diagnostic::error(format!("{name} has {length} bytes, but each word of an image takes {bytes}")));
    }
    let (size, bytes) = (word.count(length), file.bytes);
    let code = Contents { address, load_address: address, size, bytes, ..Contents::new(Section::TEXT) };
    Ok(Object { sections: vec![code], entry: Some(address), ..Object::default() })
}
