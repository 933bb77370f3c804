//! Proves an allocation right by symbolic execution, sharing nothing with the allocator.
//!
//! The state says which values each location is known to hold. Where paths meet, only what all agree on is kept. Once
//! that settles, every use must find its value in its location.

use std::collections::{BTreeMap, BTreeSet};

use crate::allocation::{Allocation, Location, Move};
use crate::function::{Constraint, Edge, Function, Operand, Role, Value};
use crate::machine::{Machine, Reg, RegSet};

/// Checks `allocation` against `function` as the allocator left it, and describes the first fault.
pub fn check(machine: &Machine, function: &Function, allocation: &Allocation) -> Result<(), String> {
    let checker = Checker { machine, function, allocation };
    let mut entries: Vec<Option<State>> = vec![None; function.blocks.len()];
    entries[0] = Some(State::default());
    let mut pending = BTreeSet::from([0]);
    while let Some(index) = pending.pop_first() {
        let block = &function.blocks[index];
        let mut state = entries[index].clone().unwrap_or_default();
        // States only shrink, so a fault that shows before they have settled is a fault afterwards too.
        for inst in block.insts.range() {
            checker.run_inst(&mut state, inst).map_err(|fault| format!("instruction {inst}: {fault}"))?;
        }
        for number in block.edges.range() {
            let edge = &function.edges[number];
            let mut state = state.clone();
            checker
                .run_moves(&mut state, allocation.moves_on_edge(number))
                .map_err(|fault| format!("edge {number}: {fault}"))?;
            checker.bind_parameters(&mut state, edge);
            let entry = &mut entries[edge.to as usize];
            if let Some(known) = entry {
                state.keep_common(known);
            }
            if entry.as_ref() != Some(&state) {
                *entry = Some(state);
                pending.insert(edge.to as usize);
            }
        }
    }
    Ok(())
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

    fn keep_common(&mut self, other: &Self) {
        self.0.retain(|&location, values| {
            values.retain(|&value| other.holds(location, value));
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

    fn run_inst(&self, state: &mut State, index: usize) -> Result<(), String> {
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
        let is_result = |operand: &Operand| operand.role != Role::Use && operand.constraint != Constraint::Anywhere;
        for (operand, location) in operands().filter(|(operand, _)| is_result(operand)) {
            // A recomputed value is the same every time; any other is new.
            if self.function.values[operand.value].remat_cost.is_none() {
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
        let before = state.clone();
        for (&argument, index) in arguments.iter().zip(label.operands.range()) {
            let (parameter, location) = (self.function.operands[index].value, self.allocation.locations[index]);
            for (&location, values) in &mut state.0 {
                if before.holds(location, argument) {
                    values.insert(parameter);
                } else {
                    values.remove(&parameter);
                }
            }
            if argument == Value::NONE {
                state.0.entry(location).or_default().insert(parameter);
            }
        }
        state.0.retain(|_, values| !values.is_empty());
    }
}
