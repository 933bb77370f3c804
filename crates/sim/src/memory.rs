//! The memories. A quick access fails wherever something else may have to know of it.
//!
//! Addresses are the CPU's, which may count words. The size of an access counts the bytes that store those.

use std::ops::Range;

use base::{Diagnostic, Result};
use mc::Object;
use rustc_hash::FxHashSet;
use target::system::Memory;
use target::{Target, Word};

const LARGEST_MEMORY: u64 = 1 << 32;

/// Addresses whose accesses stop the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Watch {
    pub range: Range<u64>,
    pub reads: bool,
    pub writes: bool,
}

impl Watch {
    pub(crate) fn sees(&self, address: u64, size: u64, is_store: bool) -> bool {
        (if is_store { self.writes } else { self.reads }) && overlaps(&self.range, address, size)
    }
}

#[inline]
fn overlaps(range: &Range<u64>, address: u64, size: u64) -> bool {
    address < range.end && address.saturating_add(size) > range.start
}

fn widen(span: &mut Range<u64>, more: Range<u64>) {
    *span = if span.is_empty() { more } else { span.start.min(more.start)..span.end.max(more.end) };
}

struct Region {
    about: Memory,
    /// The bytes for each address.
    stride: usize,
    bytes: Vec<u8>,
    /// For loads and for stores, a range around all the addresses in it that need a closer look.
    suspect: [Range<u64>; 2],
}

impl Region {
    #[inline]
    fn range(&self, address: u64, size: u64) -> Option<Range<usize>> {
        let start = usize::try_from(address.checked_sub(self.about.origin).filter(|&it| it <= self.about.size)?)
            .ok()?
            * self.stride;
        Some(start..start.checked_add(size as usize)?).filter(|range| range.end <= self.bytes.len())
    }
}

pub(crate) struct Memories {
    regions: Vec<Region>,
    is_big_endian: bool,
    /// What an address of data holds.
    word: Word,
    /// The bits of an address that may have to be zero.
    alignment_mask: u64,
    /// Ports, and what is watched.
    special: Vec<Watch>,
    /// The addresses in writable memories that instructions were decoded from.
    decoded: FxHashSet<u64>,
    /// Whether one of them has changed.
    pub is_code_stale: bool,
}

impl Memories {
    pub fn new(target: &Target, memories: &[Memory], image: &Object) -> Result<Self> {
        if let Some(memory) = memories.iter().find(|it| it.size > LARGEST_MEMORY / target.word_in(it).bytes()) {
            return Err(Diagnostic::error(format!("cannot simulate {}: the limit for a memory is 4 GiB", memory.name)));
        }
        let word = target.addressing.data_word;
        let region = |about: Memory| {
            let own = target.word_in(&about);
            let (stride, about) = (own.bytes() as usize, Memory { has_data: about.has_data && own == word, ..about });
            Region { stride, bytes: vec![0; about.size as usize * stride], suspect: [0..0, 0..0], about }
        };
        let mut regions: Vec<_> = memories.iter().cloned().map(region).collect();
        for contents in image.sections.iter().filter(|contents| !contents.bytes.is_empty()) {
            let (origin, is_code) =
                (contents.load_address, contents.section.is_code() || target.system.startup_copies_data);
            let takes =
                |it: &Region| it.about.holds(origin) && if is_code { it.about.has_code } else { it.about.has_data };
            // What lies outside every memory, such as a table of vectors, gets a ROM of its own.
            let index = regions.iter().position(takes).unwrap_or_else(|| {
                regions.push(region(Memory {
                    name: String::new(),
                    origin,
                    size: contents.size,
                    has_code: contents.section.word(target) == target.addressing.code_word,
                    has_data: true,
                    is_writable: false,
                }));
                regions.len() - 1
            });
            let Region { about, bytes, stride, .. } = &mut regions[index];
            let room = bytes[(origin - about.origin) as usize * *stride..].get_mut(..contents.bytes.len());
            room.ok_or_else(|| Diagnostic::error(format!("the image does not fit in {}", about.name)))?
                .copy_from_slice(&contents.bytes);
        }
        Ok(Self {
            regions,
            is_big_endian: target.is_big_endian,
            word,
            alignment_mask: if target.system.needs_alignment && word.is_byte() {
                u64::from(target.pointer_bytes() - 1)
            } else {
                0
            },
            special: Vec::new(),
            decoded: FxHashSet::default(),
            is_code_stale: false,
        })
    }

