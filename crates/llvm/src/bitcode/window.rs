//! Several short fields from one load. Whether they were all in it is asked only afterwards.

use std::num::NonZero;

/// How many bits a load of eight bytes gives at any offset.
const LOADED: u32 = 57;

/// The value and the length of the number in chunks of `WIDTH` bits that `word` starts with, if it has four at most.
#[inline(always)]
pub(super) fn short_number<const WIDTH: u32>(word: u64) -> Option<(u64, u32)> {
    let even_chunks = 1 | 1 << (2 * WIDTH);
    let (more, digits) = ((even_chunks | even_chunks << WIDTH) << (WIDTH - 1), even_chunks * ((1 << (WIDTH - 1)) - 1));
    let last_chunks = NonZero::new(!word & more)?;
    let chunks = word & (last_chunks.get() ^ (last_chunks.get() - 1));
    let pairs = (chunks & digits) | ((chunks & digits << WIDTH) >> 1);
    let (low, high) = (pairs & ((1 << (2 * WIDTH)) - 1), pairs >> (2 * WIDTH));
    Some((low | high << (2 * WIDTH - 2), last_chunks.trailing_zeros() + 1))
}

#[derive(Clone, Copy)]
pub(super) struct Window<'a> {
    /// They end where the block does, so no field lies beyond it.
    bytes: &'a [u8],
    start: usize,
    used: u32,
    rest: u64,
}

impl<'a> Window<'a> {
    #[inline(always)]
    pub fn at(bytes: &'a [u8], start: usize) -> Option<Self> {
        let word = u64::from_le_bytes(bytes.get(start / 8..start / 8 + 8)?.try_into().ok()?);
        Some(Self { bytes, start, used: 0, rest: word >> (start % 8) })
    }

    /// The offset after the fields so far. Nothing means that they are not to be trusted.
    #[inline(always)]
    pub fn end(&self) -> Option<usize> {
        (self.used <= LOADED).then_some(self.start + self.used as usize)
    }

    /// Makes room for two more numbers at least.
    #[inline(always)]
    pub fn slide(&mut self) -> Option<()> {
        Self::at(self.bytes, self.end()?).map(|next| *self = next)
    }

    #[inline(always)]
    fn skip(&mut self, bits: u32) {
        self.rest >>= bits;
        self.used += bits;
    }

    #[inline(always)]
    pub fn fixed(&mut self, width: u8) -> u64 {
        let value = self.rest & !(u64::MAX << width);
        self.skip(width.into());
        value
    }

    /// A number of variable length that has only one chunk.
    #[inline(always)]
    pub fn small(&mut self, width: u8) -> Option<u64> {
        Some(self.fixed(width)).filter(|chunk| chunk >> (width - 1) == 0)
    }

    /// One of four chunks at most.
    #[inline(always)]
    pub fn short<const WIDTH: u32>(&mut self) -> Option<u64> {
        let (value, length) = short_number::<WIDTH>(self.rest)?;
        self.skip(length);
        Some(value)
    }

    /// The same in chunks of six bits, which most numbers have.
    #[inline(always)]
    pub fn number(&mut self) -> Option<u64> {
        self.short::<6>()
    }

    /// The same, however many came before.
    #[inline(always)]
    pub fn further_number(&mut self) -> Option<u64> {
        self.slide()?;
        self.number()
    }
}
