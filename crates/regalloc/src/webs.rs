//! Coalescing. A *web* is a set of values that are never live together and that copies connect: an argument and its
//! parameter, a tied use and its definition, the two ends of a copy. It is allocated as one, and has one stack slot.
//! A value that can be recomputed stays alone.

use base::IdxVec;

use crate::function::{Constraint, Function, Value};
use crate::liveness::Liveness;
use crate::machine::{Machine, RegSet};
use crate::points::{self, Chunk};

/// Two values that a copy connects unless they share a place.
struct Affinity {
    frequency: f32,
    values: [Value; 2],
}

/// A web is named after one of its values, its leader.
#[derive(Default)]
pub struct Webs {
    leaders: IdxVec<Value, Value>,
    /// The members of a web form a ring.
    next_member: IdxVec<Value, Value>,
    /// For the leader of several values, an index into `unions`.
    union_of: IdxVec<Value, Option<u32>>,
    /// Only the first `union_count` are in use; the others keep their memory.
    unions: Vec<Union>,
    union_count: usize,
    affinities: Vec<Affinity>,
    /// The values that are no leaders.
    led: Vec<Value>,
}

#[derive(Default)]
struct Union {
    extent: Vec<Chunk>,
    allowed: RegSet,
}

impl Webs {
    #[inline]
    pub fn leader(&self, value: Value) -> Value {
        self.leaders[value]
    }

    pub fn members(&self, leader: Value) -> impl Iterator<Item = Value> {
        std::iter::successors(Some(leader), move |&member| {
            Some(self.next_member[member]).filter(|&next| next != leader)
        })
    }

    #[inline]
    pub fn extent<'a>(&'a self, liveness: &'a Liveness, leader: Value) -> &'a [Chunk] {
        match self.union_of[leader] {
            Some(index) => &self.unions[index as usize].extent,
            None => liveness.extent(leader),
        }
    }

    /// The registers that can hold every member.
    #[inline]
    pub fn allowed(&self, machine: &Machine, function: &Function, leader: Value) -> RegSet {
        match self.union_of[leader] {
            Some(index) => self.unions[index as usize].allowed,
            None => machine.class(function.values[leader].class).members & function.usable,
        }
    }

    pub fn build(&mut self, machine: &Machine, function: &Function, liveness: &Liveness) {
        for identity in [&mut self.leaders, &mut self.next_member] {
            identity.clear();
            identity.extend(function.values.ids());
        }
        self.union_of.reset(function.values.len(), None);
        self.union_count = 0;
        self.led.clear();
        self.find_affinities(function, liveness);
        for index in 0..self.affinities.len() {
            let [a, b] = self.affinities[index].values.map(|value| self.find(value));
            if a != b {
                self.try_to_join(machine, function, liveness, a, b);
            }
        }
        // Latest first, so that each finds its leader in one step.
        for index in (0..self.led.len()).rev() {
            let value = self.led[index];
            self.leaders[value] = self.leaders[self.leaders[value]];
        }
    }

    /// Lists them with the most frequent first.
    fn find_affinities(&mut self, function: &Function, liveness: &Liveness) {
        self.affinities.clear();
        let mut add = |frequency, values: [Value; 2]| {
            if values.iter().all(|&value| function.values[value].remat_cost.is_none() && !liveness.is_homebound(value))
            {
                self.affinities.push(Affinity { frequency, values });
            }
        };
        let mut joining = liveness.joining.iter().peekable();
        for block in &function.blocks {
            while let Some(&inst) = joining.next_if(|&&inst| inst <= block.terminator()) {
                let inst = &function.insts[inst as usize];
                let operands = inst.operands.of(&function.operands);
                if inst.is_copy {
                    add(block.frequency, [operands[0].value, operands[1].value]);
                }
                for operand in operands {
                    if let Constraint::Tied(def) = operand.constraint {
                        add(block.frequency, [operand.value, operands[usize::from(def)].value]);
                    }
                }
            }
            for edge in block.edges.of(&function.edges).iter().filter(|edge| !edge.arguments.is_empty()) {
                // A copy on one of several edges may need a block, and a jump, of its own.
                let frequency = if block.edges.len > 1 { 2.0 * edge.frequency } else { edge.frequency };
                for (argument, parameter) in function.bindings(edge) {
                    let parameter = function.operands[parameter].value;
                    if liveness.lives[parameter].is_used {
                        add(frequency, [argument, parameter]);
                    }
                }
            }
        }
        self.affinities.sort_by_key(|affinity| std::cmp::Reverse(affinity.frequency.to_bits()));
    }

    fn find(&mut self, mut value: Value) -> Value {
        while self.leaders[value] != value {
            self.leaders[value] = self.leaders[self.leaders[value]];
            value = self.leaders[value];
        }
        value
    }

    fn try_to_join(&mut self, machine: &Machine, function: &Function, liveness: &Liveness, a: Value, b: Value) {
        let allowed = self.allowed(machine, function, a) & self.allowed(machine, function, b);
        if allowed.is_empty() || points::overlap(self.extent(liveness, a), self.extent(liveness, b)) {
            return;
        }
        let rank = |leader: Value| (self.extent(liveness, leader).len(), self.union_of[leader].is_some());
        let (large, small) = if rank(a) >= rank(b) { (a, b) } else { (b, a) };
        let index = self.union_of[large].unwrap_or_else(|| self.new_union(liveness.extent(large)));
        let mut extent = std::mem::take(&mut self.unions[index as usize].extent);
        points::unite(&mut extent, self.extent(liveness, small));
        self.unions[index as usize] = Union { extent, allowed };
        self.union_of[large] = Some(index);
        self.leaders[small] = large;
        self.led.push(small);
        self.next_member.swap(a.0 as usize, b.0 as usize);
    }

    fn new_union(&mut self, extent: &[Chunk]) -> u32 {
        if self.union_count == self.unions.len() {
            self.unions.push(Union::default());
        }
        extent.clone_into(&mut self.unions[self.union_count].extent);
        self.union_count += 1;
        self.union_count as u32 - 1
    }
}
