//! Patterns, compiled: a decision tree that matches nodes, and a small program for what each match makes.
//!
//! A match keeps what it has found in numbered *slots*. Slot 0 holds the root. A selector works in a frame of its own
//! within its caller's slots, so that a failed attempt has nothing to undo.

use base::{IdxVec, Slice, index};
use ops::{Op, Ordering, Vt};
use serde::{Deserialize, Serialize};

use crate::{Heading, HookId, Lazy, Modifier, Opcode, OperandKind, Paged, PatternId, Reg, RegClass, Requirement, Text};

index!(
    /// A position in [`Selection::steps`]. `NONE` is failure.
    pub struct StepId(u32);
);
index!(
    /// A `Selector` record, for one type.
    pub struct SelectorId(u16);
);

/// The slots at the start of a selector's frame. The node that it is to match comes first, as in a pattern.
pub mod frame {
    pub const PARENT: u8 = 1;
    /// The [`PatternId`](crate::PatternId) of the case that matched.
    pub const CASE: u8 = 2;
    pub const SIZE: u8 = 3;
}

/// What a node that touches memory must say about its access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemoryTest {
    /// The type in memory, or `NONE` for that of the value.
    pub memory: Vt,
    /// A bit for each [`Extension`](ops::Extension) that will do, or 0 for all.
    pub extensions: u8,
    pub min_align_log2: u8,
    /// The strongest ordering that will do, if not all.
    pub max_ordering: Option<Ordering>,
    /// The separate address space, or 0 for the usual memory.
    pub space: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Test {
    /// The node is an `op` that the match may take in. Its first `count` operands go to the slots from `to` on.
    Open {
        slot: u8,
        op: Op,
        count: u8,
        to: u8,
    },
    Type {
        slot: u8,
        vt: Vt,
    },
    /// Which node of the description it is, or what a reduction joins with.
    Data {
        slot: u8,
        data: u32,
    },
    /// Its condition, its width or its scale is one of these bits.
    Attribute {
        slot: u8,
        allowed: u64,
    },
    Memory {
        slot: u8,
        test: MemoryTest,
    },
    Number {
        slot: u8,
        number: i64,
    },
    Fits {
        slot: u8,
        kind: OperandKind,
    },
    Hook {
        slot: u8,
        hook: HookId,
    },
    /// A case's guard. `slots` lists its arguments in [`Selection::numbers`].
    Guard {
        hook: HookId,
        slots: Slice,
    },
    Same {
        slot: u8,
        other: u8,
    },
    /// It is not the node that is being selected, which cannot be its own operand.
    NotRoot {
        slot: u8,
    },
    /// A row of `rows`, in [`Selection::lanes`], gives the shuffle's lanes. The row's number goes to slot `to`.
    Lanes {
        slot: u8,
        rows: Slice,
        to: u8,
    },
    Requires(Requirement),
    Select {
        slot: u8,
        parent: u8,
        selector: SelectorId,
        frame: u8,
    },
    Accept(PatternId),
}

impl Test {
    /// The slot of the node that it is about.
    pub fn slot(self) -> u8 {
        use Test::*;
        match self {
            Open { slot, .. }
            | Type { slot, .. }
            | Data { slot, .. }
            | Attribute { slot, .. }
            | Memory { slot, .. }
            | Number { slot, .. }
            | Fits { slot, .. }
            | Hook { slot, .. }
            | Same { slot, .. }
            | NotRoot { slot }
            | Lanes { slot, .. }
            | Select { slot, .. } => slot,
            Guard { .. } | Requires(_) | Accept(_) => 0,
        }
    }
}

/// If the test holds, the next step follows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Step {
    pub test: Test,
    pub otherwise: StepId,
    /// Most steps look for an operation that is not there, and such steps come in a row. This is where the row ends.
    pub past_row: StepId,
    /// The [`op_bit`] of each operation that might pass a step in the rest of the row.
    pub hopeful: u64,
}

#[inline]
pub fn op_bit(op: Op) -> u64 {
    1 << (op as u32 % u64::BITS)
}

/// Whether a match could ever take a node in as a `wanted` one.
#[inline]
pub fn may_stand_for(found: Op, wanted: Op) -> bool {
    found == wanted || found == Op::BuildPair || wanted == Op::Load && found.floats()
}

