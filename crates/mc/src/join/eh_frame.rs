//! `.eh_frame`: a CIE for each kind of frame, and an FDE for each function.

use base::Result;
use gimli::constants as dw;
use target::object::UnwindFormat;

use super::Joiner;
use crate::draft::{Frame, FrameHead, leb128};
use crate::origin::Origin;
use crate::{Section, Symbol, push_word};

/// How an FDE gives its function.
const FUNCTION_ENCODING: u8 = dw::DW_EH_PE_pcrel.0 | dw::DW_EH_PE_sdata4.0;
/// The size of an entry's length, and of its link to a CIE. Entries are aligned to it.
const WORD: u64 = 4;

impl Joiner<'_> {
    pub(super) fn write_eh_frame(&mut self) -> Result<()> {
        // Its format counts bytes, so it cannot be loaded into words.
        self.frames.retain(|frame| !frame.sections.omits_eh_frame && self.target.addressing.data_word.is_byte());
        let Some(format) = self.target.object.unwind.filter(|_| !self.frames.is_empty()) else { return Ok(()) };
        let alignment = WORD.max(self.target.pointer_bytes().into());
        let section =
            self.add_contents(&crate::Contents { alignment, ..crate::Contents::new(Section::EH_FRAME) }).section;
        let mut known: Vec<(FrameHead, u64)> = Vec::new();
        let mut last = 0;
        for frame in std::mem::take(&mut self.frames) {
            if known.iter().all(|(head, _)| *head != frame.head) {
                known.push((frame.head, self.entry(section, |this| this.write_cie(section, format, &frame))?));
            }
            let cie = known.iter().find(|(head, _)| *head == frame.head).map_or(0, |&(_, cie)| cie);
            last = self.entry(section, |this| this.write_fde(section, cie, &frame))?;
        }
        // A gap before the next object's entries would read as the end of them all.
        self.close_entry(section, last, alignment);
        Ok(())
    }

    fn end_of(&self, section: u32) -> u64 {
        self.object.sections[section as usize].size
    }

    fn word(&self, number: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        push_word(number, WORD as usize, self.target.is_big_endian, &mut bytes);
        bytes
    }

    /// Writes a length and what it covers. Returns where it starts.
    pub(super) fn entry(&mut self, section: u32, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<u64> {
        let start = self.end_of(section);
        self.push_bytes(section, &[0; WORD as usize]);
        body(self)?;
        self.close_entry(section, start, WORD);
        Ok(start)
    }

    fn close_entry(&mut self, section: u32, start: u64, alignment: u64) {
        let end = self.end_of(section).next_multiple_of(alignment);
        self.push_bytes(section, &[dw::DW_CFA_nop.0; 8][..(end - self.end_of(section)) as usize]);
        let length = self.word(end - start - WORD);
        self.object.sections[section as usize].bytes[start as usize..][..length.len()].copy_from_slice(&length);
    }

    fn pointer_size(&self, encoding: u8, origin: Origin) -> Result<u8> {
        let is_simple = encoding & 0x60 == 0;
        match dw::DwEhPe(encoding & 0x0f) {
            dw::DW_EH_PE_absptr if is_simple => Ok(self.target.pointer_bytes()),
            dw::DW_EH_PE_udata2 | dw::DW_EH_PE_sdata2 if is_simple => Ok(2),
            dw::DW_EH_PE_udata4 | dw::DW_EH_PE_sdata4 if is_simple => Ok(4),
            dw::DW_EH_PE_udata8 | dw::DW_EH_PE_sdata8 if is_simple => Ok(8),
            _ => Err(self.sources.error(origin, format!("the pointer encoding {encoding:#x} is not supported"))),
        }
    }

    fn push_pointer(&mut self, section: u32, encoding: u8, symbol: Symbol, origin: Origin) -> Result<()> {
        let is_relative = encoding & dw::DW_EH_PE_pcrel.0 != 0;
        self.push_field(section, self.pointer_size(encoding, origin)?, is_relative, symbol.into(), origin)
    }

    fn write_cie(&mut self, section: u32, format: UnwindFormat, frame: &Frame) -> Result<()> {
        let FrameHead { personality, lsda_encoding, is_signal_frame, is_simple, return_column } = frame.head;
        let (id, version, code_unit) = ([0; WORD as usize], 1, 1);
        let mut bytes = [&id[..], &[version, b'z']].concat();
        bytes.extend(personality.map(|_| b'P').into_iter().chain(lsda_encoding.map(|_| b'L')).chain([b'R']));
        bytes.extend(is_signal_frame.then_some(b'S').into_iter().chain([0, code_unit]));
        leb128(-i64::from(format.slot_size), true, 0, &mut bytes);
        let pointer =
            personality.map_or(Ok(0), |(how, _)| self.pointer_size(how, frame.origin).map(|size| size + 1))?;
        bytes.extend([
            return_column.unwrap_or(format.return_column as u8),
            pointer + u8::from(lsda_encoding.is_some()) + 1,
        ]);
        self.push_bytes(section, &bytes);
        if let Some((encoding, symbol)) = personality {
            self.push_bytes(section, &[encoding]);
            self.push_pointer(section, encoding, symbol, frame.origin)?;
        }
        let program = if is_simple { Ok(Vec::new()) } else { Frame::initial_program(format) };
        let program = program.map_err(|why| self.sources.error(frame.origin, why))?;
        self.push_bytes(section, &[lsda_encoding.as_slice(), &[FUNCTION_ENCODING], &program].concat());
        Ok(())
    }

    fn write_fde(&mut self, section: u32, cie: u64, frame: &Frame) -> Result<()> {
        self.push_bytes(section, &self.word(self.end_of(section) - cie));
        let start = self.label_at(frame.start);
        self.push_pointer(section, FUNCTION_ENCODING, start, frame.origin)?;
        self.push_bytes(section, &self.word(frame.size));
        let extra = frame.head.lsda_encoding.map_or(Ok(0), |encoding| self.pointer_size(encoding, frame.origin))?;
        self.push_bytes(section, &[extra]);
        if let Some(encoding) = frame.head.lsda_encoding {
            self.push_pointer(section, encoding, frame.lsda, frame.origin)?;
        }
        self.push_bytes(section, &frame.program);
        Ok(())
    }
}
