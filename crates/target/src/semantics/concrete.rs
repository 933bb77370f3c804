//! Executes behaviours on numbers, one instruction at a time.

use base::Wide;

use super::cells::{Decoded, Layout, Storage};
use super::{Algebra, Behaviour, Effects, Event, Operation, Space, TooLong};
use crate::{Feature, FeatureSet, Reg, Target};

/// Memory, in the target's byte order.
pub trait Bus {
    /// Why an access fails.
    type Fault;

    fn load(&mut self, space: Space, address: u64, bits: u32) -> Result<Wide, Self::Fault>;

    fn store(&mut self, address: u64, value: &Wide) -> Result<(), Self::Fault>;

    /// Hears of an event that does not abandon the instruction.
    fn notice(&mut self, _event: Event, _number: u64) -> Result<(), Self::Fault> {
        Ok(())
    }
}

/// Why an instruction was abandoned. It has then changed no cell, but its earlier stores have happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abandoned<F> {
    Event(Event, u64),
    Access(F),
    TooLong,
}

/// The registers and the states of a CPU.
#[derive(Clone)]
pub struct Processor<'a> {
    target: &'a Target,
    layout: &'a Layout,
    features: FeatureSet,
    /// One for each of the layout's.
    pub cells: Vec<Wide>,
    /// What every undefined bit is. A bit that differs between a run with each is undefined.
    pub undefined_bit: bool,
    /// The cells that the last instruction wrote.
    pub written: Vec<usize>,
}

impl<'a> Processor<'a> {
    /// All its bits are zero.
    pub fn new(target: &'a Target, layout: &'a Layout, features: FeatureSet) -> Self {
        let cells = layout.cells.iter().map(|cell| Wide::zero(cell.bits)).collect();
        Self { target, layout, features, cells, undefined_bit: false, written: Vec::new() }
    }

    pub fn register(&mut self, reg: Reg) -> Wide {
        let (layout, bits) = (self.layout, self.target.register_bits(reg));
        layout.read(&mut Running::new(self, &mut ()), reg, 0, bits)
    }

    pub fn set_register(&mut self, reg: Reg, value: &Wide) {
        let layout = self.layout;
        layout.write(&mut Running::new(self, &mut ()), reg, 0, value.clone(), value.bits());
    }

    /// Executes an instruction, and returns the address to go on from. That is `next` unless it jumps.
    pub fn execute<B: Bus>(
        &mut self,
        behaviour: &Behaviour,
        decoded: Decoded<'_>,
        next: u64,
        bus: &mut B,
    ) -> Result<u64, Abandoned<B::Fault>> {
        let (target, layout) = (self.target, self.layout);
        self.written.clear();
        let mut running = Running::new(self, bus);
        let next =
            decoded.execute(target, layout, behaviour, &mut running, Wide::from_words(target.pointer_bits, [next]));
        match (running.abandoned, next) {
            (Some(why), _) => Err(why),
            (None, Err(TooLong)) => Err(Abandoned::TooLong),
            (None, Ok(next)) => Ok(next.low_u128() as u64),
        }
    }
}

/// No memory at all.
impl Bus for () {
    type Fault = ();

    fn load(&mut self, _: Space, _: u64, _: u32) -> Result<Wide, ()> {
        Err(())
    }

    fn store(&mut self, _: u64, _: &Wide) -> Result<(), ()> {
        Err(())
    }
}

struct Running<'r, 'a, B: Bus> {
    processor: &'r mut Processor<'a>,
    bus: &'r mut B,
    abandoned: Option<Abandoned<B::Fault>>,
}

impl<'r, 'a, B: Bus> Running<'r, 'a, B> {
    fn new(processor: &'r mut Processor<'a>, bus: &'r mut B) -> Self {
        Self { processor, bus, abandoned: None }
    }

    fn access<T>(&mut self, guard: &Wide, access: impl FnOnce(&mut B) -> Result<T, B::Fault>) -> Option<T> {
        let outcome = (!guard.is_zero() && self.abandoned.is_none()).then(|| access(self.bus))?;
        outcome.map_err(|fault| self.abandoned = Some(Abandoned::Access(fault))).ok()
    }
}

impl<B: Bus> Algebra for Running<'_, '_, B> {
    type Value = Wide;

    fn constant(&mut self, number: &Wide) -> Wide {
        number.clone()
    }

    fn known(&self, value: &Wide) -> Option<Wide> {
        Some(value.clone())
    }

    fn apply(&mut self, operation: Operation, bits: u32, operands: &[(Wide, u32)]) -> Wide {
        operation.evaluate(bits, &operands.iter().map(|(number, _)| number.clone()).collect::<Vec<_>>())
    }

    fn undefined(&mut self, bits: u32) -> Wide {
        Wide::from_i64(bits, -i64::from(self.processor.undefined_bit))
    }
}

impl<B: Bus> Storage for Running<'_, '_, B> {
    fn cell(&mut self, cell: usize) -> Wide {
        self.processor.cells[cell].clone()
    }

    fn set_cell(&mut self, cell: usize, value: Wide) {
        if self.abandoned.is_none() {
            self.processor.cells[cell] = value;
            self.processor.written.push(cell);
        }
    }
}

impl<B: Bus> Effects for Running<'_, '_, B> {
    fn load(&mut self, guard: Wide, space: Space, address: Wide, bits: u32) -> Wide {
        self.access(&guard, |bus| bus.load(space, address.low_u128() as u64, bits)).unwrap_or_else(|| Wide::zero(bits))
    }

    fn store(&mut self, guard: Wide, address: Wide, value: Wide, _: u32) {
        self.access(&guard, |bus| bus.store(address.low_u128() as u64, &value));
    }

    fn signal(&mut self, guard: Wide, event: Event, number: Wide) {
        let number = number.low_u128() as u64;
        if !event.abandons() {
            self.access(&guard, |bus| bus.notice(event, number));
        } else if !guard.is_zero() && self.abandoned.is_none() {
            self.abandoned = Some(Abandoned::Event(event, number));
        }
    }

    fn has_feature(&self, feature: Feature) -> bool {
        self.processor.features.has(feature)
    }
}
