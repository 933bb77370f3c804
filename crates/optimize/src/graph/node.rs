//! The kinds of nodes, and what each does besides giving a value.

use base::{Slice, index};
use ir::{Call, CallId, Callee, GlobalId, Intrinsic, Metadata, Opcode, Position, RecordKind, Tail, Traits, Type};
use ops::{CondCode, Flags, Op, Ordering};

use super::{Block, Function, Value};

index!(
    pub struct NoteId(u32);
);
index!(
    /// A call that has been inlined.
    pub struct SiteId(u32);
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A scalar integer or pointer, extended by sign.
    Int(i64),
    /// The bits of a `float` or a `double`.
    Float(u64),
    /// An address plus a number of bytes.
    Global(GlobalId, i64),
    Undef,
    /// Any other constant.
    Constant(ir::Value),

    /// With its position among those of its block.
    Parameter(u32),
    Alias(Value),
    Gone,

    /// Arithmetic, a conversion, or an intrinsic that is one generic operation.
    Apply(Op),
    Compare(CondCode),
    Select,
    /// These two keep the width.
    PointerToInt,
    IntToPointer,
    /// A scalar pointer plus this many bytes.
    Offset(i64),
    /// A scalar pointer, and an integer as wide that counts steps of this many bytes.
    Index(i64),
    /// A member of an aggregate.
    Extract(u32),
    Insert(u32),
    /// Value, fill, vector mask.
    Unmask,

    /// A fixed place in the frame, for `count` elements. All are in the entry.
    Slot {
        element: Type,
        count: u32,
        align_log2: u8,
    },
    /// `LifetimeStart` or `LifetimeEnd`, of its operand.
    Lifetime(Op),
    /// Through a scalar pointer, and neither volatile, atomic nor masked. `tag` is its `!tbaa`.
    Load {
        align_log2: u8,
        tag: Metadata,
    },
    /// Value, address.
    Store {
        align_log2: u8,
        tag: Metadata,
    },
    /// Callee, arguments.
    Call(CallId),
    Note(NoteId),
    /// An instruction that no pass looks into, with the operands of the IR but for its blocks.
    Other(Opcode),

    Jump,
    /// Takes the first edge if its operand holds.
    Branch,
    /// The value, then a constant for each edge but the first, which is the default.
    Switch,
    /// Its second edge leads to a landing pad.
    Invoke(CallId),
    Return,
    Unreachable,
}

impl Kind {
    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Int(_) | Self::Float(_) | Self::Global(..) | Self::Undef | Self::Constant(_))
    }

    #[inline]
    pub fn call(self) -> Option<CallId> {
        match self {
            Self::Call(id) | Self::Invoke(id) | Self::Other(Opcode::CallBr(id)) => Some(id),
            _ => None,
        }
    }

    pub fn is_landing_pad(self) -> bool {
        matches!(self, Self::Other(Opcode::LandingPad { .. }))
    }

    /// Whether it usually needs no instruction of its own.
    pub fn is_free(self) -> bool {
        use Kind::{Alias, Apply, Extract, Gone, Insert, IntToPointer, Jump, Lifetime, Note, Offset, PointerToInt};
        matches!(self, Alias(_) | Gone | Note(_) | Lifetime(_) | Offset(_) | PointerToInt | IntToPointer | Jump)
            || matches!(self, Extract(_) | Insert(_) | Apply(Op::Truncate | Op::Bitcast | Op::Freeze))
            || matches!(self, Self::Slot { .. } | Self::Return | Self::Unreachable)
    }
}

bitflags::bitflags! {
    /// A node without any may run wherever its operands are at hand.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Effects: u8 {
        const READS = 1;
        const WRITES = 2;
        /// It may not run where it did not, since it may trap.
        const PINNED = 4;
        /// It stays where it is, even if nothing uses its value.
        const KEPT = 8;
        /// Its last operand is its mask.
        const MASKED = 16;
        /// Control may not reach the next node.
        const LEAVES = 32;
        const ANY = Self::READS.bits() | Self::WRITES.bits() | Self::KEPT.bits() | Self::LEAVES.bits();
    }
}

/// Where a node stems from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    pub at: Position,
    pub location: Metadata,
    pub site: SiteId,
}

impl Origin {
    /// For a node that has moved, where its line would mislead.
    #[must_use]
    pub fn unplaced(self) -> Self {
        Self { at: self.at, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub location: Metadata,
    /// It comes earlier in the list.
    pub outer: SiteId,
}

/// A debug record. Its values are the operands of its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note {
    pub kind: RecordKind,
    pub subject: Metadata,
    pub expression: Metadata,
    /// The offset and the size in bits of the part that it tells of, within what the expression does.
    pub fragment: Option<(u32, u32)>,
    /// Whether the expression is known to leave the value as it is.
    pub is_plain: bool,
    /// For a plain one whose value is no longer computed: how to get that from the operand.
    pub recipe: Recipe,
}

/// First an extension, and then an addition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Recipe {
    /// From so many bits, and whether by sign.
    pub extension: Option<(u8, bool)>,
    pub addend: i32,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub kind: Kind,
    pub ty: Type,
    pub flags: Flags,
    pub effects: Effects,
    /// Saturated. It is exact after a sweep, and otherwise only guides what is worth doing.
    pub uses: u8,
    pub operands: Slice,
    /// `NONE` for a constant.
    pub block: Block,
    pub origin: Origin,
}