/// One move of a stack machine that builds a pattern's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Make {
    /// Pushes the node in a slot.
    Node(u8),
    /// The same for a stack object that stands for a base register.
    Frame(u8),
    /// Pushes what a hook makes of the node in a slot.
    Transform(u8, HookId),
    /// Pushes the node's attribute, or the entry that it indexes in a table in [`Selection::numbers`].
    Attribute(u8, Slice),
    /// Pushes the number in a slot.
    Row(u8),
    /// Pushes the results of the selector whose frame starts at this slot.
    Results(u8),
    Number(i64),
    Reg(Reg),
    /// Pushes the target of the block's first edge.
    Successor,
    /// Takes a part of the address on top.
    Modify(Modifier),
    /// Asks for the value on top to be in this register.
    InReg(Reg),
    /// Pops this many operands, and pushes the first output.
    Inst(Opcode, u8),
    /// Replaces the top with what the last instruction left in this register.
    OutReg(Reg),
    /// Replaces the top with this output of the last instruction.
    Output(u8),
    /// Replaces the top with a copy in this class.
    Copy(RegClass),
    /// Keeps the value on top in a register of this class, of which instructions may name only a part.
    Hold(RegClass),
    Undefined,
    /// Pushes the count of the root's lanes that are needed, or this register if that may be all.
    NeededLanes(Reg),
    /// Pushes the frame's `scratch_slot`.
    ScratchSlot,
    /// Pops into a local variable.
    Save(u8),
    Restore(u8),
    Drop,
    /// Pops `count` operands and pushes a generic node. A shuffle's data is where [`Selection::numbers`] has its lanes.
    Generic {
        op: Op,
        vt: Vt,
        count: u8,
        data: u32,
    },
    /// Pops the bits of every lane and pushes a constant.
    Constant(Vt),
    /// Pushes a constant whose lanes start here in [`Selection::numbers`].
    Vector(Vt, u32),
}

/// The most local variables that a program has.
pub const MAX_LOCALS: usize = 16;
/// In [`Selection::lanes`], a lane about which nothing is promised.
pub const NO_LANE: u8 = u8::MAX;

/// A pattern for one choice of types, an expansion, or a case of a selector.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pattern {
    /// In [`Selection::program`].
    pub program: Slice,
    /// The sum of its instructions' costs.
    pub cost: u16,
}

/// Where the patterns and the expansions start for the nodes of one operation and type.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Root {
    pub op: Op,
    /// The type of the node or, for a store, of what it stores.
    pub vt: Vt,
    pub patterns: StepId,
    pub expansions: StepId,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Selector {
    pub name: Text,
    pub start: StepId,
}

/// An `SDNode` of the description's own, or an `Intrinsic`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeclaredNode {
    pub name: Text,
    pub has_effect: bool,
    /// Whether it takes and gives vectors of `i1` and of 16-bit floats as integers.
    pub passes_bits: bool,
    /// Whether a call adds types to its name.
    pub is_overloaded: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    /// The types that registers hold, each with its classes, the largest first.
    pub types: Vec<(Vt, Vec<(RegClass, Requirement)>)>,
    pub roots: Vec<Root>,
    /// Each decision tree is one run.
    pub steps: Paged<Step>,
    pub selectors: IdxVec<SelectorId, Selector>,
    pub patterns: IdxVec<PatternId, Pattern>,
    /// What each pattern matches, as it was written.
    pub headings: Lazy<IdxVec<PatternId, Heading>>,
    pub program: Paged<Make>,
    pub numbers: Vec<i64>,
    pub lanes: Vec<u8>,
    /// Sorted by name.
    pub nodes: Vec<DeclaredNode>,
    /// Where any of these is met, an access need not be aligned.
    pub unaligned: Vec<Requirement>,
    /// The selector for the memory operands of inline assembly, or `NONE`.
    pub asm_address: SelectorId,
}

impl Selection {
    #[inline]
    pub fn program_of(&self, pattern: PatternId) -> &[Make] {
        self.program.run(self.patterns[pattern].program)
    }
}

impl crate::Target {
    /// The operation and the data of the node or intrinsic that the description declares under this name.
    pub fn node_named(&self, name: &str) -> Option<(Op, u32)> {
        let nodes = &self.selection.nodes;
        let position = nodes.binary_search_by(|node| self.strings[node.name].cmp(name)).ok()?;
        Some((if nodes[position].has_effect { Op::TargetEffect } else { Op::Target }, position as u32))
    }

    /// The same for the overloaded intrinsic that has this name, but for the types at its end. A plain intrinsic of
    /// the same name comes first.
    pub fn overloaded_node(&self, name: &str) -> Option<(Op, u32)> {
        let is_type = |word: &str| {
            let shape = word.trim_start_matches("nx").trim_start_matches('v').trim_start_matches(char::is_numeric);
            let width = ["i", "f", "bf", "p"].into_iter().find_map(|kind| shape.strip_prefix(kind));
            width.is_some_and(|width| width.parse::<u32>().is_ok())
        };
        let shorter =
            |name: &&'_ str| name.rsplit_once('.').filter(|(_, last)| is_type(last)).map(|(stem, _)| stem.len());
        let mut stems = std::iter::successors(Some(name), |stem| shorter(stem).map(|len| &name[..len]));
        stems.find_map(|stem| self.node_named(stem)).filter(|&(_, it)| self.selection.nodes[it as usize].is_overloaded)
    }
}

/// Whether patterns for `op` are filed under the type of its first operand.
#[inline]
pub fn is_filed_by_operand(op: Op) -> bool {
    matches!(
        op,
        Op::Store
            | Op::PostStore
            | Op::PreStore
            | Op::MaskedStore
            | Op::Scatter
            | Op::AtomicStore
            | Op::StridedStore
            | Op::SegmentStore
    )
}
