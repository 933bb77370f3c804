//! Runs the semantics of one instruction on named values.

use base::Wide;
use smallvec::SmallVec;
use target::semantics::cells::Storage;
use target::semantics::{Algebra, Cpu, Effects, Event, Operation, Place, Space};
use target::{Feature, FeatureSet, Reg, Target};

use super::terms::{Term, Terms};
use crate::lir::Operand;

/// What is known at a point of the function.
#[derive(Clone, Default)]
pub struct Knowledge {
    /// What each cell of the CPU holds, or `NONE` if nothing has asked yet.
    pub cells: Vec<Term>,
    /// The base of the spill slots that are known, and their offsets, widths and contents.
    pub base: Term,
    pub slots: SmallVec<[(u128, u32, Term); 8]>,
}

impl Knowledge {
    /// Keeps what holds on another path too. Cells that are equal on both stay equal, under a new name.
    pub fn meet(&mut self, other: &Self, terms: &mut Terms) {
        self.cells.resize(self.cells.len().min(other.cells.len()), Term::NONE);
        let mut names = SmallVec::<[([Term; 2], Term); 16]>::new();
        for (own, &other) in self.cells.iter_mut().zip(&other.cells).filter(|(own, other)| own != other) {
            let both = [*own, other];
            *own = match names.iter().find(|name| name.0 == both) {
                _ if both.contains(&Term::NONE) => Term::NONE,
                Some(name) => name.1,
                None => terms.undefined(terms.bits(other)),
            };
            names.push((both, *own));
        }
        self.slots.retain(|slot| self.base == other.base && other.slots.contains(slot));
    }
}

pub struct Run<'a> {
    pub target: &'a Target,
    pub features: FeatureSet,
    pub terms: &'a mut Terms,
    pub known: &'a mut Knowledge,
    pub operands: &'a [Operand],
    /// Whether its memory is a spill slot, which only other such instructions touch.
    pub is_in_slot: bool,
    /// What it writes, which is not yet in `known`.
    pub writes: SmallVec<[(usize, Term); 8]>,
    /// Whether it does anything besides writing cells, or what it has already done to a slot.
    pub has_effect: bool,
}

impl Run<'_> {
    /// The slot at an address, in terms of the base of those that are known.
    fn slot(&mut self, address: Term) -> u128 {
        let (base, offset) = self.terms.split(address);
        if std::mem::replace(&mut self.known.base, base) != base {
            self.known.slots.clear();
        }
        offset
    }

    fn register(&self, place: Place) -> Option<Reg> {
        match place {
            Place::Operand(at) if let Operand::Reg(reg) = self.operands[usize::from(at)] => Some(reg),
            Place::Register(reg) => Some(reg),
            _ => None,
        }
        .filter(|&reg| reg == Reg::NONE || reg != self.target.system.program_counter)
    }
}

impl Algebra for Run<'_> {
    type Value = Term;

    fn constant(&mut self, number: &Wide) -> Term {
        self.terms.constant(number)
    }

    fn known(&self, value: &Term) -> Option<Wide> {
        self.terms.known(value)
    }

    fn apply(&mut self, operation: Operation, bits: u32, operands: &[(Term, u32)]) -> Term {
        self.terms.apply(operation, bits, operands)
    }

    fn undefined(&mut self, bits: u32) -> Term {
        self.terms.undefined(bits)
    }
}

impl Storage for Run<'_> {
    fn cell(&mut self, cell: usize) -> Term {
        if let Some(&(_, written)) = self.writes.iter().rfind(|write| write.0 == cell) {
            return written;
        }
        let cells = &self.target.layout().cells;
        self.known.cells.resize(cells.len(), Term::NONE);
        if self.known.cells[cell] == Term::NONE {
            self.known.cells[cell] = self.terms.undefined(cells[cell].bits);
        }
        self.known.cells[cell]
    }

    fn set_cell(&mut self, cell: usize, value: Term) {
        self.writes.retain(|write| write.0 != cell);
        self.writes.push((cell, value));
    }
}

impl Effects for Run<'_> {
    fn load(&mut self, _guard: Term, space: Space, address: Term, bits: u32) -> Term {
        if !self.is_in_slot || space != Space::Data {
            self.has_effect = true;
            return self.undefined(bits);
        }
        let offset = self.slot(address);
        let found = self.known.slots.iter().find(|slot| (slot.0, slot.1) == (offset, bits)).map(|slot| slot.2);
        found.unwrap_or_else(|| {
            let value = self.undefined(bits);
            self.known.slots.push((offset, bits, value));
            value
        })
    }

    fn store(&mut self, guard: Term, address: Term, value: Term, bits: u32) {
        if !self.is_in_slot {
            self.has_effect = true;
            return;
        }
        let offset = self.slot(address);
        if !self.known.slots.contains(&(offset, bits, value)) {
            self.has_effect = true;
            let end = offset + u128::from(bits / 8);
            self.known.slots.retain(|slot| slot.0 >= end || slot.0 + u128::from(slot.1 / 8) <= offset);
            self.known.slots.extend(self.terms.known(&guard).map(|_| (offset, bits, value)));
        }
    }

    fn signal(&mut self, _guard: Term, event: Event, _number: Term) {
        self.has_effect |= event != Event::Delay;
    }

    fn has_feature(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }
}

impl Cpu for Run<'_> {
    fn read(&mut self, place: Place, bits: u32) -> Term {
        match (place, self.register(place)) {
            (_, Some(reg)) => self.target.layout().read(self, reg, 0, bits),
            (Place::State(index), _) => self.cell(index.into()),
            (Place::Operand(at), _) => match self.operands[usize::from(at)] {
                Operand::Imm(number) => self.constant(&Wide::from_i64(bits, number)),
                linked @ Operand::Symbolic { modifier, .. }
                    if self.target.object.modifiers.get(modifier).is_none_or(|it| !it.is_relative) =>
                {
                    self.terms.linked(linked, bits)
                }
                _ => self.undefined(bits),
            },
            _ => self.undefined(bits),
        }
    }

    fn write(&mut self, place: Place, value: Term, bits: u32) {
        match (place, self.register(place)) {
            (_, Some(reg)) => self.target.layout().write(self, reg, 0, value, bits),
            (Place::State(index), _) => self.set_cell(index.into(), value),
            (Place::Whole(at), _) if let Operand::Reg(reg) = self.operands[usize::from(at)] => {
                let whole = self.target.registers.widest(reg);
                let bits = self.target.register_bits(whole);
                let unknown = self.undefined(bits);
                self.target.layout().write(self, whole, 0, unknown, bits);
            }
            _ => self.has_effect = true,
        }
    }

    fn names(&self, operand: u8, reg: Reg) -> bool {
        self.operands[usize::from(operand)] == Operand::Reg(reg)
    }
}
