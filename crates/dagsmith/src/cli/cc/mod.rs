//! `dagsmith cc` and `dagsmith c++`: clang's front end, its optimizer or ours, then our back end, then a linker.
//!
//! clang plans the jobs, and we carry them out. All are checked before the first one runs, unless [`shortcut`] applies.

mod arguments;
mod bare;
mod included;
mod jobs;
mod level;
mod loading;
mod plan;
mod request;
mod shortcut;
mod tools;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};

use base::{Diagnostic, Result, inputs};
use mc::{Object, Output};
use serde_json::json;
use tempfile::TempDir;

use super::options::TargetOptions;
use super::{files, report};
use crate::clang;
use crate::targets::{self, BuiltIn};
use arguments::{Argument, Arguments, starts_with_any};
use plan::{Job, Kind, Plan};
use request::Request;
#[cfg(test)]
pub(super) use {bare::TABLE as LINKER_FLAGS, request::TABLE as COMPILER_FLAGS};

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
    /// Another program has said why.
    Theirs(ExitCode),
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
    target: loading::Coming,
    is_hosted: bool,
    clang: PathBuf,
    /// What comes before the user's words.
    defaults: Vec<OsString>,
    scratch: TempDir,
    /// Each file that a job writes, and the user's file that it stems from.
    origins: Vec<(PathBuf, PathBuf)>,
    /// What the front end printed, if it has run before its job is carried out.
    head_start: Option<std::process::Output>,
}

impl Cc {
    pub fn run(self, is_cxx: bool) -> Result<ExitCode> {
        let mut driver = Driver::new(Arguments::parse(self.arguments)?, is_cxx)?;
        let outcome = driver.run();
        // The process is about to end, which frees it all at once.
        std::mem::forget(driver.target);
        match outcome {
            Ok(()) => Ok(ExitCode::SUCCESS),
            Err(Failure::Theirs(status)) => Ok(status),
            Err(Failure::Ours(error)) => Err(error),
        }
    }
}

impl Driver {
    fn new(arguments: Arguments, is_cxx: bool) -> Result<Self> {
        let triple = arguments.target.as_deref().filter(|name| !targets::is_path(name)).and_then(Path::to_str);
        let triple = triple.filter(|name| name.contains('-')).map(str::to_owned);
        let name = triple.as_deref().map(BuiltIn::for_triple).transpose()?.map(|built_in| built_in.name.into());
        let machine = TargetOptions {
            target: name.or(arguments.target.clone()),
            cpu: arguments.cpu.clone(),
            ..TargetOptions::default()
        };
        let failed = |why| Diagnostic::error(format!("cannot make temporary files: {why}"));
        let ((target, outline), scratch) = (loading::start(&machine)?, tempfile::tempdir().map_err(failed)?);
        let known = outline.as_ref().unwrap_or_else(|| &target);
        let switches = [(is_cxx, "--driver-mode=g++"), (report::has_colour(), "-fcolor-diagnostics")];
        let mut defaults: Vec<OsString> = switches.iter().filter(|it| it.0).map(|it| it.1.into()).collect();
        defaults.extend(clang::flags_for(known, triple.as_deref(), machine.cpu.as_deref(), scratch.path())?);
        Ok(Self {
            arguments,
            machine,
            is_hosted: known.object.is_hosted,
            target,
            clang: clang::find()?,
            defaults,
            scratch,
            origins: Vec::new(),
            head_start: None,
        })
    }

    fn run(&mut self) -> Step<()> {
        self.arguments.list.iter().filter_map(Argument::file).for_each(|path| {
            inputs::note(if path == files::STANDARD { Path::new("/dev/stdin") } else { path });
        });
        let mut jobs = self.take_shortcut().map_or_else(|| self.jobs(), |job| Ok(vec![job]))?;
        let bare_link = self.take_bare_link(&mut jobs)?;
        let requests = jobs.iter().map(|job| self.request(job)).collect::<Result<Vec<_>>>()?;
        let mut objects = Vec::new();
        for (job, request) in jobs.iter().zip(&requests) {
            objects.extend(self.carry_out(job, request, bare_link.is_some())?);
        }
        self.write_compilation_database(&jobs)?;
        Ok(bare_link.map_or(Ok(()), |link| self.link_bare(link, objects))?)
    }

