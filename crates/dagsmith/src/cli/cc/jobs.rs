//! Carrying out the jobs that are clang's own: its front end runs as planned, and we stand in for the rest.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Stdio};

use base::{Diagnostic, Result, Source, Span};
use codegen::module::Options;
use mc::{Format, Output};
use target::FeatureSet;

use super::arguments::starts_with_any;
use super::plan::Job;
use super::request::Request;
use super::{Driver, Step, cannot_run, included, judge, level, run};
use crate::cli::{files, report};

const INTEL_SYNTAX: &str = ".intel_syntax noprefix";
const FILE_SCOPE_ASSEMBLY: &[u8] = b"\nmodule asm ";

/// Where the front end writes its result, the headers that it has read, and its dependencies.
pub(super) struct Scratch {
    pub draft: PathBuf,
    pub headers: PathBuf,
    pub dependencies: PathBuf,
}

impl Scratch {
    pub fn of(folder: &Path) -> Self {
        let [draft, headers, dependencies] = ["draft", "headers", "dependencies"].map(|name| folder.join(name));
        Self { draft, headers, dependencies }
    }

    pub fn clear(&self) {
        [&self.draft, &self.headers, &self.dependencies].into_iter().for_each(|path| _ = fs::remove_file(path));
    }
}

/// To write bitcode, LLVM reads file-scope assembly, though without the machine's features or the folders to include.
pub(super) fn has_tripped_over_assembly(printed: &process::Output) -> bool {
    !printed.stderr.is_empty() && String::from_utf8_lossy(&printed.stderr).contains("<inline asm>")
}

fn with_action(job: &Job, action: &str) -> Job {
    let mut job = job.clone();
    job.words.iter_mut().filter(|it| *it == "-emit-obj" || *it == "-S").for_each(|it| *it = action.into());
    job
}

impl Driver {
    /// Has `launch` run `clang -cc1`, and gives its answer. With `is_draft`, the result goes to the scratch folder.
    ///
    /// Only then is it known which headers it reads, so no file that exists is given to it to write.
    fn call_front_end<T>(&self, mut job: Job, is_draft: bool, launch: impl FnOnce(&Job) -> Step<T>) -> Step<T> {
        let Scratch { draft, headers, dependencies: new_dependencies } = Scratch::of(self.scratch.path());
        let (output, wanted) = (job.path("-o").map(PathBuf::from), job.path("-dependency-file"));
        let dependencies = if self.head_start.is_some() { wanted.map(PathBuf::from) } else { existing(wanted) };
        if is_draft {
            job.set_path("-o", &draft);
        }
        dependencies.iter().for_each(|_| job.set_path("-dependency-file", &new_dependencies));
        // clang plans them for `-cc1` too, which does not take them.
        ["--defsym", "-defsym"].into_iter().for_each(|flag| job.remove(flag));
        if !job.has("-dependency-dot") {
            job.words.splice(1..1, ["-dependency-dot".into(), headers.into()]);
        }
        if !job.has("-dependency-file") {
            job.words
                .splice(1..1, ["-dependency-file".into(), new_dependencies.clone().into(), "-MT".into(), "-".into()]);
        }
        let answer = launch(&job)?;
        job.path("-dependency-file").into_iter().for_each(included::note_prerequisites);
        let root = job.path("-isysroot").unwrap_or(Path::new("/"));
        job.path("-dependency-dot").into_iter().for_each(|graph| included::note_headers(graph, root));
        dependencies.iter().try_for_each(|path| deliver(&new_dependencies, path))?;
        // Up to version 15, clang names the time trace after the file that it writes.
        if let Some(output) = output.filter(|_| is_draft) {
            deliver(&draft.with_extension("json"), &output.with_extension("json"))?;
        }
        Ok(answer)
    }

    pub(super) fn front_end(&self, job: &Job) -> Step<()> {
        let Some(output) = existing(job.path("-o")) else { return self.call_front_end(job.clone(), false, run) };
        self.call_front_end(job.clone(), true, run)?;
        Ok(deliver(&Scratch::of(self.scratch.path()).draft, &output)?)
    }

