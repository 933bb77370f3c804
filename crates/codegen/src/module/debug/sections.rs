//! Puts the unit into the stream, whole or split.

use std::cell::RefCell;
use std::rc::Rc;

use base::{Diagnostic, Result};
use gimli::constants as dw;
use gimli::write::{Address, AttributeValue, DwarfUnit, LineProgram, LineString, Range, RangeList, Sections, Unit};
use gimli::{DebugMacinfoOffset, DebugMacroOffset, DwUt, LineEncoding, SectionId};
use ir::GlobalId;
use mc::{Directive, Section, Stream, Symbol, Value};
use rustc_hash::FxHashMap;
use target::object::RelocationKind;

use super::recorder::{AddressTable, Recorder, Target};
use crate::debug::{Referent, Shared};
use crate::module::Context;

/// `gimli` has no value for an offset into `.debug_addr`, nor for the start of the ranges. Two that are of no other use
/// stand in.
const ADDRESS_BASE: (SectionId, AttributeValue) =
    (SectionId::DebugMacinfo, AttributeValue::DebugMacinfoRef(DebugMacinfoOffset(0)));
const RANGES_BASE: (SectionId, AttributeValue) =
    (SectionId::DebugMacro, AttributeValue::DebugMacroRef(DebugMacroOffset(0)));

/// Where each function starts and ends.
pub(super) type Code = Vec<(Referent, Referent)>;

struct Output<'o, 't> {
    context: &'o Context<'o, 'o>,
    shared: &'o Shared,
    stream: &'o mut Stream<'t>,
    /// Where the sections start that are being written.
    starts: FxHashMap<SectionId, Symbol>,
    /// The label of each string by its offset. A linker that merges strings knows them by their labels.
    strings: FxHashMap<usize, Symbol>,
    functions: FxHashMap<GlobalId, Symbol>,
}

fn unwritable(why: gimli::write::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write the debug information: {why}"))
}

impl Context<'_, '_> {
    pub(super) fn write_unit(
        &self,
        stream: &mut Stream<'_>,
        shared: &Shared,
        mut dwarf: DwarfUnit,
        code: Code,
    ) -> Result<()> {
        let (starts, strings, functions) = Default::default();
        let mut out = Output { context: self, shared, stream, starts, strings, functions };
        let lines = out.open(&Section::unloaded(SectionId::DebugLine.name()))?;
        out.starts.insert(SectionId::DebugLine, lines);
        if let Some(file) = self.options.split_debug_file {
            out.split(dwarf, &code, file.as_bytes())?;
        } else {
            place_unit(&mut dwarf.unit, &code);
            out.write(dwarf, None, None)?;
        }
        if code.is_empty() { Ok(()) } else { out.address_ranges(&code) }
    }

    /// What makes a word the offset of a variable among the thread-local ones of its module.
    pub(super) fn thread_offset_relocation(&self) -> Option<RelocationKind> {
        let format = &self.target.object;
        format.relocations.ids().find(|&kind| {
            let relocation = &format.relocations[kind];
            let size = format.fixups[relocation.fixup].size;
            // GNU as gets the addend wrong for one that no directive of data could make.
            let is_trusted =
                self.options.format == mc::Format::Object || format.data_fixup(size, false) == Some(relocation.fixup);
            format.referent(relocation.modifier) == target::object::Referent::ModuleOffset
                && u32::from(size) * 8 == self.target.pointer_bits
                && is_trusted
                && !relocation.name.is_empty()
        })
    }
}

