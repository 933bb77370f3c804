//! Orders moves that are meant to happen at once, and takes those between slots through a register.

use crate::Input;
use crate::allocation::{Allocation, Location, Move, Slot, SlotShape};
use crate::function::Value;
use crate::machine::{Class, Reg, RegSet};
use crate::matrix::{Level, Matrix};
use crate::points::Point;

/// Where the moves are made.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub input: Input<'a>,
    pub matrix: &'a Matrix,
    /// The points just before and just after.
    pub points: [Point; 2],
}

#[derive(Default)]
pub struct Sequencer {
    pending: Vec<Move>,
    /// How many pending moves read each register, or one that overlaps it, and then each slot.
    readers: Vec<u32>,
    /// Slots for setting values aside, of which the first `spares_in_use` are taken.
    spare_slots: Vec<Slot>,
    spares_in_use: usize,
    /// The registers that must be left alone, besides those in the matrix.
    off_limits: RegSet,
    /// The classes of the function's values, once they have been needed.
    classes: Vec<Class>,
}

impl Sequencer {
    pub fn reset(&mut self) {
        self.spare_slots.clear();
        self.classes.clear();
    }

    /// Appends to `out.moves` a sequence with the effect of `moves`, whose destinations are distinct.
    pub fn run(&mut self, at: Surroundings, moves: impl ExactSizeIterator<Item = Move>, out: &mut Allocation) {
        self.spares_in_use = 0;
        self.off_limits = RegSet::EMPTY;
        if moves.len() == 1 {
            return moves.for_each(|only| self.emit(at, only, out));
        }
        self.pending.extend(moves);
        for index in 0..self.pending.len() {
            self.count_reader(at, self.pending[index].from, 1);
        }
        while !self.pending.is_empty() {
            let before = self.pending.len();
            let mut kept = 0;
            for index in 0..before {
                let step = self.pending[index];
                if *self.readers_of(step.to) > u32::from(overlap(at, step.from, step.to)) {
                    self.pending[kept] = step;
                    kept += 1;
                } else {
                    self.emit(at, step, out);
                    self.count_reader(at, step.from, -1);
                }
            }
            self.pending.truncate(kept);
            if kept == before {
                self.break_cycle(at, out);
            }
            // A chain that runs against the order of the list would otherwise take a pass for each link.
            self.pending.reverse();
        }
    }

    fn readers_of(&mut self, location: Location) -> &mut u32 {
        let index = location.number();
        if index >= self.readers.len() {
            self.readers.resize(index + 1, 0);
        }
        &mut self.readers[index]
    }

    fn count_reader(&mut self, at: Surroundings, location: Location, change: i32) {
        let aliases = if let Location::Reg(reg) = location { at.input.machine.aliases(reg) } else { &[] };
        for location in aliases.iter().map(|&reg| Location::Reg(reg)).chain([location]) {
            let readers = self.readers_of(location);
            *readers = readers.wrapping_add_signed(change);
        }
    }

    /// Sets aside a source that another move is waiting to overwrite.
    fn break_cycle(&mut self, at: Surroundings, out: &mut Allocation) {
        let waiting = self.pending[0].to;
        let index = (1..self.pending.len()).find(|&index| overlap(at, self.pending[index].from, waiting));
        let index = index.expect("a move waits only for another");
        let step = self.pending[index];
        let aside = match self.free_register(at, step.class, out) {
            Some(reg) => {
                self.off_limits |= at.input.machine.overlaps(reg);
                Location::Reg(reg)
            }
            None => self.spare_slot(at, step.class, out),
        };
        self.emit(at, Move { to: aside, stored_as: step.class, ..step }, out);
        self.count_reader(at, step.from, -1);
        self.count_reader(at, aside, 1);
        self.pending[index].from = aside;
    }

    fn emit(&mut self, at: Surroundings, step: Move, out: &mut Allocation) {
        let is_direct = match (step.from, step.to) {
            // A value can be recomputed only in a register of its class.
            (Location::Nowhere, Location::Reg(to)) => at.input.machine.class(step.class).members.contains(to),
            (from, to) => matches!(from, Location::Reg(_)) || matches!(to, Location::Reg(_)),
        };
        if is_direct {
            return out.moves.push(step);
        }
        let through = |reg| [Move { to: Location::Reg(reg), ..step }, Move { from: Location::Reg(reg), ..step }];
        if let Some(reg) = self.free_register(at, step.class, out) {
            return out.moves.extend(through(reg));
        }
        if self.classes.is_empty() {
            self.classes.extend(at.input.function.values.iter().map(|value| value.class));
            self.classes.sort_unstable();
            self.classes.dedup();
        }
        let (reg, whole, class) = register_to_borrow(at, step.class, &self.classes, out);
        let (from, to) = (Location::Reg(whole), self.spare_slot(at, class, out));
        let save = Move { from, to, class, stored_as: class, value: Value::NONE };
        self.spares_in_use -= 1;
        out.moves.push(save);
        out.moves.extend(through(reg));
        out.moves.push(Move { from: save.to, to: save.from, ..save });
    }

    /// A register that holds nothing before or after, and whose use costs no save.
    fn free_register(&self, at: Surroundings, class: Class, out: &mut Allocation) -> Option<Reg> {
        let Input { machine, function, .. } = at.input;
        let available = function.usable - (function.preserved - out.used) - self.off_limits;
        let is_free = |reg| at.points.iter().all(|&point| !at.matrix.is_busy(reg, point..point + 1, Level::All));
        let reg = machine.class(class).order.iter().copied().find(|&reg| available.contains(reg) && is_free(reg))?;
        out.used |= machine.overlaps(reg);
        Some(reg)
    }

    fn spare_slot(&mut self, at: Surroundings, class: Class, out: &mut Allocation) -> Location {
        let info = at.input.machine.class(class);
        if self.spares_in_use == self.spare_slots.len() {
            self.spare_slots.push(out.slots.push(SlotShape { size: 0, align: 1 }));
        }
        let slot = self.spare_slots[self.spares_in_use];
        self.spares_in_use += 1;
        let shape = &mut out.slots[slot];
        *shape = SlotShape { size: shape.size.max(info.size), align: shape.align.max(info.align) };
        Location::Slot(slot)
    }
}

fn overlap(at: Surroundings, a: Location, b: Location) -> bool {
    match (a, b) {
        (Location::Reg(a), Location::Reg(b)) => at.input.machine.overlaps(a).contains(b),
        _ => a == b,
    }
}

/// A register of `class`, and the register and class by which to save whatever it may be part of.
fn register_to_borrow(at: Surroundings, class: Class, others: &[Class], out: &mut Allocation) -> (Reg, Reg, Class) {
    let Input { machine, function, .. } = at.input;
    let order = &machine.class(class).order;
    let reg = order.iter().copied().find(|&reg| function.usable.contains(reg)).unwrap_or(order[0]);
    let mut widest = (reg, class);
    for &other in others {
        let info = machine.class(other);
        if info.size > machine.class(widest.1).size
            && let Some(whole) = (info.members & machine.overlaps(reg)).iter().next()
        {
            widest = (whole, other);
        }
    }
    out.used |= machine.overlaps(reg);
    (reg, widest.0, widest.1)
}
