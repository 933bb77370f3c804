//! The directives that choose a section.

use super::Assembler;
use super::cursor::{Cursor, Fault, Parsed};
use crate::section::spelling::{KIND_NAMES, flag_letters};
use crate::{Directive, Section, SectionFlags, SectionGroup, SectionKind};

impl Assembler<'_, '_> {
    /// Returns whether `name` is one of these directives.
    pub(super) fn section_directive(&mut self, name: &str, line: &mut Cursor<'_>) -> Parsed<bool> {
        let (current, previous) = (self.stream.section.clone(), self.memory.previous_section.clone());
        let (next, before) = match name {
            ".text" => (Section::TEXT, Some(current)),
            ".data" => (Section::DATA, Some(current)),
            ".bss" => (Section::BSS, Some(current)),
            ".section" => (self.section(line)?, Some(current)),
            ".pushsection" => {
                self.memory.pushed_sections.push((current.clone(), previous));
                (self.section(line)?, Some(current))
            }
            ".popsection" => self.memory.pushed_sections.pop().ok_or_else(|| self.error("no section was pushed"))?,
            ".previous" => (previous.ok_or_else(|| self.error("there is no previous section"))?, Some(current)),
            ".ident" => return self.ident(&line.string()?, &current).map(|()| true),
            _ => return Ok(false),
        };
        self.memory.previous_section = before;
        self.emit(Directive::Section(&next)).map(|()| true)
    }

    /// Adds a string to the object's comments, which start with an empty one.
    fn ident(&mut self, text: &[u8], current: &Section) -> Parsed<()> {
        let opening: &[u8] = if std::mem::replace(&mut self.memory.has_ident, true) { &[] } else { &[0] };
        self.emit(Directive::Section(&Section::COMMENT))?;
        self.emit(Directive::Bytes(&[opening, text, &[0]].concat()))?;
        self.emit(Directive::Section(current))
    }

    /// `name, "flags", @type, entry size, owner, group, comdat, unique, number`
    fn section(&mut self, line: &mut Cursor<'_>) -> Parsed<Section> {
        let name = match line.rest() {
            [] | [b'"' | b',', ..] => line.name()?,
            _ => line.take_while(|byte| byte != b',' && !byte.is_ascii_whitespace()).into(),
        };
        let mut section = Section::named(&name, &Section::unloaded(""));
        if Section::near_name(&name).is_some() {
            section.flags |= SectionFlags::far(self.stream.target);
        }
        if !line.eat(b",") {
            return Ok(section);
        }
        let start = line.mark();
        for letter in line.string()? {
            let known = flag_letters(self.stream.target).find(|known| known.0 == letter);
            section.flags |= known.ok_or_else(|| Fault::At(start, format!("unknown flag `{}`", char::from(letter))))?.1;
        }
        if line.eat(b",") {
            section.kind = self.section_kind(line)?;
        }
        if section.has(SectionFlags::MERGEABLE) {
            line.expect(",")?;
            section.entry_size = self.bounded(line)?;
        }
        if section.has(SectionFlags::OWNED) {
            line.expect(",")?;
            section.owner = Some(line.name()?.into());
        }
        if section.has(SectionFlags::GROUPED) {
            line.expect(",")?;
            let (signature, mut ahead) = (line.name()?.into(), *line);
            let is_comdat = ahead.eat(b",") && ahead.eat(b"comdat");
            if is_comdat {
                *line = ahead;
            }
            section.group = Some(SectionGroup { signature, is_comdat });
        }
        if line.eat(b",") {
            ["unique", ","].into_iter().try_for_each(|token| line.expect(token))?;
            section.unique = Some(self.bounded(line)?);
        }
        Ok(section)
    }

    fn section_kind(&mut self, line: &mut Cursor<'_>) -> Parsed<SectionKind> {
        line.take_while(|byte| matches!(byte, b'@' | b'%'));
        match KIND_NAMES.iter().find(|known| line.eat(known.0.as_bytes())) {
            Some(&(_, kind)) => Ok(kind),
            None => self
                .bounded(line)
                .map(SectionKind::from_elf)
                .map_err(|_| self.error("expected a type, such as `@progbits` or `@nobits`").into()),
        }
    }
}
