//! The directives for unwind and line tables.

use super::Assembler;
use super::cursor::{Cursor, Fault, Parsed};
use crate::{Cfi, Directive, Line};

impl Assembler<'_, '_> {
    /// Returns whether `name` is one of these directives.
    pub(super) fn debug_directive(&mut self, name: &str, line: &mut Cursor<'_>) -> Parsed<bool> {
        match name {
            ".file" => self.source_file(line)?,
            ".loc" => self.location(line)?,
            ".cfi_escape" => self.each(line, |this, line| {
                let byte = this.bounded(line)?;
                this.emit(Directive::Cfi(Cfi::Escape(&[byte])))
            })?,
            _ => {
                let Some(name) = name.strip_prefix(".cfi_") else { return Ok(false) };
                let Some(rule) = self.rule(name, line)? else { return Ok(false) };
                self.emit(Directive::Cfi(rule))?;
            }
        }
        Ok(true)
    }

    fn rule(&mut self, name: &str, line: &mut Cursor<'_>) -> Parsed<Option<Cfi<'static>>> {
        fn comma<'l, 't>(line: &'l mut Cursor<'t>) -> Parsed<&'l mut Cursor<'t>> {
            line.expect(",").map(|()| line)
        }
        Ok(Some(match name {
            "startproc" => Cfi::StartProc,
            "endproc" => Cfi::EndProc,
            "signal_frame" => Cfi::SignalFrame,
            "remember_state" => Cfi::RememberState,
            "restore_state" => Cfi::RestoreState,
            "personality" => Cfi::Personality(self.bounded(line)?, self.symbol(comma(line)?)?),
            "lsda" => Cfi::Lsda(self.bounded(line)?, self.symbol(comma(line)?)?),
            "def_cfa" => Cfi::DefCfa(self.register(line)?, self.number(comma(line)?)?),
            "def_cfa_register" => Cfi::DefCfaRegister(self.register(line)?),
            "def_cfa_offset" => Cfi::DefCfaOffset(self.number(line)?),
            "adjust_cfa_offset" => Cfi::AdjustCfaOffset(self.number(line)?),
            "offset" => Cfi::Offset(self.register(line)?, self.number(comma(line)?)?),
            "rel_offset" => Cfi::RelOffset(self.register(line)?, self.number(comma(line)?)?),
            "register" => Cfi::Register(self.register(line)?, self.register(comma(line)?)?),
            "restore" => Cfi::Restore(self.register(line)?),
            "same_value" => Cfi::SameValue(self.register(line)?),
            "undefined" => Cfi::Undefined(self.register(line)?),
            _ => return Ok(None),
        }))
    }

    /// The DWARF number of a register, given by its name or as it is.
    fn register(&mut self, line: &mut Cursor<'_>) -> Parsed<u16> {
        if line.rest().first().is_some_and(u8::is_ascii_digit) {
            return self.bounded(line);
        }
        let (start, target) = (line.mark(), self.stream.target);
        line.eat(target.dialect.register_prefix.as_bytes());
        let name = line.name()?;
        let mut named = target.registers.list.iter().filter(|register| {
            register.alt_names.iter().chain([&register.asm_name]).any(|it| it.as_bytes().eq_ignore_ascii_case(&name))
        });
        named
            .find_map(|it| it.dwarf)
            .ok_or_else(|| Fault::At(start, "expected a register that has a DWARF number".into()))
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
