//! The leaves that float: making them, and reading them.

use std::hash::BuildHasher;

use base::Slice;
use ops::{Op, Vt, low_mask, sign_extend};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::payload::WordsId;
use super::{Dag, Node, Payload, Value};
use crate::function::{AddressId, FrameObject};

pub(super) type Key = (Op, Vt, Payload, i64);

impl Dag {
    #[inline]
    pub(super) fn leaf(&mut self, op: Op, vt: Vt, payload: Payload, number: i64) -> Value {
        *self
            .leaves
            .entry((op, vt, payload, number))
            .or_insert_with(|| self.nodes.push(Node::leaf(op, vt, payload, number)))
    }

    /// A leaf whose payload is the start of `words` in the pool.
    fn pooled_leaf(&mut self, op: Op, vt: Vt, words: &[i64]) -> Value {
        let key = (op, vt, Payload::NONE, FxBuildHasher.hash_one(words) as i64);
        if let Some(&known) = self.leaves.get(&key).filter(|&&known| self.words(known) == words) {
            return known;
        }
        let payload = self.add_words(words);
        let value = self.nodes.push(Node::leaf(op, vt, payload, 0));
        self.leaves.insert(key, value);
        value
    }

    /// The constant with these bits, sign-extended or cut to fit; in a vector, every lane has them.
    /// The lanes of a vector, and a floating-point number, must be at most 64 bits wide unless `bits` is 0 or -1.
    #[inline]
    pub fn constant(&mut self, vt: Vt, bits: i64) -> Value {
        let op = match (vt.is_vector(), vt.is_float()) {
            (true, _) => Op::ConstantSplat,
            (false, true) if vt.bits() > 64 => return self.wide_constant(vt, &[bits, bits >> 63]),
            (false, true) => Op::ConstantFp,
            (false, false) => Op::Constant,
        };
        self.leaf(op, vt, Payload::NONE, sign_extend(bits, vt.bits()))
    }

    /// A scalar of any width, from its words, least significant first. Missing ones are zero.
    pub fn wide_constant(&mut self, vt: Vt, words: &[i64]) -> Value {
        debug_assert!(!vt.is_vector() || vt.bits() <= 64, "a vector of wider lanes is a splat of a scalar");
        let count = vt.bits().div_ceil(64) as usize;
        let mut words: SmallVec<[i64; 4]> = words.iter().copied().chain(std::iter::repeat(0)).take(count).collect();
        words[count - 1] = sign_extend(words[count - 1], vt.bits() % 64);
        if count == 1 || vt.is_int() && words[1..].iter().all(|&word| word == words[0] >> 63) {
            return self.constant(vt, words[0]);
        }
        self.pooled_leaf(Op::WideConstant, vt, &words)
    }

    /// A vector with the bits of each lane, which is at most 64 bits wide.
    pub fn vector_constant(&mut self, vt: Vt, lanes: &[i64]) -> Value {
        debug_assert_eq!(lanes.len(), vt.lanes() as usize);
        let lanes: SmallVec<[i64; 16]> = lanes.iter().map(|&lane| sign_extend(lane, vt.bits())).collect();
        if lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.constant(vt, lanes[0]);
        }
        self.pooled_leaf(Op::ConstantVector, vt, &lanes)
    }

    pub fn undefined(&mut self, vt: Vt) -> Value {
        self.leaf(Op::Undef, vt, Payload::NONE, 0)
    }

    pub fn frame_address(&mut self, object: FrameObject) -> Value {
        self.leaf(Op::FrameIndex, self.pointer, Payload::frame_object(object), 0)
    }

    /// For a thread-local variable, this is only good as the operand of a `GlobalTlsAddress`.
    pub fn global_address(&mut self, address: AddressId, offset: i64) -> Value {
        self.leaf(Op::GlobalAddress, self.pointer, Payload::address(address), sign_extend(offset, self.pointer.bits()))
    }

    /// The payload of a `Shuffle` with these lane numbers, where -1 is any lane.
    pub fn add_words(&mut self, words: &[i64]) -> Payload {
        Payload::words_id(WordsId(Slice::append(&mut self.words, words.iter().copied()).start))
    }

    /// The words of a `WideConstant`, the lanes of a `ConstantVector`, or the lane numbers of a `Shuffle` or a `Rearrange`.
    pub fn words(&self, value: Value) -> &[i64] {
        let node = &self[value];
        let len = if node.vt.is_vector() { node.vt.lanes() } else { node.vt.bits().div_ceil(64) };
        Slice { start: node.words_id().0, len }.of(&self.words)
    }

    /// The value of an integer constant, or of every lane of a constant vector, sign-extended.
    #[inline]
    pub fn signed(&self, value: Value) -> Option<i64> {
        let node = &self[value];
        (matches!(node.op, Op::Constant | Op::ConstantSplat) && node.vt.is_int()).then(|| node.number())
    }

    /// The same, zero-extended, if that fits.
    #[inline]
    pub fn unsigned(&self, value: Value) -> Option<u64> {
        let bits = self.vt(value).bits();
        self.signed(value).filter(|&number| bits <= 64 || number >= 0).map(|number| number as u64 & low_mask(bits))
    }

    /// Whether its bits are known: it floats, and is neither an address nor undefined.
    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        self[value].op <= Op::ConstantVector
    }

    /// The bits of one lane of a constant vector.
    pub fn constant_lane(&self, value: Value, lane: usize) -> Option<i64> {
        match self[value].op {
            Op::ConstantSplat => Some(self[value].number()),
            Op::ConstantVector => self.words(value).get(lane).copied(),
            _ => None,
        }
    }

    /// The 64 bits of a scalar constant from bit `start` up. Past its width, its sign repeats.
    pub fn constant_bits(&self, value: Value, start: u32) -> i64 {
        let inline = [self[value].number()];
        let words = if self[value].op == Op::WideConstant { self.words(value) } else { &inline };
        let word = |index: u32| words.get(index as usize).copied().unwrap_or(words[words.len() - 1] >> 63);
        ((i128::from(word(start / 64 + 1)) << 64 | i128::from(word(start / 64) as u64)) >> (start % 64)) as i64
    }

    /// The scalar constant of type `vt` that holds the bits of another from bit `start` up.
    pub fn constant_part(&mut self, value: Value, start: u32, vt: Vt) -> Value {
        let words: SmallVec<[i64; 4]> =
            (0..vt.bits().div_ceil(64)).map(|word| self.constant_bits(value, start + word * 64)).collect();
        self.wide_constant(vt, &words)
    }

    /// A constant as memory holds it. The lanes of a vector must be whole bytes.
    pub fn constant_bytes(&self, value: Value) -> SmallVec<[u8; 64]> {
        let vt = self.vt(value);
        let size = vt.element().bytes();
        let byte = |lane: u32, position: u32| {
            let bit = 8 * if self.is_big_endian { size - 1 - position } else { position };
            match self.constant_lane(value, lane as usize) {
                Some(bits) => (bits >> bit.min(63)) as u8,
                None => self.constant_bits(value, bit) as u8,
            }
        };
        (0..vt.lanes() * size).map(|index| byte(index / size, index % size)).collect()
    }
}