    /// Runs a job that writes bitcode. Returns false, and has printed nothing, if it must be run again for text.
    fn write_bitcode(&self, job: &Job) -> Step<bool> {
        let printed = self.head_start.clone().map_or_else(|| job.command().stdin(Stdio::inherit()).output(), Ok);
        let printed = printed.map_err(|why| cannot_run(job.program.as_ref(), &why))?;
        if has_tripped_over_assembly(&printed) {
            return Ok(false);
        }
        files::print(|out| out.write_all(&printed.stdout))?;
        io::stderr().write_all(&printed.stderr).ok();
        judge(job, printed.status).map(|()| true)
    }

    /// The IR, unless `-Xclang` has given the front end something else to do.
    fn up_to_ir(&self, job: &Job, request: &Request) -> Step<Option<Vec<u8>>> {
        // Only text can be searched and edited, and a pipe cannot be read twice.
        let needs_text = request.is_intel || !request.symbols.is_empty() || !job.input().is_file();
        let as_bitcode = |job: &Job| self.write_bitcode(job);
        if needs_text || !self.call_front_end(with_action(job, "-emit-llvm-bc"), true, as_bitcode)? {
            self.call_front_end(with_action(job, "-emit-llvm"), true, run)?;
        }
        Ok(take(&Scratch::of(self.scratch.path()).draft))
    }

    /// The IR, and whether it is still to be optimized.
    fn ir_for_level(&mut self, job: &Job, request: &Request) -> Step<Option<(Vec<u8>, bool)>> {
        let with = |flag: &str| {
            let mut job = job.clone();
            job.words.insert(1, flag.into());
            job
        };
        if !level::is_ours(job) {
            return Ok(self.up_to_ir(job, request)?.map(|ir| (ir, false)));
        }
        let raw = self.up_to_ir(&with(level::NO_PASSES), request)?;
        if raw.as_deref().is_none_or(|raw| !level::needs_passes(raw)) {
            return Ok(raw.map(|ir| (ir, true)));
        }
        // The first run has given the warnings.
        self.head_start = None;
        Ok(self.up_to_ir(&with("-w"), request)?.map(|ir| (ir, false)))
    }

    /// The output, and the text of a `.su` file. Nothing if the front end has made no IR.
    pub(super) fn compile(&mut self, job: &Job, request: &Request, format: Format) -> Step<Option<(Output, String)>> {
        if request.is_intel && format == Format::Assembly {
            return Err(Diagnostic::error("`-masm=intel` is not supported where assembly is written").into());
        }
        let Some((mut text, is_raw)) = self.ir_for_level(job, request)? else { return Ok(None) };
        if request.is_intel
            && let Some(at) = text.windows(FILE_SCOPE_ASSEMBLY.len()).position(|it| it == FILE_SCOPE_ASSEMBLY)
        {
            text.splice(at..at, format!("module asm \"{INTEL_SYNTAX}\"").into_bytes());
        }
        if let Some(bytes) = request.loop_alignment {
            let layout = &mut self.target.frame.layout;
            (layout.loop_alignment, layout.fetch_block) = (bytes.max(1), 0);
        }
        let source = Source::new(format!("{} (as IR)", self.origin_of(job.input()).display()), text);
        refuse_use_of_symbols(&source, &request.symbols)?;
        let compile = if is_raw { crate::text::optimize_and_compile } else { crate::text::compile };
        let options = crate::text::with_threads_for(&source, self.options(request, format)?);
        let outcome = compile(&source, &self.target, options)?;
        show_warnings(request, &outcome.warnings)?;
        Ok(Some((outcome.output, outcome.stack_usage)))
    }

