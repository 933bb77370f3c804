//! Tables of another tool's flags: each takes effect, is harmless, or is refused. `docs/flags.md` is made from them.
//!
//! A pattern is a word in which one `*` stands for any text. A second word is for the flag's value, which is the next
//! word or follows `=`. The first row with a pattern that fits counts.

use std::ffi::{OsStr, OsString};

use base::{Diagnostic, Result};

/// Gets the flag's value, or else the text of the `*`.
pub(super) type Action<S> = fn(&mut S, &OsStr);

pub(super) enum Effect<S> {
    Takes(Action<S>),
    Harmless,
    Refused,
}

pub(super) struct Row<S> {
    /// What a user writes, with `, ` between the choices. Empty if that is the patterns.
    typed: &'static str,
    /// With `, ` between them.
    patterns: &'static str,
    pub effect: Effect<S>,
    /// What it does, why it is harmless, or why it is refused. The docs leave out a row without any.
    pub text: &'static str,
}

pub(super) const fn takes<S>(patterns: &'static str, text: &'static str, action: Action<S>) -> Row<S> {
    Row { typed: "", patterns, effect: Effect::Takes(action), text }
}

pub(super) const fn harmless<S>(patterns: &'static str, text: &'static str) -> Row<S> {
    Row { typed: "", patterns, effect: Effect::Harmless, text }
}

pub(super) const fn refused<S>(patterns: &'static str, text: &'static str) -> Row<S> {
    Row { typed: "", patterns, effect: Effect::Refused, text }
}

impl<S> Row<S> {
    /// For a flag that clang respells on its way to us.
    pub const fn typed(self, typed: &'static str) -> Self {
        Self { typed, ..self }
    }

    pub fn spellings(&self) -> impl Iterator<Item = &'static str> {
        if self.typed.is_empty() { self.patterns } else { self.typed }.split(", ")
    }
}

/// A flag with its value, or another word.
pub(super) struct Found<'a, S: 'static> {
    pub words: &'a [OsString],
    pub row: Option<&'static Row<S>>,
    value: OsString,
}

impl<S> Found<'_, S> {
    pub fn apply(&self, settings: &mut S) -> Result<()> {
        let Some(row) = self.row else { return Ok(()) };
        match row.effect {
            Effect::Takes(action) => action(settings, &self.value),
            Effect::Harmless => {}
            Effect::Refused => {
                let words = self.words.join(OsStr::new(" "));
                let error = Diagnostic::error(format!("`{}` is not supported", words.display())).note(row.text);
                let typed = row.spellings().collect::<Vec<_>>().join("`, `");
                return Err(if row.typed.is_empty() { error } else { error.note(format!("it comes from `{typed}`")) });
            }
        }
        Ok(())
    }
}

/// Cuts a command line into its flags, each with its row.
pub(super) fn scan<'a, S>(table: &'static [Row<S>], mut rest: &'a [OsString]) -> impl Iterator<Item = Found<'a, S>> {
    let of_row = |row: &'static Row<S>| row.patterns.split(", ").filter(|it| !it.is_empty()).map(move |it| (it, row));
    let patterns: Vec<_> = table.iter().flat_map(of_row).collect();
    std::iter::from_fn(move || {
        let (word, next) = (rest.first()?, rest.get(1));
        let found = patterns.iter().find_map(|&(pattern, row)| Some((fit(pattern, word, next)?, Some(row))));
        let ((count, value), row) = found.unwrap_or(((1, OsString::new()), None));
        Some(Found { words: rest.split_off(..count)?, row, value })
    })
}

/// How many words the pattern takes, and their value.
fn fit(pattern: &str, word: &OsStr, next: Option<&OsString>) -> Option<(usize, OsString)> {
    let word = word.as_encoded_bytes();
    let Some((name, value)) = pattern.split_once(' ') else { return Some((1, capture(pattern, word)?)) };
    match word.strip_prefix(name.as_bytes())? {
        [] => Some((2, capture(value, next?.as_encoded_bytes())?)),
        [b'=', joined @ ..] => Some((1, capture(value, joined)?)),
        _ => None,
    }
}

fn capture(pattern: &str, word: &[u8]) -> Option<OsString> {
    match pattern.split_once('*') {
        Some((start, end)) => word.strip_prefix(start.as_bytes())?.strip_suffix(end.as_bytes()).map(word_of),
        None => (word == pattern.as_bytes()).then(OsString::new),
    }
}

/// The names of files need not be UTF-8.
pub(super) fn word_of(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use clap::Args;

    use super::*;
    use crate::cli::{cc, llc};

    const OPENING: &str = "# Flags\n\n\
        Each flag of [`cc`, `c++` and `llc`](builds.md) takes effect, is harmless, or is an error. A `*` stands for any\n\
        text. This page is made from the tables that those commands read.\n\n\
        ## Compiling and assembling\n\n\
        A flag that is not listed here is for clang's front end and optimizer, and reaches dagsmith as [IR](ir.md).\n";
    const LINKING: &str = "\n## Linking for a bare machine\n\n\
        The linker's own flags go after `-Wl,` or `-Xlinker`. On a hosted target, every flag goes to the system's linker.\n";

    fn tables<S>(page: &mut String, table: &[Row<S>]) {
        let heading = |row: &Row<S>| match row.effect {
            Effect::Takes(_) => 0,
            Effect::Harmless => 1,
            Effect::Refused => 2,
        };
        for (kind, title) in ["implemented | effect", "harmless | why", "refused | why"].into_iter().enumerate() {
            let rows = table.iter().filter(|row| heading(row) == kind && !row.text.is_empty());
            for (index, row) in rows.enumerate() {
                page.extend((index == 0).then(|| format!("\n| {title} |\n|---|---|\n")));
                writeln!(page, "| `{}` | {} |", row.spellings().collect::<Vec<_>>().join("`, `"), row.text).unwrap();
            }
        }
    }

    #[test]
    fn the_docs_list_every_flag() {
        let mut page = OPENING.to_owned();
        tables(&mut page, cc::COMPILER_FLAGS);
        page.push_str(LINKING);
        tables(&mut page, cc::LINKER_FLAGS);
        page.push_str("\n## llc\n\nAny other flag is an error.\n\n| implemented | effect |\n|---|---|\n");
        for flag in llc::Llc::augment_args(clap::Command::new("llc")).get_arguments().filter(|it| !it.is_positional()) {
            let name = flag.get_long().map(String::from).or(flag.get_short().map(String::from)).unwrap();
            writeln!(page, "| `-{name}` | {} |", flag.get_help().unwrap()).unwrap();
        }
        tables(&mut page, llc::HARMLESS);
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/flags.md");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, &page).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == page, "run `UPDATE_DOCS=1 cargo test every_flag`");
    }
}
