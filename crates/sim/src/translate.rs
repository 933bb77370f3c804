//! Instructions to a block: each one's behaviour is executed on symbols instead of numbers.
//!
//! A condition that is not known yet runs both of its arms, whose effects get it as a guard, so there are no jumps.

use std::collections::BTreeMap;

use mc::{Decoder, Inst, Operand};
use target::hooks::{Expr, ExprId, Operator};
use target::system::Binding;
use target::{FeatureSet, InstFlags, Reg, Target};

use crate::block::{Block, Kind, Slot};
use crate::memory::Bus;
use crate::registers::Registers;
use crate::values::{MOST_VALUES, Slots, TRUE, Value, Values, ZERO, low_bits};

/// A loop in a behaviour may go over each bit of a register, and no further.
const MOST_ITERATIONS: u32 = 65;
/// The most expressions that one instruction may evaluate.
const MOST_STEPS: usize = 100_000;

/// Why an instruction cannot be executed.
pub(crate) type Refusal = String;

struct Decoded {
    inst: Inst,
    address: u64,
    end: u64,
}

pub(crate) struct Translator<'a> {
    target: &'a Target,
    features: FeatureSet,
    decoder: &'a Decoder<'a>,
    registers: &'a Registers,
    values: Values<'a>,
    /// The slots that the block has written so far.
    state: BTreeMap<Slot, Value>,
    instructions: Vec<(u64, u16)>,
    /// The variables of the current behaviour, and whether each was set.
    locals: Vec<(Value, bool)>,
    next: Value,
    has_stored: bool,
    steps_left: usize,
}

impl<'a> Translator<'a> {
    pub fn new(target: &'a Target, features: FeatureSet, decoder: &'a Decoder<'a>, registers: &'a Registers) -> Self {
        let (values, state, instructions, locals) =
            (Values::new(&registers.slots), BTreeMap::new(), Vec::new(), Vec::new());
        Self {
            target,
            features,
            decoder,
            registers,
            values,
            state,
            instructions,
            locals,
            next: ZERO,
            has_stored: false,
            steps_left: 0,
        }
    }

    /// Follows the instructions from `start` for as long as the next one is known and `goes_on` agrees, given its
    /// address and how many there are. Only the first is refused; any other ends the block.
    pub fn block(
        mut self,
        start: u64,
        bus: &mut Bus<'_>,
        slots: &mut Slots,
        goes_on: impl Fn(u64, usize) -> bool,
    ) -> Result<Block, Refusal> {
        let mut group = self.decode_group(start, bus)?;
        loop {
            let end = group[group.len() - 1].end;
            self.next = Value::Constant(end);
            for decoded in &group {
                bus.mark_decoded(decoded.address..decoded.end);
                self.execute(decoded)?;
            }
            let Value::Constant(next) = self.next else { break };
            // The store may have been to the code that is jumped to.
            if self.has_stored && next != end {
                break;
            }
            let has_room = self.values.count() < MOST_VALUES / 4 && self.instructions.iter().all(|it| it.0 != next);
            let more = (has_room && goes_on(next, self.instructions.len())).then(|| self.decode_group(next, bus));
            let Some(Ok(more)) = more else { break };
            group = more;
        }
        let written = self.state.keys().copied().collect();
        let results = self.state.into_iter().filter(|&(slot, value)| value != Value::Initial(slot)).collect();
        let (steps, next) = self.values.schedule(results, self.next, slots);
        Ok(Block { steps, instructions: self.instructions, written, next, runs: 0 })
    }

    /// An instruction, and the one in its delay slot if it has one.
    fn decode_group(&self, address: u64, bus: &Bus<'_>) -> Result<Vec<Decoded>, Refusal> {
        let first = self.decode(address, bus)?;
        let has_slot = self.target.instructions.is(first.inst.opcode, InstFlags::DELAY_SLOT);
        let second = has_slot.then(|| self.decode(first.end, bus)).transpose()?;
        Ok([first].into_iter().chain(second).collect())
    }

