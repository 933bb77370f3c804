//! Finds the moves: to and from fixed registers and temporaries, between the pieces of a web, and on edges.
//!
//! All the moves of a gap or an edge happen at once. Since a value never changes, its slot stays good once written:
//! it is stored either once, where it is defined, or wherever it goes home, whichever is less frequent.

use base::{IdxVec, Slice};

use crate::Input;
use crate::allocation::{Allocation, Location, Move};
use crate::assign::Assigner;
use crate::function::{Constraint, Role, Value};
use crate::homes::Homes;
use crate::matrix::Matrix;
use crate::parallel::{Sequencer, Surroundings};
use crate::points::{self, Point};

/// A move with its place: an instruction to precede, or the number of instructions plus an edge.
#[derive(Clone, Copy)]
struct Placed {
    place: u32,
    step: Move,
}

impl Placed {
    /// In one word, so that moves sort quickly.
    #[inline]
    fn destination(&self) -> u64 {
        u64::from(self.place) << 32 | self.step.to.number() as u64
    }
}

#[derive(Default)]
pub struct Resolver {
    moves: Vec<Placed>,
    /// The moves of values to their own slots, which may yet be dropped.
    stores: Vec<Placed>,
    store_frequency: IdxVec<Value, f32>,
    sequencer: Sequencer,
}

/// The state of one run.
struct Pass<'a> {
    input: Input<'a>,
    homes: &'a Homes,
    locations: &'a mut [Location],
    resolver: &'a mut Resolver,
}

impl Resolver {
    pub fn run(&mut self, input: Input, homes: &Homes, assigner: &Assigner, out: &mut Allocation) {
        let function = input.function;
        self.moves.clear();
        self.stores.clear();
        self.store_frequency.reset(function.values.len(), 0.0);
        let mut pass = Pass { input, homes, locations: &mut out.locations, resolver: self };
        for inst in assigner.sites.unsettled.iter() {
            pass.connect_operands(inst as u32);
        }
        let may_move = input.liveness.has_results_of_terminators || homes.has_stays();
        for value in function.values.ids().take_while(|_| may_move) {
            if !homes.is_whole(input.webs.leader(value)) || pass.is_defined_by_terminator(value) {
                pass.connect_pieces(value);
            }
        }
        pass.connect_parameters();
        pass.place_stores();
        self.sequence(input, &assigner.matrix, out);
    }

    fn sequence(&mut self, input: Input, matrix: &Matrix, out: &mut Allocation) {
        let function = input.function;
        // They come in a few runs by place, which a stable sort merges.
        self.moves.sort_by_key(|placed| placed.place);
        for group in self.moves.chunk_by_mut(|a, b| a.place == b.place) {
            group.sort_unstable_by_key(Placed::destination);
        }
        self.moves.dedup_by_key(|placed| placed.destination());
        self.sequencer.reset();
        for group in self.moves.chunk_by(|a, b| a.place == b.place) {
            let place = group[0].place;
            let points = match (place as usize).checked_sub(function.insts.len()) {
                None => [2 * place - 1, 2 * place],
                Some(edge) => {
                    let edge = &function.edges[edge];
                    [
                        function.blocks[edge.from as usize].points().end - 1,
                        function.blocks[edge.to as usize].points().start,
                    ]
                }
            };
            let start = out.moves.len();
            self.sequencer.run(Surroundings { input, matrix, points }, group.iter().map(|placed| placed.step), out);
            out.places[place as usize] = Slice::since(start, &out.moves);
        }
    }
}

