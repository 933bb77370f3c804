//! The machine code of a trial, which the description's sequences make.

use std::cell::RefCell;

use codegen::function::Outcome;
use codegen::lir::writer::Writer;
use codegen::lir::{Item, Listing, Operand};
use rustc_hash::FxHashMap;
use target::frame::Purpose;
use target::{FeatureSet, InstFlags, Reg, Target};

/// Some instructions around the one that is tried. The numbers are offsets in the row.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Piece {
    Reload(Reg, usize),
    Spill(Reg, usize),
    LoadStates(usize),
    SaveStates(usize),
    /// Fills a delay slot.
    NoOperation,
    /// Goes on to the row that is so many bytes further.
    Advance(i64),
}

pub(super) struct Coder<'t> {
    target: &'t Target,
    features: FeatureSet,
    base: Reg,
    known: RefCell<FxHashMap<Piece, Option<Vec<u8>>>>,
}

impl<'t> Coder<'t> {
    pub fn new(target: &'t Target, features: FeatureSet, base: Reg) -> Self {
        Self { target, features, base, known: RefCell::default() }
    }

    pub fn has(&self, piece: Piece) -> bool {
        self.append([piece], &mut Vec::new()).is_some()
    }

    /// Gives `None` if the description lacks a sequence.
    pub fn append(&self, pieces: impl IntoIterator<Item = Piece>, code: &mut Vec<u8>) -> Option<()> {
        let mut known = self.known.borrow_mut();
        for piece in pieces {
            code.extend(known.entry(piece).or_insert_with(|| self.encode(piece)).as_ref()?);
        }
        Some(())
    }

    fn encode(&self, piece: Piece) -> Option<Vec<u8>> {
        let (mut listing, mut code) = (Listing::default(), Vec::new());
        self.write(piece, &mut Writer::new(self.target, self.features, &mut listing)).ok()?.then_some(())?;
        self.encode_listing(&listing, &mut code)?;
        Some(code)
    }

    fn write(&self, piece: Piece, writer: &mut Writer<'_>) -> Outcome<bool> {
        let size = |reg| self.target.register_bits(reg) / 8;
        let at = |offset: usize| [Operand::Reg(self.base), Operand::Imm(offset as i64)];
        match piece {
            Piece::Reload(reg, offset) => writer.access(Purpose::Reload, reg, size(reg), (self.base, offset as i64))?,
            Piece::Spill(reg, offset) => writer.access(Purpose::Spill, reg, size(reg), (self.base, offset as i64))?,
            Piece::LoadStates(offset) => return writer.attempt(Purpose::LoadStates, &at(offset)),
            Piece::SaveStates(offset) => return writer.attempt(Purpose::SaveStates, &at(offset)),
            Piece::NoOperation => return writer.attempt(Purpose::NoOperation, &[]),
            Piece::Advance(bytes) => writer.add_immediate(self.base, self.base, bytes)?,
        }
        Ok(true)
    }

    fn encode_listing(&self, listing: &Listing, code: &mut Vec<u8>) -> Option<()> {
        for inst in listing.items.iter().filter_map(Item::inst) {
            let operands = inst.operands.of(&listing.operands);
            // The writer leaves the setter of a mode as it is.
            if self.target.instructions.is(inst.opcode, InstFlags::PSEUDO) {
                let mut expanded = Listing::default();
                let mut writer = Writer::new(self.target, self.features, &mut expanded);
                writer.attempt(Purpose::Expansion(inst.opcode), operands).ok()?.then_some(())?;
                self.encode_listing(&expanded, code)?;
                continue;
            }
            let plain = operands.iter().map(|operand| match *operand {
                Operand::Reg(reg) => Some(mc::Operand::Reg(reg)),
                Operand::Imm(number) => Some(mc::Operand::Imm(number)),
                _ => None,
            });
            let plain: Vec<_> = plain.collect::<Option<_>>()?;
            mc::encode(self.target, self.features, inst.opcode, &plain, 0, code, &mut Vec::new()).ok()?;
        }
        Some(())
    }
}