    fn options<'r>(&self, request: &'r Request, format: Format) -> Result<Options<'r>> {
        Ok(Options {
            format,
            features: self.features(request, self.machine.features(&self.target)?)?,
            is_pic: request.is_pic,
            function_sections: request.function_sections,
            data_sections: request.data_sections,
            unique_section_names: !request.shares_section_names,
            zeros_in_bss: !request.stores_zeros,
            assembler_folders: &request.folders,
            split_debug_file: request.split_debug_file.as_deref(),
            reports_stack_usage: request.finishing.stack_usage_file.is_some(),
            ..Options::new(&self.target)
        })
    }

    /// The features that clang has worked out. Its defaults say nothing of a bare machine, which gets `usual`.
    fn features(&self, request: &Request, usual: FeatureSet) -> Result<FeatureSet> {
        let is_chosen = || self.arguments.words().any(|word| starts_with_any(word, &["-march=", "-mcpu=", "-mabi="]));
        if !self.is_hosted && !is_chosen() {
            return Ok(usual);
        }
        let features = &self.target.features;
        let base = request.cpu.as_ref().and_then(|cpu| features.of_processor(cpu).ok()).unwrap_or(features.generic());
        let changed = features.changes(&request.features.join(","))?.applied_to(base);
        request.abi.as_ref().map_or(Ok(changed), |abi| features.with_abi(changed, abi))
    }

    pub(super) fn assemble(&self, job: &Job, request: &Request) -> Result<Output> {
        let mut source = files::read(job.input())?;
        if job.input().starts_with(self.scratch.path()) {
            source.name = format!("{} (preprocessed)", self.origin_of(job.input()).display());
        }
        let note = ".pushsection .note.GNU-stack, \"\", %progbits\n.popsection";
        let switches = [(request.has_stack_note, note), (request.is_intel, INTEL_SYNTAX)];
        let lines = request.symbols.iter().map(String::as_str).chain(switches.iter().filter(|it| it.0).map(|it| it.1));
        let opening = Source::new("<command line>", lines.collect::<Vec<_>>().join("\n"));
        // Unless objects list their extensions, an assembler takes any instruction, whatever the compiler may use.
        let all = self.machine.features_or_all(&self.target)?;
        let features = match self.target.object.extension_list() {
            Some(_) => self.features(request, all)?,
            None if self.is_hosted => self.target.features.of_any_processor(),
            None => all,
        };
        let features = if request.is_pic { features.with(self.target.features.pic) } else { features };
        let directory = request.debug_directory();
        let dwarf_version = request.dwarf_version.unwrap_or(5);
        let lines =
            request.has_debug_info.then_some(mc::LineRequest { directory: directory.as_bytes(), dwarf_version });
        let (object, warnings) =
            mc::assemble_all(vec![opening, source], &self.target, features, &request.folders, lines)?;
        show_warnings(request, &warnings).map(|()| Output::Object(object))
    }
}

fn show_warnings(request: &Request, warnings: &[Diagnostic]) -> Result<()> {
    let warnings = if request.hides_warnings { &[] } else { warnings };
    warnings.iter().for_each(report::show);
    match request.fails_on_warnings && !warnings.is_empty() {
        true => Err(Diagnostic::error("`-Werror` makes these warnings errors")),
        false => Ok(()),
    }
}

/// `--defsym` does not reach inline assembly, where `.ifdef` would then take the wrong way in silence.
fn refuse_use_of_symbols(module: &Source, definitions: &[String]) -> Result<()> {
    for name in definitions.iter().filter_map(|definition| definition.split('=').next()) {
        let text = String::from_utf8_lossy(&module.bytes);
        let may_use = |line: &&str| line.contains(" asm ") && (line.contains(name) || line.contains(".include"));
        if let Some(line) = text.lines().find(may_use) {
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            let error =
                module.error(Span::new(start, start + line.len()), format!("`--defsym` cannot define `{name}` here"));
            return Err(error.note("it is for assembly files; give inline assembly a macro of the preprocessor"));
        }
    }
    Ok(())
}

fn existing(path: Option<&Path>) -> Option<PathBuf> {
    path.filter(|path| *path != files::STANDARD && path.symlink_metadata().is_ok()).map(PathBuf::from)
}

/// Reads and removes a temporary file, if it was written.
pub(super) fn take(path: &Path) -> Option<Vec<u8>> {
    fs::read(path).ok().filter(|_| fs::remove_file(path).is_ok())
}

pub(super) fn deliver(draft: &Path, path: &Path) -> Result<()> {
    take(draft).map_or(Ok(()), |bytes| files::write(path, &bytes))
}
