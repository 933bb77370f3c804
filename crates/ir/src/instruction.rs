//! Instructions. Each variant of [`Opcode`] lists its operands where they are not in the order of the text.

use std::borrow::Cow;

use base::{Diagnostic, Result, Slice, index};
use ops::{CondCode, Flags, Op, Ordering};

use crate::{
    Attributes, CONSTRAINED_PREFIX, Function, Intrinsic, Limited, Marks, Metadata, Operand, Position, Strings, Text,
    Traits, Type, Value, keywords,
};

index!(
    /// An entry of [`Body::calls`](crate::Body::calls).
    pub struct CallId(u32);
);

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    pub flags: Flags,
    /// Void if it has no result.
    pub ty: Type,
    /// In the pool of its body.
    pub operands: Slice,
    pub at: Position,
    /// Its `!dbg`.
    pub location: Metadata,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    /// A parameter of the function. These come first, and are in no block.
    Argument,
    /// Arithmetic on operands of the result's type: the binary operators, `fneg` and `freeze`.
    Arithmetic(Op),
    Cast(Cast),
    Compare(CondCode),
    /// `fcmp true` or `fcmp false`.
    Always(bool),
    Select,
    /// Pairs of a value and a block.
    Phi,
    /// `getelementptr`, reduced to: base, constant offset, then pairs of an index and its constant stride in bytes.
    /// A stride that grows with `vscale` is no number, but an `undef` of a scalable vector of as many bytes.
    Address,
    /// The number of elements.
    Alloca {
        element: Type,
        align_log2: u8,
    },
    Load(Memory),
    Store(Memory),
    CompareExchange(Memory),
    AtomicUpdate(Update, Memory),
    Fence(Memory),
    VaArg,
    ExtractElement,
    InsertElement,
    Shuffle,
    /// Aggregate, then constant indices.
    ExtractValue,
    /// Aggregate, member, then constant indices.
    InsertValue,
    ApplyMask,
    /// Value, fill. A missing fill is `undef`.
    Unmask,
    /// One operand for each clause: a pointer to catch, or an array as a filter.
    LandingPad {
        cleanup: bool,
    },
    /// Callee, arguments.
    Call(CallId),
    /// Callee, arguments, normal block, unwind block.
    Invoke(CallId),
    /// Callee, arguments, the block to fall into, the other blocks.
    CallBr(CallId),
    Return,
    Jump,
    Branch,
    /// Value, default block, then pairs of a constant and a block.
    Switch,
    IndirectJump,
    Resume,
    Unreachable,
}

impl Opcode {
    pub fn call(self) -> Option<CallId> {
        if let Self::Call(id) | Self::Invoke(id) | Self::CallBr(id) = self { Some(id) } else { None }
    }

