//! Which register or spill slot holds each virtual register, at each point of the allocation.
//!
//! It follows what the instructions do, and not what the allocator meant. So a value is still found after its last use,
//! until something overwrites it. Each move and each bundle takes two *times*: before it, and while it runs.

use std::ops::Range;

use base::Idx;
use regalloc::{Constraint, Location, Move, RegSet, Role};

use super::Remains;
use super::timeline::{Timelines, intersect, thin_out};
use crate::function::BoundaryId;
use crate::lir::Point;
use crate::mir;

/// A time at which nothing is known to be anywhere.
const NEVER: u32 = u32::MAX - 1;

/// A place, and how many bytes were put there.
pub type Spot = (Location, u32);

/// Virtual registers and where they are, sorted. The results of a call or an entry count as values too, after the virtual
/// registers, since one that is not used has none.
#[derive(Clone, Default)]
struct State {
    registers: Vec<(u32, Spot)>,
    slots: Vec<(u32, Spot)>,
}

pub struct Holdings {
    timelines: Timelines<Spot>,
    /// For each bundle and then each move, the time before it.
    times: Vec<u32>,
}

struct Walk<'a> {
    remains: Remains<'a>,
    state: State,
    /// Only the last walk writes the holdings.
    is_last: bool,
    holdings: Holdings,
    time: u32,
    /// The values that have come or gone since the last time.
    touched: Vec<u32>,
    carried: Vec<(u32, Spot)>,
}

impl Holdings {
    /// `entry` tells the registers in which the arguments arrive.
    pub fn find(remains: Remains<'_>, entry: BoundaryId) -> Self {
        let (allocated, info) = (remains.allocated, remains.input.info);
        let timelines = Timelines::new(allocated.function.values.len() + info.registers.len());
        let holdings =
            Self { timelines, times: vec![NEVER; allocated.bundles.len() + allocated.allocation.moves.len()] };
        let (state, touched, carried) = Default::default();
        let mut walk = Walk { remains, state, is_last: false, holdings, time: 0, touched, carried };
        walk.define(0);
        walk.receive(entry);
        let entries = walk.find_entries();
        walk.record(entries);
        walk.holdings.timelines.seal();
        walk.holdings
    }

    /// The value that stands for the register at this index in the function's pool.
    pub fn result(remains: Remains<'_>, register: usize) -> u32 {
        (remains.allocated.function.values.len() + register) as u32
    }

    pub fn time(&self, point: Point) -> u32 {
        let before = point.some().map_or(NEVER, |point| self.times[point.step()]);
        if before == NEVER { NEVER } else { before + u32::from(point == point.during()) }
    }

    pub fn at(&self, value: u32, time: u32, lasting: &mut Range<u32>) -> Option<Spot> {
        self.timelines.at(value, time, lasting)
    }
}

impl State {
    fn list(&mut self, location: Location) -> &mut Vec<(u32, Spot)> {
        if matches!(location, Location::Slot(_)) { &mut self.slots } else { &mut self.registers }
    }

    fn spots(&self, value: u32) -> impl Iterator<Item = Spot> + Clone {
        [&self.registers, &self.slots].into_iter().flat_map(move |list| {
            let own = list[list.partition_point(|entry| entry.0 < value)..].iter();
            own.take_while(move |entry| entry.0 == value).map(|entry| entry.1)
        })
    }
}

