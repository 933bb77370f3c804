//! `dagsmith target`

use std::path::PathBuf;
use std::process::ExitCode;

use base::{Diagnostic, Result};
use check::description::{Report, check, is_compiler};
use check::language::Verdict;
use codegen::patterns::cite;
use target::Target;

use super::runner::Runner;
use super::{files, report};
use crate::targets::{self, BuiltIn};

/// List, start, check and inspect target descriptions
#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the built-in targets and their CPUs
    #[command(after_help = "Example:\n  dagsmith target list")]
    List,
    New(New),
    Check(Check),
    Test(super::test::Test),
    Patterns(super::patterns::Patterns),
    Samples(super::samples::Samples),
    Records(Records),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::List => list(),
            Self::New(new) => new.run(),
            Self::Check(check) => return check.run(),
            Self::Test(test) => return test.run(),
            Self::Patterns(patterns) => patterns.run(),
            Self::Samples(samples) => samples.run(),
            Self::Records(records) => records.run(),
        }
        .map(|()| ExitCode::SUCCESS)
    }
}

fn list() -> Result<()> {
    BuiltIn::all().iter().try_for_each(|built_in| {
        let processors = built_in.load()?.features.processors;
        let names: Vec<_> = processors.iter().map(|processor| processor.name.as_str()).collect();
        files::print(|out| writeln!(out, "{}", format!("{:10} {}", built_in.name, names.join(" ")).trim_end()))
    })
}

/// Write NAME.td: a small CPU that already runs C, to change into your own
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  dagsmith target new mycpu\n  dagsmith target new mycpu --like accumulator")]
pub(super) struct New {
    /// Letters, digits, `-` and `_`
    name: String,
    /// The kind of CPU to start from
    #[arg(long, value_enum, default_value_t, value_name = "KIND")]
    like: Start,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Start {
    /// Sixteen registers of 32 bits, and no flags
    #[default]
    #[value(name = "32-bit")]
    Wide,
    /// Registers of 8 bits, pairs of them for addresses, and a carry
    #[value(name = "8-bit", alias = "8bit")]
    Narrow,
    /// One accumulator of 8 bits, and cells of memory as further registers
    Accumulator,
    /// 16 bits at each address
    #[value(aliases = ["word", "words"])]
    WordAddressed,
}

impl Start {
    fn template(self) -> &'static str {
        match self {
            Self::Wide => "new",
            Self::Narrow => "8-bit",
            Self::Accumulator => "accumulator",
            Self::WordAddressed => "word-addressed",
        }
    }
}

impl New {
    fn run(self) -> Result<()> {
        let name = self.name.strip_suffix(".td").unwrap_or(&self.name);
        if name.is_empty() || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_'))
        {
            return Err(Diagnostic::error(format!("`{name}` cannot name a target: use letters, digits, `-` and `_`")));
        }
        let path = PathBuf::from(format!("{name}.td"));
        if path.exists() {
            return Err(Diagnostic::error(format!("{} already exists", path.display())));
        }
        files::write(&path, targets::starter(self.like.template(), name)?.as_bytes())?;
        files::print(|out| writeln!(out, "wrote {name}.td; its first lines say how to run C on it"))
    }
}

/// Say what a description lacks or gets wrong
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dagsmith target check mycpu.td")]
pub(super) struct Check {
    #[command(flatten)]
    machine: Machine,
    /// List the scalar patterns that could not be tried
    #[arg(long)]
    untried: bool,
    /// List the patterns and sequences that were not proved, each with the reason
    #[arg(long)]
    unproved: bool,
    /// Fail unless at least this share of the integer patterns is proved
    #[arg(long, value_name = "PERCENT", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=100))]
    min_proved: u8,
}