    /// Each distance to a label is replaced by the label's address.
    fn decode(&self, address: u64, bus: &Bus<'_>) -> Result<Decoded, Refusal> {
        let bytes = bus.fetch(address).ok_or("there is no memory with code here")?;
        let (mut inst, size, sites) = self.decoder.decode_with_sites(bytes).ok_or_else(|| {
            format!(
                "no instruction starts with the bytes{}",
                bytes.iter().take(4).map(|it| format!(" {it:02x}")).collect::<String>()
            )
        })?;
        if self.target.system.behaviours.get(inst.opcode).is_none_or(Option::is_none) {
            let name = self.target.opcode_name(inst.opcode);
            return Err(format!("no pattern says all that `{name}` does: give it `Semantics`"));
        }
        for site in &sites {
            if let Some(label) = mc::destination(self.target, &inst, size, site, address) {
                inst.operands[usize::from(site.operand)] = Operand::Imm(label as i64);
            }
        }
        Ok(Decoded { inst, address, end: address.wrapping_add(size as u64) & self.address_mask() })
    }

    fn address_mask(&self) -> u64 {
        low_bits(self.target.pointer_bits)
    }

    fn execute(&mut self, decoded: &Decoded) -> Result<(), Refusal> {
        let (target, opcode) = (self.target, decoded.inst.opcode);
        let Some(behaviour) = &target.system.behaviours[opcode] else { return Ok(()) };
        self.values.instruction = self.instructions.len() as u8;
        self.instructions.push((decoded.address, target.instructions[opcode].cost));
        self.locals = behaviour.variables.iter().map(|&binding| (self.read(binding, decoded), false)).collect();
        self.steps_left = MOST_STEPS;
        self.evaluate(behaviour.body, TRUE)
            .ok_or_else(|| format!("the `Semantics` of `{}` are too long to simulate", target.opcode_name(opcode)))?;
        for (&binding, (value, is_set)) in behaviour.variables.iter().zip(std::mem::take(&mut self.locals)) {
            if is_set {
                self.write(binding, decoded, value);
            }
        }
        Ok(())
    }

    fn slot(&self, slot: Slot) -> Value {
        self.state.get(&slot).copied().unwrap_or(Value::Initial(slot))
    }

    fn read(&mut self, binding: Binding, decoded: &Decoded) -> Value {
        match binding {
            Binding::Operand(at) => match decoded.inst.operands[usize::from(at)] {
                Operand::Reg(reg) => self.read(Binding::Register(reg), decoded),
                number => Value::Constant(number.as_constant().unwrap_or(0) as u64),
            },
            Binding::Sum(first, count) => {
                let sum = (first..first + count).fold(ZERO, |sum, at| {
                    let part = self.read(Binding::Operand(at), decoded);
                    self.values.binary(Operator::Add, sum, part)
                });
                self.values.masked(sum, self.address_mask())
            }
            Binding::Register(reg) if self.is_zero(reg) => ZERO,
            Binding::Register(reg) if reg == self.target.system.program_counter => Value::Constant(decoded.end),
            Binding::Register(reg) => self.registers.fields[reg].iter().fold(ZERO, |whole, field| {
                let part = self.values.with(Operator::UnsignedShiftRight, self.slot(field.slot), field.slot_offset);
                let part = self.values.masked(part, low_bits(field.bits));
                let part = self.values.with(Operator::ShiftLeft, part, field.offset);
                self.values.binary(Operator::Or, whole, part)
            }),
            Binding::State(index) => self.slot(index.into()),
            Binding::ThisPc => Value::Constant(decoded.address),
            Binding::NextPc => self.next,
        }
    }

    fn is_zero(&self, reg: Reg) -> bool {
        self.target.registers.list.get(reg).is_none_or(|register| register.is_constant)
    }

