//! A whole CPU, for instructions that have been decoded.
//!
//! Each bit of the CPU's state is in one *cell*, however many registers overlap there.

use base::{Idx, IdxVec, Wide};

use super::values::{Folding, Value};
use super::{Algebra, Behaviour, Cpu, Effects, Event, Operation, Place, Space, TooLong};
use crate::{Feature, Opcode, Reg, Target};

#[derive(Clone, Debug)]
pub struct Cell {
    /// As in assembly, or the name of a `State`.
    pub name: String,
    pub bits: u32,
    /// `NONE` for a state.
    pub reg: Reg,
}

/// Some bits of a register, and where they are.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub cell: usize,
    pub cell_offset: u32,
    pub offset: u32,
    pub bits: u32,
}

#[derive(Clone, Debug)]
pub struct Layout {
    /// First the states, in their order, and then registers.
    pub cells: Vec<Cell>,
    /// Nothing for a register that is always zero.
    pub pieces: IdxVec<Reg, Vec<Piece>>,
}

impl Layout {
    /// A register that its parts cover is made of them. Any other is a cell, or lies in that of its widest whole.
    pub fn new(target: &Target) -> Self {
        let all = &target.registers;
        let widths: IdxVec<Reg, u32> = all.list.ids().map(|reg| target.register_bits(reg)).collect();
        let leaves = |reg| all.parts(reg).iter().filter(|part| all.parts(part.reg).is_empty());
        let is_covered = |reg| leaves(reg).map(|part| u32::from(part.bits)).sum::<u32>() == widths[reg];
        let home = |reg: Reg| {
            let solid = [reg].into_iter().chain(all.wholes(reg).iter().copied()).filter(|&whole| !is_covered(whole));
            solid.max_by_key(|&whole| widths[whole])
        };
        let states = target.semantics.states.iter();
        let mut cells: Vec<_> =
            states.map(|it| Cell { name: it.name.clone(), bits: it.bits, reg: Reg::NONE }).collect();
        let mut cell_of = vec![0; all.list.len()];
        for reg in all.list.ids().filter(|&reg| home(reg) == Some(reg)) {
            cell_of[reg.index()] = cells.len();
            cells.push(Cell { name: all[reg].asm_name.clone(), bits: widths[reg], reg });
        }
        let piece = |reg, offset| {
            let whole = home(reg)?;
            Some(Piece {
                cell: cell_of[whole.index()],
                cell_offset: offset_in(target, whole, reg),
                offset,
                bits: widths[reg],
            })
        };
        let pieces = all.list.ids().map(|reg| match piece(reg, 0) {
            _ if all[reg].is_constant => Vec::new(),
            Some(only) => vec![only],
            None => leaves(reg).filter_map(|part| piece(part.reg, part.offset.into())).collect(),
        });
        Self { pieces: pieces.collect(), cells }
    }

    /// The `bits` bits of a register from `start` up. Those beyond its end are zeros.
    pub fn read<S: Storage>(&self, storage: &mut S, reg: Reg, start: u32, bits: u32) -> S::Value {
        let mut value = Value::number(bits, 0);
        for piece in self.within(reg, start, bits) {
            let cell = self.cell(storage, piece.cell);
            let part = storage.slice(cell, piece.cell_offset, piece.bits);
            value = storage.splice(value, piece.offset, part);
        }
        storage.term(&value)
    }

    /// The reverse. Bits beyond the register's end are dropped.
    pub fn write<S: Storage>(&self, storage: &mut S, reg: Reg, start: u32, value: S::Value, bits: u32) {
        let value = storage.value(value, bits);
        for piece in self.within(reg, start, bits) {
            let mut part = storage.slice(value.clone(), piece.offset, piece.bits);
            if piece.bits < self.cells[piece.cell].bits {
                let cell = self.cell(storage, piece.cell);
                part = storage.splice(cell, piece.cell_offset, part);
            }
            let term = storage.term(&part);
            storage.set_cell(piece.cell, term);
        }
    }

    fn cell<S: Storage>(&self, storage: &mut S, cell: usize) -> Value<S::Value> {
        let term = storage.cell(cell);
        storage.value(term, self.cells[cell].bits)
    }

    /// The pieces of a range of a register, with offsets from its start.
    fn within(&self, reg: Reg, start: u32, bits: u32) -> impl Iterator<Item = Piece> {
        self.pieces.get(reg).into_iter().flatten().filter_map(move |piece| {
            let (low, high) = (piece.offset.max(start), (piece.offset + piece.bits).min(start + bits));
            let cell_offset = piece.cell_offset + (low - piece.offset);
            (low < high).then(|| Piece { cell: piece.cell, cell_offset, offset: low - start, bits: high - low })
        })
    }
}

fn offset_in(target: &Target, whole: Reg, reg: Reg) -> u32 {
    target.registers.parts(whole).iter().find(|part| part.reg == reg).map_or(0, |part| part.offset.into())
}

