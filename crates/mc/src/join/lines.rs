//! `.debug_line`, and the compilation unit by which a debugger finds it.

use base::{Diagnostic, Result};
use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, FileId, LineProgram, LineString, Range, RangeList, RelocateWriter,
    Relocation, RelocationTarget, Sections,
};
use gimli::{Encoding, LineEncoding, RunTimeEndian, constants as dw};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Joiner;
use crate::draft::{LineTable, SourceFile};
use crate::origin::Origin;
use crate::resolve::{Site, Spot};
use crate::{Contents, Line, Place, Section, Value};

/// How many numbers a file may lie past the one before, since each that is left out gets an entry.
const LARGEST_GAP: u32 = 1 << 12;

/// One DWARF section. The "symbol" of an address is the index of a section of the module.
#[derive(Clone)]
struct Recorder {
    bytes: EndianVec<RunTimeEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for Recorder {
    type Writer = EndianVec<RunTimeEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

/// DWARF has no room for an empty string, nor for a zero in one.
fn text(bytes: &[u8], if_empty: &[u8]) -> Vec<u8> {
    let bytes = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    if bytes.is_empty() { if_empty } else { bytes }.to_vec()
}

fn debug_section(id: gimli::SectionId) -> Section {
    Section::unloaded(id.name())
}

/// Rows that follow one another in a section and a table, and where their code ends.
type Run<'r> = (&'r [(Spot, Line)], u64);

impl Joiner<'_> {
    pub(super) fn write_line_table(&mut self) -> Result<()> {
        // Assembly that has a unit of its own wants only the line table, and the files in it even without any code.
        let has_unit = self.section_index.contains_key(&debug_section(gimli::SectionId::DebugInfo));
        if self.rows.is_empty() && (!has_unit || self.files.is_empty()) {
            return Ok(());
        }
        self.files.sort_by_key(|file| file.0);
        self.files.dedup_by_key(|file| file.0);
        let mut rows = std::mem::take(&mut self.rows);
        rows.sort_by_key(|(spot, _)| spot.section);
        let runs = self.runs(&rows);
        if self.line_tables.is_empty() {
            let main = self.files.first().cloned().unwrap_or((1, Vec::new(), Vec::new()));
            let numbers: Vec<_> = self.files.iter().map(|file| file.0).collect();
            let unit = self.unit(&main.1, &self.files, &numbers, &runs)?;
            return self.write_unit(unit, has_unit).map(drop);
        }
        let mut by_table = vec![Vec::new(); self.line_tables.len()];
        runs.into_iter().for_each(|run| by_table[usize::from(run.0[0].1.table)].push(run));
        for (LineTable { label, directory, files }, runs) in
            std::mem::take(&mut self.line_tables).into_iter().zip(by_table)
        {
            let (files, numbers) = self.renumbered(files, &runs);
            let Spot { section, offset } = self.write_unit(self.unit(&directory, &files, &numbers, &runs)?, true)?;
            self.info_mut(label).place = Place::At { section, offset };
        }
        Ok(())
    }

