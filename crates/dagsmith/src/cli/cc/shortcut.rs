//! The usual command of a build, which makes one object from one source, with a single start of clang.
//!
//! Starting clang can take longer than compiling a small file. So where no flag can make it write a file of its own
//! choosing, its driver makes the bitcode at once and logs the job that it ran. That job is then checked like a planned
//! one. If anything is amiss, nothing has left the scratch folder, and the command is planned as any other.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::arguments::{Argument, starts_with_any};
use super::jobs::{Scratch, has_tripped_over_assembly, take};
use super::plan::{self, Job};
use super::{Driver, level};

const SOURCES: [&str; 5] = ["c", "cc", "cpp", "cxx", "C"];
#[rustfmt::skip]
const PLAIN: &[&str] = &[
    "-c", "-o", "-w", "-pipe", "-pthread", "-pedantic", "-pedantic-errors", "-ansi", "-nostdinc", "-nostdinc++",
    "-include", "-MD", "-MMD", "-MP", "-MF", "-MT", "-MQ",
    "-g", "-g0", "-g1", "-g2", "-g3", "-ggdb", "-ggdb3", "-gdwarf-4", "-gdwarf-5", "-gline-tables-only",
    "-fPIC", "-fpic", "-fPIE", "-fpie", "-fno-pic", "-fno-pie", "-fno-PIC", "-fno-PIE", "-fno-plt", "-fcommon",
    "-fno-common", "-fexceptions", "-fno-exceptions", "-frtti", "-fno-rtti", "-ffreestanding", "-fwrapv", "-ffast-math",
    "-fsigned-char", "-funsigned-char", "-ffunction-sections", "-fdata-sections", "-fomit-frame-pointer",
    "-fno-omit-frame-pointer", "-fstack-clash-protection", "-fno-stack-protector", "-funwind-tables",
    "-fno-unwind-tables", "-fasynchronous-unwind-tables", "-fno-asynchronous-unwind-tables", "-fno-math-errno",
    "-funroll-loops", "-fno-semantic-interposition", "-fcolor-diagnostics", "-m64",
];
#[rustfmt::skip]
const PLAIN_STARTS: &[&str] = &[
    "-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-O", "-W", "-std=", "-march=", "-mtune=", "-mabi=",
    "-fvisibility", "-fstack-protector", "-fcf-protection", "-fno-builtin", "-fstrict-", "-fno-strict-",
    "-ffile-prefix-map=", "-fdebug-prefix-map=", "-fmacro-prefix-map=", "-fdiagnostics-color",
];
/// They start like warnings, but hand flags to other tools.
const FORWARDING: &[&str] = &["-Wa,", "-Wl,", "-Wp,"];

fn is_plain(Argument(words): &Argument) -> bool {
    let is_known = PLAIN.iter().any(|flag| words[0] == *flag) || starts_with_any(&words[0], PLAIN_STARTS);
    is_known && !starts_with_any(&words[0], FORWARDING)
}

impl Driver {
    /// The job that clang would have planned, if its front end has now run. What that printed is in `self.head_start`.
    pub(super) fn take_shortcut(&mut self) -> Option<Job> {
        let (output, files) = (self.sole_output()?, Scratch::of(self.scratch.path()));
        let (has, log) = (|flag| self.arguments.has(flag), self.scratch.path().join("log"));
        let dependencies = (has("-MD") || has("-MMD"))
            .then(|| self.arguments.value("-MF").map_or_else(|| output.with_extension("d"), PathBuf::from));
        let mut command = self.clang_command(&[], self.arguments.list.iter().filter(|it| it.0[0] != "-o"));
        command.args(["-emit-llvm", "-o"]).arg(&files.draft).arg("-MF").arg(&files.dependencies);
        if !has("-MT") && !has("-MQ") {
            command.arg("-MQ").arg(&output);
        }
        command.args(dependencies.is_none().then_some("-MD"));
        command
            .args(["-Xclang", "-no-emit-llvm-uselists", "-Xclang", "-dependency-dot", "-Xclang"])
            .arg(&files.headers);
        let is_raw = level::is_light(self.arguments.words().map(OsString::as_os_str))
            && !self.arguments.words().any(|word| level::is_for_passes(word));
        command.args(["-Xclang", level::NO_PASSES].into_iter().filter(|_| is_raw));
        command.arg("-fno-crash-diagnostics").env("CC_PRINT_OPTIONS", "1").env("CC_PRINT_OPTIONS_FILE", &log);
        let printed = command.output().ok().filter(is_clean);
        let (Some(printed), Ok([job])) = (printed, <[Job; 1]>::try_from(plan::jobs_in(&take(&log)?))) else {
            files.clear();
            return None;
        };
        let job = as_planned(job, &output, dependencies.as_deref());
        // A configuration file may have changed who optimizes.
        if level::is_ours(&job) != is_raw {
            files.clear();
            return None;
        }
        self.head_start = Some(printed);
        Some(job)
    }

    /// The object, if the command is a usual one.
    fn sole_output(&self) -> Option<PathBuf> {
        let (files, flags): (Vec<_>, Vec<_>) = self.arguments.list.iter().partition(|it| it.file().is_some());
        let [source] = files[..] else { return None };
        let source = source.file().filter(|path| path.is_file())?;
        let has = |flag| self.arguments.has(flag);
        let is_usual = self.is_hosted
            && has("-c")
            && flags.into_iter().all(is_plain)
            && source.extension().is_some_and(|extension| SOURCES.iter().any(|known| extension == *known))
            && (has("-MD") || has("-MMD") || !["-MP", "-MF", "-MT", "-MQ"].into_iter().any(has))
            && self.arguments.value("-MF").is_none_or(|path| path != "-");
        let default = || Some(Path::new(source.file_name()?).with_extension("o"));
        self.arguments.value("-o").map(PathBuf::from).or_else(default).filter(|path| is_usual && path != "-")
    }
}

/// A flag that is unused may be one for the assembler, from a configuration file.
fn is_clean(printed: &std::process::Output) -> bool {
    let has_unused_flag = String::from_utf8_lossy(&printed.stderr).contains("argument unused");
    printed.status.success() && !has_unused_flag && !has_tripped_over_assembly(printed)
}

fn as_planned(mut job: Job, output: &Path, dependencies: Option<&Path>) -> Job {
    job.words.iter_mut().filter(|word| *word == "-emit-llvm-bc").for_each(|word| *word = OsString::from("-emit-obj"));
    job.words.retain(|word| word != level::NO_PASSES);
    job.remove("-dependency-dot");
    job.set_path("-o", output);
    match dependencies {
        Some(path) => job.set_path("-dependency-file", path),
        None => job.remove("-dependency-file"),
    }
    job
}
