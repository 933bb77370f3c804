//! The encodings of recent instructions. Most of a module's instructions have come before, with the same operands.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use target::{FeatureSet, FixupKind, Opcode, Target};

use super::{EncodeError, Operand, encode};
use crate::Fixup;

const ENTRIES: usize = 1 << 11;
/// The table is made after so many instructions, so that a small module does not pay for it.
const PATIENCE: u32 = 256;
const MOST_OPERANDS: usize = 7;
const MOST_BYTES: usize = 15;

/// The opcode, and two bits for the kind of each operand; then the operands. Of a symbol it says nothing more.
type Key = [u32; 1 + MOST_OPERANDS];

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Entry {
    key: Key,
    bytes: [u8; MOST_BYTES],
    length: u8,
    /// Which set of features it holds for.
    epoch: u32,
    /// The operand that is a symbol, and where it goes.
    symbol: Option<(u8, u8, FixupKind)>,
}

#[derive(Default)]
pub(crate) struct Recent {
    entries: Vec<Entry>,
    seen: u32,
    /// The sets of features that have come, and the position of the latest.
    epochs: Vec<FeatureSet>,
    epoch: u32,
}

impl Recent {
    /// Like [`encode`], passing over no form. `fixups` starts empty.
    #[inline]
    pub fn encode(
        &mut self,
        target: &Target,
        features: FeatureSet,
        (opcode, operands): (Opcode, &[Operand]),
        bytes: &mut Vec<u8>,
        fixups: &mut Vec<Fixup>,
    ) -> Result<(), EncodeError> {
        let Some(key) = key(opcode, operands).filter(|_| self.is_ready(features)) else {
            return encode(target, features, opcode, operands, 0, bytes, fixups);
        };
        let (start, entry) = (bytes.len(), &mut self.entries[FxBuildHasher.hash_one(halves(key)) as usize % ENTRIES]);
        if entry.key == key && entry.epoch == self.epoch && entry.length > 0 {
            // A copy of constant length is much quicker than one of the right length.
            bytes.extend_from_slice(&entry.bytes);
            bytes.truncate(start + usize::from(entry.length));
            if let Some((operand, offset, kind)) = entry.symbol
                && let Operand::Value(value) = operands[usize::from(operand)]
            {
                fixups.push(Fixup { offset: start as u32 + u32::from(offset), kind, value });
            }
            return Ok(());
        }
        encode(target, features, opcode, operands, 0, bytes, fixups)?;
        let written = &bytes[start..];
        let mut symbols = (0..).zip(operands).filter(|(_, operand)| matches!(operand, Operand::Value(_)));
        let symbol = match (&fixups[..], symbols.next(), symbols.next()) {
            _ if written.len() > MOST_BYTES => return Ok(()),
            ([], None, _) => None,
            ([only], Some((operand, _)), None) => Some((operand, (only.offset - start as u32) as u8, only.kind)),
            _ => return Ok(()),
        };
        *entry = Entry { key, bytes: [0; MOST_BYTES], length: written.len() as u8, epoch: self.epoch, symbol };
        entry.bytes[..written.len()].copy_from_slice(written);
        Ok(())
    }

    #[inline]
    fn is_ready(&mut self, features: FeatureSet) -> bool {
        self.epochs.get(self.epoch as usize) == Some(&features) || self.prepare(features)
    }

    fn prepare(&mut self, features: FeatureSet) -> bool {
        if self.seen < PATIENCE {
            self.seen += 1;
            return false;
        }
        self.entries.resize(ENTRIES, Entry::default());
        self.epoch = self.epochs.iter().position(|&known| known == features).unwrap_or(self.epochs.len()) as u32;
        self.epochs.extend((self.epoch as usize == self.epochs.len()).then_some(features));
        true
    }
}

#[inline]
fn key(opcode: Opcode, operands: &[Operand]) -> Option<Key> {
    let (mut key, mut kinds) = (Key::default(), 0);
    for (word, operand) in key[1..].get_mut(..operands.len())?.iter_mut().zip(operands) {
        let kind;
        (kind, *word) = match *operand {
            Operand::Reg(reg) => (1, reg.0.into()),
            Operand::Imm(number) => (2, i32::try_from(number).ok()? as u32),
            Operand::Value(value) if value.as_constant().is_none() => (3, 0),
            Operand::Value(_) => return None,
        };
        kinds = kinds << 2 | kind;
    }
    key[0] = kinds << u16::BITS | u32::from(opcode.0);
    Some(key)
}

#[inline]
fn halves(key: Key) -> (u128, u128) {
    let join = |words: &[u32]| words.iter().rev().fold(0, |high, &word| high << 32 | u128::from(word));
    (join(&key[..4]), join(&key[4..]))
}
