//! `dagsmith cc` and `dagsmith c++`: clang's front end and optimizer, then our back end, then a linker.

mod arguments;
mod clang;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use ::link::Input;
use base::{Diagnostic, Result, Source};
use mc::{Format, Output};
use target::Target;
use tempfile::TempDir;

use super::compile::{CodeOptions, RelocationModel};
use super::files;
use super::options::TargetOptions;
use crate::bare;
use crate::targets::{self, BuiltIn};
use arguments::{Arguments, File, Kind, Stage, Word};

#[derive(clap::Args)]
#[command(
    after_help = "It needs clang on PATH, or in DAGSMITH_CLANG. A link named `dagsmith-cc` or `dagsmith-c++` does the same.\n\n\
                        Examples:\n  make CC='dagsmith cc'\n  dagsmith cc --target mycpu.td -Os hello.c -o hello.elf"
)]
pub(super) struct Cc {
    /// The usual flags and files, and `--target T` and `--cpu CPU`
    #[arg(allow_hyphen_values = true)]
    pub arguments: Vec<OsString>,
}

enum Failure {
    Ours(Diagnostic),
    /// clang has said why.
    Clang(ExitCode),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Ours(error)
    }
}

type Step<T> = std::result::Result<T, Failure>;

struct Driver {
    arguments: Arguments,
    machine: TargetOptions,
    target: Target,
    clang: PathBuf,
    /// What every call of clang starts with.
    common: Vec<OsString>,
    scratch: TempDir,
}

impl Cc {
    pub fn run(self, is_cxx: bool) -> Result<ExitCode> {
        match Driver::new(Arguments::parse(self.arguments)?, is_cxx)?.run() {
            Ok(()) => Ok(ExitCode::SUCCESS),
            Err(Failure::Clang(status)) => Ok(status),
            Err(Failure::Ours(error)) => Err(error),
        }
    }
}

impl Driver {
    fn new(arguments: Arguments, is_cxx: bool) -> Result<Self> {
        let triple = arguments.target.clone().filter(|name| name.contains('-') && !targets::is_path(name));
        let name = triple.as_deref().map(BuiltIn::for_triple).transpose()?.map(|built_in| built_in.name.into());
        let machine = TargetOptions {
            target: name.or(arguments.target.clone()),
            cpu: arguments.cpu.clone(),
            ..TargetOptions::default()
        };
        let failed = |why| Diagnostic::error(format!("cannot make temporary files: {why}"));
        let (target, scratch) = (machine.load(None)?, tempfile::tempdir().map_err(failed)?);
        let mut common: Vec<OsString> = is_cxx.then(|| "--driver-mode=g++".into()).into_iter().collect();
        if triple.is_some() || targets::require_host(&target).is_err() {
            let triple = triple.as_ref().or(target.triples.first());
            let triple = triple
                .ok_or_else(|| Diagnostic::error("the description has no `Triples`, so clang cannot compile for it"))?;
            common.push(format!("--target={triple}").into());
        }
        if target.object.is_hosted {
            common.extend(machine.cpu.iter().map(|cpu| format!("-march={cpu}").into()));
        } else {
            common.extend(["-nostdlibinc".into(), "-idirafter".into(), clang::headers(scratch.path())?.into()]);
            common.extend(target.system.clang_flags.iter().map(OsString::from));
        }
        Ok(Self { arguments, machine, target, clang: clang::find()?, common, scratch })
    }

    fn run(&self) -> Step<()> {
        match self.arguments.stage {
            Stage::FrontEnd => self.pass_on(),
            Stage::Assembly | Stage::Object => self.compile_each(),
            Stage::Program if self.target.object.is_hosted => self.link_hosted(),
            Stage::Program => self.link_bare(),
        }
    }

    fn clang(&self) -> Command {
        let mut command = Command::new(&self.clang);
        command.args(&self.common).stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
        command
    }

    /// Returns what clang printed, if that is piped.
    fn call(&self, command: &mut Command) -> Step<Vec<u8>> {
        let output =
            command.output().map_err(|why| Diagnostic::error(format!("cannot run {}: {why}", self.clang.display())))?;
        match output.status.code() {
            Some(0) => Ok(output.stdout),
            Some(status) => Err(Failure::Clang(ExitCode::from(status as u8))),
            None => Err(Diagnostic::error(format!("{} was stopped: {}", self.clang.display(), output.status)).into()),
        }
    }

    /// Gives clang the whole command line, with other words in the place of each file.
    fn call_with(&self, mut command: Command, mut replace: impl FnMut(&File) -> Step<Vec<OsString>>) -> Step<()> {
        for word in &self.arguments.words {
            match word {
                Word::Flag(flag) => command.arg(flag),
                Word::File(file) => command.args(replace(file)?),
            };
        }
        self.call(command.args(self.arguments.output.iter().flat_map(|path| [Path::new("-o"), path]))).map(drop)
    }

