//! Gives instructions their final operands: registers by name, and addresses in the frame.

use base::Slice;
use regalloc::Location;
use target::{InstFlags, Opcode, Reg};

use super::Rewriter;
use crate::function::Outcome;
use crate::lir::writer::{Operands, fit};
use crate::lir::{Cause, Item, Link, Operand};
use crate::mir::Input;
use crate::mir::{self, Inst};

impl Rewriter<'_, '_> {
    pub(super) fn write_copy(&mut self, inst: &Inst, location: impl Fn(usize) -> Location) -> Outcome {
        let Input { target, function, .. } = self.input;
        let mut size = u32::MAX;
        let [to, from] = [0, 1].map(|position| {
            let index = inst.operands.start as usize + position;
            match function.operands[index] {
                mir::Operand::Virtual(mention)
                    if mention.half != mir::Half::Whole
                        && let Location::Reg(place) = location(index) =>
                {
                    let half = self.places.register(self.places.half(place, mention.half));
                    size = size.min(target.register_bits(half).div_ceil(8));
                    half
                }
                mir::Operand::Virtual(mention) if let Location::Reg(place) = location(index) => {
                    let class = self.places.storage(regalloc::Class(function.classes[mention.vreg].0));
                    size = size.min(target.registers[class].size());
                    self.name(place, class)
                }
                mir::Operand::Reg(reg) => reg,
                _ => Reg::NONE,
            }
        });
        if to == Reg::NONE || from == Reg::NONE {
            return Err(self.writer.lacks("way to copy anything but a register"));
        }
        let low = |reg| target.registers.parts(reg).first().filter(|part| part.offset == 0).map(|part| part.reg);
        let is_within = |inner, outer| std::iter::successors(Some(outer), |&reg| low(reg)).any(|reg| reg == inner);
        if is_within(to, from) || is_within(from, to) {
            return Ok(());
        }
        self.writer.copy(to, from, if size == u32::MAX { target.pointer_bits / 8 } else { size })
    }

    pub(super) fn write_asm(&mut self, inst: &Inst) {
        let function = self.input.function;
        let start = self.writer.listing.operands.len();
        let mut frame_offset = 0;
        for index in inst.operands.range() {
            let operand = match function.operands[index] {
                mir::Operand::Virtual(mention) if let Location::Reg(place) = self.allocated.location(index) => {
                    let class = mention.class.some().unwrap_or(function.classes[mention.vreg]);
                    Some(Operand::Reg(mention.fixed.some().unwrap_or_else(|| self.name(place, class))))
                }
                mir::Operand::Frame(object) => {
                    let base;
                    (base, frame_offset) = self.frame.object(self.input, object);
                    Some(Operand::Reg(base))
                }
                mir::Operand::Imm(value) => {
                    Some(Operand::Imm(value.wrapping_add(std::mem::take(&mut frame_offset) >> self.writer.word_shift)))
                }
                mir::Operand::Virtual(_) => unreachable!("the operands of assembly are in registers"),
                ref other => self.plain_operand(other),
            };
            self.writer.listing.operands.extend(operand);
        }
        let operands = Slice::since(start, &self.writer.listing.operands);
        self.writer.point = self.writer.point.during();
        self.writer.push(Item::Asm(self.writer.stamped(Opcode::NONE, operands)));
    }

    /// An operand that needs neither the allocation nor the frame.
    #[inline]
    pub(super) fn plain_operand(&self, operand: &mir::Operand) -> Option<Operand> {
        Some(match *operand {
            mir::Operand::Reg(reg) => Operand::Reg(reg),
            mir::Operand::Imm(value) => Operand::Imm(value),
            mir::Operand::Address { address, modifier, offset } => {
                Operand::Symbolic { link: Link::Address(address), modifier, offset }
            }
            mir::Operand::Successor(position) => {
                Link::Edge(self.input.function.blocks[self.block].edges.start + position).into()
            }
            mir::Operand::Virtual(_)
            | mir::Operand::Frame(_)
            | mir::Operand::Rise(_)
            | mir::Operand::Clobbers(_)
            | mir::Operand::Clobber(_) => return None,
        })
    }

