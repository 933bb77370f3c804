//! The sections of a unit, whole or split.

use base::Result;
use gimli::constants as dw;
use gimli::{DwUt, SectionId};
use mc::{Directive, Section};

use super::output::Output;
use super::tree::{Entry, Tree, Value};
use crate::debug::{Encoded, Encoding, Stretch};

/// In DWARF 5, the bytes before the first address in `.debug_addr`, and before the first of a unit's lists.
const ADDRESS_HEADER: u32 = 8;
const LISTS_HEADER: u32 = 12;

/// The entries of a unit, and the lists that they refer to.
pub(super) struct Unit {
    pub tree: Tree,
    pub ranges: Encoded,
    pub locations: Encoded,
}

impl Unit {
    pub fn new(root: gimli::DwTag, encoding: Encoding) -> Self {
        let [mut ranges, mut locations] = [Encoded::for_ranges(encoding), Encoded::new(encoding)];
        for lists in [&mut ranges, &mut locations].into_iter().filter(|_| encoding.version >= 5) {
            lists.open_table(encoding.version);
            // There are no segments, and no table of offsets.
            lists.bytes.extend([encoding.address_size, 0, 0, 0, 0, 0]);
        }
        Self { tree: Tree::new(root, encoding), ranges, locations }
    }

    fn encoding(&self) -> Encoding {
        self.tree.data.encoding
    }

    pub fn ranges_section(&self) -> SectionId {
        self.encoding().either(SectionId::DebugRngLists, SectionId::DebugRanges)
    }

    pub fn locations_section(&self) -> SectionId {
        self.encoding().either(SectionId::DebugLocLists, SectionId::DebugLoc)
    }

    /// Tells where its code and its lines are.
    fn place(&mut self, code: &[Stretch]) {
        self.tree.set(Entry::ROOT, dw::DW_AT_stmt_list, Value::Offset(SectionId::DebugLine, 0));
        if !code.is_empty() {
            let list = self.ranges.range_list(None, code.iter().copied());
            self.tree.set(Entry::ROOT, dw::DW_AT_low_pc, Value::Origin);
            self.tree.set(Entry::ROOT, dw::DW_AT_ranges, Value::Offset(self.ranges_section(), list));
        }
    }
}

impl Output<'_, '_> {
    /// `folder` is where it was compiled.
    pub(super) fn unit(&mut self, mut unit: Unit, folder: &[u8], code: &[Stretch]) -> Result<()> {
        let encoding = Encoding { is_split: false, ..unit.encoding() };
        if let Some(file) = self.context.options.split_debug_file {
            let mut skeleton = Unit::new(encoding.either(dw::DW_TAG_skeleton_unit, dw::DW_TAG_compile_unit), encoding);
            skeleton.tree.set_text(Entry::ROOT, dw::DW_AT_comp_dir, folder);
            skeleton.place(code);
            self.split(unit, skeleton, file.as_bytes())?;
        } else {
            unit.place(code);
            self.write(unit, dw::DW_UT_compile, None)?;
        }
        if code.is_empty() { Ok(()) } else { self.address_ranges(encoding, code) }
    }

    fn split(&mut self, mut unit: Unit, mut skeleton: Unit, file: &[u8]) -> Result<()> {
        let (module, encoding) = (self.context.module, skeleton.encoding());
        let signature = module.bodies.fingerprint(module);
        for tree in [&mut unit.tree, &mut skeleton.tree] {
            tree.set_text(Entry::ROOT, encoding.either(dw::DW_AT_dwo_name, dw::DW_AT_GNU_dwo_name), file);
            if encoding.version < 5 {
                tree.set(Entry::ROOT, dw::DW_AT_GNU_dwo_id, Value::Signature(signature));
            }
        }
        let (name, start) = encoding.either((dw::DW_AT_addr_base, ADDRESS_HEADER), (dw::DW_AT_GNU_addr_base, 0));
        skeleton.tree.set(Entry::ROOT, name, Value::Offset(SectionId::DebugAddr, start));
        if encoding.version < 5 && !unit.ranges.bytes.is_empty() {
            let start = skeleton.ranges.append(&std::mem::take(&mut unit.ranges));
            skeleton.tree.set(Entry::ROOT, dw::DW_AT_GNU_ranges_base, Value::Offset(SectionId::DebugRanges, start));
        }
        self.write(unit, dw::DW_UT_split_compile, Some(signature))?;
        self.no_strings(encoding)?;
        self.address_table(encoding)?;
        self.write(skeleton, dw::DW_UT_skeleton, Some(signature))
    }

