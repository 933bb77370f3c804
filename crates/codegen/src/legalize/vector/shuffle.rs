//! Shuffles of legal vectors, from the ones that patterns know.
//!
//! One instruction is sought first, at every lane width that the shuffle allows, and then the [search](super::search)
//! takes over. What is left here is for a single vector on a CPU that has no lookup by a table.

use ops::{Op, Vt};

use super::lanes::{lane_place, legal_half};
use super::regroup::gather_piece;
use super::search::{Operand, search};
use crate::dag::{Emit, Value};
use crate::legalize::stack::spill;
use crate::legalize::{Form, Lanes, Legalizer, Values};

/// The same shuffle on lanes of `to` bits, if it moves only whole ones.
pub fn rescaled(lanes: &[i64], from: u32, to: u32) -> Option<Lanes> {
    if to <= from {
        let ratio = i64::from(from / to);
        return Some(
            lanes
                .iter()
                .flat_map(|&lane| (0..ratio).map(move |part| if lane < 0 { -1 } else { lane * ratio + part }))
                .collect(),
        );
    }
    let ratio = i64::from(to / from);
    let join = |group: &[i64]| {
        let mut defined = (0..).zip(group).filter(|&(_, &lane)| lane >= 0).map(|(part, &lane)| lane - part);
        defined.next().map_or(Some(-1), |start| {
            (start % ratio == 0 && start >= 0 && defined.all(|other| other == start)).then(|| start / ratio)
        })
    };
    lanes.chunks(ratio as usize).map(join).collect()
}

pub fn swapped(lanes: &[i64], count: i64) -> Lanes {
    lanes.iter().map(|&lane| if lane < 0 { lane } else { (lane + count) % (2 * count) }).collect()
}

pub fn is_identity(lanes: &[i64]) -> bool {
    (0..).zip(lanes).all(|(position, &lane)| lane < 0 || lane == position)
}

/// The legal vector types as large as `vt`, itself first and then those of its kind.
pub fn shuffle_views(out: &Legalizer<'_, '_>, vt: Vt) -> smallvec::SmallVec<[Vt; 8]> {
    let is_view =
        |view: &Vt| view.is_vector() && view.total_bits() == vt.total_bits() && (view.bits() == 1) == (vt.bits() == 1);
    let mut views: smallvec::SmallVec<[Vt; 8]> = out.legal_types().filter(is_view).collect();
    views.sort_by_key(|view| (view.is_int() != vt.is_int(), *view != vt, std::cmp::Reverse(view.bits())));
    views
}

/// The shuffle by its cheapest single pattern, if it has one.
pub fn single_shuffle(out: &mut Legalizer<'_, '_>, first: Value, second: Value, lanes: &[i64]) -> Option<Value> {
    by_cheap_pattern(out, [first, second], lanes, u32::MAX)
}

fn by_cheap_pattern(
    out: &mut Legalizer<'_, '_>,
    [first, second]: [Value; 2],
    lanes: &[i64],
    most: u32,
) -> Option<Value> {
    let vt = out.dag.vt(first);
    let is_unary = lanes.iter().all(|&lane| lane < vt.lanes().into());
    let mut best: Option<(u32, Vt, [Value; 2], Lanes)> = None;
    for view in shuffle_views(out, vt) {
        let Some(lanes) = rescaled(lanes, vt.bits(), view.bits()) else { continue };
        let other = if is_unary {
            ([first, first], lanes.clone())
        } else {
            ([second, first], swapped(&lanes, view.lanes().into()))
        };
        for (operands, lanes) in [([first, if is_unary { out.undef(vt) } else { second }], lanes), other] {
            let cost = shuffle_cost(out, view, operands, &lanes);
            if let Some(cost) = cost.filter(|&cost| best.as_ref().is_none_or(|best| cost < best.0)) {
                best = Some((cost, view, operands, lanes));
            }
        }
    }
    let (_, view, operands, lanes) = best.filter(|best| best.0 <= most)?;
    let shuffled = shuffle_by_pattern(out, view, operands, &lanes);
    Some(out.bitcast(shuffled, vt))
}

