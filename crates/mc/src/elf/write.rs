//! Writing an ELF object or executable.

use base::{Diagnostic, Result};
use object::write::StringId;
use object::write::elf::{FileHeader, ProgramHeader, Rel, SectionHeader, SectionIndex, Sym, SymbolIndex, Writer};
use object::{Endianness, elf};
use rustc_hash::FxHashMap;
use target::Target;
use target::object::Referent;

use super::{BINDINGS, TYPES, VISIBILITIES, code_of};
use crate::{
    Binding, Contents, Object, Place, Reloc, Section, SectionFlags, SectionGroup, Symbol, SymbolInfo, SymbolType,
};

/// Offsets in the file need no more alignment than this, whatever the section's address needs.
const LARGEST_FILE_ALIGNMENT: u64 = 64;

/// The sections that share a signature.
struct Group<'a> {
    signature: &'a [u8],
    is_comdat: bool,
    members: Vec<usize>,
    index: SectionIndex,
    offset: usize,
    symbol: SymbolIndex,
}

/// Where one section and its relocations go.
#[derive(Clone, Copy)]
struct Slot {
    name: StringId,
    index: SectionIndex,
    offset: usize,
    symbol: SymbolIndex,
    relocations: Option<(StringId, SectionIndex)>,
    relocations_offset: usize,
}

struct File<'a> {
    object: &'a Object,
    target: &'a Target,
    out: Writer<'a>,
    groups: Vec<Group<'a>>,
    slots: Vec<Slot>,
    table: Vec<Sym>,
    local_count: u32,
    /// For each symbol of the object; 0 if it is not in the table.
    indices: Vec<SymbolIndex>,
}

impl Object {
    pub fn to_elf(&self, target: &Target) -> Result<Vec<u8>> {
        if !self.unloaded.is_empty() {
            let mut whole = self.clone();
            whole.sections.append(&mut whole.unloaded);
            return whole.to_elf(target);
        }
        let names = self.sections.iter().map(|it| &*it.section.name).chain(self.entries().map(|(_, name, _)| name));
        let signatures = self.sections.iter().filter_map(|it| Some(&*it.section.group.as_ref()?.signature));
        if let Some(name) = names.chain(signatures).chain([&*self.source_name]).find(|name| name.contains(&0)) {
            return Err(Diagnostic::error(format!("the name `{}` has a zero byte in it", name.escape_ascii())));
        }
        let owners = self.sections.iter().map(|it| self.owner_of(&it.section)).collect::<Result<Vec<_>>>()?;
        let rela_names: Vec<_> = self.sections.iter().map(|it| [&b".rela"[..], &it.section.name].concat()).collect();
        let endian = if target.is_big_endian { Endianness::Big } else { Endianness::Little };
        let mut bytes = Vec::new();
        let out = Writer::new(endian, target.pointer_bits > 32, &mut bytes);
        let (groups, slots, table) = Default::default();
        let indices = vec![SymbolIndex(0); self.symbols.len()];
        let mut file = File { object: self, target, out, groups, slots, table, local_count: 0, indices };
        file.number_sections(&rela_names);
        file.number_symbols();
        let group_name = (!file.groups.is_empty()).then(|| file.out.add_section_name(b".group"));
        let symtab = file.reserve();
        file.write_contents().map_err(|why| Diagnostic::error(format!("cannot write the object: {why}")))?;
        file.write_headers(group_name, symtab, &owners);
        Ok(bytes)
    }

    /// The index of the section that `section` goes with, if it names one.
    fn owner_of(&self, section: &Section) -> Result<Option<usize>> {
        let Some(name) = section.owner.as_deref() else { return Ok(None) };
        let index = match self.names.find(name).map(|symbol| self.symbol(symbol).place) {
            Some(Place::At { section, .. }) => Some(section as usize),
            _ => self.sections.iter().position(|it| *it.section.name == *name),
        };
        index.map(Some).ok_or_else(|| {
            let [section, name] = [&section.name, name].map(base::legible);
            Diagnostic::error(format!("the section `{section}` goes with `{name}`, which is not defined"))
        })
    }
}

