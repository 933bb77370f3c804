//! The words of a `.section` directive, for the assembler and the printer.

use target::Target;

use super::{SectionFlags, SectionKind};

/// The letters of a `.section` directive, with their flags.
pub(crate) fn flag_letters(target: &Target) -> impl Iterator<Item = (u8, SectionFlags)> {
    FLAG_LETTERS.into_iter().chain(Some((b'l', SectionFlags::far(target))).filter(|it| !it.1.is_empty()))
}

const FLAG_LETTERS: [(u8, SectionFlags); 10] = [
    (b'a', SectionFlags::LOADED),
    (b'e', SectionFlags::EXCLUDED),
    (b'w', SectionFlags::WRITABLE),
    (b'x', SectionFlags::EXECUTABLE),
    (b'M', SectionFlags::MERGEABLE),
    (b'S', SectionFlags::STRINGS),
    (b'T', SectionFlags::THREAD_LOCAL),
    (b'o', SectionFlags::OWNED),
    (b'G', SectionFlags::GROUPED),
    (b'R', SectionFlags::RETAINED),
];

/// The types of a `.section` directive.
pub(crate) const KIND_NAMES: [(&str, SectionKind); 6] = [
    ("progbits", SectionKind::Bytes),
    ("nobits", SectionKind::Zeros),
    ("note", SectionKind::Note),
    ("init_array", SectionKind::Constructors),
    ("fini_array", SectionKind::Destructors),
    ("preinit_array", SectionKind::EarlyConstructors),
];
