//! Reaching the part of the frame whose size grows with `vscale`.

use target::frame::{Purpose, Sequence, Source, Step};
use target::{Reg, scalable_bytes};

use super::Operand;
use super::writer::Writer;
use crate::function::Outcome;

/// How many additions may make up one that no sequence takes.
const MOST_ADDITIONS: usize = 1024;

/// `base` plus `offset`, plus `scaled` times `vscale`.
#[derive(Clone, Copy, Debug)]
pub struct ScalableAddress {
    pub base: Reg,
    pub offset: i64,
    pub scaled: i64,
}

impl Writer<'_> {
    pub fn scratch_for_scalable(&mut self) -> Outcome<Reg> {
        self.take_scratch().ok_or_else(|| self.lacks("`ScratchRegister`, which a frame with scalable vectors needs"))
    }

    /// Sets `to` to `from` plus `amount` times `vscale`, in the largest steps that the description has.
    pub fn add_scalable(&mut self, to: Reg, mut from: Reg, mut amount: i64) -> Outcome {
        let target = self.target;
        let unit = |sequence: &Sequence| i64::from(target.registers[sequence.classes[0]].spill_size);
        for _ in 0..MOST_ADDITIONS {
            if amount == 0 {
                return self.add_immediate(to, from, 0);
            }
            let mut sequences: Vec<_> = target.frame.sequences(Purpose::AddScalable).iter().collect();
            sequences.sort_by_key(|sequence| (amount % unit(sequence) != 0, -unit(sequence)));
            let mut added = 0;
            for sequence in sequences {
                let mut count = amount / unit(sequence);
                while added == 0 && count != 0 {
                    if self.instantiate(sequence, &[Operand::Reg(to), Operand::Reg(from), Operand::Imm(count)])? {
                        added = count * unit(sequence);
                    }
                    count = count.signum() * (count.unsigned_abs().next_power_of_two() / 2) as i64;
                }
            }
            if added == 0 {
                break;
            }
            (from, amount) = (to, amount - added);
        }
        Err(self.lacks(format_args!("`AddScalable` that adds {amount} times `vscale`")))
    }

    /// Computes the address into the scratch register, and gives that.
    pub fn scalable_address(&mut self, address: ScalableAddress) -> Outcome<Reg> {
        let scratch = self.scratch_for_scalable()?;
        self.add_scalable(scratch, address.base, address.scaled)?;
        // What is added next must not pass through the scratch register.
        let usual = std::mem::replace(&mut self.scratch, Reg::NONE);
        let outcome = self.add_immediate(scratch, scratch, address.offset);
        self.scratch = usual;
        outcome.map(|()| scratch)
    }

    /// Spills or reloads a register. `size` is as the allocator has it.
    pub fn access_scalable(&mut self, purpose: Purpose, reg: Reg, size: u32, address: ScalableAddress) -> Outcome {
        let unit = scalable_bytes(size).map(i64::from).filter(|unit| address.scaled % unit == 0);
        if let Some(unit) = unit.filter(|_| self.takes_scalable_offsets(purpose)) {
            let mark = self.mark();
            let base = if address.offset == 0 {
                address.base
            } else {
                self.address_in(Reg::NONE, address.base, address.offset)?
            };
            let parameters = [Operand::Reg(reg), Operand::Reg(base), Operand::Imm(address.scaled / unit)];
            if self.attempt_sized(purpose, size, &parameters)? {
                return Ok(());
            }
            self.go_back(mark);
        }
        let base = self.scalable_address(address)?;
        self.access(purpose, reg, size, (base, 0))
    }

    /// Whether all sequences for scalable registers name their `$offset`.
    fn takes_scalable_offsets(&self, purpose: Purpose) -> bool {
        let (frame, registers) = (&self.target.frame, &self.target.registers);
        let names_offset = |step: &Step| {
            matches!(step, Step::Inst { arguments, .. }
                if arguments.of(&frame.arguments).iter().any(|it| it.source == Source::Parameter(2)))
        };
        let mut sequences = frame.sequences(purpose).iter().filter(|it| registers[it.classes[0]].is_scalable);
        sequences.all(|sequence| sequence.steps.of(&frame.steps).iter().any(names_offset))
    }
}
