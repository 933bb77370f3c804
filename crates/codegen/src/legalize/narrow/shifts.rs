//! Shifts of several words on a CPU that shifts by one bit at a time.

use ops::{CondCode, Flags, Op};

use super::{chain, fits_chain, from_words, has_links, link, words};
use crate::dag::{Emit, Jump, Payload, Value};
use crate::legalize::{Legalizer, Values};

/// Where size counts, a loop replaces this many links more than it has itself.
const LINKS_WORTH_A_LOOP: usize = 7;

/// A shift by a constant, as a move of whole words and then chains that each shift by one bit.
pub fn by_constant(out: &mut Legalizer<'_, '_>, op: Op, shifted: Value, amount: i64) -> Option<Value> {
    let (vt, bits) = (out.dag.vt(shifted), out.alu.bits() as usize);
    let can_step = fits_chain(out, vt) && can_step(out, op);
    if !can_step || !(0..vt.bits().into()).contains(&amount) || out.has(op, out.alu, &[out.alu; 2]) {
        return None;
    }
    let (moved, steps) = (amount as usize / bits, amount as usize % bits);
    let op = if op == Op::Sra && out.dag.fits_unsigned(shifted, vt.bits() - 1) { Op::Srl } else { op };
    let mut row = words(out, shifted);
    let count = row.len();
    let zero = out.int(out.alu, 0);
    let fill = if op == Op::Sra && moved > 0 { out.with(op, row[count - 1], bits as i64 - 1) } else { zero };
    // The words are in the order in which bits pass through them.
    if op != Op::Shl {
        row.reverse();
    }
    row.truncate(count - moved);
    if op == Op::Shl
        && moved == 0
        && vt == out.paired
        && row[1] == zero
        && let Some(product) = by_product(out, shifted, steps)
    {
        return Some(product);
    }
    let empty = row.iter().take_while(|&&word| word == zero).count();
    let mut result: Values = std::iter::repeat_n(fill, moved + empty).collect();
    result.extend(shift_row(out, op, &row[empty..], steps));
    if op != Op::Shl {
        result.reverse();
    }
    Some(from_words(out, &result))
}

/// One word times a power of two, if there are more steps than a multiplication costs.
fn by_product(out: &mut Legalizer<'_, '_>, shifted: Value, steps: usize) -> Option<Value> {
    let factor = out.int(out.paired, 1 << steps);
    let operands = [shifted, factor].map(|operand| out.resolve(operand).0);
    let product = out.dag.make(Op::Mul, out.paired, &operands, Payload::NONE, Flags::NONE);
    let is_quicker =
        (3..out.alu.bits() as usize - 1).contains(&steps) && out.pattern_cost(product)? as usize <= 3 * steps;
    is_quicker.then(|| out.keep(product))
}

/// A rotation to the left by one bit, whose carry is added to the lowest word.
pub fn rotate_left(out: &mut Legalizer<'_, '_>, rotated: Value) -> Option<Value> {
    let is_short = out.dag.vt(rotated).bits() / out.alu.bits() < out.longest_chain();
    let can_rotate =
        is_short && fits_chain(out, out.dag.vt(rotated)) && can_step(out, Op::Shl) && has_links(out, &[Op::AddE]);
    if !can_rotate || out.has(Op::Shl, out.alu, &[out.alu; 2]) {
        return None;
    }
    let row = words(out, rotated);
    let mut row = step(out, Op::Shl, &row);
    let zero = out.int(out.alu, 0);
    row[0] = link(out, Op::AddE, &[row[0], zero], row[row.len() - 1]);
    Some(from_words(out, &row))
}

fn can_step(out: &mut Legalizer<'_, '_>, op: Op) -> bool {
    match op {
        Op::Shl => has_links(out, &[Op::ShlC, Op::ShlE]) || has_links(out, &[Op::AddC, Op::AddE]),
        Op::Srl => has_links(out, &[Op::SrlC, Op::SrlE]),
        _ => has_links(out, &[Op::SraC, Op::SrlC, Op::SrlE]),
    }
}

/// Shifts by fewer bits than a word has.
fn shift_row(out: &mut Legalizer<'_, '_>, op: Op, row: &[Value], steps: usize) -> Values {
    if let &[only] = row {
        return Values::from_slice(&[out.with(op, only, steps as i64)]);
    }
    let back = out.alu.bits() as usize - steps;
    let other_way = if op == Op::Shl { Op::Srl } else { Op::Shl };
    let has_room = row.len() < out.longest_chain() as usize;
    if op == Op::Sra || back * (row.len() + 1) + 1 >= steps * row.len() || !has_room || !can_step(out, other_way) {
        return repeat(out, op, row, steps);
    }
    // A whole word too far, and then a few bits back.
    let longer: Values = row.iter().rev().copied().chain([out.int(out.alu, 0)]).collect();
    repeat(out, other_way, &longer, back)[1..].iter().rev().copied().collect()
}

fn repeat(out: &mut Legalizer<'_, '_>, op: Op, row: &[Value], steps: usize) -> Values {
    if !out.optimizes_size() || steps * row.len() <= row.len() + LINKS_WORTH_A_LOOP {
        return (0..steps).fold(Values::from_slice(row), |row, _| step(out, op, &row));
    }
    let types = vec![out.alu; row.len() + 1];
    let (body, done) = (out.dag.add_block(&types), out.dag.add_block(&[]));
    let start: Values = row.iter().copied().chain([out.int(out.alu, steps as i64)]).collect();
    out.jump(body, &start);
    out.enter(body);
    let old = Values::from_slice(out.dag.parameters(body));
    let mut next = step(out, op, &old[..row.len()]);
    let left = out.with(Op::Add, old[row.len()], -1);
    next.push(left);
    let goes_on = out.compare_with(CondCode::Ne, left, 0);
    out.branch(goes_on, Jump::to(body, &next), Jump::to(done, &[]));
    out.enter(done);
    next.pop();
    next
}

/// Shifts by one bit.
fn step(out: &mut Legalizer<'_, '_>, op: Op, row: &[Value]) -> Values {
    let (first, later) = match op {
        Op::Shl if !has_links(out, &[Op::ShlC, Op::ShlE]) => return chain(out, [Op::AddC, Op::AddE], row, row),
        Op::Shl => (Op::ShlC, Op::ShlE),
        Op::Srl => (Op::SrlC, Op::SrlE),
        _ => (Op::SraC, Op::SrlE),
    };
    let mut before = Value::NONE;
    let shift = |&word: &Value| {
        before = link(out, if before == Value::NONE { first } else { later }, &[word], before);
        before
    };
    row.iter().map(shift).collect()
}
