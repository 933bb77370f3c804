//! Between vectors and scalars: building, inserting and extracting.

use ops::{Access, CondCode, Extension, Op, Vt};

use super::masks::mask_bits;
use super::regroup::{lane_window, regroup_node};
use super::shuffle::single_shuffle;
use crate::dag::{Emit, Payload, Value};
use crate::legalize::stack::{slot_access, spill, stack_slot};
use crate::legalize::{Lanes, Legalizer, Values};

/// A scalar as a legal vector takes it, or as exactly the element if the piece is a scalar.
fn for_piece(out: &mut Legalizer<'_, '_>, scalar: Value, piece: Vt) -> Value {
    match piece.is_int() {
        true if piece.is_vector() => out.resize(scalar, out.promoted_type(piece.element()), Extension::Any),
        true => out.resize(scalar, piece, Extension::Any),
        false => scalar,
    }
}

/// Whether a legal vector's lanes must go through memory, because no register holds one.
fn has_oversized_lanes(out: &Legalizer<'_, '_>, piece: Vt) -> bool {
    piece.is_vector() && !out.is_legal(out.promoted_type(piece.element()))
}

/// A node that has a scalar and a vector, of which one has an illegal type.
pub fn lower_lanes(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let operands = Values::from_slice(out.dag.operands(value));
    let vt = if node.op == Op::ExtractElement { out.dag.vt(operands[0]) } else { node.vt };
    let piece = out.piece_type(vt);
    let count = vt.lanes().div_ceil(out.piece_type(vt).lanes()) as usize;
    let is_indexed = matches!(node.op, Op::ExtractElement | Op::InsertElement);
    let lane = out.dag.unsigned(*operands.last()?).filter(|&lane| lane < vt.lanes().into()).map(|lane| lane as u32);
    if has_oversized_lanes(out, piece) || is_indexed && lane.is_none() && vt.lanes() > 1 {
        return lanes_through_memory(out, value);
    }
    let position = lane.unwrap_or(0) / piece.lanes();
    let within = out.index((lane.unwrap_or(0) % piece.lanes()).into());
    let make = |out: &mut Legalizer<'_, '_>, op, scalars: &[Value]| {
        let mut scalars: Values = scalars.iter().map(|&scalar| for_piece(out, scalar, piece)).collect();
        if op == Op::BuildVector {
            scalars.resize(piece.lanes() as usize, out.undef(out.dag.vt(scalars[0])));
        }
        if piece.is_vector() { out.op(op, piece, &scalars) } else { scalars[0] }
    };
    let pieces: Values = match node.op {
        Op::BuildVector => operands.chunks(piece.lanes() as usize).map(|scalars| make(out, node.op, scalars)).collect(),
        Op::Splat | Op::ScalarToVector => Values::from_elem(make(out, node.op, &operands), count),
        Op::InsertElement => {
            let old = out.piece_at(operands[0], position);
            let scalar = for_piece(out, operands[1], piece);
            let new = if piece.is_vector() { out.op(node.op, piece, &[old, scalar, within]) } else { scalar };
            return Some(out.with_piece(value, position as usize, new));
        }
        Op::ExtractElement => {
            let holder = out.piece_at(operands[0], position);
            let scalar = if piece.is_vector() {
                out.op(node.op, out.promoted_type(vt.element()), &[holder, within])
            } else {
                holder
            };
            return Some(for_piece(out, scalar, node.vt));
        }
        _ => return None,
    };
    Some(out.of_pieces(vt, &pieces))
}

/// A node of legal types that no pattern covers.
pub fn expand_lanes(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let operands = Values::from_slice(out.dag.operands(value));
    let direct = match (node.op, &operands[..]) {
        (Op::BuildVector, _) => build_vector(out, node.vt, &operands),
        (Op::Splat, &[scalar]) => broadcast(out, node.vt, scalar),
        (Op::ScalarToVector, &[scalar]) => first_lane(out, node.vt, scalar),
        (Op::InsertElement, &[vector, scalar, lane]) => put_lane(out, vector, scalar, lane),
        (Op::ExtractElement, &[vector, lane]) => {
            out.dag.unsigned(lane).and_then(|lane| take_lane(out, node.vt, vector, lane as u32))
        }
        (Op::ConcatVectors | Op::ExtractSubvector, _) => None,
        (Op::InsertSubvector, _) => return regroup_node(out, value),
        _ => return None,
    };
    direct.or_else(|| lanes_through_memory(out, value))
}

