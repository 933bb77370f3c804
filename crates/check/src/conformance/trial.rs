//! One instruction with its row, and where things are in that.

use std::ops::Range;

use base::Wide;
use mc::Inst;
use target::Reg;

use super::bench::Bench;
use super::code::Piece;

/// Of a row, and of its window. No access needs more.
pub(super) const ALIGNMENT: usize = 64;

/// What the number in a pointer counts from. The program adds that address before the trial runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Anchor {
    Row,
    Instruction,
}

/// Where a trial is in the machine's memory.
#[derive(Clone, Copy)]
pub(super) struct Addresses {
    pub row: u64,
    pub instruction: u64,
}

/// The offsets that are the same in every row.
pub(super) struct Header {
    /// Gets the row's address, unless the instruction jumps.
    pub marker: usize,
    /// Keeps the stack pointer.
    pub stack: usize,
    /// The states as they are asked for, as the machine has taken them, and as the instruction leaves them.
    pub wanted: usize,
    pub before: usize,
    pub after: usize,
    pub size: usize,
}

impl Header {
    pub fn of(bench: &Bench<'_>) -> Self {
        let states = |number: usize| 2 * bench.word() + number * bench.state_bytes();
        Self { marker: 0, stack: bench.word(), wanted: states(0), before: states(1), after: states(2), size: states(3) }
    }
}

#[derive(Clone)]
pub(super) struct Trial {
    pub inst: Inst,
    /// Its bytes, and those of its delay slot.
    pub code: Vec<u8>,
    pub size: usize,
    /// How far a jump must go, from the start of the instruction.
    pub jump: usize,
    pub registers: Vec<(Reg, Range<usize>)>,
    /// Where the window starts. It goes on to the end of the row.
    pub window: usize,
    pub row: Vec<u8>,
    pub pointers: Vec<(usize, Anchor)>,
}

impl Trial {
    /// The row as the instruction finds it.
    pub fn placed(&self, bench: &Bench<'_>, at: Addresses) -> Vec<u8> {
        let mut row = self.row.clone();
        for &(offset, anchor) in &self.pointers {
            bench.add_to_word(&mut row, offset, if anchor == Anchor::Row { at.row } else { at.instruction });
        }
        row
    }

    /// What runs before the instruction, and what runs after it.
    pub fn surroundings(&self, bench: &Bench<'_>) -> [Vec<Piece>; 2] {
        let (header, stack) = (Header::of(bench), bench.target.frame.layout.stack_pointer);
        let (mut before, mut after) = (Vec::new(), Vec::new());
        // The sequences for states may need the stack, and those for registers may change states.
        let (on_stack, others): (Vec<_>, Vec<_>) = self.registers.iter().partition(|(reg, _)| *reg == stack);
        before.extend(others.iter().map(|(reg, place)| Piece::Reload(*reg, place.start)));
        if !bench.states.is_empty() {
            before.extend([Piece::LoadStates(header.wanted), Piece::SaveStates(header.before)]);
        }
        after.push(Piece::Spill(bench.reserved[0], header.marker));
        for (_, place) in on_stack {
            before.extend([Piece::Spill(stack, header.stack), Piece::Reload(stack, place.start)]);
            after.extend([Piece::Spill(stack, place.start), Piece::Reload(stack, header.stack)]);
        }
        after.extend((!bench.states.is_empty()).then_some(Piece::SaveStates(header.after)));
        after.extend(others.iter().map(|(reg, place)| Piece::Spill(*reg, place.start)));
        after.push(Piece::Advance(self.row.len() as i64));
        [before, after]
    }
}

/// Numbers in rows, which have the target's byte order.
impl Bench<'_> {
    pub fn read(&self, bytes: &[u8]) -> Wide {
        let mut bytes = bytes.to_vec();
        if self.target.is_big_endian {
            bytes.reverse();
        }
        let words = bytes.chunks(8).map(|word| word.iter().rev().fold(0, |all, &byte| all << 8 | u64::from(byte)));
        Wide::from_words(8 * bytes.len() as u32, words)
    }

    pub fn write(&self, bytes: &mut [u8], value: &Wide) {
        let value = value.extract(0, 8 * bytes.len() as u32);
        bytes.iter_mut().zip(value.bytes()).for_each(|(byte, new)| *byte = new);
        if self.target.is_big_endian {
            bytes.reverse();
        }
    }

    pub fn word_at(&self, row: &[u8], offset: usize) -> u64 {
        self.read(&row[offset..][..self.word()]).low_u128() as u64
    }

    pub fn add_to_word(&self, row: &mut [u8], offset: usize, amount: u64) {
        let sum = self.word_at(row, offset).wrapping_add(amount);
        self.write(&mut row[offset..][..self.word()], &Wide::from_words(64, [sum]));
    }

    /// The word that holds a bit of the states which start at `start`, and the bit's number in that.
    fn word_of_state(&self, start: usize, bit: u32) -> (usize, u32) {
        let bits = 8 * self.word() as u32;
        (start + (bit / bits) as usize * self.word(), bit % bits)
    }

    pub fn state(&self, row: &[u8], start: usize, (state, bit): (usize, u32)) -> Wide {
        let (offset, bit) = self.word_of_state(start, bit);
        Wide::from_words(self.target.semantics.states[state].bits, [self.word_at(row, offset) >> bit])
    }

    /// Its bits must be clear.
    pub fn put_state(&self, row: &mut [u8], start: usize, bit: u32, value: &Wide) {
        let (offset, bit) = self.word_of_state(start, bit);
        self.add_to_word(row, offset, (value.low_u128() as u64) << bit);
    }
}