impl Function<'_> {
    #[inline]
    pub(super) fn effects_of(&self, kind: Kind, operands: &[Value]) -> Effects {
        match kind {
            Kind::Apply(op) if !op.is_pure() && self.int(operands[1]).is_none_or(|it| matches!(it, 0 | -1)) => {
                Effects::PINNED
            }
            Kind::Slot { .. } | Kind::Parameter(_) => Effects::PINNED,
            Kind::Load { .. } => Effects::READS | Effects::PINNED,
            Kind::Store { .. } | Kind::Lifetime(_) => Effects::WRITES | Effects::KEPT,
            Kind::Call(call) => self.effects_of_call(&self.calls[call], operands),
            Kind::Invoke(call) => self.effects_of_call(&self.calls[call], operands) | Effects::KEPT,
            Kind::Other(opcode) => effects_of_instruction(opcode),
            Kind::Jump | Kind::Branch | Kind::Switch | Kind::Return | Kind::Unreachable => Effects::KEPT,
            _ => Effects::empty(),
        }
    }

    /// Works them out again, after the traits of a call have changed.
    pub fn update_effects(&mut self, value: Value) {
        self[value].effects = self.effects_of(self[value].kind, self.operands(value));
    }

    fn effects_of_call(&self, call: &Call<'_>, operands: &[Value]) -> Effects {
        if call.traits.has(Traits::CONSTRAINED | Traits::STRICT_FP | Traits::RETURNS_TWICE) || call.tail == Tail::Must {
            return Effects::ANY;
        }
        match &call.callee {
            Callee::Operand => effects_of_traits(call.traits),
            Callee::Asm(asm) if !asm.has_side_effects && !asm.may_unwind && call.traits.has(Traits::NO_MEMORY) => {
                Effects::PINNED
            }
            Callee::Asm(_) => Effects::ANY,
            Callee::Intrinsic(Intrinsic::Other, name) => {
                let declared =
                    self.module.global_named(name.as_bytes()).and_then(|id| self.module.globals[id].function());
                effects_of_traits(declared.map_or(Traits::NONE, |function| function.attributes.traits))
            }
            Callee::Intrinsic(Intrinsic::Copy { .. }, _) if self.int(operands[4]) == Some(0) => {
                Effects::READS | Effects::WRITES | Effects::KEPT
            }
            Callee::Intrinsic(Intrinsic::Fill { .. }, _) if self.int(operands[4]) == Some(0) => {
                Effects::WRITES | Effects::KEPT
            }
            Callee::Intrinsic(intrinsic, _) => effects_of_intrinsic(*intrinsic),
        }
    }
}

fn effects_of_traits(traits: Traits) -> Effects {
    let returns = traits.has(Traits::NO_UNWIND) && traits.has(Traits::WILL_RETURN) && !traits.has(Traits::NO_RETURN);
    let control = if returns { Effects::PINNED } else { Effects::KEPT | Effects::LEAVES };
    match (traits.has(Traits::NO_MEMORY), traits.has(Traits::READS_ONLY)) {
        (true, _) => control,
        (_, true) => control | Effects::READS,
        _ => control | Effects::READS | Effects::WRITES | Effects::KEPT,
    }
}

fn effects_of_intrinsic(intrinsic: Intrinsic) -> Effects {
    use Intrinsic::{
        ActiveLaneMask, CountTrailingLanes, Deinterleave, ExpandLoad, ExtractVector, FixedPoint, Gather, InsertVector,
        Interleave, LoadRelative, MaskedLoad, Math, MathWithOutputs, ObjectSize, PowerInt, Predicated, Reduce, Reverse,
        Splice, StepVector, TypeId, Unknown,
    };
    use ir::Limited;
    match intrinsic {
        Math(_) | MathWithOutputs(_) | PowerInt | Predicated(_) | FixedPoint { .. } | Reduce(_) => Effects::PINNED,
        Unknown(_) | ObjectSize | TypeId => Effects::PINNED,
        Reverse | Splice | ExtractVector | InsertVector | Interleave(_) | Deinterleave(_) | StepVector
        | ActiveLaneMask | CountTrailingLanes => Effects::empty(),
        MaskedLoad | Gather | ExpandLoad | LoadRelative => Effects::READS | Effects::PINNED,
        Intrinsic::Limited(Limited::Load | Limited::Gather | Limited::StridedLoad) => Effects::READS | Effects::PINNED,
        Intrinsic::Limited(Limited::Store | Limited::Scatter | Limited::StridedStore) => Effects::ANY,
        Intrinsic::Limited(_) | Intrinsic::VectorLength | Intrinsic::Compress | Intrinsic::LastActive => {
            Effects::PINNED
        }
        Intrinsic::VScale | Intrinsic::Slide { .. } | Intrinsic::PartialReduce(_) => Effects::empty(),
        Intrinsic::Prefetch => Effects::KEPT,
        _ if intrinsic.is_elementwise() => Effects::empty(),
        _ => Effects::ANY,
    }
}

fn effects_of_instruction(opcode: Opcode) -> Effects {
    use Opcode::{Address, Cast, Compare, ExtractValue, InsertValue, Shuffle};
    match opcode {
        Address | Cast(_) | Compare(_) | Shuffle | ExtractValue | InsertValue | Opcode::Always(_) => Effects::empty(),
        // A lane that is out of range may be reached through memory.
        Opcode::Arithmetic(_) | Opcode::ExtractElement | Opcode::InsertElement => Effects::PINNED,
        Opcode::Load(memory) if !memory.volatile && memory.ordering == Ordering::NotAtomic => {
            Effects::READS | Effects::PINNED
        }
        Opcode::LandingPad { .. } => Effects::KEPT,
        _ => Effects::ANY,
    }
}
