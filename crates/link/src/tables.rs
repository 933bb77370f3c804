//! The tables of constructors and destructors.

use mc::{Contents, Object, Place, Section, SectionFlags, SectionKind};

use crate::keep::extends;

/// That of a section whose name has no number.
const DEFAULT_PRIORITY: u32 = 65536;

/// Orders the parts of a table: `.init_array.5` comes before `.init_array`.
pub fn priority(section: &Section) -> u32 {
    let suffix = section.name.rsplit(|&byte| byte == b'.').next();
    suffix.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok()).unwrap_or(DEFAULT_PRIORITY)
}

pub(crate) fn is_table(section: &Section) -> bool {
    matches!(section.kind, SectionKind::EarlyConstructors | SectionKind::Constructors | SectionKind::Destructors)
}

/// Gives every table the type that its name stands for, and turns `.ctors` and `.dtors` into arrays. Those run the
/// other way, and count their priorities down from 65535.
pub(crate) fn modernize(object: &mut Object, target: &target::Target) {
    let word = u64::from(target.pointer_words());
    for (index, contents) in object.sections.iter_mut().enumerate() {
        let section = &mut contents.section;
        if *section == Section::TEXT {
            continue;
        }
        let old =
            [(".ctors", ".init_array"), (".dtors", ".fini_array")].into_iter().find(|it| extends(&section.name, it.0));
        if let Some((_, new)) = old {
            let number = (DEFAULT_PRIORITY - 1).checked_sub(priority(section));
            section.name = number.map_or(new.into(), |number| format!("{new}.{number}")).into_bytes().into();
        }
        let named = Section::named(&section.name, section);
        if !is_table(&named) || section.is_zeroed() {
            continue;
        }
        (section.kind, section.flags) = (named.kind, section.flags | SectionFlags::LOADED);
        // Padding between two parts would be taken for an entry.
        contents.alignment = contents.alignment.min(word);
        if old.is_some() && contents.size.is_multiple_of(word) {
            reverse(contents, word * target.addressing.data_word.bytes());
            for info in object.symbols.iter_mut().filter(|info| info.size == word) {
                if let Place::At { section, offset } = &mut info.place
                    && *section as usize == index
                {
                    *offset = contents.size.saturating_sub(offset.saturating_add(word));
                }
            }
        }
    }
}

fn reverse(contents: &mut Contents, word: u64) {
    contents.bytes = contents.bytes.rchunks(word as usize).flatten().copied().collect();
    for reloc in contents.relocations.iter_mut().filter(|reloc| reloc.offset.is_multiple_of(word)) {
        reloc.offset = (contents.bytes.len() as u64).saturating_sub(word + reloc.offset);
    }
}
