//! Bytes of DWARF, with holes for the addresses and offsets that only the stream can fill.
//!
//! A function's thread encodes its expressions and lists at once, so that they take little room until the unit is written.

use base::Slice;
use gimli::constants as dw;
use gimli::{DwOp, SectionId, leb128};
use ir::GlobalId;
use mc::Symbol;

use super::expression::Step;

/// The room for an index into the table of addresses, which is numbered after the sizes are settled.
pub const INDEX_BYTES: u8 = 4;

#[derive(Clone, Copy, Default)]
pub struct Encoding {
    pub version: u16,
    pub address_size: u8,
    pub is_big_endian: bool,
    /// Whether no linker will see the bytes, so that an address is an index into a table that stays in the object.
    pub is_split: bool,
}

impl Encoding {
    /// What DWARF 5 has, or what came before it.
    pub fn either<T>(self, standard: T, earlier: T) -> T {
        if self.version >= 5 { standard } else { earlier }
    }
}

/// What an address stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    /// So many bytes into a function that has been encoded.
    Code(GlobalId, u64),
    /// A label of a function that has been printed, or the byte before it.
    Label(GlobalId, Symbol, bool),
    /// In an expression: an address, or the offset of a thread-local variable.
    Object(Symbol, i64),
    ThreadOffset(Symbol),
}

/// What belongs in a hole.
#[derive(Clone, Copy)]
pub enum Filling {
    Address(Referent),
    Index(Referent),
    /// So far into the unit's share of a section.
    Offset(SectionId, u32),
    Label(Symbol),
}

#[derive(Clone, Copy)]
pub struct Hole {
    pub offset: u32,
    pub size: u8,
    pub filling: Filling,
}

#[derive(Default)]
pub struct Encoded {
    pub encoding: Encoding,
    pub bytes: Vec<u8>,
    /// In the order of their offsets.
    pub holes: Vec<Hole>,
}

