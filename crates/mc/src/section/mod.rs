//! What names a section, and what kind it is.

mod kind;
pub(crate) mod spelling;
mod stack_use;
mod variadic_floats;

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use target::Target;

use self::kind::{SectionFlags as Flags, SectionKind as Kind};
pub use self::kind::{SectionFlags, SectionKind};
pub use self::stack_use::{SAVE_FRAMES, SHARED_FRAMES_END, SHARED_FRAMES_START, StackFact};

/// A section of an object. Two are the same if their name, group, owner and `unique` number are; it then has
/// the flags of every mention, and the kind of the first.
#[derive(Clone, Debug, Eq)]
pub struct Section {
    pub name: Cow<'static, [u8]>,
    pub kind: SectionKind,
    pub flags: SectionFlags,
    /// The size of the constants or characters that the linker may merge.
    pub entry_size: u32,
    pub group: Option<SectionGroup>,
    /// A symbol of the section that the linker keeps it with, or that section's name.
    pub owner: Option<Vec<u8>>,
    /// Tells sections of one name apart.
    pub unique: Option<u32>,
    /// What one part of a module puts into a section is in the order of these numbers. In an object, it is 0.
    pub subsection: u32,
}

/// Sections that the linker keeps or drops together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SectionGroup {
    pub signature: Vec<u8>,
    /// Whether the linker keeps only the first group with this signature.
    pub is_comdat: bool,
}

/// The `unique` number of a section that has the name of a standard one, but other flags.
const NAMESAKE: u32 = i32::MAX as u32;

const CODE: Flags = Flags::LOADED.union(Flags::EXECUTABLE);
const DATA: Flags = Flags::LOADED.union(Flags::WRITABLE);

impl Section {
    pub const TEXT: Self = Self::standard(".text", Kind::Bytes, CODE);
    pub const DATA: Self = Self::standard(".data", Kind::Bytes, DATA);
    pub const BSS: Self = Self::standard(".bss", Kind::Zeros, DATA);
    pub const RODATA: Self = Self::standard(".rodata", Kind::Bytes, Flags::LOADED);
    /// Constants that hold addresses, which the dynamic linker must write.
    pub const RELRO: Self = Self::standard(".data.rel.ro", Kind::Bytes, DATA);
    pub const TDATA: Self = Self::standard(".tdata", Kind::Bytes, DATA.union(Flags::THREAD_LOCAL));
    pub const TBSS: Self = Self::standard(".tbss", Kind::Zeros, DATA.union(Flags::THREAD_LOCAL));
    pub const PREINIT_ARRAY: Self = Self::standard(".preinit_array", Kind::EarlyConstructors, DATA);
    pub const INIT_ARRAY: Self = Self::standard(".init_array", Kind::Constructors, DATA);
    pub const FINI_ARRAY: Self = Self::standard(".fini_array", Kind::Destructors, DATA);
    pub const EXCEPTION_TABLE: Self = Self::standard(".gcc_except_table", Kind::Bytes, Flags::LOADED);
    pub const EH_FRAME: Self = Self::standard(".eh_frame", Kind::Bytes, Flags::LOADED);
    /// Its presence says that the stack need not be executable.
    pub const STACK_NOTE: Self = Self::unloaded(".note.GNU-stack");
    /// It says which protections all the code of the file has.
    pub(crate) const PROPERTY_NOTE: Self = Self::standard(".note.gnu.property", Kind::Note, Flags::LOADED);
    pub const COMMENT: Self = Self::list(".comment", Kind::Bytes);
    pub const COMMAND_LINE: Self = Self::list(".GCC.command.line", Kind::Bytes);
    /// The libraries that the linker is to add.
    pub const LIBRARIES: Self = Self::list(".deplibs", Kind::Libraries);
    pub const LINKER_OPTIONS: Self = Self::standard(".linker-options", Kind::LinkerOptions, Flags::EXCLUDED);