impl Pass<'_> {
    #[inline]
    fn location(&self, value: Value, point: Point) -> Location {
        self.homes.location(self.input.webs.leader(value), point)
    }

    /// Where `value` is once `inst` is done.
    #[inline]
    fn location_after(&self, value: Value, inst: u32) -> Location {
        let life = &self.input.liveness.lives[value];
        if life.inst == inst { self.locations[life.operand as usize] } else { self.location(value, 2 * inst + 1) }
    }

    #[inline]
    fn is_defined_by_terminator(&self, value: Value) -> bool {
        let liveness = self.input.liveness;
        liveness.has_results_of_terminators && liveness.lives[value].is_from_terminator && liveness.lives[value].is_used
    }

    #[inline]
    fn add(&mut self, place: u32, value: Value, from: Location, to: Location) {
        if from == to || to == Location::Nowhere {
            return;
        }
        let function = self.input.function;
        let class = function.values[value].class;
        let placed = Placed { place, step: Move { from, to, class, stored_as: class, value } };
        if to == self.homes.home(self.input.webs.leader(value)) {
            self.resolver.stores.push(placed);
            self.resolver.store_frequency[value] += match (place as usize).checked_sub(function.insts.len()) {
                None => function.block_at(2 * place).frequency,
                Some(edge) => function.edges[edge].frequency,
            };
        } else {
            self.resolver.moves.push(placed);
        }
    }

    /// Locates the operands that assignment has not, and brings the values to and from them.
    fn connect_operands(&mut self, inst: u32) {
        let function = self.input.function;
        let operands = function.insts[inst as usize].operands;
        for (index, operand) in operands.range().zip(operands.of(&function.operands)) {
            match operand.constraint {
                Constraint::Fixed(reg) => self.locations[index] = Location::Reg(reg),
                Constraint::Anywhere => self.locations[index] = self.location(operand.value, 2 * inst),
                Constraint::ClassOrSlot(_) if self.locations[index] == Location::Nowhere => {
                    self.locations[index] = self.homes.home(self.input.webs.leader(operand.value));
                }
                _ => {}
            }
        }
        for (index, operand) in operands.range().zip(operands.of(&function.operands)) {
            let value = operand.value;
            // Most operands are in the register that holds their web throughout.
            if operand.class().is_some()
                && self.locations[index] == Location::Reg(self.homes.whole(self.input.webs.leader(value)))
            {
                continue;
            }
            if let Constraint::Tied(def) = operand.constraint {
                self.locations[index] = self.locations[operands.start as usize + usize::from(def)];
            }
            if operand.role == Role::Use {
                self.add(inst, value, self.location_after(value, inst - 1), self.locations[index]);
            } else if !self.is_defined_by_terminator(value) && self.input.liveness.lives[value].is_used {
                let to = self.location(value, 2 * inst + 2);
                if to != self.locations[index] && self.input.liveness.may_be_live(value, 2 * inst + 2) {
                    self.add(inst + 1, value, self.locations[index], to);
                }
            }
        }
    }

    /// Adds the moves where `value` passes from one location to another, within blocks and between them.
    fn connect_pieces(&mut self, value: Value) {
        let Input { function, liveness, webs, .. } = self.input;
        let stays = self.homes.stays(webs.leader(value));
        let definition = liveness.lives[value].inst;
        let from_terminator = self.is_defined_by_terminator(value);
        if stays.is_empty() && !from_terminator {
            return;
        }
        let mut unchanged = 0..0;
        for run in points::runs(liveness.extent(value)) {
            let overlapping = stays[stays.partition_point(|stay| stay.end <= run.start)..].iter();
            let mut previous = 0;
            for border in overlapping.take_while(|stay| stay.start < run.end).flat_map(|stay| [stay.start, stay.end]) {
                let is_inside = run.start < border && border < run.end && border != 2 * definition + 2;
                if is_inside && border != previous && border != function.block_at(border).points().start {
                    self.add(border / 2, value, self.location(value, border - 1), self.location(value, border));
                }
                previous = border;
            }
            let blocks = function.blocks[function.insts[run.start as usize / 2].block as usize..].iter();
            for block in blocks.take_while(|block| block.points().start < run.end) {
                if block.points().start < run.start || block.label() == definition {
                    continue;
                }
                let start = block.points().start;
                if !unchanged.contains(&start) {
                    unchanged = self.homes.same_place(webs.leader(value), start);
                }
                if unchanged.start <= block.arrivals.0 && block.arrivals.1 < unchanged.end && !from_terminator {
                    continue;
                }
                for &edge in function.incoming(block) {
                    let terminator = function.blocks[function.edges[edge as usize].from as usize].terminator();
                    if terminator == definition || !unchanged.contains(&(2 * terminator + 1)) {
                        let (from, to) = (self.location_after(value, terminator), self.location(value, start));
                        self.add(function.insts.len() as u32 + edge, value, from, to);
                    }
                }
            }
        }
    }

    fn connect_parameters(&mut self) {
        let function = self.input.function;
        for (place, edge) in (function.insts.len() as u32..).zip(&function.edges) {
            if edge.arguments.is_empty() {
                continue;
            }
            let terminator = function.blocks[edge.from as usize].terminator();
            for (argument, parameter) in function.bindings(edge) {
                let (from, to) = (self.location_after(argument, terminator), self.locations[parameter]);
                let parameter = function.operands[parameter].value;
                if !self.input.liveness.lives[parameter].is_used {
                    continue;
                }
                let [class, stored_as] = [argument, parameter].map(|value| function.values[value].class);
                let size = |class| self.input.machine.class(class).size;
                if matches!(to, Location::Slot(_)) && size(class) != size(stored_as) {
                    let step = Move { from, to, class, stored_as, value: argument };
                    self.resolver.moves.push(Placed { place, step });
                } else {
                    self.add(place, argument, from, to);
                }
            }
        }
    }

    fn place_stores(&mut self) {
        let Input { function, liveness, .. } = self.input;
        // The moves were found in order for each value, so a repeated store in one block follows the first.
        let mut last = (Value::NONE, u32::MAX);
        for index in 0..self.resolver.stores.len() {
            let Placed { place, step } = self.resolver.stores[index];
            let life = &liveness.lives[step.value];
            let from = self.locations[life.operand as usize];
            let at_definition = function.block_at(2 * life.inst).frequency;
            if from == step.to {
                continue;
            }
            if at_definition <= 1.01 * self.resolver.store_frequency[step.value]
                && !self.is_defined_by_terminator(step.value)
            {
                self.resolver.moves.push(Placed { place: life.inst + 1, step: Move { from, ..step } });
                continue;
            }
            let block_of = |place: u32| function.insts.get(place as usize).map(|inst| inst.block);
            if last.0 != step.value
                || last.1 >= place
                || block_of(place).is_none()
                || block_of(place) != block_of(last.1)
            {
                self.resolver.moves.push(Placed { place, step });
            }
            last = (step.value, place);
        }
    }
}
