//! One node, in 32 bytes.

use base::Slice;
use ops::{Flags, Op, Vt};

use super::Payload;
use crate::function::{Block, Origin, Value};

const _: () = assert!(size_of::<Node>() == 32);

const INLINE: usize = 3;
const POOLED: u8 = u8::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    pub(super) count: u8,
    pub flags: Flags,
    pub vt: Vt,
    /// The operands, or where the pool has them, or a leaf's number.
    pub(super) inline: [Value; INLINE],
    /// Its kind follows from `op`.
    pub payload: Payload,
    /// `NONE` if it floats.
    pub block: Block,
    pub origin: Origin,
}

impl Node {
    #[inline]
    pub(super) fn new(op: Op, vt: Vt, operands: &[Value], pool: &mut Vec<Value>) -> Self {
        let none = Value::NONE;
        let (count, inline) = match *operands {
            [] => (0, [none; INLINE]),
            [a] => (1, [a, none, none]),
            [a, b] => (2, [a, b, none]),
            [a, b, c] => (3, [a, b, c]),
            _ => {
                let Slice { start, len } = Slice::append(pool, operands.iter().copied());
                (POOLED, [Value(start), Value(len), none])
            }
        };
        Self {
            op,
            count,
            flags: Flags::NONE,
            vt,
            inline,
            payload: Payload::NONE,
            block: Block::NONE,
            origin: Origin::NONE,
        }
    }

    #[inline]
    pub(super) fn leaf(op: Op, vt: Vt, payload: Payload, number: i64) -> Self {
        let inline = [Value(number as u32), Value((number >> 32) as u32), Value::NONE];
        Self { op, count: 0, flags: Flags::NONE, vt, inline, payload, block: Block::NONE, origin: Origin::NONE }
    }

    /// A constant's bits, sign-extended, or the offset from an address.
    #[inline]
    pub fn number(&self) -> i64 {
        i64::from(self.inline[0].0) | i64::from(self.inline[1].0) << 32
    }

    #[inline]
    fn pooled(&self) -> Slice {
        Slice { start: self.inline[0].0, len: self.inline[1].0 }
    }

    #[inline]
    pub(super) fn operands<'a>(&'a self, pool: &'a [Value]) -> &'a [Value] {
        self.inline.get(..self.count.into()).unwrap_or_else(|| self.pooled().of(pool))
    }

    #[inline]
    pub(super) fn operands_mut<'a>(&'a mut self, pool: &'a mut [Value]) -> &'a mut [Value] {
        let pooled = self.pooled();
        self.inline.get_mut(..self.count.into()).unwrap_or_else(|| pooled.of_mut(pool))
    }
}
