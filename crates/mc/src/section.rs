//! What names a section, and what kind it is.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use object::elf;

/// A section of an ELF file. Two are the same if their name, group, owner and `unique` number are; the flags are then
/// those of the first mention.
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

    /// Sections whose kind and flags follow from their name.
    const WELL_KNOWN: [Self; 16] = [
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
        Self::standard(".init", elf::SHT_PROGBITS, CODE),
        Self::standard(".fini", elf::SHT_PROGBITS, CODE),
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

    /// The section called `name`. It is like `fallback`, unless the name is a well-known one or extends one.
    pub fn named(name: &[u8], fallback: &Self) -> Self {
        let extends =
            |known: &Self| name.strip_prefix(&*known.name).is_some_and(|rest| matches!(rest, [] | [b'.', ..]));
        let like = Self::WELL_KNOWN.into_iter().find(extends).unwrap_or_else(|| fallback.clone());
        Self { name: name.to_vec().into(), ..like }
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

/// The letters of a `.section` directive.
pub(crate) const FLAG_LETTERS: [(u8, u32); 10] = [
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
