//! The listing: a function's final instructions on real registers, block by block.
//!
//! - An instruction has the flat operands of its record, each of which fits. Only a mode's setter is still a pseudo.
//! - There are no unconditional jumps between blocks: emission adds those that the final order needs.
//! - A label is defined once, and a range of instructions that may throw lies within one block.

mod branches;
mod frame_access;
mod print;
mod scalable;
mod verify;
pub mod writer;

use base::{IdxVec, Slice, index};
use target::{Modifier, Opcode, Reg, Text};

pub use self::print::Printer;
pub use self::scalable::ScalableAddress;
pub use self::verify::verify;
use crate::function::{AddressId, Block, Origin};

index!(
    /// A moment in the allocation: before one of its *steps*, which are its bundles and then its moves, or while that
    /// runs. It tells debug information which registers hold which values. Without that, every point is `NONE`.
    pub struct Point(u32);
);

impl Point {
    pub fn before(step: usize) -> Self {
        Self(2 * step as u32)
    }

    #[must_use]
    pub fn during(self) -> Self {
        Self(self.0 | 1)
    }

    pub fn step(self) -> usize {
        self.0 as usize / 2
    }
}

/// What a symbolic operand refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    Address(AddressId),
    /// Where the edge with this index leads.
    Edge(u32),
    Label(u32),
    /// A symbol that the description names.
    Named(Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    Imm(i64),
    Symbolic {
        link: Link,
        modifier: Modifier,
        offset: i64,
    },
    /// How far it is from a label to `offset` bytes after `link`.
    Distance {
        link: Link,
        from: u32,
        offset: i64,
    },
}

impl Operand {
    /// As a stream takes it, given the symbol for each link.
    #[inline]
    pub fn resolved(self, mut symbol: impl FnMut(Link) -> mc::Symbol) -> mc::Operand {
        match self {
            Self::Reg(reg) => mc::Operand::Reg(reg),
            Self::Imm(value) => mc::Operand::Imm(value),
            Self::Distance { link, from, offset } => {
                mc::Operand::Value(mc::Value::difference(symbol(link), symbol(Link::Label(from))).plus(offset))
            }
            Self::Symbolic { link, modifier, offset } => {
                mc::Operand::Value(mc::Value::from(symbol(link)).plus(offset).modified(modifier))
            }
        }
    }
}

impl From<Link> for Operand {
    #[inline]
    fn from(link: Link) -> Self {
        Self::Symbolic { link, modifier: Modifier::NONE, offset: 0 }
    }
}

index!(
    /// The position of an instruction among those of the machine function.
    pub struct Selected(u32);
);

/// Why an instruction exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It is a selected instruction, or a part of one. The allocator may make a constant in several places.
    Selected,
    /// It is a part of what a protection puts in place of a selected instruction.
    Protected,
    Prologue,
    Epilogue,
    Copy,
    Spill,
    Reload,
    /// It computes an address in the frame that the next instruction cannot hold.
    FrameAddress,
    Cleanup,
    Protection,
    Jump,
    DelaySlot,
    DeadEnd,
    /// It is a part of a mode's setter, which is expanded only as it is emitted.
    Mode,
}

impl Cause {
    /// Whether the instruction does the work of a selected one, rather than prepare it.
    pub fn stands_for_selected(self) -> bool {
        matches!(self, Self::Selected | Self::Protected)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub opcode: Opcode,
    pub operands: Slice,
    pub origin: Origin,
    pub point: Point,
    pub cause: Cause,
    /// The instruction that it stands for or prepares, or `NONE`.
    pub selected: Selected,
    /// Whether it continues an expansion, which a linker may expect to find in one piece.
    pub is_glued: bool,
}

/// How to find the caller's frame from here on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwind {
    /// The stack pointer before the call is this register plus this offset.
    Top(Reg, i64),
    /// The register is saved at this offset from there.
    Saved(Reg, i64),
    /// The register has the caller's value again.
    Restored(Reg),
    /// Whether the return address has a signature.
    Signed(bool),
}

#[derive(Clone, Copy, Debug)]
pub enum Item {
    Inst(Inst),
    /// Inline assembly. The first operand is its number, and there is no opcode.
    Asm(Inst),
    /// An instruction that goes into the delay slot of the next, together with the rules for unwinding between them.
    Delayed(Inst),
    Label(u32),
    Unwind(Unwind),
    PrologueEnd,
    /// An instruction that has been dropped.
    Nothing,
    /// The instructions up to `CallEnd` may throw. The edge to their landing pad has this index, if they have one.
    CallStart(Option<u32>),
    CallEnd,
    /// The next instruction traps because a callee has the wrong type.
    FailedCheck,
}

impl Item {
    #[inline]
    pub fn inst(&self) -> Option<Inst> {
        if let Self::Inst(inst) = *self { Some(inst) } else { None }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: Block,
    pub frequency: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BlockData {
    pub items: Slice,
    pub edges: Slice,
    pub frequency: f32,
    /// Whether control can pass its end, and go on by its last edge.
    pub goes_on: bool,
    /// Whether the prologue has run when it starts.
    pub has_frame: bool,
    /// Where its address leads: to itself, or to a block that first makes the moves of its indirect edge.
    pub entrance: Block,
}

/// Blocks and edges have their numbers from the machine function; those for the moves on an edge come after.
#[derive(Default)]
pub struct Listing {
    pub blocks: IdxVec<Block, BlockData>,
    /// The reachable blocks, with each loop in one piece.
    pub order: Vec<Block>,
    pub edges: Vec<Edge>,
    pub items: Vec<Item>,
    pub operands: Vec<Operand>,
    pub label_count: u32,
    /// In the order in which they were made: the items that stand for others too, and the first of those. The others
    /// are in no block any more.
    pub merges: Vec<(Slice, u32)>,
    /// Where instructions have changed places: the point of one, and another whose state it may find.
    pub passings: Vec<(Point, Point)>,
    /// Kept from function to function.
    pub memo: writer::Memo,
}

impl Listing {
    /// Moves the first of these items behind the others.
    pub fn move_to_end(&mut self, items: std::ops::Range<usize>) {
        let is_touched = |merge: &(Slice, u32)| merge.0.range().start < items.end && items.start < merge.0.range().end;
        if self.merges.iter().any(is_touched) {
            let moved = |at| if at == items.start { items.end - 1 } else { at - usize::from(items.contains(&at)) };
            let single = |(kept, dropped)| (Slice { start: moved(kept) as u32, len: 1 }, dropped as u32);
            self.merges = self.merged().map(single).collect();
        }
        self.items[items].rotate_left(1);
    }

    /// The index of each instruction that stands for another too, and of that one. It may stand for others already.
    pub fn merged(&self) -> impl Iterator<Item = (usize, usize)> {
        self.merges.iter().flat_map(|&(kept, dropped)| kept.range().zip(dropped as usize..))
    }

    #[inline]
    pub fn is_same(&self, a: Inst, b: Inst) -> bool {
        a.opcode == b.opcode && a.operands.of(&self.operands) == b.operands.of(&self.operands)
    }

    #[inline]
    pub fn items_of(&self, block: Block) -> &[Item] {
        self.blocks[block].items.of(&self.items)
    }

    #[inline]
    pub fn edges_of(&self, block: Block) -> &[Edge] {
        self.blocks[block].edges.of(&self.edges)
    }

    /// The index of the edge that `block` takes if none of its instructions branches.
    #[inline]
    pub fn default_edge(&self, block: Block) -> Option<u32> {
        let data = &self.blocks[block];
        (data.goes_on && data.edges.len > 0).then(|| data.edges.start + data.edges.len - 1)
    }
}
