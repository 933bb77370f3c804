//! Byte pointers, where the CPU's addresses count words.
//!
//! A pointer of the IR counts bytes on every machine: it is the address of a word, shifted left, plus the number of a
//! byte in that word. Only a pointer to code is the CPU's own address. These invariants hold:
//!
//! - Until the legalizer has ended, the address of every access is such a pointer. So combines and expansions need not
//!   know of words. Afterwards it is the CPU's own, and so it is what patterns see.
//! - `BytePointer` makes a pointer of the address of a word. It is used only for accesses and the stack pointer, so it
//!   is a real address, and a small offset from it does not wrap around.
//! - A `FrameIndex` or a `GlobalAddress` of data is a byte pointer, unless it has the flag `COUNTS_WORDS`. The
//!   legalizer replaces each that lacks the flag by a `ScaledAddress`.

use ops::{Flags, Op};

use super::{Dag, Emit, Node, Payload, Value};
use crate::function::Placement;

/// A `ScaledAddress` has this many bits for the byte, below the number of the node for the word.
const BYTE_BITS: u32 = 8;

/// Where a pointer points.
#[derive(Clone, Copy)]
pub struct Place {
    /// The address of the word.
    pub word: Value,
    /// Which byte of it, if that is known.
    pub byte: Option<i64>,
}

impl Dag {
    /// The bytes of a word, or 1 if addresses count bytes.
    #[inline]
    pub fn word_bytes(&self) -> i64 {
        1 << self.word_shift
    }

    /// Whether it is a stack object or a symbol whose address is not the CPU's own.
    pub fn needs_scaling(&self, value: Value) -> bool {
        let node = &self[value];
        let is_data =
            node.op == Op::FrameIndex || node.op == Op::GlobalAddress && !self.info.addresses[node.address()].is_code();
        self.word_shift != 0 && is_data && !node.flags.has(Flags::COUNTS_WORDS)
    }

    /// The symbol of a `GlobalAddress` with another offset, which counts what its own does.
    pub fn with_symbol_offset(&mut self, global: Value, offset: i64) -> Value {
        let node = self[global];
        match node.flags.has(Flags::COUNTS_WORDS) {
            true => self.counting_words(node, offset),
            false => self.global_address(node.address(), offset),
        }
    }

    fn counting_words(&mut self, like: Node, offset: i64) -> Value {
        let offset = ops::sign_extend(offset, self.pointer.bits());
        // No other leaf is without a type.
        *self.leaves.entry((like.op, ops::Vt::NONE, like.payload, offset)).or_insert_with(|| {
            self.nodes.push(Node { flags: Flags::COUNTS_WORDS, ..Node::leaf(like.op, like.vt, like.payload, offset) })
        })
    }

    /// The word and the byte of a `ScaledAddress`, or of what [`Self::needs_scaling`].
    pub fn split_leaf(&mut self, leaf: Value) -> (Value, i64) {
        let (node, last) = (self[leaf], self.word_bytes() - 1);
        match node.op {
            Op::ScaledAddress => (Value((node.number() >> BYTE_BITS) as u32), node.number() & last),
            Op::FrameIndex => match self.info.objects[node.frame_object()].placement {
                Placement::Incoming(offset) | Placement::Outgoing(offset) => {
                    (self.counting_words(node, 0), offset & last)
                }
                _ => (self.counting_words(node, 0), 0),
            },
            _ => (self.counting_words(node, node.number() >> self.word_shift), node.number() & last),
        }
    }

    pub fn scaled_address(&mut self, word: Value, byte: i64) -> Value {
        self.leaf(Op::ScaledAddress, self.pointer, Payload::NONE, i64::from(word.0) << BYTE_BITS | byte)
    }

    /// Leaves of a legalized `BytePointer` only its value.
    pub fn dissolve_byte_pointer(&mut self, value: Value) {
        let (old, bytes) = (self[value], self.operand(value, 1));
        let new = Node::new(Op::Freeze, old.vt, &[bytes], &mut Vec::new());
        self[value] = Node { block: old.block, origin: old.origin, ..new };
    }
}

/// The pointer to the word at an address of the CPU.
pub fn byte_pointer(out: &mut impl Emit, word: Value) -> Value {
    if out.dag().word_shift == 0 { word } else { out.op(Op::BytePointer, out.dag().pointer, &[word]) }
}

/// The word and the byte, if the pointer was made of those.
pub fn known_place(out: &mut impl Emit, pointer: Value) -> Option<(Value, i64)> {
    let (dag, mut base, mut offset) = (out.dag(), pointer, 0i64);
    while let Some([inner, step]) = dag.as_op(base, Op::Add) {
        (base, offset) = (inner, offset.checked_add(dag.signed(step)?)?);
    }
    let (shift, last, reach) = (dag.word_shift, dag.word_bytes() - 1, 1u64 << (dag.pointer.bits() - 2));
    let (word, byte) = match dag[base].op {
        // A larger offset may as well be a negative one.
        _ if offset.unsigned_abs() >= reach => return None,
        Op::BytePointer => (dag.operand(base, 0), 0),
        op if op == Op::ScaledAddress || dag.needs_scaling(base) => out.dag_mut().split_leaf(base),
        _ => return None,
    };
    Some((out.offset(word, (byte + offset) >> shift), (byte + offset) & last))
}

pub fn place(out: &mut impl Emit, pointer: Value) -> Place {
    match known_place(out, pointer) {
        Some((word, byte)) => Place { word, byte: Some(byte) },
        None => Place { word: out.with(Op::Srl, pointer, out.dag().word_shift.into()), byte: None },
    }
}

/// The CPU's address of the word that a pointer points into.
pub fn word_address(out: &mut impl Emit, pointer: Value) -> Value {
    if out.dag().word_shift == 0 { pointer } else { place(out, pointer).word }
}
