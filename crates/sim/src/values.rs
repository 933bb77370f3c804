//! The values of one block, each computed once and simplified as it is built; and the steps that they become.

use rustc_hash::FxHashMap;
use target::hooks::Operator;

use crate::block::{Kind, Slot, Step};

/// The most values in one block. Intermediate results have the slots after the registers', and constants those after.
pub(crate) const MOST_VALUES: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Constant(u64),
    /// What a register's slot held when the block started.
    Initial(Slot),
    Computed(u32),
}

pub(crate) const ZERO: Value = Value::Constant(0);
pub(crate) const TRUE: Value = Value::Constant(1);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    kind: Kind,
    from: [Value; 3],
    mask: u64,
}

pub(crate) fn low_bits(count: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - count.min(64))
}

/// The slots, with one for each constant that any block uses.
pub(crate) struct Slots {
    pub values: Vec<u64>,
    constants: FxHashMap<u64, Slot>,
    registers: usize,
}

impl Slots {
    pub fn new(registers: usize) -> Self {
        Self { values: vec![0; registers + MOST_VALUES], constants: FxHashMap::default(), registers }
    }

    fn constant(&mut self, number: u64) -> Slot {
        *self.constants.entry(number).or_insert_with(|| {
            self.values.push(number);
            self.values.len() as Slot - 1
        })
    }
}

pub(crate) struct Values<'a> {
    /// The name and the width of each register's slot.
    registers: &'a [(String, u32)],
    /// Each with its instruction, and the bits that may be set in it.
    nodes: Vec<(Node, u8, u64)>,
    known: FxHashMap<Node, Value>,
    pub instruction: u8,
}

