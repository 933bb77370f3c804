//! The metadata that is attached to instructions. It has a block of its own, after them.

use base::{Idx, Result};
use ir::{Inst, Metadata};
use ops::Flags;

use super::body::BodyReader;
use super::intact;
use super::stream::{Cursor, Extent, UNABBREVIATED};
use super::window::Window;

const ATTACHMENT: u64 = 11;
/// The number that LLVM always gives to the kind `tbaa`.
const ACCESS_TAG: u64 = 1;

impl BodyReader<'_, '_> {
    pub fn attachments(&mut self, inner: Extent, fields: &mut Vec<u64>) -> Result<()> {
        let mut cursor = self.bitcode.stream.open(inner);
        loop {
            self.skip_hints(&mut cursor);
            if cursor.record(fields)?.is_none() {
                return Ok(());
            }
            // The others are the function's own.
            let (&[number], pairs) = fields.as_rchunks() else { continue };
            for &[kind, node] in pairs {
                if let Some(kind) =
                    if self.wants_tag(kind) { Some(&b"tbaa"[..]) } else { self.bitcode.kinds.admit(kind)? }
                {
                    self.attach(number, kind, self.bitcode.handle(Some(self.function), node)?)?;
                }
            }
        }
    }

    #[inline]
    fn wants_tag(&self, kind: u64) -> bool {
        kind == ACCESS_TAG && self.body.keeps_access_tags
    }

    /// Steps over the records that attach one node which nobody needs, as most do.
    fn skip_hints(&self, cursor: &mut Cursor<'_>) {
        let (bytes, id_width) = (cursor.bytes(), cursor.id_width());
        cursor.step_while(|at| {
            let mut bits = Window::at(bytes, at)?;
            (bits.fixed(id_width) == UNABBREVIATED && bits.fixed(6) == ATTACHMENT && bits.fixed(6) == 3)
                .then_some(())?;
            let [_instruction, kind, _node] = [bits.number()?, bits.small(6)?, bits.number()?];
            bits.end().filter(|_| self.bitcode.kinds.is_hint(kind) && !self.wants_tag(kind))
        });
    }

    fn attach(&mut self, number: u64, kind: &[u8], node: Metadata) -> Result<()> {
        let Err(earlier_calls) = self.buffers.debug_calls.binary_search(&(number as usize)) else { return Ok(()) };
        let index = (number as usize - earlier_calls).saturating_add(self.parameters);
        intact(index < self.body.instructions.len(), "metadata is attached to no instruction")?;
        let (inst, block) = (Inst::new(index), self.body.block_of[Inst::new(index)]);
        match kind {
            b"prof" if self.body.blocks[block].last == inst => self.body.blocks[block].profile = node,
            b"DIAssignID" => self.body.assignments.push((inst, node)),
            b"tbaa" => self.body.access_tags.push((inst, node)),
            b"unpredictable" => {
                self.body.instructions[inst].flags = self.body.instructions[inst].flags | Flags::UNPREDICTABLE;
            }
            _ => {}
        }
        Ok(())
    }
}
