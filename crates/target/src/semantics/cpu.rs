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
}

/// Something out of the ordinary. All but `Wait` and `Delay` abandon the instruction: it then writes no place.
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
