//! `dagsmith llc`

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use base::{Diagnostic, Result, Source};
use clap::builder::BoolishValueParser;
use codegen::module::{self, Options};
use ir::CodeModel;
use mc::Format;
use target::{FeatureSet, Target};

use super::flags::{self, Row, harmless};
use super::options::TargetOptions;
use super::product::Finishing;
use super::{files, report};
use crate::targets::{self, BuiltIn};

/// Compile, with the flags and the defaults of LLVM's llc. A link named `llc` does the same
#[derive(clap::Args)]
#[command(version, args_override_self = true, mut_args = allow_value)]
#[command(after_help = "Every flag may have one dash, and a switch may end in `=true` or `=false`.\n\n\
                  Example:\n  dagsmith llc -O2 -filetype=obj -relocation-model=pic main.ll -o main.o")]
pub(super) struct Llc {
    /// The IR, as text
    #[arg(default_value = files::STANDARD)]
    input: PathBuf,
    /// The file to write [default: the input's, with .s or .o]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Accepted; there is one level
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3"])]
    _level: Option<String>,
    /// The triple, in place of the module's
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// The architecture, in place of the triple's
    #[arg(long, value_name = "NAME")]
    march: Option<String>,
    /// The CPU, for functions that name none of their own
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,
    /// Changes to the features of every function, as `+a,-b`
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true, value_delimiter = ',')]
    mattr: Vec<String>,
    /// The ABI, where the target has several
    #[arg(long, value_name = "NAME")]
    target_abi: Option<String>,
    /// Accepted as `default` or `hard`; `-target-abi` and `-mattr` choose soft floating point
    #[arg(long = "float-abi", value_name = "ABI", value_parser = ["default", "hard"])]
    _float_abi: Option<String>,
    /// What to write: `asm`, `obj` or `null`
    #[arg(long, value_parser = ["asm", "obj", "null"], default_value = "asm")]
    filetype: String,
    /// `pic` for position-independent code
    #[arg(long, value_name = "MODEL", value_parser = ["static", "pic", "dynamic-no-pic"], default_value = "static")]
    relocation_model: String,
    /// The code model, in place of the module's
    #[arg(long, value_name = "MODEL", value_parser = code_model)]
    code_model: Option<CodeModel>,
    /// When to keep a frame pointer, in functions that do not say
    #[arg(long, value_name = "WHEN", value_parser = ["all", "non-leaf", "non-leaf-no-reserve", "reserved", "none"])]
    frame_pointer: Option<String>,
    /// Trust no caller to have aligned the stack
    #[arg(long)]
    stackrealign: Option<bool>,
    /// Make no tail call that is not a must
    #[arg(long)]
    disable_tail_calls: Option<bool>,
    /// Give each function a section of its own
    #[arg(long)]
    function_sections: Option<bool>,
    /// Give each variable a section of its own
    #[arg(long)]
    data_sections: Option<bool>,
    /// Name those sections after their symbols [default: true]
    #[arg(long)]
    unique_section_names: Option<bool>,
    /// Put variables that start as zeros into .data
    #[arg(long)]
    nozero_initialized_in_bss: Option<bool>,
    /// Use the relocations that let the linker rewrite an instruction [default: true]
    #[arg(long)]
    relax_elf_relocations: Option<bool>,
    /// Write DWARF 5, or for a lower number DWARF 4 [default: as the module says]
    #[arg(long, value_name = "N")]
    dwarf_version: Option<u16>,
    /// Split the debug information, and say that the rest is in this file
    #[arg(long, value_name = "FILE")]
    split_dwarf_file: Option<String>,
    /// Write that rest here, and not into the object
    #[arg(long, value_name = "FILE")]
    split_dwarf_output: Option<PathBuf>,
    /// Write the size of each frame here
    #[arg(long, value_name = "FILE")]
    stack_usage_file: Option<PathBuf>,
    /// A folder for `.include` and `.incbin` in inline assembly
    #[arg(short = 'I', value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Prove each function's allocation of registers right
    #[arg(long)]
    verify_machineinstrs: Option<bool>,
    /// Print where the time went
    #[arg(long)]
    time_passes: Option<bool>,
}

