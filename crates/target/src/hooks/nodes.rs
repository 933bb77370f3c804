//! What hooks can ask about the DAG.

use ops::{Access, Extension, Flags, Op, Vt};
use serde::{Deserialize, Serialize};

use super::NULL;
use crate::FeatureSet;

/// A DAG whose nodes have numbers. The default answers are those that promise least.
pub trait Nodes {
    /// The features of the function.
    fn features(&self) -> FeatureSet;

    fn op(&self, _node: u32) -> Op {
        Op::Undef
    }

    fn vt(&self, _node: u32) -> Vt {
        Vt::NONE
    }

    /// The number that a node holds: a constant or the lane of a splat (sign-extended), the bits of a floating-point
    /// constant, the number of a stack object, the offset from a symbol, or a condition code.
    fn value(&self, _node: u32) -> Option<i64> {
        None
    }

    fn operand(&self, _node: u32, _index: usize) -> Option<u32> {
        None
    }

    /// A lane of a constant vector, or the lane number that a shuffle takes (-1 if undefined).
    fn lane(&self, _node: u32, _index: usize) -> Option<i64> {
        None
    }

    fn has_one_use(&self, _node: u32) -> bool {
        false
    }

    /// Whether nothing uses the node's value.
    fn is_unused(&self, _node: u32) -> bool {
        false
    }

    fn flags(&self, _node: u32) -> Flags {
        Flags::NONE
    }

    fn access(&self, _node: u32) -> Option<Access> {
        None
    }

    /// What the address of a symbol, with its offset, is a multiple of.
    fn symbol_alignment(&self, _node: u32) -> u64 {
        1
    }

    /// The bits that are known to be zero.
    fn known_zeros(&self, _node: u32) -> u64 {
        0
    }

    /// How many of the top bits are known to be equal.
    fn sign_bits(&self, _node: u32) -> u32 {
        1
    }

    /// Whether the node is the address of a symbol that no other module can replace.
    fn is_local_symbol(&self, _node: u32) -> bool {
        false
    }

    /// Whether it is the address of a symbol that the code model puts out of the usual reach.
    fn is_far(&self, _node: u32) -> bool {
        false
    }

    /// Whether it is a symbol to call through its slot, without a stub. For a thread-local variable, that is said of
    /// the routine that finds it.
    fn is_non_lazy(&self, _node: u32) -> bool {
        false
    }

    /// 0 unless it is a thread-local variable; else from 1 for the general dynamic model to 4 for local exec.
    fn tls_model(&self, _node: u32) -> u8 {
        0
    }
}

/// For hooks that only take numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoNodes(pub FeatureSet);

impl Nodes for NoNodes {
    fn features(&self) -> FeatureSet {
        self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Query {
    Op,
    Type,
    Value,
    Operand,
    Lane,
    HasOneUse,
    IsUnused,
    Flags,
    KnownZeros,
    SignBits,
    IsLocalSymbol,
    /// Local and not far, which nearly every address is asked.
    IsNear,
    IsFar,
    IsNonLazy,
    TlsModel,
    IsAccess,
    MemoryType,
    /// As `ISD::LoadExtType` numbers it.
    Extension,
    Alignment,
    IsVolatile,
    Ordering,
    AddressSpace,
    Scale,
}

impl Query {
    /// The answer, or what the hook did wrong.
    pub(super) fn ask(self, nodes: &dyn Nodes, node: i64, argument: i64) -> Result<i64, &'static str> {
        if node == NULL {
            return Err("uses a null node");
        }
        let node = node as u32;
        let access = || nodes.access(node).ok_or("asks about the memory access of a node that has none");
        Ok(match self {
            Self::Op => nodes.op(node) as i64,
            Self::Type => nodes.vt(node).0.into(),
            Self::Value => nodes.value(node).ok_or("asks for the value of a node that is no constant")?,
            Self::Operand => {
                nodes.operand(node, argument as usize).ok_or("asks for an operand that is not there")?.into()
            }
            Self::Lane => nodes.lane(node, argument as usize).ok_or("asks for a lane that is not there")?,
            Self::HasOneUse => nodes.has_one_use(node).into(),
            Self::IsUnused => nodes.is_unused(node).into(),
            Self::Flags => nodes.flags(node).0.into(),
            Self::KnownZeros => nodes.known_zeros(node) as i64,
            Self::SignBits => nodes.sign_bits(node).into(),
            Self::IsLocalSymbol => nodes.is_local_symbol(node).into(),
            Self::IsNear => (nodes.is_local_symbol(node) && !nodes.is_far(node)).into(),
            Self::IsFar => nodes.is_far(node).into(),
            Self::IsNonLazy => nodes.is_non_lazy(node).into(),
            Self::TlsModel => nodes.tls_model(node).into(),
            Self::IsAccess => nodes.access(node).is_some().into(),
            Self::MemoryType => access()?.memory.0.into(),
            Self::Extension if access()?.memory == nodes.vt(node) => 0,
            Self::Extension => match access()?.extension {
                Extension::Any => 1,
                Extension::Sign => 2,
                Extension::Zero => 3,
            },
            Self::Alignment if nodes.op(node) == Op::GlobalAddress => nodes.symbol_alignment(node) as i64,
            Self::Alignment => access()?.align() as i64,
            Self::IsVolatile => access()?.volatile.into(),
            Self::Ordering => access()?.ordering as i64,
            Self::AddressSpace => access()?.address_space.into(),
            Self::Scale => access()?.scale.into(),
        })
    }
}
