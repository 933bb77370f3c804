//! ELF's numbers for the kinds and the flags of sections.

use object::elf;

use super::{code_of, meaning_of};
use crate::{SectionFlags, SectionKind};

const SHT_LLVM_LINKER_OPTIONS: u32 = 0x6fff_4c01;

const KINDS: [(SectionKind, u32); 8] = [
    (SectionKind::Bytes, elf::SHT_PROGBITS),
    (SectionKind::Zeros, elf::SHT_NOBITS),
    (SectionKind::Note, elf::SHT_NOTE),
    (SectionKind::Constructors, elf::SHT_INIT_ARRAY),
    (SectionKind::Destructors, elf::SHT_FINI_ARRAY),
    (SectionKind::EarlyConstructors, elf::SHT_PREINIT_ARRAY),
    (SectionKind::Libraries, elf::SHT_LLVM_DEPENDENT_LIBRARIES),
    (SectionKind::LinkerOptions, SHT_LLVM_LINKER_OPTIONS),
];

const FLAGS: [(SectionFlags, u32); 11] = [
    (SectionFlags::LOADED, elf::SHF_ALLOC),
    (SectionFlags::WRITABLE, elf::SHF_WRITE),
    (SectionFlags::EXECUTABLE, elf::SHF_EXECINSTR),
    (SectionFlags::THREAD_LOCAL, elf::SHF_TLS),
    (SectionFlags::MERGEABLE, elf::SHF_MERGE),
    (SectionFlags::STRINGS, elf::SHF_STRINGS),
    (SectionFlags::EXCLUDED, elf::SHF_EXCLUDE),
    (SectionFlags::RETAINED, elf::SHF_GNU_RETAIN),
    (SectionFlags::GROUPED, elf::SHF_GROUP),
    (SectionFlags::OWNED, elf::SHF_LINK_ORDER),
    (SectionFlags::COMPRESSED, elf::SHF_COMPRESSED),
];

impl SectionKind {
    pub(crate) fn from_elf(sh_type: u32) -> Self {
        meaning_of(&KINDS, sh_type).unwrap_or(Self::Opaque(sh_type))
    }

    pub(crate) fn to_elf(self) -> u32 {
        if let Self::Opaque(sh_type) = self { sh_type } else { code_of(&KINDS, self) }
    }
}

impl SectionFlags {
    pub(crate) fn from_elf(sh_flags: u32) -> Self {
        let known: Self = FLAGS.iter().filter(|(_, bit)| sh_flags & bit != 0).map(|&(flag, _)| flag).collect();
        known | Self::opaque(sh_flags & !known.to_elf())
    }

    pub(super) fn to_elf(self) -> u32 {
        FLAGS.iter().filter(|(flag, _)| self.contains(*flag)).fold(self.opaque_bits(), |all, (_, bit)| all | bit)
    }
}