#[rustfmt::skip]
pub(super) const HARMLESS: &[Row<()>] = &[
    harmless("-mtune *, -fast-isel*, -global-isel*, -regalloc *, -optimize-regalloc*, -enable-misched*, -enable-machine-outliner*",
        "they only choose among ways to write the same program"),
    harmless("-fp-contract *, -enable-unsafe-fp-math*, -enable-no-*-fp-math, -thread-model *", "they allow liberties, which dagsmith need not take"),
    harmless("-asm-verbose*, -preserve-as-comments*", "they concern comments"),
    harmless("-disable-verify, -opaque-pointers*", "the IR is always checked, and may have either kind of pointer"),
    harmless("-addrsig*", "without a table of significant addresses, the linker takes every address for one"),
    harmless("-debugger-tune *, -dwarf-directory*", "debug information has one form for all debuggers"),
    harmless("-exception-model default, -exception-model dwarf, -emulated-tls 0, -emulated-tls false, -*-asm-syntax=att",
        "they ask for what dagsmith does anyway"),
];

fn code_model(name: &str) -> std::result::Result<CodeModel, String> {
    CodeModel::named(name.as_bytes())
        .ok_or_else(|| format!("the models are {}", CodeModel::ALL.map(CodeModel::name).join(", ")))
}

/// Makes `-flag` of an optional truth value mean `-flag=true`.
fn allow_value(flag: clap::Arg) -> clap::Arg {
    if flag.get_value_parser().type_id() != clap::value_parser!(bool).type_id() || !flag.get_action().takes_values() {
        return flag;
    }
    let flag = flag.value_parser(BoolishValueParser::new()).value_name("BOOL").hide_possible_values(true);
    flag.num_args(0..=1).require_equals(true).default_missing_value("true")
}

/// The flags as clap takes them: without the harmless ones, and with two dashes before a long one.
pub(super) fn respell(words: &[OsString]) -> Vec<OsString> {
    let is_long = |name: &[u8]| matches!(name, [b'a'..=b'z', b'a'..=b'z' | b'0'..=b'9', ..]);
    let with_dashes = |words: &[OsString], dashes: &str| -> Vec<OsString> {
        let respelled = |(at, word): (usize, &OsString)| {
            let is_value = at > 0 && ["-mattr", "--mattr", "-o"].iter().any(|flag| words[at - 1] == *flag);
            match word.as_encoded_bytes() {
                [b'-', b'-', name @ ..] | [b'-', name @ ..] if is_long(name) && !is_value => {
                    flags::word_of(&[dashes.as_bytes(), name].concat())
                }
                _ => word.clone(),
            }
        };
        words.iter().enumerate().map(respelled).collect()
    };
    let plain = with_dashes(words, "-");
    let kept = flags::scan(HARMLESS, &plain).filter(|found| found.row.is_none()).flat_map(|found| found.words);
    with_dashes(&kept.cloned().collect::<Vec<_>>(), "--")
}

