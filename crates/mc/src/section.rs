//! What names a section, and what kind it is.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use object::elf;
use target::Target;

/// A section of an ELF file. Two are the same if their name, group, owner and `unique` number are; it then has
/// the flags of every mention, and the kind of the first.
#[derive(Clone, Debug, Eq)]
pub struct Section {
    pub name: Cow<'static, [u8]>,
    /// An `SHT_` constant.
    pub kind: u32,
    /// `SHF_` constants.
    pub flags: u32,
    /// The size of the constants or characters that the linker may merge.
    pub entry_size: u32,
    /// The signature of its COMDAT group.
    pub group: Option<Vec<u8>>,
    /// A symbol of the section that the linker keeps it with, or that section's name.
    pub owner: Option<Vec<u8>>,
    /// Tells sections of one name apart.
    pub unique: Option<u32>,
}

const SHT_LLVM_LINKER_OPTIONS: u32 = 0x6fff_4c01;
/// The `unique` number of a section that has the name of a standard one, but other flags.
const NAMESAKE: u32 = i32::MAX as u32;

const CODE: u32 = elf::SHF_ALLOC | elf::SHF_EXECINSTR;
const DATA: u32 = elf::SHF_ALLOC | elf::SHF_WRITE;

impl Section {
    pub const TEXT: Self = Self::standard(".text", elf::SHT_PROGBITS, CODE);
    pub const DATA: Self = Self::standard(".data", elf::SHT_PROGBITS, DATA);
    pub const BSS: Self = Self::standard(".bss", elf::SHT_NOBITS, DATA);
    pub const RODATA: Self = Self::standard(".rodata", elf::SHT_PROGBITS, elf::SHF_ALLOC);
    /// Constants that hold addresses, which the dynamic linker must write.
    pub const RELRO: Self = Self::standard(".data.rel.ro", elf::SHT_PROGBITS, DATA);
    pub const TDATA: Self = Self::standard(".tdata", elf::SHT_PROGBITS, DATA | elf::SHF_TLS);
    pub const TBSS: Self = Self::standard(".tbss", elf::SHT_NOBITS, DATA | elf::SHF_TLS);
    pub const INIT_ARRAY: Self = Self::standard(".init_array", elf::SHT_INIT_ARRAY, DATA);
    pub const FINI_ARRAY: Self = Self::standard(".fini_array", elf::SHT_FINI_ARRAY, DATA);
    pub const EXCEPTION_TABLE: Self = Self::standard(".gcc_except_table", elf::SHT_PROGBITS, elf::SHF_ALLOC);
    pub const EH_FRAME: Self = Self::standard(".eh_frame", elf::SHT_PROGBITS, elf::SHF_ALLOC);
    /// Its presence says that the stack need not be executable.
    pub const STACK_NOTE: Self = Self::standard(".note.GNU-stack", elf::SHT_PROGBITS, 0);
    /// It says which protections all the code of the file has.
    pub const PROPERTY_NOTE: Self = Self::standard(".note.gnu.property", elf::SHT_NOTE, elf::SHF_ALLOC);
    pub const COMMENT: Self = Self::list(".comment", elf::SHT_PROGBITS);
    pub const COMMAND_LINE: Self = Self::list(".GCC.command.line", elf::SHT_PROGBITS);
    /// The libraries that the linker is to add.
    pub const LIBRARIES: Self = Self::list(".deplibs", elf::SHT_LLVM_DEPENDENT_LIBRARIES);
    pub const LINKER_OPTIONS: Self = Self::standard(".linker-options", SHT_LLVM_LINKER_OPTIONS, elf::SHF_EXCLUDE);

    /// Sections whose kind and flags follow from their name, and not from one that only starts like it.
    const WELL_KNOWN_ALONE: [Self; 2] =
        [Self::standard(".init", elf::SHT_PROGBITS, CODE), Self::standard(".fini", elf::SHT_PROGBITS, CODE)];

