//! `dagsmith llc`

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use base::Result;
use codegen::module::{self, Options};
use mc::Format;

use super::options::TargetOptions;
use super::{files, report};
use crate::targets::BuiltIn;

/// Compile, with the flags and the defaults of LLVM's llc. A link named `llc` does the same
#[derive(clap::Args)]
#[command(version, args_override_self = true)]
#[command(
    after_help = "Every flag may have one dash.\n\nExample:\n  dagsmith llc -O2 -filetype=obj -relocation-model=pic main.ll -o main.o"
)]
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
    /// Changes to its features, as `+a,-b`
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    mattr: Vec<String>,
    #[arg(long, value_parser = ["asm", "obj", "null"], default_value = "asm")]
    filetype: String,
    #[arg(long, value_name = "MODEL", value_parser = ["static", "pic"], default_value = "static")]
    relocation_model: String,
    /// Give each function a section of its own
    #[arg(long)]
    function_sections: bool,
    /// Give each variable a section of its own
    #[arg(long)]
    data_sections: bool,
}

/// Gives a long flag its second dash.
pub(super) fn respell(word: OsString) -> OsString {
    match word.as_encoded_bytes() {
        [b'-', b'a'..=b'z', b'a'..=b'z', ..]
            if !word.as_encoded_bytes().contains(&b',') || word.as_encoded_bytes().contains(&b'=') =>
        {
            [OsString::from("-"), word].into_iter().collect()
        }
        _ => word,
    }
}

/// Only a warning, as with llc: a description names just the features that it uses.
fn unknown_feature(target: &target::Target, change: &str) -> Option<base::Diagnostic> {
    let (name, features) = (change.trim().trim_start_matches(['+', '-']), &target.features);
    let warning =
        base::Diagnostic::warning(format!("target `{}` has no feature `{name}`, so it is ignored", target.name));
    let names = features.list.iter().map(|feature| feature.name.as_str());
    (!name.is_empty() && features.named(name).is_none()).then(|| warning.suggest(name, names))
}

impl Llc {
    pub fn run(self) -> Result<ExitCode> {
        let source = files::read(&self.input)?;
        let architecture = self.march.map(|name| name.replace('-', "_")).or(self.mtriple);
        let target =
            architecture.map(|name| BuiltIn::for_triple(&name)).transpose()?.map(|built_in| built_in.name.into());
        let machine =
            TargetOptions { target, cpu: self.mcpu.filter(|cpu| cpu != "generic"), ..TargetOptions::default() };
        let target = machine.load_for(&source)?;
        self.mattr.iter().filter_map(|change| unknown_feature(&target, change)).for_each(|it| report::show(&it));
        let (format, extension) = if self.filetype == "asm" { (Format::Assembly, "s") } else { (Format::Object, "o") };
        let options = Options {
            format,
            features: target.features.apply(machine.features(&target)?, &self.mattr.join(",")),
            is_pic: self.relocation_model == "pic",
            function_sections: self.function_sections,
            data_sections: self.data_sections,
            ..Options::new(&target)
        };
        let outcome = module::compile(&source, &target, options)?;
        outcome.warnings.iter().for_each(report::show);
        let beside = || match self.input.extension() {
            _ if self.input == *files::STANDARD => self.input.clone(),
            Some(old) if old == "ll" => self.input.with_extension(extension),
            _ => self.input.with_added_extension(extension),
        };
        if self.filetype != "null" {
            files::write(&self.output.unwrap_or_else(beside), &outcome.output.into_bytes(&target)?)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
