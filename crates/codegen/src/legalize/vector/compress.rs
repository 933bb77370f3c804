//! `Compress` and `Decompress`: by an instruction, by a table of permutations, or part by part through memory.

use ops::{Access, Extension, Op, Vt};

use super::masks::{holds_wide_mask, mask_bits, mask_for};
use super::regroup::{concatenate, slice};
use crate::dag::{Emit, Value};
use crate::legalize::stack::{slot_access, spill, stack_slot};
use crate::legalize::{Legalizer, Values};

/// A table has a row for every mask.
const MOST_TABULATED: u32 = 8;

/// `None` if a pattern covers the node as it is.
pub fn lower_compress(out: &mut Legalizer<'_, '_>, value: Value, data: Value, mask: Value) -> Option<Value> {
    let (op, vt) = (out.dag[value].op, out.dag.vt(value));
    if vt.bits() < 8 || !vt.bits().is_power_of_two() {
        let bits = out.bitcast(data, vt.as_int());
        let wide = out.resize(bits, vt.with_bits(vt.bits().next_power_of_two().max(8)), Extension::Sign);
        let moved = out.op(op, out.dag.vt(wide), &[wide, mask]);
        let narrow = out.resize(moved, vt.as_int(), Extension::Any);
        return Some(out.bitcast(narrow, vt));
    }
    if is_native(out, op, vt) {
        let own = mask_for(out, mask, vt);
        return (own != mask).then(|| out.op(op, vt, &[data, own]));
    }
    if let Some(permutation) = permutation_for(out, vt) {
        return Some(by_table(out, op, data, mask, permutation));
    }
    let divisors = (1..=vt.lanes().trailing_zeros()).rev().map(|power| vt.with_lanes(1 << power));
    let mut parts = divisors.filter(|&part| part != vt && out.allows_unaligned()).collect::<Vec<_>>().into_iter();
    let part = parts.find(|&part| is_native(out, op, part) || permutation_for(out, part).is_some());
    Some(through_memory(out, op, data, mask, part.unwrap_or(vt.element())))
}

fn is_native(out: &mut Legalizer<'_, '_>, op: Op, vt: Vt) -> bool {
    let mask = if holds_wide_mask(out, vt.with_bits(1)) { vt.as_int() } else { vt.with_bits(1) };
    out.is_legal(vt) && out.has(op, vt, &[vt, mask])
}

/// An operation that moves the lanes of `vt` by a table, and the type that it sees them as.
fn permutation_for(out: &mut Legalizer<'_, '_>, vt: Vt) -> Option<(Op, Vt)> {
    let piece = out.piece_type(vt);
    let is_small = matches!(vt.lanes(), 2 | 4 | MOST_TABULATED) && piece.lanes() >= vt.lanes();
    if !is_small || out.optimizes_size() {
        return None;
    }
    let views = (3..=vt.bits().ilog2()).rev().map(|power| Vt::int(1 << power).with_lanes(piece.total_bits() >> power));
    let is_one_segment = vt.total_bits() <= out.dag.tuning.segment_bits;
    let mut ways = views.flat_map(|view| [(Op::Permute, view), (Op::SegmentPermute, view)]);
    ways.find(|&(op, view)| {
        (op == Op::Permute || is_one_segment) && out.is_legal(view) && out.has(op, view, &[view; 2])
    })
}

fn by_table(out: &mut Legalizer<'_, '_>, op: Op, data: Value, mask: Value, (permute, view): (Op, Vt)) -> Value {
    let vt = out.dag.vt(data);
    let (count, parts) = (vt.lanes(), vt.bits() / view.bits());
    let row = |bits: u32| {
        let source = move |lane: u32| match op {
            Op::Compress => (0..count).filter(|at| bits >> at & 1 != 0).nth(lane as usize).unwrap_or(0),
            _ => (bits & ((1 << lane) - 1)).count_ones(),
        };
        (0..count * parts).map(move |at| (source(at / parts) * parts + at % parts) as u8)
    };
    let rows: Vec<u8> = (0..1 << count).flat_map(row).collect();
    let bytes = Vt::I8.with_lanes(count * parts);
    let table = out.dag.info.pooled(&rows, bytes.bytes());
    let table = out.dag.global_address(table, 0);
    let bits = mask_bits(out, mask, out.promoted_type(Vt::I16));
    let address = stepped(out, table, bits, bytes.bytes());
    let numbers = out.load(bytes, address, Access { invariant: true, ..Access::new(bytes, bytes.bytes().into()) });
    let numbers = out.resize(numbers, bytes.with_element(view), Extension::Zero);
    let numbers = slice(out, numbers, 0, view.lanes());
    let piece = out.piece_at(data, 0);
    let piece = out.bitcast(piece, view);
    let moved = out.op(permute, view, &[piece, numbers]);
    let moved = out.bitcast(moved, out.piece_type(vt));
    out.of_pieces(vt, &[moved])
}

/// `address + count * size`
fn stepped(out: &mut Legalizer<'_, '_>, address: Value, count: Value, size: u32) -> Value {
    let count = out.resize(count, out.dag.pointer, Extension::Zero);
    let offset = out.with(Op::Mul, count, size.into());
    out.binary(Op::Add, address, offset)
}

/// Each part, which may be one lane, goes to or comes from where the active lanes before it end. That needs no branch.
fn through_memory(out: &mut Legalizer<'_, '_>, op: Op, data: Value, mask: Value, part: Vt) -> Value {
    let vt = out.dag.vt(data);
    let slot = if op == Op::Compress { stack_slot(out, vt) } else { spill(out, data) };
    let access = slot_access(out, vt).piece(part, vt.element().bytes().into());
    let (mut address, mut parts) = (slot, Values::new());
    let word = out.promoted_type(Vt::int(vt.lanes().next_power_of_two().max(8)));
    let all_bits = mask_bits(out, mask, word);
    for first in (0..vt.lanes()).step_by(part.lanes() as usize) {
        let moved = |out: &mut Legalizer<'_, '_>, lanes: Value| {
            let own = part.is_vector().then(|| slice(out, mask, first, part.lanes()));
            own.map_or(lanes, |own| out.op(op, part, &[lanes, own]))
        };
        if op == Op::Compress {
            let lanes = if part.is_vector() { slice(out, data, first, part.lanes()) } else { out.extract(data, first) };
            let packed = moved(out, lanes);
            out.store(packed, address, access);
        } else {
            let packed = out.load(part, address, access);
            parts.push(moved(out, packed));
        }
        let bits = out.with(Op::Srl, all_bits, first.into());
        let bits = out.low_bits(bits, part.lanes());
        let active = if part.is_vector() { out.unary(Op::Ctpop, bits) } else { bits };
        address = stepped(out, address, active, vt.element().bytes());
    }
    match op {
        Op::Compress => out.load(vt, slot, slot_access(out, vt)),
        _ if part.is_vector() => concatenate(out, &parts, vt.lanes()),
        _ => out.op(Op::BuildVector, vt, &parts),
    }
}
