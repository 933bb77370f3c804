//! What one address holds: a byte, or a word of up to 64 bits.
//!
//! Every address, distance, size and alignment that the assembler, the linker and the simulator know counts addresses,
//! as the CPU does. Only contents are bytes. There a word is *stored* in the fewest whole bytes, in the target's byte
//! order, with zeros above it.

use serde::{Deserialize, Serialize};

use crate::Target;
use crate::system::Memory;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Word {
    pub bits: u32,
}

impl Default for Word {
    fn default() -> Self {
        Self::BYTE
    }
}

impl Word {
    pub const BYTE: Self = Self { bits: 8 };

    #[inline]
    pub fn is_byte(self) -> bool {
        self == Self::BYTE
    }

    /// Whether bytes can be packed into it with nothing left over.
    #[inline]
    pub fn is_whole_bytes(self) -> bool {
        self.bits.is_multiple_of(8)
    }

    /// How many bytes store it.
    #[inline]
    pub fn bytes(self) -> u64 {
        self.bits.div_ceil(8).into()
    }

    /// The address, from the start of some contents, that holds the byte at an offset.
    #[inline]
    pub fn address_of(self, offset: u64) -> u64 {
        if self.is_byte() { offset } else { offset / self.bytes() }
    }

    /// How many addresses it takes to store so many bytes.
    #[inline]
    pub fn count(self, bytes: u64) -> u64 {
        if self.is_byte() { bytes } else { bytes.div_ceil(self.bytes()) }
    }

    /// Where a bit of several words is once they are stored.
    pub fn stored_bit(self, bit: u32) -> u32 {
        bit / self.bits * self.bits.next_multiple_of(8) + bit % self.bits
    }

    /// The low `count` words of a number, as they are stored.
    pub fn store(self, number: i128, count: u32, is_big_endian: bool) -> Vec<u8> {
        let word = |index: u32| (number >> (index * self.bits).min(127)) as u64 & ops::low_mask(self.bits);
        let bytes = (0..count).flat_map(|index| word(index).to_le_bytes().into_iter().take(self.bytes() as usize));
        let mut bytes: Vec<u8> = bytes.collect();
        if is_big_endian {
            bytes.reverse();
        }
        bytes
    }

    /// The reverse of [`Self::store`], for as much as 64 bits hold.
    pub fn load(self, bytes: &[u8], is_big_endian: bool) -> u64 {
        let mut bytes = bytes.to_vec();
        if !is_big_endian {
            bytes.reverse();
        }
        let word = |bytes: &[u8]| bytes.iter().fold(0, |high, &byte| high << 8 | u64::from(byte));
        let words = bytes.chunks(self.bytes() as usize).map(|bytes| word(bytes) & ops::low_mask(self.bits));
        words.fold(0, |high: u64, word| high.unbounded_shl(self.bits) | word)
    }

    /// Each of the stored words in hexadecimal, with a blank after it.
    pub fn hexadecimal(self, bytes: &[u8], is_big_endian: bool) -> String {
        let digits = self.bits.div_ceil(4) as usize;
        bytes.chunks(self.bytes() as usize).map(|it| format!("{:0digits$x} ", self.load(it, is_big_endian))).collect()
    }

    /// What a message calls several of them.
    pub fn plural(self) -> &'static str {
        if self.is_byte() { "bytes" } else { "words" }
    }

    /// The same, with their width.
    pub fn describe(self) -> String {
        if self.is_byte() { "bytes".into() } else { format!("words of {} bits", self.bits) }
    }
}

impl Target {
    /// What an address holds in a memory.
    pub fn word_in(&self, memory: &Memory) -> Word {
        if memory.has_code { self.addressing.code_word } else { self.addressing.data_word }
    }

    /// The fewest and the most addresses that an instruction takes, if it has an encoding.
    pub fn length_range(&self, opcode: crate::Opcode) -> Option<(usize, usize)> {
        let (least, most) = self.encodings.size_range(self.encodings.roots[opcode].some()?);
        Some([least, most].map(|bytes| self.addressing.code_word.count(bytes as u64) as usize).into())
    }

    /// How many addresses of data a pointer takes.
    pub fn pointer_words(&self) -> u32 {
        self.pointer_bits.div_ceil(self.addressing.data_word.bits)
    }

    /// The size of an address in debug information and other tables for tools.
    pub fn pointer_bytes(&self) -> u8 {
        self.pointer_bits.div_ceil(8).next_power_of_two() as u8
    }

    /// Compiled code points to bytes, whatever the CPU's addresses count. This is how far to the left an address of
    /// data is shifted in such a *byte pointer*.
    #[inline]
    pub fn byte_pointer_shift(&self) -> u32 {
        (self.addressing.data_word.bits / 8).trailing_zeros()
    }

    /// The first address of data that a byte pointer cannot hold, if there is one.
    pub fn byte_pointer_limit(&self) -> Option<u64> {
        let shift = self.byte_pointer_shift();
        (shift > 0 && self.why_not_compiled().is_none()).then(|| 1 << (self.pointer_bits - shift))
    }

    /// Fails if no IR can be compiled for this memory.
    pub fn check_compilable(&self) -> base::Result<()> {
        self.why_not_compiled().map_or(Ok(()), |reason| {
            let error = base::Diagnostic::error(format!("cannot compile for `{}`: {reason}", self.name));
            Err(error
                .at(self.locate(self.origin))
                .note("C needs words of 8, 16, 32 or 64 bits; assembly, linking and simulation take any width"))
        })
    }

    fn why_not_compiled(&self) -> Option<String> {
        let (word, pointer) = (self.addressing.data_word.bits, self.pointer_bits);
        let reason = match () {
            () if !word.is_multiple_of(8) => format!("its words have {word} bits, which is no whole number of bytes"),
            () if !word.is_power_of_two() => format!("its words have {word} bits, and no type of C has that size"),
            () if !pointer.is_power_of_two() => format!("its addresses have {pointer} bits, and no pointer of C has"),
            () if pointer < word => {
                format!("its addresses have {pointer} bits, and so a pointer would not fill a word")
            }
            () => return None,
        };
        Some(reason)
    }
}
