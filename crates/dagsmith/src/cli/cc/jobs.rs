//! Carrying out the jobs that are clang's own: its front end runs as planned, and we stand in for the rest.

use std::fs;
use std::path::{Path, PathBuf};

use base::{Diagnostic, Result, Source, Span, inputs};
use codegen::module::Options;
use mc::{Format, Output};
use target::FeatureSet;

use super::arguments::{split, starts_with_any};
use super::plan::Job;
use super::request::Request;
use super::{Driver, Step, run};
use crate::cli::flags::word_of;
use crate::cli::{files, report};

const INTEL_SYNTAX: &str = ".intel_syntax noprefix";
const FILE_SCOPE_ASSEMBLY: &[u8] = b"\nmodule asm ";

impl Driver {
    /// Runs `clang -cc1`. Its result goes to `draft`, if there is one.
    ///
    /// Only then is it known which headers it reads, so no file that exists is given to it to write.
    fn call_front_end(&self, mut job: Job, draft: Option<&Path>) -> Step<()> {
        let [headers, new_dependencies] = ["headers", "dependencies"].map(|name| self.scratch.path().join(name));
        let (output, dependencies) = (job.path("-o").map(PathBuf::from), existing(job.path("-dependency-file")));
        draft.into_iter().for_each(|draft| job.set_path("-o", draft));
        dependencies.iter().for_each(|_| job.set_path("-dependency-file", &new_dependencies));
        // clang plans them for `-cc1` too, which does not take them.
        ["--defsym", "-defsym"].into_iter().for_each(|flag| job.remove(flag));
        job.words.splice(1..1, ["-header-include-file".into(), headers.clone().into()]);
        // Only the dependencies name what `#embed` reads.
        if !job.has("-dependency-file") {
            job.words
                .splice(1..1, ["-dependency-file".into(), new_dependencies.clone().into(), "-MT".into(), "-".into()]);
        }
        run(&job)?;
        job.path("-dependency-file").into_iter().for_each(note_prerequisites);
        take(&headers).unwrap_or_default().split(|&byte| byte == b'\n').for_each(|path| inputs::note(word_of(path)));
        dependencies.iter().try_for_each(|path| deliver(&new_dependencies, path))?;
        // Up to version 15, clang names the time trace after the file that it writes.
        if let Some((draft, output)) = draft.zip(output) {
            deliver(&draft.with_extension("json"), &output.with_extension("json"))?;
        }
        Ok(())
    }

    pub(super) fn front_end(&self, job: &Job) -> Step<()> {
        let Some(output) = existing(job.path("-o")) else { return self.call_front_end(job.clone(), None) };
        let draft = self.scratch.path().join("draft");
        self.call_front_end(job.clone(), Some(&draft))?;
        Ok(deliver(&draft, &output)?)
    }

    /// The output, and the text of a `.su` file. Nothing if `-Xclang` has given the front end something else to do.
    pub(super) fn compile(&mut self, job: &Job, request: &Request, format: Format) -> Step<Option<(Output, String)>> {
        if request.is_intel && format == Format::Assembly {
            return Err(Diagnostic::error("`-masm=intel` is not supported where assembly is written").into());
        }
        let (mut up_to_ir, draft) = (job.clone(), self.scratch.path().join("draft"));
        up_to_ir
            .words
            .iter_mut()
            .filter(|it| *it == "-emit-obj" || *it == "-S")
            .for_each(|it| *it = "-emit-llvm".into());
        self.call_front_end(up_to_ir, Some(&draft))?;
        let Some(mut text) = take(&draft) else { return Ok(None) };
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
        let outcome = crate::text::compile(&source, &self.target, self.options(request, format)?)?;
        let warnings = if request.hides_warnings { &[][..] } else { &outcome.warnings };
        warnings.iter().for_each(report::show);
        if request.fails_on_warnings && !warnings.is_empty() {
            return Err(Diagnostic::error("`-Werror` makes these warnings errors").into());
        }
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
        if !self.target.object.is_hosted && !is_chosen() {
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
            None if self.target.object.is_hosted => self.target.features.of_any_processor(),
            None => all,
        };
        mc::assemble_all(vec![opening, source], &self.target, features, &request.folders).map(Output::Object)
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

/// Notes as inputs what the first rule of a makefile depends on.
fn note_prerequisites(makefile: &Path) {
    let text = if makefile.is_file() { fs::read(makefile).unwrap_or_default() } else { Vec::new() };
    split(&text).into_iter().skip_while(|word| !word.as_encoded_bytes().ends_with(b":")).skip(1).for_each(inputs::note);
}

fn existing(path: Option<&Path>) -> Option<PathBuf> {
    path.filter(|path| *path != files::STANDARD && path.symlink_metadata().is_ok()).map(PathBuf::from)
}

/// Reads and removes a temporary file, if it was written.
fn take(path: &Path) -> Option<Vec<u8>> {
    fs::read(path).ok().filter(|_| fs::remove_file(path).is_ok())
}

pub(super) fn deliver(draft: &Path, path: &Path) -> Result<()> {
    take(draft).map_or(Ok(()), |bytes| files::write(path, &bytes))
}