/// A description, and where its code runs.
#[derive(clap::Args)]
pub(super) struct Machine {
    #[command(flatten)]
    pub description: Description,
    /// The CPU to compile for
    #[arg(long)]
    cpu: Option<String>,
    /// A program that links and runs the object that it is given [default: the simulator, or this machine]
    #[arg(long, value_name = "PROGRAM")]
    runner: Option<PathBuf>,
}

impl Machine {
    pub fn runner<'t>(&'t self, target: &'t Target) -> Result<Runner<'t>> {
        Ok(Runner {
            target,
            features: targets::features(target, self.cpu.as_deref())?,
            program: self.runner.as_deref(),
        })
    }
}

#[derive(clap::Args)]
pub(super) struct Description {
    /// A built-in target, the path of a .td file, or `-`
    target: PathBuf,
    /// Another folder in which to look for included files
    #[arg(short = 'I', long, value_name = "DIR")]
    include_dir: Vec<PathBuf>,
}

impl Description {
    pub fn load(&self) -> Result<Target> {
        targets::load(&self.target, &self.include_dir, report::show)
    }
}

impl Check {
    fn run(self) -> Result<ExitCode> {
        let target = self.machine.description.load()?;
        let Report { findings, proofs, tried, untried } = check(&self.machine.runner(&target)?.subject())?;
        findings.iter().for_each(report::show);
        if !findings.is_empty() {
            return Ok(ExitCode::FAILURE);
        }
        let count = target.instructions.list.len();
        let Some(verdict) = verdict_on_c(&self.machine.runner(&target)?.subject())? else {
            return Ok(ExitCode::FAILURE);
        };
        files::print(|out| {
            if self.unproved {
                super::proofs::list_unproved(out, &target, &proofs)?;
            }
            for &pattern in untried.iter().filter(|_| self.untried) {
                writeln!(out, "not tried: {}", cite(&target, pattern))?;
            }
            super::proofs::summarize(out, &proofs)?;
            match tried {
                Some(tried) => {
                    writeln!(out, "{tried} of {} scalar patterns were run, and are right", tried + untried.len())?
                }
                None if is_compiler(&target) => {
                    writeln!(out, "no pattern was run: that takes a simulator or `--runner`")?
                }
                None => {}
            }
            writeln!(out, "{}: {count} sound instructions, {verdict}", target.name)
        })?;
        super::proofs::require_share(&proofs, self.min_proved).map(|()| ExitCode::SUCCESS)
    }
}

/// Nothing if C does not work, and then the reasons have been shown.
fn verdict_on_c(subject: &check::Subject<'_>) -> Result<Option<String>> {
    if !is_compiler(subject.target) {
        return Ok(Some("but no patterns: it only assembles".into()));
    }
    Ok(match check::language::check(subject)? {
        Verdict::Works(refused) if refused.is_empty() => Some("and it compiles C".into()),
        Verdict::Works(refused) => Some(format!("and it compiles C, but refuses {}", refused.join(" and "))),
        Verdict::NotRun(why) => Some(format!("but no C was run: {why}")),
        Verdict::Fails(findings) => {
            findings.iter().for_each(report::show);
            None
        }
    })
}

/// Print the records of any TableGen file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dagsmith target records --json -I include mycpu.td")]
pub(super) struct Records {
    /// A built-in target, the path of a .td file, or `-`
    file: PathBuf,
    /// Print JSON, as `llvm-tblgen --dump-json` does
    #[arg(long)]
    json: bool,
    /// Another folder in which to look for included files
    #[arg(short = 'I', long, value_name = "DIR")]
    include_dir: Vec<PathBuf>,
    /// Define a macro for `#ifdef`
    #[arg(short = 'D', value_name = "NAME")]
    define: Vec<String>,
}

impl Records {
    fn run(self) -> Result<()> {
        let records = targets::records(&self.file, &self.include_dir, &self.define)?;
        records.warnings().iter().for_each(report::show);
        files::print(|out| match self.json {
            true => records.write_json(out),
            false => records.defs().try_for_each(|def| write!(out, "def {}", def.listing())),
        })
    }
}
