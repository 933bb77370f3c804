//! `dagsmith target samples`

use std::path::{Path, PathBuf};

use base::Result;
use target::Target;

use super::files;
use super::link::ImageOptions;
use super::options::MemoryOptions;
use super::target::Description;
use crate::{selftest, targets};

/// Print examples of every instruction with their bytes, or write a program that tests a core
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  dagsmith target samples mycpu.td --count 4\n  \
                        dagsmith target samples mycpu.td --program test.hex --format readmemh")]
pub(super) struct Samples {
    #[command(flatten)]
    description: Description,
    /// How many of each instruction [default: 1, or in a program as many of 8 as fit]
    #[arg(long)]
    count: Option<u8>,
    /// Write a program that exercises each instruction, and prints `PASS`, or `FAIL` and the instruction
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// The CPU whose instructions the program has
    #[arg(long, requires = "program")]
    cpu: Option<String>,
    #[command(flatten)]
    memory: MemoryOptions,
    #[command(flatten)]
    image: ImageOptions,
}

impl Samples {
    pub fn run(self) -> Result<()> {
        let target = self.description.load()?;
        match &self.program {
            Some(path) => self.write_program(&target, path),
            None => self.print(&target),
        }
    }

    fn write_program(&self, target: &Target, path: &Path) -> Result<()> {
        self.image.check()?;
        let features = targets::features(target, self.cpu.as_deref())?;
        let made = selftest::make(target, features, self.memory.of(target), self.count)?;
        files::write(path, &self.image.encode(&made.linked, target, features, false)?)?;
        eprintln!("{} cases test {} of {} instructions", made.cases, made.tested, made.tested + made.untested.len());
        if !made.untested.is_empty() {
            let names: Vec<_> = made.untested.iter().map(|&opcode| target.opcode_name(opcode)).collect();
            eprintln!("these have side effects, or cannot run on their own: {}", names.join(" "));
        }
        Ok(())
    }

    fn print(&self, target: &Target) -> Result<()> {
        let count = self.count.unwrap_or(1).into();
        let samples = target.instructions.list.ids().flat_map(|opcode| mc::samples(target, opcode, count));
        files::print(|out| {
            samples.into_iter().try_for_each(|mc::Sample { inst, bytes }| {
                let text = inst.plain_text(target, mc::features_for(target, inst.opcode));
                let (comment, name) = (&target.dialect.comment, target.opcode_name(inst.opcode));
                writeln!(out, "{text:47} {comment} {name}: {}", mc::hex(&bytes))
            })
        })
    }
}
