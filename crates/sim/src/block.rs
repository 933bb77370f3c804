//! Decoded instructions, and the loop that executes them.

use target::hooks::Operator;

use crate::memory::Bus;

/// An index in the array that holds the registers, the constants and the intermediate values.
pub(crate) type Slot = u32;

/// What ends a block early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Exit(u64),
    Trap,
    EndlessLoop,
    DivisionByZero,
    BadLoad(u64),
    BadStore(u64),
    Misaligned { address: u64, size: u8 },
    ConsoleClosed,
}

/// The commonest operators have a kind of their own, which saves a second dispatch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Copy,
    Add,
    Sub,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    Unequal,
    SignedLess,
    UnsignedLess,
    Other(Operator),
    /// `c ? a : b`
    Select,
    /// These happen only if `c` is not zero. The address is `a`, and the value `b`.
    Load(u8),
    Store(u8),
    Halt,
    Trap,
    EndlessLoop,
}

impl Kind {
    pub fn has_effect(self) -> bool {
        matches!(self, Self::Load(_) | Self::Store(_) | Self::Halt | Self::Trap | Self::EndlessLoop)
    }
}

/// `to = kind(a, b, c) & mask`
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub kind: Kind,
    /// Which instruction of the block it is part of.
    pub instruction: u8,
    pub to: Slot,
    pub from: [Slot; 3],
    pub mask: u64,
}

pub(crate) struct Block {
    pub steps: Vec<Step>,
    /// The address and the cost of each instruction.
    pub instructions: Vec<(u64, u16)>,
    /// The registers that it writes.
    pub written: Vec<Slot>,
    /// Holds the address to go on from.
    pub next: Slot,
    /// How often it ran to its end.
    pub runs: u64,
}

impl Block {
    /// Returns the next address, or an event with the instruction that caused it.
    #[inline]
    pub fn run(&self, slots: &mut [u64], bus: &mut Bus<'_>) -> Result<u64, (Event, usize)> {
        for step in &self.steps {
            let (a, b) = (slots[step.from[0] as usize], slots[step.from[1] as usize]);
            let (holds, blame) = (|| slots[step.from[2] as usize] != 0, |event| (event, usize::from(step.instruction)));
            let result = match step.kind {
                Kind::Copy => a,
                Kind::Add => a.wrapping_add(b),
                Kind::Sub => a.wrapping_sub(b),
                Kind::And => a & b,
                Kind::Or => a | b,
                Kind::Xor => a ^ b,
                Kind::ShiftLeft => a.unbounded_shl(b.min(64) as u32),
                Kind::ShiftRight => a.unbounded_shr(b.min(64) as u32),
                Kind::Equal => (a == b).into(),
                Kind::Unequal => (a != b).into(),
                Kind::SignedLess => ((a as i64) < b as i64).into(),
                Kind::UnsignedLess => (a < b).into(),
                Kind::Other(operator) => {
                    operator.apply(a as i64, b as i64).ok_or(Event::DivisionByZero).map_err(blame)? as u64
                }
                Kind::Select => std::hint::select_unpredictable(holds(), a, b),
                Kind::Load(size) if holds() => bus.load(a, size).map_err(blame)?,
                Kind::Store(size) if holds() => bus.store(a, size, b).map(|()| 0).map_err(blame)?,
                Kind::Halt if holds() => return Err(blame(Event::Exit(b))),
                Kind::Trap if holds() => return Err(blame(Event::Trap)),
                Kind::EndlessLoop if holds() => return Err(blame(Event::EndlessLoop)),
                Kind::Load(_) | Kind::Store(_) | Kind::Halt | Kind::Trap | Kind::EndlessLoop => 0,
            };
            slots[step.to as usize] = result & step.mask;
        }
        Ok(slots[self.next as usize])
    }
}
