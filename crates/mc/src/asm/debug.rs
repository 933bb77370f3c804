//! The directives for line tables.

use super::Assembler;
use super::cursor::{Cursor, Fault, Parsed};
use crate::{Directive, Line};

impl Assembler<'_, '_> {
    /// Returns whether `name` is one of these directives.
    pub(super) fn debug_directive(&mut self, name: &str, line: &mut Cursor<'_>) -> Parsed<bool> {
        match name {
            ".file" => self.source_file(line)?,
            ".loc" => self.location(line)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn source_file(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        if line.sees(b"\"") {
            return self.emit(Directive::SourceName(&line.string()?));
        }
        let (number, first) = (self.bounded(line)?, line.string()?);
        let (directory, name) = if line.sees(b"\"") { (first, line.string()?) } else { (Vec::new(), first) };
        // The line table has no room for a checksum.
        if line.eat(b"md5") {
            line.name()?;
        }
        self.emit(Directive::File { number, directory: &directory, name: &name })
    }

    fn location(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        let mut row = Line { file: self.bounded(line)?, line: self.bounded(line)?, ..Line::default() };
        if line.rest().first().is_some_and(u8::is_ascii_digit) {
            row.column = self.bounded(line)?;
        }
        while !line.is_done() {
            let start = line.mark();
            match &*line.name()? {
                b"prologue_end" => row.ends_prologue = true,
                b"is_stmt" => self.memory.is_not_statement = self.number(line)? == 0,
                b"basic_block" | b"epilogue_begin" => {}
                b"discriminator" | b"isa" | b"view" => drop(self.expression(line)?),
                _ => return Err(Fault::At(start, "unknown option of `.loc`".into())),
            }
        }
        self.emit(Directive::Line(Line { is_statement: !self.memory.is_not_statement, ..row }))
    }
}
