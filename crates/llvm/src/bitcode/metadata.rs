//! Finds where the strings and nodes of a block of metadata are. They are read only when somebody asks.

use base::{Diagnostic, Result, Span};
use ir::Metadata;
use ir::vocabulary::{Entry, Place};

use super::codes::block;
use super::outline::Outline;
use super::schemas::{self, NAMED_TUPLE, VALUE};
use super::stream::{Abbreviation, Bits, Cursor, Extent, Fields, Stream, text};
use super::{damaged, entry, intact, unknown};

const NAME: u32 = 4;
const STRINGS: u32 = 35;
const GLOBAL_ATTACHMENT: u32 = 36;
const INDEX_OFFSET: u32 = 38;
const INDEX: u32 = 39;

/// A kind of attachment or the name of a list, as the vocabulary has it. Any other is a hint, and may be dropped.
#[derive(Clone, Copy)]
struct Known(&'static [u8], &'static Entry);

impl Known {
    fn find(name: &[u8]) -> Option<Self> {
        let entry = Place::Metadata.find(name)?;
        Some(Self(entry.names().map(str::as_bytes).find(|&known| known == name)?, entry))
    }

    fn admit(self) -> Result<&'static [u8]> {
        self.1.admit(self.0, b"").map(|()| self.0).map_err(Diagnostic::error)
    }
}

/// The kinds of attachments, by their numbers.
pub(super) struct Kinds(Vec<Option<Known>>);

impl Kinds {
    pub fn read(stream: &Stream<'_>, outline: &Outline<'_>) -> Result<Self> {
        let mut kinds = Vec::new();
        outline.each_record(stream, block::METADATA_KINDS, |_, mut fields| {
            intact(fields.take()? == kinds.len() as u64, "the kinds of metadata are out of order")?;
            kinds.push(Known::find(&text(fields.0)));
            Ok(())
        })?;
        Ok(Self(kinds))
    }

    #[inline]
    pub fn is_hint(&self, kind: u64) -> bool {
        matches!(self.0.get(kind as usize), Some(None))
    }

    /// The name of a kind that is implemented. Fails if it is refused.
    #[inline]
    pub fn admit(&self, kind: u64) -> Result<Option<&'static [u8]>> {
        entry(&self.0, kind, "kind of attachment")?.map(Known::admit).transpose()
    }
}

/// What only the module's block has.
#[derive(Default)]
pub(super) struct TopLevel {
    pub lists: Vec<(&'static [u8], Metadata)>,
    /// Each has a global, then kinds and nodes in turn.
    pub attachments: Vec<Vec<u64>>,
}

/// Its strings have the first numbers, and its records the next.
#[derive(Default)]
pub(super) struct MetadataBlock {
    extent: Extent,
    abbreviations: Vec<Abbreviation>,
    strings: Vec<Span>,
    /// The offset of each.
    records: Vec<usize>,
    /// How many of the records are named lists. They come last, and have no numbers in the file.
    lists: usize,
}

pub(super) enum Stored<'a, 's> {
    String(&'s [u8]),
    Record(Cursor<'a>),
}

impl Stored<'_, '_> {
    /// The numbers of a type and a value, if it only wraps that as metadata.
    #[inline]
    pub fn wrapped_value(self, fields: &mut Vec<u64>) -> Option<(u64, u64)> {
        let Self::Record(mut record) = self else { return None };
        record.code().filter(|&code| code == VALUE)?;
        record.record(fields).ok()?;
        Fields(fields).take_array().ok().map(|[ty, value]| (ty, value))
    }
}

impl MetadataBlock {
    pub fn read(stream: &Stream<'_>, extent: Extent, top: &mut TopLevel) -> Result<Self> {
        let mut block = Self { extent, ..Self::default() };
        let (mut cursor, mut fields, mut name) = (stream.open(extent), Vec::new(), None);
        while let Some(code) = cursor.record(&mut fields)? {
            match code {
                STRINGS => block.find_strings(stream.bytes, cursor.blob, Fields(&fields))?,
                INDEX_OFFSET => block.read_index(&mut cursor, &mut fields)?,
                NAME => name = Known::find(&text(&fields)).map(Known::admit).transpose()?,
                NAMED_TUPLE => {
                    top.lists.extend(name.take().map(|name| (name, Metadata(block.len() as u32))));
                    block.records.push(cursor.last);
                    block.lists += 1;
                }
                GLOBAL_ATTACHMENT => top.attachments.push(fields.clone()),
                _ if schemas::is_known(code) && block.lists == 0 => block.records.push(cursor.last),
                _ => return Err(unknown("kind of metadata", code.into())),
            }
        }
        Ok(Self { abbreviations: cursor.into_abbreviations(), ..block })
    }

    /// The blob has their lengths, and then their bytes.
    fn find_strings(&mut self, bytes: &[u8], blob: Span, mut fields: Fields<'_>) -> Result<()> {
        const WRONG: &str = "the strings of metadata do not fit their record";
        let [count, offset] = fields.take_array()?;
        intact(self.len() == 0 && offset <= (blob.end - blob.start).into() && count <= offset * 8 / 6, WRONG)?;
        let (mut lengths, mut start) = (Bits { bytes, at: blob.start as usize * 8 }, blob.start + offset as u32);
        for _ in 0..count {
            let length = lengths.variable(6);
            intact(length <= (blob.end - start).into(), WRONG)?;
            self.strings.push(Span { start, end: start + length as u32 });
            start += length as u32;
        }
        Ok(())
    }

    /// A large block says how far it is from each node to the next, so that none has to be read.
    fn read_index(&mut self, cursor: &mut Cursor<'_>, fields: &mut Vec<u64>) -> Result<()> {
        const WRONG: &str = "the index of metadata is wrong";
        let ([low, high], mut at) = (Fields(fields).take_array()?, cursor.offset());
        cursor.skip((high << 32) | low);
        intact(cursor.record(fields)? == Some(INDEX) && self.records.is_empty(), WRONG)?;
        for &distance in fields.iter() {
            at = at.checked_add(distance as usize).filter(|&at| at < cursor.last).ok_or_else(|| damaged(WRONG))?;
            self.records.push(at);
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.strings.len() + self.records.len()
    }

    /// How many have numbers in the file.
    #[inline]
    pub fn numbered(&self) -> usize {
        self.len() - self.lists
    }

    #[inline]
    pub fn get<'a, 's>(&'a self, stream: &'a Stream<'s>, index: usize) -> Option<Stored<'a, 's>> {
        if let Some(span) = self.strings.get(index) {
            return Some(Stored::String(&stream.bytes[span.start as usize..span.end as usize]));
        }
        let at = *self.records.get(index - self.strings.len())?;
        Some(Stored::Record(stream.resume(self.extent, &self.abbreviations, at)))
    }

    /// The indices of the records that have this code.
    pub fn with_code(&self, stream: &Stream<'_>, code: u32) -> impl Iterator<Item = usize> {
        let has_code =
            move |index| matches!(self.get(stream, index), Some(Stored::Record(it)) if it.code() == Some(code));
        (self.strings.len()..self.len()).filter(move |&index| has_code(index))
    }
}
