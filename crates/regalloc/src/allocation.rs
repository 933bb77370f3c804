//! The result of allocation.

use base::{IdxVec, Slice, index};

use crate::function::{Function, Value};
use crate::machine::{Class, Reg, RegSet};

index!(
    pub struct Slot(u32);
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Location {
    Reg(Reg),
    Slot(Slot),
    /// As the source of a move: recompute the value. For a definition: it is not needed.
    Nowhere,
}

impl Location {
    /// Counts through the registers, and then through the slots.
    #[inline]
    pub(crate) fn number(self) -> usize {
        match self {
            Self::Reg(reg) => usize::from(reg.0),
            Self::Nowhere => RegSet::CAPACITY,
            Self::Slot(slot) => RegSet::CAPACITY + 1 + slot.0 as usize,
        }
    }
}

/// A copy, a spill, a reload or a recomputation. One end is always a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub from: Location,
    pub to: Location,
    pub class: Class,
    /// The class to write a slot with. It is not `class` where an argument and its parameter differ in width.
    pub stored_as: Class,
    /// [`Value::NONE`] where a register is saved and restored, whatever it holds.
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotShape {
    pub size: u32,
    pub align: u32,
}

/// The operands of an instruction need more registers than there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfRegisters {
    pub inst: u32,
    pub class: Class,
}

#[derive(Clone, Debug, Default)]
pub struct Allocation {
    /// One for each of [`Function::operands`].
    pub locations: Vec<Location>,
    pub slots: IdxVec<Slot, SlotShape>,
    /// The registers that values are given, and whatever overlaps them.
    pub used: RegSet,
    pub moves: Vec<Move>,
    /// The moves before each instruction, then those on each edge.
    pub(crate) places: Vec<Slice>,
    pub(crate) first_edge: usize,
}

impl Allocation {
    pub(crate) fn reset(&mut self, function: &Function) {
        self.locations.clear();
        self.locations.resize(function.operands.len(), Location::Nowhere);
        self.slots.clear();
        self.used = RegSet::EMPTY;
        self.moves.clear();
        self.first_edge = function.insts.len();
        self.places.clear();
        self.places.resize(function.insts.len() + function.edges.len(), Slice::default());
    }

    /// The moves to make, in order, before an instruction.
    #[inline]
    pub fn moves_before(&self, inst: usize) -> &[Move] {
        self.places[inst].of(&self.moves)
    }

    /// The moves to make, in order, when an edge is taken.
    #[inline]
    pub fn moves_on_edge(&self, edge: usize) -> &[Move] {
        self.places[self.first_edge + edge].of(&self.moves)
    }
}
