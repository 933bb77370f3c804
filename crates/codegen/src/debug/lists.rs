//! Lists of ranges and of locations, in DWARF 4 and 5, whole and split.
//!
//! The ranges of encoded code count from the start of their function. Those of printed code are pairs of labels.

use gimli::constants as dw;

use super::encoded::{Encoded, Encoding, Referent};
use super::expression::Step;

/// The start and the end of some code.
pub type Stretch = (Referent, Referent);

impl Encoded {
    /// DWARF 4 leaves the ranges of a split unit in the object.
    pub fn for_ranges(encoding: Encoding) -> Self {
        Self::new(Encoding { is_split: encoding.is_split && encoding.version >= 5, ..encoding })
    }

    /// Returns where the list starts. All its stretches lie in the function at `base`, if there is one.
    pub fn range_list(&mut self, base: Option<Referent>, stretches: impl Iterator<Item = Stretch>) -> u32 {
        let start = self.here();
        base.into_iter().for_each(|base| self.base([dw::DW_RLE_base_address.0, dw::DW_RLE_base_addressx.0], base));
        for stretch in stretches {
            self.stretch([dw::DW_RLE_start_end.0, dw::DW_RLE_startx_endx.0], base.is_some(), stretch);
        }
        self.end_list();
        start
    }

    /// The same with an expression for each stretch. Nothing if there are none.
    pub fn location_list<'s>(
        &mut self,
        base: Option<Referent>,
        places: impl Iterator<Item = (Stretch, &'s [Step])>,
    ) -> Option<u32> {
        let (start, mut places) = (self.here(), places.peekable());
        places.peek()?;
        // In a split list, DWARF 4 has no way to count from a base, and gdb 13 overlooks that of DWARF 5.
        let base = base.filter(|_| !self.encoding.is_split);
        base.into_iter().for_each(|base| self.base([dw::DW_LLE_base_address.0, dw::DW_LLE_base_addressx.0], base));
        for (stretch, steps) in places {
            let entry = self.here();
            match stretch {
                (first @ Referent::Code(_, begin), Referent::Code(_, end)) if self.encoding.is_split => {
                    self.byte(dw::DW_LLE_startx_length.0);
                    self.address(first);
                    if self.encoding.version >= 5 { self.unsigned(end - begin) } else { self.number(4, end - begin) }
                }
                _ => self.stretch([dw::DW_LLE_start_end.0, dw::DW_LLE_startx_endx.0], base.is_some(), stretch),
            }
            if self.counted(steps).is_none() {
                self.rewind(entry);
            }
        }
        self.end_list();
        Some(start)
    }

    /// Whether each entry starts with its kind.
    fn has_kinds(&self) -> bool {
        self.encoding.version >= 5 || self.encoding.is_split
    }

    fn kind(&mut self, [plain, indexed]: [u8; 2]) {
        if self.has_kinds() {
            self.byte(if self.encoding.is_split { indexed } else { plain });
        }
    }

    fn base(&mut self, kinds: [u8; 2], base: Referent) {
        if self.has_kinds() {
            self.kind(kinds)
        } else {
            self.number(self.encoding.address_size, u64::MAX)
        }
        self.address(base);
    }

    fn stretch(&mut self, kinds: [u8; 2], has_base: bool, stretch: Stretch) {
        match stretch {
            (Referent::Code(_, begin), Referent::Code(_, end)) if has_base && self.has_kinds() => {
                // Both kinds of list have the same number for this.
                self.byte(dw::DW_RLE_offset_pair.0);
                self.unsigned(begin);
                self.unsigned(end);
            }
            (Referent::Code(_, begin), Referent::Code(_, end)) if has_base => {
                [begin, end].into_iter().for_each(|offset| self.number(self.encoding.address_size, offset));
            }
            (begin, end) => {
                self.kind(kinds);
                self.address(begin);
                self.address(end);
            }
        }
    }

    /// An expression after its length. Nothing if the length has no room.
    fn counted(&mut self, steps: &[Step]) -> Option<()> {
        let start = self.here();
        self.byte(0);
        let length = self.expression(steps).len;
        if self.encoding.version >= 5 && length < 0x80 {
            self.bytes[start as usize] = length as u8;
            return Some(());
        }
        self.rewind(start);
        match self.encoding.version {
            5.. => self.unsigned(length.into()),
            _ => self.number(2, u16::try_from(length).ok()?.into()),
        }
        self.expression(steps);
        Some(())
    }

    fn end_list(&mut self) {
        let size = if self.has_kinds() { 1 } else { 2 * self.encoding.address_size };
        self.bytes.extend(std::iter::repeat_n(0, size.into()));
    }
}
