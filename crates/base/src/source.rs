//! Input text, and places in it.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Result, inputs};

/// Longer lines are located but not quoted.
const LONGEST_EXCERPT: usize = 4000;

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// One character, for a caller that only kept an offset.
    pub fn at(offset: u32) -> Self {
        Self { start: offset, end: offset.saturating_add(1) }
    }
}

/// Where the last byte of each line is. A line ends with LF, CR LF or CR.
pub fn line_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"))
}

/// A named input. Its bytes need not be UTF-8, and are fewer than 2^32.
#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub bytes: Vec<u8>,
    /// The file that it was read from, which its name may not spell exactly.
    path: Option<PathBuf>,
}

impl Source {
    pub const STANDARD_INPUT: &str = "-";

    /// Drops a byte-order mark.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let mut bytes = bytes.into();
        if bytes.starts_with(b"\xef\xbb\xbf") {
            bytes.drain(..3);
        }
        Self { name: name.into(), bytes, path: None }
    }

    /// What the files that it includes lie beside.
    pub fn path(&self) -> &Path {
        self.path.as_deref().unwrap_or(self.name.as_ref())
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::read_exactly(path).map(Self::into_text)
    }

    /// Like [`Self::read`], but [`Self::STANDARD_INPUT`] is that.
    pub fn read_or_take(path: &Path) -> Result<Self> {
        Self::read_or_take_exactly(path).map(Self::into_text)
    }

    fn into_text(self) -> Self {
        Self { path: self.path, ..Self::new(self.name, self.bytes) }
    }

    fn read_exactly(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let unreadable = |why: String| Diagnostic::error(format!("cannot read {name}: {why}"));
        if std::fs::metadata(path).is_ok_and(|file| file.len() >= u64::from(u32::MAX)) {
            return Err(unreadable("the limit for an input is 4 GiB".into()));
        }
        let bytes = inputs::read(path).map_err(|why| unreadable(why.to_string()))?;
        Ok(Self { name, bytes, path: Some(path.into()) })
    }

    /// For what is no text, and may start with any bytes.
    pub fn read_or_take_exactly(path: &Path) -> Result<Self> {
        if path != Self::STANDARD_INPUT {
            return Self::read_exactly(path);
        }
        inputs::note("/dev/stdin");
        let mut bytes = Vec::new();
        match std::io::stdin().take(u32::MAX.into()).read_to_end(&mut bytes) {
            Ok(len) if len < u32::MAX as usize => Ok(Self { name: "<stdin>".into(), bytes, path: None }),
            Ok(_) => Err(Diagnostic::error("cannot read standard input: the limit for an input is 4 GiB")),
            Err(why) => Err(Diagnostic::error(format!("cannot read standard input: {why}"))),
        }
    }

    /// Takes time in proportion to the offset: it is meant for messages.
    pub fn locate(&self, span: Span) -> Location {
        let start = (span.start as usize).min(self.bytes.len());
        let earlier = line_ends(&self.bytes).take_while(|&end| end < start);
        let (line, line_start) = earlier.fold((1, 0), |(line, _), end| (line + 1, end + 1));
        let line_end = memchr::memchr2(b'\n', b'\r', &self.bytes[start..]).map_or(self.bytes.len(), |at| start + at);
        let end = (span.end as usize).clamp(start, line_end);
        let [before, marked, after] =
            [line_start..start, start..end, end..line_end].map(|part| String::from_utf8_lossy(&self.bytes[part]));
        let quoted = line_end - line_start <= LONGEST_EXCERPT;
        Location {
            file: self.name.clone(),
            line,
            column: before.chars().count() as u32 + 1,
            excerpt: if quoted { format!("{before}{marked}{after}") } else { String::new() },
            marked: if quoted { Span::new(before.len(), before.len() + marked.len()) } else { Span::default() },
        }
    }

    /// An error at `span`.
    pub fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.locate(span))
    }
}

/// A place that can be shown without its [`Source`]. Lines and columns count from 1; line 0 is the whole file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// The text of the line, or nothing if it is not to be quoted.
    pub excerpt: String,
    /// The bytes of `excerpt` to underline.
    pub marked: Span,
}

impl Location {
    /// For a file that has no lines.
    pub fn of_file(name: &str) -> Self {
        Self { file: name.into(), ..Self::default() }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.line == 0 {
            return f.write_str(&self.file);
        }
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}