    /// Sections whose kind and flags follow from their name, and not from one that only starts like it.
    const WELL_KNOWN_ALONE: [Self; 2] =
        [Self::standard(".init", Kind::Bytes, CODE), Self::standard(".fini", Kind::Bytes, CODE)];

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
        Self::standard(".note", Kind::Note, Flags::empty()),
        Self::PREINIT_ARRAY,
        Self::standard(".sbss", Kind::Zeros, DATA),
        Self::standard(".sdata", Kind::Bytes, DATA),
    ];

    pub(crate) const fn standard(name: &'static str, kind: Kind, flags: Flags) -> Self {
        Self {
            name: Cow::Borrowed(name.as_bytes()),
            kind,
            flags,
            entry_size: 0,
            group: None,
            owner: None,
            unique: None,
            subsection: 0,
        }
    }

    /// Bytes that take no room in memory, such as debug information.
    pub const fn unloaded(name: &'static str) -> Self {
        Self::standard(name, Kind::Bytes, Flags::empty())
    }

    /// Strings that take no room in memory.
    const fn list(name: &'static str, kind: Kind) -> Self {
        let mut section = Self::standard(name, kind, Flags::MERGEABLE.union(Flags::STRINGS));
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
        if section.has(Flags::THREAD_LOCAL) && !usual.has(Flags::THREAD_LOCAL) {
            return Err("is for thread-local variables");
        }
        section.flags |= usual.flags;
        if section.is_zeroed() && !is_all_zeros {
            section.kind = Kind::Bytes;
        }
        Ok(section)
    }

    /// Makes it fit for what `other` holds as well, or says why it cannot be.
    pub fn admit(&mut self, other: &Self) -> Result<(), &'static str> {
        if self.has(Flags::THREAD_LOCAL) != other.has(Flags::THREAD_LOCAL) {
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
        self.flags |= other.flags & (CODE | DATA | Flags::RETAINED);
    }

    /// Assemblers do not let a standard section have other flags, but they take a second one of its name.
    #[must_use]
    pub fn apart_from_its_namesake(self) -> Self {
        let differs = |known: &Self| known.name == self.name && (known.flags, known.kind) != (self.flags, self.kind);
        let is_in_use = [Self::TEXT, Self::DATA, Self::BSS, Self::RODATA, Self::RELRO, Self::TBSS].iter().any(differs);
        if is_in_use { Self { unique: Some(NAMESAKE), ..self } } else { self }
    }

    /// Its counterpart for what is far, such as `.ldata`, if the target has such sections.
    #[must_use]
    pub fn far(self, target: &Target) -> Self {
        let flag = Flags::far(target);
        if flag.is_empty() {
            return self;
        }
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
        Self { flags: Flags::EXCLUDED, ..self }
    }

    /// Constants of `size` bytes, which the linker may merge.
    pub fn constants(size: u32) -> Self {
        let name = format!(".rodata.cst{size}").into_bytes().into();
        Self { name, flags: Flags::LOADED | Flags::MERGEABLE, entry_size: size, ..Self::RODATA }
    }

    /// Strings that end at their first zero, which the linker may merge.
    pub fn strings(character_size: u32, alignment: u64) -> Self {
        let name = format!(".rodata.str{character_size}.{alignment}").into_bytes().into();
        let flags = Flags::LOADED | Flags::MERGEABLE | Flags::STRINGS;
        Self { name, flags, entry_size: character_size, ..Self::RODATA }
    }

    /// One symbol's own section: `.text.main`.
    #[must_use]
    pub fn suffixed(self, suffix: &[u8]) -> Self {
        Self { name: [&self.name, &b"."[..], suffix].concat().into(), ..self }
    }

    /// Puts it in the COMDAT group with this signature.
    #[must_use]
    pub fn in_group(self, signature: &[u8]) -> Self {
        self.with_group(SectionGroup { signature: signature.to_vec(), is_comdat: true })
    }

    #[must_use]
    pub fn with_group(self, group: SectionGroup) -> Self {
        Self { group: Some(group), flags: self.flags | Flags::GROUPED, ..self }
    }

    /// Has the linker keep or drop it, and order it, as it does the section of the symbol `owner`.
    #[must_use]
    pub fn owned_by(self, owner: &[u8]) -> Self {
        Self { owner: Some(owner.to_vec()), flags: self.flags | Flags::OWNED, ..self }
    }

    /// Keeps the linker from dropping it as unused.
    #[must_use]
    pub fn retained(self) -> Self {
        Self { flags: self.flags | Flags::RETAINED, ..self }
    }

    /// Whether it has all of `flags`.
    pub fn has(&self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    pub fn is_code(&self) -> bool {
        self.has(Flags::EXECUTABLE)
    }

    /// What each of its addresses holds. What is only for tools counts bytes on any machine.
    #[inline]
    pub fn word(&self, target: &target::Target) -> target::Word {
        match () {
            () if self.is_code() => target.addressing.code_word,
            () if self.has(Flags::LOADED) => target.addressing.data_word,
            () => target::Word::BYTE,
        }
    }

    /// Whether it holds only zeros, which take no room in the file.
    pub fn is_zeroed(&self) -> bool {
        self.kind == Kind::Zeros
    }

    fn identity(&self) -> impl Hash + Eq {
        (&*self.name, self.group.as_ref(), self.owner.as_deref(), self.unique, self.subsection)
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
