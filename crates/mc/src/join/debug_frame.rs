//! `.debug_frame`: the unwind rules for a debugger, on a machine whose programs have no room for `.eh_frame`, or
//! where `.cfi_sections` asks for them.

use base::Result;
use gimli::constants as dw;
use target::object::UnwindFormat;

use super::Joiner;
use crate::draft::{Frame, leb128};
use crate::resolve::Spot;
use crate::{Contents, Section, Value};

/// The first that states the size of an address.
const VERSION: u8 = 4;

impl Joiner<'_> {
    pub(super) fn write_debug_frame(&mut self) -> Result<()> {
        let wants_all = !self.target.object.is_hosted && !self.rows.is_empty();
        let frames: Vec<_> =
            self.frames.iter().filter(|it| wants_all || it.sections.has_debug_frame).cloned().collect();
        let Some(format) = self.target.object.unwind.filter(|_| !frames.is_empty()) else { return Ok(()) };
        let section = self.add_contents(&Contents::new(Section::unloaded(".debug_frame"))).section;
        let (size, mut known) = (self.target.pointer_bytes(), Vec::new());
        for frame in frames {
            if known.iter().all(|(head, _)| *head != frame.head) {
                let offset = self.entry(section, |this| this.write_debug_cie(section, format, size, &frame))?;
                known.push((frame.head, self.label_at(Spot { section, offset })));
            }
            let cie = known.iter().find(|(head, _)| *head == frame.head).map(|it| it.1).unwrap_or_default();
            let start = self.label_at(frame.start);
            let fields = [(4, cie.into()), (size, start.into()), (size, Value::constant(frame.size as i64))];
            self.entry(section, |this| {
                for (size, value) in fields {
                    this.push_field(section, size, false, value, frame.origin)?;
                }
                this.push_bytes(section, &frame.program);
                Ok(())
            })?;
        }
        Ok(())
    }

    fn write_debug_cie(&mut self, section: u32, format: UnwindFormat, address_size: u8, frame: &Frame) -> Result<()> {
        let (augmentation, segment_size, code_unit) = (0, 0, 1);
        let mut bytes = [u32::MAX.to_le_bytes(), [VERSION, augmentation, address_size, segment_size]].concat();
        bytes.push(code_unit);
        leb128(-i64::from(format.slot_size), true, 0, &mut bytes);
        leb128(frame.head.return_column.map_or(format.return_column.into(), i64::from), false, 0, &mut bytes);
        let program = if frame.head.is_simple { Ok(vec![dw::DW_CFA_nop.0]) } else { Frame::initial_program(format) };
        bytes.extend(program.map_err(|why| self.sources.error(frame.origin, why))?);
        self.push_bytes(section, &bytes);
        Ok(())
    }
}