impl<'a> File<'a> {
    fn number_sections(&mut self, rela_names: &'a [Vec<u8>]) {
        self.out.reserve_null_section_index();
        let mut by_signature = FxHashMap::default();
        for (member, contents) in self.object.sections.iter().enumerate() {
            let Some(SectionGroup { ref signature, is_comdat }) = contents.section.group else { continue };
            let group = *by_signature.entry(signature).or_insert_with(|| {
                let index = self.out.reserve_section_index();
                self.groups.push(Group {
                    signature,
                    is_comdat,
                    members: Vec::new(),
                    index,
                    offset: 0,
                    symbol: SymbolIndex(0),
                });
                self.groups.len() - 1
            });
            self.groups[group].members.push(member);
        }
        for (contents, rela_name) in self.object.sections.iter().zip(rela_names) {
            let mut reserve = |name| (self.out.add_section_name(name), self.out.reserve_section_index());
            let (name, index) = reserve(&contents.section.name);
            let relocations = (!contents.relocations.is_empty()).then(|| reserve(rela_name));
            self.slots.push(Slot {
                name,
                index,
                offset: 0,
                symbol: SymbolIndex(0),
                relocations,
                relocations_offset: 0,
            });
        }
    }

    /// The section and offset that can stand for a relocation's symbol, which then needs no entry.
    fn through_section(&self, reloc: &Reloc) -> Option<(usize, u64)> {
        let info = self.object.symbol(reloc.symbol.some()?);
        let Place::At { section, offset } = info.place else { return None };
        let (flags, format) = (self.object.sections[section as usize].section.flags, &self.target.object);
        // A linker that merges constants finds the one that is meant by the symbol, not by the addend.
        let is_plain = self.object.names.is_private(reloc.symbol)
            && !info.is_global()
            && info.kind != SymbolType::Indirect
            && (!flags.intersects(SectionFlags::MERGEABLE | SectionFlags::THREAD_LOCAL)
                || reloc.addend == 0 && self.object.sections[section as usize].section.is_debug());
        let referent = format.referent(format.relocations[reloc.kind].modifier);
        (is_plain && matches!(referent, Referent::Address | Referent::Callee)).then_some((section as usize, offset))
    }

    fn add_entry(&mut self, name: &'a [u8], section: Option<SectionIndex>, entry: Sym) -> SymbolIndex {
        self.table.push(Sym { name: (!name.is_empty()).then(|| self.out.add_string(name)), section, ..entry });
        self.out.reserve_symbol_index(section)
    }

    fn number_symbols(&mut self) {
        let object = self.object;
        let (mut is_needed, mut needs_own) = (vec![false; object.symbols.len()], vec![false; self.slots.len()]);
        for reloc in object.sections.iter().flat_map(|contents| &contents.relocations) {
            match self.through_section(reloc) {
                Some((section, _)) => needs_own[section] = true,
                None => reloc.symbol.some().into_iter().for_each(|symbol| is_needed[symbol.0 as usize] = true),
            }
        }
        let is_listed = |(symbol, _, info): &(Symbol, &[u8], &SymbolInfo)| match info.place {
            _ if is_needed[symbol.0 as usize] => true,
            Place::Undefined => info.binding == Some(Binding::Global),
            _ => info.is_global() || !object.names.is_private(*symbol),
        };
        let (globals, locals): (Vec<_>, Vec<_>) = object.entries().filter(is_listed).partition(|it| it.2.is_global());

        self.out.reserve_null_symbol_index();
        if !object.source_name.is_empty() {
            self.add_entry(&object.source_name, None, Sym { st_shndx: elf::SHN_ABS, ..local(elf::STT_FILE) });
        }
        for section in (0..self.slots.len()).filter(|&section| needs_own[section]) {
            self.slots[section].symbol = self.add_entry(b"", Some(self.slots[section].index), local(elf::STT_SECTION));
        }
        let mark = self.target.object.code_mark.as_bytes();
        for (section, contents) in object.sections.iter().enumerate() {
            if !mark.is_empty() && contents.section.is_code() && object.entry.is_none() {
                self.add_entry(mark, Some(self.slots[section].index), local(elf::STT_NOTYPE));
            }
        }
        locals.into_iter().for_each(|(symbol, name, info)| self.add_symbol(symbol, name, info));
        let namesake = |signature| object.names.find(signature).filter(|&it| is_listed(&(it, &[], object.symbol(it))));
        for group in 0..self.groups.len() {
            let Group { signature, index, .. } = self.groups[group];
            if namesake(signature).is_none() {
                self.groups[group].symbol = self.add_entry(signature, Some(index), local(elf::STT_NOTYPE));
            }
        }
        self.local_count = self.out.symbol_count();
        globals.into_iter().for_each(|(symbol, name, info)| self.add_symbol(symbol, name, info));
        for group in &mut self.groups {
            group.symbol = namesake(group.signature).map_or(group.symbol, |symbol| self.indices[symbol.0 as usize]);
        }
    }

