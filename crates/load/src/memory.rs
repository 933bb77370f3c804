//! The memory that loaded code lies in.
//!
//! It is reserved in *chunks*, each with a region for code, one for constants and one for variables. Each load takes the
//! next part of every region of one chunk, so it reaches all its own parts and those of its neighbours, and pages with
//! equal rights stay together. No page is ever both writable and executable, nor written to once it is sealed.

#![allow(unsafe_code)]

use std::ops::Range;

use base::{Diagnostic, Result};
use memmap2::{MmapOptions, MmapRaw};

unsafe extern "C" {
    fn __clear_cache(start: usize, end: usize);
}

/// Something for the code, the constants and the variables.
pub(super) type Regions<T> = [T; 3];

/// A fault for each page takes a tenth of the time that a small function needs.
const PAGES_AHEAD: usize = 16;

struct Chunk {
    mapping: MmapRaw,
    /// The addresses that are left.
    free: Regions<Range<usize>>,
    /// Where the pages for code end that have been asked for ahead of time.
    prepared: usize,
}

pub(super) struct Memory {
    chunks: Vec<Chunk>,
    /// The least size of a region.
    spare: usize,
    page: usize,
}

/// Zeros that belong to one load.
pub(super) struct Room<'m> {
    pub ranges: Regions<Range<usize>>,
    /// All that is within reach.
    pub near: Range<usize>,
    _memory: &'m mut Memory,
}

impl Chunk {
    fn take(&mut self, sizes: Regions<usize>, alignments: Regions<usize>) -> Option<Regions<Range<usize>>> {
        let ranges: Regions<_> = std::array::from_fn(|at| {
            let start = self.free[at].start.next_multiple_of(alignments[at]);
            start..start.saturating_add(sizes[at])
        });
        self.free.iter().zip(&ranges).all(|(free, range)| range.end <= free.end).then_some(())?;
        self.free.iter_mut().zip(&ranges).for_each(|(free, range)| free.start = range.end);
        Some(ranges)
    }

    /// Has the system supply the next pages for code in one step, once a program has shown that it grows.
    fn prepare(&mut self, code: &Range<usize>, page: usize) {
        let offset = code.start - self.mapping.as_ptr().expose_provenance();
        if offset >= PAGES_AHEAD * page && code.end > self.prepared {
            self.prepared = (code.end + PAGES_AHEAD * page).min(self.free[0].end);
            self.mapping.advise_range(memmap2::Advice::PopulateWrite, offset, self.prepared - code.start).ok();
        }
    }
}

impl Memory {
    pub fn new(spare: usize) -> Self {
        // SAFETY: it only reads a setting.
        Self { chunks: Vec::new(), spare, page: unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize } }
    }

    pub fn take(&mut self, [code, constants, variables]: Regions<usize>, alignment: usize) -> Result<Room<'_>> {
        let sizes = [code.next_multiple_of(self.page), constants.next_multiple_of(self.page), variables];
        let alignments = [alignment.max(self.page), alignment.max(self.page), alignment];
        loop {
            if let Some(chunk) = self.chunks.last_mut()
                && let Some(ranges) = chunk.take(sizes, alignments)
            {
                chunk.prepare(&ranges[0], self.page);
                let start = chunk.mapping.as_ptr().expose_provenance();
                return Ok(Room { ranges, near: start..start + chunk.mapping.len(), _memory: self });
            }
            self.reserve(sizes.map(|size| size.saturating_add(alignment).max(self.spare).next_multiple_of(self.page)))?;
        }
    }

    fn reserve(&mut self, sizes: Regions<usize>) -> Result<()> {
        let failed = |why| Diagnostic::error(format!("cannot map memory for the program: {why}"));
        let total = sizes.into_iter().fold(0, usize::saturating_add);
        let mapping = MmapRaw::from(MmapOptions::new().len(total).no_reserve_swap().map_anon().map_err(failed)?);
        // Sealing a page would break a huge one up at once.
        mapping.advise(memmap2::Advice::NoHugePage).ok();
        let mut end = mapping.as_mut_ptr().expose_provenance();
        let free = sizes.map(|size| {
            end += size;
            end - size..end
        });
        self.chunks.push(Chunk { mapping, free, prepared: 0 });
        Ok(())
    }
}

impl Room<'_> {
    pub fn bytes(&mut self, address: usize, size: usize) -> &mut [u8] {
        assert!(self.ranges.iter().any(|range| range.start <= address && address + size <= range.end));
        // SAFETY: the range is mapped and writable, and nothing else refers to it until the room is sealed.
        unsafe { std::slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(address), size) }
    }

    /// Makes the code executable, and it and the constants read-only.
    pub fn seal(self) -> Result<()> {
        // SAFETY: the range is mapped. Not every CPU fetches the instructions that it has just stored as data.
        unsafe { __clear_cache(self.ranges[0].start, self.ranges[0].end) };
        let rights = [libc::PROT_READ | libc::PROT_EXEC, libc::PROT_READ];
        for (range, rights) in self.ranges.iter().zip(rights).filter(|(range, _)| !range.is_empty()) {
            // SAFETY: these are whole pages of our own mapping, to which nothing writes again.
            if unsafe { libc::mprotect(std::ptr::with_exposed_provenance_mut(range.start), range.len(), rights) } != 0 {
                let why = std::io::Error::last_os_error();
                return Err(Diagnostic::error(format!("cannot protect the program's memory: {why}")));
            }
        }
        Ok(())
    }
}
