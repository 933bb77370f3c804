//! The parts of a file, and of the module in it.

use base::{Diagnostic, Result, Slice};
use ir::{DataLayout, Header, Position};

use super::codes::block;
use super::stream::{Entry, Extent, Fields, Stream, text};
use super::{damaged, intact, unknown, unsupported};

const MAGIC: &[u8] = b"BC\xc0\xde";
/// Darwin puts a header before the bitcode.
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

const VERSION: u32 = 1;
const TRIPLE: u32 = 2;
const DATA_LAYOUT: u32 = 3;
const ASM: u32 = 4;
const SECTION_NAME: u32 = 5;
pub(super) const VARIABLE: u32 = 7;
pub(super) const FUNCTION: u32 = 8;
const COLLECTOR_NAME: u32 = 11;
const COMDAT: u32 = 12;
const SYMBOL_TABLE_OFFSET: u32 = 13;
pub(super) const ALIAS: u32 = 14;
const SOURCE_FILENAME: u32 = 16;
const HASH: u32 = 17;
pub(super) const IFUNC: u32 = 18;

/// Whether a file starts as bitcode does.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

pub(super) fn unwrapped(bytes: &[u8]) -> Result<&[u8]> {
    if bytes.starts_with(MAGIC) {
        return Ok(bytes);
    }
    let word = |index: usize| Some(u32::from_le_bytes(*bytes.as_chunks().0.get(index)?) as usize);
    let inner = || bytes.get(word(2)?..)?.get(..word(3)?);
    inner().filter(|inner| inner.starts_with(MAGIC)).ok_or_else(|| damaged("its wrapper holds none"))
}

#[derive(Default)]
pub(super) struct Outline<'s> {
    pub header: Header,
    /// The address space of an `alloca` that states none.
    pub stack_space: u64,
    /// The names of the globals and the COMDATs, one after the other.
    pub names: &'s [u8],
    pub asm: Vec<u8>,
    pub sections: Vec<Vec<u8>>,
    pub comdats: Vec<Slice>,
    /// The code and the fields of each, in the order of their numbers as values.
    pub globals: Vec<(u32, Slice)>,
    pub fields: Vec<u64>,
    pub bodies: Vec<Extent>,
    /// The other blocks.
    blocks: Vec<Extent>,
}

impl<'s> Outline<'s> {
    /// With `only_header`, it stops at the first global.
    pub fn read(stream: &mut Stream<'s>, only_header: bool) -> Result<Self> {
        let mut outline = Self::default();
        let module = outline.top_level(stream)?;
        let (plain, mut fields) = (Stream::new(stream.bytes), Vec::new());
        let mut cursor = plain.open(module);
        while !only_header || outline.globals.is_empty() {
            match cursor.next(&mut fields)? {
                Entry::Record(code) => outline.record(code, &fields)?,
                Entry::Block(inner) if inner.id == block::ABBREVIATIONS => stream.read_shared_abbreviations(inner)?,
                Entry::Block(inner) => outline.add_block(inner)?,
                Entry::End => break,
            }
        }
        Ok(outline)
    }

    /// Gives the module.
    fn top_level(&mut self, stream: &Stream<'s>) -> Result<Extent> {
        let (mut module, mut names) = (None, None);
        for block in stream.top_level() {
            match block? {
                block if block.id == block::MODULE && module.replace(block).is_some() => {
                    let note = "leave out `-fsplit-lto-unit`, or take one module out with `llvm-modextract`";
                    return Err(unsupported("several modules in one file").note(note));
                }
                block if block.id == block::STRINGS => {
                    let mut cursor = stream.open(block);
                    cursor.record(&mut Vec::new())?;
                    names = Some(&stream.bytes[cursor.blob.start as usize..cursor.blob.end as usize]);
                }
                _ => {}
            }
        }
        let module = module.ok_or_else(|| damaged("it has no module"))?;
        self.names = names.ok_or_else(|| damaged("it has no table of names, or is older than LLVM 14"))?;
        Ok(module)
    }

    fn record(&mut self, code: u32, fields: &[u64]) -> Result<()> {
        let string = || String::from_utf8_lossy(&text(fields)).into_owned();
        let mut kept = || Slice::append(&mut self.fields, fields.iter().copied());
        match code {
            VARIABLE | FUNCTION | ALIAS | IFUNC => self.globals.push((code, kept())),
            COMDAT => self.comdats.push(kept()),
            VERSION if fields != [2] => return Err(unknown("version", Fields(fields).take()?)),
            TRIPLE if !fields.is_empty() => self.header.triple = Some((string(), Position::START)),
            DATA_LAYOUT if !fields.is_empty() => self.set_layout(&string())?,
            SOURCE_FILENAME => self.header.source_filename = Some(string()),
            ASM => self.asm = text(fields),
            SECTION_NAME => self.sections.push(text(fields)),
            VERSION | TRIPLE | DATA_LAYOUT | COLLECTOR_NAME | SYMBOL_TABLE_OFFSET | HASH => {}
            _ => return Err(unknown("record in its module", code.into())),
        }
        Ok(())
    }

    fn set_layout(&mut self, spelling: &str) -> Result<()> {
        intact(self.globals.is_empty(), "the data layout comes too late")?;
        self.header.layout = Some((DataLayout::parse(spelling).map_err(Diagnostic::error)?, Position::START));
        self.stack_space = spelling.split('-').find_map(|part| part.strip_prefix('A')?.parse().ok()).unwrap_or(0);
        Ok(())
    }

    fn add_block(&mut self, inner: Extent) -> Result<()> {
        use block::{ATTRIBUTE_GROUPS, ATTRIBUTE_LISTS, BUNDLE_TAGS, CONSTANTS, METADATA, METADATA_KINDS, TYPES};
        match inner.id {
            block::FUNCTION => self.bodies.push(inner),
            ATTRIBUTE_LISTS | ATTRIBUTE_GROUPS | CONSTANTS | METADATA | TYPES | BUNDLE_TAGS | METADATA_KINDS => {
                intact(self.block(inner.id).is_none(), "a table comes twice")?;
                self.blocks.push(inner);
            }
            block::VALUE_NAMES | block::USE_LISTS | block::SUMMARY | block::FULL_SUMMARY | block::SYNC_SCOPES => {}
            id => return Err(unknown("block", id.into())),
        }
        Ok(())
    }

    pub fn block(&self, id: u32) -> Option<Extent> {
        self.blocks.iter().copied().find(|block| block.id == id)
    }

    /// Visits the records of one of the module's tables, if it has that one.
    pub fn each_record(
        &self,
        stream: &Stream<'_>,
        id: u32,
        mut visit: impl FnMut(u32, Fields<'_>) -> Result<()>,
    ) -> Result<()> {
        let Some(block) = self.block(id) else { return Ok(()) };
        let (mut cursor, mut fields) = (stream.open(block), Vec::new());
        while let Some(code) = cursor.record(&mut fields)? {
            visit(code, Fields(&fields))?;
        }
        Ok(())
    }

    /// Takes an offset and a length.
    pub fn name(&self, fields: &mut Fields<'_>) -> Result<&'s [u8]> {
        let [start, length] = fields.take_array()?.map(|field| usize::try_from(field).unwrap_or(usize::MAX));
        let name = self.names.get(start..).and_then(|rest| rest.get(..length));
        name.ok_or_else(|| damaged("a name lies outside the table of names"))
    }
}
