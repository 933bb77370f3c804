//! Operands and constants.

use base::index;
use ops::Flags;

use crate::{Block, GlobalId, Inst, Metadata, Opcode, Type};

index!(
    /// A constant that does not fit a [`Value`]. See [`Scope::constant`](crate::Scope::constant).
    pub struct ConstantId(u32);
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// An argument, or the result of an instruction.
    Local(Inst),
    /// An integer or a pointer, extended by sign: `true` is -1 and `null` is 0.
    Int(i32),
    /// Zero in any other type.
    Zero,
    /// `undef` or `poison`.
    Undef,
    Global(GlobalId),
    Constant(ConstantId),
    Block(Block),
    Metadata(Metadata),
    /// A name whose definition is still to come. None is left in a body that has been read.
    Forward(u32),
}

/// A value with its type, so that no use needs to look at the definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub ty: Type,
    pub value: Value,
}

impl Operand {
    pub const fn new(ty: Type, value: Value) -> Self {
        Self { ty, value }
    }

    #[inline]
    pub fn local(self) -> Option<Inst> {
        if let Value::Local(inst) = self.value { Some(inst) } else { None }
    }

    #[inline]
    pub fn block(self) -> Option<Block> {
        if let Value::Block(block) = self.value { Some(block) } else { None }
    }

    #[inline]
    pub fn global(self) -> Option<GlobalId> {
        if let Value::Global(global) = self.value { Some(global) } else { None }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Constant<'a> {
    /// An integer or the bits of a floating-point number, least significant word first.
    Bits(&'a [u64]),
    /// A global's address plus a number of bytes.
    Address(GlobalId, i64),
    /// The members of a vector, an array or a structure.
    Elements(&'a [Operand]),
    /// A vector with this in every lane.
    Splat(Operand),
    /// An array of `i8`.
    Bytes(&'a [u8]),
    /// What an instruction would compute from constant operands.
    Expression(Opcode, Flags, &'a [Operand]),
}
