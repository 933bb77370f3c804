//! The saves that take no room of their own among the others: a run of registers that one sequence stores, and those
//! that go to a static frame.

use regalloc::RegSet;
use target::frame::Purpose;
use target::{Modifier, Reg};

use super::{Frame, Owner, SavedRegister, size_of};
use crate::allocate::places::Places;
use crate::function::{AddressId, Outcome};
use crate::lir::writer::Writer;
use crate::lir::{Link, Operand};
use crate::mir::Input;

/// A run takes this many useful saves for each needless one.
const WORTH_A_NEEDLESS_SAVE: usize = 3;
/// A run needs a frame on the stack, which costs about as much as this many static saves.
const WORTH_A_STACK_FRAME: usize = 4;

/// Some of [`Frame::saved`], which the sequences with this number store and load.
#[derive(Clone, Copy)]
pub struct Run {
    pub number: u16,
    pub start: usize,
    pub count: usize,
}

impl Frame {
    /// Gathers the best run among the saves from `first` on, which are stored, at their end.
    pub(super) fn choose_run(&mut self, input: Input, places: &Places, first: usize) {
        let target = input.target;
        self.run = None;
        if target.frame.runs.is_empty() || !input.info.features.has(target.features.opt_size) {
            return;
        }
        let touched =
            |saves: &[SavedRegister]| saves.iter().fold(RegSet::EMPTY, |set, it| set | places.touched(it.reg));
        let (taken, wanted) = (touched(&self.saved[..first]) | places.reserved, &self.saved[first..]);
        let least = if input.info.static_frame.is_some() { WORTH_A_STACK_FRAME } else { 0 };
        let merit = |(number, run): (u16, &Vec<Reg>)| {
            let is_free = |reg: &Reg| input.info.preserved.contains(reg) && !places.touched(*reg).meets(taken);
            let is_there = |purpose| {
                target.frame.sequences(purpose).iter().any(|it| target.features.meets(input.info.features, it.requires))
            };
            let useful = wanted.iter().filter(|saved| run.contains(&saved.reg)).count();
            let merit = useful.checked_sub(WORTH_A_NEEDLESS_SAVE * (run.len() - useful))?;
            let is_fit =
                run.iter().all(is_free) && is_there(Purpose::SaveRun(number)) && is_there(Purpose::RestoreRun(number));
            (useful > least && is_fit).then_some((merit, useful, number))
        };
        let Some((.., number)) = (0..).zip(&target.frame.runs).filter_map(merit).max() else { return };
        let run = &target.frame.runs[usize::from(number)];
        self.saved.retain(|saved| !run.contains(&saved.reg));
        self.run = Some(Run { number, start: self.saved.len(), count: run.len() });
        self.saved.extend(run.iter().map(|&reg| SavedRegister { reg, size: size_of(target, reg), offset: 0 }));
    }

    /// Moves the saves from `first` on that are in no run to the static frame, if there is one.
    pub(super) fn choose_static_saves(&mut self, input: Input, first: usize) {
        self.static_saves.clear();
        let Some(frame) = input.info.static_frame else { return };
        let end = self.run.map_or(self.saved.len(), |run| run.start);
        self.static_size = frame.objects;
        for saved in self.saved.drain(first..end) {
            let align = saved.size.min(input.target.frame.layout.stack_alignment);
            let offset = self.static_size.take(saved.size.into(), align.into()) as i64;
            self.static_saves.push(SavedRegister { offset, ..saved });
        }
        self.run.iter_mut().for_each(|run| run.start = first);
    }

    /// Stores or loads those. Nothing that the function must preserve is saved yet, so there is no scratch register.
    pub(super) fn move_static_saves(&self, writer: &mut Writer, purpose: Purpose) -> Outcome {
        if self.static_saves.is_empty() {
            return Ok(());
        }
        let scratch = std::mem::replace(&mut writer.scratch, Reg::NONE);
        for saved in &self.static_saves {
            static_access(writer, purpose, saved.reg, saved.size, (self.static_address, saved.offset))?;
        }
        writer.scratch = scratch;
        Ok(())
    }

    /// Takes the slots out of the tenants of the stack frame, if there is a static one.
    pub(super) fn place_static_slots(&mut self) {
        if self.static_address.some().is_some() {
            for tenant in self.tenants.extract_if(.., |tenant| matches!(tenant.owner, Owner::Slot(_))) {
                let Owner::Slot(slot) = tenant.owner else { continue };
                self.slots[slot] = self.static_size.take(tenant.size, tenant.align) as i64;
            }
        }
    }

    /// The offset of a slot in the static frame, if there is one. It has all the slots then.
    #[inline]
    pub fn static_slot(&self, slot: regalloc::Slot) -> Option<i64> {
        self.static_address.some().map(|_| self.slots[slot])
    }
}

/// Spills or reloads `size` bytes of `reg` at a fixed address.
pub fn static_access(
    writer: &mut Writer,
    purpose: Purpose,
    reg: Reg,
    size: u32,
    (frame, offset): (AddressId, i64),
) -> Outcome {
    let fixed = if purpose == Purpose::Spill { Purpose::StaticSpill } else { Purpose::StaticReload };
    let address = Operand::Symbolic { link: Link::Address(frame), modifier: Modifier::NONE, offset };
    if writer.attempt_sized(fixed, size, &[Operand::Reg(reg), address])? {
        return Ok(());
    }
    let Some(mut halves) = writer.target.registers.halves(reg).filter(|_| size > 1) else {
        let name = &writer.target.registers[reg].name;
        return Err(writer.lacks(format_args!("`{fixed:?}` for {size} bytes of `{name}`")));
    };
    if writer.target.is_big_endian {
        halves.reverse();
    }
    static_access(writer, purpose, halves[0], size / 2, (frame, offset))?;
    static_access(writer, purpose, halves[1], size / 2, (frame, offset + i64::from(size / 2)))
}
