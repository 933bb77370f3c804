//! Integers of any fixed width.

use std::cmp::Ordering;

use smallvec::SmallVec;

/// A bit pattern whose arithmetic wraps at its width. Both operands of an operation have one width.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wide {
    bits: u32,
    /// Least significant first. The bits above the width are zero.
    words: SmallVec<[u64; 2]>,
}

impl Wide {
    /// Takes as many words as the width needs, least significant first. Missing ones are zero.
    pub fn from_words(bits: u32, words: impl IntoIterator<Item = u64>) -> Self {
        let padded = words.into_iter().chain(std::iter::repeat(0));
        let mut words: SmallVec<_> = padded.take(bits.div_ceil(64) as usize).collect();
        if let Some(top) = words.last_mut() {
            *top &= u64::MAX >> (bits.wrapping_neg() % 64);
        }
        Self { bits, words }
    }

    pub fn zero(bits: u32) -> Self {
        Self::from_words(bits, [])
    }

    /// Extends by sign, or truncates.
    pub fn from_i64(bits: u32, value: i64) -> Self {
        Self::from_words(bits, std::iter::once(value as u64).chain(std::iter::repeat((value >> 63) as u64)))
    }

    pub fn from_u128(bits: u32, value: u128) -> Self {
        Self::from_words(bits, [value as u64, (value >> 64) as u64])
    }

    /// Reads digits modulo the width. `None` if one is not of that radix.
    pub fn from_digits(bits: u32, digits: &[u8], radix: u32) -> Option<Self> {
        let mut value = Self::zero(bits);
        for &digit in digits {
            let mut carry = u128::from(char::from(digit).to_digit(radix)?);
            for word in &mut value.words {
                carry += u128::from(*word) * u128::from(radix);
                *word = carry as u64;
                carry >>= 64;
            }
        }
        Some(Self::from_words(bits, value.words))
    }

    pub fn bits(&self) -> u32 {
        self.bits
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The bytes that hold it, least significant first.
    pub fn bytes(&self) -> impl DoubleEndedIterator<Item = u8> + ExactSizeIterator {
        (0..self.bits.div_ceil(8) as usize).map(|at| (self.words[at / 8] >> (at % 8 * 8)) as u8)
    }

    fn word(&self, index: usize) -> u64 {
        self.words.get(index).copied().unwrap_or(0)
    }

    pub fn bit(&self, index: u32) -> bool {
        self.word(index as usize / 64) >> (index % 64) & 1 != 0
    }

    pub fn is_zero(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    pub fn is_negative(&self) -> bool {
        self.bit(self.bits.wrapping_sub(1))
    }

    pub fn low_u128(&self) -> u128 {
        u128::from(self.word(0)) | u128::from(self.word(1)) << 64
    }

    /// Its signed value, if that fits.
    pub fn to_i64(&self) -> Option<i64> {
        let low = self.sign_extended(64).word(0) as i64;
        (self.bits <= 64 || *self == Self::from_i64(self.bits, low)).then_some(low)
    }

    /// The `bits` bits from `start` up. Those beyond the width are zero.
    #[must_use]
    pub fn extract(&self, start: u32, bits: u32) -> Self {
        let pair = |at| u128::from(self.word(at)) | u128::from(self.word(at + 1)) << 64;
        Self::from_words(bits, (start as usize / 64..).map(|at| (pair(at) >> (start % 64)) as u64))
    }

    /// Extends with zeros, or truncates.
    #[must_use]
    pub fn zero_extended(&self, bits: u32) -> Self {
        self.extract(0, bits)
    }

    /// Extends by sign, or truncates.
    #[must_use]
    pub fn sign_extended(&self, bits: u32) -> Self {
        if self.is_negative() { self.not().zero_extended(bits).not() } else { self.zero_extended(bits) }
    }

    #[must_use]
    pub fn not(&self) -> Self {
        Self::from_words(self.bits, self.words.iter().map(|word| !word))
    }

    /// Joins the two word by word: `and`, `or` or `xor`.
    #[must_use]
    pub fn bitwise(&self, other: &Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Self::from_words(self.bits, self.words.iter().zip(&other.words).map(|(&left, &right)| join(left, right)))
    }

    #[must_use]
    pub fn shifted_left(&self, amount: u32) -> Self {
        let word = |at: usize, below: usize| self.word(at.wrapping_sub(amount as usize / 64 + below));
        let pair = |at| u128::from(word(at, 0)) << 64 | u128::from(word(at, 1));
        Self::from_words(self.bits, (0..).map(|at| (pair(at) << (amount % 64) >> 64) as u64))
    }

    /// Fills with the sign if `signed`, else with zeros.
    #[must_use]
    pub fn shifted_right(&self, amount: u32, signed: bool) -> Self {
        if signed && self.is_negative() {
            return self.not().extract(amount, self.bits).not();
        }
        self.extract(amount, self.bits)
    }

    #[must_use]
    pub fn wrapping_add(&self, other: &Self) -> Self {
        let sums = self.words.iter().zip(&other.words).scan(0, |sum: &mut u128, (&left, &right)| {
            *sum = (*sum >> 64) + u128::from(left) + u128::from(right);
            Some(*sum as u64)
        });
        Self::from_words(self.bits, sums)
    }

    #[must_use]
    pub fn wrapping_sub(&self, other: &Self) -> Self {
        self.not().wrapping_add(other).not()
    }

    #[must_use]
    pub fn wrapping_neg(&self) -> Self {
        Self::zero(self.bits).wrapping_sub(self)
    }

    #[must_use]
    pub fn wrapping_mul(&self, other: &Self) -> Self {
        let mut product = Self::zero(self.bits).words;
        for (position, &left) in self.words.iter().enumerate() {
            let mut carry = 0;
            for (word, &right) in product[position..].iter_mut().zip(&other.words) {
                carry += u128::from(*word) + u128::from(left) * u128::from(right);
                *word = carry as u64;
                carry >>= 64;
            }
        }
        Self::from_words(self.bits, product)
    }

    pub fn compare(&self, other: &Self, signed: bool) -> Ordering {
        let by_sign = if signed { other.is_negative().cmp(&self.is_negative()) } else { Ordering::Equal };
        by_sign.then_with(|| self.words.iter().rev().cmp(other.words.iter().rev()))
    }
}
