//! Between a value and the pieces that a convention has placed.
//!
//! A value is broken into *parts*, each part is converted to the type that it is *placed* as, and a register holds that
//! in the low bits of a legal type, its *carrier*. Only carriers need to be legal.

use ops::{Access, Extension, Flags, Op, Vt};
use smallvec::SmallVec;
use target::calling::{Content, Passed, Passing, Piece};

use super::Lowering;
use crate::dag::lanes::scaled_like;
use crate::dag::{Emit, Value};
use crate::dag::{Payload, Values};
use crate::function::{Placement, StackObject};

/// Whether a value of type `vt` travels as it is.
#[inline]
fn is_untouched(vt: Vt, passing: Passing, pieces: &[Piece]) -> bool {
    matches!(*pieces, [Piece { part, placed, carrier, content: Content::Part, .. }]
        if [part, placed, carrier, passing.whole] == [vt; 4])
        && !passing.is_indirect
}

/// What goes into the place of each piece. A value that goes by address is put in the next of `homes`, or in the frame.
pub(super) fn split<'t>(
    l: &mut impl Lowering<'t>,
    value: Value,
    passed: Passed,
    (passing, pieces): (Passing, &[Piece]),
    homes: &mut impl Iterator<Item = Value>,
) -> Values {
    if is_untouched(l.type_of(value), passing, pieces) {
        return Values::from_buf_and_len([value; 4], 1);
    }
    let mut whole = value;
    if let Some(stored) = passing.stored {
        let parts = break_up(l, value, stored.chunk, stored.part, stored.count, passed.extension);
        let slots: Values = parts.into_iter().map(|part| convert(l, part, stored.slot, passed.extension)).collect();
        whole = spill(l, &slots, homes.next());
    }
    let whole = l.bitcast(whole, passing.whole);
    let extension = if pieces[0].content == Content::ZeroExtended { Extension::Zero } else { passed.extension };
    let parts = break_up(l, whole, passing.chunk, pieces[0].part, pieces.len(), extension);
    let place = |(position, piece): (usize, &Piece)| {
        let placed = match piece.content {
            Content::Part | Content::ZeroExtended => convert_part(l, parts[position], passing.whole, *piece, extension),
            Content::UpperPart => {
                let wide = convert(l, parts[position], piece.placed, Extension::Any);
                l.with(Op::Shl, wide, spare_bits(passing, *piece))
            }
            Content::Address => spill(l, &parts[position..][..addressed(&pieces[position..])], homes.next()),
            Content::Nothing => return l.undef(piece.carrier),
        };
        carry(l, placed, piece.carrier)
    };
    pieces.iter().enumerate().map(place).collect()
}

/// Undoes [`split`], and adds the addresses that it reads from to `homes`. The extension is taken on trust.
pub(super) fn join<'t>(
    l: &mut impl Lowering<'t>,
    carried: &[Value],
    passed: Passed,
    (passing, pieces): (Passing, &[Piece]),
    homes: &mut Values,
) -> Value {
    if is_untouched(passed.vt, passing, pieces) {
        return carried[0];
    }
    let mut parts = Values::new();
    for (position, (&value, piece)) in carried.iter().zip(pieces).enumerate() {
        let placed = match piece.content {
            Content::Nothing => continue,
            Content::Address => {
                homes.push(value);
                parts.extend(reload(l, value, piece.part, addressed(&pieces[position..])));
                continue;
            }
            Content::UpperPart => l.with(Op::Srl, value, spare_bits(passing, *piece)),
            Content::Part if pieces.len() == 1 && piece.placed == piece.carrier => with_extension(l, value, passed),
            Content::Part | Content::ZeroExtended => carry(l, value, piece.placed),
        };
        parts.push(convert(l, placed, piece.part, Extension::Any));
    }
    let whole = put_together(l, parts, passing.whole, passing.chunk);
    let Some(stored) = passing.stored else { return l.bitcast(whole, passed.vt) };
    homes.push(whole);
    let slots = reload(l, whole, stored.slot, stored.count);
    let parts = slots.into_iter().map(|slot| convert(l, slot, stored.part, Extension::Any)).collect();
    put_together(l, parts, passed.vt, stored.chunk)
}

/// How many parts lie at the address that the first piece holds.
fn addressed(pieces: &[Piece]) -> usize {
    1 + pieces[1..].iter().take_while(|piece| piece.content == Content::Nothing).count()
}

fn spare_bits(passing: Passing, piece: Piece) -> i64 {
    piece.placed.bits().saturating_sub(passing.chunk.bits().min(piece.part.bits())).into()
}

fn with_extension(out: &mut impl Emit, value: Value, passed: Passed) -> Value {
    let vt = out.type_of(value);
    let op = match passed.extension {
        _ if !passed.vt.is_scalar_int() || passed.vt.bits() >= vt.bits() => return value,
        Extension::Zero => Op::AssertZext,
        Extension::Sign => Op::AssertSext,
        Extension::Any => return value,
    };
    out.node(op, vt, &[value], Payload::width(passed.vt.bits()), Flags::NONE)
}