    /// Sections whose kind and flags follow from the start of their name.
    const WELL_KNOWN: [Self; 15] = [
        Self::TEXT,
        Self::DATA,
        Self::BSS,
        Self::RODATA,
        Self::TDATA,
        Self::TBSS,
        Self::INIT_ARRAY,
        Self::FINI_ARRAY,
        Self::EXCEPTION_TABLE,
        Self::EH_FRAME,
        Self::STACK_NOTE,
        Self::standard(".note", elf::SHT_NOTE, 0),
        Self::standard(".preinit_array", elf::SHT_PREINIT_ARRAY, DATA),
        Self::standard(".sbss", elf::SHT_NOBITS, DATA),
        Self::standard(".sdata", elf::SHT_PROGBITS, DATA),
    ];

    pub const fn standard(name: &'static str, kind: u32, flags: u32) -> Self {
        Self {
            name: Cow::Borrowed(name.as_bytes()),
            kind,
            flags,
            entry_size: 0,
            group: None,
            owner: None,
            unique: None,
        }
    }

    /// Strings that take no room in memory.
    const fn list(name: &'static str, kind: u32) -> Self {
        let mut section = Self::standard(name, kind, elf::SHF_MERGE | elf::SHF_STRINGS);
        section.entry_size = 1;
        section
    }

    /// The section called `name`. It is like `fallback`, unless the name is a well-known one or extends one.
    pub fn named(name: &[u8], fallback: &Self) -> Self {
        let near = Self::near_name(name).map(|rest| [b".", rest].concat());
        let plain = near.as_deref().unwrap_or(name);
        let extends = |known: &Self| is_extension(plain, &known.name);
        let alone = Self::WELL_KNOWN_ALONE.into_iter().find(|known| *known.name == *name);
        let like = alone.or_else(|| Self::WELL_KNOWN.into_iter().find(extends)).unwrap_or_else(|| fallback.clone());
        Self { name: name.to_vec().into(), ..like }
    }