/// Half of a vector type, if that is legal and the whole is too wide for instructions to reach across.
pub fn legal_half(out: &Legalizer<'_, '_>, vt: Vt) -> Option<Vt> {
    Some(vt.with_lanes(vt.lanes() / 2))
        .filter(|&half| half.is_vector() && out.is_legal(half) && vt.total_bits() > out.dag.tuning.segment_bits)
}

fn build_vector(out: &mut Legalizer<'_, '_>, vt: Vt, scalars: &[Value]) -> Option<Value> {
    let defined: Values = scalars.iter().copied().filter(|&scalar| out.dag[scalar].op != Op::Undef).collect();
    if defined.iter().all(|&scalar| scalar == defined[0]) {
        return Some(out.op(
            if defined[..] == scalars[..1] { Op::ScalarToVector } else { Op::Splat },
            vt,
            &defined[..1],
        ));
    }
    if let Some(half) = legal_half(out, vt) {
        let halves: Values =
            scalars.chunks(scalars.len() / 2).map(|scalars| out.op(Op::BuildVector, half, scalars)).collect();
        return Some(out.op(Op::ConcatVectors, vt, &halves));
    }
    let some = out.opaque(vt);
    let last = out.index(i64::from(vt.lanes()) - 1);
    if out.would_cover(Op::InsertElement, vt, &[some, defined[0], last], Payload::NONE) {
        let variable = (0..).zip(scalars).filter(|&(_, &scalar)| out.dag[scalar].op != Op::Undef).collect::<Vec<_>>();
        let start = out.undef(vt);
        return Some(variable.into_iter().fold(start, |vector, (lane, &scalar)| out.insert(vector, scalar, lane)));
    }
    if let Some(built) = build_by_pairs(out, vt, scalars) {
        return Some(built);
    }
    if !out.has(Op::ScalarToVector, vt, &[out.dag.vt(defined[0])]) {
        return None;
    }
    // A tree of interleavings, each of runs twice as long as the one before.
    let mut runs: Values = scalars.iter().map(|&scalar| out.op(Op::ScalarToVector, vt, &[scalar])).collect();
    let count = i64::from(vt.lanes());
    for length in (0..vt.lanes().ilog2()).map(|level| 1 << level) {
        let lanes: Lanes =
            (0..count).map(|lane| if lane < 2 * length { lane % length + lane / length * count } else { -1 }).collect();
        runs = runs.chunks(2).map(|pair| single_shuffle(out, pair[0], pair[1], &lanes)).collect::<Option<_>>()?;
    }
    runs.pop()
}

/// Joins lanes two by two as scalars, if lanes twice as wide can be inserted.
fn build_by_pairs(out: &mut Legalizer<'_, '_>, vt: Vt, scalars: &[Value]) -> Option<Value> {
    let pairs = Vt::int(2 * vt.bits()).with_lanes(vt.lanes() / 2);
    let word = out.dag.vt(scalars[0]);
    if !vt.is_int() || vt.bits() == 1 || word.bits() < pairs.bits() || !out.is_legal(pairs) || out.dag.is_big_endian {
        return None;
    }
    let operands = [out.opaque(pairs), out.opaque(word), out.index(1)];
    out.would_cover(Op::InsertElement, pairs, &operands, Payload::NONE).then_some(())?;
    let join = |pair: &[Value]| {
        if out.dag[pair[1]].op == Op::Undef {
            return pair[0];
        }
        let low = out.low_bits(pair[0], vt.bits());
        let high = out.with(Op::Shl, pair[1], vt.bits().into());
        out.binary(Op::Or, high, low)
    };
    let joined: Values = scalars.chunks(2).map(join).collect();
    let built = out.op(Op::BuildVector, pairs, &joined);
    Some(out.bitcast(built, vt))
}