    /// Keeps quick accesses from these addresses and no others, and forgets what was decoded.
    pub fn reserve(&mut self, special: Vec<Watch>) {
        for Region { about, suspect, .. } in &mut self.regions {
            *suspect = [0..0, 0..0];
            for watch in special.iter().filter(|watch| overlaps(&watch.range, about.origin, about.size)) {
                suspect.iter_mut().for_each(|span| widen(span, watch.range.clone()));
            }
        }
        (self.special, self.is_code_stale) = (special, false);
        self.decoded.clear();
    }

    /// The bytes from an address to the end of its memory, if that has code.
    pub fn fetch(&self, address: u64) -> Option<&[u8]> {
        let region = self.regions.iter().find(|region| region.about.has_code && region.about.holds(address))?;
        Some(&region.bytes[(address - region.about.origin) as usize * region.stride..])
    }

    /// `size` counts addresses.
    pub fn mark_decoded(&mut self, address: u64, size: u64) {
        let region = self.regions.iter_mut().find(|it| it.about.has_code && it.about.holds(address));
        if let Some(region) = region.filter(|region| region.about.is_writable && region.about.has_data) {
            widen(&mut region.suspect[1], address..address + size);
            self.decoded.extend(address..address + size);
        }
    }

    #[inline]
    pub fn is_aligned(&self, address: u64, size: u64) -> bool {
        address & self.alignment_mask & (size - 1) == 0
    }

    fn is_decoded(&self, address: u64, size: u64) -> bool {
        (address..address + self.word.count(size)).any(|it| self.decoded.contains(&it))
    }

    #[cold]
    fn is_special(&self, address: u64, size: u64, is_store: bool) -> bool {
        self.special.iter().any(|watch| watch.sees(address, self.word.count(size), is_store))
            || is_store && self.is_decoded(address, size)
    }

    /// The memory that has all the bytes of an access, and where they are in it.
    #[inline]
    fn find(&self, address: u64, size: u64, suits: impl Fn(&Memory) -> bool) -> Option<(usize, Range<usize>)> {
        let mut suitable = self.regions.iter().enumerate().filter(|(_, region)| suits(&region.about));
        suitable.find_map(|(index, region)| Some((index, region.range(address, size)?)))
    }

    #[inline]
    fn find_quickly(&self, address: u64, size: u8, is_store: bool) -> Option<(usize, Range<usize>)> {
        let size = size.into();
        let (index, range) = self.find(address, size, |it| it.has_data && (it.is_writable || !is_store))?;
        let is_suspect = overlaps(&self.regions[index].suspect[usize::from(is_store)], address, size);
        (self.is_aligned(address, size) && !(is_suspect && self.is_special(address, size, is_store)))
            .then_some((index, range))
    }

    #[inline]
    fn number(&self, bytes: &[u8]) -> u64 {
        let number = match *bytes {
            [a] => return a.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte)),
        };
        self.in_byte_order(number, bytes.len())
    }

    #[inline]
    fn in_byte_order(&self, number: u64, size: usize) -> u64 {
        if self.is_big_endian { number.swap_bytes() >> (64 - 8 * size) } else { number }
    }

    #[inline]
    pub fn load_quickly(&self, address: u64, size: u8) -> Option<u64> {
        let (index, range) = self.find_quickly(address, size, false)?;
        Some(self.number(&self.regions[index].bytes[range]))
    }

    pub fn load_code(&self, address: u64, size: u8) -> Option<u64> {
        Some(self.number(self.fetch(address)?.get(..size.into())?))
    }

    #[inline]
    pub fn store_quickly(&mut self, address: u64, size: u8, value: u64) -> bool {
        let Some((index, range)) = self.find_quickly(address, size, true) else { return false };
        let number = self.in_byte_order(value, size.into()).to_le_bytes();
        match &mut self.regions[index].bytes[range] {
            [byte] => *byte = number[0],
            [a, b] => [*a, *b] = [number[0], number[1]],
            [a, b, c, d] => [*a, *b, *c, *d] = [number[0], number[1], number[2], number[3]],
            bytes => bytes.copy_from_slice(&number[..size.into()]),
        }
        true
    }

    pub fn read(&self, address: u64, size: u64) -> Option<&[u8]> {
        self.find(address, size, |memory| memory.has_data).map(|(index, range)| &self.regions[index].bytes[range])
    }

    /// Says whether a memory that `suits` has these bytes.
    pub fn write(&mut self, address: u64, bytes: &[u8], suits: impl Fn(&Memory) -> bool) -> bool {
        let Some((index, range)) = self.find(address, bytes.len() as u64, suits) else { return false };
        let Region { about, bytes: all, .. } = &mut self.regions[index];
        let is_unmarked = about.has_code && !(about.is_writable && about.has_data);
        all[range].copy_from_slice(bytes);
        self.is_code_stale |= is_unmarked || self.is_decoded(address, bytes.len() as u64);
        true
    }
}
