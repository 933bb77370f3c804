//! `.cfi_*` directives to call-frame instructions.

use gimli::constants as dw;
use target::Target;
use target::object::UnwindFormat;

use super::{Outcome, Position, leb128};
use crate::origin::Origin;
use crate::resolve::Spot;
use crate::{Cfi, Symbol};

/// What frames must have in common to share a CIE. Each pointer comes with its encoding.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct FrameHead {
    pub personality: Option<(u8, Symbol)>,
    pub lsda_encoding: Option<u8>,
    pub is_signal_frame: bool,
    /// Whether it starts without any rules.
    pub is_simple: bool,
    pub return_column: Option<u8>,
}

/// The unwind rules of one function.
#[derive(Clone, Default)]
pub(crate) struct Frame {
    pub head: FrameHead,
    pub sections: crate::directive::FrameSections,
    pub lsda: Symbol,
    pub start: Spot,
    pub size: u64,
    pub program: Vec<u8>,
    pub origin: Origin,
}

#[derive(Default)]
pub(super) struct Recorder {
    /// Each with the index of its first mark.
    frames: Vec<(Frame, usize)>,
    is_open: bool,
    /// Where each directive stands, and the length of `program` after it.
    marks: Vec<(Position, usize)>,
    program: Vec<u8>,
    cfa_offset: i64,
    remembered: Vec<i64>,
    sections: crate::directive::FrameSections,
}

impl Recorder {
    pub fn clear(&mut self) {
        self.frames.clear();
        self.marks.clear();
        self.program.clear();
        (self.is_open, self.sections) = Default::default();
    }

    pub fn record(&mut self, target: &Target, rule: Cfi<'_>, here: Position, origin: Origin) -> Outcome {
        if let Cfi::Sections(sections) = rule {
            self.sections = sections;
            return Ok(());
        }
        let format = target
            .object
            .unwind
            .ok_or("the description has no DWARF numbers for the stack pointer and the return address")?;
        if let Cfi::StartProc | Cfi::StartSimple = rule {
            let head = FrameHead { is_simple: rule == Cfi::StartSimple, ..FrameHead::default() };
            if std::mem::replace(&mut self.is_open, true) {
                return Err("the previous `.cfi_startproc` has no `.cfi_endproc`".into());
            }
            self.frames.push((Frame { head, origin, sections: self.sections, ..Frame::default() }, self.marks.len()));
            (self.cfa_offset, self.remembered) = (if head.is_simple { 0 } else { format.pushed.into() }, Vec::new());
        }
        let (frame, first) = self.frames.last_mut().filter(|_| self.is_open).ok_or("no `.cfi_startproc` is open")?;
        if self.marks.get(*first).is_some_and(|(start, _)| start.chunk != here.chunk) {
            return Err("the `.cfi_startproc` is in another section".into());
        }
        match rule {
            Cfi::EndProc => self.is_open = false,
            Cfi::Personality(encoding, symbol) => frame.head.personality = Some((encoding, symbol)),
            Cfi::Lsda(encoding, symbol) => (frame.head.lsda_encoding, frame.lsda) = (Some(encoding), symbol),
            Cfi::SignalFrame => frame.head.is_signal_frame = true,
            Cfi::ReturnColumn(reg) => {
                frame.head.return_column = Some(reg.try_into().map_err(|_| "the column must be below 256")?)
            }
            _ => self.encode(format, rule)?,
        }
        self.marks.push((here, self.program.len()));
        Ok(())
    }

    fn put(&mut self, opcode: dw::DwCfa, operands: &[i64]) {
        self.program.push(opcode.0);
        operands.iter().for_each(|&operand| leb128(operand, false, 0, &mut self.program));
    }

    fn put_factored(&mut self, opcode: dw::DwCfa, operands: &[i64], slots: i64) {
        self.put(opcode, operands);
        leb128(slots, true, 0, &mut self.program);
    }

