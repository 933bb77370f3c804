//! Proves an allocation right by symbolic execution, sharing nothing with the allocator.
//!
//! The state says which values each location is known to hold. Where paths meet, only what all agree on is kept. Once
//! that settles, every use must find its value in its location. A block starts with only the values that it or a later
//! one reads, which keeps states small and can hide no fault.

use std::collections::{BTreeMap, BTreeSet};

use crate::allocation::{Allocation, Location, Move};
use crate::function::{Constraint, Edge, Function, Operand, Role, Value};
use crate::machine::{Machine, Reg, RegSet};

/// Checks `allocation` against `function` as the allocator left it, and describes the first fault.
pub fn check(machine: &Machine, function: &Function, allocation: &Allocation) -> Result<(), String> {
    let checker = Checker { machine, function, allocation };
    let needed = needed_values(function);
    let mut entries: Vec<Option<State>> = vec![None; function.blocks.len()];
    entries[0] = Some(State::default());
    let mut pending = BTreeSet::from([0]);
    while let Some(index) = pending.pop_first() {
        let block = &function.blocks[index];
        let mut state = entries[index].clone().unwrap_or_default();
        let mut known = state.0.values().flatten().copied().collect();
        // States only shrink, so a fault that shows before they have settled is a fault afterwards too.
        for inst in block.insts.range() {
            checker.run_inst(&mut state, &mut known, inst).map_err(|fault| format!("instruction {inst}: {fault}"))?;
        }
        for number in block.edges.range() {
            let edge = &function.edges[number];
            let mut state = state.clone();
            checker
                .run_moves(&mut state, allocation.moves_on_edge(number))
                .map_err(|fault| format!("edge {number}: {fault}"))?;
            checker.bind_parameters(&mut state, edge);
            state.keep(|_, value| needed[edge.to as usize].contains(&value));
            let entry = &mut entries[edge.to as usize];
            if let Some(known) = entry {
                state.keep(|location, value| known.holds(location, value));
            }
            if entry.as_ref() != Some(&state) {
                *entry = Some(state);
                pending.insert(edge.to as usize);
            }
        }
    }
    Ok(())
}

/// For each block, the values that it or a later block reads, back to where they are defined.
fn needed_values(function: &Function) -> Vec<BTreeSet<Value>> {
    let count = function.blocks.len();
    let (mut predecessors, mut homes, mut reads) = (vec![Vec::new(); count], BTreeSet::new(), Vec::new());
    for (index, block) in function.blocks.iter().enumerate() {
        for operand in block.insts.of(&function.insts).iter().flat_map(|inst| inst.operands.of(&function.operands)) {
            if operand.role == Role::Use {
                reads.push((index, operand.value));
            } else {
                homes.insert((index, operand.value));
            }
        }
        for edge in block.edges.of(&function.edges) {
            predecessors[edge.to as usize].push(index);
            reads
                .extend(edge.arguments.of(&function.arguments).iter().filter_map(|value| Some((index, value.some()?))));
        }
    }
    let mut needed = vec![BTreeSet::new(); count];
    while let Some((block, value)) = reads.pop() {
        if needed[block].insert(value) && !homes.contains(&(block, value)) {
            reads.extend(predecessors[block].iter().map(|&from| (from, value)));
        }
    }
    needed
}

#[derive(Clone, Default, PartialEq)]
struct State(BTreeMap<Location, BTreeSet<Value>>);

impl State {
    fn holds(&self, location: Location, value: Value) -> bool {
        self.0.get(&location).is_some_and(|values| values.contains(&value))
    }

    fn destroy(&mut self, regs: RegSet) {
        for reg in regs.iter() {
            self.0.remove(&Location::Reg(reg));
        }
    }

    fn keep(&mut self, stays: impl Fn(Location, Value) -> bool) {
        self.0.retain(|&location, values| {
            values.retain(|&value| stays(location, value));
            !values.is_empty()
        });
    }
}

struct Checker<'a> {
    machine: &'a Machine,
    function: &'a Function,
    allocation: &'a Allocation,
}