    fn write(&mut self, binding: Binding, decoded: &Decoded, value: Value) {
        match binding {
            Binding::Operand(at) if let Operand::Reg(reg) = decoded.inst.operands[usize::from(at)] => {
                self.write(Binding::Register(reg), decoded, value);
            }
            Binding::Register(reg) if self.is_zero(reg) => {}
            Binding::Register(reg) if reg != self.target.system.program_counter => {
                for field in &self.registers.fields[reg] {
                    let mask = low_bits(field.bits).unbounded_shl(field.slot_offset);
                    let part = self.values.with(Operator::UnsignedShiftRight, value, field.offset);
                    let part = self.values.with(Operator::ShiftLeft, part, field.slot_offset);
                    let (part, rest) =
                        (self.values.masked(part, mask), self.values.masked(self.slot(field.slot), !mask));
                    self.state.insert(field.slot, self.values.binary(Operator::Or, rest, part));
                }
            }
            Binding::Register(_) | Binding::NextPc => self.next = self.values.masked(value, self.address_mask()),
            Binding::State(index) => {
                let bits = self.registers.slots[usize::from(index)].1;
                self.state.insert(index.into(), self.values.masked(value, low_bits(bits)));
            }
            Binding::Operand(_) | Binding::Sum(..) | Binding::ThisPc => {}
        }
    }

    /// The value of an expression whose effects happen only where `guard` is not zero. `None` if it is too long.
    fn evaluate(&mut self, id: ExprId, guard: Value) -> Option<Value> {
        self.steps_left = self.steps_left.checked_sub(1).filter(|_| self.values.count() < MOST_VALUES * 3 / 4)?;
        Some(match self.target.hooks.exprs[id] {
            Expr::Constant(number) => Value::Constant(number as u64),
            Expr::Local(local) => self.locals.get(usize::from(local)).map_or(ZERO, |local| local.0),
            Expr::Assign(local, value) => {
                let (value, local) = (self.evaluate(value, guard)?, usize::from(local));
                self.locals.resize(self.locals.len().max(local + 1), (ZERO, false));
                self.locals[local] = (self.values.select(guard, value, self.locals[local].0), true);
                value
            }
            Expr::Binary(operator, left, right) => {
                let (left, mut right) = (self.evaluate(left, guard)?, self.evaluate(right, guard)?);
                if operator.apply(0, 0).is_none() {
                    right = self.values.select(guard, right, TRUE);
                }
                self.values.binary(operator, left, right)
            }
            Expr::Choose(condition, yes, no) => {
                let condition = self.evaluate(condition, guard)?;
                let opposite = self.values.binary(Operator::Equal, condition, ZERO);
                let (yes, no) = (self.evaluate_if(condition, yes, guard)?, self.evaluate_if(opposite, no, guard)?);
                self.values.select(condition, yes, no)
            }
            Expr::Then(first, second) => self.evaluate(first, guard).and_then(|_| self.evaluate(second, guard))?,
            Expr::While(condition, body) => self.repeat(condition, body, guard)?,
            Expr::Load(size, address) => self.access(Kind::Load(size), address, None, guard)?,
            Expr::Store(size, address, value) => self.access(Kind::Store(size), address, Some(value), guard)?,
            Expr::Halt(status) => {
                let status = self.evaluate(status, guard)?;
                self.values.effect(Kind::Halt, ZERO, status, guard)
            }
            Expr::Trap | Expr::Return(_) | Expr::Query(..) => self.values.effect(Kind::Trap, ZERO, ZERO, guard),
            Expr::HasFeature(feature) => Value::Constant(self.features.has(feature).into()),
        })
    }

    fn evaluate_if(&mut self, condition: Value, id: ExprId, guard: Value) -> Option<Value> {
        match self.values.select(guard, condition, ZERO) {
            ZERO => Some(ZERO),
            both => self.evaluate(id, both),
        }
    }

    fn repeat(&mut self, condition: ExprId, body: ExprId, mut guard: Value) -> Option<Value> {
        for _ in 0..MOST_ITERATIONS {
            let holds = self.evaluate(condition, guard)?;
            guard = self.values.select(guard, holds, ZERO);
            if guard == ZERO {
                return Some(ZERO);
            }
            self.evaluate(body, guard)?;
        }
        Some(self.values.effect(Kind::EndlessLoop, ZERO, ZERO, guard))
    }

    fn access(&mut self, kind: Kind, address: ExprId, value: Option<ExprId>, guard: Value) -> Option<Value> {
        let (address, value) =
            (self.evaluate(address, guard)?, value.map_or(Some(ZERO), |it| self.evaluate(it, guard))?);
        self.has_stored |= matches!(kind, Kind::Store(_));
        let address = self.values.masked(address, self.address_mask());
        Some(self.values.effect(kind, address, value, guard))
    }
}
