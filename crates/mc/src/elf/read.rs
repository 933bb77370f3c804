//! Reading an ELF object or executable.

use base::{Diagnostic, Result, Source};
use object::read::elf::{
    CompressionHeader, FileHeader, ProgramHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable,
};
use object::{Endianness, SectionIndex, SymbolIndex, elf};
use target::Target;

use super::{BINDINGS, TYPES, VISIBILITIES, meaning_of};
use crate::{Contents, Object, Place, Reloc, Section, SectionFlags, SectionGroup, SectionKind, Symbol, SymbolInfo};

type Outcome<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const LARGEST_ALIGNMENT: u64 = 1 << 31;
const LARGEST_SIZE: u64 = 1 << 48;

impl Object {
    pub fn is_elf(bytes: &[u8]) -> bool {
        bytes.starts_with(&elf::ELFMAG)
    }

    /// Every index and offset in the result is in range, and every relocation is one of the target's.
    ///
    /// Of the sections that take no memory, only a bare machine keeps any. Another compiler's debug information may need
    /// relocations that the description lacks. Then the object comes without it, and says so.
    pub fn from_elf(file: &Source, target: &Target) -> Result<Self> {
        let read = |with_unloaded| match file.bytes.get(elf::ELFMAG.len()) {
            _ if !Self::is_elf(&file.bytes) => Err("it is not an ELF file".into()),
            Some(&elf::ELFCLASS64) => read::<elf::FileHeader64<Endianness>>(&file.bytes, target, with_unloaded),
            _ => read::<elf::FileHeader32<Endianness>>(&file.bytes, target, with_unloaded),
        };
        let object = read(!target.object.is_hosted)
            .or_else(|why| read(false).map(|object| Self { lost_debug: Some(why.to_string()), ..object }));
        object.map_err(|why| Diagnostic::error(format!("cannot read {}: {why}", file.name)))
    }
}

struct Reader<'a, Elf: FileHeader> {
    data: &'a [u8],
    endian: Elf::Endian,
    sections: SectionTable<'a, Elf>,
    symbols: SymbolTable<'a, Elf>,
    /// For each section of the file, its index in the object, if it is there.
    indices: Vec<Option<u32>>,
    object: Object,
}

fn read<Elf: FileHeader<Endian = Endianness>>(data: &[u8], target: &Target, with_unloaded: bool) -> Outcome<Object> {
    let header = Elf::parse(data)?;
    let endian = header.endian()?;
    if header.e_machine(endian) != target.elf_machine || header.is_big_endian() != target.is_big_endian {
        return Err(format!("it is for the ELF machine {}, not for {}", header.e_machine(endian), target.name).into());
    }
    let sections = header.sections(endian, data)?;
    let symbols = sections.symbols(endian, data, elf::SHT_SYMTAB)?;
    let entry = (header.e_type(endian) != elf::ET_REL).then(|| header.e_entry(endian).into());
    let mut reader = Reader {
        data,
        endian,
        sections,
        symbols,
        indices: Vec::new(),
        object: Object { entry, elf_flags: header.e_flags(endian), ..Object::default() },
    };
    let segments = header.program_headers(endian, data)?;
    for section in sections.iter() {
        let index = reader.object.sections.len();
        if section.sh_flags(endian).into() as u32 & elf::SHF_ALLOC != 0 {
            reader.section(section, segments, target)?;
        } else if with_unloaded {
            reader.unloaded_section(section)?;
        }
        reader.indices.push((reader.object.sections.len() > index).then_some(index as u32));
    }
    symbols.enumerate().try_for_each(|(index, symbol)| reader.symbol(index, symbol))?;
    if entry.is_none() {
        sections
            .iter()
            .try_for_each(|section| reader.group(section).and_then(|()| reader.relocations(section, target)))?;
    }
    Ok(reader.object)
}

