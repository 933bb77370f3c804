//! The CPU's registers. Blocks keep them in slots and the interpreter in cells, and only one of the two is up to date.

use base::Wide;
use target::semantics::concrete::Processor;

use crate::block::Slots;

pub(crate) struct State<'a> {
    /// A cell of more than 64 bits is only here.
    processor: Processor<'a>,
    slots: Box<Slots>,
    is_in_slots: bool,
}

impl<'a> State<'a> {
    pub fn new(processor: Processor<'a>) -> Self {
        let slots = vec![0; size_of::<Slots>() / 8].try_into().expect("it has the size of the array");
        Self { processor, slots, is_in_slots: false }
    }

    pub fn slots(&mut self) -> &mut Slots {
        if !std::mem::replace(&mut self.is_in_slots, true) {
            self.slots.iter_mut().zip(&self.processor.cells).for_each(|(slot, cell)| *slot = cell.low_u128() as u64);
        }
        &mut self.slots
    }

    pub fn processor(&mut self) -> &mut Processor<'a> {
        if std::mem::take(&mut self.is_in_slots) {
            for (cell, &slot) in self.processor.cells.iter_mut().zip(self.slots.iter()) {
                if cell.bits() <= 64 && cell.low_u128() != slot.into() {
                    *cell = Wide::from_words(cell.bits(), [slot]);
                }
            }
        }
        &mut self.processor
    }

    pub fn cell(&self, index: usize) -> Wide {
        match &self.processor.cells[index] {
            cell if self.is_in_slots && cell.bits() <= 64 => Wide::from_words(cell.bits(), [self.slots[index]]),
            cell => cell.clone(),
        }
    }
}
