//! The function to allocate: only operands, clobbers and control flow.
//!
//! Block 0 is the entry, every block is reachable, a definition comes before its uses, and the blocks of a loop are
//! consecutive. A block starts with a *label*, an instruction that defines its parameters and the values that arrive
//! in fixed registers. It ends with a *terminator*, which may be empty. Moves can go before any instruction but a
//! label, and on any edge.

use std::ops::Range;

use base::{IdxVec, Slice, index};

use crate::lists::{List, Member};
use crate::machine::{Class, Reg, RegSet};
use crate::points::Point;

index!(
    /// A virtual register, defined once.
    pub struct Value(u32);
);

#[derive(Clone, Copy, Debug)]
pub struct ValueInfo {
    pub class: Class,
    /// If the value can be recomputed anywhere from nothing, what that costs; a reload costs 1. The instruction that
    /// defines it then has no other operand.
    pub remat_cost: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Use,
    Def,
    /// Written before the uses have all been read.
    EarlyDef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    Class(Class),
    /// The instruction has a form that takes this operand from memory. At most one operand of an instruction gets a
    /// slot, with the use that is tied to it, if any.
    ClassOrSlot(Class),
    Fixed(Reg),
    /// A use in the same place as the definition at this position among the operands, which is not `Fixed`.
    Tied(u16),
    /// A block parameter.
    Anywhere,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub value: Value,
    pub role: Role,
    pub constraint: Constraint,
}

impl Operand {
    #[inline]
    pub(crate) fn class(&self) -> Option<Class> {
        match self.constraint {
            Constraint::Class(class) | Constraint::ClassOrSlot(class) => Some(class),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Inst {
    pub operands: Slice,
    /// Set by [`Function::push`].
    pub block: u32,
    /// Set by [`Function::clobber`].
    pub clobbers: Option<u32>,
    /// The positions of a tied use and of another use whose values may be exchanged.
    pub commutable: Option<(u8, u8)>,
    /// Whether it costs nothing if its two operands, a definition and a use, get the same register.
    pub is_copy: bool,
    /// Whether it is a little cheaper if its first two operands, a definition and a use, get the same register.
    pub is_shorter_in_place: bool,
    /// If it copies between a register and the half of a pair, as its first two operands: 0 for the low half, 1 for the high.
    pub copied_half: Option<u8>,
}

/// The registers that an instruction destroys. Each set includes whatever overlaps its members.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clobbers {
    /// Those destroyed before the uses have all been read.
    pub early: RegSet,
    pub all: RegSet,
}

/// An instruction that destroys all but the low `bytes` of some registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Truncation {
    pub inst: u32,
    pub regs: RegSet,
    pub bytes: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub insts: Slice,
    pub edges: Slice,
    pub frequency: f32,
    /// An index into [`Function::loops`].
    pub innermost_loop: Option<u32>,
    incoming: Slice,
    /// The first and the last of the points from which edges lead here.
    pub(crate) arrivals: (Point, Point),
}

impl Block {
    #[inline]
    pub fn label(&self) -> u32 {
        self.insts.start
    }

    #[inline]
    pub fn terminator(&self) -> u32 {
        self.insts.start + self.insts.len - 1
    }

    #[inline]
    pub(crate) fn points(&self) -> Range<Point> {
        2 * self.insts.start..2 * (self.insts.start + self.insts.len)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub frequency: f32,
    /// The values of the first operands of the label of `to`; [`Value::NONE`] leaves one undefined.
    pub arguments: Slice,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub blocks: Range<u32>,
    /// It comes later in [`Function::loops`].
    pub parent: Option<u32>,
    /// Whether its first block is known to be the only way in, and each of its blocks leads back there.
    pub is_reducible: bool,
    /// How often it is entered from outside.
    pub entries: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub values: IdxVec<Value, ValueInfo>,
    pub operands: Vec<Operand>,
    pub insts: Vec<Inst>,
    pub blocks: Vec<Block>,
    pub edges: Vec<Edge>,
    pub arguments: Vec<Value>,
    pub loops: Vec<Loop>,
    /// The registers that may be handed out.
    pub usable: RegSet,
    /// The registers that cost a save and a restore if they are used at all.
    pub preserved: RegSet,
    /// Whether unrelated values need slots of their own, because control may come back to an earlier point unseen.
    pub keeps_slots_apart: bool,
    pub(crate) lists: Vec<List>,
    pub(crate) members: Vec<Member>,
    clobbers: Vec<Clobbers>,
    /// In the order of their instructions.
    pub(crate) truncations: Vec<Truncation>,
    incoming: Vec<u32>,
}

impl Function {
    pub fn clear(&mut self) {
        self.values.clear();
        self.operands.clear();
        self.insts.clear();
        self.blocks.clear();
        self.edges.clear();
        self.arguments.clear();
        self.loops.clear();
        self.lists.clear();
        self.members.clear();
        self.clobbers.clear();
        self.truncations.clear();
    }

