//! Instructions to a block: their behaviours are executed on the values of a [`Graph`] instead of numbers.

mod control;

use std::collections::BTreeMap;
use std::rc::Rc;

use base::Wide;
use ops::{CondCode, Op, low_mask};
use target::semantics::cells::{Decoded, Layout, Storage};
use target::semantics::{Algebra, Effects, Event, Operation, Space};
use target::{Feature, FeatureSet, Opcode, Target};

use crate::block::{Block, Character, Float, Kind, Slot, Slots};
use crate::calls::Transfer;
use crate::decode::Group;
use crate::graph::{Graph, Value, ZERO};
use crate::schedule::{Constants, MOST_VALUES};

const LONGEST_BLOCK: usize = 64;

/// A value with its width.
type Bits = (Value, u32);

pub(crate) struct Translator<'a> {
    target: &'a Target,
    layout: &'a Layout,
    features: FeatureSet,
    graph: Graph,
    /// The cells that the block has written so far.
    state: BTreeMap<Slot, Value>,
    /// Whether a step would need more than a word.
    is_beyond: bool,
    /// The cycles that the current group's behaviours have told.
    delay: Value,
    /// While the conditions for interrupts are read, what they answer.
    answers: Option<Vec<Value>>,
}

impl<'a> Translator<'a> {
    pub fn new(target: &'a Target, layout: &'a Layout, features: FeatureSet) -> Self {
        let (graph, state) = (Graph::default(), BTreeMap::new());
        Self { target, layout, features, graph, state, is_beyond: false, delay: ZERO, answers: None }
    }

    /// Follows the groups from `start` for as long as the next one is known and `group_at` gives it. That is also told
    /// how many there are so far. It fails with that number if a group cannot be translated.
    pub fn block(
        mut self,
        start: u64,
        mut group_at: impl FnMut(u64, usize) -> Option<Rc<Group>>,
        constants: &mut Constants,
        slots: &mut Slots,
    ) -> Result<Block, usize> {
        let (mut groups, mut next) = (Vec::<(Rc<Group>, u64)>::new(), Value::Constant(start));
        let (gates, mut character) = (self.gates(), Character::Plain);
        let (mut stack, mut transfer) = (self.stack_pointer(), Transfer::None);
        while let Value::Constant(address) = next
            && (character, self.delay) == (Character::Plain, ZERO)
            && !matches!(transfer, Transfer::Call | Transfer::ConditionalCall)
            && groups.len() < LONGEST_BLOCK
            && self.graph.nodes.len() < MOST_VALUES / 2
            && groups.iter().all(|(group, _)| group.start() != address)
            && let Some(group) = group_at(address, groups.len())
        {
            self.graph.group = groups.len() as u8;
            next = self.execute(&group).ok_or(groups.len())?;
            (stack, transfer) = (self.check_stack(stack), group.0[0].transfer);
            let mut cycles = group.0.iter().map(|instruction| instruction.cost(self.target)).sum::<u64>();
            if let Value::Constant(delay @ ..=0xFFFF_FFFF) = self.delay {
                (cycles, self.delay) = (cycles + delay, ZERO);
            }
            groups.push((group, cycles));
            character = if self.gates() == gates { Character::Plain } else { Character::Opening };
        }
        let is_changed = |&(slot, value): &(Slot, Value)| !matches!(value, Value::Initial(own, _) if own == slot);
        let results = self.state.into_iter().filter(is_changed).collect();
        let stack = if transfer == Transfer::None { ZERO } else { stack };
        let schedule = self.graph.schedule(results, [next, self.delay, stack], constants, slots);
        if groups.is_empty() {
            character = Character::Careful;
        } else if schedule.steps.is_empty() && schedule.commits.is_empty() && next == Value::Constant(start) {
            character = Character::Idle;
        }
        Ok(Block {
            start,
            character,
            is_quick: character == Character::Plain,
            steps: schedule.steps,
            commits: schedule.commits,
            floats: schedule.floats,
            next: schedule.outcomes[0],
            delay: schedule.outcomes[1],
            transfer,
            stack: schedule.outcomes[2],
            last: groups.last().map_or((0, 0), |(group, _)| (group.start(), group.end())),
            instructions: groups.iter().map(|(group, _)| group.0.len() as u64).sum(),
            cycles: groups.iter().map(|&(_, cycles)| cycles).sum(),
            groups,
            runs: 0,
            delays: 0,
        })
    }