    fn runs<'r>(&self, rows: &'r [(Spot, Line)]) -> Vec<Run<'r>> {
        let mut runs: Vec<Run<'r>> = Vec::new();
        for rows in rows.chunk_by(|a, b| (a.0.section, a.1.table) == (b.0.section, b.1.table)) {
            let start = rows[0].0;
            let earlier = runs.last_mut().filter(|run| run.0[0].0.section == start.section);
            earlier.into_iter().for_each(|run| run.1 = start.offset);
            runs.push((rows, self.object.sections[start.section as usize].size));
        }
        runs
    }

    /// The files of one of several tables, and the numbers that they were declared with.
    fn renumbered(&self, mut numbers: Vec<u32>, runs: &[Run<'_>]) -> (Vec<SourceFile>, Vec<u32>) {
        let mut seen: FxHashSet<u32> = numbers.iter().copied().collect();
        numbers.extend(runs.iter().flat_map(|run| run.0).map(|row| row.1.file).filter(|&file| seen.insert(file)));
        let declared = |number: &u32| self.files.binary_search_by_key(number, |file| file.0).ok();
        numbers.retain(|number| declared(number).is_some());
        let Some((first, home, _)) = self.files.first() else { return (Vec::new(), numbers) };
        let files = numbers.iter().filter_map(declared).map(|index| &self.files[index]).zip((*first).min(1)..);
        let files = files.map(|((_, directory, name), number)| (number, text(directory, home), name.clone()));
        (files.collect(), numbers)
    }

    /// Returns where the line table starts.
    fn write_unit(&mut self, mut unit: DwarfUnit, only_lines: bool) -> Result<Spot> {
        let endian = if self.target.is_big_endian { RunTimeEndian::Big } else { RunTimeEndian::Little };
        let mut sections = Sections::new(Recorder { bytes: EndianVec::new(endian), relocations: Vec::new() });
        let written = unit.write(&mut sections);
        written.map_err(|why| Diagnostic::error(format!("cannot write the line table: {why}")))?;

        let mut starts = Vec::new();
        sections.for_each(|id, recorder| {
            let bytes = recorder.bytes.slice().to_vec();
            if !bytes.is_empty() && (!only_lines || id == gimli::SectionId::DebugLine) {
                let contents = Contents { size: bytes.len() as u64, bytes, ..Contents::new(debug_section(id)) };
                starts.push((id, self.add_contents(&contents), recorder.relocations.clone()));
            }
            Ok::<_, Diagnostic>(())
        })?;
        for (_, start, relocations) in &starts {
            for relocation in relocations {
                let base = match relocation.target {
                    RelocationTarget::Symbol(section) => Spot { section: section as u32, offset: 0 },
                    RelocationTarget::Section(id) => {
                        starts.iter().find(|it| it.0 == id).map(|it| it.1).unwrap_or_default()
                    }
                };
                let (offset, value) = (start.offset + relocation.offset as u64, Value::from(self.label_at(base)));
                let kind = self.target.object.data_fixup(relocation.size, false).unwrap_or_default();
                let (value, opcode, origin) = (value.plus(relocation.addend), target::Opcode::NONE, Origin::default());
                self.sites[start.section as usize].push(Site { offset, kind, opcode, value, origin });
            }
        }
        Ok(starts.iter().find(|it| it.0 == gimli::SectionId::DebugLine).map(|it| it.1).unwrap_or_default())
    }

    /// The rows call the `files` by the `numbers`.
    fn unit(&self, home: &[u8], files: &[SourceFile], numbers: &[u32], runs: &[Run<'_>]) -> Result<DwarfUnit> {
        let address_size = self.target.pointer_bytes();
        let main = files.first().cloned().unwrap_or((1, Vec::new(), Vec::new()));
        let encoding =
            Encoding { address_size, format: gimli::Format::Dwarf32, version: if main.0 == 0 { 5 } else { 4 } };
        let (directory, name) = (text(home, b"."), text(&main.2, b"<unknown>"));
        let [folder, own_folder, file] =
            [directory.clone(), text(&main.1, &directory), name.clone()].map(LineString::String);
        let mut program = LineProgram::new(encoding, LineEncoding::default(), folder, Some(own_folder), file, None);
        let ids = add_files(&mut program, files, &directory)?;
        let by_number = numbers.iter().copied().zip(ids.iter().copied()).collect();
        let ranges = runs.iter().map(|&run| sequence(&mut program, run, &by_number)).collect::<Result<_>>()?;

        let mut dwarf = DwarfUnit::new(encoding);
        dwarf.unit.line_program = program;
        let (ranges, root) = (dwarf.unit.ranges.add(RangeList(ranges)), dwarf.unit.root());
        let root = dwarf.unit.get_mut(root);
        root.set(dw::DW_AT_producer, AttributeValue::String(b"dagsmith".into()));
        root.set(dw::DW_AT_language, AttributeValue::Language(dw::DW_LANG_Mips_Assembler));
        if runs.is_empty() {
            // `gimli` writes a line table without rows only for a unit that refers to one of its files.
            root.set(dw::DW_AT_decl_file, AttributeValue::FileIndex(ids.first().copied()));
        }
        root.set(dw::DW_AT_name, AttributeValue::String(name));
        root.set(dw::DW_AT_comp_dir, AttributeValue::String(directory));
        root.set(dw::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
        root.set(dw::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
        Ok(dwarf)
    }
}

/// Gives each file the number that it was declared with, since units refer to it by that.
fn add_files(program: &mut LineProgram, declared: &[SourceFile], home: &[u8]) -> Result<Vec<FileId>> {
    let (mut files, mut taken) = (Vec::new(), FxHashSet::default());
    let mut next = u32::from(program.version() < 5);
    for (number, directory, name) in declared {
        if number - next > LARGEST_GAP {
            return Err(Diagnostic::error(format!("the file number {number} leaves out too many others")));
        }
        for gap in next..*number {
            let name = LineString::String(format!("<unused {gap}>").into_bytes());
            program.add_file(name, program.default_directory(), None);
        }
        // `gimli` would give equal files one number, so a second one gets another spelling of its directory.
        let mut path = (text(directory, home), text(name, b"<unknown>"));
        while !taken.insert(path.clone()) {
            path.0.push(b'/');
        }
        let directory = program.add_directory(LineString::String(path.0));
        files.push(program.add_file(LineString::String(path.1), directory, None));
        next = number + 1;
    }
    Ok(files)
}

/// Returns what the rows cover.
fn sequence(program: &mut LineProgram, (rows, end): Run<'_>, files: &FxHashMap<u32, FileId>) -> Result<Range> {
    let first = rows[0].0;
    let begin = Address::Symbol { symbol: first.section as usize, addend: first.offset as i64 };
    program.begin_sequence(Some(begin));
    for (spot, line) in rows {
        let undeclared = || Diagnostic::error(format!("no `.file` declares the file number {}", line.file));
        let row = program.row();
        (row.address_offset, row.file) = (spot.offset - first.offset, *files.get(&line.file).ok_or_else(undeclared)?);
        (row.line, row.column) = (line.line.into(), line.column.into());
        (row.is_statement, row.prologue_end) = (line.is_statement, line.ends_prologue);
        program.generate_row();
    }
    let length = end - first.offset;
    program.end_sequence(length);
    Ok(Range::StartLength { begin, length: length.max(1) })
}
