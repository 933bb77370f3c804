//! What a behaviour is executed on.

use base::Wide;
use serde::{Deserialize, Serialize};

use super::{Operation, Place};
use crate::{Feature, Reg};

/// Strings of bits, which may be numbers or stand for them.
pub trait Algebra {
    /// Equal values must be the same bits. The reverse need not hold.
    type Value: Clone + PartialEq;

    fn constant(&mut self, number: &Wide) -> Self::Value;

    /// The number that a value is known to be. The more is known, the fewer arms and turns of loops are executed.
    fn known(&self, value: &Self::Value) -> Option<Wide>;

    /// The result has `bits`. Each operand comes with its width, and at least one of them is not known.
    fn apply(&mut self, operation: Operation, bits: u32, operands: &[(Self::Value, u32)]) -> Self::Value;

    fn undefined(&mut self, bits: u32) -> Self::Value;
}

/// Which memories a load reads, on a CPU that keeps its code apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    Data,
    Code,
    /// Not memory, but a question to the simulator. The address is an [`Inquiry`], and the answer has 64 bits.
    Simulator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inquiry {
    /// The cycles before this instruction.
    Cycles,
    /// A bit for each line on which a device requests an interrupt.
    Lines,
    /// The console's next byte, or -1 if there is none yet, or -2 if there never will be.
    PeekInput,
    /// The same, and the byte is taken.
    TakeInput,
    /// The instructions before this one.
    Instructions,
}

impl Inquiry {
    pub const ALL: [Self; 5] = [Self::Cycles, Self::Lines, Self::PeekInput, Self::TakeInput, Self::Instructions];
}

/// Something out of the ordinary. An instruction that it [abandons](Event::abandons) writes no place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Event {
    /// The program ends. The number is its status.
    Halt,
    Trap,
    /// An exception of the description's own. The number is its cause.
    Raise,
    /// After this instruction, the CPU sleeps until an interrupt is requested.
    Wait,
    /// The instruction takes this many cycles more than its cost.
    Delay,
    DivisionByZero,
    /// A loop of the behaviour has not ended within its limit.
    EndlessLoop,
    /// The number's low byte goes to the console.
    Print,
    /// The number is what a hook of a device or of an interrupt returns.
    Answer,
}

impl Event {
    pub fn abandons(self) -> bool {
        !matches!(self, Self::Wait | Self::Delay | Self::Print | Self::Answer)
    }
}

/// Memory and events. They come in the order in which they happen, and each happens only if its `guard`, a truth value,
/// holds. A guard does not say that no earlier event has abandoned the instruction. An address is as wide as a pointer.
pub trait Effects: Algebra {
    /// `bits` is a multiple of 8.
    fn load(&mut self, guard: Self::Value, space: Space, address: Self::Value, bits: u32) -> Self::Value;

    fn store(&mut self, guard: Self::Value, address: Self::Value, value: Self::Value, bits: u32);

    /// The number has 64 bits.
    fn signal(&mut self, guard: Self::Value, event: Event, number: Self::Value);

    fn has_feature(&self, feature: Feature) -> bool;
}

/// One instruction's view of a CPU. It reads a place at most once, only if it needs it, and before it writes any.
pub trait Cpu: Effects {
    fn read(&mut self, place: Place, bits: u32) -> Self::Value;

    fn write(&mut self, place: Place, value: Self::Value, bits: u32);

    /// Whether a flat operand is this register, or is absent if that is `NONE`.
    fn names(&self, operand: u8, reg: Reg) -> bool;
}
