//! The files of one evaluation, how they are found, and places in them.
//!
//! The files lie end to end in one space of offsets, so that a bare [`Span`] names its file too.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use base::{Diagnostic, Location, Result, Source, Span};

/// Finds the file that an `include` names.
pub trait Includes: Sync {
    /// The file `name`, as the source at `from` means it, or `None` if there is no such file.
    fn find(&self, name: &str, from: &Path) -> Result<Option<Source>>;

    /// Whether a file gives up any of its names to a later file that defines it too.
    fn is_prelude(&self, _source: &Source) -> bool {
        false
    }
}

/// Looks on disk: beside the including file, then in each of these folders, then in the current one.
#[derive(Clone, Debug, Default)]
pub struct SearchPath(pub Vec<PathBuf>);

impl Includes for SearchPath {
    fn find(&self, name: &str, from: &Path) -> Result<Option<Source>> {
        let listed = self.0.iter().map(PathBuf::as_path);
        let folders = from.parent().into_iter().chain(listed).chain([Path::new("")]);
        folders.map(|folder| folder.join(name)).find(|path| path.is_file()).map(|path| Source::read(&path)).transpose()
    }
}

/// The span of what was not written anywhere.
pub(crate) const NOWHERE: Span = Span { start: 0, end: 0 };

pub(crate) struct File {
    pub source: Source,
    /// The offset of the first byte.
    pub base: u32,
    is_prelude: bool,
    line_starts: OnceLock<Vec<u32>>,
}

#[derive(Default)]
pub(crate) struct Files(Vec<File>);

impl Files {
    /// The offset that the next file gets. A gap keeps the end of one file apart from the start of the next.
    pub fn end(&self) -> usize {
        self.0.last().map_or(0, |file| file.base as usize + file.source.bytes.len()) + 1
    }

    pub fn add(&mut self, source: Source, is_prelude: bool) {
        self.0.push(File { source, base: self.end() as u32, is_prelude, line_starts: OnceLock::new() });
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.0.iter().map(|file| &file.source)
    }

    pub fn is_in_prelude(&self, span: Span) -> bool {
        self.place(span).file.is_prelude
    }

    pub fn place(&self, span: Span) -> Place<'_> {
        let file = &self.0[self.0.partition_point(|file| file.base <= span.start).saturating_sub(1)];
        let [start, end] = [span.start, span.end].map(|offset| offset.saturating_sub(file.base));
        Place { file, span: Span { start, end } }
    }
}

/// Some text in a file. It is cheap to keep, unlike the [`Location`] that it yields.
#[derive(Clone, Copy)]
pub struct Place<'r> {
    file: &'r File,
    span: Span,
}

impl<'r> Place<'r> {
    pub fn file(self) -> &'r str {
        &self.file.source.name
    }

    /// Counts from 1, and takes logarithmic time.
    pub fn line(self) -> u32 {
        let starts = self
            .file
            .line_starts
            .get_or_init(|| base::line_ends(&self.file.source.bytes).map(|newline| newline as u32 + 1).collect());
        starts.partition_point(|&start| start <= self.span.start) as u32 + 1
    }

    /// Takes time in proportion to the file: it is meant for messages.
    pub fn location(self) -> Location {
        self.file.source.locate(self.span)
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.location())
    }
}