impl Encoded {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, ..Self::default() }
    }

    pub fn here(&self) -> u32 {
        self.bytes.len() as u32
    }

    pub fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    #[inline]
    pub fn unsigned(&mut self, number: u64) {
        match number {
            0..0x80 => self.byte(number as u8),
            _ => _ = leb128::write::unsigned(&mut self.bytes, number),
        }
    }

    pub fn signed(&mut self, number: i64) {
        _ = leb128::write::signed(&mut self.bytes, number);
    }

    /// The low `size` bytes of a number.
    #[inline]
    pub fn number(&mut self, size: u8, number: u64) {
        match self.encoding.is_big_endian {
            true => self.bytes.extend_from_slice(&number.to_be_bytes()[8 - usize::from(size)..]),
            false => self.bytes.extend_from_slice(&number.to_le_bytes()[..size.into()]),
        }
    }

    /// Replaces four bytes.
    pub fn patch(&mut self, offset: u32, number: u32) {
        let bytes = if self.encoding.is_big_endian { number.to_be_bytes() } else { number.to_le_bytes() };
        self.bytes[offset as usize..][..4].copy_from_slice(&bytes);
    }

    /// Starts a unit or a table with the room for its length, and its version.
    pub fn open_table(&mut self, version: u16) {
        self.number(4, 0);
        self.number(2, version.into());
    }

    pub fn close_table(&mut self) {
        self.patch(0, self.here() - 4);
    }

    #[inline]
    pub fn hole(&mut self, size: u8, filling: Filling) {
        self.holes.push(Hole { offset: self.here(), size, filling });
        self.number(size, 0);
    }

    pub fn address(&mut self, referent: Referent) {
        match self.encoding.is_split {
            true => self.hole(INDEX_BYTES, Filling::Index(referent)),
            false => self.hole(self.encoding.address_size, Filling::Address(referent)),
        }
    }

    pub fn offset(&mut self, section: SectionId, offset: u32) {
        match self.encoding.is_split {
            true => self.number(4, offset.into()),
            false => self.hole(4, Filling::Offset(section, offset)),
        }
    }

    /// Copies a part of another.
    pub fn copy(&mut self, other: &Self, part: Slice) {
        let (here, first) = (self.here(), other.holes.partition_point(|hole| hole.offset < part.start));
        let holes = other.holes[first..].iter().take_while(|hole| hole.offset - part.start < part.len);
        self.holes.extend(holes.map(|&hole| Hole { offset: hole.offset - part.start + here, ..hole }));
        self.bytes.extend_from_slice(part.of(&other.bytes));
    }

    /// Copies all of another, and returns where that starts.
    pub fn append(&mut self, other: &Self) -> u32 {
        let start = self.here();
        self.copy(other, Slice::since(0, &other.bytes));
        start
    }

    /// Takes back what has been written from an offset on.
    pub fn rewind(&mut self, offset: u32) {
        self.bytes.truncate(offset as usize);
        while self.holes.pop_if(|hole| hole.offset >= offset).is_some() {}
    }

    pub fn expression(&mut self, steps: &[Step]) -> Slice {
        let start = self.bytes.len();
        steps.iter().for_each(|&step| self.step(step));
        Slice::since(start, &self.bytes)
    }

    fn step(&mut self, step: Step) {
        match step {
            Step::Plain(op) => self.byte(op.0),
            Step::Unsigned(number) => self.numbered(dw::DW_OP_lit0, dw::DW_OP_constu, number),
            Step::Signed(number @ 0..) => self.step(Step::Unsigned(number as u64)),
            Step::Signed(number) => self.with_signed(dw::DW_OP_consts, number),
            Step::Plus(number) => self.with_unsigned(dw::DW_OP_plus_uconst, number),
            Step::Load(bytes) => self.bytes.extend([dw::DW_OP_deref_size.0, bytes]),
            Step::In(number) => self.numbered(dw::DW_OP_reg0, dw::DW_OP_regx, number.into()),
            Step::Register(number, offset) => {
                self.numbered(dw::DW_OP_breg0, dw::DW_OP_bregx, number.into());
                self.signed(offset);
            }
            Step::Frame(offset) => self.with_signed(dw::DW_OP_fbreg, offset),
            Step::Address(symbol, offset) => {
                let indexed = self.encoding.either(dw::DW_OP_addrx, dw::DW_OP_GNU_addr_index);
                self.with_address(dw::DW_OP_addr, indexed, Referent::Object(symbol, offset));
            }
            Step::ThreadOffset(symbol) => {
                let constants = [dw::DW_OP_const1u, dw::DW_OP_const2u, dw::DW_OP_const4u, dw::DW_OP_const8u];
                let plain = constants[self.encoding.address_size.ilog2() as usize];
                // gdb 13 does not know `DW_OP_constx`.
                self.with_address(plain, dw::DW_OP_GNU_const_index, Referent::ThreadOffset(symbol));
            }
            Step::OnEntry(number) => {
                let length = if number < 32 { 1 } else { 1 + leb128::write::uleb128_size(number.into()) };
                let op = self.encoding.either(dw::DW_OP_entry_value, dw::DW_OP_GNU_entry_value);
                self.with_unsigned(op, length as u64);
                self.step(Step::In(number));
            }
            Step::Bytes(bytes, count) => {
                self.with_unsigned(dw::DW_OP_implicit_value, count.into());
                self.bytes.extend_from_slice(&bytes[..count.into()]);
            }
            Step::Piece(bits) if bits % 8 == 0 => self.with_unsigned(dw::DW_OP_piece, bits / 8),
            Step::Piece(bits) => {
                self.with_unsigned(dw::DW_OP_bit_piece, bits);
                self.byte(0);
            }
            Step::Argument(_) => unreachable!("an expression is applied before it is written"),
        }
    }

    /// The first 32 numbers have operations of their own.
    fn numbered(&mut self, first: DwOp, general: DwOp, number: u64) {
        if number < 32 { self.byte(first.0 + number as u8) } else { self.with_unsigned(general, number) }
    }

    fn with_unsigned(&mut self, op: DwOp, number: u64) {
        self.byte(op.0);
        self.unsigned(number);
    }

    fn with_signed(&mut self, op: DwOp, number: i64) {
        self.byte(op.0);
        self.signed(number);
    }

    fn with_address(&mut self, plain: DwOp, indexed: DwOp, referent: Referent) {
        self.byte(if self.encoding.is_split { indexed } else { plain }.0);
        self.address(referent);
    }
}
