//! Copies, spills and reloads, and how they reach far into the frame.

use target::Reg;
use target::frame::Purpose;

use super::Operand;
use super::writer::Writer;
use crate::function::Outcome;

/// The last items of the listing, which move a base register back by `amount`.
#[derive(Clone, Copy)]
pub struct Displacement {
    items: (usize, usize),
    base: Reg,
    amount: i64,
}

impl Writer<'_> {
    /// The operand for a distance in the frame. Those count bytes, and instructions count addresses.
    #[inline]
    pub fn distance(&self, bytes: i64) -> Operand {
        Operand::Imm(bytes >> self.word_shift)
    }

    pub fn copy(&mut self, to: Reg, from: Reg, size: u32) -> Outcome {
        if self.attempt_sized(Purpose::Copy, size, &[Operand::Reg(to), Operand::Reg(from)])? {
            return Ok(());
        }
        let registers = &self.target.registers;
        if let (Some(to), Some(from), 2..) = (registers.halves(to), registers.halves(from), size) {
            let order = if to[0] == from[1] { [1, 0] } else { [0, 1] };
            return order.into_iter().try_for_each(|half| self.copy(to[half], from[half], size / 2));
        }
        let [to, from] = [to, from].map(|reg| &registers[reg].name);
        let size = target::scalable_bytes(size).map_or(size.to_string(), |bytes| format!("`vscale` times {bytes}"));
        Err(self.lacks(format_args!("`CopyRegister` for {size} bytes from `{from}` to `{to}`")))
    }

    /// Spills or reloads `size` bytes of `reg`.
    pub fn access(&mut self, purpose: Purpose, reg: Reg, size: u32, (base, offset): (Reg, i64)) -> Outcome {
        let access = |writer: &mut Self, base, offset| writer.attempt_access(purpose, reg, size, (base, offset));
        let is_done = access(self, base, offset)?
            || if self.must_displace(base) {
                self.displaced(base, offset, |writer, rest| access(writer, base, rest))?
            } else {
                let address =
                    self.address_in(if purpose == Purpose::Reload { reg } else { Reg::NONE }, base, offset)?;
                access(self, address, 0)?
            };
        let class = if purpose == Purpose::Spill { "SpillRegister" } else { "ReloadRegister" };
        let name = &self.target.registers[reg].name;
        if is_done { Ok(()) } else { Err(self.lacks(format_args!("`{class}` for {size} bytes of `{name}`"))) }
    }

    /// A pair goes half by half, unless it has a sequence of its own.
    fn attempt_access(&mut self, purpose: Purpose, reg: Reg, size: u32, (base, offset): (Reg, i64)) -> Outcome<bool> {
        if self.attempt_sized(purpose, size, &[Operand::Reg(reg), Operand::Reg(base), self.distance(offset)])? {
            return Ok(true);
        }
        let Some([mut first, mut second]) = self.target.registers.halves(reg).filter(|_| size > 1) else {
            return Ok(false);
        };
        if self.target.is_big_endian {
            (first, second) = (second, first);
        }
        let (mark, size) = (self.mark(), size / 2);
        let is_done = self.attempt_access(purpose, first, size, (base, offset))?
            && self.attempt_access(purpose, second, size, (base, offset + i64::from(size)))?;
        if !is_done {
            self.go_back(mark);
        }
        Ok(is_done)
    }

    /// Whether what is too far from `base` is reached by moving that, for lack of a scratch register.
    pub fn must_displace(&self, base: Reg) -> bool {
        self.scratch == Reg::NONE && base != Reg::NONE && base == self.target.frame.layout.base_pointer
    }

    /// Moves `base` towards `offset` while `access` runs, which gets the rest of the way and says whether that is
    /// near enough. Neighbouring accesses share one move there and one back.
    pub fn displaced(
        &mut self,
        base: Reg,
        offset: i64,
        access: impl Fn(&mut Self, i64) -> Outcome<bool>,
    ) -> Outcome<bool> {
        let last =
            self.displacement.take().filter(|last| last.base == base && last.items.1 == self.listing.items.len());
        last.iter().for_each(|last| self.listing.items.truncate(last.items.0));
        let mut amount = last.map_or(0, |last| last.amount);
        let mut is_done = amount != 0 && access(self, offset - amount)?;
        if !is_done {
            self.add_immediate(base, base, offset - amount)?;
            amount = offset;
            is_done = access(self, 0)?;
        }
        let start = self.listing.items.len();
        self.add_immediate(base, base, -amount)?;
        self.displacement = Some(Displacement { items: (start, self.listing.items.len()), base, amount });
        Ok(is_done)
    }
}