    #[inline]
    pub(super) fn write_target(&mut self, inst: &Inst, location: impl Fn(usize) -> Location) -> Outcome {
        let start = self.writer.listing.operands.len();
        if self.write_plain(inst, &location).is_some() {
            return Ok(());
        }
        self.writer.listing.operands.truncate(start);
        self.write_in_steps(inst, &location)
    }

    /// Most instructions are real ones, and reach nothing in the frame. Their operands go straight to the listing.
    #[inline]
    fn write_plain(&mut self, inst: &Inst, location: impl Fn(usize) -> Location) -> Option<()> {
        let Input { target, function, .. } = self.input;
        (!target.instructions.is(inst.opcode, InstFlags::PSEUDO)).then_some(())?;
        let (slots, start) = (target.instructions.slots(inst.opcode), self.writer.listing.operands.len());
        for ((index, operand), slot) in inst.operands.range().zip(function.operands_of(inst)).zip(slots) {
            let operand = match operand {
                mir::Operand::Virtual(mention) => Operand::Reg(self.register(index, mention, slot, &location).ok()?),
                other => self.plain_operand(other)?,
            };
            self.writer.listing.operands.push(operand);
        }
        self.writer.append(inst.opcode, Slice::since(start, &self.writer.listing.operands));
        Some(())
    }

    /// The register of the virtual operand with this index, or else the slot that it is in.
    #[inline]
    fn register(
        &self,
        index: usize,
        mention: &mir::Virtual,
        slot: &target::Slot,
        location: impl Fn(usize) -> Location,
    ) -> Result<Reg, regalloc::Slot> {
        self.allocated.original(index, mention.vreg).map(Ok).unwrap_or_else(|| match location(index) {
            Location::Reg(place) => Ok(self.name(self.places.half(place, mention.half), slot.class)),
            Location::Slot(home) => Err(home),
            Location::Nowhere => unreachable!("only a constant can be dropped"),
        })
    }

    #[inline(never)]
    fn write_in_steps(&mut self, inst: &Inst, location: &dyn Fn(usize) -> Location) -> Outcome {
        let Input { target, function, .. } = self.input;
        let mut operands = Operands::new();
        // The operands that are in the frame, each with its offset from the base register that stands for it.
        let mut in_frame = smallvec::SmallVec::<[(usize, i64); 2]>::new();
        let mut spilled = None;
        for (position, slot) in target.instructions.slots(inst.opcode).iter().enumerate() {
            let index = inst.operands.start as usize + position;
            operands.push(match &function.operands[index] {
                mir::Operand::Virtual(mention) => {
                    let reg = self.register(index, mention, slot, location);
                    spilled = spilled.or(reg.err().map(|home| (position, home)));
                    Operand::Reg(reg.unwrap_or(Reg::NONE))
                }
                &mir::Operand::Frame(object) if let Some(address) = self.frame.scalable_object(object) => {
                    let cause = std::mem::replace(&mut self.writer.cause, Cause::FrameAddress);
                    let base = self.writer.scalable_address(address)?;
                    self.writer.cause = cause;
                    in_frame.push((position, 0));
                    Operand::Reg(base)
                }
                &mir::Operand::Frame(object) => {
                    let (base, offset) = self.frame.object(self.input, object);
                    in_frame.push((position, offset));
                    Operand::Reg(base)
                }
                other => self.plain_operand(other).expect("clobbers come after the operands of the record"),
            });
        }
        if let (&[(position, offset)], false) = (&in_frame[..], inst.is_glued)
            && self.write_displaced(inst.opcode, &operands, position, offset)?
        {
            return Ok(());
        }
        let mut opcode = inst.opcode;
        for &(position, offset) in &in_frame {
            opcode = self.form_that_reaches(opcode, &operands, position, offset);
            self.reach(opcode, &mut operands, position, offset)?;
        }
        let Some((position, home)) = spilled else { return self.writer.inst(opcode, &operands) };
        let opcode = self.fold(inst.opcode, &mut operands, position, self.frame.slot(target, home))?;
        self.writer.inst(opcode, &operands)
    }

    /// An instruction that does the same as `opcode`, and holds `offset` more than its address has if any does.
    fn form_that_reaches(&self, opcode: Opcode, operands: &Operands, position: usize, offset: i64) -> Opcode {
        let target = self.input.target;
        let (Some(access), Some(&Operand::Imm(own))) = (target.frame.accesses.of(opcode), operands.get(position + 1))
        else {
            return opcode;
        };
        let holds = |&form: &Opcode| target.operand(form, position + 1).fits(offset.wrapping_add(own));
        access.forms.iter().copied().find(holds).unwrap_or(opcode)
    }

