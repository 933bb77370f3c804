//! Accesses of memory. A behaviour moves words as they are stored, which is in whole bytes.

use target::Word;
use target::semantics::{Expr, NodeId, Operation, Space};

use super::builder::Builder;

impl Builder<'_, '_> {
    pub fn word_in(&self, space: Space) -> Word {
        let addressing = &self.compiler.target.addressing;
        if space == Space::Code { addressing.code_word } else { addressing.data_word }
    }

    /// `bits` are whole words.
    pub fn load(&mut self, space: Space, address: NodeId, bits: u32) -> NodeId {
        let word = self.word_in(space);
        let loaded = self.add(Expr::Load(space, address), word.stored_bit(bits));
        self.regroup(loaded, word.stored_bit(word.bits), word.bits)
    }

    /// What a `Store` takes for a value of whole words.
    pub fn as_stored(&mut self, value: NodeId) -> NodeId {
        let word = self.word_in(Space::Data);
        self.regroup(value, word.bits, word.stored_bit(word.bits))
    }

    /// Cuts or extends each group of `from` bits to `to` bits.
    fn regroup(&mut self, value: NodeId, from: u32, to: u32) -> NodeId {
        let count = self.bits(value) / from;
        if from == to || count == 1 {
            return self.resize(value, count * to, false);
        }
        let (keep, value) = self.temporary(value);
        let mut group = |index: u32| {
            let part = self.apply(Operation::Extract(index * from), from.min(to), &[value]);
            self.resize(part, to, false)
        };
        let groups: Vec<_> = (0..count).map(&mut group).collect();
        let whole = groups[1..].iter().fold(groups[0], |low, &high| self.concat(low, high));
        self.sequence(vec![keep, whole])
    }
}
