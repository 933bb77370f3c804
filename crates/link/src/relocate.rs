//! Filling the fields that objects leave open. The description says how; see [`target::object`].

use base::{Diagnostic, Result};
use mc::Reloc;
use rustc_hash::FxHashMap;
use target::Target;
use target::object::{Referent, Relocation};

use crate::program::{Meaning, Piece, Program};

/// A section whose address is known.
pub struct Placed<'p, 'a> {
    pub target: &'p Target,
    pub program: &'p Program<'a>,
    pub piece: Piece,
    pub address: u64,
}

pub fn undefined(name: &[u8]) -> String {
    format!("`{}` is not defined", String::from_utf8_lossy(name))
}

pub(crate) fn beyond_byte_pointers(limit: u64) -> String {
    format!("C's pointers count bytes, so its constants, its variables and its stack must lie below {limit:#x}")
}

/// The sum wraps around, since a word holds only half of a difference at first.
fn add_to_word(word: &mut [u8], amount: i64, is_big_endian: bool) {
    let mut carried = amount;
    for index in 0..word.len() {
        let byte = &mut word[if is_big_endian { word.len() - 1 - index } else { index }];
        carried = carried.wrapping_add((*byte).into());
        (*byte, carried) = (carried as u8, carried >> 8);
    }
}

impl<'a> Placed<'_, 'a> {
    /// `find` gives what a symbol stands for under a referent, or a complaint.
    pub fn relocate(
        &self,
        bytes: &mut [u8],
        mut find: impl FnMut(Meaning<'a>, Referent) -> std::result::Result<u64, String>,
    ) -> Result<()> {
        let (format, relocations) = (&self.target.object, &self.program.contents(self.piece).relocations);
        let has_partners = format.modifiers.iter().any(|modifier| modifier.referent == Referent::Partner);
        let (mut computed, mut waiting) = (FxHashMap::default(), Vec::new());
        for reloc in relocations {
            let (rule, meaning) =
                (&format.relocations[reloc.kind], self.program.meaning(self.piece.input, reloc.symbol));
            let referent = format.referent(rule.modifier);
            if referent == Referent::Partner {
                waiting.push((reloc, rule, meaning));
                continue;
            }
            let mut found = find(meaning, referent).map_err(|why| self.error(reloc, why))?;
            if referent == Referent::BytePointer {
                found = self.byte_pointer(reloc, meaning, found)?;
            }
            let (place, there) = (self.place(reloc), found.wrapping_add_signed(reloc.addend));
            let value = format.distance(rule.fixup, rule.modifier, self.address + place, there);
            computed.extend(has_partners.then_some((place, value)));
            self.store(reloc, rule, value, bytes)?;
        }
        waiting.into_iter().try_for_each(|(reloc, rule, meaning)| {
            let partner = match meaning {
                Meaning::At(piece, offset) if piece == self.piece => {
                    computed.get(&offset.wrapping_add_signed(reloc.addend))
                }
                _ => None,
            };
            let value = partner.ok_or_else(|| self.error(reloc, "a relocation has no partner at its label".into()))?;
            self.store(reloc, rule, *value, bytes)
        })
    }

    /// The address of a field, from the start of the section.
    fn place(&self, reloc: &Reloc) -> u64 {
        self.program.section(self.piece).word(self.target).address_of(reloc.offset)
    }

    fn byte_pointer(&self, reloc: &Reloc, meaning: Meaning<'_>, address: u64) -> Result<u64> {
        // Debug information has each address as a pointer of C would, and the last address where none can.
        let is_for_tools = self.program.section(self.piece).is_for_tools();
        match self.target.byte_pointer_limit() {
            _ if is_for_tools && meaning.piece().is_some_and(|it| self.program.section(it).is_code()) => Ok(address),
            Some(limit) if address >= limit && is_for_tools => Ok(u64::MAX >> (64 - self.target.pointer_bits)),
            Some(limit) if address >= limit => {
                let message = format!("cannot point to the bytes of {}, at {address:#x}", self.subject(reloc));
                Err(self.error(reloc, message).note(beyond_byte_pointers(limit)))
            }
            _ => Ok(address << self.target.byte_pointer_shift()),
        }
    }

    fn subject(&self, reloc: &Reloc) -> String {
        let names = &self.program.inputs[self.piece.input].object.names;
        let name = reloc.symbol.some().map(|symbol| names.name(symbol)).filter(|name| !name.is_empty());
        name.map_or("an address".into(), |name| format!("`{}`", String::from_utf8_lossy(name)))
    }

    fn store(&self, reloc: &Reloc, rule: &Relocation, value: i64, bytes: &mut [u8]) -> Result<()> {
        if rule.accumulates != 0 {
            let size = self.target.object.fixups[rule.fixup].size.into();
            let word = &mut bytes[reloc.offset as usize..][..size];
            add_to_word(word, value.wrapping_mul(rule.accumulates.into()), self.target.is_big_endian);
            return Ok(());
        }
        let mut place =
            |value| self.target.object.place(rule.fixup, rule.modifier, value, &mut bytes[reloc.offset as usize..]);
        // Addresses wrap around, so a field may hold one as signed or as unsigned.
        let unused = 64 - self.target.pointer_bits;
        let wrapped = [value << unused >> unused, ((value as u64) << unused >> unused) as i64];
        place(value)
            .or_else(|why| place(wrapped[0]).or_else(|_| place(wrapped[1])).map_err(|_| why))
            .map_err(|why| self.error(reloc, format!("cannot reach {}: {why}", self.subject(reloc))))
    }

    fn error(&self, reloc: &Reloc, message: String) -> Diagnostic {
        Diagnostic::error(message)
            .note(format!("it is used in {}", self.program.describe(self.piece, self.place(reloc))))
    }
}
