//! Finding and loading descriptions.

use std::path::{Path, PathBuf};

use base::{Diagnostic, Result, Source};
use tablegen::{Includes, Records, SearchPath};
use target::{FeatureSet, Target};

use crate::bundle::{Bundle, PREFIX};

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// A description that was compiled with the program.
pub(crate) struct BuiltIn {
    pub name: &'static str,
    pub triples: &'static [&'static str],
    /// Empty if the description has an error.
    tables: &'static [u8],
    outline: &'static [u8],
}

impl BuiltIn {
    pub fn all() -> &'static [Self] {
        BUILT_INS
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        BUILT_INS.iter().find(|built_in| built_in.name == name).ok_or_else(|| {
            let names = BUILT_INS.iter().map(|built_in| built_in.name);
            Diagnostic::error(format!("unknown target `{name}`")).suggest(name, names).note(choices())
        })
    }

    /// The one for a triple's architecture. One that is named after it comes first.
    pub fn for_triple(triple: &str) -> Result<&'static Self> {
        let architecture = |triple: &str| triple.split('-').next().unwrap_or_default().to_owned();
        require_known_system(triple)?;
        let wanted = architecture(triple);
        let takes_it = |built_in: &&Self| built_in.triples.iter().any(|triple| architecture(triple) == wanted);
        let found = Self::named(&wanted).ok().or_else(|| BUILT_INS.iter().find(takes_it));
        found.ok_or_else(|| Diagnostic::error(format!("no built-in target is for `{triple}`")).note(choices()))
    }

    pub fn load(&self) -> Result<Target> {
        match self.tables {
            [] => target_compiler::compile(&DESCRIPTIONS.evaluate(self.name)?),
            tables => Target::from_embedded(tables),
        }
    }

    /// Its [outline](Target::outline), which is ready at once, if it is sound and has an operating system.
    pub fn hosted_outline(&self) -> Option<Target> {
        Target::from_embedded(self.outline).ok().filter(|outline| outline.object.is_hosted)
    }
}

/// The words of a triple, without their versions, that leave the conventions and the objects of System V as they are.
const SYSTEM_V: [&str; 22] = [
    "",
    "dragonfly",
    "eabi",
    "elf",
    "freebsd",
    "generic",
    "gnu",
    "haiku",
    "hermit",
    "hurd",
    "illumos",
    "linux",
    "musl",
    "netbsd",
    "none",
    "pc",
    "redox",
    "rtems",
    "sgx",
    "solaris",
    "uclibc",
    "unknown",
];
/// The other systems that a triple may name in the place of its vendor.
const OTHER_SYSTEMS: [&str; 8] = ["android", "cygwin", "darwin", "macos", "mingw", "openbsd", "uefi", "win"];

fn require_known_system(triple: &str) -> Result<()> {
    let words: Vec<&str> = triple.split('-').collect();
    let is_known = |&(position, word): &(usize, &&str)| {
        let is_vendor = position == 1 && words.len() > 2 && !OTHER_SYSTEMS.iter().any(|it| word.starts_with(it));
        is_vendor || SYSTEM_V.contains(&word.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.'))
    };
    let Some((_, word)) = words.iter().enumerate().skip(1).find(|it| !is_known(it)) else { return Ok(()) };
    Err(Diagnostic::error(format!("dagsmith does not support `{word}`, in the triple `{triple}`"))
        .note("it makes ELF objects with the conventions of System V; to get those all the same, give `--target` a built-in name"))
}

/// Fails unless the triple is one for this target.
pub(crate) fn require_triple(target: &Target, triple: &str) -> Result<()> {
    if !target.triples.iter().any(|own| own.split('-').next() == triple.split('-').next()) {
        return Err(Diagnostic::error(format!("target `{}` makes no code for `{triple}`", target.name)));
    }
    require_known_system(triple)
}

fn choices() -> String {
    let names: Vec<_> = BUILT_INS.iter().map(|built_in| built_in.name).collect();
    format!("`--target` takes the path of a .td file, or one of: {}", names.join(", "))
}

/// Looks on disk, and then among the built-in files.
///
/// The prelude must match the program, so a copy that came along with a description is passed over.
pub(crate) struct WithPrelude(pub SearchPath);

impl Includes for WithPrelude {
    fn find(&self, name: &str, from: &Path) -> Result<Option<Source>> {
        let on_disk = if from.to_string_lossy().starts_with(PREFIX) || name == "prelude.td" {
            None
        } else {
            self.0.find(name, from)?
        };
        on_disk.map_or_else(|| DESCRIPTIONS.find(name, from), |source| Ok(Some(source)))
    }

    /// So a description still loads when the prelude gains one of its names.
    fn is_prelude(&self, source: &Source) -> bool {
        source.name.strip_prefix(PREFIX).is_some_and(|path| path.starts_with("prelude"))
    }
}

pub(crate) fn is_path(name: &Path) -> bool {
    let name = name.to_string_lossy();
    name == Source::STANDARD_INPUT || name.ends_with(".td") || name.contains(std::path::is_separator)
}

/// The records of a built-in target or of a `.td` file.
pub(crate) fn records(name: &Path, folders: &[PathBuf], macros: &[String]) -> Result<Records> {
    if !is_path(name) {
        return DESCRIPTIONS.evaluate(BuiltIn::named(&name.to_string_lossy())?.name);
    }
    tablegen::parse_all(vec![Source::read_or_take(name)?], &WithPrelude(SearchPath(folders.to_vec())), macros)
}

/// The target that a text describes, with what is derived from its semantics.
pub(crate) fn compile(source: Source, folders: &[PathBuf], warn: impl FnMut(&Diagnostic)) -> Result<Target> {
    crate::derived::compile(source, &WithPrelude(SearchPath(folders.to_vec())), warn)
}

/// A built-in target, or the one that a `.td` file describes. `warn` gets what its `dump` statements print.
pub(crate) fn load(name: &Path, folders: &[PathBuf], warn: impl FnMut(&Diagnostic)) -> Result<Target> {
    if !is_path(name) {
        return BuiltIn::named(&name.to_string_lossy())?.load();
    }
    compile(Source::read_or_take(name)?, folders, warn)
}

/// The text of a description to start from.
pub(crate) fn starter(template: &str, name: &str) -> Result<String> {
    let template = DESCRIPTIONS
        .source(&format!("templates/{template}.td"))
        .ok_or_else(|| Diagnostic::error("this build has no template"))?;
    Ok(String::from_utf8_lossy(&template.bytes).replace("@NAME@", name))
}

/// The features of a CPU, or else of the target's default one.
pub(crate) fn features(target: &Target, cpu: Option<&str>) -> Result<FeatureSet> {
    match cpu {
        None => Ok(target.features.default),
        Some("native") => crate::host::features(target),
        Some(cpu) => target.features.of_processor(cpu),
    }
}