/// A shuffle in the type `view`, for which there is a pattern.
pub fn shuffle_by_pattern(out: &mut Legalizer<'_, '_>, view: Vt, operands: [Value; 2], lanes: &[i64]) -> Value {
    let operands = operands.map(|operand| out.bitcast(operand, view));
    let operands = operands.map(|operand| out.resolve(operand).0);
    let payload = out.dag.add_words(lanes);
    let shuffle = out.dag.make(Op::Shuffle, view, &operands, payload, ops::Flags::NONE);
    out.lower_operation(shuffle)
}

fn shuffle_cost(out: &mut Legalizer<'_, '_>, view: Vt, operands: [Value; 2], lanes: &[i64]) -> Option<u32> {
    const OF_EXPANSION: u32 = 4;
    let stand_in = |out: &mut Legalizer<'_, '_>, operand: Value| match out.dag[operand].op.floats() {
        true => out.bitcast(operand, view),
        false => out.placeholder(view, Form::Itself),
    };
    let first = stand_in(out, operands[0]);
    let second = if operands[0] == operands[1] { first } else { stand_in(out, operands[1]) };
    let payload = out.dag.add_words(lanes);
    let shuffle = out.dag.make(Op::Shuffle, view, &[first, second], payload, ops::Flags::NONE);
    out.pattern_cost(shuffle).or_else(|| out.has_described_expansion(shuffle).then_some(OF_EXPANSION))
}

pub fn lower_shuffle(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let [first, second] = out.dag.as_op(value, Op::Shuffle)?;
    let vt = out.dag.vt(value);
    let lanes = Lanes::from_slice(out.dag.words(value));
    let operands = [first, second].map(|value| Operand { value, memory: None });
    let found = by_cheap_pattern(out, [first, second], &lanes, 1).or_else(|| search(out, vt, &operands, &lanes));
    if let Some(found) = found.or_else(|| single_shuffle(out, first, second, &lanes)) {
        return Some(found);
    }
    if vt.bits() == 1 {
        let [first, second] = [first, second].map(|mask| out.resize(mask, vt.with_bits(8), ops::Extension::Sign));
        let bytes = out.shuffle(first, second, &lanes);
        return Some(out.resize(bytes, vt, ops::Extension::Any));
    }
    Some(shuffle_halves(out, first, second, &lanes).unwrap_or_else(|| shuffle_by_lanes(out, first, second, &lanes)))
}

/// A permutation of one segment, which no single instruction does.
pub fn permute_slowly(out: &mut Legalizer<'_, '_>, input: Value, lanes: &[i64]) -> Value {
    permute(out, input, lanes).unwrap_or_else(|| {
        let nothing = out.undef(out.dag.vt(input));
        shuffle_by_lanes(out, input, nothing, lanes)
    })
}

fn permute(out: &mut Legalizer<'_, '_>, input: Value, lanes: &[i64]) -> Option<Value> {
    let half = out.dag.tuning.segment_bits / 2;
    coarse_then_fine(out, input, lanes, half).or_else(|| permute_by_pairs(out, input, lanes))
}

/// Brings into each group of `bits` the two half groups that it draws from, and then permutes within the groups.
fn coarse_then_fine(out: &mut Legalizer<'_, '_>, input: Value, lanes: &[i64], bits: u32) -> Option<Value> {
    let vt = out.dag.vt(input);
    let half = Some(i64::from(bits / 2 / vt.bits())).filter(|&half| half > 1 && bits < vt.total_bits())?;
    let mut coarse = Lanes::new();
    let mut fine = Lanes::new();
    for group in lanes.chunks(2 * half as usize) {
        let mut sources: Lanes = group.iter().filter(|&&lane| lane >= 0).map(|lane| lane / half).collect();
        sources.sort_unstable();
        sources.dedup();
        let start = coarse.len() as i64;
        if sources.len() > 2 {
            return None;
        }
        fine.extend(group.iter().map(|&lane| {
            if lane < 0 { -1 } else { start + i64::from(lane / half != sources[0]) * half + lane % half }
        }));
        coarse.extend(
            (0..2 * half)
                .map(|lane| sources.get((lane / half) as usize).map_or(-1, |source| source * half + lane % half)),
        );
    }
    let moved = if is_identity(&coarse) { input } else { single_shuffle(out, input, input, &coarse)? };
    if is_identity(&fine) {
        return Some(moved);
    }
    single_shuffle(out, moved, moved, &fine).or_else(|| {
        let only = |group: i64| {
            (0..)
                .zip(&fine)
                .map(|(position, &lane)| if position / (2 * half) == group { lane } else { position })
                .collect::<Lanes>()
        };
        let mut steps = (0..fine.len() as i64 / (2 * half)).map(only).filter(|lanes| !is_identity(lanes));
        steps.try_fold(moved, |vector, lanes| single_shuffle(out, vector, vector, &lanes))
    })
}

