//! Reading a vector's lanes one by one, as integers.
//!
//! Leaving the vector unit is slow, and so is a load for each lane. So lanes travel several to a word, and are shifted
//! apart afterwards. A vector that has just been loaded is read again from where it came.

use ops::{Access, Extension, Op, Vt};

use crate::dag::{Emit, Value};
use crate::legalize::{Legalizer, Values};

/// Memory that still holds the lanes of a vector.
#[derive(Clone, Copy)]
pub struct Source {
    pub address: Value,
    /// Its lanes may be narrower than the vector's, and are then extended as it says.
    pub access: Access,
    /// Only the lanes that are on in this mask are there.
    pub mask: Option<Value>,
}

/// A vector that is being read. Each word is fetched when it is first needed, so that few are live at once.
pub struct Scalars {
    /// A vector of words, or the address of the first.
    words: Value,
    /// How the whole is accessed, if it is in memory.
    access: Option<Access>,
    word: Vt,
    lane: Vt,
    extension: Extension,
    fetched: Values,
}

impl Legalizer<'_, '_> {
    /// Where an operand of the node that is being visited can be read again. It must be as the builder left it.
    pub(super) fn source_of(&self, vector: Value) -> Option<Source> {
        let (loaded, extension) = match self.dag[vector].op {
            Op::ZeroExtend => (self.dag.operand(vector, 0), Extension::Zero),
            _ => (vector, Extension::Sign),
        };
        let (address, mask) = match (self.dag[loaded].op, self.dag.operands(loaded)) {
            (Op::Load, &[address]) => (address, None),
            (Op::MaskedLoad, &[address, mask, _]) => (address, Some(mask)),
            _ => return None,
        };
        let (usage, access) = (self.scratch.uses.of(loaded), self.dag.access(loaded));
        let is_unchanged = usage.count > 0 && usage.epoch == self.epoch && access.is_simple();
        let is_addressable = access.memory.bits() >= 8 && access.memory.bits().is_power_of_two();
        (is_unchanged && is_addressable && self.rules.allows_unaligned).then(|| Source {
            address,
            access: access.extended(extension),
            mask,
        })
    }

    /// Some lanes of an operand of the node that is being visited, which must store nothing.
    pub(in crate::legalize) fn reread(&mut self, vector: Value, first: u32, count: u32) -> Value {
        let vt = self.dag.vt(vector);
        match self.source_of(vector) {
            Some(Source { address, access, mask: None }) if access.memory == vt && count < vt.lanes() => {
                let (part, offset) = (vt.with_lanes(count), first * vt.element().bytes());
                let address = self.offset(address, offset.into());
                self.load(part, address, access.piece(part, offset.into()).extended(Extension::Any))
            }
            _ => self.slice(vector, first, count),
        }
    }

    /// `source` must have no mask.
    pub(super) fn scalars(&mut self, vector: Value, source: Option<Source>) -> Scalars {
        let vt = source.map_or(self.dag.vt(vector), |source| source.access.memory).as_int();
        // More than two lanes in a word would cost more in shifts than it saves in loads.
        let most = if source.is_some() { 2 } else { vt.lanes() };
        let is_worthwhile = |count: &u32| {
            let word = Vt::int(vt.bits() * count);
            let is_reachable = source.is_some() || self.piece_type(word.with_lanes(2)).is_vector();
            *count <= most && vt.lanes().is_multiple_of(*count) && word <= self.word && is_reachable
        };
        let is_packed = vt.bits() >= 8 && vt.bits().is_power_of_two() && !self.dag[vector].op.floats();
        let count = [8, 4, 2].into_iter().find(is_worthwhile).filter(|_| is_packed).unwrap_or(1);
        let (word, length) = (Vt::int(vt.bits() * count), vt.lanes() / count);
        Scalars {
            words: source.map_or_else(|| self.bitcast(vector, word.with_lanes(length)), |source| source.address),
            access: source.map(|source| source.access),
            word,
            lane: vt.element(),
            extension: source.map_or(Extension::Sign, |source| source.access.extension),
            fetched: Values::from_elem(Value::NONE, length as usize),
        }
    }

    /// Reads all that is in memory now, because a store may change it.
    pub(super) fn fetch_all(&mut self, scalars: &mut Scalars) {
        for position in (0..scalars.fetched.len()).filter(|_| scalars.access.is_some()).collect::<Vec<_>>() {
            self.fetch(scalars, position);
        }
    }

    fn fetch(&mut self, scalars: &mut Scalars, position: usize) -> Value {
        if scalars.fetched[position] == Value::NONE {
            let offset = position as u64 * u64::from(scalars.word.bytes());
            scalars.fetched[position] = match scalars.access {
                Some(access) => {
                    let address = self.offset(scalars.words, offset as i64);
                    self.load(scalars.word, address, access.piece(scalars.word, offset).extended(Extension::Any))
                }
                None if self.dag.vt(scalars.words).is_vector() => self.extract(scalars.words, position as u32),
                None => scalars.words,
            };
        }
        scalars.fetched[position]
    }

    /// A lane as an integer of type `vt`.
    pub(super) fn scalar(&mut self, scalars: &mut Scalars, lane: u32, vt: Vt) -> Value {
        let (bits, extension) = (scalars.lane.bits(), scalars.extension);
        let count = scalars.word.bits() / bits;
        let place = if self.dag.is_big_endian { count - 1 - lane % count } else { lane % count };
        let word = self.fetch(scalars, (lane / count) as usize);
        let down = if extension == Extension::Sign { Op::Sra } else { Op::Srl };
        let shifted = self.with(down, word, (place * bits).into());
        let alone = if place == count - 1 { shifted } else { self.resize(shifted, scalars.lane, extension) };
        self.resize(alone, vt, extension)
    }
}