/// Widens, narrows or reinterprets a part.
fn convert(out: &mut impl Emit, value: Value, to: Vt, extension: Extension) -> Value {
    let from = out.type_of(value);
    if from.has_size_of(to) {
        return out.bitcast(value, to);
    }
    if from.is_float() && to.is_float() {
        return out.op(if from.bits() < to.bits() { Op::FpExtend } else { Op::FpRound }, to, &[value]);
    }
    let bits = out.bitcast(value, from.as_int());
    let resized = out.resize(bits, to.as_int(), if to.is_vector() { Extension::Sign } else { extension });
    out.bitcast(resized, to)
}

/// A narrow float in the register of a wider one is boxed as a NaN, which some CPUs insist on.
fn boxed(out: &mut impl Emit, bits: Value, float: Vt) -> Value {
    out.with(Op::Or, bits, -1 << float.bits())
}

fn convert_part(out: &mut impl Emit, part: Value, whole: Vt, piece: Piece, extension: Extension) -> Value {
    let is_boxed = (whole.is_float() && piece.part.is_scalar_int() && piece.placed.is_float())
        && whole.total_bits() < piece.placed.bits().min(piece.part.bits());
    let part = if is_boxed { boxed(out, part, whole) } else { part };
    convert(out, part, piece.placed, extension)
}

/// The value of type `to` that has the same low bits.
fn carry(out: &mut impl Emit, value: Value, to: Vt) -> Value {
    let from = out.type_of(value);
    if from.has_size_of(to) {
        return out.bitcast(value, to);
    }
    let is_growing = from.total_bits() < to.total_bits();
    let (narrow, wide) = if is_growing { (from, to) } else { (to, from) };
    if !wide.is_vector() {
        let bits = out.bitcast(value, Vt::int(from.total_bits()));
        let resized = out.resize(bits, Vt::int(to.total_bits()), Extension::Any);
        let resized = if is_growing && from.is_float() && to.is_float() { boxed(out, resized, from) } else { resized };
        return out.bitcast(resized, to);
    }
    let lane = if narrow.total_bits().is_multiple_of(wide.bits()) { wide.element() } else { narrow.element() };
    let lanes = out.bitcast(value, lane.with_lanes(from.total_bits() / lane.bits()));
    let resized = slice(out, lanes, 0, to.total_bits() / lane.bits());
    out.bitcast(resized, to)
}

/// `count` lanes from `first` on. Those beyond the end are undefined.
fn slice(out: &mut impl Emit, vector: Value, first: u32, count: u32) -> Value {
    let vt = out.type_of(vector);
    if count == vt.lanes() {
        return vector;
    }
    let lane = |lane: u32| if lane < vt.lanes() { lane.into() } else { -1 };
    let lanes: SmallVec<[i64; 32]> = (first..first + count).map(lane).collect();
    let nothing = out.undef(vt);
    out.shuffle(vector, nothing, &lanes)
}

/// Whether the legalizer's own parts of a type start with the `count` that the convention wants.
fn has_same_parts<'t>(l: &mut impl Lowering<'t>, vt: Vt, chunk: Vt, part: Vt, count: usize) -> bool {
    let own = l.part_types(vt);
    own[0] == part && (vt == chunk || own.len() == count)
}

/// Whether a float travels in other words than the legalizer divides its bits into.
fn has_other_words<'t>(l: &mut impl Lowering<'t>, vt: Vt, part: Vt) -> bool {
    vt.is_float() && !vt.is_vector() && l.part_types(vt.as_int())[0] != part
}

/// Where each word of a value starts, in the order of memory.
fn word_shifts(is_big_endian: bool, part: Vt, count: usize) -> impl Iterator<Item = i64> + use<> {
    (0..count).map(move |index| i64::from(part.bits()) * if is_big_endian { count - 1 - index } else { index } as i64)
}

/// The parts of a value, in the order of memory.
fn break_up<'t>(
    l: &mut impl Lowering<'t>,
    mut value: Value,
    chunk: Vt,
    part: Vt,
    count: usize,
    extension: Extension,
) -> Values {
    let vt = l.type_of(value);
    if vt == part {
        return Values::from_slice(&[value]);
    }
    if vt.is_scalable() {
        return l.parts(value);
    }
    let chunks = vt.lanes().div_ceil(chunk.lanes());
    let each = count / chunks as usize;
    if vt.is_vector() && !has_same_parts(l, vt, chunk, part, count) {
        let mut parts = Values::new();
        for first in (0..chunks).map(|position| position * chunk.lanes()) {
            if chunk.is_vector() {
                let lanes = slice(l, value, first, chunk.lanes().min(vt.lanes()));
                let wide = l.resize(lanes, chunk.with_lanes(l.type_of(lanes).lanes()), Extension::Sign);
                parts.push(slice(l, wide, 0, chunk.lanes()));
            } else {
                let lane = l.extract(value, first);
                parts.extend(break_up(l, lane, chunk, part, each, Extension::Any));
            }
        }
        return parts;
    }
    if !vt.is_vector() {
        value = l.bitcast(value, vt.as_int());
        if has_other_words(l, vt, part) {
            let shifts = word_shifts(l.dag().is_big_endian, part, count);
            let word = |shift| {
                let moved = l.with(Op::Srl, value, shift);
                l.resize(moved, part, Extension::Any)
            };
            return shifts.map(word).collect();
        }
        if extension != Extension::Any {
            value = l.resize(value, Vt::int(part.bits() * count as u32), extension);
        }
    }
    let mut parts = l.parts(value);
    parts.truncate(count);
    if l.dag().is_big_endian {
        parts.chunks_mut(each).for_each(<[Value]>::reverse);
    }
    parts
}

