//! The container: blocks of records, in a stream of bits.
//!
//! The crates for this format copy each record and visit blocks in order. Here a block is only an [`Extent`] until some
//! thread opens it, a record can be read again from its offset, and fields go into a buffer that is reused.
//!
//! Bits beyond the end read as zeros, so only whole records are checked against the end of their block.

use base::{Result, Span};

use super::window::short_number;
use super::{damaged, intact};

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
pub(super) const UNABBREVIATED: u64 = 3;
pub(super) const FIRST_ABBREVIATION: u64 = 4;
/// The record of the block of shared abbreviations that says which block the next ones are for.
const SET_BLOCK: u32 = 1;
const BLOCK_IDS: usize = 32;
const WORD: usize = 32;
/// Beyond every block, and far from overflowing.
const NOWHERE: usize = usize::MAX / 2;

#[derive(Clone, Copy)]
pub(super) struct Bits<'s> {
    pub bytes: &'s [u8],
    pub at: usize,
}

impl Bits<'_> {
    /// At least the next 56 bits.
    #[inline]
    fn peek(self) -> u64 {
        let first = self.at / 8;
        let word = match self.bytes.get(first..first + 8).and_then(|bytes| bytes.try_into().ok()) {
            Some(bytes) => u64::from_le_bytes(bytes),
            None => last_word(self.bytes, first),
        };
        word >> (self.at % 8)
    }

    #[inline]
    fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & !(u64::MAX << width);
        self.at += width as usize;
        value
    }

    /// A number in chunks of `width` bits, of which the highest says that another follows.
    #[inline]
    pub fn variable(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let mut chunk = self.fixed(width);
        if chunk < more {
            return chunk;
        }
        let (mut value, mut shift) = (chunk - more, width - 1);
        while shift < u64::BITS {
            chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            if chunk < more {
                return value;
            }
            shift += width - 1;
        }
        self.at = NOWHERE;
        0
    }

    /// The same by a call, which lets the caller keep its offset in a register.
    #[inline(always)]
    fn apart(&mut self, width: u32) -> u64 {
        let value;
        (value, self.at) = long_variable(*self, width);
        value
    }

    /// The same for a usual width. No branch depends on the length of a short one.
    #[inline(always)]
    fn in_chunks<const WIDTH: u32>(&mut self) -> u64 {
        let Some((value, length)) = short_number::<WIDTH>(self.peek()) else { return self.apart(WIDTH) };
        self.at += length as usize;
        value
    }

    fn align(&mut self) {
        self.at = self.at.next_multiple_of(WORD);
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding) -> u64 {
        const CHARACTERS: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        match encoding {
            Encoding::Literal(value) => value,
            Encoding::Fixed(width) => self.fixed(width.into()),
            Encoding::Sixes => self.in_chunks::<6>(),
            Encoding::Variable(8) => self.in_chunks::<8>(),
            Encoding::Variable(width) if self.peek() >> (width - 1) & 1 == 0 => self.fixed(width.into()),
            Encoding::Variable(width) => self.apart(width.into()),
            Encoding::Character => CHARACTERS[self.fixed(6) as usize].into(),
        }
    }

    /// How many items follow, each of a bit at least.
    #[inline(always)]
    fn count(&mut self, width: u32, end: usize) -> Result<usize> {
        let count = if width == 6 { self.in_chunks::<6>() } else { self.apart(width) };
        intact(count <= end.saturating_sub(self.at) as u64, "a record is longer than its block")?;
        Ok(count as usize)
    }

    /// A count and as many items. Gives the offset after them.
    #[inline(always)]
    fn array(mut self, encoding: Encoding, end: usize, fields: &mut Vec<u64>) -> Result<usize> {
        let items = 0..self.count(6, end)?;
        match encoding {
            Encoding::Sixes => self = self.numbers(items.len(), fields),
            Encoding::Fixed(width) => items.for_each(|_| fields.push(self.fixed(width.into()))),
            _ => items.for_each(|_| fields.push(self.scalar(encoding))),
        }
        Ok(self.at)
    }

    /// Two short ones come from each load.
    #[inline(always)]
    fn numbers(mut self, mut count: usize, fields: &mut Vec<u64>) -> Self {
        while count >= 2
            && let word = self.peek()
            && let Some((first, length)) = short_number::<6>(word)
            && let Some((second, more)) = short_number::<6>(word >> length)
        {
            fields.extend_from_slice(&[first, second]);
            (self.at, count) = (self.at + (length + more) as usize, count - 2);
        }
        (0..count).for_each(|_| fields.push(self.in_chunks::<6>()));
        self
    }

    /// What follows [`ENTER_BLOCK`]. Goes on to the end of that block.
    fn block(&mut self) -> Extent {
        let (id, width) = (self.variable(8), self.variable(4));
        self.align();
        let words = self.fixed(32) as usize;
        let start = self.at;
        self.at = start.saturating_add(words.saturating_mul(WORD)).min(NOWHERE);
        Extent { id: id.try_into().unwrap_or(u32::MAX), width: width.clamp(2, 32) as u32, start, end: self.at }
    }
}

