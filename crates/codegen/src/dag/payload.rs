//! What a node holds besides its operands.
//!
//! A payload is four bytes: a tag for its [`Kind`], and a number. The operation decides the kind. Each kind has one
//! constructor and one reader, and reading another kind than was stored is an internal error.

use ops::{CondCode, Constraint, Op};
use target::{Reg, Target};

use super::Node;
use crate::function::{AddressId, Arrival, BoundaryId, FrameObject, JumpTable, SignatureId};

const NUMBER_BITS: u32 = 27;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Payload(u32);

/// Where a DAG keeps an [`Access`](ops::Access).
#[derive(Clone, Copy)]
pub struct AccessId(pub(super) u32);

/// Where a run of words starts in a DAG's pool.
#[derive(Clone, Copy)]
pub struct WordsId(pub(super) u32);

/// A type that a payload can hold.
trait Packed {
    fn pack(self) -> u32;
    fn unpack(number: u32) -> Self;
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident($type:ty): $name:ident, $reader:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            None,
            $($(#[$doc])* $kind,)*
        }

        impl Payload {
            pub fn kind(self) -> Kind {
                [Kind::None, $(Kind::$kind,)*][(self.0 >> NUMBER_BITS) as usize]
            }

            $(
                $(#[$doc])*
                #[inline]
                pub fn $name(value: $type) -> Self {
                    Self::new(Kind::$kind, value.pack())
                }

                #[inline]
                pub fn $reader(self) -> $type {
                    Packed::unpack(self.number_of(Kind::$kind))
                }
            )*
        }

        impl Node {
            $(
                $(#[$doc])*
                #[inline]
                pub fn $name(&self) -> $type {
                    self.payload.$reader()
                }
            )*
        }
    };
}

kinds! {
    /// The condition of a `SetCc`.
    Condition(CondCode): condition, as_condition;
    /// How many low bits a `SignExtendInReg` keeps, or an assertion says that the value is extended from.
    Width(u32): width, as_width;
    /// The operation with which a reduction joins two lanes.
    Reduction(Op): reduction, as_reduction;
    /// What a `Constrained` node computes.
    Constraint(Constraint): constraint, as_constraint;
    /// The access of a node that touches memory. [`Dag::access`](super::Dag::access) looks it up.
    Access(AccessId): access_id, as_access_id;
    /// The words or lanes of a long constant or a shuffle. [`Dag::words`](super::Dag::words) looks them up.
    Words(WordsId): words_id, as_words_id;
    /// What a `GlobalAddress` is the address of.
    Address(AddressId): address, as_address;
    /// The stack object of a `FrameIndex` or of a lifetime marker.
    FrameObject(FrameObject): frame_object, as_frame_object;
    /// The reserved register that is read or written.
    Register(Reg): register, as_register;
    /// The signature of an `AbstractCall`.
    Signature(SignatureId): signature, as_signature;
    /// What an `Arguments` node receives.
    Arrival(Arrival): arrival, as_arrival;
    /// The registers of a lowered call, return or entry.
    Boundary(BoundaryId): boundary, as_boundary;
    /// The table of a `BrJt`, or of the `BrInd` that it has become. Any other `BrInd` has no payload.
    JumpTable(JumpTable): jump_table, as_jump_table;
    /// Which of its operand's values a `Result` is.
    Position(u32): position, as_position;
    /// Which of the function's pieces of assembly an `InlineAsm` is.
    Assembly(u32): assembly, as_assembly;
    /// Which of the nodes that the description declares a `Target` or a `TargetEffect` is.
    Declared(u32): declared, as_declared;
}

impl Kind {
    /// The kind of payload that the nodes of an operation have.
    pub fn of(op: Op) -> Self {
        match op {
            Op::SetCc | Op::SetCcE => Self::Condition,
            Op::SignExtendInReg | Op::AssertZext | Op::AssertSext => Self::Width,
            Op::Reduce | Op::ReduceInOrder => Self::Reduction,
            Op::Constrained => Self::Constraint,
            _ if op.accesses_memory() => Self::Access,
            Op::WideConstant | Op::ConstantVector | Op::Shuffle | Op::Rearrange => Self::Words,
            Op::GlobalAddress => Self::Address,
            Op::FrameIndex | Op::LifetimeStart | Op::LifetimeEnd => Self::FrameObject,
            Op::ReadRegister | Op::WriteRegister => Self::Register,
            Op::AbstractCall => Self::Signature,
            Op::Arguments => Self::Arrival,
            Op::LiveIn | Op::Call | Op::TailCall | Op::Return => Self::Boundary,
            Op::BrJt => Self::JumpTable,
            Op::Result => Self::Position,
            Op::InlineAsm => Self::Assembly,
            Op::Target | Op::TargetEffect => Self::Declared,
            _ => Self::None,
        }
    }
}

impl Payload {
    pub const NONE: Self = Self(0);

    #[inline]
    fn new(kind: Kind, number: u32) -> Self {
        assert!(number >> NUMBER_BITS == 0, "a payload's number fits beside its tag");
        Self((kind as u32) << NUMBER_BITS | number)
    }

    /// The operation and the payload of the node or intrinsic that the description declares under this name.
    pub fn declared_node(target: &Target, name: &str) -> Option<(Op, Self)> {
        target.node_named(name).map(|(op, number)| (op, Self::declared(number)))
    }

    /// The payload of an `op` from the number by which a compiled description knows it.
    pub fn described(op: Op, number: u32) -> Self {
        Self::new(Kind::of(op), number)
    }

    /// The number without its kind, for hashing and for the tests of a compiled description.
    #[inline]
    pub fn number(self) -> u32 {
        self.0 & ((1 << NUMBER_BITS) - 1)
    }

    #[inline]
    fn number_of(self, kind: Kind) -> u32 {
        let number = self.0 ^ (kind as u32) << NUMBER_BITS;
        if number >> NUMBER_BITS != 0 {
            self.mismatch(kind);
        }
        number
    }

    #[cold]
    #[inline(never)]
    fn mismatch(self, wanted: Kind) -> ! {
        panic!("a payload of the kind {:?} was read as {wanted:?}", self.kind())
    }
}

macro_rules! packed {
    ($($type:ty: |$value:ident| $pack:expr, |$number:ident| $unpack:expr;)*) => {$(
        impl Packed for $type {
            #[inline]
            fn pack(self) -> u32 {
                let $value = self;
                $pack
            }

            #[inline]
            fn unpack($number: u32) -> Self {
                $unpack
            }
        }
    )*};
}

packed! {
    u32: |it| it, |number| number;
    CondCode: |code| code as u32, |number| Self::from_number(number).expect("a comparison has a condition code");
    Op: |op| op as u32, |number| Self::ALL[number as usize];
    Constraint: |constraint| constraint.data(), |number| Self::from_data(number);
    AccessId: |id| id.0, |number| Self(number);
    WordsId: |id| id.0, |number| Self(number);
    AddressId: |id| id.0, |number| Self(number);
    FrameObject: |id| id.0, |number| Self(number);
    Reg: |reg| reg.0.into(), |number| Self(number as u16);
    SignatureId: |id| id.0, |number| Self(number);
    BoundaryId: |id| id.0, |number| Self(number);
    JumpTable: |id| id.0, |number| Self(number);
}

impl Packed for Arrival {
    fn pack(self) -> u32 {
        match self {
            Self::Entry => 0,
            Self::Exception => 1,
            Self::Results(signature) => signature.0 + 2,
        }
    }

    fn unpack(number: u32) -> Self {
        match number {
            0 => Self::Entry,
            1 => Self::Exception,
            _ => Self::Results(SignatureId(number - 2)),
        }
    }
}
