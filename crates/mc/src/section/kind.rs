//! What a section holds and how it is treated, in terms that no file format owns.

use target::Target;

/// What a section holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    /// Code or data, as the flags say.
    Bytes,
    /// Only zeros, which take no room in the file.
    Zeros,
    Note,
    /// The addresses of the functions that run before the constructors.
    EarlyConstructors,
    Constructors,
    Destructors,
    /// The names of libraries that the linker is to add.
    Libraries,
    LinkerOptions,
    /// The file format's number for any other kind, as a description or an input gave it.
    Opaque(u32),
}

bitflags::bitflags! {
    /// How the linker and the loader treat a section. The upper half holds [opaque](Self::opaque) flags.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct SectionFlags: u64 {
        /// It takes up memory when the program runs.
        const LOADED = 1 << 0;
        const WRITABLE = 1 << 1;
        const EXECUTABLE = 1 << 2;
        const THREAD_LOCAL = 1 << 3;
        /// The linker may keep one of several equal entries.
        const MERGEABLE = 1 << 4;
        /// Its entries are strings that end at their first zero.
        const STRINGS = 1 << 5;
        /// The linker leaves it out of a program.
        const EXCLUDED = 1 << 6;
        /// The linker keeps it even if nothing refers to it.
        const RETAINED = 1 << 7;
        /// It is in a COMDAT group.
        const GROUPED = 1 << 8;
        /// The linker keeps or drops it together with another section.
        const OWNED = 1 << 9;
        const COMPRESSED = 1 << 10;
    }
}

impl SectionFlags {
    /// Bits of the file format that mean nothing here, and are only passed on.
    pub(crate) fn opaque(bits: u32) -> Self {
        Self::from_bits_retain(u64::from(bits) << u32::BITS)
    }

    /// Undoes [`Self::opaque`].
    pub(crate) fn opaque_bits(self) -> u32 {
        (self.bits() >> u32::BITS) as u32
    }

    /// What marks the sections for what is far. It is empty if the target has no such sections.
    pub fn far(target: &Target) -> Self {
        Self::from_elf(target.addressing.far_section_flag)
    }
}