impl Walk<'_> {
    /// The state at the start of each block, given that of the entry.
    fn find_entries(&mut self) -> Vec<Option<State>> {
        let function = &self.remains.allocated.function;
        let mut entries = vec![None; function.blocks.len()];
        let mut is_due = vec![false; function.blocks.len()];
        (entries[0], is_due[0]) = (Some(self.state.clone()), true);
        let mut end = State::default();
        while is_due.contains(&true) {
            for (index, block) in function.blocks.iter().enumerate() {
                let (true, Some(entry)) = (std::mem::take(&mut is_due[index]), &entries[index]) else { continue };
                self.enter(entry);
                block.insts.range().for_each(|bundle| self.bundle(bundle));
                thin_out(&mut self.state.slots, function.blocks.len());
                thin_out(&mut self.state.registers, function.blocks.len());
                std::mem::swap(&mut end, &mut self.state);
                for number in block.edges.range() {
                    let to = function.edges[number].to as usize;
                    self.enter(&end);
                    self.moves(self.remains.allocated.allocation.moves_on_edge(number));
                    self.bind_parameters(&function.edges[number]);
                    is_due[to] |= match &mut entries[to] {
                        Some(known) => {
                            intersect(&mut known.registers, &self.state.registers)
                                | intersect(&mut known.slots, &self.state.slots)
                        }
                        unseen => unseen.replace(self.state.clone()).is_none(),
                    };
                }
            }
        }
        entries
    }

    fn record(&mut self, entries: Vec<Option<State>>) {
        let allocated = self.remains.allocated;
        (self.state, self.is_last) = (State::default(), true);
        for (block, entry) in allocated.function.blocks.iter().zip(entries) {
            self.enter(&entry.unwrap_or_default());
            block.insts.range().for_each(|bundle| self.bundle(bundle));
            let edges = block.edges.range().map(|number| allocated.allocation.moves_on_edge(number));
            let mut end = None;
            for moves in edges.filter(|moves| !moves.is_empty()) {
                match &end {
                    Some(end) => self.enter(end),
                    None => end = Some(self.state.clone()),
                }
                self.moves(moves);
            }
        }
        self.enter(&State::default());
        self.tick();
    }

    fn enter(&mut self, state: &State) {
        if self.is_last {
            for (old, new) in [(&self.state.registers, &state.registers), (&self.state.slots, &state.slots)] {
                if old != new {
                    self.touched.extend(old.iter().chain(new).map(|entry| entry.0));
                }
            }
        }
        self.state.registers.clone_from(&state.registers);
        self.state.slots.clone_from(&state.slots);
    }

    /// Lets the state be that of the next time. A value is told to be where it was, for as long as that is true.
    fn tick(&mut self) {
        if !self.is_last {
            return self.touched.clear();
        }
        for value in self.touched.drain(..) {
            let mut spots = self.state.spots(value);
            let old = self.holdings.timelines.latest(value).filter(|&old| spots.clone().any(|spot| spot == old));
            self.holdings.timelines.set(value, self.time, old.or_else(|| spots.next()));
        }
        self.time += 1;
    }

    fn start(&mut self, point: Point) {
        self.holdings.times[point.step()] = self.time;
        self.tick();
    }

    fn lose_registers(&mut self, lost: RegSet) {
        let is_lost = |entry: &mut (u32, Spot)| matches!(entry.1.0, Location::Reg(reg) if lost.contains(reg));
        self.touched.extend(self.state.registers.extract_if(.., is_lost).map(|entry| entry.0));
    }

    fn overwrite(&mut self, location: Location) {
        match location {
            Location::Reg(reg) => self.lose_registers(self.remains.places.machine.overlaps(reg)),
            Location::Slot(_) => {
                self.touched
                    .extend(self.state.slots.extract_if(.., |entry| entry.1.0 == location).map(|entry| entry.0));
            }
            Location::Nowhere => {}
        }
    }

    fn put(&mut self, value: u32, (location, size): Spot) {
        let entry = (value, (location, if matches!(location, Location::Slot(_)) { size } else { 0 }));
        let list = self.state.list(location);
        if let (Err(index), false) = (list.binary_search(&entry), location == Location::Nowhere) {
            list.insert(index, entry);
            self.touched.push(value);
        }
    }

    fn size_of(&self, value: u32) -> u32 {
        let info = self.remains.allocated.function.values.get(regalloc::Value(value));
        info.map_or(u32::MAX, |info| self.remains.places.machine.class(info.class).size)
    }

    /// Notes that the values in one place, if they are no larger than `size`, are about to be put in another.
    fn carry(&mut self, from: Location, size: u32, to: Spot) {
        let list = if matches!(from, Location::Slot(_)) { &self.state.slots } else { &self.state.registers };
        for &(value, _) in list.iter().filter(|entry| entry.1.0 == from) {
            if self.size_of(value) <= size {
                self.carried.push((value, to));
            }
        }
    }

    fn deliver(&mut self) {
        while let Some((value, spot)) = self.carried.pop() {
            self.put(value, spot);
        }
    }

    fn moves(&mut self, moves: &[Move]) {
        for step in moves {
            self.start(self.remains.allocated.point_of(step));
            let [size, stored] = [step.class, step.stored_as].map(|it| self.remains.places.machine.class(it).size);
            match step.from {
                Location::Nowhere => self.carried.push((step.value.0, (step.to, stored))),
                from => self.carry(from, size, (step.to, stored)),
            }
            self.overwrite(step.to);
            self.tick();
            self.deliver();
        }
    }

    fn bundle(&mut self, index: usize) {
        let Remains { allocated, input, .. } = self.remains;
        if index == 0 {
            // The arguments are there from the start, and the prologue leaves them alone.
            self.start(Point::before(0));
            return self.tick();
        }
        self.moves(allocated.allocation.moves_before(index));
        let (inst, bundle) = (&allocated.function.insts[index], &allocated.bundles[index]);
        let insts = &input.function.insts[bundle.start as usize..bundle.end as usize];
        let is_exit = insts.iter().any(|inst| inst.is_exit);
        if is_exit && input.info.hardening.clearing.is_some() {
            self.enter(&State::default());
        }
        self.start(Point::before(index));
        if let (true, &[to, from]) = (inst.is_copy, inst.operands.of(&allocated.allocation.locations)) {
            let size = self.size_of(allocated.function.operands[inst.operands.start as usize].value.0);
            self.carry(from, size, (to, size));
        }
        if is_exit {
            self.enter(&State::default());
        }
        if inst.clobbers.is_some() {
            self.lose_registers(allocated.function.destroyed_by(inst));
        }
        results(self.remains, index).for_each(|(_, location)| self.overwrite(location));
        self.tick();
        self.deliver();
        self.define(index);
        if let ([inst], Some(_)) = (insts, inst.clobbers)
            && let Some(&mir::Operand::Clobbers(boundary)) = input.function.operands_of(inst).last()
        {
            self.receive(boundary);
        }
    }

    fn define(&mut self, bundle: usize) {
        results(self.remains, bundle).for_each(|(value, location)| self.put(value, (location, self.size_of(value))));
    }

    fn receive(&mut self, boundary: BoundaryId) {
        let Remains { input, places, .. } = self.remains;
        for index in input.info.boundaries.get(boundary).into_iter().flat_map(|boundary| boundary.results.range()) {
            let touched = places.touched(input.info.registers[index]);
            if let (Some(place), 1) = (touched.iter().next(), touched.len()) {
                self.put(Holdings::result(self.remains, index), (Location::Reg(place), 0));
            }
        }
    }

    /// Each parameter is now wherever its argument is, and no longer where it was.
    fn bind_parameters(&mut self, edge: &regalloc::Edge) {
        let function = &self.remains.allocated.function;
        let parameters = function.operands_of(function.blocks[edge.to as usize].label());
        for (argument, parameter) in edge.arguments.of(&function.arguments).iter().zip(parameters) {
            self.carried.extend(self.state.spots(argument.0).map(|spot| (parameter.value.0, spot)));
        }
        for parameter in parameters[..edge.arguments.len as usize].iter().map(|it| it.value.index() as u32) {
            for list in [&mut self.state.registers, &mut self.state.slots] {
                list.drain(list.partition_point(|it| it.0 < parameter)..list.partition_point(|it| it.0 <= parameter));
            }
        }
        self.deliver();
    }
}

/// What a bundle defines, and where.
fn results(remains: Remains<'_>, bundle: usize) -> impl Iterator<Item = (u32, Location)> {
    let (function, allocation) = (&remains.allocated.function, &remains.allocated.allocation);
    let operands = function.insts[bundle].operands;
    let placed = operands.of(&function.operands).iter().zip(operands.of(&allocation.locations));
    let results = placed.filter(|(operand, _)| operand.role != Role::Use && operand.constraint != Constraint::Anywhere);
    results.map(|(operand, &location)| (operand.value.0, location))
}