    /// Gives the address to go on from.
    fn execute(&mut self, group: &Group) -> Option<Value> {
        let (target, layout) = (self.target, self.layout);
        let mut next = (Value::Constant(group.end()), target.pointer_bits);
        for instruction in &group.0 {
            for behaviour in instruction.behaviours(target) {
                next = instruction.decoded().execute(target, layout, behaviour, self, next).ok()?;
            }
        }
        (!self.is_beyond && self.graph.nodes.len() < MOST_VALUES).then_some(next.0)
    }

    /// What decides whether the CPU takes an interrupt or sleeps. While these are the same values, nothing has changed.
    fn gates(&mut self) -> Vec<Value> {
        let (target, layout, interrupts) = (self.target, self.layout, self.target.system.board.interrupts);
        let decoded = Decoded { opcode: Opcode::NONE, arguments: &[], address: 0, end: 0 };
        self.answers = Some(Vec::new());
        for id in [interrupts.select, interrupts.sleeps].into_iter().filter_map(|id| id.some()) {
            let behaviour = &target.semantics.behaviours[id];
            self.is_beyond |= decoded.execute(target, layout, behaviour, self, (ZERO, target.pointer_bits)).is_err();
        }
        self.answers.take().unwrap_or_default()
    }

    fn effect(&mut self, kind: Kind, [address, value, guard]: [Value; 3], ones: u64) -> Value {
        self.is_beyond |= self.answers.is_some();
        if guard == ZERO { ZERO } else { self.graph.add(kind, [address, value, guard], u64::MAX, ones) }
    }

    fn compare(&mut self, code: CondCode, left: Value, right: Value, bits: u32) -> Value {
        match code {
            CondCode::Eq => self.graph.binary(Kind::Equal, left, right, 1),
            CondCode::Ne => self.graph.binary(Kind::Unequal, left, right, 1),
            CondCode::Lt => self.graph.signed(Kind::SignedLess, [left, right], bits, 1),
            CondCode::Ult => self.graph.binary(Kind::UnsignedLess, left, right, 1),
            CondCode::Gt | CondCode::Ugt => self.compare(code.swapped(), right, left, bits),
            _ => {
                let opposite = self.compare(code.inverted(false), left, right, bits);
                self.graph.binary(Kind::Equal, opposite, ZERO, 1)
            }
        }
    }

    fn integer(&mut self, op: Op, from: [Value; 3], bits: u32, mask: u64) -> Value {
        let kind = match op {
            Op::Add => Kind::Add,
            Op::Sub => Kind::Sub,
            Op::Mul => Kind::Mul,
            Op::And => Kind::And,
            Op::Or => Kind::Or,
            Op::Xor => Kind::Xor,
            Op::Shl => Kind::ShiftLeft,
            Op::Srl => Kind::ShiftRight,
            Op::Sra => return self.graph.signed(Kind::SignedShiftRight, [from[0], from[1]], bits, mask),
            _ => return self.graph.add(Kind::Int(op, bits as u8), from, mask, u64::MAX),
        };
        self.graph.binary(kind, from[0], from[1], mask)
    }
}

