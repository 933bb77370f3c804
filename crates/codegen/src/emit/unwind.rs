//! Tells the unwinder about the frame.

use mc::{Cfi, Directive};
use target::{Reg, Target};

use super::Emitter;
use crate::function::Outcome;
use crate::lir::Unwind;

/// What the unwinder has been told.
#[derive(Clone, Copy)]
pub struct Described {
    top: (Reg, i64),
    /// `None` if only some of the registers are in their slots.
    has_saves: Option<bool>,
    is_signed: bool,
}

pub fn on_entry(target: &Target) -> Described {
    let layout = &target.frame.layout;
    Described { top: (layout.stack_pointer, layout.pushed_by_call.into()), has_saves: Some(false), is_signed: false }
}

impl Emitter<'_, '_> {
    pub(super) fn cfi(&mut self, rule: Cfi) -> Outcome {
        if self.has_unwind_table { self.directive(Directive::Cfi(rule)) } else { Ok(()) }
    }

    /// Brings the unwinder up to date at the start of a block, since it reads the code in order.
    pub(super) fn describe(&mut self, has_frame: bool) -> Outcome {
        let (base, offset) = if has_frame { self.frame.top(self.target) } else { on_entry(self.target).top };
        self.unwind(Unwind::Top(base, offset))?;
        self.note_signature(has_frame && self.frame.signs_return)?;
        if self.described.has_saves != Some(has_frame) {
            for saved in &self.frame.saved {
                self.unwind(if has_frame {
                    Unwind::Saved(saved.reg, saved.offset)
                } else {
                    Unwind::Restored(saved.reg)
                })?;
            }
            self.described.has_saves = Some(has_frame);
        }
        Ok(())
    }

    fn note_signature(&mut self, is_signed: bool) -> Outcome {
        let is_known = std::mem::replace(&mut self.described.is_signed, is_signed) == is_signed;
        if is_known { Ok(()) } else { self.cfi(Cfi::NegateReturnState) }
    }

    pub(super) fn unwind(&mut self, rule: Unwind) -> Outcome {
        let reg = match rule {
            Unwind::Top(reg, _) | Unwind::Saved(reg, _) | Unwind::Restored(reg) => reg,
            Unwind::Signed(is_signed) => return self.note_signature(is_signed),
        };
        let Some(number) = self.target.registers.list.get(reg).and_then(|register| register.dwarf) else {
            return Ok(());
        };
        let shift = self.writer.word_shift;
        match rule {
            Unwind::Saved(_, offset) => {
                self.described.has_saves = Some(true);
                self.cfi(Cfi::Offset(number, offset >> shift))
            }
            Unwind::Restored(_) => {
                self.described.has_saves = None;
                self.cfi(Cfi::Restore(number))
            }
            Unwind::Signed(_) => Ok(()),
            Unwind::Top(_, offset) => match std::mem::replace(&mut self.described.top, (reg, offset)) {
                known if known == (reg, offset) => Ok(()),
                (known, _) if known == reg => self.cfi(Cfi::DefCfaOffset(offset >> shift)),
                (_, known) if known == offset => self.cfi(Cfi::DefCfaRegister(number)),
                _ => self.cfi(Cfi::DefCfa(number, offset >> shift)),
            },
        }
    }
}
