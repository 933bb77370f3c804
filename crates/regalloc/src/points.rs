//! Sets of program points, as sparse bitmaps.
//!
//! Instruction `i` has two points: it reads its uses at `2i` and writes its definitions at `2i + 1`. Moves happen in
//! the *gap* just before `2i`. A set is a list of chunks in increasing order, so that testing two sets for overlap takes
//! one step for 32 instructions, however ragged they are.

use std::ops::Range;

pub type Point = u32;

/// The points `64 * word..64 * (word + 1)` of a set. It may be empty.
#[derive(Clone, Copy, Debug)]
pub struct Chunk {
    pub word: u32,
    pub bits: u64,
}

/// The chunks of a range of points.
#[inline]
pub fn chunks_of(range: Range<Point>) -> impl Iterator<Item = Chunk> + Clone {
    let words = if range.is_empty() { 0..0 } else { range.start / 64..range.end.div_ceil(64) };
    words.map(move |word| {
        let below = range.start.saturating_sub(word * 64);
        let above = (word * 64 + 64).saturating_sub(range.end);
        Chunk { word, bits: u64::MAX << below & u64::MAX >> above }
    })
}

/// The same in one step, for a range within one word. Most are.
#[inline]
pub fn only_chunk(Range { start, end }: Range<Point>) -> Option<Chunk> {
    let (word, last) = (start / 64, end.wrapping_sub(1));
    (word == last / 64).then(|| Chunk { word, bits: u64::MAX << (start % 64) & u64::MAX >> (63 - last % 64) })
}

/// Shows the chunks of a range of points.
#[inline(always)]
pub fn each_chunk(range: Range<Point>, mut see: impl FnMut(Chunk)) {
    match only_chunk(range.clone()) {
        Some(Chunk { bits: 0, .. }) => {}
        Some(only) => see(only),
        None => chunks_of(range).for_each(see),
    }
}

/// Adds `range`, which lies after all of `set`.
#[inline]
pub fn append(set: &mut Vec<Chunk>, range: Range<Point>) {
    each_chunk(range, |chunk| match set.last_mut() {
        Some(last) if last.word == chunk.word => last.bits |= chunk.bits,
        _ => set.push(chunk),
    });
}

#[inline]
fn find(set: &[Chunk], word: u32) -> Result<usize, usize> {
    let at = seek(set, 0, word);
    if set.get(at).is_some_and(|chunk| chunk.word == word) { Ok(at) } else { Err(at) }
}

/// The bits of `set` in one word.
#[inline]
pub fn bits_at(set: &[Chunk], word: u32) -> u64 {
    match set {
        [only] if only.word == word => only.bits,
        _ => find(set, word).map_or(0, |index| set[index].bits),
    }
}

#[inline]
pub fn contains(set: &[Chunk], point: Point) -> bool {
    bits_at(set, point / 64) >> (point % 64) & 1 != 0
}

pub fn remove(set: &mut [Chunk], range: Range<Point>) {
    for chunk in chunks_of(range) {
        if let Ok(index) = find(set, chunk.word) {
            set[index].bits &= !chunk.bits;
        }
    }
}

#[inline]
pub fn count(set: &[Chunk]) -> u32 {
    set.iter().map(|chunk| chunk.bits.count_ones()).sum()
}

/// From the first point to the last.
#[inline]
pub fn bounds(set: &[Chunk]) -> Range<Point> {
    let mut filled = set.iter().filter(|chunk| chunk.bits != 0);
    let Some(first) = filled.next() else { return 0..0 };
    let last = filled.next_back().unwrap_or(first);
    first.word * 64 + first.bits.trailing_zeros()..last.word * 64 + 64 - last.bits.leading_zeros()
}

pub fn overlap(a: &[Chunk], b: &[Chunk]) -> bool {
    let (small, large) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let mut at = 0;
    small.iter().any(|chunk| {
        at = seek(large, at, chunk.word);
        large.get(at).is_some_and(|other| other.word == chunk.word && other.bits & chunk.bits != 0)
    })
}

/// The position of the first chunk from `from` on that is not before `word`. Long sets have few gaps, so it is mostly
/// as far as it would be with none.
#[inline]
fn seek(set: &[Chunk], from: usize, word: u32) -> usize {
    let Some(first) = set.get(from) else { return from };
    let farthest = (from + word.saturating_sub(first.word) as usize).min(set.len());
    if farthest == from || set[farthest - 1].word < word {
        return farthest;
    }
    from + set[from..farthest].partition_point(|chunk| chunk.word < word)
}

/// Adds `other` to `set`, moving only the chunks that come after a new one.
pub fn unite(set: &mut Vec<Chunk>, other: &[Chunk]) {
    let mut old = set.len();
    let mut missing = 0;
    for chunk in other {
        match find(set, chunk.word) {
            Ok(index) => set[index].bits |= chunk.bits,
            Err(_) => missing += 1,
        }
    }
    set.resize(old + missing, Chunk { word: 0, bits: 0 });
    for chunk in other.iter().rev() {
        while missing > 0 && old > 0 && set[old - 1].word > chunk.word {
            old -= 1;
            set[old + missing] = set[old];
        }
        if missing > 0 && (old == 0 || set[old - 1].word != chunk.word) {
            missing -= 1;
            set[old + missing] = *chunk;
        }
    }
}

/// The maximal ranges of consecutive points, in order.
pub fn runs(set: &[Chunk]) -> impl Iterator<Item = Range<Point>> {
    let mut rest = set.iter();
    let mut current = Chunk { word: 0, bits: 0 };
    std::iter::from_fn(move || {
        while current.bits == 0 {
            current = *rest.next()?;
        }
        let mut offset = current.bits.trailing_zeros();
        let start = current.word * 64 + offset;
        loop {
            let stop = offset + (current.bits >> offset).trailing_ones();
            current.bits &= u64::MAX.checked_shl(stop).unwrap_or(0);
            match rest.as_slice().first() {
                Some(next) if stop == 64 && next.word == current.word + 1 && next.bits & 1 != 0 => {
                    current = *rest.next()?;
                    offset = 0;
                }
                _ => return Some(start..current.word * 64 + stop),
            }
        }
    })
}