    fn add_symbol(&mut self, symbol: Symbol, name: &'a [u8], info: &SymbolInfo) {
        let (section, st_shndx, st_value) = match info.place {
            Place::Undefined => (None, elf::SHN_UNDEF, 0),
            Place::At { section, offset } => (
                Some(self.slots[section as usize].index),
                0,
                offset.wrapping_add(self.object.entry.map_or(0, |_| self.object.sections[section as usize].address)),
            ),
            Place::Absolute(number) => (None, elf::SHN_ABS, number as u64),
            Place::Common { alignment } => (None, elf::SHN_COMMON, alignment),
        };
        let binding = info.binding.unwrap_or(if info.is_global() { Binding::Global } else { Binding::Local });
        let st_info = code_of(&BINDINGS, binding) << 4 | code_of(&TYPES, info.kind);
        let st_other = code_of(&VISIBILITIES, info.visibility) | info.marks;
        let entry = Sym { name: None, section, st_info, st_other, st_shndx, st_value, st_size: info.size };
        self.indices[symbol.0 as usize] = self.add_entry(if name.is_empty() { b".Ltmp" } else { name }, section, entry);
    }

    fn members(&self, group: &Group<'_>) -> Vec<SectionIndex> {
        let slots = group.members.iter().map(|&member| self.slots[member]);
        slots.flat_map(|slot| [slot.index].into_iter().chain(slot.relocations.map(|(_, index)| index))).collect()
    }

    /// An executable has one for each section that takes up memory.
    fn segments(&self) -> Vec<ProgramHeader> {
        let is_loaded = |it: &Contents| self.object.entry.is_some() && it.size > 0 && !it.section.is_for_tools();
        let loaded = self.slots.iter().zip(&self.object.sections).filter(|(_, it)| is_loaded(it));
        let segment = |(slot, contents): (&Slot, &Contents)| {
            let access = |flag, right| if contents.section.has(flag) { right } else { 0 };
            ProgramHeader {
                p_type: elf::PT_LOAD,
                p_flags: elf::PF_R
                    | access(SectionFlags::WRITABLE, elf::PF_W)
                    | access(SectionFlags::EXECUTABLE, elf::PF_X),
                p_offset: slot.offset as u64,
                p_vaddr: contents.address,
                p_paddr: contents.load_address,
                p_filesz: contents.bytes.len() as u64,
                p_memsz: contents.size * contents.section.word(self.target).bytes(),
                p_align: 1,
            }
        };
        loaded.map(segment).collect()
    }

    /// Lays out the file, and returns the index of the symbol table.
    fn reserve(&mut self) -> SectionIndex {
        let symtab = self.out.reserve_symtab_section_index();
        if self.out.symtab_shndx_needed() {
            self.out.reserve_symtab_shndx_section_index();
        }
        self.out.require_strtab();
        self.out.reserve_strtab_section_index();
        self.out.reserve_shstrtab_section_index();
        self.out.reserve_file_header();
        self.out.reserve_program_headers(self.segments().len() as u32);
        for group in 0..self.groups.len() {
            self.groups[group].offset = self.out.reserve_comdat(self.members(&self.groups[group]).len());
        }
        for (slot, contents) in self.slots.iter_mut().zip(&self.object.sections) {
            slot.offset =
                self.out.reserve(contents.bytes.len(), contents.alignment.min(LARGEST_FILE_ALIGNMENT) as usize);
        }
        self.out.reserve_symtab();
        self.out.reserve_symtab_shndx();
        self.out.reserve_strtab();
        for (slot, contents) in self.slots.iter_mut().zip(&self.object.sections).filter(|it| it.0.relocations.is_some())
        {
            slot.relocations_offset = self.out.reserve_relocations(contents.relocations.len(), true);
        }
        self.out.reserve_shstrtab();
        self.out.reserve_section_headers();
        symtab
    }