    fn encode(&mut self, format: UnwindFormat, rule: Cfi<'_>) -> Outcome {
        match rule {
            Cfi::DefCfa(reg, offset @ ..0) => {
                self.cfa_offset = offset;
                self.put_factored(dw::DW_CFA_def_cfa_sf, &[reg.into()], slots(format, offset)?);
            }
            Cfi::DefCfaOffset(offset @ ..0) => {
                self.cfa_offset = offset;
                self.put_factored(dw::DW_CFA_def_cfa_offset_sf, &[], slots(format, offset)?);
            }
            Cfi::ValOffset(reg, offset) => {
                self.put_factored(dw::DW_CFA_val_offset_sf, &[reg.into()], slots(format, offset)?)
            }
            Cfi::DefCfa(reg, offset) => {
                self.cfa_offset = offset;
                self.put(dw::DW_CFA_def_cfa, &[reg.into(), offset]);
            }
            Cfi::DefCfaOffset(offset) => {
                self.cfa_offset = offset;
                self.put(dw::DW_CFA_def_cfa_offset, &[offset]);
            }
            Cfi::AdjustCfaOffset(by) => self.encode(format, Cfi::DefCfaOffset(self.cfa_offset.wrapping_add(by)))?,
            Cfi::DefCfaRegister(reg) => self.put(dw::DW_CFA_def_cfa_register, &[reg.into()]),
            Cfi::RelOffset(reg, offset) => {
                self.encode(format, Cfi::Offset(reg, offset.wrapping_sub(self.cfa_offset)))?
            }
            Cfi::Offset(reg, offset) => match slots(format, offset)? {
                slots @ 0.. if reg < 64 => self.put(dw::DwCfa(dw::DW_CFA_offset.0 | reg as u8), &[slots]),
                slots => self.put_factored(dw::DW_CFA_offset_extended_sf, &[reg.into()], slots),
            },
            Cfi::Register(reg, holder) => self.put(dw::DW_CFA_register, &[reg.into(), holder.into()]),
            Cfi::Restore(reg @ ..64) => self.program.push(dw::DW_CFA_restore.0 | reg as u8),
            Cfi::Restore(reg) => self.put(dw::DW_CFA_restore_extended, &[reg.into()]),
            Cfi::SameValue(reg) => self.put(dw::DW_CFA_same_value, &[reg.into()]),
            Cfi::Undefined(reg) => self.put(dw::DW_CFA_undefined, &[reg.into()]),
            Cfi::RememberState => {
                self.remembered.push(self.cfa_offset);
                self.put(dw::DW_CFA_remember_state, &[]);
            }
            Cfi::RestoreState => {
                self.cfa_offset = self.remembered.pop().ok_or("no state was remembered")?;
                self.put(dw::DW_CFA_restore_state, &[]);
            }
            // Its number is that of an older rule, which no CPU with signatures has a use for.
            Cfi::NegateReturnState => self.program.push(dw::DW_CFA_GNU_window_save.0),
            Cfi::Escape(bytes) => self.program.extend(bytes),
            Cfi::Sections(_)
            | Cfi::StartProc
            | Cfi::EndProc
            | Cfi::Personality(..)
            | Cfi::Lsda(..)
            | Cfi::SignalFrame => {}
            Cfi::StartSimple | Cfi::ReturnColumn(_) => {}
        }
        Ok(())
    }

    /// The frames, with the distances between their rules filled in.
    pub fn finish(&self, target: &Target, locate: impl Fn(Position) -> Spot) -> Result<Vec<Frame>, (Origin, String)> {
        if let Some((frame, _)) = self.frames.last().filter(|_| self.is_open) {
            return Err((frame.origin, "this `.cfi_startproc` has no `.cfi_endproc`".into()));
        }
        let ends = self.frames.iter().skip(1).map(|&(_, first)| first).chain([self.marks.len()]);
        let complete = |((frame, first), end): (&(Frame, usize), usize)| {
            let marks = &self.marks[*first..end];
            let (start, mut program) = (locate(marks[0].0), Vec::new());
            let mut reached = start.offset;
            for pair in marks.windows(2).filter(|pair| pair[0].1 != pair[1].1) {
                let offset = locate(pair[1].0).offset;
                advance(offset - std::mem::replace(&mut reached, offset), target.is_big_endian, &mut program);
                program.extend(&self.program[pair[0].1..pair[1].1]);
            }
            Frame { start, size: locate(marks[marks.len() - 1].0).offset - start.offset, program, ..frame.clone() }
        };
        Ok(self.frames.iter().zip(ends).map(complete).collect())
    }
}

impl Frame {
    /// The rules that hold at the first instruction of every function.
    pub fn initial_program(format: UnwindFormat) -> Outcome<Vec<u8>> {
        let mut recorder = Recorder::default();
        recorder.encode(format, Cfi::DefCfa(format.stack_pointer, format.pushed.into()))?;
        if format.pushed > 0 {
            recorder.encode(format, Cfi::Offset(format.return_column, -i64::from(format.pushed)))?;
        }
        Ok(recorder.program)
    }
}

/// An offset as the table counts it: in slots, downwards.
fn slots(format: UnwindFormat, offset: i64) -> Outcome<i64> {
    let size = i64::from(format.slot_size);
    if offset % size == 0 {
        Ok((offset / size).wrapping_neg())
    } else {
        Err(format!("this offset must be a multiple of {size}"))
    }
}

fn advance(distance: u64, is_big_endian: bool, program: &mut Vec<u8>) {
    let (opcode, size) = match distance {
        0 => return,
        1..64 => (dw::DW_CFA_advance_loc.0 | distance as u8, 0),
        64..0x100 => (dw::DW_CFA_advance_loc1.0, 1),
        0x100..0x1_0000 => (dw::DW_CFA_advance_loc2.0, 2),
        _ => (dw::DW_CFA_advance_loc4.0, 4),
    };
    program.push(opcode);
    crate::push_word(distance, size, is_big_endian, program);
}
