//! The numbers that instructions are tried with.

use target::Immediate;

use crate::random::Random;

/// At a boundary of `bits` bits, or near one.
fn edge(bits: u32, random: &mut Random) -> u64 {
    let (some, least) = (1 << random.below(bits.into()), 1 << (bits - 1));
    let landmark = random.pick(&[0, 0, least, least, some, 0u64.wrapping_sub(some), 1 << (bits / 2), bits.into()]);
    landmark.wrapping_add_signed(random.pick(&[0, 0, -1, -1, 1]))
}

/// Of any size, small ones as often as large ones.
pub(super) fn any(bits: u32, random: &mut Random) -> u64 {
    random.next() >> (63 - random.below(bits.into()))
}

/// Fills bytes with lanes of one width and of one kind, the lowest first. Some may be taken from `like`, since random
/// lanes are hardly ever equal.
pub(super) fn fill(bytes: &mut [u8], like: &[u8], random: &mut Random) {
    let size = random.pick(&[1, 2, 4, 4, 8, 8, 8]).min(bytes.len().max(1));
    let (bits, kind) = (8 * size as u32, random.below(8));
    for (index, lane) in bytes.chunks_mut(size).enumerate() {
        let number = match kind {
            0 => random.below(9).wrapping_sub(4),
            1 => random.below(2 * u64::from(bits)),
            2 => any(bits, random) ^ random.pick(&[0, u64::MAX]),
            3 | 4 => edge(bits, random),
            5 if random.one_in(2) => edge(bits, random),
            _ => random.next(),
        };
        match like.get(index * size..index * size + lane.len()) {
            Some(same) if matches!(kind, 4 | 6) && random.one_in(2) => lane.copy_from_slice(same),
            _ => lane.copy_from_slice(&number.to_le_bytes()[..lane.len()]),
        }
    }
}

/// It may be one that the operand does not take.
pub(super) fn immediate(kind: &Immediate, random: &mut Random) -> i64 {
    let range = kind.range;
    let number = match random.below(5) {
        _ if !kind.values.is_empty() => return random.pick(&kind.values),
        _ if !kind.names.is_empty() => return random.below(kind.names.len() as u64) as i64,
        0 => edge(range.bits.into(), random),
        1 => any(range.bits.into(), random),
        2 => random.below(17).wrapping_sub(4) << range.shift,
        _ => random.next(),
    };
    range.extend(number as i64 >> range.shift << range.shift)
}