    /// clang's driver, with our defaults and these of the user's arguments.
    fn clang_command<'a>(&self, first: &[&str], arguments: impl Iterator<Item = &'a Argument>) -> Command {
        let mut command = clang::command(&self.clang);
        command.args(first).args([
            "--start-no-unused-arguments",
            "-Wno-error=unused-command-line-argument",
            "-fno-lto",
        ]);
        command.args(&self.defaults).arg("--end-no-unused-arguments").args(arguments.flat_map(|it| &it.0));
        command.env(if cfg!(windows) { "TMP" } else { "TMPDIR" }, self.scratch.path());
        command
    }

    fn plan(&self) -> Result<Plan> {
        // clang would remove the file of `-MJ` even now.
        let arguments = self.arguments.list.iter().filter(|Argument(words)| !starts_with_any(&words[0], &["-MJ"]));
        let printed = self.clang_command(&["-###"], arguments).output();
        printed.map(Plan::read).map_err(|why| cannot_run(&self.clang, &why))
    }

    /// Prints whatever clang has to say about the command line, and gives what is left to do.
    fn jobs(&mut self) -> Step<Vec<Job>> {
        let mut plan = self.plan()?;
        if self.choose_assemblers_machine(&plan.jobs)? {
            plan = self.plan()?;
        }
        if self.arguments.has("--version") {
            files::print(|out| writeln!(out, "dagsmith {}, with this front end:", env!("CARGO_PKG_VERSION")))?;
        }
        files::print(|out| out.write_all(&plan.printed.stdout))?;
        let is_dry = self.arguments.has("-###");
        let is_verbose = is_dry || self.arguments.has("-v") || self.arguments.has("--verbose");
        io::stderr().write_all(if is_verbose { &plan.printed.stderr } else { &plan.messages }).ok();
        let is_idle = plan.jobs.is_empty() && plan.printed.stdout.is_empty() && plan.messages.is_empty();
        if is_idle && !is_verbose && self.arguments.list.iter().all(|argument| argument.file().is_none()) {
            return Err(Diagnostic::error("no input files").into());
        }
        match plan.has_failed() {
            true => Err(Failure::Theirs(ExitCode::FAILURE)),
            false => Ok(if is_dry { Vec::new() } else { plan.jobs }),
        }
    }

    /// clang drops `-Wa,-march=` and its like. Makes them flags of its own, and returns whether there were any.
    fn choose_assemblers_machine(&mut self, jobs: &[Job]) -> Result<bool> {
        let is_new = |word: &OsString| {
            starts_with_any(word, &["-march", "-mcpu", "-mfpu", "-mhwdiv"]) && !self.arguments.has(word)
        };
        let words: Vec<_> = self.arguments.for_assembler().filter(is_new).collect();
        let has = |kind| jobs.iter().any(|job| job.kind() == kind);
        if let Some(word) = words.first().filter(|_| has(Kind::Compile(mc::Format::Object))) {
            let error = Diagnostic::error(format!("`-Wa,{}` is for assembly files only", word.display()));
            return Err(error.note("inline assembly follows the compiler's own flag, without `-Wa,`"));
        }
        let applies = !words.is_empty() && has(Kind::Assemble);
        self.arguments.list.extend(words.into_iter().filter(|_| applies).map(|word| Argument(vec![word])));
        Ok(applies)
    }

    fn request(&self, job: &Job) -> Result<Request> {
        if job.kind() == Kind::Tool {
            return Ok(Request::default());
        }
        let mut request = Request::of(job)?;
        // Assembly does not say what it is for, and flags such as `-m32` change that.
        if job.kind() == Kind::Assemble && self.is_hosted {
            targets::require_triple(&self.target, &request.triple)?;
        }
        // Up to version 15, clang says this by leaving a flag out.
        request.finishing.has_plain_relocations |=
            self.arguments.for_assembler().any(|it| it == "-mrelax-relocations=no");
        request.side_files.iter().map(PathBuf::as_path).chain(job.path("-o")).try_for_each(files::protect_inputs)?;
        Ok(request)
    }

    /// Gives the job's object and its origin, if we are to link it ourselves.
    fn carry_out(&mut self, job: &Job, request: &Request, links: bool) -> Step<Option<(PathBuf, Object)>> {
        let (origin, product) = (self.origin_of(job.input()).to_owned(), job.path("-o").unwrap_or(Path::new("-")));
        self.origins.push((product.to_owned(), origin.clone()));
        let made = match job.kind() {
            Kind::Tool => self.call_tool(job).map(|()| None)?,
            Kind::FrontEnd => self.front_end(job).map(|()| None)?,
            Kind::Compile(format) => self.compile(job, request, format)?,
            Kind::Assemble => Some((self.assemble(job, request)?, String::new())),
        };
        let Some((mut output, stack_usage)) = made else { return Ok(None) };
        request.finishing.apply(&mut output, &stack_usage, product, &self.target)?;
        match output {
            Output::Object(object) if links => {
                if !product.starts_with(self.scratch.path()) {
                    files::write(product, &object.to_elf(&self.target)?)?;
                }
                Ok(Some((origin, object)))
            }
            _ => Ok(files::write(product, &output.into_bytes(&self.target)?).map(|()| None)?),
        }
    }

    fn origin_of<'a>(&'a self, path: &'a Path) -> &'a Path {
        let made = self.origins.iter().rev().find(|(made, _)| made == path && path != files::STANDARD);
        made.map_or(path, |(_, origin)| origin)
    }

    /// `-MJ`, which clang leaves out when it only plans.
    fn write_compilation_database(&self, jobs: &[Job]) -> Result<()> {
        let Some(path) = self.arguments.value("-MJ").filter(|_| !jobs.is_empty()) else { return Ok(()) };
        let words = self.defaults.iter().chain(self.arguments.words()).map(|word| word.to_string_lossy());
        let words: Vec<_> = [self.clang.to_string_lossy()].into_iter().chain(words).collect();
        let folder = std::env::current_dir().unwrap_or_default();
        let entry = |job: &Job| {
            let [directory, file, output] =
                [&*folder, job.input(), job.path("-o").unwrap_or(Path::new("-"))].map(Path::to_string_lossy);
            format!("{},\n", json!({"directory": directory, "file": file, "output": output, "arguments": words}))
        };
        let firsts = jobs.iter().filter(|job| job.has("-cc1") && self.origin_of(job.input()) == job.input());
        files::write(path.as_ref(), firsts.map(entry).collect::<String>().as_bytes())
    }
}

fn cannot_run(program: &Path, why: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot run {}: {why}", program.display()))
}

fn run(job: &Job) -> Step<()> {
    judge(job, job.command().status().map_err(|why| cannot_run(job.program.as_ref(), &why))?)
}

fn judge(job: &Job, status: ExitStatus) -> Step<()> {
    match status.code() {
        Some(0) => Ok(()),
        Some(code) => Err(Failure::Theirs(ExitCode::from(code as u8))),
        None => Err(Diagnostic::error(format!("{} was stopped: {status}", job.program.display())).into()),
    }
}