    pub fn ends_block(self) -> bool {
        use Opcode::{Branch, CallBr, IndirectJump, Invoke, Jump, Resume, Return, Switch, Unreachable};
        matches!(self, Invoke(_) | CallBr(_) | Return | Jump | Branch | Switch | IndirectJump | Resume | Unreachable)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cast {
    /// A conversion that is one generic operation.
    Plain(Op),
    PointerToInt,
    IntToPointer,
    AddressSpace,
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    /// Of each element, for a gather or a scatter.
    pub align_log2: u8,
    pub volatile: bool,
    pub ordering: Ordering,
    /// It synchronizes only with signal handlers.
    pub single_thread: bool,
}

/// What an `atomicrmw` stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Update {
    Exchange,
    /// The old value and the operand, joined by this.
    Apply(Op),
    Nand,
    IncrementWrap,
    DecrementWrap,
    SubtractIfAbove,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tail {
    #[default]
    No,
    /// `notail`: no optimizer may make it a tail call.
    Never,
    /// The callee touches nothing in the caller's frame.
    May,
    Must,
}

#[derive(Clone, Debug)]
pub enum Callee<'s> {
    /// Whatever the first operand points to.
    Operand,
    /// With its full name.
    Intrinsic(Intrinsic, Cow<'s, str>),
    Asm(Box<Asm<'s>>),
}

#[derive(Clone, Debug)]
pub struct Asm<'s> {
    pub template: Text<'s>,
    pub constraints: Text<'s>,
    pub has_side_effects: bool,
    pub aligns_stack: bool,
    pub intel_syntax: bool,
    pub may_unwind: bool,
}

/// The traits and marks of a direct callee's declaration are merged into those of the call.
#[derive(Clone, Debug)]
pub struct Call<'s> {
    pub callee: Callee<'s>,
    /// Its keyword, or `None` for the default.
    pub convention: Option<&'s str>,
    pub tail: Tail,
    pub traits: Traits,
    /// Those of the call alone, without the callee's.
    pub strings: Strings<'s>,
    /// From the bundle `kcfi`: the hash that the callee's type must have.
    pub type_hash: Option<u32>,
    /// For a variadic callee, how many arguments are named.
    pub fixed: Option<u32>,
    pub result: Attributes,
    /// In [`Body::attributes`](crate::Body::attributes).
    pub arguments: Slice,
}

impl<'s> Call<'s> {
    /// A call in the default convention, without attributes.
    pub fn new(callee: Callee<'s>) -> Self {
        Self {
            callee,
            convention: None,
            tail: Tail::No,
            traits: Traits::NONE,
            strings: Strings::default(),
            type_hash: None,
            fixed: None,
            result: Attributes::default(),
            arguments: Slice::default(),
        }
    }

    /// Leaves a constrained intrinsic the arguments of the plain operation, which end `operands`. Every rounding mode
    /// is taken as dynamic. A comparison's predicate moves into the intrinsic. `string` gives the text of a string of metadata.
    #[inline]
    pub fn drop_constraints<'t>(
        &mut self,
        operands: &mut Vec<Operand>,
        string: impl FnOnce(Metadata) -> &'t [u8],
    ) -> Result<()> {
        let Callee::Intrinsic(intrinsic, name) = &mut self.callee else { return Ok(()) };
        if let Intrinsic::Limited(Limited::Compare(code)) = intrinsic {
            let position = operands.len().saturating_sub(3);
            let text = if let Value::Metadata(text) = operands[position].value { string(text) } else { b"" };
            let is_float = name.starts_with("llvm.vp.fcmp");
            let stated = if is_float { keywords::float_predicate(text) } else { keywords::integer_predicate(text) };
            let Some(Opcode::Compare(stated)) = stated.filter(|_| self.arguments.len == 5) else {
                return Err(Diagnostic::error("this comparison needs a predicate, as in `metadata !\"ult\"`"));
            };
            operands.remove(position);
            (*code, self.arguments.len) = (stated, 4);
            return Ok(());
        }
        if !name.starts_with(CONSTRAINED_PREFIX) {
            return Ok(());
        }
        let mut first = None;
        while let Some(Operand { value: Value::Metadata(text), .. }) = operands.pop_if(|last| last.ty == Type::METADATA)
        {
            (first, self.arguments.len) = (Some(text), self.arguments.len - 1);
        }
        self.traits |= Traits::CONSTRAINED;
        if let Intrinsic::Compare(code) = intrinsic {
            let Some(Opcode::Compare(stated)) = first.map(string).and_then(keywords::float_predicate) else {
                return Err(Diagnostic::error("this comparison needs a predicate, as in `metadata !\"olt\"`"));
            };
            *code = stated;
        }
        Ok(())
    }

    /// Takes on the traits and marks of a direct callee. `pool` holds the attributes of the arguments.
    #[inline]
    pub fn inherit(&mut self, function: &Function<'_>, arguments: &[Operand], pool: &mut [Attributes]) {
        self.traits |= function.attributes.traits;
        self.result.marks |= function.result_attributes.marks;
        for ((own, argument), declared) in
            self.arguments.of_mut(pool).iter_mut().zip(arguments).zip(&function.parameters)
        {
            if declared.ty == argument.ty && own.marks == Marks::NONE && declared.attributes.marks != Marks::NONE {
                *own = declared.attributes;
            }
        }
    }
}