/// Moves pairs of lanes: once for the lanes that keep their side of a pair, and once for those that change it.
fn permute_by_pairs(out: &mut Legalizer<'_, '_>, input: Value, lanes: &[i64]) -> Option<Value> {
    let vt = out.dag.vt(input);
    let bits = i64::from(out.dag.vt(input).bits());
    let wide = Some(Vt::I16.with_lanes(vt.lanes() / 2))
        .filter(|&wide| bits == 8 && out.is_legal(wide) && !out.dag.is_big_endian)?;
    let pairs = out.bitcast(input, wide);
    let mut result = out.int(wide, 0);
    let mut last: Option<(Lanes, Value)> = None;
    for (to, from) in [(0, 0), (1, 1), (0, 1), (1, 0)] {
        let source = |pair: &[i64]| if pair[to] >= 0 && pair[to] % 2 == from { pair[to] / 2 } else { -1 };
        let sources: Lanes = lanes.chunks(2).map(source).collect();
        if sources.iter().all(|&source| source < 0) {
            continue;
        }
        let moved = match last.take().filter(|(known, _)| *known == sources) {
            Some((_, moved)) => moved,
            None if is_identity(&sources) => pairs,
            None => single_shuffle(out, pairs, pairs, &sources).or_else(|| permute(out, pairs, &sources))?,
        };
        let shifted = out.with(if to == 0 { Op::Srl } else { Op::Shl }, moved, bits * (to as i64 ^ from));
        let kept: Lanes = sources.iter().map(|&source| if source < 0 { 0 } else { 0xff << (8 * to) }).collect();
        let kept = out.dag.vector_constant(wide, &kept);
        let own = out.binary(Op::And, shifted, kept);
        (result, last) = (out.binary(Op::Or, own, result), Some((sources, moved)));
    }
    Some(out.bitcast(result, vt))
}

fn shuffle_halves(out: &mut Legalizer<'_, '_>, first: Value, second: Value, lanes: &[i64]) -> Option<Value> {
    let vt = out.dag.vt(first);
    let half = legal_half(out, vt)?;
    let halves: Values =
        lanes.chunks(lanes.len() / 2).map(|lanes| gather_piece(out, half, &[first, second], lanes)).collect();
    Some(out.op(Op::ConcatVectors, vt, &halves))
}

fn shuffle_by_lanes(out: &mut Legalizer<'_, '_>, first: Value, second: Value, lanes: &[i64]) -> Value {
    let vt = out.dag.vt(first);
    let count = lanes.len() as i64;
    let slots = [first, second].map(|vector| (out.dag[vector].op != Op::Undef).then(|| spill(out, vector)));
    let scalar = |&lane: &i64| match slots[usize::from(lane >= count)].filter(|_| lane >= 0) {
        Some(slot) => {
            let lane = out.index(lane % count);
            let (address, access) = lane_place(out, slot, vt, lane);
            out.load(vt.element(), address, access)
        }
        None => out.undef(vt.element()),
    };
    let scalars: Values = lanes.iter().map(scalar).collect();
    out.op(Op::BuildVector, vt, &scalars)
}

pub fn swap_bytes_by_shuffle(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let [input] = out.dag.as_op(value, Op::Bswap)?;
    let vt = Some(out.dag.vt(value)).filter(|vt| vt.is_vector())?;
    let bytes = out.bitcast(input, Vt::I8.with_lanes(vt.bytes()));
    let lanes: Lanes = (0..vt.bytes()).map(|byte| (byte ^ (vt.element().bytes() - 1)).into()).collect();
    let swapped = out.shuffle(bytes, bytes, &lanes);
    Some(out.bitcast(swapped, vt))
}