impl Llc {
    pub fn run(self) -> Result<ExitCode> {
        let source = files::read(&self.input)?;
        let target = self.target(&source)?;
        let options = Options { default_attributes: &self.default_attributes(), ..self.options(&target)? };
        let mut outcome = crate::text::compile(&source, &target, options)?;
        outcome.warnings.iter().for_each(report::show);
        if self.time_passes == Some(true) {
            eprint!("{}", outcome.timings);
        }
        if self.filetype != "null" {
            let product = self.product();
            self.finishing().apply(&mut outcome.output, &outcome.stack_usage, &product, &target)?;
            files::write(&product, &outcome.output.into_bytes(&target)?)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn target(&self, module: &Source) -> Result<Target> {
        let Some(architecture) = &self.march else {
            let named = self.mtriple.as_deref().map(|triple| BuiltIn::for_triple(triple)?.load());
            return named.unwrap_or_else(|| TargetOptions::default().load_for(module));
        };
        let triple = self.mtriple.clone().or(llvm::parse_header(module)?.triple.map(|it| it.0)).unwrap_or_default();
        let system = triple.find('-').map_or("", |at| &triple[at..]);
        BuiltIn::for_triple(&(architecture.replace('-', "_") + system))?.load()
    }

    fn options(&self, target: &Target) -> Result<Options<'_>> {
        let (defaults, changes) = (Options::new(target), self.changes(target)?);
        Ok(Options {
            format: if self.filetype == "asm" { Format::Assembly } else { Format::Object },
            features: self.with_abi(target, changes.applied_to(self.cpu(target)?))?,
            changes,
            is_pic: self.relocation_model == "pic",
            code_model: self.code_model,
            function_sections: self.function_sections == Some(true),
            data_sections: self.data_sections == Some(true),
            unique_section_names: self.unique_section_names != Some(false),
            zeros_in_bss: self.nozero_initialized_in_bss != Some(true),
            assembler_folders: &self.folders,
            dwarf_version: self.dwarf_version,
            split_debug_file: self.split_dwarf_file.as_deref(),
            reports_stack_usage: self.stack_usage_file.is_some(),
            checks: module::Checks {
                verifies: self.verify_machineinstrs.unwrap_or(defaults.checks.verifies),
                times_passes: self.time_passes == Some(true),
                print_after: None,
            },
            ..defaults
        })
    }

    fn default_attributes(&self) -> Vec<(&str, &str)> {
        let switches = [("stackrealign", self.stackrealign), ("disable-tail-calls", self.disable_tail_calls)];
        let switched_on = switches.into_iter().filter(|it| it.1 == Some(true)).map(|it| (it.0, "true"));
        switched_on.chain(self.frame_pointer.as_deref().map(|when| ("frame-pointer", when))).collect()
    }

    fn cpu(&self, target: &Target) -> Result<FeatureSet> {
        match self.mcpu.as_deref() {
            None | Some("generic" | "") => Ok(target.features.generic()),
            cpu => targets::features(target, cpu),
        }
    }

    fn with_abi(&self, target: &Target, features: FeatureSet) -> Result<FeatureSet> {
        self.target_abi.as_ref().map_or(Ok(features), |abi| target.features.with_abi(features, abi))
    }

    /// In a module, a description without lists of features ignores the names that it lacks. A user is told.
    fn changes(&self, target: &Target) -> Result<target::Changes> {
        let features = &target.features;
        let mut names = self.mattr.iter().map(|change| change.trim().trim_start_matches(['+', '-']));
        if let Some(name) =
            names.find(|name| !features.is_closed() && !name.is_empty() && features.named(name).is_none())
        {
            let known = features.list.iter().map(|feature| feature.name.as_str());
            return Err(
                Diagnostic::error(format!("target `{}` has no feature `{name}`", target.name)).suggest(name, known)
            );
        }
        features.changes(&self.mattr.join(","))
    }

    fn finishing(&self) -> Finishing {
        Finishing {
            has_plain_relocations: self.relax_elf_relocations == Some(false),
            compresses: false,
            split_debug_output: self.split_dwarf_output.clone(),
            stack_usage_file: self.stack_usage_file.clone(),
        }
    }

    fn product(&self) -> PathBuf {
        let extension = if self.filetype == "asm" { "s" } else { "o" };
        self.output.clone().unwrap_or_else(|| match self.input.extension() {
            _ if self.input == *files::STANDARD => self.input.clone(),
            Some(old) if old == "ll" || old == "bc" => self.input.with_extension(extension),
            _ => self.input.with_added_extension(extension),
        })
    }
}
