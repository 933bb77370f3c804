//! What instructions do, in one typed form, which the simulator, the prover and the deriver all read.
//!
//! A [`Behaviour`] is a tree of [`Node`]s in one pool. These invariants hold:
//!
//! - Every value is a string of bits, whose width its node states. A statement has the width 0, and a truth value 1.
//!   Signs and floating-point formats belong to the [`Operation`]s, and a vector is one wide value with [`Field`]s.
//! - Conversions are explicit, so the operands of an operation have the widths that it asks for.
//! - Equal trees share their nodes, but a node is evaluated each time that it is reached, from left to right.
//! - A variable that stands for a [`Place`] starts with what the place held before the instruction. The places are
//!   written after the body has ended, in the order of [`Behaviour::writes`]. Memory is accessed at once.
//!
//! Nobody walks these trees but [`execute`], which unrolls loops, folds what is known, and turns conditions into
//! selections and guards. Whoever calls it supplies a [`Cpu`] whose values are numbers ([`concrete`]), the steps of a
//! simulator, or the terms of a solver.

pub mod cells;
pub mod concrete;
mod cpu;
mod execute;
mod floats;
mod operation;
pub mod trees;
mod values;

use std::sync::OnceLock;

use base::{IdxVec, index};
use serde::{Deserialize, Serialize};

use crate::{Feature, Opcode, PatternId, Reg};
pub use cpu::{Algebra, Cpu, Effects, Event, Inquiry, Space};
pub use execute::{TooLong, execute};
pub use floats::{FloatOp, NEAREST_EVEN, ROUNDING_BITS, STATUS_BITS};
pub use operation::Operation;

/// The widest value.
pub const MAX_BITS: u32 = 4096;

index!(
    pub struct NodeId(u32);
);
index!(
    /// A position in [`Behaviour::variables`].
    pub struct VariableId(u16);
);
index!(
    pub struct BehaviourId(u32);
);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Node {
    pub expr: Expr,
    pub bits: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    /// Cut, or extended with its sign, to the node's width.
    Constant(i64),
    /// Bits about which nothing is promised. They may differ each time.
    Undefined,
    /// The low bits of a variable.
    Get(VariableId),
    /// Replaces the low bits of a variable.
    Set(VariableId, NodeId),
    Apply(Operation, Vec<NodeId>),
    /// Extended to the node's width, with its sign if the flag says so.
    Field(Field, bool),
    /// The field's whole, with the low bits of a value in the field.
    Insert(Field, NodeId),
    /// A truth value, and the two arms, of which only one is evaluated.
    If(NodeId, NodeId, NodeId),
    /// Its value is that of the last.
    Sequence(Vec<NodeId>),
    /// A condition and a body. It counts as a block.
    While(NodeId, NodeId),
    /// A statement that a `Leave` can end.
    Block(NodeId),
    /// Ends the innermost block, and this many around it.
    Leave(u8),
    /// From an address, in the target's byte order.
    Load(Space, NodeId),
    /// An address and a value.
    Store(NodeId, NodeId),
    /// With a number of 64 bits.
    Signal(Event, NodeId),
    HasFeature(Feature),
    /// Whether a flat operand is this register, or is absent if that is `NONE`.
    Names(u8, Reg),
}

/// Some bits of a value. Those beyond its end read as zeros and are not written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    pub whole: NodeId,
    /// This and the width are unsigned numbers of 64 bits, and need not be known.
    pub offset: NodeId,
    pub width: NodeId,
}

/// Something that an instruction can read or write, other than memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Place {
    /// A flat operand. An immediate has 64 bits, a distance to a label is the label's address, and an absent register
    /// is zero. An output that is tied to an input is read through that input.
    Operand(u8),
    /// The bits from the start of an operand's register to the end of the widest register that holds it. Any further
    /// bits read as zeros and are not written.
    Whole(u8),
    Register(Reg),
    /// An index in [`Semantics::states`].
    State(u16),
    ThisPc,
    /// The address after the instruction and its delay slot, unless it has been written.
    NextPc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variable {
    pub bits: u32,
    /// `None` for a local one.
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Provenance {
    /// The description says so in `Semantics`. Only this counts as proof.
    Stated,
    /// It is what this pattern matches, so it cannot show that the pattern is right.
    Pattern(PatternId),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Behaviour {
    pub body: NodeId,
    pub variables: IdxVec<VariableId, Variable>,
    /// The variables with a place that the body may set. Where two are one register, the later wins.
    pub writes: Vec<VariableId>,
    /// A bit for each flat operand that it names by itself, and not only through the compound that it is part of.
    pub named_parts: u16,
    pub provenance: Provenance,
}

impl Behaviour {
    pub fn is_stated(&self) -> bool {
        self.provenance == Provenance::Stated
    }

    /// The places that it mentions, with their widths.
    pub fn places(&self) -> impl Iterator<Item = (Place, u32)> {
        self.variables.iter().filter_map(|variable| Some((variable.place?, variable.bits)))
    }
}

/// Some bits of the CPU that are not a register.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    /// Empty for a variable of a device.
    pub name: String,
    pub bits: u32,
    /// The register that stands for it in `Defs` and `Uses`, or `NONE`. They share no bits.
    pub held_by: Reg,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Semantics {
    pub nodes: IdxVec<NodeId, Node>,
    pub behaviours: IdxVec<BehaviourId, Behaviour>,
    /// `NONE` where nothing says what the instruction does. Instructions may share a behaviour.
    pub instructions: IdxVec<Opcode, BehaviourId>,
    pub states: Vec<State>,
    /// Every typing of every pattern, expansion and case of a selector, in the order of the description.
    pub trees: Vec<trees::PatternTree>,
    /// The patterns with a typing that has no tree, because its vectors are scalable or its access is strided.
    pub unexamined: Vec<crate::PatternId>,
    #[serde(skip)]
    layout: OnceLock<cells::Layout>,
}

impl Semantics {
    pub fn of(&self, opcode: Opcode) -> Option<&Behaviour> {
        Some(&self.behaviours[self.instructions.get(opcode)?.some()?])
    }
}

impl crate::Target {
    /// Where the bits of the registers and states are. Ask only once the description is compiled.
    pub fn layout(&self) -> &cells::Layout {
        self.semantics.layout.get_or_init(|| cells::Layout::new(self))
    }
}
