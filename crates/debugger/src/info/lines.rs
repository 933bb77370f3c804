//! The line tables, and the source files that they name.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use base::{Location, Source, Span};

use super::Reader;
use crate::symbols::Symbols;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub file: usize,
    pub line: u32,
    pub column: u32,
}

struct Row {
    addresses: Range<u64>,
    place: Place,
    is_statement: bool,
    ends_prologue: bool,
}

struct File {
    /// As the compiler was given it.
    name: String,
    path: PathBuf,
    text: OnceCell<Vec<String>>,
}

#[derive(Default)]
pub(crate) struct Lines {
    rows: Vec<Row>,
    files: Vec<File>,
    by_path: BTreeMap<PathBuf, usize>,
    /// For each unit, its files by their numbers.
    numbers: Vec<Vec<Option<usize>>>,
    /// The first unit that has the table at each offset.
    tables: BTreeMap<usize, usize>,
}

impl Lines {
    /// Adds the table of the next unit.
    pub(super) fn read<'a>(
        &mut self,
        dwarf: &gimli::Dwarf<Reader<'a>>,
        unit: &gimli::Unit<Reader<'a>>,
        symbols: &Symbols<'_>,
    ) -> gimli::Result<()> {
        let own = self.numbers.len();
        self.numbers.push(Vec::new());
        let Some(program) = unit.line_program.clone() else { return Ok(()) };
        let first = *self.tables.entry(program.header().offset().0).or_insert(own);
        if first != own {
            self.numbers[own] = self.numbers[first].clone();
            return Ok(());
        }
        let header = program.header();
        let path = |value| Some(PathBuf::from(&*dwarf.attr_string(unit, value).ok()?.to_string_lossy()));
        let home = PathBuf::from(unit.comp_dir.map(|it| it.to_string_lossy().into_owned()).unwrap_or_default());
        for file in (0..=header.file_names().len() as u64).map(|number| header.file(number)) {
            let path = file.and_then(|it| {
                Some(it.directory(header).and_then(path).unwrap_or_default().join(path(it.path_name())?))
            });
            let number = path.map(|path| self.add_file(home.join(path), &home));
            self.numbers[own].push(number);
        }
        let (mut rows, mut open) = (program.rows(), None::<Row>);
        while let Some((_, row)) = rows.next_row()? {
            let before = open.take().map(|it| Row { addresses: it.addresses.start..row.address(), ..it });
            let is_empty = |it: &&Row| it.addresses.is_empty();
            let ends_prologue =
                row.prologue_end() || before.as_ref().filter(is_empty).is_some_and(|it| it.ends_prologue);
            self.rows.extend(before.filter(|it| !it.addresses.is_empty() && symbols.is_code(it.addresses.start)));
            let Some(file) = self.file_of(own, row.file_index()).filter(|_| !row.end_sequence()) else { continue };
            let column = if let gimli::ColumnType::Column(column) = row.column() { column.get() as u32 } else { 0 };
            let place = Place { file, line: row.line().map_or(0, |line| line.get() as u32), column };
            open = Some(Row { addresses: row.address()..0, place, is_statement: row.is_stmt(), ends_prologue });
        }
        Ok(())
    }

    fn add_file(&mut self, path: PathBuf, home: &Path) -> usize {
        *self.by_path.entry(path).or_insert_with_key(|path| {
            let name = path.strip_prefix(home).unwrap_or(path).to_string_lossy();
            self.files.push(File {
                name: base::legible(name.as_bytes()).into(),
                path: path.clone(),
                text: OnceCell::new(),
            });
            self.files.len() - 1
        })
    }

    pub(super) fn sort(&mut self) {
        self.rows.sort_by_key(|row| row.addresses.start);
    }

    pub(super) fn file_of(&self, unit: usize, number: u64) -> Option<usize> {
        *self.numbers.get(unit)?.get(usize::try_from(number).ok()?)?
    }

    fn row_at(&self, address: u64) -> Option<&Row> {
        let before = &self.rows[..self.rows.partition_point(|row| row.addresses.start <= address)];
        before.last().filter(|row| row.addresses.contains(&address))
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn covers(&self, address: u64) -> bool {
        self.row_at(address).is_some()
    }

    /// Nothing for code that belongs to no one line.
    pub fn place_at(&self, address: u64) -> Option<Place> {
        Some(self.row_at(address)?.place).filter(|place| place.line != 0)
    }

    pub fn starts_statement(&self, address: u64) -> bool {
        self.row_at(address)
            .is_some_and(|row| row.addresses.start == address && row.is_statement && row.place.line != 0)
    }

    pub(super) fn after_prologue(&self, function: Range<u64>) -> Option<u64> {
        let rest = &self.rows[self.rows.partition_point(|row| row.addresses.start < function.start)..];
        let mut starts =
            rest.iter().take_while(|row| row.addresses.start < function.end).filter(|row| row.ends_prologue);
        starts.next().map(|row| row.addresses.start)
    }

    /// The addresses of the first line from `line` on that has statements.
    pub(super) fn statements(&self, files: &[usize], line: u32) -> Vec<u64> {
        let rows =
            || self.rows.iter().filter(|it| it.is_statement && files.contains(&it.place.file) && it.place.line >= line);
        let first = rows().map(|row| row.place.line).min();
        rows().filter(|row| Some(row.place.line) == first).map(|row| row.addresses.start).collect()
    }

    /// The files whose paths end so.
    pub fn files_named(&self, name: &str) -> Vec<usize> {
        (0..self.files.len()).filter(|&file| self.files[file].path.ends_with(name)).collect()
    }

    pub fn name(&self, file: usize) -> &str {
        &self.files[file].name
    }

    /// A file that has moved is looked for from the current folder.
    pub fn text(&self, file: usize, line: u32) -> Option<&str> {
        let File { name, path, text } = &self.files[file];
        let lines = text.get_or_init(|| {
            let found = [path, Path::new(name)].into_iter().find(|path| path.is_file());
            let bytes = found.and_then(|path| Source::read(path).ok()).map(|it| it.bytes.to_vec()).unwrap_or_default();
            let shown = |line: &str| line.replace(|it: char| it.is_control() && it != '\t', " ");
            String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines().map(shown).collect()
        });
        lines.get(line.checked_sub(1)? as usize).map(String::as_str)
    }

    pub fn locate(&self, Place { file, line, column }: Place) -> Location {
        let excerpt = self.text(file, line).unwrap_or_default().to_owned();
        let indentation = excerpt.len() - excerpt.trim_start().len();
        let start = excerpt.floor_char_boundary(column.checked_sub(1).map_or(indentation, |it| it as usize));
        let marked = Span::new(start, excerpt.ceil_char_boundary(start + 1));
        Location { file: self.name(file).into(), line, column: column.max(1), excerpt, marked }
    }
}
