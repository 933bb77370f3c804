//! Gates, each held once. This is a second normalizer: terms that differ often have the same bits.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// The number of a gate, above a bit that says whether its output is inverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire(u32);

impl Wire {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn gate(self) -> usize {
        self.0 as usize >> 1
    }

    pub fn is_inverted(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn inverted_if(self, invert: bool) -> Self {
        Self(self.0 ^ u32::from(invert))
    }

    /// What becomes of it if each gate is replaced by a wire.
    pub fn under(self, wires: &[Self]) -> Self {
        wires[self.gate()].inverted_if(self.is_inverted())
    }

    fn plain(self) -> Self {
        Self(self.0 & !1)
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    Input,
    And([Wire; 2]),
    Xor([Wire; 2]),
    Majority([Wire; 3]),
    /// The condition, the output if it holds, the output if not.
    Choose([Wire; 3]),
}

impl Gate {
    pub fn inputs(&self) -> &[Wire] {
        match self {
            Self::False | Self::Input => &[],
            Self::And(inputs) | Self::Xor(inputs) => inputs,
            Self::Majority(inputs) | Self::Choose(inputs) => inputs,
        }
    }
}

pub struct Circuit {
    /// Each comes after its inputs.
    pub gates: Vec<Gate>,
    known: FxHashMap<Gate, Wire>,
}

impl Circuit {
    pub fn new() -> Self {
        Self { gates: vec![Gate::False], known: FxHashMap::default() }
    }

    pub fn input(&mut self) -> Wire {
        self.gates.push(Gate::Input);
        Wire(2 * (self.gates.len() as u32 - 1))
    }

    fn gate(&mut self, gate: Gate) -> Wire {
        *self.known.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            Wire(2 * (self.gates.len() as u32 - 1))
        })
    }

    pub fn and(&mut self, left: Wire, right: Wire) -> Wire {
        let (low, high) = (left.min(right), left.max(right));
        match low {
            Wire::FALSE => low,
            Wire::TRUE => high,
            _ if low == high => low,
            _ if low == !high => Wire::FALSE,
            _ => self.gate(Gate::And([low, high])),
        }
    }

    pub fn or(&mut self, left: Wire, right: Wire) -> Wire {
        !self.and(!left, !right)
    }

    pub fn xor(&mut self, left: Wire, right: Wire) -> Wire {
        let (low, high) = (left.min(right).plain(), left.max(right).plain());
        let plain = match low {
            Wire::FALSE => high,
            _ if low == high => Wire::FALSE,
            _ => self.gate(Gate::Xor([low, high])),
        };
        plain.inverted_if(left.is_inverted() != right.is_inverted())
    }

    pub fn majority(&mut self, mut inputs: [Wire; 3]) -> Wire {
        inputs.sort_unstable();
        let [first, second, third] = inputs;
        match first {
            Wire::FALSE => self.and(second, third),
            Wire::TRUE => self.or(second, third),
            _ if first == second || second == third => second,
            _ if first == !second => third,
            _ if second == !third => first,
            _ => {
                let invert = first.is_inverted();
                self.gate(Gate::Majority(inputs.map(|input| input.inverted_if(invert)))).inverted_if(invert)
            }
        }
    }

    pub fn choose(&mut self, condition: Wire, yes: Wire, no: Wire) -> Wire {
        if condition.is_inverted() {
            return self.choose(!condition, no, yes);
        }
        match (yes, no) {
            _ if condition == Wire::FALSE || yes == no => no,
            _ if yes == !no => self.xor(condition, no),
            _ if yes == Wire::TRUE || yes == condition => self.or(condition, no),
            _ if yes == Wire::FALSE || yes == !condition => self.and(!condition, no),
            _ if no == Wire::TRUE || no == !condition => self.or(!condition, yes),
            _ if no == Wire::FALSE || no == condition => self.and(condition, yes),
            _ => {
                let invert = yes.is_inverted();
                self.gate(Gate::Choose([condition, yes.plain(), no.inverted_if(invert)])).inverted_if(invert)
            }
        }
    }

    /// For each gate, a wire that is equal to it wherever `goal` holds, with the inputs replaced that `goal` plainly
    /// fixes or ties to earlier wires. Nothing if there are none. Parts that only such a fact kept apart become one.
    pub fn specialized(&mut self, goal: Wire) -> Option<Vec<Wire>> {
        let replacements = self.forced_inputs(goal);
        if replacements.is_empty() {
            return None;
        }
        let mut wires: Vec<Wire> = Vec::with_capacity(self.gates.len());
        for number in 0..self.gates.len() {
            let new = |wire: Wire| wire.under(&wires);
            let wire = match self.gates[number] {
                Gate::False | Gate::Input => replacements.get(&number).copied().map_or(Wire(2 * number as u32), new),
                Gate::And([left, right]) => self.and(new(left), new(right)),
                Gate::Xor([left, right]) => self.xor(new(left), new(right)),
                Gate::Majority(inputs) => self.majority(inputs.map(new)),
                Gate::Choose([condition, yes, no]) => self.choose(new(condition), new(yes), new(no)),
            };
            wires.push(wire);
        }
        Some(wires)
    }

    fn forced_inputs(&self, goal: Wire) -> FxHashMap<usize, Wire> {
        let (mut forced, mut pending, mut seen) = (FxHashMap::default(), vec![goal], vec![false; self.gates.len()]);
        while let Some(wire) = pending.pop() {
            match self.gates[wire.gate()] {
                _ if std::mem::replace(&mut seen[wire.gate()], true) => {}
                Gate::And(inputs) if !wire.is_inverted() => pending.extend(inputs),
                Gate::Input => _ = forced.insert(wire.gate(), Wire::TRUE.inverted_if(wire.is_inverted())),
                Gate::Xor([earlier, later]) if self.gates[later.gate()] == Gate::Input => {
                    forced.insert(later.gate(), earlier.inverted_if(!wire.is_inverted()));
                }
                _ => {}
            }
        }
        forced
    }

    /// The output of every gate, given those of the inputs.
    pub fn simulate(&self, input: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut outputs = Vec::with_capacity(self.gates.len());
        for (number, &gate) in self.gates.iter().enumerate() {
            let value = |wire: Wire| outputs[wire.gate()] != wire.is_inverted();
            outputs.push(match gate {
                Gate::False => false,
                Gate::Input => input(number),
                Gate::And([left, right]) => value(left) && value(right),
                Gate::Xor([left, right]) => value(left) != value(right),
                Gate::Majority(inputs) => inputs.into_iter().filter(|&input| value(input)).count() >= 2,
                Gate::Choose([condition, yes, no]) => value(if value(condition) { yes } else { no }),
            });
        }
        outputs
    }
}
