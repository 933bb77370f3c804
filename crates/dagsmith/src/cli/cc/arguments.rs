//! The user's command line. clang works out what it means; we only take out our own flags, and tell files from values.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use base::{Diagnostic, Result, Source};

use crate::cli::flags::word_of;

/// The flags whose value is the next word.
#[rustfmt::skip]
const WITH_VALUE: &[&str] = &[
    "--config", "--define-macro", "--entry", "--for-linker", "--force-link", "--imacros", "--include",
    "--include-directory", "--language", "--library-directory", "--output", "--param", "--serialize-diagnostics",
    "--specs", "--std", "--sysroot", "--undefine-macro", "-A", "-B", "-D", "-F", "-G", "-I", "-L", "-MF", "-MJ", "-MQ",
    "-MT", "-T", "-Tbss", "-Tdata", "-Ttext", "-U", "-Xanalyzer", "-Xassembler", "-Xclang", "-Xlinker",
    "-Xpreprocessor", "-arch", "-cxx-isystem", "-dependency-dot", "-dependency-file", "-dumpdir", "-e",
    "-fdebug-compilation-dir", "-idirafter", "-imacros", "-include", "-include-pch", "-iprefix", "-iquote", "-isysroot",
    "-isystem", "-isystem-after", "-ivfsoverlay", "-iwithprefix", "-iwithprefixbefore", "-iwithsysroot", "-l", "-meabi",
    "-mllvm", "-mthread-model", "-o", "-resource-dir", "-rpath", "-serialize-diagnostics", "-specs", "-u",
    "-working-directory", "-x", "-z",
];
/// A response file may name another, but not this deeply.
const DEEPEST: u32 = 32;

/// A file, a flag, or a flag and its value.
pub(super) struct Argument(pub Vec<OsString>);

impl Argument {
    pub fn file(&self) -> Option<&Path> {
        let word = &self.0[0];
        (word == "-" || !word.as_encoded_bytes().starts_with(b"-")).then_some(word.as_ref())
    }

    /// What it hands to another tool, as `-Wl,a,b` and `-Xlinker a` do.
    pub fn forwarded(&self, list: &str, single: &str) -> Option<Vec<OsString>> {
        match &self.0[..] {
            [flag, value] if flag == single => Some(vec![value.clone()]),
            [flag] => {
                let words = flag.as_encoded_bytes().strip_prefix(list.as_bytes())?;
                Some(words.split(|&byte| byte == b',').map(word_of).collect())
            }
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Arguments {
    /// For clang, in order.
    pub list: Vec<Argument>,
    pub target: Option<std::path::PathBuf>,
    pub cpu: Option<String>,
}

impl Arguments {
    pub fn parse(words: Vec<OsString>) -> Result<Self> {
        let (mut parsed, mut words) = (Self::default(), expand(words, 0)?.into_iter());
        while let Some(word) = words.next() {
            let text = word.to_string_lossy().into_owned();
            let mut value = |joined: &str| match joined {
                "" => words.next().ok_or_else(|| Diagnostic::error(format!("`{text}` needs a value"))),
                _ => Ok(OsString::from(joined)),
            };
            match text.split_once('=').filter(|_| text.starts_with("--")).unwrap_or((&text, "")) {
                ("--target" | "-target", joined) => parsed.target = Some(value(joined)?.into()),
                ("--cpu", joined) => parsed.cpu = Some(value(joined)?.to_string_lossy().into()),
                // Objects hold machine code only.
                _ if text.starts_with("-flto") || text == "-ffat-lto-objects" => {}
                _ if WITH_VALUE.contains(&&*text) => parsed.list.push(Argument(vec![word, value("")?])),
                _ => parsed.list.push(Argument(vec![word])),
            }
        }
        parsed.separate_assembler_options();
        Ok(parsed)
    }

    /// clang only takes `--defsym` in one spelling, and alone in its list.
    fn separate_assembler_options(&mut self) {
        let mut words = self.for_assembler().collect::<Vec<_>>().into_iter();
        self.list.retain(|argument| argument.forwarded("-Wa,", "-Xassembler").is_none());
        while let Some(word) = words.next() {
            let definition = match word.to_string_lossy().trim_start_matches('-').strip_prefix("defsym") {
                Some("") => words.next(),
                rest => rest.and_then(|rest| rest.strip_prefix('=')).map(OsString::from),
            };
            self.list.push(Argument(match definition {
                Some(definition) => vec![["-Wa,-defsym,".into(), definition].into_iter().collect()],
                None => vec!["-Xassembler".into(), word],
            }));
        }
    }

    pub fn words(&self) -> impl Iterator<Item = &OsString> {
        self.list.iter().flat_map(|argument| &argument.0)
    }

    pub fn has(&self, flag: impl AsRef<OsStr>) -> bool {
        self.list.iter().any(|argument| argument.0[0] == flag.as_ref())
    }

    /// The value of the last such flag, whether or not it is joined to it.
    pub fn value(&self, name: &str) -> Option<OsString> {
        self.list.iter().rev().find_map(|Argument(words)| {
            let joined = words[0].as_encoded_bytes().strip_prefix(name.as_bytes())?;
            Some(words.get(1).cloned().unwrap_or_else(|| word_of(joined)))
        })
    }

    pub fn for_assembler(&self) -> impl Iterator<Item = OsString> {
        self.list.iter().filter_map(|argument| argument.forwarded("-Wa,", "-Xassembler")).flatten()
    }
}

pub(super) fn starts_with_any(word: &OsStr, starts: &[&str]) -> bool {
    starts.iter().any(|start| word.as_encoded_bytes().starts_with(start.as_bytes()))
}

/// Replaces each `@file` by the words in the file, if there is such a file.
fn expand(words: Vec<OsString>, depth: u32) -> Result<Vec<OsString>> {
    let mut all = Vec::new();
    for word in words {
        match word.to_str().and_then(|word| Source::read(word.strip_prefix('@')?.as_ref()).ok()) {
            Some(_) if depth == DEEPEST => {
                return Err(Diagnostic::error(format!("{} includes itself", word.display())));
            }
            Some(file) => all.extend(expand(split(&file.bytes), depth + 1)?),
            None => all.push(word),
        }
    }
    Ok(all)
}

/// Splits at blanks that are neither in quotes nor after a backslash.
pub(super) fn split(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quote, mut bytes) = (Vec::new(), None::<Vec<u8>>, None, text.iter().copied());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => (quote, word) = (Some(byte), Some(word.unwrap_or_default())),
            _ if byte.is_ascii_whitespace() && quote.is_none() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(|word| word_of(&word)).collect()
}
