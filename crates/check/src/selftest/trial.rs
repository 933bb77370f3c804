//! Runs a case on numbers, to see whether it stays within its bounds.

use base::Wide;
use mc::Operand;
use ops::low_mask;
use target::semantics::Space;
use target::semantics::cells::{Argument, Decoded};
use target::semantics::concrete::{Abandoned, Bus, Processor};

use super::{Case, Line, Planner, SCRATCH_WORDS, Start};
use crate::random::Random;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stray {
    /// With the size, and the number of accesses before it.
    Access {
        address: u64,
        size: u64,
        earlier: u32,
    },
    Jump(u64),
    Fault,
}

/// What a case cannot know.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub label: u64,
    /// For the bits of the CPU that it does not set.
    pub seed: u64,
    pub undefined_bit: bool,
}

pub(super) const USUAL: Setting = Setting { label: 0x140, seed: 1, undefined_bit: false };

#[derive(PartialEq, Eq)]
pub(super) struct Outcome {
    pub registers: Vec<Wide>,
    pub scratch: Scratch,
}

#[derive(PartialEq, Eq)]
pub(super) struct Scratch {
    origin: u64,
    bytes: Vec<u8>,
    is_big_endian: bool,
    word: target::Word,
    pub accesses: u32,
}

impl Scratch {
    /// The bytes of an access, least significant first.
    fn reach(&mut self, address: u64, size: u64) -> Result<Vec<&mut u8>, Stray> {
        let (offset, earlier) =
            ((address.wrapping_sub(self.origin) as usize).saturating_mul(self.word.bytes() as usize), self.accesses);
        let bytes = self.bytes.get_mut(offset..offset.saturating_add(size as usize));
        let size = self.word.count(size);
        let bytes = bytes.filter(|_| address.is_multiple_of(size)).ok_or(Stray::Access { address, size, earlier })?;
        self.accesses += 1;
        Ok(if self.is_big_endian { bytes.iter_mut().rev().collect() } else { bytes.iter_mut().collect() })
    }
}

impl Bus for Scratch {
    type Fault = Stray;

    fn load(&mut self, space: Space, address: u64, bits: u32) -> Result<Wide, Stray> {
        let bytes =
            if space == Space::Data { self.reach(address, (bits / 8).into())? } else { return Err(Stray::Fault) };
        let word = |bytes: &[&mut u8]| bytes.iter().rev().fold(0, |high, byte| high << 8 | u64::from(**byte));
        Ok(Wide::from_words(bits, bytes.chunks(8).map(word)))
    }

    fn store(&mut self, address: u64, value: &Wide) -> Result<(), Stray> {
        self.reach(address, (value.bits() / 8).into())?
            .into_iter()
            .zip(value.bytes())
            .for_each(|(to, byte)| *to = byte);
        Ok(())
    }
}

impl Planner<'_> {
    pub(super) fn trial(&self, case: &Case, setting: Setting) -> Result<Outcome, Stray> {
        let (target, bits) = (self.target, self.target.pointer_bits);
        let value = |start: &Start, bits| match *start {
            Start::Number(ref number) => number.zero_extended(bits),
            Start::Label(more) => Wide::from_words(bits, [setting.label.wrapping_add_signed(more)]),
        };
        let (mut processor, mut random) =
            (Processor::new(target, target.layout(), self.features), Random(setting.seed));
        processor.undefined_bit = setting.undefined_bit;
        for cell in &mut processor.cells {
            *cell = Wide::from_words(cell.bits(), std::iter::repeat_with(|| random.next()));
        }
        for (reg, start) in &case.registers {
            processor.set_register(*reg, &value(start, target.register_bits(*reg)));
        }
        let bytes = vec![0; (SCRATCH_WORDS * u64::from(bits / 8)) as usize];
        let mut scratch = Scratch {
            origin: self.scratch,
            bytes,
            is_big_endian: target.is_big_endian,
            word: target.addressing.data_word,
            accesses: 0,
        };
        let first = value(&case.scratch.0, bits).low_u128() as u64;
        for index in 0..SCRATCH_WORDS {
            let word = Wide::from_words(bits, [first.wrapping_add(index.wrapping_mul(case.scratch.1))]);
            scratch.store(self.scratch + index * u64::from(target.pointer_words()), &word)?;
        }
        scratch.accesses = 0;
        let mut has_jumped = false;
        for (part, lines) in case.parts.iter().enumerate() {
            for line in lines {
                if part == 2 || !has_jumped {
                    has_jumped = self.execute(line, setting.label, &mut processor, &mut scratch)?;
                }
            }
        }
        Ok(Outcome { registers: case.registers.iter().map(|&(reg, _)| processor.register(reg)).collect(), scratch })
    }

    /// Says whether it jumps to the label.
    fn execute(
        &self,
        line: &Line,
        label: u64,
        processor: &mut Processor<'_>,
        bus: &mut Scratch,
    ) -> Result<bool, Stray> {
        let argument = |(at, operand): (usize, &Operand)| match *operand {
            _ if line.label == Some(at) => Argument::Number(label as i64),
            Operand::Reg(reg) => Argument::Register(reg),
            number => Argument::Number(number.as_constant().unwrap_or(0)),
        };
        let arguments: Vec<_> = line.inst.operands.iter().enumerate().map(argument).collect();
        let (opcode, end) = (line.inst.opcode, (label - 0x10) & low_mask(self.target.pointer_bits));
        let decoded = Decoded { opcode, arguments: &arguments, address: end - 4, end };
        match processor.execute(self.target.semantics.of(opcode).ok_or(Stray::Fault)?, decoded, end, bus) {
            Ok(next) if next == end || next == label => Ok(next == label),
            Ok(next) => Err(Stray::Jump(next)),
            Err(Abandoned::Access(stray)) => Err(stray),
            Err(_) => Err(Stray::Fault),
        }
    }
}
