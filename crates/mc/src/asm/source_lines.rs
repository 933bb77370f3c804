//! A line table for assembly that has none: each instruction is at the line where it is written.

use base::{Result, Source, line_ends};
use rustc_hash::FxHashMap;

use crate::{Directive, Line, Stream};

/// Asks for the lines of an assembly file.
#[derive(Clone, Copy)]
pub struct LineRequest<'a> {
    /// Where relative names start from.
    pub directory: &'a [u8],
    pub dwarf_version: u16,
}

/// From an offset in a source on, its statements are on this line of this file.
type Row = (u32, u32, u32);

pub(super) struct SourceLines {
    directory: Vec<u8>,
    first_number: u32,
    numbers: FxHashMap<Vec<u8>, u32>,
    /// For each source that an instruction has come from, by its address.
    rows: FxHashMap<usize, Vec<Row>>,
    last: Option<Line>,
}

impl SourceLines {
    /// Nothing if a source declares files of its own, as a compiler's output does.
    pub fn new(request: LineRequest<'_>, sources: &[Source]) -> Option<Self> {
        let declares_file = |line: &[u8]| {
            let rest = line.trim_ascii_start().strip_prefix(b".file").unwrap_or_default();
            rest.trim_ascii_start().first().is_some_and(u8::is_ascii_digit)
        };
        let has_own = sources.iter().any(|source| source.bytes.split(|&byte| byte == b'\n').any(declares_file));
        let (numbers, rows) = Default::default();
        let first_number = u32::from(request.dwarf_version < 5);
        (!has_own).then(|| Self { directory: request.directory.to_vec(), first_number, numbers, rows, last: None })
    }

    /// Before an instruction. One that a macro makes is at the line that invokes the macro.
    pub fn note(&mut self, stream: &mut Stream<'_>) -> Result<()> {
        let Some((source, offset)) = stream.sources.find(stream.origin).filter(|_| stream.section.is_code()) else {
            return Ok(());
        };
        let key = std::sync::Arc::as_ptr(&source).addr();
        if !self.rows.contains_key(&key) {
            let rows = self.read(&source, stream)?;
            self.rows.insert(key, rows);
        }
        let rows = &self.rows[&key];
        let Some(&(_, file, line)) = rows[..rows.partition_point(|row| row.0 <= offset)].last() else { return Ok(()) };
        let line = Line { file, line, is_statement: true, ..Line::default() };
        if self.last.replace(line) == Some(line) { Ok(()) } else { stream.directive(Directive::Line(line)) }
    }

    /// Follows the preprocessor's markers, such as `# 12 "a.S"`.
    fn read(&mut self, source: &Source, stream: &mut Stream<'_>) -> Result<Vec<Row>> {
        let (mut rows, mut start) = (Vec::new(), 0);
        let (mut name, mut line) = (source.name.as_bytes(), 1u32);
        let mut file = None;
        for end in line_ends(&source.bytes).chain([source.bytes.len()]) {
            let text = &source.bytes[start..end];
            if let Some(marked) = marker(text) {
                ((line, name), file) = (marked, None);
                // The first one names the main file, which must get the first number.
                if self.numbers.is_empty() {
                    self.number(name, stream)?;
                }
            } else {
                if !text.trim_ascii().is_empty() {
                    let number = file.map_or_else(|| self.number(name, stream), Ok)?;
                    rows.push((start as u32, *file.insert(number), line));
                }
                line = line.saturating_add(1);
            }
            start = end + 1;
        }
        Ok(rows)
    }

    fn number(&mut self, name: &[u8], stream: &mut Stream<'_>) -> Result<u32> {
        let next = self.first_number + self.numbers.len() as u32;
        let number = *self.numbers.entry(name.to_vec()).or_insert(next);
        if number == next {
            stream.directive(Directive::File { number, directory: &self.directory, name })?;
        }
        Ok(number)
    }
}

fn marker(text: &[u8]) -> Option<(u32, &[u8])> {
    let mut parts = text.strip_prefix(b"# ")?.splitn(3, |&byte| byte == b'"');
    let line = str::from_utf8(parts.next()?.trim_ascii()).ok()?.parse().ok()?;
    Some((line, parts.next()?))
}
