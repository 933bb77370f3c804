//! Which register or spill slot holds each virtual register, at each point of the allocation.
//!
//! It follows what the instructions do, and not what the allocator meant. So a value is still found after its last use,
//! until something overwrites it. Each move and each bundle takes two *times*: before it, and while it runs.
//!
//! A block outside all cycles is walked once. The blocks of a cycle are walked until their entries settle, and then again.

use std::ops::Range;

use base::Idx;
use regalloc::{Constraint, Location, Move, RegSet, Role};

use super::Remains;
use super::timeline::{Timelines, differences, intersect, thin_out};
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
    spare: State,
    /// The state at the start of each block, as far as the edges that have been followed tell.
    entries: Vec<Option<State>>,
    /// The blocks whose entry has changed since they were walked.
    is_due: Vec<bool>,
    /// Only the last walk of a block writes the holdings.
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
        let (state, spare, touched, carried) = Default::default();
        let blocks = allocated.function.blocks.len();
        let (entries, is_due) = (vec![None; blocks], vec![false; blocks]);
        let mut walk =
            Walk { remains, state, spare, entries, is_due, is_last: false, holdings, time: 0, touched, carried };
        walk.define(0);
        walk.receive(entry);
        (walk.entries[0], walk.is_due[0]) = (Some(std::mem::take(&mut walk.state)), true);
        walk.run();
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
    fn copy(&mut self, other: &Self) {
        self.registers.clone_from(&other.registers);
        self.slots.clone_from(&other.slots);
    }

    fn list(&mut self, location: Location) -> &mut Vec<(u32, Spot)> {
        if matches!(location, Location::Slot(_)) { &mut self.slots } else { &mut self.registers }
    }
}

#[inline]
fn spots(list: &[(u32, Spot)], value: u32) -> impl Iterator<Item = Spot> {
    let own = list[list.partition_point(|entry| entry.0 < value)..].iter();
    own.take_while(move |entry| entry.0 == value).map(|entry| entry.1)
}