#[inline(never)]
fn long_variable(mut bits: Bits<'_>, width: u32) -> (u64, usize) {
    (bits.variable(width), bits.at)
}

#[cold]
fn last_word(bytes: &[u8], first: usize) -> u64 {
    bytes.iter().skip(first).rev().fold(0, |word, &byte| (word << 8) | u64::from(byte))
}

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Literal(u64),
    Fixed(u8),
    Variable(u8),
    /// `Variable(6)`.
    Sixes,
    Character,
}

#[derive(Clone, Copy)]
pub(super) enum Tail {
    None,
    Array(Encoding),
    Blob,
}

#[derive(Clone)]
pub(super) struct Abbreviation {
    pub code: Encoding,
    pub fields: Vec<Encoding>,
    pub tail: Tail,
}

/// Where the content of a block is, in bits.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Extent {
    pub id: u32,
    /// Of the number that starts each entry.
    width: u32,
    pub start: usize,
    pub end: usize,
}

pub(super) enum Entry {
    /// With its code.
    Record(u32),
    Block(Extent),
    End,
}

pub(super) struct Stream<'s> {
    pub bytes: &'s [u8],
    /// The abbreviations that each kind of block starts with.
    shared: [Vec<Abbreviation>; BLOCK_IDS],
}

impl<'s> Stream<'s> {
    pub fn new(bytes: &'s [u8]) -> Self {
        Self { bytes, shared: Default::default() }
    }

    /// The blocks after the magic number, up to the end or to padding.
    pub fn top_level(&self) -> impl Iterator<Item = Result<Extent>> + use<'s> {
        let (mut bits, end) = (Bits { bytes: self.bytes, at: WORD }, self.bytes.len() * 8);
        std::iter::from_fn(move || {
            let block = (bits.fixed(2) == ENTER_BLOCK).then(|| bits.block())?;
            Some(intact(block.end <= end, "the file ends too soon").map(|()| block))
        })
    }

    pub fn shared(&self, block: u32) -> &[Abbreviation] {
        self.shared.get(block as usize).map_or(&[], Vec::as_slice)
    }

    pub fn open(&self, block: Extent) -> Cursor<'_> {
        self.resume(block, self.shared(block.id), block.start)
    }

    /// Goes on at an entry that an earlier cursor has passed, with all the abbreviations of its block.
    #[inline]
    pub fn resume<'a>(&'a self, block: Extent, shared: &'a [Abbreviation], at: usize) -> Cursor<'a> {
        Cursor { bits: Bits { bytes: self.bytes, at }, block, shared, own: Vec::new(), blob: Span::default(), last: at }
    }

    pub fn read_shared_abbreviations(&mut self, block: Extent) -> Result<()> {
        let (mut shared, mut fields, mut owner) = (self.shared.clone(), Vec::new(), usize::MAX);
        let mut cursor = self.open(block);
        loop {
            let code = cursor.record(&mut fields)?;
            let defined = std::mem::take(&mut cursor.own);
            shared.get_mut(owner).into_iter().for_each(|list| list.extend_from_slice(&defined));
            match code {
                Some(SET_BLOCK) => owner = Fields(&fields).take()? as usize,
                Some(_) => {}
                None => break,
            }
        }
        self.shared = shared;
        Ok(())
    }

    /// Finds the block `wanted` among those that `outer` ends with, without reading the records before them.
    ///
    /// It looks backwards for a word that is the distance to the end and follows the header of one of `trailing`.
    /// Records often end in zeros that look like an empty block, which LLVM never writes, so the block must also start
    /// with a record. Whoever reads all of `outer` later checks that it was the right one.
    pub fn trailing_block(&self, outer: Extent, wanted: u32, trailing: &[u32]) -> Option<Extent> {
        let words = self.bytes[outer.start / 8..outer.end / 8].as_chunks::<4>().0;
        let (&[0, 0, 0, 0], mut words) = words.split_last()? else { return None };
        loop {
            let distances =
                words.iter().rev().zip(0..).filter(|(word, distance)| u32::from_le_bytes(**word) == *distance);
            let mut lengths = distances.map(|(_, distance)| outer.start + (words.len() - 1 - distance as usize) * WORD);
            let (header, block) = lengths.find_map(|length| self.header_before(outer, length, trailing))?;
            if block.id == wanted {
                return Some(block);
            }
            words = &words[..(header - outer.start) / WORD];
        }
    }

    fn starts_with_record(&self, block: Extent) -> bool {
        // Each of the trailing blocks has its few codes in this range, and abbreviations of three or four bits.
        const CODES: std::ops::RangeInclusive<u32> = 1..=11;
        block.end > block.start
            && matches!(block.width, 3 | 4)
            && self.open(block).record(&mut Vec::new()).is_ok_and(|code| code.is_some_and(|it| CODES.contains(&it)))
    }

    /// Where the block starts whose length stands at `length`, if there is one.
    fn header_before(&self, outer: Extent, length: usize, ids: &[u32]) -> Option<(usize, Extent)> {
        let header_bits = outer.width as usize + 8 + 4;
        (0..WORD).find_map(|padding| {
            let start = length.checked_sub(padding + header_bits).filter(|&start| start >= outer.start)?;
            let mut bits = Bits { bytes: self.bytes, at: start };
            let is_padded = Bits { at: length - padding, ..bits }.fixed(padding as u32) == 0;
            let block = (is_padded && bits.fixed(outer.width) == ENTER_BLOCK).then(|| bits.block())?;
            let is_there = ids.contains(&block.id) && block.start == length + WORD && self.starts_with_record(block);
            is_there.then_some((start, block))
        })
    }
}