impl Checker<'_> {
    fn write(&self, state: &mut State, location: Location, values: BTreeSet<Value>) {
        if let Location::Reg(reg) = location {
            state.destroy(self.machine.overlaps(reg));
        }
        state.0.insert(location, values);
    }

    fn run_moves(&self, state: &mut State, moves: &[Move]) -> Result<(), String> {
        let mut saved = Vec::new();
        for step in moves {
            let [size, stored_size] = [step.class, step.stored_as].map(|class| self.machine.class(class).size);
            let values = match (step.from, step.to) {
                (Location::Nowhere, Location::Reg(_)) if self.function.values[step.value].remat_cost.is_some() => {
                    BTreeSet::from([step.value])
                }
                (Location::Reg(_), Location::Slot(slot)) if self.allocation.slots[slot].size < stored_size => {
                    return Err(format!("{step:?} overflows its slot"));
                }
                (Location::Reg(_), Location::Reg(_) | Location::Slot(_)) | (Location::Slot(_), Location::Reg(_)) => {
                    self.contents(state, step.from, size)
                }
                _ => return Err(format!("{step:?} is impossible")),
            };
            self.write(state, step.to, values);
            // Saving and restoring a register keeps what its parts hold.
            match (step.value.some(), step.from) {
                (None, Location::Reg(whole)) => saved = self.parts(state, whole, size),
                (None, _) => state.0.extend(saved.drain(..)),
                _ => {}
            }
        }
        Ok(())
    }

    /// What the registers that overlap `whole` hold, of values no larger than `size`.
    fn parts(&self, state: &State, whole: Reg, size: u32) -> Vec<(Location, BTreeSet<Value>)> {
        let contents = |location| (location, self.contents(state, location, size));
        self.machine.overlaps(whole).iter().map(Location::Reg).map(contents).collect()
    }

    fn contents(&self, state: &State, location: Location, size: u32) -> BTreeSet<Value> {
        let fits = |&value: &Value| self.machine.class(self.function.values[value].class).size <= size;
        state.0.get(&location).into_iter().flatten().copied().filter(fits).collect()
    }

    /// `known` has every value that the state may hold and that is not recomputed.
    fn run_inst(&self, state: &mut State, known: &mut BTreeSet<Value>, index: usize) -> Result<(), String> {
        let inst = &self.function.insts[index];
        self.run_moves(state, self.allocation.moves_before(index))?;
        let locations = inst.operands.of(&self.allocation.locations);
        let operands = || inst.operands.of(&self.function.operands).iter().zip(locations.iter().copied());
        let clobbers = self.function.clobbers_of(inst);
        let mut destroyed_early = clobbers.early;
        for (operand, location) in operands() {
            if !self.satisfies(operand, location, locations) {
                return Err(format!("{operand:?} is in {location:?}"));
            }
            if let (Role::EarlyDef, Location::Reg(reg)) = (operand.role, location) {
                destroyed_early |= self.machine.overlaps(reg);
            }
        }
        for (operand, location) in operands().filter(|(operand, _)| operand.role == Role::Use) {
            let is_exposed = matches!(location, Location::Reg(reg) if destroyed_early.contains(reg));
            if !state.holds(location, operand.value) || is_exposed && operand.class().is_some() {
                return Err(format!("{location:?} does not hold {:?}", operand.value));
            }
        }
        state.destroy(clobbers.all);
        let truncations = &self.function.truncations;
        let later = &truncations[truncations.partition_point(|it| (it.inst as usize) < index)..];
        for truncation in later.iter().take_while(|it| it.inst as usize == index) {
            for location in truncation.regs.iter().map(Location::Reg) {
                let kept = self.contents(state, location, truncation.bytes);
                if kept.is_empty() {
                    state.0.remove(&location)
                } else {
                    state.0.insert(location, kept)
                };
            }
        }
        let is_result = |operand: &Operand| operand.role != Role::Use && operand.constraint != Constraint::Anywhere;
        for (operand, location) in operands().filter(|(operand, _)| is_result(operand)) {
            // A recomputed value is the same every time; any other is new.
            if self.function.values[operand.value].remat_cost.is_none() && !known.insert(operand.value) {
                state.0.values_mut().for_each(|values| _ = values.remove(&operand.value));
            }
            if location != Location::Nowhere {
                self.write(state, location, BTreeSet::from([operand.value]));
            }
        }
        Ok(())
    }

    fn satisfies(&self, operand: &Operand, location: Location, locations: &[Location]) -> bool {
        match (operand.constraint, location) {
            (Constraint::Anywhere, _) | (Constraint::ClassOrSlot(_), Location::Slot(_)) => true,
            (Constraint::Tied(def), _) => locations[usize::from(def)] == location,
            (Constraint::Fixed(reg), _) => location == Location::Reg(reg),
            (Constraint::Class(class) | Constraint::ClassOrSlot(class), Location::Reg(reg)) => {
                (self.machine.class(class).members & self.function.usable).contains(reg)
            }
            (_, Location::Nowhere) => {
                operand.role != Role::Use && self.function.values[operand.value].remat_cost.is_some()
            }
            (_, Location::Slot(_)) => false,
        }
    }

    fn bind_parameters(&self, state: &mut State, edge: &Edge) {
        let label = &self.function.insts[self.function.blocks[edge.to as usize].label() as usize];
        let arguments = edge.arguments.of(&self.function.arguments);
        let parameter = |index: usize| self.function.operands[index].value;
        let bindings: BTreeSet<_> = arguments.iter().copied().zip(label.operands.range()).collect();
        let parameters: BTreeSet<_> = label.operands.range().take(arguments.len()).map(parameter).collect();
        let bound_to = |argument: Value| bindings.range((argument, 0)..(argument, usize::MAX)).map(|binding| binding.1);
        for values in state.0.values_mut() {
            let gained: Vec<_> = values.iter().flat_map(|&value| bound_to(value)).map(parameter).collect();
            values.retain(|value| !parameters.contains(value));
            values.extend(gained);
        }
        for index in bound_to(Value::NONE) {
            state.0.entry(self.allocation.locations[index]).or_default().insert(parameter(index));
        }
    }
}