    fn pass_on(&self) -> Step<()> {
        if self.arguments.has(&["--version"]) {
            files::print(|out| writeln!(out, "dagsmith {}, with this front end:", env!("CARGO_PKG_VERSION")))?;
        }
        self.call_with(self.clang(), |file| Ok(file.words().into()))
    }

    /// What clang makes of one file under `mode`.
    fn front_end(&self, file: &File, mode: &[&str], product: &Path) -> Step<Vec<u8>> {
        let mut command = self.clang();
        command.args(self.arguments.flags()).args(self.arguments.dependency_flags(product)).args(file.words());
        self.call(command.args(mode).args(["-Qunused-arguments", "-o", "-"]).stdout(Stdio::piped()))
    }

    /// `product` is what dependency files call the result.
    fn compile(&self, file: &File, format: Format, product: &Path) -> Step<Output> {
        let name = file.path.display();
        let Kind::Assembly { is_preprocessed } = file.kind() else {
            let source = Source::new(format!("{name} (as IR)"), self.front_end(file, &["-S", "-emit-llvm"], product)?);
            return Ok(self.code_options().compile(&source, &self.target, &self.machine, format)?);
        };
        let source = match is_preprocessed {
            true => files::read(&file.path)?,
            false => Source::new(format!("{name} (preprocessed)"), self.front_end(file, &["-E"], product)?),
        };
        if format == Format::Assembly {
            return Ok(Output::Assembly(String::from_utf8_lossy(&source.bytes).into()));
        }
        let features = self.machine.features_or_all(&self.target)?;
        Ok(Output::Object(mc::assemble(source, &self.target, features, &self.arguments.values("-I"))?))
    }

    fn code_options(&self) -> CodeOptions {
        let (arguments, is_bare) = (&self.arguments, !self.target.object.is_hosted);
        let is_pic =
            arguments.switch(&["-fPIC", "-fpic", "-fPIE", "-fpie"], &["-fno-PIC", "-fno-pic", "-fno-PIE", "-fno-pie"]);
        CodeOptions {
            relocation_model: is_pic.map(|is_pic| if is_pic { RelocationModel::Pic } else { RelocationModel::Static }),
            function_sections: arguments
                .switch(&["-ffunction-sections"], &["-fno-function-sections"])
                .unwrap_or(is_bare),
            data_sections: arguments.switch(&["-fdata-sections"], &["-fno-data-sections"]).unwrap_or(is_bare),
            ..CodeOptions::default()
        }
    }

    fn compile_each(&self) -> Step<()> {
        let inputs: Vec<_> = self.arguments.files().filter(|file| file.kind() != Kind::Other).collect();
        if self.arguments.output.is_some() && inputs.len() > 1 {
            return Err(Diagnostic::error("`-o` names one file, but there are several to write").into());
        }
        if inputs.is_empty() {
            return self.pass_on();
        }
        let (format, extension) =
            if self.arguments.stage == Stage::Assembly { (Format::Assembly, "s") } else { (Format::Object, "o") };
        inputs.into_iter().try_for_each(|file| {
            let product = self.arguments.output.clone().unwrap_or_else(|| file.product(extension));
            Ok(files::write(&product, &self.compile(file, format, &product)?.into_bytes(&self.target)?)?)
        })
    }

    fn program(&self) -> &Path {
        self.arguments.output.as_deref().unwrap_or(Path::new("a.out"))
    }

    /// clang knows how to call the system's linker.
    fn link_hosted(&self) -> Step<()> {
        let (mut command, mut count) = (self.clang(), 0);
        command.arg("-Qunused-arguments");
        self.call_with(command, |file| {
            if file.kind() == Kind::Other {
                return Ok(vec![file.path.clone().into()]);
            }
            count += 1;
            let object = self.scratch.path().join(file.product(&format!("{count}.o")));
            files::write(&object, &self.compile(file, Format::Object, self.program())?.into_bytes(&self.target)?)?;
            Ok(vec![object.into()])
        })
    }

    fn link_bare(&self) -> Step<()> {
        let mut inputs = Vec::new();
        for file in self.arguments.files() {
            if file.kind() == Kind::Other {
                inputs.extend(Input::read(&files::read(&file.path)?, &self.target)?);
            } else {
                let object = self.compile(file, Format::Object, self.program())?.into_object()?;
                inputs.push(Input::new(file.path.display().to_string(), object));
            }
        }
        for archive in self.arguments.archives()? {
            inputs.extend(Input::read(&files::read(&archive)?, &self.target)?);
        }
        let features = self.machine.features(&self.target)?;
        let linked = bare::link(&self.target, inputs, &bare::Request::new(features, &self.target.system.memories))?;
        Ok(files::write(self.program(), &linked.executable.to_elf(&self.target)?)?)
    }
}
