//! The options that stand for a linker script, or for a line of one. `link` and `cc` share them.

use std::ffi::OsStr;
use std::path::PathBuf;

use ::link::{Input, Script};
use base::{Diagnostic, Result};
use target::Target;

use super::files;

/// The libraries that the runtime stands for.
const IN_RUNTIME: [&str; 8] = ["c", "m", "gcc", "nosys", "stdc++", "supc++", "c_nano", "stdc++_nano"];

pub(super) fn is_in_runtime(library: &OsStr) -> bool {
    IN_RUNTIME.iter().any(|known| library == *known)
}

#[derive(clap::Args, Default)]
pub(super) struct ScriptOptions {
    /// A linker script, in the language of GNU ld
    #[arg(short = 'T', long = "script", value_name = "FILE")]
    pub scripts: Vec<PathBuf>,
    /// A folder in which to look for the files that a script names
    #[arg(short = 'L', long = "library-path", value_name = "DIR")]
    pub folders: Vec<PathBuf>,
    /// Define a symbol, as a line of a script would
    #[arg(long = "defsym", value_name = "NAME=VALUE")]
    pub symbols: Vec<String>,
    /// Put an output section at an address, which is in hexadecimal
    #[arg(long = "section-start", value_name = "NAME=ADDRESS")]
    pub starts: Vec<String>,
}

impl ScriptOptions {
    /// Also gives the objects and archives that the scripts name.
    pub fn read(&self, target: &Target) -> Result<(Script, Vec<Input>)> {
        let (mut script, mut inputs) = (Script::default(), Vec::new());
        script.folders.clone_from(&self.folders);
        script.starts = self.starts.iter().map(|text| start(text)).collect::<Result<_>>()?;
        self.symbols.iter().try_for_each(|text| script.define(text))?;
        for path in &self.scripts {
            let found = path.to_str().filter(|_| !path.exists()).and_then(|name| script.find(name));
            script.read(files::read(found.as_ref().unwrap_or(path))?)?;
        }
        for name in &script.files {
            let file = name.text.strip_prefix("-l").map_or(name.text.clone(), |library| format!("lib{library}.a"));
            let library = file.strip_prefix("lib").and_then(|rest| rest.strip_suffix(".a"));
            match script.find(&file) {
                Some(path) => inputs.extend(Input::read(&files::read(&path)?, target)?),
                None if library.is_some_and(|it| is_in_runtime(it.as_ref())) => {}
                None => return Err(script.error(name.site, format!("cannot find {file}"))),
            }
        }
        Ok((script, inputs))
    }
}

fn start(text: &str) -> Result<(String, u64)> {
    let (name, digits) = text.split_once('=').unwrap_or((text, ""));
    let address = u64::from_str_radix(digits.strip_prefix("0x").unwrap_or(digits), 16);
    let wrong =
        |_| Diagnostic::error(format!("the start of `{name}` must be an address in hexadecimal, not `{digits}`"));
    Ok((name.into(), address.map_err(wrong)?))
}