impl<'a> Values<'a> {
    pub fn new(registers: &'a [(String, u32)]) -> Self {
        Self { registers, nodes: Vec::new(), known: FxHashMap::default(), instruction: 0 }
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    /// The bits that may be set.
    fn ones(&self, value: Value) -> u64 {
        match value {
            Value::Constant(number) => number,
            Value::Initial(slot) => low_bits(self.registers[slot as usize].1),
            Value::Computed(index) => self.nodes[index as usize].2,
        }
    }

    fn node(&self, value: Value) -> Option<Node> {
        if let Value::Computed(index) = value { Some(self.nodes[index as usize].0) } else { None }
    }

    fn add(&mut self, node: Node, ones: u64) -> Value {
        let (ones, new) = (ones & node.mask, Value::Computed(self.nodes.len() as u32));
        if !node.kind.has_effect() {
            let value = if ones == 0 { ZERO } else { *self.known.entry(node).or_insert(new) };
            if value != new {
                return value;
            }
        }
        self.nodes.push((node, self.instruction, ones));
        new
    }

    /// Something that happens if `guard` is not zero.
    pub fn effect(&mut self, kind: Kind, address: Value, value: Value, guard: Value) -> Value {
        let ones = if let Kind::Load(size) = kind { low_bits(8 * u32::from(size)) } else { 0 };
        self.add(Node { kind, from: [address, value, guard], mask: u64::MAX }, ones)
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        match (condition, self.node(condition)) {
            _ if yes == no => yes,
            (Value::Constant(number), _) => {
                if number != 0 {
                    yes
                } else {
                    no
                }
            }
            (_, Some(Node { kind: Kind::Equal, from: [tested, ZERO, _], .. })) => self.select(tested, no, yes),
            (_, Some(Node { kind: Kind::Unequal, from: [tested, ZERO, _], .. })) => self.select(tested, yes, no),
            _ => self.add(
                Node { kind: Kind::Select, from: [yes, no, condition], mask: u64::MAX },
                self.ones(yes) | self.ones(no),
            ),
        }
    }

    /// `value & mask`. It looks through an `or`, so that reading one flag does not keep the others alive.
    pub fn masked(&mut self, value: Value, mask: u64) -> Value {
        let ones = self.ones(value);
        match (value, self.node(value)) {
            _ if ones & !mask == 0 => value,
            (Value::Constant(number), _) => Value::Constant(number & mask),
            (_, Some(Node { kind: Kind::Or, from: [a, b, _], mask: own }))
                if let Some(kept) =
                    [(a, b), (b, a)].into_iter().find(|&(_, lost)| self.ones(lost) & own & mask == 0) =>
            {
                self.masked(kept.0, own & mask)
            }
            (_, Some(node)) if !node.kind.has_effect() => self.add(Node { mask: node.mask & mask, ..node }, ones),
            _ => self.add(Node { kind: Kind::Copy, from: [value, ZERO, ZERO], mask }, ones),
        }
    }

    pub fn with(&mut self, operator: Operator, left: Value, right: u32) -> Value {
        self.binary(operator, left, Value::Constant(right.into()))
    }

    pub fn binary(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        self.simplified(operator, left, right).unwrap_or_else(|| {
            let (a, b) = (self.ones(left), self.ones(right));
            let up_to = |most: u64| low_bits(64 - most.leading_zeros());
            let count = if let Value::Constant(count @ ..64) = right { Some(count) } else { None };
            let (kind, ones) = match operator {
                Operator::Add => (Kind::Add, up_to(a.saturating_add(b))),
                Operator::Sub => (Kind::Sub, u64::MAX),
                Operator::And => (Kind::And, a & b),
                Operator::Or => (Kind::Or, a | b),
                Operator::Xor => (Kind::Xor, a | b),
                Operator::ShiftLeft => (Kind::ShiftLeft, count.map_or(u64::MAX, |count| a << count)),
                Operator::SignedShiftRight if a >> 63 != 0 => (Kind::Other(operator), u64::MAX),
                Operator::SignedShiftRight | Operator::UnsignedShiftRight => {
                    (Kind::ShiftRight, count.map_or(up_to(a), |count| a >> count))
                }
                Operator::Equal => (Kind::Equal, 1),
                Operator::SignedLess => (Kind::SignedLess, 1),
                Operator::UnsignedLess => (Kind::UnsignedLess, 1),
                _ => (Kind::Other(operator), u64::MAX),
            };
            self.add(Node { kind, from: [left, right, ZERO], mask: u64::MAX }, ones)
        })
    }

    fn simplified(&mut self, operator: Operator, left: Value, right: Value) -> Option<Value> {
        use Operator as O;
        Some(match (operator, left, right) {
            (_, Value::Constant(a), Value::Constant(b)) => Value::Constant(operator.apply(a as i64, b as i64)? as u64),
            (O::Add | O::Mul | O::And | O::Or | O::Xor | O::Equal, Value::Constant(_), _) => {
                self.binary(operator, right, left)
            }
            (
                O::Add | O::Sub | O::Or | O::Xor | O::ShiftLeft | O::SignedShiftRight | O::UnsignedShiftRight,
                _,
                ZERO,
            ) => left,
            (O::And, _, Value::Constant(mask)) => self.masked(left, mask),
            (O::ZeroExtend, _, Value::Constant(bits)) => self.masked(left, low_bits(bits.min(64) as u32)),
            (O::SignExtend, _, Value::Constant(bits @ 1..=64)) if bits == 64 || self.ones(left) >> (bits - 1) == 0 => {
                left
            }
            (O::Equal, _, ZERO) => {
                let node = self.node(left)?;
                let kind = [(Kind::Equal, Kind::Unequal), (Kind::Unequal, Kind::Equal)]
                    .into_iter()
                    .find(|it| it.0 == node.kind)?
                    .1;
                self.add(Node { kind, ..node }, 1)
            }
            _ => return None,
        })
    }

    /// The steps that compute `next` and give each register its new value, and the slot that then holds `next`.
    pub fn schedule(
        &mut self,
        mut results: Vec<(Slot, Value)>,
        mut next: Value,
        slots: &mut Slots,
    ) -> (Vec<Step>, Slot) {
        // The registers are written one by one, so no result may be read from one.
        for value in results.iter_mut().map(|(_, value)| value).chain([&mut next]) {
            if let Value::Initial(_) = *value {
                *value = self.add(Node { kind: Kind::Copy, from: [*value, ZERO, ZERO], mask: u64::MAX }, u64::MAX);
            }
        }
        let live = self.live(results.iter().map(|&(_, value)| value).chain([next]));
        let mut last_read = vec![0; slots.registers];
        for &index in &live {
            for value in self.nodes[index].0.from {
                if let Value::Initial(slot) = value {
                    last_read[slot as usize] = index;
                }
            }
        }
        // A value goes straight into its register, if that is not read any more.
        let temporaries = slots.registers as Slot..;
        let mut homes: FxHashMap<usize, Slot> = live.iter().copied().zip(temporaries.clone()).collect();
        results.retain(|&(register, value)| {
            let Value::Computed(index) = value else { return true };
            let home = homes.entry(index as usize).or_default();
            let is_direct = last_read[register as usize] <= index as usize && temporaries.contains(home);
            *home = if is_direct { register } else { *home };
            !is_direct
        });
        let mut slot = |value| match value {
            Value::Constant(number) => slots.constant(number),
            Value::Initial(slot) => slot,
            Value::Computed(index) => homes[&(index as usize)],
        };
        let computed = live.iter().map(|&index| (homes[&index], self.nodes[index].0, self.nodes[index].1));
        let copy = |(to, value)| (to, Node { kind: Kind::Copy, from: [value, ZERO, ZERO], mask: u64::MAX }, 0);
        let step = |(to, Node { kind, from, mask }, instruction)| Step {
            kind,
            instruction,
            to,
            from: from.map(&mut slot),
            mask,
        };
        (computed.chain(results.into_iter().map(copy)).map(step).collect(), slot(next))
    }

    /// The nodes that have an effect or that `roots` need, in order.
    fn live(&self, roots: impl Iterator<Item = Value>) -> Vec<usize> {
        let mut is_live: Vec<_> = self.nodes.iter().map(|(node, ..)| node.kind.has_effect()).collect();
        let mark = |is_live: &mut [bool], value| {
            if let Value::Computed(index) = value {
                is_live[index as usize] = true;
            }
        };
        roots.for_each(|root| mark(&mut is_live, root));
        for (index, (node, ..)) in self.nodes.iter().enumerate().rev() {
            if is_live[index] {
                node.from.into_iter().for_each(|value| mark(&mut is_live, value));
            }
        }
        (0..is_live.len()).filter(|&index| is_live[index]).collect()
    }
}