/// Undoes [`break_up`].
fn put_together<'t>(l: &mut impl Lowering<'t>, mut parts: Values, vt: Vt, chunk: Vt) -> Value {
    let part = l.type_of(parts[0]);
    if vt == part {
        return parts[0];
    }
    if vt.is_scalable() {
        return l.assemble(vt, &parts);
    }
    if has_other_words(l, vt, part) {
        let mut whole = l.int(vt.as_int(), 0);
        for (&word, shift) in parts.iter().zip(word_shifts(l.dag().is_big_endian, part, parts.len())) {
            let wide = l.resize(word, vt.as_int(), Extension::Zero);
            let moved = l.with(Op::Shl, wide, shift);
            whole = l.op(Op::Or, vt.as_int(), &[whole, moved]);
        }
        return l.bitcast(whole, vt);
    }
    let each = parts.len() / vt.lanes().div_ceil(chunk.lanes()) as usize;
    if !vt.is_vector() || has_same_parts(l, vt, chunk, part, parts.len()) {
        if l.dag().is_big_endian {
            parts.chunks_mut(each).for_each(<[Value]>::reverse);
        }
        let whole = l.assemble(if vt.is_vector() { vt } else { vt.as_int() }, &parts);
        return l.bitcast(whole, vt);
    }
    if chunk.lanes() == 1 {
        let lane = |parts: &[Value]| match chunk.is_vector() {
            true => l.extract(parts[0], 0),
            false => put_together(l, parts.into(), chunk, chunk),
        };
        let lanes: Values = parts.chunks(each).map(lane).collect();
        return l.op(Op::BuildVector, vt, &lanes);
    }
    while parts.len() > 1 {
        let lanes: Vec<i64> = (0..2 * i64::from(l.type_of(parts[0]).lanes())).collect();
        parts = parts.chunks(2).map(|pair| l.shuffle(pair[0], pair[pair.len() - 1], &lanes)).collect();
    }
    let lanes = slice(l, parts[0], 0, vt.lanes());
    l.resize(lanes, vt, Extension::Any)
}

/// The address of one of the parts that lie in a row, and the access to it.
fn in_row<'t>(l: &mut impl Lowering<'t>, start: Value, part: Vt, position: usize) -> (Value, Access) {
    let offset = position as u32 * part.min_bytes();
    let distance = scaled_like(l, part, offset);
    (l.binary(Op::Add, start, distance), Access::new(part, assumed_alignment(l, part)).piece(part, offset.into()))
}

/// What the address of a row of parts is aligned to. Other compilers rely on as much, and ensure it.
fn row_alignment(part: Vt) -> u64 {
    part.min_bytes().next_power_of_two().into()
}

fn spill<'t>(l: &mut impl Lowering<'t>, parts: &[Value], home: Option<Value>) -> Value {
    let part = l.type_of(parts[0]);
    let size = u64::from(part.min_bytes()) * parts.len() as u64;
    let align = row_alignment(part);
    let address = home.unwrap_or_else(|| {
        let usual = size.next_power_of_two().min(l.target().frame.layout.stack_alignment.into());
        let (align, placement) = match part.is_vector() {
            true if part.is_scalable() => (usual, Placement::Scalable),
            true => (align.max(usual), Placement::Local),
            false => (usual, Placement::Local),
        };
        let object =
            l.dag_mut().info.objects.push(StackObject { size: size.next_multiple_of(align), align, placement });
        l.dag_mut().frame_address(object)
    });
    for (position, &value) in parts.iter().enumerate() {
        let (slot, access) = in_row(l, address, part, position);
        l.store(value, slot, access);
    }
    address
}

fn assumed_alignment<'t>(l: &impl Lowering<'t>, part: Vt) -> u64 {
    row_alignment(part).min(l.target().frame.layout.stack_alignment.into())
}

fn reload<'t>(l: &mut impl Lowering<'t>, address: Value, part: Vt, count: usize) -> Values {
    let load = |position| {
        let (slot, access) = in_row(l, address, part, position);
        l.load(part, slot, access)
    };
    (0..count).map(load).collect()
}