    /// Tools that pack `.dwo` files expect the sections for strings, though ours are all in place.
    fn no_strings(&mut self, encoding: Encoding) -> Result<()> {
        let mut offsets = Encoded::new(Encoding { is_split: true, ..encoding });
        self.section(SectionId::DebugStr, &offsets)?;
        if encoding.version >= 5 {
            offsets.open_table(encoding.version);
            offsets.number(2, 0);
            offsets.close_table();
        }
        self.section(SectionId::DebugStrOffsets, &offsets)
    }

    fn address_table(&mut self, encoding: Encoding) -> Result<()> {
        let mut table = Encoded::new(encoding);
        if encoding.version >= 5 {
            table.open_table(encoding.version);
            table.bytes.extend([encoding.address_size, 0]);
        }
        self.addresses.iter().for_each(|&referent| table.address(referent));
        if encoding.version >= 5 {
            table.close_table();
        }
        self.section(SectionId::DebugAddr, &table)
    }

    /// Without this index, gdb 13 takes the address of a global variable for code of the unit, and warns.
    fn address_ranges(&mut self, encoding: Encoding, code: &[Stretch]) -> Result<()> {
        let (mut header, pair) = (Encoded::new(encoding), 2 * usize::from(encoding.address_size));
        header.open_table(2);
        header.offset(SectionId::DebugInfo, 0);
        header.bytes.extend([encoding.address_size, 0]);
        header.bytes.resize(header.bytes.len().next_multiple_of(pair), 0);
        header.patch(0, (header.bytes.len() + pair * (code.len() + 1) - 4) as u32);
        self.section(SectionId::DebugAranges, &header)?;
        code.iter().try_for_each(|&stretch| self.stretch(encoding.address_size, stretch))?;
        self.stream.directive(Directive::Bytes(&vec![0; pair]))
    }

    /// The `signature` pairs the halves of a split unit.
    fn write(&mut self, unit: Unit, kind: DwUt, signature: Option<u64>) -> Result<()> {
        let (encoding, sections) = (unit.encoding(), [unit.ranges_section(), unit.locations_section()]);
        for (id, mut lists) in sections.into_iter().zip([unit.ranges, unit.locations]) {
            if lists.here() > encoding.either(LISTS_HEADER, 0) {
                if encoding.version >= 5 {
                    lists.close_table();
                }
                self.section(id, &lists)?;
            }
        }
        let mut entries = header(encoding, kind, signature);
        let abbreviations = unit.tree.write(&mut entries, &mut |text| self.share(text));
        entries.close_table();
        self.section(SectionId::DebugAbbrev, &abbreviations)?;
        self.section(SectionId::DebugInfo, &entries)
    }

    /// Says which table has the lines of the next unit. Only one of several lists its `files`.
    pub(super) fn line_table(&mut self, folder: &[u8], files: Option<Vec<u32>>) -> Result<()> {
        let start = match files {
            Some(files) => self.stream.line_table(folder, files),
            None => self.open(&Section::unloaded(SectionId::DebugLine.name()))?,
        };
        self.starts.insert(SectionId::DebugLine, start);
        Ok(())
    }
}

fn header(encoding: Encoding, kind: DwUt, signature: Option<u64>) -> Encoded {
    let mut header = Encoded::new(encoding);
    header.open_table(encoding.version);
    if encoding.version >= 5 {
        header.bytes.extend([kind.0, encoding.address_size]);
        header.offset(SectionId::DebugAbbrev, 0);
        signature.into_iter().for_each(|signature| header.number(8, signature));
    } else {
        header.offset(SectionId::DebugAbbrev, 0);
        header.byte(encoding.address_size);
    }
    header
}