impl Algebra for Translator<'_> {
    type Value = Bits;

    fn constant(&mut self, number: &Wide) -> Bits {
        self.is_beyond |= number.bits() > 64;
        (Value::Constant(number.low_u128() as u64), number.bits())
    }

    fn known(&self, &(value, bits): &Bits) -> Option<Wide> {
        if let Value::Constant(number) = value { Some(Wide::from_words(bits, [number])) } else { None }
    }

    fn apply(&mut self, operation: Operation, bits: u32, operands: &[(Bits, u32)]) -> Bits {
        self.is_beyond |=
            bits > 64 || self.graph.floats.len() > u8::MAX.into() || self.graph.nodes.len() >= MOST_VALUES;
        if self.is_beyond {
            return (ZERO, bits);
        }
        let from @ [a, b, c] = [0, 1, 2].map(|at| operands.get(at).map_or(ZERO, |operand| operand.0.0));
        let (width, mask) = (operands[0].1, low_mask(bits));
        let value = match operation {
            Operation::Int(op) => self.integer(op, from, width, mask),
            Operation::Compare(code) => self.compare(code, a, b, width),
            Operation::Select => self.graph.select(a, b, c),
            Operation::Extract(offset) => self.graph.shifted(Kind::ShiftRight, a, offset.into(), mask),
            Operation::Concat => {
                let high = self.graph.shifted(Kind::ShiftLeft, b, width.into(), mask);
                self.graph.binary(Kind::Or, a, high, mask)
            }
            Operation::ZeroExtend => a,
            Operation::SignExtend => self.graph.signed(Kind::SignedShiftRight, [a, ZERO], width, mask),
            Operation::Float(op) | Operation::FloatStatus(op) => {
                let (count, gives_status) = (operands.len() - 1, operation != Operation::Float(op));
                self.graph.floats.push(Float { op, gives_status, count, mode: operands[count].0.0 });
                self.graph.add(Kind::Float((self.graph.floats.len() - 1) as u8), from, mask, u64::MAX)
            }
        };
        (value, bits)
    }

    fn undefined(&mut self, bits: u32) -> Bits {
        (ZERO, bits)
    }
}

impl Storage for Translator<'_> {
    fn cell(&mut self, cell: usize) -> Bits {
        let (slot, bits) = (cell as Slot, self.layout.cells[cell].bits);
        self.is_beyond |= bits > 64;
        (self.state.get(&slot).copied().unwrap_or(Value::Initial(slot, bits)), bits)
    }

    fn set_cell(&mut self, cell: usize, (value, _): Bits) {
        self.state.insert(cell as Slot, value);
    }
}

impl Effects for Translator<'_> {
    fn load(&mut self, (guard, _): Bits, space: Space, (address, _): Bits, bits: u32) -> Bits {
        self.is_beyond |= bits > 64;
        let kind = match space {
            Space::Data => Kind::Load((bits / 8) as u8),
            Space::Code => Kind::LoadCode((bits / 8) as u8),
            // It only has to be unknown, and the same each time.
            Space::Simulator if self.answers.is_some() => return (Value::Initial(Slot::MAX, bits), bits),
            Space::Simulator => Kind::GiveUp,
        };
        (self.effect(kind, [address, ZERO, guard], low_mask(bits)), bits)
    }

    fn store(&mut self, (guard, _): Bits, (address, _): Bits, (value, _): Bits, bits: u32) {
        self.effect(Kind::Store((bits / 8) as u8), [address, value, guard], 0);
    }

    fn signal(&mut self, (guard, _): Bits, event: Event, (number, _): Bits) {
        match (event, &mut self.answers) {
            (_, Some(answers)) => answers.extend([guard, number]),
            (Event::Delay | Event::Answer, _) => {
                let more = self.graph.select(guard, number, ZERO);
                self.delay = match (self.delay, more) {
                    (Value::Constant(delay), Value::Constant(more)) => Value::Constant(delay.wrapping_add(more)),
                    _ => self.graph.binary(Kind::Add, self.delay, more, u64::MAX),
                };
            }
            _ => _ = self.effect(Kind::GiveUp, [ZERO, ZERO, guard], 0),
        }
    }

    fn has_feature(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }
}
