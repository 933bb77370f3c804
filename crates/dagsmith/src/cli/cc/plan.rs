//! The jobs that clang would run for a command line, as `clang -###` prints them.
//!
//! Aliases, negations, defaults and configuration files are resolved there, and every file has its final name.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Output};

use mc::Format;

use super::arguments::split;

/// How the lines start with which clang introduces itself, after that of its version.
const BANNER: [&str; 8] = [
    "Target: ",
    "Thread model: ",
    "InstalledDir: ",
    "Build config: ",
    "Configuration file: ",
    "System configuration file directory: ",
    "User configuration file directory: ",
    " (in-process)",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// clang itself, up to anything but machine code.
    FrontEnd,
    /// The same, and then its back end.
    Compile(Format),
    Assemble,
    /// Another program, such as the linker.
    Tool,
}

#[derive(Clone)]
pub(super) struct Job {
    pub program: OsString,
    pub words: Vec<OsString>,
}

impl Job {
    pub fn kind(&self) -> Kind {
        match self.words.first().and_then(|mode| mode.to_str()) {
            Some("-cc1as") => Kind::Assemble,
            Some("-cc1") if self.has("-emit-llvm") || self.has("-emit-llvm-bc") => Kind::FrontEnd,
            Some("-cc1") if self.has("-emit-obj") => Kind::Compile(Format::Object),
            Some("-cc1") if self.has("-S") => Kind::Compile(Format::Assembly),
            Some("-cc1") => Kind::FrontEnd,
            _ => Kind::Tool,
        }
    }

    pub fn has(&self, flag: &str) -> bool {
        self.words.iter().any(|word| word == flag)
    }

    /// Of a job of clang's own.
    pub fn input(&self) -> &Path {
        self.words.last().map_or(Path::new(""), Path::new)
    }

    fn position_after(&self, flag: &str) -> Option<usize> {
        self.words.windows(2).rposition(|pair| pair[0] == flag).map(|at| at + 1)
    }

    /// The file that follows a flag.
    pub fn path(&self, flag: &str) -> Option<&Path> {
        self.position_after(flag).map(|at| Path::new(&self.words[at]))
    }

    pub fn set_path(&mut self, flag: &str, path: &Path) {
        self.position_after(flag).into_iter().for_each(|at| self.words[at] = path.into());
    }

    /// Removes each such flag, with the word that follows it.
    pub fn remove(&mut self, flag: &str) {
        while let Some(at) = self.position_after(flag) {
            self.words.drain(at - 1..=at);
        }
    }

    pub fn command(&self) -> Command {
        let start = if self.kind() == Kind::Tool { |program| Command::new(program) } else { crate::clang::command };
        let mut command = start(Path::new(&self.program));
        command.args(&self.words);
        command
    }
}

pub(super) struct Plan {
    pub jobs: Vec<Job>,
    /// The errors and warnings about the command line.
    pub messages: Vec<u8>,
    pub printed: Output,
}

impl Plan {
    pub fn read(printed: Output) -> Self {
        let is_message = |line: &&[u8]| !is_job(line) && !is_banner(&String::from_utf8_lossy(line));
        let messages = lines(&printed.stderr).filter(is_message).flatten().copied().collect();
        Self { jobs: jobs_in(&printed.stderr), messages, printed }
    }

    /// The status alone does not tell, for clang 14 to 17.
    pub fn has_failed(&self) -> bool {
        !self.printed.status.success() || String::from_utf8_lossy(&self.messages).contains("error: ")
    }
}

/// The jobs that clang's driver has printed or logged.
pub(super) fn jobs_in(text: &[u8]) -> Vec<Job> {
    let commands = lines(text).filter(|line| is_job(line)).map(split);
    commands.map(|mut words| Job { program: words.remove(0), words }).collect()
}

fn lines(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || rest.split_off(..line_length(rest, is_job(rest))).filter(|line| !line.is_empty()))
}

fn is_job(line: &[u8]) -> bool {
    line.starts_with(b" \"")
}

fn is_banner(line: &str) -> bool {
    line.contains("clang version ") || BANNER.iter().any(|start| line.starts_with(start))
}

/// A job's words are in quotes, and may hold line ends.
fn line_length(text: &[u8], is_job: bool) -> usize {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let end = text.iter().position(|&byte| {
        is_quoted ^= is_job && byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        byte == b'\n' && !is_quoted
    });
    end.map_or(text.len(), |end| end + 1)
}
