//! Moving lanes between vectors whose pieces differ.

use ops::{Op, Vt};

use super::masks::{concatenate_masks, holds_wide_mask};
use super::reload::source_of;
use super::search::{Operand, search};
use crate::dag::{Emit, Value};
use crate::legalize::{Lanes, Legalizer, Values};

/// `count` lanes from `first` on, as a vector of any type. Those beyond the end are undefined.
pub fn slice(out: &mut Legalizer<'_, '_>, vector: Value, first: u32, count: u32) -> Value {
    let vt = out.dag.vt(vector);
    let end = i64::from(out.dag.vt(vector).lanes());
    let lanes: Lanes = (first..first + count).map(i64::from).map(|lane| if lane < end { lane } else { -1 }).collect();
    let nothing = out.undef(vt);
    out.shuffle(vector, nothing, &lanes)
}

/// The vector, lengthened to `count` lanes with the constant `fill`.
pub fn pad(out: &mut Legalizer<'_, '_>, vector: Value, count: u32, fill: i64) -> Value {
    let vt = out.dag.vt(vector);
    let lanes: Lanes =
        (0..count).map(|lane| if lane < vt.lanes() { lane } else { vt.lanes() + lane % vt.lanes() }.into()).collect();
    let fill = out.int(vt, fill);
    out.shuffle(vector, fill, &lanes)
}

/// The first `count` lanes of vectors of one type, one after another.
pub fn concatenate(out: &mut Legalizer<'_, '_>, vectors: &[Value], count: u32) -> Value {
    let vt = out.dag.vt(vectors[0]).with_lanes(count);
    if vt == out.dag.vt(vectors[0]) {
        return vectors[0];
    }
    if vt.bits() == 1 && holds_wide_mask(out, vt) {
        return concatenate_masks(out, vectors, count);
    }
    regroup(out, vt, vectors, &(0..count.into()).collect::<Lanes>())
}

/// The lanes of `vector` from `first` on in the legal type `vt`, as far as the next multiple of its length.
pub fn lane_window(out: &mut Legalizer<'_, '_>, vector: Value, first: u32, vt: Vt) -> Value {
    let whole = out.dag.vt(vector);
    let piece = out.piece_type(whole);
    let wanted = vt.lanes();
    if first >= whole.lanes() {
        return out.undef(vt);
    }
    if out.dag[vector].op.floats() {
        return out.constant_window(vector, first, vt);
    }
    if !piece.is_vector() {
        let scalars: Values = (first..first + wanted).map(|lane| out.extract(vector, lane)).collect();
        return out.op(Op::BuildVector, vt, &scalars);
    }
    if wanted > piece.lanes() {
        let halves = [0, wanted / 2].map(|offset| lane_window(out, vector, first + offset, vt.with_lanes(wanted / 2)));
        return out.op(Op::ConcatVectors, vt, &halves);
    }
    let holder = out.piece_at(vector, first / piece.lanes());
    let within = first % piece.lanes();
    let part = if wanted == piece.lanes() { holder } else { subvector(out, holder, within / wanted * wanted, vt) };
    if within.is_multiple_of(wanted) { part } else { slice(out, part, within % wanted, wanted) }
}

fn subvector(out: &mut Legalizer<'_, '_>, vector: Value, first: u32, vt: Vt) -> Value {
    let vector = out.resolve(vector).0;
    match (out.dag[vector].op, out.dag.operands(vector)) {
        (Op::ConcatVectors, &[low, high]) if out.dag.vt(low) == vt => [low, high][usize::from(first != 0)],
        (Op::Splat, &[scalar]) => out.op(Op::Splat, vt, &[scalar]),
        // What is known of wider lanes stays in sight.
        (Op::Bitcast, &[wide]) if let Some(part) = same_bits(out, wide, vt) => {
            let lanes = subvector(out, wide, first / vt.lanes() * part.lanes(), part);
            out.bitcast(lanes, vt)
        }
        _ => {
            let first = out.index(first.into());
            out.op(Op::ExtractSubvector, vt, &[vector, first])
        }
    }
}

/// The legal type of as many of a vector's wider integer lanes as are as large as `vt`.
fn same_bits(out: &Legalizer<'_, '_>, vector: Value, vt: Vt) -> Option<Vt> {
    let whole = Some(out.dag.vt(vector)).filter(|it| it.is_vector() && it.is_int() && it.bits() > vt.bits())?;
    let part = whole.with_lanes(vt.total_bits() / whole.bits());
    (vt.bits() > 1 && part.is_vector() && out.is_legal(part) && out.is_legal(whole)).then_some(part)
}

pub fn regroup_node(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let mut sources = Values::from_slice(out.dag.operands(value));
    let count = i64::from(node.vt.lanes());
    let first = if matches!(node.op, Op::Shuffle | Op::ConcatVectors) { 0 } else { out.dag.signed(sources.pop()?)? };
    let lanes: Lanes = match node.op {
        Op::Shuffle => Lanes::from_slice(out.dag.words(value)),
        Op::InsertSubvector => {
            let inserted = first..first + i64::from(out.dag.vt(sources[1]).lanes());
            sources[1] = slice(out, sources[1], 0, node.vt.lanes());
            (0..count).map(|lane| if inserted.contains(&lane) { count + lane - first } else { lane }).collect()
        }
        _ => (first..first + count).collect(),
    };
    Some(regroup(out, node.vt, &sources, &lanes))
}

