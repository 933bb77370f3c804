//! Patterns as trees, with their fragments written out and their types inferred.
//!
//! A tree is the side of a pattern that matches. The other side is the pattern's [`Make`](crate::selection::Make)
//! program, which refers to the nodes by their slots. Of the orders of operands that commute, only the written one is
//! kept.

use base::Slice;
use ops::{Op, Vt};
use serde::{Deserialize, Serialize};

use crate::selection::{MemoryTest, SelectorId};
use crate::{HookId, Opcode, OperandKind, PatternId, Requirement};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PatternTree {
    /// It has the program, and a heading with the text and the line. Several typings may share it.
    pub pattern: PatternId,
    pub role: Role,
    pub root: Tree,
    /// A case's guard, with the slots of its arguments in [`Selection::numbers`](crate::selection::Selection).
    pub guard: Option<(HookId, Slice)>,
    /// What the pattern and its instructions need.
    pub requires: Requirement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// The `Pattern` of an instruction.
    Own(Opcode),
    /// A `Pat`.
    Selection,
    /// An `Expand`, whose program makes generic nodes.
    Expansion,
    /// A `Case`. Its slots count from the start of its selector's frame.
    Case(SelectorId),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tree {
    pub shape: Shape,
    /// `NONE` if it has no value.
    pub vt: Vt,
    pub slot: u8,
    /// Its first name, without the `$`, or nothing.
    pub name: String,
    pub operands: Vec<Tree>,
    pub attribute: Attribute,
    /// Predicates, which take the node and its value.
    pub hooks: Vec<HookId>,
    /// Immediates that it must fit.
    pub fits: Vec<OperandKind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// Any value.
    Any,
    /// The same node as the one in this slot, which comes earlier.
    Same(u8),
    /// The data says which node of the description it is, or what a reduction joins with. Any constant, stack object
    /// or symbol is an operation without operands.
    Operation(Op, Option<u32>),
    Access(Op, MemoryTest),
    /// This constant, sign-extended. In a vector, every lane has it.
    Number(i64),
    /// What a selector matches. Its frame starts at the slot `frame`, and it gives `results` operands.
    Selector {
        selector: SelectorId,
        frame: u8,
        results: u8,
    },
}

/// What a pattern says of a node besides its operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Attribute {
    #[default]
    None,
    /// A bit for each condition code, width or scale that will do.
    OneOf(u64),
    /// One of the rows in [`Selection::lanes`](crate::selection::Selection) gives a shuffle's lanes. Its number goes
    /// to the slot `to`.
    Lanes { rows: Slice, to: u8 },
    /// The target of a branch.
    Block,
}

impl Tree {
    /// Itself and all below it, parents first.
    pub fn nodes(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.operands.iter().flat_map(Self::nodes)).collect()
    }

    /// The operation that it asks for, if it names one.
    pub fn op(&self) -> Option<Op> {
        match self.shape {
            Shape::Operation(op, _) | Shape::Access(op, _) => Some(op),
            _ => None,
        }
    }
}
