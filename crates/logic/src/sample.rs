//! Seeded inputs, with many of those at which arithmetic goes wrong.

use crate::term::mask;

/// One round of SplitMix64.
pub(crate) fn scramble(state: u64) -> u64 {
    let state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

/// The field is the seed.
pub struct Sampler(pub u64);

impl Sampler {
    pub fn word(&mut self) -> u64 {
        self.0 = scramble(self.0);
        self.0
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        (self.word() % u64::from(limit)) as u32
    }

    /// A number of `bits`: small, next to a power of two, short, with only its top bits set, or any, and of either sign.
    pub fn number(&mut self, bits: u32) -> u128 {
        let any = u128::from(self.word()) << 64 | u128::from(self.word());
        let magnitude = match self.below(8) {
            0 => any % 3,
            1 => any % u128::from(2 * bits + 2),
            2 => (1 << self.below(bits)) + any % 3 - 1,
            3 => (1 << (bits - 1)) + any % 3 - 1,
            4 => any & mask(1 + self.below(bits)),
            5 => any << (bits - 1 - self.below(bits.min(14))),
            _ => any,
        };
        (if self.below(4) == 0 { magnitude.wrapping_neg() } else { magnitude }) & mask(bits)
    }
}