/// Reads the entries of one block, and steps over the blocks in it.
pub(super) struct Cursor<'a> {
    bits: Bits<'a>,
    block: Extent,
    shared: &'a [Abbreviation],
    own: Vec<Abbreviation>,
    /// The bytes of the last record that had any.
    pub blob: Span,
    /// Where the last entry started.
    pub last: usize,
}

impl<'a> Cursor<'a> {
    /// Those of the file, up to the end of the block.
    pub fn bytes(&self) -> &'a [u8] {
        &self.bits.bytes[..self.block.end / 8]
    }

    /// Of the number that starts each entry.
    pub fn id_width(&self) -> u8 {
        self.block.width as u8
    }

    pub fn offset(&self) -> usize {
        self.bits.at
    }

    pub fn skip(&mut self, bits: u64) {
        self.bits.at += bits.min(self.block.end as u64) as usize;
    }

    /// Lets `read` take records by itself, for as long as it gives the offset after the one at an offset.
    #[inline(always)]
    pub fn step_while(&mut self, mut read: impl FnMut(usize) -> Option<usize>) {
        let mut at = self.bits.at;
        while let Some(next) = read(at) {
            at = next;
        }
        self.bits.at = at;
    }

    pub fn into_abbreviations(self) -> Vec<Abbreviation> {
        self.shared.iter().cloned().chain(self.own).collect()
    }

    /// The code of the next record, or `None` at the end, in a block that holds no others.
    #[inline]
    pub fn record(&mut self, fields: &mut Vec<u64>) -> Result<Option<u32>> {
        match self.next(fields)? {
            Entry::Record(code) => Ok(Some(code)),
            Entry::End => Ok(None),
            Entry::Block(_) => Err(damaged("a block is out of place")),
        }
    }

    /// The code of the record that starts here, without its fields.
    #[inline]
    pub fn code(&self) -> Option<u32> {
        let mut bits = self.bits;
        let code = match bits.fixed(self.block.width) {
            UNABBREVIATED => bits.variable(6),
            id => bits.scalar(self.shared.get(id.checked_sub(FIRST_ABBREVIATION)? as usize)?.code),
        };
        code.try_into().ok()
    }

    /// A record leaves its fields in `fields`.
    #[inline]
    pub fn next(&mut self, fields: &mut Vec<u64>) -> Result<Entry> {
        match self.next_record(fields)? {
            Some(code) => Ok(Entry::Record(code)),
            None => self.boundary(),
        }
    }

    /// Stays where it is if a block starts or ends there.
    fn next_record(&mut self, fields: &mut Vec<u64>) -> Result<Option<u32>> {
        fields.clear();
        let (mut bits, end) = (self.bits, self.block.end);
        self.last = bits.at;
        let mut id = bits.fixed(self.block.width);
        while id < UNABBREVIATED {
            if id != DEFINE_ABBREVIATION {
                self.bits.at = self.last;
                return Ok(None);
            }
            self.last = self.define_abbreviation(bits)?;
            bits.at = self.last;
            id = bits.fixed(self.block.width);
        }
        let code;
        if id == UNABBREVIATED {
            code = bits.in_chunks::<6>();
            bits.at = bits.array(Encoding::Sixes, end, fields)?;
        } else {
            let index = (id - FIRST_ABBREVIATION) as usize;
            let abbreviation = self.shared.get(index).or_else(|| self.own.get(index - self.shared.len()));
            let abbreviation =
                abbreviation.ok_or_else(|| damaged("a record has an abbreviation that is not defined"))?;
            code = bits.scalar(abbreviation.code);
            for &encoding in &abbreviation.fields {
                fields.push(bits.scalar(encoding));
            }
            match abbreviation.tail {
                Tail::None => {}
                Tail::Array(encoding) => bits.at = bits.array(encoding, end, fields)?,
                Tail::Blob => {
                    let length = bits.count(6, end)?;
                    bits.align();
                    self.blob = Span::new(bits.at / 8, bits.at / 8 + length);
                    bits.at += length * 8;
                    bits.align();
                }
            }
        }
        self.bits.at = bits.at;
        intact(bits.at <= end, "a record is longer than its block")?;
        Ok(Some(code.try_into().unwrap_or(u32::MAX)))
    }

    fn boundary(&mut self) -> Result<Entry> {
        if self.bits.fixed(self.block.width) == END_BLOCK {
            self.bits.align();
            return intact(self.bits.at == self.block.end, "a block has the wrong length").map(|()| Entry::End);
        }
        let inner = self.bits.block();
        intact(inner.end < self.block.end, "a block is longer than the one around it").map(|()| Entry::Block(inner))
    }

    /// Gives the offset after the definition.
    fn define_abbreviation(&mut self, mut bits: Bits<'_>) -> Result<usize> {
        const WRONG: &str = "an abbreviation is not valid";
        let (count, mut fields, mut tail) = (bits.count(5, self.block.end)?, Vec::new(), Tail::None);
        let mut is_array = false;
        for remaining in (0..count).rev() {
            if bits.fixed(1) == 1 {
                fields.push(Encoding::Literal(bits.variable(8)));
                continue;
            }
            match (bits.fixed(3), remaining) {
                (kind @ (1 | 2), _) => fields.push(match (kind, bits.variable(5)) {
                    (_, 0) => Encoding::Literal(0),
                    (1, width @ 1..=32) => Encoding::Fixed(width as u8),
                    (2, 6) => Encoding::Sixes,
                    (2, width @ 2..=32) => Encoding::Variable(width as u8),
                    _ => return Err(damaged(WRONG)),
                }),
                (3, 1) => is_array = true,
                (4, _) => fields.push(Encoding::Character),
                (5, 0) if !is_array => tail = Tail::Blob,
                _ => return Err(damaged(WRONG)),
            }
        }
        if is_array {
            tail = Tail::Array(fields.pop().ok_or_else(|| damaged(WRONG))?);
        }
        intact(!fields.is_empty() && bits.at <= self.block.end, WRONG)?;
        self.own.push(Abbreviation { code: fields.remove(0), fields, tail });
        Ok(bits.at)
    }
}

