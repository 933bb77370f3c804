//! What `gimli` writes a section into. It keeps the fields that the stream must fill.
//!
//! `gimli` knows no split units. They differ from others in their header, and in that each address is an index into a
//! table which stays in the object. So those are turned as they are written.

use std::cell::RefCell;
use std::rc::Rc;

use gimli::constants as dw;
use gimli::write::{Address, EndianVec, Error, Result, Writer};
use gimli::{DwUt, RunTimeEndian, SectionId};
use rustc_hash::FxHashMap;

use crate::debug::Referent;

/// Where the kind of a unit is in a header of DWARF 5.
const UNIT_KIND_OFFSET: usize = 6;

#[derive(Clone, Copy)]
pub(super) enum Target {
    Address(Referent),
    Offset(SectionId, usize),
}

#[derive(Clone, Copy)]
pub(super) struct Field {
    pub offset: usize,
    pub size: u8,
    pub target: Target,
}

/// The contents of `.debug_addr`.
#[derive(Default)]
pub(super) struct AddressTable {
    pub list: Vec<Referent>,
    indices: FxHashMap<Referent, usize>,
}

#[derive(Clone)]
pub(super) struct Recorder {
    pub section: SectionId,
    pub version: u16,
    pub bytes: EndianVec<RunTimeEndian>,
    pub fields: Vec<Field>,
    /// For either half of a split unit, its kind and the number that pairs them.
    pub half: Option<(DwUt, u64)>,
    /// For a section that no linker sees.
    pub addresses: Option<Rc<RefCell<AddressTable>>>,
    /// Whether the next address in a list ends a range.
    expects_end: bool,
}

impl Recorder {
    pub fn new(is_big_endian: bool, version: u16, half: Option<(DwUt, u64)>) -> Self {
        let bytes = EndianVec::new(if is_big_endian { RunTimeEndian::Big } else { RunTimeEndian::Little });
        let section = SectionId::DebugInfo;
        Self { section, version, bytes, fields: Vec::new(), half, addresses: None, expects_end: false }
    }

    fn leave_open(&mut self, size: u8, target: Target) -> Result<()> {
        self.fields.push(Field { offset: self.len(), size, target });
        self.write_udata(0, size)
    }

    /// Replaces the operation or the kind of entry that has just been written.
    fn amend(&mut self, byte: u8) -> Result<()> {
        self.write_u8_at(self.len() - 1, byte)
    }

    fn write_index(&mut self, referent: Referent, index: usize, size: u8) -> Result<()> {
        match referent {
            Referent::Object(..) if self.version >= 5 => self.amend(dw::DW_OP_addrx.0)?,
            Referent::Object(..) => self.amend(dw::DW_OP_GNU_addr_index.0)?,
            // gdb 13 does not know `DW_OP_constx`.
            Referent::ThreadOffset(_) => self.amend(dw::DW_OP_GNU_const_index.0)?,
            _ if self.section != SectionId::DebugInfo => {
                return self.start_entry().and_then(|()| self.write_uleb128(index as u64));
            }
            _ => {}
        }
        // The sizes of entries and expressions are settled, so the index takes all the room of an address.
        if (index as u64) >> (7 * size) != 0 {
            return Err(Error::ValueTooLarge);
        }
        (0..size).try_for_each(|byte| {
            self.write_u8((index as u64 >> (7 * byte)) as u8 & 0x7f | u8::from(byte + 1 < size) << 7)
        })
    }

    /// Before an index in a list. Both kinds of list have the same numbers for the entries with indices.
    fn start_entry(&mut self) -> Result<()> {
        if std::mem::take(&mut self.expects_end) {
            return Ok(());
        }
        let base = match self.section {
            SectionId::DebugLocLists if self.bytes.slice().last() == Some(&dw::DW_LLE_start_length.0) => {
                return self.amend(dw::DW_LLE_startx_length.0);
            }
            SectionId::DebugLocLists => dw::DW_LLE_base_address.0,
            SectionId::DebugRngLists => dw::DW_RLE_base_address.0,
            _ => {
                self.expects_end = true;
                return self.write_u8(dw::DW_LLE_startx_endx.0);
            }
        };
        self.expects_end = self.bytes.slice().last() != Some(&base);
        self.amend(if self.expects_end { dw::DW_LLE_startx_endx } else { dw::DW_LLE_base_addressx }.0)
    }

    /// For the abbreviations of either half of a split unit: gives the root its tag, and addresses their form.
    pub fn amend_abbreviations(&mut self) -> Result<()> {
        let old = self.bytes.take();
        let mut numbers = old.split_inclusive(|&byte| byte < 0x80);
        let is_skeleton = self.version >= 5 && self.addresses.is_none();
        let index = if self.version >= 5 { dw::DW_FORM_addrx } else { dw::DW_FORM_GNU_addr_index };
        while let Some(code) = numbers.next() {
            self.write(code)?;
            let (Some(tag), Some(has_children)) = (numbers.next(), numbers.next()) else { break };
            self.write(if is_skeleton { &[dw::DW_TAG_skeleton_unit.0 as u8] } else { tag })?;
            self.write(has_children)?;
            while let (Some(name), Some(form)) = (numbers.next(), numbers.next()) {
                self.write(name)?;
                match form == [dw::DW_FORM_addr.0 as u8] && self.addresses.is_some() {
                    true => self.write_uleb128(index.0.into())?,
                    false => self.write(form)?,
                }
                if name == [0] {
                    break;
                }
            }
        }
        Ok(())
    }
}

impl Writer for Recorder {
    type Endian = RunTimeEndian;

    fn endian(&self) -> RunTimeEndian {
        self.bytes.endian()
    }

    fn len(&self) -> usize {
        self.bytes.len()
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes.write(bytes)
    }

    fn write_at(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        self.bytes.write_at(offset, bytes)
    }

    fn write_address(&mut self, address: Address, size: u8) -> Result<()> {
        let Address::Symbol { symbol, addend } = address else { return self.bytes.write_address(address, size) };
        let referent = Referent::of(symbol, addend);
        if let Some(table) = self.addresses.clone() {
            let AddressTable { list, indices } = &mut *table.borrow_mut();
            let index = *indices.entry(referent).or_insert_with(|| {
                list.push(referent);
                list.len() - 1
            });
            return self.write_index(referent, index, size);
        }
        if let Referent::ThreadOffset(_) = referent {
            let constants = [dw::DW_OP_const1u, dw::DW_OP_const2u, dw::DW_OP_const4u, dw::DW_OP_const8u];
            self.amend(constants[size.ilog2() as usize].0)?;
        }
        self.leave_open(size, Target::Address(referent))
    }

    fn write_offset(&mut self, offset: usize, section: SectionId, size: u8) -> Result<()> {
        match self.addresses {
            Some(_) => self.write_udata(offset as u64, size)?,
            None => self.leave_open(size, Target::Offset(section, offset))?,
        }
        // That of the abbreviations ends the header of an ordinary unit.
        if let (SectionId::DebugAbbrev, 5, Some((kind, signature))) = (section, self.version, self.half) {
            self.write_u8_at(UNIT_KIND_OFFSET, kind.0)?;
            self.write_u64(signature)?;
        }
        Ok(())
    }
}
