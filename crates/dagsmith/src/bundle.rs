//! Files that are part of the program. The build script uses this module too.

use base::{Diagnostic, Result, Source};
use tablegen::{Includes, Records};

/// What the name of a bundled file starts with in messages.
pub(crate) const PREFIX: &str = "<built-in>/";

/// Paths, with `/` between their parts, and contents.
#[derive(Clone, Copy)]
pub(crate) struct Bundle<'a>(pub &'a [(&'a str, &'a [u8])]);

impl Bundle<'_> {
    pub fn source(self, path: &str) -> Option<Source> {
        self.0.iter().find(|(name, _)| *name == path).map(|(_, bytes)| Source::new(format!("{PREFIX}{path}"), *bytes))
    }

    /// The records of `NAME.td`.
    pub fn evaluate(self, name: &str) -> Result<Records> {
        let source = self.source(&format!("{name}.td"));
        tablegen::parse(source.ok_or_else(|| Diagnostic::error(format!("unknown target `{name}`")))?, &self)
    }
}

impl Includes for Bundle<'_> {
    fn find(&self, name: &str, from: &std::path::Path) -> Result<Option<Source>> {
        let folder = from.to_str().and_then(|path| path.strip_prefix(PREFIX)?.rsplit_once('/'));
        Ok(folder.and_then(|(folder, _)| self.source(&format!("{folder}/{name}"))).or_else(|| self.source(name)))
    }
}