/// Whether the lanes follow one another from a multiple of their number, so that they are whole registers or a part of one.
pub fn is_run(lanes: &[i64]) -> bool {
    let mut starts = (0..).zip(lanes).filter(|&(_, &lane)| lane >= 0).map(|(at, lane)| lane - at);
    starts
        .next()
        .is_none_or(|start| start >= 0 && start % lanes.len() as i64 == 0 && starts.all(|other| other == start))
}

/// The vector whose `lanes` count through `sources`, which have one type.
pub fn regroup(out: &mut Legalizer<'_, '_>, vt: Vt, sources: &[Value], lanes: &[i64]) -> Value {
    let (piece, source) = (out.piece_type(vt), out.dag.vt(sources[0]));
    let is_one_shuffle =
        vt.lanes().max(source.lanes()) <= piece.lanes() && out.piece_type(source) == piece && sources.len() <= 2;
    if !is_one_shuffle && !is_run(lanes) {
        let operands: Vec<Operand> = sources.iter().map(|&value| Operand { value, memory: None }).collect();
        if let Some(found) = search(out, vt, &operands, lanes) {
            return found;
        }
    }
    piece_by_piece(out, vt, sources, lanes)
}

fn piece_by_piece(out: &mut Legalizer<'_, '_>, vt: Vt, sources: &[Value], lanes: &[i64]) -> Value {
    let piece = out.piece_type(vt);
    let pieces: Values =
        lanes.chunks(piece.lanes() as usize).map(|lanes| gather_piece(out, piece, sources, lanes)).collect();
    out.of_pieces(vt, &pieces)
}

/// A shuffle that is being visited, if it draws on a long vector that can be read again.
pub fn rearrange_from_memory(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (vt, segment_bits) = (out.dag.vt(value), out.dag.tuning.segment_bits);
    let operand = |&value: &Value| {
        let loaded = out.dag.as_op(value, Op::Bitcast).map_or(value, |[loaded]| loaded);
        let is_long = out.dag[loaded].op == Op::Load && out.dag.vt(loaded).total_bits() > segment_bits;
        Operand { value, memory: source_of(out, loaded).filter(|_| is_long) }
    };
    let operands: Vec<Operand> = out.dag.operands(value).iter().map(operand).collect();
    let is_one_shuffle = out.dag[value].op == Op::Shuffle && out.is_legal(vt) && out.dag.vt(operands[0].value) == vt;
    let lanes = Lanes::from_slice(out.dag.words(value));
    let is_promising = !is_one_shuffle && !is_run(&lanes) && operands.iter().any(|operand| operand.memory.is_some());
    is_promising.then(|| search(out, vt, &operands, &lanes))?
}

pub fn rearrange(out: &mut Legalizer<'_, '_>, value: Value) -> Value {
    let (vt, lanes) = (out.dag.vt(value), Lanes::from_slice(out.dag.words(value)));
    let operands: Vec<Operand> = out.dag.operands(value).iter().map(|&value| Operand { value, memory: None }).collect();
    search(out, vt, &operands, &lanes).unwrap_or_else(|| {
        let lengths: Vec<u32> = operands.iter().map(|operand| out.dag.vt(operand.value).lanes()).collect();
        let longest = lengths.iter().copied().max().unwrap_or(1);
        let sources: Values = operands.iter().map(|operand| slice(out, operand.value, 0, longest)).collect();
        let places: Vec<u32> =
            (0..).zip(lengths).flat_map(|(number, length)| number * longest..number * longest + length).collect();
        let lanes: Lanes =
            lanes.iter().map(|&lane| usize::try_from(lane).map_or(-1, |lane| places[lane].into())).collect();
        piece_by_piece(out, vt, &sources, &lanes)
    })
}

/// One legal vector or scalar of `regroup`.
pub fn gather_piece(out: &mut Legalizer<'_, '_>, piece: Vt, sources: &[Value], lanes: &[i64]) -> Value {
    let length = i64::from(out.dag.vt(sources[0]).lanes());
    let width = i64::from(piece.lanes());
    let source = |lane: i64| (sources[(lane / length) as usize], (lane % length) as u32);
    if !piece.is_vector() {
        return if lanes[0] < 0 { out.undef(piece) } else { out.extract(source(lanes[0]).0, source(lanes[0]).1) };
    }
    let half = piece.with_lanes(piece.lanes() / 2);
    if length < width && out.is_legal(half) && half.is_vector() {
        let (low, high) = lanes.split_at(lanes.len().min(width as usize / 2));
        let halves = [low, high].map(|lanes| gather_piece(out, half, sources, lanes));
        return out.op(Op::ConcatVectors, piece, &halves);
    }
    // Each window that gives lanes is shuffled into what there is so far.
    let window_of = |lane: i64| lane - lane % length % width;
    let mut windows: Lanes = lanes.iter().filter(|&&lane| lane >= 0).map(|&lane| window_of(lane)).collect();
    windows.sort_unstable();
    windows.dedup();
    let mut result = out.undef(piece);
    let mut taken = Lanes::from_elem(-1, width as usize);
    for (round, &start) in windows.iter().enumerate() {
        let (vector, first) = source(start);
        let window = lane_window(out, vector, first, piece);
        for (slot, &lane) in taken.iter_mut().zip(lanes).filter(|&(_, &lane)| lane >= 0 && window_of(lane) == start) {
            *slot = lane - start + if round == 0 { 0 } else { width };
        }
        if round == 0 && windows.len() > 1 {
            result = window;
            continue;
        }
        result = if round == 0 { out.shuffle(window, result, &taken) } else { out.shuffle(result, window, &taken) };
        (0..).zip(&mut taken).filter(|(_, slot)| **slot >= 0).for_each(|(position, slot)| *slot = position);
    }
    result
}