impl Walk<'_> {
    fn run(&mut self) {
        let function = &self.remains.allocated.function;
        // For each block, the end of the last one that leads back to it.
        let mut reach = vec![0; function.blocks.len()];
        for edge in function.edges.iter().filter(|edge| edge.to <= edge.from) {
            reach[edge.to as usize] = reach[edge.to as usize].max(edge.from as usize + 1);
        }
        let mut settled = 0;
        for index in 0..function.blocks.len() {
            if index >= settled && reach[index] > 0 {
                settled = end_of_cycles(&reach, index);
                self.settle(index..settled);
            }
            self.record(index, index >= settled);
        }
        self.enter(&State::default());
        self.tick();
    }

    /// Finds the entries of blocks to which no later one leads back.
    fn settle(&mut self, blocks: Range<usize>) {
        let recorded = (std::mem::take(&mut self.state), std::mem::take(&mut self.touched));
        self.is_last = false;
        while self.is_due[blocks.clone()].contains(&true) {
            for index in blocks.clone() {
                if let (true, Some(entry)) = (std::mem::take(&mut self.is_due[index]), &self.entries[index]) {
                    self.state.copy(entry);
                    self.block(index, true);
                }
            }
        }
        (self.state, self.touched) = recorded;
    }

    fn record(&mut self, index: usize, passes_on: bool) {
        self.is_last = true;
        let entry = self.entries[index].take().unwrap_or_default();
        self.enter(&entry);
        self.block(index, passes_on);
    }

    /// Walks a block and its edges, and perhaps tells the blocks that they lead to.
    fn block(&mut self, index: usize, passes_on: bool) {
        let allocated = self.remains.allocated;
        let (function, block) = (&allocated.function, &allocated.function.blocks[index]);
        block.insts.range().for_each(|bundle| self.bundle(bundle));
        // It is copied only if an edge changes it.
        let (mut end, mut is_changed) = (std::mem::take(&mut self.spare), false);
        for number in block.edges.range() {
            let (edge, moves) = (&function.edges[number], allocated.allocation.moves_on_edge(number));
            if is_changed {
                self.enter(&end);
            }
            is_changed = !moves.is_empty() || passes_on && !edge.arguments.is_empty();
            if is_changed {
                end.copy(&self.state);
            }
            self.moves(moves);
            if passes_on {
                self.bind_parameters(edge);
                self.pass_on(edge.to as usize);
            }
        }
        self.spare = end;
    }

    fn pass_on(&mut self, to: usize) {
        let blocks = self.entries.len();
        self.is_due[to] |= match &mut self.entries[to] {
            Some(known) => {
                intersect(&mut known.registers, &self.state.registers) | intersect(&mut known.slots, &self.state.slots)
            }
            unseen => {
                let known = unseen.insert(self.state.clone());
                [&mut known.registers, &mut known.slots].into_iter().for_each(|list| thin_out(list, blocks));
                true
            }
        };
    }

    fn enter(&mut self, state: &State) {
        if self.is_last {
            for (old, new) in [(&self.state.registers, &state.registers), (&self.state.slots, &state.slots)] {
                differences(old, new, |entry| self.touched.push(entry.0));
            }
        }
        self.state.copy(state);
    }

    /// Lets the state be that of the next time. A value is told to be where it was, for as long as that is true.
    #[inline]
    fn tick(&mut self) {
        if self.is_last && !self.touched.is_empty() {
            self.tell();
        }
        self.touched.clear();
        self.time += u32::from(self.is_last);
    }

    fn tell(&mut self) {
        let State { registers, slots } = &self.state;
        for &value in &self.touched {
            let (old, mut told) = (self.holdings.timelines.latest(value), None);
            for spot in [registers, slots].into_iter().flat_map(|list| spots(list, value)) {
                told = if old == Some(spot) { old } else { told.or(Some(spot)) };
            }
            self.holdings.timelines.set(value, self.time, told);
        }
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
        let machine = &self.remains.places.machine;
        match location {
            Location::Reg(reg) if !machine.aliases(reg).is_empty() => self.lose_registers(machine.overlaps(reg)),
            Location::Reg(reg) => lose(&mut self.state.registers, &mut self.touched, |it| it == Location::Reg(reg)),
            Location::Slot(slot) => lose(&mut self.state.slots, &mut self.touched, |it| it == Location::Slot(slot)),
            Location::Nowhere => {}
        }
    }

    fn put(&mut self, value: u32, (location, size): Spot) {
        let entry = (value, (location, if matches!(location, Location::Slot(_)) { size } else { 0 }));
        let list = self.state.list(location);
        // The latest values have the highest numbers.
        let index = list.iter().rposition(|old| old.0 < value || *old <= entry).map_or(0, |index| index + 1);
        if location != Location::Nowhere && list[..index].last() != Some(&entry) {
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

    #[inline]
    fn moves(&mut self, moves: &[Move]) {
        moves.iter().for_each(|step| self.make_move(step));
    }

    fn make_move(&mut self, step: &Move) {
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
            for list in [&self.state.registers, &self.state.slots] {
                self.carried.extend(spots(list, argument.0).map(|spot| (parameter.value.0, spot)));
            }
        }
        for parameter in parameters[..edge.arguments.len as usize].iter().map(|it| it.value.index() as u32) {
            for list in [&mut self.state.registers, &mut self.state.slots] {
                let own = list.partition_point(|it| it.0 < parameter)..list.partition_point(|it| it.0 <= parameter);
                self.touched.extend(list.drain(own).map(|entry| entry.0));
            }
        }
        self.deliver();
    }
}

/// Takes out the values in some places, of which there are few.
fn lose(list: &mut Vec<(u32, Spot)>, touched: &mut Vec<u32>, is_lost: impl Fn(Location) -> bool) {
    let mut end = list.len();
    while let Some(index) = list[..end].iter().rposition(|entry| is_lost(entry.1.0)) {
        touched.push(list.remove(index).0);
        end = index;
    }
}

/// The first block after `start` that lies in no cycle with those in between.
fn end_of_cycles(reach: &[usize], start: usize) -> usize {
    let (mut at, mut end) = (start, reach[start]);
    while at < end {
        (at, end) = (at + 1, end.max(reach[at]));
    }
    end
}

/// What a bundle defines, and where.
fn results(remains: Remains<'_>, bundle: usize) -> impl Iterator<Item = (u32, Location)> {
    let (function, allocation) = (&remains.allocated.function, &remains.allocated.allocation);
    let operands = function.insts[bundle].operands;
    let placed = operands.of(&function.operands).iter().zip(operands.of(&allocation.locations));
    let results = placed.filter(|(operand, _)| operand.role != Role::Use && operand.constraint != Constraint::Anywhere);
    results.map(|(operand, &location)| (operand.value.0, location))
}