impl<Elf: FileHeader> Reader<'_, Elf> {
    fn index(&self, section: SectionIndex) -> Option<u32> {
        self.indices.get(section.0).copied().flatten()
    }

    fn section(
        &mut self,
        header: &Elf::SectionHeader,
        segments: &[Elf::ProgramHeader],
        target: &Target,
    ) -> Outcome<()> {
        let endian = self.endian;
        let (flags, kind) = (header.sh_flags(endian).into() as u32, header.sh_type(endian));
        let (address, size, alignment): (u64, u64, u64) =
            (header.sh_addr(endian).into(), header.sh_size(endian).into(), header.sh_addralign(endian).into().max(1));
        if !alignment.is_power_of_two() || alignment > LARGEST_ALIGNMENT || size > LARGEST_SIZE {
            return Err("a section has an impossible size or alignment".into());
        }
        let offset: u64 = header.sh_offset(endian).into();
        let name = self.sections.section_name(endian, header)?.to_vec().into();
        let section =
            Section { name, ..Section::standard("", SectionKind::from_elf(kind), SectionFlags::from_elf(flags)) };
        let word = section.word(target);
        if !size.is_multiple_of(word.bytes()) {
            return Err(format!("a section does not hold whole {}", word.describe()).into());
        }
        let loaded_at = |segment: &Elf::ProgramHeader| {
            let within = offset.checked_sub(segment.p_offset(endian).into())?;
            let is_there = segment.p_type(endian) == elf::PT_LOAD && within < segment.p_filesz(endian).into();
            is_there.then(|| word.address_of(within).wrapping_add(segment.p_paddr(endian).into()))
        };
        self.object.sections.push(Contents {
            section,
            alignment,
            size: word.address_of(size),
            address,
            load_address: segments.iter().find_map(loaded_at).filter(|_| kind != elf::SHT_NOBITS).unwrap_or(address),
            bytes: header.data(endian, self.data)?.to_vec(),
            relocations: Vec::new(),
        });
        Ok(())
    }

    fn unloaded_section(&mut self, header: &Elf::SectionHeader) -> Outcome<()> {
        let endian = self.endian;
        let flags = SectionFlags::from_elf(header.sh_flags(endian).into() as u32 & !elf::SHF_COMPRESSED);
        let name = self.sections.section_name(endian, header)?.to_vec().into();
        let section = Section { name, flags, ..Section::unloaded("") };
        if !section.is_for_tools() {
            return Ok(());
        }
        let stored = header.data(endian, self.data)?;
        let bytes = match header.compression(endian, self.data)? {
            None => stored.to_vec(),
            Some((format, _, size)) if format.ch_type(endian) == elf::ELFCOMPRESS_ZLIB => {
                let (packed, limit) = (&stored[stored.len() - size as usize..], format.ch_size(endian).into() as usize);
                miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed, limit).map_err(|why| why.to_string())?
            }
            Some(_) => return Err("it is compressed with something other than zlib".into()),
        };
        let Object { entry, sections, unloaded, .. } = &mut self.object;
        let list = if entry.is_some() { unloaded } else { sections };
        list.push(Contents { size: bytes.len() as u64, bytes, ..Contents::new(section) });
        Ok(())
    }

    fn symbol(&mut self, index: SymbolIndex, entry: &Elf::Sym) -> Outcome<()> {
        let (endian, value): (_, u64) = (self.endian, entry.st_value(self.endian).into());
        let section = self.symbols.symbol_section(endian, entry, index)?.and_then(|section| self.index(section));
        let place = match (section, entry.st_shndx(endian)) {
            (Some(section), _) => {
                Place::At { section, offset: value.wrapping_sub(self.object.sections[section as usize].address) }
            }
            (_, elf::SHN_ABS) if entry.st_type() != elf::STT_FILE => Place::Absolute(value as i64),
            (_, elf::SHN_COMMON) => Place::Common { alignment: value.min(LARGEST_ALIGNMENT).next_power_of_two() },
            _ => Place::Undefined,
        };
        self.object.names.unlisted(self.symbols.symbol_name(endian, entry)?);
        self.object.symbols.push(SymbolInfo {
            place,
            size: entry.st_size(endian).into().min(LARGEST_SIZE),
            binding: Some(meaning_of(&BINDINGS, entry.st_bind()).unwrap_or(crate::Binding::Weak)),
            visibility: meaning_of(&VISIBILITIES, entry.st_visibility()).unwrap_or_default(),
            kind: meaning_of(&TYPES, entry.st_type()).unwrap_or_default(),
            marks: entry.st_other() & !entry.st_visibility(),
        });
        Ok(())
    }

    fn group(&mut self, header: &Elf::SectionHeader) -> Outcome<()> {
        let Some((flags, members)) = header.group(self.endian, self.data)? else { return Ok(()) };
        let index = SymbolIndex(header.sh_info(self.endian) as usize);
        let symbol = self.symbols.symbol(index)?;
        let signature = match self.symbols.symbol_section(self.endian, symbol, index)? {
            Some(section) if symbol.st_type() == elf::STT_SECTION => {
                self.sections.section_name(self.endian, self.sections.section(section)?)?
            }
            _ => self.symbols.symbol_name(self.endian, symbol)?,
        };
        for member in members {
            if let Some(index) = self.index(SectionIndex(member.get(self.endian) as usize)) {
                let group = SectionGroup { signature: signature.to_vec(), is_comdat: flags & elf::GRP_COMDAT != 0 };
                self.object.sections[index as usize].section.group = Some(group);
            }
        }
        Ok(())
    }

    fn relocations(&mut self, header: &Elf::SectionHeader, target: &Target) -> Outcome<()> {
        let endian = self.endian;
        let Some(index) = self.index(SectionIndex(header.sh_info(endian) as usize)) else { return Ok(()) };
        if header.sh_type(endian) == elf::SHT_REL {
            return Err("relocations without addends are not supported".into());
        }
        let contents = &mut self.object.sections[index as usize];
        for entry in header.rela(endian, self.data)?.map_or(&[][..], |(entries, _)| entries) {
            let (offset, elf_type, symbol): (u64, _, _) =
                (entry.r_offset(endian).into(), entry.r_type(endian, false), entry.r_sym(endian, false));
            if elf_type == 0 || target.object.ignored_relocations.contains(&elf_type) {
                continue;
            }
            let kind = target.object.relocation_of_type(elf_type);
            let kind = kind.ok_or_else(|| format!("the description has no `Relocation` of type {elf_type}"))?;
            let end = offset.saturating_add(target.object.fixups[target.object.relocations[kind].fixup].size.into());
            if end > contents.bytes.len() as u64 || symbol as usize >= self.object.symbols.len() {
                return Err("a relocation is out of range".into());
            }
            let symbol = if symbol == 0 { Symbol::NONE } else { Symbol(symbol) };
            contents.relocations.push(Reloc { offset, kind, symbol, addend: entry.r_addend(endian).into() });
        }
        Ok(())
    }
}