fn broadcast(out: &mut Legalizer<'_, '_>, vt: Vt, scalar: Value) -> Option<Value> {
    if vt.bits() == 1 && out.has(Op::MaskOfBits, vt, &[out.truth]) && vt.lanes() <= out.truth.bits() {
        let truth = out.with(Op::And, scalar, 1);
        let bits = out.negate(truth);
        return Some(out.op(Op::MaskOfBits, vt, &[bits]));
    }
    if vt.bits() == 1 {
        let bytes = out.op(Op::Splat, vt.with_bits(8), &[scalar]);
        return Some(out.resize(bytes, vt, Extension::Any));
    }
    if let Some(half) = legal_half(out, vt) {
        let half = out.op(Op::Splat, half, &[scalar]);
        return Some(out.op(Op::ConcatVectors, vt, &[half, half]));
    }
    let first =
        out.has(Op::ScalarToVector, vt, &[out.dag.vt(scalar)]).then(|| out.op(Op::ScalarToVector, vt, &[scalar]))?;
    single_shuffle(out, first, first, &Lanes::from_elem(0, vt.lanes() as usize))
}

fn first_lane(out: &mut Legalizer<'_, '_>, vt: Vt, scalar: Value) -> Option<Value> {
    if let Some(half) = legal_half(out, vt) {
        let halves = [out.op(Op::ScalarToVector, half, &[scalar]), out.undef(half)];
        return Some(out.op(Op::ConcatVectors, vt, &halves));
    }
    (vt.bits() == 1 || out.has(Op::Splat, vt, &[out.dag.vt(scalar)])).then(|| out.op(Op::Splat, vt, &[scalar]))
}

fn put_lane(out: &mut Legalizer<'_, '_>, vector: Value, scalar: Value, lane: Value) -> Option<Value> {
    let vt = out.dag.vt(vector);
    let count = i64::from(vt.lanes());
    if let Some(lane) = out.dag.signed(lane) {
        if let Some(half) = legal_half(out, vt) {
            let mut halves = [0, half.lanes()].map(|first| lane_window(out, vector, first, half));
            let own = &mut halves[usize::from(lane >= count / 2)];
            *own = out.insert(*own, scalar, lane as u32 % half.lanes());
            return Some(out.op(Op::ConcatVectors, vt, &halves));
        }
        let lanes: Lanes = (0..count).map(|other| if other == lane { count } else { other }).collect();
        let first = out.op(Op::ScalarToVector, vt, &[scalar]);
        if let Some(inserted) = single_shuffle(out, vector, first, &lanes) {
            return Some(inserted);
        }
    }
    let numbers = vt.with_bits(vt.bits().max(8));
    let all = out.dag.vector_constant(numbers, &(0..count).collect::<Lanes>());
    let wanted = out.resize(lane, numbers.element(), Extension::Any);
    let wanted = out.splat(wanted, vt.lanes());
    let everywhere = out.op(Op::Splat, vt, &[scalar]);
    let is_here = out.compare(CondCode::Eq, all, wanted);
    Some(out.select(is_here, everywhere, vector))
}

