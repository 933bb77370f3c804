//! Reading a vector's lanes one by one, as integers.
//!
//! Leaving the vector unit is slow, and so is a load for each lane. So lanes travel several to a word, and are shifted
//! apart afterwards. A vector that has just been loaded is read again from where it came.

use ops::{Access, Extension, Op, Vt};

use crate::dag::{Emit, Value};
use crate::legalize::vector::reload::Source;
use crate::legalize::{Legalizer, Values};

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

/// `source` must have no mask.
pub fn lane_reader(out: &mut Legalizer<'_, '_>, vector: Value, source: Option<Source>) -> Scalars {
    let vt = source.map_or(out.dag.vt(vector), |source| source.access.memory).as_int();
    // More than two lanes in a word would cost more in shifts than it saves in loads.
    let most = if source.is_some() { 2 } else { vt.lanes() };
    let is_worthwhile = |count: &u32| {
        let word = Vt::int(vt.bits() * count);
        let is_reachable = source.is_some() || out.piece_type(word.with_lanes(2)).is_vector();
        *count <= most && vt.lanes().is_multiple_of(*count) && word <= out.word && is_reachable
    };
    let is_packed = vt.bits() >= 8 && vt.bits().is_power_of_two() && !out.dag[vector].op.floats();
    let count = [8, 4, 2].into_iter().find(is_worthwhile).filter(|_| is_packed).unwrap_or(1);
    let word = Vt::int(vt.bits() * count);
    let length = vt.lanes() / count;
    Scalars {
        words: source.map_or_else(|| out.bitcast(vector, word.with_lanes(length)), |source| source.address),
        access: source.map(|source| source.access),
        word,
        lane: vt.element(),
        extension: source.map_or(Extension::Sign, |source| source.access.extension),
        fetched: Values::from_elem(Value::NONE, length as usize),
    }
}

/// Reads all that is in memory now, because a store may change it.
pub fn fetch_all(out: &mut Legalizer<'_, '_>, scalars: &mut Scalars) {
    for position in (0..scalars.fetched.len()).filter(|_| scalars.access.is_some()).collect::<Vec<_>>() {
        fetch(out, scalars, position);
    }
}

fn fetch(out: &mut Legalizer<'_, '_>, scalars: &mut Scalars, position: usize) -> Value {
    if scalars.fetched[position] == Value::NONE {
        let offset = position as u64 * u64::from(scalars.word.bytes());
        scalars.fetched[position] = match scalars.access {
            Some(access) => {
                let address = out.offset(scalars.words, offset as i64);
                out.load(scalars.word, address, access.piece(scalars.word, offset).extended(Extension::Any))
            }
            None if out.dag.vt(scalars.words).is_vector() => out.extract(scalars.words, position as u32),
            None => scalars.words,
        };
    }
    scalars.fetched[position]
}

/// A lane as an integer of type `vt`.
pub fn read_lane(out: &mut Legalizer<'_, '_>, scalars: &mut Scalars, lane: u32, vt: Vt) -> Value {
    let bits = scalars.lane.bits();
    let extension = scalars.extension;
    let count = scalars.word.bits() / bits;
    let place = if out.dag.is_big_endian { count - 1 - lane % count } else { lane % count };
    let word = fetch(out, scalars, (lane / count) as usize);
    let down = if extension == Extension::Sign { Op::Sra } else { Op::Srl };
    let shifted = out.with(down, word, (place * bits).into());
    let alone = if place == count - 1 { shifted } else { out.resize(shifted, scalars.lane, extension) };
    out.resize(alone, vt, extension)
}