    /// Writes an instruction whose address at `position` is too far from a base that can be moved, if it is such a one.
    fn write_displaced(&mut self, opcode: Opcode, operands: &Operands, position: usize, offset: i64) -> Outcome<bool> {
        let target = self.input.target;
        let [Operand::Reg(base), Operand::Imm(own), ..] = operands[position..] else { return Ok(false) };
        let shift = self.writer.word_shift;
        let (own, fitted) =
            (own << shift, |offset: i64| fit(target, opcode, position + 1, Operand::Imm(offset >> shift)));
        if !self.writer.must_displace(base) || fitted(offset.wrapping_add(own)).is_some() {
            return Ok(false);
        }
        self.writer.displaced(base, offset.wrapping_add(own), |writer, rest| {
            let Some(rest) = fitted(rest) else { return Ok(false) };
            let mut operands = operands.clone();
            let Some(base) = fit(target, opcode, position, operands[position]) else { return Ok(false) };
            (operands[position], operands[position + 1]) = (base, rest);
            writer.inst(opcode, &operands).map(|()| true)
        })
    }

    /// Turns the operand at `position` into an address, and returns the instruction that takes it.
    fn fold(
        &mut self,
        opcode: Opcode,
        operands: &mut Operands,
        position: usize,
        (base, offset): (Reg, i64),
    ) -> Outcome<Opcode> {
        let target = self.input.target;
        let form = self.places.memory_form(opcode, position).expect("only operands with a memory form get slots");
        if let Some(tied) = target.instructions.slots(opcode)[position].tied_to {
            operands.remove(tied.into());
        }
        operands[position] = Operand::Reg(base);
        for part in position + 1..position + usize::from(form.length) {
            let default = target.operand(form.memory, part).immediate().map(|immediate| immediate.default);
            operands.insert(part, default.map_or(Operand::Reg(Reg::NONE), Operand::Imm));
        }
        self.reach(form.memory, operands, position, offset)?;
        Ok(form.memory)
    }

    /// Adds `offset` to the address whose base is at `position`, through another register if it does not fit.
    fn reach(&mut self, opcode: Opcode, operands: &mut Operands, position: usize, mut offset: i64) -> Outcome {
        let target = self.input.target;
        let Operand::Reg(base) = operands[position] else { unreachable!("an object is reached from a register") };
        let base = base.some().ok_or_else(|| self.writer.lacks("`FrameLayout`, which this function needs"))?;
        let near = fit(target, opcode, position, operands[position]);
        if let Some(&Operand::Imm(own)) = operands.get(position + 1) {
            offset = offset.wrapping_add(own << self.writer.word_shift);
            if let (Some(base), Some(offset)) = (near, fit(target, opcode, position + 1, self.writer.distance(offset)))
            {
                (operands[position], operands[position + 1]) = (base, offset);
                return Ok(());
            }
            operands[position + 1] = Operand::Imm(0);
        } else if let (Some(base), 0) = (near, offset) {
            operands[position] = base;
            return Ok(());
        }
        let is_read = |reg| {
            operands[1..].iter().any(|other| matches!(*other, Operand::Reg(other) if other != Reg::NONE && target.registers.overlap(reg, other)))
        };
        let spare = match operands[0] {
            Operand::Reg(reg) if target.instructions.slots(opcode)[0].is_def && reg != Reg::NONE && !is_read(reg) => {
                reg
            }
            _ => Reg::NONE,
        };
        let cause = std::mem::replace(&mut self.writer.cause, Cause::FrameAddress);
        let address = Operand::Reg(self.writer.address_in(spare, base, offset)?);
        self.writer.cause = cause;
        let is_taken = |fitted: &Operand| self.is_scratch_reserved && operands[1..].contains(fitted);
        let fitted = fit(target, opcode, position, address).filter(|fitted| !is_taken(fitted));
        let name = target.opcode_name(opcode);
        operands[position] = fitted.ok_or_else(|| {
            self.writer.lacks(format_args!("register by which `{name}` can reach this far into the frame"))
        })?;
        Ok(())
    }
}