fn take_lane(out: &mut Legalizer<'_, '_>, result: Vt, vector: Value, lane: u32) -> Option<Value> {
    let vt = out.dag.vt(vector);
    let from = |out: &mut Legalizer<'_, '_>, vector, lane: u32| {
        let lane = out.index(lane.into());
        out.op(Op::ExtractElement, result, &[vector, lane])
    };
    if vt.bits() == 1 {
        let bits = mask_bits(out, vector, out.promoted_type(Vt::int(vt.lanes().max(8))));
        let shifted = out.with(Op::Srl, bits, lane.into());
        return Some(out.resize(shifted, result, Extension::Any));
    }
    if let Some(half) = legal_half(out, vt) {
        let part = lane_window(out, vector, lane / half.lanes() * half.lanes(), half);
        return Some(from(out, part, lane % half.lanes()));
    }
    if vt.bits() < result.bits() && !out.dag.is_big_endian {
        let pairs = Some(Vt::int(2 * vt.bits()).with_lanes(vt.lanes() / 2)).filter(|&pairs| out.is_legal(pairs))?;
        let pairs = out.bitcast(vector, pairs);
        let pair = from(out, pairs, lane / 2);
        return Some(out.with(Op::Srl, pair, (lane % 2 * vt.bits()).into()));
    }
    let zero = out.index(0);
    let mut lanes = Lanes::from_elem(-1, vt.lanes() as usize);
    lanes[0] = lane.into();
    let moved = out
        .would_cover(Op::ExtractElement, result, &[vector, zero], Payload::NONE)
        .then(|| single_shuffle(out, vector, vector, &lanes))??;
    Some(from(out, moved, 0))
}

/// Where a lane of the vector in `slot` is. An index beyond the end stays within the slot.
pub fn lane_place(out: &mut Legalizer<'_, '_>, slot: Value, vt: Vt, lane: Value) -> (Value, Access) {
    let lane = out.with(Op::And, lane, (vt.lanes().next_power_of_two() - 1).into());
    let offset = out.with(Op::Mul, lane, vt.element().bytes().into());
    let whole = slot_access(out, vt);
    (out.binary(Op::Add, slot, offset), whole.piece(vt.element(), vt.element().bytes().into()))
}

fn lanes_through_memory(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let mut operands = Values::from_slice(out.dag.operands(value));
    let vt =
        if matches!(node.op, Op::ExtractElement | Op::ExtractSubvector) { out.dag.vt(operands[0]) } else { node.vt };
    if !vt.bits().is_power_of_two() || vt.bits() < 8 {
        return lanes_as_whole_bytes(out, value, vt);
    }
    out.charge(6);
    let is_indexed = matches!(node.op, Op::ExtractElement | Op::ExtractSubvector | Op::InsertElement);
    let slot = if is_indexed { spill(out, operands[0]) } else { stack_slot(out, vt) };
    if is_indexed {
        let (address, access) = lane_place(out, slot, vt, operands.pop()?);
        if node.op != Op::InsertElement {
            return Some(out.load(
                node.vt,
                address,
                Access { memory: if node.vt.is_vector() { node.vt } else { access.memory }, ..access },
            ));
        }
        out.store(operands[1], address, access);
    } else {
        operands.resize(if node.op == Op::Splat { vt.lanes() as usize } else { operands.len() }, operands[0]);
        let each = if node.op == Op::ConcatVectors { out.dag.vt(operands[0]) } else { vt.element() };
        for (offset, &part) in (0..).step_by(each.bytes() as usize).zip(&operands) {
            let address = out.offset(slot, offset);
            out.store(part, address, slot_access(out, vt).piece(each, offset as u64));
        }
    }
    Some(out.load(vt, slot, slot_access(out, vt)))
}

/// The node on lanes that have addresses of their own.
fn lanes_as_whole_bytes(out: &mut Legalizer<'_, '_>, value: Value, vt: Vt) -> Option<Value> {
    let node = out.dag[value];
    let mut operands = Values::from_slice(out.dag.operands(value));
    let bits = vt.bits().next_power_of_two().max(8);
    let data =
        operands.len() - usize::from(matches!(node.op, Op::ExtractElement | Op::ExtractSubvector | Op::InsertElement));
    for operand in &mut operands[..data] {
        let integer = out.bitcast(*operand, out.dag.vt(*operand).as_int());
        *operand = out.resize(integer, out.dag.vt(integer).with_bits(bits), Extension::Sign);
    }
    let wide = out.remake(value, node.vt.with_bits(bits), Some(&operands));
    let narrow = out.resize(wide, node.vt.as_int(), Extension::Any);
    Some(out.bitcast(narrow, node.vt))
}