    /// Starts the next block. The first instruction pushed is its label.
    pub fn begin_block(&mut self, frequency: f32, innermost_loop: Option<u32>) {
        let insts = Slice { start: self.insts.len() as u32, len: 0 };
        let edges = Slice { start: self.edges.len() as u32, len: 0 };
        self.blocks.push(Block {
            insts,
            edges,
            frequency,
            innermost_loop,
            incoming: Slice::default(),
            arrivals: (Point::MAX, 0),
        });
    }

    /// Ends an instruction, whose operands are those added to [`Self::operands`] since the one before.
    #[inline]
    pub fn push(&mut self) -> &mut Inst {
        let start = self.insts.last().map_or(0, |inst| inst.operands.range().end);
        let block = self.blocks.len() - 1;
        self.blocks[block].insts.len += 1;
        let operands = Slice::since(start, &self.operands);
        self.insts.push_mut(Inst { operands, block: block as u32, ..Inst::default() })
    }

    /// Says what the last instruction destroys: `early` before it has read its uses, `late` after. Each set must
    /// include whatever overlaps its members.
    pub fn clobber(&mut self, early: RegSet, late: RegSet) {
        if let Some(inst) = self.insts.last_mut() {
            inst.clobbers = Some(self.clobbers.len() as u32);
            self.clobbers.push(Clobbers { early, all: early | late });
        }
    }

    /// Says that the next instruction destroys a value in `regs` only if its class is larger than `bytes`.
    pub fn clobber_beyond(&mut self, regs: RegSet, bytes: u32) {
        self.truncations.push(Truncation { inst: self.insts.len() as u32, regs, bytes });
    }

    /// Notes that an instruction has come to destroy more registers. Once the function is allocated, they must be dead.
    pub fn spoil(&mut self, inst: usize, spoilt: RegSet) {
        let old = self.clobbers_of(&self.insts[inst]);
        self.insts[inst].clobbers = Some(self.clobbers.len() as u32);
        self.clobbers.push(Clobbers { all: old.all | spoilt, ..old });
    }

    /// Adds an edge from the current block.
    pub fn add_edge(&mut self, to: u32, frequency: f32, arguments: impl IntoIterator<Item = Value>) {
        let from = self.blocks.len() - 1;
        self.blocks[from].edges.len += 1;
        let arguments = Slice::append(&mut self.arguments, arguments);
        self.edges.push(Edge { from: from as u32, to, frequency, arguments });
    }

    #[inline]
    pub fn operands_of(&self, inst: u32) -> &[Operand] {
        self.insts[inst as usize].operands.of(&self.operands)
    }

    #[inline]
    pub(crate) fn clobbers_of(&self, inst: &Inst) -> Clobbers {
        inst.clobbers.map_or_else(Clobbers::default, |index| self.clobbers[index as usize])
    }

    /// The registers that an instruction destroys, besides those of its results.
    pub fn destroyed_by(&self, inst: &Inst) -> RegSet {
        self.clobbers_of(inst).all
    }

    #[inline]
    pub(crate) fn block_at(&self, point: Point) -> &Block {
        &self.blocks[self.insts[point as usize / 2].block as usize]
    }

    #[inline]
    pub(crate) fn point_count(&self) -> Point {
        2 * self.insts.len() as u32
    }

    #[inline]
    pub(crate) fn loop_points(&self, id: u32) -> Range<Point> {
        let blocks = &self.loops[id as usize].blocks;
        self.blocks[blocks.start as usize].points().start..self.blocks[blocks.end as usize - 1].points().end
    }

    /// The indices of the edges that enter `block`, once the allocator has run.
    #[inline]
    pub fn incoming(&self, block: &Block) -> &[u32] {
        block.incoming.of(&self.incoming)
    }

    /// The arguments of `edge` that are defined, each with the index of the operand that is its parameter.
    #[inline]
    pub(crate) fn bindings(&self, edge: &Edge) -> impl Iterator<Item = (Value, usize)> {
        let parameters = self.insts[self.blocks[edge.to as usize].label() as usize].operands.range();
        edge.arguments.of(&self.arguments).iter().copied().zip(parameters).filter(|pair| pair.0 != Value::NONE)
    }

    pub(crate) fn index_predecessors(&mut self) {
        self.blocks.iter_mut().for_each(|block| block.incoming.len = 0);
        for edge in &self.edges {
            let last = self.blocks[edge.from as usize].points().end - 1;
            let to = &mut self.blocks[edge.to as usize];
            (to.incoming.len, to.arrivals) = (to.incoming.len + 1, (to.arrivals.0.min(last), to.arrivals.1.max(last)));
        }
        let mut start = 0;
        for block in &mut self.blocks {
            block.incoming.start = start;
            start += std::mem::take(&mut block.incoming.len);
        }
        self.incoming.resize(self.edges.len(), 0);
        for (index, edge) in self.edges.iter().enumerate() {
            let incoming = &mut self.blocks[edge.to as usize].incoming;
            self.incoming[incoming.range().end] = index as u32;
            incoming.len += 1;
        }
    }
}
