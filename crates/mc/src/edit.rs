//! Changes to a finished object, as `objcopy` would make them.

use target::{Opcode, Target};

use crate::{Contents, Object, Place, Section, SectionFlags, SectionKind, SymbolInfo};

impl Section {
    pub const DEBUG_STRINGS: Self = {
        let flags = SectionFlags::MERGEABLE.union(SectionFlags::STRINGS);
        let mut section = Self::standard(".debug_str", SectionKind::Bytes, flags);
        section.entry_size = 1;
        section
    };

    /// A part of the debug information that stays out of the program. Its name must end in `.dwo`.
    pub const fn split_debug(name: &'static str) -> Self {
        Self::standard(name, SectionKind::Bytes, SectionFlags::EXCLUDED)
    }

    pub fn is_debug(&self) -> bool {
        self.name.starts_with(b".debug_") && !self.has(SectionFlags::LOADED)
    }

    /// Whether the linker for bare machines passes it on, although it takes no memory.
    pub fn is_for_tools(&self) -> bool {
        (self.is_debug() || *self.name == *Self::STACK_USE.name) && !self.has(SectionFlags::EXCLUDED)
    }
}

impl Object {
    /// Takes out the sections that pass the test, and forgets the symbols in them.
    pub fn take_sections(&mut self, is_taken: impl Fn(&Section) -> bool) -> Vec<Contents> {
        let mut numbers = 0..;
        let renumbered: Vec<_> =
            self.sections.iter().map(|it| if is_taken(&it.section) { None } else { numbers.next() }).collect();
        for info in &mut self.symbols {
            if let Place::At { section, offset } = info.place {
                let moved = |section| SymbolInfo { place: Place::At { section, offset }, ..*info };
                *info = renumbered[section as usize].map(moved).unwrap_or_default();
            }
        }
        self.sections.extract_if(.., |it| is_taken(&it.section)).collect()
    }

    /// Moves the split debug information into an object of its own.
    pub fn take_split_debug(&mut self) -> Self {
        let mut sections = self.take_sections(|section| section.name.ends_with(b".dwo"));
        // No linker sees that file, and its symbols stay here.
        sections.iter_mut().for_each(|contents| contents.relocations.clear());
        Self { sections, ..Self::default() }
    }

    /// Replaces each relocation that tells the linker which instruction it is in, so that the linker rewrites none.
    pub fn use_plain_relocations(&mut self, target: &Target) {
        let format = &target.object;
        for reloc in self.sections.iter_mut().flat_map(|contents| &mut contents.relocations) {
            let special = Some(&format.relocations[reloc.kind]).filter(|it| !it.only_in.is_empty());
            let plain = special.and_then(|it| format.relocation(it.fixup, it.modifier, Opcode::NONE));
            reloc.kind = plain.unwrap_or(reloc.kind);
        }
    }
}
