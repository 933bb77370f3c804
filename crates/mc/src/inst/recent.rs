//! The encodings of recent instructions. Most of a module's instructions have come before, with the same operands.

use target::{FeatureSet, FixupKind, Opcode, Target};

use super::{EncodeError, Operand, encode};
use crate::Fixup;

const ENTRIES_LOG2: u32 = 12;
/// The table is made after so many instructions, so that a small module does not pay for it.
const PATIENCE: u32 = 256;
const MOST_BYTES: usize = 11;
const NO_SYMBOL: u8 = u8::MAX;

/// A one, the number of the set of features, the forms passed over and the opcode; then each operand, which ends in two
/// bits for its kind. Of a symbol it says nothing more.
type Key = u128;

#[derive(Clone, Copy, Default)]
struct Entry {
    key: Key,
    bytes: [u8; MOST_BYTES],
    length: u8,
    /// The operand that is a symbol, and where it goes.
    symbol: u8,
    offset: u8,
    kind: FixupKind,
}

#[derive(Default)]
pub(crate) struct Recent {
    entries: Vec<Entry>,
    seen: u32,
    /// The sets of features that have come, and the position of the latest.
    epochs: Vec<FeatureSet>,
    epoch: u8,
}

impl Recent {
    /// Like [`encode`]. `fixups` starts empty.
    #[inline]
    pub fn encode(
        &mut self,
        target: &Target,
        features: FeatureSet,
        (opcode, operands, skip_short): (Opcode, &[Operand], u8),
        bytes: &mut Vec<u8>,
        fixups: &mut Vec<Fixup>,
    ) -> Result<(), EncodeError> {
        let head = |epoch: u8| u64::from_be_bytes([0, 0, 0, 1, epoch, skip_short, 0, 0]) | u64::from(opcode.0);
        let Some(key) = self.is_ready(features).then(|| key(head(self.epoch), operands)).flatten() else {
            return encode(target, features, opcode, operands, skip_short, bytes, fixups);
        };
        let (start, entry) = (bytes.len(), &mut self.entries[position(key)]);
        if entry.key == key {
            // A copy of constant length is much quicker than one of the right length.
            bytes.extend_from_slice(&entry.bytes);
            bytes.truncate(start + usize::from(entry.length));
            if let Some(&Operand::Value(value)) = operands.get(usize::from(entry.symbol)) {
                fixups.push(Fixup { offset: start as u32 + u32::from(entry.offset), kind: entry.kind, value });
            }
            return Ok(());
        }
        encode(target, features, opcode, operands, skip_short, bytes, fixups)?;
        let written = &bytes[start..];
        let mut symbols = (0..).zip(operands).filter(|(_, operand)| matches!(operand, Operand::Value(_)));
        let (symbol, offset, kind) = match (&fixups[..], symbols.next(), symbols.next()) {
            _ if written.len() > MOST_BYTES => return Ok(()),
            ([], None, _) => (NO_SYMBOL, 0, FixupKind::NONE),
            ([only], Some((operand, _)), None) => (operand, (only.offset - start as u32) as u8, only.kind),
            _ => return Ok(()),
        };
        *entry = Entry { key, bytes: [0; MOST_BYTES], length: written.len() as u8, symbol, offset, kind };
        entry.bytes[..written.len()].copy_from_slice(written);
        Ok(())
    }

    #[inline]
    fn is_ready(&mut self, features: FeatureSet) -> bool {
        self.epochs.get(usize::from(self.epoch)) == Some(&features) || self.prepare(features)
    }

    fn prepare(&mut self, features: FeatureSet) -> bool {
        if self.seen < PATIENCE {
            self.seen += 1;
            return false;
        }
        let epoch = self.epochs.iter().position(|&known| known == features).unwrap_or(self.epochs.len());
        let Ok(number) = u8::try_from(epoch) else { return false };
        self.entries.resize(1 << ENTRIES_LOG2, Entry::default());
        self.epochs.extend((epoch == self.epochs.len()).then_some(features));
        self.epoch = number;
        true
    }
}

#[inline]
fn key(head: u64, operands: &[Operand]) -> Option<Key> {
    let (mut key, mut lost) = (Key::from(head), 0);
    for operand in operands {
        // `NONE` wraps to 0.
        let short = match *operand {
            Operand::Reg(reg) => u32::from(reg.0.wrapping_add(1)) << 2,
            Operand::Imm(number @ -512..512) => ((number + 512) as u32) << 2 | 1,
            Operand::Imm(number) => {
                lost |= key >> (Key::BITS - 34);
                key = key << 34 | Key::from(i32::try_from(number).ok()? as u32) << 2 | 2;
                continue;
            }
            Operand::Value(value) => value.as_constant().is_none().then_some(3)?,
        };
        lost |= key >> (Key::BITS - 12) | Key::from(short >> 12);
        key = key << 12 | Key::from(short);
    }
    (lost == 0).then_some(key)
}

#[inline]
fn position(key: Key) -> usize {
    const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
    let folded = ((key >> 64) as u64).wrapping_mul(MIXER) ^ key as u64;
    ((folded ^ folded >> 29).wrapping_mul(MIXER) >> (u64::BITS - ENTRIES_LOG2)) as usize
}