    fn write_contents(&mut self) -> object::write::Result<()> {
        let (object, target) = (self.object, self.target);
        let uses_extensions = object.symbols.iter().any(|info| info.kind == SymbolType::Indirect)
            || object.sections.iter().any(|contents| contents.section.has(SectionFlags::RETAINED));
        self.out.write_file_header(&FileHeader {
            os_abi: if uses_extensions && target.object.os_abi == 0 { elf::ELFOSABI_GNU } else { target.object.os_abi },
            abi_version: 0,
            e_type: if object.entry.is_some() { elf::ET_EXEC } else { elf::ET_REL },
            e_machine: target.elf_machine,
            e_entry: object.entry.unwrap_or(0),
            e_flags: target.elf_flags | object.elf_flags,
        })?;
        self.out.write_align_program_headers();
        self.segments().iter().for_each(|segment| self.out.write_program_header(segment));
        for group in 0..self.groups.len() {
            // A group's flags are one word, like each of its members.
            self.out.write_align(4);
            self.out.write_comdat_entry(SectionIndex(if self.groups[group].is_comdat { elf::GRP_COMDAT } else { 0 }));
            self.members(&self.groups[group]).into_iter().for_each(|member| self.out.write_comdat_entry(member));
        }
        for (slot, contents) in self.slots.iter().zip(&object.sections) {
            self.out.pad_until(slot.offset);
            self.out.write(&contents.bytes);
        }
        self.out.write_null_symbol();
        self.table.iter().for_each(|entry| self.out.write_symbol(entry));
        self.out.write_symtab_shndx();
        self.out.write_strtab();
        for contents in object.sections.iter().filter(|contents| !contents.relocations.is_empty()) {
            self.out.write_align_relocation();
            for reloc in &contents.relocations {
                let (symbol, offset) = match self.through_section(reloc) {
                    Some((section, offset)) => (self.slots[section].symbol.0, offset),
                    None => (self.indices.get(reloc.symbol.0 as usize).map_or(0, |index| index.0), 0),
                };
                let r_type = target.object.relocations[reloc.kind].elf_type;
                let r_addend = reloc.addend.wrapping_add_unsigned(offset);
                self.out.write_relocation(true, &Rel { r_offset: reloc.offset, r_sym: symbol, r_type, r_addend });
            }
        }
        self.out.write_shstrtab();
        Ok(())
    }

    fn write_headers(&mut self, group_name: Option<StringId>, symtab: SectionIndex, owners: &[Option<usize>]) {
        self.out.write_null_section_header();
        for (group, name) in self.groups.iter().zip(group_name.into_iter().cycle()) {
            self.out.write_comdat_section_header(name, symtab, group.symbol, group.offset, self.members(group).len());
        }
        let word = if self.target.pointer_bits > 32 { 8 } else { 4 };
        for ((slot, contents), owner) in self.slots.iter().zip(&self.object.sections).zip(owners) {
            let section = &contents.section;
            let header = SectionHeader {
                name: Some(slot.name),
                sh_type: section.kind.to_elf(),
                sh_flags: section.flags.to_elf().into(),
                sh_addr: contents.address,
                sh_offset: slot.offset as u64,
                sh_size: contents.size * section.word(self.target).bytes(),
                sh_link: owner.map_or(0, |owner| self.slots[owner].index.0),
                sh_info: 0,
                sh_addralign: contents.alignment,
                sh_entsize: section.entry_size.into(),
            };
            self.out.write_section_header(&header);
            let Some((name, _)) = slot.relocations else { continue };
            self.out.write_section_header(&SectionHeader {
                name: Some(name),
                sh_type: elf::SHT_RELA,
                sh_flags: (elf::SHF_INFO_LINK | section.flags.to_elf() & elf::SHF_GROUP).into(),
                sh_offset: slot.relocations_offset as u64,
                sh_size: 3 * word * contents.relocations.len() as u64,
                sh_link: symtab.0,
                sh_info: slot.index.0,
                sh_addralign: word,
                sh_entsize: 3 * word,
                ..header
            });
        }
        self.out.write_symtab_section_header(self.local_count);
        self.out.write_symtab_shndx_section_header();
        self.out.write_strtab_section_header();
        self.out.write_shstrtab_section_header();
    }
}

fn local(kind: u8) -> Sym {
    Sym { name: None, section: None, st_info: kind, st_other: 0, st_shndx: 0, st_value: 0, st_size: 0 }
}