/// The values of a [`Layout`]'s cells.
pub trait Storage: Algebra {
    fn cell(&mut self, cell: usize) -> Self::Value;

    fn set_cell(&mut self, cell: usize, value: Self::Value);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// `NONE` if it is absent.
    Register(Reg),
    /// For a distance to a label, the label's address.
    Number(i64),
}

/// An instruction where it lies in memory.
#[derive(Clone, Copy, Debug)]
pub struct Decoded<'a> {
    /// `NONE` for a behaviour that is no instruction's.
    pub opcode: Opcode,
    /// One for each flat operand.
    pub arguments: &'a [Argument],
    pub address: u64,
    /// The address after it, which a program counter that is a register reads as.
    pub end: u64,
}

impl Decoded<'_> {
    /// Executes a behaviour. `next` is where execution goes on unless that jumps, and the result where it does go on.
    pub fn execute<M: Storage + Effects>(
        self,
        target: &Target,
        layout: &Layout,
        behaviour: &Behaviour,
        machine: &mut M,
        next: M::Value,
    ) -> Result<M::Value, TooLong> {
        let mut view = View { target, layout, decoded: self, machine, next };
        super::execute(target, behaviour, self.opcode, &mut view)?;
        Ok(view.next)
    }
}

struct View<'a, M: Algebra> {
    target: &'a Target,
    layout: &'a Layout,
    decoded: Decoded<'a>,
    machine: &'a mut M,
    next: M::Value,
}

/// Where a place is.
enum Location {
    Number(i64),
    /// From this bit up.
    Register(Reg, u32),
    Cell(usize),
    Counter,
    Next,
}

impl<M: Algebra> View<'_, M> {
    fn locate(&self, place: Place) -> Location {
        let register = |reg: Reg| match reg.some() {
            None => Location::Number(0),
            Some(reg) if reg == self.target.system.program_counter => Location::Counter,
            Some(reg) if matches!(place, Place::Whole(_)) => {
                let whole = self.target.registers.widest(reg);
                Location::Register(whole, offset_in(self.target, whole, reg))
            }
            Some(reg) => Location::Register(reg, 0),
        };
        match place {
            Place::Operand(at) | Place::Whole(at) => match self.decoded.arguments[usize::from(at)] {
                Argument::Register(reg) => register(reg),
                Argument::Number(number) => Location::Number(number),
            },
            Place::Register(reg) => register(reg),
            Place::State(index) => Location::Cell(index.into()),
            Place::ThisPc => Location::Number(self.decoded.address as i64),
            Place::NextPc => Location::Next,
        }
    }
}

impl<M: Storage + Effects> Cpu for View<'_, M> {
    fn read(&mut self, place: Place, bits: u32) -> M::Value {
        match self.locate(place) {
            Location::Number(number) => self.constant(&Wide::from_i64(bits, number)),
            Location::Register(reg, start) => self.layout.read(self.machine, reg, start, bits),
            Location::Cell(cell) => self.machine.cell(cell),
            Location::Counter => self.constant(&Wide::from_words(bits, [self.decoded.end])),
            Location::Next => self.next.clone(),
        }
    }

    fn write(&mut self, place: Place, value: M::Value, bits: u32) {
        match self.locate(place) {
            Location::Number(_) => {}
            Location::Register(reg, start) => self.layout.write(self.machine, reg, start, value, bits),
            Location::Cell(cell) => self.machine.set_cell(cell, value),
            Location::Counter | Location::Next => {
                let address = self.machine.slice(self.machine.value(value, bits), 0, self.target.pointer_bits);
                self.next = self.machine.term(&address);
            }
        }
    }

    fn names(&self, operand: u8, reg: Reg) -> bool {
        self.decoded.arguments[usize::from(operand)] == Argument::Register(reg)
    }
}

impl<M: Algebra> Algebra for View<'_, M> {
    type Value = M::Value;

    fn constant(&mut self, number: &Wide) -> M::Value {
        self.machine.constant(number)
    }

    fn known(&self, value: &M::Value) -> Option<Wide> {
        self.machine.known(value)
    }

    fn apply(&mut self, operation: Operation, bits: u32, operands: &[(M::Value, u32)]) -> M::Value {
        self.machine.apply(operation, bits, operands)
    }

    fn undefined(&mut self, bits: u32) -> M::Value {
        self.machine.undefined(bits)
    }
}

impl<M: Effects> Effects for View<'_, M> {
    fn load(&mut self, guard: M::Value, space: Space, address: M::Value, bits: u32) -> M::Value {
        self.machine.load(guard, space, address, bits)
    }

    fn store(&mut self, guard: M::Value, address: M::Value, value: M::Value, bits: u32) {
        self.machine.store(guard, address, value, bits);
    }

    fn signal(&mut self, guard: M::Value, event: Event, number: M::Value) {
        self.machine.signal(guard, event, number);
    }

    fn has_feature(&self, feature: Feature) -> bool {
        self.machine.has_feature(feature)
    }
}