/// What is left of a record.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(pub &'a [u64]);

impl<'a> Fields<'a> {
    #[inline]
    pub fn take(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(too_short)
    }

    #[inline]
    pub fn take_array<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (first, rest) = self.0.split_first_chunk().ok_or_else(too_short)?;
        self.0 = rest;
        Ok(*first)
    }

    pub fn take_many(&mut self, count: u64) -> Result<&'a [u64]> {
        self.0.split_off(..count.try_into().unwrap_or(usize::MAX)).ok_or_else(too_short)
    }

    /// A field that older versions lack, or that is left out where it is zero.
    #[inline]
    pub fn or_zero(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Steps over the two bounds of a range of integers.
    pub fn skip_range(&mut self, width: u64) -> Result<()> {
        let words = if width > 64 { self.take().map(|both| (both >> 32) + (both & 0xffff_ffff))? } else { 2 };
        self.take_many(words).map(drop)
    }
}

#[cold]
fn too_short() -> base::Diagnostic {
    damaged("a record is too short")
}

/// Fields that are the bytes of a string.
pub(super) fn text(fields: &[u64]) -> Vec<u8> {
    fields.iter().map(|&byte| byte as u8).collect()
}

/// A number whose lowest bit is its sign.
#[inline]
pub(super) fn signed(field: u64) -> i64 {
    match (field & 1, (field >> 1) as i64) {
        (0, magnitude) => magnitude,
        (_, 0) => i64::MIN,
        (_, magnitude) => -magnitude,
    }
}