/// Tells where the code and the lines of a unit are.
fn place_unit(unit: &mut Unit, code: &[(Referent, Referent)]) {
    // `gimli` refers to a line table only if it has one to write. This one is dropped for the stream's.
    let name = || LineString::String(b".".to_vec());
    unit.line_program = LineProgram::new(unit.encoding(), LineEncoding::default(), name(), None, name(), None);
    unit.line_program.begin_sequence(Some(Address::Constant(0)));
    unit.line_program.end_sequence(0);
    let range = |&(begin, end): &(Referent, Referent)| Range::StartEnd { begin: begin.into(), end: end.into() };
    let ranges: Vec<_> = code.iter().map(range).collect();
    if !ranges.is_empty() {
        let (ranges, root) = (unit.ranges.add(RangeList(ranges)), unit.root());
        unit.get_mut(root).set(dw::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
        unit.get_mut(root).set(dw::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
    }
}

impl Output<'_, '_> {
    /// Goes to a section, and returns a label for that place.
    fn open(&mut self, section: &Section) -> Result<Symbol> {
        let start = self.stream.label();
        self.stream.directive(Directive::Section(section))?;
        self.stream.directive(Directive::Label(start)).map(|()| start)
    }

    fn split(&mut self, mut dwarf: DwarfUnit, code: &[(Referent, Referent)], file: &[u8]) -> Result<()> {
        let (module, is_standard) = (self.context.module, self.shared.encoding.version >= 5);
        let signature = module.bodies.fingerprint(module);
        let mut skeleton = DwarfUnit::new(self.shared.encoding);
        place_unit(&mut skeleton.unit, code);
        let [rest, root] = [dwarf.unit.root(), skeleton.unit.root()];
        let (rest, root) = (dwarf.unit.get_mut(rest), skeleton.unit.get_mut(root));
        rest.get(dw::DW_AT_comp_dir).into_iter().for_each(|folder| root.set(dw::DW_AT_comp_dir, folder.clone()));
        for half in [rest, &mut *root] {
            let name = if is_standard { dw::DW_AT_dwo_name } else { dw::DW_AT_GNU_dwo_name };
            half.set(name, AttributeValue::String(file.to_vec()));
            if !is_standard {
                half.set(dw::DW_AT_GNU_dwo_id, AttributeValue::Data8(signature));
            }
        }
        root.set(if is_standard { dw::DW_AT_addr_base } else { dw::DW_AT_GNU_addr_base }, ADDRESS_BASE.1);

        let addresses = Rc::default();
        self.write(dwarf, Some((dw::DW_UT_split_compile, signature)), Some(&addresses))?;
        if let Some(&ranges) = self.starts.get(&SectionId::DebugRanges) {
            self.starts.insert(RANGES_BASE.0, ranges);
            root.set(dw::DW_AT_GNU_ranges_base, RANGES_BASE.1);
        }
        // Tools that pack `.dwo` files expect the sections for strings, though ours are all in place.
        for name in [".debug_str.dwo", ".debug_str_offsets.dwo"] {
            self.open(&Section::split_debug(name))?;
        }
        if is_standard {
            self.numbers(&[(4, 4), (2, 5), (2, 0)])?;
        }
        self.address_table(&addresses.borrow())?;
        self.write(skeleton, Some((dw::DW_UT_skeleton, signature)), None)
    }

    /// Each with its size.
    fn numbers(&mut self, numbers: &[(u8, i64)]) -> Result<()> {
        let data = |&(size, number): &(u8, i64)| Directive::Data { size, value: Value::constant(number) };
        numbers.iter().try_for_each(|number| self.stream.directive(data(number)))
    }

    /// Without this index, gdb 13 takes the address of a global variable for code of the unit, and warns.
    fn address_ranges(&mut self, code: &[(Referent, Referent)]) -> Result<()> {
        const HEADER: usize = 12;
        let size = self.shared.encoding.address_size;
        let pair = 2 * usize::from(size);
        let start = HEADER.next_multiple_of(pair);
        self.open(&Section::unloaded(SectionId::DebugAranges.name()))?;
        self.numbers(&[(4, (start + pair * (code.len() + 1) - 4) as i64), (2, 2)])?;
        self.field(4, Target::Offset(SectionId::DebugInfo, 0))?;
        self.numbers(&[(1, size.into()), (1, 0)])?;
        self.stream.directive(Directive::Bytes(&vec![0; start - HEADER]))?;
        for &(begin, end) in code {
            let [begin, end] = [begin, end].map(|referent| self.value(Target::Address(referent)));
            let length = Value::difference(end.symbol, begin.symbol).plus(end.addend);
            [begin, length].into_iter().try_for_each(|value| self.stream.directive(Directive::Data { size, value }))?;
        }
        self.numbers(&[(size, 0); 2])
    }

    fn address_table(&mut self, table: &AddressTable) -> Result<()> {
        let gimli::Encoding { address_size: size, version, .. } = self.shared.encoding;
        let section = Section::unloaded(SectionId::DebugAddr.name());
        if version >= 5 {
            self.open(&section)?;
            let length = 4 + table.list.len() as i64 * i64::from(size);
            self.numbers(&[(4, length), (2, version.into()), (1, size.into()), (1, 0)])?;
        }
        let start = self.open(&section)?;
        self.starts.insert(ADDRESS_BASE.0, start);
        table.list.iter().try_for_each(|&referent| self.field(size, Target::Address(referent)))
    }

    fn write(
        &mut self,
        mut dwarf: DwarfUnit,
        half: Option<(DwUt, u64)>,
        addresses: Option<&Rc<RefCell<AddressTable>>>,
    ) -> Result<()> {
        let mut sections =
            Sections::new(Recorder::new(self.context.target.is_big_endian, self.shared.encoding.version, half));
        sections.for_each_mut(|id, recorder| -> Result<()> {
            recorder.section = id;
            // DWARF 4 leaves the ranges of a split unit in the object.
            recorder.addresses = addresses.filter(|_| id != SectionId::DebugRanges).cloned();
            Ok(())
        })?;
        dwarf.write(&mut sections).map_err(unwritable)?;
        if half.is_some() {
            sections.debug_abbrev.amend_abbreviations().map_err(unwritable)?;
        }
        // A section comes after those that it refers to.
        self.strings(sections.debug_str.bytes.slice())?;
        let Sections { debug_abbrev, debug_ranges, debug_rnglists, debug_loc, debug_loclists, debug_info, .. } =
            sections;
        let recorders = [debug_abbrev.0, debug_ranges.0, debug_rnglists.0, debug_loc.0, debug_loclists.0, debug_info.0];
        recorders.into_iter().filter(|it| !it.bytes.slice().is_empty()).try_for_each(|it| self.section(it))
    }

    fn strings(&mut self, bytes: &[u8]) -> Result<()> {
        let mut offset = 0;
        for string in bytes.split_inclusive(|&byte| byte == 0) {
            if offset == 0 {
                self.stream.directive(Directive::Section(&Section::DEBUG_STRINGS))?;
            }
            let label = self.stream.label();
            self.stream.directive(Directive::Label(label))?;
            self.stream.directive(Directive::Bytes(string))?;
            self.strings.insert(offset, label);
            offset += string.len();
        }
        Ok(())
    }

    fn section(&mut self, recorder: Recorder) -> Result<()> {
        let id = recorder.section;
        let split_name = id.dwo_name().filter(|_| recorder.addresses.is_some());
        let start = self.open(&split_name.map_or(Section::unloaded(id.name()), Section::split_debug))?;
        self.starts.insert(id, start);
        let (bytes, mut written) = (recorder.bytes.slice(), 0);
        for field in &recorder.fields {
            self.stream.directive(Directive::Bytes(&bytes[written..field.offset]))?;
            self.field(field.size, field.target)?;
            written = field.offset + usize::from(field.size);
        }
        self.stream.directive(Directive::Bytes(&bytes[written..]))
    }

    fn field(&mut self, size: u8, target: Target) -> Result<()> {
        let mut value = self.value(target);
        // Not every assembler has a modifier for this, but all have `.reloc`.
        if let Target::Address(Referent::ThreadOffset(_)) = target
            && let Some(kind) = self.context.thread_offset_relocation()
        {
            let (format, place) = (&self.context.target.object, self.stream.label());
            let bias = format.fixups[format.relocations[kind].fixup].bias;
            let offset = std::mem::replace(&mut value, Value::constant(0)).plus(-i64::from(bias));
            self.stream.directive(Directive::Label(place))?;
            self.stream.directive(Directive::Relocation { place: place.into(), kind, value: offset })?;
        }
        self.stream.directive(Directive::Data { size, value })
    }

    fn value(&mut self, target: Target) -> Value {
        match target {
            Target::Offset(SectionId::DebugStr, offset) => self.strings[&offset].into(),
            Target::Offset(section, offset) => Value::from(self.starts[&section]).plus(offset as i64),
            Target::Address(Referent::Code(function, offset)) => {
                let start = self.functions.entry(function).or_insert_with(|| super::start_of(self.stream, function));
                Value::from(*start).plus(offset as i64)
            }
            Target::Address(Referent::Label(function, label, is_behind)) => {
                Value::from(self.stream.printed_label(function.0, label)).plus(-i64::from(is_behind))
            }
            Target::Address(Referent::Object(symbol, offset)) => Value::from(symbol).plus(offset),
            Target::Address(Referent::ThreadOffset(symbol)) => symbol.into(),
        }
    }
}
