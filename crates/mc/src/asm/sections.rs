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
            ".text" => (self.subsection(Section::TEXT, line)?, Some(current)),
            ".data" => (self.subsection(Section::DATA, line)?, Some(current)),
            ".bss" => (self.subsection(Section::BSS, line)?, Some(current)),
            ".subsection" => (self.subsection(current.clone(), line)?, Some(current)),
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

    fn subsection(&mut self, section: Section, line: &mut Cursor<'_>) -> Parsed<Section> {
        Ok(Section { subsection: if line.is_done() { 0 } else { self.bounded(line)? }, ..section })
    }

    /// `name, subsection, "flags", @type, entry size, owner, group, comdat, unique, number`
    fn section(&mut self, line: &mut Cursor<'_>) -> Parsed<Section> {
        let name = match line.rest() {
            [] | [b'"' | b',', ..] => line.name()?,
            _ => line.take_while(|byte| byte != b',' && !byte.is_ascii_whitespace()).into(),
        };
        let mut section = Section::named(&name, &Section::unloaded(""));
        if Section::near_name(&name).is_some() {
            section.flags |= SectionFlags::far(self.stream.target);
        }
        let (mut has_more, mut subsection) = (line.eat(b","), 0);
        if has_more && !line.sees(b"\"") {
            (subsection, has_more) = (self.bounded(line)?, line.eat(b","));
        }
        if has_more {
            section = self.with_properties(section, line)?;
            self.memory.sections.insert(section.clone());
        } else if let Some(known) = self.memory.sections.get(&section) {
            section = known.clone();
        }
        Ok(Section { subsection, ..section })
    }

    /// Reads all from the flags on. The flag `?` means the group of the current section, if it has one.
    fn with_properties(&mut self, mut section: Section, line: &mut Cursor<'_>) -> Parsed<Section> {
        let (start, letters) = (line.mark(), line.string()?);
        for &letter in letters.iter().filter(|&&letter| letter != b'?') {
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
        if let Some(group) =
            self.stream.section.group.clone().filter(|_| letters.contains(&b'?') && section.group.is_none())
        {
            (section.group, section.flags) = (Some(group), section.flags | SectionFlags::GROUPED);
        }
        if line.eat(b",") {
            ["unique", ","].into_iter().try_for_each(|token| line.expect(token))?;
            section.unique = Some(self.bounded(line)?);
        }
        Ok(section)
    }

    fn section_kind(&mut self, line: &mut Cursor<'_>) -> Parsed<SectionKind> {
        let sigil = line.take_while(|byte| matches!(byte, b'@' | b'%' | b'"'));
        // Linkers know unwind tables by their name.
        match KIND_NAMES.iter().chain(&[("unwind", SectionKind::Bytes)]).find(|known| line.eat(known.0.as_bytes())) {
            Some(&(_, kind)) if sigil == b"\"" => line.expect("\"").map(|()| kind),
            Some(&(_, kind)) => Ok(kind),
            None => self
                .bounded(line)
                .map(SectionKind::from_elf)
                .map_err(|_| self.error("expected a type, such as `@progbits` or `@nobits`").into()),
        }
    }
}
