//! What a C compiler's command line asks for. Whatever does not concern us is kept, in order, for clang.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use base::{Diagnostic, Result};

/// The flags whose value is the next word.
const WITH_VALUE: &[&str] = &[
    "--config",
    "--include",
    "--param",
    "--serialize-diagnostics",
    "--sysroot",
    "-A",
    "-B",
    "-D",
    "-F",
    "-I",
    "-L",
    "-MF",
    "-MJ",
    "-MQ",
    "-MT",
    "-T",
    "-U",
    "-Xassembler",
    "-Xclang",
    "-Xlinker",
    "-Xpreprocessor",
    "-e",
    "-idirafter",
    "-imacros",
    "-include",
    "-include-pch",
    "-iprefix",
    "-iquote",
    "-isysroot",
    "-isystem",
    "-isystem-after",
    "-iwithprefix",
    "-iwithprefixbefore",
    "-l",
    "-mllvm",
    "-resource-dir",
    "-rpath",
    "-u",
    "-z",
];
const SOURCE_EXTENSIONS: [&str; 9] = ["c", "i", "cc", "cp", "cpp", "cxx", "c++", "C", "ii"];
/// A response file may name another, but not this deeply.
const DEEPEST: u32 = 32;

/// Where to stop. The earliest that is asked for counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// Anywhere before the back end.
    FrontEnd,
    Assembly,
    Object,
    #[default]
    Program,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// What clang turns into IR.
    Source,
    Assembly {
        is_preprocessed: bool,
    },
    /// For the linker.
    Other,
}

pub(super) struct File {
    pub path: PathBuf,
    /// From `-x`.
    pub language: Option<OsString>,
}

impl File {
    pub fn kind(&self) -> Kind {
        let (language, extension) =
            (self.language.as_ref().and_then(|it| it.to_str()), self.path.extension().and_then(|it| it.to_str()));
        match (language, extension) {
            (Some("assembler"), _) | (None, Some("s")) => Kind::Assembly { is_preprocessed: true },
            (Some("assembler-with-cpp"), _) | (None, Some("S" | "sx")) => Kind::Assembly { is_preprocessed: false },
            (Some(_), _) | (None, Some("ll" | "bc")) => Kind::Source,
            (None, Some(extension)) if SOURCE_EXTENSIONS.contains(&extension) => Kind::Source,
            _ => Kind::Other,
        }
    }

    fn is_header(&self) -> bool {
        match &self.language {
            Some(language) => language.as_encoded_bytes().ends_with(b"-header"),
            None => self.path.extension().is_some_and(|it| ["h", "hh", "hpp", "hxx"].iter().any(|known| it == *known)),
        }
    }

    /// The words that give it to clang.
    pub fn words(&self) -> [OsString; 3] {
        ["-x".into(), self.language.clone().unwrap_or_else(|| "none".into()), self.path.clone().into()]
    }

    /// What is made of it, in the current folder, when no `-o` says otherwise.
    pub fn product(&self, extension: &str) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension(extension)
    }
}

pub(super) enum Word {
    Flag(OsString),
    File(File),
}

#[derive(Default)]
pub(super) struct Arguments {
    pub words: Vec<Word>,
    pub stage: Stage,
    pub output: Option<PathBuf>,
    pub target: Option<String>,
    pub cpu: Option<String>,
}

impl Arguments {
    pub fn parse(words: Vec<OsString>) -> Result<Self> {
        let (mut parsed, mut language, mut words) = (Self::default(), None, expand(words, 0)?.into_iter());
        while let Some(word) = words.next() {
            let text = word.to_string_lossy().into_owned();
            let mut value = |joined: &str| match joined {
                "" => words.next().ok_or_else(|| Diagnostic::error(format!("`{text}` needs a value"))),
                _ => Ok(OsString::from(joined)),
            };
            match text.split_once('=').filter(|_| text.starts_with("--")).unwrap_or((&text, "")) {
                ("--target" | "-target", joined) => parsed.target = Some(value(joined)?.to_string_lossy().into()),
                ("--cpu", joined) => parsed.cpu = Some(value(joined)?.to_string_lossy().into()),
                // Objects hold machine code only.
                _ if text == "-flto" || text.starts_with("-flto=") => {}
                _ if let Some(joined) = text.strip_prefix("-o") => parsed.output = Some(value(joined)?.into()),
                _ if let Some(joined) = text.strip_prefix("-x") => {
                    language = Some(value(joined)?).filter(|it| it != "none")
                }
                _ if WITH_VALUE.contains(&&*text) => parsed.words.extend([word, value("")?].map(Word::Flag)),
                _ if text.starts_with('-') && text != "-" => parsed.words.push(Word::Flag(word)),
                _ => parsed.words.push(Word::File(File { path: word.into(), language: language.clone() })),
            }
        }
        parsed.stage = parsed.stage();
        Ok(parsed)
    }