    /// The section called `name`, fit for something that would otherwise go into `usual`; or why there is none.
    pub fn holding(name: &[u8], usual: &Self, is_all_zeros: bool) -> Result<Self, &'static str> {
        let mut section = Self::named(name, usual);
        if section.flags & !usual.flags & elf::SHF_TLS != 0 {
            return Err("is for thread-local variables");
        }
        section.flags |= usual.flags;
        if section.is_zeroed() && !is_all_zeros {
            section.kind = elf::SHT_PROGBITS;
        }
        Ok(section)
    }

    /// Makes it fit for what `other` holds as well, or says why it cannot be.
    pub fn admit(&mut self, other: &Self) -> Result<(), &'static str> {
        if (self.flags ^ other.flags) & elf::SHF_TLS != 0 {
            return Err("cannot hold both thread-local variables and others");
        }
        self.flags |= other.flags;
        if self.is_zeroed() {
            self.kind = other.kind;
        }
        Ok(())
    }

    /// Takes the rights of another mention of this section.
    pub(crate) fn gain_rights(&mut self, other: &Self) {
        self.flags |= other.flags & (CODE | DATA | elf::SHF_GNU_RETAIN);
    }

    /// Assemblers do not let a standard section have other flags, but they take a second one of its name.
    #[must_use]
    pub fn apart_from_its_namesake(self) -> Self {
        let differs = |known: &Self| known.name == self.name && (known.flags, known.kind) != (self.flags, self.kind);
        let is_in_use = [Self::TEXT, Self::DATA, Self::BSS, Self::RODATA, Self::RELRO, Self::TBSS].iter().any(differs);
        if is_in_use { Self { unique: Some(NAMESAKE), ..self } } else { self }
    }

    /// Its counterpart for what is far, such as `.ldata`, which has `flag`.
    #[must_use]
    pub fn far(self, flag: u32) -> Self {
        Self { name: [b".l", &self.name[1..]].concat().into(), flags: self.flags | flag, ..self }
    }

    /// The name of a far section without its `.l`.
    pub fn near_name(name: &[u8]) -> Option<&[u8]> {
        let is_standard =
            |rest: &&[u8]| ["text", "data", "rodata", "bss"].iter().any(|it| is_extension(rest, it.as_bytes()));
        name.strip_prefix(b".l").filter(is_standard)
    }

    /// Has the linker leave it out of a program.
    #[must_use]
    pub fn excluded(self) -> Self {
        Self { flags: elf::SHF_EXCLUDE, ..self }
    }

    /// Constants of `size` bytes, which the linker may merge.
    pub fn constants(size: u32) -> Self {
        let name = format!(".rodata.cst{size}").into_bytes().into();
        Self { name, flags: elf::SHF_ALLOC | elf::SHF_MERGE, entry_size: size, ..Self::RODATA }
    }

    /// Strings that end at their first zero, which the linker may merge.
    pub fn strings(character_size: u32, alignment: u64) -> Self {
        let name = format!(".rodata.str{character_size}.{alignment}").into_bytes().into();
        let flags = elf::SHF_ALLOC | elf::SHF_MERGE | elf::SHF_STRINGS;
        Self { name, flags, entry_size: character_size, ..Self::RODATA }
    }

    /// One symbol's own section: `.text.main`.
    #[must_use]
    pub fn suffixed(self, suffix: &[u8]) -> Self {
        Self { name: [&self.name, &b"."[..], suffix].concat().into(), ..self }
    }

    #[must_use]
    pub fn in_group(self, signature: &[u8]) -> Self {
        Self { group: Some(signature.to_vec()), flags: self.flags | elf::SHF_GROUP, ..self }
    }

    /// Has the linker keep or drop it, and order it, as it does the section of the symbol `owner`.
    #[must_use]
    pub fn owned_by(self, owner: &[u8]) -> Self {
        Self { owner: Some(owner.to_vec()), flags: self.flags | elf::SHF_LINK_ORDER, ..self }
    }

    /// Keeps the linker from dropping it as unused.
    #[must_use]
    pub fn retained(self) -> Self {
        Self { flags: self.flags | elf::SHF_GNU_RETAIN, ..self }
    }

    pub fn is_code(&self) -> bool {
        self.flags & elf::SHF_EXECINSTR != 0
    }

    /// Whether it holds only zeros, which take no room in the file.
    pub fn is_zeroed(&self) -> bool {
        self.kind == elf::SHT_NOBITS
    }

    fn identity(&self) -> impl Hash + Eq {
        (&*self.name, self.group.as_deref(), self.owner.as_deref(), self.unique)
    }
}

/// Whether `name` is `stem`, or goes on from it after a dot.
fn is_extension(name: &[u8], stem: &[u8]) -> bool {
    name.strip_prefix(stem).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
}

impl Default for Section {
    fn default() -> Self {
        Self::TEXT
    }
}

impl PartialEq for Section {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Hash for Section {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

/// The letters of a `.section` directive, with their flags.
pub(crate) fn flag_letters(target: &Target) -> impl Iterator<Item = (u8, u32)> {
    FLAG_LETTERS.into_iter().chain(Some((b'l', target.addressing.far_section_flag)).filter(|it| it.1 != 0))
}

const FLAG_LETTERS: [(u8, u32); 10] = [
    (b'a', elf::SHF_ALLOC),
    (b'e', elf::SHF_EXCLUDE),
    (b'w', elf::SHF_WRITE),
    (b'x', elf::SHF_EXECINSTR),
    (b'M', elf::SHF_MERGE),
    (b'S', elf::SHF_STRINGS),
    (b'T', elf::SHF_TLS),
    (b'o', elf::SHF_LINK_ORDER),
    (b'G', elf::SHF_GROUP),
    (b'R', elf::SHF_GNU_RETAIN),
];

/// The types of a `.section` directive.
pub(crate) const KIND_NAMES: [(&str, u32); 6] = [
    ("progbits", elf::SHT_PROGBITS),
    ("nobits", elf::SHT_NOBITS),
    ("note", elf::SHT_NOTE),
    ("init_array", elf::SHT_INIT_ARRAY),
    ("fini_array", elf::SHT_FINI_ARRAY),
    ("preinit_array", elf::SHT_PREINIT_ARRAY),
];
