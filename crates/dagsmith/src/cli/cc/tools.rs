//! Running the system's linker, or its assembler, under our rules for files.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use base::{Result, inputs};

use super::jobs::deliver;
use super::plan::Job;
use super::{Driver, Step, run};
use crate::cli::files::{self, Destination};
use crate::cli::flags::{self, Row, takes};

/// The files that a linker's flags name.
#[derive(Default)]
struct Named {
    folders: Vec<PathBuf>,
    libraries: Vec<String>,
    outputs: Vec<PathBuf>,
}

const NAMING: &[Row<Named>] = &[
    takes("-o *, -Map *, --Map *, --dependency-file *", "", |it, path| it.outputs.push(path.into())),
    takes("-T *, --script *, --version-script *, --dynamic-list *, -T*", "", |_, path| inputs::note(path)),
    takes("-L *, -L*", "", |it, path| it.folders.push(path.into())),
    takes("-l:*", "", |it, name| it.libraries.push(name.display().to_string())),
    takes("-l *, -l*", "", |it, name| it.libraries.extend(["so", "a"].map(|kind| library_file(name, kind)))),
];

pub(super) fn library_file(name: &OsStr, extension: &str) -> String {
    format!("lib{}.{extension}", name.display())
}

fn protect_inputs(job: &Job) -> Result<()> {
    let mut named = Named::default();
    flags::scan(NAMING, &job.words).try_for_each(|found| found.apply(&mut named))?;
    let places = |name| named.folders.iter().map(move |folder| folder.join(name));
    named.libraries.iter().filter_map(|name| places(name).find(|path| path.is_file())).for_each(inputs::note);
    named.outputs.iter().try_for_each(|path| files::protect_inputs(path))
}

impl Driver {
    pub(super) fn call_tool(&self, job: &Job) -> Step<()> {
        protect_inputs(job)?;
        // A linker removes what has its output's name, even a link, and cannot write to a pipe.
        let is_plain = |path: &&Path| matches!(Destination::of(path), Destination::File(file) if file == *path);
        let Some(output) = job.path("-o").filter(|path| !is_plain(path)) else { return run(job) };
        let (mut job, draft) = (job.clone(), self.scratch.path().join("linked"));
        job.set_path("-o", &draft);
        run(&job)?;
        let mode = fs::metadata(&draft).map(|file| file.permissions());
        deliver(&draft, output)?;
        if let (Ok(mode), Destination::File(file)) = (mode, Destination::of(output)) {
            fs::set_permissions(file, mode).map_err(|why| files::unwritable(output, &why))?;
        }
        Ok(())
    }
}