    fn stage(&self) -> Stage {
        let is_question =
            |flag: &OsString| ["-print-", "--print-", "-dump"].iter().any(|it| flag.to_string_lossy().starts_with(it));
        if self.has(&["-E", "-M", "-MM", "-fsyntax-only", "-emit-llvm", "-###", "--version", "--precompile"])
            || self.flags().any(is_question)
            || self.files().all(File::is_header) && !self.flags().any(|flag| flag.as_encoded_bytes().starts_with(b"-l"))
        {
            return Stage::FrontEnd;
        }
        [("-S", Stage::Assembly), ("-c", Stage::Object)]
            .into_iter()
            .find(|it| self.has(&[it.0]))
            .map_or(Stage::Program, |it| it.1)
    }

    pub fn flags(&self) -> impl DoubleEndedIterator<Item = &OsString> {
        self.words.iter().filter_map(|word| if let Word::Flag(flag) = word { Some(flag) } else { None })
    }

    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.words.iter().filter_map(|word| if let Word::File(file) = word { Some(file) } else { None })
    }

    pub fn has(&self, any: &[&str]) -> bool {
        self.switch(any, &[]).is_some()
    }

    /// Whether the last of these flags is one that turns something on.
    pub fn switch(&self, on: &[&str], off: &[&str]) -> Option<bool> {
        let among = |flag: &OsString, names: &[&str]| names.iter().any(|name| flag == name);
        self.flags().rev().find(|flag| among(flag, on) || among(flag, off)).map(|flag| among(flag, on))
    }

    /// The values of a flag such as `-I`, whether or not they are joined to it.
    pub fn values(&self, name: &str) -> Vec<PathBuf> {
        let mut flags = self.flags().map(|flag| flag.to_string_lossy());
        std::iter::from_fn(|| {
            let joined = flags.find_map(|flag| flag.strip_prefix(name).map(String::from))?;
            Some(if joined.is_empty() { flags.next()?.into_owned() } else { joined }.into())
        })
        .collect()
    }

    /// The files that `-l` names on a bare machine, where the runtime stands for the C library.
    pub fn archives(&self) -> Result<Vec<PathBuf>> {
        let (folders, mut archives) = (self.values("-L"), Vec::new());
        for name in self.values("-l") {
            let file = format!("lib{}.a", name.display());
            match folders.iter().map(|folder| folder.join(&file)).find(|path| path.is_file()) {
                Some(path) => archives.push(path),
                None if ["c", "m", "gcc"].iter().any(|known| name == **known) => {}
                None => return Err(Diagnostic::error(format!("no folder of `-L` has {file}"))),
            }
        }
        Ok(archives)
    }

    /// What makes `-MD` speak of `product`, although clang writes its IR elsewhere.
    pub fn dependency_flags(&self, product: &Path) -> Vec<OsString> {
        let given = |names: &[&str]| {
            self.flags().any(|flag| names.iter().any(|it| flag.as_encoded_bytes().starts_with(it.as_bytes())))
        };
        let mut flags = Vec::new();
        if self.has(&["-MD", "-MMD"]) && !given(&["-MF"]) {
            flags.extend(["-MF".into(), product.with_extension("d").into()]);
        }
        if given(&["-MD", "-MMD", "-Wp,-MD", "-Wp,-MMD"]) && !given(&["-MT", "-MQ"]) {
            flags.extend(["-MQ".into(), product.into()]);
        }
        flags
    }
}

/// Replaces each `@file` by the words in the file, if there is such a file.
fn expand(words: Vec<OsString>, depth: u32) -> Result<Vec<OsString>> {
    let mut all = Vec::new();
    for word in words {
        match word.to_str().and_then(|word| std::fs::read_to_string(word.strip_prefix('@')?).ok()) {
            Some(_) if depth == DEEPEST => {
                return Err(Diagnostic::error(format!("{} includes itself", word.display())));
            }
            Some(text) => all.extend(expand(split(&text), depth + 1)?),
            None => all.push(word),
        }
    }
    Ok(all)
}

/// Splits at blanks that are neither in quotes nor after a backslash.
fn split(text: &str) -> Vec<OsString> {
    let (mut words, mut word, mut quote, mut letters) = (Vec::new(), None::<String>, None, text.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => word.get_or_insert_default().extend(letters.next()),
            _ if quote == Some(letter) => quote = None,
            '"' | '\'' if quote.is_none() => (quote, word) = (Some(letter), Some(word.unwrap_or_default())),
            _ if letter.is_whitespace() && quote.is_none() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.into_iter().chain(word).map(OsString::from).collect()
}
