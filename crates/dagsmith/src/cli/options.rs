//! The options that many commands share.

use std::path::PathBuf;

use base::{Result, Source};
use target::system::Memory;
use target::{FeatureSet, Target};

use super::report;
use crate::targets::{self, BuiltIn};

#[derive(clap::Args, Clone, Default)]
pub(super) struct TargetOptions {
    /// A built-in target, or the path of a .td file [default: the module's triple, else the host]
    #[arg(long, value_name = "T")]
    pub target: Option<PathBuf>,
    /// The CPU, for code that names none of its own
    #[arg(long, value_name = "CPU")]
    pub cpu: Option<String>,
    /// Another folder in which to look for the files that a description includes
    #[arg(long, value_name = "DIR")]
    pub include_dir: Vec<PathBuf>,
}

impl TargetOptions {
    /// The features of `--cpu`, or else those of the target's default CPU.
    pub fn features(&self, target: &Target) -> Result<FeatureSet> {
        targets::features(target, self.cpu.as_deref())
    }

    /// The target for a module of IR.
    pub fn load_for(&self, module: &Source) -> Result<Target> {
        match llvm::parse_header(module)?.triple.filter(|_| self.target.is_none()) {
            Some((triple, at)) => self.load(Some(&triple)).map_err(|error| error.at(llvm::locate(module, at))),
            None => self.load(None),
        }
    }

    /// The features of `--cpu`, or else all that any CPU has.
    pub fn features_or_all(&self, target: &Target) -> Result<FeatureSet> {
        match self.cpu.as_deref() {
            None | Some("native") => Ok(target.features.of_any_processor()),
            Some(cpu) => target.features.of_processor(cpu),
        }
    }

    /// The target that was asked for, else the one for `triple`, else the host's.
    pub fn load(&self, triple: Option<&str>) -> Result<Target> {
        match &self.target {
            Some(name) => targets::load(name, &self.include_dir, report::show),
            None => BuiltIn::for_triple(triple.unwrap_or(std::env::consts::ARCH))?.load(),
        }
    }
}

/// A number, decimal or after `0x`, that may end in `K` or `M`.
pub(super) fn address(text: &str) -> std::result::Result<u64, String> {
    let scaled =
        [('K', 1 << 10), ('M', 1 << 20)].into_iter().find_map(|(unit, scale)| Some((text.strip_suffix(unit)?, scale)));
    let (digits, scale) = scaled.unwrap_or((text, 1));
    let number = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |digits| u64::from_str_radix(digits, 16));
    number.ok().and_then(|number| number.checked_mul(scale)).ok_or_else(|| format!("`{text}` is not a number"))
}

#[derive(clap::Args, Clone, Default)]
pub(super) struct MemoryOptions {
    /// A memory in place of the description's: KIND is `rom`, `ram` (no code) or `any`, as in `rom:0:32K`
    #[arg(long, value_name = "KIND:ORIGIN:SIZE", value_parser = memory)]
    memory: Vec<Memory>,
}

impl MemoryOptions {
    pub fn of<'a>(&'a self, target: &'a Target) -> &'a [Memory] {
        if self.memory.is_empty() { &target.system.memories } else { &self.memory }
    }
}

fn memory(text: &str) -> std::result::Result<Memory, String> {
    let [kind @ ("rom" | "ram" | "any"), origin, size] = text.split(':').collect::<Vec<_>>()[..] else {
        return Err("expected `rom`, `ram` or `any`, an origin and a size, as in `rom:0:32K`".into());
    };
    let (origin, size) = (address(origin)?, address(size)?);
    Ok(Memory { name: kind.into(), origin, size, has_code: kind != "ram", has_data: true, is_writable: kind != "rom" })
}
