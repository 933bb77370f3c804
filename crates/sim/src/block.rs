//! Translated instructions, and the loop that executes them.

use std::collections::VecDeque;
use std::rc::Rc;

use ops::Op;
use target::semantics::{FloatOp, Operation};

use crate::calls::Transfer;
use crate::console::Console;
use crate::decode::Group;
use crate::memory::Memories;

/// An index in the array that holds the registers, the constants and the intermediate values.
pub(crate) type Slot = u16;
/// Every index is within it, so none is checked.
pub(crate) type Slots = [u64; 1 << Slot::BITS];

/// What a step computes from `a`, `b` and `c`. Every value is extended with zeros.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Copy,
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    /// For this and the next, `c` is the number of bits above the sign.
    SignedShiftRight,
    SignedLess,
    UnsignedLess,
    Equal,
    Unequal,
    /// `c ? a : b`
    Select,
    /// Any other operation, on so many bits.
    Int(Op, u8),
    /// One of the block's `floats`. The operands are `a`, `b` and `c`.
    Float(u8),
    /// These happen only if `c` is not zero. The address is `a`, and the value `b`.
    Load(u8),
    LoadCode(u8),
    Store(u8),
    GiveUp,
}

impl Kind {
    pub fn has_effect(self) -> bool {
        matches!(self, Self::Load(_) | Self::LoadCode(_) | Self::Store(_) | Self::GiveUp)
    }
}

/// `to = kind(a, b, c) & mask`
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub kind: Kind,
    /// Which group of the block it is part of.
    pub group: u8,
    pub to: Slot,
    pub from: [Slot; 3],
    pub mask: u64,
}

/// A floating-point operation, whose mode of rounding is a fourth operand.
#[derive(Clone, Copy)]
pub(crate) struct Float<V> {
    pub op: FloatOp,
    pub gives_status: bool,
    /// Without the mode.
    pub count: usize,
    pub mode: V,
}

/// What the loop over blocks must know of one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Character {
    Plain,
    /// Its last instruction may let an interrupt in, or put the CPU to sleep.
    Opening,
    /// It jumps to itself, and does nothing else.
    Idle,
    /// It has no steps: its instruction must be interpreted.
    Careful,
}

pub(crate) struct Block {
    pub start: u64,
    pub character: Character,
    /// Whether it is `Plain`, and has no breakpoint.
    pub is_quick: bool,
    pub steps: Vec<Step>,
    /// The registers that get their values after the steps, each with the slot that holds it.
    pub commits: Vec<(Slot, Slot)>,
    pub floats: Vec<Float<Slot>>,
    /// Holds the address to go on from.
    pub next: Slot,
    /// Holds the cycles that the last group took beyond those that are known.
    pub delay: Slot,
    /// What the last group does to the calls, the slot with the stack pointer after it, and its start and end.
    pub transfer: Transfer,
    pub stack: Slot,
    pub last: (u64, u64),
    /// Each with the cycles that it is known to take.
    pub groups: Vec<(Rc<Group>, u64)>,
    pub instructions: u64,
    pub cycles: u64,
    /// How often it ran to its end, and the sum of the delays.
    pub runs: u64,
    pub delays: u64,
}

impl Block {
    /// Fails with the number of the step that it could not do. No register has then changed.
    #[inline]
    pub fn run(&self, slots: &mut Slots, memories: &mut Memories, console: &mut Console<'_>) -> Result<(), usize> {
        let mut steps = self.steps.iter();
        while let Some(step) = steps.next() {
            let (a, b) = (slots[usize::from(step.from[0])], slots[usize::from(step.from[1])]);
            let (c, failure) = (|| slots[usize::from(step.from[2])], || self.steps.len() - steps.len() - 1);
            let result = match step.kind {
                Kind::Copy => a,
                Kind::Add => a.wrapping_add(b),
                Kind::Sub => a.wrapping_sub(b),
                Kind::Mul => a.wrapping_mul(b),
                Kind::And => a & b,
                Kind::Or => a | b,
                Kind::Xor => a ^ b,
                Kind::ShiftLeft => a.unbounded_shl(b.min(64) as u32),
                Kind::ShiftRight => a.unbounded_shr(b.min(64) as u32),
                Kind::SignedShiftRight => ((a as i64) << c() >> c() >> b.min(63)) as u64,
                Kind::SignedLess => (((a as i64) << c()) < ((b as i64) << c())).into(),
                Kind::UnsignedLess => (a < b).into(),
                Kind::Equal => (a == b).into(),
                Kind::Unequal => (a != b).into(),
                Kind::Select => std::hint::select_unpredictable(c() != 0, a, b),
                Kind::Int(op, bits) => rare(op, bits, [a, b, c()]),
                Kind::Float(index) => self.float(index, [a, b, c()], slots),
                Kind::Load(size) if c() != 0 => memories.load_quickly(a, size).ok_or_else(failure)?,
                Kind::LoadCode(size) if c() != 0 => memories.load_code(a, size).ok_or_else(failure)?,
                Kind::Store(size) if c() != 0 => {
                    let is_done = memories.store_quickly(a, size, b) || console.prints_quickly(a, b);
                    is_done.then_some(0).ok_or_else(failure)?
                }
                Kind::GiveUp if c() != 0 => return Err(failure()),
                Kind::Load(_) | Kind::LoadCode(_) | Kind::Store(_) | Kind::GiveUp => 0,
            };
            slots[usize::from(step.to)] = result & step.mask;
        }
        for &(register, value) in &self.commits {
            slots[usize::from(register)] = slots[usize::from(value)];
        }
        Ok(())
    }

    #[inline(never)]
    fn float(&self, index: u8, operands: [u64; 3], slots: &Slots) -> u64 {
        let Float { op, gives_status, count, mode } = self.floats[usize::from(index)];
        let mut numbers = [operands[0], operands[1], operands[2], 0].map(u128::from);
        numbers[count] = slots[usize::from(mode)].into();
        let (result, status) = op.evaluate(&numbers[..=count]);
        if gives_status { status.into() } else { result as u64 }
    }

    /// The result of each access that was done before a step at which the block gave up.
    pub fn accesses_before(&self, step: usize, slots: &Slots) -> VecDeque<u64> {
        let is_done = |step: &&Step| step.kind.has_effect() && slots[usize::from(step.from[2])] != 0;
        self.steps[..step].iter().filter(is_done).map(|step| slots[usize::from(step.to)]).collect()
    }
}

#[inline(never)]
fn rare(op: Op, bits: u8, operands: [u64; 3]) -> u64 {
    Operation::on_words(op, bits.into(), operands)
}
